"""Which room is "the big one", or "the small one". The image model cannot tell, and the floor can."""

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import BEYOND_UNSEEN, FOUND, NODE_SPACING_M, NavigationGraph

_SIGNS = dict.fromkeys(("big", "bigger", "biggest", "large", "larger", "largest"), 1)
_SIGNS |= dict.fromkeys(("small", "smaller", "smallest", "little", "tiny"), -1)
_PLAINLY_M2 = {1: 40.0, -1: 9.0}  # A room is big, or small, from this area on, with no other to compare it with.
_ALIKE = 1.2  # Areas within this ratio of each other.
_UNCOMPARED_PROB, _OUTDONE_PROB = 0.17, 0.03


def without_size(name: str) -> str:
    *words, head = name.split()
    return " ".join([*(word for word in words if word.casefold() not in _SIGNS), head])


def of_its_size(name: str, graph: NavigationGraph, inside: Array) -> Array:
    """[P] the chance that each node's room has the size that a name gives, from the [P] chance that it is of the kind.

    Someone who gives a size knows of several such rooms, so the first one found is in doubt until another is.
    """
    sign = next((_SIGNS[word] for word in name.casefold().split()[:-1] if word in _SIGNS), 0)
    _, rooms, counts = np.unique(graph.rooms, return_inverse=True, return_counts=True)
    is_of_the_kind = np.bincount(rooms, inside) / counts >= FOUND
    if not sign or graph.is_discrete or not is_of_the_kind.any():
        return np.ones(len(graph))
    seen_m2, unseen_m2 = counts * NODE_SPACING_M**2, np.zeros(len(counts))
    np.maximum.at(unseen_m2, rooms, graph.unseen_m2.sum(axis=1))
    # How far each is of that size, at the least and at the most: a room that was only glimpsed may yet be large.
    least, most = np.sort(sign * np.log([seen_m2, seen_m2 + BEYOND_UNSEEN * unseen_m2]), axis=0)
    stands_out = (least > most[is_of_the_kind].min() + np.log(_ALIKE)) | (least >= sign * np.log(_PLAINLY_M2[sign]))
    is_outdone = most < least[is_of_the_kind].max() - np.log(_ALIKE)
    return np.select([is_outdone, stands_out], [_OUTDONE_PROB, 1], _UNCOMPARED_PROB)[rooms]
