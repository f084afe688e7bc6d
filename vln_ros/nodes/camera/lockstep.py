"""The sending end of lockstep: a camera that waits until perception has finished with each frame."""

from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from vln_ros.core.errors import VlnError
from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Pose
from vln_ros.msg import FrameReceipt
from vln_ros.nodes import topics
from vln_ros.nodes.camera.publisher import CAMERA_FRAME, CameraPublisher
from vln_ros.nodes.camera.tf import transform_message
from vln_ros.nodes.conversions.basic import time_message
from vln_ros.nodes.settings import RosSettings

_MIN_INTERVAL_S = 0.05

Wait = Callable[[Callable[[], object]], object]
"""Returns once a condition is true, with the node's callbacks running meanwhile."""


class LockstepCamera:
    """Publishes what a robot would: colour, depth, camera info, TF and the clock."""

    def __init__(self, node: Node, ros: RosSettings) -> None:
        self._ros, self._stamp_s = ros, 0.0
        self._receipt: FrameReceipt | None = None
        self._camera, self._tf = CameraPublisher(node), topics.TF.publisher(node)
        self._clock = topics.CLOCK.publisher(node)
        topics.FRAME_RECEIPT.subscribe(node, lambda receipt: setattr(self, "_receipt", receipt))

    def send(self, frame: Frame, base: Pose, wait: Wait) -> FrameReceipt:
        """Publish a frame taken with the base at a pose, and wait for its receipt. Stamps are made to rise."""
        wait(lambda: self._camera.is_heard() and self._tf.get_subscription_count())
        self._stamp_s = max(frame.stamp_s, self._stamp_s + _MIN_INTERVAL_S)
        stamp = time_message(self._stamp_s)
        ros, base_to_world = self._ros, base.matrix()
        links = [
            (ros.world_frame, ros.base_frame, base_to_world),
            (ros.base_frame, CAMERA_FRAME, np.linalg.solve(base_to_world, frame.camera_to_world)),
        ]
        self._receipt = None
        self._clock.publish(Clock(clock=stamp))
        self._tf.publish(TFMessage(transforms=[transform_message(a, b, self._stamp_s, pose) for a, b, pose in links]))
        self._camera.publish(frame, self._stamp_s)
        wait(lambda: self._receipt and self._receipt.header.stamp == stamp)
        receipt: FrameReceipt = self._receipt
        if receipt.status == FrameReceipt.NO_TRANSFORM:
            raise VlnError(f"perception could not place a frame: {receipt.message}")
        return receipt
