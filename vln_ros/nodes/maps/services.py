"""The services that save, load, clear and query the map."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from vln_ros.core.errors import VlnError
from vln_ros.models.loading import load_text_encoder
from vln_ros.models.matching import Matcher
from vln_ros.msg import MapHit
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.basic import point_message
from vln_ros.nodes.maps.current import CurrentMap
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import RosSettings
from vln_ros.perception.instances.query import MapQueries, check_query
from vln_ros.srv import MapFile, QueryMap

if TYPE_CHECKING:
    from vln_ros.perception.stage import Perception

_GIVEN_NAME = re.compile(r"\w[\w .-]{0,99}")
_ANY_NAME = re.compile(r"\w[\w .@~-]{0,239}")  # Only backups and autosaves have ~ and @, so no save overwrites one.


def map_path(ros: RosSettings, name: str, suffix: str = ".ply", names: re.Pattern[str] = _ANY_NAME) -> Path:
    """Anyone on the network may call the services, so they reach no file outside the folder."""
    if not names.fullmatch(name):
        raise VlnError("a map's name is up to 100 letters, digits, spaces, dots and dashes, and has no folder")
    folder = ros.maps_path()
    path = folder / f"{name.removesuffix(suffix)}{suffix}"
    if path.resolve().parent != folder:
        raise VlnError(f"{path} is a link that leads out of ros.maps_folder")
    return path


class MapServices:
    """All but the constructor runs in jobs. `stage` raises `VlnError` while the node is not configured."""

    def __init__(self, node: WorkerNode, stage: Callable[[], Perception], current: CurrentMap) -> None:
        self._node, self._stage, self._current = node, stage, current
        ros = node.settings.ros
        node.serve_or_explain(Trigger, topics.CLEAR_MAP, lambda _: self._replace_by(None))
        node.serve_or_explain(MapFile, topics.LOAD_MAP, lambda request: self._replace_by(map_path(ros, request.name)))
        node.serve_or_explain(QueryMap, topics.QUERY_MAP, lambda request: self._query(request.text))
        node.create_service(MapFile, topics.SAVE_MAP, self._save, callback_group=ReentrantCallbackGroup())

    def _replace_by(self, path: Path | None) -> dict[str, Any]:
        displaced = self._current.replace_by(path)
        kept = f"; the one before it is kept as {displaced!r}" if displaced else ""
        return {"message": f"the map has {len(self._stage().map.gaussians)} Gaussians{kept}"}

    async def _save(self, request: MapFile.Request, _: Any) -> MapFile.Response:
        """The worker goes on mapping while the answer waits for the disk."""
        node, written = self._node, Future()
        try:
            path = map_path(node.settings.ros, request.name, names=_GIVEN_NAME)
            writing = await node.submit(lambda: self._current.save_as(path))
            writing.add_done_callback(lambda _: (written.set_result(None), node.executor.wake()))
            await written
            return MapFile.Response(success=True, message=f"saved {writing.result()} Gaussians to {path}")
        except Exception as error:
            return MapFile.Response(success=False, message=node.explain(error))

    def _query(self, text: str) -> dict[str, Any]:
        check_query(text)
        built = self._stage().map
        hits = MapQueries(built.gaussians.gaussians, built.regions, self._matcher).find(text)
        found = [MapHit(position=point_message(h.position), score=h.score, uncertainty=h.uncertainty) for h in hits]
        return {"hits": found}

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(load_text_encoder(self._node.settings.models, self._node.settings.device))
