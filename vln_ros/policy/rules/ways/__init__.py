"""The executive's rules for directions by the building's shape: doors, turnings, corridors and their ends.

Each step reads the corridor afresh from where the subgoal began, so a count is mended as more is seen.
"""

import math

import numpy as np

from vln_ros.core.geometry import wrap_angle
from vln_ros.core.types import Action, FloorPlan, TargetKind, World
from vln_ros.policy.counting import Entry
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.rules import modes
from vln_ros.policy.rules.ways.driving import CLEAR_M, LOOKS_ALONG, face
from vln_ros.policy.rules.ways.endings import along, done
from vln_ros.policy.rules.ways.landmarks import pass_a_thing, search_nearby, turn_the_corner
from vln_ros.policy.rules.ways.leaving import leave, take_bearings
from vln_ros.policy.rules.ways.taking import carry_out
from vln_ros.policy.situation import Choice, Situation

__all__ = ["face_the_course", "follow", "search_nearby"]


def follow(now: Situation) -> Choice | None:
    """It comes before any claim, since a corner is still to be turned when the subgoal after it begins."""
    progress, motion, plan = now.progress, now.progress.motion, now.world.graph.floor_plan
    leads_on = progress.turns_next or progress.leads_to_a_count
    is_leaving = motion.action is Action.LEAVE and (leads_on or progress.is_last)
    is_passing = not progress.is_stop and (motion.action is Action.PASS or (motion.action is Action.REACH and leads_on))
    progress.is_following = False
    if plan is None or not (progress.corner or motion.target.is_a_way or is_leaving or is_passing):
        return None
    choice = modes.run_out_of_steps(now) or modes.look_at_the_start(now)
    if not choice and progress.corner:
        choice = turn_the_corner(now, Corridor(plan, progress.corner.origin))
    choice = choice or (leave(now, plan) if is_leaving else _along_a_corridor(now, plan))
    progress.is_following = choice is not None
    return choice


def face_the_course(now: Situation) -> Choice | None:
    """Before it chooses among what it has seen, the robot looks the way that it has just been told."""
    progress, world = now.progress, now.world
    origin = progress.origin_of(progress.active)
    if world.graph.is_discrete or progress.driven_m or origin.is_loose or not origin.is_told:
        return None
    ahead = origin.xy + CLEAR_M * np.array([math.cos(origin.yaw), math.sin(origin.yaw)])
    return None if _is_in_view(world, origin.yaw) else face(now, ahead, LOOKS_ALONG)


def _is_in_view(world: World, yaw: float) -> bool:
    return any(abs(wrap_angle(view.heading_rad - yaw)) < view.fov_rad / 2 for view in world.views)


def _along_a_corridor(now: Situation, plan: FloorPlan) -> Choice | None:
    progress, motion = now.progress, now.progress.motion
    corridor = Corridor(plan, origin := progress.origin_of(progress.active))
    is_setting_out = origin.entry is not Entry.NONE and not progress.driven_m
    # Until the robot has looked along it, the walls of the room behind may pass for the corridor's.
    is_known = corridor.is_clear and _is_in_view(now.world, origin.yaw)
    if is_setting_out and not is_known and (choice := face(now, corridor.point(CLEAR_M), LOOKS_ALONG)):
        return choice
    if motion.target.is_a_way:
        if origin.is_told:
            return carry_out(now, corridor)
        return take_bearings(now, plan, corridor) or _along_a_corridor(now, plan)
    if not corridor.is_clear or progress.is_stop:
        return None
    if motion.target is TargetKind.THING and now.targets.is_in_a_corridor:
        return pass_a_thing(now, corridor)
    onward = progress.onward
    stops_in_it = onward and onward.action is Action.REACH and not onward.is_in_room
    says_where = motion.target is TargetKind.ROOM and (stops_in_it or progress.turns_next or progress.leads_to_a_count)
    if says_where and motion.action is Action.PASS and now.targets.nodes(progress.active)[0]:  # "Go down the hall."
        return done(now, along(corridor, 0.0), 1.0, "It is in the corridor that it is to follow.")
    return None
