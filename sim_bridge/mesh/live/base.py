"""A differential drive, with limits of speed and acceleration."""

import math
from typing import NamedTuple

import numpy as np

from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.settings import SimSettings

_COMMAND_TIMEOUT_S = 0.5
_STEP_M = 0.04  # Under a cell of the floor, so that a late tick cannot carry the base through a wall.


class Velocity(NamedTuple):
    """Forward, and anticlockwise."""

    linear_m_s: float = 0.0
    angular_rad_s: float = 0.0


class Base:
    """Like a real one, it brakes when the commands cease."""

    def __init__(self, robot: SimulatedRobot, sim: SimSettings) -> None:
        self._robot = robot
        self._top = np.array([sim.max_speed_m_s, sim.max_turn_rad_s])
        self._acceleration = np.array([sim.acceleration_m_s2, sim.turn_acceleration_rad_s2])
        self.velocity = self._wanted = Velocity()
        self._command_age_s = 0.0

    def command(self, velocity: Velocity) -> None:
        self._wanted = velocity if np.isfinite(velocity).all() else Velocity()
        self._command_age_s = 0.0

    def advance(self, duration_s: float) -> None:
        count = max(math.ceil(duration_s * self._top[0] / _STEP_M), 1)
        for step_s in [duration_s / count] * count:
            wanted = self._wanted if self._command_age_s < _COMMAND_TIMEOUT_S else Velocity()
            change = np.clip(wanted, -self._top, self._top) - self.velocity
            most = self._acceleration * step_s
            linear_m_s, angular_rad_s = (self.velocity + np.clip(change, -most, most)).tolist()
            has_moved = self._robot.roll(linear_m_s * step_s, angular_rad_s * step_s, step_s)
            self.velocity = Velocity(linear_m_s if has_moved else 0.0, angular_rad_s)
            self._command_age_s += step_s
