"""Settings of the perception stage."""

from __future__ import annotations

from pydantic import Field, model_validator

from vln_ros.core.settings import Device, RobotSettings, Section
from vln_ros.models.settings import ModelSettings
from vln_ros.perception.gaussians.settings import MapSettings


class PerceptionSettings(Section):
    min_depth_m: float = Field(default=0.2, ge=0, description="Nearer depth readings are ignored.")
    max_depth_m: float = Field(default=8.0, gt=0, le=50, description="Farther depth readings are ignored.")
    estimate_depth_noise: bool = Field(
        default=True,
        description="Measure each frame's depth noise, and smooth within it. Off, readings count as exact.",
    )
    denoise_colour: bool = Field(
        default=True, description="Measure each keyframe's colour noise, and smooth a grainy image before it is read."
    )
    keyframe_distance_m: float = Field(default=0.1, ge=0, description="Moving this far makes a frame a keyframe.")
    keyframe_turn_deg: float = Field(default=8.0, ge=0, le=180, description="So does turning this far.")
    min_novelty: float = Field(
        default=0.25,
        ge=0,
        le=1,
        description="A keyframe is embedded if this share of it is new, much nearer, or seen from another side. "
        "The views from where the robot decides always are. 0 embeds every keyframe.",
    )
    max_drift: float = Field(
        default=0.1,
        ge=0,
        le=1,
        description="The map follows a correction of the pose of up to this share of the way driven since the pose "
        "was last trusted. With 0 it never moves.",
    )
    max_correction_m: float = Field(default=3.0, gt=0, description="Nor does it follow one that moves it farther.")
    floor_cell_m: float = Field(default=0.1, ge=0.02, le=0.5, description="Cell size of the grid of free floor.")
    clearance_m: float = Field(default=0.07, ge=0, description="Room to keep between the base and any obstacle.")
    waypoint_reach_m: float = Field(default=3.0, ge=1, le=10, description="The longest drive to one waypoint.")
    stop_distance_m: float = Field(
        default=0.5, ge=0, le=1, description="How far from a thing to stop, if there is room."
    )
    max_objects: int = Field(
        default=6000, ge=1, description="An observation holds this many instances: the nearest, and the best seen."
    )
    max_crops: int = Field(
        default=4, ge=2, le=64, description="At each step, so many new crops for close-ups go through the image model."
    )
    value_map_radius_m: float = Field(default=5.0, gt=0, description="Extent of an observation's local value map.")
    value_map_rows: int = Field(default=2048, ge=1, le=100_000, description="Gaussians in that value map.")
    panorama_width_px: int = Field(
        default=128, ge=16, le=2048, description="Width of the uncertainty panorama, for a policy that reads one."
    )

    @model_validator(mode="after")
    def _range_is_not_empty(self) -> PerceptionSettings:
        if self.min_depth_m >= self.max_depth_m:
            raise ValueError(f"min_depth_m={self.min_depth_m} must be below max_depth_m={self.max_depth_m}")
        return self


class MappingSettings(Section):
    """The sections that perception reads."""

    device: Device = Field(
        default="auto",
        pattern=r"^(auto|cpu|cuda(:\d+)?)$",
        description="Where models and the map run: `cpu`, `cuda`, `cuda:N`, or `auto` for CUDA if there is one.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="Seeds everything random, the generated house too.")
    robot: RobotSettings = RobotSettings()
    models: ModelSettings = ModelSettings()
    map: MapSettings = MapSettings()
    perception: PerceptionSettings = PerceptionSettings()
