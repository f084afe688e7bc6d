"""The Python client of a running robot, in the manner of Nav2's simple commander."""

from __future__ import annotations

import atexit
import math
import os
import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from action_msgs.msg import GoalInfo
from action_msgs.srv import CancelGoal
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from vln_ros.action import FollowInstruction
from vln_ros.core.errors import VlnError
from vln_ros.core.plans.requests import request_text
from vln_ros.core.types import Guess
from vln_ros.nodes import topics
from vln_ros.nodes.clients.instruction import InstructionClient
from vln_ros.nodes.conversions.decision import read_guess
from vln_ros.nodes.runtime.joining import joined

_POLL_S = 0.1
_CANCELLING_S = 5.0


class _Link:
    """A node with a context and an executor of its own, so that it disturbs none of the program's."""

    def __init__(self, namespace: str, stack: ExitStack) -> None:
        context = stack.enter_context(joined(namespace))
        name = f"vln_navigator_{os.getpid()}_{secrets.token_hex(2)}"
        self.node = Node(name, context=context, start_parameter_services=False)
        stack.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)

    def wait(self, condition: Callable[[], object], timeout_s: float) -> bool:
        """Run callbacks until a condition is true, or the time is up."""
        deadline_s = time.monotonic() + timeout_s
        try:
            while not condition():
                left_s = deadline_s - time.monotonic()
                self._executor.spin_once(timeout_sec=min(max(left_s, 0), _POLL_S))
                if left_s <= 0:
                    return bool(condition())
        except Exception:
            if self.node.context.ok():
                raise
            raise VlnError("this Navigator is closed, or a signal has shut ROS down") from None
        return True


class Navigator:
    """Gives one robot one instruction at a time. Use it from one thread at a time, and in a `with` block.

    Args:
        namespace: The robot's.
        wait_s: How long to wait for its policy node.

    Attributes:
        feedback: The newest for the present instruction, as of the last call; None before its first step.
    """

    def __init__(self, namespace: str = "/", wait_s: float = 10.0) -> None:
        self._namespace, self._wait_s = namespace, wait_s
        self.feedback: FollowInstruction.Feedback | None = None
        with ExitStack() as stack:
            self._link = _Link(namespace, stack)
            self._client = InstructionClient(self._link.node)
            self._await_server()
            atexit.register(self.close)
            stack.callback(atexit.unregister, self.close)
            stack.callback(self.cancel)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Navigator:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def result(self) -> FollowInstruction.Result | None:
        """How the last instruction ended, as of the last call; None until it has."""
        return self._client.result

    @property
    def guesses(self) -> tuple[Guess, ...]:
        """If the result is `UNSURE`, the things that may be the one meant, best first."""
        return tuple(map(read_guess, self.result.guesses)) if self.result else ()

    def follow(
        self, instruction: str | Mapping[str, Any], on_feedback: Callable[[Any], object] = lambda _: None
    ) -> None:
        """Start words or a plan, in place of any in progress. `on_feedback` is called inside later calls."""

        def keep(feedback: FollowInstruction.Feedback) -> None:
            self.feedback = feedback
            on_feedback(feedback)

        text = request_text(instruction)
        self._await_server()
        self.feedback = None
        self._client.send(text, keep)
        # A server soon forgets a result that nobody has asked for, so the request cannot wait for the first poll.
        if not self._wait(lambda: self._client.is_accepted, max(self._wait_s, _CANCELLING_S)):
            raise VlnError("the policy node does not answer")

    def is_done(self) -> bool:
        """Whether the instruction has ended. It waits up to 0.1 s, so a loop round it needs no sleep."""
        return self.wait(_POLL_S) is not None

    def wait(self, timeout_s: float = math.inf) -> FollowInstruction.Result | None:
        """The result, or None if the robot is still on its way when the time is up."""
        if self._client.goal_id is None:
            raise VlnError("there is no instruction to wait for; call follow first")
        gone = self._wait(lambda: self.result or not self._client.is_ready(), timeout_s)
        if gone and not self._wait(lambda: self.result, _POLL_S):  # Its last answer may be waiting to be read.
            raise VlnError("the policy node has gone; the robot stops at the waypoint that it had")
        return self.result

    def cancel(self) -> None:
        """Stop the robot, if it is following this client's instruction, and wait until it has."""
        if self._client.goal_id is None or self.result:
            return
        try:
            self._client.cancel()
            stopped = self._link.wait(lambda: self.result or not self._client.is_ready(), _CANCELLING_S)
        except Exception:
            if self._link.node.context.ok():
                raise
            stopped = self._cancel_anew()
        if not stopped:
            raise VlnError(f"the policy node did not confirm the cancel in {_CANCELLING_S:g} s; the robot may go on")

    def close(self) -> None:
        """Cancel, and leave the ROS graph. Leaving a `with` block or the program does this too."""
        self._cleanup.close()

    def _await_server(self) -> None:
        if not self._link.wait(self._client.is_ready, self._wait_s):
            action = self._link.node.resolve_topic_name(topics.FOLLOW_INSTRUCTION)
            raise VlnError(f"nothing serves {action}; is the policy node running, in this namespace and ROS domain?")

    def _wait(self, condition: Callable[[], object], timeout_s: float) -> bool:
        try:
            return self._link.wait(condition, timeout_s)
        except (KeyboardInterrupt, VlnError):
            self.cancel()
            raise

    def _cancel_anew(self) -> bool:
        """After `rclpy.init()`, Ctrl-C shuts down every context in the process. A new one can still cancel the goal."""
        request, self._client.goal_id = CancelGoal.Request(goal_info=GoalInfo(goal_id=self._client.goal_id)), None
        with ExitStack() as stack:
            link = _Link(self._namespace, stack)
            client = link.node.create_client(CancelGoal, f"{topics.FOLLOW_INSTRUCTION}/_action/cancel_goal")
            found = link.wait(client.service_is_ready, _CANCELLING_S)
            return found and link.wait(client.call_async(request).done, _CANCELLING_S)
