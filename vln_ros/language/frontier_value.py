"""How likely a search from each node is to find what the instruction names, judging by meaning alone."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, Action, Subgoal, World, most_relevant
from vln_ros.language.grounding import Grounding
from vln_ros.language.rooms import UNSEEN_ROOM_PROB

_NOT_AS_NAMED_PROB, _NOT_AS_USUAL_PROB = 0.1, 0.3  # That a thing is not in the room named, or in its usual one.
_ROOMFUL_M2, _THROUGH_A_DOOR_M2, _BY_A_DOOR_M = 12.0, 4.0, 1.0
_ONLY_ONE_PROB = 0.8  # That a building has no other room of the named kind than the one found.
_LEFT_FOR_GOOD_PROB = 0.75  # That the route does not come back to a room that it leaves.
_PULL_M = 3.0
# For a node that lies in a view of the landmark or its room, and beside a likely one.
_IN_VIEW_LOG_ODDS, _PULL_LOG_ODDS = 0.8, 3.0


class FrontierValue:
    def __init__(self, world: World, grounding: Grounding) -> None:
        self._world, self._grounding = world, grounding
        dx, dy = (world.graph.positions[:, :2] - world.pose.xy).T
        bearings = np.arctan2(dy, dx)
        self._shows = np.array([np.cos(bearings - v.heading_rad) > np.cos(v.fov_rad / 2) for v in world.views])
        self._pull = cache(self._nearness)

    def of(self, remaining: Sequence[Subgoal]) -> Array:
        """[P] as in `SubgoalScores`, for the first of the subgoals that remain."""
        active, things = remaining[0], [each for each in remaining if each.names_a_thing][:2]
        value = self._by_room(remaining[: remaining.index(things[0]) + 1] if things else remaining)
        if left := active.landmark.phrase if active.landmark and active.action is Action.LEAVE else active.not_room:
            value += np.log(1 - _LEFT_FOR_GOOD_PROB * self._grounding.rooms.at_nodes(left))
        # A view shows what lies beyond the depth camera's range too.
        value += _IN_VIEW_LOG_ODDS * (
            self._shows * self._grounding.views(things[0] if things else active)[:, None]
        ).max(axis=0)
        neighbours = [Subgoal(each.span, landmark=other.landmark) for each in things for other in each.beside]
        return value + _PULL_LOG_ODDS * np.max([self._pull(each) for each in (*things, *neighbours)], axis=0, initial=0)

    def _by_room(self, subgoals: Sequence[Subgoal]) -> Array:
        """[P] for lying in a room that is named, or in which a landmark belongs."""
        rooms = {each: names for each in subgoals if (names := self._grounding.rooms_of(each))}
        if not rooms:
            return np.zeros(len(self._world.graph))
        is_named = any(each.room or not each.names_a_thing for each in rooms)
        at_nodes = self._grounding.rooms.at_nodes
        inside = np.max([at_nodes(name, UNSEEN_ROOM_PROB) for name in set.union(*rooms.values())], axis=0)
        elsewhere = 1 - _ONLY_ONE_PROB * is_named * inside.max() ** 4
        inside = np.maximum(inside, FOUND * elsewhere * self._opens_a_room)
        return np.log((_NOT_AS_NAMED_PROB if is_named else _NOT_AS_USUAL_PROB) + inside)

    @cached_property
    def _opens_a_room(self) -> Array:
        """[P] from 0 to 1, whether another room may begin at each node: much is unseen from it, or some by a door."""
        graph = self._world.graph
        unseen_m2, sills = graph.unseen_m2.sum(axis=1), graph.floor_plan.sills if graph.floor_plan else np.zeros((0, 2))
        is_by_a_door = cKDTree(sills).query(graph.positions[:, :2])[0] < _BY_A_DOOR_M
        return np.asarray(1 - np.exp(-((unseen_m2 / np.where(is_by_a_door, _THROUGH_A_DOOR_M2, _ROOMFUL_M2)) ** 2)))

    def _nearness(self, subgoal: Subgoal) -> Array:
        relevance = self._grounding.relevance(subgoal)
        best = most_relevant(relevance)
        nearness = np.exp(-cdist(self._world.graph.positions[:, :2], self._grounding.centres[best]) / _PULL_M)
        return (np.minimum(relevance[best], FOUND) ** 2 / FOUND * nearness).max(axis=1, initial=0)
