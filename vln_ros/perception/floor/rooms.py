"""What the walls say of a building: where its rooms end, and where the walls go on unseen."""

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import watershed

from vln_ros.core.geometry import Array
from vln_ros.perception.floor.masks import distances, grown

_NARROWING = 0.8  # A doorway is at most this share of the width of the space on each side of it.
_WIDE_M = 2.5  # Space this far from any wall is all alike, so an opening of over 4 m is no doorway.
_STRAIGHT_M, _GOES_ON_M = 1.0, 1.5
_LEAST_FLOOR_M2 = 0.5
_HIDDEN_M = 1.5  # Furniture hides about so much floor.
_DIRECTIONS = 16


def split_rooms(known: Array, floor: Array, walls: Array, cell_m: float) -> Array:
    """[H, W] a room's number for each cell. Furniture parts no rooms.

    What is not `known` joins the room that is nearest round the walls or, if it is walled in, through them. So does a
    patch with hardly any `floor`, such as the back of a worktop.
    """
    if not (inside := known & ~walls).any() or not walls.any():
        return np.zeros(known.shape, int)
    width = np.log(np.clip(distances(walls) * cell_m, cell_m, _WIDE_M))
    width[~inside] = np.log(cell_m * _NARROWING**2)
    middles = local_maxima(reconstruction(width + np.log(_NARROWING), width)) & inside
    rooms = watershed(-width, ndimage.label(middles, np.ones((3, 3)))[0], mask=inside)
    floors_m2 = np.bincount(rooms.ravel(), (floor & inside).ravel()) * cell_m**2
    rooms[(floors_m2 < min(_LEAST_FLOOR_M2, floors_m2.max()))[rooms]] = 0
    is_hidden = grown((rooms == 0) & (distances(rooms > 0) * cell_m < _HIDDEN_M)) & ~walls
    rooms = np.maximum(rooms, watershed(np.zeros(rooms.shape), rooms * is_hidden, mask=is_hidden))
    return rooms[tuple(ndimage.distance_transform_edt(rooms == 0, return_distances=False, return_indices=True))]


def extended(walls: Array, cell_m: float) -> Array:
    """[H, W] each straight stretch of wall, drawn on past both its ends."""
    cells, result = walls.astype(np.uint8), np.zeros(walls.shape, bool)
    for angle in np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS:
        straight = cv2.erode(cells, _line(angle, _STRAIGHT_M / 2 / cell_m), borderValue=(0,))
        result |= cv2.dilate(straight, _line(angle, (_STRAIGHT_M / 2 + _GOES_ON_M) / cell_m)) > 0
    return result


def _line(angle: float, half_length: float) -> Array:
    half = round(half_length)
    x, y = round(half * np.cos(angle)), round(half * np.sin(angle))
    return cv2.line(np.zeros((2 * half + 1,) * 2, np.uint8), (half - x, half - y), (half + x, half + y), (1,))
