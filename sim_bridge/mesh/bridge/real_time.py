"""A robot that waits for nobody: `cmd_vel` in; odometry, TF, a scan and the camera out, all on the node's clock."""

import math
import threading
import time
from collections.abc import Callable, Sequence

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from sim_bridge.mesh.bridge.actions import Check
from sim_bridge.mesh.changes.script import Change
from sim_bridge.mesh.live import laser
from sim_bridge.mesh.live.base import Base, Velocity
from sim_bridge.mesh.live.pilots import Pilot, Pursuer, Spinner
from sim_bridge.mesh.robot import SimulatedRobot, Unreachable
from sim_bridge.settings import SimSettings
from vln_ros.core.geometry import Pose
from vln_ros.nodes import topics
from vln_ros.nodes.camera.publisher import CAMERA_FRAME, CameraPublisher
from vln_ros.nodes.camera.tf import transform_message
from vln_ros.nodes.conversions.basic import read_time, stamped_pose_message, time_message
from vln_ros.nodes.runtime.goals import Code, Ended
from vln_ros.nodes.runtime.worker import WorkerNode

_TICK_S, _SCAN_S = 0.05, 0.1
_PROGRESS_M, _PATIENCE_S = 0.05, 8.0  # Longer than a half turn takes at 0.5 rad/s.


class RealTimeRobot:
    """Its sensors start when it is first placed. Its `navigate` and `spin` stand in for Nav2's controller.

    The node's timers move it and its worker places it, so a lock guards the simulated robot, which `robot` gives.
    """

    def __init__(self, node: WorkerNode, robot: Callable[[], SimulatedRobot], sim: SimSettings) -> None:
        self._node, self._ros, self._robot, self._sim = node, node.settings.ros, robot, sim
        self._lock = threading.Lock()
        self._base: Base | None = None
        self._pilot: Pilot | None = None
        self._ticked_s = self._received_s = self._frame_due_s = self._scan_due_s = 0.0
        self._camera, self._tf = CameraPublisher(node), topics.TF.publisher(node)
        self._odometry = topics.ODOMETRY.publisher(node)
        self._scans = [each.publisher(node) for each in topics.for_costmaps(topics.SCAN)]
        topics.CMD_VEL.subscribe(node, self._on_command)
        topics.FRAME_RECEIPT.subscribe(node, lambda each: setattr(self, "_received_s", read_time(each.header.stamp)))
        node.every(min(_TICK_S, 1 / sim.camera_rate_hz), self._tick)

    def place(self, pose: Pose, changes: Sequence[Change], check: Check) -> None:
        """If perception is listening, wait until it has seen the new place."""
        with self._lock:
            self._robot().place(pose, changes)
            self._base, self._pilot = Base(self._robot(), self._sim), None
            placed_s = self._ticked_s = self._now_s()
        self._node.wait_for(lambda: self._received_s > placed_s or not self._camera.is_heard(), check=check)

    def navigate(self, goal: Pose, check: Check) -> None:
        """The base drives on towards the goal before, while the way to this one is planned."""
        left_m, since_s = math.inf, 0.0

        def pursuer() -> Pursuer:
            return Pursuer(self._robot(), self._sim, self._robot().plan(goal), goal.yaw)

        def watch() -> None:
            nonlocal left_m, since_s
            check()
            pilot = self._pilot
            if isinstance(pilot, Pursuer) and pilot.left_m < left_m - _PROGRESS_M:
                left_m, since_s = pilot.left_m, time.monotonic()
            if pilot and time.monotonic() - since_s > _PATIENCE_S:
                raise Unreachable("the base makes no progress")

        self._steer(pursuer, watch)

    def spin(self, turn_rad: float, check: Check) -> None:
        def spinner() -> Spinner:
            if not math.isfinite(turn_rad):
                raise Unreachable("the angle is not finite")
            return Spinner(self._robot(), self._sim, turn_rad)

        self._steer(spinner, check)

    def _steer(self, make: Callable[[], Pilot], check: Check) -> None:
        try:
            self._pilot = make()
            self._node.wait_for(lambda: self._pilot is None, check=check)
        except Exception as error:
            if not (isinstance(error, Ended) and error.code == Code.REPLACED):
                with self._lock:
                    self._pilot = None
                    self._on_command(Twist())
            raise

    def _on_command(self, twist: Twist) -> None:
        if self._base:
            self._base.command(Velocity(twist.linear.x, twist.angular.z))

    def _tick(self) -> None:
        with self._lock:
            if not self._base:
                return
            before_s, self._ticked_s = self._ticked_s, self._now_s()
            self._base.advance(max(self._ticked_s - before_s, 0.0))
            if pilot := self._pilot:
                velocity = pilot.steer()
                self._base.command(velocity or Velocity())
                if velocity is None and self._pilot is pilot:
                    self._pilot = None
            self._publish(self._robot(), self._base.velocity, self._ticked_s)

    def _publish(self, robot: SimulatedRobot, velocity: Velocity, now_s: float) -> None:
        ros, odom_frame, stamp = self._ros, self._ros.odom_frame or self._ros.world_frame, time_message(now_s)
        links = [
            (odom_frame, ros.base_frame, robot.pose.matrix()),
            (ros.base_frame, CAMERA_FRAME, robot.camera_to_base),
        ]
        links += [(ros.world_frame, odom_frame, np.eye(4))] if odom_frame != ros.world_frame else []
        self._tf.publish(TFMessage(transforms=[transform_message(a, b, now_s, pose) for a, b, pose in links]))
        if self._odometry.get_subscription_count():
            odometry = Odometry(header=Header(stamp=stamp, frame_id=odom_frame), child_frame_id=ros.base_frame)
            odometry.pose.pose = stamped_pose_message(robot.pose, odometry.header).pose
            odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = velocity
            self._odometry.publish(odometry)
        if now_s >= self._scan_due_s and (heard := [each for each in self._scans if each.get_subscription_count()]):
            self._scan_due_s = _next(self._scan_due_s, _SCAN_S, now_s)
            scan = _scan_message(robot, Header(stamp=stamp, frame_id=ros.base_frame))
            for publisher in heard:
                publisher.publish(scan)
        if self._camera.is_heard() and now_s >= self._frame_due_s:
            self._frame_due_s = _next(self._frame_due_s, 1 / self._sim.camera_rate_hz, now_s)
            self._camera.publish(robot.look(), now_s)

    def _now_s(self) -> float:
        return self._node.get_clock().now().nanoseconds / 1e9


def _next(due_s: float, period_s: float, now_s: float) -> float:
    """Keeps the rate whatever the ticks' phase, and does not catch up after a stall."""
    return max(due_s + period_s, now_s + period_s / 2)


def _scan_message(robot: SimulatedRobot, header: Header) -> LaserScan:
    first_rad, second_rad, last_rad = laser.BEARINGS_RAD[[0, 1, -1]].tolist()
    return LaserScan(
        header=header,
        angle_min=first_rad,
        angle_max=last_rad,
        angle_increment=second_rad - first_rad,
        scan_time=_SCAN_S,
        range_max=laser.RANGE_M,
        ranges=laser.scan(robot.floor_now, robot.true_pose).tolist(),
    )
