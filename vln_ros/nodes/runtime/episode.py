"""What the policy node keeps of the instruction that it is following."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from rclpy.action.server import ServerGoalHandle

from vln_ros import msg
from vln_ros.core.geometry import Pose
from vln_ros.core.types import Decision, Go, World
from vln_ros.nodes.runtime.goals import Code, Ended
from vln_ros.nodes.settings import RosSettings


@dataclass
class Episode:
    """One goal's progress, and the newest answers that bear its number.

    Attributes:
        plan, plan_lines: As in the action's feedback.
        planned_m: The way that it has driven, with the rest of the route that it is on.
        floor_m2: The most floor that it has known, so that a door which closes does not shrink its limits.
        under_way_to: The waypoint that the robot drives on to while the next step is taken, if it does.
        unexplored: While it explores, the policy's account of how much is left.
        sound_graph: The last graph from before the moves began to fail.
    """

    goal: ServerGoalHandle
    number: int
    started_s: float = field(default_factory=time.monotonic)
    plan: str = ""
    plan_lines: Sequence[str] = ()
    map_id: int = 0
    steps: int = 0
    statuses: Sequence[str] = ()
    planned_m: float = 0.0
    floor_m2: float = 0.0
    under_way_to: Pose | None = None
    unexplored: str = ""
    observation: msg.Observation | None = None
    state: msg.InstructionState | None = None
    error: msg.StageError | None = None
    sound_graph: msg.TopologicalGraph | None = None

    def is_current(self, answer: Any) -> bool:
        return answer is not None and answer.step == self.steps

    def check_limits(self, ros: RosSettings) -> None:
        """Raise `Ended` if it has taken too long, or would lead too far."""
        if time.monotonic() - self.started_s > (limit_s := ros.episode_limit_s(self.floor_m2)):
            limit = self._worded("ros.max_episode_s", ros.max_episode_s, f"{limit_s:.0f} s")
            raise Ended(Code.OUT_OF_TIME, f"it took longer than {limit}")
        if self.planned_m > (limit_m := ros.episode_limit_m(self.floor_m2)):
            limit = self._worded("ros.max_episode_m", ros.max_episode_m, f"{limit_m:.0f} m")
            raise Ended(Code.OUT_OF_RANGE, f"it would lead farther than {limit}")

    def _worded(self, key: str, given: float, grown: str) -> str:
        return f"{key}={given:g}" if given else f"{grown}, the default {key} for {self.floor_m2:.0f} m² of floor"

    def count(self, world: World, decision: Decision) -> None:
        """A step has been taken."""
        self.steps += 1
        pose, self.floor_m2 = world.pose, max(self.floor_m2, world.graph.floor_m2)
        if self.under_way_to:
            self.planned_m -= math.dist(pose.xy, self.under_way_to.xy)
        if isinstance(decision, Go):
            stops = [pose, *(each.pose for each in decision.route)]
            self.planned_m += sum(math.dist(start.xy, end.xy) for start, end in pairwise(stops))
