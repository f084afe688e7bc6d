"""Choosing among things or rooms of a kind by where they stand from the robot: "the second door on the left"."""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fclusterdata

from vln_ros.core.geometry import Array
from vln_ros.core.types import OVERLOOKED_ODDS, PLAUSIBLE, Motion, NavigationGraph

LEVEL_M = 0.5
"""A thing this little behind the robot, or this little to one side, is level with it."""

_APART_M = 0.7  # Instances that are nearer than this to each other are one thing.
_WRONG_SIDE_PROB = 0.45  # That the speaker has the side or the direction wrong.
_MISCOUNTED_PROB, _TOO_FEW_PROB = 0.25, 0.1  # That another is meant than the one counted to, or than one not seen.
_MAX_COUNT = 256


class Entry(Enum):
    """What the directions have just led the robot into."""

    NONE = "none"
    CORRIDOR = "corridor"
    DOOR = "door"
    DOORSTEP = "doorstep"  # Just outside the room that it has left.


class Origin(NamedTuple):
    """Where a clause began, the way that the robot was then to go, and whether the instruction gave that way.

    `on_trail` is the place's index in the robot's trail. A way that `is_loose` was only taken from how the robot
    happened to get past the last landmark.
    """

    xy: Array
    yaw: float
    is_told: bool
    on_trail: int
    entry: Entry = Entry.NONE
    is_loose: bool = False

    def ahead_and_left_m(self, points: Array) -> tuple[Array, Array]:
        """[N] each, for [N, 2] points."""
        offsets, cos, sin = points - self.xy, math.cos(self.yaw), math.sin(self.yaw)
        return offsets @ (cos, sin), offsets @ (-sin, cos)


def counted(
    relevance: Array, centres: Array, on_course: Array, motion: Motion, origin: Origin, is_last_resort: bool
) -> Array:
    """[O] relevance, less that of the things which the clause's direction, side and ordinal speak against.

    `on_course` is [O] from 0 to 1. As a last resort, a misplaced thing is likely meant if no other is in its place.
    """
    offsets, (ahead_m, left_m) = centres - origin.xy, origin.ahead_and_left_m(centres)
    on_side = motion.side * left_m > -LEVEL_M
    is_behind = origin.is_told & (ahead_m < -LEVEL_M - np.linalg.norm(offsets, axis=1) / 4)
    fit = on_course * (on_side & ~is_behind)
    rival = (relevance * fit).max(initial=0) + OVERLOOKED_ODDS if is_last_resort else 1
    misplaced = max(_WRONG_SIDE_PROB, _WRONG_SIDE_PROB / (_WRONG_SIDE_PROB + rival))
    sided = relevance * (misplaced + (1 - misplaced) * fit)
    if not motion.ordinal:
        return sided
    best = np.argsort(-sided, kind="stable")[:_MAX_COUNT]
    members = best[on_side[best] & (relevance[best] >= max(PLAUSIBLE, 0.6 * sided.max(initial=0)))]
    if not len(members):
        return sided
    if (is_ahead := ahead_m[members] > -LEVEL_M).any():
        members = members[is_ahead]
    things = fclusterdata(offsets[members], _APART_M, "distance") if len(members) > 1 else np.ones(1)
    in_order = sorted(
        np.unique(things), key=lambda each: np.linalg.norm(offsets[members[things == each]], axis=1).min()
    )
    if motion.ordinal > len(in_order):
        return _TOO_FEW_PROB * sided
    chosen = np.zeros(len(relevance), bool)
    chosen[members[things == in_order[motion.ordinal - (motion.ordinal > 0)]]] = True
    return np.where(chosen, sided, _MISCOUNTED_PROB * sided)


def counted_room(inside: Array, graph: NavigationGraph, motion: Motion, origin: Origin) -> int | None:
    """Of the rooms with nodes that are [P] `inside` one of the kind, the one meant. Its own room is not counted."""
    first = graph.nearest(origin.xy)
    route_m, left_m = graph.distances_m(first), origin.ahead_and_left_m(graph.positions[:, :2])[1]
    rooms = [
        room
        for room in np.unique(graph.rooms[inside]).tolist()
        if room != graph.rooms[first] and motion.side * left_m[graph.rooms == room].mean() >= 0
    ]
    rooms.sort(key=lambda room: route_m[graph.rooms == room].min())
    return rooms[motion.ordinal - (motion.ordinal > 0)] if len(rooms) >= max(motion.ordinal, 1) else None
