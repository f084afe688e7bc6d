"""What stands in the corridors and back rooms of any building."""

import math
from itertools import product

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.equipment import prints
from sim_bridge.buildings.equipment.fittings import CREAM, GREY, NAVY, RED, YELLOW, carton, castors, wheel
from sim_bridge.buildings.equipment.prints import INK, PAPER, SIGNAL_GREEN, SIGNAL_RED, sign
from sim_bridge.house.furniture.joinery import doors, frame, legs
from sim_bridge.house.materials import BLACK, CHARCOAL, CHROME, STEEL, WHITE, Material, cloth, wood
from sim_bridge.house.model import Model, around


def fire_extinguisher(model: Model, rng: Generator, paint: Material) -> None:
    with model.at(0, 0.1, rng.choice([0, 0.5])):
        model.turned((0, 0, 0), [(0, 0), (0.09, 0), (0.09, 0.42), (0.07, 0.48), (0.025, 0.52), (0, 0.52)], RED)
        model.rod([(0, 0, 0.5), (0, 0, 0.59)], 0.02, CHROME)
        model.rod([(0.12, 0, 0.65), (-0.02, 0, 0.59), (0.12, 0, 0.56)], 0.012, BLACK)
        model.rod([(0, 0, 0.55), (-0.1, 0.02, 0.53), (-0.125, 0.03, 0.4), (-0.12, 0.03, 0.14)], 0.014, BLACK)
        model.picture(around(0, 0.1), 0.092, (0.17, 0.35), sign("FIRE\nABC\n6 kg", INK, PAPER))
        model.disc((0, 0.02, 0.55), 0.022, WHITE)


def water_cooler(model: Model, rng: Generator, paint: Material) -> None:
    model.cushion((-0.17, 0.17), (0, 0.33), (0, 0.95), WHITE, 0.03)
    model.box((-0.12, 0.12), (0.33, 0.333), (0.58, 0.85), CHARCOAL)
    model.box((-0.12, 0.12), (0.33, 0.39), (0.55, 0.58), GREY)
    for x, tap in ((-0.055, RED), (0.055, NAVY.shaded(1.6))):
        model.box(around(x, 0.04), (0.33, 0.37), (0.74, 0.82), tap)
    ribs = [(0.14 - 0.01 * (step % 2), 0.1 + 0.05 * step) for step in range(7)]
    model.turned((0, 0.165, 0.95), [(0.04, 0), (0.05, 0.04), *ribs, (0, 0.43)], Material((0.35, 0.65, 0.98)))


def vending_machine(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.48, 0.48), (0, 0.72), (0, 1.85), paint)
    model.box((-0.2, 0.44), (0.72, 0.723), (0.48, 1.62), BLACK)
    for row in range(5):
        snacks = prints.goods("packets" if row > 1 else "bottles", row)
        model.picture((-0.18, 0.42), 0.726, (0.51 + 0.22 * row, 0.7 + 0.22 * row), snacks)
    model.picture((-0.4, 0.4), 0.726, (1.65, 1.81), sign("SNACKS", SIGNAL_RED, PAPER))
    model.box((-0.16, 0.4), (0.72, 0.73), (0.16, 0.36), BLACK)
    model.picture((-0.43, -0.25), 0.726, (1.0, 1.4), sign("1.20\n1 2 3\n4 5 6\n7 8 9", PAPER, INK))
    model.box((-0.39, -0.29), (0.72, 0.73), (0.72, 0.86), STEEL)


def coffee_machine(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.35, 0.35), (0, 0.5), (0, 0.8), CREAM)
    doors(model, (-0.34, 0.34), 0.5, (0.08, 0.78), 2, CREAM, (0.55, 0.7))
    model.box((-0.36, 0.36), (0, 0.54), (0.8, 0.83), wood(rng))
    model.box((-0.2, 0.2), (0.05, 0.3), (0.83, 1.3), BLACK)
    model.cushion((-0.21, 0.21), (0.05, 0.46), (1.1, 1.32), STEEL, 0.02)
    model.box((-0.2, 0.2), (0.3, 0.48), (0.83, 0.87), STEEL)
    model.picture((-0.15, 0.15), 0.463, (1.2, 1.29), sign("Coffee", PAPER, INK))
    model.rod([(0, 0.38, 1.1), (0, 0.38, 1.04), (0.12, 0.52, 1.04)], 0.022, CHARCOAL)
    model.turned((0.08, 0.18, 1.32), [(0.05, 0), (0.09, 0.12), (0, 0.13)], Material((0.3, 0.17, 0.1)))
    for x, z in ((0, 0.87), (0.29, 0.83), (-0.29, 0.83)):
        model.turned((x, 0.4, z), [(0.03, 0), (0.045, 0.09), (0, 0.08)], WHITE)


def wall_clock(model: Model, rng: Generator, paint: Material) -> None:
    model.disc((0, 0, 1.8), 0.2, WHITE, 0.03)
    model.ring((0, 0.025, 1.8), 0.2, 0.018, BLACK)
    for angle in np.arange(12) * math.tau / 12:
        x, z = 0.16 * math.cos(angle), 1.8 + 0.16 * math.sin(angle)
        model.box(around(x, 0.02), (0.03, 0.033), around(z, 0.026), BLACK)
    model.rod([(0.08, 0.04, 1.86), (0, 0.04, 1.8), (-0.12, 0.04, 1.89)], 0.009, BLACK)


def first_aid_kit(model: Model, rng: Generator, paint: Material) -> None:
    model.cushion((-0.2, 0.2), (0, 0.13), (1.1, 1.44), Material((0.06, 0.55, 0.27)), 0.02)
    model.picture((-0.175, 0.175), 0.133, (1.125, 1.415), prints.first_aid())
    model.rod([(-0.07, 0.07, 1.44), (-0.06, 0.07, 1.48), (0.06, 0.07, 1.48), (0.07, 0.07, 1.44)], 0.01, CHARCOAL)


def defibrillator(model: Model, rng: Generator, paint: Material) -> None:
    model.cushion((-0.2, 0.2), (0, 0.16), (1.08, 1.5), YELLOW, 0.02)
    model.picture((-0.15, 0.15), 0.163, (1.18, 1.47), prints.heart())
    model.picture((-0.18, 0.18), 0.163, (1.1, 1.17), sign("DEFIBRILLATOR", PAPER, SIGNAL_GREEN))


def noticeboard(model: Model, rng: Generator, paint: Material) -> None:
    model.picture((-0.6, 0.6), 0.015, (1.05, 1.85), prints.notices())
    frame(model, (-0.6, 0.6), (1.05, 1.85), 0.035, 0.03, wood(rng))


def wheelie_bin(model: Model, rng: Generator, paint: Material) -> None:
    model.turned((0, 0.32, 0.03), [(0, 0), (0.21, 0), (0.27, 0.88), (0.29, 0.88), (0.29, 0.92)], paint, squareness=8)
    model.cushion((-0.3, 0.3), (0.02, 0.63), (0.955, 1.01), paint.shaded(0.75), 0.025)
    model.rod([(-0.22, 0, 0.97), (0.22, 0, 0.97)], 0.018, BLACK)
    with model.at(0, 0.12, yaw=math.pi / 2):
        for side in (-0.26, 0.26):
            wheel(model, (0, side, 0.11), 0.11, 0.05)
    model.picture((-0.15, 0.15), 0.59, (0.6, 0.72), sign("RECYCLE", SIGNAL_GREEN, PAPER))


def wet_floor_sign(model: Model, rng: Generator, paint: Material) -> None:
    for yaw in (0, math.pi):
        with model.at(yaw=yaw), model.at(0, 0.17, lean=0.27):
            model.box((-0.16, 0.16), (-0.015, 0), (0.06, 0.64), YELLOW)
            model.picture((-0.15, 0.15), 0.003, (0.08, 0.56), prints.slipping())
            model.box((-0.06, 0.06), (0, 0.003), (0.585, 0.615), BLACK)
            legs(model, (-0.135, 0.135), (-0.008, -0.008), 0.06, 0.04, YELLOW)


def mop_bucket(model: Model, rng: Generator, paint: Material) -> None:
    castors(model, (-0.17, 0.17), (0.08, 0.3), 0.07)
    model.turned((0, 0.19, 0.07), [(0, 0), (0.2, 0), (0.25, 0.32), (0.23, 0.32), (0.2, 0.2)], YELLOW, 0.72, 5)
    model.box((0.03, 0.23), (0.07, 0.31), (0.36, 0.56), CHARCOAL)
    model.rod([(0.2, 0.19, 0.55), (0.3, 0.19, 0.85)], 0.014, CHARCOAL)
    model.rod([(-0.1, 0.19, 0.4), (-0.2, 0.04, 1.45)], 0.014, NAVY)
    for angle in np.arange(9) * math.tau / 9:
        model.rod([(-0.11, 0.18, 0.56), (-0.1 + 0.1 * math.cos(angle), 0.2 + 0.1 * math.sin(angle), 0.33)], 0.02, CREAM)


def coat_stand(model: Model, rng: Generator, paint: Material) -> None:
    timber = wood(rng).shaded(0.7)
    model.rod([(0, 0, 0.2), (0, 0, 1.8)], 0.022, timber)
    for quarter in range(4):
        with model.at(yaw=quarter * math.pi / 2 + 0.3):
            model.rod([(0, 0, 0.35), (0.26, 0, 0.01)], 0.018, timber)
            model.rod([(0, 0, 1.55), (0.16, 0, 1.62), (0.21, 0, 1.76)], 0.013, timber)
    coat = cloth(rng)
    model.turned((0.14, 0.08, 0.75), [(0.19, 0), (0.17, 0.6), (0.13, 0.76), (0.03, 0.87)], coat, 0.5)
    for side in (-1, 1):
        model.rod([(0.14 + side * 0.12, 0.1, 1.48), (0.14 + side * 0.21, 0.13, 0.95)], 0.045, coat.shaded(0.8))
    model.turned((-0.19, -0.03, 1.7), [(0.15, 0), (0.085, 0.02), (0.075, 0.11), (0, 0.12)], CHARCOAL)


def bench(model: Model, rng: Generator, paint: Material) -> None:
    timber = wood(rng)
    legs(model, (-0.62, 0.62), (0.05, 0.42), 0.42, 0.05, BLACK)
    for x in (-0.62, 0.62):
        model.box(around(x, 0.05), (0, 0.04), (0.4, 0.84), BLACK)
    for step in range(3):
        model.box((-0.75, 0.75), around(0.12 + 0.14 * step, 0.12), (0.42, 0.455), timber)
        model.box((-0.75, 0.75), (0.04, 0.065), around(0.57 + 0.115 * step, 0.09), timber)


def chair(model: Model, rng: Generator, paint: Material) -> None:
    for x in (-0.2, 0.2):
        model.rod([(x, 0, 0), (x, 0.06, 0.44), (x, 0.02, 0.8)], 0.013, CHARCOAL)
        model.rod([(x, 0.46, 0), (x, 0.41, 0.44)], 0.013, CHARCOAL)
    model.cushion((-0.23, 0.23), (0.04, 0.47), (0.43, 0.48), paint, 0.025)
    model.cushion((-0.23, 0.23), (0.03, 0.07), (0.57, 0.86), paint, 0.06)


def stool(model: Model, rng: Generator, paint: Material) -> None:
    model.turned((0, 0, 0.66), [(0, 0), (0.17, 0), (0.18, 0.03), (0.16, 0.06), (0, 0.065)], paint)
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    for x, y in corners[:4]:
        model.rod([(0.18 * x, 0.18 * y, 0), (0.1 * x, 0.1 * y, 0.66)], 0.015, CHARCOAL)
    model.rod([(0.15 * x, 0.15 * y, 0.24) for x, y in corners], 0.01, CHARCOAL)


def lockers(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.62, 0.62), (0, 0.45), (0, 1.82), CHARCOAL)
    for x, z in product(np.linspace(-0.46, 0.46, 4), (0.1, 0.96)):
        model.box(around(x, 0.29), (0.02, 0.47), (z, z + 0.84), paint)
        model.box(around(x - 0.1, 0.03), (0.47, 0.485), (z + 0.34, z + 0.46), STEEL)
        for vent in (0.66, 0.7, 0.74):
            model.box(around(x, 0.17), (0.47, 0.473), around(z + vent, 0.016), BLACK)
    for x in (-0.625, 0.625):
        model.box(around(x, 0.01), (0, 0.46), (0, 1.83), paint)


def backpack(model: Model, rng: Generator, paint: Material) -> None:
    canvas = Material(paint.colour, "fabric", 0.4)
    model.cushion((-0.17, 0.17), (0.04, 0.25), (0, 0.49), canvas, 0.1)
    model.cushion((-0.125, 0.125), (0.2, 0.31), (0.04, 0.26), canvas.shaded(0.8), 0.04)
    model.rod([(-0.1, 0.31, 0.21), (0.1, 0.31, 0.21)], 0.006, BLACK)
    model.rod([(-0.05, 0.12, 0.48), (-0.03, 0.12, 0.55), (0.03, 0.12, 0.55), (0.05, 0.12, 0.48)], 0.009, BLACK)
    for side in (-1, 1):
        model.rod([(side * 0.08, 0.06, 0.44), (side * 0.21, 0.03, 0.3), (side * 0.17, 0.08, 0.05)], 0.018, BLACK)
        model.rod([(side * 0.13, 0.24, 0.27), (side * 0.11, 0.235, 0.4), (0, 0.22, 0.46)], 0.005, BLACK)


def suitcase(model: Model, rng: Generator, paint: Material) -> None:
    castors(model, (-0.16, 0.16), (0.05, 0.21), 0.06)
    model.cushion((-0.22, 0.22), (0, 0.26), (0.06, 0.7), paint, 0.05)
    for x in np.linspace(-0.14, 0.14, 5):
        model.box(around(x, 0.018), (0.26, 0.267), (0.13, 0.63), paint.shaded(0.7))
    model.rod([(-0.09, 0.04, 0.7), (-0.09, 0.04, 1.03), (0.09, 0.04, 1.03), (0.09, 0.04, 0.7)], 0.012, CHARCOAL)


def cardboard_box(model: Model, rng: Generator, paint: Material) -> None:
    carton(model, rng, (-0.3, 0.3), (0, 0.45), (0, 0.42))
    model.picture((-0.05, 0.24), 0.455, (0.08, 0.17), sign("FRAGILE", SIGNAL_RED, (194, 148, 97)))
    if rng.random() < 0.5:
        carton(model, rng, (-0.24, 0.18), (0.03, 0.38), (0.425, 0.72))


def fan(model: Model, rng: Generator, paint: Material) -> None:
    model.turned((0, 0, 0), [(0.2, 0), (0.19, 0.03), (0.025, 0.06), (0.018, 1.0)], CHARCOAL)
    model.disc((0, -0.1, 1.05), 0.055, CHARCOAL, 0.2)
    model.ring((0, 0.07, 1.05), 0.23, 0.011, CHARCOAL)
    for angle in np.arange(16) * math.tau / 16:
        model.rod([(0, 0.11, 1.05), (0.23 * math.cos(angle), 0.07, 1.05 + 0.23 * math.sin(angle))], 0.003, CHARCOAL)
    for angle in np.arange(3) * math.tau / 3:
        model.disc((0.115 * math.cos(angle), 0.05, 1.05 + 0.115 * math.sin(angle)), 0.085, Material((0.4, 0.6, 0.8)))


def radiator(model: Model, rng: Generator, paint: Material) -> None:
    for x in np.linspace(-0.45, 0.45, 13):
        model.box(around(x, 0.048), (0.03, 0.14), (0.16, 0.76), WHITE)
    model.box((-0.45, 0.45), (0.02, 0.04), (0.2, 0.72), GREY.shaded(0.7))
    for z in (0.2, 0.72):
        model.rod([(-0.5, 0.09, z), (0.56, 0.09, z)], 0.022, WHITE)
    model.rod([(0.55, 0.09, 0), (0.55, 0.09, 0.72)], 0.012, CHROME)
    model.rod([(0.55, 0.09, 0.72), (0.55, 0.09, 0.82)], 0.028, CREAM)


def stepladder(model: Model, rng: Generator, paint: Material) -> None:
    for side in (-1, 1):
        model.rod([(side * 0.26, 0.8, 0), (side * 0.18, 0.4, 1.55), (side * 0.26, 0, 0)], 0.024, CHROME)
    for share in np.linspace(0.17, 0.83, 5):
        model.box(around(0, 0.52 - 0.16 * share), around(0.8 - 0.4 * share, 0.1), around(1.55 * share, 0.035), GREY)
    model.box((-0.22, 0.22), (0.31, 0.49), (1.52, 1.58), CHARCOAL)


def fire_exit(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.48, 0.48), (0, 0.04), (0, 2.05), Material((0.45, 0.5, 0.52)))
    frame(model, (-0.48, 0.48), (0.07, 2.05), 0.07, 0.05, CHARCOAL)
    model.rod([(-0.4, 0.04, 1.0), (-0.4, 0.1, 1.0), (0.4, 0.1, 1.0), (0.4, 0.04, 1.0)], 0.022, RED)
    model.picture((-0.28, 0.28), 0.043, (1.3, 1.6), sign("FIRE EXIT\nPush bar", PAPER, SIGNAL_GREEN))
    model.picture((-0.26, 0.26), 0.03, (2.16, 2.38), sign("EXIT", PAPER, SIGNAL_GREEN))
