"""A grid of the floor: what is free, where the walls and drops are, and how closely each part has been looked at."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from vln_ros.core.geometry import Array
from vln_ros.perception.floor.anchors import FloorAnchors
from vln_ros.perception.floor.masks import CROSS, SQUARE, distances, grown, shrunk
from vln_ros.perception.floor.tiles import TILE, Tiles
from vln_ros.perception.floor.view import FloorView
from vln_ros.perception.loops.bend import Bend

UNKNOWN, FREE, BLOCKED, DROP = 0, 1, 2, 3
_MISSING = 4  # Floor that did not show from afar. It is unknown, but never presumed.
_PRESUMED = 5  # Floor that has only been under the camera's view. It is free until anything says otherwise.
_IN_A_WINDOW = np.array([UNKNOWN, FREE, BLOCKED, DROP, UNKNOWN, FREE], np.uint8)
# Which state stays where a correction brings several together, for the last visit's and for an earlier one's.
_RANKS = np.array([[0, 5, 6, 7, 2, 1], [0, 3, 4, 7, 2, 1]])

_RIM_M = 2.0  # Round a window, so that it holds the robot whole, and ends in unseen floor.
_MIN_POINTS = 2  # One stray reading is no obstacle.
_MAX_BLIND_M = 2.5
_MIN_EDGE_M = 0.4  # A drop that is narrower where it leaves the view is a patch without readings.
_GLIMPSED_M = 4.5  # From farther off, a hole can lie between two rows of pixels.
_LAYERS = 4
_WALL_HEIGHTS_M = 1.3, 1.9  # Above most furniture, and below a door's lintel.
_LINTEL_HEIGHTS_M = 1.95, 2.35  # The wall over a door, below most ceilings.
_CLEAR_M, _DIM_M = 3.0, 6.0  # Things are made out as far as the first, and hardly at all from the second.
_BY_FURNITURE_M, _BARE_SHARE = 0.7, 0.1  # Floor that looked bare from afar is bare.


class Window(NamedTuple):
    """A rectangle of cells.

    Attributes:
        states: UNKNOWN, FREE, BLOCKED or DROP.
        edges: Whether there is a drop, or a stretch of floor that did not show from afar and may be one.
        walls: Whether something tall stands there.
        lintels: Whether there is a wall overhead, and none below.
        unseen: From 0 to 1, how much a close look could add.
    """

    states: Array
    edges: Array
    walls: Array
    lintels: Array
    unseen: Array


class FloorGrid:
    """Cell (i, j) starts at x = i * cell_m, y = j * cell_m.

    It holds a state, the height of its obstacle, 1 over the least range from which it was looked at, and 1 for a wall
    or -1 for a lintel.
    """

    def __init__(self, cell_m: float) -> None:
        self.cell_m = cell_m
        self._tiles = Tiles(_LAYERS)
        self._anchors = FloorAnchors(self._tiles, cell_m)

    def packed(self) -> tuple[Array, Array]:
        """[T, 2] the tiles' numbers, and [T, 64, 64, 4] their cells."""
        cells = np.array(list(self._tiles.values()), np.float16).reshape(-1, TILE, TILE, _LAYERS)
        return np.array(list(self._tiles), np.int64).reshape(-1, 2), cells

    def unpack(self, numbers: Array, cells: Array) -> None:
        """Fill a blank grid with what `packed` gave. Layers that it lacks start blank."""
        cells = np.pad(cells, [(0, 0)] * 3 + [(0, _LAYERS - cells.shape[-1])])
        for (i, j), tile in zip(numbers.tolist(), cells, strict=True):
            self._tiles[i, j] = tile.astype(np.float32)

    def cell(self, xy: Array) -> Array:
        """The [..., 2] cells in which points lie."""
        return np.floor(xy / self.cell_m).astype(int)

    def extent(self, xy: Array) -> tuple[Array, Array]:
        """The [2] first cell and the [2] shape of a window over all the tiles that connect to a point's, with a rim."""
        found, rim = [tuple(self.cell(xy) // TILE)], round(_RIM_M / self.cell_m)
        left = self._tiles.keys() - found
        for i, j in found:
            touching = left & set(product((i - 1, i, i + 1), (j - 1, j, j + 1)))
            found += touching
            left -= touching
        return np.min(found, axis=0) * TILE - rim, (np.ptp(found, axis=0) + 1) * TILE + 2 * rim

    def window(self, corner: Array, shape: Array) -> Window:
        state, _, nearness, wall = np.moveaxis(self._tiles.read(corner, shape), -1, 0).copy()
        edges = (state == DROP) | grown(shrunk(state == _MISSING))
        state = _IN_A_WINDOW[state.astype(int)]
        dimness = np.clip((1 / np.maximum(nearness, 1 / _DIM_M) - _CLEAR_M) / (_DIM_M - _CLEAR_M), 0, 1)
        walls = (wall > 0) & (state != FREE)
        furniture = (state == BLOCKED) & ~grown(grown(walls, CROSS), CROSS)
        by_furniture = grown(furniture, np.ones((2 * round(_BY_FURNITURE_M / self.cell_m) + 1,) * 2, np.uint8))
        # Where a close look found nothing, as outside a window, another will find nothing either.
        unseen = np.where(state == UNKNOWN, dimness > 0, np.where(by_furniture, 1, _BARE_SHARE) * dimness)
        return Window(state, edges, walls, wall < 0, np.where(state == DROP, 0, unseen))

    def drops(self) -> Array:
        """[N, 2] the centres of the cells that lie over a drop."""
        cells = [np.argwhere(tile[..., 0] == DROP) + np.multiply(key, TILE) for key, tile in self._tiles.items()]
        return (np.vstack([np.zeros((0, 2)), *cells]) + 0.5) * self.cell_m

    def roomiest(self, clearance_m: float) -> Array | None:
        """[2] the middle of the largest stretch of free floor that has a clearance all round; None if there is none."""
        if not self._tiles:
            return None
        tiles = np.array(list(self._tiles))
        corner = tiles.min(axis=0) * TILE - 1
        states = self.window(corner, (np.ptp(tiles, axis=0) + 1) * TILE + 2).states
        room_m = distances(~shrunk(grown(states == FREE)) | (states >= BLOCKED)) * self.cell_m
        parts, count = ndimage.label(room_m > clearance_m, SQUARE)
        if not count:
            return None
        largest = parts == np.bincount(parts[parts > 0]).argmax()
        return (corner + np.unravel_index((room_m * largest).argmax(), room_m.shape) + 0.5) * self.cell_m

    def is_open(self, xy: Array, margin_m: float) -> Array:
        """[N] whether each of [N, 2] points lies on floor that has been seen, with a margin of it all round."""
        if not len(xy):
            return np.zeros(0, bool)
        cells, margin = self.cell(xy), round(margin_m / self.cell_m)
        corner = cells.min(axis=0) - margin
        state = self._tiles.read(corner, (cells - corner).max(axis=0) + margin + 1)[..., 0]
        return ndimage.minimum_filter(state == FREE, 2 * margin + 1)[tuple((cells - corner).T)]

    def move(self, bend: Bend) -> None:
        """Follow the keyframes that `add` was told of."""
        self._anchors.move(bend, _RANKS)

    def add(self, view: FloorView, base: Array, clearance_m: float, anchor: tuple[int, int] | None = None) -> None:
        """Mark what a frame shows. The robot stands at the [2] point `base`, and keeps a clearance round it.

        `anchor` is the frame's keyframe, and the first of the robot's present visit. With none, the marks never move.
        """
        window = self._tiles.read(view.corner, np.array(view.centres.shape[:2]))
        state, top, nearness, wall = np.moveaxis(window, -1, 0)

        earlier, blocked = state.copy(), state == BLOCKED
        state[blocked] = np.where(view.sees_through(view.centres[blocked], top[blocked]), _PRESUMED, BLOCKED)
        tall = wall > 0  # A door that has opened, or someone who has walked on.
        centres, levels_m = view.centres[tall], np.linspace(*_WALL_HEIGHTS_M, 5)[1:-1]
        wall[tall] = ~np.all([view.sees_through(centres, np.full(len(centres), each)) for each in levels_m], axis=0)
        self._mark_drops(state, (state == FREE) & (nearness < 1 / _GLIMPSED_M), view, base, clearance_m)
        state[view.seen & (state != BLOCKED)] = FREE
        # A level camera never sees the floor at its feet, and could not set off without presuming it.
        state[view.blind & view.leads_to_floor & (view.range_m < _MAX_BLIND_M) & (state == UNKNOWN)] = _PRESUMED

        def tally(pixels: Array, values: Array | None = None) -> Array:
            hits = np.ravel_multi_index(tuple((self.cell(view.points[pixels][:, :2]) - view.corner).T), state.shape)
            return np.bincount(hits, values, state.size).reshape(state.shape)

        counts = tally(view.in_the_way)
        solid = counts >= _MIN_POINTS
        heights_m = tally(view.in_the_way, view.heights_m[view.in_the_way])
        state[solid], top[solid] = BLOCKED, heights_m[solid] / counts[solid]
        high = tally((view.heights_m > _WALL_HEIGHTS_M[0]) & (view.heights_m < _WALL_HEIGHTS_M[1])) >= _MIN_POINTS
        is_overhead = (view.heights_m > _LINTEL_HEIGHTS_M[0]) & (view.heights_m < _LINTEL_HEIGHTS_M[1])
        wall[(tally(is_overhead & view.is_upright) >= _MIN_POINTS) & (wall == 0)] = -1
        wall[high] = 1
        looked = view.seen | view.faced
        nearness[looked] = np.maximum(nearness, 1 / np.maximum(view.range_m, 1))[looked]
        if anchor:  # An obstacle that the frame has neither shown nor cleared keeps its keyframe.
            is_clear = np.where(state == UNKNOWN, looked & (wall <= 0), view.seen & (state == FREE))
            self._anchors.claim(view.corner, (state != earlier) | solid | high | is_clear, *anchor)
        self._tiles.write(view.corner, window)

    def _mark_drops(self, state: Array, is_glimpsed: Array, view: FloorView, base: Array, clearance_m: float) -> None:
        """Floor that is missing where it should show is a drop. Floor that was seen well outlasts missing readings."""
        is_unproven = np.isin(state, (UNKNOWN, _MISSING, _PRESUMED))
        # A thing that is too near for the sensor to measure hides the floor, and leaves no reading.
        is_hidden = view.unread & view.behind(state == BLOCKED)
        lacking = (view.absent | (view.unread & (is_unproven | is_glimpsed))) & ~is_hidden & (state != BLOCKED)
        drops = lacking & (view.is_near | view.is_deep)
        state[lacking & is_unproven], state[drops] = _MISSING, DROP

        from_base_m, own_m = np.linalg.norm(view.centres - base, axis=-1), clearance_m + 2 * self.cell_m
        state[view.blind & (state == _MISSING) & (from_base_m > own_m)] = DROP
        # A drop that runs out of the view may come as near as the robot's own place, by any way.
        edges, _ = ndimage.label(drops & grown(view.blind & is_unproven), SQUARE)
        if (edge := (edges > 0) & (np.bincount(edges.ravel())[edges] * self.cell_m >= _MIN_EDGE_M)).any():
            unseen = is_unproven & ~view.seen & (view.range_m <= view.range_m[edge].max())
            unseen[unseen] = (cdist(view.centres[unseen], view.centres[edge]) < from_base_m[edge] - own_m).any(axis=1)
            state[unseen] = DROP
        state[(from_base_m < clearance_m - self.cell_m) & np.isin(state, (DROP, _MISSING))] = _PRESUMED
