"""The policy node: it serves FollowInstruction, asks the other stages for each step, and has Nav2 carry it out."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.action.server import ServerGoalHandle
from rclpy.client import Client

from vln_ros import msg
from vln_ros.action import FollowInstruction
from vln_ros.core.errors import VlnError
from vln_ros.core.instruction import check_instruction
from vln_ros.core.plans.description import describe
from vln_ros.core.plans.endings import answer_to, explained, is_an_exploration
from vln_ros.core.plans.json_form import plan_from_json
from vln_ros.core.plans.requests import request_text
from vln_ros.core.stages import Policy, run_episode
from vln_ros.core.types import Decision, Go, InstructionState, Look, Outcome, ScoredGraph, Stop, World
from vln_ros.nodes import topics
from vln_ros.nodes.clients.instruction import InstructionClient
from vln_ros.nodes.conversions.basic import stamped_pose_message
from vln_ros.nodes.conversions.decision import decision_message, graph_message, guess_message, read_graph
from vln_ros.nodes.conversions.instruction_state import read_state
from vln_ros.nodes.conversions.world import read_world
from vln_ros.nodes.maps.corrections import CORRECTION_WAIT_S, CorrectionLog, corrected_ids
from vln_ros.nodes.nav2.base_driver import Driver
from vln_ros.nodes.nav2.driver import Nav2Driver
from vln_ros.nodes.runtime.episode import Episode
from vln_ros.nodes.runtime.goals import Code, Ended, Ending, GoalServer
from vln_ros.nodes.runtime.heartbeat import FAILED, SILENT, StageWatch
from vln_ros.nodes.runtime.worker import WorkerNode, run_node
from vln_ros.nodes.settings import NodeSettings
from vln_ros.nodes.viz.markers import marker_array
from vln_ros.settings import AgentSettings
from vln_ros.srv import NamePlace, ReadInstruction
from vln_ros.stages import load_policy
from vln_ros.trained import RobotCheck

_NAV2_FAULTS = range(Code.NAV2_SILENT, Code.NO_FRAMES)


class _MapMovedError(Exception):
    """The goal under way was chosen in the map as it was before a correction."""


class PolicyNode(WorkerNode[NodeSettings]):
    def __init__(self, make_stage: Callable[[AgentSettings], Policy] = load_policy, **options: Any) -> None:
        super().__init__("policy", NodeSettings(), **options)
        self._make_stage, self._ros = make_stage, self.settings.ros
        self._episode: Episode | None = None
        self._stage: Policy | None = None
        self._own_graph = self._known_graph = msg.TopologicalGraph()
        self._corrections, self._map_id = CorrectionLog(self), 0  # The id is that of the stage's own positions.
        self._markers = topics.MARKERS.publisher(self)
        self._requests = topics.STEP_REQUEST.publisher(self)
        self._decisions, self._graphs = topics.DECISION.publisher(self), topics.GRAPH.publisher(self)
        topics.OBSERVATION.subscribe(self, partial(self._keep, "observation"))
        topics.INSTRUCTION_STATE.subscribe(self, partial(self._keep, "state"))
        topics.STAGE_ERROR.subscribe(self, partial(self._keep, "error"))
        topics.KNOWN_GRAPH.subscribe(self, partial(setattr, self, "_known_graph"))
        # A graph world moves the agent itself, and may observe without the perception node.
        self._driver = None if self._ros.graph_world else (Driver if self._ros.suggest_only else Nav2Driver)(self)
        stages = ("perception", "language") if self._driver else ("language",)
        self._watch = StageWatch(self, stages, self._ros.silence_timeout_s)
        self._reading = self.create_client(ReadInstruction, topics.READ_INSTRUCTION)
        self._naming = self.create_client(NamePlace, topics.NAME_PLACE)
        self._goals = GoalServer(self)
        self._goals.offer(FollowInstruction, topics.FOLLOW_INSTRUCTION, self._pursue, self._refuse)
        own_action = InstructionClient(self)
        topics.INSTRUCTION.subscribe(self, lambda text: own_action.send(text.data))

    def load(self) -> None:
        self._stage = self._make_stage(self.settings)
        self._check_robot = RobotCheck(self.settings, self.get_logger().warning)

    def unload(self) -> None:
        self._stage = None

    def _refuse(self, goal: FollowInstruction.Goal) -> FollowInstruction.Result | None:
        try:
            (request_text if self._driver else check_instruction)(goal.instruction)
        except VlnError as error:
            self.get_logger().warning(f"refused: {error}")
            return Code(code=Code.INVALID_INSTRUCTION, message=str(error))
        return None

    def _keep(self, kind: str, answer: Any) -> None:
        episode = self._episode
        if episode and answer.episode == episode.number:
            setattr(episode, kind, answer)

    def _pursue(self, goal: ServerGoalHandle) -> Ending:
        # From the wall clock, so that a restarted node never repeats a number that the other stages remember.
        number = max(time.time_ns() // 1000, self._episode.number + 1 if self._episode else 0)
        episode = self._episode = Episode(goal, number)
        try:
            stop = self._follow(episode)
            result = Code(code=int(stop.outcome), message=stop.message)
            result.confidence, result.object_id = float(stop.confidence), stop.object_id
            result.guesses = [guess_message(each) for each in stop.guesses]
        except Exception as error:
            code = error.code if isinstance(error, Ended) else Code.POLICY_ERROR
            result = Code(code=code, message=self.explain(error))
            if code in (Code.OUT_OF_TIME, Code.OUT_OF_RANGE) and episode.unexplored:
                result.message += f". {episode.unexplored} Told to explore again, it goes on from here."
            if code in _NAV2_FAULTS and episode.sound_graph:  # So the places that it marked were not at fault.
                self._own_graph = episode.sound_graph
                self._graphs.publish(self._own_graph)
        result.episode, result.steps, result.plan = number, episode.steps, episode.plan
        result.statuses = episode.statuses
        self.get_logger().info(f"ended with code {result.code} after {result.steps} steps: {result.message}")
        return result.code == Code.ARRIVED, result

    def _follow(self, episode: Episode) -> Stop:
        if self._driver:
            if stop := self._read(episode):
                return stop
            self._driver.begin()
        self.wait_for(lambda: not self._trouble(), self._ros.start_timeout_s, partial(self._check_wanted, episode))
        if self._driver:
            self._driver.capture(partial(self._check, episode))
        try:
            return run_episode(partial(self._decide, episode), partial(self._carry_out, episode))
        finally:
            if self._driver:
                self._driver.halt()

    def _read(self, episode: Episode) -> Stop | None:
        """Have the instruction read, and end one that is no drive. That needs neither the camera nor Nav2."""
        request = ReadInstruction.Request(instruction=episode.goal.request.instruction)
        episode.plan = self._call(episode, "language", self._reading, request).plan
        plan = plan_from_json(episode.plan)
        episode.plan_lines = describe(plan)
        self.get_logger().info(f"read as: {'; '.join(episode.plan_lines)}")
        if (stop := answer_to(plan)) and stop.outcome is Outcome.REMEMBERED:
            self._call(episode, "perception", self._naming, NamePlace.Request(name=plan.name))
        return stop

    def _call(self, episode: Episode, stage: str, client: Client, request: Any) -> Any:
        def check() -> None:
            self._goals.check(episode.goal)
            if silence := self._watch.silence(stage):
                raise silence

        wanted = partial(self._goals.check, episode.goal)
        self.wait_for(lambda: not self._watch.silence(stage), self._ros.start_timeout_s, wanted)
        response = self.call(client, request, self._ros.when_live(self._ros.step_timeout_s), check)
        if response is None:
            raise self._unanswered(stage)
        if not response.success:
            raise Ended(FAILED[stage], response.message)
        return response

    def _unanswered(self, stage: str) -> Ended:
        limit = f"ros.step_timeout_s={self._ros.step_timeout_s:g}"
        return Ended(SILENT[stage], f"the {stage} node did not answer within {limit}")

    def _decide(self, episode: Episode, step: int) -> Decision:
        stage = self._stage
        assert stage, "an active node is configured"
        world, state = self._ask(episode, stage)
        assert episode.observation
        self._follow_corrections(episode, stage, episode.observation.map_id)
        if not step or episode.observation.map_id != episode.map_id:
            episode.map_id, episode.sound_graph = episode.observation.map_id, None
            (stage.change_map if step else stage.reset)(self._graph_of(episode.map_id))
        decision = explained(stage.decide(world, state), state, stage.graph())
        if self._driver and isinstance(decision, Stop):
            self._driver.check()
            if decision.outcome is not Outcome.ARRIVED:
                self._driver.check_mobility(giving_up=True)
        self._announce(episode, world, state, stage.graph(), decision)
        episode.count(world, decision)
        episode.unexplored = stage.graph().reason if is_an_exploration(state, stage.graph()) else ""
        return decision

    def _carry_out(self, episode: Episode, decision: Go | Look) -> None:
        def check() -> None:
            self._check(episode)
            if isinstance(decision, Go) and self._has_map_moved(episode):  # A turn is relative, and goes on.
                raise _MapMovedError

        if self._driver:
            episode.under_way_to = None
            try:
                episode.under_way_to = self._driver.carry_out(decision, check)
            except _MapMovedError:
                self._driver.halt()
                self._driver.capture(partial(self._check, episode))

    def _has_map_moved(self, episode: Episode) -> bool:
        return episode.map_id + 1 in self._corrections

    def _follow_corrections(self, episode: Episode, stage: Policy, map_id: int) -> None:
        """Move what the stage remembers as the map has moved since its last step, in this instruction or an earlier."""
        if ids := corrected_ids(self._map_id, map_id):
            self.wait_for(lambda: map_id in self._corrections, CORRECTION_WAIT_S, partial(self._check, episode))
            known = dict(self._corrections)
            if all(each in known for each in ids):
                for each in ids:
                    stage.correct(known[each])
            elif episode.steps:
                raise Ended(Code.LOCALISATION_JUMPED, "localisation jumped, and word of how the map moved was lost")
            else:
                stage.change_map()
            episode.map_id, episode.sound_graph = map_id, None
        self._map_id = map_id

    def _graph_of(self, map_id: int) -> ScoredGraph | None:
        """This node's last graph in a map, or else the one that perception keeps with it."""
        fitting = (each for each in (self._own_graph, self._known_graph) if map_id and each.map_id == map_id)
        return next(map(read_graph, fitting), None)

    def _trouble(self) -> Ended | None:
        return self._watch.trouble() or (self._driver.trouble() if self._driver else None)

    def _check_wanted(self, episode: Episode) -> None:
        self._goals.check(episode.goal)
        if self._driver:
            self._driver.check()

    def _check(self, episode: Episode) -> None:
        """Raise `Ended` if the robot must not go on."""
        self._check_wanted(episode)
        if self._driver and episode.under_way_to and self._has_map_moved(episode):
            self._driver.halt()
        if episode.error:
            raise Ended(episode.error.code, episode.error.message)
        if trouble := self._trouble():
            raise trouble
        episode.check_limits(self._ros)

    def _ask(self, episode: Episode, stage: Policy) -> tuple[World, InstructionState]:
        self._check(episode)
        request = msg.StepRequest(header=self.header(self._ros.world_frame), episode=episode.number, step=episode.steps)
        request.instruction, request.skip_value_map = episode.goal.request.instruction, not stage.reads_value_map
        request.with_panorama = stage.reads_panorama
        request.statuses = [each.value for each in stage.statuses] if episode.steps else []
        request.to_examine = episode.state.to_examine if episode.state else []
        self._requests.publish(request)

        def answered() -> bool:
            return episode.is_current(episode.observation) and episode.is_current(episode.state)

        if not self.wait_for(answered, self._ros.when_live(self._ros.step_timeout_s), partial(self._check, episode)):
            raise self._unanswered("language" if episode.is_current(episode.observation) else "perception")
        world, is_under_way = read_world(episode.observation), episode.under_way_to is not None
        self._check_robot(world)
        return replace(world, is_live=self._ros.is_live, is_under_way=is_under_way), read_state(episode.state)

    def _announce(
        self, episode: Episode, world: World, state: InstructionState, graph: ScoredGraph, decision: Decision
    ) -> None:
        self._own_graph, decided = graph_message(graph), decision_message(decision, world)
        header = self._own_graph.header = decided.header = self.header(self._ros.world_frame)
        self._own_graph.map_id, episode.statuses = episode.map_id, self._own_graph.statuses
        self._graphs.publish(self._own_graph)
        if not (self._driver and self._driver.failures):
            episode.sound_graph = self._own_graph
        if self._markers.get_subscription_count():
            guesses = decision.guesses if isinstance(decision, Stop) else ()
            self._markers.publish(marker_array(header, world.pose, state, graph, episode.plan_lines, guesses))
        self._decisions.publish(decided)
        self.get_logger().info(f"step {world.step + 1}, clause {graph.active + 1}, {graph.mode.value}. {graph.reason}")
        waypoint = decision.goal.pose if isinstance(decision, Go) else world.pose
        episode.goal.publish_feedback(
            FollowInstruction.Feedback(
                episode=world.episode,
                step=world.step,
                decision=decided.kind,
                active_clause=graph.active,
                active_text=state.clause_text(graph.active),
                mode=graph.mode.value,
                statuses=self._own_graph.statuses,
                reason=graph.reason,
                waypoint=stamped_pose_message(waypoint, header),
                plan=episode.plan,
                plan_lines=episode.plan_lines,
            )
        )


def main() -> int:
    return run_node(PolicyNode)
