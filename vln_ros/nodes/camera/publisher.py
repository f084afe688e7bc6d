"""The sending end of a camera's topics, for a simulator or a replay."""

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Pinhole
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.basic import image_message, time_message

CAMERA_FRAME = "camera_optical_frame"


class CameraPublisher:
    def __init__(self, node: Node) -> None:
        self._publishers = [each.publisher(node) for each in (topics.COLOUR_INFO, topics.COLOUR, topics.DEPTH)]

    def is_heard(self) -> bool:
        """Whether each of its topics has a subscriber."""
        return all(each.get_subscription_count() for each in self._publishers)

    def publish(self, frame: Frame, stamp_s: float) -> None:
        messages = camera_info_message(frame.camera), image_message(frame.rgb), image_message(frame.depth_m)
        for publisher, message in zip(self._publishers, messages, strict=True):
            message.header = Header(stamp=time_message(stamp_s), frame_id=CAMERA_FRAME)
            publisher.publish(message)


def camera_info_message(camera: Pinhole) -> CameraInfo:
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]], float)
    return CameraInfo(
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.pad(matrix, ((0, 0), (0, 1))).ravel(),
    )
