"""Putting requests and routes into words."""

import re
from collections.abc import Sequence

from numpy.random import Generator

from sim_bridge.buildings.catalogue import CATALOGUE
from sim_bridge.buildings.episodes import phrases
from sim_bridge.buildings.episodes.task import one_of

_SOUNDS_A_VOWEL = re.compile(r"[aeio]|u(?!t)", re.IGNORECASE)


class Speaker:
    """The author of one instruction. A `kind` is a key of the catalogue, and is called by any of its names."""

    def __init__(self, rng: Generator, is_held_back: bool) -> None:
        self._rng, self._is_held_back = rng, is_held_back
        self._corridor = self._pick(phrases.CORRIDORS)

    def thing(self, kind: str, is_one_of_many: bool) -> str:
        return _with_article(self._name(kind), is_one_of_many)

    def coloured(self, kind: str, colour: str, is_one_of_many: bool) -> str:
        name = self._name(kind)
        plain, both = (_with_article(words, is_one_of_many) for words in (name, f"{colour} {name}"))
        return self._pick(phrases.COLOURED).format(plain=plain, both=both, colour=colour)

    def next_to(self, kind: str, other: str) -> str:
        neighbour = self._forms(other)
        return self._pick(phrases.NEXT_TO).format(**self._forms(kind), other=neighbour["the"], an_other=neighbour["a"])

    def request(self, thing: str, kind: str = "") -> str:
        """Given the kind, it may say why."""
        text = self._pick(phrases.REQUESTS).format(thing)
        if kind in phrases.REASONS and self._rng.random() < 0.5:
            text = f"{phrases.REASONS[kind]} {text}"
        return self._spoken(text)

    def request_in_room(self, kind: str, room: str, is_one_of_many: bool) -> str:
        room = _with_article(room, is_one_of_many)
        if self._rng.random() < 0.5:
            return self.request(self._pick(phrases.IN_ROOM).format(self.thing(kind, is_one_of_many), room))
        return self._spoken(self._pick(phrases.IN_ROOM_REQUESTS).format(**self._forms(kind), room=room))

    def request_room(self, room: str, is_one_of_many: bool) -> str:
        return self._spoken(self._pick(phrases.ROOM_REQUESTS).format(_with_article(room, is_one_of_many)))

    def directions(self, clauses: Sequence[str]) -> str:
        return self._spoken(clauses[0] + "".join(self._pick(phrases.JOINS) + each for each in clauses[1:]) + ".")

    def turn_round(self) -> str:
        return self._clause(phrases.TURN_ROUND)

    def leave(self, side: str) -> str:
        return self._clause(phrases.LEAVE, side=side)

    def leave_room(self, room: str) -> str:
        return self._clause(phrases.LEAVE_ROOM, room=room)

    def go_into(self, room: str, side: str) -> str:
        return self._clause(phrases.GO_INTO, room=f"{room} on your {side}" if side else room)

    def go_along(self) -> str:
        return self._clause(phrases.GO_ALONG)

    def turn(self, side: str) -> str:
        return self._clause(phrases.TURN, side=side)

    def turning(self, side: str, count: int) -> str:
        return self._clause(phrases.TURNING, side=side, nth=self._nth(count))

    def turn_at_the_end(self, side: str) -> str:
        return self._clause(phrases.TURN_AT_THE_END, side=side)

    def turn_after(self, side: str, kind: str) -> str:
        return self._clause(phrases.TURN_AFTER, side=side, **self._forms(kind))

    def door(self, side: str, count: int | None) -> str:
        """With no count, the last."""
        return self._clause(phrases.DOOR, side=side, nth=self._nth(count) if count else "last")

    def end_door(self) -> str:
        return self._clause(phrases.END_DOOR)

    def go_through(self, door: str) -> str:
        return self._pick(phrases.GO_THROUGH).format(door)

    def go_past(self, kind: str) -> str:
        return self._clause(phrases.GO_PAST, **self._forms(kind))

    def stop_outside(self, door: str) -> str:
        return self._pick(phrases.STOP_OUTSIDE).format(door)

    def stop_inside(self) -> str:
        return self._clause(phrases.STOP_INSIDE)

    def stop_by(self, kind: str) -> str:
        return self._clause(phrases.STOP_BY, **self._forms(kind))

    def stop_on_the_way(self, kind: str) -> str:
        return self._clause(phrases.STOP_ON_THE_WAY, **self._forms(kind))

    def stop_at_the_end(self) -> str:
        return self._clause(phrases.STOP_AT_THE_END)

    def _clause(self, options: Sequence[str], **words: str) -> str:
        return self._pick(options).format(corridor=self._corridor, **words)

    def _nth(self, count: int) -> str:
        return "next" if count == 1 and self._rng.random() < 0.3 else phrases.ORDINALS[count - 1]

    def _name(self, kind: str) -> str:
        return one_of((kind, kind, *CATALOGUE[kind].synonyms), self._rng)

    def _forms(self, kind: str) -> dict[str, str]:
        name = self._name(kind)
        return {"bare": name, "the": _with_article(name, False), "a": _with_article(name, True)}

    def _spoken(self, text: str) -> str:
        """With capitals and perhaps some small talk, or as speech recognition gives it: no capitals and no stops."""
        if self._rng.random() < 0.15:
            text = self._pick(phrases.OPENINGS) + (text if re.match(r"I\b", text) else text[0].lower() + text[1:])
        if self._rng.random() < 0.12:
            text += self._pick(phrases.CLOSINGS)
        if self._rng.random() < 0.1:
            return re.sub(r"[.,:?!()]", "", text.lower())
        return re.sub(r"(^|[.?!] )([a-z])", lambda found: found[1] + found[2].upper(), text)

    def _pick(self, options: Sequence[str]) -> str:
        return one_of(options if self._is_held_back else options[: len(options) - len(options) // 4], self._rng)


def _with_article(words: str, is_one_of_many: bool) -> str:
    return f"{('an' if _SOUNDS_A_VOWEL.match(words) else 'a') if is_one_of_many else 'the'} {words}"
