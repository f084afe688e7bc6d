"""The perception stage: frames in, one `World` a step out. It sees no instruction, and plans no route."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vln_ros.core.errors import VlnError
from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, Pose, viewing_direction, wrap_angle
from vln_ros.core.types import (
    VALUE_COLUMNS,
    Box,
    Candidate,
    Correction,
    Instance,
    NavigationGraph,
    Pictures,
    Places,
    ScoredGraph,
    View,
    World,
)
from vln_ros.perception.floor.graph import floor_graph
from vln_ros.perception.floor.grid import FloorGrid
from vln_ros.perception.floor.height import FloorHeight
from vln_ros.perception.floor.reachable import OffLimits, ReachableFloor
from vln_ros.perception.floor.view import FloorView
from vln_ros.perception.gaussians.map import KINDS
from vln_ros.perception.gaussians.primitives import Gaussians
from vln_ros.perception.instances.objects import most_useful
from vln_ros.perception.loops.closer import LoopCloser
from vln_ros.perception.semantic_map import SemanticMap
from vln_ros.perception.settings import MappingSettings
from vln_ros.perception.storage.map_table import SavedMap
from vln_ros.perception.storage.map_trial import MapTrial
from vln_ros.perception.viewpoints import ViewpointGraph

_SAME_PLACE_M = 0.6  # Wide enough for a camera that swings round the base's centre.
_PICTURE_PIXELS, _MAX_PICTURES = 224 * 224, 6
_BELOW_M = 0.3
_BATCH = 36  # The views of a whole panorama.
_TRIAL_KEYFRAMES = 12  # So many are held during a map's trial, to start a fresh one from if it fails.


@dataclass(eq=False)
class _Keyframe:
    """`feature` is None until it has been embedded. `frame` is then shrunk, since only pictures are made of it."""

    frame: Frame
    feature: Array | None = None

    @property
    def position(self) -> Array:
        return self.frame.camera_to_world[:3, 3]

    @cached_property
    def direction_rad(self) -> tuple[float, float]:
        return viewing_direction(self.frame.camera_to_world)

    @property
    def view(self) -> View:
        assert self.feature is not None
        return View(*self.direction_rad, self.frame.camera.horizontal_fov_rad, self.feature)


class Perception:
    """Owns the map and the free floor.

    Attributes:
        floor_z: The height of the floor; None until a frame has come with the base's pose.
        loops: What a correction of the pose will need.
        places: The named places, which come and go with the map.
        misfit: Why the restored map was set aside for a fresh one; empty if it was not.
    """

    def __init__(self, settings: MappingSettings, semantic_map: SemanticMap) -> None:
        self._settings, self.map = settings, semantic_map
        self._clearance_m = settings.robot.radius_m + settings.perception.clearance_m
        self.reset()

    def reset(self) -> None:
        """Forget the house."""
        self.map.clear()
        self._floor, self._floor_height = self._blank_floor(), FloorHeight(self._settings.robot.height_m)
        self.floor_z: float | None = None
        self.loops = LoopCloser(self._settings.perception, self.map)
        self._episode: int | None = None
        self._viewpoints = ViewpointGraph()
        self._here: list[_Keyframe] = []
        self._waiting: list[_Keyframe] = []
        self._trial: MapTrial | None = None
        self._held: deque[tuple[Frame, Pose | None]] = deque(maxlen=_TRIAL_KEYFRAMES)
        self.places, self.misfit = Places(), ""

    @property
    def is_on_trial(self) -> bool:
        """Whether a restored map has yet to be borne out. Where the robot sees none of it, the wait for that ends."""
        return self._trial is not None and self._trial.keyframes < _TRIAL_KEYFRAMES

    @property
    def has_seen(self) -> bool:
        """Whether a frame has been mapped since the map was cleared or restored."""
        return bool(self._here)

    @property
    def floor_cell_m(self) -> float:
        """A restored map keeps its own."""
        return self._floor.cell_m

    def take_floor(self, floor: FloorGrid, pose: Pose) -> NavigationGraph:
        """Know a floor that was marked apart from the map, and give the graph over it from a pose on it."""
        self._floor, self.floor_z = floor, pose.z
        return self._graph_over(ReachableFloor(floor, pose, self._clearance_m), pose, self.map.gaussians.gaussians)

    def saved(self, graph: ScoredGraph | None) -> SavedMap:
        """The house as it is known now, to be written to a file before the next frame."""
        self._map_waiting()
        gaussians = self.map.gaussians.gaussians
        return SavedMap(gaussians, self.map.regions, self._settings.map, self._floor, graph, self.places)

    def restore(self, saved: SavedMap) -> None:
        """Know the house as it was saved, on trial. Raises `VlnError`, and changes nothing, if the settings bar it."""
        saved.check_fits(self._settings.models.encoder, self._settings.map.max_gaussians)
        self.reset()
        self.map.restore(saved.gaussians, deepcopy(saved.regions))
        self.places = saved.places
        if saved.floor:
            self._floor = FloorGrid(saved.floor.cell_m)
            self._floor.unpack(*saved.floor.packed())
        self._trial = MapTrial(self.map.holding(saved.gaussians), saved.floor)

    def see(self, frame: Frame, base: Pose | None = None) -> bool:
        """Map a frame if it is a keyframe, and say whether it was. With the base's pose, also mark the free floor."""
        if not self.map.wants(frame):
            return False
        frame = self.map.trusted(frame)
        for each in self._tried(frame, base):
            self._take(*each)
        return True

    def correct(self, before: Pose, after: Pose) -> Correction | None:
        """Follow a correction of the base's pose, and say how the map has moved. None if drift cannot explain it."""
        self._map_waiting()
        if not (closed := self.loops.close(before, after, self._floor, self.places)):
            return None
        correction, self.places = closed
        motion = after.matrix() @ np.linalg.inv(before.matrix())
        self._here = [_Keyframe(each.frame.moved(motion), each.feature) for each in self._here]
        held = ((frame.moved(motion), base and Pose.from_matrix(motion @ base.matrix())) for frame, base in self._held)
        self._held = deque(held, _TRIAL_KEYFRAMES)
        if self.floor_z is not None:
            self.floor_z += after.z - before.z
        return correction

    def observe(
        self,
        episode: int,
        step: int,
        pose: Pose,
        place: str = "",
        candidates: Sequence[Candidate] = (),
        off_limits: OffLimits | None = None,
        with_value_map: bool = True,
        to_examine: Sequence[Box] = (),
        with_panorama: bool = False,
    ) -> World:
        """Say what is known from here. A graph world supplies `place` and `candidates`, and needs no floor."""
        if not self._here:
            raise VlnError("no camera frame has been mapped yet")
        pose = _rounded(pose if self.floor_z is None else replace(pose, z=self.floor_z))
        limits, value_map = self._settings.perception, np.zeros((0, VALUE_COLUMNS), np.float32)
        self._map_waiting(with_views=True)  # First, or a frame from before this instruction would count as new.
        if not place and episode != self._episode:
            self._episode = episode
            self.map.renew()
        self.loops.note_step(pose)
        views = tuple(keyframe.view for keyframe in self._here)
        if with_value_map:
            value_map = self.map.gaussians.value_map(pose.position, limits.value_map_radius_m, limits.value_map_rows)
        if place:
            graph, instances = self._viewpoints.visit(place, pose.position, candidates), self._instances_near(pose)
        else:
            graph, instances = self._on_the_floor(pose, off_limits)
        eye_m = round(float(self._here[-1].position[2]) - pose.z, 6)
        panorama, eye = None, pose.position + np.array([0, 0, eye_m])
        if with_panorama:
            panorama = self.map.gaussians.uncertainty_panorama(eye, limits.panorama_width_px)
        known = episode, step, pose, views, graph, tuple(instances), value_map, tuple(candidates), eye_m, self.places
        return World(*known, close_ups=tuple(self.map.close_ups(to_examine)), uncertainty_panorama=panorama)

    def drops(self) -> Array:
        """[N, 2] the centres of the floor's cells that lie over a drop."""
        return self._floor.drops()

    def pictures(self) -> Pictures:
        """The latest views from here, turning clockwise from the oldest, with the map's uncertainty in each."""
        here, gaussians = [each.frame.shrunk(_PICTURE_PIXELS) for each in self._here], self.map.gaussians
        shown = [each for each in here if each.camera.height == here[-1].camera.height][-_MAX_PICTURES:]
        first_rad = viewing_direction(shown[0].camera_to_world)[0]
        shown.sort(key=lambda each: (first_rad - viewing_direction(each.camera_to_world)[0]) % math.tau)
        renders = [gaussians.render(each.camera, each.camera_to_world) for each in shown]
        empty = np.hstack([render.depth_m for render in renders]) <= 0
        images = [
            np.where(empty, np.nan, gaussians.normalised(kind, np.hstack([getattr(each, kind) for each in renders])))
            for kind in KINDS
        ]
        return Pictures(np.hstack([each.rgb for each in shown]), *(image.astype(np.float32) for image in images))

    def _tried(self, frame: Frame, base: Pose | None) -> list[tuple[Frame, Pose | None]]:
        """Weigh a restored map against a keyframe, and say what to map: that one, or all that a fresh map needs."""
        if self._trial:
            self._trial.weigh(frame)
            self._held.append((frame, base))
            if misfit := self._trial.misfit():
                held = list(self._held)
                self.reset()
                self.misfit = misfit
                return held
            if self._trial.has_passed():
                self._trial = None
                self._held.clear()
        return [(frame, base)]

    def _take(self, frame: Frame, base: Pose | None) -> None:
        """A robot's keyframe is mapped at once. A graph world's come all together, and wait to be mapped so."""
        new = _Keyframe(frame)
        if self._waiting and math.dist(self._waiting[0].position, new.position) >= _SAME_PLACE_M:
            self._map_waiting()
        self._here = [*(old for old in self._here if _complements(old, new)), new]
        self._waiting.append(new)
        self.map.note(frame)
        if base:
            self.loops.note_keyframe(frame, base)
        if base or len(self._waiting) >= _BATCH:
            self._map_waiting()
        if base:
            self._mark_floor(_rounded(base))

    def _map_waiting(self, with_views: bool = False) -> None:
        """`with_views`, all the keyframes from here are embedded, even if that means mapping some again."""
        wanted = [each for each in self._here if each.feature is None] if with_views else []
        batch, self._waiting = [*(each for each in wanted if each not in self._waiting), *self._waiting], []
        if batch:
            features = self.map.add_trusted([each.frame for each in batch], list(map(batch.index, wanted)))
            for keyframe, feature in zip(batch, features, strict=True):
                if feature is not None:
                    keyframe.frame, keyframe.feature = keyframe.frame.shrunk(_PICTURE_PIXELS), feature

    def _on_the_floor(self, pose: Pose, off_limits: OffLimits | None) -> tuple[NavigationGraph, list[Instance]]:
        """The graph and the instances take about as long as each other, mostly in compiled code, so they overlap."""
        every = self.map.gaussians.gaussians
        with ThreadPoolExecutor(1) as beside:
            instances = beside.submit(self._instances_near, pose, self._here[-1].frame)
            floor = ReachableFloor(self._floor, pose, self._clearance_m, off_limits)
            return self._graph_over(floor, pose, every), _in_rooms(instances.result(), floor)

    def _graph_over(self, floor: ReachableFloor, pose: Pose, every: Gaussians) -> NavigationGraph:
        low = np.flatnonzero(every.means[:, 2] < pose.z + self._settings.robot.height_m)
        uncertainty = self.map.gaussians.normalised("geometric", every.geometric[low])
        return floor_graph(floor, every.means[low, :2], uncertainty, self._settings.perception.waypoint_reach_m)

    def _blank_floor(self) -> FloorGrid:
        return FloorGrid(self._settings.perception.floor_cell_m)

    def _mark_floor(self, base: Pose) -> None:
        settings, before_m, keyframes = self._settings, self._floor_height.below_base_m, self._here[-1:]
        self._floor_height.add(keyframes[0].frame, base.z)
        below_m = self._floor_height.below_base_m
        if before_m is not None and below_m is not None and abs(below_m - before_m) > 2 * settings.robot.step_m:
            self._floor, keyframes = self._blank_floor(), self._here  # Another level was taken for the floor.
        self.floor_z = base.z - (below_m or 0.0)
        for frame in (each.frame for each in keyframes if each.frame.depth_m.any()):
            view = FloorView(frame, self.floor_z, self._floor.cell_m, settings.robot, settings.perception)
            self._floor.add(view, base.xy, self._clearance_m, (self.loops.newest, self.loops.trail.visit))

    def _instances_near(self, pose: Pose, latest: Frame | None = None) -> list[Instance]:
        objects = self.map.instances((pose, latest) if latest else None)
        if self.floor_z is not None:  # What stands on the storey below is not reached from the balcony.
            objects = [each for each in objects if each.position[2] + each.size_m[2] / 2 > self.floor_z - _BELOW_M]
        return most_useful(objects, pose.xy, self._settings.perception.max_objects)


def _in_rooms(instances: Sequence[Instance], floor: ReachableFloor) -> list[Instance]:
    fronts = np.reshape([each.front for each in instances], (-1, 3))
    return [replace(each, room=room) for each, room in zip(instances, floor.rooms_at(fronts).tolist(), strict=True)]


def _rounded(pose: Pose) -> Pose:
    """So that its passage through quaternions or TF changes no result."""
    return Pose(*(round(value, 6) + 0.0 for value in (pose.x, pose.y, pose.yaw, pose.z)))


def _complements(old: _Keyframe, new: _Keyframe) -> bool:
    """Whether an earlier keyframe is from the same place as a new one, and faces another way."""
    heading_rad, elevation_rad = np.subtract(old.direction_rad, new.direction_rad)
    turn_rad = math.hypot(wrap_angle(heading_rad), elevation_rad)
    return math.dist(old.position, new.position) < _SAME_PLACE_M and turn_rad > new.frame.camera.horizontal_fov_rad / 3
