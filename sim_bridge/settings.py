"""The agent's settings together with the simulator's."""

from typing import Literal

from pydantic import Field, model_validator

from sim_bridge.benchmarks.settings import BenchmarkSettings
from vln_ros.core.settings import Section
from vln_ros.settings import AgentSettings


class FaultSettings(Section):
    """What the simulated sensors get wrong. By default, nothing."""

    colour_noise: float = Field(
        default=0.0, ge=0, le=1, description="Deviation of Gaussian noise in each colour channel, as a share of white."
    )
    depth_noise_m: float = Field(
        default=0.0, ge=0, le=0.5, description="Deviation of depth noise at 1 m. It grows with the square of the depth."
    )
    depth_holes: float = Field(default=0.0, ge=0, le=1, description="Share of each depth image that has no reading.")
    glass: float = Field(default=0.0, ge=0, le=1, description="Share of upright surfaces that depth passes through.")
    mirrors: float = Field(default=0.0, ge=0, le=1, description="Share of upright surfaces that reflect depth.")
    drift_m: float = Field(
        default=0.0, ge=0, le=1, description="Deviation of the position's random walk after driving 1 m."
    )
    drift_deg: float = Field(
        default=0.0, ge=0, le=45, description="Deviation of the heading's random walk after 1 m or a turn of 1 rad."
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="Seeds the faults, so that they can vary in one house.")

    @model_validator(mode="after")
    def _shares_fit(self) -> "FaultSettings":
        if self.glass + self.mirrors > 1:
            raise ValueError(f"glass ({self.glass:g}) and mirrors ({self.mirrors:g}) add up to more than 1")
        return self


class SimSettings(Section):
    camera_height_m: float = Field(default=1.0, gt=0, le=3, description="Height of the camera above the floor.")
    camera_pitch_deg: float = Field(default=0.0, ge=-90, le=90, description="Tilt of the camera; negative looks down.")
    camera_fov_deg: float = Field(default=90.0, ge=10, le=150, description="Horizontal field of view of the camera.")
    image_width_px: int = Field(default=448, ge=16, le=2048, description="Width of the camera's images.")
    image_height_px: int = Field(default=448, ge=16, le=2048, description="Height of the camera's images.")
    frame_spacing_m: float = Field(default=2.0, gt=0, description="In lockstep, the drive between two frames.")
    camera_rate_hz: float = Field(default=10.0, ge=1, le=60, description="In real time, frames a second.")
    max_speed_m_s: float = Field(default=0.5, gt=0, le=3, description="The base's top speed.")
    max_turn_rad_s: float = Field(default=1.0, ge=0.5, le=6, description="Its top rate of turn.")
    acceleration_m_s2: float = Field(default=1.0, ge=0.1, description="In real time, how fast its speed changes.")
    turn_acceleration_rad_s2: float = Field(default=3.2, ge=0.3, description="The same for its rate of turn.")
    goal_tolerance_m: float = Field(
        default=0.25, ge=0, le=5, description="How far short the base may stop when it does not fit at its goal."
    )
    floor_height_m: float = Field(default=0.0, description="The z of the level that the robot drives on.")
    obj_up: Literal["y", "z"] = Field(default="y", description="Which axis of a scene file points up, in OBJ or glTF.")
    faults: FaultSettings = FaultSettings()


class Settings(AgentSettings):
    sim: SimSettings = SimSettings()
    benchmark: BenchmarkSettings = BenchmarkSettings()
