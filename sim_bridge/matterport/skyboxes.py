"""The skybox images in a `scans` folder."""

import os
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from sim_bridge.matterport.cubemap import sample_view
from vln_ros.core.errors import VlnError
from vln_ros.core.files import replacing
from vln_ros.core.geometry import Array, Pinhole

DEPTH_UNITS_PER_M = 4000
FACE_SIZE = 512
"""The side of a face in the `_small` strips, as the field makes them."""

_TAIL_BYTES = 4096


def is_whole(path: Path) -> bool:
    """Whether a JPEG or PNG file is there, and was not cut short by a broken download. Decodes nothing."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        end_marker = b"IEND" if file.read(4) == b"\x89PNG" else b"\xff\xd9"
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return end_marker in file.read()


def read_image(path: Path, depth: bool = False) -> Array:
    """[H, W, 3] BGR, or [H, W] uint16."""
    try:
        data = np.fromfile(path, np.uint8)
    except OSError as error:
        raise VlnError(f"{path}: {error.strerror}") from None
    image = cv2.imdecode(data, cv2.IMREAD_UNCHANGED if depth else cv2.IMREAD_COLOR) if data.size else None
    if image is None:
        raise VlnError(f"{path}: not an image, or cut short")
    if depth and (image.dtype != np.uint16 or image.ndim != 2):
        raise VlnError(f"{path}: a depth image must have one 16-bit channel")
    return image


def write_image(path: Path, image: Array) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def depth_units(depth_m: Array) -> Array:
    """Metres as Matterport's uint16. What lies beyond their reach, 16.4 m, becomes no reading."""
    units = np.rint(depth_m * DEPTH_UNITS_PER_M)
    return np.where(units <= np.iinfo(np.uint16).max, units, 0).astype(np.uint16)


class Skyboxes:
    """Finds, reads and renders skyboxes, and keeps the `cache_size` last used: 8 MB each, with depth."""

    def __init__(self, root: Path, cache_size: int = 4) -> None:
        self.root = root
        self.colour = lru_cache(cache_size)(self._read_colour)
        self.ranges = lru_cache(cache_size)(self._read_ranges)

    def folder(self, scan: str) -> Path:
        return self.root / scan / "matterport_skybox_images"

    def colour_path(self, scan: str, viewpoint: str) -> Path:
        return self.folder(scan) / f"{viewpoint}_skybox_small.jpg"

    def depth_path(self, scan: str, viewpoint: str) -> Path:
        return self.folder(scan) / f"{viewpoint}_skybox_depth_small.png"

    def face_paths(self, scan: str, viewpoint: str) -> list[Path]:
        return [self.folder(scan) / f"{viewpoint}_skybox{face}_sami.jpg" for face in range(6)]

    def missing(self, scan: str, viewpoint: str, depth: bool) -> list[Path]:
        """The files that rendering this viewpoint would need and not find whole."""
        needed = self._colour_files(scan, viewpoint) + ([self.depth_path(scan, viewpoint)] if depth else [])
        return [path for path in needed if not is_whole(path)]

    def render(
        self, scan: str, viewpoint: str, camera: Pinhole, camera_to_skybox: Array, depth: bool
    ) -> tuple[Array, Array]:
        """[H, W, 3] BGR, and [H, W] uint16 depth along the optical axis (zeros unless asked for)."""
        ranges = self.ranges(scan, viewpoint) if depth else None
        return sample_view(self.colour(scan, viewpoint), ranges, camera, camera_to_skybox)

    def _colour_files(self, scan: str, viewpoint: str) -> list[Path]:
        """The strip, or failing that the six faces."""
        strip, faces = self.colour_path(scan, viewpoint), self.face_paths(scan, viewpoint)
        return [strip] if is_whole(strip) or not any(path.is_file() for path in faces) else faces

    def _read_colour(self, scan: str, viewpoint: str) -> Array:
        paths = self._colour_files(scan, viewpoint)
        if len(paths) == 1:
            return _checked_strip(read_image(paths[0]), paths[0])
        faces = [read_image(path) for path in paths]
        for face, path in zip(faces, paths, strict=True):
            if face.shape[:2] != (len(faces[0]),) * 2:
                raise VlnError(f"{path}: the six faces must be squares of one size")
        # Shrunk as for a strip, so that a view does not depend on which form the user has.
        size = min(FACE_SIZE, len(faces[0]))
        shrunk = [cv2.resize(face, (size, size), interpolation=cv2.INTER_AREA) for face in faces]
        return _checked_strip(np.hstack(shrunk), paths[0])

    def _read_ranges(self, scan: str, viewpoint: str) -> Array:
        path = self.depth_path(scan, viewpoint)
        if not path.is_file():
            raise VlnError(f"{path}: no such file; `vln prepare` makes the depth skyboxes")
        return _checked_strip(read_image(path, depth=True), path)


def _checked_strip(image: Array, path: Path) -> Array:
    height, width = image.shape[:2]
    if width != 6 * height or height < 2:
        raise VlnError(f"{path}: is {width}x{height}, but a skybox is six square faces side by side")
    return image
