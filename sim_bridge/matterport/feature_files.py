"""Features in DUET's HDF5 layout: one dataset for each viewpoint, named `<scan>_<viewpoint>`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from sim_bridge.matterport.views import VIEW_COUNT
from vln_ros.core.errors import VlnError, first_line
from vln_ros.core.geometry import Array
from vln_ros.core.types import VALUE_COLUMNS

FORMAT = 1
"""The `format` attribute of the files that `vln features` writes. Other people's have none."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One viewpoint's dataset in one file."""

    data: Array
    attributes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class StoredMap:
    """A value map in half precision.

    Its positions count from the [3] `origin`, because half precision would round one that is 50 m out to 3 cm.
    """

    rows: Array
    origin: Array

    @classmethod
    def of(cls, value_map: Array, origin: Array) -> StoredMap:
        return cls(np.hstack([value_map[:, :3] - origin, value_map[:, 3:]]).astype(np.float16), origin)

    def in_world(self) -> Array:
        """[N, VALUE_COLUMNS] float32, as a `World` holds it."""
        return np.hstack([self.rows[:, :3] + self.origin, self.rows[:, 3:]]).astype(np.float32)

    def entry(self) -> Entry:
        return Entry(self.rows, {"origin": self.origin})


@dataclass(frozen=True, eq=False)
class ObjectRows:
    """The objects that a benchmark offers at one viewpoint.

    Attributes:
        directions_rad: [O, 2] Matterport's heading, and elevation.
        sizes_px: [O, 2] width and height of each one's box.
        features: [O, D] float32.
    """

    ids: tuple[str, ...]
    directions_rad: Array
    sizes_px: Array
    features: Array

    @classmethod
    def none(cls) -> ObjectRows:
        return cls((), np.empty((0, 2)), np.empty((0, 2)), np.empty((0, 0), np.float32))

    def entry(self) -> Entry:
        ids = np.array(self.ids, h5py.string_dtype())
        return Entry(self.features, {"obj_ids": ids, "directions": self.directions_rad, "sizes": self.sizes_px})


class FeatureFile:
    """A file of view features, object features, value maps or uncertainty panoramas, read one viewpoint at a time.

    Attributes:
        encoder: The model that made it; empty if the file does not say.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._file = h5py.File(path, "r", locking=False)
        except OSError as error:
            reason = f"not a readable HDF5 file: {first_line(error)}" if path.is_file() else "no such file"
            raise VlnError(f"{path}: {reason}") from None
        if self._file.attrs.get("format", FORMAT) != FORMAT:
            raise VlnError(f"{path}: has format {self._file.attrs['format']}, and this version reads format {FORMAT}")
        self.encoder = _text(self._file.attrs.get("encoder", ""))

    def keys(self) -> list[str]:
        return list(self._file)

    def columns(self) -> int:
        """Of the first dataset that has a row; 0 if none has."""
        return next((self._rows(key).shape[1] for key in self._file if self._file[key].size), 0)

    def has(self, scan: str, viewpoint: str) -> bool:
        return f"{scan}_{viewpoint}" in self._file

    def require_encoder(self, encoder: str) -> None:
        """Refuse vectors that would be compared with those of another model."""
        if self.encoder != encoder:
            made = f"was made by {self.encoder}" if self.encoder else "does not say which encoder made it"
            raise VlnError(f"{self.path}: {made}, and the agent needs features of {encoder}; see `vln features`")

    def views(self, scan: str, viewpoint: str) -> Array:
        """[36, D] float32, with every column of the file."""
        rows = self._rows(f"{scan}_{viewpoint}")
        if len(rows) != VIEW_COUNT:
            raise VlnError(f"{self.path}: {scan}_{viewpoint} has {len(rows)} rows, not one for each of the 36 views")
        return rows

    def objects(self, scan: str, viewpoint: str) -> ObjectRows:
        """A viewpoint with no dataset has no objects. SOON's files give `bboxes` in place of `sizes`."""
        key = f"{scan}_{viewpoint}"
        if key not in self._file or not self._file[key].size:
            return ObjectRows.none()
        features, about = self._rows(key), self._file[key].attrs
        try:
            corners = np.reshape(about["bboxes"], (-1, 2, 2)) if "sizes" not in about else None
            sizes = about["sizes"] if corners is None else corners[:, 1] - corners[:, 0]
            ids = tuple(map(_text, np.reshape(about["obj_ids"], len(features))))
            directions, sizes = (np.asarray(a, float).reshape(len(ids), 2) for a in (about["directions"], sizes))
        except (KeyError, ValueError):
            raise VlnError(f"{self.path}: {key} needs `obj_ids`, `directions` and `sizes` for each row") from None
        return ObjectRows(ids, directions, sizes, features)

    def value_map(self, scan: str, viewpoint: str) -> Array:
        """[N, VALUE_COLUMNS] float32, in the world frame."""
        key = f"{scan}_{viewpoint}"
        rows, origin = self._rows(key), self._file[key].attrs.get("origin")
        if rows.shape[1] != VALUE_COLUMNS or np.shape(origin) != (3,):
            raise VlnError(f"{self.path}: {key} is not a value map; `vln features` writes them to value_maps.hdf5")
        return StoredMap(rows, origin).in_world()

    def panorama(self, scan: str, viewpoint: str) -> Array:
        """[3, H, 2H] float16, as `World.uncertainty_panorama`."""
        key = f"{scan}_{viewpoint}"
        images = self._array(key)
        is_shaped = images.ndim == 3 and images.size and images.shape[:2] == (3, images.shape[2] // 2)
        if not is_shaped or (images < 0).any() or (images > 1).any():
            raise VlnError(f"{self.path}: {key} is not an uncertainty panorama, which is [3, H, 2H] from 0 to 1")
        return images.astype(np.float16)

    def _array(self, key: str) -> Array:
        try:
            return np.asarray(self._file[key], np.float32)
        except (KeyError, OSError, TypeError, ValueError) as error:
            raise VlnError(f"{self.path}: cannot read {key}: {first_line(error)}") from None

    def _rows(self, key: str) -> Array:
        rows = self._array(key)
        if rows.ndim != 2 or not np.isfinite(rows).all():
            raise VlnError(f"{self.path}: {key} is not a table of finite numbers")
        return rows


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
