"""A second look at a box: its best views, cut from the keyframes' pictures and embedded by themselves."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from cachetools import LRUCache

from vln_ros.core.geometry import Array
from vln_ros.core.types import Box, CloseUp, Crop
from vln_ros.models.protocols import ImageEncoder
from vln_ros.perception.gaussians.primitives import Gaussians
from vln_ros.perception.instances.keyframes import Keyframe, Window, as_jpeg
from vln_ros.perception.instances.regions import SAME_PLACE_M, RegionTable

_CROPS = 2
_SIDE_PX = 224
_CONTEXT, _LEAST_SIDE_M = 2.1, 2.3  # A crop shows what is round the box, which may be only a part of a thing.
_NEAREST_M = 0.4
_DETAILED_PX = 80.0  # More pixels than about so many a side add little.
_MARGIN_M, _LEAST_SHARE = 0.05, 0.1  # Of the Gaussians of a box's largest region, for another to count.
_INSIDE_SHARE = 0.5  # Of a region's own Gaussians. The views of a wall that reaches into a box may not show that.
_OLD_VIEW = 0.5  # What a picture from before this instruction is worth. The thing may have changed since.
_SAME_WINDOW = 0.7  # Intersection over union. A box shifts a little with each new view.
_REMEMBERED = 256  # Keyframes.


class _View(NamedTuple):
    key: int
    keyframe: Keyframe
    window: Window
    least_px: float

    @classmethod
    def of(cls, box: Box, key: int, keyframe: Keyframe) -> "_View":
        range_m = max(math.dist(box.position, keyframe.camera_to_world[:3, 3]), _NEAREST_M)
        return cls(key, keyframe, keyframe.window(box), _LEAST_SIDE_M / range_m * keyframe.camera.fx)

    @property
    def eye(self) -> Array:
        return self.keyframe.camera_to_world[:3, 3]


class _Embedded(NamedTuple):
    window: Window
    whole: Array
    centre: Array
    jpeg: bytes


class CloseUps:
    """Remembers what it has embedded, so a box costs passes of the model only when it has a better view."""

    def __init__(self, encoder: ImageEncoder) -> None:
        self._encoder = encoder
        self._known: LRUCache[int, list[_Embedded]] = LRUCache(_REMEMBERED)

    def of(self, boxes: Sequence[Box], gaussians: Gaussians, regions: RegionTable, max_passes: int) -> list[CloseUp]:
        """Those of the boxes that so many passes pay for, in their order."""
        if not boxes:
            return []
        chosen, new, rows = [], list[_View](), regions.rows(gaussians.regions)
        sizes = np.bincount(rows[rows >= 0], minlength=len(regions.ids))
        for box in boxes:
            views = _best_views(box, _regions_in(box, gaussians.means, rows, sizes), regions)
            missing = [each for each in views if not self._recall(each)]
            if len(new) + len(missing) <= max_passes:
                chosen.append((box, views))
                new += missing
        self._embed(new)
        return [self._close_up(box, views) for box, views in chosen]

    def _recall(self, view: _View) -> _Embedded | None:
        known = self._known.get(view.key, ())
        return next((each for each in known if each.window.overlap(view.window) >= _SAME_WINDOW), None)

    def _embed(self, views: Sequence[_View]) -> None:
        cuts = [(view, _cut(picture, view)) for view in views if (picture := view.keyframe.picture()) is not None]
        if cuts:
            encoded = self._encoder.encode(*zip(*(pair for _, pair in cuts), strict=True))
            for (view, (rgb, _)), (whole, centres) in zip(cuts, encoded, strict=True):
                self._known.setdefault(view.key, []).append(_Embedded(view.window, whole, centres[0], as_jpeg(rgb)))

    def _close_up(self, box: Box, views: Sequence[_View]) -> CloseUp:
        found = [(view, each) for view in views if (each := self._recall(view))]
        crops = (Crop(each.whole, each.centre, view.window.size_px, view.window.shown) for view, each in found)
        return CloseUp(box, tuple(crops), found[0][1].jpeg if found else b"")


def _regions_in(box: Box, means: Array, rows: Array, sizes: Array) -> Array:
    """The rows of those that make up a box, from each Gaussian's [N, 3] mean and [N] row, and the regions' sizes."""
    near = np.flatnonzero(np.abs(means[:, 0] - box.position[0]) <= box.size_m[0] / 2 + _MARGIN_M)
    rows = rows[near[box.holds(means[near], _MARGIN_M)]]
    rows, counts = np.unique(rows[rows >= 0], return_counts=True)
    is_large, shares = counts >= _LEAST_SHARE * counts.max(initial=0), counts / sizes[rows]
    return np.asarray(rows[is_large & (shares >= min(_INSIDE_SHARE, shares[is_large].max(initial=0)))])


def _best_views(box: Box, rows: Array, regions: RegionTable) -> list[_View]:
    """Of the keyframes that have seen some regions, those that show most of their box, from different places."""
    keys = np.unique(regions.views[rows]).tolist()
    views = [_View.of(box, key, regions.keyframes[key]) for key in keys if key >= 0 and regions.keyframes[key].jpeg]

    def worth(view: _View) -> float:
        recency = 1 if view.key >= regions.first_recent else _OLD_VIEW
        # From right beside a thing, the picture ends before what is round it begins.
        context = min(max(view.keyframe.camera.width, view.keyframe.camera.height) / view.least_px, 1)
        return recency * context * view.window.shown**2 * math.tanh(view.window.size_px / _DETAILED_PX)

    views.sort(key=worth, reverse=True)
    best: list[_View] = []
    for view in views:
        if view.window.shown and all(math.dist(view.eye, other.eye) >= SAME_PLACE_M for other in best):
            best.append(view)
    return best[:_CROPS]


def _cut(picture: Array, view: _View) -> tuple[Array, Array]:
    """A square of a picture round a view's window, as far as the picture goes, and the window as its segment 0."""
    size, low, high = np.array(picture.shape[1::-1]), view.window.low, view.window.high
    side = np.minimum(max(_CONTEXT * (high - low).max(), view.least_px, 1), size).astype(int)
    left, top = corner = np.rint((low + high - side) / 2).clip(0, size - side).astype(int)
    part, enlarges = picture[top : top + side[1], left : left + side[0]], side.max() < _SIDE_PX
    rgb = cv2.resize(part, (_SIDE_PX,) * 2, interpolation=cv2.INTER_CUBIC if enlarges else cv2.INTER_AREA)
    (x0, y0), (x1, y1) = ((np.array([low, high]) - corner) * _SIDE_PX / side).clip(0, _SIDE_PX - 1).astype(int)
    segments = np.full(rgb.shape[:2], -1, np.int32)
    segments[y0 : y1 + 1, x0 : x1 + 1] = 0
    return rgb, segments
