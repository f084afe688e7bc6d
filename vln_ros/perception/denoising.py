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

_GRAINY = 10.0  # Less noise than this, of 255, does no harm.
_PIXELS = 320 * 240
_STRIDES = (1, 2, 1, 4, 2, 1)
_COLOUR_TOLERANCE = 1.6  # In deviations of the noise that is left.
_LEFT = 0.6  # Of the noise, after each pass.
_DEPTH_TOLERANCE = 0.04


def colour_noise(rgb: Array) -> float:
    """The deviation of the noise, from a filter that flat and evenly shaded parts do not pass."""
    kernel = np.outer([1, -2, 1], [1, -2, 1]).astype(np.float32) / 6
    return float(np.median(np.abs(cv2.filter2D(rgb, cv2.CV_32F, kernel))) / norm.ppf(0.75))


def denoised(frame: Frame) -> Frame:
    """The frame itself, unless it is grainy."""
    small = frame.shrunk(_PIXELS)
    if (noise := colour_noise(small.rgb)) < _GRAINY:
        return frame
    image, left = small.rgb.astype(np.float32), noise
    depth = np.log(np.where(small.depth_m > 0, small.depth_m, np.float32(np.nan)))
    for stride in _STRIDES:
        image, left = _smoothed(image, depth, stride, _COLOUR_TOLERANCE * left), _LEFT * left
    return replace(small, rgb=_unclipped(image, small.rgb))


def _smoothed(image: Array, log_depth: Array, stride: int, tolerance: float) -> Array:
    height, width = log_depth.shape
    padded = np.pad(np.dstack([image, log_depth]), [(stride, stride), (stride, stride), (0, 0)], mode="reflect")
    total, weights = np.zeros_like(image), np.zeros_like(log_depth)
    for row, column in product((0, stride, 2 * stride), repeat=2):
        other = padded[row : row + height, column : column + width]
        unlike = ((other[..., :3] - image) ** 2).mean(axis=2) / tolerance**2
        unlike += np.nan_to_num((other[..., 3] - log_depth) / (stride * _DEPTH_TOLERANCE)) ** 2
        weight = np.exp(-unlike / 2) * (1 + (row == stride)) * (1 + (column == stride))
        total += weight[..., None] * other[..., :3]
        weights += weight
    return total / weights[..., None]


def _unclipped(means: Array, grainy: Array) -> Array:
    """Noise is cut off at black and white, which draws each mean towards grey. This undoes that."""
    medians = cv2.medianBlur(grainy, 7).astype(np.float32)
    # The side that faces grey is whole, so it tells how large the noise was.
    noise = max(float(np.quantile((grainy - medians) * np.sign(127.5 - medians), norm.cdf(1))), 1.0)
    levels = np.arange(256.0)
    low, high = -levels / noise, (255 - levels) / noise
    drawn = levels + noise * (norm.pdf(low) + low * norm.cdf(low) - norm.pdf(high) + high * norm.sf(high))
    return np.interp(means, drawn, levels).round().astype(np.uint8)
