"""Thinning the reachable floor to a navigation graph."""

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import NODE_SPACING_M, NavigationGraph, shortest_paths
from vln_ros.perception.floor.reachable import ReachableFloor

_ROOMY_M = 0.6  # A place this far from every obstacle is as good as any.


def floor_graph(floor: ReachableFloor, points: Array, uncertainty: Array, max_hop_m: float) -> NavigationGraph:
    """One node in each square of floor that has a place for a goal, well clear of obstacles where it can be.

    Args:
        points: [N, 2] where the Gaussians at the robot's height lie.
        uncertainty: [N] their geometric uncertainty, from 0 to 1.
    """
    squares = np.floor(floor.positions[:, :2] / NODE_SPACING_M).astype(int)
    off_centre_m = np.linalg.norm(floor.positions[:, :2] - (squares + 0.5) * NODE_SPACING_M, axis=1)
    order = np.argsort(off_centre_m / 2 - np.minimum(floor.to_obstacle_m, _ROOMY_M), kind="stable")
    order = order[floor.free_m[order] >= 0]
    best = order[np.unique(_numbers(squares, squares)[order], return_index=True)[1]]
    cells = np.append(floor.start, best[best != floor.start])
    edges, edge_m = _edges(floor, cells)
    return NavigationGraph(
        positions=floor.positions[cells],
        edges=edges,
        edge_m=edge_m,
        free_m=np.maximum(floor.free_m[cells], 0),
        unseen_m2=floor.unseen_m2(cells).astype(np.float32),
        uncertainty=_mean_by_square(squares[cells], points, uncertainty),
        rooms=floor.rooms_at(floor.positions[cells]),
        max_hop_m=max_hop_m,
        floor_plan=floor.plan,
    )


def _mean_by_square(squares: Array, points: Array, values: Array) -> Array:
    """The mean of the points' values in each of [P, 2] squares. Floor with no Gaussians is only presumed, and has 1."""
    wanted, at = (
        _numbers(squares, squares),
        _numbers(np.floor(points.T / NODE_SPACING_M).astype(int, order="C").T, squares),
    )
    sums, counts = (np.bincount(at, each, wanted.max() + 1)[wanted] for each in (values, None))
    return (sums + 1) / (counts + 1)


def _numbers(squares: Array, known: Array) -> Array:
    """A number for each of [N, 2] squares. All that lie outside the box round the `known` ones are put on its rim."""
    low, high = (np.array([pick(axis) for axis in known.T]) for pick in (np.min, np.max))
    return np.asarray(np.ravel_multi_index(tuple(squares.T - low[:, None] + 1), high - low + 3, mode="clip"))


def _edges(floor: ReachableFloor, cells: Array) -> tuple[Array, Array]:
    """Each cell belongs to its nearest node, and two nodes share an edge where their cells touch."""
    touching, apart_m = floor.neighbours()
    from_owner_m, _, owners = shortest_paths(len(floor.positions), touching, apart_m, cells)
    numbers = np.zeros(len(owners), int)
    numbers[cells] = np.arange(len(cells))
    ones, others = numbers[owners][touching.T]
    crossing = np.flatnonzero(ones != others)
    ones, others, lengths_m = ones[crossing], others[crossing], from_owner_m[touching[crossing].T].sum(axis=0)
    order = np.argsort(lengths_m := lengths_m + apart_m[crossing])
    pairs = np.minimum(ones, others) * len(cells) + np.maximum(ones, others)
    pairs, shortest = np.unique(pairs[order], return_index=True)
    return np.column_stack(np.divmod(pairs, len(cells))), lengths_m[order[shortest]]
