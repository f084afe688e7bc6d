"""Directions along corridors. One is given only where a person could not count the doors or turnings another way."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.building import Building, thinned
from sim_bridge.buildings.episodes.corridors import SIDES, Heading, Side, middle
from sim_bridge.buildings.episodes.task import Task, one_of
from sim_bridge.buildings.episodes.wording import Speaker
from sim_bridge.buildings.furnishing import Thing
from sim_bridge.buildings.plan import way_into
from sim_bridge.house.layout import Doorway
from vln_ros.core.geometry import Array, Pose, wrap_angle

_LEVEL_M = 1.5  # What is this near to being level with someone may or may not be counted as ahead.
_HIGHEST_COUNT = 4
_JUST_AFTER_M = 5.0
_END_M, _OUTSIDE_M, _SHORTEST_M = 1.5, 0.8, 5.0


class _NoClearWay(Exception):  # noqa: N818
    """The choices made so far lead to nothing that can be said plainly."""


def route(kind: Literal["turn", "door", "end"], building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    """`door` and `end` keep to one corridor. `turn` takes one or two turnings, and then ends in any way."""
    try:
        walk = _Walk(building, speaker, rng)
        for _ in range(rng.integers(1, 3) if kind == "turn" else 0):
            walk.turn()
        endings = {"door": walk.to_a_door, "end": walk.to_the_end, "thing": walk.to_a_thing}
        goals = endings[one_of(list(endings), rng) if kind == "turn" else kind]()
    except _NoClearWay:
        return None
    if not len(goals) or np.linalg.norm(goals - walk.start.xy, axis=1).min() < _SHORTEST_M:
        return None
    return Task(speaker.directions(walk.clauses), "; ".join(walk.meanings), walk.start, goals, tuple(walk.via))


class _Walk:
    """A route as it grows. It starts in a corridor, or in a room with one door."""

    def __init__(self, building: Building, speaker: Speaker, rng: Generator) -> None:
        self._building, self._speaker, self._rng = building, speaker, rng
        self.clauses: list[str] = []
        self.meanings: list[str] = []
        self.via: list[Array] = []
        self._came_by: Array | Doorway | None = None
        corridor = one_of(building.plan.corridors, rng)
        self._heading = Heading.near(
            building.plan, corridor, rng.uniform(corridor[0], corridor[1], 2), rng.choice((-1, 1))
        )
        self.start = self._in_a_room() if rng.random() < 0.4 else self._in_the_corridor()

    def turn(self) -> None:
        heading, side = self._heading, one_of(SIDES, self._rng)
        turnings = [each for each in heading.turnings(side) if each.corridor is not self._came_by]
        ahead_m = [heading.ahead_m(each.point) for each in turnings]
        index, count = self._counted(ahead_m)
        turned, landmark = turnings[index], self._landmark(ahead_m[index] - _JUST_AFTER_M, ahead_m[index])
        if heading.to_end_m - ahead_m[index] < heading.width_m and self._rng.random() < 0.6:
            self._say(self._speaker.turn_at_the_end(side), f"{side} at the end")
        elif landmark and self._rng.random() < 0.5:
            self._say(self._speaker.turn_after(side, landmark.kind), f"{side} after {landmark.kind}")
        else:
            self._say(self._speaker.turning(side, count), f"turning {count} {side}")
        self.via.append(self._nearest_place(turned.point + turned.forward * heading.width_m / 2))
        self._heading, self._came_by = turned, heading.corridor

    def to_a_door(self) -> Array:
        heading, side = self._heading, one_of(SIDES, self._rng)
        doors = [door for door in heading.doors(side) if door is not self._came_by]
        index, count = self._counted([heading.ahead_m(middle(door)) for door in doors])
        is_last = count > 1 and index == len(doors) - 1 and self._rng.random() < 0.6
        door = self._speaker.door(side, None if is_last else count)
        if self._rng.random() < 0.25:
            self._say(self._speaker.stop_outside(door), f"outside door {count} {side}")
            return self._nearest_place(middle(doors[index]) - _OUTSIDE_M * heading.towards(side))[None]
        self._say(self._speaker.go_through(door), f"door {count} {side}")
        return self._beyond(doors[index])

    def to_the_end(self) -> Array:
        heading = self._heading
        if heading.to_end_m < _SHORTEST_M:
            raise _NoClearWay
        landmark = self._landmark(0, heading.to_end_m - _END_M) if self._rng.random() < 0.5 else None
        if landmark:
            self._say(self._speaker.go_past(landmark.kind), f"past {landmark.kind}")
        if (door := heading.end_door()) and self._rng.random() < 0.6:
            self._say(self._speaker.go_through(self._speaker.end_door()), "door at the end")
            return self._beyond(door)
        self._say(self._speaker.stop_at_the_end(), "the end")
        places = self._building.places(heading.corridor)
        return thinned(places[(places - heading.point) @ heading.forward > heading.to_end_m - _END_M])

    def to_a_thing(self) -> Array:
        if not (thing := self._landmark(0, math.inf)):
            raise _NoClearWay
        self._say(self._speaker.stop_on_the_way(thing.kind), thing.kind)
        return self._building.beside([thing])

    def _in_the_corridor(self) -> Pose:
        heading, rng = self._heading, self._rng
        starts = self._building.starts(heading.point + np.array([[-0.2], [0.2]]))
        if not len(starts):
            raise _NoClearWay
        yaw = math.atan2(heading.forward[1], heading.forward[0]) + rng.uniform(-0.3, 0.3)
        if rng.random() < 0.2:
            self._say(self._speaker.turn_round(), "turn round")
            yaw += math.pi
        return _pose(rng.choice(starts), yaw)

    def _in_a_room(self) -> Pose:
        """Whoever comes out of a door on the left of a heading turns left to take it up."""
        heading, plan = self._heading, self._building.plan
        side: Side = one_of(SIDES, self._rng)
        if not (doors := [door for door in heading.doors(side) if len(plan.doorways_of(door.rooms[1])) == 1]):
            raise _NoClearWay
        self._came_by = door = one_of(doors, self._rng)
        self._heading = Heading.near(plan, heading.corridor, middle(door), heading.forward.sum())
        self._say(self._speaker.leave(side), f"out and {side}")
        return _pose(self._rng.choice(self._building.inside(door.rooms[1], 0.5)), self._rng.uniform(0, math.tau))

    def _counted(self, ahead_m: Sequence[float]) -> tuple[int, int]:
        """The index of one of the first few that lie ahead, and its number among them, from 1."""
        indices = [index for index, distance_m in enumerate(ahead_m) if distance_m > 0][:_HIGHEST_COUNT]
        if not indices or min(map(abs, ahead_m)) < _LEVEL_M:
            raise _NoClearWay
        index = one_of(indices, self._rng)
        return index, indices.index(index) + 1

    def _landmark(self, from_m: float, to_m: float) -> Thing | None:
        """A thing well within that stretch of the corridor, with no other that would do for it before or just after."""
        heading = self._heading
        things = {thing: heading.ahead_m(thing.centre[:2]) for thing in self._building.things if heading.has(thing)}
        found = [
            thing
            for thing, ahead_m in things.items()
            if max(from_m, _LEVEL_M) < ahead_m < to_m - _LEVEL_M
            and sum(each.serves_as(thing.kind) and -_LEVEL_M < at_m < ahead_m + 3 for each, at_m in things.items()) == 1
        ]
        return one_of(found, self._rng) if found else None

    def _beyond(self, door: Doorway) -> Array:
        """Anywhere in the room behind a door, or beside something in it."""
        room = door.rooms[1]
        self.via.append(self._nearest_place(middle(door) + 0.5 * way_into(room, door)))
        if self._rng.random() < 0.35:
            self._say(self._speaker.stop_inside(), "inside")
            return self._building.inside(room)
        things = [thing for thing in self._building.things if thing.room is room]
        kind = one_of(sorted({thing.kind for thing in things}), self._rng)
        self._say(self._speaker.stop_by(kind), kind)
        return self._building.beside(thing for thing in things if thing.serves_as(kind))

    def _nearest_place(self, point: Array) -> Array:
        places = self._building.places(point + np.array([[-1], [1]]))
        return places[np.linalg.norm(places - point, axis=1).argmin()]

    def _say(self, clause: str, meaning: str) -> None:
        self.clauses.append(clause)
        self.meanings.append(meaning)


def _pose(point: Array, yaw: float) -> Pose:
    x, y = point.round(2).tolist()
    return Pose(x, y, round(wrap_angle(yaw), 2))
