"""Nav2's two actions, for a simulator that stands in for it."""

from collections.abc import Callable
from typing import Protocol

from nav2_msgs.action import NavigateToPose, Spin
from rclpy.action.server import ServerGoalHandle

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.nodes.conversions.basic import read_ros_pose
from vln_ros.nodes.runtime.goals import Ending, GoalServer
from vln_ros.nodes.runtime.worker import WorkerNode

Check = Callable[[], None]


class Mover(Protocol):
    """Each call returns when the move is made, and raises `VlnError` if it cannot be, or as soon as `check` does."""

    def navigate(self, goal: Pose, check: Check) -> None: ...

    def spin(self, turn_rad: float, check: Check) -> None: ...


class Nav2Actions:
    """As in Nav2, a new goal aborts the one before it."""

    def __init__(self, node: WorkerNode, mover: Mover) -> None:
        self._node, self._ros, self._mover, self._goals = node, node.settings.ros, mover, GoalServer(node)
        self._goals.offer(NavigateToPose, self._ros.navigate_action, self._navigate)
        if self._ros.spin_action:
            self._goals.offer(Spin, self._ros.spin_action, self._spin)

    def _navigate(self, goal: ServerGoalHandle) -> Ending:
        def drive(check: Check) -> None:
            frame, world_frame = goal.request.pose.header.frame_id, self._ros.world_frame
            if frame != world_frame:
                raise VlnError(f"the goal is in the frame {frame!r}, not {world_frame!r}")
            self._mover.navigate(read_ros_pose(goal.request.pose.pose), check)

        return self._succeeds(goal, drive), NavigateToPose.Result()

    def _spin(self, goal: ServerGoalHandle) -> Ending:
        return self._succeeds(goal, lambda check: self._mover.spin(goal.request.target_yaw, check)), Spin.Result()

    def _succeeds(self, goal: ServerGoalHandle, move: Callable[[Check], None]) -> bool:
        try:
            move(lambda: self._goals.check(goal))
        except VlnError as error:
            self._node.get_logger().info(f"gave up a goal: {error}")
            return False
        return True
