"""Modelling from boxes, turned shapes and rods."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from sim_bridge.house.materials import Material, texture
from sim_bridge.mesh.scenes.parts import Part
from vln_ros.core.geometry import Array, transform_points

Span = tuple[float, float]
Point = tuple[float, float, float]

_QUAD = np.array([[0, 1, 2], [0, 2, 3]])
# The six sides of the unit cube, four corners each, and the two axes that run along each side.
_CUBE = np.array([[int(bit) for bit in f"{int(corner):03b}"] for corner in "013246750451237602641573"])
_CUBE_AXES = np.repeat([[1, 2], [0, 2], [0, 1]], 8, axis=0)
_CUBE_FACES = (_QUAD + 4 * np.arange(6)[:, None, None]).reshape(-1, 3)
_ARC = np.linspace(0, math.pi / 2, 4)


class Model:
    """A growing list of parts. Furniture stands on z = 0, centred on x = 0, with its back at y = 0 and faces +y."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._frame = np.eye(4)

    @contextmanager
    def at(self, x: float = 0, y: float = 0, z: float = 0, yaw: float = 0, lean: float = 0) -> Iterator[None]:
        """Model in a frame that is moved, turned about z, then leant back about x."""
        outer, step = self._frame, np.eye(4)
        step[:3, :3], step[:3, 3] = Rotation.from_euler("ZX", (yaw, lean)).as_matrix(), (x, y, z)
        self._frame = outer @ step
        yield
        self._frame = outer

    def add(self, other: Model) -> None:
        self.parts += [replace(part, vertices=transform_points(self._frame, part.vertices)) for part in other.parts]

    def bounds(self) -> Array:
        """[2, 3] lowest and highest coordinates."""
        vertices = np.concatenate([part.vertices for part in self.parts])
        return np.stack([vertices.min(axis=0), vertices.max(axis=0)])

    def box(self, x: Span, y: Span, z: Span, material: Material) -> None:
        low, high = np.sort([x, y, z]).T
        vertices = low + _CUBE * (high - low)
        self._solid(vertices, _CUBE_FACES, material, np.take_along_axis(vertices, _CUBE_AXES, axis=1))

    def cushion(self, x: Span, y: Span, z: Span, material: Material, radius: float) -> None:
        """A box with round edges."""
        low, high = np.sort([x, y, z]).T
        radii = np.minimum(radius, (high - low) / 2)
        turn = np.concatenate([_ARC + quarter * math.pi / 2 for quarter in range(4)] + [_ARC[:1]])
        up = np.concatenate([_ARC[:1] - math.pi / 2, _ARC - math.pi / 2, _ARC, _ARC[-1:]])[:, None]
        sphere = _stacked(np.cos(up) * np.cos(turn), np.cos(up) * np.sin(turn), np.sin(up))
        corners = _stacked(
            np.repeat([1, -1, -1, 1, 1], 4)[:17], np.repeat([1, 1, -1, -1, 1], 4)[:17], np.repeat([-1, 1], 5)[:, None]
        )
        corners[[0, -1], :, :2] = 0
        self.sheet((low + high) / 2 + corners * ((high - low) / 2 - radii) + sphere * radii, material)

    def turned(
        self, centre: Point, profile: Sequence[Span], material: Material, stretch: float = 1, squareness: float = 2
    ) -> None:
        """A profile of (radius, height) pairs swept round z, then stretched along y. Squareness 2 is a circle."""
        angles = np.linspace(0, math.tau, 25)
        reach = (abs(np.cos(angles)) ** squareness + abs(np.sin(angles)) ** squareness) ** (-1 / squareness)
        radius, height = np.array(profile).T[..., None]
        rings = _stacked(radius * reach * np.cos(angles), radius * reach * np.sin(angles) * stretch, height)
        self.sheet(rings + centre, material)

    def disc(self, centre: Point, radius: float, material: Material, thickness: float = 0.01) -> None:
        """A disc that stands out from `centre` along +y."""
        with self.at(*centre, lean=-math.pi / 2):
            self.turned((0, 0, 0), [(0, 0), (radius, 0), (radius, thickness), (0, thickness)], material)

    def ring(self, centre: Point, radius: float, thickness: float, material: Material) -> None:
        """A torus that faces +y."""
        angles = np.linspace(0, math.tau, 9)
        with self.at(*centre, lean=-math.pi / 2):
            self.turned(
                (0, 0, 0), [(radius + thickness * math.cos(a), thickness * math.sin(a)) for a in angles], material
            )

    def rod(self, points: Sequence[Point], radius: float, material: Material) -> None:
        """A round bar through each point in turn."""
        angles = np.linspace(0, math.tau, 9)[:, None]
        for start, end in pairwise(np.array(points, float)):
            axis = (end - start) / np.linalg.norm(end - start)
            side = np.cross(axis, np.eye(3)[abs(axis).argmin()])
            rim = radius * (np.cos(angles) * side + np.sin(angles) * np.cross(axis, side)) / np.linalg.norm(side)
            self.sheet(np.stack([start + 0 * rim, start + rim, end + rim, end + 0 * rim]), material)

    def sheet(self, grid: Array, material: Material) -> None:
        """The surface through an [R, C, 3] grid of points."""
        index = np.arange(grid.shape[0] * grid.shape[1]).reshape(grid.shape[:2])
        quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)
        vertices = grid.reshape(-1, 3)
        self._solid(vertices, quads[:, _QUAD].reshape(-1, 3), material, vertices @ [[1, 0], [0, 1], [0.5, 1]])

    def picture(self, x: Span, y: float, z: Span, image: Array, brightness: float = 1.1) -> None:
        """An [H, W, 3] uint8 image that faces +y."""
        vertices = np.array([[x[1], y, z[0]], [x[0], y, z[0]], [x[0], y, z[1]], [x[1], y, z[1]]])
        uv = np.array([[0.01, 0.01], [0.99, 0.01], [0.99, 0.99], [0.01, 0.99]])
        self.parts.append(Part(transform_points(self._frame, vertices), _QUAD, np.full(3, brightness), image, uv))

    def merged(self) -> list[Part]:
        """The same triangles, as one part for each texture."""
        groups = defaultdict(list)
        for part in self.parts:
            groups[id(part.texture)].append(part)
        return [_joined(group) for group in groups.values()]

    def _solid(self, vertices: Array, faces: Array, material: Material, uv_m: Array) -> None:
        placed = transform_points(self._frame, vertices)
        image = texture(material.pattern)
        self.parts.append(Part(placed, faces, np.array(material.colour), image, uv_m / material.repeat_m))


def around(centre: float, width: float) -> Span:
    return centre - width / 2, centre + width / 2


def _stacked(x: Array, y: Array, z: Array) -> Array:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def _joined(parts: Sequence[Part]) -> Part:
    counts = [len(part.vertices) for part in parts]
    firsts = np.cumsum(counts) - counts
    return Part(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate([np.broadcast_to(part.colours, part.vertices.shape) for part in parts]),
        parts[0].texture,
        np.concatenate([part.uv for part in parts if part.uv is not None]),
    )
