"""The keyframes that the map is anchored to, and their pictures."""

import math
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, Pinhole, transform_points
from vln_ros.core.types import Box

_PICTURE_PIXELS, _JPEG_QUALITY = 640 * 480, 85
_MARGIN_M, _MIN_CROP_M = 0.15, 1.2  # A person knows a small thing by what is round it.
_THINNEST_M, _NEAR_M = 0.1, 0.05
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


class Window(NamedTuple):
    """The [2] corners, in pixels, of the part of a picture that shows a box, and the share of the box that it shows."""

    low: Array
    high: Array
    shown: float

    @property
    def size_px(self) -> float:
        """The side of a square of its area."""
        return math.sqrt((self.high - self.low).prod())

    def overlap(self, other: "Window") -> float:
        """Intersection over union."""
        both = np.maximum(np.minimum(self.high, other.high) - np.maximum(self.low, other.low), 0).prod()
        return float(both / max(self.size_px**2 + other.size_px**2 - both, 1e-9))


class Keyframe(NamedTuple):
    """A frame that was mapped. `jpeg` is its picture, which `camera` describes; empty if the map has dropped it."""

    stamp_s: float
    camera_to_world: Array
    camera: Pinhole
    jpeg: bytes

    @classmethod
    def of(cls, frame: Frame, has_picture: bool) -> "Keyframe":
        frame = frame.shrunk(_PICTURE_PIXELS)
        jpeg = as_jpeg(frame.rgb) if has_picture else b""
        return cls(frame.stamp_s, frame.camera_to_world.copy(), frame.camera, jpeg)

    def picture(self) -> Array | None:
        """[H, W, 3] uint8; None if it has been dropped, or is not the camera's."""
        bgr = cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR) if self.jpeg else None
        return bgr[..., ::-1] if bgr is not None and bgr.shape[:2] == (self.camera.height, self.camera.width) else None

    def window(self, box: Box) -> Window:
        corners = box.position + np.maximum(box.size_m, _THINNEST_M) * _CORNERS
        local = transform_points(np.linalg.inv(self.camera_to_world), corners)
        pixels = self.camera.project(np.maximum(local, (-np.inf, -np.inf, _NEAR_M)))
        whole = np.array([pixels.min(axis=0), pixels.max(axis=0)])
        low, high = whole.clip(0, (self.camera.width - 1, self.camera.height - 1))
        is_ahead = local[:, 2].mean() > 0
        return Window(low, high, float(is_ahead * (high - low).prod() / max(np.ptp(whole, axis=0).prod(), 1e-9)))

    def crop(self, position: Array, size_m: Array) -> bytes:
        """A JPEG of the part of the picture that shows a box. Empty if there is no picture."""
        if (picture := self.picture()) is None:
            return b""
        window = self.window(Box(position, np.maximum(size_m + 2 * _MARGIN_M, _MIN_CROP_M)))
        (left, top), (right, bottom) = np.rint([window.low, window.high]).astype(int)
        return as_jpeg(picture[top : bottom + 1, left : right + 1])


def pruned(
    keyframes: dict[int, Keyframe], anchors: Iterable[int], views: Array, qualities: Array, budget_bytes: float
) -> dict[int, Keyframe]:
    """The keyframes that anchor something, with the pictures that give the best views within a budget.

    Args:
        anchors: The ids to keep. The newest is kept too, so that no id is given twice.
        views, qualities: [V] the keyframe of each view, and how good it is.
    """
    kept = {key: keyframes[key] for key in sorted({*anchors, max(keyframes, default=-1)} & keyframes.keys())}
    ids, index = np.unique(views, return_inverse=True)
    worth = dict(zip(ids.tolist(), np.bincount(index, qualities).tolist(), strict=True))
    for key in sorted(kept, key=lambda key: -worth.get(key, 0)):
        budget_bytes -= len(kept[key].jpeg)
        if budget_bytes < 0 or key not in worth:
            kept[key] = kept[key]._replace(jpeg=b"")
    return kept


def as_jpeg(rgb: Array) -> bytes:
    return cv2.imencode(".jpg", rgb[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1].tobytes()
