"""Whether the thing that the map remembers has gone, and what may then stand in for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from vln_ros.core.geometry import Array
from vln_ros.core.types import Instance, Sighting, World

_SAME_BOX_M = 0.15  # A new view moves the faces of a thing's box by less.
_TALLER_M = 0.5  # What rises so much higher is something else, such as a corner of walls whose box takes in the place.

AS_GOOD_SHARE = 0.9
"""Of a thing's relevance. The same thing in a new place has as much, and so has a second of its kind."""


@dataclass(frozen=True)
class Remembered:
    """The `best` match from earlier instructions, if that is a sure one."""

    best: Instance | None
    relevance: float

    @classmethod
    def of(cls, instances: Sequence[Instance], relevance: Array, sure_relevance: float) -> Remembered:
        old = [pair for pair in zip(instances, relevance, strict=True) if pair[0].sighting is Sighting.REMEMBERED]
        best, most = max(old, key=lambda pair: pair[1], default=(None, 0.0))
        return cls(best if most >= sure_relevance else None, float(most))

    def rules_out(self, relevance: float, world: World) -> bool:
        """Whether it has gone, and showed that the real thing fits far better than a match of this relevance."""
        is_poorer = relevance < AS_GOOD_SHARE * self.relevance
        return self.best is not None and is_poorer and has_lost_its_top(self.best, world)


def has_lost_its_top(before: Instance, world: World) -> bool:
    """Whether nothing stands where the top of an instance was. From beside a thing, no more of it may show."""
    top = before.position + before.size_m * (0, 0, 0.5)
    around = (each for each in world.instances if (abs(each.position - top) <= each.size_m / 2 + _SAME_BOX_M).all())
    is_lost = all(each.position[2] + each.size_m[2] / 2 > top[2] + _TALLER_M for each in around)
    return is_lost and not world.graph.is_discrete
