"""Warehouse racking, vehicles and loads."""

import math
from itertools import product

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.equipment.fittings import (
    GREY,
    NAVY,
    ORANGE,
    PINE,
    RED,
    YELLOW,
    cabinet_drawers,
    carton,
    castors,
    pallet,
    wheel,
)
from sim_bridge.house.furniture.joinery import frame, legs
from sim_bridge.house.materials import BLACK, CHARCOAL, CHROME, STEEL, WHITE, Material
from sim_bridge.house.model import Model, around


def pallet_rack(model: Model, rng: Generator, paint: Material) -> None:
    legs(model, (-1.35, 1.35), (0.04, 0.86), 3.8, 0.08, NAVY)
    for x in (-1.35, 1.35):
        model.rod([(x, 0.04 + 0.82 * (step % 2), 0.2 + 0.7 * step) for step in range(6)], 0.018, NAVY)
    for z in (0, 1.3, 2.55):
        for y in (0.04, 0.86) if z else ():
            model.box((-1.35, 1.35), around(y, 0.06), (z - 0.12, z), ORANGE)
        for x in (-0.65, 0.65):
            _load(model, rng, x, z, int(rng.integers(1, 3)))


def _load(model: Model, rng: Generator, x: float, z: float, layers: int) -> None:
    pallet(model, x, z)
    for dx, layer in product((-0.29, 0.29), range(layers)):
        carton(model, rng, around(x + dx, 0.55), (0.02, 0.78), (z + 0.14 + 0.42 * layer, z + 0.55 + 0.42 * layer))


def loaded_pallet(model: Model, rng: Generator, paint: Material) -> None:
    _load(model, rng, 0, 0, 3)


def empty_pallets(model: Model, rng: Generator, paint: Material) -> None:
    for level in range(rng.integers(4, 7)):
        pallet(model, rng.uniform(-0.03, 0.03), 0.142 * level)


def metal_shelving(model: Model, rng: Generator, paint: Material) -> None:
    legs(model, (-0.6, 0.6), (0.02, 0.44), 1.9, 0.04, GREY)
    for z in 0.12 + 0.44 * np.arange(5):
        model.box((-0.6, 0.6), (0, 0.46), (z - 0.035, z), GREY)
        for x in (-0.38, 0, 0.38) if z < 1.8 else ():
            if rng.random() < 0.7:
                carton(model, rng, around(x, 0.32), (0.05, 0.42), (z, z + rng.uniform(0.2, 0.33)))


def forklift(model: Model, rng: Generator, paint: Material) -> None:
    model.cushion((-1.0, 0.55), (0.08, 0.98), (0.2, 0.8), YELLOW, 0.08)
    model.cushion((-1.08, -0.55), (0.05, 1.01), (0.3, 1.12), YELLOW.shaded(0.9), 0.14)
    model.cushion((-0.45, 0), (0.3, 0.76), (0.8, 0.95), BLACK, 0.05)
    model.cushion((-0.52, -0.4), (0.3, 0.76), (0.9, 1.4), BLACK, 0.05)
    model.rod([(0.48, 0.53, 0.8), (0.3, 0.53, 1.28)], 0.03, BLACK)
    model.turned((0.3, 0.53, 1.28), [(0.13, 0), (0.16, 0.015), (0.13, 0.03)], BLACK)
    model.box((-0.62, 0.36), (0.1, 0.96), (2.0, 2.05), BLACK)
    model.rod([(-0.5, 0.53, 2.05), (-0.5, 0.53, 2.17)], 0.05, ORANGE)
    for y, inner in ((0.12, 0.28), (0.94, 0.78)):
        wheel(model, (0.3, y, 0.3), 0.3, 0.24)
        wheel(model, (-0.7, y, 0.24), 0.24, 0.22)
        model.rod([(-0.6, y, 1.0), (-0.58, y, 2.0), (0.32, y, 2.0), (0.52, y, 0.8)], 0.032, BLACK)
        model.box((0.64, 0.77), around(inner, 0.09), (0.1, 2.3), CHARCOAL)
        model.box((0.78, 0.83), around(inner, 0.11), (0.1, 0.85), BLACK)
        model.box((0.78, 1.8), around(inner, 0.11), (0.1, 0.15), BLACK)
    for z in (0.5, 1.3, 2.25):
        model.box((0.66, 0.8), (0.24, 0.82), around(z, 0.09), CHARCOAL)


def pallet_jack(model: Model, rng: Generator, paint: Material) -> None:
    for y in (0.08, 0.46):
        model.box((-0.3, 0.85), around(y, 0.16), (0.04, 0.1), RED)
        model.disc((0.72, y - 0.05, 0.04), 0.04, BLACK, 0.1)
    model.turned((-0.33, 0.27, 0.04), [(0.09, 0), (0.09, 0.12), (0.03, 0.36), (0, 0.36)], RED, 3, squareness=6)
    for y in (0.19, 0.35):
        wheel(model, (-0.47, y, 0.09), 0.09, 0.06)
    model.rod([(-0.46, 0.27, 0.15), (-0.47, 0.27, 0.42), (-0.6, 0.27, 1.0)], 0.022, BLACK)
    with model.at(-0.62, 0.27, 1.12, yaw=0.9):
        model.ring((0, 0, 0), 0.13, 0.016, BLACK)


def hand_truck(model: Model, rng: Generator, paint: Material) -> None:
    arch = [(0.19 * math.cos(angle), 0.12, 1.1 + 0.15 * math.sin(angle)) for angle in np.linspace(0, math.pi, 6)]
    model.rod([(0.19, 0.2, 0.02), *arch, (-0.19, 0.2, 0.02)], 0.017, paint)
    for z in (0.35, 0.62, 0.89):
        model.box((-0.19, 0.19), around(0.2 - 0.075 * z, 0.012), around(z, 0.045), paint)
    model.box((-0.22, 0.22), (0.19, 0.46), (0, 0.06), CHARCOAL)
    with model.at(0, 0.1, yaw=math.pi / 2):
        for side in (-0.26, 0.26):
            wheel(model, (0, side, 0.13), 0.13, 0.08)


def drum(model: Model, rng: Generator, paint: Material) -> None:
    hoops = [(0.285 + bulge, z + dz) for z in (0.29, 0.59) for bulge, dz in ((0, -0.025), (0.018, 0), (0, 0.025))]
    rim = [(0.285, 0.86), (0.298, 0.86), (0.298, 0.89), (0.275, 0.89), (0.275, 0.87), (0, 0.87)]
    model.turned((0, 0, 0), [(0.298, 0), (0.298, 0.03), (0.285, 0.03), *hoops, *rim], paint)
    for z in (0.26, 0.56):
        model.turned((0, 0, z), [(0.29, 0), (0.294, 0.014)], paint.shaded(0.5))
    model.rod([(0.1, 0.15, 0.87), (0.1, 0.15, 0.9)], 0.035, STEEL)


def traffic_cone(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.19, 0.19), (-0.19, 0.19), (0, 0.04), BLACK)
    for low, high, band in ((0.04, 0.28, ORANGE), (0.28, 0.42, WHITE), (0.42, 0.5, ORANGE), (0.5, 0.58, WHITE)):
        model.turned((0, 0, 0), [(0.15 - 0.17 * low, low), (0.15 - 0.17 * high, high)], band)
    model.turned((0, 0, 0), [(0.0514, 0.58), (0.028, 0.72), (0, 0.72)], ORANGE)


def workbench(model: Model, rng: Generator, paint: Material) -> None:
    legs(model, (-0.78, 0.78), (0.05, 0.6), 0.82, 0.07, CHARCOAL)
    model.box((-0.85, 0.85), (0, 0.68), (0.82, 0.88), PINE)
    model.box((-0.78, 0.78), (0.05, 0.6), (0.2, 0.23), PINE.shaded(0.8))
    model.box((-0.85, 0.85), (0, 0.02), (0.88, 1.7), Material((0.72, 0.6, 0.45), "tiles", 0.2))
    for number, x in enumerate(np.linspace(-0.68, 0.68, 9)):
        length = rng.uniform(0.22, 0.42)
        model.box(around(x, 0.03), (0.02, 0.04), (1.55 - length, 1.55), (RED, STEEL, YELLOW)[number % 3])
        model.box(around(x, (0.13, 0.07, 0.015)[number % 3]), (0.02, 0.05), (1.53, 1.59), CHARCOAL)
    for y in (0.5, 0.62):
        model.box((0.5, 0.68), around(y, 0.07), (0.88, 1.04), NAVY)
    model.rod([(0.59, 0.45, 0.95), (0.59, 0.73, 0.95), (0.59, 0.73, 0.8)], 0.012, STEEL)


def tool_chest(model: Model, rng: Generator, paint: Material) -> None:
    castors(model, (-0.3, 0.3), (0.06, 0.4), 0.12)
    model.box((-0.37, 0.37), (0, 0.46), (0.12, 0.95), paint)
    cabinet_drawers(model, (-0.34, 0.34), 0.46, (0.15, 0.92), 7, paint)
    model.box((-0.38, 0.38), (0, 0.47), (0.95, 0.97), BLACK)
    model.box((-0.37, 0.37), (0, 0.03), (0.97, 1.35), paint)
    for step, x in enumerate(np.linspace(-0.27, 0.27, 6)):
        model.box(around(x, 0.022), (0.03, 0.04), (1.02, 1.16 + 0.025 * step), STEEL)
        model.disc((x, 0.03, 1.17 + 0.025 * step), 0.026, STEEL)


def tyres(model: Model, rng: Generator, paint: Material) -> None:
    section = [(0.19, 0.03), (0.28, 0), (0.32, 0.04), (0.32, 0.16), (0.28, 0.2), (0.19, 0.17)]
    for level in range(3):
        model.turned((rng.uniform(-0.03, 0.03), 0, 0.2 * level), section, Material((0.17, 0.17, 0.18), "bricks", 0.3))
    with model.at(0.4, 0.32, 0.32, lean=-math.pi / 2):
        model.turned((0, 0, 0), section, Material((0.17, 0.17, 0.18), "bricks", 0.3))


def wooden_crate(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.4, 0.4), (-0.4, 0.4), (0, 0.8), Material(PINE.colour, "planks", 1.3))
    for quarter in range(4):
        with model.at(yaw=quarter * math.pi / 2), model.at(0, 0.4):
            frame(model, (-0.33, 0.33), (0.08, 0.73), 0.08, 0.02, PINE.shaded(0.8))
            model.rod([(-0.33, 0, 0.08), (0.33, 0, 0.73)], 0.035, PINE.shaded(0.8))


def roller_door(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-1.4, 1.4), (0, 0.03), (0, 2.9), CHARCOAL)
    for z in np.arange(0, 2.85, 0.15):
        model.box((-1.4, 1.4), (0, 0.06), (z, z + 0.13), CHROME.shaded(1.15))
    for x, step in product((-1.47, 1.47), range(10)):
        model.box(around(x, 0.14), (0, 0.1), (0.29 * step, 0.29 * step + 0.29), (YELLOW, BLACK)[step % 2])
    model.box((-1.55, 1.55), (0, 0.3), (2.9, 3.25), GREY)
