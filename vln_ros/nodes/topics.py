"""Each topic's name, type and quality of service, stated once for both of its ends."""

import posixpath
from collections.abc import Callable
from typing import Any, NamedTuple

from action_msgs.msg import GoalStatusArray
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist
from map_msgs.msg import OccupancyGridUpdate
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import GridCells, OccupancyGrid, Odometry, Path
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from unique_identifier_msgs.msg import UUID
from visualization_msgs.msg import MarkerArray

from vln_ros import msg


class Topic(NamedTuple):
    name: str
    type: Any
    qos: QoSProfile

    def publisher(self, node: Node) -> Publisher:
        return node.create_publisher(self.type, self.name, self.qos)

    def subscribe(self, node: Node, callback: Callable[[Any], object]) -> Subscription:
        return node.create_subscription(self.type, self.name, callback, self.qos)


def _latched(depth: int) -> QoSProfile:
    """Reliable, and kept for a subscriber that is discovered late."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)

FOLLOW_INSTRUCTION = "vln/follow_instruction"
CLEAR_MAP, SAVE_MAP, LOAD_MAP, QUERY_MAP = "vln/clear_map", "vln/save_map", "vln/load_map", "vln/query_map"
NAME_PLACE, FORGET_PLACE, LOAD_PLACES = "vln/name_place", "vln/forget_place", "vln/load_places"
READ_INSTRUCTION = "vln/read_instruction"
INSTRUCTION = Topic("vln/instruction", String, QoSProfile(depth=10))

STEP_REQUEST = Topic("vln/step_request", msg.StepRequest, _latched(1))
PLACE = Topic("vln/place", msg.Place, _latched(1))
OBSERVATION = Topic("vln/observation", msg.Observation, _latched(1))
INSTRUCTION_STATE = Topic("vln/instruction_state", msg.InstructionState, _latched(8))
DECISION = Topic("vln/decision", msg.Decision, _latched(8))
GRAPH = Topic("vln/graph", msg.TopologicalGraph, _latched(8))
KNOWN_GRAPH = Topic("vln/known_graph", msg.TopologicalGraph, _latched(1))
CORRECTION = Topic("vln/correction", msg.MapCorrection, _latched(8))
PICTURES = Topic("vln/pictures", msg.Pictures, _latched(8))
STAGE_ERROR = Topic("vln/stage_error", msg.StageError, _latched(8))
FRAME_RECEIPT = Topic("vln/frame_receipt", msg.FrameReceipt, _latched(1))
HEARTBEATS = {stage: Topic(f"vln/{stage}/heartbeat", msg.Heartbeat, NEWEST) for stage in ("perception", "language")}

CLOUD = Topic("vln/map", PointCloud2, _latched(1))
IMAGES = {
    kind: Topic(f"vln/images/{kind}", Image, _latched(1)) for kind in ("rgb", "geometric", "semantic", "appearance")
}
MARKERS = Topic("vln/markers", MarkerArray, _latched(1))
NAMED_PLACES = Topic("vln/named_places", msg.NamedPlaces, _latched(1))
PLACE_MARKERS = Topic("vln/place_markers", MarkerArray, _latched(1))
WAYPOINT = Topic("vln/waypoint", PoseStamped, _latched(1))
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, QoSProfile(depth=10))
MASKS = {kind: Topic(f"vln/{kind}_mask", OccupancyGrid, _latched(1)) for kind in ("keepout", "speed")}
FILTER_INFOS = {kind: Topic(f"vln/{kind}_filter_info", CostmapFilterInfo, _latched(1)) for kind in MASKS}
DROPS = Topic("vln/drops", GridCells, _latched(1))
COSTMAP = Topic("global_costmap/costmap", OccupancyGrid, _latched(1))
# Not latched: the update that Nav2 keeps may be older than its costmap, and Humble stamps none.
COSTMAP_UPDATES = Topic("global_costmap/costmap_updates", OccupancyGridUpdate, QoSProfile(depth=10))
PLAN = Topic("plan", Path, QoSProfile(depth=1))

COLOUR = Topic("camera/color/image", Image, QoSProfile(depth=2))
COLOUR_INFO = Topic("camera/color/camera_info", CameraInfo, QoSProfile(depth=2))
DEPTH = Topic("camera/depth/image", Image, QoSProfile(depth=2))
DEPTH_INFO = Topic("camera/depth/camera_info", CameraInfo, QoSProfile(depth=2))
INITIAL_POSE = Topic("initialpose", PoseWithCovarianceStamped, NEWEST)
TF = Topic("/tf", TFMessage, QoSProfile(depth=100))
LIVE_TF = TF._replace(qos=QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT))
TF_STATIC = Topic("/tf_static", TFMessage, _latched(100))
CLOCK = Topic("/clock", Clock, QoSProfile(depth=1))

CMD_VEL = Topic("cmd_vel", Twist, QoSProfile(depth=1))
ODOMETRY = Topic("odom", Odometry, QoSProfile(depth=10))
SCAN = Topic("scan", LaserScan, QoSProfile(depth=2))


def for_costmaps(topic: Topic) -> list[Topic]:
    """Also inside each costmap's namespace, which is where Humble and Jazzy look for a relative name."""
    return [topic._replace(name=inside + topic.name) for inside in ("", "global_costmap/", "local_costmap/")]


def goal_statuses(action: str) -> Topic:
    return Topic(f"{action}/_action/status", GoalStatusArray, _latched(10))


def goal_claims(action: str) -> Topic:
    """The goals that policy nodes are waiting for. It lies under the action, which they share whatever their names."""
    return Topic(f"{action}/vln_claims", UUID, QoSProfile(depth=10))


def beside(action: str, name: str) -> str:
    """A name in the namespace of one of Nav2's actions."""
    return posixpath.join(posixpath.dirname(action), name)
