"""The first half of mapping some keyframes: what they show of the map, what they contradict, and what they add."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import torch
from torch import Tensor

from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array
from vln_ros.perception.gaussians.growth import OPACITY, Lattice, width_of
from vln_ros.perception.gaussians.settings import MapSettings
from vln_ros.perception.gaussians.store import GaussianStore
from vln_ros.perception.gaussians.tensors import marked, pick, where
from vln_ros.perception.gaussians.views import Pairs, Views, boxes_of, in_blocks
from vln_ros.perception.gaussians.visibility import MARGIN_PX, Visibility
from vln_ros.splatting import Rasteriser

_COVERED_ALPHA = 0.8


@dataclass(frozen=True)
class Sightings:
    """What one keyframe shows of the map. Rows and columns are of the frame's own pixels.

    Attributes:
        indices, rows, columns: The Gaussians that lie at the measured depth, among them the seeds of earlier frames.
        gone: The Gaussians that lie in the free space before what was measured.
        seeds, seed_rows, seed_columns: The Gaussians that it adds.
    """

    indices: Array
    rows: Array
    columns: Array
    gone: Array
    seeds: Array
    seed_rows: Array
    seed_columns: Array


class Survey:
    """Projects the map into V keyframes, once, and appends their seeds to it. They count as taken in their order.

    Attributes:
        frames: Shrunk for mapping.
        pairs: The Gaussians that stay, new ones too, in each view that can show them.
        stale: Rows of those that are gone, or that finer seeds replace.
    """

    def __init__(
        self,
        frames: Sequence[Frame],
        keyframes: Sequence[int],
        store: GaussianStore,
        rasteriser: Rasteriser,
        settings: MapSettings,
    ) -> None:
        self.frames = small = [frame.shrunk(settings.max_pixels) for frame in frames]
        self._sizes = [(frame.depth_m.shape, each.depth_m.shape) for frame, each in zip(frames, small, strict=True)]
        self.views = views = Views(small, rasteriser.device)
        self.visibility, self._lattice = Visibility(views, settings), Lattice(views, settings)
        self._fuse = settings.fuse
        self._labels: dict[int, tuple[Array, Array]] = {}

        old, self._first_seed = self.visibility.shown(store), len(store)
        confirmed, gone = self.visibility.confirmed(old), self.visibility.seen_through(old)
        outdone = confirmed & self._lattice.outdoes(old, width_of(pick(store.tensors.scales, old.rows)))
        is_stale = pick(marked(old.rows, gone | outdone, len(store)), old.rows)
        self.stale, kept = pick(old.rows, where(is_stale)).unique(), old[where(~is_stale)]
        sites, new = self._sites(self._unexplained(kept, store, rasteriser))
        self._seeds = sites.cpu().numpy()
        store.append(self._lattice.seeds(sites), np.array(keyframes)[self._seeds // views.area])
        is_sighting = self.visibility.confirmed(new) & (new.views > pick(sites, new.rows) // views.area)
        new = replace(new, rows=new.rows + self._first_seed)
        self.pairs = kept.joined(new)
        if len(views) > 1:
            self.pairs = self.pairs[self.pairs.views.argsort(stable=True)]
        self._verdicts = (old, confirmed.long() - gone.long()), (new, is_sighting.long())

    @cached_property
    def sightings(self) -> list[Sightings]:
        """Of each keyframe, on the host."""
        parts = [torch.stack([pairs.views, pairs.rows, pairs.pixels, verdicts]) for pairs, verdicts in self._verdicts]
        table = torch.cat(parts, dim=1)
        if len(self.views) > 1:
            table = pick(table, table[0].argsort(stable=True))
        views, rows, pixels, verdicts = table.cpu().numpy()
        numbers, found = np.arange(len(self.views) + 1), []
        cuts, seed_cuts = np.searchsorted(views, numbers), np.searchsorted(self._seeds, numbers * self.views.area)
        for k in range(len(self.views)):
            run, seeds = slice(cuts[k], cuts[k + 1]), np.arange(seed_cuts[k], seed_cuts[k + 1])
            seen, gone = verdicts[run] > 0, verdicts[run] < 0
            sighted = rows[run][seen], *self._in_frame(k, pixels[run][seen])
            seeded = self._first_seed + seeds, *self._in_frame(k, self._seeds[seeds])
            found.append(Sightings(*sighted, rows[run][gone], *seeded))
        return found

    def label(self, view: int, codes: Array, labels: Array) -> None:
        """Note a keyframe's [S, 3] semantic codes, and the [H, W] index of each pixel's; -1 for none."""
        size = self._sizes[view][1][::-1]
        self._labels[view] = codes, cv2.resize(labels.astype(np.int32), size, interpolation=cv2.INTER_NEAREST_EXACT)

    def discard(self, rows: Array) -> None:
        """Count some more Gaussians as gone."""
        self.stale = torch.cat([self.stale, torch.as_tensor(rows, device=self.stale.device)])

    def codes(self) -> tuple[Tensor, Tensor] | None:
        """A [3, S] table of codes and [V * H * W] indices into it, if any view has labels. Code 0 stands for none."""
        if not self._labels:
            return None
        indices, table = np.zeros(self.views.shape, np.int32), np.zeros((1, 3), np.float32)
        for view, (codes, labels) in self._labels.items():
            indices[view, : labels.shape[0], : labels.shape[1]] = (labels + len(table)) * (labels >= 0)
            table = np.vstack([table, codes], dtype=np.float32)
        device = self.views.device
        return torch.as_tensor(table.T.copy(), device=device), torch.as_tensor(indices, device=device).flatten()

    def _in_frame(self, view: int, pixels: Array) -> tuple[Array, Array]:
        """The rows and columns from which some pixels of a shrunk frame took their depth."""
        places = np.divmod((pixels - view * self.views.area).astype(np.int32), self.views.width)
        rows, columns = (
            ((place + 0.5) * (whole / small)).astype(np.intp)
            for place, whole, small in zip(places, *self._sizes[view], strict=True)
        )
        return rows, columns

    def _unexplained(self, pairs: Pairs, store: GaussianStore, rasteriser: Rasteriser) -> Tensor:
        """[V * H * W] whether the map misses each pixel, or has only something behind what it measured."""
        splats = store.tensors.splats(pairs.rows, pairs.depth_m[None])
        if self._fuse:  # A faint Gaussian that this view bears out becomes opaque, and needs no second beside it.
            borne_out = OPACITY * self.visibility.confirmed(pairs)
            splats = splats._replace(opacities=torch.maximum(splats.opacities, borne_out))
        sums, alpha = (image.flatten() for image in rasteriser.render_views(splats, self.views.cameras(pairs)))
        return (alpha < _COVERED_ALPHA) | (sums > alpha * (self.views.depth_m + self.visibility.tolerance_m))

    def _sites(self, wanted: Tensor) -> tuple[Tensor, Pairs]:
        """The pixels to seed at, and those seeds in the views from their own on.

        A site gives way to an earlier view that seeds the same surface about as finely, and to a later one that sees
        through it or is much nearer.
        """
        views, lattice, visibility = self.views, self._lattice, self.visibility
        sites = lattice.sites(wanted)
        depth_m, rows = pick(views.depth_m, sites), torch.arange(len(sites), device=views.device)
        own = Pairs(sites // views.area, rows, sites, depth_m, depth_m > 0)
        if len(views) == 1:
            return sites, own
        blocks = in_blocks(pick(views.points, sites))
        pairs = views.pairs(blocks, boxes_of(blocks), len(sites), MARGIN_PX, visibility.reach_m)
        later, width_m = pairs.views - pick(own.views, pairs.rows), pick(lattice.width_m(own), pairs.rows)
        confirmed = visibility.confirmed(pairs)
        seeded = confirmed & pick(wanted, pairs.pixels) & ~lattice.outdoes(own[pairs.rows], lattice.width_m(pairs))
        undone = visibility.seen_through(pairs) | confirmed & lattice.outdoes(pairs, width_m)
        kept = ~marked(pairs.rows, (later < 0) & seeded | (later > 0) & undone, len(sites))
        pairs = pairs[where(pick(kept, pairs.rows) & (later >= 0) & visibility.unhidden(pairs))]
        return pick(sites, where(kept)), replace(pairs, rows=pick(kept.cumsum(0) - 1, pairs.rows))
