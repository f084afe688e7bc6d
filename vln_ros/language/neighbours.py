"""Whether a thing stands to another, or to a room, as a clause says: beside it, opposite it, nearest to it."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import expit

from vln_ros.core.geometry import Array
from vln_ros.core.types import PLAUSIBLE, NavigationGraph, Relation

FITS_PROB = 0.8
"""A neighbour that is this likely counts as certain."""

_REACH_M = {Relation.BESIDE: 1.8, Relation.NOT_NEAR: 1.4, Relation.NEAR: 3.0, Relation.OPPOSITE: 4.2}  # Of the gap.
_BY_A_ROOM_M = 5.0  # Of the route into it. A door is only one point of the wall by which a thing may stand.
_THROUGH_A_WALL_M = 4.0
_LARGEST_M = 2.0  # A longer instance is a wall or a floor that has borrowed a thing's look.
_SAME_THING_M = 0.3
_LEAST_FIT, _PLACE_M, _MOST_PLACES = 0.05, 0.5, 256
_AS_NEAR_M = 1.0  # "The nearest" is unlikely to be this much farther than another.
_SETTLED_M, _UNSETTLED_PROB = (1.5, 4.5), 0.55


class Things(NamedTuple):
    """[N, 2] centres and extents, seen from above, and the [N] log-odds that each is of some kind."""

    centres: Array
    sizes_m: Array
    log_odds: Array


def standing(relation: Relation, things: Things, others: Things, may_be_it: bool) -> Array:
    """[O] from 0 to 1, whether each instance stands so to the neighbour. For `NOT_NEAR`, whether it is near.

    Args:
        things, others: The instances as the landmark, and what may be the neighbour.
        may_be_it: Whether those are the same instances, and the neighbour is another kind of thing.
    """
    own, theirs = things.log_odds, others.log_odds
    # Judged against the best sighting too, since some things never stand out from their rivals.
    fit = expit((theirs - np.clip(theirs.max() - 2, -1.5, 0)) / 0.6)
    best = _best_in_each_place(fit, others.centres)
    offsets_m = np.abs(things.centres[:, None] - others.centres[best])
    halves_m = (np.minimum(things.sizes_m, _LARGEST_M / 2)[:, None] + np.minimum(others.sizes_m[best], _LARGEST_M)) / 2
    apart_m = np.linalg.norm(np.maximum(offsets_m - halves_m, 0), axis=2)
    if relation in (Relation.NEAREST, Relation.FARTHEST):
        gaps_m = np.where(fit[best] >= FITS_PROB * fit.max(), apart_m, np.inf).min(axis=1)
        return fit.max() * _is_the_most(relation, gaps_m, own)
    is_another = np.linalg.norm(offsets_m, axis=2) > _SAME_THING_M
    near = (fit[best] * np.exp(-((apart_m / _REACH_M[relation]) ** 3)) * is_another).max(axis=1)
    if relation is Relation.NOT_NEAR:
        return near
    if may_be_it:  # One end of the neighbour is not beside its other end.
        near *= 1 - fit * expit(theirs - own)
    return np.maximum(near, PLAUSIBLE * expit(-theirs.max()))


def standing_to_a_room(relation: Relation, route_m: Array, log_odds: Array) -> Array:
    """The same, from each instance's [O] route into the room, and its [O] log-odds of being the landmark."""
    if np.isinf(route_m).all():  # The room has not been found.
        return np.full(len(route_m), 0 if relation is Relation.NOT_NEAR else PLAUSIBLE)
    if relation in (Relation.NEAREST, Relation.FARTHEST):
        return _is_the_most(relation, np.minimum(route_m, route_m[np.isfinite(route_m)].max()), log_odds)
    return np.exp(-((route_m / _BY_A_ROOM_M) ** 3))


def rooms_standing(relation: Relation, graph: NavigationGraph, log_odds: Array, points: Array, rooms: Array) -> Array:
    """[P] the same of each node's room, given the [P] log-odds that it is of the kind named.

    The neighbour is at [N, 2] `points`. A room that holds it, by their [N] `rooms`, is nearer than one behind a wall.
    Those are negative for a neighbour that no room holds.
    """
    if not len(points):
        return standing_to_a_room(relation, np.full(len(graph), np.inf), log_odds)
    gaps_m, nearest = cKDTree(points).query(graph.positions[:, :2])
    gaps_m += _THROUGH_A_WALL_M * ((rooms[nearest] >= 0) & (rooms[nearest] != graph.rooms))
    least_m = np.full(graph.rooms.max() + 1, np.inf)
    np.minimum.at(least_m, graph.rooms, gaps_m)
    return standing_to_a_room(relation, least_m[graph.rooms], log_odds)


def _best_in_each_place(fit: Array, centres: Array) -> Array:
    """Indices of possible neighbours. The best few would all be elsewhere, in a building that has many of the kind."""
    order = np.argsort(-fit, kind="stable")[: max(np.count_nonzero(fit >= _LEAST_FIT), 1)]
    firsts = np.unique(centres[order] // _PLACE_M, axis=0, return_index=True)[1]
    return order[np.sort(firsts)[:_MOST_PLACES]]


def _is_the_most(relation: Relation, gaps_m: Array, log_odds: Array) -> Array:
    """[O] from 0 to 1, whether each is the nearest, or the farthest, of those that are likely to be the landmark."""
    # Far from the neighbour, a nearer one may well be yet to find.
    is_settled = np.interp(gaps_m, _SETTLED_M, (1, _UNSETTLED_PROB)) if relation is Relation.NEAREST else 1
    gaps_m = gaps_m if relation is Relation.NEAREST else -gaps_m
    excess_m = np.maximum(gaps_m - gaps_m[log_odds >= min(log_odds.max() - 2, 0)].min(), 0)
    return np.asarray(is_settled * np.exp(-((excess_m / _AS_NEAR_M) ** 2)))
