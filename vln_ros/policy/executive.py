"""The grounded policy: an executive that tracks the subgoals, and at each step takes the first mode that applies."""

from copy import deepcopy
from dataclasses import replace

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array
from vln_ros.core.stages import check_same_step
from vln_ros.core.types import (
    Action,
    Correction,
    Decision,
    Go,
    InstructionState,
    Look,
    Outcome,
    ScoredGraph,
    Stop,
    SubgoalStatus,
    World,
)
from vln_ros.policy.memory import Memory
from vln_ros.policy.progress import Progress
from vln_ros.policy.remembered import Remembered
from vln_ros.policy.routing.keepout import Keepout
from vln_ros.policy.routing.routes import Routes
from vln_ros.policy.rules import arrival, drops, endings, exploring, modes, retrying, steering, ways
from vln_ros.policy.search import Search
from vln_ros.policy.settings import PolicySettings
from vln_ros.policy.situation import Choice, Situation

_RULES = (
    drops.look_again,
    exploring.map_the_floor,
    ways.follow,
    arrival.claim,
    modes.run_out_of_steps,
    retrying.look_at_the_doorway,
    steering.turn_on_the_spot,
    steering.drive_to_a_place,
    modes.look_at_the_start,
    ways.face_the_course,
    modes.approach_node,
    modes.approach_or_inspect,
    steering.look_for_the_way,
    ways.search_nearby,
    steering.move,
    modes.explore,
    retrying.before_giving_up,
    modes.settle,
    endings.give_up,
)
"""The next goal is chosen by the first of these to return a `Choice`. A rule notes what it did in the `Search`."""


class GroundedPolicy:
    """It reads scores and geometry, and no words. `stop_m` is how far from a thing to stop, if there is room."""

    reads_value_map = False
    reads_panorama = False

    def __init__(self, settings: PolicySettings, stop_m: float) -> None:
        self._settings, self._stop_m = settings, stop_m
        self._graph, self._memory = ScoredGraph(0, 0, (), ()), Memory(None)
        self._set_off_from: Array | None = None  # Where the last instruction that drove began, in this map.
        self.reset()

    @property
    def statuses(self) -> tuple[SubgoalStatus, ...]:
        return tuple(self._progress.statuses) if self._progress else ()

    def reset(self, known: ScoredGraph | None = None) -> None:
        self._progress: Progress | None = None
        self._search = Search(self._settings)
        is_same_map = known is not None and known.episode == self._graph.episode
        set_off_from, swept = (self._set_off_from, self._memory.swept) if is_same_map else (None, [])
        self.change_map(known)
        self._set_off_from, self._memory.swept = set_off_from, swept

    def change_map(self, known: ScoredGraph | None = None) -> None:
        self._memory, self._search.aim, self._search.is_settling = Memory(known), None, False
        self._graph, self._set_off_from = known or ScoredGraph(0, 0, (), ()), None
        self._search.remembered = None

    def correct(self, correction: Correction) -> None:
        self._memory.correct(correction)
        self._search.correct(correction)
        if self._progress:
            self._progress.correct(correction)
        self._graph = correction.graph(self._graph)
        if self._set_off_from is not None:
            self._set_off_from = correction.point(self._set_off_from)

    def graph(self) -> ScoredGraph:
        return self._graph

    def decide(self, world: World, state: InstructionState) -> Decision:
        """On the move it only chooses another drive. A look or a stop is taken back, and waits for the waypoint."""
        if not world.is_under_way:
            return self._decide(world, state)
        before, graph = deepcopy((self._progress, self._search, self._memory)), self._graph
        if isinstance(decision := self._decide(world, state), Go):
            return decision
        self._progress, self._search, self._memory = before
        self._graph = replace(graph, episode=world.episode, step=world.step, reason="It stops to decide.")
        return Go(self._memory.route) if self._memory.route else Look(())

    def _decide(self, world: World, state: InstructionState) -> Decision:
        check_same_step(world, state)
        if not state.subgoals:
            raise VlnError("the language stage scored no subgoals: give it and the policy the same checkpoint, or none")
        share = self._memory.share_driven(world.pose) if world.is_under_way else 1.0
        if world.is_under_way:
            self._memory.give_up_route()
        is_as_planned, passed = self._memory.arrive(world.pose, self._settings.arrival_tolerance_m)
        if self._memory.follow(self._graph, world.graph):
            self._search.reconsider()
        if self._progress:
            self._progress.move_to(world.pose, passed)
        else:
            self._progress = Progress([each.motion for each in state.subgoals], world.pose, self._set_off_from)
        progress = self._progress
        self._search.arrive(world.pose, is_as_planned, world.graph, share)
        routes = Routes(world, self._memory.blocked, Keepout(world.graph, state.avoided), self._stop_m)
        now = Situation(world, state.subgoals, routes, progress, self._search, self._memory)

        _follow_cgip(now, state.likeliest_clause)
        if progress.is_stop and not now.search.remembered:
            sure = self._settings.sure_relevance
            now.search.remembered = Remembered.of(world.instances, now.targets.relevance(), sure)
        choice = _choose(now)
        arrival.credit_rooms(now)
        if isinstance(choice.decision, Stop):
            choice = endings.conclude(now, choice, choice.decision)
        self._search = now.search
        self._memory.set_off(world.pose, choice.decision)
        if isinstance(choice.decision, Go):
            self._set_off_from = progress.home
        nodes, edges = self._memory.annotated(world.graph, choice.options)
        self._graph = ScoredGraph(
            world.episode,
            world.step,
            nodes,
            edges,
            choice.mode,
            choice.reason,
            choice.target,
            progress.active,
            self.statuses,
        )
        return choice.decision


def _follow_cgip(now: Situation, likeliest: int) -> None:
    """Take up the clause that the evidence speaks for. One that has just been carried out is done, not skipped."""
    progress, completion = now.progress, now.completion
    if likeliest < progress.active:
        progress.go_back_to(likeliest)
    elif likeliest > progress.active and not (
        completion.is_done() or completion.is_behind() or now.targets.is_still_to_leave(likeliest)
    ):
        progress.skip_towards(likeliest)


def _choose(now: Situation) -> Choice:
    """The next move, or the stop of the subgoal with which the instruction ends."""
    progress = now.progress
    while True:
        choice = arrival.verify(now, next(filter(None, (rule(now) for rule in _RULES))))
        if choice is None:
            continue
        stop = (choice := endings.doubted(now, choice)).decision
        if not isinstance(stop, Stop) or stop.outcome is Outcome.OUT_OF_STEPS or progress.is_last:
            return choice
        if stop.outcome is Outcome.ARRIVED:
            if progress.motion.action is Action.EXPLORE:
                now.search = now.search.after_exploring()
            elif progress.is_stop:
                now.search = now.search.anew()
            progress.finish(now.world.graph, confidence=stop.confidence if progress.is_stop else 1.0)
        elif not progress.can_pass_over(progress.active):
            return choice
        elif now.completion.is_behind():
            progress.finish(now.world.graph, is_done=False)
        else:
            progress.give_up()
        now.weigh_matches()
