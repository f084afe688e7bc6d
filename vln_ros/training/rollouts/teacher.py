"""The ground truth of one episode, as labels and rewards. The network's inputs never pass through here."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from sim_bridge.benchmarks.datasets.episodes import Benchmark, Episode, Goal
from sim_bridge.benchmarks.scoring.metrics import SUCCESS_RADIUS_M
from sim_bridge.matterport.views import view_rotation
from vln_ros.training.corpus import Corpus
from vln_ros.training.rollouts.episode import NO_LABEL, STOP, Rollout

_ONWARDS = 1 + 1e-6  # Of two nodes on one shortest path, this favours the farther, so a path is not cut short by a tie.
_SAME_OBJECT_RAD = math.radians(15)
_END_REWARD = 2.0


@dataclass(frozen=True, eq=False)
class Teacher:
    """Watches one rollout.

    Attributes:
        path: The way to the goal, with each viewpoint once, because the policy can choose only unvisited ones.
        random: This episode's own, so that no draw depends on the batch or the process that it is in.
    """

    rollout: Rollout
    goal: Goal
    path: tuple[str, ...]
    random: Generator

    @classmethod
    def of(cls, corpus: Corpus, episode: Episode, random: Generator) -> Teacher:
        """Where several viewpoints show the target, one is drawn as the goal. SOON's first heading is drawn too."""
        assert episode.goal
        graph, path = corpus.train.graphs[episode.scan], list(episode.goal.path)
        from_start_m = graph.distances_m[graph.index[episode.start]]
        ends = [
            n for n in sorted(episode.goal.viewpoints) if n in graph.index and from_start_m[graph.index[n]] < math.inf
        ]
        if ends:
            path = graph.route(episode.start, ends[random.integers(len(ends))])
        if corpus.train.benchmark is Benchmark.SOON:
            episode = replace(episode, heading_rad=random.uniform(0, math.tau))
        assert episode.goal
        once = tuple(dict.fromkeys(path[: path.index(path[-1]) + 1]))
        return cls(Rollout(corpus, episode), episode.goal, once, random)

    @property
    def arrived(self) -> bool:
        return self.rollout.way[-1] == self.path[-1]

    @property
    def is_on_path(self) -> bool:
        return self.rollout.way[-1] in self.path

    @property
    def remaining_m(self) -> float:
        return self._distance_m(self.rollout.way[-1], self.path[-1])

    def choice(self, along_path: bool) -> int:
        """DUET's pseudo-expert: the frontier with the shortest way through it to the goal, or to the path's next."""
        if self.arrived:
            return STOP
        way, now, target = self.rollout.way, self.rollout.now, self.path[-1]
        if along_path:
            passed = max(n for n, name in enumerate(self.path) if name in way)
            target = self.path[min(passed + 1, len(self.path) - 1)]

        def cost_m(choice: int) -> float:
            node = now.options[choice - 1]
            return self._distance_m(way[-1], node) + _ONWARDS * self._distance_m(node, target)

        return min(now.frontier, key=cost_m, default=NO_LABEL)

    def target_object(self) -> int:
        """Its index among the rollout's objects. SOON gives only a direction, so there it is the one that lies so."""
        now = self.rollout.now
        if now.viewpoint not in self.goal.viewpoints or not now.objects:
            return NO_LABEL
        ids, offsets = zip(*now.objects, strict=True)
        if not (outline := self.goal.outlines.get(now.viewpoint)):
            return ids.index(self.goal.object_id) if self.goal.object_id in ids else NO_LABEL
        cosines = np.array(offsets) @ view_rotation(*outline.centre)[:, 2] / np.linalg.norm(offsets, axis=1)
        return int(cosines.argmax()) if cosines.max() > math.cos(_SAME_OBJECT_RAD) else NO_LABEL

    def reward(self, before_m: float) -> float:
        """For the choice just taken, from `before_m` away: 1 for coming nearer, 2 for ending well, or minus those."""
        if not self.rollout.ended:
            return float(np.sign(before_m - self.remaining_m))
        ends = self.goal.viewpoints
        success = self.rollout.way[-1] in ends if ends else self.remaining_m < SUCCESS_RADIUS_M
        return _END_REWARD if success else -_END_REWARD

    def _distance_m(self, start: str, end: str) -> float:
        graph = self.rollout.graph
        return float(graph.distances_m[graph.index[start], graph.index[end]])
