"""Times, points, poses, images and arrays."""

import array
import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PoseStamped, Quaternion, Transform, Vector3
from geometry_msgs.msg import Pose as RosPose
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from vln_ros import msg
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import Box
from vln_ros.sensors.transforms import rigid_transform


def time_message(stamp_s: float) -> Time:
    seconds, nanoseconds = divmod(round(stamp_s * 1e9), 10**9)
    return Time(sec=seconds, nanosec=nanoseconds)


def read_time(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def point_message(xyz: Array, kind: Any = Point) -> Any:
    x, y, z = map(float, xyz)
    return kind(x=x, y=y, z=z)


def box_message(box: Box) -> msg.Box:
    return msg.Box(position=point_message(box.position), size_m=point_message(box.size_m, Vector3))


def read_box(message: msg.Box) -> Box:
    return Box(read_point(message.position), read_point(message.size_m))


def read_point(point: Point | Vector3) -> Array:
    return np.array([point.x, point.y, point.z])


def motion_message(motion: Array) -> Transform:
    """From a [4, 4] rigid transform."""
    x, y, z, w = Rotation.from_matrix(motion[:3, :3]).as_quat().tolist()
    return Transform(translation=point_message(motion[:3, 3], Vector3), rotation=Quaternion(x=x, y=y, z=z, w=w))


def read_motion(message: Transform) -> Array:
    turn = message.rotation
    return rigid_transform(read_point(message.translation), (turn.x, turn.y, turn.z, turn.w))


def pose_message(pose: Pose) -> msg.BasePose:
    return msg.BasePose(x=float(pose.x), y=float(pose.y), z=float(pose.z), yaw=float(pose.yaw))


def read_pose(message: msg.BasePose) -> Pose:
    return Pose(message.x, message.y, message.yaw, message.z)


def stamped_pose_message(pose: Pose, header: Header) -> PoseStamped:
    message = PoseStamped(header=header)
    message.pose.position = point_message(pose.position)
    message.pose.orientation = Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2))
    return message


def read_ros_pose(message: RosPose) -> Pose:
    """Without its roll and pitch."""
    at, q = message.position, message.orientation
    return Pose(at.x, at.y, math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2), at.z)


def image_message(image: Array) -> Image:
    """From [H, W, 3] uint8 RGB, or [H, W] float32."""
    encoding, pixels = ("rgb8", image.astype("u1")) if image.ndim == 3 else ("32FC1", image.astype("<f4"))
    height, width = pixels.shape[:2]
    data = array.array("B", pixels.tobytes())
    return Image(height=height, width=width, encoding=encoding, step=pixels.nbytes // height, data=data)


def floats_message(values: Array) -> array.array:
    """rclpy takes an `array` whole, but checks any other sequence number by number."""
    return array.array("f", np.asarray(values, np.float32).tobytes())


def matrix_message(matrix: Array) -> msg.Matrix:
    return msg.Matrix(rows=matrix.shape[0], columns=matrix.shape[1], data=floats_message(matrix))


def read_matrix(message: msg.Matrix) -> Array:
    if len(message.data) != message.rows * message.columns:
        raise VlnError(f"a matrix of {message.rows} by {message.columns} came with {len(message.data)} numbers")
    return np.array(message.data).reshape(message.rows, message.columns)
