"""The executive's rules for what needs no search: turns, distances, named places and the way back."""

import math

from vln_ros.core.types import THERE_M, Action, Look, Mode, Outcome, Stop
from vln_ros.policy.rules import modes
from vln_ros.policy.situation import Choice, Situation, failure


def turn_on_the_spot(now: Situation) -> Choice | None:
    if now.progress.motion.is_empty:
        return failure("It can read no place, turn or distance in the instruction.", 0.0)
    if not (turn := now.progress.turn):
        return None
    if turn.is_stuck:
        return failure("The base does not turn as it is asked to.", 1.0)
    return Choice(Mode.MOVE, Look((turn.next_spin_rad(),)), "The instruction is to turn on the spot.")


def drive_to_a_place(now: Situation) -> Choice | None:
    """A named one, or the start. If no way there is known, the rules that explore look for one."""
    if not (place := now.targets.place):
        return None
    is_return, here = now.progress.motion.action is Action.RETURN, now.world.pose.xy
    short_m, tolerance_m = now.targets.short_m, now.search.limits.arrival_tolerance_m
    if not (spot := now.routes.onto(place.xy, short_m, tolerance_m)):
        return None
    if is_return:  # It has stood there, though that may be nearer to a wall than its free floor goes.
        spot = spot._replace(point=place.position, distance_m=spot.distance_m + math.dist(spot.point, place.position))
    has_tried = now.progress.driven_m and math.dist(spot.point[:2], here) < tolerance_m
    if not has_tried and (go := now.routes.to_pose(spot, None if is_return or short_m else place.yaw)):
        reason = "It drives back to where it started." if is_return else "It drives to the named place."
        return Choice(Mode.APPROACH, go, reason, place.position, {spot.node: 1.0})
    if abs(math.dist(place.xy, here) - short_m) > tolerance_m:
        return failure("It can get no nearer to the place.", 1.0, place.position)
    return _done("It is as near to the place as it can get.")


def look_for_the_way(now: Situation) -> Choice | None:
    """A move is begun with all the floor round the robot seen."""
    return modes.look(now) if now.progress.end is not None and not now.world.is_under_way else None


def move(now: Situation) -> Choice | None:
    """The way that the instruction points, and no farther than it says."""
    progress = now.progress
    if (end := progress.end) is None or progress.heading_rad is None:
        return None
    distance_m, then_rad = math.dist(end, now.world.pose.xy), progress.motion.then_rad
    spot = now.routes.nearest_to(end)
    if spot and (go := now.routes.to_pose(spot, progress.heading_rad + then_rad if then_rad else None)):
        return Choice(Mode.MOVE, go, f"The instruction leads {distance_m:.1f} m farther this way.")
    if now.completion.is_near_the_end():
        return _done("It is as near to the end of the move as it can get.")
    if progress.can_pass_over(progress.active) and not progress.is_last:
        return None  # A search in that direction may yet find a way.
    cause = "that is less than the base can be sent" if distance_m < THERE_M else "it can get no nearer"
    return failure(f"The instruction leads {distance_m:.1f} m farther, but {cause}.", 1.0)


def _done(reason: str) -> Choice:
    return Choice(Mode.DONE, Stop(Outcome.ARRIVED, 1.0), reason)
