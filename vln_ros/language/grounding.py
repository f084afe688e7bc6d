"""How well what has been seen fits each subgoal."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from vln_ros.core.geometry import Array
from vln_ros.core.types import (
    FOUND,
    MAYBE_IN,
    OVERLOOKED_ODDS,
    Action,
    Box,
    Landmark,
    Relation,
    Subgoal,
    World,
    best_matches,
    most_relevant,
)
from vln_ros.language.context import Context
from vln_ros.language.recognition import Recognised, Recognition
from vln_ros.language.rooms import UNSEEN_ROOM_PROB, Rooms
from vln_ros.models.evidence import Evidence
from vln_ros.models.matching import Fits, Matcher
from vln_ros.models.proposals import Proposal

_VIEW_TEMPERATURE = 1.5  # A whole view is one opinion, with no neighbours to back it.
_MOST_EXAMINED, _NEIGHBOURS_EXAMINED = 8, 3
_URGENT_M = 20.0  # A certain match this far off needs a close-up no sooner than a hopeless one right here.
_UNTOLD_FIT = 0.4  # If nothing at all fits better, the room or the neighbour has gone unrecognised.
_USUAL_ROOM_PROB = 0.7  # That a room of the kind in which a thing belongs holds one.
_TOGETHER_M = 2.2
_NARROWEST_GAP_M, _WIDEST_GAP_M = 0.9, 4.5  # Between two things that one can be between.
_MIDWAY_M = 0.55
_KEEP_OFF_M = 0.9  # From the outline of a thing to avoid.
_PLACE_M = 1.5  # How far a named place extends.


class Grounding:
    """One `World`, ready to be asked about subgoals. Relevance runs from 0 to 1, and above 0.5 means found.

    Attributes:
        centres, features: [O, 2] and [O, D] of the instances.
        trust: [O] as in `Evidence`.
        relevance: From a subgoal to the [O] relevance of each instance, with its words as they were first read.
    """

    def __init__(self, matcher: Matcher, world: World, uncertainty_weight: float) -> None:
        self._matcher, self._graph, self._world = matcher, world.graph, world
        self._evidence = Evidence(matcher, world.instances, uncertainty_weight, world.pose.z)
        self._views = Fits(matcher, np.array([view.feature for view in world.views]))
        self.centres, self.features = self._evidence.positions[:, :2], self._evidence.features
        self.trust = self._evidence.trust
        self._recognition = Recognition(matcher, self._evidence, world.close_ups)
        self._proposals, self._recognised = cache(self._proposals_for), cache(self._recognise)
        self.rooms, self.relevance = Rooms(matcher, world, self._evidence, self._views), cache(self.weighted)
        self._context = Context(world, self._evidence, self.rooms, self._recognition, self._examined)

    def weighted(self, subgoal: Subgoal, bonus: Array | float = 0.0) -> Array:
        """[O] relevance of each instance as what the subgoal leads to, with FGIP's bonus in log-odds."""
        landmark = subgoal.landmark
        # The way out of a room is through a door, which no room's look can show: the policy explores for it.
        if landmark is None or subgoal.action is Action.LEAVE or not len(self.centres):
            return np.zeros(len(self.centres))
        if landmark.is_room:
            return self.rooms.at_instances(landmark.phrase) * self._context.of_rooms(subgoal)[self._world.nodes_by]
        gain, ceiling, _ = self._context.of_things(subgoal)
        return expit(self._recognised(subgoal).log_odds + bonus + gain) * ceiling

    def last_resort(self, subgoal: Subgoal, relevance: Array) -> Array:
        """[O] as in `SubgoalScores`. Rooms and neighbours are hard to make out, so they only choose among things."""
        if not relevance.any():
            return relevance
        if not subgoal.names_a_thing:
            claims = np.zeros(self._evidence.rooms.max() + 1)
            np.maximum.at(claims, self._evidence.rooms, relevance)
            return np.maximum(relevance, relevance / (claims.sum() + OVERLOOKED_ODDS))
        gain, ceiling, _ = self._context.of_things(subgoal)
        of_its_kind = expit(self._recognised(subgoal).log_odds + np.maximum(gain, 0))
        fit = ceiling / max(ceiling.max(), _UNTOLD_FIT) * self._context.not_ruled_out(subgoal)
        things = [each.members for each in self._proposals(subgoal)]
        claims, result = np.array([(of_its_kind * fit)[each].max() for each in things]), relevance.copy()
        centres = self.centres[[each[0] for each in things]]
        # Things that stand together have the same room and neighbours, and so are no rivals.
        for members, rivals in zip(things, (cdist(centres, centres) > _TOGETHER_M) @ claims, strict=True):
            share = fit[members] / (fit[members] + rivals + OVERLOOKED_ODDS)
            result[members] = np.maximum(result[members], of_its_kind[members] * share)
        return result

    def uncertainties(self, subgoal: Subgoal) -> Array:
        """[O] as in `SubgoalScores`."""
        if not (subgoal.names_a_thing and len(self.centres)):  # No look at one of its things settles what a room is.
            return np.zeros(len(self.centres))
        thing, context = self._recognised(subgoal), self._context.of_things(subgoal)
        # No view mends the wrong room, and none of the room mends the wrong thing.
        return np.maximum(thing.uncertainties * context.ceiling**2, context.uncertainty * expit(thing.log_odds) ** 2)

    def to_examine(self, subgoal: Subgoal) -> list[Box]:
        """The things that may be its landmark, the likely and near ones first, and then their possible neighbours."""
        relevance, xy = self.relevance(subgoal), self._world.pose.xy

        def urgency(thing: Proposal) -> float:
            return float(relevance[thing.members].max() - math.dist(thing.box.position[:2], xy) / _URGENT_M)

        def gap_m(neighbour: Proposal) -> float:
            return min(math.dist(neighbour.box.position, each.position) for each in boxes[:_NEIGHBOURS_EXAMINED])

        boxes = [each.box for each in sorted(self._proposals(subgoal), key=urgency, reverse=True)]
        neighbours = (sorted(self._proposals(_alone(each.landmark)), key=gap_m) for each in subgoal.beside if boxes)
        return boxes + [each.box for nearest in neighbours for each in nearest[:_NEIGHBOURS_EXAMINED]]

    def is_unexamined(self, subgoal: Subgoal) -> Array:
        """[O] whether each is part of one of those, and has no close-up."""
        result = np.zeros(len(self.centres), bool)
        for thing in self._proposals(subgoal):
            result[thing.members] = self._recognition.close_up_of(thing.box) is None
        return result

    def nodes(self, subgoal: Subgoal) -> Array:
        """[P] as in `SubgoalScores`."""
        landmark = subgoal.landmark
        if landmark and subgoal.between and (between := self._between(landmark, subgoal.between)).any():
            return between
        if landmark and landmark.is_room:
            if subgoal.action is not Action.LEAVE:
                return self.rooms.at_nodes(landmark.phrase) * self._context.of_rooms(subgoal)
            return np.maximum(self.rooms.at_nodes(landmark.phrase, UNSEEN_ROOM_PROB), MAYBE_IN * self.rooms.is_bare())
        return np.zeros(len(self._graph))

    def other_hand(self, subgoal: Subgoal) -> float:
        """The best relevance of what is to be on the other hand, if the subgoal leads between two things; else 1."""
        if not (subgoal.between and len(self.centres)):
            return 1.0
        return float(self.relevance(_alone(subgoal.between)).max())

    def in_its_room(self, subgoal: Subgoal) -> Array:
        """[P] as in `SubgoalScores`."""
        if not subgoal.names_a_thing:
            return np.zeros(len(self._graph))
        return np.max([*map(self.rooms.at_nodes, self.rooms_of(subgoal)), *map(self._round, _next_to(subgoal))], axis=0)

    def avoided(self, avoid: Sequence[Landmark], subgoals: Sequence[Subgoal]) -> Array:
        """[P] as in `InstructionState`."""
        wanted = [each.landmark for each in subgoals if each.landmark and each.names_a_thing]
        return np.max([self._covered_by(each, wanted) for each in avoid], axis=0)

    def views(self, subgoal: Subgoal) -> Array:
        """[V] how promising each view is: it shows the landmark, or the kind of room in which it belongs."""
        landmark = subgoal.landmark
        if landmark is None:
            return np.zeros(len(self._world.views))
        if landmark.is_room:
            inside = self._views.in_room(landmark.phrase)
            return 1 - inside if subgoal.action is Action.LEAVE else inside
        shown = expit(self._views.log_odds(landmark.kind) / _VIEW_TEMPERATURE)
        return np.max([shown, *(_USUAL_ROOM_PROB * self._views.in_room(each) for each in self.rooms_of(subgoal))], 0)

    def rooms_of(self, subgoal: Subgoal) -> set[str]:
        """Those that a clause may lead into: the one named, or else where its landmark and neighbours belong."""
        landmark = subgoal.landmark
        if landmark is None or subgoal.action is Action.LEAVE:
            return set()
        if landmark.is_room or subgoal.room:
            return {landmark.phrase if landmark.is_room else subgoal.room}
        return self.rooms.usual_for([each.kind for each in (landmark, *_next_to(subgoal))])

    def _covered_by(self, landmark: Landmark, wanted: Sequence[Landmark]) -> Array:
        """[P] whether each node is in a room, or close to a thing. One that is more like a wanted thing is that."""
        graph = self._graph
        if landmark.is_room:
            return self.rooms.at_nodes(landmark.phrase)
        if place := self._world.named_places.get(landmark.phrase):
            return graph.gaps_m(place.xy) < _PLACE_M
        if not len(self.centres):
            return np.zeros(len(graph))
        log_odds = self._thing(landmark)
        relevance = expit(log_odds) * np.all([log_odds >= self._thing(each) for each in wanted], axis=0)
        found = np.flatnonzero(relevance >= FOUND)
        half_m = np.reshape([self._world.instances[each].size_m[:2] / 2 for each in found], (-1, 2))
        outside_m = np.maximum(np.abs(graph.positions[:, None, :2] - self.centres[found]) - half_m, 0)
        return (relevance[found] * (np.linalg.norm(outside_m, axis=2) < _KEEP_OFF_M)).max(axis=1, initial=0)

    def _round(self, neighbour: Landmark) -> Array:
        """[P] the chance that each node is close to such a thing, and in its room."""
        if not len(self.centres):
            return np.zeros(len(self._graph))
        relevance = self.relevance(_alone(neighbour))
        graph, best = self._graph, most_relevant(relevance)
        is_close = cdist(graph.positions[:, :2], self.centres[best]) < _TOGETHER_M
        return (relevance[best] * (is_close & (graph.rooms[:, None] == self._evidence.rooms[best]))).max(axis=1)

    def _thing(self, landmark: Landmark) -> Array:
        return self._recognition.first(landmark).log_odds

    def _examined(self, landmark: Landmark) -> Array:
        return self._recognised(_alone(landmark)).log_odds

    def _proposals_for(self, subgoal: Subgoal) -> list[Proposal]:
        if not (subgoal.landmark and subgoal.names_a_thing and len(self.centres)):
            return []
        return self._recognition.proposals(subgoal.landmark, _MOST_EXAMINED, self._context.of_things(subgoal).gain)

    def _recognise(self, subgoal: Subgoal) -> Recognised:
        assert subgoal.landmark
        pairs = ((each.members, self._recognition.close_up_of(each.box)) for each in self._proposals(subgoal))
        return self._recognition.second(subgoal.landmark, [(members, each) for members, each in pairs if each])

    def _between(self, one: Landmark, other: Landmark) -> Array:
        """[P] which nodes lie midway across the narrowest gaps between two landmarks, which may be two of a kind."""
        ours, theirs = (self.centres[best_matches(self.relevance(_alone(each)))] for each in (one, other))
        gaps_m, middles = cdist(ours, theirs).ravel(), ((ours[:, None] + theirs) / 2).reshape(-1, 2)
        midway = cdist(middles, self._graph.positions[:, :2]) <= _MIDWAY_M
        # Two parts of one long thing have no floor between them.
        is_gap = (gaps_m >= _NARROWEST_GAP_M) & (gaps_m <= _WIDEST_GAP_M) & midway.any(axis=1)
        return midway[is_gap & (gaps_m <= gaps_m[is_gap].min(initial=np.inf) + _NARROWEST_GAP_M)].any(axis=0)


def _next_to(subgoal: Subgoal) -> list[Landmark]:
    """The things that its landmark was said to stand by."""
    close = (each.landmark for each in subgoal.beside if each.relation in (Relation.BESIDE, Relation.NEAR))
    return [each for each in close if not each.is_room]


def _alone(landmark: Landmark) -> Subgoal:
    return Subgoal(landmark.span, landmark=landmark)
