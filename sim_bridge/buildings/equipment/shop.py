"""Shop fittings and their goods."""

import math
from itertools import product

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.equipment import prints
from sim_bridge.buildings.equipment.fittings import CREAM, GREY, NAVY, ORANGE, PINE, RED, YELLOW, castors, monitor
from sim_bridge.buildings.equipment.prints import INK, PAPER, SIGNAL_BLUE, SIGNAL_RED, SIGNAL_YELLOW, Goods, sign
from sim_bridge.house.furniture.joinery import frame, legs
from sim_bridge.house.materials import BLACK, CHARCOAL, CHROME, STEEL, WHITE, Material, cloth
from sim_bridge.house.model import Model, around

_FRUIT = (RED, ORANGE, Material((0.5, 0.75, 0.15)), YELLOW)
_BALL = [(0.055 * math.sin(angle), 0.055 * (1 - math.cos(angle))) for angle in np.linspace(0, math.pi, 5)]


def shelves(model: Model, rng: Generator, paint: Material, goods: Goods) -> None:
    model.box((-0.62, 0.62), (0, 0.04), (0, 1.8), CREAM)
    for z in 0.12 + 0.33 * np.arange(5):
        model.box((-0.62, 0.62), (0, 0.45), (z - 0.04 if z > 0.2 else 0, z), WHITE)
        model.box((-0.6, 0.6), (0.04, 0.39), (z, z + 0.27), GREY)
        model.picture((-0.6, 0.6), 0.393, (z, z + 0.27), prints.goods(goods, int(rng.integers(6))))
        for x in (-0.4, 0, 0.4):
            model.box(around(x, 0.08), (0.45, 0.453), (z - 0.036, z - 0.004), YELLOW)
    for x in (-0.615, 0.615):
        model.box(around(x, 0.02), (0, 0.42), (0, 1.8), CREAM)


def drinks_fridge(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.55, 0.55), (0, 0.65), (0, 1.98), WHITE)
    model.picture((-0.52, 0.52), 0.653, (1.74, 1.95), sign("COLD DRINKS", PAPER, SIGNAL_BLUE))
    model.box((-0.52, 0.52), (0.65, 0.655), (0.04, 0.2), CHARCOAL)
    for row in range(5):
        model.picture((-0.5, 0.5), 0.653, (0.27 + 0.285 * row, 0.53 + 0.285 * row), prints.goods("bottles", row))
    with model.at(0, 0.65):
        for side in (-1, 1):
            frame(model, around(side * 0.265, 0.45), (0.27, 1.68), 0.035, 0.03, BLACK)
            model.rod([(side * 0.045, 0.06, 0.8), (side * 0.045, 0.06, 1.25)], 0.013, STEEL)


def chest_freezer(model: Model, rng: Generator, paint: Material) -> None:
    model.cushion((-0.75, 0.75), (0, 0.7), (0.03, 0.78), WHITE, 0.03)
    model.box((-0.76, 0.76), (-0.005, 0.71), (0.76, 0.8), NAVY.shaded(1.5))
    for x in (-0.36, 0.36):
        model.box(around(x, 0.68), (0.05, 0.65), (0.8, 0.815), Material((0.7, 0.86, 0.95)))
        model.box(around(x, 0.2), (0.58, 0.62), (0.815, 0.84), GREY)
    model.picture((-0.5, 0.5), 0.703, (0.35, 0.66), sign("* FROZEN *\nICE CREAM", SIGNAL_BLUE, PAPER))
    for z in (0.1, 0.14, 0.18):
        model.box((-0.68, -0.4), (0.7, 0.703), around(z, 0.018), CHARCOAL)


def checkout(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-1.1, 1.1), (0, 0.65), (0, 0.78), NAVY)
    model.box((-1.13, 1.13), (0, 0.69), (0.78, 0.83), STEEL)
    model.box((-0.05, 1.08), (0.1, 0.6), (0.83, 0.84), BLACK)
    model.box((-0.62, -0.15), (0.1, 0.52), (0.83, 0.94), CHARCOAL)
    with model.at(-0.38, 0.5, 0.94, lean=1.0):
        model.picture((-0.2, 0.2), 0, (0, 0.22), sign("7 8 9 +\n4 5 6 -\n1 2 3 =", INK, PAPER))
    monitor(model, -0.38, 0.18, 0.98)
    model.box((-0.9, -0.8), (0.5, 0.56), (0.83, 1.05), BLACK)
    model.rod([(-1.05, 0.08, 0.83), (-1.05, 0.08, 1.8)], 0.018, CHROME)
    model.picture((-1.13, -0.5), 0.11, (1.75, 2.0), sign("PAY HERE", PAPER, SIGNAL_RED))
    for x in (0.3, 0.55, 0.8):
        model.box(around(x, 0.14), (0.3, 0.4), (0.84, rng.uniform(0.95, 1.1)), cloth(rng, "plain").shaded(1.4))


def shopping_trolley(model: Model, rng: Generator, paint: Material) -> None:
    low = np.array([(-0.3, -0.2, 0.48), (0.38, -0.17, 0.54), (0.38, 0.17, 0.54), (-0.3, 0.2, 0.48)])[[0, 1, 2, 3, 0]]
    high = np.array([(-0.4, -0.27, 0.95), (0.48, -0.2, 0.9), (0.48, 0.2, 0.9), (-0.4, 0.27, 0.95)])[[0, 1, 2, 3, 0]]
    wire = CHROME.shaded(0.75)
    for share in np.linspace(0, 1, 4):
        model.rod((low + share * (high - low)).tolist(), 0.008, wire)
    for side, count in enumerate((10, 4, 10, 4)):
        for ends in np.linspace([low[side], high[side]], [low[side + 1], high[side + 1]], count, endpoint=False):
            model.rod(ends.tolist(), 0.005, wire)
    for y in (-0.22, 0.22):
        model.rod([(-0.52, y, 1.03), (-0.25, y, 0.48), (-0.36, y, 0.13), (0.4, y * 0.8, 0.13)], 0.014, wire)
        for x in (-0.34, 0.38):
            model.disc((x, y - 0.015, 0.06), 0.06, BLACK, 0.03)
    model.rod([(-0.52, -0.27, 1.03), (-0.52, 0.27, 1.03)], 0.022, RED)


def baskets(model: Model, rng: Generator, paint: Material) -> None:
    for z in 0.08 * np.arange(4):
        model.turned((0, 0, z), [(0, 0), (0.2, 0), (0.245, 0.22), (0.26, 0.22), (0.26, 0.24)], paint, 0.7, 8)
    for x, z in product(np.linspace(-0.15, 0.15, 7), (0.05, 0.13)):
        model.box(around(x, 0.025), (0.13, 0.147 + 0.14 * z), around(z, 0.055), BLACK)
    for y in (-0.06, 0.06):
        model.rod([(-0.24, y, 0.47), (-0.18, 2 * y, 0.68), (0.18, 2 * y, 0.68), (0.24, y, 0.47)], 0.011, BLACK)


def fruit_stand(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.62, 0.62), (0, 0.62), (0, 0.55), Material(PINE.colour, "planks").shaded(0.8))
    with model.at(0, 0.66, 0.55, lean=-0.65):
        for x, fruit in zip((-0.41, 0, 0.41), rng.permutation(len(_FRUIT)), strict=False):
            model.box(around(x, 0.39), (-0.7, 0), (0, 0.06), PINE)
            for dx, y in product((-0.12, 0, 0.12), np.linspace(-0.62, -0.08, 5)):
                model.turned((x + dx, y, 0.05), _BALL, _FRUIT[fruit].shaded(rng.uniform(0.85, 1.05)))
    model.box((-0.62, 0.62), (0, 0.08), (0.55, 1.25), PINE.shaded(0.7))
    model.picture((-0.35, 0.35), 0.083, (1.08, 1.24), sign("Fresh fruit", PAPER, INK))


def clothes_rail(model: Model, rng: Generator, paint: Material) -> None:
    model.rod([(-0.7, 0, 0.08), (-0.7, 0, 1.55), (0.7, 0, 1.55), (0.7, 0, 0.08)], 0.016, CHROME)
    castors(model, (-0.7, 0.7), (-0.22, 0.22), 0.07)
    for x in (-0.7, 0.7):
        model.rod([(x, -0.24, 0.08), (x, 0.24, 0.08)], 0.016, CHROME)
    for x in np.linspace(-0.5, 0.5, 8):
        shirt, hem = cloth(rng).shaded(rng.uniform(1, 1.5)), rng.uniform(0.55, 0.8)
        with model.at(x, yaw=0.95):
            model.rod([(0, 0, 1.56), (0, 0, 1.44)], 0.006, CHARCOAL)
            model.turned((0, 0, 0), [(0.2, hem), (0.18, 1.2), (0.2, 1.38), (0.04, 1.46)], shirt, 0.16)
            for side in (-1, 1):
                model.rod([(side * 0.18, 0, 1.37), (side * 0.26, 0, 0.95)], 0.036, shirt.shaded(0.85))


def mannequin(model: Model, rng: Generator, paint: Material) -> None:
    """The paint is its dress's."""
    model.turned((0, 0, 0), [(0.22, 0), (0.22, 0.025), (0, 0.025)], CHARCOAL)
    dress = [(0.27, 0.6), (0.18, 0.95), (0.125, 1.12), (0.17, 1.32), (0.19, 1.44), (0.05, 1.49)]
    model.turned((0, 0, 0), dress, paint, 0.65)
    head = [(0.04, 1.47), (0.04, 1.55), (0.075, 1.6), (0.09, 1.68), (0.07, 1.76), (0, 1.79)]
    model.turned((0, 0, 0), head, CREAM)
    for side in (-1, 1):
        model.turned((side * 0.085, 0, 0.02), [(0.045, 0), (0.03, 0.1), (0.055, 0.34), (0.05, 0.6)], CREAM)
        model.rod([(side * 0.19, 0, 1.42), (side * 0.27, -0.02, 1.15), (side * 0.25, 0.1, 0.92)], 0.033, CREAM)


def shoe_rack(model: Model, rng: Generator, paint: Material) -> None:
    legs(model, (-0.55, 0.55), (0.02, 0.3), 1.35, 0.035, CHARCOAL)
    for z in 0.2 + 0.33 * np.arange(4):
        model.box((-0.55, 0.55), (0, 0.32), (z - 0.025, z), PINE)
        for x in (-0.35, 0, 0.35):
            leather = cloth(rng, "plain")
            model.box(around(x, 0.28), (0.19, 0.29), (z, z + 0.022), WHITE)
            toe_to_heel = ((-0.14, 0.01), (-0.12, 0.05), (-0.03, 0.07), (0.04, 0.125), (0.08, 0.1), (0.135, 0.125))
            arch = np.linspace(0, math.pi, 5)
            upper = [
                [(x + dx, 0.24 + 0.048 * math.cos(a), z + 0.02 + height * math.sin(a) ** 0.5) for a in arch]
                for dx, height in (*toe_to_heel, (0.14, 0))
            ]
            model.sheet(np.array(upper), leather)


def cash_machine(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.32, 0.32), (0, 0.55), (0, 1.65), GREY)
    model.picture((-0.3, 0.3), 0.553, (1.42, 1.63), sign("ATM", SIGNAL_YELLOW, SIGNAL_BLUE))
    model.box((-0.28, 0.28), (0.55, 0.555), (0.95, 1.39), CHARCOAL)
    model.picture((-0.1, 0.24), 0.558, (1.08, 1.35), sign("Insert\nyour card", PAPER, SIGNAL_BLUE))
    model.box((-0.24, -0.14), (0.55, 0.57), (1.15, 1.18), Material((0.2, 0.9, 0.3)))
    with model.at(0, 0.72, 0.85, lean=1.0):
        model.box((-0.3, 0.3), (-0.04, 0), (0, 0.21), STEEL)
        model.picture((-0.09, 0.09), 0.003, (0.02, 0.18), sign("1 2 3\n4 5 6\n7 8 9", PAPER, INK))
    model.box((-0.16, 0.16), (0.55, 0.565), (0.68, 0.73), BLACK)
