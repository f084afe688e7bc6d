"""Which room is "the big one", "the small one" or "the open-plan one". The image model cannot tell; the floor can."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import BEYOND_UNSEEN, FOUND, NODE_SPACING_M, Action, NavigationGraph, Subgoal

_SIZE = re.compile(
    r"(?<!\S)((?P<open>open[- ]plan)|big(ger|gest)?|large(r|st)?|(?P<small>small(er|est)?|little|tiny)) ", re.I
)
_PLAINLY_M2 = {1: 40.0, -1: 9.0}  # A room is big, or small, from this area on, with no other to compare it with.
_ALIKE = 1.2  # Areas within this ratio of each other.
_UNCOMPARED_PROB, _OUTDONE_PROB = 0.17, 0.03


def without_size(name: str) -> str:
    return _SIZE.sub("", name)


def without_idle_sizes(subgoals: Sequence[Subgoal], places: Container[str]) -> Iterator[Subgoal]:
    """In "the small office on your left" the side tells which is meant, and the size only describes it."""
    told = ""
    for each in subgoals:
        is_led_into = each.action is Action.ENTER and (each.side or each.ordinal or each.turn_rad)
        if each.landmark and is_led_into and each.landmark.phrase not in places:
            told = each.landmark.phrase
            yield replace(each, landmark=replace(each.landmark, phrase=without_size(told)))
        else:
            yield replace(each, room=without_size(told)) if each.room == told else each


def of_its_size(name: str, graph: NavigationGraph, inside: Array) -> Array:
    """[P] the chance that each node's room has the size that a name gives, from the [P] chance that it is of the kind.

    Someone who gives a size knows of several such rooms, so the first one found is in doubt until another is. To be
    the larger of two does not make a room an open plan.
    """
    _, rooms, counts = np.unique(graph.rooms, return_inverse=True, return_counts=True)
    is_of_the_kind = np.bincount(rooms, inside) / counts >= FOUND
    if not (size := _SIZE.search(name)) or graph.is_discrete or not is_of_the_kind.any():
        return np.ones(len(graph))
    sign, seen_m2, unseen_m2 = -1 if size["small"] else 1, counts * NODE_SPACING_M**2, np.zeros(len(counts))
    np.maximum.at(unseen_m2, rooms, graph.unseen_m2.sum(axis=1))
    # How far each is of that size, at the least and at the most: a room that was only glimpsed may yet be large.
    least, most = np.sort(sign * np.log([seen_m2, seen_m2 + BEYOND_UNSEEN * unseen_m2]), axis=0)
    outdoes_one = (least > most[is_of_the_kind].min() + np.log(_ALIKE)) & (not size["open"])
    stands_out = outdoes_one | (least >= sign * np.log(_PLAINLY_M2[sign]))
    is_outdone = most < least[is_of_the_kind].max() - np.log(_ALIKE)
    return np.select([is_outdone, stands_out], [_OUTDONE_PROB, 1], _UNCOMPARED_PROB)[rooms]
