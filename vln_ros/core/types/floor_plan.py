"""The building from above, as far as it has been seen. Its corridors, junctions and doors are read from this."""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy import ndimage

from vln_ros.core.geometry import Array

WIDEST_CORRIDOR_M = 3.6

_RAYS, _SIGHT_M = 32, 8.0
_LONG_M, _SLENDER = 5.0, 3.0  # A corridor is at least so long, and so many times its width.


class Ground(IntEnum):
    UNSEEN = 0
    FLOOR = 1
    SILL = 2  # Floor under a lintel.
    DROP = 3  # A hole, stairs down, or floor that the depth camera has failed to measure.
    BARRED = 4  # By something low.
    WALL = 5  # Or anything else that reaches head height.


def is_floor(ground: Array) -> Array:
    return np.asarray((ground == Ground.FLOOR) | (ground == Ground.SILL))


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

    def has_wall_between(self, points: Array, others: Array) -> Array:
        """[N] whether a wall stands on the straight line between each pair of [N, 2] points."""
        steps = math.ceil(np.linalg.norm(others - points, axis=1).max(initial=0) / self._step_m)
        return np.asarray((self._thickened.at(np.linspace(points, others, steps + 1)) == Ground.WALL).any(axis=0))

    def centres(self, least: Ground) -> Array:
        """[N, 2] of the cells with that ground, or with any that is more in the way."""
        return self._centres(self.cells >= least)

    @property
    def sills(self) -> Array:
        """[N, 2] the centres of the cells under lintels."""
        return self._centres(self.cells == Ground.SILL)

    @property
    def drops(self) -> Array:
        """[N, 2] the centres of the cells where the floor is missing."""
        return self._centres(self.cells == Ground.DROP)

    @property
    def drop_numbers(self) -> Array:
        """[N] equal for those of the `drops` that make one connected patch."""
        is_drop = self.cells == Ground.DROP
        return np.asarray(ndimage.label(is_drop)[0][is_drop])

    @property
    def floor(self) -> Array:
        """[N, 2] the centres of the cells where floor has shown, whether or not the robot can get there."""
        return self._centres(is_floor(self.cells))

    def _centres(self, chosen: Array) -> Array:
        return self.corner + (np.argwhere(chosen) + 0.5) * self.cell_m

    def _widths_m(self, points: Array) -> Array:
        """[N, 16] from wall to wall through [N, 2] points, in even steps over half a turn from x. Infinite if far."""
        rays, steps_m = self._rays(WIDEST_CORRIDOR_M)
        is_wall = self._thickened.at(points[:, None, None] + rays) == Ground.WALL
        to_wall_m = np.where(is_wall.any(axis=2), steps_m[is_wall.argmax(axis=2)], np.inf)
        return np.asarray(to_wall_m.reshape(len(points), 2, _RAYS // 2).sum(axis=1))

    def is_in_a_corridor(self, points: Array) -> Array:
        """[N] whether each of [N, 2] points lies between two near walls, with a long way open along them."""
        widths_m, (rays, _) = self._widths_m(points), self._rays(_SIGHT_M)
        # The width hardly changes near its least, so the neighbouring directions are tried too.
        along = widths_m.argmin(axis=1)[:, None, None] + _RAYS // 4 + np.array([[-1], [0], [1]]) + (0, _RAYS // 2)
        ground = self._thickened.at(points[:, None, None, None] + rays[along % _RAYS])
        is_open = is_floor(ground) & ~np.logical_or.accumulate(ground == Ground.WALL, axis=3)
        length_m, width_m = is_open.sum(axis=(2, 3)).max(axis=1) * self._step_m, widths_m.min(axis=1)
        return np.asarray((width_m <= WIDEST_CORRIDOR_M) & (length_m >= np.maximum(_LONG_M, _SLENDER * width_m)))

    @property
    def _step_m(self) -> float:
        """Along a ray. It is less than a thickened wall is thick."""
        return 2 * self.cell_m

    @cached_property
    def _thickened(self) -> "FloorPlan":
        """So that no ray slips between the cells of a slanting or far-off wall."""
        walls = ndimage.binary_dilation(self.cells == Ground.WALL)
        return FloorPlan(np.where(walls, Ground.WALL, self.cells), self.corner, self.cell_m)

    def _rays(self, length_m: float) -> tuple[Array, Array]:
        """[32, S, 2] offsets all round, and their [S] lengths."""
        angles, steps_m = np.arange(_RAYS) * math.tau / _RAYS, np.arange(1, length_m / self._step_m) * self._step_m
        return np.column_stack([np.cos(angles), np.sin(angles)])[:, None] * steps_m[:, None], steps_m
