"""Where a robot has truly been, and when. This is ground truth: the agent never sees it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vln_ros.core.geometry import Array

STANDING_M_S = 0.05
"""A base that is slower stands, or turns on the spot."""


class Track:
    """While the base stands, its point is there twice: as it stops, and as it drives on.

    Attributes:
        turned_rad: How far it has turned on the spot, either way.
    """

    def __init__(self) -> None:
        self._rows: list[tuple[float, float, float]] = []
        self.turned_rad = 0.0

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def rows(self) -> Array:
        """[N, 3] x, y, and the seconds since the first."""
        rows = np.reshape(self._rows.copy(), (-1, 3))
        rows[:, 2] -= rows[:1, 2]
        return rows

    @property
    def path(self) -> Array:
        """[N, 2]."""
        return self.rows[:, :2]

    def add(self, xy: Array, time_s: float, turned_rad: float = 0.0) -> None:
        row = float(xy[0]), float(xy[1]), time_s
        self.turned_rad += abs(turned_rad)
        if len(self._rows) > 1 and self._rows[-2][:2] == self._rows[-1][:2] == row[:2]:
            self._rows[-1] = row
        else:
            self._rows.append(row)


def use_of_time(trajectories: Sequence[Mapping[str, Any]]) -> str:
    """A line on how the base has spent its time, over some entries of `trajectories.json`. Empty if it never drove."""
    legs_m = np.concatenate([np.linalg.norm(np.diff(each["path"], axis=0), axis=1) for each in trajectories])
    legs_s = np.concatenate([np.diff(each["times_s"]) for each in trajectories])
    if not legs_m.any():
        return ""
    standing = legs_s[legs_m < STANDING_M_S * legs_s].sum() / legs_s.sum()
    turned_deg = sum(each["turned_deg"] for each in trajectories)
    return (
        f"the base stood or turned on the spot for {standing:.0%} of the time; its mean speed was "
        f"{legs_m.sum() / legs_s.sum():.2f} m/s; it turned on the spot {turned_deg / legs_m.sum():.1f} degrees a metre"
    )
