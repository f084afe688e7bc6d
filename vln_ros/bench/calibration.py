"""How well a confidence tells success from failure."""

import numpy as np
from scipy.stats import rankdata

from vln_ros.core.geometry import Array

_BINS = 10


def auc(confidences: Array, successes: Array) -> float | None:
    """The chance that a success has more confidence than a failure, a tie counting half. None unless both occur.

    Args:
        confidences: [N] from 0 to 1.
        successes: [N] bool.
    """
    wins, losses = int(successes.sum()), int((~successes).sum())
    if not wins or not losses:
        return None
    return float((rankdata(confidences)[successes].sum() - wins * (wins + 1) / 2) / (wins * losses))


def calibration_error(confidences: Array, successes: Array) -> float:
    """Expected calibration error: the gap between confidence and success in ten equal bins, weighted by count."""
    bins = np.clip(confidences * _BINS, 0, _BINS - 1).astype(int)
    return float(abs(np.bincount(bins, confidences - successes)).sum() / len(confidences))
