"""Carrying out the policy's decisions on a robot. Where it stops, it settles and lets perception see."""

import math
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto

from vln_ros.core.geometry import Pose, wrap_angle
from vln_ros.core.types import Go, Look
from vln_ros.msg import FrameReceipt
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.basic import read_pose, read_time, stamped_pose_message
from vln_ros.nodes.runtime.goals import Code, Ended
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import NodeSettings

Check = Callable[[], None]

_TURNED_RAD = 0.35


class Leg(Enum):
    """How the drive to one waypoint has gone."""

    REACHED = auto()
    UNDER_WAY = auto()
    FAILED = auto()


class Driver:
    """Shows each move, and waits for someone else to make it. This is the suggest-only mode.

    Each method gives up, with the robot stopped, as soon as `check` raises.

    Attributes:
        failures: How many moves in a row Nav2 has failed at without getting anywhere.
    """

    def __init__(self, node: WorkerNode[NodeSettings]) -> None:
        self._node, self._ros = node, node.settings.ros
        self._seen_s, self._pose = -math.inf, Pose(math.inf, math.inf)
        self.failures = 0
        self._waypoints = topics.WAYPOINT.publisher(node)
        topics.FRAME_RECEIPT.subscribe(node, self._on_receipt)

    def begin(self) -> None:
        """An instruction starts."""

    def check(self) -> None:
        """Raise `Ended` if someone else has taken the robot over since."""

    def trouble(self) -> Ended | None:
        """What keeps it from driving now, though it may pass."""
        return None

    def halt(self) -> None:
        """Stop a robot that `carry_out` has left under way."""

    def check_mobility(self, giving_up: bool) -> None:
        """Raise `Ended` if the fault lies with where the robot stands, and not with where it is to go."""

    def carry_out(self, decision: Go | Look, check: Check) -> Pose | None:
        """A move that fails ends the decision. The policy sees from the next pose how far the robot got.

        Returns the last waypoint if the robot is still on its way there, so that the next step is taken on the move.
        """
        if isinstance(decision, Look):
            self._look(decision, check)
            return None
        for waypoint in decision.route:
            leg = self._go(pose := waypoint.pose, decision.may_pass and waypoint is decision.goal, check)
            if leg is Leg.FAILED:
                self._node.get_logger().warning(f"the robot did not reach ({pose.x:.2f}, {pose.y:.2f})")
                self.check_mobility(giving_up=False)
                break
        return pose if leg is Leg.UNDER_WAY else None

    def capture(self, check: Check) -> None:
        """Wait for perception to take up a frame from after the base has settled. In lockstep it has already."""
        if self._ros.lockstep:
            return
        settled_s = math.inf

        def has_seen() -> bool:
            nonlocal settled_s
            if self._now_s() + self._ros.settle_s < settled_s:  # At first, and whenever the clock goes back.
                self._seen_s, settled_s = -math.inf, self._now_s() + self._ros.settle_s
            return self._seen_s >= settled_s

        if not self._node.wait_for(has_seen, self._ros.step_timeout_s, check):
            raise Ended(Code.NO_FRAMES, f"perception has mapped no new frame for {self._ros.step_timeout_s:g} s")

    def _look(self, look: Look, check: Check) -> None:
        self.halt()
        for turn_rad in look.turns_rad if self._ros.spin_action else ():
            turned = self._turn(turn_rad, check)
            self.capture(check)
            if not turned:
                self._node.get_logger().warning("the robot could not turn here, and goes on with what it has seen")
                return
        if not look.turns_rad:
            self.capture(check)

    def _go(self, pose: Pose, may_pass: bool, check: Check) -> Leg:
        self._show(pose)
        leg = self._drive(pose, may_pass, check)
        if leg is Leg.UNDER_WAY:
            return leg
        self.capture(check)
        return (
            leg if self._ros.lockstep or self._is_at(pose) else Leg.FAILED
        )  # Nav2 may succeed well short of its goal.

    def _drive(self, pose: Pose, may_pass: bool, check: Check) -> Leg:
        is_there = self._node.wait_for(lambda: self._is_at(pose), self._ros.goal_timeout_s, check)
        return Leg.REACHED if is_there else Leg.FAILED

    def _turn(self, turn_rad: float, check: Check) -> bool:
        wanted = replace(self._pose, yaw=self._pose.yaw + turn_rad)
        self._show(wanted)
        return self._node.wait_for(
            lambda: abs(wrap_angle(self._pose.yaw - wanted.yaw)) < _TURNED_RAD, self._ros.goal_timeout_s, check
        )

    def _show(self, pose: Pose) -> None:
        self._waypoints.publish(stamped_pose_message(pose, self._node.header(self._ros.world_frame)))

    def _is_at(self, pose: Pose) -> bool:
        return math.dist(self._pose.xy, pose.xy) <= self._node.settings.policy.arrival_tolerance_m

    def _on_receipt(self, receipt: FrameReceipt) -> None:
        if receipt.status in (FrameReceipt.KEYFRAME, FrameReceipt.REDUNDANT):
            # Whatever its stamp says, no frame was taken later than now.
            self._pose, self._seen_s = read_pose(receipt.pose), min(read_time(receipt.header.stamp), self._now_s())

    def _now_s(self) -> float:
        return self._node.get_clock().now().nanoseconds / 1e9
