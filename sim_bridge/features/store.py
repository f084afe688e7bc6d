"""A folder of HDF5 files that several processes fill, and that survives their being killed.

HDF5 takes one writer and does not outlive a crash. So each viewpoint is first saved as a small file of its own, and
the last process to finish joins them.
"""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from shutil import copyfile
from typing import Any

import h5py
from filelock import FileLock
from tqdm import tqdm

from sim_bridge.features.recipe import RECIPE_FILE, read_recipe
from sim_bridge.matterport.feature_files import FORMAT, Entry, FeatureFile
from sim_bridge.matterport.records import some_of
from vln_ros.core.errors import VlnError
from vln_ros.core.files import replacing

_MARKER = "views"  # Joined last, so a viewpoint that is in this file is in all.


class FeatureStore:
    """Holds `<name>.hdf5` for each name in `encoders`, which says what model made it.

    `recipe` is every setting that the results depend on. A folder made by another recipe is refused. A setting that
    came later than the folder had its default.
    """

    def __init__(self, folder: Path, encoders: Mapping[str, str], recipe: Mapping[str, Any]) -> None:
        self._folder, self._parts, self._encoders = folder, folder / "progress", encoders
        self._parts.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._parts / "lock")
        with self._lock:
            self._claim({"format": FORMAT, "files": dict(encoders), **recipe})

    def finished(self) -> set[str]:
        """The `<scan>_<viewpoint>` keys that any process has saved."""
        with self._lock:
            return self._joined() | {path.stem for path in self._parts.glob("*.hdf5")}

    def add(self, key: str, entries: Mapping[str, Entry]) -> None:
        with replacing(self._parts / f"{key}.hdf5") as partial, h5py.File(partial, "w") as part:
            for name, entry in entries.items():
                part.create_dataset(name, data=entry.data).attrs.update(entry.attributes)

    def join(self, keys: Collection[str]) -> bool:
        """If all the keys are finished, move them into the final files, and say so."""
        with self._lock:
            if not self.finished().issuperset(keys):
                return False
            parts = sorted(self._parts.glob("*.hdf5"))
            for name in sorted(self._encoders, key=lambda name: name == _MARKER) if parts else ():
                self._extend(name, parts)
            for part in parts:
                part.unlink()
            return True

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}.hdf5"

    def _joined(self) -> set[str]:
        if not all(self._path(name).exists() for name in self._encoders):
            return set()
        return set(FeatureFile(self._path(_MARKER)).keys())

    def _claim(self, recipe: dict[str, Any]) -> None:
        path = self._folder / RECIPE_FILE
        if path.exists():
            earlier = read_recipe(self._folder)
            if changed := sorted(key for key in recipe if earlier.get(key) != recipe[key]):
                raise VlnError(f"{self._folder}: was begun with other {some_of(changed)}; choose another folder")
        elif foreign := [name for name in self._encoders if self._path(name).exists()]:
            raise VlnError(f"{self._path(foreign[0])}: exists, and was not made here; choose another folder")
        else:
            with replacing(path) as partial:
                partial.write_text(json.dumps(recipe, indent=2) + "\n")

    def _extend(self, name: str, parts: list[Path]) -> None:
        with replacing(self._path(name)) as partial:
            if self._path(name).exists():
                copyfile(self._path(name), partial)
            with h5py.File(partial, "a") as whole:
                whole.attrs.update(format=FORMAT, encoder=self._encoders[name])
                for path in tqdm(parts, f"{name}.hdf5", unit="viewpoint", delay=1):
                    with h5py.File(path, "r") as part:
                        if name in part and path.stem not in whole:
                            part.copy(name, whole, path.stem)
