"""What someone who stands in a corridor and faces along it would count on either side."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sim_bridge.buildings.furnishing import Thing
from sim_bridge.buildings.plan import Gap, Plan
from sim_bridge.house.furnishing import overlap
from sim_bridge.house.layout import Doorway
from vln_ros.core.geometry import Array

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")

_TOUCHING_M = 0.05


@dataclass(frozen=True, eq=False)
class Heading:
    """A [2] point on the centre line of a corridor's [2, 2] box, and a [2] unit vector along it."""

    plan: Plan
    corridor: Array
    point: Array
    forward: Array

    @classmethod
    def near(cls, plan: Plan, corridor: Array, point: Array, sign: float) -> Heading:
        """Level with a point, facing the way that x or y rises if `sign` is 1, and the other way if it is -1."""
        along = np.eye(2)[np.ptp(corridor, axis=0).argmax()]
        return cls(plan, corridor, np.where(along, point, corridor.mean(axis=0)), sign * along)

    @property
    def width_m(self) -> float:
        return float(np.ptp(self.corridor, axis=0).min())

    @property
    def to_end_m(self) -> float:
        return max(map(self.ahead_m, self.corridor))

    def ahead_m(self, point: Array) -> float:
        """Negative for a [2] point that lies behind."""
        return float((point - self.point) @ self.forward)

    def towards(self, side: Side) -> Array:
        return self.forward[::-1] * ((-1, 1) if side == "left" else (1, -1))

    def turnings(self, side: Side) -> list[Heading]:
        """Each corridor that leads off to that side, behind or ahead, in order, as seen from its junction."""
        way, found = self.towards(side), []
        for other in self.plan.corridors:
            if other is not self.corridor and overlap(other, self.corridor):
                turned = Heading.near(self.plan, other, self.point, way.sum())
                if turned.to_end_m > self.width_m:
                    found.append(turned)
        return sorted(found, key=lambda turned: self.ahead_m(turned.point))

    def doors(self, side: Side) -> list[Doorway]:
        """Those on that side, behind or ahead, in order."""
        way = self.towards(side)
        found = [door for door in self._doors() if way[door.through_axis] and (middle(door) - self.point) @ way > 0]
        return sorted(found, key=lambda door: self.ahead_m(middle(door)))

    def end_door(self) -> Doorway | None:
        ends = (door for door in self._doors() if self.forward[door.through_axis] and self.ahead_m(middle(door)) > 0)
        return next(ends, None)

    def has(self, thing: Thing) -> bool:
        """Whether the middle of a thing is in this corridor."""
        return bool(((self.corridor[0] < thing.centre[:2]) & (thing.centre[:2] < self.corridor[1])).all())

    def _doors(self) -> list[Doorway]:
        doors = (door for door in self.plan.doorways if not isinstance(door, Gap))
        return [door for door in doors if overlap(door.box, self.corridor, _TOUCHING_M)]


def middle(door: Doorway) -> Array:
    """[2]."""
    return door.box.mean(axis=0)
