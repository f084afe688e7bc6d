"""A 360-degree scan of all that the body could touch, as a 3D lidar gives once it is flattened. It sees no drop."""

import math

import numpy as np

from sim_bridge.mesh.floor import Floor
from vln_ros.core.geometry import Array, Pose

BEARINGS_RAD = np.linspace(-math.pi, math.pi, 360, endpoint=False)
RANGE_M = 4.0


def scan(floor: Floor, pose: Pose) -> Array:
    """[360] float32 ranges at `BEARINGS_RAD` from the heading; infinite where nothing is within `RANGE_M`."""
    along_m = np.arange(floor.resolution_m, RANGE_M, floor.resolution_m / 2)
    directions = np.column_stack([np.cos(BEARINGS_RAD + pose.yaw), np.sin(BEARINGS_RAD + pose.yaw)])
    hits = floor.blocked[floor.cells(pose.xy + directions[:, None] * along_m[:, None])]
    return np.where(hits.any(axis=1), along_m[hits.argmax(axis=1)], np.inf).astype(np.float32)
