"""Checking a live robot as the nodes would meet it: topics, QoS, encodings, TF and Nav2."""

import os
import posixpath
import time
from collections.abc import Iterator

import numpy as np
from nav2_msgs.action import NavigateToPose, Spin
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from rclpy.qos import ReliabilityPolicy

from vln_ros.core.diagnosis import Diagnosis, diagnose
from vln_ros.core.errors import VlnError
from vln_ros.nodes import topics
from vln_ros.nodes.camera.feed import CameraFeed, ImagePair
from vln_ros.nodes.camera.presets import PRESETS
from vln_ros.nodes.camera.tf import listen_to_tf
from vln_ros.nodes.nav2.lifecycle import LifecycleWatch, stock_servers
from vln_ros.nodes.runtime.joining import joined
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import NodeSettings
from vln_ros.sensors.images import decode_colour, decode_depth
from vln_ros.sensors.transforms import TransformBuffer

_DISCOVERY_S = 4.0  # DDS announces itself every three seconds.
_MATCHING_S = 0.5  # For a new client to meet a server that is known already.


def diagnose_robot(settings: NodeSettings, namespace: str, listen_s: float, use_sim_time: bool) -> Iterator[Diagnosis]:
    """It only listens and asks, and sends no goal. With no other node in sight, its one diagnosis says so."""
    with joined(namespace) as context:
        clock = [Parameter("use_sim_time", value=use_sim_time)]
        node = WorkerNode(f"vln_doctor_{os.getpid()}", settings, context=context, parameter_overrides=clock)
        ros, transforms = settings.ros, listen_to_tf(node, settings.ros.hears_reliably)
        cameras = [CameraFeed(node, transforms, name, lambda: None) for name in ros.camera_topics()]
        navigate = ActionClient(node, NavigateToPose, ros.navigate_action)
        spin = ActionClient(node, Spin, ros.spin_action) if ros.spin_action else None
        with node.spinning():
            if not node.wait_for(lambda: len(node.get_node_names()) > 1, _DISCOVERY_S):
                fix = "to check a robot, start its drivers and Nav2, and use the same ROS_DOMAIN_ID here"
                yield Diagnosis("robot", "no other ROS node is running", fix, fatal=False)
                return
            node.wait_for(lambda: all(camera.pairs for camera in cameras) and navigate.server_is_ready(), _DISCOVERY_S)
            before = [camera.pairs for camera in cameras]
            time.sleep(listen_s)
            rates_hz = [(camera.pairs - pairs) / listen_s for camera, pairs in zip(cameras, before, strict=True)]
            for camera, rate_hz in zip(cameras, rates_hz, strict=True):
                yield from _camera_diagnoses(node, camera, rate_hz)
            yield from _tf_diagnoses(node, transforms)
            yield _action_diagnosis(
                node, navigate, ros.navigate_action, "start Nav2 and activate it, or set ros.navigate_action"
            )
            if navigate.server_is_ready():
                yield from _nav2_diagnoses(node)
            if spin:
                fix = "start Nav2's behavior_server; without it the robot cannot look round"
                yield _action_diagnosis(node, spin, ros.spin_action, fix)._replace(fatal=False)


def _camera_diagnoses(node: WorkerNode, camera: CameraFeed, rate_hz: float) -> Iterator[Diagnosis]:
    """Each check runs only if those before it passed."""
    pair = camera.take()
    if pair is None:
        yield from _why_silent(node, camera)
        return
    yield Diagnosis(f"{camera.name} topics", f"{rate_hz:.0f} frames a second")
    encodings = diagnose(f"{camera.name} encodings", lambda: _encodings(pair), "choose other topics of the driver's")
    yield encodings
    if not encodings.fix:
        fix = "check the calibration and the clocks, publish the missing transform, or set ros.world_frame"
        yield diagnose(f"{camera.name} frames", lambda: _placed(camera, pair), fix)


def _why_silent(node: WorkerNode, camera: CameraFeed) -> Iterator[Diagnosis]:
    ros, subject = node.settings.ros, f"{camera.name} topics"
    needed = {
        kind: node.get_publishers_info_by_topic(camera.names[kind]) for kind in ("colour", "colour_info", "depth")
    }
    for kind, publishers in needed.items():
        if not publishers:
            advice = PRESETS[ros.camera].advice if needed["colour"] and kind == "depth" else ""
            yield Diagnosis(subject, f"nothing publishes {camera.names[kind]}", advice or _other_preset(node))
            return
        if ros.reliable_images and all(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in publishers):
            text = f"{camera.names[kind]} is best-effort, which a reliable subscriber never hears"
            yield Diagnosis(f"{camera.name} QoS", text, "set ros.reliable_images=false")
            return
    fix = "give the driver config/fastdds.xml, so that large images are not lost, or raise ros.max_skew_s"
    yield Diagnosis(subject, camera.silence() or "no colour image has met its depth image", fix)


def _other_preset(node: WorkerNode) -> str:
    for name, preset in PRESETS.items():
        for colour in (node.resolve_topic_name(f"{preset.namespace}/{each}") for each in preset.colours):
            if name != node.settings.ros.camera and node.count_publishers(colour):
                return f"{colour} is there, so choose the camera {name}"
    return "start the camera's driver, or set ros.camera, ros.cameras or the ros.*_topic settings"


def _encodings(pair: ImagePair) -> str:
    height, width = decode_colour(pair.colour).shape[:2]
    depth_m = decode_depth(pair.depth)
    colour, depth = (getattr(each, "encoding", "") or each.format for each in pair)
    return f"{width}x{height} {colour}; depth {depth}, {np.count_nonzero(depth_m) / depth_m.size:.0%} valid"


def _placed(camera: CameraFeed, pair: ImagePair) -> str:
    frame = camera.posed_frame(pair)
    if camera.faces_up(pair, frame):
        raise VlnError(f"{pair.colour.header.frame_id!r} has z up, unlike an optical frame; set ros.camera_frame")
    return "the camera is at ({:.2f}, {:.2f}, {:.2f})".format(*frame.camera_to_world[:3, 3])


def _tf_diagnoses(node: WorkerNode, transforms: TransformBuffer) -> Iterator[Diagnosis]:
    ros = node.settings.ros

    def place() -> str:
        return "the base is at ({:.2f}, {:.2f})".format(*transforms.lookup(ros.world_frame, ros.base_frame)[:2, 3])

    def odometry() -> str:
        transforms.lookup(ros.world_frame, ros.odom_frame)
        return f"jumps of localisation are measured against {ros.odom_frame!r}"

    base = diagnose("TF", place, "start localisation or SLAM, or set ros.world_frame and ros.base_frame")
    yield base
    if ros.odom_frame and not base.fix:
        above = ", ".join(transforms.ancestors(ros.base_frame))
        fix = f"set ros.odom_frame to the odometry frame (above the base are {above}), or to '' if there is none"
        yield diagnose("odometry", odometry, fix)._replace(fatal=False)


def _nav2_diagnoses(node: WorkerNode) -> Iterator[Diagnosis]:
    action = node.settings.ros.navigate_action
    serving = node.get_publishers_info_by_topic(node.resolve_topic_name(topics.goal_statuses(action).name))
    names = [posixpath.join(each.node_namespace, each.node_name) for each in serving if each.node_namespace[:1] == "/"]
    servers = LifecycleWatch(node, [*stock_servers(action), *names])
    time.sleep(_MATCHING_S)
    node.wait_for(servers.has_answers, _DISCOVERY_S)
    if trouble := servers.trouble():
        fix = "activate Nav2 through its lifecycle manager; if that is stuck, give localisation an initial pose"
        yield Diagnosis("Nav2", str(trouble), fix)

    # Nav2 subscribes to the mask only once the perception node has sent the filter's info.
    keepout = (
        node.resolve_topic_name(each.name)
        for each in (topics.MASKS["keepout"], *topics.for_costmaps(topics.FILTER_INFOS["keepout"]))
    )
    listeners = (each.node_name for name in keepout for each in node.get_subscriptions_info_by_topic(name))
    if all("rviz" in name for name in listeners):
        text = f"nothing subscribes to {node.resolve_topic_name(topics.MASKS['keepout'].name)}"
        fix = "add the keepout filter of config/nav2_filters.yaml, so that Nav2 plans round stairs down and holes"
        yield Diagnosis("drops", text, fix, fatal=False)
    plan = node.resolve_topic_name(topics.beside(action, topics.PLAN.name))
    if not node.count_publishers(plan):
        fix = "remap it to the planner's path, so that a path over a drop is noticed"
        yield Diagnosis("drops", f"nothing publishes {plan}", fix, fatal=False)


def _action_diagnosis(node: WorkerNode, client: ActionClient, name: str, fix: str) -> Diagnosis:
    name = node.resolve_topic_name(name)
    return (
        Diagnosis("Nav2", f"{name} is served")
        if client.server_is_ready()
        else Diagnosis("Nav2", f"nothing serves {name}", fix)
    )
