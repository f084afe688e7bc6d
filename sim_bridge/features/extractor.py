"""Computing from the skyboxes what the feature files hold."""

from functools import cached_property, lru_cache
from pathlib import Path

from sim_bridge.benchmarks.datasets.boxes import Boxes
from sim_bridge.benchmarks.viewpoints.camera import ViewCamera
from sim_bridge.benchmarks.viewpoints.objects import BoxedObjects, Embed, whole_images
from sim_bridge.benchmarks.viewpoints.observers import Survey
from sim_bridge.matterport.feature_files import Entry, StoredMap
from sim_bridge.matterport.graph import Connectivity
from sim_bridge.matterport.skyboxes import Skyboxes
from sim_bridge.matterport.views import (
    STANDARD_CAMERA,
    VIEW_COUNT,
    VIEW_ELEVATIONS_RAD,
    VIEW_HEADINGS_RAD,
    view_offsets,
)
from sim_bridge.settings import Settings
from vln_ros.core.device import resolve_device
from vln_ros.core.geometry import Array
from vln_ros.models.loading import load_image_encoder, load_segmenter
from vln_ros.models.protocols import ImageEncoder
from vln_ros.perception.semantic_map import SemanticMap

_CACHED_VIEWPOINTS = 400  # The largest scan has 349, and runs go scan by scan.


class Extractor:
    """Answers as a `FeatureFile` does, given a scan and a viewpoint. Each model is loaded when it is first needed."""

    def __init__(self, graphs: Connectivity, scans: Path, boxes: Boxes, settings: Settings) -> None:
        self._graphs, self._settings, self.device = graphs, settings, resolve_device(settings.device)
        self._camera = ViewCamera(graphs.folder, scans, STANDARD_CAMERA, settings.benchmark.simulator, depth=False)
        self.survey = Survey(graphs.folder, scans, settings.benchmark)
        self.objects = BoxedObjects(boxes, graphs, Skyboxes(scans), lambda images: self._embed(images)).objects
        self.views = lru_cache(_CACHED_VIEWPOINTS)(self._views)
        self.value_map = lru_cache(_CACHED_VIEWPOINTS)(lambda *place: self._mapped(*place).in_world())
        self.panorama = lru_cache(_CACHED_VIEWPOINTS)(self._panorama)
        self._survey_features = lru_cache(1)(self._map_afresh)

    @cached_property
    def encoder(self) -> ImageEncoder:
        return load_image_encoder(self._settings.models, self.device)

    def entries(self, scan: str, viewpoint: str, maps: bool) -> dict[str, Entry]:
        """`views`, `objects` if there are any, and with `maps` also `value_maps` and `uncertainty`."""
        entries = {"views": Entry(self._views(scan, viewpoint))}
        if (rows := self.objects(scan, viewpoint)).ids:
            entries["objects"] = rows.entry()
        if maps:
            entries["value_maps"] = self._mapped(scan, viewpoint).entry()
            entries["uncertainty"] = Entry(self._panorama(scan, viewpoint))
        return entries

    @cached_property
    def _embed(self) -> Embed:
        if not (classifier := self._settings.benchmark.classifier):
            return whole_images(self.encoder)
        from sim_bridge.features.classifier import VitClassifier  # Here, because transformers is slow to import.

        return VitClassifier(classifier, self.device)

    @cached_property
    def _map(self) -> SemanticMap:
        return SemanticMap(
            self._settings, self.device, load_segmenter(self._settings.models, self.device), self.encoder
        )

    def _views(self, scan: str, viewpoint: str) -> Array:
        if self._settings.benchmark.survey_features:
            shown = self._settings.benchmark.views()
            _, apart_rad = view_offsets(VIEW_HEADINGS_RAD[shown], VIEW_ELEVATIONS_RAD[shown])
            return self._survey_features(scan, viewpoint)[apart_rad.argmin(axis=0)]
        return self._embed([self._camera.frame(scan, viewpoint, view).rgb for view in range(VIEW_COUNT)])

    def _map_afresh(self, scan: str, viewpoint: str) -> Array:
        """Map this viewpoint alone, as in the Gaussian map paper, and return each frame's feature."""
        self._map.clear()
        return self._map.add(*self.survey.frames(scan, viewpoint))

    def _mapped(self, scan: str, viewpoint: str) -> StoredMap:
        """This viewpoint's map, sampled as perception would."""
        self._survey_features(scan, viewpoint)
        graph, limits = self._graphs[scan], self._settings.perception
        base = graph.floor_position(graph.index[viewpoint])
        return StoredMap.of(self._map.gaussians.value_map(base, limits.value_map_radius_m, limits.value_map_rows), base)

    def _panorama(self, scan: str, viewpoint: str) -> Array:
        """This viewpoint's map, rendered as perception would."""
        self._survey_features(scan, viewpoint)
        graph, width = self._graphs[scan], self._settings.benchmark.panorama_width_px
        return self._map.gaussians.uncertainty_panorama(graph.sensed_positions[graph.index[viewpoint]], width)
