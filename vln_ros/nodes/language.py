"""The language node: it reads instructions, and answers each observation with the state of the instruction."""

from collections.abc import Callable
from functools import partial
from typing import Any

from vln_ros.core.errors import VlnError
from vln_ros.core.plans.json_form import plan_to_json
from vln_ros.core.stages import Language
from vln_ros.core.types import Plan, SubgoalStatus
from vln_ros.msg import NamedPlaces, Observation, StepRequest
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.instruction_state import state_message
from vln_ros.nodes.conversions.world import read_world
from vln_ros.nodes.maps.corrections import CORRECTION_WAIT_S, CorrectionLog, corrected_ids
from vln_ros.nodes.runtime.heartbeat import StageNode
from vln_ros.nodes.runtime.worker import run_node
from vln_ros.settings import AgentSettings
from vln_ros.srv import ReadInstruction
from vln_ros.stages import load_language


class LanguageNode(StageNode):
    def __init__(self, make_stage: Callable[[AgentSettings], Language] = load_language, **options: Any) -> None:
        super().__init__("language", **options)
        self._make_stage = make_stage
        self._request: StepRequest | None = None
        self._observation: Observation | None = None
        self._episode: int | None = None
        self._stage: Language | None = None
        self._places, self._corrections, self._map_id = NamedPlaces(), CorrectionLog(self), 0
        self._last_read: dict[str, Plan] = {}  # A language model may not read the same words twice alike.
        # Aside, so that "stop" never waits behind a model that is loading, or a slow endpoint.
        self.serve_or_explain(ReadInstruction, topics.READ_INSTRUCTION, self._answer_reading, aside=True)
        topics.NAMED_PLACES.subscribe(self, partial(setattr, self, "_places"))
        self._states = topics.INSTRUCTION_STATE.publisher(self)
        topics.STEP_REQUEST.subscribe(self, lambda request: self._join(request, self._observation))
        topics.OBSERVATION.subscribe(self, lambda observation: self._join(self._request, observation))

    def load(self) -> None:
        self._stage = self._make_stage(self.settings)

    def unload(self) -> None:
        self._stage = self._episode = None

    def _answer_reading(self, request: ReadInstruction.Request) -> dict[str, str]:
        self._last_read = read = {}  # Before the reading, so that a slow one does not displace a later one.
        read[request.instruction] = plan = self._read(request.instruction)
        return {"plan": plan_to_json(plan)}

    def _read(self, instruction: str) -> Plan:
        if not (stage := self._stage):
            raise VlnError("the language node is not configured")
        return stage.read(instruction, [each.name for each in self._places.places])

    def _join(self, request: StepRequest | None, observation: Observation | None) -> None:
        """Either may arrive first."""
        self._request, self._observation = request, observation
        if request and observation and (request.episode, request.step) == (observation.episode, observation.step):
            self._request = self._observation = None
            self.submit(lambda: self._answer(request, observation))

    def _answer(self, request: StepRequest, observation: Observation) -> None:
        if not (self.active and self._stage):
            return
        with self.reporting(request.episode, request.step):
            self._follow_corrections(self._stage, observation.map_id)
            if request.episode != self._episode:
                text = request.instruction
                plan = None if self.settings.ros.graph_world else self._last_read.get(text) or self._read(text)
                self._stage.reset(request.episode, text, plan)
                self._episode = request.episode
            state = state_message(self._stage.update(read_world(observation), [*map(SubgoalStatus, request.statuses)]))
            state.header = observation.header
            self._states.publish(state)

    def _follow_corrections(self, stage: Language, map_id: int) -> None:
        """If word of one was lost, the policy ends the instruction."""
        ids, self._map_id = corrected_ids(self._map_id, map_id), map_id
        if ids and self.wait_for(lambda: map_id in self._corrections, CORRECTION_WAIT_S):
            for correction in filter(None, map(dict(self._corrections).get, ids)):
                stage.correct(correction)


def main() -> int:
    return run_node(LanguageNode)
