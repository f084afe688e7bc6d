"""The floor plan: parallel wings, each a corridor with rooms on both sides, and cross corridors between them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.programmes import CORRIDOR, USES, Programme
from sim_bridge.house.layout import WALL_M, Doorway, Layout, Room
from sim_bridge.house.model import Span
from vln_ros.core.geometry import Array

_DOUBLE_DOOR_M, _ARCH_M, _JAMB_M = 1.8, 4.0, 0.4
_END_ROOM_M, _OPEN_PLAN_M = (7.0, 8.5), (11.0, 16.0)
_NARROWEST_M = 3.0
_FIRST_DEALT = 5


@dataclass(frozen=True)
class Size:
    """A building with halls has one wing fewer, though never none, and a hall for each wing that it would have had."""

    length_m: Span
    wings: int
    crossings: int
    hall_depth_m: float


SIZES = {
    "small": Size((22, 26), 1, 1, 10.5),
    "medium": Size((36, 42), 2, 3, 15),
    "large": Size((56, 59.8), 3, 4, 19),
}


class Gap(Doorway):
    """An opening with no door, where corridors or halls meet."""


@dataclass(frozen=True, eq=False)
class Plan(Layout):
    """`corridors` are the [2, 2] boxes of the straight runs. They overlap at junctions, where the rooms do not."""

    corridors: tuple[Array, ...]

    def doorways_of(self, room: Room) -> list[Doorway]:
        return [door for door in self.doorways if room in door.rooms]

    def leaves(self, room: Room) -> list[Array]:
        """[2, 2] footprints of the single doors that stand open into a room."""
        leaves = []
        for door in self.doorways_of(room):
            if room.kind != CORRIDOR and (width_m := np.ptp(door.box, axis=0).max()) < _DOUBLE_DOOR_M - 0.01:
                inward = way_into(room, door)
                tip = door.box[0] + (width_m - 0.1) * inward - 0.04 * abs(inward[::-1])
                leaves.append(np.sort([door.box[0], tip], axis=0))
        return leaves


def way_into(room: Room, door: Doorway) -> Array:
    """[2] the unit vector that points through a doorway into one of its rooms."""
    return np.eye(2)[door.through_axis] * np.sign(room.box.mean(axis=0) - door.box[0])


def draw_plan(programme: Programme, size: Size, rng: Generator) -> Plan:
    """Rooms that tile a rectangle, all of them joined. It is drawn along x, then turned and mirrored at random."""
    drawn = _Draft(programme, size, rng)
    corner = np.max([room.box[1] for room in drawn.rooms], axis=0)
    mirrored, order = rng.random(2) < 0.5, rng.permutation(2)

    def moved(box: Array) -> Array:
        return np.sort(np.where(mirrored, corner - box, box), axis=0)[:, order].round(2)

    rooms = {room: Room(room.kind, moved(room.box)) for room in drawn.rooms}
    doors = [type(door)((rooms[door.rooms[0]], rooms[door.rooms[1]]), moved(door.box)) for door in drawn.doorways]
    outline = np.stack([np.zeros(2), corner[order]])
    return Plan(outline, tuple(rooms.values()), tuple(doors), tuple(map(moved, drawn.corridors)))


class _Draft:
    """The main corridors run along x. A block is all that lies between two of them, or between one and the outside."""

    def __init__(self, programme: Programme, size: Size, rng: Generator) -> None:
        self._programme, self._rng = programme, rng
        self._deck = [*rng.permutation(programme.rooms[:_FIRST_DEALT]).tolist(), *programme.rooms[_FIRST_DEALT:]]
        self.rooms: list[Room] = []
        self.doorways: list[Doorway] = []
        width_m, has_halls = programme.corridor_m, bool(programme.halls)
        wings, length_m = max(size.wings - has_halls, 1), rng.uniform(*size.length_m)
        has_end_rooms = rng.random() < 0.6 or (wings == 1 and not has_halls)
        self._reach_m = length_m - has_end_rooms * rng.uniform(*_END_ROOM_M)

        depths_m = rng.uniform(*programme.room_depth_m, (wings, 2))
        if has_halls:
            depths_m[0, 0] = size.hall_depth_m
        edges = np.cumsum([0, *np.insert(depths_m, 1, width_m, axis=1).ravel()])
        mains = [self._room(CORRIDOR, (0, self._reach_m), edges[3 * wing + 1 : 3 * wing + 3]) for wing in range(wings)]
        self.corridors = [main.box for main in mains]

        bay_m = self._reach_m / (size.crossings + 1)
        crossings = bay_m * (np.arange(size.crossings) + 1 + rng.uniform(-0.1, 0.1, size.crossings)) - width_m / 2
        is_cut = rng.random((wings + 1, size.crossings)) < 0.65
        is_cut[np.arange(1, wings + 1), rng.integers(size.crossings, size=wings)] = True
        is_cut[0] &= not has_halls
        for block in range(has_halls, wings + 1):
            levels = edges[max(3 * block - 1, 0) : 3 * block + 2]
            self._block(levels, mains[max(block - 1, 0) : block + 1], crossings[is_cut[block]])
        for x, cuts in zip(crossings, is_cut.T, strict=True):
            for first, after in np.flatnonzero(np.diff([0, *cuts.astype(int), 0])).reshape(-1, 2):
                span = edges[max(3 * first - 2, 0)], edges[min(3 * after - 1, 3 * wings)]
                self.corridors.append(_box((x, x + width_m), span))
        if has_halls:
            self._halls(length_m, size, mains[0])
        for wing, main in enumerate(mains if has_end_rooms else ()):
            span = edges[3 * wing + (has_halls and not wing)], edges[3 * wing + 3]
            end_room = self._room(rng.choice(programme.open_plans), (self._reach_m, length_m), span)
            self._join(main, end_room, programme.door_m)

    def _block(self, levels: Array, mains: list[Room], crossings: Array) -> None:
        """One row of rooms for each main corridor, between the y of `levels`, cut by cross corridors at these x."""
        rng, width_m, depth = self._rng, self._programme.corridor_m, (levels[0], levels[-1])
        links = [self._room(CORRIDOR, (x, x + width_m), depth) for x in crossings]
        for link in links:
            self.doorways += [Gap((main, link), _inset(_shared(main, link), WALL_M)) for main in mains]
        for start, end in zip([0, *(crossings + width_m)], [*crossings, self._reach_m], strict=True):
            if len(mains) == 2 and end - start > _END_ROOM_M[0] and rng.random() < 0.45:
                stop = start + rng.uniform(*_OPEN_PLAN_M)
                stop = end if stop > end - _NARROWEST_M else stop
                open_plan, start = self._room(rng.choice(self._programme.open_plans), (start, stop), depth), stop
                for main in mains:
                    self._join(main, open_plan, _DOUBLE_DOOR_M)
            for main, row in zip(mains, pairwise(levels), strict=True):
                for kind, span in self._row(start, end):
                    room = self._room(kind, span, row)
                    beside = [link for link in links if np.ptp(_shared(link, room), axis=0).max() > _NARROWEST_M]
                    corridor = beside[0] if beside and rng.random() < 0.4 else main
                    self._join(corridor, room, self._programme.door_m)

    def _row(self, start: float, end: float) -> list[tuple[str, Span]]:
        """As many rooms from the deck as fit, widened to fill the row."""
        kinds, left_m = [], end - start
        while left_m >= _NARROWEST_M:
            if fitting := [kind for kind in self._deck if USES[kind].width_m <= left_m]:
                kinds.append(self._deck.pop(self._deck.index(fitting[0])))
                left_m -= USES[kinds[-1]].width_m
            else:
                self._deck += self._rng.permutation(self._programme.rooms).tolist()
        ends = np.cumsum([start, *(USES[kind].width_m + left_m / len(kinds) for kind in kinds)])
        ends[-1] = end
        return list(zip(kinds, pairwise(ends), strict=True))

    def _halls(self, length_m: float, size: Size, main: Room) -> None:
        kinds, ends = self._programme.halls, np.linspace(0, length_m, size.wings + 1)
        first = self._rng.integers(len(kinds)) if size.wings > 1 else 0
        halls = [
            self._room(kinds[(first + number) % len(kinds)], span, (0, size.hall_depth_m))
            for number, span in enumerate(pairwise(ends))
        ]
        for hall in halls:
            self._join(main, hall, _DOUBLE_DOOR_M)
        for pair in pairwise(halls):
            self._join(*pair, _ARCH_M, Gap)

    def _room(self, kind: str, x: Span | Array, y: Span | Array) -> Room:
        self.rooms.append(Room(str(kind), _box(x, y)))
        return self.rooms[-1]

    def _join(self, first: Room, second: Room, width_m: float, opening: type[Doorway] = Doorway) -> None:
        box = _inset(_shared(first, second), _JAMB_M)
        axis = np.ptp(box, axis=0).argmax()
        start = round(box[0, axis] + self._rng.random() * (np.ptp(box[:, axis]) - width_m), 1)
        box[:, axis] = start, start + width_m
        self.doorways.append(opening((first, second), box))


def _box(x: Span | Array, y: Span | Array) -> Array:
    return np.column_stack([x, y]).astype(float).round(1)


def _shared(first: Room, second: Room) -> Array:
    """[2, 2] the stretch of wall between two rooms; a point if they do not touch."""
    low, high = np.maximum(first.box[0], second.box[0]), np.minimum(first.box[1], second.box[1])
    return np.stack([low, high if (high >= low).all() else low])


def _inset(wall: Array, margin_m: float) -> Array:
    return wall + np.outer((margin_m, -margin_m), np.ptp(wall, axis=0) > 0)
