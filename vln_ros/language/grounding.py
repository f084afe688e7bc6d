"""How well what has been seen fits each subgoal."""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property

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
    Neighbour,
    Relation,
    Subgoal,
    World,
    best_matches,
)
from vln_ros.language.neighbours import FITS_PROB, REACH_M, standing
from vln_ros.language.recognition import Recognised, Recognition
from vln_ros.language.unseen import by_shape, is_any_room
from vln_ros.models.evidence import Evidence
from vln_ros.models.matching import Fits, Matcher
from vln_ros.models.proposals import Proposal, proposals
from vln_ros.models.vocabulary import ROOMS

UNSEEN_ROOM_PROB = 0.25
"""The chance that a room of which nothing has been seen is the one wanted."""

_VIEW_TEMPERATURE = 1.5  # A whole view is one opinion, with no neighbours to back it.
_WORTH_EXAMINING_LOG_ODDS, _MOST_EXAMINED = -2.2, 8
_URGENT_M = 20.0  # A certain match this far off needs a close-up no sooner than a hopeless one right here.
_WRONG_LOG_ODDS, _RIGHT_LOG_ODDS = -1.0, 2.0  # Of a room or a neighbour. A look-alike seldom has the right one.
_IN_ROOM_PROB = 0.35  # Against all the other kinds of room, this is a clear lead.
_MISPLACED_PROB = 0.15  # That a thing is the one meant, though its room or its neighbour is wrong.
_UNTOLD_FIT = 0.4  # If nothing at all fits better, the room or the neighbour has gone unrecognised.
_USUAL_ROOM_PROB = 0.7  # That a room of the kind in which a thing belongs holds one.
_OUTSKIRTS_PROB, _OUTSKIRTS_M = 0.45, 6.0  # Where a room ends is uncertain, so what lies near it fits a little.
_NARROWEST_GAP_M, _MIDWAY_M = 0.9, 0.55  # Of two things that one can be between, and how near to its middle.
_KEEP_OFF_M = 0.9  # From the outline of a thing to avoid.
_PLACE_M, _NAMED_ROOM_M = 1.5, 5.0  # How far a named place extends; one that is a room ends at its walls too.


class Grounding:
    """One `World`, ready to be asked about subgoals. Relevance runs from 0 to 1, and above 0.5 means found.

    Attributes:
        centres, features: [O, 2] and [O, D] of the instances.
        relevance: From a subgoal to the [O] relevance of each instance, with its words as they were first read.
        nodes_in: From a room's name, and its probability where nothing is known, to whether each node is in one.
    """

    def __init__(self, matcher: Matcher, world: World, uncertainty_weight: float) -> None:
        self._matcher, self._graph, self._world = matcher, world.graph, world
        self._evidence = Evidence(matcher, world.instances, uncertainty_weight, world.pose.z)
        self._views = Fits(matcher, np.array([view.feature for view in world.views]))
        self.centres, self.features = self._evidence.positions[:, :2], self._evidence.features
        self._recognition = Recognition(matcher, self._evidence, world.close_ups)
        self._proposals, self._recognised = cache(self._proposals_for), cache(self._recognise)
        self._context, self._fits_beside = cache(self._context_of), cache(self._beside)
        self._instances_in = cache(self._room_at_instances)
        self._near_room, self._usual_room = cache(self._outskirts), cache(self._likest_room)
        self.relevance, self.nodes_in = cache(self.weighted), cache(self._room_at_nodes)

    def weighted(self, subgoal: Subgoal, bonus: Array | float = 0.0) -> Array:
        """[O] relevance of each instance as what the subgoal leads to, with FGIP's bonus in log-odds."""
        landmark = subgoal.landmark
        # The way out of a room is through a door, which no room's look can show: the policy explores for it.
        if landmark is None or subgoal.action is Action.LEAVE or not len(self.centres):
            return np.zeros(len(self.centres))
        if landmark.is_room:
            return self._instances_in(landmark.phrase)
        gain, ceiling = self._context(subgoal)
        return expit(self._recognised(subgoal).log_odds + bonus + gain) * ceiling

    def last_resort(self, subgoal: Subgoal, relevance: Array) -> Array:
        """[O] as in `SubgoalScores`. Rooms and neighbours are hard to make out, so they only choose among things."""
        if not relevance.any():
            return relevance
        if not subgoal.names_a_thing:
            return np.maximum(relevance, relevance / (relevance.max() + OVERLOOKED_ODDS))
        gain, ceiling = self._context(subgoal)
        of_its_kind = expit(self._recognised(subgoal).log_odds + np.maximum(gain, 0))
        fit, things = ceiling / max(ceiling.max(), _UNTOLD_FIT), [each.members for each in self._proposals(subgoal)]
        claims, result = np.array([(of_its_kind * fit)[each].max() for each in things]), relevance.copy()
        centres = self.centres[[each[0] for each in things]]
        # Things that stand together have the same room and neighbours, and so are no rivals.
        for members, rivals in zip(things, (cdist(centres, centres) > REACH_M[Relation.BESIDE]) @ claims, strict=True):
            share = fit[members] / (fit[members] + rivals + OVERLOOKED_ODDS)
            result[members] = np.maximum(result[members], of_its_kind[members] * share)
        return result

    def doubts(self, subgoal: Subgoal) -> Array:
        """[O] as in `SubgoalScores`."""
        return self._recognised(subgoal).doubts if subgoal.names_a_thing else self._evidence.doubts

    def to_examine(self, subgoal: Subgoal) -> list[Box]:
        """The things that may be its landmark, the likely and near ones first."""
        relevance, xy = self.relevance(subgoal), self._world.pose.xy

        def urgency(thing: Proposal) -> float:
            return float(relevance[thing.members].max() - math.dist(thing.box.position[:2], xy) / _URGENT_M)

        return [each.box for each in sorted(self._proposals(subgoal), key=urgency, reverse=True)]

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
                return self.nodes_in(landmark.phrase)
            return np.maximum(self.nodes_in(landmark.phrase, UNSEEN_ROOM_PROB), MAYBE_IN * self._is_in_a_bare_room())
        return np.zeros(len(self._graph))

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
        return self._usual_room(landmark.kind)

    def _covered_by(self, landmark: Landmark, wanted: Sequence[Landmark]) -> Array:
        """[P] whether each node is in a room, or close to a thing. One that is more like a wanted thing is that."""
        graph = self._graph
        if landmark.is_room:
            return self.nodes_in(landmark.phrase)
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

    def _in_named_room(self, name: str, points: Array, rooms: Array) -> Array | None:
        """[N] whether each of [N, 2] points is in the room round a named place; None if no place has the name."""
        if not (place := self._world.named_places.get(name)):
            return None
        is_near = np.linalg.norm(points - place.xy, axis=1) < _NAMED_ROOM_M
        return 1.0 * (is_near & (rooms == self._graph.rooms[self._graph.nearest(place.xy)]))

    def _is_in_a_bare_room(self) -> Array:
        """[P] whether each node's room has shown only walls and floor, and so may be of any kind."""
        rooms, things = self._graph.rooms, self._evidence.fits.is_thing >= FOUND
        return ~np.isin(rooms, self._evidence.rooms[things])

    def _likest_room(self, kind: str) -> str:
        return ROOMS[int(np.argmax(self._matcher.rooms @ self._matcher.embed([kind])[0]))]

    def _thing(self, landmark: Landmark) -> Array:
        return self._recognition.first(landmark).log_odds

    def _context_of(self, subgoal: Subgoal) -> tuple[Array, Array]:
        """[O] what its room and neighbours add to each instance's log-odds, and [O] the most relevance they allow."""
        assert subgoal.landmark
        fits = [self._fits_beside(other, subgoal.landmark) for other in subgoal.beside]
        context = [(np.mean(fits, axis=0) + np.min(fits, axis=0)) / 2] if fits else []
        if subgoal.room:
            context.append(np.maximum(self._instances_in(subgoal.room), self._near_room(subgoal.room)))
        gain = sum(
            (np.interp(fit, (0, FOUND, 1), (_WRONG_LOG_ODDS, 0, _RIGHT_LOG_ODDS)) for fit in context),
            np.zeros(len(self.centres)),
        )
        if subgoal.not_room:
            context.append(1 - self._instances_in(subgoal.not_room))
        # Saturating first would let a perfect look-alike in the wrong place end the search.
        worst = np.min([*context, np.full(len(self.centres), FITS_PROB)], axis=0) / FITS_PROB
        return gain, _MISPLACED_PROB + (1 - _MISPLACED_PROB) * worst

    def _proposals_for(self, subgoal: Subgoal) -> list[Proposal]:
        if not (subgoal.landmark and subgoal.names_a_thing and len(self.centres)):
            return []
        log_odds, evidence = self._thing(subgoal.landmark), self._evidence
        ranking = np.where(log_odds >= _WORTH_EXAMINING_LOG_ODDS, log_odds + self._context(subgoal)[0], -np.inf)
        return proposals(ranking, evidence.positions, evidence.sizes_m, _MOST_EXAMINED)

    def _recognise(self, subgoal: Subgoal) -> Recognised:
        assert subgoal.landmark
        pairs = ((each.members, self._recognition.close_up_of(each.box)) for each in self._proposals(subgoal))
        return self._recognition.second(subgoal.landmark, [(members, each) for members, each in pairs if each])

    @cached_property
    def _rooms_at_instances(self) -> Callable[[str, float], Array]:
        evidence = self._evidence
        return evidence.rooms_at(evidence.positions, None if self._graph.is_discrete else evidence.rooms)

    @cached_property
    def _rooms_at_nodes(self) -> Callable[[str, float], Array]:
        return self._evidence.rooms_at(self._graph.positions, None if self._graph.is_discrete else self._graph.rooms)

    def _room_at_instances(self, name: str) -> Array:
        if (named := self._in_named_room(name, self.centres, self._evidence.rooms)) is not None:
            return named
        return _decided(self._rooms_at_instances(name, 0.0))

    def _room_at_nodes(self, name: str, prior: float = 0.0) -> Array:
        graph = self._graph
        if (named := self._in_named_room(name, graph.positions[:, :2], graph.rooms)) is not None:
            return named
        if is_any_room(name):
            return np.full(len(graph), FOUND if prior else 0.0)
        share = self._rooms_at_nodes(name, prior)
        if graph.is_discrete:  # With no walls to go by, the panorama has a say on where it was taken.
            by_views = self._views.in_room(name).mean()
            share[0] = (by_views + share[0]) / 2 if len(self.centres) else by_views
        return np.maximum(_decided(share), by_shape(name, graph))

    def _outskirts(self, name: str) -> Array | float:
        if not (inside := self.nodes_in(name) >= FOUND).any():
            return 0.0
        nodes = cdist(self.centres, self._graph.positions[:, :2]).argmin(axis=1)
        return _OUTSKIRTS_PROB * np.exp(-self._graph.distances_m(np.flatnonzero(inside))[nodes] / _OUTSKIRTS_M)

    def _between(self, one: Landmark, other: Landmark) -> Array:
        """[P] which nodes lie midway across the narrowest gaps between two landmarks, which may be two of a kind."""
        ours, theirs = (self.centres[best_matches(self.relevance(Subgoal(e.span, landmark=e)))] for e in (one, other))
        gaps_m, middles = cdist(ours, theirs).ravel(), ((ours[:, None] + theirs) / 2).reshape(-1, 2)
        midway = cdist(middles, self._graph.positions[:, :2]) <= _MIDWAY_M
        # Two parts of one long thing have no floor between them.
        is_gap = (gaps_m >= _NARROWEST_GAP_M) & (gaps_m <= REACH_M[Relation.OPPOSITE]) & midway.any(axis=1)
        return midway[is_gap & (gaps_m <= gaps_m[is_gap].min(initial=np.inf) + _NARROWEST_GAP_M)].any(axis=0)

    def _beside(self, other: Neighbour, landmark: Landmark) -> Array:
        """[O] from 0 to 1, whether each instance stands to another thing as the clause says."""
        place = self._world.named_places.get(other.landmark.phrase)
        log_odds, centres = (
            (np.array([np.inf]), place.xy[None]) if place else (self._thing(other.landmark), self.centres)
        )
        may_be_it = not place and other.landmark.kind != landmark.kind
        return standing(other.relation, self.centres, self._thing(landmark), centres, log_odds, may_be_it)


def _decided(share: Array) -> Array:
    """A room's share of the vote, rescaled so that 0.5 divides in from out."""
    return share**2 / (share**2 + _IN_ROOM_PROB**2)
