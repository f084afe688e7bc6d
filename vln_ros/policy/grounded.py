"""The policy stage that needs no checkpoint: search the graph until the landmark is found, then drive up to it."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array
from vln_ros.core.types import (
    FOUND,
    PLAUSIBLE,
    Decision,
    Go,
    Graph,
    InstructionState,
    Look,
    Observation,
    Outcome,
    SeenObject,
    Stop,
    Waypoint,
)
from vln_ros.policy.looking import look_round
from vln_ros.policy.memory import GraphMemory
from vln_ros.policy.scoring import alignment
from vln_ros.policy.settings import PolicySettings
from vln_ros.policy.ways import FloorWays, GraphWays, Ways
from vln_ros.settings import AgentSettings

_EXAMINED_M = 2.6  # A thing that has been faced from this close will look no better from closer.
_SAME_THING_M = 1.0
_WORTH_A_LOOK, _HANDY_M = 0.2, 4.0  # So weak a match is worth a look only if it is that near.
_DOUBTFUL = 0.4  # Semantic uncertainty.
_STEPS_TO_GO_BACK = 7  # Kept from the budget, for the drive to the best match.
_PER_METRE, _ALIGNED = 0.02, 0.05  # In relevance: enough to choose between near equals.
_MAX_MATCHES = 32


class _Match(NamedTuple):
    seen: SeenObject
    relevance: float


class GroundedPolicy:
    def __init__(self, settings: PolicySettings) -> None:
        self._settings = settings
        self.reset()

    @classmethod
    def from_settings(cls, settings: AgentSettings) -> GroundedPolicy:
        return cls(settings.policy)

    def reset(self, known: Graph | None = None) -> None:
        """Start an episode. `known` is the graph of an earlier one in the same map."""
        self._memory = GraphMemory(self._settings.arrival_tolerance_m)
        if known:
            self._memory.recall(known)
        self._stood: list[Array] = []
        self._examined: list[Array] = []
        self._examining: Array | None = None
        self._is_settling = False
        self._route: tuple[Waypoint, ...] = ()
        self._on_arrival: Stop | None = None
        self._scores: dict[str, float] = {}
        self._target: Array | None = None
        self._looks, self._stamp, self._reason = 0, (0, 0), ""

    def graph(self) -> Graph:
        """The memory, with the scores and the reason behind the last decision."""
        return replace(self._memory.snapshot(*self._stamp, self._scores), reason=self._reason, target=self._target)

    def decide(self, observation: Observation, state: InstructionState) -> Decision:
        self._stamp = observation.episode, observation.step
        if self._stamp != (state.episode, state.step):
            raise VlnError(f"the observation is of episode and step {self._stamp}, but the instruction state is not")
        if observation.roadmap and not self._stood:
            self._memory.merge_near_places()
        arrived = self._memory.arrive(observation, self._route)
        ways: Ways
        if observation.roadmap is None:
            for candidate in observation.candidates:
                self._memory.propose(candidate, float(state.view_relevance[candidate.view]), by_id=True)
            self._count_look()
            ways = GraphWays(self._memory, observation, state)
        else:
            self._memory.forget_frontier()
            ways = FloorWays(self._memory, observation, state, observation.roadmap)
        planned_stop, self._on_arrival = self._on_arrival, None
        self._stood.append(observation.pose.position)
        if self._examining is not None and math.dist(self._examining[:2], observation.pose.xy) <= _EXAMINED_M:
            self._examined.append(self._examining)
        self._examining = None

        decision: Decision
        if planned_stop and arrived:
            # From this close a thing fills the picture and is harder to know, so the earlier judgement stands.
            decision, self._reason = planned_stop, "It stands beside its best match."
        elif state.arrival >= FOUND:
            self._target, self._reason = None, "It has carried out the last clause."
            decision = Stop(Outcome.ARRIVED, state.arrival)
        elif len(self._stood) >= self._settings.max_steps:
            decision, self._reason = Stop(Outcome.OUT_OF_STEPS, 0.0), "It has taken policy.max_steps steps."
        else:
            self._target = None
            decision = self._choose(observation, state, ways)
        self._scores = ways.scores
        self._route = decision.route if isinstance(decision, Go) else ()
        return decision

    def _choose(self, observation: Observation, state: InstructionState, ways: Ways) -> Decision:
        limits, is_last = self._settings, state.active_clause == len(state.clause_spans) - 1
        if not self._looks and (look := self._look(observation)):
            return look
        if go := ways.to_goal():
            self._reason = "It drives to the place that carries out this clause."
            return go
        # On a robot, the way past a landmark is the language stage's to give.
        matches = _matches(observation, state, ways) if is_last or observation.roadmap is None else []
        # The longer the search has found nothing better, the less it takes to settle.
        spent = min(self._looks / limits.max_looks + self._is_settling, 1) if is_last else 0
        enough = limits.sure_relevance - (limits.sure_relevance - limits.min_relevance) * spent**2
        if decision := self._pursue(matches, ways, is_last, enough):
            return decision
        if look := self._look(observation):
            return look
        if state.distance_m is not None:
            if go := ways.advance(state.distance_m):
                self._reason = f"The instruction leads {state.distance_m:.1f} m farther this way."
                return go
            if is_last:
                self._reason = f"The instruction leads {state.distance_m:.1f} m farther, but there is no way on."
                return Stop(Outcome.NOT_FOUND, 1.0)
        best = max(matches, key=lambda each: each.relevance, default=None)
        has_steps = len(self._stood) < max(limits.max_steps - _STEPS_TO_GO_BACK, limits.max_steps / 2)
        if spent < 1 and has_steps and (go := ways.explore(limits.uncertainty_weight)):
            # A fair match in hand beats a search that promises little.
            if best and best.relevance >= max(PLAUSIBLE, ways.hope):
                return self._approach(best.seen, best.relevance, ways, is_last) or go
            self._reason = "Nothing seen so far fits this clause well, so it explores the most promising place."
            return go
        self._is_settling = is_last
        if decision := self._pursue(matches, ways, is_last, limits.min_relevance):
            return decision
        if not is_last and (go := ways.move_on()):
            self._reason = "Nothing fits this clause, and nothing is left to explore."
            return go
        self._target, relevance = (best.seen.position, best.relevance) if best else (None, 0.0)
        self._reason = f"The search is over, and the best match has a relevance of only {relevance:.2f}."
        return Stop(Outcome.NOT_FOUND, 1 - relevance)

    def _count_look(self) -> None:
        self._looks += 1
        self._memory.nodes[self._memory.here].looked = True

    def _look(self, observation: Observation) -> Look | None:
        """A place counts as searched even if nothing there is worth a turn."""
        if self._looks and self._memory.nodes[self._memory.here].looked:
            return None
        self._count_look()
        self._reason = "There is floor round it that it has not seen."
        return look_round(observation)

    def _pursue(self, matches: list[_Match], ways: Ways, is_last: bool, enough: float) -> Decision | None:
        """Go to the best match that has enough relevance, or that may have from another viewpoint."""
        for seen, relevance in matches:
            if relevance >= (enough if is_last else min(enough, PLAUSIBLE)):
                return self._approach(seen, relevance, ways, is_last)
            if relevance < _WORTH_A_LOOK or self._is_settling:
                continue
            looks = sum(math.dist(at[:2], seen.position[:2]) < _SAME_THING_M for at in self._examined)
            wanted = 1 + (relevance >= PLAUSIBLE and seen.uncertainty >= _DOUBTFUL)
            is_handy = relevance >= PLAUSIBLE or seen.approach_m < _HANDY_M
            if looks < wanted and is_handy and (go := ways.examine(seen, self._stood if looks else ())):
                self._target, kind = seen.position, "second" if looks else "closer"
                self._reason = f"It takes a {kind} look at a possible match, of relevance {relevance:.2f}."
                self._examining = seen.position
                return go
            if relevance >= FOUND:
                return self._approach(seen, relevance, ways, is_last)
        return None

    def _approach(self, seen: SeenObject, relevance: float, ways: Ways, is_last: bool) -> Decision | None:
        """The next move towards an object, or the stop beside it."""
        self._target, self._reason = seen.position, f"It drives to its best match, of relevance {relevance:.2f}."
        stop = Stop(Outcome.ARRIVED, relevance, seen.id) if is_last else None
        if not (go := ways.approach(seen, relevance)):
            self._reason = "It stands beside its best match."
            return stop
        if seen.approach is not None and seen.towards is not None and np.array_equal(seen.towards, seen.approach):
            self._on_arrival = stop
        return go


def _matches(observation: Observation, state: InstructionState, ways: Ways) -> list[_Match]:
    """The most relevant objects that can be driven to, best first; among near equals, the nearest one ahead."""
    best = np.argsort(-state.object_relevance, kind="stable")[:_MAX_MATCHES].tolist()
    matches = [_Match(observation.objects[index], float(state.object_relevance[index])) for index in best]

    def merit(match: _Match) -> float:
        ahead = alignment(match.seen.position, observation, state)
        return match.relevance - _PER_METRE * match.seen.approach_m + _ALIGNED * ahead

    return sorted((each for each in matches if ways.can_reach(each.seen)), key=merit, reverse=True)
