"""Finding out before the work, not after it, whether a result can be written."""

import os
from pathlib import Path

from vln_ros.core.errors import VlnError


def make_way_for_map(flag: str, path: Path) -> None:
    if path.suffix.lower() != ".ply" or path.is_dir():
        raise VlnError(f"{flag} {path}: expected the name of a .ply file")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise VlnError(f"{flag} {path}: cannot write in {path.parent}")


def make_folder(flag: str, path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise VlnError(f"{flag} {path}: expected a folder")
    path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise VlnError(f"{flag} {path}: cannot write there")
