"""Pieces that several kinds of equipment share."""

import math
from itertools import product

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.equipment import prints
from sim_bridge.house.materials import BLACK, CHARCOAL, CHROME, WHITE, Material
from sim_bridge.house.model import Model, Point, Span, around

RED = Material((0.82, 0.1, 0.09))
YELLOW = Material((0.98, 0.8, 0.08))
ORANGE = Material((0.98, 0.42, 0.08))
NAVY = Material((0.12, 0.25, 0.55))
GREY = Material((0.6, 0.62, 0.64))
CREAM = Material((0.9, 0.89, 0.84))
PINE = Material((0.85, 0.7, 0.48), "grain")
_CARDBOARD = Material((0.76, 0.58, 0.38), "plaster")


def castors(model: Model, x: Span, y: Span, height: float = 0.09) -> None:
    for at_x, at_y in product(x, y):
        model.box(around(at_x, height * 0.8), around(at_y, 0.035), (0, height), BLACK)


def star_base(model: Model, radius: float, material: Material) -> None:
    """Five spokes on castors, round the origin."""
    for angle in np.arange(5) * math.tau / 5:
        with model.at(yaw=angle):
            model.box((0, radius), around(0, 0.04), (0.06, 0.1), material)
            model.box((radius - 0.05, radius), around(0, 0.05), (0, 0.06), BLACK)


def wheel(model: Model, centre: Point, radius: float, width: float) -> None:
    """A tyre and its hub, on an axle along y."""
    x, y, z = centre
    model.disc((x, y - width / 2, z), radius, BLACK, width)
    model.disc((x, y - width / 2 - 0.005, z), radius / 2, GREY, width + 0.01)


def monitor(model: Model, x: float, y: float, z: float) -> None:
    model.box(around(x, 0.24), around(y, 0.16), (z, z + 0.015), CHARCOAL)
    model.box(around(x, 0.05), (y - 0.03, y), (z, z + 0.2), CHARCOAL)
    model.box(around(x, 0.58), (y, y + 0.025), (z + 0.11, z + 0.47), BLACK)
    model.picture(around(x, 0.54), y + 0.028, (z + 0.13, z + 0.45), prints.desktop())


def carton(model: Model, rng: Generator, x: Span, y: Span, z: Span) -> None:
    """A taped cardboard box with a label."""
    board, middle, height = _CARDBOARD.shaded(rng.uniform(0.85, 1.1)), sum(x) / 2, z[1] - z[0]
    model.box(x, y, z, board)
    model.box(around(middle, 0.06), (y[0] - 0.003, y[1] + 0.003), (z[1] - height / 3, z[1] + 0.003), board.shaded(0.7))
    model.box((x[0] + 0.04, x[0] + 0.16), (y[1], y[1] + 0.003), (z[0] + 0.05, z[0] + 0.13), WHITE)


def pallet(model: Model, x: float, z: float) -> None:
    """1.2 m by 0.8 m, and 0.14 m high."""
    for offset in (-0.55, 0, 0.55):
        model.box(around(x + offset, 0.1), (0, 0.8), (z + 0.02, z + 0.115), PINE.shaded(0.75))
    for y in np.linspace(0.05, 0.75, 5):
        model.box(around(x, 1.2), around(y, 0.1), (z + 0.115, z + 0.14), PINE)
    for y in (0.05, 0.75):
        model.box(around(x, 1.2), around(y, 0.1), (z, z + 0.02), PINE)


def cabinet_drawers(model: Model, x: Span, y: float, z: Span, count: int, material: Material) -> None:
    """Metal drawer fronts with long bright pulls, on the face at `y`."""
    model.box(x, (y, y + 0.003), z, BLACK)
    height = (z[1] - z[0]) / count
    for low in z[0] + height * np.arange(count):
        model.box((x[0] + 0.01, x[1] - 0.01), (y, y + 0.015), (low + 0.008, low + height - 0.008), material)
        model.box((x[0] + 0.06, x[1] - 0.06), (y, y + 0.035), around(low + 0.7 * height, 0.02), CHROME.shaded(1.4))
