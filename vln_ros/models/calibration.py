"""From what speaks for a match to the odds that it is right. `tools/fit_calibration.py` fits the weights."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from vln_ros.core.geometry import Array

WEIGHTS = Path(__file__).with_suffix(".json")

Cues = Mapping[str, Array]
"""By name, each [N] or a scalar."""


def calibrated(question: str, cues: Cues) -> Array:
    """The log-odds of a thing at the `first` look or a `second`, close-up one, of its `neighbour`, or of a `room`."""
    weights = _weights()[question]
    return np.asarray(weights["bias"] + sum(weights[name] * values for name, values in cues.items()))


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS.read_bytes()))
