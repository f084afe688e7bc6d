"""How the agent came to where it stands, from its poses alone."""

import math

import numpy as np
import torch

from vln_ros.core.geometry import Pose, wrap_angle
from vln_ros.learned.inputs import batch_of_one
from vln_ros.learned.networks.batches import MOVE_COLUMNS, Move

SAME_PLACE_M = 0.3
_BEHIND_RAD = math.radians(20)  # A benchmark's agent faces along its last hop to within 15 degrees.
_USUAL_HOP_M = 2.0


def last_move(poses: list[Pose]) -> Move:
    """The hop into the last of the poses, which are those of an episode's steps.

    An agent that has gone back to try another way comes from an earlier place than its last. It faces along its hop,
    so that place is the nearest one straight behind it. One that stands where it stood before, as after a failed
    drive, has made no hop from there.
    """
    *earlier, here = poses
    if not earlier:
        return Move(torch.tensor([0]), torch.zeros(1, MOVE_COLUMNS))
    for number, each in enumerate(earlier, 1):
        if math.dist(each.position, here.position) <= SAME_PLACE_M:
            return Move(torch.tensor([number]), torch.zeros(1, MOVE_COLUMNS))
    behind = [n for n, each in enumerate(earlier) if abs(wrap_angle(_bearing_rad(each, here) - here.yaw)) < _BEHIND_RAD]
    origin = min(behind, key=lambda n: math.dist(earlier[n].xy, here.xy), default=len(earlier) - 1)
    there = earlier[origin]
    turn_rad = float(wrap_angle(_bearing_rad(there, here) - there.yaw))
    length, rise_m = math.dist(there.xy, here.xy) / _USUAL_HOP_M, here.z - there.z
    geometry = 1, length, rise_m, math.sin(turn_rad), 1 - math.cos(turn_rad)
    return Move(torch.tensor([origin + 1]), batch_of_one(np.array(geometry)))


def _bearing_rad(start: Pose, end: Pose) -> float:
    return math.atan2(end.y - start.y, end.x - start.x)
