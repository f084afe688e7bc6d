"""The executive's rule for directions by the building's shape: doors, turnings, corridors and their ends.

Each step reads the corridor afresh from where the subgoal began, so a count is mended as more is seen.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, THERE_M, Action, FloorPlan, Look, Mode, Outcome, Stop, TargetKind
from vln_ros.policy.counting import LEVEL_M, Entry, Origin
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.routing.doorways import just_passed, ways_out
from vln_ros.policy.routing.openings import Opening, end_door, side_openings
from vln_ros.policy.rules import modes
from vln_ros.policy.situation import Choice, Situation, failure

_AT_M = 0.6  # Nodes shift as the floor grows, so a place this near is reached.
_SAME_LOOK_M, _AHEAD_RAD = 0.7, 0.2
_CLEAR_M = 4.0  # From farther off, a wall that is seen aslant has holes.
_SHORT_OF_END_M, _NEAR_END_M = 0.7, 2.0
_INTO_A_TURNING_M, _INTO_A_ROOM_M, _THROUGH_M = 0.7, 1.3, 0.4
_DOORSTEP_M = 0.6
_LAST_STRETCH = 12  # Points of the trail, one drive's worth.
_JUST_AFTER_M = 6.0
_SURE_PROB = 0.93  # An opening of a less certain kind is looked into.
_AS_TOLD_PROB = 0.98  # That the speaker has counted as the robot does, with nothing in doubt.
_NO_CORRIDOR_PROB = 0.75  # The same in a room or on open floor.
_UNSEEN_PROB = 0.8  # That a stretch of wall which would not show has no opening.
_LEVEL_PROB, _LEVEL_M = 0.65, 1.1  # That an opening so near to level with the start is counted as the robot does.
_ANY_KIND_PROB = 0.75  # That "the second left" means a door, where there is no turning.
_UNSEEN_LANDMARK_PROB, _LEAST_PROB = 0.6, 0.15
_NO_LINTEL_PROB = 0.85  # That a gap in a thin wall is the way out.
_TOLD_M, _FACED_M = 6.0, 1.0
_UNCHECKED_PROB = 0.5  # That the goal is right, though a way to it could not be made out.

_LOOKS_ALONG = "It looks along the way that it is to take."


def follow(now: Situation) -> Choice | None:
    """It comes before any claim, since a corner is still to be turned when the subgoal after it begins."""
    progress, motion, plan = now.progress, now.progress.motion, now.world.graph.floor_plan
    progress.is_following = False
    if (
        plan
        and motion.action is Action.LEAVE
        and (progress.turns_next or progress.leads_to_a_count or progress.is_last)
    ):
        return _leave(now, plan)
    is_passing = motion.action is Action.PASS and not progress.is_stop
    if plan is None or not (progress.corner or motion.target.is_a_way or is_passing):
        return None
    if instead := modes.run_out_of_steps(now) or modes.look_at_the_start(now):
        progress.is_following = True
        return instead
    if corner := progress.corner:
        if choice := _turn_the_corner(now, Corridor(plan, corner.origin)):
            progress.is_following = True
            return choice
        return follow(now)
    corridor = Corridor(plan, origin := progress.origin_of(progress.active))
    is_setting_out = origin.entry is not Entry.NONE and not progress.driven_m
    if is_setting_out and not corridor.is_clear and (choice := _face(now, corridor.point(_CLEAR_M), _LOOKS_ALONG)):
        progress.is_following = True
        return choice
    if motion.target.is_a_way:
        if not (origin.is_told or corridor.is_clear or progress.driven_m):
            return _take_bearings(now, plan) or follow(now)
        return _carry_out(now, corridor)
    if not corridor.is_clear:
        return None
    if motion.target is TargetKind.ROOM and now.targets.nodes(progress.active)[0]:  # "Go down the corridor."
        return _done(now, _along(corridor, 0.0), 1.0, "It is in the corridor that it is to follow.")
    return _pass_a_thing(now, corridor) if motion.target is TargetKind.THING and now.targets.is_in_a_corridor else None


def search_the_corridor(now: Situation) -> Choice | None:
    """A thing that is named after a turning is first sought along it, and only then anywhere."""
    progress, plan = now.progress, now.world.graph.floor_plan
    origin = progress.origin_of(progress.active)
    if plan is None or progress.motion.target is not TargetKind.THING or progress.motion.is_in_room:
        return None
    if origin.entry is not Entry.CORRIDOR or not (corridor := Corridor(plan, origin)).is_clear:
        return None
    if choice := _drive_on(now, corridor, "It follows the corridor, and looks out for the landmark."):
        return choice
    progress.origins[progress.active] = origin._replace(entry=Entry.NONE)
    return Choice(Mode.LOOK, Look(()), "The landmark has not shown in the corridor, so it may be anywhere.")


def _leave(now: Situation, plan: FloorPlan) -> Choice | None:
    """What follows counts from straight out of the doorway. Where no lintel shows one, other rules find the way."""
    progress, graph = now.progress, now.world.graph
    if instead := modes.run_out_of_steps(now) or modes.look_at_the_start(now):
        return instead
    origin = progress.origin_of(progress.active)
    doors = sorted(ways_out(graph, origin.xy), key=lambda each: each.ahead_m + _turn_m(origin, each.middle))
    door, prob = next((each for each in doors if _depth_m(now, each) > 0), None), 1.0
    is_parted = bool(progress.driven_m and now.targets.outside(progress.active)[0])
    if progress.driven_m and not door and (is_parted or doors):
        door, prob = just_passed(plan, progress.trail_of(progress.active)[-_LAST_STRETCH:]), _NO_LINTEL_PROB
        door = None if door and any(math.dist(each.middle, door.middle) < _NEAR_END_M for each in doors) else door
    # With several, and nothing to count, what is seen of the later landmarks chooses.
    is_the_way = not door and doors and (progress.leads_to_a_count or len(doors) == 1 or not progress.onward)
    if is_the_way and (choice := _go_through(now, doors[0], _DOORSTEP_M + _THROUGH_M)):
        return choice
    if door and (not progress.motion.is_required or now.completion.began_inside(progress.active)):
        if progress.is_last and (choice := _go_through(now, door, _DOORSTEP_M + _THROUGH_M)):
            return choice
        onward = Origin(door.inside(_DOORSTEP_M), door.yaw, False, 0, Entry.DOORSTEP)
        return _done(now, onward, prob if progress.leads_to_a_count else 1.0, "It has left the room.")
    # Tall furniture parts the floor as walls do, and a count must not begin at the end of an aisle.
    progress.seeks_a_door |= is_parted and not door and progress.leads_to_a_count
    return modes.explore(now) if progress.seeks_a_door else None


def _turn_m(origin: Origin, point: Array) -> float:
    """The drive that it is worth for a door to lie ahead, and not the way that a [2] point does."""
    (ahead_m,), (left_m,) = origin.ahead_and_left_m(point[None])
    return (_TOLD_M if origin.is_told else _FACED_M) * (1 - math.cos(math.atan2(left_m, ahead_m)))


def _take_bearings(now: Situation, plan: FloorPlan) -> Choice | None:
    """A count that begins across a corridor, with no word of which way, goes the way that has more of it."""
    progress = now.progress
    origin = progress.origin_of(progress.active)
    for turn_rad in (math.pi / 2, -math.pi / 2):
        point = Opening(origin.xy, origin.yaw + turn_rad, 0.0, 0.0, True, 0.0).inside(_CLEAR_M)
        if progress.active and (choice := _face(now, point, _LOOKS_ALONG)):
            return choice
    origins = [origin._replace(yaw=origin.yaw + each * math.pi / 2, is_told=True) for each in (1, -1)]
    lengths_m = [(each.end_m or each.seen_m) * each.is_clear for each in (Corridor(plan, o) for o in origins)]
    if max(lengths_m) < _CLEAR_M / 2:
        progress.set_out(origin._replace(is_told=True), 1.0)
    else:
        is_plain = min(lengths_m) < _CLEAR_M / 2
        progress.set_out(origins[int(np.argmax(lengths_m))], _SURE_PROB if is_plain else _LEVEL_PROB)
    return None


def _carry_out(now: Situation, corridor: Corridor) -> Choice:
    motion = now.progress.motion
    if motion.target is TargetKind.END:
        return _go_to_the_end(now, corridor)
    if not motion.side and motion.ordinal < 0:
        return _take_the_end_door(now, corridor)
    openings, prob = _ahead(now, corridor, motion.side, motion.ordinal)
    meant = _count(now, corridor, openings, motion.target, motion.ordinal or 1)
    if meant is None and motion.target is TargetKind.OPENING and not _of_kind(openings, motion.target):
        meant, prob = _count(now, corridor, openings, None, motion.ordinal or 1), _ANY_KIND_PROB * prob
    if isinstance(meant, Choice):
        return meant
    if meant is None:
        reason = f"The way ends, and it has counted only {len(_of_kind(openings, motion.target))} on that side."
        return _lost(now, corridor, reason)
    opening, prob = meant[0], meant[1] * prob * (_AS_TOLD_PROB if corridor.is_clear else _NO_CORRIDOR_PROB)
    return _take(now, corridor, opening, prob)


def _ahead(now: Situation, corridor: Corridor, side: int, ordinal: int) -> tuple[list[Opening], float]:
    """The openings that count, on one side or both, and the chance that the speaker began with the same one."""
    origin = now.progress.origin_of(now.progress.active)
    sides = [each for each in ((side,) if side else (1, -1)) if corridor.has_wall[each]]
    openings = sorted((o for each in sides for o in side_openings(corridor, each)), key=lambda each: each.ahead_m)
    if origin.entry is Entry.DOORSTEP:
        openings = [each for each in openings if each.ahead_m > max(each.width_m / 2, LEVEL_M) or not ordinal]
    if not side:  # A crossing is one junction.
        pairs = pairwise([None, *openings])
        openings = [
            each
            for last, each in pairs
            if each and not (last and len(_turnings([last, each])) == 2 and each.ahead_m - last.ahead_m < each.width_m)
        ]
    if not ordinal:  # "The door on your left" may be level with the robot.
        return [each for each in openings if each.ahead_m > -_LEVEL_M], 1.0
    level = [each for each in _of_kind(openings, now.progress.motion.target) if -LEVEL_M < each.ahead_m < _LEVEL_M]
    is_in_doubt = origin.entry is Entry.NONE and bool(level)
    return [each for each in openings if each.ahead_m > THERE_M], _LEVEL_PROB if is_in_doubt and ordinal > 0 else 1.0


def _kind_prob(opening: Opening, kind: TargetKind | None) -> float:
    return 1.0 if kind is None else 1 - opening.turning_prob if kind is TargetKind.DOOR else opening.turning_prob


def _of_kind(openings: Sequence[Opening], kind: TargetKind | None) -> list[Opening]:
    return [each for each in openings if each.is_seen and _kind_prob(each, kind) >= FOUND]


def _count(
    now: Situation,
    corridor: Corridor,
    openings: Sequence[Opening],
    kind: TargetKind | None,
    ordinal: int,
    within_m: float = math.inf,
) -> tuple[Opening, float] | Choice | None:
    """The one meant with the chance that it is, or the move that will tell, or None if there are too few."""
    if ordinal < 0 and (choice := _survey_to_the_end(now, corridor, openings, kind)):
        return choice
    prob, count = 1.0, 0
    for each in openings if ordinal > 0 else openings[::-1]:
        fits = _kind_prob(each, kind)
        is_settled = each.is_seen and max(fits, 1 - fits) >= _SURE_PROB and each.ahead_m < _come_m(now, corridor) + 3
        if not is_settled and (choice := _look_into(now, corridor, each)):
            return choice
        prob *= max(fits, 1 - fits) if each.is_seen else _UNSEEN_PROB
        count += each.is_seen and fits >= FOUND
        if count == abs(ordinal):
            return each, prob
    if _come_m(now, corridor) > within_m - _NEAR_END_M:
        return None
    return _drive_on(now, corridor, f"It drives on, and has counted {count} so far.", is_counting=True)


def _survey_to_the_end(
    now: Situation, corridor: Corridor, openings: Sequence[Opening], kind: TargetKind | None
) -> Choice | None:
    """Doubts are settled in passing, which spares a way back."""
    come_m = _come_m(now, corridor)
    for each, later in ((each, openings[number + 1 :]) for number, each in enumerate(openings)):
        is_unclear = not each.is_seen or 1 - _SURE_PROB < _kind_prob(each, kind) < _SURE_PROB
        is_handy = come_m - LEVEL_M < each.ahead_m < come_m + now.world.graph.max_hop_m
        if is_unclear and is_handy and not _of_kind(later, kind) and (choice := _look_into(now, corridor, each)):
            return choice
    return _drive_on(now, corridor, "It drives on, to see which is the last.", is_counting=True)


def _come_m(now: Situation, corridor: Corridor) -> float:
    """How far along it the robot has been."""
    progress = now.progress
    first = (progress.corner.origin if progress.corner else progress.origin_of(progress.active)).on_trail
    ahead_m, left_m = corridor.ahead_and_left_m(np.array(progress.trail[first:]))
    return float(ahead_m[np.abs(left_m) < corridor.walls_m[1] + _INTO_A_ROOM_M].max(initial=0))


def _look_into(now: Situation, corridor: Corridor, opening: Opening) -> Choice | None:
    """From the corridor, level with it. None once that has been done, or if it cannot be."""
    if _has_faced(now, opening.middle):
        return None
    reason = "It takes a look at a gap in the wall, to tell whether that counts."
    return _drive_to(now, corridor, opening.ahead_m, reason, opening.inside(2)) or _face(now, opening.middle, reason)


def _drive_on(now: Situation, corridor: Corridor, reason: str, is_counting: bool = False) -> Choice | None:
    """Towards its end. None once the robot has seen that from near enough, or can get no farther."""
    end_m, come_m = corridor.end_m, _come_m(now, corridor)
    # Only a wall shows from afar that the corridor does not go on.
    short_m = _CLEAR_M if is_counting and corridor.ends_at_a_wall else _NEAR_END_M
    to_m = corridor.seen_m if end_m is None else end_m - short_m + 1
    if to_m - 1 > come_m and (choice := _drive_to(now, corridor, to_m, reason)):
        return choice
    return _face(now, corridor.point(come_m + 2 if end_m is None else end_m), reason)


def _drive_to(
    now: Situation, corridor: Corridor, ahead_m: float, reason: str, facing: Array | None = None
) -> Choice | None:
    """To its middle, or as near as the floor in it goes. The robot ends facing a [2] point, or else on along it."""
    here, routes = now.world.pose.xy, now.routes
    points = routes.graph.positions[:, :2]
    nodes_m, aside_m = corridor.ahead_and_left_m(points)
    hop_m = math.sqrt(max((routes.graph.max_hop_m - THERE_M) ** 2 - aside_m[0] ** 2, 1))
    facing = corridor.point(max(ahead_m, nodes_m[0]) + 2 * _CLEAR_M) if facing is None else facing
    if ahead_m > nodes_m[0] + hop_m:  # A longer drive would end wherever its route is by then, perhaps by a wall.
        ahead_m = min(nodes_m[0] + hop_m, ahead_m - 2 * _AT_M)
        ahead_m, facing = max(ahead_m, nodes_m[0] + _AT_M), corridor.point(ahead_m + 2 * _CLEAR_M)
    off_m = np.abs(nodes_m - ahead_m) + np.abs(aside_m) / 3
    is_direct = routes.distance_m < 1.5 * np.linalg.norm(points - here, axis=1) + 2 * _NEAR_END_M
    node = int(np.where((np.abs(aside_m) < corridor.walls_m[1]) & is_direct, off_m, np.inf).argmin())
    if abs(nodes_m[0] - ahead_m) < _AT_M and abs(aside_m[0]) < corridor.walls_m[1]:
        return None
    target = corridor.point(nodes_m[node] + np.clip(ahead_m - nodes_m[node], -_AT_M, _AT_M))
    spot = routes.onto(target, 0.0, THERE_M) or routes.spot(node)
    if abs(nodes_m[0] - ahead_m) - abs(corridor.ahead_and_left_m(spot.point[None, :2])[0][0] - ahead_m) < THERE_M / 2:
        return None
    go = routes.to_spot(spot, np.append(facing, now.world.pose.z))
    return Choice(Mode.MOVE, go, reason, options={spot.node: 1.0}) if go else None


def _has_faced(now: Situation, point: Array) -> bool:
    return any(math.dist(each, point) < _SAME_LOOK_M for each in now.progress.faced)


def _face(now: Situation, point: Array, reason: str) -> Choice | None:
    """Once for each [2] point."""
    if _has_faced(now, point):
        return None
    now.progress.faced.append(point)
    turn_rad = now.world.pose.turn_to(point)
    if abs(turn_rad) < _AHEAD_RAD and not now.world.is_under_way:
        return None
    return Choice(Mode.LOOK, Look((turn_rad,)), reason)


def _take(now: Situation, corridor: Corridor, opening: Opening, prob: float) -> Choice:
    """Go through it, or stop at it."""
    if now.progress.motion.action not in (Action.PASS, Action.ENTER):
        outside = opening.inside(-min(_SHORT_OF_END_M, corridor.walls_m[1]))
        if choice := _drive_near(now, outside, opening.inside(2), "It drives up to the opening that it was told."):
            return choice
        if math.dist(outside, now.world.pose.xy) > _NEAR_END_M / 2:
            return _lost(now, corridor, "The way to the opening is barred.")
        return _done(now, _along(corridor, opening.ahead_m), prob, "It stands at the opening that it was told.")
    if choice := _go_into(now, corridor, opening):
        return choice
    if _depth_m(now, opening) < 0:
        return _lost(now, corridor, "The way through the opening is barred.")
    return _done(now, opening.origin, prob, "It has gone through the opening that it was told.")


def _depth_m(now: Situation, opening: Opening) -> float:
    """How far the robot is through it; negative if it is elsewhere."""
    (depth_m,), (aside_m,) = opening.origin.ahead_and_left_m(now.world.pose.xy[None])
    return float(depth_m) if abs(aside_m) < opening.width_m / 2 + _INTO_A_ROOM_M else -math.inf


def _go_into(now: Situation, corridor: Corridor, opening: Opening) -> Choice | None:
    depth_m = _INTO_A_TURNING_M if opening.turning_prob >= FOUND else _INTO_A_ROOM_M
    choice = _go_through(now, opening, depth_m)
    return choice or (_look_into(now, corridor, opening) if _depth_m(now, opening) < 0 else None)


def _go_through(now: Situation, opening: Opening, depth_m: float) -> Choice | None:
    """None once the robot is about so far through, or can get no farther."""
    reason = "It goes through the opening that it was told."
    if _depth_m(now, opening) > depth_m - _THROUGH_M:
        return None
    for each in np.arange(depth_m, -_NEAR_END_M / 2, -_AT_M):
        if choice := _drive_near(now, opening.inside(each), opening.inside(2 * _CLEAR_M), reason):
            return choice
        if math.dist(opening.inside(each), now.world.pose.xy) < _AT_M:
            return _face(now, opening.inside(each + 2), reason)
    return None


def _drive_near(now: Situation, point: Array, facing: Array, reason: str) -> Choice | None:
    spot = now.routes.onto(point, 0.0, _AT_M - 0.1)
    if not spot or spot.distance_m > 1.5 * math.dist(point, now.world.pose.xy) + 2 * _NEAR_END_M:
        return None
    is_last_hop = spot.distance_m <= now.world.graph.max_hop_m
    go = now.routes.to_spot(spot, np.append(facing, now.world.pose.z) if is_last_hop else None)
    return Choice(Mode.MOVE, go, reason, options={spot.node: 1.0}) if go else None


def _go_to_the_end(now: Situation, corridor: Corridor) -> Choice:
    reason, end_m = "It follows the way to its end.", corridor.end_m
    if end_m is None:
        return _drive_on(now, corridor, reason) or _lost(now, corridor, "It can get no farther, but sees no end.")
    if choice := _drive_to(now, corridor, end_m - _SHORT_OF_END_M, reason) or _face(now, corridor.point(end_m), reason):
        return choice
    (here_m,), _ = corridor.ahead_and_left_m(now.world.pose.xy[None])
    if end_m - here_m > _NEAR_END_M:
        return _lost(now, corridor, "The way to the end is barred.")
    prob = _AS_TOLD_PROB if corridor.is_clear else _NO_CORRIDOR_PROB
    return _done(now, _along(corridor, end_m - _SHORT_OF_END_M), prob, "It stands at the end.")


def _take_the_end_door(now: Situation, corridor: Corridor) -> Choice:
    """With none across the end, it is the last on either side."""
    reason, end_m = "It drives to the door at the end.", corridor.end_m
    if choice := _drive_on(now, corridor, reason):
        return choice
    if door := end_door(corridor):
        return _take(now, corridor, door, _AS_TOLD_PROB if corridor.is_clear else _NO_CORRIDOR_PROB)
    if end_m is not None and (choice := _face(now, corridor.point(end_m), reason)):
        return choice
    meant = _count(now, corridor, _ahead(now, corridor, 0, -1)[0], TargetKind.DOOR, -1)
    if isinstance(meant, Choice):
        return meant
    if meant is None or meant[0].ahead_m < (end_m or math.inf) - _CLEAR_M:
        return _lost(now, corridor, "It sees no open door at the end.")
    return _take(now, corridor, meant[0], _ANY_KIND_PROB * meant[1])


def _turn_the_corner(now: Situation, corridor: Corridor) -> Choice | None:
    """A turn that is told in a corridor is made at the next turning, or at a door if no turning is near."""
    progress, corner = now.progress, now.progress.corner
    assert corner is not None
    if not corridor.is_clear:
        progress.corner = None
        return None
    openings = [each for each in side_openings(corridor, corner.side) if each.ahead_m + each.width_m / 2 > -LEVEL_M]
    doors, meant = _of_kind(openings, TargetKind.DOOR), None
    if progress.motions[progress.active - 1].target.is_a_way and openings and openings[0].ahead_m < _LEVEL_M:
        meant = _count(now, corridor, openings[:1], None, 1)  # "At the end, turn left."
    elif corner.is_at_a_landmark and doors and doors[0].ahead_m < _JUST_AFTER_M:
        near = [each for each in openings if each.ahead_m - each.width_m / 2 < _JUST_AFTER_M]
        meant = _count(now, corridor, near, TargetKind.TURNING, 1, _JUST_AFTER_M)
    else:
        meant = _count(now, corridor, openings, TargetKind.TURNING, 1)
    if meant is None and doors:
        meant = doors[0], _ANY_KIND_PROB
    if isinstance(meant, Choice):
        return meant
    if meant and (choice := _go_into(now, corridor, meant[0])):
        return choice
    if meant and _depth_m(now, meant[0]) >= 0:
        progress.set_out(meant[0].origin, meant[1])
    else:
        progress.set_out(None, _UNCHECKED_PROB)
    return None


def _turnings(openings: Sequence[Opening]) -> list[Opening]:
    return _of_kind(openings, TargetKind.TURNING)


def _pass_a_thing(now: Situation, corridor: Corridor) -> Choice:
    """What follows counts from the thing. If that never shows, it counts from where the robot set out."""
    progress, relevance = now.progress, now.targets.relevance()
    progress.is_following = True
    centres = np.reshape([each.position[:2] for each in now.world.instances], (-1, 2))
    ahead_m, relevance = corridor.ahead_and_left_m(centres)[0], relevance * corridor.holds(centres, LEVEL_M)
    best, reason = relevance.max(initial=0), "It follows the corridor, past the landmark."
    if best < FOUND and (choice := _drive_on(now, corridor, reason, is_counting=True)):
        return choice
    if best < _LEAST_PROB:
        onward = progress.motions[progress.active + 1]
        is_needless = onward.target is TargetKind.END or (onward.target.is_a_way and onward.ordinal < 0)
        is_needless |= onward.target is TargetKind.THING and not (onward.turn_rad or progress.motion.then_rad)
        side = onward.side or int(np.sign(progress.motion.then_rad or onward.turn_rad or 0))
        ways = [each for each in side_openings(corridor, side) if each.ahead_m > _LEVEL_M] if side else []
        count = len(_of_kind(ways, TargetKind.DOOR if onward.target is TargetKind.DOOR else TargetKind.TURNING))
        prob = 1.0 if is_needless else _SURE_PROB / count if count else _UNSEEN_LANDMARK_PROB
        progress.lead_on(_along(corridor, 0.0)._replace(on_trail=progress.origin_of(progress.active).on_trail), prob)
        progress.is_lost = progress.confidence < FOUND
        return failure("It has come to the end of the corridor, and has not seen the landmark.")
    at_m = float(ahead_m[relevance >= min(best, max(FOUND, 0.8 * best))].min())
    if _come_m(now, corridor) < at_m - _AT_M and (choice := _drive_to(now, corridor, at_m, reason)):
        return choice
    return _done(now, _along(corridor, at_m), max(best, _UNSEEN_LANDMARK_PROB) ** 0.5, "It has passed the landmark.")


def _along(corridor: Corridor, ahead_m: float) -> Origin:
    return Origin(corridor.point(ahead_m), corridor.yaw(ahead_m), True, 0, Entry.CORRIDOR)


def _done(now: Situation, onward: Origin, prob: float, reason: str) -> Choice:
    progress = now.progress
    progress.lead_on(onward._replace(on_trail=len(progress.trail) - 1), prob)
    if progress.is_last and progress.confidence < FOUND:
        reason = "It has followed the directions as well as it can, but may have counted wrongly."
        return Choice(Mode.DONE, Stop(Outcome.UNSURE, progress.confidence), reason)
    return Choice(Mode.DONE, Stop(Outcome.ARRIVED, progress.confidence), reason)


def _lost(now: Situation, corridor: Corridor, reason: str) -> Choice:
    """Outside a corridor, a way that only leads to a later landmark is passed over, and that is searched for."""
    progress = now.progress
    later = progress.motions[progress.active + 1 :]
    progress.is_lost = corridor.is_clear or any(each.target.is_a_way for each in later)
    progress.confidence *= _UNCHECKED_PROB
    return failure(reason, _UNCHECKED_PROB)
