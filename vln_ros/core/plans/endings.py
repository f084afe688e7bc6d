"""How an instruction ends, in words: at once if its plan is no drive, or else as the policy has decided."""

from collections.abc import Sequence
from dataclasses import replace

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.core.plans.description import describe
from vln_ros.core.types import (
    Action,
    Decision,
    Guess,
    InstructionState,
    Intent,
    Outcome,
    Places,
    Plan,
    ScoredGraph,
    Stop,
    SubgoalStatus,
)

_BY_THE_POLICY = {
    Outcome.ARRIVED: "arrived",
    Outcome.NOT_FOUND: "did not find what the instruction names",
    Outcome.OUT_OF_STEPS: "ran out of steps",
    Outcome.UNSURE: "unsure whether it has found what the instruction names",
}


def answer_to(plan: Plan) -> Stop | None:
    """The ending of a plan for which a robot stays still; None for a drive. The caller remembers the place."""
    if plan.unsupported:
        return Stop(Outcome.UNSUPPORTED, 0.0, message="; ".join(describe(plan)))
    try:
        Places({plan.name: Pose(0.0, 0.0)} if plan.name else {})
    except VlnError as error:
        return Stop(Outcome.UNSUPPORTED, 0.0, message=f"unsupported: {error}")
    return {
        Intent.STOP: Stop(Outcome.STOPPED, 0.0, message="stopped"),
        Intent.NOTHING: Stop(Outcome.NO_COMMAND, 0.0, message="the instruction asks for no drive"),
        Intent.REMEMBER: Stop(Outcome.REMEMBERED, 0.0, message=f'remembered this place as "{plan.name}"'),
    }.get(plan.intent)


def is_an_exploration(state: InstructionState, graph: ScoredGraph) -> bool:
    """Whether the active subgoal is to explore. The graph's reason then says how much is left."""
    return bool(state.subgoals) and state.subgoals[graph.active].motion.action is Action.EXPLORE


def explained(decision: Decision, state: InstructionState, graph: ScoredGraph) -> Decision:
    """The policy's decision. A stop gets its message, which quotes each subgoal that failed or was skipped."""
    if not isinstance(decision, Stop):
        return decision
    message, has_arrived = _BY_THE_POLICY[decision.outcome], decision.outcome is Outcome.ARRIVED
    is_exploring = is_an_exploration(state, graph)
    if is_exploring and decision.outcome in (Outcome.ARRIVED, Outcome.NOT_FOUND):
        message = "explored" if has_arrived else "did not explore as it was told"
    for index, status in enumerate(graph.statuses):
        if status in (SubgoalStatus.FAILED, SubgoalStatus.SKIPPED):
            verdict = "failed" if status is SubgoalStatus.FAILED and not has_arrived else "was skipped"
            if decision.outcome is Outcome.UNSURE and index == graph.active:
                verdict = "is not confirmed"
            message += f'; subgoal {index + 1}, "{state.clause_text(index).strip(" ,.")}", {verdict}'
    if (decision.outcome in (Outcome.NOT_FOUND, Outcome.UNSURE) or is_exploring) and graph.reason:
        message += f". {graph.reason}"
    return replace(decision, message=message)


def guess_lines(guesses: Sequence[Guess]) -> list[str]:
    """A line for each, with its centre in the world."""
    return [
        "guess {}: probability {:.2f}, at ({:.1f}, {:.1f}, {:.1f})".format(number, each.probability, *each.box.position)
        for number, each in enumerate(guesses, 1)
    ]
