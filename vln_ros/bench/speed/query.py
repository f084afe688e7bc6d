"""Queries on a map, and on ten copies of it side by side."""

from collections.abc import Iterator

from vln_ros.bench import Figure
from vln_ros.bench.measure import Bench, typical_seconds
from vln_ros.bench.tiling import tiled
from vln_ros.models.loading import load_text_encoder
from vln_ros.models.matching import Matcher
from vln_ros.perception.instances.query import MapQueries
from vln_ros.perception.semantic_map import SemanticMap

_COPIES = 10
_TEXT = "wall"  # It has many hits in any building.


def measure(bench: Bench) -> Iterator[Figure]:
    built, matcher = (
        SemanticMap.from_settings(bench.settings),
        Matcher(load_text_encoder(bench.settings.models, bench.device)),
    )
    for frame in bench.frames():
        built.add(frame)
    times_s = []
    for copies in 1, _COPIES:
        gaussians, regions = tiled(built.gaussians.gaussians, built.regions, copies)
        first_s = typical_seconds(lambda *map_: MapQueries(*map_).find(_TEXT), gaussians, regions, matcher, repeats=3)
        further_s = typical_seconds(MapQueries(gaussians, regions, matcher).find, _TEXT, repeats=5)
        yield Figure(f"the first query, of {len(gaussians):,} Gaussians", 1000 * first_s, "ms")
        yield Figure(f"each further one, of {len(gaussians):,}", 1000 * further_s, "ms")
        times_s.append(first_s)
    yield Figure("time for each Gaussian, large over small", times_s[1] / times_s[0] / _COPIES, "x", at_most=1.25)
