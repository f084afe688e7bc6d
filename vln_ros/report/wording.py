"""A step's instruction state and decision, in words."""

import math
from dataclasses import dataclass

import numpy as np

from vln_ros.core.geometry import Array, Pose, wrap_angle
from vln_ros.core.record import StepRecord
from vln_ros.core.types import Go, Look, Outcome, Stop

_OPTION_LETTERS = "ABCD"
_SHORT_OF_GOAL_M = 0.6
_BEARINGS = ("ahead", "ahead left", "left", "behind left", "behind", "behind right", "right", "ahead right")
_ENDINGS = {
    Outcome.ARRIVED: "it believes that it has arrived",
    Outcome.NOT_FOUND: "it could not find what was asked for",
    Outcome.OUT_OF_STEPS: "it has used all its steps",
}


@dataclass(frozen=True)
class Clause:
    """`words` pairs each token with its weight, as a share of the clause's largest."""

    words: list[tuple[str, float]]
    probability: float
    is_active: bool
    status: str


@dataclass(frozen=True, eq=False)
class Option:
    """A node that the policy scored, and the letter that marks it on the plan."""

    letter: str
    position: Array
    where: str
    status: str
    score: float
    is_chosen: bool


def clauses(step: StepRecord) -> list[Clause]:
    state, statuses, result = step.state, step.graph.statuses, []
    for index, (start, end) in enumerate(state.clause_spans):
        weights = state.word_weights[start:end]
        shares = weights / np.max(weights, initial=1e-9)
        words = list(zip(state.tokens[start:end], shares.tolist(), strict=True))
        status = statuses[index].value if statuses else ""
        result.append(Clause(words, float(state.clause_probs[index]), index == step.graph.active, status))
    return result


def options(step: StepRecord) -> list[Option]:
    """The best-scored nodes, best first. The chosen one is always among them."""
    chosen = step.decision.goal.id if isinstance(step.decision, Go) else None
    ranked = sorted((node for node in step.graph.nodes if math.isfinite(node.score)), key=lambda node: -node.score)
    kept = sorted(ranked, key=lambda node: node.id != chosen)[: len(_OPTION_LETTERS)]
    return [
        Option(
            letter,
            node.position[:2],
            where(step.pose, node.position),
            node.status.name.lower(),
            node.score,
            node.id == chosen,
        )
        for letter, node in zip(_OPTION_LETTERS, sorted(kept, key=lambda node: -node.score), strict=False)
    ]


def decision(step: StepRecord, reached: Array) -> str:
    """What the robot chose. `reached` is the [2] position where that left it."""
    choice = step.decision
    if isinstance(choice, Stop):
        return f"Stop: {ending(choice)}."
    if isinstance(choice, Look):
        turns = [f"{abs(math.degrees(turn)):.0f}° {'left' if turn > 0 else 'right'}" for turn in choice.turns_rad]
        return f"Look round: turn {', then '.join(turns)}."
    text = f"Go to the place {where(step.pose, choice.goal.pose.position)}"
    if others := len(choice.route) - 1:
        text += f", by way of {others} other{'s' * (others > 1)}"
    short_m = float(np.linalg.norm(reached - choice.goal.pose.xy))
    return f"{text}." + (f" The base ended {short_m:.1f} m short of it." if short_m > _SHORT_OF_GOAL_M else "")


def ending(stop: Stop) -> str:
    if stop.outcome is Outcome.UNSURE:
        return f"it is unsure whether it has found what was asked for, and puts the chance at {stop.confidence:.0%}"
    reason = _ENDINGS.get(stop.outcome, outcome(stop.outcome))
    return f"{reason} (confidence {stop.confidence:.0%})"


def outcome(code: Outcome) -> str:
    return code.name.lower().replace("_", " ")


def where(pose: Pose, position: Array) -> str:
    """As seen from the robot."""
    dx, dy = position[:2] - pose.xy
    if math.hypot(dx, dy) < 0.05:
        return "here"
    eighths = round(wrap_angle(math.atan2(dy, dx) - pose.yaw) / (math.tau / 8))
    return f"{math.hypot(dx, dy):.1f} m {_BEARINGS[eighths]}"
