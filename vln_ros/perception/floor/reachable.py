"""The floor that the robot can reach from where it stands, and what shows from each part of it."""

import math
from collections.abc import Callable

import numpy as np
from numba import njit
from scipy import ndimage

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import FloorPlan, Ground
from vln_ros.perception.floor.grid import BLOCKED, FREE, UNKNOWN, FloorGrid
from vln_ros.perception.floor.masks import CROSS, SQUARE, distances, grown, shrunk
from vln_ros.perception.floor.rooms import extended, split_rooms

OffLimits = Callable[[Array], Array]
"""From [N, 2] points to whether the base's own planner forbids each."""

_RAYS, _SECTORS, _SIGHT_M = 72, 24, 4.0
_GROUNDS = list(np.array([Ground.WALL, Ground.BARRED, Ground.DROP, Ground.SILL, Ground.FLOOR], np.uint8))
_THROUGH_GUESSED_WALL, _GUESSED_WRONG = 0.6, 0.15  # For each cell of it, and the least for all together.
_BY_THE_FLOOR_M = 0.45


class ReachableFloor:
    """The N cells on which the base fits, and that connect to the one under it.

    Attributes:
        positions: [N, 3].
        to_obstacle_m: [N] distance to the nearest obstacle or drop.
        free_m: [N] the radius within which a goal may lie; negative where the cell itself is no place for one.
        start: The cell that the robot stands on.
        plan: All that is known round them.
    """

    def __init__(self, floor: FloorGrid, pose: Pose, clearance_m: float, off_limits: OffLimits | None = None) -> None:
        self._cell_m = floor.cell_m
        corner, shape = floor.extent(pose.xy)
        here = tuple(floor.cell(pose.xy) - corner)
        states, edges, walls, lintels, self._unseen = floor.window(corner, shape)
        blocked = states == BLOCKED
        # An edge is known only to within a cell, and is no thing to brush against.
        to_obstacle_m = self._distances_m(blocked | grown(edges))
        free = shrunk(grown(states == FREE))
        if off_limits:
            free[free] = ~off_limits((np.argwhere(free) + corner + 0.5) * self._cell_m)
        fits = free & (to_obstacle_m >= clearance_m)
        # The robot fits where it stands, whatever the grid says, and must be able to leave.
        i, j = np.arange(shape[0])[:, None], np.arange(shape[1])
        underfoot = (i - here[0]) ** 2 + (j - here[1]) ** 2 <= (clearance_m / self._cell_m) ** 2
        way_out = underfoot & (to_obstacle_m >= to_obstacle_m[here]) & ~(blocked | edges)
        way_out[here] = True
        parts, _ = ndimage.label(fits | way_out, SQUARE)
        self._reached = parts == parts[here]

        self._cells = np.argwhere(self._reached)
        self.start = int(np.count_nonzero(self._reached.ravel()[: np.ravel_multi_index(here, free.shape)]))
        self.positions = np.insert((self._cells + corner + 0.5) * self._cell_m, 2, pose.z, axis=1)
        self.to_obstacle_m = to_obstacle_m[self._reached]
        # Unknown floor may be a drop, so a goal keeps as clear of it.
        free_m = np.minimum(self._distances_m(~fits) - self._cell_m, self._distances_m(~(free | blocked)) - clearance_m)
        self.free_m = free_m[self._reached]

        known = (states != UNKNOWN) | walls | (parts > 0)
        (box,) = ndimage.find_objects(known.view(np.uint8))
        self._rooms_corner = corner + [each.start for each in box]
        ground = np.select([walls[box], blocked[box], edges[box], free[box] & lintels[box], free[box]], _GROUNDS)
        self.plan = FloorPlan(ground, self._rooms_corner * self._cell_m, self._cell_m)
        # Thickened, so that no ray slips between the cells of a slanting or far-off wall.
        walls, void = grown(walls, CROSS), shrunk(~known & (self._unseen == 0), CROSS)
        # A wall would have shown beside floor that has, and none stands under a lintel.
        is_a_gap = self._distances_m((states == FREE) | lintels) < _BY_THE_FLOOR_M
        guessed = np.where(extended(walls, self._cell_m) & ~known & ~is_a_gap, _THROUGH_GUESSED_WALL, 1)
        self._clearness = np.where(walls | void | grown(blocked, CROSS), 0, guessed)
        self._rooms = split_rooms(known[box], free[box], walls[box], self._cell_m)

    def rooms_at(self, points: Array) -> Array:
        """[G] the number of the room in which each of [G, 2 or 3] points lies."""
        cells = np.floor(points[:, :2] / self._cell_m).astype(int) - self._rooms_corner
        return self._rooms[tuple(np.clip(cells, 0, np.subtract(self._rooms.shape, 1)).T)]

    def neighbours(self) -> tuple[Array, Array]:
        """[E, 2] the cells that touch, and [E] the distances between their centres."""
        index = np.full(np.add(self._reached.shape, 2), -1)
        index[1:-1, 1:-1][self._reached] = np.arange(len(self._cells))
        moves = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])
        targets = index[self._cells[:, :1] + 1 + moves[:, 0], self._cells[:, 1:] + 1 + moves[:, 1]]
        source, move = np.nonzero(targets >= 0)
        return np.column_stack([source, targets[source, move]]), np.hypot(*moves.T)[move] * self._cell_m

    def unseen_m2(self, cells: Array) -> Array:
        """[G, 24] how much unseen floor each of [G] cells has a clear line to, in each direction."""
        angles = (np.arange(_RAYS) + 0.5) * math.tau / _RAYS
        steps = np.arange(1, round(_SIGHT_M / self._cell_m))
        rays = np.rint(np.stack([np.cos(angles), np.sin(angles)], axis=-1)[:, None] * steps[:, None]).astype(int)
        seen = _along_rays(self._cells[cells], rays, self._clearness, self._unseen.astype(float))
        return seen.reshape(len(cells), _SECTORS, -1).sum(axis=2) * self._cell_m**2 * math.tau / _RAYS

    def _distances_m(self, marked: Array) -> Array:
        return distances(marked) * self._cell_m


@njit(cache=True, nogil=True)
def _along_rays(cells: Array, rays: Array, clearness: Array, unseen: Array) -> Array:
    """[G, A] from each cell along [A, S, 2] offsets, the sum of what is unseen, times its range in steps."""
    sums = np.zeros((len(cells), len(rays)))
    for g, a in np.ndindex(sums.shape):
        clear = 1.0
        for step in range(rays.shape[1]):
            i = min(max(cells[g, 0] + rays[a, step, 0], 0), unseen.shape[0] - 1)
            j = min(max(cells[g, 1] + rays[a, step, 1], 0), unseen.shape[1] - 1)
            if clearness[i, j] == 0:
                break
            clear = max(clear * clearness[i, j], _GUESSED_WRONG)
            sums[g, a] += clear * unseen[i, j] * (step + 1)
    return sums
