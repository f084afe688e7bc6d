"""The gaps in a corridor's walls, and whether each is a door or a turning."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import expit

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, Ground, is_floor
from vln_ros.policy.counting import Entry, Origin
from vln_ros.policy.routing.corridor import CELL_M, DEPTH_M, ON_LINE_M, Corridor, cells, runs

_NARROWEST_M = 0.55
_SLIT_M = 0.25  # All that shows of a narrow door from along the corridor. Only its lintel tells it from a hole.
_FURNITURE_M, _RECESS_M = 1.0, 0.7  # A wall may hide behind a tall thing, or be set back, by so much.
_LEAF_M = 1.1  # An open door looks like a wall for so far.
_EITHER_M, _WIDEST_DOOR_M = 1.5, 2.4  # A gap of the first width is as likely a door as a turning.
_WIDTH_LOG_ODDS, _SHAPE_LOG_ODDS = 4.0, 2.0  # For a metre of width, and of wall or floor behind a jamb.
_LINTEL_LOG_ODDS, _LINTEL_SHARE = 4.0, 0.3  # For a lintel that has shown over this much of a gap.


class Opening(NamedTuple):
    """A gap in a wall, or a stretch of it that has not been seen.

    Attributes:
        middle: [2] in the world, on the line of the wall.
        yaw: The way in.
        ahead_m, width_m: Along the corridor.
        is_seen: Whether floor has shown through it.
        turning_prob: That it is another corridor's mouth, and no door.
        is_there_prob: Less than 1 for a shut door, which is known only by its looks.
    """

    middle: Array
    yaw: float
    ahead_m: float
    width_m: float
    is_seen: bool
    turning_prob: float
    is_there_prob: float = 1.0

    @property
    def origin(self) -> Origin:
        """From which what lies beyond it is counted."""
        return Origin(self.middle, self.yaw, True, 0, Entry.CORRIDOR if self.turning_prob >= FOUND else Entry.DOOR)

    def inside(self, depth_m: float) -> Array:
        """[2]."""
        return self.middle + depth_m * np.array([math.cos(self.yaw), math.sin(self.yaw)])


def side_openings(corridor: Corridor, side: int) -> list[Opening]:
    """On the left for 1 and on the right for -1, in order, from a little behind the origin to as far as is seen."""
    sill = corridor.beside(side, -ON_LINE_M, ON_LINE_M)
    is_open = np.asarray(is_floor(sill).all(axis=1))
    is_shut = (sill >= Ground.BARRED).any(axis=1) | (corridor.beside(side, 0, _RECESS_M) == Ground.WALL).any(axis=1)
    is_shut |= (corridor.beside(side, -_FURNITURE_M, 0) == Ground.WALL).any(axis=1) & ~is_open
    is_wall, beyond = (sill == Ground.WALL).any(axis=1), corridor.beside(side, ON_LINE_M + CELL_M, DEPTH_M)
    found = []
    for first, after in runs(~is_shut & (corridor.ahead_m < (corridor.end_m or corridor.seen_m))):
        width_m, lintel = (after - first) * CELL_M, (sill[first:after] == Ground.SILL).any(axis=1)
        if width_m >= _NARROWEST_M or lintel.sum() * CELL_M >= _SLIT_M:
            ahead_m = float(corridor.ahead_m[first:after].mean())
            middle, yaw = corridor.point(ahead_m, side * corridor.walls_m[side]), corridor.yaw(ahead_m)
            is_seen = bool(is_open[first:after].sum() >= max(cells(_NARROWEST_M / 2), (after - first) / 3))
            has_lintel = lintel[1:-1].mean() > _LINTEL_SHARE
            log_odds = _turning_log_odds(beyond, *_jambs(is_wall, first, after))
            prob = float(expit(log_odds - _LINTEL_LOG_ODDS * has_lintel))
            found.append(Opening(middle, yaw + side * math.pi / 2, ahead_m, width_m, is_seen, prob))
    return found


def end_door(corridor: Corridor) -> Opening | None:
    """The gap in the wall across its end that is nearest to its middle, and lies at least partly between its walls."""
    if (end_m := corridor.end_m) is None:
        return None
    ground = corridor.across(end_m)
    sill = ground[cells(1 - ON_LINE_M) : cells(1 + 2 * ON_LINE_M) + 1]
    left_m, found = (np.arange(sill.shape[1]) - sill.shape[1] // 2) * CELL_M, []
    for first, after in runs(sill.max(axis=0) < Ground.BARRED):
        width_m, aside_m = (after - first) * CELL_M, float(left_m[first:after].mean())
        is_seen = is_floor(sill[:, first:after]).all(axis=0).sum() >= cells(_NARROWEST_M / 2)
        if width_m >= _NARROWEST_M and is_seen and abs(aside_m) - width_m / 2 < corridor.walls_m[1] + ON_LINE_M:
            middle = corridor.point(end_m, aside_m)
            found.append((abs(aside_m), Opening(middle, corridor.yaw(end_m), end_m, width_m, True, 0.0)))
    return min(found, key=lambda each: each[0])[1] if found else None


def _jambs(is_wall: Array, first: int, after: int) -> tuple[int, int]:
    """The rows of a gap from wall to wall, with those in which something low stands."""
    before, beyond = is_wall[:first][::-1][: cells(_FURNITURE_M)], is_wall[after:][: cells(_FURNITURE_M)]
    return first - int(before.argmax() if before.any() else 0), after + int(beyond.argmax() if beyond.any() else 0)


def _turning_log_odds(beyond: Array, first: int, after: int) -> float:
    """A turning has a wall that runs on from each corner. Behind a door the floor widens, past one jamb at least.

    `beyond` is the [S, N] ground behind the wall, in which the gap takes up some rows.
    """
    width_m, near = (after - first) * CELL_M, cells(ON_LINE_M)
    padded, margin = np.pad(beyond, [(3 * near,) * 2, (0, 0)]), 3 * near
    is_leaf = np.arange(beyond.shape[1]) < cells(_LEAF_M - ON_LINE_M)
    is_own = ~np.logical_or.accumulate((beyond[first:after] == Ground.WALL).mean(axis=0) > 0.6)
    lined_m = []
    for jamb, outwards in ((first - 1, -1), (after, 1)):
        rows = padded[margin + jamb + outwards * np.arange(-near, 2 * near + 1)]
        is_wall = ndimage.maximum_filter1d(np.isin(rows[: 2 * near + 1], (Ground.WALL, Ground.SILL)).any(axis=0), 3)
        is_wide = (rows[2 * near + 1 :] != Ground.UNSEEN).any(axis=0) & ~is_wall
        lined_m.append((np.where(is_leaf, 0.3, 1.5) @ (is_wall & is_own) - (is_wide & is_own).sum()) * CELL_M)
    by_width = np.clip(_WIDTH_LOG_ODDS * (width_m - _EITHER_M), -2.5, 0.5)
    by_width += 3 * _WIDTH_LOG_ODDS * max(width_m - _WIDEST_DOOR_M, 0)
    return float(by_width + np.clip(_SHAPE_LOG_ODDS * min(lined_m), -4, 6))
