"""What kind of room each place is in, judging by the things round it."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp

from vln_ros.core.geometry import Array
from vln_ros.models.calibration import Cues, calibrated
from vln_ros.models.evidence import Evidence, kernel
from vln_ros.models.matching import Matcher

_CELL_M, _ROOM_M = 1.0, 2.2
_BARE_SAY, _THROUGH_WALLS = 0.05, 0.03
_HALF_KNOWN = 0.5  # So much looking says as much of a place as the prior does.
_HEAD_START = 5.0  # So that a place of which nothing is known has the margin of a clear miss.


class Surroundings:
    """The instances' features, pooled in cells of the floor so that a larger map costs little more."""

    def __init__(self, matcher: Matcher, evidence: Evidence, has_walls: bool) -> None:
        # A bare wall could be in any room, though the model always has a favourite.
        say = evidence.say * (_BARE_SAY + evidence.fits.is_thing**2)
        keys = np.column_stack([evidence.positions[:, :2] // _CELL_M, evidence.rooms * has_walls])
        cells, owners = np.unique(keys, axis=0, return_inverse=True)
        pool = sparse.csr_matrix((say, (owners.ravel(), np.arange(len(say)))), (len(cells), len(say)))
        self.matcher, self.say, self.rooms = matcher, pool @ np.ones(len(say)), cells[:, 2] if has_walls else None
        self.centres = pool @ evidence.positions[:, :2] / np.maximum(self.say, 1e-12)[:, None]
        self.sums = matcher.logit_scale * (pool @ evidence.features)
        self.overall = matcher.logit_scale * evidence.say @ evidence.features / max(evidence.say.sum(), 1e-12)


class RoomEvidence:
    """For [N, 2] points in [N] `rooms`, which are as in `Instance`. Little is heard through a wall."""

    def __init__(self, surroundings: Surroundings, points: Array, rooms: Array) -> None:
        near = kernel(points, surroundings.centres, _ROOM_M)
        if surroundings.rooms is not None:
            near.data[rooms[near.row] != surroundings.rooms[near.col]] *= _THROUGH_WALLS
        self._surroundings, self._near, self._heard = surroundings, near.tocsr(), near @ surroundings.say
        self._known = self._heard / (self._heard + _HALF_KNOWN)
        self._usual_rooms = self._logits(surroundings.matcher.rooms)

    def probability(self, name: str, prior: float = 0.0) -> Array:
        """[N] that each point lies in a room of that kind. It is `prior` where nothing has been seen."""
        fit = expit(calibrated("room", self.cues(name)))
        return np.asarray(fit + (1 - fit) * (1 - self._known) * prior)

    def cues(self, name: str) -> Cues:
        """A name's lead over other kinds of room, and how much better it fits here than in the rest of the building.

        A building has one style throughout, which makes all of a home look a little like a living room.
        """
        kin = self._surroundings.matcher.kin(name)
        logits, rivals = self._logits(kin.room_names), self._usual_rooms[:, kin.rival_rooms]
        own, overall = logits.max(axis=1), (kin.room_names @ self._surroundings.overall)[logits.argmax(axis=1)]
        return {
            "margin": self._known * (own - logsumexp(rivals, axis=1) + _HEAD_START),
            "prominence": self._known * (own - overall),
        }

    def _logits(self, texts: Array) -> Array:
        """[N, T] for [T, D] texts, averaged over what is round each point."""
        return np.asarray(self._near @ (self._surroundings.sums @ texts.T) / np.maximum(self._heard, 1e-12)[:, None])
