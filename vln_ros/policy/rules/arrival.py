"""Where arrival is decided.

It is claimed beside a match (`claim`, or `modes` if the robot stands there already), or at the place where a
subgoal `is_done`. A claim to a stop stands only if `verify` finds its target in sight, whatever the map remembers.
The instruction has arrived only if `endings.conclude` then finds that all the rest was done as it was told.
"""

import math
from dataclasses import replace

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import THERE_M, Instance, Look, Mode, Outcome, Sighting, Stop, SubgoalStatus, TargetKind
from vln_ros.policy import scoring
from vln_ros.policy.remembered import has_lost_its_top
from vln_ros.policy.rules import modes
from vln_ros.policy.search import KNOWN_CLOSE_UP_PROB, SAME_THING_M, Aim, count_near
from vln_ros.policy.situation import Choice, Situation, failure

_SURE_PROB = 0.92  # A match below this must keep as large a share of its relevance, from close by.
UNDONE = (SubgoalStatus.SKIPPED, SubgoalStatus.FAILED)


def claim(now: Situation) -> Choice | None:
    """The robot has driven up to its match, or has carried out a subgoal that ends at a place."""
    aim, now.search.reached = now.search.reached, None
    aim = aim and aim._replace(instance=_in_its_present_room(now, aim.instance))
    # What is left of a thing that has just gone would pass for one that is too low to show from here.
    if aim and has_lost_its_top(aim.instance, now.world) and (choice := _back_off(now, aim.instance)):
        return choice
    if aim and not (now.is_parted_from(aim.instance) or _can_get_nearer(now, aim.instance)) and _holds_up(now, aim):
        stop = replace(aim.stop, confidence=_confidence(now, aim))
        return Choice(Mode.DONE, stop, "It stands beside its best match.", aim.instance.position)
    if not now.completion.is_done():
        return (
            failure("What it has seen on the way does not bear this clause out.")
            if now.completion.is_behind()
            else None
        )
    return Choice(Mode.DONE, Stop(Outcome.ARRIVED, now.completion.confidence()), "It has carried out this clause.")


def verify(now: Situation, choice: Choice) -> Choice | None:
    """The choice itself, unless it claims an arrival out of sight: then a look, a failure, or None to search on."""
    stop, target = choice.decision, choice.target
    if not (isinstance(stop, Stop) and stop.outcome is Outcome.ARRIVED and now.progress.is_stop):
        return choice
    if target is not None and _is_a_look_alike(now, stop.confidence):
        if instead := _clear_up_remains(now, target, stop.confidence):
            return instead
        now.search.refuted.append(target)
        now.search.is_settling = False  # The thing may have been moved, and the rooms are still to be swept.
        now.weigh_matches()
        return None
    if target is not None and now.targets.must_end_at_a_node():
        now.search.refuted.append(target)
        return None
    claimed = (each for each in now.matches() if target is not None and count_near([target], each.instance.position))
    if (match := next(claimed, None)) and (wait := modes.await_close_up(now, match)):
        return wait
    relevance = now.targets.relevance().max(initial=0) if target is None else stop.confidence
    witness = _witness(now, target, relevance)
    if not relevance or (witness and witness.sighting is Sighting.IN_SIGHT):  # A turn or a distance has no target.
        return choice
    if witness:
        if instead := modes.run_out_of_steps(now) or _look_for(now, witness):
            return instead
        now.search.refuted.append(witness.position if target is None else target)
    reason = "It stands where the map says that this clause ends, but cannot see the landmark."
    return failure(reason) if target is None else None


def credit_rooms(now: Situation, is_there: bool = False) -> None:
    """A room that was passed over is done once the way that the robot has come proves to have left or entered it."""
    statuses = now.progress.statuses
    for index, motion in enumerate(now.progress.motions):
        if motion.target is TargetKind.ROOM and statuses[index] in UNDONE and now.completion.was_done(index, is_there):
            statuses[index] = SubgoalStatus.DONE


def _in_its_present_room(now: Situation, instance: Instance) -> Instance:
    """Rooms are numbered afresh at each step, and a wall may have shown on the way."""
    gaps_m = np.linalg.norm(now.world.fronts - instance.front[:2], axis=1)
    return replace(instance, room=now.world.instances[gaps_m.argmin()].room) if len(gaps_m) else instance


def _can_get_nearer(now: Situation, instance: Instance) -> bool:
    """The floor nearest to a thing may show only on the way there."""
    spot, centre = now.spot_beside(instance), instance.position[:2]
    return spot is not None and math.dist(spot.point[:2], centre) < math.dist(now.world.pose.xy, centre) - THERE_M


def _is_a_look_alike(now: Situation, relevance: float) -> bool:
    remembered = now.search.remembered
    return remembered is not None and remembered.rules_out(relevance, now.world)


def _clear_up_remains(now: Situation, target: Array, relevance: float) -> Choice | None:
    """A poor match that is only remembered may be the foot of what has gone. The map keeps it until it is seen so."""
    witness = _witness(now, target, relevance)
    if not (witness and witness.sighting is Sighting.REMEMBERED):
        return None
    return modes.run_out_of_steps(now) or _look_for(now, witness)


def _holds_up(now: Situation, aim: Aim) -> bool:
    """Whether to stop beside a match. One that has faded on the way is set aside, once, while the search goes on."""
    search, confidence = now.search, aim.stop.confidence
    if search.is_over:
        return True
    is_trusted = confidence >= _SURE_PROB or count_near(search.set_aside, aim.instance.position)
    has_kept = _witness(now, aim.instance.position, _SURE_PROB / KNOWN_CLOSE_UP_PROB * min(search.enough, confidence))
    if (is_trusted or has_kept) and _confidence(now, aim) >= search.limits.min_confidence:
        return True
    search.set_aside.append(aim.instance.position)
    return False


def _confidence(now: Situation, aim: Aim) -> float:
    """From beside it a thing shows in more detail but no longer whole, so what was known on the way still counts."""
    is_part = np.linalg.norm(now.targets.centres - aim.instance.position[:2], axis=1) < SAME_THING_M
    relevance = float(now.targets.relevance()[is_part].max(initial=0))
    return max(relevance, (relevance + aim.stop.confidence) / 2)


def _witness(now: Situation, target: Array | None, relevance: float) -> Instance | None:
    """Of the instances that bear out a match at [3] `target`, or anywhere, the latest seen and then the nearest."""
    parts = [
        each
        for each, fit in zip(now.world.instances, now.targets.relevance(), strict=True)
        if fit >= KNOWN_CLOSE_UP_PROB * relevance
        and (target is None or math.dist(each.position[:2], target[:2]) < SAME_THING_M)
    ]
    return min(parts, key=lambda each: (-each.sighting, math.dist(each.position[:2], now.world.pose.xy)), default=None)


def _look_for(now: Situation, instance: Instance) -> Choice | None:
    """Turn to a match that is not in sight. One that is only remembered may be too near to show: back off once."""
    position, tries = instance.position, count_near(now.search.faced, instance.position)
    now.search.faced.append(position)
    if not tries:
        look = Look((now.world.pose.turn_to(position),))
        return Choice(Mode.VERIFY, look, "It turns to see whether its best match is really there.", position)
    return _back_off(now, instance) if tries == 1 and instance.sighting is Sighting.REMEMBERED else None


def _back_off(now: Situation, instance: Instance) -> Choice | None:
    spot = now.spot_beside(instance)
    options = now.routes.best_apart(scoring.viewpoints(now.routes, instance, spot, ())) if spot else {}
    if not options or not (go := now.routes.to_node(next(iter(options)), instance.position)):
        return None
    return Choice(Mode.VERIFY, go, "It backs off to see whether its best match is really there.", instance.position)
