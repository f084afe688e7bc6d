"""How well each place keeps to the directions. People tell the turns, so between those a route runs straight on."""

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import Action, Motion, NavigationGraph, TargetKind, likelier
from vln_ros.policy.counting import LEVEL_M, Origin

_ZIGZAG = 1.1  # How much longer a route over the nodes is than the drive.
_INTO_A_ROOM_M = 2.5  # So far off the way a room is still expected.
_ASTRAY_M, _MOST_LOG_ODDS = 2.0, 3.0  # So far astray a node is e times less likely, up to a limit.
_NEAR_M, _FARTHER_M = 6.0, 8.0  # The next landmark is seldom far from the last, and e times less so for each of these.
_LOOSE_SHARE = 0.3  # Of that, for a way that was not said, but faced or driven.
_SIDE_LOG_ODDS = 0.7
_ON_THE_WAY_M = 2.5
_DOUBTED_M = 6.0, 14.0  # From so far astray a match is in doubt, and from so far it is not where it was told.
_DOUBLED_BACK_M = 4.0, 9.0  # The same for one that lies so far back along the way that the route has come.
_EXPECTED_ODDS = 1.8  # For a match that is right where the directions lead.


class Course:
    """From where a subgoal began.

    A node is astray by as much of its route as makes no headway: by nothing straight ahead, by its distance to one
    side, and by twice its distance behind.
    """

    def __init__(self, graph: NavigationGraph, origin: Origin, motion: Motion, route_began: Array | None) -> None:
        """`route_began` is [2] where earlier clauses began to describe the way here, if they did."""
        self._motion, is_on_a_route = motion, route_began is not None
        self._is_firm = origin.is_told and not origin.is_loose
        self._weight = 1.0 if self._is_firm else _LOOSE_SHARE * (origin.is_told or motion.action is Action.PASS)
        ahead_m, left_m = origin.ahead_and_left_m(graph.positions[:, :2])
        is_off_the_way = motion.is_in_room or (motion.target is TargetKind.ROOM and motion.action is not Action.PASS)
        route_m = graph.distances_m(graph.nearest(origin.xy))
        self._astray_m = np.maximum(route_m / _ZIGZAG - ahead_m - _INTO_A_ROOM_M * is_off_the_way, 0)
        self._beyond_m = np.where(origin.is_told or is_on_a_route, np.maximum(route_m - _NEAR_M, 0), 0)
        self._back_m = np.zeros(len(graph)) if route_began is None else doubled_back_m(graph, route_began, origin.xy)
        self._sides = motion.side * np.sign(left_m) * (np.abs(left_m) > 2 * LEVEL_M)

    def value(self) -> Array:
        """[P] what it adds to the frontier value."""
        astray, far = np.minimum([self._astray_m / _ASTRAY_M, self._beyond_m / _FARTHER_M], _MOST_LOG_ODDS)
        return np.asarray(_SIDE_LOG_ODDS * self._sides - self._weight * astray - far)

    def holds(self) -> Array:
        """[P] whether each node may be in a room that is passed through, or entered, as it was told."""
        most_m = _ON_THE_WAY_M if self._motion.action is Action.PASS else _DOUBTED_M[1]
        return np.asarray((self._astray_m < most_m) & (self._sides >= 0) | (not self._is_firm))

    def fits(self, nodes: Array) -> Array:
        """[N] from 1 to 0, whether things by [N] nodes can be where the directions lead."""
        on_course = np.interp(self._astray_m[nodes], _DOUBTED_M, (1, 0)) if self._is_firm else 1
        return np.minimum(on_course, np.interp(self._back_m[nodes], _DOUBLED_BACK_M, (1, 0)))

    def expecting(self, relevance: Array, nodes: Array) -> Array:
        """The [N] relevance of things by [N] nodes. Less evidence will do for one that the directions lead to."""
        is_expected = self._is_firm & (self._astray_m[nodes] < _ON_THE_WAY_M)
        return likelier(relevance, np.where(is_expected, _EXPECTED_ODDS, 1)).astype(np.float32)


def doubled_back_m(graph: NavigationGraph, start: Array, end: Array) -> Array:
    """[P] how much of the route from a [2] start to a [2] end is driven backwards to get from there to each node."""
    last = graph.nearest(end)
    from_start_m, from_end_m = graph.distances_m(graph.nearest(start)), graph.distances_m(last)
    known, back_m = np.isfinite(from_start_m + from_start_m[last]), np.zeros(len(graph))
    back_m[known] = (from_start_m[last] + from_end_m[known] - from_start_m[known]) / 2
    return back_m


def is_level(nodes: Array, things: Array, origin: Origin) -> Array:
    """[P, N] whether [P, 2] nodes are as far on as [N, 2] things: the way that was told, or else the way to each."""
    ways = things - origin.xy
    ways = ways / np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 1e-6)
    told = np.array([np.cos(origin.yaw), np.sin(origin.yaw)])
    ways[(ways @ told > 0) & origin.is_told] = told
    return np.asarray((nodes - origin.xy) @ ways.T >= ((things - origin.xy) * ways).sum(axis=1) - LEVEL_M)
