"""The looks and the short drives by which the robot follows a corridor, and goes through an opening."""

import math

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, THERE_M, Look, Mode
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.routing.openings import Opening
from vln_ros.policy.situation import Choice, Situation

CLEAR_M = 4.0
"""From farther off, a wall that is seen aslant has holes."""

AT_M, NEAR_END_M = 0.6, 2.0  # So near to a place the robot has reached it, and so near to an end it has seen past it.
LOOKS_ALONG = "It looks along the way that it is to take."

_SAME_LOOK_M, _AHEAD_RAD = 0.7, 0.2
_INTO_A_TURNING_M, _INTO_A_ROOM_M, _THROUGH_M = 0.7, 1.3, 0.4


def come_m(now: Situation, corridor: Corridor) -> float:
    """How far along it the robot has been."""
    progress = now.progress
    first = (progress.corner.origin if progress.corner else progress.origin_of(progress.active)).on_trail
    ahead_m, left_m = corridor.ahead_and_left_m(np.array(progress.trail[first:]))
    return float(ahead_m[np.abs(left_m) < corridor.walls_m[1] + _INTO_A_ROOM_M].max(initial=0))


def depth_m(now: Situation, opening: Opening) -> float:
    """How far the robot is through it; negative if it is elsewhere."""
    (through_m,), (aside_m,) = opening.origin.ahead_and_left_m(now.world.pose.xy[None])
    return float(through_m) if abs(aside_m) < opening.width_m / 2 + _INTO_A_ROOM_M else -math.inf


def face(now: Situation, point: Array, reason: str) -> Choice | None:
    """Once for each [2] point."""
    if _has_faced(now, point):
        return None
    now.progress.faced.append(point)
    turn_rad = now.world.pose.turn_to(point)
    if abs(turn_rad) < _AHEAD_RAD and not now.world.is_under_way:
        return None
    return Choice(Mode.LOOK, Look((turn_rad,)), reason)


def look_into(now: Situation, corridor: Corridor, opening: Opening) -> Choice | None:
    """From the corridor, level with it. None once that has been done, or if it cannot be."""
    if _has_faced(now, opening.middle):
        return None
    reason = "It takes a look at a gap in the wall, to tell whether that counts."
    return drive_to(now, corridor, opening.ahead_m, reason, opening.inside(2)) or face(now, opening.middle, reason)


def drive_on(now: Situation, corridor: Corridor, reason: str, is_counting: bool = False) -> Choice | None:
    """Towards its end. None once the robot has seen that from near enough, or can get no farther."""
    end_m, far_m = corridor.end_m, come_m(now, corridor)
    # Only a wall shows from afar that the corridor does not go on.
    short_m = CLEAR_M if is_counting and corridor.ends_at_a_wall else NEAR_END_M
    to_m = corridor.seen_m if end_m is None else end_m - short_m + 1
    if to_m - 1 > far_m and (choice := drive_to(now, corridor, to_m, reason)):
        return choice
    return face(now, corridor.point(far_m + 2 if end_m is None else end_m), reason)


def drive_to(
    now: Situation, corridor: Corridor, ahead_m: float, reason: str, facing: Array | None = None
) -> Choice | None:
    """To its middle, or as near as the floor in it goes. The robot ends facing a [2] point, or else on along it."""
    here, routes = now.world.pose.xy, now.routes
    points = routes.graph.positions[:, :2]
    nodes_m, aside_m = corridor.ahead_and_left_m(points)
    hop_m = math.sqrt(max((routes.graph.max_hop_m - THERE_M) ** 2 - aside_m[0] ** 2, 1))
    facing = corridor.point(max(ahead_m, nodes_m[0]) + 2 * CLEAR_M) if facing is None else facing
    if ahead_m > nodes_m[0] + hop_m:  # A longer drive would end wherever its route is by then, perhaps by a wall.
        ahead_m = min(nodes_m[0] + hop_m, ahead_m - 2 * AT_M)
        ahead_m, facing = max(ahead_m, nodes_m[0] + AT_M), corridor.point(ahead_m + 2 * CLEAR_M)
    off_m = np.abs(nodes_m - ahead_m) + np.abs(aside_m) / 3
    is_direct = routes.distance_m < 1.5 * np.linalg.norm(points - here, axis=1) + 2 * NEAR_END_M
    node = int(np.where((np.abs(aside_m) < corridor.walls_m[1]) & is_direct, off_m, np.inf).argmin())
    if abs(nodes_m[0] - ahead_m) < AT_M and abs(aside_m[0]) < corridor.walls_m[1]:
        return None
    target = corridor.point(nodes_m[node] + np.clip(ahead_m - nodes_m[node], -AT_M, AT_M))
    spot = routes.onto(target, 0.0, THERE_M) or routes.spot(node)
    if abs(nodes_m[0] - ahead_m) - abs(corridor.ahead_and_left_m(spot.point[None, :2])[0][0] - ahead_m) < THERE_M / 2:
        return None
    go = routes.to_spot(spot, np.append(facing, now.world.pose.z))
    return Choice(Mode.MOVE, go, reason, options={spot.node: 1.0}) if go else None


def drive_near(now: Situation, point: Array, facing: Array, reason: str) -> Choice | None:
    spot = now.routes.onto(point, 0.0, AT_M - 0.1)
    if not spot or spot.distance_m > 1.5 * math.dist(point, now.world.pose.xy) + 2 * NEAR_END_M:
        return None
    is_last_hop = spot.distance_m <= now.world.graph.max_hop_m
    go = now.routes.to_spot(spot, np.append(facing, now.world.pose.z) if is_last_hop else None)
    return Choice(Mode.MOVE, go, reason, options={spot.node: 1.0}) if go else None


def go_into(now: Situation, corridor: Corridor, opening: Opening) -> Choice | None:
    to_m = _INTO_A_TURNING_M if opening.turning_prob >= FOUND else _INTO_A_ROOM_M
    choice = go_through(now, opening, to_m)
    return choice or (look_into(now, corridor, opening) if depth_m(now, opening) < 0 else None)


def go_through(now: Situation, opening: Opening, to_m: float) -> Choice | None:
    """None once the robot is about so far through, or can get no farther."""
    reason = "It goes through the opening that it was told."
    if depth_m(now, opening) > to_m - _THROUGH_M:
        return None
    for each in np.arange(to_m, -NEAR_END_M / 2, -AT_M):
        if choice := drive_near(now, opening.inside(each), opening.inside(2 * CLEAR_M), reason):
            return choice
        if math.dist(opening.inside(each), now.world.pose.xy) < AT_M:
            return face(now, opening.inside(each + 2), reason)
    return None


def _has_faced(now: Situation, point: Array) -> bool:
    return any(math.dist(each, point) < _SAME_LOOK_M for each in now.progress.faced)
