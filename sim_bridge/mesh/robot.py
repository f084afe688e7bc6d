"""A round base with one RGB-D camera, which drives and spins as Nav2's actions do."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sim_bridge.mesh.changes.building import Building, State
from sim_bridge.mesh.changes.script import Change
from sim_bridge.mesh.faults import Noise, Panes, carried
from sim_bridge.mesh.floor import Floor
from sim_bridge.mesh.planner import Unreachable, distances_along
from sim_bridge.mesh.scenes.scene import Scene
from sim_bridge.mesh.track import STANDING_M_S, Track
from sim_bridge.settings import SimSettings
from vln_ros.core.errors import VlnError
from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, Pinhole, Pose, camera_pose, wrap_angle
from vln_ros.core.settings import RobotSettings

__all__ = ["ON_THE_SPOT_RAD", "SimulatedRobot", "Unreachable"]

ON_THE_SPOT_RAD = math.pi / 4
"""A base turns on the spot to a way that lies farther aside than this, and drives a curve to any other."""

_EXPOSURE_S = 0.1
_LAST_STRETCH_M = 1.0


class SimulatedRobot:
    """The same calls since `place` always give the same frames. Call `place` first.

    Attributes:
        pose: Where the robot believes that it is. Frames and goals are in the same, possibly drifting, coordinates.
        true_pose: Where it is. This is ground truth, like `track`, `building` and its unchanged `floor`.
        track: Since `place`, in steps of at most 5 cm.
        time_s: Simulated time. It only ever rises, and no two frames share a stamp.
        camera_to_base: [4, 4].
    """

    def __init__(self, scene: Scene, robot: RobotSettings, sim: SimSettings) -> None:
        self._radius_m, self._sim = robot.radius_m, sim
        self.building = Building(scene, robot, sim.floor_height_m)
        self.floor, self._state = self.building.floor, self.building.state(())
        self._changes: Sequence[Change] = ()
        self.camera = Pinhole.from_fov(sim.image_width_px, sim.image_height_px, math.radians(sim.camera_fov_deg))
        self.camera_to_base = camera_pose(np.array([0, 0, sim.camera_height_m]), 0, math.radians(sim.camera_pitch_deg))
        self.pose = self.true_pose = Pose(0.0, 0.0, 0.0, sim.floor_height_m)
        self._panes, self._noise = Panes(scene, sim.faults), Noise(sim.faults, self.pose)
        self.time_s = self._episode_s = 0.0
        self.track = Track()

    @property
    def floor_now(self) -> Floor:
        """With the changes that hold."""
        return self._state.floor

    def place(self, pose: Pose, changes: Sequence[Change] = ()) -> None:
        """Put the robot down, clearing its track and its drift. The times of the changes count from now."""
        self.check_start(pose, changes)
        self._changes, self._episode_s = changes, 0.0
        self._take_up(self.building.at(changes, 0.0))
        self.pose = self.true_pose = Pose(pose.x, pose.y, wrap_angle(pose.yaw), self._sim.floor_height_m)
        self._noise = Noise(self._sim.faults, pose)
        self.track = Track()
        self.track.add(pose.xy, self.time_s)

    def check_start(self, pose: Pose, changes: Sequence[Change] = ()) -> None:
        """Raise `VlnError` if the robot cannot be put down here, or if one of the changes cannot be made."""
        self.building.ever_free(changes)
        subject = f"the start ({pose.x:g}, {pose.y:g})"
        if not np.isfinite([pose.x, pose.y, pose.yaw]).all():
            raise VlnError(f"{subject}, yaw {pose.yaw:g}, is not finite")
        state, cell = self.building.at(changes, 0.0), self.floor.cells(pose.xy)
        if state.floor.blocked[cell] or self._is_walled_in(pose, state):
            raise VlnError(f"{subject} is inside a wall or another obstacle")
        if not self.floor.ground[cell]:
            cause = f"there is nothing to stand on at z = {self.pose.z:g} m"
            raise VlnError(f"{subject} is off the floor: {cause}; check sim.obj_up and sim.floor_height_m")
        if not state.planner.areas[cell]:
            raise VlnError(
                f"{subject} puts the robot inside a wall or obstacle, or over the floor's edge: "
                f"it has {state.floor.clearance_m[cell]:.2f} m of room, and its radius is {self._radius_m:g} m"
            )

    def capture(self) -> Frame:
        """Stand for an exposure, and look."""
        self._wait(_EXPOSURE_S)
        return self.look()

    def look(self) -> Frame:
        """What the camera sees now."""
        camera_to_world = self.true_pose.matrix() @ self.camera_to_base
        images = self._state.scene.render(self.camera, camera_to_world)
        frame = self._panes.deceive(Frame(self.time_s, *images, self.camera, camera_to_world))
        frame = self._noise.spoil(self._state.with_boxes(frame, self._changes, self._episode_s))
        return replace(frame, camera_to_world=self.pose.matrix() @ self.camera_to_base)

    def fits_at(self, points: Array) -> Array:
        """[...] whether the base has room at each of [..., 2] true points."""
        return self._state.has_room_at(points)

    def plan(self, goal: Pose) -> Array:
        """[N, 2] true points that lead to a goal. Raises `Unreachable`."""
        if not self.track:
            raise VlnError("the robot has not been placed in the scene")
        if not np.isfinite([goal.x, goal.y, goal.yaw]).all():
            raise Unreachable("the goal is not finite")
        end = carried(goal, self.pose, self.true_pose).xy
        return self._state.planner.plan(self.true_pose.xy, end, self._sim.goal_tolerance_m)

    def roll(self, forward_m: float, turn_rad: float, duration_s: float) -> bool:
        """Drive a short arc, sliding along what the base touches. Returns False if that stops it."""
        here, yaw = self.true_pose.xy, self.true_pose.yaw + turn_rad / 2
        ends = here + forward_m * np.array([math.cos(yaw), math.sin(yaw)]) * np.array([(1, 1), (1, 0), (0, 1)])
        clearance_m = self.floor_now.clearance_m
        # Clearance is known to half a cell.
        least_m = min(self._radius_m - self.floor.resolution_m / 2, clearance_m[self.floor.cells(here)])
        free = ends[clearance_m[self.floor.cells(ends)] >= least_m]
        end = max(free, key=lambda each: math.dist(each, here), default=here)
        is_on_the_spot = math.dist(here, end) < STANDING_M_S * duration_s
        self._shift(turn_rad, end)
        self._wait(duration_s, turn_rad if is_on_the_spot else 0.0)
        return len(free) > 0

    def navigate(self, goal: Pose) -> Iterator[Frame]:
        """Plan now, raising `Unreachable`; then drive as the frames are taken. The last is at the goal's yaw."""
        # Over ROS the yaw passes through a quaternion, whose rounding must not change the run.
        return self._drive(self.plan(goal), round(wrap_angle(goal.yaw), 6))

    def spin(self, yaw_rad: float) -> Iterator[Frame]:
        """Turn anticlockwise on the spot by an angle, and take one frame."""
        if not math.isfinite(yaw_rad):
            raise Unreachable("the angle is not finite")
        return self._turn_and_look(float(np.float32(yaw_rad)))  # As precise as Nav2's Spin carries it.

    def _drive(self, path: Array, final_yaw: float) -> Iterator[Frame]:
        along_m = distances_along(path)
        next_frame_m, planned_in = self._sim.frame_spacing_m, self._state
        for index in range(1, len(path)):
            if self._state is not planned_in and not self._state.has_room_at(path[index]):
                yield self.capture()
                raise Unreachable("the way has closed")
            dx, dy = path[index] - path[index - 1]
            self._move(wrap_angle(math.atan2(dy, dx) - self.true_pose.yaw), path[index])
            if next_frame_m <= along_m[index] <= along_m[-1] - _LAST_STRETCH_M:
                next_frame_m += self._sim.frame_spacing_m
                yield self.capture()
        yield from self._turn_and_look(wrap_angle(final_yaw - self.pose.yaw))

    def _turn_and_look(self, turn_rad: float) -> Iterator[Frame]:
        self._move(turn_rad, self.true_pose.xy)
        yield self.capture()

    def _move(self, turn_rad: float, end: Array) -> None:
        """Turn on the spot, then go straight to a true [2] position."""
        start, turning_s = self.true_pose.xy, abs(turn_rad) / self._sim.max_turn_rad_s
        driving_s = math.dist(start, end) / self._sim.max_speed_m_s
        if abs(turn_rad) > ON_THE_SPOT_RAD or not driving_s:
            self.track.add(start, self.time_s + turning_s, turn_rad)
        self._shift(turn_rad, end)
        self._wait(turning_s + driving_s)

    def _shift(self, turn_rad: float, end: Array) -> None:
        before = self.true_pose
        self.true_pose = Pose(float(end[0]), float(end[1]), wrap_angle(before.yaw + turn_rad), before.z)
        self.pose = self._noise.reckon(self.pose, before, self.true_pose, turn_rad)

    def _wait(self, duration_s: float, turned_rad: float = 0.0) -> None:
        """The building changes meanwhile, though not while that would put something where the robot stands."""
        self.time_s += duration_s
        self._episode_s += duration_s
        self.track.add(self.true_pose.xy, self.time_s, turned_rad)
        due = self.building.at(self._changes, self._episode_s)
        if due.changes != self._state.changes and due.has_room_at(self.true_pose.xy):
            self._take_up(due)

    def _take_up(self, state: State) -> None:
        if state.scene is not self._state.scene:
            self._panes = Panes(state.scene, self._sim.faults)
        self._state = state

    def _is_walled_in(self, pose: Pose, state: State) -> bool:
        """A mesh is hollow, so a thick wall has free floor inside it, from which only back faces are in sight."""
        areas = state.planner.areas
        if areas[self.floor.cells(pose.xy)] == np.bincount(areas[areas > 0]).argmax():
            return False
        angles = np.arange(16) * math.tau / 16 + 0.1
        directions = np.column_stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)])
        faces = state.scene.cast(np.array([pose.x, pose.y, self.pose.z + 0.2]), directions).face
        return bool(np.mean((faces >= 0) & ((state.scene.normals[faces] * directions).sum(axis=1) > 0)) > 0.75)
