"""Which nodes carry out each subgoal."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import FOUND, Action, SubgoalScores, TargetKind, World, best_matches
from vln_ros.policy.counting import LEVEL_M, Entry, Origin, counted, counted_room
from vln_ros.policy.course import Course, doubled_back_m, is_level
from vln_ros.policy.progress import Progress
from vln_ros.policy.rooms import SURELY_IN_PROB, outside, well_inside
from vln_ros.policy.routing.corridor import CELL_M, Corridor
from vln_ros.policy.routing.routes import Routes
from vln_ros.policy.search import Search

BESIDE_M, _SHORT_OF_M, _TOWARDS_M, _PAST_M = 1.1, 1.4, 2.0, 1.4
ASIDE_M = 0.7  # How far from the point that it was told the robot may end, if something stands there.
_WORTH_DRIVING_M, _WORTH_GOING_BACK_M = 5.0, 1.0  # For a landmark that is only plausible.
_AS_GOOD_A_ROOM = 0.9
_VALUE_M = 2.0  # The detour that a unit of frontier value is worth, among nodes that all carry out a subgoal.
_ELSEWHERE_PROB = 0.1  # That a thing is meant which is not in the corridor, or beyond the door, that was told.
_BACK_M, _FARTHEST_BACK_M = 4.0, 5.0  # So far back towards the start, a node is e times less likely.


class Targets:
    """Language's scores, joined with the geometry of the route. An `index` is a subgoal's."""

    def __init__(
        self, world: World, scores: Sequence[SubgoalScores], routes: Routes, progress: Progress, search: Search
    ) -> None:
        self._is_last_resort, self._enough = search.is_over, search.enough
        self._world, self._graph, self._scores = world, world.graph, scores
        self._routes, self._progress = routes, progress
        self.centres = np.reshape([each.position[:2] for each in world.instances], (-1, 2))
        self._counted: dict[tuple[int, int, float, bool, Entry], Array] = {}
        self._courses: dict[tuple[int, int, float, bool], Course] = {}
        self._back_m = np.zeros(len(self._graph))
        if len(scores) > 1:  # People describe short ways, so a route seldom doubles back.
            self._back_m = doubled_back_m(self._graph, progress.start, self._graph.positions[0])

    @property
    def _active(self) -> SubgoalScores:
        return self._scores[self._progress.active]

    @property
    def place(self) -> Pose | None:
        """Where the active subgoal leads, if that is known without a search."""
        x, y, z = self._progress.home.tolist()
        return Pose(x, y, z=z) if self._active.motion.action is Action.RETURN else self._active.place

    @property
    def short_m(self) -> float:
        """How far from that the robot is to stop."""
        motion = self._active.motion
        return (motion.distance_m or _SHORT_OF_M) if motion.action is Action.STOP_SHORT else 0.0

    @property
    def is_in_a_corridor(self) -> bool:
        """Whether the active subgoal's landmark is first to be sought along the corridor in which that began."""
        progress = self._progress
        leads_on = progress.leads_to_a_count or progress.turns_next
        is_told = progress.origin_of(progress.active).entry is Entry.CORRIDOR or (leads_on and not progress.is_stop)
        return is_told and not (progress.motion.is_in_room or progress.has_searched_the_corridor)

    @property
    def likeness_to_a_door(self) -> Array:
        """[O] of each instance, if the active subgoal counts doors. It is no match for that, but may be a shut one."""
        return self._active.instances * (self._active.motion.target is TargetKind.DOOR)

    @property
    def is_in_its_room(self) -> Array:
        """[P] whether each node is where the active subgoal's thing should be, and so worth looking over closely."""
        return self._active.in_its_room >= SURELY_IN_PROB

    def relevance(self, index: int | None = None) -> Array:
        """[O] of each instance, once the subgoal's direction, side and ordinal have had their say."""
        index = self._progress.active if index is None else index
        scores, origin = self._scores[index], self._progress.origins.get(index)
        if scores.motion.target.is_a_way:
            return np.zeros_like(scores.instances)
        if origin is None:
            return scores.instances
        if scores.motion.target is not TargetKind.THING:
            return scores.instances * self._is_the_room(index, self._world.instance_rooms)
        if (key := (index, origin.on_trail, origin.yaw, origin.is_told, origin.entry)) not in self._counted:
            course, nodes = self._course(index), self._world.nodes_by
            relevance = course.expecting(scores.instances, nodes) * self._where_it_was_told(index, origin)
            is_beyond = origin.entry is Entry.DOOR  # All that is in the room lies ahead.
            origin = origin._replace(is_told=origin.is_told and not is_beyond)
            fits = np.ones(len(nodes)) if is_beyond else course.fits(nodes)
            self._counted[key] = counted(relevance, self.centres, fits, scores.motion, origin, self._is_last_resort)
        return self._counted[key]

    def frontier_value(self) -> Array:
        """[P] language's, plus for lying the way that the instruction points, and less for leading back."""
        if place := self.place:
            return self.towards(place.xy)
        value = self._active.frontier_value - np.minimum(self._back_m, _FARTHEST_BACK_M) / _BACK_M
        active = self._progress.active
        if (origin := self._progress.origin_of(active)).entry is Entry.DOOR:
            is_there = self._is_beyond(origin) | self._active.motion.is_in_room
            return value + np.where(is_there, 0, 2 * np.log(_ELSEWHERE_PROB)) + self.behind_the_door()
        return value + self._course(active).value()

    def towards(self, xy: Array) -> Array:
        """[P] the frontier value of a search for a way to a known [2] point."""
        return -self._graph.gaps_m(xy) / _VALUE_M

    def behind_the_door(self) -> Array:
        """[P] which nodes are in the room that the last subgoal has led into by its door. There may be none."""
        progress, graph = self._progress, self._graph
        if (origin := progress.origin_of(progress.active)).entry is not Entry.DOOR or progress.motion.is_in_room:
            return np.zeros(len(graph), bool)
        return np.asarray(self._is_beyond(origin) & (graph.rooms == graph.rooms[self._sides_of_door(origin)[0]]))

    def best_node(self) -> int | None:
        """Of those that carry out the subgoal, the one that makes the route on to the next known landmark shortest."""
        later = range(self._progress.active + 1, len(self._scores))
        if self._active.motion.target not in (TargetKind.THING, TargetKind.ROOM):
            return None
        if self._active.motion.action is Action.LEAVE:
            # Any other way out is best found by exploring, but a turn counts from the doorway.
            onward = self._scores[later[0]].motion if later else None
            if onward and onward.target in (TargetKind.THING, TargetKind.ROOM) and onward.turn_rad is None:
                return None
            nodes = self.outside(self._progress.active)
        elif not self._progress.is_stop or self.ends_at_a_node():
            nodes = self.nodes(self._progress.active)
        else:
            return None
        cost_m = 1.05 * self._routes.distance_m  # Of equals, the nearest.
        if later or self._active.motion.target is TargetKind.ROOM:
            cost_m -= _VALUE_M * self.frontier_value()
        if (next_nodes := next((each for each in map(self.nodes, later) if each.any()), None)) is not None:
            cost_m += self._graph.distances_m(np.flatnonzero(next_nodes))
        node = int(np.where(nodes, cost_m, np.inf).argmin())
        return node if nodes[node] else None

    def must_end_at_a_node(self) -> bool:
        """Whether standing beside the landmark would not do: "between" it and another, or so many metres before it."""
        motion = self._active.motion
        return motion.is_between or (motion.action is Action.STOP_SHORT and bool(motion.distance_m))

    def ends_at_a_node(self) -> bool:
        """Whether a stop is somewhere other than beside its landmark."""
        motion = self._active.motion
        stops_short = motion.action is Action.STOP_SHORT and self.relevance().max(initial=0) >= FOUND
        return bool(stops_short or motion.target is not TargetKind.THING or self._active.nodes.any())

    def nodes(self, index: int) -> Array:
        """[P] which reachable nodes carry out a subgoal that passes, reaches or enters its landmark."""
        scores = self._scores[index]
        nodes = (scores.nodes >= SURELY_IN_PROB) & (scores.motion.action is not Action.LEAVE)
        if scores.place:
            nodes = self._graph.gaps_m(scores.place.xy) < BESIDE_M
        elif scores.motion.target is TargetKind.ROOM:
            nodes &= self._is_the_room(index, self._graph.rooms) & ~self._was_left(index)
            if index == self._progress.active and not (self._is_last_resort or scores.motion.ordinal):
                nodes &= self._course(index).holds()
            if index == self._progress.active and self._progress.is_stop and not scores.motion.ordinal:
                # Rooms look alike, so one to stop in must be as sure as a thing, and about the best so far.
                nodes &= scores.nodes >= max(self._enough, _AS_GOOD_A_ROOM * scores.nodes.max())
            if index == len(self._scores) - 1 and scores.motion.action is Action.ENTER:
                nodes = well_inside(self._graph, nodes)
        elif scores.motion.target is TargetKind.THING and not nodes.any():
            nodes = self._beside(index)
        return nodes & np.isfinite(self._routes.distance_m)

    def outside(self, index: int) -> Array:
        """[P] which nodes lie out of the room that is to be left: through a doorway, or where its look has ended."""
        is_reachable = np.isfinite(self._routes.distance_m)
        return outside(self._graph, self._scores[index].nodes, self.first_node(index), is_reachable)

    def is_still_to_leave(self, later: int) -> bool:
        """Whether what seems a later subgoal's landmark is in the very room that the active one leads out of."""
        active, nodes = self._progress.active, self.nodes(later)
        is_leaving = self._active.motion.action is Action.LEAVE and not self._graph.is_discrete
        return bool(is_leaving and nodes.any() and not (nodes & self.outside(active)).any())

    def first_node(self, index: int) -> int:
        """Where a subgoal began."""
        progress = self._progress
        return self._graph.nearest(progress.began_at if index == progress.active else progress.origin_of(index).xy)

    def _course(self, index: int) -> Course:
        origin = self._progress.origin_of(index)
        if (key := (index, origin.on_trail, origin.yaw, origin.is_told)) not in self._courses:
            progress = self._progress
            began = progress.set_out_from(index) if progress.is_on_a_route(index) else None
            self._courses[key] = Course(self._graph, origin, self._scores[index].motion, began)
        return self._courses[key]

    def _was_left(self, index: int) -> Array:
        """[P] which nodes are in a room that an earlier subgoal has led out of, with none entered since."""
        progress, rooms = self._progress, self._graph.rooms
        earlier = takewhile(lambda each: progress.motions[each].action is not Action.ENTER, reversed(range(index)))
        left = [each for each in earlier if progress.motions[each].action is Action.LEAVE and each in progress.origins]
        return np.isin(rooms, [rooms[self.first_node(each)] for each in left]) & (rooms != rooms[0])

    def _where_it_was_told(self, index: int, origin: Origin) -> Array:
        """[O] 1 for each instance in the corridor, or beyond the door, that leads to a subgoal; else less."""
        graph, points = self._graph, self._world.fronts
        is_there = np.ones(len(points), bool)
        if self._scores[index].motion.is_in_room or not (graph.floor_plan and len(points)):
            return is_there.astype(np.float32)
        if origin.entry is Entry.CORRIDOR and index == self._progress.active and self.is_in_a_corridor:
            corridor = Corridor(graph.floor_plan, origin)
            is_there = corridor.holds(points, CELL_M) | (not corridor.is_clear)
        elif origin.entry is Entry.DOOR:
            is_there = self._is_beyond(origin)[self._world.nodes_by]
        return np.where(is_there, 1, _ELSEWHERE_PROB).astype(np.float32)

    def _is_beyond(self, door: Origin) -> Array:
        """[P] whether each node is nearer to the inside of a door than to its outside."""
        inside_m, outside_m = map(self._graph.distances_m, self._sides_of_door(door))
        return np.asarray(inside_m <= outside_m)

    def _sides_of_door(self, origin: Origin) -> tuple[int, int]:
        """A node beyond it, and one before it."""
        step = BESIDE_M * np.array([np.cos(origin.yaw), np.sin(origin.yaw)])
        return self._graph.nearest(origin.xy + step), self._graph.nearest(origin.xy - step)

    def _is_the_room(self, index: int, rooms: Array) -> Array | bool:
        """Which of some rooms' numbers is that of "the second bedroom". Any will do if the subgoal does not say."""
        scores, origin = self._scores[index], self._progress.origins.get(index)
        if origin is None or not scores.motion.ordinal or self._graph.is_discrete:
            return True
        return np.asarray(rooms == counted_room(scores.nodes >= SURELY_IN_PROB, self._graph, scores.motion, origin))

    def _beside(self, index: int) -> Array:
        graph, motion, relevance = self._graph, self._scores[index].motion, self.relevance(index)
        best = best_matches(relevance)
        halves_m = np.reshape([self._world.instances[each].size_m[:2] / 2 for each in best], (-1, 2))
        outside_m = np.maximum(np.abs(graph.positions[:, None, :2] - self.centres[best]) - halves_m, 0)
        gaps_m = np.linalg.norm(outside_m, axis=2)
        is_too_near = gaps_m.min(axis=1, initial=np.inf) < (motion.distance_m or 0) - ASIDE_M
        gaps_m[graph.rooms[:, None] != self._world.instance_rooms[best]] += BESIDE_M
        short_m = max(motion.distance_m or _SHORT_OF_M, BESIDE_M)
        reach_m = {Action.APPROACH: _TOWARDS_M, Action.STOP_SHORT: short_m, Action.PASS: _PAST_M}
        near_m = reach_m.get(motion.action, BESIDE_M)
        # A thing may stand on another, which keeps the robot off.
        beside = gaps_m <= max(min(gaps_m.min(initial=np.inf) + LEVEL_M, _TOWARDS_M), near_m)
        if motion.action is Action.STOP_SHORT:
            beside[is_too_near] = False
        if motion.action is Action.PASS and (origin := self._progress.origins.get(index)):
            level = beside & is_level(graph.positions[:, :2], self.centres[best], origin)
            beside = level if level.any() else beside
        is_sure, is_onward = relevance.max(initial=0) >= FOUND, self._back_m <= _WORTH_GOING_BACK_M
        is_near = is_sure | ((self._routes.distance_m <= _WORTH_DRIVING_M) & (motion.action is not Action.APPROACH))
        return beside.any(axis=1) & is_near & (is_onward | (is_sure and motion.action is not Action.APPROACH))
