"""The policy stage that a checkpoint drives: DUET's greedy episode."""

from __future__ import annotations

import math
from dataclasses import replace

import torch

from vln_ros.core.errors import VlnError
from vln_ros.core.stages import check_same_step
from vln_ros.core.types import (
    Correction,
    Decision,
    Go,
    InstructionState,
    Look,
    Mode,
    Outcome,
    ScoredGraph,
    Stop,
    SubgoalStatus,
    Waypoint,
    World,
)
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.learned.inputs import StepInputs, batch_of_one
from vln_ros.learned.memory import SightingMemory
from vln_ros.learned.networks.batches import moved
from vln_ros.learned.networks.policy import Logits
from vln_ros.learned.settings import LearnedSettings
from vln_ros.policy.settings import PolicySettings


class LearnedPolicy:
    """However an episode ends, the agent first goes back to the node at which it was most inclined to stop.

    Attributes:
        logits: Behind the last choice; STOP and then the nodes in `options`.
    """

    logits: Logits
    options: list[str]
    statuses: tuple[SubgoalStatus, ...] = ()

    def __init__(self, checkpoint: Checkpoint, settings: LearnedSettings, limits: PolicySettings, device: str) -> None:
        self._config, self._settings, self._limits, self._device = checkpoint.config, settings, limits, device
        self._network, self.reads_value_map = checkpoint.policy(self._device), self._config.switches.reads_map
        self.reads_panorama = self._config.switches.uncertainty_panorama
        self.reset()

    def reset(self, known: ScoredGraph | None = None) -> None:
        """Start an episode, always with an empty graph: that is all that the network has met in training."""
        self._memory = SightingMemory(self._limits.arrival_tolerance_m)
        self._sightings: list[torch.Tensor] = []
        self._route: tuple[Waypoint, ...] = ()
        self._stops: dict[str, tuple[float, str]] = {}  # By node: the probability of STOP, and the best object.
        self._ending: Stop | None = None
        self._scores: dict[str, float] = {}
        self._looked, self._decisions, self._stamp = False, 0, (0, 0)
        self._mode, self._clause = Mode.DONE, 0

    def change_map(self, known: ScoredGraph | None = None) -> None:
        decisions = self._decisions
        self.reset()
        self._decisions = decisions

    def correct(self, correction: Correction) -> None:
        """It starts its graph again, which holds bearings that it has seen as well as places."""
        self.change_map()

    def graph(self) -> ScoredGraph:
        """The memory, with the probabilities behind the last decision. That of STOP is the present node's."""
        return replace(self._memory.snapshot(*self._stamp, self._scores), mode=self._mode, active=self._clause)

    def decide(self, world: World, state: InstructionState) -> Decision:
        check_same_step(world, state)
        self._stamp, self._scores, self._clause = (world.episode, world.step), {}, state.likeliest_clause
        decision = self._decide(world, state)
        self._mode = {Look: Mode.LOOK, Stop: Mode.DONE}.get(
            type(decision), Mode.APPROACH if self._ending else Mode.EXPLORE
        )
        return decision

    @torch.inference_mode()
    def _decide(self, world: World, state: InstructionState) -> Decision:
        arrived, self._route = self._memory.arrive(world, self._route), ()
        if self._ending:
            return self._ending if arrived else Stop(Outcome.NOT_FOUND, 0.0)
        self._looked = not (self._looked or world.place or world.is_panoramic)
        if self._looked:
            # A whole turn, because "left" and "right" refer to the heading on arrival.
            return Look((math.tau / world.views_in_a_turn,) * world.views_in_a_turn)

        self._score(self._memory.extend(world), state)
        self._decisions += 1
        choice = int(self.logits.actions.argmax())
        if not self.logits.graph[0, 1:].isfinite().any():
            return self._end(Outcome.NOT_FOUND)
        if choice == 0:
            return self._end(Outcome.ARRIVED)
        if self._decisions >= self._settings.recipe.decisions:
            return self._end(Outcome.OUT_OF_STEPS)
        return self._go(self.options[choice - 1])

    def _score(self, world: World, state: InstructionState) -> None:
        if (width := state.token_states.shape[1]) != self._config.width:
            raise VlnError(f"the token states are {width} wide: give the language stage the policy's checkpoint")
        memory, inputs = self._memory, StepInputs(world, self._config, self._settings)
        percept = self._network.perceive(moved(inputs.panorama(memory.tilt_rad), self._device))
        self._sightings.append(percept.sightings)
        self.options, layout = memory.layout(world.pose.yaw)
        topology = moved(layout, self._device).filled(self._sightings)
        text = batch_of_one(state.token_states).to(self._device)
        self.logits = self._network(percept, topology, text, torch.ones_like(text[..., 0], dtype=torch.bool))

        stop, *probs = self.logits.actions[0].softmax(-1).tolist()
        best = world.instances[inputs.objects[int(self.logits.objects.argmax())]].id if inputs.objects else ""
        self._stops[memory.here] = stop, best
        self._scores = {name: p for name, p in zip(self.options, probs, strict=True) if p > 0} | {memory.here: stop}

    def _end(self, outcome: Outcome) -> Decision:
        best = max((name for name in self._stops if name in self.options), key=lambda name: self._stops[name][0])
        confidence, object_id = self._stops[best]
        is_unsure = outcome is Outcome.ARRIVED and confidence < self._limits.min_confidence
        self._ending = Stop(Outcome.UNSURE if is_unsure else outcome, confidence, object_id)
        return self._ending if best == self._memory.here else self._go(best)

    def _go(self, goal: str) -> Go:
        self._route = self._memory.route(goal)
        return Go(self._route)
