"""The corridor that leads on from a place: its middle, its walls and its end, read from the floor plan."""

import math
from functools import cached_property

import numpy as np
from scipy import ndimage

from vln_ros.core.geometry import Array
from vln_ros.core.types import WIDEST_CORRIDOR_M, FloorPlan, Ground, is_floor
from vln_ros.policy.counting import Entry, Origin

CELL_M = 0.1
"""Of the straightened plan."""

DEPTH_M = 4.0
"""How far beyond a wall that plan goes."""

ON_LINE_M = 0.25
"""A surface this near to the line of a wall is part of it."""

_BEHIND_M, _NEAR_M, _FARTHEST_WALL_M = 4.0, 7.0, 4.0
_BEHIND_WEIGHT = 0.4
_LEAST_WALL_M, _NO_WALL_M = 0.8, 1.2  # A shorter surface is no wall. With none, the way is taken to be twice so wide.
_STRETCH_M, _BASELINE = 2.0, 3  # The middle follows the walls stretch by stretch, heading as over the last few.
_PASSABLE_M, _STUB_M = 0.5, 0.2
_BEYOND_M, _HALL_M = 3.5, 4.5  # Walls that resume within these, after a doorway and after open floor, are the same.
_LINED_SHARE = 0.6  # Of each side, where a corridor goes on beyond a doorway.
_LEAST_LENGTH_M = 3.0


def cells(length_m: float) -> int:
    return round(length_m / CELL_M)


def runs(mask: Array) -> list[tuple[int, int]]:
    """The first index of each stretch of an [N] mask, and the one after its last."""
    return [(first, after) for first, after in np.flatnonzero(np.diff([0, *mask, 0])).reshape(-1, 2).tolist()]


class Corridor:
    """It may lie up to 45 degrees off the origin's heading, and may curve. Lengths count along it from the origin.

    Where there are no walls, it is only the way straight on.

    Attributes:
        walls_m: By side, 1 for the left and -1 for the right, how far off the middle the wall is.
        has_wall: By side, whether one was found.
        ahead_m: [S] the rows of the straightened plan.
    """

    def __init__(self, plan: FloorPlan, origin: Origin) -> None:
        self._plan, self._origin = plan, origin
        walls = plan.centres(Ground.WALL)
        solids = [walls, plan.centres(Ground.DROP)]  # Rows of desks line a way too, and so does a gallery's edge.
        self._axis = origin._replace(yaw=along_the_walls(solids, origin))
        solids = [np.column_stack(self._axis.ahead_and_left_m(each)) for each in solids]
        found = {side: _wall_m(solids[0], side, origin) or _wall_m(solids[1], side, origin) for side in (1, -1)}
        self.has_wall = {side: each is not None for side, each in found.items()}
        left_m, right_m = (found[side] or _NO_WALL_M for side in (1, -1))
        self.walls_m = dict.fromkeys((1, -1), (left_m + right_m) / 2)
        length_m = max(solids[1][:, 0].max(initial=0), 2 * _NEAR_M) + _NEAR_M
        self._knots_m, self._middles_m = _middle(solids[0], (left_m - right_m) / 2, self.walls_m[1], length_m)

        self.ahead_m = np.arange(-cells(_BEHIND_M), cells(length_m)) * CELL_M
        self._half = cells(self.walls_m[1] + DEPTH_M)
        self._ground = plan.at(self.point(self.ahead_m[:, None], np.arange(-self._half, self._half + 1) * CELL_M))
        # Sampling alone would leave holes in a slanting wall.
        rows, columns = np.rint(np.array(self.ahead_and_left_m(walls)) / CELL_M).astype(int)
        inside = (rows >= -cells(_BEHIND_M)) & (np.abs(columns) <= self._half)
        self._ground[rows[inside] + cells(_BEHIND_M), columns[inside] + self._half] = Ground.WALL

    def point(self, ahead_m: Array | float, left_m: Array | float = 0.0) -> Array:
        """[..., 2] in the world."""
        left_m = left_m + np.interp(ahead_m, self._knots_m, self._middles_m)
        cos, sin = math.cos(self._axis.yaw), math.sin(self._axis.yaw)
        return self._axis.xy + np.stack([ahead_m * cos - left_m * sin, ahead_m * sin + left_m * cos], axis=-1)

    def ahead_and_left_m(self, points: Array) -> tuple[Array, Array]:
        """[N] each, for [N, 2] points in the world."""
        ahead_m, left_m = self._axis.ahead_and_left_m(points)
        return ahead_m, left_m - np.interp(ahead_m, self._knots_m, self._middles_m)

    def yaw(self, ahead_m: float) -> float:
        dx, dy = self.point(ahead_m) - self.point(ahead_m - _STRETCH_M)
        return math.atan2(dy, dx)

    def holds(self, points: Array, margin_m: float = 0.0) -> Array:
        """[N] whether each of [N, 2] points lies between its walls, from the origin to its end."""
        ahead_m, left_m = self.ahead_and_left_m(points)
        is_along = (ahead_m > -margin_m) & (ahead_m < (self.end_m or math.inf) + margin_m)
        return np.asarray(is_along & (np.abs(left_m) < self.walls_m[1] + margin_m))

    def beside(self, side: int, from_m: float, to_m: float) -> Array:
        """[S, N] the ground along one side, outwards between two distances beyond its wall."""
        wall = cells(self.walls_m[side])
        return self._ground[:, self._half + side * np.arange(max(wall + cells(from_m), 0), wall + cells(to_m) + 1)]

    def across(self, ahead_m: float) -> Array:
        """[N, M] the ground from a metre before a row to a metre after it, and from right to left."""
        row = cells(ahead_m + _BEHIND_M)
        return self._ground[row - cells(1) : row + cells(1) + 1]

    @property
    def is_clear(self) -> bool:
        """Whether it has the shape of a corridor, and not of a room or of open floor."""
        if not all(self.has_wall.values()) or (width_m := 2 * self.walls_m[1]) > WIDEST_CORRIDOR_M:
            return False
        is_shut = self._is_shut & (self.ahead_m < 0)
        start_m = self.ahead_m[is_shut].max(initial=-_BEHIND_M) if self._origin.entry is not Entry.DOOR else 0.0
        return bool((self.end_m or self.seen_m) - start_m >= max(_LEAST_LENGTH_M, 1.8 * width_m))

    @cached_property
    def seen_m(self) -> float:
        """How far floor shows along it."""
        has_floor = is_floor(self._inside).any(axis=1) | (self.ahead_m < _STRETCH_M)
        bridged = ndimage.maximum_filter1d(has_floor, cells(1), origin=cells(1) // 2 - 1)
        return float(self.ahead_m[: bridged.argmin()][has_floor[: bridged.argmin()]].max())

    @cached_property
    def end_m(self) -> float | None:
        """At a wall, at a doorway beyond which its walls do not go on, or where they leave off. None if unseen."""
        is_ahead = (self.ahead_m > _PASSABLE_M) & (self.ahead_m <= self.seen_m + _STRETCH_M)
        shut_m = float(self.ahead_m[self._is_shut & is_ahead].min(initial=np.inf))
        if all(self.has_wall.values()):
            is_ahead &= self.ahead_m < shut_m - _PASSABLE_M
            left, right = (self._is_lined(side) for side in (1, -1))
            # The open leaves of two doors that face each other look like the far side of a junction.
            is_a_door = [(self.beside(side, -ON_LINE_M, ON_LINE_M) == Ground.SILL).any(axis=1) for side in (1, -1)]
            juts_in, is_far_side = self._is_crossed(~np.any([left, right, *is_a_door], axis=0))
            sills = ndimage.maximum_filter1d(self._inside == Ground.SILL, 2, axis=0)
            has_lintel = sills.sum(axis=1) >= cells(_PASSABLE_M)
            for row in np.flatnonzero((juts_in | is_far_side | has_lintel) & is_ahead):
                at_m = float(self.ahead_m[row])
                beyond = (self.ahead_m > at_m + 0.45) & (self.ahead_m < min(at_m + _BEYOND_M, shut_m - ON_LINE_M))
                lined = np.array([left[beyond].sum(), right[beyond].sum()])
                opened = np.array([self._is_open(side)[beyond].sum() for side in (1, -1)])
                is_wider = opened > np.maximum(lined, cells(_LEAST_WALL_M))
                if has_lintel[row] and lined.min() < _LINED_SHARE * beyond.sum():
                    return at_m
                # Cupboards narrow a corridor too, and hide the walls behind them.
                if (juts_in[row] and is_wider.any()) or (is_far_side[row] and is_wider.all()):
                    return at_m
            for first, after in runs(~(left | right) & is_ahead):
                opened = np.array([self._is_open(side)[first:after].sum() for side in (1, -1)])
                if opened.min() > cells(_HALL_M) and self.ahead_m[first] > _STRETCH_M:
                    return float(self.ahead_m[first])
        return shut_m if math.isfinite(shut_m) else None

    @property
    def ends_at_a_wall(self) -> bool:
        return self.end_m is not None and bool(self._is_shut[cells(self.end_m + _BEHIND_M)])

    @cached_property
    def _inside(self) -> Array:
        half = max(cells(self.walls_m[1] - ON_LINE_M / 2) - 1, 1)
        return self._ground[:, self._half - half : self._half + half + 1]

    @cached_property
    def _is_shut(self) -> Array:
        """[S] whether walls leave no way through a row and the few after it."""
        rows = np.arange(len(self._inside))[:, None]
        last_seen = np.maximum.accumulate(np.where(self._inside != Ground.UNSEEN, rows, 0))
        is_hidden = np.take_along_axis(self._inside, last_seen, 0) == Ground.WALL  # As is an end behind a cupboard.
        is_hidden &= rows - last_seen < cells(_STRETCH_M)
        walls = ndimage.maximum_filter1d(is_hidden, 3, axis=0, origin=-1)
        if not all(self.has_wall.values()) or 2 * self.walls_m[1] > WIDEST_CORRIDOR_M:
            middle = walls.shape[1] // 2
            walls = walls[:, max(middle - cells(_PASSABLE_M), 0) : middle + cells(_PASSABLE_M) + 1]
        width = min(cells(_PASSABLE_M), walls.shape[1])
        has_room = ndimage.minimum_filter1d(~walls, width, axis=1, mode="constant").any(axis=1)
        is_near_a_wall = ndimage.maximum_filter1d((self._inside == Ground.WALL).any(axis=1), 3, origin=-1)
        return np.roll(~has_room & is_near_a_wall, 1)

    def _is_lined(self, side: int) -> Array:
        """[S] whether a wall runs along that side. One that was seen aslant has small holes."""
        return ndimage.maximum_filter1d((self.beside(side, -ON_LINE_M, ON_LINE_M) == Ground.WALL).any(axis=1), 3)

    def _is_open(self, side: int) -> Array:
        """[S] whether the floor goes on where the wall would be."""
        return np.asarray(is_floor(self.beside(side, -CELL_M, CELL_M)).all(axis=1) & ~self._is_lined(side))

    def _is_crossed(self, is_unlined: Array) -> tuple[Array, Array]:
        """[S] whether a wall across a row narrows it to a doorway, and [S] whether one is a junction's far side."""

        def shares(from_m: float, to_m: float) -> Array:
            walls = (self.beside(side, from_m, to_m) == Ground.WALL for side in (1, -1))
            return np.array([ndimage.maximum_filter1d(each, 3, axis=0).mean(axis=1) for each in walls])

        juts_in, goes_out = shares(-_STUB_M - CELL_M, -_STUB_M) > 0, shares(0.2, 1.5) > 0.3
        is_far_side = goes_out.all(axis=0) & (
            np.convolve(is_unlined, np.ones(cells(1.5)))[: len(is_unlined)] >= cells(0.8)
        )
        return juts_in.all(axis=0) | (is_far_side & (shares(-0.5, -0.3) > 0.5).any(axis=0)), is_far_side


def along_the_walls(solids: list[Array], origin: Origin) -> float:
    """Of the directions near the origin's, that along and across which the [N, 2] surfaces round it line up best."""
    turns_rad = np.radians(np.arange(-45, 45, 1.0))
    for points in solids:
        ahead_m, left_m = origin.ahead_and_left_m(points)
        near = (np.hypot(ahead_m - _STRETCH_M, left_m) < _NEAR_M) & (np.abs(left_m) < _FARTHEST_WALL_M + ahead_m / 2)
        if near.sum() >= cells(2 * _LEAST_WALL_M):
            aside_m = np.outer(np.cos(turns_rad), left_m[near]) - np.outer(np.sin(turns_rad), ahead_m[near])
            along_m = np.outer(np.cos(turns_rad), ahead_m[near]) + np.outer(np.sin(turns_rad), left_m[near])
            return origin.yaw + float(turns_rad[np.argmax(_sharpness(aside_m) + _sharpness(along_m) / 4)])
    return origin.yaw


def _sharpness(offsets_m: Array) -> Array:
    """[A] for [A, N] offsets, how many pairs are alike."""
    bins = ((offsets_m - offsets_m.min()) / (CELL_M / 2)).astype(int)
    size = bins.max() + 1
    counts = np.bincount((bins + size * np.arange(len(bins))[:, None]).ravel(), minlength=size * len(bins))
    return np.asarray((ndimage.gaussian_filter1d(counts.reshape(-1, size).astype(float), 1.2) ** 2).sum(axis=1))


def _wall_m(points: Array, side: int, origin: Origin) -> float | None:
    """The commonest distance to the first surface on one side, of [N, 2] points ahead and to the left."""
    ahead_m, aside_m = points[:, 0], side * points[:, 1]
    in_line = ahead_m[np.abs(aside_m) < CELL_M]
    last_m = in_line[in_line > _STRETCH_M].min(initial=_NEAR_M)
    first_m = 0.0 if origin.entry is Entry.DOOR else in_line[in_line < 0].max(initial=-_NEAR_M)
    near = (ahead_m > first_m) & (ahead_m < last_m) & (aside_m > CELL_M) & (aside_m < _FARTHEST_WALL_M)
    rows = np.full(2 * cells(_NEAR_M) + 1, np.inf)
    np.minimum.at(rows, np.rint(ahead_m[near] / CELL_M).astype(int) + cells(_NEAR_M), aside_m[near])
    weights = np.where(np.arange(len(rows)) < cells(_NEAR_M), _BEHIND_WEIGHT, 1)[np.isfinite(rows)]
    rows = rows[np.isfinite(rows)]
    alike = np.abs(rows[:, None] - rows) <= 1.5 * CELL_M
    if (support := alike @ weights).max(initial=0) < cells(_LEAST_WALL_M):
        return None
    # A farther wall shows through a wide opening, and a nearer surface is furniture if it is short.
    best = np.argmax(support / np.sqrt(np.maximum(rows, 1)))
    return float(np.median(rows[alike[best]]))


def _middle(walls: Array, start_m: float, half_m: float, length_m: float) -> tuple[Array, Array]:
    """[K] lengths along the axis, and [K] how far to its left the middle is, by [N, 2] walls in the same terms."""
    knots_m, middles_m = np.arange(0, length_m + _STRETCH_M, _STRETCH_M), [start_m]
    for at_m in knots_m[1:]:
        slope = (middles_m[-1] - middles_m[-min(_BASELINE + 1, len(middles_m))]) / (_BASELINE * _STRETCH_M)
        ahead_m, left_m = walls[np.abs(walls[:, 0] - at_m) < _STRETCH_M / 2].T
        left_m = left_m - middles_m[-1] - slope * (ahead_m - at_m + _STRETCH_M)
        off_m = left_m - np.sign(left_m) * half_m
        off_m = off_m[np.abs(off_m) < ON_LINE_M + CELL_M]
        shift_m = float(np.median(off_m)) if len(off_m) >= cells(_LEAST_WALL_M) else 0.0
        middles_m.append(middles_m[-1] + slope * _STRETCH_M + shift_m)
    return knots_m, np.array(middles_m)
