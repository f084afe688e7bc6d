"""A thing in the map."""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from vln_ros.core.geometry import Array

_FRONT_M = 0.4
_ONE_SIDED = 0.3  # A shorter `facing` is that of a thing seen from all round.


class Sighting(IntEnum):
    """How lately the camera has shown an instance.

    Attributes:
        REMEMBERED: Only before this instruction.
        SEEN: During this instruction, from elsewhere.
        IN_SIGHT: During this instruction, from where the robot stands. A close thing that is too low or too high to
            show from here is in sight if it was seen on the way.
    """

    REMEMBERED = 0
    SEEN = 1
    IN_SIGHT = 2


@dataclass(frozen=True, eq=False)
class Instance:
    """An object. It has a [D] feature and no name.

    Attributes:
        position, size_m: [3] the centre of its box, and the box's extent along the world's axes.
        support: How much looking stands behind the feature; one good view counts 1.
        uncertainty: From 0 to 1, the semantic uncertainty of its Gaussians.
        facing: [3] the mean direction from which it was seen, which tells the two sides of a wall apart.
        viewpoints: [N, 3] where the camera stood for its best views, best first.
        last_seen_s: The stamp of the last frame that showed it; NaN if that is not known.
        room: As in the navigation graph.
    """

    id: str
    position: Array
    size_m: Array
    feature: Array
    support: float = 1.0
    uncertainty: float = 0.0
    facing: Array = field(default_factory=lambda: np.zeros(3))
    viewpoints: Array = field(default_factory=lambda: np.zeros((0, 3)))
    last_seen_s: float = math.nan
    room: int = 0
    sighting: Sighting = Sighting.IN_SIGHT

    @property
    def front(self) -> Array:
        """[3] a point just before it, on the side from which it was seen. A thing on a wall is in that point's room."""
        return self.position + _FRONT_M / max(math.hypot(*self.facing), _ONE_SIDED) * self.facing
