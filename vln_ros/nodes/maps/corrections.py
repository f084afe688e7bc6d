"""Telling the nodes how the map has moved. Each correction adds 1 to the map's id; another map has a random one."""

import numpy as np
from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import Header

from vln_ros.core.errors import VlnError
from vln_ros.core.types import Correction
from vln_ros.msg import MapCorrection
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.basic import motion_message, read_motion

CORRECTION_WAIT_S = 2.0  # It is sent before the observation, but on another topic.
_KEPT = 32
_MOST = 2**32  # Two random ids lie farther apart.


def correction_message(correction: Correction, map_id: int, header: Header) -> MapCorrection:
    """`map_id` is the map's after it."""
    samples = [Point(x=x, y=y) for x, y in correction.samples.astype(float).tolist()]
    motions = list(map(motion_message, correction.motions))
    return MapCorrection(header=header, map_id=map_id, samples=samples, motions=motions)


def corrected_ids(before: int, after: int) -> range:
    """The ids that corrections have given a map in turn. None if `after` is the same, or is another map's."""
    return range(before + 1, after + 1) if before and after - before < _MOST else range(0)


class CorrectionLog(dict[int, Correction]):
    """The latest corrections, each by the id that it gave the map."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        topics.CORRECTION.subscribe(node, self._keep)

    def _keep(self, message: MapCorrection) -> None:
        samples = np.array([(each.x, each.y) for each in message.samples])
        motions = np.array(list(map(read_motion, message.motions)))
        if not (len(samples) == len(motions) > 0 and np.isfinite(samples).all() and np.isfinite(motions).all()):
            raise VlnError("a correction must have a finite motion for each of its samples")
        self[message.map_id] = Correction(samples, motions)
        for map_id in list(self)[:-_KEPT]:
            del self[map_id]
