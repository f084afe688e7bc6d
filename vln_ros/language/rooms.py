"""Which places lie in a room of some name: by its things, by its shape, or round a place that a person has named."""

from functools import cache, cached_property

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, World, likelier
from vln_ros.language.labels import without_label
from vln_ros.language.sizes import of_its_size, without_size
from vln_ros.language.unseen import by_shape, is_any_room
from vln_ros.models.evidence import Evidence
from vln_ros.models.matching import Fits, Matcher
from vln_ros.models.rooms import RoomEvidence, Surroundings
from vln_ros.models.vocabulary import ROOMS

UNSEEN_ROOM_PROB = 0.3
"""The chance that a room of which nothing has been seen is the one wanted."""

_OUTSKIRTS_PROB, _OUTSKIRTS_M = 0.14, 3.0  # Where a room ends is uncertain, so what lies near it fits a little.
_ALCOVE_PROB, _OWN_KIND_PROB = 0.9, (0.8, 0.98)  # The first fades as a place looks that surely like another room.
_ASKED_ODDS = 4.0  # How much likelier a thing of the kind that was asked for is to be in the room than any place is.
_NAMED_ROOM_M = 5.0  # How far a named place that is a room extends, unless its walls come first.


class Rooms:
    """One step's. Each attribute takes a room's name.

    Attributes:
        at_nodes: Gives the [P] chance that each node is in one. A second argument is that where nothing is known.
        at_instances: Gives the same for the [O] instances.
        holding: Gives the [O] chance that each is in it, if it is the kind of thing that the room was said to hold.
        route_m: Gives the [O] length of the route from each to it; infinite if none has been found.
    """

    def __init__(self, matcher: Matcher, world: World, evidence: Evidence, views: Fits) -> None:
        self._matcher, self._world, self._graph = matcher, world, world.graph
        self._evidence, self._views, self._centres = evidence, views, evidence.positions[:, :2]
        self.at_nodes, self.at_instances = cache(self._at_nodes), cache(self._at_instances)
        self.holding, self.route_m = cache(self._holding), cache(self._route_m)

    def usual_for(self, kinds: list[str]) -> set[str]:
        """The kinds of room in which some kinds of thing belong together: the most alike, and the most particular.

        The text model finds nearly anything like a kitchen or a closet, so the first alone would suit only homes.
        """
        matcher, things = self._matcher, self._matcher.embed(kinds)
        likeness, affinity = things @ matcher.rooms.T, matcher.affinity(things, matcher.rooms)
        return {ROOMS[each.sum(axis=0).argmax()] for each in (likeness, affinity)}

    def sized(self, name: str) -> Array:
        """[P] the chance that each node's room has the size that its name gives, if it is of the kind."""
        return likelier(self._of_its_size(name), _ASKED_ODDS)

    def is_bare(self) -> Array:
        """[P] whether each node's room has shown only walls and floor, and so may be of any kind."""
        return ~np.isin(self._graph.rooms, self._evidence.rooms[self._evidence.fits.is_thing >= FOUND])

    def _at_instances(self, name: str) -> Array:
        if (named := self._round_a_place(name, self._centres, self._evidence.rooms)) is not None:
            return named
        if is_any_room(_kind(name)):
            return self.at_nodes(name)[self._world.nodes_by]
        return self._instances.probability(_kind(name))

    def _at_nodes(self, name: str, prior: float = 0.0) -> Array:
        graph = self._graph
        if (named := self._round_a_place(name, graph.positions[:, :2], graph.rooms)) is not None:
            return named
        if is_any_room(name):
            return np.full(len(graph), FOUND if prior else 0.0)
        if is_any_room(_kind(name)):  # "The big room", or "room 12"
            return 1.0 * ~graph.in_corridor
        inside = self._nodes.probability(_kind(name), prior)
        if graph.is_discrete:  # With no walls to go by, the panorama has a say on where it was taken.
            by_views = self._views.in_room(name).mean()
            inside[0] = (by_views + inside[0]) / 2 if len(self._centres) else by_views
        return np.maximum(inside, by_shape(name, graph))

    def _holding(self, name: str) -> Array:
        outskirts = _OUTSKIRTS_PROB * np.exp(-self.route_m(name) / _OUTSKIRTS_M)
        inside = np.max([self.at_instances(name), outskirts, self._in_an_alcove(name)], axis=0)
        return likelier(inside * self._of_its_size(name)[self._world.nodes_by], _ASKED_ODDS)

    def _of_its_size(self, name: str) -> Array:
        if name in self._world.named_places:
            return np.ones(len(self._graph))
        return of_its_size(name, self._graph, self.at_nodes(name))

    def _in_an_alcove(self, name: str) -> Array:
        """[O] a place of no kind of its own is likely part of the room that fills most of its space."""
        if self._graph.is_discrete or not len(self._centres):
            return np.zeros(len(self._centres))
        _, spaces, sizes = np.unique(self._graph.spaces, return_inverse=True, return_counts=True)
        shares = (np.bincount(spaces, self.at_nodes(name)) / sizes)[spaces[self._world.nodes_by]]
        has_no_kind = np.interp(self._instances.of_another_kind(_kind(name)), _OWN_KIND_PROB, (_ALCOVE_PROB, 0))
        return np.asarray(shares * self._is_by_its_node * has_no_kind)

    def _route_m(self, name: str) -> Array:
        if not len(nodes := np.flatnonzero(self.at_nodes(name) >= FOUND)):
            return np.full(len(self._centres), np.inf)
        return self._graph.distances_m(nodes)[self._world.nodes_by]

    def _round_a_place(self, name: str, points: Array, rooms: Array) -> Array | None:
        """[N] whether each of [N, 2] points is in the room round a named place; None if no place has the name."""
        if not (place := self._world.named_places.get(name)):
            return None
        is_near = np.linalg.norm(points - place.xy, axis=1) < _NAMED_ROOM_M
        return 1.0 * (is_near & (rooms == self._graph.rooms[self._graph.nearest(place.xy)]))

    @cached_property
    def _is_by_its_node(self) -> Array:
        """[O] whether no wall parts them."""
        return np.asarray(self._graph.rooms[self._world.nodes_by] == self._evidence.rooms)

    @cached_property
    def _surroundings(self) -> Surroundings:
        return Surroundings(self._matcher, self._evidence, self._graph)

    @cached_property
    def _instances(self) -> RoomEvidence:
        in_corridor = self._graph.in_corridor[self._world.nodes_by] & self._is_by_its_node
        return RoomEvidence(self._surroundings, self._centres, self._evidence.rooms, in_corridor)

    @cached_property
    def _nodes(self) -> RoomEvidence:
        graph = self._graph
        return RoomEvidence(self._surroundings, graph.positions[:, :2], graph.rooms, graph.in_corridor)


def _kind(name: str) -> str:
    return without_size(without_label(name))
