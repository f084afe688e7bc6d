"""What the room and the neighbours that a clause gives say of each possible landmark."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, Landmark, Neighbour, Relation, Subgoal, World
from vln_ros.language.neighbours import Things, rooms_standing, standing, standing_to_a_room
from vln_ros.language.recognition import Recognition
from vln_ros.language.rooms import Rooms
from vln_ros.models.evidence import Evidence

_WRONG_LOG_ODDS, _RIGHT_LOG_ODDS = -1.0, 1.4  # Of a room or a neighbour. A look-alike seldom has the right one.
_RULES_OUT_PROB = 0.53, 0.85  # A room or a neighbour that the thing must not have counts from so sure, and fully.
_SORTING = Relation.NEAREST, Relation.FARTHEST, Relation.NOT_NEAR  # Some look-alike fits these, so they add nothing.
_MISPLACED_PROB = 0.15  # That a thing is the one meant, though its room or its neighbour is wrong.
_OTHER_PART_FIT, _MOST_JOINED = 0.9, 24  # A sofa is beside a lamp if one end of it is.
_HIDES_M2 = 3.0  # So much unseen floor by a thing may well hide its neighbour, or what tells its room.
_GLIMPSED_PROB = 0.35  # That a thing of the kind is in the room that was told, if nothing else there has shown.


class Say(NamedTuple):
    """Each [O].

    Attributes:
        gain: What the context adds to each instance's log-odds.
        ceiling: The most relevance that it allows.
        uncertainty: From 0 to 1, how far a look at what is round the instance may raise its ceiling.
    """

    gain: Array
    ceiling: Array
    uncertainty: Array


class Context:
    """One step's. `examined` gives the [O] log-odds that each instance is a neighbour, with its close-ups.

    Attributes:
        of_things: From a subgoal that names a thing to its `Say`.
    """

    def __init__(
        self,
        world: World,
        evidence: Evidence,
        rooms: Rooms,
        recognition: Recognition,
        examined: Callable[[Landmark], Array],
    ) -> None:
        self._graph, self._places, self._rooms = world.graph, world.named_places, rooms
        self._world, self._centres = world, evidence.positions[:, :2]
        self._recognition, self._examined = recognition, examined
        self.of_things, self._fits_beside = cache(self._of_things), cache(self._beside)

    def not_ruled_out(self, subgoal: Subgoal) -> Array:
        """[O] from 0 to 1, whether each keeps clear of the room and the neighbours that it was said not to have."""
        against = [
            self._fits_beside(each, subgoal.landmark) for each in subgoal.beside if each.relation is Relation.NOT_NEAR
        ]
        against += [self._rooms.at_instances(subgoal.not_room)] if subgoal.not_room else []
        return _unless(np.max([np.zeros(len(self._centres)), *against], axis=0))

    def of_rooms(self, subgoal: Subgoal) -> Array:
        """[P] the most relevance that its size and neighbours allow each node's room: "the bedroom with the piano"."""
        assert subgoal.landmark
        graph, worst = self._graph, np.ones(len(self._graph))
        for other, relation in () if graph.is_discrete else subgoal.beside:
            log_odds = logit(self._rooms.at_nodes(subgoal.landmark.phrase).clip(1e-6, 1 - 1e-6))
            fit = rooms_standing(relation, graph, log_odds, *self._whereabouts(other))
            worst = np.minimum(worst, _unless(fit) if relation is Relation.NOT_NEAR else fit)
        return _ceiling(worst) * (self._rooms.sized(subgoal.landmark.phrase) if subgoal.is_required else 1)

    def _of_things(self, subgoal: Subgoal) -> Say:
        assert subgoal.landmark
        fits = {other: self._fits_beside(other, subgoal.landmark) for other in subgoal.beside}
        near = [fit for other, fit in fits.items() if other.relation not in _SORTING]
        context = [(np.mean(near, axis=0) + np.min(near, axis=0)) / 2] if near else []
        context += [self._in_room(subgoal.room)] if subgoal.room else []
        gain = np.zeros(len(self._centres))
        for fit in context:
            gain += np.interp(fit, (0, FOUND, 1), (_WRONG_LOG_ODDS, 0, _RIGHT_LOG_ODDS))
        sorting = [fit for other, fit in fits.items() if other.relation in (Relation.NEAREST, Relation.FARTHEST)]
        allowed = np.min([*sorting, self.not_ruled_out(subgoal)], axis=0)
        # Saturating first would let a perfect look-alike in the wrong place end the search.
        worst = np.min([*context, allowed], axis=0)
        return Say(gain, _ceiling(worst), self._is_hidden * (allowed - worst) if context else np.zeros(len(gain)))

    def _in_room(self, name: str) -> Array:
        """[O] a thing that was only glimpsed through a door may be in any room."""
        is_in_a_room = ~self._graph.in_corridor[self._world.nodes_by] & (name not in self._places)
        return np.maximum(self._rooms.holding(name), _GLIMPSED_PROB * self._is_hidden * is_in_a_room)

    @cached_property
    def _things(self) -> Things:
        return Things.of(self._world)

    @cached_property
    def _is_hidden(self) -> Array:
        """[O] from 0 to 1, whether what is round each instance is yet to be seen."""
        return 1 - np.exp(-self._things.unseen_m2 / _HIDES_M2)

    def _whereabouts(self, landmark: Landmark) -> tuple[Array, Array]:
        """[N, 2] where it has been found, and the [N] rooms that hold it there. A room or a corridor's thing has -1."""
        graph = self._graph
        if landmark.is_room:
            points = graph.positions[self._rooms.at_nodes(landmark.phrase) >= FOUND, :2]
            return points, np.full(len(points), -1)
        if place := self._places.get(landmark.phrase):
            points, nodes = place.xy[None], np.array([graph.nearest(place.xy)])
        else:
            is_found = self._examined(landmark) >= 0 if len(self._centres) else np.zeros(0, bool)
            points, nodes = self._centres[is_found], self._world.nodes_by[is_found]
        return points, np.where(graph.in_corridor[nodes], -1, graph.rooms[nodes])

    def _beside(self, other: Neighbour, landmark: Landmark) -> Array:
        """[O] from 0 to 1, whether each instance stands to another thing, or to a room, as the clause says."""
        if other.landmark.is_room:
            room = other.landmark.phrase
            fit = standing_to_a_room(
                other.relation, self._rooms.route_m(room), self._recognition.first(landmark).log_odds
            )
            return fit * _unless(self._rooms.at_instances(room)) if other.relation is Relation.OPPOSITE else fit
        graph, things = self._graph, self._things._replace(log_odds=self._recognition.first(landmark).log_odds)
        if place := self._places.get(other.landmark.phrase):
            others = Things.at(place.xy, graph.rooms[graph.nearest(place.xy)])
        else:
            others = things._replace(log_odds=self._examined(other.landmark))
        may_be_it = not place and other.landmark.kind != landmark.kind
        fit = standing(other.relation, things, others, graph.floor_plan, may_be_it)
        if other.relation not in _SORTING:
            for whole in self._recognition.proposals(landmark, _MOST_JOINED):
                fit[whole.members] = np.maximum(fit[whole.members], _OTHER_PART_FIT * fit[whole.members].max())
        return fit


def _ceiling(fit: Array) -> Array:
    return _MISPLACED_PROB + (1 - _MISPLACED_PROB) * fit


def _unless(prob: Array) -> Array:
    """From 0 to 1, how well things fit that must not be in some room, or near some thing, given the chance of that."""
    return np.interp(prob, _RULES_OUT_PROB, (1, 0))
