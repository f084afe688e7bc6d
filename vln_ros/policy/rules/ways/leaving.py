"""Coming out of a room, and finding which way its corridor runs."""

import math

import numpy as np

from vln_ros.core.types import FloorPlan, TargetKind
from vln_ros.policy.counting import Entry, Origin
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.routing.doorways import just_passed, ways_out
from vln_ros.policy.routing.openings import Opening
from vln_ros.policy.rules import modes
from vln_ros.policy.rules.ways.driving import (
    CLEAR_M,
    LOOKS_ALONG,
    NEAR_END_M,
    depth_m,
    face,
    go_through,
)
from vln_ros.policy.rules.ways.endings import done
from vln_ros.policy.situation import Choice, Situation

_DOORSTEP_M, _OUTSIDE_M = 0.6, 1.0
_LEAF_M = 1.2  # A gap so near to a door is one beside its leaf.
_LAST_STRETCH = 12  # Points of the trail, one drive's worth.
_TOLD_M, _FACED_M = 6.0, 1.0  # The drive that it is worth for a door to lie the way that was told, or is faced.
_NO_LINTEL_PROB = 0.85  # That a gap in a thin wall is the way out.
_ONLY_WAY_PROB = 0.93  # That it is the way meant along a corridor.


def leave(now: Situation, plan: FloorPlan) -> Choice | None:
    """What follows counts from straight out of the doorway. Where no lintel shows one, other rules find the way."""
    progress, doors = now.progress, _doors(now)
    door, prob = next((each for each in doors if depth_m(now, each) > 0), None), 1.0
    is_parted = bool(progress.driven_m and now.targets.outside(progress.active)[0])
    if progress.driven_m and not door and (is_parted or doors):
        door, prob = just_passed(plan, progress.trail_of(progress.active)[-_LAST_STRETCH:]), _NO_LINTEL_PROB
        door = None if door and any(math.dist(each.middle, door.middle) < _LEAF_M for each in doors) else door
    # With several, and nothing to count, what is seen of the later landmarks chooses.
    is_the_way = not door and doors and (progress.leads_to_a_count or len(doors) == 1 or not progress.onward)
    if is_the_way and (choice := go_through(now, doors[0], _OUTSIDE_M)):
        return choice
    if door and (not progress.motion.is_required or now.completion.began_inside(progress.active)):
        if progress.is_last and (choice := go_through(now, door, _OUTSIDE_M)):
            return choice
        return done(now, _doorstep(door), prob if progress.leads_to_a_count else 1.0, "It has left the room.")
    # Tall furniture parts the floor as walls do, and a count must not begin at the end of an aisle.
    progress.seeks_a_door |= is_parted and not door and progress.leads_to_a_count
    return modes.explore(now) if progress.seeks_a_door else None


def take_bearings(now: Situation, plan: FloorPlan, ahead: Corridor) -> Choice | None:
    """With no word of which way, a count goes ahead. From across a corridor it goes the way that has more of it."""
    progress = now.progress
    origin, prob = progress.origin_of(progress.active), 1.0
    if not ahead.is_clear:
        sides = [origin._replace(yaw=origin.yaw + each * math.pi / 2) for each in (1, -1)]
        for each in sides if origin.entry is not Entry.NONE else ():
            if choice := face(now, each.xy + CLEAR_M * np.array([math.cos(each.yaw), math.sin(each.yaw)]), LOOKS_ALONG):
                return choice
        lengths_m = [(each.end_m or each.seen_m) * each.is_clear for each in (Corridor(plan, side) for side in sides)]
        is_in_a_room = origin.entry is Entry.NONE and progress.motion.target in (TargetKind.END, TargetKind.TURNING)
        if max(lengths_m) > NEAR_END_M:
            # Of two ways, each is as likely as it is long.
            prob = _ONLY_WAY_PROB * (1 if min(lengths_m) < NEAR_END_M else max(lengths_m) / sum(lengths_m))
            origin = sides[int(np.argmax(lengths_m))]
        elif is_in_a_room and (doors := _doors(now)):
            if choice := go_through(now, doors[0], _OUTSIDE_M):
                return choice
            progress.set_out(_doorstep(doors[0]), 1.0)
            return None
    progress.origins[progress.active] = origin._replace(is_told=True)
    progress.confidence *= prob
    return None


def _doors(now: Situation) -> list[Opening]:
    """The ways out from where the subgoal began, the likeliest first: a near one, or one that lies ahead."""
    origin = now.progress.origin_of(now.progress.active)

    def cost_m(door: Opening) -> float:
        ahead_m, left_m = origin.ahead_and_left_m(door.middle)
        return door.ahead_m + (_TOLD_M if origin.is_told else _FACED_M) * (1 - math.cos(math.atan2(left_m, ahead_m)))

    return sorted(ways_out(now.world.graph, origin.xy), key=cost_m)


def _doorstep(door: Opening) -> Origin:
    return Origin(door.inside(_DOORSTEP_M), door.yaw, False, 0, Entry.DOORSTEP)
