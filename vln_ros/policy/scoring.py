"""How good each node is to go to next. Each score is [P], and -inf where a node is of no use or out of reach."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, Instance
from vln_ros.policy.looking import PATIENCE_M, WORTH_SEEING_M2, Views
from vln_ros.policy.routing.routes import Routes, Spot
from vln_ros.policy.settings import PolicySettings

CERTAINTY_M = 60.0
"""The drive that a certain match is worth, against a hopeless one."""

_SAME_VIEW_M, _NEW_VIEW_M = 0.75, 1.5  # From nearer than the first to an earlier stop, nothing new shows.
_VIEWING_M = 1.0, 2.4  # From these ranges a thing shows whole, and in detail.
_FAIR_SEARCH_M = 12.0  # Unseen floor this far off is worth as much as a match in hand that is as likely as not.


def frontiers(routes: Routes, views: Views, value: Array, looked: Sequence[Array], settings: PolicySettings) -> Array:
    """The logarithm of what each is worth as a place to search from, given the instruction's frontier value."""
    scores = views.worth() + value - routes.cost_m(settings.uncertainty_weight) / PATIENCE_M
    return np.where((views.total_m2 >= WORTH_SEEING_M2) & is_new(routes, looked), scores, -np.inf)


def is_new(routes: Routes, looked: Sequence[Array]) -> Array:
    """[P] whether each shows anything that does not show from some [3] points."""
    return _gaps_m(routes, looked) >= _SAME_VIEW_M


def novelty(routes: Routes, stood: Sequence[Array]) -> Array:
    """[P] from 0 to 1, how much the view from each differs from those from some [3] points."""
    return np.minimum(_gaps_m(routes, stood) / _NEW_VIEW_M, 1)


def as_relevance(scores: Array, views: Views) -> float:
    """The relevance of a match in hand that is worth as much as searching on, with these `frontiers`.

    The turns are left out. They cost only time, and a wrong arrival is worse than a slow one.
    """
    return FOUND + (PATIENCE_M * float((scores - views.worth() + views.gain()).max()) + _FAIR_SEARCH_M) / CERTAINTY_M


def viewpoints(routes: Routes, instance: Instance, beside: Spot, stood: Sequence[Array]) -> Array:
    """What each would tell of an instance, less the drive to it. A view from a new side tells most."""
    graph = routes.graph
    offsets = graph.positions[:, :2] - instance.position[:2]
    range_m = np.linalg.norm(offsets, axis=1)
    earlier = np.reshape(stood, (-1, 3))[:, :2] - instance.position[:2]
    earlier_m = np.maximum(np.linalg.norm(earlier, axis=1), 1e-6)
    likeness = (offsets @ earlier.T / np.outer(np.maximum(range_m, 1e-6), earlier_m)).clip(0) ** 4
    told = (likeness * np.minimum(_VIEWING_M[1] / earlier_m, 1) ** 2).max(axis=1, initial=0)
    is_direct = graph.distances_m(beside.node) < range_m + _SAME_VIEW_M
    shows = (range_m >= _VIEWING_M[0]) & (range_m <= _VIEWING_M[1]) & (graph.rooms == instance.room) & is_direct
    cost_m = routes.distance_m + routes.setting_off_m() + range_m / 2
    return np.where(shows & is_new(routes, stood), -told - cost_m / 2, -np.inf)


def _gaps_m(routes: Routes, points: Sequence[Array]) -> Array:
    """[P] from each node to the nearest of some [3] points."""
    return cdist(routes.graph.positions, np.reshape(points, (-1, 3))).min(axis=1, initial=np.inf)
