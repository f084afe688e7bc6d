"""Which ways it is worth turning to look."""

import math
from itertools import pairwise

import numpy as np

from vln_ros.core.geometry import wrap_angle
from vln_ros.core.types import Look, Observation

_WORTH_A_FRAME_M2 = 1.0


def look_round(observation: Observation) -> Look | None:
    """Of the views that would complete a full turn, those that would show enough unseen floor."""
    if observation.roadmap is None:
        return None
    unseen_m2 = observation.roadmap.unseen_m2[0]
    count = _views_in_a_turn(observation)
    bearings = (np.arange(len(unseen_m2)) + 0.5) * math.tau / len(unseen_m2) - observation.pose.yaw
    by_view_m2 = np.bincount(np.rint(bearings / math.tau * count).astype(int) % count, unseen_m2, count)
    wanted = [view for view in range(1, count) if by_view_m2[view] >= _WORTH_A_FRAME_M2]
    turns_rad = tuple(wrap_angle((b - a) * math.tau / count) for a, b in pairwise([0, *wanted]))
    return Look(turns_rad) if turns_rad else None


def full_turn(observation: Observation) -> Look:
    count = _views_in_a_turn(observation)
    return Look((math.tau / count,) * (count - 1))


def _views_in_a_turn(observation: Observation) -> int:
    return max(2, math.ceil(math.tau / observation.views[-1].fov_rad - 1e-3))
