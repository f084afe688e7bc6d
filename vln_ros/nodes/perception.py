"""The perception node: it maps the camera's frames, and answers each of the policy's requests with an observation."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.lifecycle import TransitionCallbackReturn

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.core.types import Box, Candidate
from vln_ros.msg import FrameReceipt, Place, StepRequest
from vln_ros.nodes import topics
from vln_ros.nodes.camera.feed import CameraFeed, ImagePair
from vln_ros.nodes.camera.health import CameraHealth, status
from vln_ros.nodes.camera.jumps import JumpCheck, JumpWatch
from vln_ros.nodes.camera.tf import listen_to_tf
from vln_ros.nodes.conversions.basic import pose_message, read_box, read_pose, read_time
from vln_ros.nodes.conversions.world import pictures_message, read_candidate, world_message
from vln_ros.nodes.maps.current import CurrentMap
from vln_ros.nodes.maps.places import PlaceServices
from vln_ros.nodes.maps.services import MapServices, map_path
from vln_ros.nodes.nav2.costmap import Costmap
from vln_ros.nodes.runtime.goals import Code, Ended
from vln_ros.nodes.runtime.heartbeat import StageNode
from vln_ros.nodes.runtime.worker import run_node
from vln_ros.nodes.viz.displays import Displays
from vln_ros.sensors.transforms import TransformUnavailable
from vln_ros.settings import AgentSettings
from vln_ros.stages import load_perception

if TYPE_CHECKING:
    from vln_ros.perception.stage import Perception

_DIAGNOSTICS_S, _TRANSFORM_POLL_S = 1.0, 0.02
_FRAME_SETTINGS = "see ros.world_frame, ros.base_frame and ros.camera_frame"


class PerceptionNode(StageNode):
    def __init__(self, make_stage: Callable[[AgentSettings], Perception] = load_perception, **options: Any) -> None:
        super().__init__("perception", **options)
        self._make_stage, self._ros = make_stage, self.settings.ros
        self._loaded: Perception | None = None
        self._step = 0, 0
        self._observations, self._pictures = topics.OBSERVATION.publisher(self), topics.PICTURES.publisher(self)
        self._receipts, self._diagnostics = topics.FRAME_RECEIPT.publisher(self), topics.DIAGNOSTICS.publisher(self)
        self._transforms, self._displays = listen_to_tf(self, self._ros.hears_reliably), Displays(self)
        self._jumps, self._costmap = JumpWatch(self._transforms, self._ros), Costmap(self, self._transforms)
        self._current = CurrentMap(self, self._stage, self._displays.outdate)
        MapServices(self, self._stage, self._current)
        PlaceServices(self, self._stage, self._current, self._latest_pose, self._jumps.as_mapped)
        topics.INITIAL_POSE.subscribe(self, lambda _: self.submit(self._trust_the_map))
        self._cameras = {
            name: CameraFeed(self, self._transforms, name, partial(self.submit, partial(self._map_newest, name)))
            for name in self._ros.camera_topics()
        }
        self._health = {name: CameraHealth(camera, self._ros) for name, camera in self._cameras.items()}
        if self._ros.graph_world:
            topics.PLACE.subscribe(self, lambda place: self.submit(lambda: self._answer_place(place)))
        else:
            topics.STEP_REQUEST.subscribe(self, lambda request: self.submit(lambda: self._answer_request(request)))
        self._displaying = self.submit(self._display)
        self.every(self._ros.display_period_s, self._ask_to_display)
        self.every(_DIAGNOSTICS_S, self._diagnose)

    def load(self) -> None:
        self._loaded = self._make_stage(self.settings)
        self._current.open(map_path(self._ros, self._ros.initial_map) if self._ros.initial_map else None)

    def unload(self) -> None:
        self._current.close()
        self._loaded = None

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        """The map is on disk by the time that the lifecycle's manager hears back."""
        super().on_shutdown(state)
        return self.on_cleanup(state)

    def work(self) -> None:
        try:
            super().work()
        finally:
            self.on_cleanup(None)

    def idle(self) -> bool:
        """Never in lockstep, whose results must not depend on the machine's speed."""
        if is_refined := self._ros.is_live and self._stage().map.gaussians.polish():
            self._displays.outdate()
        return is_refined

    def trouble(self) -> Ended | None:
        return next(filter(None, (health.trouble() for health in self._health.values())), None)

    def _stage(self) -> Perception:
        if self._loaded is None:
            raise VlnError("the perception node is not configured")
        return self._loaded

    def _map_newest(self, name: str) -> None:
        pair = self._cameras[name].take()
        if pair is None or self.closing or not self.active:
            return
        receipt = FrameReceipt(header=pair.colour.header)
        try:
            receipt.status = self._map(name, pair, receipt)
        except TransformUnavailable as error:
            receipt.status, receipt.message = FrameReceipt.NO_TRANSFORM, f"{error}; {_FRAME_SETTINGS}"
        except Exception as error:
            receipt.status, receipt.message = FrameReceipt.UNUSABLE, self.explain(error)
        if receipt.message:
            self.get_logger().warning(f"dropped a frame: {receipt.message}", throttle_duration_sec=10)
        now_s = self.get_clock().now().nanoseconds / 1e9
        self._health[name].note(receipt, now_s - read_time(receipt.header.stamp))
        self._receipts.publish(receipt)

    def _map(self, name: str, pair: ImagePair, receipt: FrameReceipt) -> int:
        """Returns the receipt's status, and fills in its pose."""
        camera, health, base = self._cameras[name], self._health[name], None
        health.valid_depth = 0.0
        frame = camera.posed_frame(pair)
        health.valid_depth = np.count_nonzero(frame.depth_m) / frame.depth_m.size
        check = self._jumps.check(frame)
        if blindness := self._jumps.blindness:
            self.get_logger().warning(blindness, once=True)
        self._follow_localisation(check)
        if check.is_misplaced:
            receipt.message = "it was taken while localisation jumped, so its pose is unknown"
            return FrameReceipt.NO_TRANSFORM
        if camera.is_blurred(pair):
            return FrameReceipt.BLURRED
        if not self._ros.graph_world:
            base = Pose.from_matrix(camera.lookup(self._ros.world_frame, self._ros.base_frame, frame.stamp_s))
            receipt.pose = pose_message(base)
        return FrameReceipt.KEYFRAME if self._current.see(frame, base) else FrameReceipt.REDUNDANT

    def _follow_localisation(self, check: JumpCheck) -> None:
        if check.is_nudged:
            self._stage().loops.trail.note_fix()
        if not check.jump:
            return
        is_followed = False
        try:
            is_followed = self._current.follow_jump(check.poses)
        finally:  # A map that has failed half-way is no ground to go on.
            if is_followed:
                self.get_logger().info(f"{check.jump}, and the map has moved with it")
            else:
                self.report(*self._step, Code.LOCALISATION_JUMPED, f"{check.jump}, which drift does not explain")

    def _trust_the_map(self) -> None:
        """Someone has told localisation where the robot is, so the jump that follows closes no loop."""
        if self._loaded:
            self._loaded.loops.trail.restart()

    def _answer_request(self, request: StepRequest) -> None:
        self._step = request.episode, request.step
        if not self.active:
            return
        with self.reporting(*self._step):
            pose = self._jumps.as_mapped(self._latest_pose())
            boxes = list(map(read_box, request.to_examine))
            self._observe(
                pose, with_value_map=not request.skip_value_map, boxes=boxes, with_panorama=request.with_panorama
            )

    def _latest_pose(self) -> Pose:
        """After a clock has gone back, the links of the chain come in one by one."""
        deadline_s = time.monotonic() + self._ros.transform_wait_s
        while True:
            try:
                return Pose.from_matrix(self._transforms.lookup(self._ros.world_frame, self._ros.base_frame))
            except TransformUnavailable as error:
                if time.monotonic() >= deadline_s:
                    raise Ended(Code.NO_TRANSFORM, f"{error}; {_FRAME_SETTINGS}") from None
            time.sleep(_TRANSFORM_POLL_S)

    def _answer_place(self, place: Place) -> None:
        self._step = place.episode, place.step
        with self.reporting(*self._step):
            candidates = [read_candidate(each) for each in place.candidates]
            self._observe(read_pose(place.pose), place.id, candidates)

    def _observe(
        self,
        pose: Pose,
        place: str = "",
        candidates: Sequence[Candidate] = (),
        with_value_map: bool = True,
        boxes: Sequence[Box] = (),
        with_panorama: bool = False,
    ) -> None:
        stage, (episode, step), wanted = self._stage(), self._step, (with_value_map, boxes, with_panorama)
        world = stage.observe(episode, step, pose, place, candidates, self._costmap.off_limits, *wanted)
        observation = world_message(world)
        observation.header, observation.map_id = self.header(self._ros.world_frame), self._current.map_id
        if self._pictures.get_subscription_count():
            pictures = pictures_message(stage.pictures(), *self._step)
            pictures.header = observation.header
            self._pictures.publish(pictures)
        self._displays.publish_masks(stage)
        self._observations.publish(observation)

    def _ask_to_display(self) -> None:
        if self._displaying.done():
            self._displaying = self.submit(self._display)

    def _display(self) -> None:
        if self.active and not self.closing:
            self._displays.publish(self._stage())

    def _diagnose(self) -> None:
        name, stage = self.get_fully_qualified_name(), self._loaded
        if not (self.active and stage):
            return
        floor = "not seen" if stage.floor_z is None else f"{stage.floor_z:.2f}"
        size = {"Gaussians": len(stage.map.gaussians), "budget": self.settings.map.max_gaussians}
        values = {**size, "regions": len(stage.map.regions.ids), "floor height (m)": floor}
        values["odometry frame"] = self._jumps.odom_frame or "none"
        values["on trial"] = "yes" if stage.is_on_trial else "no"
        warning = "; ".join(filter(None, (self._current.warning, self._jumps.blindness)))
        level = DiagnosticStatus.WARN if warning else DiagnosticStatus.OK
        statuses = [health.diagnose(name) for health in self._health.values()]
        statuses.append(status(f"{name}: map", level, warning or "within its budget", values))
        self._diagnostics.publish(DiagnosticArray(header=self.header(""), status=statuses))


def main() -> int:
    return run_node(PerceptionNode)
