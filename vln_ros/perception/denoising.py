"""Cleaning a grainy colour image, with depth to say where the edges are.

An image-text model knows almost nothing in heavy noise. The filter is that of "Edge-Avoiding A-Trous Wavelet Transform
for fast Global Illumination Filtering".
"""

from dataclasses import replace
from itertools import product

import cv2
import numpy as np
from scipy.stats import norm

from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array
from vln_ros.encoders.geometric import surface_normals

_GRAINY = 10.0  # Less noise than this, of 255, does no harm.
_PIXELS = 320 * 240
_STRIDES = (1, 2, 4, 1, 8, 2, 4, 1)
_COLOUR_TOLERANCE = 2.0  # In deviations of the noise that is left.
_LEFT = 0.65  # Of the noise, after each pass.
_NORMAL_TOLERANCE, _OFF_PLANE_PER_M = 0.35, 0.008
_NO_READING_M = 30.0
_ANY_NEIGHBOUR = 0.02  # So that a pixel on a surface of its own is smoothed too.


def colour_noise(rgb: Array) -> float:
    """The deviation of the noise, from a filter that flat and evenly shaded parts do not pass."""
    kernel = np.outer([1, -2, 1], [1, -2, 1]).astype(np.float32) / 6
    return float(np.median(np.abs(cv2.filter2D(rgb, cv2.CV_32F, kernel))) / norm.ppf(0.75))


def denoised(frame: Frame) -> Frame:
    """The frame itself, unless it is grainy."""
    small = frame.shrunk(_PIXELS)
    if (noise := colour_noise(small.rgb)) < _GRAINY:
        return frame
    depth_m = np.where(small.depth_m > 0, small.depth_m, _NO_READING_M)
    points = small.camera.rays() * depth_m[..., None]
    image, points, normals = (
        np.ascontiguousarray(each.transpose(2, 0, 1), np.float32)
        for each in (small.rgb, points, surface_normals(points))
    )
    for done, stride in enumerate(_STRIDES):
        image = _smoothed(image, points, normals, stride, _COLOUR_TOLERANCE * noise * _LEFT**done)
    return replace(small, rgb=_unclipped(np.dstack(list(image)), small.rgb))


def _smoothed(image: Array, points: Array, normals: Array, stride: int, tolerance: float) -> Array:
    """[3, H, W] each pixel's mean with those of its eight neighbours that are like it and lie on its surface."""
    height, width = image.shape[1:]
    padded = np.pad([image, points, normals], [(0, 0), (0, 0), (stride, stride), (stride, stride)], mode="reflect")
    total, weights = np.zeros_like(image), np.zeros_like(image[0])
    for row, column in product((0, stride, 2 * stride), repeat=2):
        colours, their_points, their_normals = padded[..., row : row + height, column : column + width]
        apart = ((their_normals - normals) ** 2).sum(axis=0) / _NORMAL_TOLERANCE**2
        apart += (((their_points - points) * normals).sum(axis=0) / (_OFF_PLANE_PER_M * points[2])) ** 2
        apart /= max(np.median(apart[::4, ::4]), 1)  # Where depth is noisy too, it must not part every pixel.
        weight = np.exp(-np.minimum(apart + ((colours - image) ** 2).mean(axis=0) / tolerance**2, 60) / 2)
        weight = (weight + _ANY_NEIGHBOUR * (stride == 1)) * (1 + (row == stride)) * (1 + (column == stride))
        total += weight * colours
        weights += weight
    return total / weights


def _unclipped(means: Array, grainy: Array) -> Array:
    """Noise is cut off at black and white, which draws each mean towards grey. This undoes that."""
    medians = cv2.medianBlur(grainy, 7).astype(np.float32)
    # The side that faces grey is whole, so it tells how large the noise was.
    noise = max(float(np.quantile((grainy - medians) * np.sign(127.5 - medians), norm.cdf(1))), 1.0)
    levels = np.arange(256.0)
    low, high = -levels / noise, (255 - levels) / noise
    drawn = levels + noise * (norm.pdf(low) + low * norm.cdf(low) - norm.pdf(high) + high * norm.sf(high))
    return np.interp(means, drawn, levels).round().astype(np.uint8)
