"""How well what has been seen fits each subgoal."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logit

from vln_ros.core.geometry import Array
from vln_ros.core.types import (
    FOUND,
    MAYBE_IN,
    OVERLOOKED_ODDS,
    Action,
    Box,
    Landmark,
    Neighbour,
    Relation,
    Subgoal,
    World,
    best_matches,
)
from vln_ros.language.neighbours import FITS_PROB, Things, rooms_standing, standing, standing_to_a_room
from vln_ros.language.recognition import Recognised, Recognition
from vln_ros.language.rooms import UNSEEN_ROOM_PROB, Rooms
from vln_ros.models.evidence import Evidence
from vln_ros.models.matching import Fits, Matcher
from vln_ros.models.proposals import Proposal, proposals

_VIEW_TEMPERATURE = 1.5  # A whole view is one opinion, with no neighbours to back it.
_WORTH_EXAMINING_LOG_ODDS, _MOST_EXAMINED, _NEIGHBOURS_EXAMINED = -2.7, 8, 3
_URGENT_M = 20.0  # A certain match this far off needs a close-up no sooner than a hopeless one right here.
_WRONG_LOG_ODDS, _RIGHT_LOG_ODDS = -1.0, 1.4  # Of a room or a neighbour. A look-alike seldom has the right one.
_RULES_OUT_PROB = 0.45, 0.85  # A room or a neighbour that the thing must not have counts from so sure, and fully.
_SORTING = Relation.NEAREST, Relation.FARTHEST, Relation.NOT_NEAR  # Some look-alike fits these, so they add nothing.
_MISPLACED_PROB = 0.15  # That a thing is the one meant, though its room or its neighbour is wrong.
_OTHER_PART_FIT, _MOST_JOINED = 0.8, 24  # A sofa is beside a lamp if one end of it is.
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
        relevance: From a subgoal to the [O] relevance of each instance, with its words as they were first read.
    """

    def __init__(self, matcher: Matcher, world: World, uncertainty_weight: float) -> None:
        self._matcher, self._graph, self._world = matcher, world.graph, world
        self._evidence = Evidence(matcher, world.instances, uncertainty_weight, world.pose.z)
        self._views = Fits(matcher, np.array([view.feature for view in world.views]))
        self.centres, self.features = self._evidence.positions[:, :2], self._evidence.features
        self._recognition = Recognition(matcher, self._evidence, world.close_ups)
        self._proposals, self._recognised = cache(self._proposals_for), cache(self._recognise)
        self._context, self._fits_beside = cache(self._context_of), cache(self._beside)
        self.rooms, self.relevance = Rooms(matcher, world, self._evidence, self._views), cache(self.weighted)

    def weighted(self, subgoal: Subgoal, bonus: Array | float = 0.0) -> Array:
        """[O] relevance of each instance as what the subgoal leads to, with FGIP's bonus in log-odds."""
        landmark = subgoal.landmark
        # The way out of a room is through a door, which no room's look can show: the policy explores for it.
        if landmark is None or subgoal.action is Action.LEAVE or not len(self.centres):
            return np.zeros(len(self.centres))
        if landmark.is_room:
            return self.rooms.at_instances(landmark.phrase) * self._as_described(subgoal)[self.rooms.nodes_by]
        gain, ceiling = self._context(subgoal)
        return expit(self._recognised(subgoal).log_odds + bonus + gain) * ceiling

    def last_resort(self, subgoal: Subgoal, relevance: Array) -> Array:
        """[O] as in `SubgoalScores`. Rooms and neighbours are hard to make out, so they only choose among things."""
        if not relevance.any():
            return relevance
        if not subgoal.names_a_thing:
            claims = np.zeros(self._evidence.rooms.max() + 1)
            np.maximum.at(claims, self._evidence.rooms, relevance)
            return np.maximum(relevance, relevance / (claims.sum() + OVERLOOKED_ODDS))
        gain, ceiling = self._context(subgoal)
        of_its_kind = expit(self._recognised(subgoal).log_odds + np.maximum(gain, 0))
        fit = ceiling / max(ceiling.max(), _UNTOLD_FIT) * self._not_ruled_out(subgoal)
        things = [each.members for each in self._proposals(subgoal)]
        claims, result = np.array([(of_its_kind * fit)[each].max() for each in things]), relevance.copy()
        centres = self.centres[[each[0] for each in things]]
        # Things that stand together have the same room and neighbours, and so are no rivals.
        for members, rivals in zip(things, (cdist(centres, centres) > _TOGETHER_M) @ claims, strict=True):
            share = fit[members] / (fit[members] + rivals + OVERLOOKED_ODDS)
            result[members] = np.maximum(result[members], of_its_kind[members] * share)
        return result

    def doubts(self, subgoal: Subgoal) -> Array:
        """[O] as in `SubgoalScores`."""
        if not (subgoal.names_a_thing and len(self.centres)):  # No look at one of its things settles what a room is.
            return np.zeros(len(self.centres))
        return self._recognised(subgoal).doubts * self._context(subgoal)[1] ** 2  # No view mends the wrong room.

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
                return self.rooms.at_nodes(landmark.phrase) * self._as_described(subgoal)
            return np.maximum(self.rooms.at_nodes(landmark.phrase, UNSEEN_ROOM_PROB), MAYBE_IN * self.rooms.is_bare())
        return np.zeros(len(self._graph))

    def other_hand(self, subgoal: Subgoal) -> float:
        """The best relevance of what is to be on the other hand, if the subgoal leads between two things; else 1."""
        return (
            float(self.relevance(_alone(subgoal.between)).max(initial=0))
            if subgoal.between and len(self.centres)
            else 1.0
        )

    def in_its_room(self, subgoal: Subgoal) -> Array:
        """[P] as in `SubgoalScores`."""
        room = self.room_of(subgoal) if subgoal.names_a_thing else ""
        return self.rooms.at_nodes(room) if room else np.zeros(len(self._graph))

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
        return np.maximum(shown, _USUAL_ROOM_PROB * self._views.in_room(self.room_of(subgoal)))

    def room_of(self, subgoal: Subgoal) -> str:
        """The room that a clause leads into: the one named, or else the kind in which its landmark belongs."""
        landmark = subgoal.landmark
        if landmark is None or subgoal.action is Action.LEAVE:
            return ""
        if landmark.is_room or subgoal.room:
            return landmark.phrase if landmark.is_room else subgoal.room
        return self.rooms.usual_for(landmark.kind)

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

    def _thing(self, landmark: Landmark) -> Array:
        return self._recognition.first(landmark).log_odds

    def _context_of(self, subgoal: Subgoal) -> tuple[Array, Array]:
        """[O] what its room and neighbours add to each instance's log-odds, and [O] the most relevance they allow."""
        assert subgoal.landmark
        fits = {other: self._fits_beside(other, subgoal.landmark) for other in subgoal.beside}
        near = [fit for other, fit in fits.items() if other.relation not in _SORTING]
        context = [(np.mean(near, axis=0) + np.min(near, axis=0)) / 2] if near else []
        in_room = [self.rooms.holding(subgoal.room)] if subgoal.room else []
        gain = np.zeros(len(self.centres))
        for fit in context + in_room:
            gain += np.interp(fit, (0, FOUND, 1), (_WRONG_LOG_ODDS, 0, _RIGHT_LOG_ODDS))
        context += [fit for other, fit in fits.items() if other.relation in (Relation.NEAREST, Relation.FARTHEST)]
        context.append(self._not_ruled_out(subgoal))
        # Saturating first would let a perfect look-alike in the wrong place end the search.
        worst = np.min([*(fit / FITS_PROB for fit in context), *in_room, np.ones(len(self.centres))], axis=0)
        return gain, _MISPLACED_PROB + (1 - _MISPLACED_PROB) * worst

    def _not_ruled_out(self, subgoal: Subgoal) -> Array:
        """[O] from 0 to 1, whether each keeps clear of the room and the neighbours that it was said not to have."""
        against = [
            self._fits_beside(each, subgoal.landmark) for each in subgoal.beside if each.relation is Relation.NOT_NEAR
        ]
        against += [self.rooms.at_instances(subgoal.not_room)] if subgoal.not_room else []
        return _unless(np.max([np.zeros(len(self.centres)), *against], axis=0))

    def _as_described(self, subgoal: Subgoal) -> Array:
        """[P] the most relevance that its neighbours allow each node's room: "the bedroom with the piano"."""
        assert subgoal.landmark
        graph, worst = self._graph, np.ones(len(self._graph))
        for other, relation in () if graph.is_discrete else subgoal.beside:
            log_odds = logit(self.rooms.at_nodes(subgoal.landmark.phrase).clip(1e-6, 1 - 1e-6))
            fit = rooms_standing(relation, graph, log_odds, *self._whereabouts(other))
            worst = np.minimum(worst, (_unless(fit) if relation is Relation.NOT_NEAR else fit) / FITS_PROB)
        return _MISPLACED_PROB + (1 - _MISPLACED_PROB) * worst

    def _whereabouts(self, landmark: Landmark) -> tuple[Array, Array]:
        """[N, 2] where it has been found, and the [N] rooms that hold it there. A room or a corridor's thing has -1."""
        graph = self._graph
        if landmark.is_room:
            points = graph.positions[self.rooms.at_nodes(landmark.phrase) >= FOUND, :2]
            return points, np.full(len(points), -1)
        if place := self._world.named_places.get(landmark.phrase):
            points, nodes = place.xy[None], graph.nearest_to_each(place.xy[None])
        else:
            is_found = self.relevance(_alone(landmark)) >= FOUND
            points, nodes = self.centres[is_found], self.rooms.nodes_by[is_found]
        return points, np.where(graph.in_corridor[nodes], -1, graph.rooms[nodes])

    def _proposals_for(self, subgoal: Subgoal) -> list[Proposal]:
        if not (subgoal.landmark and subgoal.names_a_thing and len(self.centres)):
            return []
        log_odds = self._thing(subgoal.landmark)
        return self._proposed(log_odds, log_odds + self._context(subgoal)[0], _MOST_EXAMINED)

    def _proposed(self, log_odds: Array, ranking: Array, most: int) -> list[Proposal]:
        ranking = np.where(log_odds >= _WORTH_EXAMINING_LOG_ODDS, ranking, -np.inf)
        return proposals(ranking, self._evidence.positions, self._evidence.sizes_m, most)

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

    def _beside(self, other: Neighbour, landmark: Landmark) -> Array:
        """[O] from 0 to 1, whether each instance stands to another thing, or to a room, as the clause says."""
        if other.landmark.is_room:
            room = other.landmark.phrase
            fit = standing_to_a_room(other.relation, self.rooms.route_m(room), self._thing(landmark))
            return fit * _unless(self.rooms.at_instances(room)) if other.relation is Relation.OPPOSITE else fit
        place = self._world.named_places.get(other.landmark.phrase)
        log_odds = np.array([np.inf]) if place else self._recognised(_alone(other.landmark)).log_odds
        things = Things(self.centres, self._evidence.sizes_m[:, :2], self._thing(landmark))
        others = Things(place.xy[None], np.zeros((1, 2)), log_odds) if place else things._replace(log_odds=log_odds)
        may_be_it = not place and other.landmark.kind != landmark.kind
        fit = standing(other.relation, things, others, may_be_it)
        if other.relation not in _SORTING:
            for whole in self._proposed(things.log_odds, things.log_odds, _MOST_JOINED):
                fit[whole.members] = np.maximum(fit[whole.members], _OTHER_PART_FIT * fit[whole.members].max())
        return fit


def _alone(landmark: Landmark) -> Subgoal:
    return Subgoal(landmark.span, landmark=landmark)


def _unless(prob: Array) -> Array:
    """From 0 to 1, how well things fit that must not be in some room, or near some thing, given the chance of that."""
    return np.interp(prob, _RULES_OUT_PROB, (1, 0))
