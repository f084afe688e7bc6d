"""The three endings of a search: arrived, unsure, and not found."""

import math
from dataclasses import replace

import numpy as np

from vln_ros.core.types import BEYOND_UNSEEN, Action, Box, Guess, Outcome, Stop, SubgoalStatus, TargetKind
from vln_ros.policy import coverage
from vln_ros.policy.progress import Progress
from vln_ros.policy.rules import arrival, exploring
from vln_ros.policy.search import SAME_THING_M
from vln_ros.policy.situation import WORTH_A_LOOK_PROB, Choice, Match, Situation, failure

_MAX_GUESSES = 3
_STILL_ON_THE_WAY_PROB = 0.75  # That the robot has kept to the way, though it left out a clause that describes it.
# That what is asked for is not there, before any search. Someone who tells the way to it, or its room, knows better.
_ABSENT_PROB, _ABSENT_THOUGH_PLACED_PROB = 0.3, 0.05
_MISSED_PROB, _MISSED_FROM_AFAR_PROB = 0.05, 0.2  # Of a thing on floor that was looked over, and only seen.
_RIGHT_LABEL_PROB = 0.33  # That the first bed found is "bed 3".
_CANNOT_READ = 'It cannot tell a place by its number or its owner. Say "remember this as ..." at that place, once.'


def give_up(now: Situation) -> Choice:
    if not (now.progress.is_stop and now.progress.motion.target in (TargetKind.THING, TargetKind.ROOM)):
        return failure("It has found no way to carry out this clause.")
    best, seen = now.best_match(), _share_seen(now)
    target, relevance = (best.instance.position, best.relevance) if best else (None, 0.0)
    likeliest = relevance if now.search.refuted else float(now.targets.relevance().max(initial=0))
    missed = 1 - seen * (1 - _missed_prob(now))
    is_placed = now.progress.motion.is_in_room or now.progress.is_on_a_route(now.progress.active)
    prior = _ABSENT_THOUGH_PLACED_PROB if is_placed else _ABSENT_PROB
    confidence = (1 - likeliest) * prior / (prior + (1 - prior) * missed)
    verdict = f"the best match has a relevance of only {likeliest:.2f}"
    if likeliest > max(relevance, now.search.limits.min_relevance):
        verdict = f"cannot get to the best match, of relevance {likeliest:.2f}"
    return failure(f"It has seen about {seen:.0%} of the floor, and {verdict}.", confidence, target)


def doubted(now: Situation, choice: Choice) -> Choice:
    """A stop beside a match that may well be wrong is no arrival."""
    stop = choice.decision
    if not (isinstance(stop, Stop) and stop.outcome is Outcome.ARRIVED and now.progress.is_stop):
        return choice
    if stop.confidence >= now.search.limits.min_confidence or choice.target is None:
        return choice
    if stop.confidence < now.search.limits.min_relevance:
        return give_up(now)
    reason = f"It stands beside its best match, whose relevance is only {stop.confidence:.2f}."
    return choice._replace(decision=replace(stop, outcome=Outcome.UNSURE, guesses=_guesses(now)), reason=reason)


def conclude(now: Situation, choice: Choice, stop: Stop) -> Choice:
    """The instruction's ending, from the `stop` that its active subgoal has chosen."""
    progress, keepout = now.progress, now.routes.keepout
    progress.stop(stop.outcome is Outcome.ARRIVED and not progress.has_lost_its_bearings)
    if stop.outcome is Outcome.UNSURE:
        return choice
    if stop.outcome is not Outcome.ARRIVED:
        excuse = " It did not try the places to avoid." if keepout.is_closed.any() else ""
        excuse += " A way that it knows is closed." if now.memory.is_shut_out(now.world.graph) else ""
        return choice._replace(reason=choice.reason + excuse)
    if progress.has_lost_its_bearings:
        return failure("It never found the place to move on from.")
    arrival.credit_rooms(now, is_there=True)
    undone = [
        n for n, each in enumerate(progress.statuses) if each in arrival.UNDONE and progress.motions[n].is_required
    ]
    if undone:
        progress.statuses[undone[0]] = SubgoalStatus.FAILED
        return failure("It has reached the last landmark, but cannot tell that it came the way that it was told.")
    if keepout.was_entered(np.array(progress.trail)):
        return failure("It has got there, but went into a place to avoid before it could tell what that was.")
    confidence = min(stop.confidence, progress.confidence) * _STILL_ON_THE_WAY_PROB ** _left_out(progress)
    reason = "It may have gone wrong on the way."
    if any(each.rests_on_a_label for each in progress.motions):
        confidence, reason = _RIGHT_LABEL_PROB * confidence, _CANNOT_READ
    if confidence < now.search.limits.min_confidence:
        guesses = tuple(replace(each, probability=min(each.probability, confidence)) for each in _guesses(now))
        unsure = Stop(Outcome.UNSURE, confidence, stop.object_id, guesses=guesses)
        return choice._replace(decision=unsure, reason=reason)
    return choice._replace(decision=replace(stop, confidence=confidence))


def _left_out(progress: Progress) -> int:
    """How many clauses went undone. One that only gave a direction, or the landmark's room, has had its say."""
    harmless = (Action.APPROACH, Action.ENTER) if progress.motion.is_in_room else (Action.APPROACH,)
    pairs = zip(progress.motions, progress.statuses, strict=True)
    return sum(status in arrival.UNDONE and motion.action not in harmless for motion, status in pairs)


def _share_seen(now: Situation) -> float:
    graph = now.world.graph
    if graph.is_discrete:
        return float(np.mean(graph.unseen_m2.sum(axis=1) == 0))
    seen = graph.floor_m2 / (graph.floor_m2 + BEYOND_UNSEEN * exploring.unseen_m2(now))
    return seen * now.memory.share_within_reach(graph)


def _missed_prob(now: Situation) -> float:
    left = coverage.is_left(now.world.graph, now.search.swept).mean()
    return float(_MISSED_PROB + left * (_MISSED_FROM_AFAR_PROB - _MISSED_PROB))


def _guesses(now: Situation) -> tuple[Guess, ...]:
    best: list[Match] = []
    for match in sorted(now.matches(), key=lambda each: -each.relevance):
        is_new = all(math.dist(match.instance.position, each.instance.position) >= SAME_THING_M for each in best)
        if is_new and (not best or match.relevance >= WORTH_A_LOOK_PROB):
            best.append(match)
    return tuple(_guess(now, each) for each in best[:_MAX_GUESSES])


def _guess(now: Situation, match: Match) -> Guess:
    """The whole thing with its picture, if it has been examined."""
    position = match.instance.position
    close_ups = (each for each in now.world.close_ups if each.jpeg and each.box.holds(position, SAME_THING_M / 4))
    if nearest := min(close_ups, key=lambda each: math.dist(each.box.position, position), default=None):
        return Guess(nearest.box, match.relevance, nearest.jpeg)
    return Guess(Box(position, match.instance.size_m), match.relevance)
