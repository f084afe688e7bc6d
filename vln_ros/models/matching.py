"""How well image features fit a phrase."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

from vln_ros.core.geometry import Array, unit
from vln_ros.models.protocols import TextEncoder
from vln_ros.models.vocabulary import COLOURS, PROMPT, ROOMS, SORTS, SURFACES, SYNONYMS, THINGS
from vln_ros.models.vocabulary.vectors import vocabulary_vectors

_SYNONYM_SHARE = 0.7  # The nearest entry is a synonym if it is this far from the typical similarity towards 1.
_OTHER_NAME = 1.5  # Logits that a sort, or a synonym that is only guessed, starts behind the phrase itself.
_SOFTNESS = 2.0  # The model is overconfident of its favourite rival, so the runners-up count too.
_HEAD_START = 7.0  # A true match is often no more than level with the best of some hundred rivals.
_ROOM_HEAD_START, _COLOUR_HEAD_START = 1.5, 1.8
_AFFINITY_SCALE = 20.0
_MAX_REMEMBERED = 4096


class Kin(NamedTuple):
    """How a phrase stands to the vocabulary.

    Attributes:
        names, room_names: [S, D] what speaks for it as a thing, and as a room. Its own vector is the first.
        handicaps: [S] the logits that each of `names` starts behind.
        rival_things, rival_rooms: [M] and [R], which entries it is not.
        belongs: [M] the chance that each of the vocabulary's things belongs in such a room, and not in a rival.
    """

    names: Array
    handicaps: Array
    room_names: Array
    rival_things: Array
    rival_rooms: Array
    belongs: Array


class Matcher:
    """A raw similarity means little, so a phrase is scored by its lead over a broad vocabulary. `Fits` does that.

    Attributes:
        things, rooms, colours: [M, D], [R, D] and [C, D] of the vocabulary.
        is_surface: [M] which of those things are bare surfaces.
        affinities: [M, R] `affinity` of the vocabulary's rooms.
        kin: From a phrase to how it stands to them.
    """

    def __init__(self, encoder: TextEncoder) -> None:
        self._encoder, self.logit_scale = encoder, encoder.logit_scale
        self._names, vectors = (*SURFACES, *THINGS), vocabulary_vectors(encoder)
        self.things, self.rooms, self.colours = np.split(vectors, [len(self._names), -len(COLOURS)])
        self.is_surface = np.arange(len(self._names)) < len(SURFACES)
        typical = float(np.median(self.things @ self.things.T))
        self._synonym = typical + _SYNONYM_SHARE * (1 - typical)
        self._mean_thing, self._mean_room = self.things.mean(axis=0), self.rooms.mean(axis=0)
        self.affinities = self.affinity(self.things, self.rooms)
        self.kin = lru_cache(_MAX_REMEMBERED)(self._kin_of)
        self._known = dict(zip((*self._names, *ROOMS), vectors, strict=False))
        self._encoded = lru_cache(_MAX_REMEMBERED)(self._encode)

    def embed(self, phrases: Sequence[str]) -> Array:
        """[len(phrases), D]."""
        vectors = [self._known[each] if each in self._known else self._encoded(each) for each in phrases]
        return np.array(vectors, np.float32).reshape(-1, self.things.shape[1])

    def affinity(self, things: Array, rooms: Array) -> Array:
        """[M, N] logits of how much each of [M, D] things belongs in each of [N, D] rooms, by their names alone."""
        return _AFFINITY_SCALE * unit(things - self._mean_thing) @ unit(rooms - self._mean_room).T

    def _encode(self, phrase: str) -> Array:
        """One at a time, because a batch's size changes the last digits, and with them a run's decisions."""
        return self._encoder.encode([PROMPT.format(phrase)])[0]

    def _kin_of(self, phrase: str) -> Kin:
        vector, phrase = self.embed([phrase])[0], _singular(phrase.casefold())
        likeness, names = self.things @ vector, list(map(_singular, self._names))
        meant = {phrase, *(entry for entry, synonyms in _SYNONYMS.items() if phrase in synonyms)}
        is_meant = np.array([name in meant for name in names])
        # The entries are different things, however alike: a floor lamp is a standing lamp, and a table lamp is none.
        is_synonym = is_meant if is_meant.any() else likeness >= max(self._synonym, likeness.max())
        same = {phrase, *compress(names, is_synonym)}
        is_sort = [name.endswith(f" {phrase}") or any(name in _SORTS.get(each, ()) for each in meant) for name in names]
        related = {each for name in same for each in _SORTS.get(name, ())}
        related |= {general for general, sorts in _SORTS.items() if sorts & same}
        is_kin = is_synonym | [name in related or any(_overlap(name, each) for each in meant) for name in names]
        rooms = {each for general, sorts in _SORTS.items() if f" {general} " in f" {phrase} " for each in sorts}
        is_the_room = np.array([_singular(room) in rooms | meant for room in ROOMS])
        speaks_for_it, room_names = is_synonym | is_sort, np.vstack([vector, self.rooms[is_the_room]])
        rival_rooms = ~is_the_room & (self.rooms @ vector < self._synonym)
        elsewhere = logsumexp(self.affinities[:, rival_rooms], axis=1)
        return Kin(
            np.vstack([vector, self.things[speaks_for_it]]),
            np.append(0, _OTHER_NAME * ~is_meant[speaks_for_it]).astype(np.float32),
            room_names,
            ~is_kin,
            rival_rooms,
            expit(self.affinity(self.things, room_names).max(axis=1) - elsewhere),
        )


class Fits:
    """[N, D] features against one `Matcher`. Each score is [N]. The rivals are weighed once for all."""

    def __init__(self, matcher: Matcher, features: Array) -> None:
        self._matcher, self._features = matcher, features

    def log_odds(self, phrase: str) -> Array:
        """The phrase, by any of its names, against everything else that each could be."""
        best, shares = self._thing_shares
        rivals = best + _SOFTNESS * _log(shares @ self._matcher.kin(phrase).rival_things)
        return self._by_any_name(phrase) - rivals + _HEAD_START

    def margin(self, phrase: str, surface_handicap: float = 0.0) -> Array:
        """By how many logits the phrase, by any of its names, leads its nearest rival."""
        logits = self._against(self._matcher.things) - surface_handicap * self._matcher.is_surface
        return self._by_any_name(phrase) - logits[:, self._matcher.kin(phrase).rival_things].max(axis=1)

    def prominence(self, phrase: str) -> Array:
        """By how many logits each fits the phrase better than the typical one does."""
        logits = self._by_any_name(phrase)
        return logits - np.median(logits)

    def gain(self, phrase: str, plainer: str) -> Array:
        """By how many logits "wooden table" fits better than "table"."""
        return self._logits(phrase) - self._logits(plainer)

    def in_room(self, room: str) -> Array:
        """The probability that each comes from this kind of room rather than another."""
        best, shares = self._room_shares
        return expit(self._logits(room) - best - _log(shares @ self._matcher.kin(room).rival_rooms) + _ROOM_HEAD_START)

    def has_colour(self, colour: str) -> Array:
        """The log-odds of one of the vocabulary's colours against the others."""
        logits, own = self._against(self._matcher.colours), COLOURS.index(colour)
        return logits[:, own] - logsumexp(np.delete(logits, own, axis=1), axis=1) + _COLOUR_HEAD_START

    @cached_property
    def kinds(self) -> Array:
        """[N, M] the probability that each shows each of the vocabulary's things. Bare surfaces take the rest."""
        shares = self._thing_shares[1] ** _SOFTNESS
        return shares / shares.sum(axis=1, keepdims=True) * ~self._matcher.is_surface

    @cached_property
    def is_thing(self) -> Array:
        """The probability that each shows a thing, and not bare wall or floor."""
        return self.kinds.sum(axis=1)

    def _by_any_name(self, phrase: str) -> Array:
        kin = self._matcher.kin(phrase)
        return (self._against(kin.names) - kin.handicaps).max(axis=1)

    def _logits(self, phrase: str) -> Array:
        return self._against(self._matcher.embed([phrase]))[:, 0]

    def _against(self, texts: Array) -> Array:
        return self._features @ (self._matcher.logit_scale * texts.T)

    @cached_property
    def _thing_shares(self) -> tuple[Array, Array]:
        return _shares(self._against(self._matcher.things), _SOFTNESS)

    @cached_property
    def _room_shares(self) -> tuple[Array, Array]:
        return _shares(self._against(self._matcher.rooms), 1.0)


def _shares(logits: Array, softness: float) -> tuple[Array, Array]:
    """The best of each row of [N, M] logits, and each one's softened odds against that."""
    best = logits.max(axis=1)
    return best, np.exp((logits - best[:, None]) / softness)


def _log(values: Array) -> Array:
    return np.log(np.maximum(values, 1e-30))


def _overlap(rival: str, phrase: str) -> bool:
    """Whether one names a sort of the other, as "exercise ball" does of "ball", and "armchair" of "chairs"."""
    return phrase.endswith(f" {rival}") or rival.endswith(phrase)


def _singular(name: str) -> str:
    """Only for comparing names, so it need not be a word: "boxes" and "shoes" lose their e, and so does "shoe"."""
    stem = re.sub("ies$", "y", name.replace("shelves", "shelf")).removesuffix("s")
    return re.sub("(?<=[hosx])e$", "", stem)


_SORTS, _SYNONYMS = (
    {_singular(head): set(map(_singular, members)) for head, members in groups.items()} for groups in (SORTS, SYNONYMS)
)
