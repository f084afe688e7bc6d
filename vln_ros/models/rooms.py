"""What kind of room each place is in, judging by the things round it."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp, softmax

from vln_ros.core.geometry import Array
from vln_ros.core.plans.landmarks import CORRIDORS
from vln_ros.core.types import NODE_SPACING_M, NavigationGraph
from vln_ros.models.calibration import Cues, calibrated
from vln_ros.models.evidence import Evidence, kernel
from vln_ros.models.matching import Matcher

_CELL_M, _ROOM_M = 1.0, 2.2
_ONE_USE_M2, _LEAST_SHARE = 50.0, 0.01  # A much smaller room is all of one kind. A larger one may be an open plan.
_BARE_SAY, _THROUGH_WALLS = 0.05, 0.03
_HALF_KNOWN = 0.5  # So much looking says as much of a place as the prior does.
_HEAD_START = 5.0  # So that a place of which nothing is known has the margin of a clear miss.
_TELLING_SAY = 2.0  # So much looking at things that belong in one kind of room alone is most of what they can say.


class Surroundings:
    """The instances' features, pooled in cells of the floor so that a larger map costs little more."""

    def __init__(self, matcher: Matcher, evidence: Evidence, graph: NavigationGraph) -> None:
        self.matcher, self._graph = matcher, graph
        # A bare wall could be in any room, though the model always has a favourite.
        say = evidence.say * (_BARE_SAY + evidence.fits.is_thing**2)
        keys = np.column_stack([evidence.positions[:, :2] // _CELL_M, evidence.rooms * (not graph.is_discrete)])
        cells, owners = np.unique(keys, axis=0, return_inverse=True)
        members, shape = (owners.ravel(), np.arange(len(say))), (len(cells), len(say))
        pool = sparse.csr_matrix((say, members), shape)
        self._by_cell, self._kinds = sparse.csr_matrix((evidence.say, members), shape), evidence.fits.kinds
        self.say, self._rooms = pool @ np.ones(len(say)), cells[:, 2].astype(int)
        self._centres = pool @ evidence.positions[:, :2] / np.maximum(self.say, 1e-12)[:, None]
        self.sums = matcher.logit_scale * (pool @ evidence.features)
        self.overall = matcher.logit_scale * evidence.say @ evidence.features / max(evidence.say.sum(), 1e-12)

    def telling(self, belongs: Array) -> Array:
        """[C, T] how plainly each cell's things belong in some rooms, from the [M, T] chance that each kind does."""
        return np.asarray(self._by_cell @ (self._kinds @ belongs**2) ** 2)

    def heard_at(self, points: Array, rooms: Array) -> sparse.csr_matrix:
        """[N, C] what each cell counts for at [N, 2] points in [N] rooms. Little is heard through a wall."""
        near = kernel(points, self._centres, _ROOM_M)
        if self._graph.is_discrete:
            return near.tocsr()
        near.data[rooms[near.row] != self._rooms[near.col]] *= _THROUGH_WALLS
        count = 1 + max(rooms.max(initial=0), self._rooms.max(initial=0))
        areas_m2 = NODE_SPACING_M**2 * np.bincount(self._graph.rooms, minlength=count)[rooms]
        is_one = np.exp(-((areas_m2 / _ONE_USE_M2) ** 2))
        is_one *= is_one >= _LEAST_SHARE
        members = sparse.identity(count, format="csr")
        return sparse.diags(1 - is_one) @ near + sparse.diags(is_one) @ members[rooms] @ members[self._rooms].T


class RoomEvidence:
    """For [N, 2] points in [N] `rooms`, which are as in `Instance`, and [N] whether each is in a corridor."""

    def __init__(self, surroundings: Surroundings, points: Array, rooms: Array, in_corridor: Array) -> None:
        self._surroundings, self._near = surroundings, surroundings.heard_at(points, rooms)
        self._heard, self._in_corridor = self._near @ surroundings.say, in_corridor
        self._known = self._heard / (self._heard + _HALF_KNOWN)
        self._usual_rooms = self._logits(surroundings.matcher.rooms)

    def probability(self, name: str, prior: float = 0.0) -> Array:
        """[N] that each point lies in a room of that kind. It is `prior` where nothing has been seen."""
        fit = expit(calibrated("room", self.cues(name)))
        return np.asarray(fit + (1 - fit) * (1 - self._known) * prior)

    def of_another_kind(self, name: str) -> Array:
        """[N] that each lies in the likeliest of the kinds of room that are not that one."""
        matcher = self._surroundings.matcher
        logits = np.where(matcher.kin(name).rival_rooms, self._usual_rooms, -np.inf)
        best = logits.argmax(axis=1)
        rivals = np.where(np.arange(logits.shape[1]) == best[:, None], -np.inf, self._usual_rooms)
        overall = (matcher.rooms @ self._surroundings.overall)[best]
        telling = self._telling(softmax(matcher.affinities, axis=1))[np.arange(len(best)), best]
        cues = self._cues(logits.max(axis=1), rivals, overall, telling, False)
        return np.asarray(expit(calibrated("room", cues)))

    def cues(self, name: str) -> Cues:
        """A name's lead over other kinds of room, and how much better it fits here than in the rest of the building.

        A building has one style throughout, which makes all of a home look a little like a living room. A
        corridor shows a little of every room that it leads to. One washing machine tells a laundry room, though
        it is lost in the mean of all that is stored there.
        """
        kin = self._surroundings.matcher.kin(name)
        logits, rivals = self._logits(kin.room_names), self._usual_rooms[:, kin.rival_rooms]
        own, overall = logits.max(axis=1), (kin.room_names @ self._surroundings.overall)[logits.argmax(axis=1)]
        names_a_corridor = name.casefold().rpartition(" ")[2] in CORRIDORS
        return self._cues(own, rivals, overall, self._telling(kin.belongs), names_a_corridor)

    def _cues(self, own: Array, rivals: Array, overall: Array, telling: Array, names_a_corridor: bool) -> Cues:
        return {
            "margin": self._known * (own - logsumexp(rivals, axis=1) + _HEAD_START),
            "prominence": self._known * (own - overall),
            "telling things": telling,
            "corridor": self._in_corridor * float(not names_a_corridor),
        }

    def _telling(self, belongs: Array) -> Array:
        return np.asarray(np.tanh(self._near @ self._surroundings.telling(belongs) / _TELLING_SAY))

    def _logits(self, texts: Array) -> Array:
        """[N, T] for [T, D] texts, averaged over what is round each point."""
        return np.asarray(self._near @ (self._surroundings.sums @ texts.T) / np.maximum(self._heard, 1e-12)[:, None])
