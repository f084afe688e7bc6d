"""Whether a thing stands to another, or to a room, as a clause says: beside it, opposite it, nearest to it."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from scipy.special import expit

from vln_ros.core.geometry import Array
from vln_ros.core.types import PLAUSIBLE, FloorPlan, NavigationGraph, Relation, World
from vln_ros.models.calibration import Cues, calibrated

_REACH_M = {Relation.BESIDE: 1.8, Relation.NOT_NEAR: 1.4, Relation.NEAR: 3.0, Relation.OPPOSITE: 4.2}  # Of the gap.
_AT_REACH_LOG_ODDS = -3.5  # What a neighbour loses for being that far off.
_UNSIGHTED_LOG_ODDS = -4.0  # A weaker neighbour is as good as none.
_SURE_LOG_ODDS = 1.5  # A surer one counts for no more, or it would reach farther.
_WITHIN_REACH_M2 = 8.0  # Unseen floor beyond so much is too far off to hide one.
_BY_A_ROOM_M = 5.0  # Of the route into it. A door is only one point of the wall by which a thing may stand.
_THROUGH_A_WALL_M = 4.0
_LARGEST_M = 2.0  # A longer instance is a wall or a floor that has borrowed a thing's look.
_SAME_THING_M = 0.3
_PLACE_M, _MOST_PLACES = 0.5, 256
_AS_GOOD = 0.8
_AS_NEAR_M = 1.0  # "The nearest" is unlikely to be this much farther than another.
_SETTLED_M, _UNSETTLED_PROB = (1.5, 4.5), 0.55


class Things(NamedTuple):
    """Seen from above.

    Attributes:
        centres, sizes_m, fronts: [N, 2].
        rooms: [N] as in `Instance`.
        unseen_m2: [N] the floor that is yet to be seen from in front of each.
        log_odds: [N] that each is of some kind.
    """

    centres: Array
    sizes_m: Array
    fronts: Array
    rooms: Array
    unseen_m2: Array
    log_odds: Array

    @classmethod
    def of(cls, world: World) -> "Things":
        """Its instances. Each is surely of the kind, until its `log_odds` are replaced."""
        boxes = np.reshape([(each.position[:2], each.size_m[:2]) for each in world.instances], (-1, 2, 2))
        unseen_m2 = world.graph.unseen_m2.sum(axis=1)[world.nodes_by] * (not world.graph.is_discrete)
        return cls(boxes[:, 0], boxes[:, 1], world.fronts, world.instance_rooms, unseen_m2, np.full(len(boxes), np.inf))

    @classmethod
    def at(cls, xy: Array, room: int) -> "Things":
        """A named place, which is sure and has no size."""
        return cls(xy[None], np.zeros((1, 2)), xy[None], np.array([room]), np.zeros(1), np.full(1, np.inf))


def standing(relation: Relation, things: Things, others: Things, plan: FloorPlan | None, may_be_it: bool) -> Array:
    """[O] from 0 to 1, whether each instance stands so to the neighbour. For `NOT_NEAR`, whether it is near.

    Args:
        things, others: The instances as the landmark, and what may be the neighbour.
        may_be_it: Whether those are the same instances, and the neighbour is another kind of thing.
    """
    own, theirs = things.log_odds, others.log_odds
    # Judged against the best sighting too, since some things never stand out from their rivals.
    is_one = expit((theirs - np.clip(theirs.max() - 2, -1.5, 0)) / 0.6)
    if relation in (Relation.NEAREST, Relation.FARTHEST):
        best = _best_in_each_place(others)
        best = best[is_one[best] >= _AS_GOOD * is_one.max()]
        return _whole(is_one.max() * _is_the_most(relation, _gaps_m(things, others, best).min(axis=1), own))
    near = expit(calibrated("neighbour", cues(relation, things, others, plan)))
    if relation is Relation.NOT_NEAR:
        return np.asarray(near)
    if may_be_it:  # One end of the neighbour is not beside its other end.
        near *= 1 - is_one * expit(theirs - own)
    return np.maximum(near, PLAUSIBLE * expit(-theirs.max()))


def cues(relation: Relation, things: Things, others: Things, plan: FloorPlan | None) -> Cues:
    """[O] the log-odds of the best neighbour within reach of each, and how much room there is for one to hide."""
    best = _best_in_each_place(others)
    lost = _AT_REACH_LOG_ODDS * (_gaps_m(things, others, best) / _REACH_M[relation]) ** 3
    lost[cdist(things.centres, others.centres[best]) <= _SAME_THING_M] = -np.inf
    log_odds = np.minimum(others.log_odds[best], _SURE_LOG_ODDS) + lost
    if plan:  # Two rooms may also meet in the open.
        ours, theirs = np.nonzero((log_odds > _UNSIGHTED_LOG_ODDS) & (things.rooms[:, None] != others.rooms[best]))
        is_parted = plan.has_wall_between(things.fronts[ours], others.fronts[best[theirs]])
        log_odds[ours[is_parted], theirs[is_parted]] = -np.inf
    unseen_m2 = np.minimum(things.unseen_m2, _WITHIN_REACH_M2)
    return {"sighting": log_odds.max(axis=1, initial=_UNSIGHTED_LOG_ODDS), "unseen": np.log1p(unseen_m2)}


def standing_to_a_room(relation: Relation, route_m: Array, log_odds: Array) -> Array:
    """As `standing`, from each instance's [O] route into the room, and its [O] log-odds of being the landmark."""
    if np.isinf(route_m).all():  # The room has not been found.
        return np.full(len(route_m), 0 if relation is Relation.NOT_NEAR else PLAUSIBLE / _AS_GOOD)
    if relation in (Relation.NEAREST, Relation.FARTHEST):
        return _whole(_is_the_most(relation, np.minimum(route_m, route_m[np.isfinite(route_m)].max()), log_odds))
    near = np.exp(-((route_m / _BY_A_ROOM_M) ** 3))
    return near if relation is Relation.NOT_NEAR else _whole(near)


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


def _best_in_each_place(others: Things) -> Array:
    """Indices of possible neighbours. The best few would all be elsewhere, in a building that has many of the kind."""
    count = max(np.count_nonzero(others.log_odds > _UNSIGHTED_LOG_ODDS), 1)
    order = np.argsort(-others.log_odds, kind="stable")[:count]
    places = np.column_stack([others.centres[order] // _PLACE_M, others.rooms[order]])
    return order[np.sort(np.unique(places, axis=0, return_index=True)[1])[:_MOST_PLACES]]


def _gaps_m(things: Things, others: Things, chosen: Array) -> Array:
    """[O, B] between the boxes of the things and of [B] chosen others."""
    sizes_m = np.minimum(things.sizes_m, _LARGEST_M / 2)[:, None] + np.minimum(others.sizes_m[chosen], _LARGEST_M)
    return np.linalg.norm(np.maximum(np.abs(things.centres[:, None] - others.centres[chosen]) - sizes_m / 2, 0), axis=2)


def _is_the_most(relation: Relation, gaps_m: Array, log_odds: Array) -> Array:
    """[O] from 0 to 1, whether each is the nearest, or the farthest, of those that are likely to be the landmark."""
    # Far from the neighbour, a nearer one may well be yet to find.
    is_settled = np.interp(gaps_m, _SETTLED_M, (1, _UNSETTLED_PROB)) if relation is Relation.NEAREST else 1
    gaps_m = gaps_m if relation is Relation.NEAREST else -gaps_m
    excess_m = np.maximum(gaps_m - gaps_m[log_odds >= min(log_odds.max() - 2, 0)].min(), 0)
    return np.asarray(is_settled * np.exp(-((excess_m / _AS_NEAR_M) ** 2)))


def _whole(fit: Array) -> Array:
    """Where no calibration gives the odds, a fit that is nearly perfect counts as certain."""
    return np.minimum(fit / _AS_GOOD, 1)
