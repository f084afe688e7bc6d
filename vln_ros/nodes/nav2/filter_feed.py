"""Keeping Nav2's filters, and the policy node, told of drops and of uncertainty."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from geometry_msgs.msg import Point
from nav_msgs.msg import GridCells
from std_msgs.msg import Header

from vln_ros.core.geometry import Array
from vln_ros.msg import FrameReceipt
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.basic import read_pose
from vln_ros.nodes.nav2.filter_masks import filter_info, is_on_speed_mask, keepout_mask, speed_mask
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import NodeSettings
from vln_ros.perception.floor.uncertainty_grid import UncertaintyGrid, uncertainty_grid

if TYPE_CHECKING:
    from vln_ros.perception.stage import Perception

_BESIDE_RADII, _MOVED_M = 4, 0.05


class FilterFeed:
    """Drops go out as soon as they change. Uncertainty changes with every keyframe, and waits for `publish`.

    All but the constructor runs in jobs. A mask is built only while someone listens.
    """

    def __init__(self, node: WorkerNode[NodeSettings]) -> None:
        self._node, self._settings = node, node.settings
        self._masks = {kind: topic.publisher(node) for kind, topic in topics.MASKS.items()}
        self._cells = topics.DROPS.publisher(node)
        for kind, mask in self._masks.items():
            for topic in topics.for_costmaps(topics.FILTER_INFOS[kind]):
                topic.publisher(node).publish(filter_info(kind, mask.topic_name, self._header()))
        self._stage: Perception | None = None
        self._grid: UncertaintyGrid | None = None
        self._drops: Array | None = None
        self._robot: Array | None = None
        # What each mask was last built for.
        self._keepout: tuple[UncertaintyGrid, Array, Array | None] | None = None
        self._speed: tuple[UncertaintyGrid, bool] | None = None
        topics.FRAME_RECEIPT.subscribe(node, self._on_receipt)
        node.resting.append(self._rest)

    def outdate(self) -> None:
        """The map has changed."""
        self._grid = None
        self._node.submit(self._refresh)

    def publish_drops(self, stage: Perception) -> None:
        self._stage, drops = stage, stage.drops()
        if self._drops is None or not np.array_equal(drops, self._drops):
            self._drops, self._grid = drops, None
            cell_m, z = stage.floor_cell_m, float(stage.floor_z or 0.0)
            cells = [Point(x=x, y=y, z=z) for x, y in drops.tolist()]
            self._cells.publish(GridCells(header=self._header(), cell_width=cell_m, cell_height=cell_m, cells=cells))
        if not self._keepout or self._keepout[1] is not self._drops or self._has_moved_by_a_drop(self._keepout[2]):
            self._publish_keepout(stage)

    def publish(self, stage: Perception) -> None:
        self.publish_drops(stage)
        if self._keepout and self._keepout[0] is not self._grid:
            self._publish_keepout(stage)
        if self._masks["speed"].get_subscription_count():
            grid, robot = self._uncertainty(stage), self._robot
            if (wanted := (grid, is_on_speed_mask(grid, robot))) != self._speed:
                self._masks["speed"].publish(speed_mask(grid, robot, self._header()))
                self._speed = wanted

    def _publish_keepout(self, stage: Perception) -> None:
        if self._masks["keepout"].get_subscription_count():
            assert self._drops is not None
            grid, drops, robot = self._keepout = self._uncertainty(stage), self._drops, self._robot
            cell_m, radius_m = stage.floor_cell_m, self._settings.robot.radius_m
            self._masks["keepout"].publish(keepout_mask(grid, drops, cell_m, radius_m, robot, self._header()))

    def _has_moved_by_a_drop(self, then: Array | None) -> bool:
        """Whether the way out that the keepout mask leaves for the robot is in the wrong place."""
        now, drops = self._robot, self._drops
        if now is None or drops is None or (then is not None and np.linalg.norm(now - then) < _MOVED_M):
            return False
        beside_m = _BESIDE_RADII * max(self._settings.robot.radius_m, self._settings.perception.floor_cell_m)
        return any((np.linalg.norm(drops - xy, axis=1) < beside_m).any() for xy in (now, then) if xy is not None)

    def _uncertainty(self, stage: Perception) -> UncertaintyGrid:
        if self._grid is None:
            assert self._drops is not None
            built, height_m = stage.map.gaussians, self._settings.robot.height_m
            uncertainty = built.normalised("geometric", built.gaussians.geometric)
            self._grid = uncertainty_grid(
                built.gaussians.means, uncertainty, stage.floor_z or 0.0, height_m, self._drops
            )
        return self._grid

    def _rest(self) -> None:
        """Nav2 keeps the last masks for ever. The drops are still there, but nothing would lift a limit on speed."""
        self._stage = self._speed = None
        self._masks["speed"].publish(speed_mask(None, self._robot, self._header()))

    def _on_receipt(self, receipt: FrameReceipt) -> None:
        if receipt.status in (FrameReceipt.KEYFRAME, FrameReceipt.REDUNDANT):
            self._robot = read_pose(receipt.pose).xy
        if receipt.status == FrameReceipt.KEYFRAME:  # The way out of the keepout mask follows the robot.
            self._node.submit(self._refresh)

    def _refresh(self) -> None:
        if self._stage:
            self.publish_drops(self._stage)

    def _header(self) -> Header:
        return self._node.header(self._settings.ros.world_frame)
