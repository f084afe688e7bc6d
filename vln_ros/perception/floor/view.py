"""What one frame shows of the floor: where it is, where it is not, and where the camera cannot tell."""

import math
from dataclasses import replace

import numpy as np
from scipy import ndimage

from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, transform_points
from vln_ros.core.settings import RobotSettings
from vln_ros.perception.settings import PerceptionSettings
from vln_ros.sensors.surfaces import bridged

_PIXELS = 240 * 240
_MAX_BEARINGS = 240
_HEIGHT_ERROR_PER_M = 0.01  # About half a degree of error in the camera's tilt.
_WORST_HEIGHT_ERROR_PER_M = 0.03
_LEVEL = 0.4  # The least cosine between a floor's normal and the vertical. Noise tilts it far.
_SEEN_THROUGH_M, _ROUND_PX = 0.3, 5
_BRIDGED_M = 3.5  # Farther off, a few pixels are metres of floor.
_DROPOUT_M = 0.3  # Every sensor leaves narrower patches unread. A hole so narrow shows its far side.
_PAST_WAYPOINT_M = 0.5
_BORDER, _WIDEST_SIDE = 0.04, 0.2  # Of an image's size. Undistorting and registering leave so much without depth.


class FloorView:
    """A frame, and the square of cells round its camera that it can say something about.

    Attributes:
        corner: [2] the square's first cell.
        centres: [S, S, 2] of its cells.
        range_m: [S, S] from the camera, seen from above.
        points: [H, W, 3] the frame's readings.
        heights_m: [H, W] above the floor; NaN where there is no reading.
        in_the_way: [H, W] whether the body would touch a reading.
        is_upright: [H, W] whether it lies on an upright surface.

    The rest are [S, S] masks of the cells:
        seen: The floor is there.
        absent: It is not: the camera sees on past its level, or has a wide void in its place.
        unread: A wide patch should show, but has no readings. It may be a hole, or floor that cannot be measured.
        is_near: Near enough to drive to, and for a sensor to measure a floor that it sees aslant.
        is_deep: The reading past it lies too far down for an error in the camera's tilt.
        blind: Under the camera's view, with nothing in the way.
        leads_to_floor: The floor shows farther on, in the same direction.
        faced: The camera points that way, with nothing in the way.
    """

    def __init__(
        self, frame: Frame, floor_z: float, cell_m: float, robot: RobotSettings, limits: PerceptionSettings
    ) -> None:
        frame = frame.shrunk(_PIXELS)
        filled, normals = bridged(frame)
        measured, void = frame.depth_m > 0, filled.depth_m <= 0
        frame = replace(frame, depth_m=np.where(measured, frame.depth_m, filled.within(0, _BRIDGED_M).depth_m))
        self._frame, self._floor_z, self._cell_m = frame, floor_z, cell_m
        self._eye, self._focal_px = frame.camera_to_world[:3, 3], min(frame.camera.fx, frame.camera.fy)
        self._bearings = min(_MAX_BEARINGS, max(int(math.pi * self._focal_px), 8))  # Each two pixels wide or more.

        self.points = frame.points()
        heights_m = self.points[..., 2] - floor_z
        tolerance_m = robot.step_m + _HEIGHT_ERROR_PER_M * frame.depth_m
        is_low = (frame.depth_m > 0) & (np.abs(heights_m) <= tolerance_m)
        on_floor = is_low & (np.abs(normals[..., 2]) > _LEVEL)  # A wall passes through the floor's level too.
        self.heights_m = np.where(measured, heights_m, np.nan)
        self.in_the_way = (self.heights_m > tolerance_m) & (self.heights_m < robot.height_m)
        self.is_upright = np.abs(normals[..., 2]) < _LEVEL
        self._pixel_bearings, self._pixel_range_m = self._polar(self.points[..., :2] - self._eye[:2])
        self._nearest_m = measured * ndimage.minimum_filter(frame.depth_m, _ROUND_PX)
        self._is_bare, self._tolerance_m = ndimage.minimum_filter(is_low & measured, _ROUND_PX), tolerance_m

        near_m = limits.waypoint_reach_m + _PAST_WAYPOINT_M
        half = math.ceil(max(self._pixel_range_m.max(), limits.max_depth_m) / cell_m) + 1
        self.corner = np.floor(self._eye[:2] / cell_m).astype(int) - half
        self.centres = (np.moveaxis(np.indices((2 * half + 1,) * 2), 0, -1) + self.corner + 0.5) * cell_m
        self._cell_bearings, self.range_m = self._polar(self.centres - self._eye[:2])
        self.is_near = self.range_m <= near_m

        # Looking each cell up in the image, rather than each pixel in the grid, leaves no gaps in the distance.
        row, column, depth_m, in_view = self._look_up(np.dstack([self.centres, np.full_like(self.range_m, floor_z)]))
        pixel, usable = (row, column), measured | ~_border(measured)
        in_view &= usable[pixel] & (measured[pixel] | (depth_m >= limits.min_depth_m))
        is_clear = self.range_m < self._least(self._pixel_bearings, self._pixel_range_m, self.in_the_way)
        is_covered, past_m = self._covered(on_floor & measured), frame.depth_m[pixel] - depth_m

        lacking = in_view & ~is_covered
        unread = lacking & ~measured[pixel] & is_clear & (depth_m < limits.max_depth_m - cell_m)
        wide = ndimage.binary_opening(unread, np.ones((math.ceil(_DROPOUT_M / cell_m - 1e-6),) * 2))
        self.unread = ndimage.binary_dilation(wide, np.ones((3, 3)), mask=unread)
        is_covered |= unread & ~self.unread
        self.seen = in_view & is_low[pixel] & is_covered & (is_clear | (past_m > -cell_m))
        self.absent = (lacking & measured[pixel] & (past_m > cell_m)) | (self.unread & void[pixel])
        self.is_deep = (self.heights_m < -robot.step_m - _WORST_HEIGHT_ERROR_PER_M * frame.depth_m)[pixel]

        rays = frame.camera.rays() @ frame.camera_to_world[:3, :3].T
        bearings, across = self._polar(rays[..., :2])
        lands_m = across * (self._eye[2] - floor_z) / np.maximum(-rays[..., 2], 1e-6)
        nearest_m = self._least(bearings, lands_m, usable)
        self.faced = is_clear & np.isfinite(nearest_m)
        self.blind = self.faced & ~in_view & (self.range_m < nearest_m + 2 * cell_m)
        self.leads_to_floor = self.range_m < -self._least(self._pixel_bearings, -self._pixel_range_m, on_floor)

    def behind(self, obstacles: Array) -> Array:
        """[S, S] whether each cell lies behind one of an [S, S] mask."""
        wide = ndimage.binary_dilation(obstacles, np.ones((3, 3)))
        return self.range_m > self._least(self._cell_bearings, self.range_m, wide) + self._cell_m

    def sees_through(self, xy: Array, heights_m: Array) -> Array:
        """[N] whether all readings round a height over each of [N, 2] cells lie well behind it, or on the floor.

        The floor is never far behind a low thing, such as a shoe. One that is too low to tell from here stays.
        """
        row, column, depth_m, in_view = self._look_up(np.column_stack([xy, heights_m + self._floor_z]))
        is_behind = self._nearest_m[row, column] > depth_m + _SEEN_THROUGH_M
        shows_floor = self._is_bare[row, column] & (heights_m > self._tolerance_m[row, column])
        shows_floor[shows_floor] = self._shows_whole(xy[shows_floor])
        return in_view & (is_behind | shows_floor)

    def _shows_whole(self, xy: Array) -> Array:
        """[N] whether each cell is all in view, with its middle bare. A thin thing may stand at any edge of it."""
        points = xy[:, None] + self._cell_m / 2 * np.array([(0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)])
        row, column, _, in_view = self._look_up(np.insert(points, 2, self._floor_z, axis=2))
        return np.asarray(in_view.all(axis=1) & self._is_bare[row[:, 0], column[:, 0]])

    def _covered(self, pixels: Array) -> Array:
        """[S, S] whether one of these readings lies on each cell, to within the stretch of floor that a pixel spans.

        Height alone cannot tell: to a low camera, the far side of a pit is nearly level with the floor.
        """
        range_m, below_m = self._pixel_range_m[pixels], np.maximum(self._eye[2] - self.points[pixels][:, 2], 0.01)
        spread_m = 0.6 * (range_m**2 + below_m**2) / (below_m * self._focal_px) + self._cell_m / 2
        step_m = self._cell_m / 4
        steps = int(self.range_m.max() / step_m) + 2
        spans = np.rint(np.array([range_m - spread_m, range_m + spread_m]) / step_m).clip(0, steps - 1).astype(int)
        rows = self._pixel_bearings[pixels] * steps
        starts, ends = (np.bincount(rows + each, minlength=self._bearings * steps) for each in spans)
        covers = np.cumsum((starts - ends).reshape(self._bearings, steps), axis=1)
        return covers[self._cell_bearings, (self.range_m / step_m).astype(int)] > 0

    def _least(self, bearings: Array, values: Array, chosen: Array) -> Array:
        """[S, S] the least of the chosen values in each cell's direction; infinite where there is none."""
        least = np.full(self._bearings, np.inf)
        np.minimum.at(least, bearings[chosen], values[chosen].astype(float))
        return least[self._cell_bearings]

    def _polar(self, offsets: Array) -> tuple[Array, Array]:
        turns = np.arctan2(offsets[..., 1], offsets[..., 0]) / math.tau
        return np.floor(turns * self._bearings).astype(int) % self._bearings, np.hypot(offsets[..., 0], offsets[..., 1])

    def _look_up(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """The row, column and depth of world points in the frame, and which of them are in it."""
        camera, local = self._frame.camera, transform_points(np.linalg.inv(self._frame.camera_to_world), points)
        depth_m = local[..., 2].copy()
        local[..., 2] = np.maximum(depth_m, 1e-3)
        pixels = np.rint(camera.project(local)).astype(int)
        inside = np.clip(pixels, 0, (camera.width - 1, camera.height - 1))
        return inside[..., 1], inside[..., 0], depth_m, (depth_m > 1e-3) & (pixels == inside).all(axis=-1)


def _border(measured: Array) -> Array:
    """[H, W] the rim of an image, where a missing reading only means that the depth sensor's own view has ended."""
    height, width = measured.shape
    is_read = measured.max(axis=0)
    left, right = (
        round(min(each.argmax(), _WIDEST_SIDE * width) + _BORDER * width) for each in (is_read, is_read[::-1])
    )
    border, rows = np.ones_like(measured), round(_BORDER * height)
    border[rows : height - rows, left : width - right] = False
    return border
