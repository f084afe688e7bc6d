"""Furniture for sitting in and looking at."""

import math

import numpy as np
from numpy.random import Generator

from sim_bridge.house.furniture.joinery import drawers, frame, lamp, legs
from sim_bridge.house.materials import BLACK, BRASS, CHARCOAL, GLOW, LINEN, WHITE, Material, cloth, wood
from sim_bridge.house.model import Model, around


def sofa(model: Model, rng: Generator) -> None:
    seating(model, rng, cloth(rng), 3)


def armchair(model: Model, rng: Generator) -> None:
    seating(model, rng, cloth(rng), 1)


def seating(model: Model, rng: Generator, cover: Material, seats: int) -> None:
    half = 0.29 * seats
    legs(model, (-half - 0.1, half + 0.1), (0.1, 0.78), 0.15, 0.06, wood(rng))
    model.cushion((-half - 0.1, half + 0.1), (0.02, 0.85), (0.13, 0.33), cover.shaded(0.8), 0.04)
    model.cushion((-half - 0.1, half + 0.1), (0, 0.2), (0.2, 0.82), cover.shaded(0.8), 0.07)
    for side in (-1, 1):
        model.cushion((side * half, side * (half + 0.2)), (0.02, 0.88), (0.13, 0.65), cover, 0.08)
    for x in (np.arange(seats) - (seats - 1) / 2) * 0.58:
        model.cushion(around(x, 0.575), (0.2, 0.9), (0.32, 0.48), cover.shaded(1.15), 0.06)
        with model.at(x, 0.2, 0.45, lean=0.2):
            model.cushion(around(0, 0.575), (0, 0.18), (0, 0.46 if seats > 1 else 0.58), cover.shaded(1.15), 0.08)
    for side in (-1, 1) if seats > 1 else ():
        with model.at(side * (half - 0.22), 0.45, 0.47, yaw=side * 0.4, lean=0.35):
            model.cushion(around(0, 0.36), (0, 0.12), (0, 0.34), LINEN.shaded(0.9), 0.06)


def coffee_table(model: Model, rng: Generator) -> None:
    timber = wood(rng)
    legs(model, (-0.48, 0.48), (0.06, 0.5), 0.38, 0.055, timber.shaded(0.8))
    model.box((-0.55, 0.55), (0, 0.56), (0.37, 0.42), timber)
    model.box((-0.48, 0.48), (0.06, 0.5), (0.12, 0.14), timber.shaded(0.9))
    for level in range(2):
        with model.at(-0.22, 0.28, 0.42 + 0.025 * level, yaw=0.4 * level):
            model.box(around(0, 0.27), around(0, 0.2), (0, 0.025), cloth(rng, "plain"))
    model.turned((0.25, 0.3, 0.42), [(0.08, 0), (0.03, 0.01), (0.045, 0.09), (0, 0.07)], WHITE)


def television(model: Model, rng: Generator) -> None:
    timber = wood(rng)
    legs(model, (-0.68, 0.68), (0.05, 0.35), 0.12, 0.05, BLACK)
    model.box((-0.75, 0.75), (0, 0.4), (0.12, 0.46), timber)
    for x in (-0.49, 0, 0.49):
        drawers(model, around(x, 0.48), 0.4, (0.14, 0.44), 1, timber)
    model.box((-0.25, 0.25), (0.1, 0.32), (0.46, 0.48), BLACK)
    model.box((-0.05, 0.05), (0.16, 0.19), (0.48, 0.6), BLACK)
    model.box((-0.68, 0.68), (0.18, 0.22), (0.56, 1.34), BLACK)
    sheen = np.add.outer(np.linspace(28, 0, 32), np.linspace(30, 0, 32))[..., None] + (16, 19, 26)
    model.picture((-0.655, 0.655), 0.222, (0.595, 1.315), sheen.astype(np.uint8))


def bookshelf(model: Model, rng: Generator) -> None:
    timber = wood(rng)
    model.box((-0.55, 0.55), (0, 0.02), (0, 1.85), timber.shaded(0.6))
    for side in (-0.55, 0.55):
        model.box(around(side, 0.04), (0, 0.32), (0, 1.88), timber)
    for level in np.linspace(0.04, 1.84, 6):
        model.box((-0.53, 0.53), (0, 0.31), (level, level + 0.035), timber)
        x, end = -0.52, rng.uniform(0.25, 0.46)
        while level < 1.8 and x < end:
            width, height = rng.uniform(0.035, 0.07), rng.uniform(0.21, 0.3)
            cover = cloth(rng, "plain").shaded(rng.uniform(0.9, 1.6)) if rng.random() < 0.8 else WHITE
            model.box((x, x + width - 0.005), (0.05, rng.uniform(0.25, 0.3)), (level, level + height), cover)
            x += width


def floor_lamp(model: Model, rng: Generator) -> None:
    lamp(model, (0, 0.26, 0), rng.uniform(1.5, 1.65), 0.25, BLACK)


def plant(model: Model, rng: Generator) -> None:
    pot = [(0, 0), (0.13, 0), (0.18, 0.3), (0.2, 0.3), (0.2, 0.36), (0.17, 0.36), (0.17, 0.33)]
    model.turned((0, 0.4, 0), pot, Material((0.78, 0.42, 0.27)))
    model.turned((0, 0.4, 0.33), [(0.17, 0), (0, 0.01)], Material((0.2, 0.14, 0.1)))
    along = np.linspace(0, 1, 7)[:, None]
    for index, height in enumerate(np.linspace(0.15, 0.8, 26)):
        green = Material((0.2, 0.5, 0.18)).shaded(rng.uniform(0.7, 1.35))
        reach, rise = rng.uniform(0.2, 0.28), height * 0.35
        across = 0.075 * np.sin(math.pi * along**0.8) * (-1, 0, 1)
        with model.at(0, 0.4, 0.33, yaw=2.4 * index):
            model.rod([(0, 0.02, 0), (0, 0.1, height)], 0.006, green.shaded(0.7))
            arch = height + rise * along + 0.09 * np.sin(math.pi * along) - 0.1 * along**2
            model.sheet(np.stack([across, 0.1 + reach * along + 0 * across, arch + abs(across) / 2], axis=-1), green)


def fireplace(model: Model, rng: Generator) -> None:
    brick = Material((0.72, 0.38, 0.29), "bricks")
    model.box((-0.78, 0.78), (0, 0.55), (0, 0.08), Material((0.5, 0.5, 0.5), "stone"))
    for side in (-1, 1):
        model.box((side * 0.4, side * 0.72), (0, 0.38), (0.08, 0.8), brick)
    model.box((-0.72, 0.72), (0, 0.38), (0.8, 1.12), brick)
    model.box((-0.82, 0.82), (0, 0.46), (1.12, 1.2), wood(rng))
    model.box((-0.4, 0.4), (0, 0.2), (0.08, 0.8), BLACK)
    for z, skew in ((0.13, 0.02), (0.2, -0.04)):
        model.rod([(-0.28, 0.35 - skew, z), (0.28, 0.35 + skew, z + skew)], 0.045, Material((0.35, 0.2, 0.1)))
    for x in np.linspace(-0.2, 0.2, 6):
        height = rng.uniform(0.3, 0.48) - 0.6 * abs(x)
        for y, size, colour in ((0.27, 1.0, (1.6, 0.65, 0.1)), (0.31, 0.6, (1.7, 1.4, 0.35))):
            flame = [(0.03, 0), (0.06 * size, 0.3 * height * size), (0.02, 0.7 * height * size), (0, height * size)]
            model.turned((x, y, 0.2), flame, Material(colour), stretch=0.4)
    for x in (-0.6, 0.6):
        model.turned((x, 0.25, 1.2), [(0.05, 0), (0.012, 0.03), (0.025, 0.12)], BRASS)
        model.rod([(x, 0.25, 1.32), (x, 0.25, 1.46)], 0.014, GLOW)


def piano(model: Model, rng: Generator) -> None:
    case = (CHARCOAL.shaded(0.6), Material((0.36, 0.19, 0.12), "grain"))[rng.integers(2)]
    model.box((-0.73, 0.73), (0, 0.34), (0, 1.22), case)
    model.box((-0.75, 0.75), (0, 0.37), (1.22, 1.25), case.shaded(1.4))
    model.box((-0.73, 0.73), (0.34, 0.6), (0.6, 0.67), case.shaded(1.3))
    for side in (-0.7, 0.7):
        model.box(around(side, 0.07), (0.34, 0.61), (0.66, 0.78), case.shaded(1.3))
        model.turned((side, 0.55, 0), [(0.035, 0), (0.022, 0.1), (0.04, 0.5), (0.03, 0.6)], case)
    with model.at(0, 0.59, 0.68, lean=-0.25):
        for key, x in enumerate(np.linspace(-0.645, 0.645, 36)):
            model.box(around(x, 0.034), (-0.25, 0), (0, 0.025), WHITE.shaded(1.25))
            if key % 7 not in (2, 6) and key < 35:
                model.box(around(x + 0.018, 0.022), (-0.25, -0.1), (0, 0.04), BLACK)
    with model.at(0, 0.4, 0.88, lean=0.15):
        for x in (-0.115, 0.115):
            model.box(around(x, 0.22), (0, 0.005), (0, 0.28), WHITE)
            for z in np.linspace(0.05, 0.23, 5):
                model.box(around(x, 0.18), (0, 0.007), around(z, 0.008), CHARCOAL)
    for x in (-0.1, 0, 0.1):
        model.box(around(x, 0.04), (0.34, 0.46), (0.05, 0.075), BRASS)


def grandfather_clock(model: Model, rng: Generator) -> None:
    timber = wood(rng).shaded(0.8)
    for half, depth, z in ((0.27, 0.34, (0, 0.42)), (0.2, 0.28, (0.42, 1.4)), (0.26, 0.33, (1.4, 1.9))):
        model.box((-half, half), (0, depth), z, timber)
        model.box((-half - 0.025, half + 0.025), (0, depth + 0.025), around(z[1], 0.05), timber.shaded(0.8))
    model.disc((0, 0, 1.85), 0.2, timber, 0.32)
    model.disc((0, 0.33, 1.65), 0.19, WHITE.shaded(1.15))
    model.ring((0, 0.335, 1.65), 0.195, 0.016, BRASS)
    for angle in np.arange(12) * math.tau / 12:
        model.disc((0.155 * math.cos(angle), 0.34, 1.65 + 0.155 * math.sin(angle)), 0.013, BLACK, 0.003)
    model.rod([(0.08, 0.35, 1.7), (0, 0.35, 1.65), (-0.11, 0.35, 1.74)], 0.01, BLACK)
    model.box((-0.13, 0.13), (0.28, 0.283), (0.52, 1.32), BLACK)
    with model.at(0, 0.28):
        frame(model, (-0.13, 0.13), (0.52, 1.32), 0.02, 0.02, timber.shaded(1.3))
    model.rod([(0, 0.29, 1.32), (0, 0.29, 0.7)], 0.01, BRASS)
    model.disc((0, 0.29, 0.68), 0.085, BRASS.shaded(1.2))
