"""A scene and its true floor, as changes leave them. This is ground truth: the agent never sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, reduce

import numpy as np
import trimesh

from sim_bridge.mesh.changes.script import Change
from sim_bridge.mesh.floor import Floor
from sim_bridge.mesh.planner import Planner
from sim_bridge.mesh.scenes.parts import Part
from sim_bridge.mesh.scenes.scene import Scene
from vln_ros.core.errors import VlnError
from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array
from vln_ros.core.settings import RobotSettings

_WALKER_M = 0.4
_FLOOR_M = 0.01  # What faces up and lies no higher is the floor itself.
_SHADES = np.array([0.9, 0.8, 1.0])  # Of a box's faces, by their axis.


class Building:
    """`floor` is that of the unchanged scene. `state` gives the `State` under a tuple of changes that hold."""

    def __init__(self, scene: Scene, robot: RobotSettings, floor_z: float) -> None:
        self.scene, self.robot, self.floor_z = scene, robot, floor_z
        self.floor = Floor.of_scene(scene, robot, floor_z)
        self.state = lru_cache(4)(lambda changes: State(self, changes))

    def at(self, changes: Sequence[Change], time_s: float) -> "State":
        return self.state(tuple(each for each in changes if each.holds(time_s) and not each.walk))

    def ever_free(self, changes: Sequence[Change]) -> Floor:
        """The floor that is free at some time. Raises `VlnError` for a change that cannot be made."""
        for change in changes:
            self._check_inside(change)
        times_s = sorted({0.0, *(time_s or 0.0 for each in changes for time_s in (each.from_s, each.until_s))})
        blocked = reduce(np.logical_and, (self.at(changes, time_s).floor.blocked for time_s in times_s))
        return replace(self.floor, blocked=blocked)

    def _check_inside(self, change: Change) -> None:
        """A script in other units or axes would otherwise change nothing, and say nothing."""
        low, high = self.scene.bounds[:, :2]
        corners = np.sort(np.add(change.points, change.by or 0), axis=0)
        if (corners[1] < low).any() or (corners[0] > high).any():
            spans = f"x from {low[0]:.1f} to {high[0]:.1f} m, and y from {low[1]:.1f} to {high[1]:.1f} m"
            raise VlnError(f"the change {change.place} ends up outside the scene, which has {spans}")


class State:
    """The building while some changes hold. Added boxes are drawn over the scene, which is slow to build anew."""

    def __init__(self, building: Building, changes: tuple[Change, ...]) -> None:
        self._building, self.changes = building, changes

    @cached_property
    def scene(self) -> Scene:
        if any(each.add for each in self.changes):  # So a door that closes keeps the scene that there is.
            return self._building.state(tuple(each for each in self.changes if not each.add)).scene
        return Scene(self._parts) if self.changes else self._building.scene

    @cached_property
    def floor(self) -> Floor:
        building = self._building
        if not self.changes:
            return building.floor
        # A box is cut off below the robot's top, where its lid then makes it solid.
        top = np.inf, np.inf, building.floor_z + building.robot.height_m - _FLOOR_M
        added = [np.minimum(_box(each, building.floor_z), top) for each in self.changes if each.add]
        boxes = [trimesh.creation.box(bounds=each) for each in added]
        triangles = [*(part.vertices[part.faces] for part in self._parts), *(box.triangles for box in boxes)]
        return building.floor.among(np.concatenate(triangles), building.robot, building.floor_z)

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.floor, self._building.robot.radius_m)

    def has_room_at(self, points: Array) -> Array:
        """[...] whether the base fits at each of [..., 2] points."""
        return self.planner.areas[self.floor.cells(points)] > 0

    def with_boxes(self, frame: Frame, changes: Sequence[Change], time_s: float) -> Frame:
        """A frame of `scene` at its true pose, with the added boxes and whoever is walking at that time."""
        walking = [each for each in changes if each.walk and each.holds(time_s)]
        for change in [each for each in self.changes if each.add] + walking:
            frame = _drawn(frame, _box(change, self._building.floor_z, time_s), change.colour)
        return frame

    @cached_property
    def _parts(self) -> Sequence[Part]:
        parts, floor_z = self._building.scene.parts, self._building.floor_z
        for change in (each for each in self.changes if not each.add):
            inside = [_is_inside(part.vertices[part.faces], _box(change, floor_z)) for part in parts]
            heights_m = (part.vertices[part.faces[each], 2] for part, each in zip(parts, inside, strict=True))
            if not any((each > floor_z + _FLOOR_M).any() for each in heights_m):
                raise VlnError(f"nothing lies wholly in the box {change.place}, {change.height_m:g} m high")
            parts = [each for part, chosen in zip(parts, inside, strict=True) for each in _split(part, chosen, change)]
        return parts


def _box(change: Change, floor_z: float, time_s: float = 0.0) -> Array:
    """[2, 3] its lowest and highest coordinates."""
    corners = np.array(change.points)
    if change.walk and change.until_s:
        share = (time_s - change.from_s) / (change.until_s - change.from_s)
        corners = corners[0] + share * (corners[1] - corners[0]) + np.array([[-0.5], [0.5]]) * _WALKER_M
    return np.column_stack([np.sort(corners, axis=0), (floor_z, floor_z + change.height_m)])


def _is_inside(triangles: Array, box: Array) -> Array:
    """[F] whether each of [F, 3, 3] triangles lies wholly in a box, and is no part of the floor."""
    is_within = ((triangles >= box[0] - _FLOOR_M) & (triangles <= box[1] + _FLOOR_M)).all(axis=(1, 2))
    faces_up = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 2] > 0
    return is_within & ~(faces_up & (triangles[..., 2].max(axis=1) <= box[0, 2] + _FLOOR_M))


def _split(part: Part, is_chosen: Array, change: Change) -> Iterator[Part]:
    if not is_chosen.all():
        yield replace(part, faces=part.faces[~is_chosen])
    if change.by and is_chosen.any():
        yield replace(part, vertices=part.vertices + np.append(change.by, 0), faces=part.faces[is_chosen])


def _drawn(frame: Frame, box: Array, colour: Sequence[float]) -> Frame:
    """A ray enters a box where it has passed the nearer face along all three axes."""
    rays = frame.camera.rays() @ frame.camera_to_world[:3, :3].T
    depths_m = (box - frame.camera_to_world[:3, 3])[:, None, None] / np.where(rays == 0, 1e-12, rays)
    entry_m, exit_m = depths_m.min(axis=0).max(axis=-1), depths_m.max(axis=0).min(axis=-1)
    shows = (entry_m > 0) & (entry_m < exit_m) & ((entry_m < frame.depth_m) | (frame.depth_m == 0))
    rgb = (_SHADES[depths_m.min(axis=0).argmax(axis=-1), None] * colour).astype(np.uint8)
    depth_m = np.where(shows, entry_m, frame.depth_m).astype(np.float32)
    return replace(frame, rgb=np.where(shows[..., None], rgb, frame.rgb), depth_m=depth_m)
