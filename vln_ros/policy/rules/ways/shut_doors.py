"""Doors that are shut, and so are known by their looks alone."""

import math

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.routing.openings import Opening, side_openings
from vln_ros.policy.situation import Situation

_WIDTH_M, _LEAST_HEIGHT_M, _IN_THE_WALL_M = 0.9, 1.2, 0.35


def shut_doors(now: Situation, corridor: Corridor, side: int) -> list[Opening]:
    """In the wall on one side, in order, clear of any gap."""
    ahead_m, left_m, relevance = _sighted(now, corridor)
    gaps, found = side_openings(corridor, side), list[Opening]()
    is_in_the_wall = (np.abs(side * left_m - corridor.walls_m[side]) < _IN_THE_WALL_M) & (
        ahead_m < (corridor.end_m or math.inf)
    )
    for each in sorted(np.flatnonzero(is_in_the_wall), key=lambda each: -relevance[each]):
        at_m = float(ahead_m[each])
        # An open door's leaf and frame look like doors too.
        if all(
            abs(at_m - other.ahead_m) > (other.width_m + _WIDTH_M) / 2 + _IN_THE_WALL_M / 2 for other in gaps + found
        ):
            middle, yaw = corridor.point(at_m, side * corridor.walls_m[side]), corridor.yaw(at_m) + side * math.pi / 2
            found.append(Opening(middle, yaw, at_m, _WIDTH_M, True, 0.0, float(relevance[each])))
    return sorted(found, key=lambda each: each.ahead_m)


def shut_door_at_the_end(now: Situation, corridor: Corridor) -> Opening | None:
    ahead_m, left_m, relevance = _sighted(now, corridor)
    if (end_m := corridor.end_m) is None:
        return None
    relevance = relevance * ((np.abs(ahead_m - end_m) < _IN_THE_WALL_M) & (np.abs(left_m) < corridor.walls_m[1]))
    if not relevance.any():
        return None
    middle = corridor.point(end_m, float(left_m[relevance.argmax()]))
    return Opening(middle, corridor.yaw(end_m), end_m, _WIDTH_M, True, 0.0, float(relevance.max()))


def _sighted(now: Situation, corridor: Corridor) -> tuple[Array, Array, Array]:
    """[N] each: how far ahead and to the left the things are that look like the door of the subgoal, and how much."""
    relevance, instances = now.targets.likeness_to_a_door, now.world.instances
    doors = [each for each in np.flatnonzero(relevance >= FOUND) if instances[each].size_m[2] >= _LEAST_HEIGHT_M]
    centres = np.reshape([instances[each].position[:2] for each in doors], (-1, 2))
    return *corridor.ahead_and_left_m(centres), relevance[doors]
