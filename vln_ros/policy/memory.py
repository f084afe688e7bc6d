"""Where the robot has been, has looked round and has found no way. Only the base's failures end with an instruction."""

import math
from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import (
    THERE_M,
    Correction,
    Decision,
    Go,
    GraphNode,
    NavigationGraph,
    NodeStatus,
    ScoredGraph,
    Waypoint,
)
from vln_ros.policy.looking import WORTH_SEEING_M2
from vln_ros.policy.routing.closures import closed_since, is_on_the_floor
from vln_ros.policy.routing.routes import node_id

_ON_A_NODE_M = 1.0  # A place farther than this from every node is on floor that cannot be reached now.
_LEAST_SHARE = 0.2  # So that steps which get nowhere still use up a budget.
_CLOSED = "closed"


class Failure(NamedTuple):
    """The [3] waypoint that the base did not reach, and where it stood then."""

    waypoint: Array
    stood: Array


class Memory:
    """Lists of [3] points, since the graph's nodes move as the floor grows.

    Attributes:
        failures: The base's, where the map shows free floor.
        closed: Where a way led on that the map now shows closed. `checked` are those that it has gone back to.
        swept: The floor that an exploration which is not finished has looked over. The next one goes on from there.
        route: That of the drive under way.
    """

    def __init__(self, known: ScoredGraph | None) -> None:
        nodes = known.nodes if known else ()
        self.visited = [node.position for node in nodes if node.status is NodeStatus.VISITED]
        self.looked = [node.position for node in nodes if node.looked]
        self.swept: list[Array] = []
        self.failures: list[Failure] = []
        self.closed = [node.position for node in nodes if node.id.startswith(_CLOSED)]
        self.checked: list[Array] = []
        self.has_just_failed = False
        self.route: tuple[Waypoint, ...] = ()
        self._route_m = 0.0

    @property
    def blocked(self) -> list[Array]:
        return [each.waypoint for each in self.failures]

    def set_off(self, pose: Pose, decision: Decision) -> None:
        self.route = decision.route if isinstance(decision, Go) else ()
        self._route_m = self._left_m(pose)

    def share_driven(self, pose: Pose) -> float:
        """Of the route under way."""
        return max(1 - self._left_m(pose) / max(self._route_m, THERE_M), _LEAST_SHARE)

    def give_up_route(self) -> None:
        """It has not failed."""
        self.route = ()

    def correct(self, moved: Correction) -> None:
        """Follow the map. The route under way is given up."""
        for points in (self.visited, self.looked, self.swept, self.closed, self.checked):
            points[:] = moved.points(points)
        self.failures = [Failure(*moved.points(each)) for each in self.failures]
        self.give_up_route()

    def arrive(self, pose: Pose, tolerance_m: float) -> tuple[bool, list[Array]]:
        """Note how far along its route the robot got, and what stopped it.

        Returns whether it got to the end, and the [2] waypoints that it passed before the last one that it reached.
        """
        stops = [each.pose.position for each in self.route]
        reached = max((n for n, at in enumerate(stops, 1) if math.dist(at[:2], pose.xy) <= tolerance_m), default=0)
        self.visited.append(pose.position)
        self.has_just_failed = reached < len(stops)
        self.failures += [Failure(each, pose.position) for each in stops[reached : reached + 1]]
        return reached == len(stops), [each[:2] for each in stops[: max(reached - 1, 0)]]

    def follow(self, before: ScoredGraph, graph: NavigationGraph) -> bool:
        """Note the ways that have closed, and say whether any has opened. Floor that is closed off needs no marks."""
        if graph.is_discrete:
            return False
        failures = list(compress(self.failures, is_on_the_floor(graph, np.reshape(self.blocked, (-1, 3)))))
        self.failures = [each for each in failures if not _is_overcome(each, graph)]
        is_open = is_on_the_floor(graph, np.reshape(self.closed, (-1, 3)))
        self.closed = [*compress(self.closed, ~is_open), *closed_since(before, graph)]
        return bool(is_open.any()) or len(self.failures) < len(failures)

    def is_shut_out(self, graph: NavigationGraph) -> bool:
        """Whether a closed way keeps the robot from a place where it has looked round."""
        return self.share_within_reach(graph) < 1

    def share_within_reach(self, graph: NavigationGraph) -> float:
        """Of the places where it has looked round, those that no closed way keeps it from."""
        return float(is_on_the_floor(graph, np.array(self.looked)).mean()) if self.closed and self.looked else 1.0

    def annotated(
        self, graph: NavigationGraph, scores: Mapping[int, float]
    ) -> tuple[tuple[GraphNode, ...], tuple[tuple[int, int], ...]]:
        """The graph's nodes and edges with these marks on them. A mark that is on no node is a node of its own."""
        tree, unseen_m2 = cKDTree(graph.positions), graph.unseen_m2.sum(axis=1).tolist()
        visited, looked = (
            tree.query(np.reshape(points, (-1, 3)), distance_upper_bound=_ON_A_NODE_M)[1].tolist()
            for points in (self.visited, self.looked)
        )
        statuses = [NodeStatus.FRONTIER if area_m2 >= WORTH_SEEING_M2 else NodeStatus.SEEN for area_m2 in unseen_m2]
        were_visited, were_searched = {*visited, *looked}, set(looked)
        nodes = [
            GraphNode(
                id=node_id(graph, node),
                position=position,
                status=NodeStatus.VISITED if node in were_visited else statuses[node],
                score=scores.get(node, math.nan),
                novelty=unseen_m2[node] / (unseen_m2[node] + WORTH_SEEING_M2),
                looked=node in were_searched,
            )
            for node, position in enumerate(graph.positions)
        ]
        apart = [at for at, node in zip(self.looked, looked, strict=True) if node == len(graph)]
        nodes += [GraphNode(f"v{n}", at, NodeStatus.VISITED, math.nan, looked=True) for n, at in enumerate(apart)]
        nodes += [GraphNode(f"b{n}", at, NodeStatus.BLOCKED, math.nan) for n, at in enumerate(self.blocked)]
        nodes += [GraphNode(f"{_CLOSED}{n}", at, NodeStatus.BLOCKED, math.nan) for n, at in enumerate(self.closed)]
        return tuple(nodes), tuple(map(tuple, graph.edges.tolist()))

    def _left_m(self, pose: Pose) -> float:
        return math.dist(pose.xy, self.route[-1].pose.xy) if self.route else 0.0


def _is_overcome(failure: Failure, graph: NavigationGraph) -> bool:
    """Whether the robot has got to the waypoint after all, or into its room from another."""
    wanted, stood = (graph.rooms[graph.nearest(each)] for each in failure)
    return math.dist(failure.waypoint[:2], graph.positions[0, :2]) < THERE_M or stood != wanted == graph.rooms[0]
