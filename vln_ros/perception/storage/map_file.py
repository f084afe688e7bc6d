"""The map file: a PLY that Gaussian-splat viewers open (docs/formats.md has the layout).

Viewers are the constraint. Some take every `property` line for the vertices', some read 10 kB of header at most, and
some refuse any byte after the vertices. So the region table can be neither a second element, a comment nor a tail: its
bytes are dealt out over a few more properties of the vertices.
"""

from __future__ import annotations

import os
import re
import zlib
from pathlib import Path
from typing import BinaryIO

import numpy as np
from safetensors import SafetensorError

from vln_ros.core.errors import VlnError, first_line
from vln_ros.core.files import rewriting
from vln_ros.core.geometry import Array
from vln_ros.perception.gaussians.primitives import Gaussians
from vln_ros.perception.storage.map_table import SavedMap, pack_table, unpack_table

_VERSION = 2
_BACKUPS = 5
_MAX_HEADER_BYTES = 1 << 22
_TYPES = {"float": np.dtype("<f4"), "int": np.dtype("<i4")}
_SH_DEGREE_0 = 0.28209479177387814
# The attributes that viewers hold just as we do. For the rest a logarithm would lose bits, so ours are stored too.
_SHARED_NAMES = {"means": ["x", "y", "z"], "quats": ["rot_0", "rot_1", "rot_2", "rot_3"]}
# Any other attribute is a running statistic or an anchor, which starts blank if an older file lacks it.
_REQUIRED = {
    *_SHARED_NAMES,
    "scales",
    "opacities",
    "colours",
    "codes",
    "regions",
    "geometric",
    "semantic",
    "appearance",
}


def save_map(path: Path, saved: SavedMap, backups: int = _BACKUPS) -> None:
    """Write a map. Earlier files at `home.ply` stay as `home~1.ply` and so on, the newest `backups` of them.

    If that fails or is killed, the earlier file stays whole at `path`.
    """
    if not len(saved.gaussians):
        raise VlnError(f"{path}: not written, because the map is empty")
    table = pack_table(saved)
    vertices = _vertices(saved.gaussians, table)
    body, kinds = vertices.view(np.uint8).data, {dtype: kind for kind, dtype in _TYPES.items()}
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"comment vln_ros map version {_VERSION}",
        f"comment vln_ros table_bytes {len(table)} crc32 {zlib.crc32(body)}",
        f"element vertex {len(vertices)}",
        *(f"property {kinds[vertices.dtype[name]]} {name}" for name in vertices.dtype.names or ()),
        "end_header",
    ]
    try:
        with rewriting(path, backups) as file:
            file.writelines(["".join(f"{line}\n" for line in header).encode(), body])
    except OSError as error:
        raise VlnError(f"{path}: cannot write the map: {error.strerror}") from None


def load_map(path: Path) -> SavedMap:
    """Exactly what `save_map` was given."""
    try:
        with path.open("rb") as file:
            vertices, table_bytes = _read(file)
        words = [vertices[name] for name in vertices.dtype.names or () if name.startswith("vln_table_")]
        return unpack_table(_gaussians(vertices), np.column_stack(words).tobytes()[:table_bytes])
    except OSError as error:
        raise VlnError(f"{path}: {error.strerror}") from None
    except VlnError as error:
        raise VlnError(f"{path}: {error}") from None
    except (KeyError, ValueError, SafetensorError) as error:
        raise VlnError(f"{path}: the map is damaged: {first_line(error)}") from None


def _names(attribute: str, array: Array) -> list[str]:
    ours = [f"vln_{attribute}"] if array.ndim == 1 else [f"vln_{attribute}_{i}" for i in range(array.shape[1])]
    return _SHARED_NAMES.get(attribute, ours)


def _vertices(gaussians: Gaussians, table: bytes) -> Array:
    """The file's rows. The properties of "3D Gaussian Splatting" come first, in its order."""
    count = len(gaussians)
    words = np.frombuffer(table + bytes(-len(table) % (4 * count)), _TYPES["int"]).reshape(count, -1)
    standard = "x y z nx ny nz f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3"
    columns: dict[str, Array] = dict.fromkeys(standard.split(), np.zeros(count, np.float32))
    for attribute, array in (vars(gaussians) | {"table": words}).items():
        columns.update(zip(_names(attribute, array), np.atleast_2d(array.T), strict=True))
    opacities = np.clip(gaussians.opacities, 1e-6, 1 - 1e-6)
    columns["opacity"] = np.log(opacities / (1 - opacities))
    for axis in range(3):
        columns[f"f_dc_{axis}"] = (gaussians.colours[:, axis] - 0.5) / _SH_DEGREE_0
        columns[f"scale_{axis}"] = np.log(np.maximum(gaussians.scales[:, axis], 1e-9))
    row = [(name, _TYPES["float" if column.dtype.kind == "f" else "int"]) for name, column in columns.items()]
    return np.asarray(np.rec.fromarrays(list(columns.values()), np.dtype(row)))


def _read(file: BinaryIO) -> tuple[Array, int]:
    """The vertices, and the length of the table in them."""
    file_bytes = os.fstat(file.fileno()).st_size  # Not the path's, which a save may since have given to a newer map.
    start, end, _ = file.read(_MAX_HEADER_BYTES).partition(b"end_header")
    header = start.decode("latin-1")
    if not header.startswith("ply"):
        raise VlnError("not a PLY file" if header else "the file is empty")
    if not end and len(start) == file_bytes:
        raise VlnError("the map is truncated: its header does not end")
    _check_version(header)
    sizes = re.search(r"^comment vln_ros table_bytes (\d+) crc32 (\d+)\nelement vertex (\d+)$", header, re.MULTILINE)
    if not sizes:
        raise VlnError("the map is damaged: its header does not give its size")
    table_bytes, checksum, count = map(int, sizes.groups())
    row = np.dtype([(name, _TYPES[kind]) for kind, name in re.findall(r"^property (\w+) (\w+)$", header, re.MULTILINE)])
    expected = file.seek(len(start + end) + 1) + count * row.itemsize
    if file_bytes != expected:
        sizes_differ = f"it has {file_bytes:,} bytes where its header promises {expected:,}"
        raise VlnError(f"the map is truncated, or another program has rewritten it: {sizes_differ}")
    body = file.read()
    if zlib.crc32(body) != checksum:
        raise VlnError("the map is damaged: its checksum does not match")
    return np.frombuffer(body, row), table_bytes


def _check_version(header: str) -> None:
    version = re.search(r"^comment vln_ros map version (\d+)$", header, re.MULTILINE)
    if not version:
        raise VlnError("this PLY is not a vln_ros map, and has no semantics or uncertainty; `vln map` makes one")
    if int(version[1]) > _VERSION:
        raise VlnError(f"the map has format version {version[1]}, and this release reads up to {_VERSION}; upgrade")


def _gaussians(vertices: Array) -> Gaussians:
    gaussians = Gaussians.blank(len(vertices))
    for attribute, array in vars(gaussians).items():
        for name, column in zip(_names(attribute, array), np.atleast_2d(array.T), strict=True):
            if attribute in _REQUIRED or name in (vertices.dtype.names or ()):
                column[:] = vertices[name]
    return gaussians
