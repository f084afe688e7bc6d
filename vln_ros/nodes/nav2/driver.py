"""Having Nav2 make the moves, and telling a place that is blocked from a Nav2 that cannot drive."""

import math
from contextlib import suppress

import numpy as np
from nav2_msgs.action import NavigateToPose, Spin
from rclpy.duration import Duration

from vln_ros.core.geometry import Pose
from vln_ros.core.types import THERE_M
from vln_ros.nodes.camera.tf import listen_to_tf
from vln_ros.nodes.conversions.basic import stamped_pose_message
from vln_ros.nodes.nav2.action import Nav2Action
from vln_ros.nodes.nav2.base_driver import Check, Driver, Leg
from vln_ros.nodes.nav2.costmap import Costmap
from vln_ros.nodes.nav2.drop_watch import DropWatch
from vln_ros.nodes.nav2.goal_list import GoalIds
from vln_ros.nodes.nav2.lifecycle import LifecycleWatch, stock_servers
from vln_ros.nodes.nav2.operators import OperatorWatch
from vln_ros.nodes.runtime.goals import Code, Ended
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import NodeSettings
from vln_ros.sensors.transforms import TransformBuffer, TransformUnavailable

_DISCOVERY_S = 1.0
_MAX_FAILURES = 5
_MOVED_M = 0.5  # Farther than Nav2 backs up to recover.
_UNDERFOOT_M = 0.1 * np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])

# FollowPath's and ComputePathToPose's error codes, which NavigateToPose passes on, that no other goal would escape.
_HOPELESS = {
    101: "its behaviour tree names a controller that it lacks",
    102: "its controller lacks a transform",
    201: "its behaviour tree names a planner that it lacks",
    202: "its planner lacks a transform",
    203: "the robot is outside its costmap",
    205: "the robot is in an occupied cell of its costmap",
}


class Nav2Driver(Driver):
    def __init__(self, node: WorkerNode[NodeSettings]) -> None:
        super().__init__(node)
        ros, ids = self._ros, GoalIds()
        self._navigate = Nav2Action(node, NavigateToPose, ros.navigate_action, ids)
        self._spin = Nav2Action(node, Spin, ros.spin_action, ids) if ros.spin_action else None
        self._operators = OperatorWatch(node, ids, self._navigate, self._spin)
        self._servers = LifecycleWatch(node, stock_servers(ros.navigate_action))
        # A lockstep camera takes any listener on /tf for perception.
        self._transforms = TransformBuffer() if ros.lockstep else listen_to_tf(node, ros.hears_reliably)
        self._costmap, self._drops = Costmap(node, self._transforms), DropWatch(node, self._transforms)
        self._stood, self._has_moved = self._pose, False

    def begin(self) -> None:
        self._operators.reset()
        self.failures, self._has_moved = 0, False

    def check(self) -> None:
        """Also give up a goal whose path leads over a drop."""
        self._operators.check()
        self._navigate.check()
        if self._navigate.is_running and self._drops.is_heading_over():
            self.halt()

    def halt(self) -> None:
        self._navigate.halt()

    def trouble(self) -> Ended | None:
        return self._navigate.trouble() or self._servers.trouble() or self._operators.trouble()

    def check_mobility(self, giving_up: bool) -> None:
        """Humble gives no reason for a failure, so the costmap and a run of failures stand in for one."""
        if self._ros.lockstep or not (giving_up or self.failures):
            return
        if self._costmap.off_limits(self._pose.xy + _UNDERFOOT_M).all():
            raise _stuck("the robot is inside an obstacle or a keepout zone of its costmap")
        if self.failures >= (2 if giving_up and not self._has_moved else _MAX_FAILURES):
            raise _stuck(f"{self.failures} goals in a row have failed and left it where it was")

    def _go(self, pose: Pose, may_pass: bool, check: Check) -> Leg:
        if not self.failures:
            self._stood = self._pose
        leg = super()._go(pose, may_pass, check)
        if leg is not Leg.FAILED or math.dist(self._stood.xy, self._pose.xy) > _MOVED_M:
            self.failures, self._has_moved = 0, True
        else:
            self.failures += 1
        return leg

    def _drive(self, pose: Pose, may_pass: bool, check: Check) -> Leg:
        goal = NavigateToPose.Goal(pose=stamped_pose_message(pose, self._node.header(self._ros.world_frame)))
        if not self._navigate.is_running:  # Otherwise Nav2 keeps to the old path until it next plans.
            self._drops.reset()
        # Each goal must bring some headway, or one that cannot be reached would be replaced for ever, and never fail.
        lead_m = min(self._ros.lead_m, self._gap_m(pose) - THERE_M) if may_pass and self._ros.is_live else 0.0
        attempt = self._navigate.run(goal, check, lambda: lead_m > 0 and THERE_M < self._gap_m(pose) < lead_m)
        if attempt.is_handed_over:
            return Leg.UNDER_WAY
        if not attempt.accepted:
            name = self._navigate.goals.name
            raise Ended(Code.NAV2_INACTIVE, f"{name} rejected a goal, as Nav2 does while it is not active")
        if not attempt.succeeded and attempt.error_code in _HOPELESS:
            raise _stuck(f"{_HOPELESS[attempt.error_code]} (error {attempt.error_code})")
        if attempt.succeeded and attempt.has_replaced and self._gap_m(pose) > THERE_M:
            # Nav2 plans once a second. If it gets to the end of the old path first, the new goal "succeeds" there.
            return self._drive(pose, may_pass, check)
        return Leg.REACHED if attempt.succeeded else Leg.FAILED

    def _gap_m(self, pose: Pose) -> float:
        """From where TF has the robot now, which is ahead of the last frame that was mapped."""
        with suppress(TransformUnavailable):
            return math.dist(self._transforms.lookup(self._ros.world_frame, self._ros.base_frame)[:2, 3], pose.xy)
        return math.dist(self._pose.xy, pose.xy)

    def _turn(self, turn_rad: float, check: Check) -> bool:
        spin = self._spin
        if not (spin and self._node.wait_for(lambda: not spin.trouble(), self._ros.when_live(_DISCOVERY_S), check)):
            return False
        allowance = Duration(seconds=self._ros.goal_timeout_s).to_msg()
        return spin.run(Spin.Goal(target_yaw=float(turn_rad), time_allowance=allowance), check).succeeded


def _stuck(cause: str) -> Ended:
    return Ended(Code.NAV2_STUCK, f"Nav2 cannot move the robot: {cause}")
