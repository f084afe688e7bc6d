"""One episode in a mesh world, set up and recorded from outside the nodes."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rcl_interfaces.srv import SetParameters
from rclpy.client import Client
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from sim_bridge.mesh.changes.script import changes_text
from sim_bridge.mesh.episodes import Episode
from sim_bridge.mesh.node import CHANGES, GET_DRIVEN_PATH, PLACE_ROBOT, SET_PARAMETERS
from sim_bridge.mesh.pace import Pace
from vln_ros.core.errors import VlnError
from vln_ros.core.plans.json_form import plan_from_json
from vln_ros.core.record import EpisodeRecord, StepRecord
from vln_ros.core.types import Outcome, Stop
from vln_ros.msg import TopologicalGraph
from vln_ros.nodes import topics
from vln_ros.nodes.clients.instruction import InstructionClient
from vln_ros.nodes.conversions.basic import pose_message, read_pose
from vln_ros.nodes.conversions.decision import read_decision, read_graph
from vln_ros.nodes.conversions.instruction_state import read_state
from vln_ros.nodes.conversions.world import read_pictures
from vln_ros.nodes.runtime.goals import Code
from vln_ros.nodes.runtime.heartbeat import StageWatch
from vln_ros.nodes.runtime.private_graph import PrivateGraph
from vln_ros.srv import GetDrivenPath, MapFile, PlaceRobot

_RECORDED = (topics.PICTURES, topics.INSTRUCTION_STATE, topics.GRAPH, topics.DECISION)
_WITH_NO_DRIVE = (Code.UNSUPPORTED, Code.STOPPED, Code.NO_COMMAND, Code.REMEMBERED)
_FAULTS_OF_THE_RUN = (Code.PERCEPTION_ERROR, Code.LANGUAGE_ERROR, Code.POLICY_ERROR, Code.SHUT_DOWN)


class GraphDriver:
    def __init__(self, graph: PrivateGraph, pace: Pace = Pace.LOCKSTEP) -> None:
        self._graph, node = graph, graph.node
        self._is_live, self._ended = pace is not Pace.LOCKSTEP, 0
        self._steps: dict[int, dict[str, Any]] = defaultdict(dict)
        for topic in _RECORDED:
            topic.subscribe(node, partial(self._keep, topic.name))
        self._watch = StageWatch(node, ("perception", "language"), float("inf"))
        self._instructions = InstructionClient(node)
        self._clear = node.create_client(Trigger, topics.CLEAR_MAP)
        self._load, self._save = (node.create_client(MapFile, name) for name in (topics.LOAD_MAP, topics.SAVE_MAP))
        self._known = TopologicalGraph()
        topics.KNOWN_GRAPH.subscribe(node, partial(setattr, self, "_known"))
        self._place = node.create_client(PlaceRobot, PLACE_ROBOT)
        self._path = node.create_client(GetDrivenPath, GET_DRIVEN_PATH)
        self._set = node.create_client(SetParameters, SET_PARAMETERS)

    @property
    def map_id(self) -> int:
        """That of the map which the perception node is on."""
        return self._known.map_id

    def start_over(self, name: str) -> None:
        """From a map in the node's folder or, with no name, from an empty one."""
        self._graph.wait(lambda: self._instructions.is_ready() and not self._watch.trouble() and self.map_id)
        before = self.map_id
        self._ask(*((self._load, MapFile.Request(name=name)) if name else (self._clear, Trigger.Request())))
        self._graph.wait(lambda: self.map_id != before)

    def save_map(self, name: str) -> None:
        self._ask(self._save, MapFile.Request(name=name))

    def place(self, episode: Episode) -> None:
        script = Parameter(CHANGES, value=changes_text(episode.changes)).to_parameter_msg()
        scripted = self._graph.call(self._set, SetParameters.Request(parameters=[script])).results[0]
        if not scripted.successful:
            raise VlnError(f"episode {episode.episode_id}: {scripted.reason}")
        placed = self._graph.call(self._place, PlaceRobot.Request(pose=pose_message(episode.start)))
        if not placed.success:
            raise VlnError(f"episode {episode.episode_id}: {placed.message}")

    def drive(self, episode: Episode, on_step: Callable[[StepRecord], None]) -> EpisodeRecord:
        graph, instructions = self._graph, self._instructions
        self.place(episode)
        begun_s = graph.call(self._path, GetDrivenPath.Request()).times_s[-1] if self._is_live else 0.0
        instructions.send(episode.instruction)
        steps: list[StepRecord] = []
        graph.wait(lambda: instructions.result or self._steps[0])
        stop = self._answer()
        while stop is None:
            if step := self._await_step(len(steps)):
                steps.append(step)
                on_step(step)
                stop = step.decision if isinstance(step.decision, Stop) else None
            else:
                stop = self._cut_short(episode)
        graph.wait(lambda: instructions.result)
        result, driven = instructions.result, graph.call(self._path, GetDrivenPath.Request())
        assert result
        if steps and stop is steps[-1].decision:
            last = steps[-1].graph.episode, steps[-1].graph.step
            graph.wait(lambda: (self._known.episode, self._known.step) == last)
        self._ended = max(self._ended, result.episode)
        self._steps.clear()
        return EpisodeRecord(
            episode.episode_id,
            episode.instruction,
            np.column_stack([driven.x, driven.y]),
            tuple(steps),
            stop,
            plan_from_json(result.plan) if result.plan else None,
            np.maximum(np.array(driven.times_s) - begun_s, 0),
            driven.turned_rad,
        )

    def _cut_short(self, episode: Episode) -> Stop:
        """In real time, a robot that is stuck or has lost its camera fails one episode, and the run goes on."""
        result = self._instructions.result
        assert result
        if not self._is_live or result.code in _FAULTS_OF_THE_RUN:
            raise VlnError(f"episode {episode.episode_id}: {result.message}")
        return Stop(Outcome.STOPPED, 0.0, message=result.message)

    def _answer(self) -> Stop | None:
        """The ending of an instruction that is no drive, or that cannot be read."""
        result = self._instructions.result
        if result and result.code in _WITH_NO_DRIVE:
            return Stop(Outcome(result.code), 0.0, message=result.message)
        is_unread = result and not result.plan and result.code in (Code.INVALID_INSTRUCTION, Code.LANGUAGE_ERROR)
        return Stop(Outcome.UNSUPPORTED, 0.0, message=result.message) if result and is_unread else None

    def _ask(self, client: Client, request: Any) -> None:
        if not (answer := self._graph.call(client, request)).success:
            raise VlnError(answer.message)

    def _keep(self, name: str, message: Any) -> None:
        if message.episode > self._ended:
            self._steps[message.step][name] = message

    def _await_step(self, step: int) -> StepRecord | None:
        """None if the instruction ends with no decision of the policy's."""

        def is_cut_short() -> bool:
            result = self._instructions.result
            return bool(result and result.code >= Code.CANCELED)

        self._graph.wait(lambda: len(self._steps[step]) == len(_RECORDED) or is_cut_short())
        if is_cut_short():
            return None
        parts = self._steps.pop(step)
        pictures, state, graph, decision = (parts[topic.name] for topic in _RECORDED)
        return StepRecord(
            read_pose(decision.pose),
            read_pictures(pictures),
            read_state(state),
            read_graph(graph),
            read_decision(decision),
        )
