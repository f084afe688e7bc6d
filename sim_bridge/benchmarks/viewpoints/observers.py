"""Two ways to the `World` at a viewpoint: through perception from the skyboxes, or straight from its features."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from sim_bridge.benchmarks.settings import BenchmarkSettings
from sim_bridge.benchmarks.viewpoints.camera import ViewCamera
from sim_bridge.benchmarks.viewpoints.walk import Walk
from sim_bridge.matterport.views import STANDARD_CAMERA, VIEW_ELEVATIONS_RAD, VIEW_HEADINGS_RAD, heading_to_yaw
from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, Pinhole, Pose, wrap_angle
from vln_ros.core.types import VALUE_COLUMNS, Candidate, View, World

_OUT_OF_RANGE_M = 100.0

MapSource = Callable[[str, str], Array]
"""Given a scan and a viewpoint, something of the map made there alone."""


class Observer(Protocol):
    def observe(self, episode: int, step: int, walk: Walk) -> World:
        """Step 0 begins an episode, with no memory of the last."""
        ...


class Perceiver(Protocol):
    """The perception stage, in this process or behind its node."""

    def reset(self) -> None: ...

    def see(self, frame: Frame) -> object: ...

    def observe(self, episode: int, step: int, pose: Pose, place: str, candidates: Sequence[Candidate]) -> World: ...


class ViewFeatures(Protocol):
    def views(self, scan: str, viewpoint: str) -> Array:
        """[36, D]."""
        ...


class Survey:
    """The frames that the map is shown at a viewpoint. They are the same whichever way the agent faces."""

    def __init__(self, connectivity: Path, scans: Path, settings: BenchmarkSettings) -> None:
        camera = Pinhole.from_fov(settings.view_size_px, settings.view_size_px, math.radians(settings.view_fov_deg))
        self._camera, self._views = ViewCamera(connectivity, scans, camera, settings.simulator), settings.views()

    def frames(self, scan: str, viewpoint: str) -> Iterator[Frame]:
        for view in self._views:
            frame = self._camera.frame(scan, viewpoint, view)
            # The perception node takes no reading at all for a broken camera. Here it means a view of open air.
            yield frame if frame.depth_m.any() else replace(frame, depth_m=np.full_like(frame.depth_m, _OUT_OF_RANGE_M))


class SkyboxObserver:
    """One map for each episode, which grows with every viewpoint, as a robot's does."""

    def __init__(self, survey: Survey, perception: Perceiver) -> None:
        self._survey, self._perception = survey, perception

    def observe(self, episode: int, step: int, walk: Walk) -> World:
        if step == 0:
            self._perception.reset()
        for frame in self._survey.frames(walk.scan, walk.viewpoint):
            self._perception.see(frame)
        seen = self._perception.observe(episode, step, walk.pose, walk.viewpoint, walk.candidates())
        return replace(seen, candidates=tuple(_with_nearest_view(each, seen) for each in seen.candidates))


class FeatureObserver:
    """All 36 views, with the value map and the uncertainty panorama if there is a source of them."""

    def __init__(
        self, features: ViewFeatures, value_map: MapSource | None = None, panorama: MapSource | None = None
    ) -> None:
        self._features, self._value_map, self._panorama = features, value_map, panorama

    def observe(self, episode: int, step: int, walk: Walk) -> World:
        place, fov_rad = (walk.scan, walk.viewpoint), STANDARD_CAMERA.horizontal_fov_rad
        directions_rad = zip(heading_to_yaw(VIEW_HEADINGS_RAD).tolist(), VIEW_ELEVATIONS_RAD.tolist(), strict=True)
        rows = zip(directions_rad, self._features.views(*place), strict=True)
        views = tuple(View(yaw_rad, elevation_rad, fov_rad, feature) for (yaw_rad, elevation_rad), feature in rows)
        value_map = self._value_map(*place) if self._value_map else np.empty((0, VALUE_COLUMNS), np.float32)
        panorama = self._panorama(*place) if self._panorama else None
        pose, candidates = walk.pose, walk.candidates()
        graph = walk.known.visit(walk.viewpoint, pose.position, candidates)
        return World(episode, step, pose, views, graph, (), value_map, candidates, uncertainty_panorama=panorama)


def _with_nearest_view(candidate: Candidate, seen: World) -> Candidate:
    """A walk numbers a candidate's view among the 36, and perception may hold fewer."""
    dx, dy, dz = (candidate.position - seen.pose.position).tolist()
    yaw_rad, elevation_rad = math.atan2(dy, dx), math.atan2(dz, math.hypot(dx, dy))
    apart = [math.hypot(wrap_angle(v.heading_rad - yaw_rad), v.elevation_rad - elevation_rad) for v in seen.views]
    return replace(candidate, view=int(np.argmin(apart)))
