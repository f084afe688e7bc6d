"""Where the robot can go, on a floor and among a benchmark's viewpoints alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from vln_ros.core.geometry import Array
from vln_ros.core.types.floor_plan import FloorPlan

NODE_SPACING_M = 0.7
"""On a floor, each square of this side has one node."""

BEYOND_UNSEEN = 3.0
"""So much more floor lies beyond unseen floor than shows of it."""

_CORRIDOR_SHARE, _MOST_TRIED, _LEAST_TRIED_A_ROOM = 0.4, 400, 12
_BY_A_LINTEL_M, _CLOSE_BY_M, _ROOMS_APART_M = 0.8, 3.0, 1000.0


@dataclass(frozen=True, eq=False)
class NavigationGraph:
    """P nodes over all that is known to be reachable. Node 0 is where the robot stands, so numbers last one step.

    Attributes:
        positions: [P, 3].
        edges: [E, 2] neighbouring nodes, each pair once.
        edge_m: [E] the length of the drive between them.
        free_m: [P] how far from each the robot could stand instead, clear of obstacles, drops and unknown floor.
        unseen_m2: [P, B] the area in sight of each that has not been seen well, in B even sectors anticlockwise from x.
        uncertainty: [P] from 0 to 1, the geometric uncertainty at each.
        rooms: [P] equal for nodes that no doorway parts.
        max_hop_m: How far ahead a waypoint may lie. The base finds its own way to it.
        viewpoints: In a graph world, each node's id.
        floor_plan: The walls and the floor round the nodes. A graph world has none.
    """

    positions: Array
    edges: Array
    edge_m: Array
    free_m: Array
    unseen_m2: Array
    uncertainty: Array
    rooms: Array
    max_hop_m: float = 0.0
    viewpoints: tuple[str, ...] = ()
    floor_plan: FloorPlan | None = None

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def is_discrete(self) -> bool:
        """Whether this is a graph world, whose agent moves edge by edge, cannot turn, and knows no walls."""
        return bool(self.viewpoints)

    @property
    def floor_m2(self) -> float:
        """About how much floor the nodes stand for. A graph world knows none."""
        return 0.0 if self.is_discrete else len(self) * NODE_SPACING_M**2

    @cached_property
    def in_corridor(self) -> Array:
        """[P] whether each node lies in a corridor, or in a junction or doorway of one."""
        if self.floor_plan is None:
            return np.zeros(len(self), bool)
        _, rooms, counts = np.unique(self.rooms, return_inverse=True, return_counts=True)
        # So that it takes no longer on a larger floor, most nodes go by the nearest of a few in their own room.
        strides = np.minimum(counts // _LEAST_TRIED_A_ROOM, len(self) // _MOST_TRIED) + 1
        by_room = np.split(np.argsort(rooms, kind="stable"), np.cumsum(counts)[:-1])
        tried = np.concatenate([nodes[::stride] for nodes, stride in zip(by_room, strides, strict=True)])
        fits = self.floor_plan.is_in_a_corridor(self.positions[tried, :2])
        apart = np.column_stack([self.positions, _ROOMS_APART_M * rooms])
        is_between_walls = fits[cKDTree(apart[tried]).query(apart)[1]]
        # A narrow stretch of a large room is no corridor.
        shares = (np.bincount(rooms, is_between_walls) / counts)[rooms]
        return np.asarray((shares > _CORRIDOR_SHARE) | (is_between_walls & (shares > _CORRIDOR_SHARE / 2)))

    @cached_property
    def spaces(self) -> Array:
        """[P] equal for `rooms` that open into each other under no lintel, as the two sides of a screen do.

        A corridor is a space of its own.
        """
        if self.floor_plan is None:
            return self.rooms
        ends, count = self.rooms[self.edges], self.rooms.max() + 1
        is_between = ends[:, 0] != ends[:, 1]
        edges, pairs = self.edges[is_between], tuple(np.sort(ends[is_between]).T)
        is_door = cKDTree(self.floor_plan.sills).query(self.positions[edges, :2].mean(axis=1))[0] < _BY_A_LINTEL_M
        votes = np.where(is_door | self.in_corridor[edges].any(axis=1), -1, 1)
        is_open = sparse.csr_matrix((votes, pairs), shape=(count, count)) > 0
        return np.asarray(sparse.csgraph.connected_components(is_open, directed=False)[1][self.rooms])

    def gaps_m(self, point: Array) -> Array:
        """[P] straight distances to a [3] point, or to a [2] point as seen from above."""
        return np.linalg.norm(self.positions[:, : len(point)] - point, axis=1)

    def nearest(self, point: Array) -> int:
        return int(self.gaps_m(point).argmin())

    def nearest_in_rooms(self, points: Array, rooms: Array) -> Array:
        """[N] the nearest node to each of [N, 2] points, in its own of [N] rooms unless that has none close by."""
        ours = cKDTree(np.column_stack([self.positions[:, :2], _ROOMS_APART_M * self.rooms]))
        gaps_m, nodes = ours.query(np.column_stack([points, _ROOMS_APART_M * rooms]), distance_upper_bound=_CLOSE_BY_M)
        if (has_none := np.isinf(gaps_m)).any():
            nodes[has_none] = cKDTree(self.positions[:, :2]).query(points[has_none])[1]
        return np.asarray(nodes)

    def distances_m(self, sources: Array | int) -> Array:
        """[P] length of the route to each node from the nearest of some nodes."""
        return sparse.csgraph.dijkstra(self._lengths, indices=sources, min_only=True)

    @cached_property
    def _lengths(self) -> sparse.csr_matrix:
        """Each edge both ways, which spares every search a transposition."""
        starts, ends = np.concatenate([self.edges, self.edges[:, ::-1]]).T
        return sparse.csr_matrix((np.tile(self.edge_m, 2), (starts, ends)), shape=(len(self),) * 2)


def shortest_paths(count: int, edges: Array, costs: Array, sources: Array | int) -> tuple[Array, Array, Array]:
    """Dijkstra over [E, 2] undirected edges, of which those of infinite cost are closed.

    Returns:
        For each of `count` nodes, the least cost from any source, the node before it, and that source. The last two
        are negative where there is none.
    """
    is_open = np.isfinite(costs)
    matrix = sparse.csr_matrix((costs[is_open], tuple(edges[is_open].T)), shape=(count, count))
    return tuple(sparse.csgraph.dijkstra(matrix, False, sources, return_predecessors=True, min_only=True))
