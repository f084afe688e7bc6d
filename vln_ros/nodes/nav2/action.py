"""A client of one of Nav2's actions, whose goals do not outlive their purpose."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from action_msgs.msg import GoalInfo, GoalStatus
from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

from vln_ros.nodes import topics
from vln_ros.nodes.nav2.goal_list import GoalIds, GoalList
from vln_ros.nodes.runtime.goals import Code, Ended
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import NodeSettings

_CANCELLED = (GoalStatus.STATUS_CANCELING, GoalStatus.STATUS_CANCELED)
_TICK_S = 0.25
_STOPPING_S = 2.0
_UNCLAIMED_S = 3.0  # DDS may take so long to discover a node that is alive.
_AFTERMATH_S = 0.5  # Word of why a goal was aborted comes on other topics, and may trail its result.


@dataclass(eq=False)
class Attempt:
    """What became of one goal.

    Attributes:
        accepted: None until the server has answered.
        status: None unless it has ended.
        has_replaced: Whether it was sent while the goal before it ran.
        error_code: Nav2's reason for a failure; 0 if it gave none, as on Humble.
        is_handed_over: Whether it was left running, for the next goal to replace.
    """

    id: bytes
    has_replaced: bool = False
    accepted: bool | None = None
    status: int | None = None
    error_code: int = 0
    is_cancelled: bool = False
    is_handed_over: bool = False

    @property
    def succeeded(self) -> bool:
        return self.status == GoalStatus.STATUS_SUCCEEDED

    @property
    def is_over(self) -> bool:
        return self.accepted is False or self.status is not None


class Nav2Action:
    """While it wants a goal it claims it, on a topic. It cancels each policy node's goal that nobody claims.

    That one rule covers a goal that is accepted after it was given up, and one left by a node that died. Goals that
    no policy node sent are never cancelled.
    """

    def __init__(self, node: WorkerNode[NodeSettings], action: Any, name: str, ids: GoalIds) -> None:
        self._node, self._ros, self._ids = node, node.settings.ros, ids
        self._client, self.goals = ActionClient(node, action, name), GoalList(node, name)
        self._canceller = node.create_client(CancelGoal, f"{name}/_action/cancel_goal")
        self._wanted: list[Attempt] = []  # The newest is last. A cancel of the one that it replaces would stop both.
        self._claimed_s: dict[bytes, float] = {}
        self._claims = topics.goal_claims(name).publisher(node)
        topics.goal_claims(name).subscribe(node, self._on_claim)
        self.goals.listeners.append(self._on_statuses)
        node.every(_TICK_S, self._tick)

    def trouble(self) -> Ended | None:
        if self._client.server_is_ready():
            return None
        return Ended(Code.NAV2_SILENT, f"nothing serves the action {self.goals.name}; is Nav2 running and active?")

    @property
    def is_running(self) -> bool:
        """Whether a goal of ours is wanted, and has not ended."""
        return any(not each.is_over for each in self._wanted[-1:])

    def check(self) -> None:
        """Raise `Ended` if someone else has cancelled a goal that is wanted."""
        if any(each.is_cancelled for each in self._wanted):
            raise Ended(Code.INTERRUPTED, f"someone else cancelled its goal on {self.goals.name}")

    def run(self, goal: Any, check: Callable[[], None], hand_over: Callable[[], bool] = lambda: False) -> Attempt:
        """Send a goal and wait for its end. It is cancelled if it takes too long, or if `check` raises or halts it.

        Once `hand_over` is true the goal is left running, until the next one replaces it or `halt` is called.
        Raises `Ended` if someone else cancels it.
        """

        def watch() -> None:
            self.check()
            check()

        def wait(condition: Callable[[], bool], timeout_s: float) -> bool:
            return self._node.wait_for(condition, self._ros.when_live(timeout_s), watch)

        try:
            watch()
            attempt = Attempt(self._ids.new(), self.is_running)
            self._wanted = [*self._wanted[-1:], attempt]
            # rclpy loses an answer that arrives while another thread is still sending its request.
            self._node.executor.create_task(self._send, goal, attempt)
            if not wait(lambda: attempt.accepted is not None, self._ros.start_timeout_s):
                raise Ended(Code.NAV2_SILENT, f"{self.goals.name} did not answer a goal")
            if wait(lambda: not self.is_running or hand_over(), self._ros.goal_timeout_s) and self.is_running:
                attempt.is_handed_over = True
                return attempt
            self.check()
        except BaseException:
            self.halt()
            raise
        self.halt()
        if attempt.accepted:
            self._node.wait_for(lambda: attempt.succeeded, _AFTERMATH_S, check)
        return attempt

    def halt(self) -> None:
        """Cancel what is left of our goals, and wait briefly for their end."""
        attempts, self._wanted = self._wanted, []
        if not all(each.is_over for each in attempts):
            self._node.executor.create_task(self._cancel_unclaimed)
            self._node.wait_for(lambda: all(each.is_over for each in attempts), _STOPPING_S)

    def _send(self, goal: Any, attempt: Attempt) -> None:
        def on_answer(answer: Future) -> None:
            if answer.result().accepted:
                answer.result().get_result_async().add_done_callback(on_result)
            attempt.accepted = answer.result().accepted

        def on_result(ending: Future) -> None:
            self._note(attempt, ending.result().status)
            attempt.error_code = getattr(ending.result().result, "error_code", 0)
            attempt.status = ending.result().status

        self._client.send_goal_async(goal, goal_uuid=UUID(uuid=list(attempt.id))).add_done_callback(on_answer)

    def _note(self, attempt: Attempt, status: int | None) -> None:
        """This node cancels only goals that it no longer wants."""
        attempt.is_cancelled |= attempt in self._wanted and status in _CANCELLED

    def _on_statuses(self, _: set[bytes]) -> None:
        for wanted in self._wanted:
            self._note(wanted, self.goals.statuses.get(wanted.id))
        self._cancel_unclaimed()

    def _on_claim(self, claim: UUID) -> None:
        self._claimed_s[bytes(claim.uuid)] = time.monotonic()

    def _tick(self) -> None:
        for wanted in self._wanted:
            self._claims.publish(UUID(uuid=list(wanted.id)))
        self._cancel_unclaimed()

    def _cancel_unclaimed(self) -> None:
        running, wanted, now_s = self.goals.running(), {each.id for each in self._wanted}, time.monotonic()
        self._claimed_s = {each: self._claimed_s.get(each, now_s) for each in running if self._ids.is_a_peers(each)}
        unclaimed = [each for each in running if self._ids.is_ours(each) and each not in wanted]
        unclaimed += [each for each, claimed_s in self._claimed_s.items() if now_s - claimed_s > _UNCLAIMED_S]
        for goal_id in unclaimed:
            if self.goals.statuses[goal_id] not in _CANCELLED and self._canceller.service_is_ready():
                self._canceller.call_async(CancelGoal.Request(goal_info=GoalInfo(goal_id=UUID(uuid=list(goal_id)))))
