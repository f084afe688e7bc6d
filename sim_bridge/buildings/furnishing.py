"""Filling each room along its walls and in rows, so that the front of every thing can be driven up to."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice, product

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from sim_bridge.buildings.catalogue import CATALOGUE, PAINTS
from sim_bridge.buildings.plan import Plan, way_into
from sim_bridge.buildings.programmes import CORRIDOR, USES, Programme, Rows, Use
from sim_bridge.house.furnishing import Furniture
from sim_bridge.house.layout import WALL_M, Room, Wall
from sim_bridge.house.model import Model
from vln_ros.core.geometry import Array

_GRID_M, _PASSAGE_M, _FRONT_M, _ENTRANCE_M, _APART_M = 0.1, 0.7, 0.85, 1.1, 0.15
_REACH_M = 0.46
_WALL_A_THING_M = {"room": 5.0, "corridor": 8.0}
_ROOM_TRIES, _WALL_TRIES = 30, 25
_VARIANTS, _LEFT_OUT, _ODD_COLOUR = 3, 0.2, 0.35
_IN_OUTER_WALLS = ("fire exit", "roller door")


@dataclass(frozen=True, eq=False)
class Thing(Furniture):
    """`kind` is a key of the catalogue, and `colour` one of its paints. That shows only on what it lists as painted."""

    colour: str

    def serves_as(self, kind: str) -> bool:
        return kind == self.kind or kind in CATALOGUE[self.kind].serves_as


@dataclass(frozen=True, eq=False)
class _Piece:
    """A model whose footprint starts at the origin. `box` is [2, 3]."""

    kind: str
    colour: str
    model: Model
    box: Array


class _Stock:
    """A building's pieces, each modelled once. One paint and some kinds are left out, to be asked for in vain."""

    def __init__(self, rng: Generator) -> None:
        self._rng, self._pieces = rng, dict[tuple[str, str, int], _Piece]()
        self.colours = rng.permutation(list(PAINTS))[1:].tolist()
        self.left_out = {kind for kind in CATALOGUE if rng.random() < _LEFT_OUT}

    def piece(self, kind: str, colour: str, variant: int) -> _Piece:
        key = kind, colour if CATALOGUE[kind].painted else self.colours[0], variant
        if key not in self._pieces:
            drawn, model = Model(), Model()
            CATALOGUE[kind].build(drawn, self._rng, PAINTS[key[1]])
            drawn.parts, (x, y, _) = drawn.merged(), drawn.bounds()[0]
            with model.at(-x, -y):
                model.add(drawn)
            self._pieces[key] = _Piece(kind, key[1], model, model.bounds())
        return self._pieces[key]


class _Space:
    """One room's floor as it fills up. `placed` has each piece with its wall, and its [2] shift in the wall's frame."""

    def __init__(self, plan: Plan, room: Room) -> None:
        self.placed: list[tuple[_Piece, Wall, Array]] = []
        self._inside = room.box + np.array([[WALL_M], [-WALL_M]])
        self._axes = [np.arange(low + _PASSAGE_M / 2, high - _PASSAGE_M / 2, _GRID_M) for low, high in self._inside.T]
        self._free = np.ones([len(axis) for axis in self._axes], bool)
        self._footprints = np.array(plan.leaves(room)).reshape(-1, 2, 2)
        self._free, self._set_back = self._without(self._footprints), np.zeros((0, 2, 2))
        entrances = [[*door.box, *(door.box + _ENTRANCE_M * way_into(room, door))] for door in plan.doorways_of(room)]
        self._kept_clear = np.stack([np.min(entrances, axis=1), np.max(entrances, axis=1)], axis=1)

    def put(self, pieces: Sequence[_Piece], wall: Wall, shift: Array, apart_m: float) -> bool:
        """Stand the pieces side by side, unless they would touch something or cut off a door or another's front."""
        sizes = np.array([piece.box[1, :2] for piece in pieces])
        shifts = shift + np.outer(np.cumsum(sizes[:, 0] + 0.02) - sizes[:, 0] - 0.02, (1, 0))
        footprints = np.array(
            [wall.to_world(np.stack([at, at + size])) for at, size in zip(shifts, sizes, strict=True)]
        )
        left, right, front = shift[0], shifts[-1, 0] + sizes[-1, 0], shift[1] + sizes[:, 1].max()
        aisle = wall.to_world(np.array([[left, front], [right, front + _FRONT_M]]))[None]
        if (
            (aisle[0, 0] < self._inside[0]).any()
            or (aisle[0, 1] > self._inside[1]).any()
            or _touch(footprints, self._footprints, apart_m)
            or _touch(footprints, self._kept_clear)
            or _touch(aisle, self._footprints)
        ):
            return False
        free, kept_clear = self._without(footprints), np.concatenate([self._kept_clear, aisle])
        middles = kept_clear.mean(axis=1).T
        cells = [abs(axis[:, None] - at).argmin(axis=0) for axis, at in zip(self._axes, middles, strict=True)]
        stretches = ndimage.label(free)[0]
        joined = free & (stretches == stretches[cells[0][0], cells[1][0]])
        # A shallow piece, such as a nightstand, may lie far back from its group's aisle.
        set_back = np.concatenate([self._set_back, footprints[shift[1] + sizes[:, 1] < front - _GRID_M]])
        if not joined[tuple(cells)].all() or not all(joined[self._cells(box, _REACH_M)].any() for box in set_back):
            return False
        self._free, self._kept_clear, self._set_back = free, kept_clear, set_back
        self._footprints = np.concatenate([self._footprints, footprints])
        self.placed += [(piece, wall, at) for piece, at in zip(pieces, shifts, strict=True)]
        return True

    def _without(self, footprints: Array) -> Array:
        free = self._free.copy()
        for box in footprints:
            free[self._cells(box, _PASSAGE_M / 2)] = False
        return free

    def _cells(self, box: Array, margin_m: float) -> tuple[slice, ...]:
        spans = box.T + np.array([-margin_m, margin_m])
        return tuple(slice(*np.searchsorted(axis, span)) for axis, span in zip(self._axes, spans, strict=True))


def use_of(room: Room, programme: Programme) -> Use:
    return programme.corridor if room.kind == CORRIDOR else USES[room.kind]


def furnish(plan: Plan, programme: Programme, model: Model, rng: Generator) -> list[Thing] | None:
    """Add every room's things to the model. None if some room cannot take what it needs."""
    stock, things = _Stock(rng), []
    for room in plan.rooms:
        tries = (_Furnisher(plan, room, stock, rng).fill(use_of(room, programme)) for _ in range(_ROOM_TRIES))
        if (space := next(filter(None, tries), None)) is None:
            return None
        for piece, wall, shift in space.placed:
            with model.at(wall.start[0], wall.start[1], yaw=wall.yaw), model.at(*shift):
                model.add(piece.model)
            box = np.column_stack([wall.to_world(piece.box[:, :2] + shift), piece.box[:, 2]])
            things.append(Thing(piece.kind, room, box, wall.yaw + math.pi / 2, piece.colour))
    return things


class _Furnisher:
    """One try at one room. Most of its painted things are of one colour."""

    def __init__(self, plan: Plan, room: Room, stock: _Stock, rng: Generator) -> None:
        self._plan, self._room, self._stock, self._rng = plan, room, stock, rng
        self._space, self._walls, self._colour = _Space(plan, room), room.walls(), rng.choice(stock.colours)

    def fill(self, use: Use) -> _Space | None:
        if (use.rows and not self._in_rows(use.rows)) or not all(map(self._by_a_wall, use.needs)):
            return None
        is_corridor = self._room.kind == CORRIDOR
        if is_corridor and self._rng.random() < 0.4:
            self._by_a_wall("fire exit")
        groups = [group for group in use.may if self._stock.left_out.isdisjoint(group.split(" + "))]
        count = sum(wall.length_m for wall in self._walls) / _WALL_A_THING_M["corridor" if is_corridor else "room"]
        for group in islice(cycle(self._rng.permutation(groups).tolist()), round(count)):
            self._by_a_wall(group)
        return self._space

    def _pieces(self, kinds: Sequence[str]) -> list[_Piece]:
        colour = self._rng.choice(self._stock.colours) if self._rng.random() < _ODD_COLOUR else self._colour
        variant = int(self._rng.integers(_VARIANTS))
        return [self._stock.piece(kind, str(colour), variant) for kind in kinds]

    def _by_a_wall(self, group: str) -> bool:
        pieces = self._pieces(group.split(" + "))
        width_m = sum(piece.box[1, 0] + 0.02 for piece in pieces)
        walls = [wall for wall in self._walls if group not in _IN_OUTER_WALLS or self._plan.is_outer(wall)]
        spare_m = np.array([max(wall.length_m - width_m - 2 * _APART_M, 0) for wall in walls])
        for _ in range(_WALL_TRIES if spare_m.any() else 0):
            side = self._rng.choice(len(walls), p=spare_m / spare_m.sum())
            shift = np.array([_APART_M + self._rng.random() * spare_m[side], 0.02])
            if self._space.put(pieces, walls[side], shift, _APART_M):
                return True
        return False

    def _in_rows(self, rows: Rows) -> bool:
        """A run is all of one kind."""
        side = int(self._rng.integers(2))
        near, far = self._walls[side], self._walls[side + 2]
        room_m = np.array([near.length_m, self._walls[side + 1].length_m])
        slot = np.max([piece.box[1, :2] for piece in self._pieces(rows.things)], axis=0) + 0.06
        run = int(np.clip((room_m[0] - 2 * rows.border_m) // slot[0], 1, rows.run))
        pitch = slot * (run, 1 + rows.back_to_back) + rows.aisle_m
        counts = np.maximum((room_m - 2 * rows.border_m + rows.aisle_m) // pitch, 1).astype(int)
        first = (room_m - counts * pitch + rows.aisle_m) / 2
        for cell in product(*map(range, counts)):
            x, y = first + pitch * cell + (0, rows.back_to_back * slot[1])
            faces = [(near, x, y), (far, room_m[0] - x - run * slot[0], room_m[1] - y + 0.02)]
            for wall, start, back in faces[: 1 + rows.back_to_back]:
                kind = str(self._rng.choice(rows.things))
                for step in range(run):
                    self._space.put(self._pieces([kind]), wall, np.array([start + step * slot[0], back]), 0)
        return bool(self._space.placed)


def _touch(first: Array, second: Array, margin_m: float = 0.0) -> bool:
    """Whether any of [A, 2, 2] boxes comes within a margin of any of [B, 2, 2]."""
    near = (first[:, None, 0] < second[:, 1] + margin_m) & (second[:, 0] < first[:, None, 1] + margin_m)
    return bool(near.all(axis=-1).any())
