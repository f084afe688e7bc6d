"""A robot that moves on only when perception has finished with its last frame."""

from collections.abc import Callable, Iterable, Sequence

from sim_bridge.mesh.bridge.actions import Check
from sim_bridge.mesh.changes.script import Change
from sim_bridge.mesh.robot import SimulatedRobot
from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Pose
from vln_ros.nodes.camera.lockstep import LockstepCamera
from vln_ros.nodes.runtime.worker import WorkerNode


class LockstepRobot:
    """`robot` gives the simulated one, once the node is configured."""

    def __init__(self, node: WorkerNode, robot: Callable[[], SimulatedRobot]) -> None:
        self._node, self._robot, self._camera = node, robot, LockstepCamera(node, node.settings.ros)

    def place(self, pose: Pose, changes: Sequence[Change], check: Check) -> None:
        self._robot().place(pose, changes)
        self._show([self._robot().capture()], check)

    def navigate(self, goal: Pose, check: Check) -> None:
        check()
        self._show(self._robot().navigate(goal), check)

    def spin(self, turn_rad: float, check: Check) -> None:
        check()
        self._show(self._robot().spin(turn_rad), check)

    def _show(self, frames: Iterable[Frame], check: Check) -> None:
        for frame in frames:
            self._camera.send(frame, self._robot().pose, lambda done: self._node.wait_for(done, check=check))
