"""A recipe's episodes and features, opened and checked before the first step."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache

from sim_bridge.benchmarks.datasets.episodes import Benchmark, Episode
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.job import Job
from sim_bridge.benchmarks.sources import check_sources
from sim_bridge.benchmarks.staged import Trial
from sim_bridge.benchmarks.viewpoints.observers import FeatureObserver
from sim_bridge.features.recipe import made_with
from sim_bridge.matterport.feature_files import FeatureFile
from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array
from vln_ros.learned.metadata import Trained
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.tokens import Pieces, load_tokenizer
from vln_ros.trained import shaping, trained_with
from vln_ros.training.recipe import Recipe

_CACHED_VIEWPOINTS = 11_000  # Matterport3D has 10,567, and DUET's features of them take 2.7 GB.
_CACHED_MAPS, _CACHED_INSTRUCTIONS = 2000, 20_000
_SAMPLED_EPISODES = 1000
_HEIGHTS_M, _REACHES_M = (0.01, 3.0), (1.0, 10.0)  # What the settings allow.


class _CachedViews:
    def __init__(self, file: FeatureFile) -> None:
        self.views = lru_cache(_CACHED_VIEWPOINTS)(file.views)


class Corpus:
    """
    Attributes:
        config: The network's, with the encoder that the features name.
        trained: What its checkpoints carry.
        situations: The latest that rollouts have met, by the way there.
        view_classes, object_classes: How many class logits follow each feature in the files.
    """

    def __init__(self, recipe: Recipe, config: NetworkConfig, out: Path) -> None:
        self._data, self._out, self.settings = recipe.data, out, recipe.learned
        self.situations: LRUCache[Hashable, Any] = LRUCache(recipe.cached_steps)
        views = FeatureFile(self._path(self._data.features))
        if recipe.checkpoint and views.encoder:
            views.require_encoder(config.encoder)
        self.config = config.model_copy(update={"encoder": views.encoder or config.encoder})
        changes = {"assumed_encoder": self.config.encoder, "use": config.switches.model_dump()}
        self._as_in_eval = Settings().changed({"learned": changes})
        self.tokenizer = load_tokenizer(config.tokenizer)
        if (size := self.tokenizer.get_vocab_size()) > config.vocabulary:
            raise VlnError(f"{config.tokenizer} has {size} tokens, and network.vocabulary is {config.vocabulary}")
        self.pieces = lru_cache(_CACHED_INSTRUCTIONS)(self._pieces)
        self.train, self.val_unseen = self._read(self._data.train), self._read(self._data.val_unseen)
        names = self._data.augmented.split(",") if recipe.pretraining.steps else []
        self.augmented = [episode for name in names if name.strip() for episode in self._read(name.strip()).episodes]

        job = self._job(self._data.train)
        maps, panoramas = job.value_maps if config.switches.reads_map else None, job.panoramas(self._as_in_eval)
        if not maps and config.switches.needs_map:
            raise VlnError(f"the network reads value maps, but no value_maps.hdf5 lies beside {views.path}")
        value_map = lru_cache(_CACHED_MAPS)(FeatureFile(maps).value_map) if maps else None
        panorama = lru_cache(_CACHED_MAPS)(FeatureFile(panoramas).panorama) if panoramas else None
        self._views = _CachedViews(views)
        self._observer = FeatureObserver(self._views, value_map, panorama)  # type: ignore[arg-type]
        objects = FeatureFile(self._path(self._data.object_features)) if self._data.object_features else None
        self._objects = lru_cache(_CACHED_VIEWPOINTS)(objects.objects) if objects else None
        self.view_classes = _spare_columns(views, config.view_width, "view_width")
        self.object_classes = _spare_columns(objects, config.object_width, "object_width") if objects else 0
        if recipe.pretraining.steps and recipe.pretraining.mrc and not self.view_classes:
            raise VlnError(f"{views.path}: has no class logits after its features, so set pretraining.mrc=0")
        # Features that record no settings are taken to be like those that the starting checkpoint was trained on.
        of_features = made_with(views.path) or trained_with(recipe.checkpoint)
        self.trained = shaping({**of_features, **self._episode_settings()}, config.switches)

    def episodes(self, augmented: bool) -> Sequence[Episode]:
        return [*self.train.episodes, *self.augmented] if augmented else self.train.episodes

    def sample_views(self) -> Array:
        """[N, view_width] from the starts of some of the training episodes."""
        places = sorted({(each.scan, each.start) for each in self.train.thinned(_SAMPLED_EPISODES).episodes})
        return np.vstack([self._views.views(*place)[:, : self.config.view_width] for place in places])

    def trial(self, episode: Episode) -> Trial:
        """For an episode of any of the splits, since they share their graphs."""
        return Trial(self.train, episode, self._observer, self._objects)

    def _episode_settings(self) -> Trained:
        """A robot's waypoints lie near the limit of its reach, so that reach is the graphs' median edge."""
        graphs, limits = [self.train.graphs[scan] for scan in self.train.scans], self.settings.recipe
        edges_m = np.concatenate([graph.bearings(number)[2] for graph in graphs for number in graph.index.values()])
        height_m = np.median([graph.camera_height_m for graph in graphs])
        return {
            "learned.task": self.settings.task,
            "learned.max_decisions": limits.decisions,
            "learned.max_tokens": limits.tokens,
            "sim.camera_height_m": round(float(np.clip(height_m, *_HEIGHTS_M)), 2),
            "perception.waypoint_reach_m": round(float(np.clip(np.median(edges_m), *_REACHES_M)), 1),
        }

    def _pieces(self, instruction: str | tuple[int, ...]) -> Pieces:
        """From text, or from the token ids of a file that has none."""
        limit = min(self.settings.recipe.tokens, self.config.positions)
        if isinstance(instruction, str):
            return Pieces.of_text(instruction, self.tokenizer).cut(limit)
        return Pieces.decoded(instruction[:limit], self.tokenizer)

    def _path(self, name: str) -> Path:
        return Path(self._data.folder).expanduser() / Path(name).expanduser()

    def _job(self, annotations: str) -> Job:
        names = self._data.model_dump(include={"connectivity", "features", "object_features", "bboxes"})
        paths = {key: self._path(name) for key, name in (names | {"annotations": annotations}).items() if name}
        chosen = {"benchmark": Benchmark(self._data.benchmark), "language": [self._data.language]}
        return Job.model_validate({"out": self._out, "agent": "learned"} | chosen | paths)

    def _read(self, annotations: str) -> Split:
        """Checked as `vln eval` would check it."""
        job = self._job(annotations)
        split = job.read_split()
        if not split.has_goals:
            raise VlnError(f"{job.annotations}: has no goals to learn from or to score by")
        check_sources(job, split, self._as_in_eval)
        opening, size = tuple(self.tokenizer.encode("").ids[:1]), self.tokenizer.get_vocab_size()
        for episode in split.episodes:
            ids = episode.token_ids
            if not episode.instruction and (ids[: len(opening)] != opening or min(ids) < 0 or max(ids) >= size):
                raise VlnError(
                    f"{job.annotations}: {episode.id}: has no text, and its token ids are not those of "
                    f"{self.config.tokenizer}; see network.tokenizer"
                )
        return split


def _spare_columns(file: FeatureFile, width: int, setting: str) -> int:
    columns = file.columns()
    if not 0 < width <= columns:
        raise VlnError(f"{file.path}: has {columns} columns, and network.{setting} is {width}")
    return columns - width
