"""Carrying out a subgoal that is a door, a turning or an end."""

import math

from vln_ros.core.types import Action, TargetKind
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.routing.openings import Opening, end_door
from vln_ros.policy.rules.ways.choosing import ANY_KIND_PROB, choose
from vln_ros.policy.rules.ways.driving import (
    CLEAR_M,
    NEAR_END_M,
    depth_m,
    drive_near,
    drive_on,
    drive_to,
    face,
    go_into,
)
from vln_ros.policy.rules.ways.endings import along, done, lost
from vln_ros.policy.rules.ways.shut_doors import shut_door_at_the_end
from vln_ros.policy.situation import Choice, Situation

_SHORT_OF_END_M = 0.7
_AS_TOLD_PROB = 0.98  # That the speaker has counted as the robot does, with nothing in doubt.
_NO_CORRIDOR_PROB = 0.75  # The same in a room or on open floor.


def carry_out(now: Situation, corridor: Corridor) -> Choice:
    """The active subgoal, which is a way."""
    motion = now.progress.motion
    if motion.target is TargetKind.END:
        return _go_to_the_end(now, corridor)
    if motion.target is TargetKind.DOOR and not motion.side and motion.ordinal < 0:
        return _take_the_end_door(now, corridor)
    meant = choose(now, corridor)
    if isinstance(meant, Choice):
        return meant
    if meant is None:
        return lost(now, corridor, "The way ends, and it has not counted that many on that side.")
    return _take(now, corridor, meant[0], meant[1] * _as_told_prob(corridor))


def _take(now: Situation, corridor: Corridor, opening: Opening, prob: float) -> Choice:
    """Go through it, or stop at it."""
    if now.progress.motion.action not in (Action.PASS, Action.ENTER):
        outside = opening.inside(-min(_SHORT_OF_END_M, corridor.walls_m[1]))
        if choice := drive_near(now, outside, opening.inside(2), "It drives up to the opening that it was told."):
            return choice
        if math.dist(outside, now.world.pose.xy) > NEAR_END_M / 2:
            return lost(now, corridor, "The way to the opening is barred.")
        return done(now, along(corridor, opening.ahead_m), prob, "It stands at the opening that it was told.")
    if choice := go_into(now, corridor, opening):
        return choice
    if depth_m(now, opening) < 0:
        return lost(now, corridor, "The way through the opening is barred.")
    return done(now, opening.origin, prob, "It has gone through the opening that it was told.")


def _go_to_the_end(now: Situation, corridor: Corridor) -> Choice:
    reason, end_m = "It follows the way to its end.", corridor.end_m
    if end_m is None:
        return drive_on(now, corridor, reason) or lost(now, corridor, "It can get no farther, but sees no end.")
    if choice := drive_to(now, corridor, end_m - _SHORT_OF_END_M, reason) or face(now, corridor.point(end_m), reason):
        return choice
    (here_m,), _ = corridor.ahead_and_left_m(now.world.pose.xy[None])
    if end_m - here_m > NEAR_END_M:
        return lost(now, corridor, "The way to the end is barred.")
    return done(now, along(corridor, end_m - _SHORT_OF_END_M), _as_told_prob(corridor), "It stands at the end.")


def _take_the_end_door(now: Situation, corridor: Corridor) -> Choice:
    """With no open one across the end, it is a shut one there, or the last on either side."""
    if choice := drive_on(now, corridor, "It drives to the door at the end."):
        return choice
    if door := end_door(corridor) or shut_door_at_the_end(now, corridor):
        return _take(now, corridor, door, _as_told_prob(corridor) * door.is_there_prob)
    meant = choose(now, corridor)
    if isinstance(meant, Choice):
        return meant
    if meant is None or meant[0].ahead_m < (corridor.end_m or math.inf) - CLEAR_M:
        return lost(now, corridor, "It sees no door at the end.")
    return _take(now, corridor, meant[0], ANY_KIND_PROB * meant[1])


def _as_told_prob(corridor: Corridor) -> float:
    return _AS_TOLD_PROB if corridor.is_clear else _NO_CORRIDOR_PROB
