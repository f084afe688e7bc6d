"""Routes over the navigation graph, and the next waypoint on each."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from vln_ros.core.geometry import Array, Pose, wrap_angle
from vln_ros.core.types import THERE_M, Go, Instance, NavigationGraph, Waypoint, World, shortest_paths
from vln_ros.policy.routing.keepout import Keepout

_BLOCKED_M = 0.55  # Round a waypoint that was not reached. It is less than a wall with a robot's room on each side.
_SHORTCUT_M = 1.7
_PAST_DOORWAY_M, _MIN_HOP_M = 0.5, 1.2
_STAND_OFF_M, _WORTH_A_STOP_M = 1.1, 0.7  # The robot stops so far short to see a thing whole, if it has that to go.
_AS_NEAR_M = 0.7  # A thing is reached from the floor that is nearest to its front, to within this.
_FARTHEST_M = 1.5  # Floor farther than this from a thing is not beside it, unless the nodes lie as far apart.
_NEARER_M = 0.4  # A metre's drive is worth it to end so much nearer.
_RADIAN_M = 2.5  # With its stop, and the turn back.
_CURVE_RAD = math.pi / 4  # A base takes a smaller change of course on the move.
_OVERSHOOT_M = 0.7  # A robot under way will have passed what is so near by the time that it has decided.
_LEG_M = 0.8  # The least stretch of a route that shows its direction.
_AHEAD_RAD = 0.55  # A thing that lies so near the way that the robot drives shows without a stop.
_OPTION_COUNT, _OPTIONS_APART_M = 4, 1.2


class Spot(NamedTuple):
    """A [3] point to stand on, the node whose free floor it lies on, and the length of the route to it."""

    point: Array
    node: int
    distance_m: float


def node_id(graph: NavigationGraph, node: int) -> str:
    return graph.viewpoints[node] if graph.is_discrete else f"n{node}"


class Routes:
    """The shortest routes from the robot, round what it is to avoid or has failed to reach.

    A move is None if the robot is there.

    Attributes:
        distance_m: [P] infinite where there is no route.
    """

    def __init__(self, world: World, blocked: Sequence[Array], keepout: Keepout, stop_m: float) -> None:
        self.graph, self.keepout = replace(world.graph, free_m=keepout.free_m), keepout
        self._pose, self._stop_m = world.pose, stop_m
        self._is_live, self._is_under_way = world.is_live, world.is_under_way
        self._blocked = np.reshape(blocked, (-1, 3))
        is_closed = (self._is_blocked(self.graph.positions) | keepout.is_closed) & (np.arange(len(self.graph)) > 0)
        self._edges, edge_m = self._with_shortcuts()
        self._edge_m = np.where(is_closed[self._edges].any(axis=1), np.inf, edge_m)
        self.distance_m, parents, _ = shortest_paths(len(self.graph), self._edges, self._edge_m, 0)
        self._parents = np.maximum(parents, 0)
        spacing_m = float(np.median(self.graph.edge_m)) if len(self.graph.edge_m) else 0.0
        self._farthest_m = _FARTHEST_M * max(spacing_m, 1)

    def unblocked(self, world: World) -> "Routes":
        return Routes(world, (), self.keepout, self._stop_m)

    def cost_m(self, uncertainty_weight: float) -> Array:
        """[P] the same as `distance_m`, with geometric uncertainty making each edge longer."""
        stretch = 1 + uncertainty_weight * self.graph.uncertainty[self._edges].mean(axis=1)
        return shortest_paths(len(self.graph), self._edges, stretch * self._edge_m, 0)[0]

    @property
    def radian_m(self) -> float:
        """The drive that is worth as much as a radian on the spot. Where the world waits, a turn costs nothing."""
        return _RADIAN_M if self._is_live else 0.0

    def setting_off_m(self) -> Array:
        """[P] the drive that is worth as much as the turn on the spot with which the route to each node begins."""
        first = np.where(self._parents > 0, self._parents, np.arange(len(self.graph)))
        while (first[first] != first).any():
            first = first[first]
        dx, dy, _ = (self.graph.positions[first] - self.graph.positions[0]).T
        turn_rad = np.arccos(np.cos(np.arctan2(dy, dx) - self._pose.yaw))
        turn_rad[self._is_under_way & (self.distance_m < _OVERSHOOT_M)] = math.pi
        return self.radian_m * np.maximum(turn_rad - _CURVE_RAD, 0)

    def arrival_rad(self) -> Array:
        """[P] the heading with which the route to each node ends."""
        dx, dy, _ = (self.graph.positions[1:] - self.graph.positions[self._parents[1:]]).T
        return np.append(self._pose.yaw, np.arctan2(dy, dx))

    def best_apart(self, scores: Array) -> dict[int, float]:
        """Of the nodes that are worth a drive, a few with the best [P] scores that are not side by side, best first."""
        scores, best = np.where(self.distance_m >= THERE_M, scores, -np.inf), dict[int, float]()
        while len(best) < _OPTION_COUNT and np.isfinite(scores[node := int(scores.argmax())]):
            best[node] = float(scores[node])
            scores[self.graph.gaps_m(self.graph.positions[node]) <= _OPTIONS_APART_M] = -np.inf
        return best

    def spot(self, node: int) -> Spot:
        return Spot(self.graph.positions[node], node, float(self.distance_m[node]))

    def beside(self, instance: Instance, *, must_enter: bool = False) -> Spot | None:
        """Where to stand by an instance, on the side from which it was seen, and not `parted` from it."""
        centre, facing = instance.position[:2], instance.facing[:2]
        points, distance_m = self._towards(centre, self._stop_m)
        offsets = points[:, :2] - centre
        gaps_m = np.linalg.norm(offsets, axis=1)
        from_front_m = np.linalg.norm(points[:, :2] - instance.front[:2], axis=1)
        is_beside = gaps_m <= self._farthest_m + instance.size_m[:2].min() / 2
        is_beside &= (offsets @ facing >= -0.3 * gaps_m) & np.isfinite(distance_m)
        is_beside[is_beside] = ~self.parted(instance, points[is_beside], self.graph.rooms[is_beside], must_enter)
        is_beside &= from_front_m <= from_front_m[is_beside].min(initial=np.inf) + _AS_NEAR_M
        node = int(np.where(is_beside, np.maximum(gaps_m, self._stop_m) + _NEARER_M * distance_m, np.inf).argmin())
        return Spot(points[node], node, float(distance_m[node])) if is_beside[node] else None

    def parted(self, instance: Instance, points: Array, rooms: Array, must_enter: bool) -> Array:
        """[N] whether a wall parts each of [N, 3] points in [N] rooms from an instance. A doorway does if `must_enter`.

        Within one room, what reaches head height between them is the thing itself, or stands by it.
        """
        if not (plan := self.graph.floor_plan):
            return np.zeros(len(points), bool)
        is_walled_off = plan.has_wall_between(points[:, :2], np.tile(instance.front[:2], (len(points), 1)))
        return np.asarray((rooms != instance.room) & (is_walled_off | must_enter))

    def nearest_to(self, end: Array) -> Spot | None:
        """The free floor nearest to a [2] point, if going there makes any headway."""
        points, route_m = self._towards(end, 0.0)
        # Floor behind a wall may lie nearer to the end, but is not what "straight on" means.
        detour_m = route_m - np.linalg.norm(points[:, :2] - self._pose.xy, axis=1)
        cost_m = np.linalg.norm(points[:, :2] - end, axis=1) + np.maximum(detour_m, 0) / 2
        node = int(cost_m.argmin())
        makes_headway = cost_m[node] < math.dist(end, self._pose.xy) - THERE_M
        return Spot(points[node], node, float(route_m[node])) if makes_headway else None

    def onto(self, xy: Array, short_m: float, tolerance_m: float) -> Spot | None:
        """The free floor that is `short_m` from a point, however long the way there. None if none is known."""
        points, route_m = self._towards(xy, short_m)
        off_m = np.abs(np.linalg.norm(points[:, :2] - xy, axis=1) - short_m)
        node = int(np.where(off_m <= tolerance_m, off_m + route_m * (_NEARER_M if short_m else 1e-3), np.inf).argmin())
        is_known = off_m[node] <= tolerance_m and np.isfinite(route_m[node])
        return Spot(points[node], node, float(route_m[node])) if is_known else None

    def doorway_towards(self, point: Array) -> Array | None:
        """The first node past the first doorway on the way to a point, as a [3] point."""
        doorway = self._doorway(self._path(self.graph.nearest(point)))
        return self.graph.positions[doorway[1]] if doorway else None

    def to_node(self, node: int, facing: Array | None = None, within_m: float = math.inf) -> Go | None:
        return self.to_spot(self.spot(node), facing, within_m)

    def to_spot(self, spot: Spot, facing: Array | None = None, within_m: float = math.inf) -> Go | None:
        """The move ends just past the first doorway, from where the whole of the next room shows."""
        doorway = self._doorway(self._path(spot.node))
        past_m = self.distance_m[list(doorway)].mean() + _PAST_DOORWAY_M if doorway else math.inf
        return self._go(spot, min(max(past_m, _MIN_HOP_M), within_m), facing)

    def to_pose(self, spot: Spot, yaw: float | None) -> Go | None:
        """The same, ending with a stop, and with a yaw, if this move gets there."""
        go = self.to_spot(spot)
        if go is None or math.dist(go.goal.pose.position, spot.point) > 1e-6:
            return go
        yaw = go.goal.pose.yaw if yaw is None else yaw
        return Go((*go.route[:-1], replace(go.goal, pose=replace(go.goal.pose, yaw=wrap_angle(yaw)))))

    def up_to(self, spot: Spot, thing: Array) -> Go | None:
        """Towards the spot beside a thing at a [3] point, with a stop short of it to see it whole."""
        before_m = spot.distance_m - _STAND_OFF_M
        return self._go(spot, before_m if before_m > _WORTH_A_STOP_M else math.inf, thing)

    def _with_shortcuts(self) -> tuple[Array, Array]:
        """The edges and their lengths, with straight ones across open floor, so that a route does not zigzag."""
        graph = self.graph
        pairs = cKDTree(graph.positions).query_pairs(_SHORTCUT_M, output_type="ndarray")
        starts, ends = graph.positions[pairs[:, 0]], graph.positions[pairs[:, 1]]
        straight_m = np.linalg.norm(ends - starts, axis=1)
        is_free = (straight_m < graph.free_m[pairs].sum(axis=1)) & ~self._is_blocked((starts + ends) / 2)
        edges = np.vstack([pairs[is_free], np.sort(graph.edges)])
        first = np.unique(edges @ (len(graph), 1), return_index=True)[1]
        return edges[first], np.append(straight_m[is_free], graph.edge_m)[first]

    def _go(self, spot: Spot, within_m: float, facing: Array | None) -> Go | None:
        """One move along the route to a spot. The robot ends facing a [3] point, or else the way that it drove."""
        graph, path = self.graph, self._path(spot.node)
        if graph.is_discrete:
            stops = [(node, graph.positions[node]) for node in path[1:]]
        elif THERE_M <= spot.distance_m < math.inf:
            doorway, within_m = self._doorway(path), min(within_m, graph.max_hop_m)
            if self.keepout.is_named and doorway and _WORTH_A_STOP_M < self.distance_m[doorway[0]] < within_m:
                # The next room may be the one to avoid, so it is first looked into from outside.
                within_m, facing = self.distance_m[doorway[0]], graph.positions[doorway[1]]
            stops = [(spot.node, point) for point in self._hop(path, spot, within_m)]
        else:
            return None
        route, before = [], self._pose.position
        for number, (node, point) in enumerate(stops, 1):
            dx, dy, _ = facing - point if facing is not None and number == len(stops) else point - before
            x, y, z = (before := point).tolist()
            route.append(Waypoint(node_id(graph, node), Pose(x, y, math.atan2(dy, dx), z)))
        # A way round a place to avoid is known to be clear only from where the robot stands.
        if route and self._is_live and not self.keepout.is_named:
            end, left_m = route[-1], spot.distance_m - within_m
            onward = replace(end.pose, yaw=self._last_leg_rad(path, end.pose, within_m))
            shows_ahead = left_m > 0 and abs(wrap_angle(onward.yaw - end.pose.yaw)) < _AHEAD_RAD
            if facing is None or left_m > _STAND_OFF_M + THERE_M or shows_ahead:
                return Go((replace(end, pose=onward),), may_pass=True)
        return Go(tuple(route)) if route else None

    def _last_leg_rad(self, path: list[int], end: Pose, within_m: float) -> float:
        """The heading with which the base comes to the end of a move."""
        passed = self.graph.positions[path][self.distance_m[path] < within_m, :2]
        dx, dy = end.xy - [self._pose.xy, *passed[np.linalg.norm(passed - end.xy, axis=1) >= _LEG_M]][-1]
        return math.atan2(dy, dx)

    def _doorway(self, path: list[int]) -> tuple[int, int] | None:
        """The nodes on each side of a path's first."""
        return next(((a, b) for a, b in pairwise(path) if self.graph.rooms[b] != self.graph.rooms[0]), None)

    def _hop(self, path: list[int], spot: Spot, distance_m: float) -> list[Array]:
        """[3] points up to so far along a route. Only the last, unless Nav2 might then cut through a keepout."""
        end, distance_m = self._along(path, spot, distance_m), min(distance_m, spot.distance_m)
        if not self.keepout.could_be_crossed(self._pose.xy, end[:2], distance_m):
            return [end]
        between = [node for node in path if THERE_M <= self.distance_m[node] <= distance_m - THERE_M]
        return [*self.graph.positions[between], end]

    def _along(self, path: list[int], spot: Spot, distance_m: float) -> Array:
        """The [3] point so far along a route, or as near to that as the free floor round a node goes."""
        if spot.distance_m <= distance_m:
            return spot.point
        last = max(int(np.searchsorted(self.distance_m[path], distance_m, "right")) - 1, min(1, len(path) - 1))
        node, onward = path[last], self.graph.positions[path[last + 1]] if last + 1 < len(path) else spot.point
        start = self.graph.positions[node]
        step_m = np.clip(distance_m - self.distance_m[node], 0, self.graph.free_m[node])
        point = start + min(step_m / max(math.dist(start, onward), 1e-9), 1) * (onward - start)
        return start if self._is_blocked(point[None])[0] else point

    def _towards(self, xy: Array, short_m: float) -> tuple[Array, Array]:
        """[P, 3] the point of each node's free floor that is nearest to `short_m` from a point, and [P] its route."""
        graph, gaps_m = self.graph, np.maximum(self.graph.gaps_m(xy), 1e-9)
        points = graph.positions.copy()
        points[:, :2] += (xy - points[:, :2]) * (np.clip(gaps_m - short_m, 0, graph.free_m) / gaps_m)[:, None]
        # The last corner is cut, since the point may lie short of its node.
        route_m = self.distance_m[self._parents] + np.linalg.norm(points - graph.positions[self._parents], axis=1)
        route_m = np.maximum(route_m, self.distance_m - graph.free_m)
        return points, np.where(self._is_blocked(points), np.inf, route_m)

    def _path(self, node: int) -> list[int]:
        path = [node]
        while path[-1]:
            path.append(int(self._parents[path[-1]]))
        return path[::-1]

    def _is_blocked(self, points: Array) -> Array:
        if not len(self._blocked):
            return np.zeros(len(points), bool)
        return (cdist(points, self._blocked) < _BLOCKED_M).any(axis=1)
