"""Directions by what lies along the shortest way: the rooms that it leads through, its turns, and things passed."""

import math
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from skimage.measure import approximate_polygon

from sim_bridge.buildings.building import Building
from sim_bridge.buildings.episodes.task import Task, one_of
from sim_bridge.buildings.episodes.wording import Speaker
from sim_bridge.buildings.furnishing import Thing
from sim_bridge.buildings.plan import way_into
from sim_bridge.buildings.programmes import CORRIDOR, USES
from sim_bridge.house.layout import Room
from sim_bridge.mesh.planner import distances_along
from vln_ros.core.geometry import Array, Pose, wrap_angle

_LENGTH_M = 8.0, 28.0
_STRAIGHT_M, _LEG_M = 0.9, 2.5  # A way that strays less than the first is straight. A shorter leg goes unsaid.
_PASSED_M, _AT_THE_TURN_M = 1.3, 2.0
_LOOK_ALIKE_M = 6.0  # Nothing else that the same words would fit is so near to the way.


class _Leg(NamedTuple):
    """A straight stretch in one room, and the [2] axis along which it mostly runs."""

    room: Room
    points: Array
    axis: Array


def tour(building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    """Each thing that is passed is a `via`."""
    goal, start = one_of(building.things, rng), rng.choice(building.starts(one_of(building.plan.rooms, rng).box))
    alike = [thing for thing in building.things if thing.serves_as(goal.kind)]
    meant = [thing for thing in alike if thing.room is goal.room]
    if not _LENGTH_M[0] / 2 < math.dist(start, goal.centre[:2]) < _LENGTH_M[1] or len(meant) > 1:
        return None
    goals = building.beside(meant)
    path = building.planner.plan(start, building.planner.closest(start, goals), 0.0)
    is_clear = all(each.distance_m(path).min() > _LOOK_ALIKE_M for each in alike if each not in meant)
    if not (is_clear and _LENGTH_M[0] < distances_along(path)[-1] < _LENGTH_M[1] and (legs := _legs(building, path))):
        return None
    if any(_passes_a_turning(building, before, leg) for before, leg in pairwise(legs)):
        return None
    turn = one_of((0, 0, 0, 1, -1, 2), rng)
    if math.dist(start, legs[0].points[0]) > _AT_THE_TURN_M / 2 and legs[0].room.kind == CORRIDOR:
        return None  # It would begin with a corner that goes unsaid.
    yaw = math.atan2(legs[0].axis[1], legs[0].axis[0]) - turn * math.pi / 2 + rng.uniform(-0.2, 0.2)
    said = [*_turning(turn, speaker), *_directions(building, legs, goal, speaker, rng)]
    if len(said) < 2:
        return None
    x, y = start.round(2).tolist()
    return Task(
        speaker.directions([*(each.words for each in said), speaker.stop_by(goal.kind)]),
        "; ".join([*(each.meaning for each in said), goal.kind]),
        Pose(x, y, round(wrap_angle(yaw), 2)),
        goals,
        tuple(path[each.passed.distance_m(path).argmin()] for each in said if each.passed),
    )


class _Clause(NamedTuple):
    words: str
    meaning: str
    passed: Thing | None = None


def _directions(
    building: Building, legs: list[_Leg], goal: Thing, speaker: Speaker, rng: Generator
) -> Iterator[_Clause]:
    path, named = np.concatenate([leg.points for leg in legs]), {goal.kind}
    for before, leg in pairwise([legs[0], *legs]):
        turn = round(before.axis[0] * leg.axis[1] - before.axis[1] * leg.axis[0])
        is_in_a_corridor = leg.room.kind == CORRIDOR
        if leg.room is not before.room and not is_in_a_corridor:
            name = one_of(USES[leg.room.kind].names, rng)
            yield _Clause(speaker.go_into(name, {1: "left", -1: "right"}.get(turn, "")), f"into {name}")
        elif leg.room is not before.room:
            yield _Clause(speaker.leave_room(one_of(USES[before.room.kind].names, rng)), "out")
            yield from _turning(turn, speaker)
        elif len(leg.points) > 1:  # Nobody tells the turn to a room's own door.
            yield from _turning(turn, speaker)
        things = [each for each in _passed(building, leg, path) if each.kind not in named]
        if is_in_a_corridor and distances_along(leg.points)[-1] > 2 * _LEG_M and (not things or rng.random() < 0.5):
            yield _Clause(speaker.go_along(), "along")
        if things:
            named.add((thing := one_of(things, rng)).kind)
            yield _Clause(speaker.go_past(thing.kind), f"past {thing.kind}", thing)


def _turning(quarters: int, speaker: Speaker) -> list[_Clause]:
    """To the left by so many right angles."""
    if quarters == 2:
        return [_Clause(speaker.turn_round(), "turn round")]
    side = "left" if quarters > 0 else "right"
    return [_Clause(speaker.turn(side), side)] if quarters else []


def _passes_a_turning(building: Building, before: _Leg, leg: _Leg) -> bool:
    """Whether a bare "turn left" between two legs along corridors could mean an earlier one."""
    if before.room is not leg.room or leg.room.kind != CORRIDOR or before.axis @ leg.axis:
        return False
    crossing = (each for each in building.plan.corridors if abs(leg.axis[np.ptp(each, axis=0).argmax()]))
    passed = before.points[np.linalg.norm(before.points - before.points[-1], axis=1) > _LEG_M]
    return any(((passed > low) & (passed < high)).all(axis=1).any() for low, high in crossing)


def _passed(building: Building, leg: _Leg, path: Array) -> Iterator[Thing]:
    """Those beside a leg, clear of its ends, that have no look-alike near the whole way."""
    for thing in building.things:
        gaps_m = thing.distance_m(leg.points)
        is_midway = np.linalg.norm(leg.points[[0, -1]] - leg.points[gaps_m.argmin()], axis=1).min() > _AT_THE_TURN_M / 2
        if gaps_m.min() < _PASSED_M and is_midway and _space(building, thing.room) is leg.room:
            others = (each for each in building.things if each is not thing and each.serves_as(thing.kind))
            if all(each.distance_m(path).min() > _LOOK_ALIKE_M / 2 for each in others):
                yield thing


def _legs(building: Building, path: Array) -> list[_Leg]:
    """The step through a room's door is one too."""
    plan, legs = building.plan, []
    rooms = [plan.rooms[each] for each in np.argmax([room.contains(path) for room in plan.rooms], axis=0)]
    for room, run in groupby(range(len(path)), lambda index: _space(building, rooms[index])):
        points = path[indices := list(run)]
        if indices[0] and room.kind != CORRIDOR:
            legs.append(_Leg(room, points[:1], _way_in(building, room, points[0])))
        corners = [(points == each).all(axis=1).argmax() for each in approximate_polygon(points, _STRAIGHT_M)]
        for first, last in pairwise(corners):
            if np.abs(step := points[last] - points[first]).max() > _LEG_M:
                legs.append(_Leg(room, points[first : last + 1], np.sign(step) * np.eye(2)[np.abs(step).argmax()]))
        if room.kind != CORRIDOR and indices[-1] < len(path) - 1:
            legs.append(_Leg(room, points[-1:], -_way_in(building, room, points[-1])))
    return legs


def _way_in(building: Building, room: Room, point: Array) -> Array:
    """[2] through the door that is nearest to a [2] point."""
    doors = building.plan.doorways_of(room)
    return way_into(room, min(doors, key=lambda each: math.dist(each.box.mean(axis=0), point)))


def _space(building: Building, room: Room) -> Room:
    """The room itself. One stands for all the corridors."""
    return room if room.kind != CORRIDOR else next(each for each in building.plan.rooms if each.kind == CORRIDOR)
