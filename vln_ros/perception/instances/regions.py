"""The table of region embeddings, which each Gaussian points into."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from vln_ros.core.geometry import Array, unit
from vln_ros.perception.instances.keyframes import Keyframe

BEST_VIEWS = 3
"""So many are kept of a region, and given of an instance."""

SAME_PLACE_M = 0.5
"""Views from within this distance of each other show the same."""

MIN_GAUSSIANS = 4
"""Fewer than this of a region are strays."""

_SAME_REGION_OVERLAP = 0.4  # Intersection over union, of the Gaussians in view.
_SMALL_PART, _UNLIKE = 0.15, 0.2  # Of a segment's Gaussians, and the cosine of their `contrasts`.
_LEAST_KEPT = 3 * MIN_GAUSSIANS  # Fewer are more often a crumb at an edge than a thing.
_MAX_SUPPORT = 6.0  # Bounded, so that new views can still change a region's meaning.
_OUTDATING_SUPPORT = 2.0  # So much looking in one instruction replaces what earlier ones saw.


@dataclass(frozen=True, eq=False)
class Segments:
    """The S segments of one frame.

    Attributes:
        embeddings: [S, D].
        weights: [S] from 0 to 1, how good a view of each this is.
        facing: [S, 3] unit directions from each to the camera.
    """

    embeddings: Array
    weights: Array
    facing: Array


VIEW_COLUMNS = "last_seen", "views", "view_qualities"
STORED_COLUMNS = "ids", "embeddings", "support", "facing", *VIEW_COLUMNS
_COLUMNS = *STORED_COLUMNS, "recent", "recent_support"


@dataclass(eq=False)
class RegionTable:
    """What each region looks like, averaged over the views of it. Its shape and place are those of its Gaussians.

    Attributes:
        encoder: The model that made the embeddings.
        ids: [R] int32, rising.
        embeddings: [R, D] float32 means of unit vectors.
        support: [R] float32 summed weights of the views.
        facing: [R, 3] float32 mean direction in which it was seen from, which tells the two sides of a wall apart.
        keyframes: By id, those that the views and the Gaussians are anchored to.
        last_seen: [R] int32 the last keyframe that showed each; -1 if that is not known.
        views, view_qualities: [R, BEST_VIEWS] the keyframes that showed each best, or -1; and how well, from 0 to 1.
        recent, recent_support: The embeddings and the support of the views since `renew` alone. They are not saved.
        first_recent: The id of the first keyframe since `renew`.
    """

    encoder: str
    ids: Array
    embeddings: Array
    support: Array
    facing: Array
    keyframes: dict[int, Keyframe] = field(default_factory=dict)
    last_seen: Array = field(init=False)
    views: Array = field(init=False)
    view_qualities: Array = field(init=False)
    recent: Array = field(init=False)
    recent_support: Array = field(init=False)
    first_recent: int = field(init=False)

    def __post_init__(self) -> None:
        self.last_seen = np.full(len(self.ids), -1, np.int32)
        self.views = np.full((len(self.ids), BEST_VIEWS), -1, np.int32)
        self.view_qualities = np.zeros(self.views.shape, np.float32)
        self.renew()

    @classmethod
    def empty(cls, encoder: str) -> RegionTable:
        no_rows = [np.zeros(shape, np.float32) for shape in [(0, 0), 0, (0, 3)]]
        return cls(encoder, np.zeros(0, np.int32), *no_rows)

    def renew(self) -> None:
        """Count all views so far as memory. The building may have changed since."""
        self.recent, self.recent_support = np.zeros_like(self.embeddings), np.zeros_like(self.support)
        self.first_recent = self.next_keyframe

    @property
    def next_keyframe(self) -> int:
        return next(reversed(self.keyframes), -1) + 1

    def eyes(self, keyframes: Array) -> Array:
        """[..., 3] where the camera stood at each of some keyframes; NaN for -1."""
        known = self.keyframes
        eyes = [known[key].camera_to_world[:3, 3] if key >= 0 else (np.nan,) * 3 for key in keyframes.ravel().tolist()]
        return np.array(eyes).reshape(*keyframes.shape, 3)

    def rows(self, ids: Array) -> Array:
        """The row of each id, or -1."""
        lookup = np.full(max(self.ids.max(initial=0), ids.max(initial=0)) + 2, -1)
        lookup[self.ids] = np.arange(len(self.ids))
        return lookup[ids]

    def keep(self, kept: Array) -> None:
        """Drop all but the rows of an [R] mask."""
        for name in _COLUMNS:
            setattr(self, name, getattr(self, name)[kept])

    def fuse(self, keyframe: Keyframe, segments: Segments, seen_as: Array, known_as: Array) -> tuple[Array, Array]:
        """Take in a keyframe and its segments.

        Every region in view learns from the segments that cover it. A segment that coincides with a region is that
        region; any other founds a new one, which starts from what was known of the place.

        Args:
            seen_as: [N] the segment on which each Gaussian in view falls.
            known_as: [N] the region that each belongs to so far, or -1.

        Returns:
            [S] the region id of each segment, and an [N] mask of the Gaussians that should move to their segment's.
        """
        rows = self.rows(known_as)
        known = rows >= 0
        moves = ~known
        # A poor view does not redraw the borders that a good one drew.
        moves[known] = segments.weights[seen_as[known]] > 0.5 * np.minimum(self.support[rows[known]], 1)
        if not len(self.ids):
            self.embeddings = np.zeros((0, segments.embeddings.shape[1]), np.float32)
            self.renew()
        newest = self.next_keyframe
        self.keyframes[newest] = keyframe

        in_view, column = np.unique(rows[known], return_inverse=True)
        overlap = np.zeros((len(segments.weights), len(in_view)), np.float32)
        np.add.at(overlap, (seen_as[known], column), 1)
        of_segment = overlap / np.maximum(np.bincount(seen_as, minlength=len(overlap)), 1)[:, None]
        of_region = overlap / overlap.sum(axis=0)
        union = overlap.sum(axis=0) + overlap.sum(axis=1, keepdims=True) - overlap
        segment, match = np.nonzero(overlap > _SAME_REGION_OVERLAP * union)
        ids = np.full(len(overlap), -1, np.int32)
        ids[segment] = self.ids[in_view[match]]
        # A thing on a wall often falls into the wall's segment, and would lose all that is known of it.
        both = contrasts(np.vstack([segments.embeddings, self.embeddings[in_view]]), self.embeddings)
        seen, held = np.split(both, [len(overlap)])
        is_swallowed = (overlap >= _LEAST_KEPT) & (of_region > 0.5) & (of_segment < _SMALL_PART)
        is_swallowed &= seen @ held.T < _UNLIKE
        moves[known] &= ~is_swallowed[seen_as[known], column]

        # A view of a large whole says little about one small part of it, and the other way round.
        shared = np.sqrt(of_segment * of_region)
        learned, is_new = (shared * of_region).T, ids < 0
        inherited, founded = (shared * of_segment)[is_new], len(self.ids) + np.arange(is_new.sum())
        ids[is_new] = self._append(len(founded))
        for means, weights, views in (
            ((self.embeddings, self.facing), self.support, (segments.embeddings, segments.facing)),
            ((self.recent,), self.recent_support, (segments.embeddings,)),
        ):
            before = weights[in_view]
            for mean, view in zip(means, views, strict=True):
                old = mean[in_view]
                mean[in_view], weights[in_view] = _blend(old, before, learned, view, segments.weights)
                mean[founded], weights[founded] = _blend(view[is_new], segments.weights[is_new], inherited, old, before)
        outdated = in_view[self.recent_support[in_view] >= _OUTDATING_SUPPORT]
        self.embeddings[outdated] = self.recent[outdated]
        is_old = np.isin(np.arange(len(self.ids)), outdated)[:, None] & (self.views < self.first_recent)
        self.views[is_old], self.view_qualities[is_old] = -1, 0
        self._offer_view(
            newest, np.append(in_view, founded), np.append(learned @ segments.weights, segments.weights[is_new])
        )
        return ids, moves

    def _offer_view(self, keyframe: int, rows: Array, qualities: Array) -> None:
        """Keep a view that beats the one held from the same place, or from a new place the worst one held."""
        held = self.view_qualities[rows]
        gaps_m = np.linalg.norm(self.eyes(self.views[rows]) - self.eyes(np.array(keyframe)), axis=-1)
        slots = np.where(gaps_m < SAME_PLACE_M, -1, held).argmin(axis=1)
        better = qualities > held[np.arange(len(rows)), slots]
        self.views[rows[better], slots[better]] = keyframe
        self.view_qualities[rows[better], slots[better]] = qualities[better]

    def _append(self, count: int) -> Array:
        """The ids of so many new, blank rows."""
        first = self.ids.max(initial=-1) + 1
        for name in _COLUMNS:
            column = getattr(self, name)
            blank = np.full((count, *column.shape[1:]), -1 if name in ("last_seen", "views") else 0, column.dtype)
            setattr(self, name, np.concatenate([column, blank]))
        ids = (first + np.arange(count)).astype(np.int32)
        self.ids[len(self.ids) - count :] = ids
        return ids


def _blend(values: Array, weights: Array, shares: Array, others: Array, their_weights: Array) -> tuple[Array, Array]:
    """Average [A, B] shares of B other rows into each of A rows."""
    taken = shares * their_weights
    total = weights + taken.sum(axis=1)
    mean = (values * weights[:, None] + taken @ others) / np.maximum(total, 1e-9)[:, None]
    return mean.astype(np.float32), np.minimum(total, _MAX_SUPPORT).astype(np.float32)


def contrasts(embeddings: Array, every: Array) -> Array:
    """All embeddings of one building are much alike. What tells things apart is how each differs from their mean."""
    return unit(embeddings - every.sum(axis=0) / (len(every) + 1))


def semantic_codes(embeddings: Array) -> Array:
    """[S, 3] codes of [S, D] embeddings: the paper's semantic attribute, the same in every scene."""
    return embeddings @ _projection(embeddings.shape[1])


@cache
def _projection(width: int) -> Array:
    # RandomState's stream is frozen across NumPy versions, which stored maps depend on.
    return (np.random.RandomState(0).standard_normal((width, 3)) / np.sqrt(3)).astype(np.float32)
