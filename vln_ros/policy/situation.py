"""What a mode is given, and what it answers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import (
    FOUND,
    Decision,
    Instance,
    Mode,
    Outcome,
    Stop,
    SubgoalScores,
    TargetKind,
    World,
    most_relevant,
)
from vln_ros.policy.completion import Completion
from vln_ros.policy.memory import Memory
from vln_ros.policy.progress import Progress
from vln_ros.policy.remembered import AS_GOOD_SHARE
from vln_ros.policy.routing.routes import Routes, Spot
from vln_ros.policy.scoring import CERTAINTY_M
from vln_ros.policy.search import Search, count_near
from vln_ros.policy.targets import Targets

WORTH_A_LOOK_PROB = 0.2
"""The least relevance for which the robot goes out of its way while it searches."""

_AHEAD_M = 3.0  # A match that lies the way that the instruction points is worth a drive this much longer.
_MISPLACED_POWER = 3  # No view mends a match that is not where the directions lead, so that counts steeply.
_ONE_THING_M, _PART_RELEVANCE, _PART_SHARE = 2.0, 0.85, 0.8


class Choice(NamedTuple):
    """A decision, with the reason for people, the instance's position that it is about, and the best nodes' scores.

    A `Stop` ends the active subgoal. The executive alone says whether it ends the instruction.
    """

    mode: Mode
    decision: Decision
    reason: str
    target: Array | None = None
    options: Mapping[int, float] = MappingProxyType({})


def failure(reason: str, confidence: float = 1 - FOUND, target: Array | None = None) -> Choice:
    return Choice(Mode.DONE, Stop(Outcome.NOT_FOUND, confidence), reason, target)


class Match(NamedTuple):
    """An instance that may be the landmark to stop at, and where to stand beside it. The rest is language's."""

    instance: Instance
    relevance: float
    spot: Spot
    uncertainty: float
    is_pending: bool


class Situation:
    """One step's world and scores, with the episode's state so far."""

    def __init__(
        self,
        world: World,
        scores: Sequence[SubgoalScores],
        routes: Routes,
        progress: Progress,
        search: Search,
        memory: Memory,
    ) -> None:
        self.world, self.routes, self.progress, self.search, self.memory = world, routes, progress, search, memory
        self._as_given = scores
        self.weigh_matches()

    def weigh_matches(self) -> None:
        """Once the search is over, nothing better will turn up, and the active subgoal's matches count as that."""
        self._scores = scores = [
            replace(each, instances=each.last_resort) if index == self.progress.active and self.search.is_over else each
            for index, each in enumerate(self._as_given)
        ]
        self.targets = Targets(self.world, scores, self.routes, self.progress, self.search)
        self.completion = Completion(self.world, scores, self.targets, self.progress)
        self._matches: dict[tuple[int, float], list[Match]] = {}

    def matches(self, worth_a_look: float = WORTH_A_LOOK_PROB) -> list[Match]:
        """Best first; among near equals, the nearest one ahead. There are none but for a subgoal that is a stop."""
        if not self.progress.is_stop:
            return []
        if (key := (self.progress.active, worth_a_look)) not in self._matches:
            self._matches[key] = self._ranked(worth_a_look)
        return [each for each in self._matches[key] if not count_near(self.search.refuted, each.instance.position)]

    def unblocked_routes(self) -> Routes:
        """As they would be if the base had never failed."""
        return self.routes.unblocked(self.world) if self.memory.blocked else self.routes

    def best_match(self) -> Match | None:
        return max(self.matches(), key=lambda each: each.relevance, default=None)

    def spot_beside(self, instance: Instance) -> Spot | None:
        return self.routes.beside(instance, must_enter=self._names_a_room)

    def is_parted_from(self, instance: Instance) -> bool:
        """Whether a wall stands between the robot and a match, or the robot is outside the room that it stands for."""
        graph = self.world.graph
        return bool(self.routes.parted(instance, graph.positions[:1], graph.rooms[:1], self._names_a_room)[0])

    @property
    def _names_a_room(self) -> bool:
        return self.progress.motion.target is TargetKind.ROOM

    def _ranked(self, worth_a_look: float) -> list[Match]:
        relevance, instances, heading_rad = self.targets.relevance(), self.world.instances, self.progress.heading_rad
        # A poorer match does not stand in for a good one that lies in a place to avoid, or behind a closed door.
        is_barred = self.routes.keepout.is_closed.any() or self.memory.is_shut_out(self.world.graph)
        most = relevance.max(initial=0)
        least = min(self.search.limits.min_relevance, worth_a_look, most)
        least = max(FOUND, AS_GOOD_SHARE * most) if is_barred and most >= FOUND else least
        best = [index for index in most_relevant(relevance) if relevance[index] >= least]
        spots = {index: self.spot_beside(instances[index]) for index in best}
        scores = self._scores[self.progress.active]
        in_place = np.minimum(relevance / np.maximum(scores.instances, 1e-6), 1)
        uncertainties = scores.uncertainties * in_place**_MISPLACED_POWER
        matches = [
            Match(instances[k], float(relevance[k]), spot, float(uncertainties[k]), scores.is_pending[k])
            for k, spot in spots.items()
            if spot
        ]

        def merit(match: Match) -> float:
            dx, dy = match.instance.position[:2] - self.world.pose.xy
            ahead = 0.0 if heading_rad is None else math.cos(math.atan2(dy, dx) - heading_rad)
            # Of a long table, the part that happens to score a little higher is not worth a drive round it.
            parts = (each.relevance for each in matches if _are_parts(match, each))
            relevance = match.relevance + _PART_SHARE * (max(parts) - match.relevance)
            return CERTAINTY_M * relevance - match.spot.distance_m + _AHEAD_M * ahead

        return sorted(matches, key=merit, reverse=True)


def _are_parts(match: Match, other: Match) -> bool:
    is_near = math.dist(match.instance.position, other.instance.position) < _ONE_THING_M
    return is_near and match.relevance >= _PART_RELEVANCE * other.relevance
