"""The Semantic Gaussian Map, built from any number of keyframes at a time."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Array, Pinhole
from vln_ros.core.types import PANORAMA_YAW_RAD
from vln_ros.perception.gaussians import growth, posterior, rendering
from vln_ros.perception.gaussians.evidence import Evidence
from vln_ros.perception.gaussians.optimising.exposure import NO_EXPOSURES, gains_at
from vln_ros.perception.gaussians.optimising.fitting import Fit
from vln_ros.perception.gaussians.optimising.losses import Target
from vln_ros.perception.gaussians.optimising.refining import Polisher, Progress, refine
from vln_ros.perception.gaussians.primitives import Gaussians
from vln_ros.perception.gaussians.rendering import Rendering
from vln_ros.perception.gaussians.settings import MapSettings
from vln_ros.perception.gaussians.store import GaussianStore
from vln_ros.perception.gaussians.survey import Survey
from vln_ros.perception.gaussians.tensors import VALUE_COLUMNS, GaussianTensors, dot, normals, pick, where
from vln_ros.perception.gaussians.views import Views
from vln_ros.perception.gaussians.visibility import Visibility
from vln_ros.splatting import load_rasteriser

Kind = Literal["geometric", "semantic", "appearance"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_SLACK = 1 / 10  # Of the budget. Coarsening searches the whole map, so it makes room for several keyframes.
_FULL_APPEARANCE = 80.0  # Above nearly all values in real and rendered rooms.


class GaussianMap:
    """Gaussians under a budget, with their uncertainties. The work for a frame follows what is in its view.

    Attributes:
        exposures: The table of the keyframes' exposures that `refine` found; empty before that.
    """

    def __init__(self, settings: MapSettings, device: str, seed: int, gaussians: Gaussians | None = None) -> None:
        self._settings, self._seed = settings, seed
        self._random = np.random.default_rng(seed)
        self._rasteriser = load_rasteriser(device)
        self._store = GaussianStore(Gaussians.blank() if gaussians is None else gaussians, self._rasteriser.device)
        self._polisher, self.exposures = Polisher(self._rasteriser, settings), NO_EXPOSURES

    def __len__(self) -> int:
        return len(self._store)

    @property
    def gaussians(self) -> Gaussians:
        """The Gaussians on the host, to be read. They and indices into them hold until the map next changes.

        On a CPU they are a view. From a GPU they are one copy, which is kept until then.
        """
        return self._store.gaussians

    @property
    def regions(self) -> Array:
        """[N] each Gaussian's region, which never needs a copy."""
        return self._store.regions

    def relabel(self, indices: Array, regions: Array | int) -> None:
        """Move Gaussians to other regions."""
        self.regions[indices] = regions

    def move(self, indices: Array, turns: Rotation, shifts_m: Array) -> None:
        """Turn each of some Gaussians about the world's origin, and then shift it."""
        moved, device = self.gaussians[indices], self._rasteriser.device
        moved.means[:], moved.seen_from[:] = turns.apply(moved.means) + shifts_m, turns.apply(moved.seen_from)
        moved.quats[:] = (turns * moved.rotations()).as_quat()[:, [3, 0, 1, 2]]
        self._store.update(torch.as_tensor(indices, device=device), GaussianTensors.of(moved, device))
        self._polisher.forget()  # The poses that it holds are the old ones.

    def confirmed_by(self, frame: Frame) -> tuple[Array, Array, Array]:
        """Of the C Gaussians that lie at the depth that a frame measured: [C] pixels, [C, 3] normals, [C] keyframes."""
        visibility = Visibility(Views([frame], self._rasteriser.device), self._settings)
        pairs = visibility.shown(self._store)
        pairs = pairs[where(visibility.confirmed(pairs))]
        facing = normals(pick(self._store.tensors.quats, pairs.rows)).T
        return pairs.pixels.cpu().numpy(), facing.cpu().numpy(), self._store.keyframes[pairs.rows.cpu().numpy()]

    def survey(self, frames: Sequence[Frame], keyframes: Sequence[int]) -> Survey:
        """Begin to map some keyframes, whose seeds are anchored to the ids in `keyframes`. `integrate` must follow."""
        return Survey(frames, keyframes, self._store, self._rasteriser, self._settings)

    def label(self, survey: Survey, view: int, regions: Array, codes: Array, labels: Array) -> None:
        """Give one of a survey's keyframes its meaning. Without, it leaves all codes alone, and its seeds have none.

        Args:
            regions, codes: [S] the id that each segment's seeds take, and its [S, 3] semantic code.
            labels: [H, W] each pixel's segment; -1 for none.
        """
        seen = survey.sightings[view]
        self.relabel(seen.seeds, np.append(regions, -1)[labels[seen.seed_rows, seen.seed_columns]])
        survey.label(view, codes, labels)

    def integrate(self, survey: Survey) -> None:
        """Carve, fuse, optimise and prune by all of a survey's keyframes at once, and update the uncertainties."""
        settings, store = self._settings, self._store
        rows, pairs = survey.views.distinct(survey.pairs, len(store))
        local, codes = store.tensors[rows], survey.codes()
        evidence, caution = Evidence(local, pairs, survey.visibility, self._rasteriser, settings), 1 + local.depth_views
        evidence.weigh_depth()
        if settings.fuse:
            evidence.fuse_colour()
        if codes:
            evidence.weigh_codes(pick(codes[0], pick(codes[1], pairs.pixels)))
        if settings.iterations and len(local):
            fit = Fit(local, self._rasteriser, settings.planar_depth)
            target = Target(survey.views, pick(*codes) if codes else None)
            fit.slow_down(1 / caution)  # One view must not undo many.
            for _ in range(settings.iterations):
                fit.step(target, pairs)
            fit.finish()
        if settings.estimate_uncertainty and len(local):
            local.geometric[:] = posterior.geometric_uncertainty(local, settings)
            local.semantic[:] = posterior.semantic_uncertainty(local, settings)
            evidence.weigh_appearance(int(self._random.integers(2**31)))
        store.update(rows, local)
        store.remove(torch.cat([survey.stale, pick(rows, where(~growth.worth_keeping(local, settings)))]).unique())
        self._polisher.hold(survey.frames)
        while (excess := len(self) - settings.max_gaussians) > 0:
            self._coarsen(excess + int(_SLACK * settings.max_gaussians))

    def refine(self, frames: Sequence[Frame], progress: Progress = iter) -> None:
        """Fit the whole map to all its keyframes again. `progress` wraps the sequence of steps, as tqdm does."""
        settings = self._settings
        frames = [frame.shrunk(settings.max_pixels) for frame in frames]
        order = [k for _ in range(settings.refine_passes) for k in self._random.permutation(len(frames)).tolist()]
        self.exposures = refine(self._store, frames, order, self._rasteriser, settings, progress)

    def polish(self) -> bool:
        """Spend an idle moment on fitting the map to a recent keyframe. False if none is left that needs it.

        Gaussians keep their indices and places. The map then depends on how many such moments there were.
        """
        return self._polisher.polish(self._store)

    def render(self, camera: Pinhole, camera_to_world: Array) -> Rendering:
        """As the camera would have seen it from there, if the map knows its exposures."""
        return self._render(camera, camera_to_world, gains_at(self.exposures, camera_to_world))

    def render_panorama(self, position: Array, heading_rad: float = 0.0, width: int = 512) -> Rendering:
        """An equirectangular view from a [3] point, `width` by `width // 2`, with `heading_rad` in the middle."""
        return rendering.panorama(self._render, position, heading_rad, width)

    def uncertainty_panorama(self, position: Array, width: int) -> Array:
        """`World.uncertainty_panorama` from a [3] point, in the half precision of the files that networks learn on."""
        view = self.render_panorama(position, PANORAMA_YAW_RAD, width)
        shares = np.stack([self.normalised(kind, getattr(view, kind)) for kind in KINDS])
        return np.where(view.depth_m > 0, shares, np.nan).astype(np.float16)

    def normalised(self, kind: Kind, values: Array) -> Array:
        """An uncertainty on a scale from 0 to 1 that depends on the settings alone."""
        if kind == "geometric":
            return np.clip(posterior.geometric_share(values, self._settings), 0, 1)
        if kind == "semantic":
            return np.clip(posterior.semantic_share(values, self._settings), 0, 1)
        return np.clip(values / _FULL_APPEARANCE, 0, 1)

    def value_map(self, centre: Array, radius_m: float, count: int) -> Array:
        """[<= count, 20] rows (Eq. 10) of a seeded sample of the Gaussians round a [3] point."""
        every = self._store.tensors
        offsets_m = every.means - every.means.new_tensor(centre)[:, None]
        rows = where(dot(offsets_m, offsets_m) <= radius_m**2)
        if len(rows) > count:
            chosen = np.sort(np.random.default_rng(self._seed).choice(len(rows), count, replace=False))
            rows = pick(rows, torch.as_tensor(chosen, device=rows.device))
        return pick(every.table[:VALUE_COLUMNS], rows).T.contiguous().cpu().numpy()

    def _render(self, camera: Pinhole, camera_to_world: Array, gains: Array | float = 1.0) -> Rendering:
        return rendering.render(self._store, self._rasteriser, camera, camera_to_world, gains, self._settings)

    def _coarsen(self, count: int) -> None:
        """Remove every second Gaussian where they are densest. The rest double in area, so surfaces stay closed."""
        rows = growth.crowded(self._store.tensors.means, 2 * count)
        kept = self._store.tensors[rows[1::2]]
        kept.scales *= 2**0.5
        self._store.update(rows[1::2], kept)
        self._store.thin(rows[::2])
