"""What perception tells the other stages. It holds no instruction, no route and no ground truth."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from vln_ros.core.geometry import Array, Pose, wrap_angle
from vln_ros.core.types.close_up import CloseUp
from vln_ros.core.types.instance import Instance
from vln_ros.core.types.navigation_graph import NavigationGraph
from vln_ros.core.types.places import Places

VALUE_COLUMNS = 20
"""A value-map row (Gaussian map paper, Eq. 10): position 3, scale 3, wxyz rotation 4, opacity 1, colour 3,
semantic code 3, then geometric, semantic and appearance uncertainty."""

PANORAMA_YAW_RAD = math.pi / 2
"""The world direction in the middle of an uncertainty panorama: +y, which is Matterport's heading 0."""


@dataclass(frozen=True, eq=False)
class View:
    """One image taken where the robot stands, as a [D] feature and a world direction."""

    heading_rad: float
    elevation_rad: float
    fov_rad: float
    feature: Array


@dataclass(frozen=True, eq=False)
class Candidate:
    """A place one move away, with the index of the view that faces it most nearly and the length of that move."""

    id: str
    position: Array
    view: int
    distance_m: float


@dataclass(frozen=True, eq=False)
class World:
    """A read-only snapshot of all that is known at one step.

    Attributes:
        value_map: [N, VALUE_COLUMNS] float32 sample of the Gaussians round the robot, in the world frame.
        candidates: In a graph world, the neighbours of node 0 as the benchmark lists them. Empty on a robot.
        camera_height_m: How far above `pose` the views were taken.
        is_live: Whether the world runs on its own clock, so that a turn costs time, and the camera streams on the way.
        is_under_way: Whether the robot is still driving to the last waypoint, as a `Go` that `may_pass` allows.
        close_ups: Of the boxes that language asked about at the last step, as far as there was time.
        uncertainty_panorama: [3, H, 2H] equirectangular geometric, semantic and appearance uncertainty, rendered from
            the camera's height above `pose`. Each runs from 0 to 1, and is NaN where the map is empty. Columns run
            clockwise with `PANORAMA_YAW_RAD` in the middle, and rows downwards. None unless the policy reads it.
    """

    episode: int
    step: int
    pose: Pose
    views: tuple[View, ...]
    graph: NavigationGraph
    instances: tuple[Instance, ...]
    value_map: Array
    candidates: tuple[Candidate, ...] = ()
    camera_height_m: float = 1.0
    named_places: Places = field(default_factory=Places)
    is_live: bool = False
    is_under_way: bool = False
    close_ups: tuple[CloseUp, ...] = ()
    uncertainty_panorama: Array | None = None

    @property
    def place(self) -> str:
        """In a graph world, the id of the viewpoint that the agent stands on. Empty on a robot."""
        return self.graph.viewpoints[0] if self.graph.is_discrete else ""

    @cached_property
    def fronts(self) -> Array:
        """[O, 2] of the instances."""
        return np.reshape([each.front[:2] for each in self.instances], (-1, 2))

    @cached_property
    def instance_rooms(self) -> Array:
        """[O] as in `Instance`."""
        return np.array([each.room for each in self.instances], int)

    @cached_property
    def nodes_by(self) -> Array:
        """[O] the node before each instance. The nearest of all may be behind the wall that it stands against."""
        return self.graph.nearest_in_rooms(self.fronts, self.instance_rooms)

    @property
    def is_panoramic(self) -> bool:
        """Whether the views go all the way round."""
        return all(
            any(abs(wrap_angle(view.heading_rad - heading)) <= 0.6 * view.fov_rad for view in self.views)
            for heading in np.arange(0, math.tau, math.tau / 24)
        )

    @property
    def views_in_a_turn(self) -> int:
        """How many of the latest camera's views it takes to see all round."""
        return max(2, math.ceil(math.tau / self.views[-1].fov_rad - 1e-3))


@dataclass(frozen=True, eq=False)
class Pictures:
    """The views from where the robot stands side by side, for people to look at.

    Attributes:
        rgb: [H, W, 3] uint8.
        geometric, semantic, appearance: [H, W] float32 from 0 (certain) to 1; NaN where the map is empty.
    """

    rgb: Array
    geometric: Array
    semantic: Array
    appearance: Array
