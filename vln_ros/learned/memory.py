"""The graph memory as DUET reads it: each node with an embedding and the step of its last visit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np
import torch
from torch import Tensor

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import NodeStatus, Waypoint, World
from vln_ros.learned.graph_memory import GraphMemory
from vln_ros.learned.inputs import VIEW_STEP_RAD, batch_of_one, bearings, locations, view_row
from vln_ros.learned.moves import last_move
from vln_ros.learned.networks.batches import Move, Topology
from vln_ros.learned.waypoints import propose

_DISTANCE_UNIT_M, _HOP_UNIT = 30.0, 10.0


class Layout(NamedTuple):
    """The graph, but for what the network made of each sighting.

    Attributes:
        topology: With no embeddings or history yet.
        shares: [B, G, T, 1 + C] how much a node takes from each step's place and candidates.
    """

    topology: Topology
    shares: Tensor

    def filled(self, sightings: Sequence[Tensor]) -> Topology:
        """From each step's [B, 1 + C, W] embeddings. Gradients pass back into them."""
        parts = (self.shares[:, :, step, : seen.shape[1]] for step, seen in enumerate(sightings))
        table = torch.cat([seen[:, : self.shares.shape[-1]] for seen in sightings], dim=1)
        embeddings = torch.cat(list(parts), dim=-1).to(table.dtype) @ table
        return self.topology._replace(embeddings=embeddings, history=torch.stack([seen[:, 0] for seen in sightings], 1))


class SightingMemory(GraphMemory):
    """At each step call `arrive`, `extend` and `layout`.

    Attributes:
        tilt_rad: DUET's agent keeps looking along its last hop, to the nearest row of views.
        moves: The hop into each step's place.
    """

    def __init__(self, tolerance_m: float) -> None:
        super().__init__(tolerance_m)
        self.tilt_rad = 0.0
        self.moves: list[Move] = []
        self._poses: list[Pose] = []
        self._sightings: dict[str, list[tuple[int, int]]] = {}  # Each is a step, and a column of its embeddings.
        self._visits: dict[str, int] = {}
        self._candidates: list[str] = []
        self._step, self._columns = 0, 1

    def arrive(self, world: World, route: Sequence[Waypoint]) -> bool:
        way = [self.here, *(waypoint.id for waypoint in route)]
        arrived = super().arrive(world, route)
        if route:
            hop = self.nodes[way[-1]].position - self.nodes[way[-2]].position
            self.tilt_rad = VIEW_STEP_RAD * view_row(bearings(hop[None], 0.0)[1]).item() if arrived else 0.0
        return arrived

    def extend(self, world: World) -> World:
        """Join the candidates to the graph. Returns the world with one candidate for each node to drive to."""
        if not (world.candidates or world.place):
            self.keep_frontier_on(world.graph)
        kept = {}
        for candidate in world.candidates or propose(world):
            name = self.propose(candidate, by_id=bool(world.place))
            if self._links.has_edge(self.here, name):
                kept[name] = candidate
        self._candidates = list(kept)
        self._note_sightings()
        self._poses.append(world.pose)
        self.moves.append(last_move(self._poses))
        return replace(world, candidates=tuple(kept.values()))

    def _note_sightings(self) -> None:
        """A place as seen from itself replaces what was known of it. A frontier is the mean of its sightings."""
        self._sightings[self.here] = [(self._step, 0)]
        for column, name in enumerate(self._candidates, 1):
            if self.nodes[name].status is NodeStatus.FRONTIER:
                self._sightings.setdefault(name, []).append((self._step, column))
        self._step, self._columns = self._step + 1, max(self._columns, 1 + len(self._candidates))
        self._visits[self.here] = self._step

    def layout(self, yaw_rad: float) -> tuple[list[str], Layout]:
        """The nodes that have a route, visited ones first, and the network's input for them."""
        reachable = self.distances()
        names = [name for name in self.nodes if name in reachable and name in self._sightings]
        names.sort(key=lambda name: self.nodes[name].status is not NodeStatus.VISITED)
        distances_m, hops = self._routes(names)
        here, start = names.index(self.here), next(iter(self.nodes))
        offsets = np.array([self.nodes[name].position for name in [*names, start]]) - self.nodes[self.here].position
        straight_m = np.linalg.norm(offsets, axis=1)
        # After a failed drive there may be no route back to the start.
        back = (distances_m[here, 0], hops[here, 0]) if names[0] == start else (straight_m[-1], self._step)
        extents = np.column_stack([straight_m, np.append(distances_m[here], back[0]), np.append(hops[here], back[1])])
        turns, elevations = bearings(offsets, yaw_rad)
        where = locations(turns, elevations - self.tilt_rad, extents / (_DISTANCE_UNIT_M, _DISTANCE_UNIT_M, _HOP_UNIT))
        topology = Topology(
            embeddings=torch.empty(1, len(names), 0),
            steps=torch.tensor([[self._visits.get(name, 0) for name in names]]),
            locations=batch_of_one(where[:-1]),
            distances_m=batch_of_one(distances_m),
            mask=torch.ones(1, len(names), dtype=torch.bool),
            start=batch_of_one(where[-1]),
            candidates=torch.tensor([[names.index(name) for name in self._candidates]], dtype=torch.long),
            history=torch.empty(1, self._step, 0),
            moves=torch.stack([each.geometry for each in self.moves], dim=1),
        )
        shares = np.zeros((len(names), self._step, self._columns))
        for share, name in zip(shares, names, strict=True):
            for sighting in self._sightings[name]:
                share[sighting] = 1 / len(self._sightings[name])
        return names, Layout(topology, batch_of_one(shares))

    def _routes(self, names: list[str]) -> tuple[Array, Array]:
        """[G, G] lengths and hops of the shortest routes that pass through visited nodes only (Floyd-Warshall)."""
        order = [*names, *(name for name in self._links if name not in names)]
        lengths_m = nx.to_numpy_array(self._links, order, weight="length_m", nonedge=np.inf)
        np.fill_diagonal(lengths_m, 0)
        hops = 1 - np.eye(len(order))
        for via, name in enumerate(order):
            if self.nodes[name].status is NodeStatus.VISITED:
                through_m = lengths_m[:, via, None] + lengths_m[via]
                hops = np.where(through_m < lengths_m, hops[:, via, None] + hops[via], hops)
                lengths_m = np.minimum(through_m, lengths_m)
        return lengths_m[: len(names), : len(names)], hops[: len(names), : len(names)]
