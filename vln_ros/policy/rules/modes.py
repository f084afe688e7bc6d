"""The executive's rules for finding a landmark. Each gives what its mode would do, or None if it does not apply."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, PLAUSIBLE, THERE_M, Look, Mode, Outcome, Stop, TargetKind
from vln_ros.policy import coverage, scoring
from vln_ros.policy.looking import Views
from vln_ros.policy.search import KNOWN_CLOSE_UP_PROB, Aim, count_near
from vln_ros.policy.situation import WORTH_A_LOOK_PROB, Choice, Match, Situation

_HANDY_M = 4.0  # A match that is less than plausible is worth a look only if it is this near.
_UNCERTAIN, _VERY_UNCERTAIN = 0.12, 0.2  # From which a match gets a closer look, and a second one.
_HOPE_LOG_ODDS = 4.0  # What a good view may add to a match that is wholly in doubt.
_FAIR_PROB = 0.65  # Enough for a match that no further look would change.
_GLANCED_SHARE = 0.6  # What floor that was not looked over counts for, against unseen floor.
_AS_PROMISING = 0.6
_WORTH_A_LAST_LOOK_PROB = 0.08
_MAX_WAITS, _LAST_LOOKS_IN_ITS_ROOM, _LAST_LOOKS = 2, 2, 4


def run_out_of_steps(now: Situation) -> Choice | None:
    if now.search.steps < now.search.max_steps:
        return None
    return Choice(
        Mode.DONE, Stop(Outcome.OUT_OF_STEPS, 0.0), "It has taken all the steps that policy.max_steps allows."
    )


def look_at_the_start(now: Situation) -> Choice | None:
    return None if now.search.searched_from else look(now)


def approach_node(now: Situation) -> Choice | None:
    """Drive to a node that carries out the subgoal: past a landmark, into or out of a room, or between two things."""
    if (node := now.targets.best_node()) is None:
        return None
    last_thing = now.best_match() if now.progress.motion.target is TargetKind.THING else None
    if not (go := now.routes.to_node(node, last_thing.instance.position if last_thing else None)):
        return None
    return Choice(Mode.APPROACH, go, "It drives to the place that carries out this clause.", options={node: 1.0})


def approach_or_inspect(now: Situation) -> Choice | None:
    """Go to the best match that has enough relevance, or that may have from another viewpoint."""
    search = now.search
    # The best may have no known floor beside it yet, and the search that finds some is worth more than any other look.
    least = max(WORTH_A_LOOK_PROB, _AS_PROMISING * now.targets.relevance().max(initial=0) * (not search.refuted))
    for match in now.matches():
        if match.relevance >= search.enough:  # Where time passes, the close-up comes on the way.
            return (None if now.world.is_live else await_close_up(now, match)) or _approach(now, match)
        has_faded = count_near(search.set_aside, match.instance.position)
        if match.relevance < least or search.is_settling or has_faded:
            continue
        if choice := await_close_up(now, match) or _inspect(now, match):
            return choice
        if match.relevance >= _fair_relevance(now):
            return _approach(now, match)
    return None


def await_close_up(now: Situation, match: Match) -> Choice | None:
    """It comes with the next step, and costs less than any drive."""
    position = match.instance.position
    if not match.is_pending or count_near(now.search.awaited, position) >= _MAX_WAITS:
        return None
    now.search.awaited.append(position)
    return Choice(Mode.VERIFY, Look(()), "It examines its pictures of a possible match.", position)


def look(now: Situation) -> Choice | None:
    """Once at each stop, turn to the views that would show enough unseen floor. It counts even if there are none."""
    if not now.search.search_from(now.world.pose):
        return None
    return _look(now, Views(now.world, now.routes, now.world.graph.unseen_m2).all_turns_rad())


def explore(now: Situation) -> Choice | None:
    """Search from the most promising node, or from here if a look promises more than any drive.

    With nothing left unseen, and no match to speak of, sweep the rooms.
    """
    search, best, is_stop = now.search, now.best_match(), now.progress.is_stop
    is_new_place = search.search_from(now.world.pose)
    if search.is_over if is_stop else not search.has_steps:
        return None
    views = Views(now.world, now.routes, _worth_seeing_m2(now))
    turns_rad, scores = _look_or_drive(now, views, _frontier_value(now), now.memory.looked)
    if is_new_place and (turns_rad or not views.all_turns_rad()) and (choice := _look(now, turns_rad)):
        return choice
    if not (options := now.routes.best_apart(scores)):
        return _sweep(now) if is_stop and not (best and best.relevance >= search.limits.min_confidence) else None
    node = next(iter(options))
    if best:  # A fair match in hand beats a search that promises little.
        worth = best.relevance * (KNOWN_CLOSE_UP_PROB if count_near(search.set_aside, best.instance.position) else 1)
        if worth >= max(_fair_relevance(now), scoring.as_relevance(scores, views)):
            return _approach(now, best)
    wanted, rooms = now.targets.is_in_its_room, now.world.graph.rooms
    is_leaving = wanted[0] and not wanted[node] and rooms[node] != rooms[0]
    if is_stop and is_leaving and (choice := _last_look(now, wanted)):
        return choice
    go = now.routes.to_node(node)
    reason = "Nothing seen so far fits this clause well, so it explores the most promising place."
    return Choice(Mode.EXPLORE, go, reason, options=options) if go else None


def settle(now: Situation) -> Choice | None:
    """With the search over, take the best match that is not hopeless."""
    now.search.is_settling = now.progress.is_stop
    now.weigh_matches()
    return approach_or_inspect(now)


def _fair_relevance(now: Situation) -> float:
    """What will do for a match that no further look would change. Rooms look too much alike for any allowance."""
    return min(now.search.enough, _FAIR_PROB if now.progress.motion.target is TargetKind.THING else 1)


def _frontier_value(now: Situation) -> Array:
    """[P]. A sure match with no known floor beside it is sought a way to, as a named place is."""
    relevance, best = now.targets.relevance(), now.best_match()
    most = relevance.max(initial=0) * (now.progress.is_stop and not now.search.refuted)
    if most < now.search.enough or (best and best.relevance >= _AS_PROMISING * most):
        return now.targets.frontier_value()
    return now.targets.towards(now.targets.centres[relevance.argmax()])


def _worth_seeing_m2(now: Situation) -> Array:
    """[P, B] the unseen floor and, in the room that should hold the landmark, what was only glanced at."""
    graph, looked_over = now.world.graph, now.search.looked_over
    if graph.is_discrete or not (wanted := now.targets.is_in_its_room).any():
        return graph.unseen_m2
    coverage.cover(looked_over, now.world)
    return np.maximum(graph.unseen_m2, _GLANCED_SHARE * coverage.uncovered_m2(graph, looked_over, wanted))


def _look_or_drive(
    now: Situation, views: Views, value: Array, looked: Sequence[Array]
) -> tuple[tuple[float, ...], Array]:
    """The turns that are worth making here, and the [P] scores of the nodes to drive to."""
    scores = scoring.frontiers(now.routes, views, value, [*looked, now.world.pose.position], now.search.limits)
    return views.turns_rad(scores.max() - value[0]), scores


def _look(now: Situation, turns_rad: tuple[float, ...]) -> Choice | None:
    now.memory.looked.append(now.world.pose.position)
    return Choice(Mode.LOOK, Look(turns_rad), "There is floor round it that it has not seen.") if turns_rad else None


def _approach(now: Situation, match: Match) -> Choice:
    """The next move towards a match, or the claim to stand beside it, which `arrival.verify` then checks."""
    instance, relevance, spot, *_ = match
    aim = Aim(instance, Stop(Outcome.ARRIVED, relevance, instance.id))
    if not (go := now.routes.up_to(spot, instance.position)):
        return Choice(Mode.DONE, aim.stop, "It stands beside its best match.", instance.position)
    if math.dist(go.goal.pose.position, spot.point) < 1e-6:
        now.search.aim = aim
    reason = f"It drives to its best match, of relevance {relevance:.2f}."
    return Choice(Mode.APPROACH, go, reason, instance.position, {spot.node: relevance})


def _inspect(now: Situation, match: Match) -> Choice | None:
    """A closer look at a match in doubt that it might bear out, and a second from another side if the doubt remains."""
    instance, relevance, spot, search = match.instance, match.relevance, match.spot, now.search
    looks = count_near(search.inspected, instance.position)
    hope = expit(logit(relevance) + _HOPE_LOG_ODDS * match.uncertainty)
    is_worth_it = relevance >= PLAUSIBLE or (hope >= FOUND and spot.distance_m < _HANDY_M)
    is_worth_two = match.uncertainty >= _VERY_UNCERTAIN and (relevance >= PLAUSIBLE or hope >= search.enough)
    wanted = (match.uncertainty >= _UNCERTAIN) + is_worth_two
    return _look_closer(now, match, from_a_new_side=looks > 0) if is_worth_it and looks < wanted else None


def _look_closer(now: Situation, match: Match, from_a_new_side: bool) -> Choice | None:
    instance, relevance, spot, search = match.instance, match.relevance, match.spot, now.search
    stood = search.stood if from_a_new_side else ()
    options = now.routes.best_apart(scoring.viewpoints(now.routes, instance, spot, stood))
    if not options or not (go := now.routes.to_node(next(iter(options)), instance.position)):
        return None
    search.inspecting = instance.position
    kind = "second" if from_a_new_side else "closer"
    reason = f"It takes a {kind} look at a possible match, of relevance {relevance:.2f}."
    return Choice(Mode.INSPECT, go, reason, instance.position, options)


def _last_look(now: Situation, wanted: Array | None = None) -> Choice | None:
    """Face the best few weak matches from a new side, before giving up or leaving the [P] `wanted` nodes.

    A plain thing that was only seen in passing hardly stands out.
    """
    search = now.search
    most = _LAST_LOOKS if wanted is None else _LAST_LOOKS_IN_ITS_ROOM
    for match in now.matches(_WORTH_A_LAST_LOOK_PROB):
        position = match.instance.position
        is_begun, is_here = bool(count_near(search.last_looks, position)), wanted is None or wanted[match.spot.node]
        is_due = not count_near(search.inspected, position) and (is_begun or len(search.last_looks) < most)
        is_open = match.relevance >= _WORTH_A_LAST_LOOK_PROB and match.uncertainty > 0
        if is_here and is_due and is_open and (choice := _look_closer(now, match, from_a_new_side=True)):
            if not is_begun:
                search.last_looks.append(position)
            return choice
    return None


def _sweep(now: Situation) -> Choice | None:
    """Look over the rooms from close by, and from other places than the first time."""
    search, world = now.search, now.world
    if world.graph.is_discrete:  # Each of its viewpoints was seen all round.
        return None
    search.first_pass = search.first_pass or len(search.stood)
    if choice := _last_look(now):
        return choice
    coverage.cover(search.swept, world)
    earlier, since = search.stood[: search.first_pass], search.stood[search.first_pass : -1]
    value = now.targets.frontier_value() + scoring.novelty(now.routes, earlier)
    views = Views(world, now.routes, coverage.uncovered_m2(world.graph, search.swept))
    turns_rad, scores = _look_or_drive(now, views, value, since)
    options = now.routes.best_apart(scores)
    reason = "It has seen all the floor, so it looks over each room from close by before giving up."
    if turns_rad and not (since and math.dist(since[-1], world.pose.position) < THERE_M):
        return Choice(Mode.LOOK, Look(turns_rad), reason)
    go = now.routes.to_node(next(iter(options))) if options else None
    return Choice(Mode.EXPLORE, go, reason, options=options) if go else None
