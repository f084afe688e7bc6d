"""What a set of seen objects says about a phrase, each object backed by its neighbours."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree
from scipy.special import expit

from vln_ros.core.geometry import Array
from vln_ros.core.types import Instance, Sighting
from vln_ros.models.calibration import Cues, calibrated
from vln_ros.models.matching import Fits, Matcher

_NO_EVIDENCE = -5.0  # The log-odds of something that has not been seen well enough to say.
_PRIOR_SUPPORT = 0.3  # How much looking it takes to move halfway from that.
_PROMINENCE, _USUAL_PROMINENCE, _CROWD = 0.5, 8.0, 20  # Standing out says something only among many.
_THING_M = 0.3
_GOOD_RANGE_M, _WELL_SEEN_SUPPORT = 3.0, 1.0
_FLAT_M, _OVERHEAD_M, _WALL_M, _STRUCTURE_PENALTY = 0.12, 2.0, 4.0, 4.0
_LIKE_STRUCTURE = ("rug", "carpet", "mat", "floor", "wall", "window", "ceiling", "light")


class Evidence:
    """One segment can fit any phrase by chance; a real thing has been seen well, or has neighbours that agree.

    Attributes:
        positions, sizes_m, features: [O, 3], [O, 3] and [O, D].
        rooms: [O] as in `Instance`.
        trust: [O] from 0 to 1, what semantic uncertainty leaves of the weight of each.
        say: [O] how much each counts, by how well it was seen.
        uncertainties: [O] from 0 to 1, high for what was seen little, from afar, or looked different each time.
        cues: From a phrase to what speaks for it at each.
    """

    def __init__(
        self, matcher: Matcher, objects: Sequence[Instance], uncertainty_weight: float = 0.5, floor_z: float = np.nan
    ) -> None:
        """`uncertainty_weight` is the share of its say that an object loses at full semantic uncertainty.

        With no `floor_z`, nothing is taken for floor or ceiling.
        """
        self.features = np.array([each.feature for each in objects], np.float32).reshape(-1, matcher.things.shape[1])
        self.fits = Fits(matcher, self.features)
        self.cues = cache(self._cues)
        self.positions = np.array([each.position for each in objects]).reshape(-1, 3)
        self.sizes_m = np.array([each.size_m for each in objects]).reshape(-1, 3)
        support, uncertainty = np.reshape([(each.support, each.uncertainty) for each in objects], (-1, 2)).T
        self.trust = 1 - uncertainty_weight * uncertainty
        self.say = support**0.5 * self.trust
        self._too_far = np.log(np.maximum(np.array(list(map(_range_m, objects))) / _GOOD_RANGE_M, 1))
        self.uncertainties = 1 - np.tanh(support / _WELL_SEEN_SUPPORT) * (1 - uncertainty) * np.exp(-self._too_far)
        self._is_structure = _is_structure(self.positions, self.sizes_m, floor_z)
        self.rooms = np.array([each.room for each in objects], int)
        self._neighbours = kernel(self.positions, self.positions, _THING_M)
        # What is only remembered does not back what is in sight, which may have taken its place.
        sightings, pairs = np.array([each.sighting for each in objects], int), self._neighbours
        backed, backing = sightings[pairs.row], sightings[pairs.col]
        pairs.data[(backed == Sighting.IN_SIGHT) & (backing == Sighting.REMEMBERED)] = 0

    def thing(self, phrase: str) -> Array:
        """[O] log-odds that each object is, or is part of, what the phrase names. They are calibrated for the best."""
        return calibrated("first", self.cues(phrase))

    def has_colour(self, colour: str, log_odds: Array) -> Array:
        """[O] log-odds, judged by the neighbours that are most surely the thing, given [O] log-odds of that."""
        say = self.say * expit(log_odds) ** 2 + 1e-12
        return np.asarray(self._neighbours @ (say * self.fits.has_colour(colour)) / (self._neighbours @ say))

    def _cues(self, phrase: str) -> Cues:
        is_bare = self._is_structure & (not phrase.removesuffix("s").endswith(_LIKE_STRUCTURE))
        log_odds = self.fits.log_odds(phrase)
        if len(log_odds) >= _CROWD:
            log_odds += _PROMINENCE * (self.fits.prominence(phrase) - _USUAL_PROMINENCE)
        lead = np.maximum(log_odds - _NO_EVIDENCE, 0)
        say = self.say * ~is_bare
        alone = lead * self.say / (self.say + _PRIOR_SUPPORT)
        together = self._neighbours @ (say * lead) / (self._neighbours @ say + _PRIOR_SUPPORT)
        return {
            "lead": _NO_EVIDENCE + (2 * alone + together) / 3 - _STRUCTURE_PENALTY * is_bare,
            "range": self._too_far,
        }


def _is_structure(positions: Array, sizes_m: Array, floor_z: float) -> Array:
    """[O] whether each is floor, ceiling or wall, which take on the meaning of whatever else is in the picture."""
    top_m = positions[:, 2] + sizes_m[:, 2] / 2 - floor_z
    is_ceiling = (top_m > _OVERHEAD_M) & (sizes_m[:, 2] < _FLAT_M)
    is_wall = (np.hypot(*sizes_m[:, :2].T) > _WALL_M) & (sizes_m[:, 2] > _OVERHEAD_M)
    return np.asarray((top_m < _FLAT_M) | is_ceiling | is_wall)


def _range_m(instance: Instance) -> float:
    """From the nearest of its best views; 0 if none is known."""
    position = instance.position.tolist()
    return min((math.dist(position, eye) for eye in instance.viewpoints.tolist()), default=0.0)


def kernel(points: Array, others: Array, width_m: float) -> sparse.coo_matrix:
    """[N, M] Gaussian weights between two sets of points."""
    pairs = cKDTree(points).sparse_distance_matrix(cKDTree(others), 3 * width_m, output_type="ndarray")
    weights = np.exp(-0.5 * (pairs["v"] / width_m) ** 2)
    return sparse.coo_matrix((weights, (pairs["i"], pairs["j"])), shape=(len(points), len(others)))
