"""What each clause asks for."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from vln_ros.language import words
from vln_ros.language.clauses import Span, fold, naming, segment

_QUANTITY = re.compile(r"(\d+(?:\.\d+)?)([a-z]*)")
_MAX_DISTANCE_M = 1000.0
_THROUGH = words.LEAVING | words.PASSING | {"into", "enter"}


class Action(Enum):
    MOVE = auto()
    REACH = auto()
    APPROACH = auto()
    STOP_SHORT = auto()
    PASS = auto()
    ENTER = auto()
    LEAVE = auto()


@dataclass(frozen=True)
class Landmark:
    """A thing or a room. `kind` is the phrase without its colours, materials and sizes."""

    phrase: str
    kind: str
    span: Span

    @property
    def is_room(self) -> bool:
        return self.phrase.endswith("room") or self.phrase.rpartition(" ")[2] in words.ROOM_WORDS


class Relation(Enum):
    BESIDE = auto()
    NEAR = auto()
    NOT_NEAR = auto()
    OPPOSITE = auto()
    NEAREST = auto()
    FARTHEST = auto()


class Neighbour(NamedTuple):
    """Another thing, which tells which landmark is meant."""

    landmark: Landmark
    relation: Relation


@dataclass(frozen=True)
class Directive:
    """One clause, read.

    Attributes:
        turn_rad: Counter-clockwise from the direction of travel; 0 for "straight on", None if it does not say.
        between: What is on the other hand, if the clause leads between the landmark and something.
        ordinal: Which of its kind the landmark is, counting from 1; -1 for the last, and 0 if it does not say.
        side: 1 if the landmark is on the robot's left, -1 if on its right, and 0 if it does not say.
        room: The room that the landmark is in, if this clause or an earlier one says.
        not_room: The room that an earlier clause has left, or that this one rules out.
    """

    span: Span
    action: Action = Action.MOVE
    landmark: Landmark | None = None
    turn_rad: float | None = None
    distance_m: float | None = None
    beside: tuple[Neighbour, ...] = ()
    between: Landmark | None = None
    ordinal: int = 0
    side: int = 0
    room: str = ""
    not_room: str = ""

    @property
    def names_a_thing(self) -> bool:
        return self.landmark is not None and not self.landmark.is_room

    @property
    def is_empty(self) -> bool:
        return self.landmark is None and self.turn_rad is None and self.distance_m is None


def read_directives(tokens: Sequence[str]) -> list[Directive]:
    """One directive a clause. A clause that asks for nothing new, such as "and wait there", joins its neighbour."""
    folded = fold(tokens)
    names = naming(folded)
    read = [each for span in segment(tokens) if not (each := _read(folded, names, span)).is_empty]
    read = read or [Directive((0, len(tokens)))]
    starts = [0, *(each.span[0] for each in read[1:]), len(tokens)]
    directives, room, not_room = [], "", ""
    for each, start, end in zip(read, starts, starts[1:], strict=False):
        ruled_out = each.not_room or ("" if each.room else not_room)
        directives.append(replace(each, span=(start, end), room=each.room or room, not_room=ruled_out))
        if each.landmark and each.action is Action.ENTER:
            room, not_room = each.landmark.phrase, ""
        elif each.landmark and each.action is Action.LEAVE:
            room, not_room = "", each.landmark.phrase
    return directives


def _read(folded: list[str], names: list[bool], span: Span) -> Directive:
    clause = folded[span[0] : span[1]]
    directive = Directive(span, turn_rad=_turn(clause), distance_m=_distance(clause))
    for lead, landmark in _mentions(folded, names, span):
        after = folded[landmark.span[1] : span[1]]
        if lead & words.REFUSING or after[:2] == ["behind", "you"]:
            return _ruling_out(directive, lead, landmark) if lead & {"one", "ones"} else directive
        if landmark.phrase in ("room", "area"):  # Every place fits these, so they only say to move on.
            directive = replace(directive, turn_rad=directive.turn_rad or 0.0) if lead & _THROUGH else directive
        elif directive.landmark is None:
            ordinals = (words.ORDINALS.get(word, 0) for word in folded[span[0] : landmark.span[0]][-2:])
            directive = replace(
                directive,
                action=_action(lead, landmark),
                landmark=landmark,
                between=landmark if "between" in lead else None,  # "between the two plants"
                ordinal=next(filter(None, ordinals), 0),
                side=_side(after),
            )
        elif directive.between is directive.landmark and "and" in lead:
            opposite = () if landmark.is_room else (Neighbour(landmark, Relation.OPPOSITE),)
            directive = replace(directive, between=landmark, beside=opposite)
        elif landmark.is_room:
            directive = replace(directive, room=landmark.phrase if lead & {"in", "inside", "of"} else directive.room)
        elif relation := _relation(lead, clause):
            directive = replace(directive, beside=(*directive.beside, Neighbour(landmark, relation)))
    return directive


def _ruling_out(directive: Directive, lead: set[str], other: Landmark) -> Directive:
    """After "not the one by the window", or "not the one in the kitchen"."""
    if directive.landmark is None:
        return directive
    if other.is_room:
        return replace(directive, not_room=other.phrase)
    return (
        replace(directive, beside=(*directive.beside, Neighbour(other, Relation.NOT_NEAR)))
        if lead & words.NEAR
        else directive
    )


def _relation(lead: set[str], clause: list[str]) -> Relation | None:
    if lead & (words.NEAREST | words.FARTHEST):
        return Relation.NEAREST if lead & words.NEAREST else Relation.FARTHEST
    if lead & words.OPPOSITE or (lead & words.NEAR and "between" in clause):
        return Relation.OPPOSITE
    if lead & {"near", "close"}:
        return Relation.NEAR
    return Relation.BESIDE if lead & words.NEAR else None


def _side(after: list[str]) -> int:
    """From "on your left", but not from "on the left of the bed"."""
    said = re.match(r"(?:on|to) (?:the|your) (left|right)\b(?!(?: hand)?(?: side)? of)", " ".join(after))
    return 0 if said is None else 1 if said[1] == "left" else -1


def _mentions(folded: list[str], names: list[bool], span: Span) -> list[tuple[set[str], Landmark]]:
    """Each run of naming words, with the words that lead up to it."""
    mentions, lead = [], set[str]()
    for is_name, group in groupby(range(*span), key=names.__getitem__):
        run = list(group)
        phrase = [folded[index] for index in run]
        if not is_name:
            lead |= set(phrase)
        elif kind := " ".join(word for word in phrase if word not in words.ATTRIBUTES) or _attribute_as_thing(
            folded, run
        ):
            mentions.append((lead, Landmark(" ".join(phrase), kind, (run[0], run[-1] + 1))))
            lead = set()
    return mentions


def _attribute_as_thing(folded: list[str], run: list[int]) -> str:
    """ "Find the orange" names a thing, where "the black and white picture" does not name "black"."""
    ends_phrase = folded[run[-1] + 1 : run[-1] + 2] not in (["and"], [","])
    return folded[run[-1]] if ends_phrase else ""


def _action(lead: set[str], landmark: Landmark) -> Action:
    arrives = lead & ({"into", "enter", "to", "at", "in"} | words.STOPPING)
    if landmark.is_room:
        if lead & words.LEAVING and not lead & {"into", "to"}:
            return Action.LEAVE
        return Action.PASS if lead & words.PASSING and not arrives else Action.ENTER
    if "before" in lead:
        return Action.STOP_SHORT
    if lead & {"toward", "towards"}:
        return Action.APPROACH
    return Action.PASS if lead & (words.PASSING | words.LEAVING) and not arrives else Action.REACH


def _turn(clause: list[str]) -> float | None:
    for index, word in enumerate(clause):
        before, after = set(clause[max(0, index - 3) : index]), clause[index + 1 : index + 2]
        if word in ("around", "round", "back") and before & words.TURNING and not set(after) & words.DETERMINERS:
            return math.pi
        # Not "the door on your left", nor "right next to it".
        steers = before & words.VERBS and not before & words.STOPPING and not before & {"on", "is"}
        if word in words.SIDES and steers and after not in (["of"], ["next"], ["up"], ["side"]):
            gentle = before & {"bear", "veer", "slight", "slightly"}
            return (1 if word == "left" else -1) * math.pi / (4 if gentle else 2)
    return 0.0 if set(clause) & words.ONWARD else None


def _distance(clause: list[str]) -> float | None:
    count = None
    for word in clause:
        unit = word
        if quantity := _QUANTITY.fullmatch(word):
            count, unit = float(quantity[1]), quantity[2]
        elif word in words.NUMBERS:
            count = 0.5 if count == 0.5 else words.NUMBERS[word]  # "half a metre"
        elif word != "of" and word not in words.METRES_PER_UNIT:
            count = None
        if count and unit in words.METRES_PER_UNIT:
            return min(count * words.METRES_PER_UNIT[unit], _MAX_DISTANCE_M)
    return None
