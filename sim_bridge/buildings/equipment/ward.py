"""Hospital equipment."""

import math

import numpy as np
from numpy.random import Generator

from sim_bridge.buildings.equipment import prints
from sim_bridge.buildings.equipment.fittings import (
    CREAM,
    GREY,
    NAVY,
    ORANGE,
    cabinet_drawers,
    castors,
    star_base,
    wheel,
)
from sim_bridge.buildings.equipment.prints import INK, PAPER, SIGNAL_BLUE, SIGNAL_GREEN, sign
from sim_bridge.house.materials import BLACK, CHARCOAL, CHROME, LINEN, STEEL, WATER, WHITE, Material
from sim_bridge.house.model import Model, around

_SCRUBS = Material((0.5, 0.74, 0.85), "fabric")


def hospital_bed(model: Model, rng: Generator, paint: Material) -> None:
    castors(model, (-0.38, 0.38), (0.25, 1.85), 0.13)
    model.box((-0.4, 0.4), (0.2, 1.9), (0.13, 0.19), GREY)
    for y in (0.5, 1.6):
        model.box((-0.12, 0.12), around(y, 0.14), (0.19, 0.45), CREAM)
    model.box((-0.46, 0.46), (0.05, 2.05), (0.45, 0.51), CREAM)
    model.cushion((-0.44, 0.44), (0.7, 2.02), (0.5, 0.66), LINEN, 0.05)
    model.cushion((-0.455, 0.455), (1.05, 2.0), (0.52, 0.69), _SCRUBS, 0.05)
    with model.at(0, 0.78, 0.52, lean=-0.6):
        model.cushion((-0.44, 0.44), (-0.82, 0), (0, 0.15), LINEN, 0.05)
        model.cushion((-0.3, 0.3), (-0.78, -0.4), (0.13, 0.26), LINEN, 0.06)
    for y, top in ((0.03, 1.05), (2.08, 0.88)):
        model.cushion((-0.46, 0.46), around(y, 0.05), (0.45, top), CREAM, 0.06)
        model.box((-0.3, 0.3), around(y, 0.056), (top - 0.28, top - 0.1), NAVY.shaded(1.6))
    for x in (-0.49, 0.49):
        model.rod([(x, 0.6, 0.5), (x, 0.6, 0.88), (x, 1.55, 0.88), (x, 1.55, 0.5)], 0.018, CHROME)
        for z in (0.66, 0.77):
            model.rod([(x, 0.6, z), (x, 1.55, z)], 0.012, CHROME)


def stretcher(model: Model, rng: Generator, paint: Material) -> None:
    for y in (0.05, 0.55):
        for side in (-1, 1):
            wheel(model, (side * 0.7, y, 0.08), 0.08, 0.04)
            model.rod([(side * 0.7, y, 0.12), (-side * 0.55, y, 0.68)], 0.02, CHROME)
        model.rod([(-1.0, y, 0.69), (1.0, y, 0.69)], 0.02, CHROME)
        model.rod([(-0.35, y, 0.7), (-0.35, y, 0.93), (0.35, y, 0.93), (0.35, y, 0.7)], 0.014, CHROME)
    model.cushion((-0.95, 0.35), (0.04, 0.56), (0.7, 0.8), ORANGE, 0.04)
    with model.at(0.33, 0.3, 0.7, yaw=math.pi / 2, lean=-0.45):
        model.cushion((-0.26, 0.26), (-0.68, 0), (0, 0.1), ORANGE, 0.04)
    for x in (-0.6, 0):
        model.box(around(x, 0.05), (0.035, 0.565), (0.7, 0.805), BLACK)


def wheelchair(model: Model, rng: Generator, paint: Material) -> None:
    with model.at(yaw=0.5):
        for y in (-0.29, 0.29):
            model.ring((0, y, 0.31), 0.29, 0.02, BLACK)
            model.ring((0, y * 1.1, 0.31), 0.25, 0.009, CHROME)
            for angle in np.arange(6) * math.pi / 6:
                x, z = 0.28 * math.cos(angle), 0.28 * math.sin(angle)
                model.rod([(x, y, 0.31 + z), (-x, y, 0.31 - z)], 0.004, CHROME)
            side = y * 0.82
            wheel(model, (0.45, side, 0.08), 0.08, 0.03)
            model.rod([(-0.18, side, 0.93), (-0.05, side, 0.93), (0, side, 0.3), (0.45, side, 0.2)], 0.014, CHROME)
            model.rod([(0, side, 0.47), (0.45, side, 0.47), (0.6, side, 0.12)], 0.014, CHROME)
            model.rod([(0.36, side, 0.47), (0.36, side, 0.7)], 0.012, CHROME)
            model.box((-0.02, 0.38), around(side, 0.06), (0.69, 0.725), BLACK)
            model.box((0.56, 0.72), around(side * 0.6, 0.18), (0.1, 0.12), BLACK)
        model.box((0, 0.44), (-0.23, 0.23), (0.47, 0.52), CHARCOAL)
        model.box((-0.05, -0.02), (-0.23, 0.23), (0.55, 0.9), CHARCOAL)


def drip_stand(model: Model, rng: Generator, paint: Material) -> None:
    star_base(model, 0.27, CHROME)
    model.rod([(0, 0, 0.08), (0, 0, 1.85)], 0.014, CHROME)
    model.rod([(-0.16, 0, 1.88), (-0.13, 0, 1.83), (0.13, 0, 1.83), (0.16, 0, 1.88)], 0.008, CHROME)
    for x in (-0.13, 0.13):
        model.cushion(around(x, 0.14), around(0, 0.05), (1.55, 1.81), WATER, 0.03)
        model.picture(around(x, 0.09), 0.027, (1.64, 1.73), sign("NaCl\n0.9%", SIGNAL_BLUE, PAPER))
        model.rod([(x, 0, 1.55), (x, 0.02, 1.25), (1.5 * x, 0.04, 0.85), (0.03, 0.05, 1.05)], 0.005, GREY)
    model.box((-0.08, 0.08), (0, 0.1), (1.02, 1.22), CREAM)
    model.picture((-0.06, 0.06), 0.103, (1.13, 1.2), sign("125", PAPER, SIGNAL_BLUE))


def patient_monitor(model: Model, rng: Generator, paint: Material) -> None:
    star_base(model, 0.27, GREY)
    model.rod([(0, 0, 0.08), (0, 0, 1.05)], 0.022, CHROME)
    model.box((-0.14, 0.14), (0, 0.16), (0.7, 0.82), GREY)
    model.cushion((-0.23, 0.23), (-0.08, 0.09), (1.03, 1.41), CREAM, 0.03)
    model.picture((-0.19, 0.19), 0.093, (1.1, 1.38), prints.vital_signs())
    model.rod([(0.22, 0.04, 1.12), (0.28, 0.08, 0.85), (0.2, 0.1, 0.62), (0.1, 0.1, 0.8)], 0.007, CHARCOAL)


def medicine_trolley(model: Model, rng: Generator, paint: Material) -> None:
    castors(model, (-0.28, 0.28), (0.06, 0.44), 0.12)
    model.box((-0.34, 0.34), (0, 0.5), (0.12, 0.92), CREAM)
    cabinet_drawers(model, (-0.3, 0.3), 0.5, (0.16, 0.89), 5, paint)
    model.box((-0.345, 0.345), (0.04, 0.46), (0.18, 0.88), paint)
    model.cushion((-0.37, 0.37), (-0.01, 0.53), (0.92, 0.96), WHITE, 0.02)
    model.rod([(0.36, 0.08, 0.9), (0.46, 0.08, 0.95), (0.46, 0.42, 0.95), (0.36, 0.42, 0.9)], 0.014, CHROME)
    model.box((0.05, 0.3), (0.2, 0.4), (0.96, 1.16), WHITE)
    model.picture((0.07, 0.28), 0.403, (0.98, 1.14), sign("Rx\nMEDS", SIGNAL_GREEN, PAPER))
    for x in (-0.26, -0.17, -0.08):
        model.rod([(x, 0.38, 0.96), (x, 0.38, 1.07)], 0.03, Material((0.7, 0.38, 0.1)))
        model.rod([(x, 0.38, 1.07), (x, 0.38, 1.1)], 0.028, WHITE)


def oxygen_cylinder(model: Model, rng: Generator, paint: Material) -> None:
    model.turned((0, 0, 0), [(0, 0), (0.1, 0), (0.1, 0.72)], Material((0.15, 0.45, 0.28)))
    model.turned((0, 0, 0.72), [(0.1, 0), (0.095, 0.07), (0.06, 0.14), (0.025, 0.17), (0, 0.17)], WHITE)
    model.rod([(0, 0, 0.88), (0, 0, 1.0), (0.1, 0, 1.0)], 0.018, CHROME)
    model.disc((-0.04, 0.02, 1.0), 0.04, CHARCOAL, 0.015)
    model.disc((-0.04, 0.02, 1.0), 0.032, WHITE, 0.02)
    model.picture(around(0, 0.13), 0.102, (0.42, 0.6), sign("O2\nOXYGEN", INK, PAPER))


def walking_frame(model: Model, rng: Generator, paint: Material) -> None:
    for x in (-0.27, 0.27):
        model.rod([(x, 0, 0), (x * 0.9, 0.1, 0.86), (x * 0.9, 0.36, 0.86), (x, 0.48, 0)], 0.015, CHROME)
        model.rod([(x * 0.9, 0.14, 0.86), (x * 0.9, 0.32, 0.86)], 0.024, BLACK)
        model.rod([(x * 0.95, 0.05, 0.42), (x * 0.95, 0.42, 0.42)], 0.012, CHROME)
        for y in (0, 0.48):
            model.rod([(x, y, 0), (x, y, 0.06)], 0.024, BLACK)
    for y, z in ((0.38, 0.74), (0.41, 0.5)):
        model.rod([(-0.25, y, z), (0.25, y, z)], 0.014, CHROME)


def privacy_screen(model: Model, rng: Generator, paint: Material) -> None:
    along = np.linspace(0.02, 0.53, 22)
    for x, y, yaw in ((-0.79, 0.25, -0.35), (-0.275, 0.06, 0), (0.275, 0.06, 0.35)):
        with model.at(x, y, yaw=yaw):
            model.rod([(0, 0, 0), (0, 0, 1.7), (0.55, 0, 1.7), (0.55, 0, 0)], 0.014, CHROME)
            hem = np.column_stack([along, 0.02 * np.sin(60 * along), np.full_like(along, 0.3)])
            model.sheet(np.stack([hem, hem + np.array([0, 0, 1.37])]), _SCRUBS)
            castors(model, (0, 0.55), (-0.08, 0.08), 0.06)


def scales(model: Model, rng: Generator, paint: Material) -> None:
    model.cushion((-0.2, 0.2), (0, 0.52), (0, 0.09), WHITE, 0.02)
    model.box((-0.16, 0.16), (0.14, 0.49), (0.09, 0.097), BLACK)
    model.box((-0.035, 0.035), (0.03, 0.09), (0.09, 1.1), GREY)
    model.disc((0, 0.02, 1.2), 0.17, CHROME, 0.08)
    model.disc((0, 0.02, 1.2), 0.15, WHITE, 0.085)
    model.picture(around(0, 0.2), 0.107, (1.11, 1.29), sign("40 60 80\n20    100\nkg", INK, PAPER))
    model.rod([(0, 0.115, 1.19), (0.03, 0.115, 1.32)], 0.006, ORANGE)


def hand_sanitiser(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.12, 0.12), (0, 0.01), (0.95, 1.5), NAVY.shaded(1.5))
    model.picture((-0.115, 0.115), 0.013, (1.35, 1.49), sign("Sanitise\nhands", PAPER, SIGNAL_BLUE))
    model.cushion((-0.07, 0.07), (0, 0.11), (1.08, 1.33), WHITE, 0.03)
    model.box((-0.025, 0.025), (0.11, 0.113), (1.19, 1.28), WATER)
    model.box((-0.05, 0.05), (0.1, 0.125), (1.09, 1.15), GREY)
    model.box((-0.07, 0.07), (0, 0.11), (0.96, 0.975), STEEL)


def waiting_seats(model: Model, rng: Generator, paint: Material) -> None:
    model.box((-0.8, 0.8), (0.22, 0.28), (0.34, 0.4), CHARCOAL)
    for x in (-0.65, 0.65):
        model.rod([(x, 0.02, 0), (x, 0.25, 0.36), (x, 0.5, 0)], 0.022, CHROME)
    for x in (-0.54, 0, 0.54):
        model.cushion(around(x, 0.48), (0.07, 0.52), (0.4, 0.46), paint, 0.03)
        model.cushion(around(x, 0.48), (0.02, 0.08), (0.47, 0.86), paint, 0.06)
