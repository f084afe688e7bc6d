"""The topological graph: where the robot has been, and where it has seen that it could go."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import networkx as nx
import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import Candidate, Graph, GraphNode, NodeStatus, Observation, Waypoint

_SAME_NODE_M = 0.55  # Less than a wall with a robot's clearance on each side.
_SAME_VIEW_M = 1.2
_REJOIN_M = 3.0  # A robot that starts this near to where it has been is joined to the graph there.


@dataclass(eq=False)
class Node:
    """A place. All but `position`, `status` and `looked` matter only while it is a frontier.

    Attributes:
        novelty, doubt: As last proposed.
        promise: The relevance of the view in which it was last proposed.
    """

    position: Array
    status: NodeStatus = NodeStatus.FRONTIER
    novelty: float = 0.0
    doubt: float = 0.0
    promise: float = 0.0
    looked: bool = False


class GraphMemory:
    """In a graph world nodes are told apart by id; on a robot, by position."""

    def __init__(self, tolerance_m: float) -> None:
        self._tolerance_m = tolerance_m
        self._links = nx.Graph()
        self.nodes: dict[str, Node] = {}
        self.here = ""

    def recall(self, graph: Graph) -> None:
        """Take up an earlier episode's graph, less what was blocked then, and the dead ends that led to its goals."""
        for each in graph.nodes:
            self.nodes[each.id] = Node(each.position, each.status, each.novelty, looked=each.looked)
            self._links.add_node(each.id)
        for start, end in ((graph.nodes[a], graph.nodes[b]) for a, b in graph.edges):
            self._link(start.id, end.id, math.dist(start.position, end.position))
        for name, node in list(self.nodes.items()):
            opens_something = node.status is NodeStatus.FRONTIER and node.novelty > 0
            if not (node.looked or opens_something or self._links.degree(name) > 1):
                del self.nodes[name]
                self._links.remove_node(name)

    def arrive(self, observation: Observation, route: Sequence[Waypoint]) -> bool:
        """Note how far along its last route the robot got, marking what stopped it. Says whether it got to the end."""
        pose = observation.pose
        came_from = self.here or self._nearest(pose.position, NodeStatus.VISITED, _REJOIN_M)
        gaps_m = [math.dist(each.pose.xy, pose.xy) for each in route]
        at = [
            each.id == observation.place if observation.place else gap <= self._tolerance_m
            for each, gap in zip(route, gaps_m, strict=True)
        ]
        reached = max((index + 1 for index, there in enumerate(at) if there), default=0)
        for waypoint in route[:reached]:
            self.nodes[waypoint.id].status, came_from = NodeStatus.VISITED, waypoint.id
        if reached < len(route):
            self._block(came_from, route[reached].id)
        if observation.place or not reached:
            self.here = observation.place or self._nearest(pose.position, NodeStatus.VISITED) or self._new_id()
        else:
            self.here = came_from
        node = self.nodes.setdefault(self.here, Node(pose.position))
        node.position, node.status = pose.position, NodeStatus.VISITED
        self._links.add_node(self.here)
        if came_from and came_from != self.here and not observation.place:
            self._link(came_from, self.here, math.dist(self.nodes[came_from].position, pose.position))
        return reached == len(route)

    def propose(self, candidate: Candidate, promise: float, by_id: bool) -> None:
        """Join a candidate to the present node, as a new frontier or as the node that is already there."""
        name = candidate.id if by_id else self._nearest(candidate.position) or candidate.id
        node = self.nodes.setdefault(name, Node(candidate.position))
        if not by_id:
            for other in self.frontier().values():
                if math.dist(other.position, candidate.position) < _SAME_VIEW_M:
                    other.novelty = min(other.novelty, candidate.novelty + 0.1)
        node.novelty, node.doubt, node.promise = candidate.novelty, candidate.doubt, promise
        if name != self.here and node.status is not NodeStatus.BLOCKED:
            self._link(self.here, name, candidate.distance_m)

    def branch(self, position: Array, distance_m: float) -> str:
        """Add a frontier at exactly this position, one drive from the present node."""
        name = self._new_id()
        self.nodes[name] = Node(position)
        self._link(self.here, name, distance_m)
        return name

    def frontier(self) -> dict[str, Node]:
        return {name: node for name, node in self.nodes.items() if node.status is NodeStatus.FRONTIER}

    def looks(self) -> list[Array]:
        """The [3] places where the robot has looked round."""
        return [node.position for node in self.nodes.values() if node.looked]

    def merge_near_places(self) -> None:
        """Make one node of those that a robot's drives left side by side, so that a kept graph stops growing."""
        names = list(self.nodes)
        positions = np.reshape([node.position for node in self.nodes.values()], (-1, 3))
        for first, second in sorted(cKDTree(positions).query_pairs(_SAME_NODE_M)):
            if (kept := names[first]) in self.nodes and (gone := names[second]) in self.nodes:
                self.nodes[kept].looked |= self.nodes.pop(gone).looked
                for other in set(self._links[gone]) - {kept}:
                    self._link(kept, other, math.dist(self.nodes[kept].position, self.nodes[other].position))
                self._links.remove_node(gone)

    def forget_frontier(self) -> None:
        """For a robot, whose roadmap offers all places afresh at each step."""
        for name in self.frontier():
            del self.nodes[name]
            self._links.remove_node(name)

    def is_blocked(self, positions: Array) -> Array:
        """[N] whether each of [N, 3] positions is one that the robot has failed to reach."""
        blocked = [node.position for node in self.nodes.values() if node.status is NodeStatus.BLOCKED]
        return (cdist(positions, np.reshape(blocked, (-1, 3))) < _SAME_NODE_M).any(axis=1)

    def distances(self) -> dict[str, float]:
        """The length of the route to each node that has one."""
        return dict(nx.single_source_dijkstra_path_length(self._links, self.here, weight=self._length))

    def route(self, goal: str, facing: Array | None = None) -> tuple[Waypoint, ...]:
        """Single hops to a node, each facing the way it was driven, or the last one facing a [3] point."""
        names = nx.dijkstra_path(self._links, self.here, goal, weight=self._length)
        waypoints = []
        for previous, name in pairwise(names):
            position = self.nodes[name].position
            dx, dy, _ = (
                facing - position if name == goal and facing is not None else position - self.nodes[previous].position
            )
            x, y, z = position.tolist()
            waypoints.append(Waypoint(name, Pose(x, y, math.atan2(dy, dx), z)))
        return tuple(waypoints)

    def snapshot(self, episode: int, step: int, scores: Mapping[str, float]) -> Graph:
        index = {name: number for number, name in enumerate(self.nodes)}
        nodes = (
            GraphNode(name, node.position, node.status, scores.get(name, math.nan), node.novelty, node.looked)
            for name, node in self.nodes.items()
        )
        return Graph(episode, step, tuple(nodes), tuple((index[a], index[b]) for a, b in self._links.edges))

    def _length(self, start: str, _end: str, edge: dict[str, float]) -> float | None:
        """Routes lead only through places where the robot has stood."""
        return edge["length_m"] if self.nodes[start].status is NodeStatus.VISITED else None

    def _link(self, start: str, end: str, length_m: float) -> None:
        self._links.add_edge(start, end, length_m=length_m)

    def _block(self, start: str, end: str) -> None:
        if self.nodes[end].status is NodeStatus.FRONTIER:
            self.nodes[end].status = NodeStatus.BLOCKED
            self._links.remove_edges_from(list(self._links.edges(end)))
        else:
            self._links.remove_edges_from([(start, end)])

    def _nearest(self, position: Array, status: NodeStatus | None = None, within_m: float = _SAME_NODE_M) -> str:
        gaps = ((math.dist(n.position, position), name) for name, n in self.nodes.items() if status in (None, n.status))
        gap_m, name = min(gaps, default=(math.inf, ""))
        return name if gap_m < within_m else ""

    def _new_id(self) -> str:
        return next(name for number in count(len(self.nodes)) if (name := f"n{number}") not in self.nodes)
