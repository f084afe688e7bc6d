"""What a language stage and a policy stage must do, whether grounded or learned, and the loop that they run in."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from vln_ros.core.errors import VlnError
from vln_ros.core.types import (
    Correction,
    Decision,
    Go,
    InstructionState,
    Look,
    Plan,
    ScoredGraph,
    Stop,
    SubgoalStatus,
    World,
)


class Language(Protocol):
    def read(self, instruction: str, places: Collection[str] = ()) -> Plan:
        """The plan in some words or JSON, given the named places. What its policy cannot do is unsupported too."""
        ...

    def reset(self, episode: int, instruction: str, plan: Plan | None = None) -> None:
        """Take up a drive that `read` gave. With no plan it does what it can and refuses nothing, as benchmarks ask."""
        ...

    def correct(self, correction: Correction) -> None:
        """Go on in a map that has moved. The jump of the pose is no move of the robot's."""
        ...

    def update(self, world: World, statuses: Sequence[SubgoalStatus] = ()) -> InstructionState:
        """`statuses` are the policy's after its last decision, and empty before its first."""
        ...


class Policy(Protocol):
    reads_value_map: bool
    reads_panorama: bool

    @property
    def statuses(self) -> tuple[SubgoalStatus, ...]: ...

    def reset(self, known: ScoredGraph | None = None) -> None:
        """Start an episode. `known` is the graph of an earlier one in the same map."""
        ...

    def change_map(self, known: ScoredGraph | None = None) -> None:
        """Go on with the episode in another map."""
        ...

    def correct(self, correction: Correction) -> None:
        """Go on in a map that has moved. The drive that was decided last is given up, and has not failed."""
        ...

    def decide(self, world: World, state: InstructionState) -> Decision: ...

    def graph(self) -> ScoredGraph: ...


def run_episode(decide: Callable[[int], Decision], carry_out: Callable[[Go | Look], object]) -> Stop:
    """The one step loop, for the policy node, the simulator and the benchmarks. `decide` is given the step's number."""
    step = 0
    while not isinstance(decision := decide(step), Stop):
        carry_out(decision)
        step += 1
    return decision


def check_same_step(world: World, state: InstructionState) -> None:
    if (stamp := (world.episode, world.step)) != (state.episode, state.step):
        raise VlnError(f"the observation is of episode and step {stamp}, but the instruction state is not")
