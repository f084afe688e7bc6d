"""Whether the robot has carried out a subgoal."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, MAYBE_IN, THERE_M, Action, SubgoalScores, TargetKind, World
from vln_ros.policy.progress import Progress
from vln_ros.policy.targets import ASIDE_M, BESIDE_M, Targets

_REACHED_M = THERE_M + 0.05  # So that a node which is not worth a drive counts as reached.
_DETOUR_M = 2.0  # A move is barred once the robot has driven so much more than twice its length.
_STRIDE_M = 3.0  # How far a subgoal goes where there are only views, which do not say how far off a thing is.
_OVERDUE_M = 12.0  # After so long a search for a way past something, the next landmark is made for.
_RECKONED_PROB = 0.75  # That a distance was measured from the place, and in the direction, that was meant.
_LEAVE_M = 6.0  # Driven out of a room that was never recognised.


class Completion:
    """Holds where the robot is, and has been, against the subgoals' targets. An `index` is a subgoal's."""

    def __init__(self, world: World, scores: Sequence[SubgoalScores], targets: Targets, progress: Progress) -> None:
        self._world, self._graph, self._scores = world, world.graph, scores
        self._targets, self._progress = targets, progress

    @property
    def _active(self) -> SubgoalScores:
        return self._scores[self._progress.active]

    def is_done(self) -> bool:
        """Whether the active subgoal is carried out. Only `arrival` can say so of a stop beside a thing."""
        progress, motion, is_stop = self._progress, self._active.motion, self._progress.is_stop
        if place := self._targets.place:
            slack_m = THERE_M if is_stop or motion.action is Action.RETURN else BESIDE_M
            return abs(math.dist(place.xy, self._world.pose.xy) - self._targets.short_m) < slack_m
        if motion.target is TargetKind.NONE:
            return self._has_moved()
        if motion.action is Action.LEAVE:
            return (
                progress.driven_m > 0
                and self._targets.outside(progress.active)[0]
                and self.began_inside(progress.active)
            )
        if motion.target is TargetKind.THING and not self._world.instances:
            return progress.driven_m >= _STRIDE_M and self._active.groundedness >= FOUND
        if motion.target.is_a_way or (is_stop and not self._targets.ends_at_a_node()):
            return False
        if motion.action is Action.APPROACH and not is_stop and self._leads_to_the_next():
            return True
        # A thing that is only to be passed may have been passed already, before it was recognised.
        passes = motion.action is Action.PASS and motion.target is TargetKind.THING and not is_stop
        return self._touches(self._targets.nodes(progress.active), progress.trail if passes else [self._world.pose.xy])

    def is_behind(self) -> bool:
        """Whether the robot has gone as far as the active subgoal can mean, though it is not done."""
        progress, motion = self._progress, self._active.motion
        may_go_undone = progress.can_pass_over(progress.active) and not progress.is_last
        if motion.action is Action.LEAVE:
            is_out = progress.driven_m > 0 and self._targets.outside(progress.active)[0]
            return bool(is_out or (may_go_undone and progress.driven_m > _LEAVE_M and not progress.is_held))
        if (end := progress.end) is not None:
            is_barred = progress.driven_m > 2 * math.dist(end, progress.began_at[:2]) + _DETOUR_M
            return may_go_undone and (is_barred or self._is_level(end))
        if not may_go_undone or motion.target not in (TargetKind.THING, TargetKind.ROOM):
            return False
        if motion.target is TargetKind.THING and not self._world.instances:
            return progress.driven_m >= _STRIDE_M
        if self._targets.nodes(progress.active).any() or progress.is_held:
            return False
        is_overdue = motion.action is Action.PASS and progress.driven_m > _OVERDUE_M
        return bool((is_overdue or motion.action is Action.APPROACH) and self._targets.nodes(progress.active + 1).any())

    def is_near_the_end(self) -> bool:
        """Whether a move is done as well as it can be with something in the way.

        One that a landmark follows is a person's guess at a distance, and may be out by a share of it.
        """
        progress, end = self._progress, self._progress.end
        assert end is not None, "the active subgoal is a move"
        told_m, off_m = math.dist(end, progress.began_at[:2]), math.dist(end, self._world.pose.xy)
        return off_m < told_m / 3 if progress.onward else self._is_level(end) and off_m < min(ASIDE_M, told_m / 2)

    def was_done(self, index: int, is_there: bool) -> bool:
        """Whether the robot has since left or entered a subgoal's room. `is_there` at the instruction's end."""
        progress, scores = self._progress, self._scores[index]
        if scores.motion.action is Action.LEAVE:
            return self.began_inside(index) and self._touches(
                self._targets.outside(index), progress.trail_of(index), ASIDE_M
            )
        # With the thing found that the room was said to hold, less evidence of the room will do.
        nodes = scores.nodes >= MAYBE_IN if is_there and scores.motion.is_required else self._targets.nodes(index)
        return self._touches(nodes, progress.trail_of(index), ASIDE_M)

    def confidence(self) -> float:
        """In a subgoal that `is_done`."""
        motion = self._active.motion
        if motion.target is TargetKind.ROOM and motion.action is not Action.LEAVE:  # This room, and not the best one.
            is_here = self._graph.gaps_m(self._world.pose.xy) < _REACHED_M
            return max(float(self._active.nodes[is_here].max()), FOUND)
        is_sighted = motion.target is not TargetKind.NONE and motion.action is not Action.LEAVE
        earlier = self._progress.motions[: self._progress.active]
        is_reckoned = self._progress.end is not None and any(each.target is not TargetKind.NONE for each in earlier)
        return max(self._active.groundedness, FOUND) if is_sighted else _RECKONED_PROB if is_reckoned else 1.0

    def _leads_to_the_next(self) -> bool:
        """Whether the next landmark has shown on the way towards the active one, which then has done its job."""
        progress, targets = self._progress, self._targets
        has_shown = targets.relevance(progress.active + 1).max(initial=0) >= FOUND
        if progress.turns_next or progress.motion.is_required or not has_shown:
            return False
        to_this_m, to_next_m = (
            self._graph.distances_m(0)[targets.nodes(index)].min(initial=np.inf)
            for index in (progress.active, progress.active + 1)
        )
        return bool(progress.driven_m > 0 and to_next_m < to_this_m < np.inf)

    def _has_moved(self) -> bool:
        progress, motion = self._progress, self._active.motion
        if progress.turn:
            return progress.turn.is_done or self._graph.is_discrete
        if (end := progress.end) is None:
            return False
        if motion.distance_m is None and not progress.is_last:
            return True  # A bare turn lives on as the heading of the next subgoal.
        is_there = math.dist(end, self._world.pose.xy) < _REACHED_M or self._graph.is_discrete
        return self._is_level(end) and bool(is_there or (progress.onward and self.is_near_the_end()))

    def _is_level(self, end: Array) -> bool:
        """Whether the robot has come as far as the [2] end of a move, however far to one side."""
        told = end - self._progress.began_at[:2]
        told_m = math.hypot(*told)
        return bool((end - self._world.pose.xy) @ told / told_m < min(_REACHED_M, told_m / 2))

    def _touches(self, nodes: Array, points: Sequence[Array] | Array, within_m: float = _REACHED_M) -> bool:
        return bool((cdist(self._graph.positions[nodes, :2], points) < within_m).any())

    def began_inside(self, index: int) -> bool:
        """Whether the robot can have been in the room that it is to leave, at first or on its way."""
        graph, inside, first = self._graph, self._scores[index].nodes, self._targets.first_node(index)
        if graph.is_discrete or max(inside[first], np.median(inside[graph.rooms == graph.rooms[first]])) >= MAYBE_IN:
            return True
        return self._touches(inside >= FOUND, self._progress.trail_of(index))
