"""What steers the base in Nav2's place: pure pursuit of a path, and a spin. They know the true pose and floor."""

import math
from typing import Protocol

import numpy as np

from sim_bridge.mesh.live.base import Velocity
from sim_bridge.mesh.planner import distances_along
from sim_bridge.mesh.robot import ON_THE_SPOT_RAD, SimulatedRobot
from sim_bridge.settings import SimSettings
from vln_ros.core.geometry import Array, Pose, wrap_angle

_LOOKAHEAD_M = 0.6
_THERE_M, _FACING_RAD, _EXACT_RAD = 0.1, 0.1, 0.02
_BRAKING_SHARE = 0.5  # Of the base's acceleration, which leaves some for a late tick.
_CREEP_M_S = 0.1


class Pilot(Protocol):
    def steer(self) -> Velocity | None:
        """None once it has finished."""
        ...


class Spinner:
    def __init__(self, robot: SimulatedRobot, sim: SimSettings, turn_rad: float) -> None:
        self._robot, self._sim = robot, sim
        self._left_rad, self._yaw = turn_rad, robot.true_pose.yaw

    def steer(self) -> Velocity | None:
        self._left_rad -= wrap_angle(self._robot.true_pose.yaw - self._yaw)
        self._yaw = self._robot.true_pose.yaw
        return _turning(self._left_rad, self._sim) if abs(self._left_rad) > _EXACT_RAD else None


class Pursuer:
    """As Nav2's Regulated Pure Pursuit does, it turns on the spot to a path that lies over 45 degrees aside.

    Attributes:
        left_m: How much of the path is still to be driven.
    """

    def __init__(self, robot: SimulatedRobot, sim: SimSettings, path: Array, final_yaw: float) -> None:
        self._robot, self._sim, self._path, self._final_yaw = robot, sim, path, final_yaw
        self._along_m, self._index = distances_along(path), 0
        self.left_m, self._is_there = float(self._along_m[-1]), False

    def steer(self) -> Velocity | None:
        pose, sim = self._robot.true_pose, self._sim
        ahead = self._within_m(2 * _LOOKAHEAD_M)
        self._index += int(np.linalg.norm(ahead - pose.xy, axis=1).argmin())
        self.left_m = max(float(self._along_m[-1] - self._along_m[self._index]), math.dist(self._path[-1], pose.xy))
        self._is_there |= self.left_m < _THERE_M
        if self._is_there:
            turn_rad = wrap_angle(self._final_yaw - self._robot.pose.yaw)
            return _turning(turn_rad, sim) if abs(turn_rad) > _FACING_RAD else None
        carrot = self._carrot(pose)
        turn_rad = pose.turn_to(carrot)
        if abs(turn_rad) > ON_THE_SPOT_RAD or (abs(turn_rad) > _FACING_RAD and not self._has_room_ahead(pose)):
            return _turning(turn_rad, sim)
        curvature = 2 * math.sin(turn_rad) / max(math.dist(carrot, pose.xy), _THERE_M)
        braking_m_s = math.sqrt(2 * _BRAKING_SHARE * sim.acceleration_m_s2 * max(self.left_m - _THERE_M, 0))
        speed_m_s = min(sim.max_speed_m_s, max(braking_m_s, _CREEP_M_S), sim.max_turn_rad_s / max(abs(curvature), 1e-9))
        return Velocity(speed_m_s, speed_m_s * curvature)

    def _within_m(self, distance_m: float) -> Array:
        """[N, 2] the path from the robot on."""
        end = np.searchsorted(self._along_m, self._along_m[self._index] + distance_m, "right")
        return self._path[self._index : end]

    def _carrot(self, pose: Pose) -> Array:
        """The farthest point within the lookahead to which the base fits in a straight line, so no corner is cut."""
        ahead = self._within_m(_LOOKAHEAD_M)
        lines = pose.xy + np.linspace(0.2, 1, 12)[:, None] * (ahead - pose.xy)[:, None]
        return ahead[np.flatnonzero(self._robot.fits_at(lines).all(axis=1)).max(initial=min(2, len(ahead) - 1))]

    def _has_room_ahead(self, pose: Pose) -> bool:
        return bool(self._robot.fits_at(pose.xy + _THERE_M * np.array([math.cos(pose.yaw), math.sin(pose.yaw)])))


def _turning(turn_rad: float, sim: SimSettings) -> Velocity:
    braking_rad_s = math.sqrt(2 * _BRAKING_SHARE * sim.turn_acceleration_rad_s2 * abs(turn_rad))
    return Velocity(0.0, math.copysign(min(sim.max_turn_rad_s, braking_rad_s), turn_rad))
