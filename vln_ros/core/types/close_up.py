"""A second look at part of the map."""

from dataclasses import dataclass, field

import numpy as np

from vln_ros.core.geometry import Array


@dataclass(frozen=True, eq=False)
class Box:
    """Its [3] centre, and its [3] extent along the world's axes."""

    position: Array
    size_m: Array

    def holds(self, points: Array, margin_m: float = 0.0) -> Array:
        """[N] whether each of [N, 3] points lies in it, or no farther than a margin outside a face."""
        return np.asarray((np.abs(points - self.position) <= self.size_m / 2 + margin_m).all(axis=-1))


@dataclass(frozen=True, eq=False)
class Crop:
    """One picture of a box, cut from a keyframe at full resolution and embedded by itself.

    Attributes:
        whole, centre: [D] the embedding of the crop, and of the part of it that the box fills.
        size_px: The side of a square with as many pixels as the box has in the keyframe.
        shown: From 0 to 1, the share of the box that lies within the keyframe.
    """

    whole: Array
    centre: Array
    size_px: float
    shown: float


@dataclass(frozen=True, eq=False)
class CloseUp:
    """The crops of a box from different places, best first, and the first as a JPEG. It may have none."""

    box: Box
    crops: tuple[Crop, ...]
    jpeg: bytes = field(default=b"", repr=False)
