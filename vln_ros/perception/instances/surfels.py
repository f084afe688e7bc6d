"""The regions' surfaces at an even density, and where they touch."""

import math
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from vln_ros.core.geometry import Array, unit
from vln_ros.perception.gaussians.primitives import Gaussians

_VOXEL_M = 0.1
_NEIGHBOUR_M = 1.5 * _VOXEL_M
_FLAT_RAD, _FLAT_M = 0.3, 0.03  # Neighbours in one plane differ by less than this in slope, and in level.
_OPPOSED_RAD = 2.1  # Normals this far apart are those of the two sides of a wall, or of a gap.
_STRUCTURE_M2 = 4.0  # A larger plane is a wall, a floor or a ceiling.


class Surfels:
    """One for each voxel in which a region has Gaussians, so that a close look weighs no more than a far one.

    Only a region's largest connected piece has any. A segment from afar can cover two chairs, and would tie them.

    Attributes:
        rows: [S] each one's row in the region table.
        points: [S, 3] the mean of its Gaussians.
        contacts: [C, 2] rows of the regions that touch as the parts of one thing can.
    """

    def __init__(self, gaussians: Gaussians, rows: Array) -> None:
        """`rows` is the [N] row of each Gaussian's region, or -1 to leave it out. At least one must have a row."""
        rows, points, normals, widths_m, voxels = _voxel_means(gaussians, rows)
        planes, pieces, (first, second) = _neighbourhood(rows, points, normals)
        areas_m2 = _VOXEL_M**2 * np.bincount(planes[np.unique(voxels, return_index=True)[1]], minlength=len(rows))
        is_structure = _mostly(rows, areas_m2[planes] > _STRUCTURE_M2)

        ranks, starts = np.bincount(pieces)[pieces] * len(rows) + pieces, np.flatnonzero(np.diff(rows, prepend=-1))
        kept = ranks == np.maximum.reduceat(ranks, starts)[rows]
        self.rows, self.points = rows[kept], points[kept]

        first, second = first[both := kept[first] & kept[second]], second[both]
        offsets = points.take(second, axis=0) - points.take(first, axis=0)
        ours, theirs, low, high = normals.take(first, axis=0), normals.take(second, axis=0), rows[first], rows[second]
        cosines, rise_m, fall_m = _dot(ours, theirs), _dot(ours, offsets), _dot(theirs, offsets)
        touch = np.sqrt(_dot(offsets, offsets)) < _VOXEL_M + (widths_m[first] + widths_m[second]) / 2
        # What lies in a wall or a floor, as a door or a rug does, goes on only within that plane.
        slopes = unit(np.add.reduceat(normals, starts))
        is_flush = _is_flat(cosines, rise_m, fall_m)
        is_flush &= _dot(slopes.take(low, axis=0), slopes.take(high, axis=0)) > np.cos(_FLAT_RAD)
        touch &= np.where(
            is_structure[low], is_structure[high] & is_flush, ~is_structure[high] & (cosines > np.cos(_OPPOSED_RAD))
        )
        pairs, index = np.unique((low * len(is_structure) + high)[touch], return_inverse=True)
        # A thing meets what it stands on, or against, in a concave crease.
        is_crease = _mostly(index, (rise_m - fall_m)[touch] > _FLAT_M)
        self.contacts = np.column_stack(np.divmod(pairs[~is_crease], len(is_structure)))


def _voxel_means(gaussians: Gaussians, rows: Array) -> tuple[Array, ...]:
    """Of each surfel, by rising row: that row, its point, its normal on the side that was seen, width and voxel."""
    voxels, shape = _cells(gaussians.means, _VOXEL_M)
    keys, index = np.unique(rows * shape.prod() + voxels, return_inverse=True)
    columns = map(np.ascontiguousarray, (gaussians.means, gaussians.quats, gaussians.scales, gaussians.seen_from))
    sums = _sums(index, len(keys), *columns)[np.searchsorted(keys, 0) :]
    rows, voxels = np.divmod(keys[keys >= 0], shape.prod())
    return rows, sums[:, :3] / sums[:, 7:], unit(sums[:, 3:6]), sums[:, 6] / sums[:, 7], voxels


def _cells(points: Array, cell_m: float) -> tuple[Array, Array]:
    """[N] the number of each point's cell, counting fastest along z, and the [3] shape of a grid with an empty rim."""
    cells = np.floor(points.T / cell_m).astype(np.int64, order="C")
    cells -= cells.min(axis=1, keepdims=True) - 1
    shape = cells.max(axis=1) + 2
    return (cells[0] * shape[1] + cells[1]) * shape[2] + cells[2], shape


def _neighbourhood(rows: Array, points: Array, normals: Array) -> tuple[Array, Array, Array]:
    """Of each surfel, the first of its plane and of its piece of a region; and [2, C] neighbours in two regions."""
    cells, (_, wide, high) = _cells(points, _NEIGHBOUR_M)
    order = np.argsort(cells)
    # In its own column of cells, and in each of four that touch it, a surfel's neighbours lie in one run of that order.
    steps = high * np.array([0, 1, wide - 1, wide, wide + 1])
    planes, pieces, across = _link(order, cells[order], steps, rows, points, normals)
    return planes, pieces, across.reshape(-1, 2).T


@njit(cache=True, nogil=True)
def _sums(index: Array, count: int, means: Array, quats: Array, scales: Array, seen_from: Array) -> Array:
    """[count, 8] over the Gaussians of each index: their means, normals, widths, and number."""
    sums = np.zeros((count, 8))
    for n in range(len(index)):
        # The normal is the axis of the least scale. Counting the axes from it makes that the x axis.
        a = 0 if scales[n, 0] <= min(scales[n, 1], scales[n, 2]) else 1 if scales[n, 1] <= scales[n, 2] else 2
        b, c = (a + 1) % 3, (a + 2) % 3
        w, x, y, z = quats[n, 0], quats[n, 1 + a], quats[n, 1 + b], quats[n, 1 + c]
        u, v, t = 1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)
        side, s = np.sign(u * seen_from[n, a] + v * seen_from[n, b] + t * seen_from[n, c]), index[n]
        for axis, part in ((a, u), (b, v), (c, t)):
            sums[s, axis] += means[n, axis]
            sums[s, 3 + axis] += side * part
        sums[s, 6] += max(scales[n, b], scales[n, c])
        sums[s, 7] += 1
    return sums


@njit(cache=True, nogil=True)
def _link(order: Array, cells: Array, steps: Array, rows: Array, points: Array, normals: Array) -> tuple[Array, ...]:
    planes, pieces, starts = np.arange(len(rows)), np.arange(len(rows)), np.zeros_like(steps)
    across = []
    for k, run in np.ndindex(len(order), len(steps)):
        while starts[run] < len(order) and cells[starts[run]] < cells[k] + steps[run] - 1:
            starts[run] += 1
        for m in range(max(starts[run], k + 1), len(order)):
            if cells[m] > cells[k] + steps[run] + 1:
                break
            i, j = min(order[k], order[m]), max(order[k], order[m])
            x, y, z = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1], points[j, 2] - points[i, 2]
            if x * x + y * y + z * z > _NEIGHBOUR_M**2:
                continue
            if planes[i] != planes[j]:
                ours, theirs = normals[i], normals[j]
                cosine = ours[0] * theirs[0] + ours[1] * theirs[1] + ours[2] * theirs[2]
                rise_m, fall_m = ours[0] * x + ours[1] * y + ours[2] * z, theirs[0] * x + theirs[1] * y + theirs[2] * z
                if _is_flat(cosine, rise_m, fall_m):
                    _unite(planes, i, j)
            if rows[i] != rows[j]:
                across.append(i)
                across.append(j)
            elif pieces[i] != pieces[j]:
                _unite(pieces, i, j)
    for i in range(len(rows)):
        planes[i], pieces[i] = planes[planes[i]], pieces[pieces[i]]
    return planes, pieces, np.array(across)


@register_jitable
def _unite(parents: Array, i: int, j: int) -> None:
    """Join two disjoint sets, by Rem's algorithm. A parent is never after its child."""
    while parents[i] != parents[j]:
        if parents[i] < parents[j]:
            i, j = j, i
        parent, parents[i] = parents[i], parents[j]
        i = parent


@register_jitable
def _is_flat(cosine: Any, rise_m: Any, fall_m: Any) -> Any:
    return (cosine > math.cos(_FLAT_RAD)) & (abs(rise_m) < _FLAT_M) & (abs(fall_m) < _FLAT_M)


def _mostly(groups: Array, holds: Array) -> Array:
    return np.asarray(2 * np.bincount(groups, holds) > np.bincount(groups))


def _dot(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("nc,nc->n", first, second))
