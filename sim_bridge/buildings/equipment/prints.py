"""Printed and lit surfaces: signs, screens, notices and rows of goods. Each is [H, W, 3] uint8, and drawn once."""

from functools import cache
from typing import Literal

import cv2
import numpy as np

from vln_ros.core.geometry import Array

Rgb = tuple[int, int, int]
Goods = Literal["bottles", "tins", "packets"]

PAPER, INK = (250, 250, 248), (25, 25, 30)
SIGNAL_RED, SIGNAL_GREEN, SIGNAL_BLUE, SIGNAL_YELLOW = (205, 30, 30), (15, 140, 70), (25, 70, 150), (250, 210, 20)
_BRIGHT = (
    (215, 40, 35), (245, 190, 30), (40, 150, 70), (35, 95, 190), (240, 120, 25), (130, 60, 150), (235, 235, 225),
)  # fmt: skip
_FONT = cv2.FONT_HERSHEY_DUPLEX


@cache
def sign(text: str, ink: Rgb, ground: Rgb) -> Array:
    """Centred lines of text."""
    lines = text.split("\n")
    widths = [cv2.getTextSize(line, _FONT, 1, 2)[0][0] for line in lines]
    image = np.full((36 * len(lines) + 12, max(widths) + 24, 3), ground, np.uint8)
    for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
        cv2.putText(image, line, ((image.shape[1] - width) // 2, 34 + 36 * row), _FONT, 1, ink, 2, cv2.LINE_AA)
    return image


@cache
def goods(kind: Goods, variant: int) -> Array:
    """One shelf's worth, a few of each brand."""
    rng, image = np.random.default_rng(variant), np.full((80, 288, 3), (62, 60, 58), np.uint8)
    width, x = {"bottles": 20, "tins": 22, "packets": 36}[kind], 2
    while x < image.shape[1]:
        body, label = (_BRIGHT[each] for each in rng.choice(len(_BRIGHT), 2, replace=False))
        top = int(rng.integers(5, 20))
        for _ in range(rng.integers(2, 5)):
            right, middle = x + width - 4, x + width // 2 - 2
            if kind == "bottles":
                outline = [(x, 79), (x, top + 24), (middle - 3, top + 9), (middle + 3, top + 9), (right, top + 24)]
                cv2.fillPoly(image, [np.array([*outline, (right, 79)])], body, cv2.LINE_AA)
                image[top : top + 9, middle - 3 : middle + 4], image[48:66, x : right + 1] = PAPER, label
                image[top + 24 :, x + 3 : x + 5] = PAPER
            elif kind == "tins":
                for y in (22, 52):
                    image[y : y + 28, x:right], image[y + 3 : y + 25, x:right] = (190, 192, 198), body
                    cv2.circle(image, (middle, y + 14), 6, label, -1, cv2.LINE_AA)
            else:
                image[top:, x:right] = body
                cv2.putText(image, "Oats", (x + 2, top + 16), _FONT, 0.4, PAPER, 1, cv2.LINE_AA)
                cv2.ellipse(image, (middle, 58), (12, 10), 0, 0, 360, label, -1, cv2.LINE_AA)
            x += width
    return image


@cache
def desktop() -> Array:
    image = np.full((72, 120, 3), (40, 105, 190), np.uint8)
    image[10:56, 24:104], image[10:15, 24:104], image[21:52:5, 30:90], image[66:] = 245, 170, 120, 35
    image[8:56:12, 5:12] = SIGNAL_YELLOW
    return image


@cache
def vital_signs() -> Array:
    image, beat = np.full((96, 128, 3), 12, np.uint8), np.tile([0, 0, 2, 0, -3, 14, -7, 0, 3, 0], 3)
    for y, colour, reading in ((22, (60, 255, 90), "72"), (52, (70, 220, 255), "98"), (82, (255, 230, 60), "16")):
        trace = np.column_stack([3 * np.arange(len(beat)), y - beat])
        cv2.polylines(image, [trace.astype(np.int32)], False, colour, 2, cv2.LINE_AA)
        cv2.putText(image, reading, (94, y + 4), _FONT, 0.75, colour, 2, cv2.LINE_AA)
    return image


@cache
def scribbles() -> Array:
    """Notes and a chart, in marker pen."""
    image = np.full((160, 256, 3), PAPER, np.uint8)
    for row, words in enumerate(("Plan", "- budget", "- launch", "- review")):
        cv2.putText(image, words, (12, 32 + 30 * row), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 0.8, SIGNAL_BLUE, 2)
    cv2.polylines(image, [np.array([(140, 30), (140, 125), (242, 125)])], False, INK, 2)
    cv2.polylines(image, [np.array([(146, 112), (172, 84), (196, 98), (236, 42)])], False, SIGNAL_RED, 2, cv2.LINE_AA)
    return image


@cache
def notices() -> Array:
    """Sheets pinned to cork."""
    rng = np.random.default_rng(0)
    image = (rng.normal(1, 0.07, (128, 192, 1)) * (185, 135, 85)).astype(np.uint8)
    for number in range(8):
        x, y = 8 + 46 * (number % 4) + int(rng.integers(6)), 8 + 58 * (number // 4) + int(rng.integers(10))
        image[y : y + 44, x : x + 33] = (PAPER, (255, 240, 130), PAPER, (255, 190, 200), (180, 220, 250))[number % 5]
        image[y + 10 : y + 40 : 5, x + 4 : x + 28] = 110
        cv2.circle(image, (x + 16, y + 3), 3, SIGNAL_RED, -1)
    return image


@cache
def first_aid() -> Array:
    image = np.full((96, 112, 3), SIGNAL_GREEN, np.uint8)
    image[10:66, 46:66] = image[28:48, 28:84] = PAPER
    cv2.putText(image, "FIRST AID", (7, 87), _FONT, 0.64, PAPER, 2, cv2.LINE_AA)
    return image


@cache
def heart() -> Array:
    image = np.full((96, 96, 3), PAPER, np.uint8)
    for x in (35, 61):
        cv2.circle(image, (x, 26), 16, SIGNAL_RED, -1, cv2.LINE_AA)
    cv2.fillPoly(image, [np.array([(21, 35), (75, 35), (48, 66)])], SIGNAL_RED, cv2.LINE_AA)
    cv2.polylines(image, [np.array([(53, 18), (42, 36), (54, 36), (45, 54)])], False, PAPER, 3, cv2.LINE_AA)
    cv2.putText(image, "AED", (20, 91), _FONT, 0.95, SIGNAL_RED, 2, cv2.LINE_AA)
    return image


@cache
def slipping() -> Array:
    """A warning of a wet floor."""
    image = np.full((160, 96, 3), SIGNAL_YELLOW, np.uint8)
    cv2.polylines(image, [np.array([(48, 36), (10, 108), (86, 108)])], True, SIGNAL_RED, 4, cv2.LINE_AA)
    cv2.polylines(image, [np.array([(34, 78), (50, 72), (46, 88), (64, 92), (46, 88), (38, 100)])], False, INK, 4)
    cv2.circle(image, (52, 63), 5, INK, -1)
    for words, x, y in (("CAUTION", 6, 26), ("WET", 28, 130), ("FLOOR", 17, 150)):
        cv2.putText(image, words, (x, y), _FONT, 0.62, INK, 2, cv2.LINE_AA)
    return image


@cache
def servers() -> Array:
    rng, image = np.random.default_rng(0), np.full((240, 72, 3), 14, np.uint8)
    for y in range(3, 228, 15):
        image[y : y + 12, 3:69], image[y + 3 : y + 9, 8:46] = rng.integers(50, 130), 25
        image[y + 3 : y + 9, 8:46:6] = 150
        image[y + 4 : y + 7, 52:56], image[y + 4 : y + 7, 60:64] = (60, 255, 90), (70, 160, 255)
    return image
