"""The Semantic Gaussian Map (Gaussian map paper, section 3.1): Gaussians, and what the regions of them mean."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from vln_ros.core.device import resolve_device
from vln_ros.core.errors import VlnError
from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import Box, CloseUp, Instance
from vln_ros.models.loading import image_device, load_image_encoder, load_segmenter
from vln_ros.models.protocols import ImageEncoder, Segmenter
from vln_ros.perception.embedding import Embedder
from vln_ros.perception.gaussians.map import GaussianMap
from vln_ros.perception.gaussians.primitives import Gaussians
from vln_ros.perception.gaussians.survey import Sightings, Survey
from vln_ros.perception.instances.close_ups import CloseUps
from vln_ros.perception.instances.keyframes import Keyframe, pruned
from vln_ros.perception.instances.objects import MapInstances
from vln_ros.perception.instances.regions import MIN_GAUSSIANS, RegionTable, Segments, semantic_codes
from vln_ros.perception.instances.tearing import torn
from vln_ros.perception.novelty import EmbeddedViews
from vln_ros.perception.settings import MappingSettings
from vln_ros.sensors.denoising.colour import smoothed_colour
from vln_ros.sensors.denoising.depth import smoothed_depth

_INHERITS_M = 0.06  # A seed that no image model has seen takes the region of a Gaussian this near.
_GONE_SHARE = 0.25  # Of a region's Gaussians. With fewer, only a part of it may have moved.
_SWEEP_EVERY = 8  # Keyframes between searches for regions with no Gaussians, and keyframes that anchor nothing.


class SemanticMap:
    def __init__(self, settings: MappingSettings, device: str, segmenter: Segmenter, encoder: ImageEncoder) -> None:
        self._settings, self._device, self._encoder = settings, device, encoder
        self.embedder = Embedder(segmenter, encoder, settings.models.precision, image_device(settings.models, device))
        self.clear()

    @classmethod
    def from_settings(cls, settings: MappingSettings) -> SemanticMap:
        device, models = resolve_device(settings.device), settings.models
        return cls(settings, device, load_segmenter(models, device), load_image_encoder(models, device))

    def clear(self) -> None:
        self.restore(Gaussians.blank(), RegionTable.empty(self._settings.models.encoder))

    def restore(self, gaussians: Gaussians, regions: RegionTable) -> None:
        """Go on from an earlier map."""
        self.gaussians = self.holding(gaussians)
        self.regions, self._close_ups = regions, CloseUps(self._encoder)
        self._last_poses: dict[str, Array] = {}
        self._embedded_views = EmbeddedViews()

    def holding(self, gaussians: Gaussians) -> GaussianMap:
        """A map of a copy of some Gaussians."""
        return GaussianMap(self._settings.map, self._device, self._settings.seed, gaussians)

    def renew(self) -> None:
        """Count all that has been seen as memory, and take each camera's next frame even if it has not moved."""
        self.regions.renew()
        self._start_afresh()

    def wants(self, frame: Frame) -> bool:
        """Whether the camera has moved or turned enough since its last keyframe."""
        if frame.source not in self._last_poses:
            return True
        motion = np.linalg.solve(self._last_poses[frame.source], frame.camera_to_world)
        limits = self._settings.perception
        turn_deg = math.degrees(Rotation.from_matrix(motion[:3, :3]).magnitude())
        return bool(np.linalg.norm(motion[:3, 3]) >= limits.keyframe_distance_m or turn_deg >= limits.keyframe_turn_deg)

    def note(self, frame: Frame) -> None:
        """Count a frame as its camera's last keyframe, though it may be mapped later."""
        self._last_poses[frame.source] = frame.camera_to_world

    def trusted(self, frame: Frame) -> Frame:
        """The frame as the map takes it: without the readings outside the depth range, and without their noise.

        The pose is rounded, so that its passage through quaternions or TF changes no result.
        """
        limits = self._settings.perception
        frame = replace(frame, camera_to_world=frame.camera_to_world.round(6) + 0.0)
        frame = frame.within(limits.min_depth_m, limits.max_depth_m)
        return smoothed_depth(frame) if limits.estimate_depth_noise else frame

    def add(self, *frames: Frame) -> Array:
        """Map some keyframes together, embedding each, and return the [N, D] features of their whole images."""
        return np.array(self.add_trusted([self.trusted(frame) for frame in frames], must_embed=range(len(frames))))

    def add_trusted(self, frames: Sequence[Frame], must_embed: Container[int] = ()) -> list[Array | None]:
        """Map the geometry of some keyframes that `trusted` gave, and the semantics of those that show something new.

        Returns:
            For each, the [D] feature of its whole image; None if it was not embedded.
        """
        limits, regions, first = self._settings.perception, self.regions, self.regions.next_keyframe
        frames = [smoothed_colour(frame) if limits.denoise_colour else frame for frame in frames]
        chosen = []
        for k, frame in enumerate(frames):
            self.note(frame)
            if k in must_embed or self._embedded_views.novelty(frame) >= limits.min_novelty:
                self._embedded_views.add(frame)
                chosen.append(k)
        embedded = dict(zip(chosen, self.embedder.embed([frames[k] for k in chosen]), strict=True))

        survey = self.gaussians.survey(frames, range(first, first + len(frames)))
        for k, (frame, seen) in enumerate(zip(frames, survey.sightings, strict=True)):
            self._forget_what_has_gone(survey, seen.gone, seen.indices)
            keyframe = Keyframe.of(frame, has_picture=k in embedded and self._settings.map.max_pictures_mb > 0)
            if k in embedded:
                labels, _, segments = embedded[k]
                ids = self._fuse(keyframe, seen, labels, segments)
                self.gaussians.label(survey, k, ids, semantic_codes(segments.embeddings), labels)
            else:
                regions.keyframes[first + k] = keyframe
                self._inherit(frame, seen)
        self.gaussians.integrate(survey)
        if first // _SWEEP_EVERY != regions.next_keyframe // _SWEEP_EVERY:
            self._sweep()
        return [embedded[k].feature if k in embedded else None for k in range(len(frames))]

    def instances(self, seen_from: tuple[Pose, Frame] | None = None) -> list[Instance]:
        """The map's objects. Given the base's pose and the latest keyframe, each has its `sighting`."""
        gaussians = self.gaussians.gaussians
        objects = MapInstances(gaussians, self.regions, self.gaussians.normalised("semantic", gaussians.semantic))
        return objects.with_sightings(*seen_from) if seen_from else objects.instances

    def close_ups(self, boxes: Sequence[Box]) -> list[CloseUp]:
        """Of as many of the boxes as `perception.max_crops` pays for, in their order."""
        return self._close_ups.of(boxes, self.gaussians.gaussians, self.regions, self._settings.perception.max_crops)

    def move_keyframes(self, poses: Mapping[int, Array]) -> None:
        """Give keyframes corrected [4, 4] camera-to-world poses, and move all that is anchored to them.

        The keys are those of `regions.keyframes`. One that the map has dropped since is passed over.
        """
        regions, gaussians = self.regions, self.gaussians.gaussians
        if bent := [key for key, pose in poses.items() if not _is_rigid(pose)]:
            raise VlnError(f"the corrected pose of keyframe {bent[0]} is not a 4x4 rigid transform")
        keys = sorted(poses.keys() & regions.keyframes.keys())
        indices = np.flatnonzero(np.isin(gaussians.keyframes, keys))
        if len(indices):
            motions = np.array([poses[key] @ np.linalg.inv(regions.keyframes[key].camera_to_world) for key in keys])
            self.gaussians.relabel(torn(gaussians, regions, dict(zip(keys, motions, strict=True))), -1)
            anchors = np.searchsorted(keys, gaussians.keyframes[indices])
            turns = Rotation.from_matrix(motions[:, :3, :3])[anchors]
            # A region may hang on several keyframes, so it turns as its Gaussians do on average.
            rows = regions.rows(gaussians.regions)
            facing = np.vstack([regions.facing, np.zeros(3)])[rows[indices]]
            change = np.zeros((len(regions.ids) + 1, 3))
            np.add.at(change, rows[indices], turns.apply(facing) - facing)
            regions.facing += change[:-1] / np.bincount(rows[rows >= 0], minlength=len(regions.ids)).clip(1)[:, None]
            self.gaussians.move(indices, turns, motions[anchors, :3, 3])
        for key in keys:
            regions.keyframes[key] = regions.keyframes[key]._replace(camera_to_world=np.array(poses[key], float))
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._last_poses.clear()
        self._embedded_views = EmbeddedViews()

    def _fuse(self, keyframe: Keyframe, seen: Sightings, labels: Array, segments: Segments) -> Array:
        """Teach the regions in view what a keyframe's segments show, and return the region of each segment."""
        gaussians, regions, seen_as = self.gaussians, self.regions, labels[seen.rows, seen.columns]
        indices, seen_as = seen.indices[seen_as >= 0], seen_as[seen_as >= 0]
        ids, moves = regions.fuse(keyframe, segments, seen_as, gaussians.regions[indices])
        gaussians.relabel(indices[moves], ids[seen_as[moves]])
        sighted, counts = np.unique(gaussians.regions[indices], return_counts=True)
        sighted = regions.rows(np.union1d(sighted[counts >= MIN_GAUSSIANS], ids))
        regions.last_seen[sighted[sighted >= 0]] = regions.next_keyframe - 1
        return ids

    def _inherit(self, frame: Frame, seen: Sightings) -> None:
        """Finer seeds replace coarse Gaussians, whose regions must not be lost with them."""
        points, regions = frame.points(), np.append(self.gaussians.regions[seen.indices], -1)
        known = cKDTree(points[seen.rows, seen.columns], balanced_tree=False)
        _, nearest = known.query(points[seen.seed_rows, seen.seed_columns], distance_upper_bound=_INHERITS_M)
        self.gaussians.relabel(seen.seeds, regions[nearest])

    def _sweep(self) -> None:
        regions, gaussians = self.regions, self.gaussians.gaussians
        regions.keep(np.isin(regions.ids, gaussians.regions))
        anchors = np.unique(np.concatenate([gaussians.keyframes, regions.last_seen, regions.views.ravel()]))
        views = regions.views.ravel(), regions.view_qualities.ravel()
        budget_bytes = 1e6 * self._settings.map.max_pictures_mb
        regions.keyframes = pruned(regions.keyframes, anchors.tolist(), *views, budget_bytes)

    def _forget_what_has_gone(self, survey: Survey, seen_through: Array, confirmed: Array) -> None:
        """Dissolve each region that the frame mostly sees through. Its foot and its far side would stay as a ghost."""
        regions = self.gaussians.regions
        ids, gone = np.unique(regions[seen_through], return_counts=True)
        for region, count in zip(ids[gone >= MIN_GAUSSIANS], gone[gone >= MIN_GAUSSIANS], strict=True):
            if region >= 0 and count > np.count_nonzero(regions[confirmed] == region):
                members = np.flatnonzero(regions == region)
                if count >= _GONE_SHARE * len(members):
                    self.gaussians.relabel(members, -1)
                    survey.discard(np.setdiff1d(members, confirmed))


def _is_rigid(pose: Array) -> bool:
    if np.shape(pose) != (4, 4) or not np.isfinite(pose).all() or np.linalg.det(pose) <= 0:
        return False
    return np.allclose(pose[:3, :3].T @ pose[:3, :3], np.eye(3), atol=1e-3) and np.allclose(pose[3], (0, 0, 0, 1))
