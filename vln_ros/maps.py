"""Opening a saved map, and asking it where things are."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Places
from vln_ros.models.loading import load_text_encoder
from vln_ros.models.matching import Matcher
from vln_ros.models.settings import ModelSettings
from vln_ros.perception.instances.query import Hit, MapQueries, check_query
from vln_ros.perception.storage.map_file import load_map, save_map
from vln_ros.perception.storage.map_table import SavedMap


class Map:
    """`saved` is all that the file holds, as `Agent.restore` takes it and `Agent.saved` gives it."""

    def __init__(self, saved: SavedMap, device: str = "auto") -> None:
        self.saved, self._device = saved, device

    @property
    def places(self) -> Places:
        """Its named places."""
        return self.saved.places

    @places.setter
    def places(self, places: Mapping[str, Pose]) -> None:
        self.saved = replace(self.saved, places=Places(places))

    def query(self, text: str) -> list[Hit]:
        """The places that fit the text, best first; empty if none does. The first call loads the map's text model."""
        check_query(text)
        return self._queries.find(text)

    def save(self, path: str | Path) -> None:
        save_map(Path(path), self.saved)

    @cached_property
    def _queries(self) -> MapQueries:
        encoder = load_text_encoder(ModelSettings(encoder=self.saved.regions.encoder), self._device)
        return MapQueries(self.saved.gaussians, self.saved.regions, Matcher(encoder))


def open_map(path: str | Path, device: str = "auto") -> Map:
    """Raises `VlnError` if the file is not a whole map."""
    return Map(load_map(Path(path)), device)
