"""Which floor has been looked over from close by.

Seen floor does not mean seen things: a shelf beside a doorway shows only its side from there, and a kept map may be
out of date.
"""

import math

import numpy as np
from scipy.spatial import cKDTree

from vln_ros.core.geometry import Array
from vln_ros.core.types import NODE_SPACING_M, NavigationGraph, World

_CLOSE_M = 3.5  # How far a view covers, up to its room's walls.
_SAME_NODE_M = 0.7 * NODE_SPACING_M  # Nodes shift as the floor grows.


def cover(swept: list[Array], world: World) -> None:
    """Add to some [3] points the nodes that the views from here show."""
    graph = world.graph
    dx, dy = (graph.positions[:, :2] - world.pose.xy).T
    range_m, bearings_rad = np.hypot(dx, dy), np.arctan2(dy, dx)
    shows = range_m < NODE_SPACING_M
    for view in world.views:
        shows |= np.cos(bearings_rad - view.heading_rad) >= math.cos(view.fov_rad / 2)
    is_close = (range_m < _CLOSE_M) & (graph.rooms == graph.rooms[0])
    swept.extend(graph.positions[shows & is_close & is_left(graph, swept)])


def uncovered_m2(graph: NavigationGraph, swept: list[Array], wanted: Array | bool = True) -> Array:
    """[P, B] as the graph's `unseen_m2`, of the [P] `wanted` nodes. Floor counts less the farther off it is."""
    left, sectors = np.flatnonzero(is_left(graph, swept) & wanted), graph.unseen_m2.shape[1]
    every, uncovered = cKDTree(graph.positions), cKDTree(graph.positions[left])
    pairs = every.sparse_distance_matrix(uncovered, _CLOSE_M, output_type="ndarray")
    eyes, seen = pairs["i"], left[pairs["j"]]
    dx, dy, _ = (graph.positions[seen] - graph.positions[eyes]).T
    sector = np.floor(np.arctan2(dy, dx) / math.tau * sectors).astype(int) % sectors
    share = np.minimum(2 * (1 - pairs["v"] / _CLOSE_M), 1) * (graph.rooms[eyes] == graph.rooms[seen])
    return np.bincount(eyes * sectors + sector, NODE_SPACING_M**2 * share, len(graph) * sectors).reshape(-1, sectors)


def is_left(graph: NavigationGraph, swept: list[Array]) -> Array:
    return np.isinf(cKDTree(np.reshape(swept, (-1, 3))).query(graph.positions, distance_upper_bound=_SAME_NODE_M)[0])
