"""One evaluation, as the command line or the launch file describes it."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from sim_bridge.benchmarks.datasets.episodes import Benchmark
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.scoring.metrics import SplVariant
from sim_bridge.matterport.feature_files import FeatureFile
from sim_bridge.matterport.records import Record
from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.core.files import content_digest

_INPUTS = ("annotations", "connectivity", "bboxes", "scans", "features", "object_features", "value_maps")


class Job(Record):
    """The fields are the flags of `vln eval`. Without `agent`, the settings' checkpoint decides: see `settled`."""

    benchmark: Benchmark
    annotations: Path
    connectivity: Path
    out: Path
    bboxes: Path | None = None
    scans: Path | None = None
    features: Path | None = None
    object_features: Path | None = None
    agent: Literal["shortest", "random", "grounded", "learned"] | None = None
    language: tuple[str, ...] | None = None
    only: tuple[str, ...] | None = None
    limit: int | None = Field(default=None, ge=1)
    spl: SplVariant = SplVariant.OFFICIAL

    @property
    def has_stages(self) -> bool:
        """Whether the agent looks and reads, as the two baselines do not."""
        return self.agent not in ("shortest", "random")

    @property
    def perceives(self) -> bool:
        """Whether the perception stage takes part. A learned agent sees instead what it saw in training."""
        return self.agent == "grounded" and self.scans is not None

    @property
    def value_maps(self) -> Path | None:
        """For a learned agent, the file that `vln features` wrote beside the view features."""
        path = self.features.with_name("value_maps.hdf5") if self.features and self.agent == "learned" else None
        return path if path and path.is_file() else None

    @property
    def listing(self) -> Path:
        """Where a long list of missing inputs goes."""
        return self.out / "missing.txt"

    def settled(self, settings: Settings) -> Job:
        """With its agent named."""
        agent = self.agent or ("learned" if settings.checkpoint else "grounded")
        if (agent == "learned") != bool(settings.checkpoint):
            raise VlnError(f"the {agent} agent {'takes no' if settings.checkpoint else 'needs a'} --checkpoint")
        return self.model_copy(update={"agent": agent})

    def stage_settings(self, settings: Settings) -> Settings:
        """What the stages run with. The learned ones are told the benchmark, and which encoder the views come from."""
        if self.agent != "learned":
            return settings
        if self.features:
            encoder = FeatureFile(self.features).encoder or settings.learned.assumed_encoder
        else:
            encoder = settings.benchmark.classifier or settings.models.encoder
        return settings.changed({"learned.task": self.benchmark.value, "models.encoder": encoder})

    def panoramas(self, settings: Settings) -> Path | None:
        """For a learned agent that reads them, where `vln features` writes them: beside the view features."""
        reads = self.agent == "learned" and settings.learned.use.uncertainty_panorama
        return self.features.with_name("uncertainty.hdf5") if self.features and reads else None

    def needs_depth(self, settings: Settings) -> bool:
        """Whether a map is built from the skyboxes."""
        maps = settings.learned.use.builds_map or settings.benchmark.survey_features
        return self.perceives or (self.agent == "learned" and maps)

    def read_split(self) -> Split:
        split = Split.read(self.benchmark, self.annotations, self.connectivity, self.bboxes)
        split = split.in_languages(self.language or ())
        split = split.only(self.only) if self.only else split
        return split.thinned(self.limit) if self.limit else split

    def recipe(self, settings: Settings) -> dict[str, Any]:
        """All that a prediction depends on. A file counts by its content, and a folder by its place."""
        paths = {name: getattr(self, name) for name in _INPUTS} | {"panoramas": self.panoramas(settings)}
        paths["checkpoint"] = Path(settings.checkpoint).expanduser() if settings.checkpoint else None
        return {
            "run": [self.benchmark.value, self.agent],
            "inputs": {name: content_digest(path) for name, path in paths.items() if path},
            "settings": settings.model_dump(exclude={"device", "checkpoint"}) if self.has_stages else settings.seed,
        }
