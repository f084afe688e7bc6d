"""CGIP, grounded: the distribution over the clauses (S-EGIU paper, Eq. 13), filtered over time.

It says which clause the evidence speaks for. The policy reads that, and alone decides that a subgoal is done.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array
from vln_ros.core.plans.landmarks import way_of
from vln_ros.core.types import FOUND, PLAUSIBLE, THERE_M, Action, Correction, Subgoal, SubgoalStatus, World
from vln_ros.language.settings import LanguageSettings

_GROUNDED_LOG_ODDS = 10.0  # For a clause that is fully grounded, against one that is not at all.
_SKIP_LOG_ODDS, _FARTHER_LOG_ODDS = 6.0, 1.0  # Against the next clause before any search, and more for each later one.
_STILL_THERE_PROB = 0.5  # That a landmark which showed a step ago is there, though it no longer shows.
_STEP_M = 0.3  # What a step counts for as search, in case the way to a landmark is barred.
_LITTLE_M2 = 3.0  # Unseen floor in which no landmark is likely to hide.


class ClauseFilter:
    """The prior starts on the clause that the policy has begun, and flows to the next as the search for it goes on.

    The map already sums all earlier views, so the evidence is held from step to step, and not multiplied.
    """

    def __init__(self, clauses: int, settings: LanguageSettings) -> None:
        self._settings, self._evidence = settings, np.zeros(clauses)
        self._was_unseen = np.zeros(clauses, bool)  # When it was last the active one.
        self._active, self._searched_m = 0, 0.0
        self._xy: Array | None = None

    def correct(self, correction: Correction) -> None:
        """So that a jump of the pose does not count as search."""
        self._xy = None if self._xy is None else correction.point(self._xy)

    def update(
        self, world: World, subgoals: Sequence[Subgoal], relevance: Sequence[Array], statuses: Sequence[SubgoalStatus]
    ) -> Array:
        """[K] probabilities, from each clause's relevance over the instances or, if there are none, the views."""
        if not world.graph.is_discrete:  # A door that is counted is found by the walls, and any other proves nothing.
            relevance = [np.zeros(1) if way_of(each) else fit for each, fit in zip(subgoals, relevance, strict=True)]
            subgoals = [Subgoal(each.span) if way_of(each) else each for each in subgoals]
        groundedness = np.array([each.max() for each in relevance])  # Eq. 11, over the landmark's whole phrase.
        statuses = statuses or [SubgoalStatus.ACTIVE, *[SubgoalStatus.PENDING] * (len(relevance) - 1)]
        if SubgoalStatus.ACTIVE not in statuses:
            raise VlnError("the instruction has ended; begin another before the next step")
        if not self._settings.progress_prior:
            return softmax(np.where(_is_left(statuses), _GROUNDED_LOG_ODDS * groundedness, -np.inf))

        if (active := statuses.index(SubgoalStatus.ACTIVE)) != self._active:
            self._active, self._searched_m = active, 0.0
        has_looked = self._predict(world, subgoals[active], relevance[active])
        self._evidence = np.maximum(groundedness, _STILL_THERE_PROB * self._evidence)
        self._was_unseen[active] = groundedness[active] < PLAUSIBLE
        logits = self._logits(subgoals[active], has_looked)
        if (found := self._turned_up(subgoals, groundedness, statuses)) is not None:
            logits[found] = logits.max() + _SKIP_LOG_ODDS
        return softmax(logits)

    def _predict(self, world: World, subgoal: Subgoal, relevance: Array) -> bool:
        """Count the drive since the last step as search, and say whether the robot has had a fair look from here."""
        before, now = world.pose.xy if self._xy is None else self._xy, world.pose.xy
        self._xy, moved_m, nearer_m = now, math.dist(before, now), 0.0
        if subgoal.landmark is None:
            nearer_m = moved_m
        elif world.instances and relevance.max() >= PLAUSIBLE:
            best = world.instances[int(relevance.argmax())].position[:2]
            nearer_m = max(math.dist(before, best) - math.dist(now, best), 0)
        self._searched_m += _STEP_M + moved_m - nearer_m
        has_turned = world.step > 0 and moved_m < THERE_M
        return has_turned or world.graph.unseen_m2[0].sum() < _LITTLE_M2 or world.is_panoramic

    def _logits(self, subgoal: Subgoal, has_looked: bool) -> Array:
        active, spent = self._active, self._searched_m / self._settings.patience_m
        farther = _FARTHER_LOG_ODDS * np.arange(len(self._evidence) - active - 1)
        later = _GROUNDED_LOG_ODDS * self._evidence[active + 1 :] - _SKIP_LOG_ODDS * (1 - spent) - farther
        # Clauses are passed one at a time, so evidence for any later one speaks first for the next.
        later = np.maximum.accumulate(later[::-1])[::-1] - farther
        # A move needs no sighting, a required or plausible thing is kept to, and one forward view shows nothing absent.
        is_kept = subgoal.names_a_thing and (subgoal.is_required or self._evidence[active] >= PLAUSIBLE)
        holds = subgoal.landmark is None or is_kept or not (has_looked or spent > 1)
        own = _GROUNDED_LOG_ODDS * (1.0 if holds else self._evidence[active])
        return np.concatenate([np.full(active, -np.inf), [own], later])

    def _turned_up(
        self, subgoals: Sequence[Subgoal], groundedness: Array, statuses: Sequence[SubgoalStatus]
    ) -> int | None:
        """The first thing that was skipped unseen and has now been found, unless a later thing has been reached."""
        is_thing = np.array([each.names_a_thing for each in subgoals])
        is_open = _is_left(statuses, is_thing) & [each is SubgoalStatus.SKIPPED for each in statuses]
        is_open &= [each.action is not Action.APPROACH for each in subgoals]  # That only gave a direction.
        found = np.flatnonzero(is_open & is_thing & self._was_unseen & (groundedness >= FOUND))
        return int(found[0]) if len(found) else None


def _is_left(statuses: Sequence[SubgoalStatus], closes: Array | bool = True) -> Array:
    """[K] whether each clause has not failed, and follows all that are done. Only those in `closes` count as done."""
    is_done = np.array([each is SubgoalStatus.DONE for each in statuses]) & closes
    is_passed = np.logical_or.accumulate(is_done[::-1])[::-1]
    return ~is_passed & [each is not SubgoalStatus.FAILED for each in statuses]
