"""From instances, which are often parts, to the whole things that a phrase may name."""

from typing import NamedTuple

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import Box

_TOUCHING_M, _LARGEST_M = 0.1, 2.2
_PART_LOG_ODDS = 1.2  # A part fits a phrase less well than the best part by no more than this.

SURROUNDINGS_M = 0.25
"""What lies this close to a thing borrows its look."""


class Proposal(NamedTuple):
    """A box, and the indices of the instances that it speaks for. The first fits best."""

    box: Box
    members: Array


def proposals(log_odds: Array, positions: Array, sizes_m: Array, most: int) -> list[Proposal]:
    """Grow each from the best instance that is left, over those that touch it and fit nearly as well.

    Args:
        log_odds: [O] how well each instance fits. No proposal starts from one of minus infinity.
        positions, sizes_m: [O, 3] of the instances.
        most: How many to make.
    """
    lows, highs = positions - sizes_m / 2, positions + sizes_m / 2
    is_free, found = np.ones(len(log_odds), bool), list[Proposal]()
    order = np.argsort(-log_odds, kind="stable")
    for seed in order[np.isfinite(log_odds[order])]:
        if len(found) == most:
            break
        if not is_free[seed]:
            continue
        low, high = lows[seed], highs[seed]
        parts = order[is_free[order] & (log_odds[order] >= log_odds[seed] - _PART_LOG_ODDS)]
        parts = parts[np.linalg.norm(positions[parts] - positions[seed], axis=1) < _LARGEST_M]
        for part in parts[np.argsort(np.linalg.norm(positions[parts] - positions[seed], axis=1), kind="stable")]:
            touches = (lows[part] <= high + _TOUCHING_M).all() and (highs[part] >= low - _TOUCHING_M).all()
            wider = np.minimum(low, lows[part]), np.maximum(high, highs[part])
            if touches and (wider[1] - wider[0]).max() <= _LARGEST_M:
                low, high = wider
        box = Box((low + high) / 2, high - low)
        members = order[(is_free & box.holds(positions, SURROUNDINGS_M))[order]]
        is_free[members] = False
        found.append(Proposal(box, members))
    return found
