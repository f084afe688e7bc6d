"""Floors, ceilings and walls, with their lights, doors, signs and windows."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.equipment.prints import PAPER, sign
from sim_bridge.buildings.furnishing import Thing, use_of
from sim_bridge.buildings.plan import Gap, Plan
from sim_bridge.buildings.programmes import CORRIDOR, USES, Programme
from sim_bridge.house.furnishing import overlap
from sim_bridge.house.furniture.joinery import frame
from sim_bridge.house.layout import WALL_M, Doorway, Room, Wall
from sim_bridge.house.materials import CHROME, GLOW, WHITE, Material, landscape, wood
from sim_bridge.house.model import Model, Span, around
from vln_ros.core.geometry import Array

_DOOR_HEIGHT_M, _SILL_M = 2.05, 1.05
_LIGHT_PITCH_M, _WINDOW_PITCH_M = 3.0, 2.4
_SIGN_HEIGHT_M, _SIGN_GROUND = 0.2, (50, 55, 65)
_PAINTS = ((0.95, 0.94, 0.9), (0.88, 0.92, 0.95), (0.89, 0.94, 0.88), (0.96, 0.91, 0.84), (0.88, 0.88, 0.88))
_FLOORINGS = {
    "carpet": [Material(tint, "fabric") for tint in ((0.42, 0.46, 0.54), (0.52, 0.52, 0.5), (0.62, 0.56, 0.48))],
    "tiles": [Material(tint, "tiles", 1.8) for tint in ((0.85, 0.83, 0.78), (0.66, 0.68, 0.7))],
    "boards": [Material(tint, "planks", 1.8) for tint in ((0.88, 0.72, 0.52), (0.72, 0.55, 0.38))],
    "vinyl": [Material(tint, "plaster") for tint in ((0.68, 0.78, 0.76), (0.7, 0.76, 0.84), (0.82, 0.79, 0.7))],
    "concrete": [Material(tint, "stone", 0.8) for tint in ((0.66, 0.66, 0.65), (0.72, 0.7, 0.66))],
}


class Shell:
    """Builds rooms in one building's finishes."""

    def __init__(self, model: Model, plan: Plan, programme: Programme, rng: Generator) -> None:
        self._model, self._plan, self._programme, self._rng = model, plan, programme, rng
        self._floorings = {name: options[rng.integers(len(options))] for name, options in _FLOORINGS.items()}
        self._floorings["as the building"] = self._floorings[programme.corridor.flooring]
        self._corridor_paint, self._timber, self._view = self._paint(), wood(rng), landscape(rng)

    def build(self, room: Room, things: Sequence[Thing]) -> None:
        """No window goes behind a tall thing."""
        model, use, (x, y) = self._model, use_of(room, self._programme), room.box.T
        model.box(x, y, (-0.1, 0), self._floorings[use.flooring])
        model.box(x, y, (use.ceiling_m, use.ceiling_m + 0.1), Material((1, 1, 0.99), "plaster"))
        for at_x, at_y in product(_spaced(x, _LIGHT_PITCH_M), _spaced(y, _LIGHT_PITCH_M)):
            model.box(around(at_x, 0.6), around(at_y, 0.6), (use.ceiling_m - 0.03, use.ceiling_m), GLOW)
        for leaf in self._plan.leaves(room):
            self._leaf(leaf, room)
        paint = self._corridor_paint if room.kind == CORRIDOR else self._paint()
        tall = [thing.box[:, :2] for thing in things if thing.room is room and thing.box[1, 2] > _SILL_M]
        for wall in room.walls():
            boxes = {door: wall.from_world(door.box) for door in self._plan.doorways_of(room)}
            openings = {door: (box[0, 0], box[1, 0]) for door, box in boxes.items() if box[1, 1] < 0}
            with model.at(wall.start[0], wall.start[1], yaw=wall.yaw):
                ends = [-WALL_M, *sorted(x for span in openings.values() for x in span), wall.length_m]
                for solid in zip(ends[::2], ends[1::2], strict=True):
                    if solid[1] - solid[0] > 1e-3:
                        model.box(solid, (-WALL_M, 0), (0, use.ceiling_m), paint)
                        model.box(solid, (0, 0.012), (0, 0.1), paint.shaded(0.6))
                for door, span in openings.items():
                    if not isinstance(door, Gap):
                        model.box(span, (-WALL_M, 0), (_DOOR_HEIGHT_M, use.ceiling_m), paint)
                        self._doorway(door, room, span)
                if self._plan.is_outer(wall):
                    self._windows(wall, [wall.from_world(box) for box in tall])

    def _paint(self) -> Material:
        return Material(_PAINTS[self._rng.integers(len(_PAINTS))], "plaster", 2.0)

    def _leaf(self, footprint: Array, room: Room) -> None:
        x, y = footprint.T
        self._model.box(x, y, (0.01, _DOOR_HEIGHT_M), self._timber)
        along = np.ptp(footprint, axis=0).argmax()
        handle, towards = footprint.mean(axis=0), np.sign(room.box.mean(axis=0) - footprint.mean(axis=0))
        handle[along] += (np.ptp(footprint[:, along]) / 2 - 0.14) * towards[along]
        size = np.where(np.arange(2) == along, 0.14, 0.1)
        self._model.box(around(handle[0], size[0]), around(handle[1], size[1]), (1.0, 1.03), CHROME)

    def _doorway(self, door: Doorway, room: Room, span: Span) -> None:
        """Its frame, and on the corridor's side the name of the room."""
        model, trim, depth, top = self._model, self._timber.shaded(0.8), (-WALL_M, 0.02), _DOOR_HEIGHT_M - 0.01
        for jamb in ((span[0] - 0.07, span[0] + 0.01), (span[1] - 0.01, span[1] + 0.07)):
            model.box(jamb, depth, (0, top), trim)
        model.box((span[0] - 0.07, span[1] + 0.07), depth, (top, top + 0.08), trim)
        if room.kind == CORRIDOR and self._programme.has_signs:
            image = sign(USES[door.rooms[1].kind].names[0].capitalize(), PAPER, _SIGN_GROUND)
            width_m = _SIGN_HEIGHT_M * image.shape[1] / image.shape[0]
            model.picture(around(sum(span) / 2, width_m), 0.01, around(top + 0.24, _SIGN_HEIGHT_M), image)

    def _windows(self, wall: Wall, taken: Sequence[Array]) -> None:
        for middle in _spaced(np.array([0, wall.length_m]), _WINDOW_PITCH_M):
            x, z = around(middle, 1.3), (_SILL_M + 0.06, 2.2)
            if not any(overlap(np.array([[x[0], 0], [x[1], 0.3]]), box, 0.1) for box in taken):
                self._model.picture(x, 0.005, z, self._view)
                frame(self._model, x, z, 0.05, 0.02, WHITE)
                self._model.box(around(middle, 0.04), (0, 0.015), z, WHITE)


def _spaced(span: Array, pitch_m: float) -> Array:
    """The middles of equal parts of a span, none shorter than the pitch unless there is only one."""
    return np.linspace(span[0], span[1], 2 * max(int(np.ptp(span) // pitch_m), 1) + 1)[1::2]
