"""A robot that runs on the wall clock, as a real one does: a best-effort camera, TF, and Nav2's actions."""

import math
import time
from dataclasses import dataclass, field, replace

import numpy as np
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from nav2_msgs.action import NavigateToPose, Spin
from nav_msgs.msg import Path
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from vln_ros.bench.hall import Hall
from vln_ros.core.geometry import Pinhole, Pose, camera_pose
from vln_ros.nodes import topics
from vln_ros.nodes.camera.publisher import camera_info_message
from vln_ros.nodes.camera.tf import transform_message
from vln_ros.nodes.conversions.basic import image_message, read_ros_pose, stamped_pose_message, time_message
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import NodeSettings

HALL = Hall(boxes=(), camera=Pinhole.from_fov(64, 64, math.radians(100)))
MOUNT = camera_pose(np.array([0, 0, 1.0]), 0)


@dataclass
class Goal:
    """What became of one goal, and when."""

    pose: Pose
    behaviour: str
    handle: object
    ended: Future = field(default_factory=Future)
    cancelled_s: float | None = None


class Camera:
    """`edit` may change, or remove, the messages of each moment, which it gets by kind."""

    def __init__(self, node, names):
        inputs = topics.COLOUR, topics.COLOUR_INFO, topics.DEPTH, topics.DEPTH_INFO
        self.publishers = {
            kind: topic._replace(name=name, qos=topics.NEWEST).publisher(node)
            for (kind, name), topic in zip(names._asdict().items(), inputs, strict=True)
        }
        self.frame_id, self.yaw, self.edit = "camera_optical_frame", 0.0, lambda messages: None

    def send(self, pose, stamp_s):
        frame = HALL.view(pose.x, pose.y, pose.yaw + self.yaw)
        messages = {kind: camera_info_message(frame.camera) for kind in ("colour_info", "depth_info")}
        messages |= {"colour": image_message(frame.rgb), "depth": image_message(frame.depth_m)}
        for message in messages.values():
            message.header = Header(stamp=time_message(stamp_s), frame_id=self.frame_id)
        self.edit(messages)
        for kind, message in messages.items():
            self.publishers[kind].publish(message)


class LiveRobot(WorkerNode):
    """Its attributes are for tests to change. As in Nav2, a new goal aborts the one before it.

    Attributes:
        behaviours: For the next goals in turn, `refuse`, `abort`, `hang`, `lie`, `dither`, or `recover`, which spins
            and then arrives; after them, `usually`.
        error_code: What an aborted goal's result holds. Humble has none, and Jazzy passes on its planner's.
        inactive: The lifecycle nodes that are not active. Their actions reject every goal.
        detour: The corners of the path that it plans to any goal.
        holds_spins: Whether a spin lasts until it is cancelled. Such are listed in `held_spins`.
        correction: What localisation adds to odometry.
        links: More transforms to publish, or others for the usual ones, by parent and child.
    """

    def __init__(self, nav2=True, spins=True, rate_hz=15, **options):
        super().__init__("robot", NodeSettings(), **options)
        self.pose, self.correction, self.links = Pose(0.0, 0.0), Pose(0.0, 0.0), {}
        self.sends_images = self.sends_tf = True
        self.clock_error_s = self.tf_lag_s = self.turn_rad_s = 0.0
        self.behaviours, self.usually, self.goals, self.spins, self.asked = [], "arrive", [], [], 0
        self.error_code, self.inactive, self.detour = 0, set(), []
        self.holds_spins, self.held_spins = False, []
        self.cameras = [Camera(self, names) for names in self.settings.ros.camera_topics().values()]
        self._tf, self._ticked_s = topics.TF.publisher(self), time.time()
        self.every(1 / rate_hz, self._tick)
        self.every(0.02, self._move)
        if nav2:
            self._serve_nav2(spins)

    def _serve_nav2(self, spins):
        self._plans, self._recoveries = self.create_publisher(Path, "plan", 1), ActionClient(self, Spin, "spin")
        cancel = {"cancel_callback": lambda _: CancelResponse.ACCEPT}
        callbacks = {"goal_callback": self._consider, "handle_accepted_callback": self._accept}
        ActionServer(self, NavigateToPose, "navigate_to_pose", self._drive, **callbacks, **cancel)
        # Only its statuses matter, so it borrows a type. Nav2 aborts such a goal while another navigator is busy.
        ActionServer(self, NavigateToPose, "navigate_through_poses", lambda h: h.abort() or NavigateToPose.Result())
        if spins:
            options = {"goal_callback": self._consider_spin, "callback_group": ReentrantCallbackGroup()}
            ActionServer(self, Spin, "spin", self._spin, **options, **cancel)
        for name in ("bt_navigator", "planner_server", "controller_server"):
            self.create_service(GetState, f"{name}/get_state", lambda *_, name=name: self._state_of(name))

    def _state_of(self, name):
        label = "inactive" if name in self.inactive else "active"
        return GetState.Response(current_state=State(id=getattr(State, f"PRIMARY_STATE_{label.upper()}"), label=label))

    @property
    def driving(self):
        return [goal for goal in self.goals if not goal.ended.done()]

    def _tick(self):
        before_s, self._ticked_s = self._ticked_s, time.time()
        self.pose = replace(self.pose, yaw=self.pose.yaw + self.turn_rad_s * (self._ticked_s - before_s))
        now_s = self._ticked_s + self.clock_error_s
        links = {("map", "odom"): self.correction.matrix(), ("odom", "base_link"): self.pose.matrix()}
        links |= {("base_link", each.frame_id): Pose(0, 0, each.yaw).matrix() @ MOUNT for each in self.cameras}
        if self.sends_tf:
            stamp_s = now_s - self.tf_lag_s
            known = [(names, link) for names, link in (links | self.links).items() if link is not None]
            self._tf.publish(TFMessage(transforms=[transform_message(*names, stamp_s, link) for names, link in known]))
        for camera in self.cameras if self.sends_images else ():
            camera.send(self.pose, now_s)

    def _consider(self, _):
        self.asked += 1
        self._behaviour = self.behaviours.pop(0) if self.behaviours else self.usually
        if self._behaviour == "dither":
            time.sleep(0.7)
        refuses = self._behaviour == "refuse" or "bt_navigator" in self.inactive
        return GoalResponse.REJECT if refuses else GoalResponse.ACCEPT

    def _accept(self, handle):
        for earlier in self.driving:
            earlier.ended.set_result(earlier.handle.abort)
        goal = Goal(read_ros_pose(handle.request.pose.pose), self._behaviour, handle)
        self.goals.append(goal)
        handle.execute()
        if goal.behaviour != "abort":
            header = self.header("map")
            poses = [stamped_pose_message(each, header) for each in (self.pose, *self.detour, goal.pose)]
            self._plans.publish(Path(header=header, poses=poses))
        if goal.behaviour == "recover":
            answer = self._recoveries.send_goal_async(Spin.Goal(target_yaw=1.57))
            answer.add_done_callback(lambda _: setattr(goal, "behaviour", "arrive"))

    async def _drive(self, handle):
        (goal,) = (each for each in self.goals if each.handle is handle)
        (await goal.ended)()
        return NavigateToPose.Result(**{"error_code": self.error_code} if self.error_code else {})

    def _move(self):
        for goal in self.driving + [spin for spin in self.held_spins if not spin.ended.done()]:
            if goal.handle.is_cancel_requested:
                goal.cancelled_s = time.monotonic()
                goal.ended.set_result(goal.handle.canceled)
            elif self.inactive:
                goal.ended.set_result(goal.handle.abort)
            elif goal.behaviour in ("arrive", "lie", "abort"):
                in_odom = Pose.from_matrix(np.linalg.inv(self.correction.matrix()) @ goal.pose.matrix())
                self.pose = in_odom if goal.behaviour == "arrive" else self.pose
                goal.ended.set_result(goal.handle.abort if goal.behaviour == "abort" else goal.handle.succeed)

    def _consider_spin(self, _):
        return GoalResponse.REJECT if "behavior_server" in self.inactive else GoalResponse.ACCEPT

    async def _spin(self, handle):
        self.spins.append(handle.request.target_yaw)
        if self.holds_spins:
            for earlier in (spin for spin in self.held_spins if not spin.ended.done()):
                earlier.ended.set_result(earlier.handle.abort)
            self.held_spins.append(Goal(self.pose, "hang", handle))
            (await self.held_spins[-1].ended)()
        elif self.usually == "cannot spin":
            handle.abort()
        else:
            self.pose = replace(self.pose, yaw=self.pose.yaw + handle.request.target_yaw)
            handle.succeed()
        return Spin.Result()
