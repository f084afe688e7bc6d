"""Office furniture and machines."""

import math
from itertools import product

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.equipment import prints
from sim_bridge.buildings.equipment.common import chair
from sim_bridge.buildings.equipment.fittings import CREAM, GREY, cabinet_drawers, castors, monitor, star_base
from sim_bridge.buildings.equipment.prints import INK, PAPER, SIGNAL_BLUE, sign
from sim_bridge.house.furniture.joinery import frame, legs
from sim_bridge.house.materials import BLACK, CHARCOAL, CHROME, STEEL, WHITE, Material, wood
from sim_bridge.house.model import Model, around

_LIT = Material((0.35, 0.65, 0.95))


def office_chair(model: Model, rng: Generator, paint: Material) -> None:
    cover = Material(paint.colour, "fabric", 0.5)
    star_base(model, 0.3, BLACK)
    model.rod([(0, 0, 0.08), (0, 0, 0.44)], 0.025, CHROME)
    model.cushion((-0.24, 0.24), (-0.22, 0.24), (0.43, 0.52), cover, 0.04)
    model.box((-0.03, 0.03), (-0.29, -0.26), (0.42, 0.8), BLACK)
    model.cushion((-0.22, 0.22), (-0.27, -0.2), (0.58, 1.05), cover, 0.09)
    for x in (-0.26, 0.26):
        model.box(around(x, 0.025), (-0.05, 0), (0.45, 0.68), BLACK)
        model.box(around(x, 0.06), (-0.14, 0.13), (0.68, 0.705), BLACK)


def workstation(model: Model, rng: Generator, paint: Material) -> None:
    """The paint is its chair's."""
    legs(model, (-0.74, 0.74), (0.05, 0.65), 0.71, 0.05, CHARCOAL)
    model.box((-0.8, 0.8), (0, 0.72), (0.71, 0.745), wood(rng).shaded(1.2))
    model.box((-0.8, 0.8), (0, 0.03), (0.745, 1.1), Material((0.55, 0.58, 0.6), "fabric"))
    monitor(model, 0.2, 0.18, 0.745)
    model.box((0, 0.44), (0.42, 0.57), (0.745, 0.77), CHARCOAL)
    model.box((-0.62, -0.4), (0.25, 0.55), (0.745, 0.775), WHITE)
    model.box((0.46, 0.66), (0.15, 0.6), (0, 0.44), BLACK)
    with model.at(-0.35, 0.8, yaw=math.pi + rng.uniform(0.2, 0.9)):
        office_chair(model, rng, paint)


def meeting_table(model: Model, rng: Generator, paint: Material) -> None:
    """The paint is its chairs'."""
    model.turned((0, 0.85, 0.71), [(0, 0), (1.25, 0), (1.25, 0.045), (0, 0.045)], wood(rng), 0.42, squareness=5)
    for x in (-0.7, 0.7):
        model.box(around(x, 0.08), (0.6, 1.1), (0, 0.71), CHARCOAL)
    for x, (y, yaw) in product((-0.75, 0, 0.75), ((0, 0), (1.7, math.pi))):
        with model.at(x, y, yaw=yaw):
            chair(model, rng, paint)
            model.box(around(0, 0.21), (0.42, 0.7), (0.755, 0.762), WHITE)
    model.turned((0, 0.85, 0.755), [(0.14, 0), (0.06, 0.045), (0, 0.045)], BLACK)


def whiteboard(model: Model, rng: Generator, paint: Material) -> None:
    model.picture((-0.8, 0.8), 0.015, (0.95, 1.95), prints.scribbles())
    frame(model, (-0.8, 0.8), (0.95, 1.95), 0.03, 0.03, CHROME)
    model.box((-0.4, 0.4), (0, 0.08), (0.9, 0.92), CHROME)
    model.box((0.1, 0.24), (0.03, 0.07), (0.92, 0.955), BLACK)


def flip_chart(model: Model, rng: Generator, paint: Material) -> None:
    model.rod([(0, -0.6, 0), (0, -0.22, 1.5)], 0.016, CHARCOAL)
    with model.at(lean=0.13):
        for side in (-1, 1):
            model.rod([(side * 0.36, 0, 0), (side * 0.22, 0, 0.9)], 0.016, CHARCOAL)
        model.box((-0.36, 0.36), (0, 0.02), (0.82, 1.82), WHITE)
        model.picture((-0.33, 0.33), 0.023, (1.0, 1.7), prints.scribbles())
        for z in (0.82, 1.8):
            model.box((-0.37, 0.37), (0, 0.05), around(z, 0.05), CHARCOAL)


def photocopier(model: Model, rng: Generator, paint: Material) -> None:
    castors(model, (-0.26, 0.26), (0.06, 0.54), 0.06)
    model.box((-0.32, 0.32), (0, 0.6), (0.06, 0.76), CREAM)
    cabinet_drawers(model, (-0.31, 0.31), 0.6, (0.08, 0.55), 3, CREAM)
    model.box((-0.32, 0.2), (0, 0.5), (0.76, 0.92), CHARCOAL)
    model.box((-0.1, 0.3), (0.2, 0.56), (0.78, 0.8), WHITE)
    model.box((-0.33, 0.33), (0, 0.6), (0.92, 1.02), CREAM)
    model.box((-0.33, 0.33), (0, 0.54), (1.03, 1.07), CHARCOAL)
    model.cushion((0.08, 0.33), (0.02, 0.52), (1.07, 1.19), CREAM, 0.03)
    model.box((-0.25, 0.1), (0.12, 0.42), (1.13, 1.145), GREY)
    for z in (0.58, 0.72):
        model.box((0.32, 0.58), (0.12, 0.48), (z, z + 0.02), CHARCOAL)
    with model.at(-0.1, 0.7, 0.93, lean=0.7):
        model.box((-0.2, 0.2), (-0.03, 0), (0, 0.16), CHARCOAL)
        model.box((-0.04, 0.17), (0, 0.003), (0.025, 0.135), _LIT)


def shredder(model: Model, rng: Generator, paint: Material) -> None:
    model.cushion((-0.19, 0.19), (0, 0.28), (0, 0.5), BLACK, 0.03)
    model.cushion((-0.2, 0.2), (-0.005, 0.29), (0.5, 0.6), GREY, 0.03)
    model.box((-0.105, 0.105), (0.14, 0.143), (0.6, 0.8), WHITE)
    model.box((-0.12, 0.12), (0.28, 0.282), (0.12, 0.42), CHARCOAL)
    for x in np.linspace(-0.1, 0.1, 9):
        model.box(around(x, 0.012), (0.28, 0.285), (rng.uniform(0.13, 0.26), 0.42), WHITE)


def filing_cabinet(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.24, 0.24), (0, 0.6), (0, 1.32), paint)
    model.box((-0.225, 0.225), (0.6, 0.603), (0.05, 1.3), BLACK)
    for z in 0.06 + 0.31 * np.arange(4):
        model.box((-0.215, 0.215), (0.6, 0.615), (z, z + 0.295), paint)
        model.box((-0.07, 0.07), (0.6, 0.64), around(z + 0.14, 0.025), STEEL)
        model.box((-0.05, 0.05), (0.6, 0.618), around(z + 0.22, 0.05), WHITE)


def server_rack(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.32, 0.32), (0, 0.8), (0, 2.0), BLACK)
    model.picture((-0.28, 0.28), 0.803, (0.1, 1.94), prints.servers())
    for x, z in zip(rng.uniform(-0.2, 0.1, 4), np.linspace(1.0, 1.8, 4), strict=True):
        model.rod([(x, 0.81, z), (x + 0.08, 0.85, z - 0.2), (0.26, 0.82, z - 0.3)], 0.008, _LIT)


def reception_desk(model: Model, rng: Generator, paint: Material) -> None:
    timber = wood(rng)
    model.box((-1.1, 1.1), (0.55, 0.7), (0, 1.0), timber)
    model.box((-1.15, 1.15), (0.45, 0.78), (1.0, 1.05), WHITE)
    model.box((-1.1, 1.1), (0, 0.55), (0.71, 0.75), WHITE)
    for x in (-1.07, 1.07):
        model.box(around(x, 0.06), (0, 0.55), (0, 1.0), timber)
    model.picture((-0.6, 0.6), 0.703, (0.6, 0.85), sign("RECEPTION", PAPER, SIGNAL_BLUE))
    model.turned((-0.6, 0.65, 1.05), [(0.05, 0), (0.04, 0.04), (0.005, 0.06), (0.005, 0.08)], STEEL)
    with model.at(0.5, 0.3, 0.85, yaw=math.pi):
        monitor(model, 0, 0, 0)


def safe(model: Model, rng: Generator, paint: Material) -> None:
    model.cushion((-0.27, 0.27), (0, 0.48), (0, 0.7), CHARCOAL, 0.02)
    model.box((-0.22, 0.22), (0.48, 0.5), (0.06, 0.64), CHARCOAL.shaded(1.5))
    model.disc((0, 0.5, 0.5), 0.06, STEEL, 0.02)
    model.disc((0, 0.5, 0.5), 0.03, BLACK, 0.04)
    for angle in np.arange(3) * math.tau / 3:
        model.rod([(0, 0.53, 0.27), (0.1 * math.sin(angle), 0.54, 0.27 + 0.1 * math.cos(angle))], 0.012, STEEL)
    model.picture((0.08, 0.2), 0.503, (0.57, 0.62), sign("SAFE", INK, PAPER))
    for z in (0.17, 0.53):
        model.rod([(0.225, 0.5, z - 0.04), (0.225, 0.5, z + 0.04)], 0.014, STEEL)
