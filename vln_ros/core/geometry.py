"""Poses and the pinhole camera.

Metres and radians; z up, x forward, yaw counter-clockwise. Cameras use optical axes: x right, y down, z forward.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Angle = TypeVar("Angle", float, Array)


def wrap_angle(angle_rad: Angle) -> Angle:
    """The same direction, in [-pi, pi)."""
    return (angle_rad + math.pi) % math.tau - math.pi


def unit(vectors: Array) -> Array:
    """[..., C] of length 1, or 0."""
    return np.asarray(vectors / np.maximum(np.sqrt(np.einsum("...c,...c", vectors, vectors)), 1e-20)[..., None])


def transform_points(transform: Array, points: Array) -> Array:
    """Apply a [4, 4] rigid transform to [..., 3] points."""
    return points @ transform[:3, :3].T + transform[:3, 3]


def camera_pose(position: Array, heading_rad: float, elevation_rad: float = 0.0) -> Array:
    """The [4, 4] camera-to-world transform of an upright camera at [3] `position`. Elevation is positive upwards."""
    level = math.cos(elevation_rad)
    forward = np.array([level * math.cos(heading_rad), level * math.sin(heading_rad), math.sin(elevation_rad)])
    right = np.array([math.sin(heading_rad), -math.cos(heading_rad), 0.0])
    transform = np.eye(4)
    transform[:3] = np.column_stack([right, np.cross(forward, right), forward, position])
    return transform


def viewing_direction(camera_to_world: Array) -> tuple[float, float]:
    """The heading and elevation of a camera's optical axis."""
    x, y, z = camera_to_world[:3, 2]
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


@dataclass(frozen=True)
class Pose:
    """Where the robot's base stands. `z` is the height of the floor under it."""

    x: float
    y: float
    yaw: float = 0.0
    z: float = 0.0

    @classmethod
    def from_matrix(cls, base_to_world: Array) -> Pose:
        """Drop the roll and pitch of a [4, 4] transform."""
        x, y, z = base_to_world[:3, 3].tolist()
        return cls(x, y, math.atan2(base_to_world[1, 0], base_to_world[0, 0]), z)

    @property
    def xy(self) -> Array:
        return np.array([self.x, self.y])

    @property
    def position(self) -> Array:
        return np.array([self.x, self.y, self.z])

    def turn_to(self, point: Array) -> float:
        """The shortest turn, in radians, after which it faces a [2] or [3] point."""
        dx, dy = point[:2] - self.xy
        return wrap_angle(math.atan2(dy, dx) - self.yaw)

    def matrix(self) -> Array:
        """The [4, 4] base-to-world transform."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([[cos, -sin, 0, self.x], [sin, cos, 0, self.y], [0, 0, 1, self.z], [0, 0, 0, 1]])


@dataclass(frozen=True)
class Pinhole:
    """An undistorted camera. As in ROS, pixel centres lie on integers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal_fov_rad: float) -> Pinhole:
        """A centred camera with square pixels."""
        focal = width / 2 / math.tan(horizontal_fov_rad / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def horizontal_fov_rad(self) -> float:
        return math.atan2(self.cx + 0.5, self.fx) + math.atan2(self.width - 0.5 - self.cx, self.fx)

    def resized(self, width: int, height: int) -> Pinhole:
        """The same field of view at another resolution."""
        sx, sy = width / self.width, height / self.height
        return Pinhole(
            width, height, self.fx * sx, self.fy * sy, (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        )

    def rays(self) -> Array:
        """[H, W, 3] float32 directions through the pixel centres, scaled to z = 1."""
        x, y = np.meshgrid((np.arange(self.width) - self.cx) / self.fx, (np.arange(self.height) - self.cy) / self.fy)
        return np.stack([x, y, np.ones_like(x)], axis=-1).astype(np.float32)

    def project(self, points: Array) -> Array:
        """[..., 2] column and row of [..., 3] points that lie in front of the camera, in its optical frame."""
        return points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)
