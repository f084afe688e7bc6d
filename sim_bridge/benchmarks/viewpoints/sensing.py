"""Choosing what an agent sees through, from the sources that the user gave."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.job import Job
from sim_bridge.benchmarks.viewpoints.objects import ObjectSource
from sim_bridge.benchmarks.viewpoints.observers import FeatureObserver, Observer, Perceiver, SkyboxObserver
from sim_bridge.features.extractor import Extractor
from sim_bridge.matterport.feature_files import FeatureFile
from sim_bridge.settings import Settings
from vln_ros.core.geometry import Array
from vln_ros.models.loading import load_segmenter
from vln_ros.models.protocols import ImageEncoder
from vln_ros.perception.semantic_map import SemanticMap
from vln_ros.perception.stage import Perception

_REMEMBERED_IMAGES = 1400  # Four at each viewpoint of the largest scan: about 300 MB.


@dataclass(frozen=True)
class Sensing:
    """What shows the agent its surroundings, and what offers it objects to choose from."""

    observer: Observer
    objects: ObjectSource | None

    @classmethod
    def open(cls, job: Job, split: Split, settings: Settings, perception: Perceiver | None = None) -> Sensing:
        """Where the job needs a perception stage and none is given, one is made in this process."""
        objects: ObjectSource | None = FeatureFile(job.object_features).objects if job.object_features else None
        if job.features:
            value_map = FeatureFile(job.value_maps).value_map if job.value_maps else None
            panorama = FeatureFile(path).panorama if (path := job.panoramas(settings)) else None
            return cls(FeatureObserver(FeatureFile(job.features), value_map, panorama), objects)
        assert job.scans
        live = Extractor(split.graphs, job.scans, split.boxes, settings)
        objects = objects or (live.objects if split.boxes else None)
        if not job.perceives:
            use = settings.learned.use
            maps = live.value_map if use.reads_map else None, live.panorama if use.uncertainty_panorama else None
            return cls(FeatureObserver(live, *maps), objects)
        if perception is None:
            segmenter, encoder = load_segmenter(settings.models, live.device), _Remembering(live.encoder)
            perception = Perception(settings, SemanticMap(settings, live.device, segmenter, encoder))
        return cls(SkyboxObserver(live.survey, perception), objects)


class _Remembering:
    """Episodes pass the same viewpoints again and again, and encoding is most of a step's cost."""

    def __init__(self, encoder: ImageEncoder) -> None:
        self._encoder = encoder
        self._known: dict[bytes, list[tuple[Array, Array]]] = {}

    def encode(self, images: Sequence[Array], segments: Sequence[Array]) -> list[tuple[Array, Array]]:
        key = hashlib.sha256(b"".join(each.tobytes() for each in (*images, *segments))).digest()
        if key not in self._known:
            self._known[key] = self._encoder.encode(images, segments)
        encoded = deepcopy(self._known[key])
        while sum(map(len, self._known.values())) > _REMEMBERED_IMAGES:
            del self._known[next(iter(self._known))]
        return encoded
