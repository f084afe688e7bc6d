"""A grid of the floor: what is free, where the walls are, and how closely each part has been looked at."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, transform_points
from vln_ros.core.settings import RobotSettings
from vln_ros.encoders.surfaces import bridged

UNKNOWN, FREE, BLOCKED = 0, 1, 2

_TILE = 64  # Cells a side. Tiles exist only where the camera has looked.
_PIXELS = 240 * 240
_BEARINGS = 240
_HEIGHT_ERROR_PER_M = 0.01  # About half a degree of error in the camera's tilt.
_MIN_POINTS = 2  # One stray reading is no obstacle.
_SEEN_THROUGH_M = 0.3
_MAX_BLIND_M, _BRIDGED_M = 2.5, 3.5
_LAYERS = 4
_WALL_HEIGHTS_M = 1.3, 1.9  # Above most furniture, and below a door's lintel.
_CLEAR_M, _DIM_M = 3.0, 6.0  # Things are made out as far as the first, and hardly at all from the second.
_BY_FURNITURE_M, _BARE_SHARE = 0.7, 0.1  # Floor that looked bare from afar is bare.


class Window(NamedTuple):
    """A square of cells.

    Attributes:
        states: UNKNOWN, FREE or BLOCKED.
        walls: Whether something tall stands there.
        unseen: From 0 to 1, how much a close look could add.
    """

    states: Array
    walls: Array
    unseen: Array


class FloorGrid:
    """Cell (i, j) starts at x = i * cell_m, y = j * cell_m.

    It holds a state, the height of its obstacle, 1 over the least range from which it was looked at, and a wall's flag.
    """

    def __init__(self, robot: RobotSettings, cell_m: float) -> None:
        self.cell_m, self._robot = cell_m, robot
        self._tiles: dict[tuple[int, int], Array] = {}

    def packed(self) -> tuple[Array, Array]:
        """[T, 2] the tiles' numbers, and [T, 64, 64, 4] their cells."""
        cells = np.array(list(self._tiles.values()), np.float16).reshape(-1, _TILE, _TILE, _LAYERS)
        return np.array(list(self._tiles), np.int64).reshape(-1, 2), cells

    def unpack(self, numbers: Array, cells: Array) -> None:
        """Take over what `packed` gave. Layers that it lacks start blank."""
        cells = np.pad(cells, [(0, 0)] * 3 + [(0, _LAYERS - cells.shape[-1])])
        self._tiles = {(i, j): tile.astype(np.float32) for (i, j), tile in zip(numbers.tolist(), cells, strict=True)}

    def cell(self, xy: Array) -> Array:
        """The [..., 2] cells in which points lie."""
        return np.floor(xy / self.cell_m).astype(int)

    def window(self, corner: Array, size: int) -> Window:
        """The [size, size] cells that start at one."""
        state, _, nearness, wall = np.moveaxis(self._read(corner, size), -1, 0)
        dimness = np.clip((1 / np.maximum(nearness, 1 / _DIM_M) - _CLEAR_M) / (_DIM_M - _CLEAR_M), 0, 1)
        walls = (wall > 0) & (state != FREE)
        furniture = (state == BLOCKED) & ~ndimage.binary_dilation(walls, iterations=2)
        by_furniture = ndimage.maximum_filter(furniture, 2 * round(_BY_FURNITURE_M / self.cell_m) + 1)
        # Where a close look found nothing, as outside a window, another will find nothing either.
        unseen = np.where(state == UNKNOWN, dimness > 0, np.where(by_furniture, 1, _BARE_SHARE) * dimness)
        return Window(state.astype(np.uint8), walls, unseen)

    def add(self, frame: Frame, floor_z: float) -> None:
        """Mark what a frame shows, given the height of the floor that the robot stands on."""
        frame = frame.shrunk(_PIXELS)
        measured = frame.depth_m > 0
        if not measured.any():
            return
        # A small hole is taken for more of the surface round it, though never for an obstacle. Far off, a few
        # pixels are metres of floor.
        frame = replace(frame, depth_m=np.where(measured, frame.depth_m, bridged(frame).within(0, _BRIDGED_M).depth_m))
        points, eye = frame.points(), frame.camera_to_world[:2, 3]
        heights = points[..., 2] - floor_z
        tolerance = self._robot.step_m + _HEIGHT_ERROR_PER_M * frame.depth_m
        on_floor = (frame.depth_m > 0) & (np.abs(heights) <= tolerance)
        in_the_way = measured & (heights > tolerance) & (heights < self._robot.height_m)

        half = math.ceil(np.linalg.norm(points[..., :2] - eye, axis=-1).max() / self.cell_m) + 1
        corner, size = self.cell(eye) - half, 2 * half + 1
        window = self._read(corner, size)
        state, top, nearness, wall = np.moveaxis(window, -1, 0)
        centres = (np.moveaxis(np.indices((size, size)), 0, -1) + corner + 0.5) * self.cell_m

        # Looking each cell up in the image, rather than each pixel in the grid, leaves no gaps in the distance.
        row, column, depth_m, in_view = _look_up(frame, np.dstack([centres, np.full_like(top, floor_z)]))
        unobstructed, faced = _in_the_clear(frame, centres - eye, points[..., :2] - eye, measured, in_the_way)
        # The foot of a wall is as low as the floor, and must not vouch for the cells behind it.
        seen = on_floor[row, column] & (unobstructed | (frame.depth_m[row, column] > depth_m - self.cell_m))
        # A level camera never sees the floor at its feet, so that floor is presumed free. The base's own obstacle
        # avoidance has the last word, and the policy marks a goal that it cannot reach.
        presumed = unobstructed & (np.linalg.norm(centres - eye, axis=-1) < _MAX_BLIND_M)
        passable = np.where(in_view, seen, presumed)
        state[passable & (state == UNKNOWN)] = FREE

        blocked = np.nonzero(state == BLOCKED)
        row, column, depth_m, in_view = _look_up(frame, np.column_stack([centres[blocked], top[blocked] + floor_z]))
        nearest_m = measured * cv2.erode(frame.depth_m, np.ones((5, 5), np.uint8))
        state[blocked] = np.where(in_view & (nearest_m[row, column] > depth_m + _SEEN_THROUGH_M), FREE, BLOCKED)

        def tally(pixels: Array, values: Array | None = None) -> Array:
            hits = np.ravel_multi_index(tuple((self.cell(points[pixels][:, :2]) - corner).T), state.shape)
            return np.bincount(hits, values, state.size).reshape(state.shape)

        counts = tally(in_the_way)
        solid = counts >= _MIN_POINTS
        state[solid], top[solid] = BLOCKED, tally(in_the_way, heights[in_the_way])[solid] / counts[solid]
        wall[tally(measured & (heights > _WALL_HEIGHTS_M[0]) & (heights < _WALL_HEIGHTS_M[1])) >= _MIN_POINTS] = 1
        looked = passable | faced
        nearness[looked] = np.maximum(nearness, 1 / np.maximum(np.linalg.norm(centres - eye, axis=-1), 1))[looked]
        self._write(corner, window)

    def _read(self, corner: Array, size: int) -> Array:
        window = np.zeros((size, size, _LAYERS), np.float32)
        for key, in_tile, in_window in _overlaps(corner, size):
            if key in self._tiles:
                window[in_window] = self._tiles[key][in_tile]
        return window

    def _write(self, corner: Array, window: Array) -> None:
        for key, in_tile, in_window in _overlaps(corner, len(window)):
            if window[in_window].any():
                tile = self._tiles.setdefault(key, np.zeros((_TILE, _TILE, _LAYERS), np.float32))
                tile[in_tile] = window[in_window]


def _overlaps(corner: Array, size: int) -> list[tuple[tuple[int, int], tuple[slice, slice], tuple[slice, slice]]]:
    """Each tile that a window touches, with their common cells as slices of the tile and of the window."""

    def along(start: int) -> list[tuple[int, slice, slice]]:
        spans = []
        for tile in range(start // _TILE, (start + size - 1) // _TILE + 1):
            low, high = max(start, tile * _TILE), min(start + size, (tile + 1) * _TILE)
            spans.append((tile, slice(low - tile * _TILE, high - tile * _TILE), slice(low - start, high - start)))
        return spans

    return [((i, j), (a, c), (b, d)) for i, a, b in along(int(corner[0])) for j, c, d in along(int(corner[1]))]


def _look_up(frame: Frame, points: Array) -> tuple[Array, Array, Array, Array]:
    """The row, column and depth of world points in a frame, and which of them are in it."""
    local = transform_points(np.linalg.inv(frame.camera_to_world), points)
    depth_m = local[..., 2].copy()
    local[..., 2] = np.maximum(depth_m, 1e-3)
    pixels = np.rint(frame.camera.project(local)).astype(int)
    inside = np.clip(pixels, 0, (frame.camera.width - 1, frame.camera.height - 1))
    return inside[..., 1], inside[..., 0], depth_m, (depth_m > 1e-3) & (pixels == inside).all(axis=-1)


def _in_the_clear(frame: Frame, cells: Array, points: Array, measured: Array, in_the_way: Array) -> tuple[Array, Array]:
    """Of the cells with nothing in the way: those short of a reading, and those that the camera faces, read or not.

    Cells and points are [..., 2] offsets from the camera.
    """
    read_m, clear_m, is_faced = np.zeros(_BEARINGS), np.full(_BEARINGS, np.inf), np.zeros(_BEARINGS, bool)
    bearing, range_m = _polar(points)
    np.maximum.at(read_m, bearing[measured], range_m[measured])
    np.minimum.at(clear_m, bearing[in_the_way], range_m[in_the_way])
    is_faced[_polar((frame.camera.rays() @ frame.camera_to_world[:3, :3].T)[..., :2])[0]] = True
    bearing, range_m = _polar(cells)
    is_clear = range_m < clear_m[bearing]
    return is_clear & (range_m < read_m[bearing]), is_clear & is_faced[bearing]


def _polar(offsets: Array) -> tuple[Array, Array]:
    turns = np.arctan2(offsets[..., 1], offsets[..., 0]) / math.tau
    return np.floor(turns * _BEARINGS).astype(int) % _BEARINGS, np.hypot(offsets[..., 0], offsets[..., 1])
