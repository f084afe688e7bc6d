"""What happened in an episode, kept for the report."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import Decision, InstructionState, Pictures, Plan, ScoredGraph, Stop


@dataclass(frozen=True, eq=False)
class StepRecord:
    """Where the robot stood, what it saw and understood there, and what it chose. Pictures are made on request."""

    pose: Pose
    pictures: Pictures | None
    state: InstructionState
    graph: ScoredGraph
    decision: Decision

    @classmethod
    def unseen(cls, pose: Pose, plan: Plan, graph: ScoredGraph, stop: Stop) -> StepRecord:
        """The step of an instruction that ends before anything is looked at. All its words are one clause."""
        count, none = len(plan.tokens), np.zeros((0, 0), np.float32)
        state = InstructionState(0, 0, plan.tokens, ((0, count),), np.ones(1), np.full(count, 1 / max(count, 1)), none)
        return cls(pose, None, state, graph, stop)


@dataclass(frozen=True, eq=False)
class EpisodeRecord:
    """One instruction from start to stop. One that is no drive has no steps.

    Attributes:
        path: [N, 2] as driven.
        times_s: [N] when it was at each point, on the simulator's clock, from 0 at the instruction to the end.
        turned_rad: How far it turned on the spot, either way.
    """

    episode_id: str
    instruction: str
    path: Array
    steps: tuple[StepRecord, ...]
    stop: Stop
    plan: Plan | None = None
    times_s: Array = field(default_factory=lambda: np.zeros(0))
    turned_rad: float = 0.0

    @property
    def duration_s(self) -> float:
        return float(self.times_s.max(initial=0))
