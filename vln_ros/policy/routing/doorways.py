"""The doorways out of the space that the robot is in, whatever the shape of that."""

import math

import numpy as np
from scipy import ndimage

from vln_ros.core.geometry import Array, wrap_angle
from vln_ros.core.types import FloorPlan, Ground, NavigationGraph, is_floor, shortest_paths
from vln_ros.policy.counting import Origin
from vln_ros.policy.routing.corridor import CELL_M, along_the_walls
from vln_ros.policy.routing.openings import Opening

_NARROWEST_M, _WIDEST_M = 0.5, 2.5
_HOLE_M = 0.2  # A lintel that was seen from afar has gaps of twice this.
_JAMB_M = 0.2  # How far off the lintel's line its walls may be found.
_BEFORE_M = 0.6
_ASKEW_RAD = 0.35  # A short lintel shows its direction less well than the walls round it do.
_NARROW_M, _THIN_M, _PAST_A_LEAF_M = 1.7, 0.45, 1.25  # With no lintel: its width, and its wall's depth and length.
_OFF_TRAIL_M = 0.4
_SAMPLES = 12  # Along an edge, so that no cell is stepped over.


def ways_out(graph: NavigationGraph, start: Array) -> list[Opening]:
    """The doorways with lintels that are reached from a [2] point through no other, nearest first, facing away."""
    doors = _under_lintels(graph.floor_plan) if graph.floor_plan else []
    if not doors:
        return []
    ends, is_crossed = graph.positions[graph.edges, :2], np.zeros(len(graph.edges), bool)
    for door in doors:
        ahead_m, left_m = door.origin.ahead_and_left_m(ends)
        is_crossed |= ((ahead_m[:, 0] < 0) != (ahead_m[:, 1] < 0)) & (np.abs(left_m.mean(axis=1)) < door.width_m)
    from_start_m = shortest_paths(
        len(graph), graph.edges, np.where(is_crossed, np.inf, graph.edge_m), graph.nearest(start)
    )[0]
    found = []
    for door in doors:
        ahead_m, left_m = door.origin.ahead_and_left_m(graph.positions[:, :2])
        is_before = (np.abs(left_m) < door.width_m / 2 + _JAMB_M) & (np.abs(ahead_m) < 3 * _BEFORE_M)
        route_m = np.where(is_before, from_start_m + np.abs(ahead_m), np.inf)
        if np.isfinite(route_m[node := int(route_m.argmin())]):
            yaw = wrap_angle(door.yaw + math.pi * (ahead_m[node] >= 0))
            found.append(door._replace(yaw=yaw, ahead_m=float(route_m[node])))
    return sorted(found, key=lambda each: each.ahead_m)


def beyond_a_lintel(graph: NavigationGraph, start: int) -> Array:
    """[P] whether the shortest way from a node to each leads under one."""
    if graph.floor_plan is None:
        return np.zeros(len(graph), bool)
    ends = graph.positions[graph.edges, :2]
    points = ends[:, :1] + np.linspace(0, 1, _SAMPLES)[:, None] * (ends[:, 1:] - ends[:, :1])
    is_crossed = (graph.floor_plan.at(points) == Ground.SILL).any(axis=1)
    round_m = shortest_paths(len(graph), graph.edges, np.where(is_crossed, np.inf, graph.edge_m), start)[0]
    return np.asarray(round_m > graph.distances_m(start) + _BEFORE_M)


def just_passed(plan: FloorPlan, trail: Array) -> Opening | None:
    """The first doorway, lintel or none, on the last stretch that the robot has driven, as [N, 2] points."""
    walls, (dx, dy) = plan.centres(Ground.WALL), trail[-1] - trail[0]
    walls = walls[np.abs(walls - trail[-1]).max(axis=1) < 3 * _WIDEST_M]
    square = along_the_walls([walls], Origin(trail[-1], math.atan2(dy, dx), True, 0))
    for yaw in (square, square - math.pi / 2, square + math.pi / 2):
        # The trail cuts the corners that the base drove round.
        aside = _OFF_TRAIL_M * np.array([-math.sin(yaw), math.cos(yaw)])
        points = (trail[:, None] + np.outer((0, -1, 1), aside)).reshape(-1, 2)
        for point in points[is_floor(plan.at(points))]:
            if (door := _between_jambs(Origin(point, yaw, True, 0), walls)) and door.width_m <= _NARROW_M:
                (before_m, after_m), _ = door.origin.ahead_and_left_m(trail[[0, -1]])
                if before_m < 0 < after_m and _is_in_a_thin_wall(plan, door):
                    return door
    return None


def _is_in_a_thin_wall(plan: FloorPlan, door: Opening) -> bool:
    """A gap between shelves is deep, and one beside a door's leaf is in no wall that goes on."""
    ahead_m, left_m = door.origin.ahead_and_left_m(plan.centres(Ground.BARRED))
    across = np.outer(np.linspace(-0.4, 0.4, 9) * door.width_m, (-math.sin(door.yaw), math.cos(door.yaw)))
    rows = np.array([door.inside(each) + across for each in (-_OFF_TRAIL_M, 0.0, _OFF_TRAIL_M)])
    if is_floor(plan.at(rows)).mean(axis=1).min() < 0.3:  # It is only a stretch of wall that has not been seen.
        return False
    past_jamb_m = np.abs(left_m) - door.width_m / 2
    depths_m, lengths_m = [], []
    for side in (1, -1):
        is_jamb = (side * left_m > 0) & (past_jamb_m < _JAMB_M) & (np.abs(ahead_m) < 2 * _BEFORE_M)
        is_in_line = (side * left_m > 0) & (past_jamb_m < _WIDEST_M) & (np.abs(ahead_m) <= _JAMB_M)
        depths_m.append(len(np.unique(ahead_m[is_jamb] // CELL_M)) * CELL_M)
        lengths_m.append(len(np.unique(left_m[is_in_line] // CELL_M)) * CELL_M)
    return min(depths_m) < _THIN_M and max(lengths_m) > _PAST_A_LEAF_M and min(lengths_m) > 0


def _under_lintels(plan: FloorPlan) -> list[Opening]:
    """Each has a wall at both ends. It faces either way."""
    # The top of a wall or of a door's leaf may show where the rest of it has not.
    is_sill = (plan.cells == Ground.SILL) & ~ndimage.maximum_filter(plan.cells == Ground.WALL, 3)
    labels, _ = ndimage.label(ndimage.maximum_filter(is_sill, 2 * max(round(_HOLE_M / plan.cell_m), 1) + 1))
    points, labels = plan.corner + (np.argwhere(is_sill) + 0.5) * plan.cell_m, labels[is_sill]
    walls, found = plan.centres(Ground.WALL), []
    for sill in (points[labels == label] for label in np.flatnonzero(np.bincount(labels) > 1)):
        centre = sill.mean(axis=0)
        near = walls[np.abs(walls - centre).max(axis=1) < 2 * _WIDEST_M]
        dx, dy = np.linalg.eigh(np.cov(sill.T))[1][:, 0]
        own = math.atan2(dy, dx)
        square = along_the_walls([near], Origin(centre, own, True, 0))
        if math.hypot(*np.ptp(sill, axis=0)) < _NARROWEST_M:  # Too little has shown to say which way it runs.
            yaws = [square, square + math.pi / 2]
        else:
            yaws = [square if abs(square - own) < _ASKEW_RAD else own]
        doors = [door for yaw in yaws if (door := _between_jambs(Origin(centre, yaw, True, 0), near))]
        found += sorted(doors, key=lambda each: each.width_m)[:1]
    return found


def _between_jambs(sill: Origin, walls: Array) -> Opening | None:
    ahead_m, left_m = sill.ahead_and_left_m(walls)
    jambs_m = left_m[np.abs(ahead_m) <= _JAMB_M]
    low_m, high_m = jambs_m[jambs_m < 0].max(initial=-np.inf), jambs_m[jambs_m >= 0].min(initial=np.inf)
    if not _NARROWEST_M < high_m - low_m < _WIDEST_M:
        return None
    middle = sill.xy + (low_m + high_m) / 2 * np.array([-math.sin(sill.yaw), math.cos(sill.yaw)])
    return Opening(middle, sill.yaw, 0.0, float(high_m - low_m), True, 0.0)
