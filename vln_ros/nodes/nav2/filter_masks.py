"""Drops and uncertainty for Nav2's stock costmap filters: where not to go, what to avoid, and where to slow down."""

import array
import math

import numpy as np
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from scipy import ndimage
from scipy.spatial import cKDTree
from std_msgs.msg import Header

from vln_ros.core.geometry import Array
from vln_ros.perception.floor.uncertainty_grid import UncertaintyGrid

_NEGLIGIBLE = 0.3  # About what one view from 2 m leaves.
_MAX_KEEPOUT = 60  # Far from lethal, or the robot could never go to see better.
_LETHAL, _LAST_RESORT = 100, 95
_FINE_CELL_M = 0.05  # As in Nav2's stock costmaps.
_SLOWEST_PERCENT = 30.0
_BORDER_M = 5.0  # More than a robot drives between two updates of Nav2's global costmap.
_EVERYWHERE_M = 10_000.0
_KEEPOUT_FILTER, _SPEED_FILTER_IN_PERCENT = 0, 1
_SKIRT = 80
_SLACK_M = 0.2  # How much of a corner a controller may cut.


def filter_info(kind: str, mask_topic: str, header: Header) -> CostmapFilterInfo:
    """For the `keepout` or the `speed` mask."""
    info = CostmapFilterInfo(header=header, filter_mask_topic=mask_topic, type=_KEEPOUT_FILTER, multiplier=1.0)
    if kind == "speed":
        info.type, info.base, info.multiplier = _SPEED_FILTER_IN_PERCENT, 100.0, _SLOWEST_PERCENT / 100 - 1
    return info


def keepout_mask(
    grid: UncertaintyGrid, drops: Array, cell_m: float, radius_m: float, robot: Array | None, header: Header
) -> OccupancyGrid:
    """It says nothing with -1, since 0 would make unknown space free.

    Nav2 does not inflate filters, so drops are grown by the robot's radius. Round the robot that margin is only very
    costly: it may have found the drop from inside it, and must be able to leave. A controller that checks its whole
    footprint stops at the margin's edge, along which a planner would lead it, so a costly skirt keeps paths off that.

    Args:
        grid: It must cover the drops.
        drops: [N, 2] the centres of cells that are `cell_m` wide.
        robot: [2] where it stands, if that is known.
    """
    if len(drops):
        grid = grid.padded(2 * radius_m + _SLACK_M + cell_m + grid.cell_m).refined(_FINE_CELL_M)
    excess = _excess(grid)
    levels = np.where(excess > 0, np.ceil(_MAX_KEEPOUT * excess), -1)
    if len(drops):
        touching_m = (cell_m + grid.cell_m) / 2
        margin_m, tree = radius_m + touching_m, cKDTree(drops)
        skirt_m = margin_m + radius_m + _SLACK_M
        rows, columns = _cells_round(grid, drops, skirt_m)
        centres = grid.origin + (np.column_stack([columns, rows]) + 0.5) * grid.cell_m
        over = tree.query(centres, p=math.inf)[0] < 0.99 * touching_m
        gaps_m = tree.query(centres)[0]
        near = gaps_m < margin_m
        way_out = robot is not None and np.linalg.norm(centres - robot, axis=1) < margin_m + 2 * grid.cell_m
        levels[rows, columns] = np.select(
            [over, near & way_out, near, gaps_m < skirt_m],
            [_LETHAL, _LAST_RESORT, _LETHAL, _SKIRT],
            levels[rows, columns],
        )
    return _mask(levels, grid, header)


def speed_mask(grid: UncertaintyGrid | None, robot: Array | None, header: Header) -> OccupancyGrid:
    """It says nothing with 0, which is no limit; -1 would be an error.

    Off the mask Nav2 keeps the last limit. So the mask has a wide border of no limit; and with no grid, or for a robot
    that is beyond the border, it is one vast cell of that.
    """
    if grid is None or not is_on_speed_mask(grid, robot):
        centre = np.zeros(2) if robot is None else robot
        return _mask(
            np.zeros((1, 1)), UncertaintyGrid(centre - _EVERYWHERE_M / 2, _EVERYWHERE_M, np.zeros((1, 1))), header
        )
    grid = grid.padded(_BORDER_M)
    return _mask(np.ceil(100 * _excess(grid)), grid, header)


def is_on_speed_mask(grid: UncertaintyGrid, robot: Array | None) -> bool:
    return robot is None or grid.padded(_BORDER_M).covers(robot)


def _excess(grid: UncertaintyGrid) -> Array:
    return np.clip((np.nan_to_num(grid.uncertainty) - _NEGLIGIBLE) / (1 - _NEGLIGIBLE), 0, 1)


def _cells_round(grid: UncertaintyGrid, points: Array, reach_m: float) -> tuple[Array, ...]:
    """The rows and columns of at least all cells within reach of [N, 2] points."""
    hit = np.zeros(grid.uncertainty.shape, bool)
    columns, rows = np.floor((points - grid.origin) / grid.cell_m).astype(int).T
    hit[rows, columns] = True
    return np.nonzero(ndimage.maximum_filter(hit, 2 * math.ceil(reach_m / grid.cell_m) + 3))


def _mask(levels: Array, grid: UncertaintyGrid, header: Header) -> OccupancyGrid:
    mask = OccupancyGrid(header=header, data=array.array("b", levels.astype(np.int8).tobytes()))
    mask.info.height, mask.info.width = levels.shape
    mask.info.resolution, mask.info.map_load_time = grid.cell_m, header.stamp
    mask.info.origin.position.x, mask.info.origin.position.y = grid.origin.tolist()
    return mask
