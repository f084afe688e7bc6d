"""A textured mesh, rendered by casting rays. Needs no OpenGL."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sim_bridge.mesh.scenes.files import read_parts
from sim_bridge.mesh.scenes.occlusion import Occlusion
from sim_bridge.mesh.scenes.parts import Part, UpAxis
from sim_bridge.mesh.scenes.rays import Hits, load_caster
from sim_bridge.mesh.scenes.textures import Textures
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array, Pinhole, unit

_MAX_SPAN_M = 200.0
_MAX_OFFSET_M = 10_000.0  # Single precision resolves a millimetre there.
_SKY = (205, 222, 240)
_WHITE = np.full((1, 1, 3), 255, np.uint8)
_CREASE_COSINE = 0.85
_LIGHT = np.array([0.07, 0.04, 0.11], np.float32)


class Scene:
    """Matt, opaque, two-sided surfaces under a fixed light: a point has one colour from wherever it is seen.

    Attributes:
        triangles: [F, 3, 3] float32 corners, z up.
        normals: [F, 3] unit normals, by the right-hand rule.
        bounds: [2, 3] lowest and highest coordinates.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self.triangles = np.concatenate([part.vertices[part.faces] for part in parts]).astype(np.float32)
        self.bounds = np.stack([self.triangles.min(axis=(0, 1)), self.triangles.max(axis=(0, 1))]).astype(float)
        if not np.isfinite(self.bounds).all():
            raise VlnError("some vertices are not finite")
        if (span := np.ptp(self.bounds, axis=0).max()) > _MAX_SPAN_M:
            raise VlnError(f"the scene is {span:.0f} m across; the limit is {_MAX_SPAN_M:.0f} m. Is it in metres?")
        if (offset := abs(self.bounds).max()) > _MAX_OFFSET_M:
            raise VlnError(f"the scene lies {offset:.0f} m from the origin; the limit is {_MAX_OFFSET_M:.0f} m")
        areas = _area_vectors(self.triangles)
        if not areas.any():
            raise VlnError("the scene is empty: no triangle has an area")
        self.normals = unit(areas)

        images = [_WHITE if part.texture is None else part.texture for part in parts]
        distinct = {id(image): image for image in images}
        numbers = {key: number for number, key in enumerate(distinct)}
        self._textures = Textures(list(distinct.values()))
        self._texture = np.repeat([numbers[id(image)] for image in images], [len(part.faces) for part in parts])
        self._corners = np.concatenate([_corner_attributes(part) for part in parts])
        self._corners[:, 1:] -= self._corners[:, :1]
        across, along = self._corners[:, 1, :2], self._corners[:, 2, :2]
        texels = abs(across[:, 0] * along[:, 1] - across[:, 1] * along[:, 0]) * self._textures.areas[self._texture]
        self._texels_per_m = np.sqrt(texels / np.maximum(np.linalg.norm(areas, axis=1), 1e-12)).astype(np.float32)
        self._occlusion = Occlusion(self.triangles, np.linalg.norm(areas, axis=1) / 2, self.bounds)
        self._caster = load_caster(self.triangles)

    def cast(self, origins: Array, directions: Array) -> Hits:
        """The first surface along each ray. Either of the [N, 3] arguments may be a single [3]."""
        origins, directions = (np.array(a, np.float32, order="C") for a in np.broadcast_arrays(origins, directions))
        return self._caster(origins, directions)

    def shade(self, origins: Array, directions: Array, hits: Hits, pixel_m: Array | float) -> Array:
        """[N, 3] uint8 colours of what `cast` found, for pixels that are `pixel_m` wide at the hit."""
        hit = hits.face >= 0
        face = np.maximum(hits.face, 0).astype(np.int64)
        weights = np.stack([np.ones_like(hits.u), np.where(hit, hits.u, 0), np.where(hit, hits.v, 0)], axis=1)
        values = np.einsum("nk,nkc->cn", weights, self._corners.take(face, axis=0), order="C")
        normals = self.normals.take(face, axis=0)
        facing = np.einsum("...k,...k->...", normals, directions)
        # At a slant a pixel covers a long ellipse. The mean of its axes trades blur against shimmer.
        footprint = pixel_m * self._texels_per_m[face] / np.sqrt(np.maximum(abs(facing), 0.01))
        texels = self._textures.sample(self._texture[face], values[0], values[1], footprint)
        side, points = -np.sign(facing), origins + np.where(hit, hits.distance, 0)[:, None] * directions
        light = (1 + side * values[5]) * self._occlusion.light(points, side[:, None] * normals)
        rgb = np.clip(texels.T * values[2:5] * light + 0.5, 0, 255).T.astype(np.uint8, order="C")
        rgb[~hit] = _SKY
        return rgb

    def render(self, camera: Pinhole, camera_to_world: Array) -> tuple[Array, Array]:
        """[H, W, 3] uint8 colour, and [H, W] float32 depth along the optical axis: 0 where a ray hits nothing."""
        directions = camera.rays().reshape(-1, 3) @ camera_to_world[:3, :3].T.astype(np.float32)
        hits = self.cast(camera_to_world[:3, 3], directions)
        depth_m = np.where(hits.face >= 0, hits.distance, np.float32(0))
        rgb = self.shade(camera_to_world[:3, 3], directions, hits, depth_m / np.float32(camera.fx))
        return rgb.reshape(camera.height, camera.width, 3), depth_m.reshape(camera.height, camera.width)


def load_scene(path: Path, obj_up: UpAxis = "y") -> Scene:
    """Read a glTF, GLB or OBJ file in metres. `obj_up` holds for glTF too, since Habitat's scenes have z up."""
    try:
        return Scene(read_parts(path, obj_up))
    except VlnError as error:
        raise VlnError(f"{path}: {error}") from None


def _corner_attributes(part: Part) -> Array:
    """[F, 3, 6] float32: texture coordinates, colour, and the share of light that the front gains over the back."""
    normals = _corner_normals(part)
    attributes = np.zeros((len(part.faces), 3, 6), np.float32)
    if part.uv is not None:
        attributes[..., :2] = np.nan_to_num(part.uv[part.faces], posinf=0, neginf=0)
    ambient = 0.85 + 0.08 * normals[..., 2:] ** 2 + 0.07 * normals[..., :1] ** 2
    attributes[..., 2:5] = np.broadcast_to(part.colours, part.vertices.shape)[part.faces] * ambient
    attributes[..., 5] = normals @ _LIGHT
    return attributes


def _corner_normals(part: Part) -> Array:
    """[F, 3, 3] smooth over gentle curves, and flat beside a crease."""
    areas = _area_vectors(part.vertices[part.faces])
    sums = [np.bincount(part.faces.ravel(), np.repeat(component, 3), len(part.vertices)) for component in areas.T]
    smooth, flat = unit(np.stack(sums, axis=1))[part.faces], unit(areas)[:, None]
    return np.where((smooth * flat).sum(axis=-1, keepdims=True) > _CREASE_COSINE, smooth, flat)


def _area_vectors(triangles: Array) -> Array:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
