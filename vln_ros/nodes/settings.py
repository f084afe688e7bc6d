"""What the nodes need to know beyond the agent's settings."""

from __future__ import annotations

import math
import os
import posixpath
import re
from pathlib import Path

from pydantic import Field, model_validator

from vln_ros.core.settings import Section
from vln_ros.core.types import JUMP_DEG, JUMP_M
from vln_ros.nodes.camera.presets import PRESETS, CameraTopics
from vln_ros.settings import AgentSettings

_MAX_CAMERAS = 8
_LEAST_EPISODE_S, _LEAST_EPISODE_M = 900.0, 200.0
_EPISODE_M_A_M2 = 1.5  # Exploring takes about 0.5, and a search may take twice that.
_MEAN_SPEED_M_S = 0.2
_MAPS_FOLDER = "~/.local/share/vln_ros/maps"
_NAME = r"^(/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*)?$"


class RosSettings(Section):
    autostart: bool = Field(default=True, description="Configure and activate, with no lifecycle manager.")
    suggest_only: bool = Field(default=False, description="Show each waypoint and wait for a person to drive there.")
    lockstep: bool = Field(
        default=False, description="The camera is a simulator or a replay, which waits for each frame's receipt."
    )
    graph_world: bool = Field(
        default=False, description="A benchmark moves the agent and supplies its candidates; Nav2 is not used."
    )

    world_frame: str = Field(default="map", min_length=1, description="The frame of the map and of Nav2's goals.")
    odom_frame: str = Field(
        default="odom",
        description="Localisation jumps are measured against it, or else against the one found in TF; empty for none.",
    )
    base_frame: str = Field(default="base_link", min_length=1, description="The robot's base.")

    camera: str = Field(default="plain", description=f"Whose topics: {', '.join(f'`{name}`' for name in PRESETS)}.")
    cameras: str = Field(
        default="", description="The cameras' namespaces, with commas between; empty for the preset's."
    )
    colour_topic: str = Field(default="", pattern=_NAME, description="Under each namespace; empty for the preset's.")
    colour_info_topic: str = Field(default="", pattern=_NAME, description="The same for the colour calibration.")
    depth_topic: str = Field(default="", pattern=_NAME, description="The same for the depth images.")
    depth_info_topic: str = Field(default="", pattern=_NAME, description="The same for their calibration.")
    camera_frame: str = Field(default="", description="The camera's optical frame; empty for the one in its images.")
    reliable_images: bool = Field(default=False, description="Hear the camera and TF reliably, not best-effort.")
    max_skew_s: float = Field(default=0.02, ge=0, description="Colour and depth this close in time make one frame.")
    transform_wait_s: float = Field(default=0.5, ge=0, description="How long a frame waits for TF to reach its stamp.")
    max_turn_rad_s: float = Field(default=0.6, gt=0, description="A frame taken while turning faster is blurred.")
    max_jump_m: float = Field(
        default=JUMP_M,
        gt=0,
        description="A larger correction of the pose is a jump: the map follows it, or the instruction ends.",
    )
    max_jump_deg: float = Field(default=JUMP_DEG, gt=0, description="So is a larger correction of the heading.")

    maps_folder: str = Field(
        default=_MAPS_FOLDER,
        min_length=1,
        description="The only place where maps are saved and loaded. `VLN_MAPS_FOLDER` replaces the default.",
    )
    initial_map: str = Field(default="", description="A map in that folder to start with, and the work done on it.")
    autosave: bool = Field(default=True, description="Save the map unasked, and resume it. Never in lockstep.")
    autosave_period_s: float = Field(default=60.0, ge=0.1, description="How often, if the map has changed.")
    display_period_s: float = Field(
        default=2.0, ge=0.1, description="The least time between point clouds, uncertainty images and filter masks."
    )

    navigate_action: str = Field(
        default="navigate_to_pose", min_length=1, pattern=_NAME, description="Nav2's NavigateToPose action."
    )
    spin_action: str = Field(
        default="spin", pattern=_NAME, description="Nav2's Spin action; empty for a base that may not spin."
    )
    costmap_topic: str = Field(
        default="global_costmap/costmap", pattern=_NAME, description="Waypoints keep off its obstacles; empty for none."
    )
    lead_m: float = Field(
        default=1.5, ge=0, description="So far before a waypoint, the next is chosen on the move. 0 stops at each."
    )
    settle_s: float = Field(default=0.3, ge=0, description="At a stop, frames count once the base has stood so long.")

    start_timeout_s: float = Field(default=10.0, gt=0, description="How long an instruction waits for all to be ready.")
    silence_timeout_s: float = Field(default=1.5, ge=0.5, description="A stage with no heartbeat for so long is dead.")
    frame_timeout_s: float = Field(default=2.0, gt=0, description="The robot stops after so long with no usable frame.")
    step_timeout_s: float = Field(default=60.0, gt=0, description="The longest wait for a stage's answer.")
    goal_timeout_s: float = Field(default=60.0, gt=0, description="A Nav2 goal that takes longer is given up.")
    max_episode_s: float = Field(
        default=0.0,
        ge=0,
        description="The longest that one instruction may take. 0: 7.5 s a m² of known floor, at least 900.",
    )
    max_episode_m: float = Field(
        default=0.0,
        ge=0,
        description="The farthest that one instruction may lead. 0: 1.5 m a m² of known floor, at least 200.",
    )

    @model_validator(mode="after")
    def _cameras_are_distinct(self) -> RosSettings:
        if self.camera not in PRESETS:
            raise ValueError(f"camera={self.camera!r} is none of {', '.join(PRESETS)}")
        cameras = self.camera_topics()
        if bad := [name for name in cameras if not re.match(_NAME, name)]:
            raise ValueError(f"cameras: {bad[0]!r} is not a ROS name")
        if len(cameras) > _MAX_CAMERAS:
            raise ValueError(f"cameras names {len(cameras)}; the limit is {_MAX_CAMERAS}")
        if len(cameras) > 1 and (self.camera_frame or len({each.colour for each in cameras.values()}) == 1):
            raise ValueError("several cameras can share neither a camera_frame nor an absolute colour_topic")
        return self

    def camera_topics(self) -> dict[str, CameraTopics]:
        """By each camera's namespace."""
        preset = PRESETS[self.camera]
        given = self.colour_topic, self.colour_info_topic, self.depth_topic, self.depth_info_topic
        names = [own or usual for own, usual in zip(given, preset.topics, strict=True)]
        namespaces = [each.rstrip("/") for each in self.cameras.replace(",", " ").split()] or [preset.namespace]
        return {each: CameraTopics(*(posixpath.join(each, name) for name in names)) for each in namespaces}

    def maps_path(self) -> Path:
        moved = os.environ.get("VLN_MAPS_FOLDER") if self.maps_folder == _MAPS_FOLDER else None
        return Path(moved or self.maps_folder).expanduser().resolve()

    @property
    def is_live(self) -> bool:
        """Whether the world runs on its own clock, as a real robot's does."""
        return not (self.lockstep or self.graph_world)

    @property
    def hears_reliably(self) -> bool:
        """Whether every image and transform must arrive, however late."""
        return self.lockstep or self.reliable_images

    def episode_limit_s(self, floor_m2: float) -> float:
        """How long an instruction may take, for a robot that knows so much floor."""
        return self.when_live(self.max_episode_s or max(_LEAST_EPISODE_S, _EPISODE_M_A_M2 * floor_m2 / _MEAN_SPEED_M_S))

    def episode_limit_m(self, floor_m2: float) -> float:
        """How far it may lead."""
        return self.when_live(self.max_episode_m or max(_LEAST_EPISODE_M, _EPISODE_M_A_M2 * floor_m2))

    def when_live(self, limit: float) -> float:
        """Lockstep has no limit that depends on the machine's speed, or that the in-process agent lacks."""
        return limit if self.is_live else math.inf


class NodeSettings(AgentSettings):
    ros: RosSettings = RosSettings()
