"""What a turn on the spot would show, and whether that is worth its time."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from vln_ros.core.geometry import Array, wrap_angle
from vln_ros.core.types import World
from vln_ros.policy.routing.routes import Routes

WORTH_SEEING_M2 = 1.0
"""The least unseen floor that is worth a turn or a drive."""

PATIENCE_M = 6.0
"""What takes this much more driving must promise e times as much."""

_HALF_GAIN_M2 = 10.0
_METRE_M2 = 0.75  # What a metre's drive shows, over a whole search with its ways back.


class Views:
    """The area that each view from each node would show, anticlockwise from the way that the robot would arrive facing.

    A sweep is the view ahead and so many more to one side. Its worth is the logarithm of its gain, less its time.

    Attributes:
        total_m2: [P] of all of a node's views.
    """

    def __init__(self, world: World, routes: Routes, area_m2: Array) -> None:
        """`area_m2` is [P, B], in the sectors of the graph's `unseen_m2`."""
        (nodes, sectors), count = area_m2.shape, world.views_in_a_turn
        bearings = (np.arange(sectors) + 0.5) * math.tau / sectors - routes.arrival_rad()[:, None]
        views = np.rint(bearings / math.tau * count).astype(int) % count + count * np.arange(nodes)[:, None]
        self._area_m2 = np.bincount(views.ravel(), area_m2.ravel(), count * nodes).reshape(nodes, count)
        self._count, self.total_m2 = count, area_m2.sum(axis=1)
        self._turn_m, self._setting_off_m = (
            routes.radian_m * np.arange(count) * math.tau / count,
            routes.setting_off_m(),
        )

    def worth(self) -> Array:
        """[P] of each node's best sweep, less the turn that sets off to it."""
        best = self._worth(self._swept_m2(self._area_m2)).max(axis=(1, 2))
        return best - self._setting_off_m / PATIENCE_M

    def gain(self) -> Array:
        """[P] what each node would be worth if turns took no time."""
        return _gain(self.total_m2)

    def turns_rad(self, rival: float) -> tuple[float, ...]:
        """The sweep from here that shows more than driving would in its time, or else one that is worth `rival`."""
        is_wanted = (self._area_m2[:1] >= WORTH_SEEING_M2) & (np.arange(self._count) > 0)
        swept_m2 = self._swept_m2(self._area_m2[:1] * is_wanted)[0]
        for merit, bar in ((swept_m2 - _METRE_M2 * self._turn_m, 0.0), (self._worth(swept_m2), rival)):
            side, last = np.unravel_index(merit.argmax(), merit.shape)
            if merit[side, last] > bar:
                return self._turns_to((1, -1)[side] * view for view in range(1, last + 1))
        return ()

    def all_turns_rad(self) -> tuple[float, ...]:
        """To every view from here that shows enough, whatever the time."""
        return self._turns_to(range(1, self._count))

    def _swept_m2(self, area_m2: Array) -> Array:
        """[N, 2, V] of each sweep to the left and to the right, from [N, V] areas."""
        steps = np.arange(self._count)
        return area_m2[:, [steps, -steps]].cumsum(axis=2)

    def _worth(self, swept_m2: Array) -> Array:
        return _gain(swept_m2) - self._turn_m / PATIENCE_M

    def _turns_to(self, views: Iterable[int]) -> tuple[float, ...]:
        wanted = [view for view in views if self._area_m2[0, view] >= WORTH_SEEING_M2]
        return tuple(wrap_angle((b - a) * math.tau / self._count) for a, b in pairwise([0, *wanted]))


def _gain(area_m2: Array) -> Array:
    return np.log(np.maximum(area_m2 / (area_m2 + _HALF_GAIN_M2), 1e-9))
