"""Where a robot has truly been, and when. This is ground truth: the agent never sees it."""

import numpy as np

from vln_ros.core.geometry import Array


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
