"""Whether everything that an agent will need is there, asked before its first step and not hours later."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from sim_bridge.benchmarks.datasets.episodes import Benchmark
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.job import Job
from sim_bridge.matterport.feature_files import FeatureFile
from sim_bridge.matterport.missing import refuse_missing
from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.core.instruction import check_instruction

Place = tuple[str, str]
"""A scan and a viewpoint."""


def check_sources(job: Job, split: Split, settings: Settings) -> None:
    """Refuse to start unless there is something to see wherever the agent could go, in a form that it can use."""
    if job.scans and job.features:
        raise VlnError("give --scans or --features, not both")
    places = _within_reach(split)
    if job.scans:
        check_skyboxes(job.scans, places, job.needs_depth(settings), job.listing)
    if (panoramas := job.panoramas(settings)) and not panoramas.exists():
        raise VlnError(
            f"the network reads uncertainty panoramas, but no {panoramas.name} lies beside {job.features}; "
            "`vln features` makes it, or switch off uncertainty_panorama"
        )
    maps = (job.value_maps, FeatureFile.value_map), (panoramas, FeatureFile.panorama)
    for path, read in ((job.features, FeatureFile.views), *maps):
        if path:
            _check_rows(FeatureFile(path), read, places, job.listing)
    if job.object_features:
        _check_objects(FeatureFile(job.object_features), split, places, job.listing)
    if job.has_stages:
        _check_for_stages(job, split)
        _check_encoders(job, settings)


def check_skyboxes(scans: Path, places: Iterable[Place], depth: bool, listing: Path) -> None:
    """Refuse to start unless each place can be rendered."""
    if not scans.is_dir():
        raise VlnError(f"{scans}: no such folder of scans")
    absent = list(dict.fromkeys(_absent_files(scans, places, depth)))
    lacks_depth = any(path.suffix == ".png" for path in absent)
    refuse_missing(absent, listing, "`vln prepare` makes the depth skyboxes" if lacks_depth else "")


def _within_reach(split: Split) -> list[Place]:
    starts = {(episode.scan, episode.start) for episode in split.episodes}
    return [
        (scan, viewpoint)
        for scan in split.scans
        for viewpoint, number in split.graphs[scan].index.items()
        if split.graphs[scan].neighbours[number] or (scan, viewpoint) in starts
    ]


def _absent_files(scans: Path, places: Iterable[Place], depth: bool) -> Iterator[Path]:
    from sim_bridge.matterport.skyboxes import Skyboxes  # Here, so that a run without images needs no Numba.

    skyboxes = Skyboxes(scans)
    for scan, viewpoint in places:
        folder = skyboxes.folder(scan)
        yield from skyboxes.missing(scan, viewpoint, depth) if folder.is_dir() else [folder]


def _check_rows(
    file: FeatureFile, read: Callable[[FeatureFile, str, str], object], places: list[Place], listing: Path
) -> None:
    absent = [f"{scan}_{viewpoint}" for scan, viewpoint in places if not file.has(scan, viewpoint)]
    refuse_missing(absent, listing, f"these are rows that {file.path} lacks")
    read(file, *places[0])


def _check_objects(objects: FeatureFile, split: Split, places: list[Place], listing: Path) -> None:
    """A viewpoint may well have no objects, but a whole scan does not."""
    if not split.benchmark.has_objects:
        raise VlnError(f"{objects.path}: only {Benchmark.REVERIE.value} and {Benchmark.SOON.value} have objects")
    present = [place for place in places if objects.has(*place)]
    absent = sorted(set(split.scans) - {scan for scan, _ in present})
    refuse_missing(absent, listing, f"these are scans in which {objects.path} has no object")
    objects.objects(*present[0])


def _check_for_stages(job: Job, split: Split) -> None:
    if not (job.scans or job.features):
        raise VlnError(f"the {job.agent} agent needs --scans or --features")
    for episode in split.episodes:
        try:
            if episode.instruction or not episode.token_ids:
                check_instruction(episode.instruction)
        except VlnError as error:
            raise VlnError(f"{job.annotations}: {episode.id}: {error}") from None
    # SOON asks only for a direction, which the map's regions have too.
    from_map = job.benchmark is Benchmark.SOON and job.agent == "grounded"
    if job.benchmark.has_objects and not (job.object_features or (job.scans and (split.boxes or from_map))):
        print("no objects to choose from, so none will be named: see --object-features and --bboxes", file=sys.stderr)


def _check_encoders(job: Job, settings: Settings) -> None:
    """The learned stages hold the views' encoder against their checkpoint. Other people's objects name no encoder."""
    if job.agent == "grounded" and settings.benchmark.classifier:
        raise VlnError("the grounded agent compares images with words, which a classifier's features do not allow")
    for path in filter(None, (job.features, job.object_features)):
        if (file := FeatureFile(path)).encoder or job.agent == "grounded":
            file.require_encoder(job.stage_settings(settings).models.encoder)
