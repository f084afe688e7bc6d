"""Things in a corridor or behind a door, and the turns that are told by them."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from vln_ros.core.types import FOUND, Look, Mode, TargetKind
from vln_ros.policy.counting import LEVEL_M, Entry
from vln_ros.policy.looking import WORTH_SEEING_M2
from vln_ros.policy.routing.corridor import CELL_M, Corridor
from vln_ros.policy.routing.openings import side_openings
from vln_ros.policy.rules.ways.choosing import ABREAST_M, ANY_KIND_PROB, count, of_kind
from vln_ros.policy.rules.ways.driving import AT_M, come_m, depth_m, drive_on, drive_to, go_into
from vln_ros.policy.rules.ways.endings import NO_SUCH_WAY_PROB, UNCHECKED_PROB, along, done
from vln_ros.policy.scoring import is_new
from vln_ros.policy.situation import Choice, Situation, failure

_JUST_AFTER_M = 6.0
_APART_M, _MOST_LOOKS = 2.2, 4
_LEAST_PROB = 0.15  # With the whole corridor seen, so weak a match is taken for the thing.
_ONLY_WAY_PROB, _UNSEEN_LANDMARK_PROB = 0.9, 0.6


def search_nearby(now: Situation) -> Choice | None:
    """Where the directions have just led: along a corridor, or in the room behind a door."""
    return _search_the_corridor(now) or _search_the_room(now)


def _search_the_room(now: Situation) -> Choice | None:
    """It is looked over from just inside and, once all its floor is seen, from a few places far apart."""
    progress, graph, routes = now.progress, now.world.graph, now.routes
    if progress.motion.target is not TargetKind.THING or not (nodes := now.targets.behind_the_door()).any():
        return None
    reason, stood = "It looks over the room that it was told to go into.", progress.looked_round
    gaps_m = cdist(graph.positions[:, :2], np.reshape(stood, (-1, 2))).min(axis=1, initial=np.inf)
    is_unseen = (graph.unseen_m2.sum(axis=1) >= WORTH_SEEING_M2) & is_new(routes, now.memory.looked)
    if len(stood) >= _MOST_LOOKS or (stood and (is_unseen & nodes).any()):
        return None
    if nodes[0] and gaps_m[0] >= _APART_M - AT_M:
        stood.append(now.world.pose.xy)
        count = now.world.views_in_a_turn
        return Choice(Mode.LOOK, Look((math.tau / count,) * (count - 1)), reason)
    route_m = np.where(nodes & (gaps_m >= _APART_M), routes.distance_m, np.inf)
    go = routes.to_node(int(route_m.argmin())) if np.isfinite(route_m.min()) else None
    return Choice(Mode.EXPLORE, go, reason) if go else None


def _search_the_corridor(now: Situation) -> Choice | None:
    """A thing that is named after a turning is first sought along it, and only then anywhere."""
    progress, plan = now.progress, now.world.graph.floor_plan
    origin = progress.origin_of(progress.active)
    if plan is None or progress.motion.target is not TargetKind.THING or not now.targets.is_in_a_corridor:
        return None
    if origin.entry is not Entry.CORRIDOR or not (corridor := Corridor(plan, origin)).is_clear:
        return None
    return drive_on(now, corridor, "It follows the corridor, and looks out for the landmark.") or _look_elsewhere(now)


def pass_a_thing(now: Situation, corridor: Corridor) -> Choice:
    """What follows counts from the thing."""
    # What stands against the other side of a wall has its front in the next room.
    relevance = now.targets.relevance() * corridor.holds(now.world.fronts, CELL_M)
    ahead_m, _ = corridor.ahead_and_left_m(now.targets.centres)
    best, reason = relevance.max(initial=0), "It follows the corridor, past the landmark."
    if best < FOUND and (choice := drive_on(now, corridor, reason, is_counting=True)):
        return choice
    if best < _LEAST_PROB:
        return _do_without(now, corridor)
    at_m = float(ahead_m[relevance >= min(best, max(FOUND, 0.8 * best))].min())
    if come_m(now, corridor) < at_m - AT_M and (choice := drive_to(now, corridor, at_m, reason)):
        return choice
    return done(now, along(corridor, at_m), max(best, _UNSEEN_LANDMARK_PROB) ** 0.5, "It has passed the landmark.")


def turn_the_corner(now: Situation, corridor: Corridor) -> Choice | None:
    """A turn that is told in a corridor is made at the next turning, or at a door if no turning is near."""
    progress, corner = now.progress, now.progress.corner
    assert corner is not None
    if not corridor.is_clear:
        progress.corner = None
        return None
    openings = [each for each in side_openings(corridor, corner.side) if each.ahead_m + each.width_m / 2 > -LEVEL_M]
    doors, meant = of_kind(openings, TargetKind.DOOR), None
    leads_to_a_corridor = progress.motion.target.is_a_way or progress.leads_to_a_count
    if progress.motions[progress.active - 1].target.is_a_way and openings and openings[0].ahead_m < ABREAST_M:
        meant = count(now, corridor, openings[:1], None, 1)  # "At the end, turn left."
    elif corner.is_at_a_landmark and not leads_to_a_corridor and doors and doors[0].ahead_m < _JUST_AFTER_M:
        near = [each for each in openings if each.ahead_m - each.width_m / 2 < _JUST_AFTER_M]
        meant = count(now, corridor, near, TargetKind.TURNING, 1, _JUST_AFTER_M)
    else:
        meant = count(now, corridor, openings, TargetKind.TURNING, 1)
    if meant is None and doors:
        meant = doors[0], ANY_KIND_PROB
    if isinstance(meant, Choice):
        return meant
    if meant and (choice := go_into(now, corridor, meant[0])):
        return choice
    if meant and depth_m(now, meant[0]) >= 0:
        progress.set_out(meant[0].origin, meant[1])
    else:
        progress.set_out(None, UNCHECKED_PROB)
    return None


def _do_without(now: Situation, corridor: Corridor) -> Choice:
    """The thing has not shown. The way after it is still known if it is the only one on that side, or the last."""
    progress = now.progress
    onward, is_elsewhere = progress.motions[progress.active + 1], now.targets.relevance().max(initial=0) >= FOUND
    if not (progress.turns_next or progress.leads_to_a_count) or (is_elsewhere and not progress.leads_to_a_count):
        return _look_elsewhere(now)
    prob, turn_rad = 1.0, progress.motion.then_rad or onward.turn_rad or 0.0
    if turn_rad or (onward.target.is_a_way and onward.target is not TargetKind.END and onward.ordinal >= 0):
        side = int(np.sign(turn_rad)) or onward.side
        kind = TargetKind.TURNING if turn_rad else onward.target
        ways = (
            of_kind([each for each in side_openings(corridor, side) if each.ahead_m > ABREAST_M], kind) if side else []
        )
        prob = _ONLY_WAY_PROB / len(ways) if ways else _UNSEEN_LANDMARK_PROB
    progress.lead_on(along(corridor, 0.0)._replace(on_trail=progress.origin_of(progress.active).on_trail), prob)
    progress.is_lost = progress.confidence < FOUND
    return failure("It has come to the end of the corridor, and has not seen the landmark.", NO_SUCH_WAY_PROB)


def _look_elsewhere(now: Situation) -> Choice:
    """The next step weighs the landmark's matches afresh."""
    now.progress.has_searched_the_corridor = True
    return Choice(Mode.LOOK, Look(()), "The landmark has not shown in the corridor, so it may be anywhere.")
