"""Whether one thing stands to another as a clause says: beside it, opposite it, nearest to it."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from vln_ros.core.geometry import Array
from vln_ros.core.types import PLAUSIBLE, Relation, most_relevant

FITS_PROB = 0.8
"""A room or a neighbour that is this likely counts as certain."""

REACH_M = {Relation.BESIDE: 2.2, Relation.NOT_NEAR: 1.8, Relation.NEAR: 3.3, Relation.OPPOSITE: 4.5}

_SAME_THING_M = 0.3
_AS_NEAR_M = 1.0  # "The nearest" is unlikely to be this much farther than another.


def standing(relation: Relation, centres: Array, own: Array, others: Array, theirs: Array, may_be_it: bool) -> Array:
    """[O] from 0 to 1, whether each instance stands so to the neighbour.

    Args:
        centres, own: [O, 2] of the instances, and [O] the log-odds that each is the landmark.
        others, theirs: [N, 2] and [N], the same for the neighbour.
        may_be_it: Whether those are the same instances, and the neighbour is another kind of thing.
    """
    # Judged against the best sighting too, since some things never stand out from their rivals.
    fit = expit((theirs - np.clip(theirs.max() - 2, -1.5, 1)) / 0.5)
    best = most_relevant(fit)
    apart_m = cdist(centres, others[best])
    if relation in (Relation.NEAREST, Relation.FARTHEST):
        gaps_m = np.where(fit[best] >= FITS_PROB * fit.max(), apart_m, np.inf).min(axis=1)
        gaps_m *= 1 if relation is Relation.NEAREST else -1
        excess_m = np.maximum(gaps_m - gaps_m[own >= min(own.max() - 2, 0)].min(), 0)
        return fit.max() * np.exp(-((excess_m / _AS_NEAR_M) ** 2))
    near = (fit[best] * np.exp(-((apart_m / REACH_M[relation]) ** 3)) * (apart_m > _SAME_THING_M)).max(axis=1)
    if relation is Relation.NOT_NEAR:
        return 1 - near
    if may_be_it:  # One end of the neighbour is not beside its other end.
        near *= 1 - fit * expit(theirs - own)
    return np.maximum(near, PLAUSIBLE * expit(-theirs.max()))
