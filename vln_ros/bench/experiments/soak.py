"""Flood the perception node with far more frames than it can map, and watch its memory, its delay and the camera.

A robot drives down an endless hall at 0.5 m/s, with a best-effort 640x480 camera at 30 Hz.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from statistics import median

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from vln_ros.bench.hall import Hall
from vln_ros.bench.measure import resident_mb
from vln_ros.core.geometry import Pinhole, Pose, camera_pose
from vln_ros.msg import FrameReceipt
from vln_ros.nodes import topics
from vln_ros.nodes.camera.publisher import CAMERA_FRAME, camera_info_message
from vln_ros.nodes.camera.tf import transform_message
from vln_ros.nodes.conversions.basic import image_message, read_time, time_message
from vln_ros.nodes.runtime.private_graph import STAGE_MODULES, PrivateGraph

RATE_HZ, SPEED_M_S, STRIDE_M, PERIOD_M = 30, 0.5, 0.1, 4.0
HALL = Hall(camera=Pinhole.from_fov(640, 480, math.radians(70)))
MOUNT = camera_pose(np.array([0, 0, 1.0]), 0.4)
ALONE_S = 10


class Camera(threading.Thread):
    """It never catches up on a late frame, so anything that holds it up shows in `sent`."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        frames = [HALL.view(x, 0, 0.4) for x in np.arange(0, PERIOD_M, STRIDE_M)]
        info = camera_info_message(HALL.camera)
        self._views = [(info, image_message(frame.rgb), image_message(frame.depth_m)) for frame in frames]
        inputs = topics.COLOUR_INFO, topics.COLOUR, topics.DEPTH
        self._publishers = [topic._replace(qos=topics.NEWEST).publisher(node) for topic in inputs]
        self._tf, self.sent, self.stopping = topics.TF.publisher(node), 0, threading.Event()

    def run(self) -> None:
        while not self.stopping.wait(-time.time() % (1 / RATE_HZ)):
            stamp_s, stride = time.time(), int(self.sent / RATE_HZ * SPEED_M_S / STRIDE_M)
            links = [("map", "base_link", Pose(stride * STRIDE_M, 0).matrix()), ("base_link", CAMERA_FRAME, MOUNT)]
            self._tf.publish(TFMessage(transforms=[transform_message(a, b, stamp_s, link) for a, b, link in links]))
            for publisher, message in zip(self._publishers, self._views[stride % len(self._views)], strict=True):
                message.header = Header(stamp=time_message(stamp_s), frame_id=CAMERA_FRAME)
                publisher.publish(message)
            self.sent += 1


def rate_hz(graph: PrivateGraph, camera: Camera, duration_s: float) -> float:
    start_s, sent = time.monotonic(), camera.sent
    graph.wait(lambda: time.monotonic() > start_s + duration_s)
    return (camera.sent - sent) / (time.monotonic() - start_s)


def _watch(graph: PrivateGraph, camera: Camera, minutes: int, budget: int) -> Iterator[str]:
    ages_s: list[float] = []
    values: dict[str, str] = {}

    def on_receipt(receipt: FrameReceipt) -> None:
        if receipt.status == FrameReceipt.KEYFRAME:
            ages_s.append(time.time() - read_time(receipt.header.stamp))

    topics.FRAME_RECEIPT.subscribe(graph.node, on_receipt)
    topics.DIAGNOSTICS.subscribe(
        graph.node, lambda a: values.update((v.key, v.value) for s in a.status for v in s.values)
    )
    alone_hz = rate_hz(graph, camera, ALONE_S)
    pid = graph.start("perception", STAGE_MODULES["perception"], {"map.max_gaussians": budget})
    graph.wait(lambda: len(ages_s) > 2)
    yield f"the camera alone: {alone_hz:.1f} Hz"
    yield "minute  camera/alone  heard Hz  keyframes  median age s  worst age s  Gaussians  memory MB"
    for minute in range(1, minutes + 1):
        ages_s.clear()
        share = rate_hz(graph, camera, 60) / alone_hz
        ages = f"{len(ages_s):10} {median(ages_s or [math.nan]):13.2f} {max(ages_s, default=math.nan):12.2f}"
        sizes = f"{values['Gaussians']:>10} {resident_mb(pid):10.0f}"
        yield f"{minute:6} {share:13.3f} {values['frame rate (Hz)']:>9} {ages} {sizes}"


def soak(minutes: int, budget: int, show: Callable[[str], None]) -> None:
    """Show a line each minute. `budget` is the map's, in Gaussians."""
    with PrivateGraph() as graph:
        camera = Camera(graph.node)
        camera.start()
        try:
            for line in _watch(graph, camera, minutes, budget):
                show(line)
        finally:
            camera.stopping.set()
            camera.join()
