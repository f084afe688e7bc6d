"""The map's instances: whole objects, each made of the regions that are its parts."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np
from scipy import sparse

from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, Pose, transform_points, unit, viewing_direction
from vln_ros.core.types import Instance, Sighting
from vln_ros.perception.gaussians.primitives import Gaussians
from vln_ros.perception.instances.joining import joined
from vln_ros.perception.instances.regions import BEST_VIEWS, MIN_GAUSSIANS, SAME_PLACE_M, RegionTable
from vln_ros.perception.instances.surfels import Surfels

_CLOSE_M = 3.0  # From farther off, a new look at a thing says less than the memory of a close one.
_TELLING_SUPPORT = 0.25, 2.0
_STRAYS = 0.03  # The share of a surface that may lie beyond each face of its box.


class MapInstances:
    """The instances of a map as it stands. They hold until the next keyframe.

    Attributes:
        instances: Each has the id of its oldest region.
        views: For each, the keyframes that show it best, from different places, best first, with each view's quality.
    """

    def __init__(self, gaussians: Gaussians, regions: RegionTable, uncertainty: Array) -> None:
        """`uncertainty` is the Gaussians' [N] semantic one."""
        self._regions = regions
        self.instances: list[Instance] = []
        self.views: list[dict[int, float]] = []
        rows, size = regions.rows(gaussians.regions), len(regions.ids)
        counts, sums = (np.bincount(rows + 1, each, size + 1)[1:] for each in (None, uncertainty))
        if not len(live := np.flatnonzero(counts >= MIN_GAUSSIANS)):
            return
        index = np.full(size + 1, -1)
        index[live] = np.arange(len(live))
        surfels, features, support = (
            Surfels(gaussians, index[rows]),
            unit(regions.embeddings[live]),
            regions.support[live],
        )
        boxes = _boxes(surfels.points, surfels.rows)
        firsts, owners = np.unique(joined(surfels.contacts, features, support, boxes), return_inverse=True)
        self._live, self._owners, self._centres = live, owners, boxes.mean(axis=1)

        areas, uncertainties = np.bincount(surfels.rows), self._mean(sums[live] / counts[live], counts[live])
        boxes, features = _boxes(surfels.points, owners[surfels.rows]), unit(self._mean(features, support))
        last_seen = np.full(len(firsts), -1)
        np.maximum.at(last_seen, owners, regions.last_seen[live])
        eyes = {key: each.camera_to_world[:3, 3].tolist() for key, each in regions.keyframes.items()}
        self.views = [_best_views(worth, eyes) for worth in self._worth_of_views(areas)]
        columns = (
            map(str, regions.ids[live[firsts]].tolist()),
            boxes.mean(axis=1),
            boxes[:, 1] - boxes[:, 0],
            features,
            np.bincount(owners, support).tolist(),
            uncertainties.tolist(),
            self._mean(regions.facing[live], areas),
            (np.array([eyes[key] for key in views]).reshape(-1, 3) for views in self.views),
            (regions.keyframes[key].stamp_s if key >= 0 else math.nan for key in last_seen.tolist()),
        )
        self.instances = list(starmap(Instance, zip(*columns, strict=True)))

    def with_sightings(self, base: Pose, latest: Frame) -> list[Instance]:
        """Say of each object how lately it was seen. One that is close and in sight is only what it now looks like."""
        if not self.instances:
            return []
        regions, live = self._regions, self._live
        is_seen = regions.last_seen[live] >= regions.first_recent
        swing_m = math.dist(latest.camera_to_world[:2, 3], base.xy)
        is_from_here = (
            np.linalg.norm(regions.eyes(regions.last_seen[live])[:, :2] - base.xy, axis=1) < SAME_PLACE_M + swing_m
        )
        is_close = np.linalg.norm(self._centres[:, :2] - base.xy, axis=1) < _CLOSE_M
        in_sight = is_seen & (is_from_here | (is_close & _out_of_view(self._centres, latest)))
        sightings = np.full(len(self.instances), Sighting.REMEMBERED.value)
        sightings[self._owners[is_seen]], sightings[self._owners[in_sight]] = Sighting.SEEN, Sighting.IN_SIGHT
        is_judged_anew = (sightings == Sighting.IN_SIGHT) & (np.bincount(self._owners, is_close) > 0)
        recent = unit(self._mean(unit(regions.recent[live]), regions.recent_support[live]))
        return [
            replace(each, sighting=Sighting(sighting), feature=feature if anew else each.feature)
            for each, sighting, anew, feature in zip(self.instances, sightings, is_judged_anew, recent, strict=True)
        ]

    def _mean(self, values: Array, weights: Array) -> Array:
        """The weighted mean over each object's parts."""
        shares = weights / np.maximum(np.bincount(self._owners, weights), 1e-9)[self._owners]
        return np.asarray(
            sparse.csr_matrix((shares.astype(np.float32), (self._owners, np.arange(len(shares))))) @ values
        )

    def _worth_of_views(self, areas: Array) -> list[dict[int, float]]:
        """For each object and keyframe, the quality of that view, averaged over the [R] areas of its parts."""
        regions, owners = self._regions, self._owners
        qualities = regions.view_qualities[self._live] * (areas / np.bincount(owners, areas)[owners])[:, None]
        worth: list[dict[int, float]] = [defaultdict(float) for _ in range(owners.max() + 1)]
        views = regions.views[self._live].ravel().tolist()
        for owner, key, quality in zip(owners.repeat(BEST_VIEWS).tolist(), views, qualities.flat, strict=True):
            if key >= 0:
                worth[owner][key] += float(quality)
        return worth


def most_useful(instances: Sequence[Instance], xy: Array, count: int) -> list[Instance]:
    """So many, the nearest to a [2] point first. Of those far off, what was hardly seen is left out before the rest."""
    gaps_m = np.array([math.dist(each.position[:2], xy) for each in instances])
    support = np.clip([each.support for each in instances], *_TELLING_SUPPORT)
    kept = np.sort(np.argsort(gaps_m / support, kind="stable")[:count])
    return [instances[each] for each in kept[np.argsort(gaps_m[kept], kind="stable")]]


def _best_views(worth: dict[int, float], eyes: dict[int, list[float]]) -> dict[int, float]:
    best: dict[int, float] = {}
    for key in sorted(worth, key=lambda key: -worth[key]):
        if len(best) < BEST_VIEWS and all(math.dist(eyes[key], eyes[other]) >= SAME_PLACE_M for other in best):
            best[key] = worth[key]
    return best


def _boxes(points: Array, groups: Array) -> Array:
    """[G, 2, 3] the lowest and highest corners of each group of [N, 3] points, strays apart. No group is empty."""
    sizes = np.bincount(groups)
    ends, strays = np.cumsum(sizes), (_STRAYS * sizes).astype(int)
    ranks = np.column_stack([ends - sizes + strays, ends - 1 - strays])
    apart_m = (np.ptp(points) + 1) * np.arange(len(sizes))  # So that one sort orders each group by itself.
    return np.stack([np.sort(axis + apart_m[groups])[ranks] - apart_m[:, None] for axis in points.T], axis=-1)


def _out_of_view(points: Array, frame: Frame) -> Array:
    """[N] whether each of [N, 3] points would lie outside the image even if the camera turned to face it."""
    eye, heading_rad = frame.camera_to_world[:3, 3], viewing_direction(frame.camera_to_world)[0]
    range_m = np.linalg.norm(points[:, :2] - eye[:2], axis=1)
    ahead = np.column_stack([eye[:2] + np.outer(range_m, (math.cos(heading_rad), math.sin(heading_rad))), points[:, 2]])
    local = transform_points(np.linalg.inv(frame.camera_to_world), ahead)
    pixels = frame.camera.project(np.maximum(local, (-np.inf, -np.inf, 1e-3)))
    return np.asarray((pixels != pixels.clip(0, (frame.camera.width - 1, frame.camera.height - 1))).any(axis=1))
