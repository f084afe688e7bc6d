"""Running a checkpoint under the settings that it was trained with, and saying what differs. It needs no torch."""

import logging
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from vln_ros.core.errors import VlnError
from vln_ros.core.types import World
from vln_ros.learned.metadata import Metadata, Trained
from vln_ros.learned.settings import Switches
from vln_ros.perception.gaussians.settings import MapSettings
from vln_ros.settings import AgentSettings

S = TypeVar("S", bound=AgentSettings)

Warn = Callable[[str], object]
"""Takes one line, which begins with the key of the setting if it is about one."""

log_warning: Warn = logging.getLogger(__name__).warning

_HEIGHT_TOLERANCE_M = 0.2  # Matterport3D's own scans differ by about this much.
_CAMERA_HEIGHT = "sim.camera_height_m"
_LIMITS = "learned.max_decisions", "learned.max_tokens"
_OF_THE_EPISODES = "learned.task", *_LIMITS, _CAMERA_HEIGHT, "perception.waypoint_reach_m"
_OF_THE_VIEWS = "models.encoder", "benchmark.classifier", "benchmark.survey_features", "sim.camera_fov_deg"
_OF_THE_SURVEY = (
    *(f"benchmark.view_{name}" for name in ("headings", "rows", "fov_deg", "size_px")),
    "perception.denoise_colour",
)
_BUDGETS_AND_REFINING = "max_gaussians", "max_pictures_mb", "refine_passes", "estimate_exposure", "polish_keyframes"
_OF_THE_MAP = (
    *(f"map.{name}" for name in MapSettings.model_fields if name not in _BUDGETS_AND_REFINING),
    *(f"models.{name}" for name in ("segmenter", "prompts_per_side", "sam2_size_px")),
    *(f"perception.{name}" for name in ("min_depth_m", "max_depth_m", "estimate_depth_noise")),
)
_OF_THE_VALUE_MAP = "perception.value_map_radius_m", "perception.value_map_rows"
_OF_THE_PANORAMA = "perception.panorama_width_px", "benchmark.panorama_width_px"


def shaping(values: Mapping[str, Any], switches: Switches) -> Trained:
    """Of some flat settings, those that shape the inputs of a network with these switches. It can carry no others."""
    keys = [*_OF_THE_EPISODES, *_OF_THE_VIEWS]
    keys += _OF_THE_SURVEY if switches.builds_map or values.get("benchmark.survey_features") else ()
    keys += _OF_THE_MAP if switches.builds_map else ()
    keys += _OF_THE_VALUE_MAP if switches.reads_map else ()
    keys += _OF_THE_PANORAMA if switches.uncertainty_panorama else ()
    return {key: values[key] for key in keys if key in values}


def trained_with(checkpoint: str) -> Trained:
    """What a checkpoint carries. DUET's files and those of format 1 carry nothing."""
    about = _metadata(checkpoint)
    return shaping(about.trained, about.config.switches) if about else {}


def as_trained(settings: S, warn: Warn = log_warning) -> S:
    """With the checkpoint's value for each setting that nobody has given. A given one that differs gets a warning."""
    if not (about := _metadata(settings.checkpoint)):
        return settings
    values, given = settings.flat(), settings.given()
    trained = {key: value for key, value in shaping(about.trained, about.config.switches).items() if key in values}
    if "learned.task" in given and trained.get("learned.task") != settings.learned.task:
        trained = {key: value for key, value in trained.items() if key not in _LIMITS}  # Another task has its own.
    # A switch still goes off by the name that it had when the checkpoint was written.
    off = {f"learned.use.{new}": False for old, new in about.renamed.items() if not values[f"learned.use.{old}"]}
    try:
        settings = settings.changed({key: value for key, value in (trained | off).items() if key not in given})
    except VlnError as error:
        raise VlnError(f"{settings.checkpoint}: what it was trained with does not fit: {error}") from None
    limits = settings.learned.recipe.decisions, settings.learned.recipe.tokens
    for line in differences(settings.flat() | dict(zip(_LIMITS, limits, strict=True)), trained, settings.checkpoint):
        warn(line)
    return settings


def differences(values: Mapping[str, Any], trained: Trained, checkpoint: str) -> Iterator[str]:
    """A line for each of some flat settings that is not as in training."""
    for key, value in trained.items():
        if values.get(key, value) != value:
            yield f"{key} is {_spelled(values[key])}, but {checkpoint} was trained with {_spelled(value)}"


class RobotCheck:
    """Holds a robot's observations against the checkpoint's training, and says each difference once."""

    def __init__(self, settings: AgentSettings, warn: Warn = log_warning) -> None:
        trained, self._checkpoint, self._warn = trained_with(settings.checkpoint), settings.checkpoint, warn
        height_m = trained.get(_CAMERA_HEIGHT)
        self._height_m = height_m if isinstance(height_m, int | float) else None
        self._reach_m = settings.perception.waypoint_reach_m if trained else None

    def __call__(self, world: World) -> None:
        if world.place:
            return
        if self._height_m is not None and abs(world.camera_height_m - self._height_m) > _HEIGHT_TOLERANCE_M:
            self._warn(
                f"the camera is {world.camera_height_m:.2f} m above the floor, "
                f"but {self._checkpoint} was trained with one at {self._height_m:.2f} m"
            )
            self._height_m = None
        if self._reach_m is not None and world.graph.max_hop_m != self._reach_m:
            self._warn(
                f"perception.waypoint_reach_m is {world.graph.max_hop_m:g} for perception, but {self._reach_m:g} for "
                f"the policy of {self._checkpoint}; give the perception node the same checkpoint and settings"
            )
            self._reach_m = None


def _metadata(checkpoint: str) -> Metadata | None:
    """None for a file that is not ours or cannot be read. The stage that loads the weights says what is wrong."""
    try:
        return Metadata.read(Path(checkpoint).expanduser()) if checkpoint else None
    except VlnError:
        return None


def _spelled(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value) or "none"
