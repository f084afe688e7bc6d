"""Which nodes count as out of a room, and which as well inside one."""

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, NavigationGraph
from vln_ros.policy.routing.doorways import beyond_a_lintel

SURELY_IN_PROB = 0.6
"""From which a node counts as inside a room."""

_SURELY_OUT_PROB, _PAST_ITS_THINGS_M = 0.08, 1.5
_TO_A_DOOR_M = 2.5  # How much farther the robot goes to leave by a real doorway.
_PAST_THE_DOOR_M, _ROOMY_M = 0.7, 0.3  # From the first nodes in a room, and of free floor round a node.


def outside(graph: NavigationGraph, inside: Array, first: int, is_reachable: Array) -> Array:
    """[P] which nodes lie out of the room of the `first`: through a doorway, or where its look has ended.

    `inside` is the [P] chance that each is in a room of that kind.
    """
    is_parted = (graph.rooms != graph.rooms[first]) & (inside < SURELY_IN_PROB)
    looks_otherwise = inside < FOUND / 2
    if not graph.is_discrete:  # A bare corner looks like no room at all.
        is_apart = graph.distances_m(np.flatnonzero(inside >= FOUND)) > _PAST_ITS_THINGS_M
        looks_otherwise = (inside < _SURELY_OUT_PROB) & is_apart & (inside[first] >= FOUND)
    nodes = (is_parted | looks_otherwise) & is_reachable
    # A screen or a shelf parts the floor too, but only a real doorway has a lintel.
    route_m, by_a_door = graph.distances_m(first), nodes & beyond_a_lintel(graph, first)
    is_handy = route_m[by_a_door].min(initial=np.inf) < route_m[nodes].min(initial=np.inf) + _TO_A_DOOR_M
    return np.asarray(by_a_door if is_handy else nodes)


def well_inside(graph: NavigationGraph, nodes: Array) -> Array:
    """Those of [P] nodes that are clear of their rooms' doors and then of their things, as far as any is."""
    if graph.is_discrete or not nodes.any():
        return nodes
    at_doors = graph.edges[np.ptp(graph.rooms[graph.edges], axis=1) > 0]
    depth_m = graph.distances_m(np.unique(at_doors))
    nodes = nodes & (depth_m >= min(_PAST_THE_DOOR_M, depth_m[nodes].max()))
    return np.asarray(nodes & (graph.free_m >= min(_ROOMY_M, graph.free_m[nodes].max())))
