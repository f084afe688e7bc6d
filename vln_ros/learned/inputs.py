"""From a `World` to the networks' inputs, the same for a benchmark's 36 views and a robot's few.

DUET's angles are Matterport's: a heading is 0 along +y and grows clockwise.
"""

from __future__ import annotations

import math

import numpy as np
import torch
from torch import Tensor

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array, wrap_angle
from vln_ros.core.types import PANORAMA_YAW_RAD, World
from vln_ros.learned.networks.batches import Panorama, Tokens
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.settings import LearnedSettings

VIEW_STEP_RAD = math.pi / 6
_TURNS_RAD = np.arange(36) % 12 * VIEW_STEP_RAD
_ELEVATIONS_RAD = (np.arange(36) // 12 - 1) * VIEW_STEP_RAD
_TIE_RAD = 1e-5

_FOCAL_PX = 240 / math.tan(math.pi / 6)  # Of the camera in which the benchmarks' boxes were drawn.
_OBJECT_RANGE_M, _ROBOT_OBJECTS = 3.0, 20  # As REVERIE offers them, and as many as DUET trains with.
_NEAREST_M = 0.25

_MAP_EXTENT_M, _TYPICAL_SCALE_M = 5.0, 0.03
_UNCERTAINTY_UNITS = np.array([0.0025, 0.0025, 1.0])  # The Gaussian map paper's priors, and one nat.


def batch_of_one(array: Array) -> Tensor:
    return torch.from_numpy(np.array(array, np.float32)[None])


def bearings(offsets: Array, yaw_rad: float) -> tuple[Array, Array]:
    """How far clockwise from a yaw, and how far above the level, each of [N, 3] offsets points."""
    x, y, z = offsets.T
    return np.arctan2(x, y) - (math.pi / 2 - yaw_rad), np.arctan2(z, np.hypot(x, y))


def locations(turns_rad: Array, elevations_rad: Array, extents: Array | float = 1.0) -> Array:
    """[N, 7] from N directions and their [N, 3] sizes or distances."""
    angles = [np.sin(turns_rad), np.cos(turns_rad), np.sin(elevations_rad), np.cos(elevations_rad)]
    return np.column_stack([*angles, np.broadcast_to(extents, (len(turns_rad), 3))])


def pool_panorama(panorama: Array, yaw_rad: float) -> Array:
    """A `World.uncertainty_panorama` by DUET's directions, for an agent that faces a yaw.

    A direction is the 30 by 30 degrees round its centre. A pixel counts by the solid angle that it has in there.

    Returns:
        [36, 4] each uncertainty's mean over the part that the map fills, and then the share that it leaves empty.
    """
    height, width = panorama.shape[1:]
    half_rad, pixel_rad = VIEW_STEP_RAD / 2, math.tau / width
    turns_rad = yaw_rad - PANORAMA_YAW_RAD + (np.arange(width) + 0.5) * pixel_rad - math.pi
    apart_rad = abs(wrap_angle(turns_rad - _TURNS_RAD[:12, None]))
    columns = (half_rad + pixel_rad / 2 - apart_rad).clip(0, pixel_rad)
    edges_rad, levels_rad = np.linspace(math.pi / 2, -math.pi / 2, height + 1), _ELEVATIONS_RAD[::12, None]
    rows = -np.diff(np.sin(edges_rad.clip(levels_rad - half_rad, levels_rad + half_rad)))
    empty = np.isnan(panorama).any(axis=0)
    layers = np.stack([*np.where(empty, 0.0, panorama), empty, ~empty]).astype(float)
    *sums, unfilled, filled = (rows @ layers @ columns.T).reshape(len(layers), 36)
    return np.column_stack([*(sums / filled.clip(min=1e-9)), unfilled / (filled + unfilled)])


class StepInputs:
    """A world seen through DUET's 36 directions, of which the first lies straight ahead and 30 degrees down.

    Each direction takes the nearest view. One that no view covers gives no token.

    Attributes:
        objects: Which of the world's instances are shown to the network, by index.
    """

    def __init__(self, world: World, config: NetworkConfig, settings: LearnedSettings) -> None:
        if not world.views:
            raise VlnError("the observation has no views")
        self._world, self._config, self._settings = world, config, settings
        self._features = _columns([view.feature for view in world.views], config.view_width, "view")
        self._camera = world.pose.position + np.array([0, 0, world.camera_height_m])
        yaws, elevations, fovs = np.array([(v.heading_rad, v.elevation_rad, v.fov_rad) for v in world.views]).T
        across, above = _gaps(world.pose.yaw - yaws, elevations)
        self._source = np.hypot(across, above).argmin(axis=0)
        self._seen = (np.maximum(across, above) <= np.maximum(fovs, VIEW_STEP_RAD)[:, None] / 2 + _TIE_RAD).any(axis=0)
        self._seen[np.hypot(across, above).min(axis=0).argmin()] = True  # Even a camera that faces the floor gives one.
        self._rows = world.value_map if config.switches.reads_map else world.value_map[:0]
        self._sampled = self._sampled_uncertainty()
        self.objects = self._near_objects() if config.object_width else []

    def views(self) -> Tokens:
        """The language stage's input: one token for each direction that was seen, or for each sector."""
        return self._view_tokens(0.0, self._sampled, without=np.empty(0, int))

    def panorama(self, tilt_rad: float) -> Panorama:
        """The policy's input, for an agent that looks `tilt_rad` above the level."""
        pose, candidates = self._world.pose, self._world.candidates
        offsets = np.reshape([each.position for each in candidates], (-1, 3)) - pose.position
        turns, elevations = bearings(offsets, pose.yaw)
        views = np.array([each.view for each in candidates], int)
        # Midway between two directions, a candidate takes the one that has its own view.
        taken = (np.hypot(*_gaps(turns, elevations)) - _TIE_RAD * (self._source == views[:, None])).argmin(axis=1)
        uncertainty = self._sampled
        if self._config.switches.uncertainty_panorama:
            uncertainty = np.hstack([uncertainty, self._rendered_uncertainty()])
        return Panorama(
            _tokens(self._features[views], locations(turns, elevations - tilt_rad), uncertainty[taken]),
            self._view_tokens(tilt_rad, uncertainty, without=taken),
            self._object_tokens(tilt_rad, uncertainty),
            batch_of_one(self._agent_gaussians()),
            torch.ones(1, len(self._rows), dtype=torch.bool),
        )

    def _view_tokens(self, tilt_rad: float, uncertainty: Array, without: Array) -> Tokens:
        """Sectors hold every direction that was seen. Single directions leave out those numbered in `without`."""
        if self._config.view_sectors:
            return self._sectors(tilt_rad, uncertainty)
        shown = np.setdiff1d(np.flatnonzero(self._seen), without)
        where = locations(_TURNS_RAD[shown], _ELEVATIONS_RAD[shown] - tilt_rad)
        return _tokens(self._features[self._source[shown]], where, uncertainty[shown])

    def _sectors(self, tilt_rad: float, uncertainty: Array) -> Tokens:
        """The mean of the directions seen in each of several equal sectors, of which the first lies ahead."""
        count = self._config.view_sectors
        turns = np.arange(count) * math.tau / count
        inside = (abs(wrap_angle(turns[:, None] - _TURNS_RAD)) <= math.pi / count + _TIE_RAD) & self._seen
        seen = inside.any(axis=1)
        shares = inside[seen] / inside[seen].sum(axis=1, keepdims=True)
        where = locations(turns[seen], np.full(len(shares), -tilt_rad))
        return _tokens(shares @ self._features[self._source], where, shares @ uncertainty)

    def _near_objects(self) -> list[int]:
        ranges_m = [math.dist(each.position, self._camera) for each in self._world.instances]
        near = sorted((n for n, range_m in enumerate(ranges_m) if range_m <= _OBJECT_RANGE_M), key=ranges_m.__getitem__)
        return sorted(near if self._world.place else near[:_ROBOT_OBJECTS])

    def _object_tokens(self, tilt_rad: float, uncertainty: Array) -> Tokens:
        objects = [self._world.instances[index] for index in self.objects]
        offsets = np.reshape([each.position for each in objects], (-1, 3)) - self._camera
        turns, elevations = bearings(offsets, self._world.pose.yaw)
        sizes_m = np.reshape([(each.size_m[2], max(each.size_m[:2])) for each in objects], (-1, 2))
        ranges_m = np.linalg.norm(offsets, axis=1, keepdims=True).clip(min=_NEAREST_M)
        shares = _FOCAL_PX * sizes_m / ranges_m / self._settings.recipe.frame_px
        if not self._world.place:  # A wall is a region too, and no frame would hold it.
            shares = shares.clip(max=1)
        return _tokens(
            _columns([each.feature for each in objects], self._config.object_width, "object"),
            locations(turns, elevations - tilt_rad, np.column_stack([shares, shares.prod(axis=1)])),
            uncertainty[_direction_numbers(turns, elevations)],
        )

    def _scales(self) -> Array:
        """[3] what multiplies each kind of uncertainty; zero for one that is switched off."""
        switches = self._config.switches
        return self._settings.uncertainty_scale * np.array([switches.geometric, switches.semantic, switches.appearance])

    def _scaled_uncertainty(self) -> Array:
        """[N, 3] of each Gaussian, compressed to a few units."""
        return np.log1p(self._rows[:, 17:].clip(min=0) * self._scales() / _UNCERTAINTY_UNITS)

    def _rendered_uncertainty(self) -> Array:
        """[36, 4] (Gaussian map paper, Table 13). The empty share is scaled as geometric uncertainty is."""
        if self._world.uncertainty_panorama is None:
            raise VlnError("the network reads an uncertainty panorama, and the observation has none")
        return pool_panorama(self._world.uncertainty_panorama, self._world.pose.yaw) * self._scales()[[0, 1, 2, 0]]

    def _sampled_uncertainty(self) -> Array:
        """[36, 3] the mean in each direction, in which a Gaussian counts by how much of the picture it fills."""
        offsets = self._rows[:, :3] - self._camera
        directions = _direction_numbers(*bearings(offsets, self._world.pose.yaw))
        areas = self._rows[:, 10] * np.square(self._rows[:, 3:6]).sum(axis=1)
        weights = (directions == np.arange(36)[:, None]) * areas / np.square(offsets).sum(axis=1).clip(_NEAREST_M**2)
        return weights @ self._scaled_uncertainty() / weights.sum(axis=1, keepdims=True).clip(min=1e-12)

    def _agent_gaussians(self) -> Array:
        """[N, 20] the rows of Eq. 10 in the agent's frame (x ahead, y left), each column of about unit size."""
        pose, rows = self._world.pose, self._rows
        cos, sin = math.cos(pose.yaw / 2), math.sin(pose.yaw / 2)
        w, x, y, z = rows[:, 6:10].T
        rotations = np.column_stack([cos * w + sin * z, cos * x + sin * y, cos * y - sin * x, cos * z - sin * w])
        return np.hstack(
            [
                (rows[:, :3] - pose.position) @ pose.matrix()[:3, :3] / _MAP_EXTENT_M,
                np.log1p(rows[:, 3:6] / _TYPICAL_SCALE_M),
                rotations * np.copysign(1, rotations[:, :1]),  # q and -q are one rotation.
                rows[:, 10:17],
                self._scaled_uncertainty(),
            ]
        )


def _gaps(turns_rad: Array, elevations_rad: Array) -> tuple[Array, Array]:
    """[N, 36] each: how far N directions lie from DUET's, in heading and in elevation."""
    return abs(wrap_angle(turns_rad[:, None] - _TURNS_RAD)), abs(elevations_rad[:, None] - _ELEVATIONS_RAD)


def view_row(elevations_rad: Array) -> Array:
    """-1, 0 or 1: whether the nearest of DUET's directions looks down, level or up."""
    return np.rint(elevations_rad / VIEW_STEP_RAD).clip(-1, 1).astype(int)


def _direction_numbers(turns_rad: Array, elevations_rad: Array) -> Array:
    return 12 * (view_row(elevations_rad) + 1) + np.rint(turns_rad / VIEW_STEP_RAD).astype(int) % 12


def _columns(features: list[Array], width: int, kind: str) -> Array:
    """The first columns: DUET's feature files go on with class logits."""
    if (given := min(map(len, features), default=width)) < width:
        raise VlnError(f"the {kind} features have {given} columns, and the checkpoint needs {width}")
    return np.reshape([feature[:width] for feature in features], (len(features), width))


def _tokens(features: Array, where: Array, uncertainty: Array) -> Tokens:
    mask = torch.ones(1, len(features), dtype=torch.bool)
    return Tokens(batch_of_one(features), batch_of_one(where), batch_of_one(uncertainty), mask)
