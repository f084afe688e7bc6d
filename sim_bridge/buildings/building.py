"""A furnished building, and where a robot can stand in it."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.furnishing import Thing, furnish
from sim_bridge.buildings.plan import SIZES, Plan, draw_plan
from sim_bridge.buildings.programmes import PROGRAMMES
from sim_bridge.buildings.shell import Shell
from sim_bridge.house.layout import Room
from sim_bridge.house.model import Model
from sim_bridge.mesh.floor import Floor
from sim_bridge.mesh.planner import Planner
from sim_bridge.mesh.scenes.parts import Part
from sim_bridge.mesh.scenes.scene import Scene
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array
from vln_ros.core.settings import RobotSettings

DEVELOPMENT_SEEDS = range(1000)
HELD_BACK_SEEDS = range(1000, 2000)
"""For reporting only. Nothing is to be tuned, fitted or debugged on these."""

_GOAL_GAPS_M = (0.25, 0.55)
_GOAL_SPACING_M, _ROOM_SPACING_M = 0.3, 0.7
_INSIDE_M = 1.2  # From a doorway, so that a stop within 1 m of such a point is in the room.
_START_CLEARANCE_M = 0.5


@dataclass(frozen=True)
class Design:
    """All that decides a building and its episodes."""

    kind: str
    size: str
    seed: int

    def __post_init__(self) -> None:
        for what, value, known in (("kind", self.kind, PROGRAMMES), ("size", self.size, SIZES)):
            if value not in known:
                raise VlnError(f"there is no {what} of building {value!r}; choose from {', '.join(known)}")
        if self.seed not in DEVELOPMENT_SEEDS and not self.is_held_back:
            raise VlnError(
                f"seed {self.seed}: expected 0 to {DEVELOPMENT_SEEDS[-1]} for development, "
                f"or {HELD_BACK_SEEDS[0]} to {HELD_BACK_SEEDS[-1]} for a held-back building"
            )

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.size}-{self.seed}"

    @property
    def is_held_back(self) -> bool:
        return self.seed in HELD_BACK_SEEDS

    def rng(self, stream: int) -> Generator:
        return np.random.default_rng([zlib.crc32(f"{self.kind} {self.size}".encode()), self.seed, stream])


class Building:
    """Made by `generate_building`. Its floor is at z = 0, and its places suit a robot of the default size."""

    def __init__(self, design: Design, plan: Plan, things: Sequence[Thing], parts: Sequence[Part]) -> None:
        self.design, self.plan, self.things, self.parts = design, plan, tuple(things), parts

    @cached_property
    def scene(self) -> Scene:
        return Scene(self.parts)

    @cached_property
    def floor(self) -> Floor:
        return Floor.of_scene(self.scene, RobotSettings())

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.floor, RobotSettings().radius_m)

    def places(self, box: Array, clearance_m: float = 0.0) -> Array:
        """[N, 2] the floor in a [2, 2] box that can be driven to from the corridors, where it has this much room."""
        (bottom, top), (left, right) = self.floor.cells(box)
        window = slice(bottom, top), slice(left, right)
        rows, columns = np.nonzero(self._reachable[window] & (self.floor.clearance_m[window] >= clearance_m))
        return self.floor.centres(rows + bottom, columns + left)

    def starts(self, box: Array) -> Array:
        """[N, 2] those of the places that have room to start from."""
        return self.places(box, _START_CLEARANCE_M)

    def beside(self, things: Iterable[Thing]) -> Array:
        """[G, 2] places next to any of the things, each in its own room."""
        found = []
        for thing in things:
            points = self.places(thing.box[:, :2] + np.array([[-1], [1]]))
            gaps_m = thing.distance_m(points)
            found.append(
                points[thing.room.contains(points) & (gaps_m >= _GOAL_GAPS_M[0]) & (gaps_m <= _GOAL_GAPS_M[1])]
            )
        return thinned(np.concatenate(found))

    def inside(self, room: Room, clearance_m: float = 0.0) -> Array:
        """[G, 2] places all over a room, but for its doorways."""
        points = self.places(room.box, clearance_m)
        for door in self.plan.doorways_of(room):
            points = points[np.linalg.norm(points - np.clip(points, *door.box), axis=1) > _INSIDE_M]
        return thinned(points, _ROOM_SPACING_M)

    @cached_property
    def _reachable(self) -> Array:
        areas = self.planner.areas
        return areas == areas[self.floor.cells(self.plan.doorways[0].box.mean(axis=0))]


def thinned(points: Array, spacing_m: float = _GOAL_SPACING_M) -> Array:
    """One of the [N, 2] points from each square of that size."""
    return points[np.unique(np.floor(points / spacing_m), axis=0, return_index=True)[1]]


def generate_building(design: Design) -> Building:
    """The same design always gives the same building."""
    programme, rng = PROGRAMMES[design.kind], design.rng(0)
    while True:
        plan, model = draw_plan(programme, SIZES[design.size], rng), Model()
        if things := furnish(plan, programme, model, rng):
            shell = Shell(model, plan, programme, rng)
            for room in plan.rooms:
                shell.build(room, things)
            # A scene file holds nothing brighter than white.
            parts = [replace(part, colours=np.minimum(part.colours, 1)) for part in model.merged()]
            return Building(design, plan, things, parts)
