"""Each subgoal's status, and the direction and distance that the active one gives."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from vln_ros.core.geometry import Array, Pose, wrap_angle
from vln_ros.core.types import THERE_M, Action, Correction, Motion, NavigationGraph, SubgoalStatus, TargetKind
from vln_ros.policy.counting import Entry, Origin
from vln_ros.policy.turning import Turn

_PLAIN_MOVE_M = 1.5  # How far "turn left" goes when nothing follows it.
_LEG_M = 1.6  # The least drive, or stretch of floor, that shows a direction.
_DODGE_RAD = 0.9  # A drive past something that strays less than this from the way that was told has only gone round it.
_U_TURN_RAD = 2.5
_STOPS = (Action.REACH, Action.ENTER, Action.STOP_SHORT)


class Corner(NamedTuple):
    """A turn to one side that was told in a corridor, where it can only be made at an opening."""

    origin: Origin
    side: int
    is_at_a_landmark: bool


class Progress:
    """Follows the robot through the subgoals.

    Attributes:
        active: The index of the one that it is carrying out.
        heading_rad: The world direction that the subgoals last gave, until the next landmark is reached.
        turn: The active subgoal's, if that is to turn on the spot.
        start, began_at: [3] where the instruction and the active subgoal began.
        driven_m: Since then.
        home: [3] where a return leads: the start or, if the instruction opens with one, that of the one before.
        trail: [2] points along all that it has driven.
        origins: By index, where each subgoal first began, facing the way that it leads.
        confidence: The least of that in each stop on the way, times the chance that each way was the one meant.
        corner: That which is to be turned before the active subgoal can begin.
        faced: [2] the gaps in walls, and other places on the way, that it has turned to.
        looked_round: [2] where it has turned right round in the room behind a door, for the active subgoal.
        is_following: Whether it is following a corridor or going through a doorway, which no other clause interrupts.
        is_lost: Whether the directions have proved not to fit, so that nothing after them can be trusted.
        seeks_a_door: Whether what seemed the way out of a room has proved to be none.
        has_searched_the_corridor: For the active subgoal's landmark, and in vain.
    """

    def __init__(self, motions: Sequence[Motion], start: Pose, last_start: Array | None) -> None:
        self.motions, self._pose, self._travel_rad = motions, start, start.yaw
        self.start = self.began_at = start.position
        self.home = last_start if last_start is not None and motions[0].action is Action.RETURN else self.start
        self.statuses = [SubgoalStatus.PENDING] * len(motions)
        self.heading_rad: float | None = None
        self.trail, self.confidence = [start.xy], 1.0
        self.origins: dict[int, Origin] = {}
        self.corner: Corner | None = None
        self.faced: list[Array] = []
        self.looked_round: list[Array] = []
        self.is_following = self.is_lost = False
        self._leads_on: Origin | None = None
        self._passed_over: set[int] = set()  # Not done when the next began, whatever has turned out since.
        self._begin(0)

    @property
    def motion(self) -> Motion:
        return self.motions[self.active]

    @property
    def is_last(self) -> bool:
        return self.active == len(self.motions) - 1

    @property
    def is_stop(self) -> bool:
        """Whether the robot must get to the active subgoal's landmark and see it there, as it must the last one's."""
        return self.is_last or (self.motion.action in _STOPS and not self.can_pass_over(self.active))

    @property
    def is_held(self) -> bool:
        """Whether the active subgoal is kept to however long it takes, since a count begins where it ends."""
        return self.is_following or (self.motion.action is Action.LEAVE and self.leads_to_a_count)

    @property
    def leads_to_a_count(self) -> bool:
        """Whether a later subgoal is a door, a turning or an end, with no stop before it."""
        later = takewhile(
            lambda each: each.action not in _STOPS or each.target.is_a_way, self.motions[self.active + 1 :]
        )
        return any(each.target.is_a_way for each in later)

    @property
    def turns_next(self) -> bool:
        """Whether a turn is told as the active subgoal ends."""
        return bool(self.motion.then_rad or (not self.is_last and self.motions[self.active + 1].turn_rad))

    @property
    def onward(self) -> Motion | None:
        """The next subgoal that has a landmark."""
        return self._onward(self.active)

    @property
    def end(self) -> Array | None:
        """[2] where the distance that the active subgoal gives, or that a last bare turn implies, leads."""
        motion = self.motion
        if motion.action is not Action.MOVE or motion.is_on_the_spot or self.heading_rad is None:
            return None
        ahead = np.array([math.cos(self.heading_rad), math.sin(self.heading_rad)])
        return self.began_at[:2] + (motion.distance_m or _PLAIN_MOVE_M) * ahead

    @property
    def has_lost_its_bearings(self) -> bool:
        """Whether the active subgoal is a move that counts from a landmark which was never reached."""
        anchors = [
            index
            for index, each in enumerate(self.motions[: self.active + 1])
            if each.target is not TargetKind.NONE or each.action is Action.RETURN
        ]
        return bool(anchors) and anchors[-1] in self._passed_over

    def can_pass_over(self, index: int) -> bool:
        """Whether a subgoal may go undone, or is a room that will be left or entered on the way to the next one."""
        motion, onward = self.motions[index], self._onward(index)
        if self.is_lost:
            return False
        if onward and motion.target is TargetKind.ROOM and (motion.action is Action.LEAVE or onward.is_in_room):
            return True
        return not motion.is_required

    def is_on_a_route(self, index: int) -> bool:
        """Whether an earlier subgoal only describes the way to this one."""
        return any(each.action is Action.PASS and not each.is_required for each in self.motions[:index])

    def set_out_from(self, index: int) -> Array:
        """[2] where the leg that ends with a subgoal began: at the start, or after the last stop or U-turn."""
        for each in range(index, 0, -1):
            last, turn_rad = self.motions[each - 1], self.motions[each].turn_rad or 0
            has_stopped = last.action is Action.RETURN or (last.action in _STOPS and not self.can_pass_over(each - 1))
            if (has_stopped and not last.target.is_a_way) or max(abs(turn_rad), abs(last.then_rad or 0)) > _U_TURN_RAD:
                return self.origin_of(each).xy
        return self.start[:2]

    def trail_of(self, index: int) -> Array:
        """[N, 2] since a subgoal began, or else the latest one before it that did."""
        return np.array(self.trail[self.origin_of(index).on_trail :])

    def origin_of(self, index: int) -> Origin:
        return self.origins[max(each for each in self.origins if each <= index)]

    def move_to(self, pose: Pose, by_way_of: Sequence[Array] = ()) -> None:
        """`by_way_of` are the [2] waypoints that it passed."""
        for before, after in zip([self._pose.xy, *by_way_of], [*by_way_of, pose.xy], strict=True):
            dx, dy = after - before
            if (moved_m := math.hypot(dx, dy)) > THERE_M:
                self._travel_rad = math.atan2(dy, dx)
            self.driven_m += moved_m
            self.trail += list(np.linspace(before, after, math.ceil(moved_m / THERE_M) + 1)[1:])
        if self.turn:
            self.turn.note(pose.yaw - self._pose.yaw)
        self._pose = pose

    def correct(self, moved: Correction) -> None:
        """Follow the map. A direction turns as the place did at which it was given."""
        if self.heading_rad is not None:
            self.heading_rad = moved.heading_rad(self.began_at, self.heading_rad)
        self._travel_rad, self._pose = moved.heading_rad(self._pose.xy, self._travel_rad), moved.pose(self._pose)
        self.start, self.home, self.began_at = moved.points([self.start, self.home, self.began_at])
        self.trail = moved.points(self.trail)
        self.faced, self.looked_round = moved.points(self.faced), moved.points(self.looked_round)
        self.origins = {index: _corrected(each, moved) for index, each in self.origins.items()}
        if self.corner:
            self.corner = self.corner._replace(origin=_corrected(self.corner.origin, moved))

    def lead_on(self, origin: Origin, prob: float) -> None:
        """Say where the next subgoal counts from, as the active one ends, and the chance that this is right."""
        self._leads_on, self.confidence = origin, self.confidence * prob

    def set_out(self, origin: Origin | None, prob: float) -> None:
        """The active subgoal begins anew, with no corner left to turn, and from another origin if one is given."""
        self.corner, self.confidence = None, self.confidence * prob
        self.began_at, self.driven_m = self._pose.position, 0.0
        if origin:
            self.origins[self.active] = origin._replace(on_trail=len(self.trail) - 1)
            self.heading_rad = self._travel_rad = origin.yaw

    def finish(self, graph: NavigationGraph, is_done: bool = True, confidence: float = 1.0) -> None:
        """Begin the next subgoal. After a move, or on passing something, it leads on the same way unless it turns."""
        self._settle_the_way_it_came(graph)
        self._carry_the_heading_on(graph)
        motion = self.motion
        if motion.then_rad:
            self.heading_rad = self._travel_rad = wrap_angle(self._travel_rad + motion.then_rad)
        if motion.action is Action.TURN or (motion.action is Action.MOVE and motion.then_rad):
            self.heading_rad = None  # These say how to stand, and not where the next landmark lies.
        self.confidence = min(self.confidence, confidence)
        self._leave(self.active + 1, SubgoalStatus.DONE if is_done else SubgoalStatus.SKIPPED)

    def skip_towards(self, index: int) -> None:
        """Skip to a later subgoal, or to the first on the way that cannot be passed over."""
        index = next((each for each in range(self.active, index) if not self.can_pass_over(each)), index)
        if index > self.active and not self.is_held:
            self._hold_the_course(index)
            self._leave(index, SubgoalStatus.SKIPPED)

    def give_up(self) -> None:
        if self._leads_on:
            self.heading_rad = self._travel_rad = wrap_angle(self._leads_on.yaw + (self.motion.then_rad or 0.0))
        else:
            self._hold_the_course(self.active + 1)
        self._leave(self.active + 1, SubgoalStatus.FAILED)

    def go_back_to(self, index: int) -> None:
        """Take up a subgoal that was skipped. Its turn has been made. Nothing changes after a later stop."""
        since = range(index + 1, self.active)
        if any(self.motions[each].target is not TargetKind.NONE and not self.can_pass_over(each) for each in since):
            return
        if self.corner or any(each.target.is_a_way for each in self.motions[index + 1 : self.active + 1]):
            return
        self.statuses[index:], self.heading_rad = [SubgoalStatus.PENDING] * (len(self.motions) - index), None
        self._passed_over -= {*range(index, len(self.motions))}
        self._begin(index, turn=False)

    def stop(self, has_arrived: bool) -> None:
        self.statuses[self.active] = SubgoalStatus.DONE if has_arrived else SubgoalStatus.FAILED

    def _settle_the_way_it_came(self, graph: NavigationGraph) -> None:
        """The direction from which the next turn counts, after leaving a room or making a stop."""
        motion = self.motion
        if motion.action is Action.LEAVE:
            self._face_away_from_doorway(graph)
        elif motion.action is Action.RETURN or (self.is_stop and motion.target is not TargetKind.ROOM):
            # "Go straight to the table and turn left" counts from the way there, and not from how it parked.
            told_rad = self.heading_rad if self.turns_next else None
            self._travel_rad = told_rad if told_rad is not None and self._has_kept_to(told_rad) else self._pose.yaw

    def _carry_the_heading_on(self, graph: NavigationGraph) -> None:
        """The direction in which the next subgoal leads, if the one that ends gives any."""
        motion, (dx, dy) = self.motion, self._pose.xy - self.began_at[:2]
        goes_on = motion.action in (Action.PASS, Action.APPROACH) or motion.then_rad is not None
        if self._leads_on:
            self.heading_rad = self._travel_rad = self._leads_on.yaw
        elif motion.action in (Action.MOVE, Action.TURN) and self.heading_rad is not None:
            self._travel_rad, origin = self.heading_rad, self.origin_of(self.active)
            if motion.distance_m is None and origin.entry is not Entry.NONE:
                self._leads_on = origin
        elif motion.action is Action.APPROACH and self._seeks_straight_on():  # It may lie on the way there.
            self._leads_on = origin = self.origin_of(self.active)
            self.heading_rad, self._travel_rad = origin.yaw if origin.is_told else None, origin.yaw
        elif motion.is_in_room and graph.spaces[graph.nearest(self.began_at)] != graph.spaces[0]:
            self.heading_rad = None  # The way to a room says nothing of the way on inside it.
        elif goes_on and math.hypot(dx, dy) > _LEG_M:
            if self.heading_rad is None or not self._has_kept_to(self.heading_rad):
                self.heading_rad = math.atan2(dy, dx)
            self._travel_rad = self.heading_rad
        elif goes_on and self.heading_rad is not None:
            self._travel_rad = self.heading_rad
        else:
            self.heading_rad = None

    def _hold_the_course(self, index: int) -> None:
        """A later subgoal counts from where the active one began, unless a turn is left out with those between."""
        origin, left_out = self.origin_of(self.active), self.motions[self.active : index]
        turns = any(each.then_rad for each in left_out) or any(each.turn_rad for each in left_out[1:])
        if turns or not origin.is_told or any(each.action not in (Action.PASS, Action.ENTER) for each in left_out):
            self.heading_rad = None
        else:
            self._leads_on = origin
            self.heading_rad = self._travel_rad = origin.yaw

    def _seeks_straight_on(self) -> bool:
        return not self.turns_next and self.motions[self.active + 1].target is not TargetKind.NONE

    def _has_kept_to(self, heading_rad: float) -> bool:
        dx, dy = self._pose.xy - self.began_at[:2]
        return abs(wrap_angle(math.atan2(dy, dx) - heading_rad)) < _DODGE_RAD

    def _follows_a_thing(self, index: int) -> bool:
        """Whether a thing has been passed since the way was last said. A route may bend at one without a word."""
        last = self.motions[index - 1]
        return index > 0 and last.target is TargetKind.THING and not last.then_rad

    def _onward(self, index: int) -> Motion | None:
        return next((each for each in self.motions[index + 1 :] if each.target is not TargetKind.NONE), None)

    def _leave(self, index: int, status: SubgoalStatus) -> None:
        self.statuses[self.active : index] = [status] * (index - self.active)
        if status is not SubgoalStatus.DONE:
            self._passed_over |= {*range(self.active, index)}
        self._begin(index)

    def _begin(self, index: int, turn: bool = True) -> None:
        self.active, self.began_at, self.driven_m = index, self._pose.position, 0.0
        self.statuses[index], motion = SubgoalStatus.ACTIVE, self.motion
        self.turn: Turn | None = None
        lead, self._leads_on, self.corner, self.is_following = self._leads_on, None, None, False
        self.looked_round = []
        self.seeks_a_door = self.has_searched_the_corridor = False
        if not turn:
            return
        if motion.is_on_the_spot:  # It may have looked round since it stood as the turn supposes.
            astray_rad = wrap_angle(self._travel_rad - self._pose.yaw) if motion.turn_rad else 0.0
            self.turn = Turn(astray_rad + (motion.turn_rad or 0.0))
        if motion.turn_rad is not None or (motion.distance_m and motion.action is not Action.STOP_SHORT):
            self.heading_rad = wrap_angle(self._travel_rad + (motion.turn_rad or 0.0))
        yaw = self._travel_rad if self.heading_rad is None else self.heading_rad
        here = Origin(self._pose.xy, yaw, self.heading_rad is not None, len(self.trail) - 1)
        self.origins[index] = here._replace(is_loose=motion.turn_rad is None and self._follows_a_thing(index))
        if lead is None or motion.is_on_the_spot:
            return
        turn_rad = wrap_angle(yaw - lead.yaw)
        is_a_sidestep = motion.action is Action.MOVE and bool(motion.then_rad)
        if abs(turn_rad) < math.pi / 4:
            self.origins[index] = lead._replace(is_told=lead.is_told or motion.turn_rad is not None)
        elif lead.entry is Entry.DOORSTEP:
            self.origins[index] = lead._replace(yaw=yaw, is_told=True)
        elif abs(turn_rad) < 3 * math.pi / 4 and lead.entry is Entry.CORRIDOR and not is_a_sidestep:
            is_at_a_landmark = (
                self.motions[index - 1].target is not TargetKind.ROOM and index - 1 not in self._passed_over
            )
            self.corner = Corner(lead, 1 if turn_rad > 0 else -1, is_at_a_landmark)

    def _face_away_from_doorway(self, graph: NavigationGraph) -> None:
        """A turn after leaving a room counts from straight out of it, however aslant the robot came through."""
        near, left = graph.gaps_m(self._pose.position) < _LEG_M, graph.rooms[graph.nearest(self.began_at)]
        behind = near & (graph.rooms == left) & (left != graph.rooms[0])
        if behind.any():
            dx, dy, _ = graph.positions[near & ~behind].mean(axis=0) - graph.positions[behind].mean(axis=0)
            self._travel_rad = math.atan2(dy, dx)
        elif self.heading_rad is not None and math.cos(self.heading_rad - self._travel_rad) > 0:
            self._travel_rad = self.heading_rad


def _corrected(origin: Origin, moved: Correction) -> Origin:
    return origin._replace(xy=moved.point(origin.xy), yaw=moved.heading_rad(origin.xy, origin.yaw))
