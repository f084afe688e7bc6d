"""The building from above, as far as it has been seen. Its corridors, junctions and doors are read from this."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from vln_ros.core.geometry import Array

WIDEST_CORRIDOR_M = 3.6

_RAYS, _SIGHT_M = 32, 8.0
_LONG_M, _SLENDER = 5.0, 3.0  # A corridor is at least so long, and so many times its width.


class Ground(IntEnum):
    UNSEEN = 0
    FLOOR = 1
    BARRED = 2  # By something low, or by a drop.
    WALL = 3  # Or anything else that reaches head height.


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """[H, W] uint8 `Ground`. Cell (i, j) starts at the [2] `corner`, plus i cells in x and j cells in y."""

    cells: Array
    corner: Array
    cell_m: float

    def at(self, points: Array) -> Array:
        """[...] the ground at [..., 2] points."""
        cells = np.floor((points - self.corner) / self.cell_m).astype(int)
        inside = np.clip(cells, 0, np.subtract(self.cells.shape, 1))
        return np.where((cells == inside).all(axis=-1), self.cells[inside[..., 0], inside[..., 1]], Ground.UNSEEN)

    def centres(self, least: Ground) -> Array:
        """[N, 2] of the cells with that ground, or with any that is more in the way."""
        return self.corner + (np.argwhere(self.cells >= least) + 0.5) * self.cell_m

    def is_in_a_corridor(self, points: Array) -> Array:
        """[N] whether each of [N, 2] points lies between two near walls, with a long way open along them."""
        angles, steps_m = np.arange(_RAYS) * math.tau / _RAYS, np.arange(1, _SIGHT_M / self.cell_m) * self.cell_m
        rays = np.column_stack([np.cos(angles), np.sin(angles)])[:, None] * steps_m[:, None]
        across = self.at(points[:, None, None] + rays[:, steps_m < WIDEST_CORRIDOR_M]) == Ground.WALL
        to_wall_m = np.where(across.any(axis=2), steps_m[across.argmax(axis=2)], np.inf)
        widths_m = to_wall_m.reshape(len(points), 2, _RAYS // 2).sum(axis=1)
        # The width hardly changes near its least, so the neighbouring directions are tried too.
        along = widths_m.argmin(axis=1)[:, None, None] + _RAYS // 4 + np.array([[-1], [0], [1]]) + (0, _RAYS // 2)
        ground = self.at(points[:, None, None, None] + rays[along % _RAYS])
        is_open = (ground == Ground.FLOOR) & ~np.logical_or.accumulate(ground == Ground.WALL, axis=3)
        length_m, width_m = is_open.sum(axis=(2, 3)).max(axis=1) * self.cell_m, widths_m.min(axis=1)
        return np.asarray((width_m <= WIDEST_CORRIDOR_M) & (length_m >= np.maximum(_LONG_M, _SLENDER * width_m)))
