"""The language stage that a checkpoint drives: DUET's text encoder, and S-EGIU if the checkpoint has it."""

from __future__ import annotations

import logging
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

import torch

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.core.instruction import check_instruction
from vln_ros.core.plans.description import describe_subgoal
from vln_ros.core.plans.json_form import is_json
from vln_ros.core.types import Action, Correction, InstructionState, Plan, SubgoalStatus, Unsupported, World
from vln_ros.language.reader import Reader
from vln_ros.language.settings import LanguageSettings
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.learned.inputs import StepInputs
from vln_ros.learned.moves import SAME_PLACE_M, last_move
from vln_ros.learned.networks.batches import moved
from vln_ros.learned.settings import LearnedSettings
from vln_ros.learned.tokens import Pieces, load_tokenizer

TokenIds = Mapping[str, Sequence[int]]
"""Instructions that a dataset has tokenised already."""

_ADVICE = "a checkpoint's policy only follows routes by sight; leave this out, or run without the checkpoint"


class LearnedLanguage:
    """With `token_ids`, plain DUET needs no tokenizer. S-EGIU cuts clauses in the text, so it tokenises that itself."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        settings: LearnedSettings,
        device: str = "cpu",
        token_ids: TokenIds | None = None,
        reader: Reader | None = None,
    ) -> None:
        self._config, self._settings, self._device = checkpoint.config, settings, device
        self._network, self._reader = checkpoint.language(device), reader or Reader(LanguageSettings())
        self._token_ids = token_ids if token_ids and not self._config.switches.updates_instruction else {}
        self._tokenizer = cache(lambda: load_tokenizer(settings.tokenizer or self._config.tokenizer))
        if not self._token_ids:
            self._tokenizer()  # Now, so that a node fails as it starts and not at its first instruction.
        self._episode: int | None = None
        self._poses: list[Pose] = []

    def read(self, instruction: str, places: Collection[str] = ()) -> Plan:
        """The network has no way to keep out of a place, find a named one, come back, explore or turn exactly."""
        plan, names = self._reader.read(instruction, places), {name.casefold() for name in places}
        beyond = [
            describe_subgoal(each)
            for each in plan.subgoals
            if each.action in (Action.TURN, Action.RETURN, Action.EXPLORE)
            or (each.landmark and each.landmark.phrase.casefold() in names)
        ]
        beyond += [f"avoid the {each.phrase}" for each in plan.avoid if plan.subgoals]
        return replace(plan, unsupported=plan.unsupported or tuple(Unsupported(each, _ADVICE) for each in beyond))

    @torch.inference_mode()
    def reset(self, episode: int, instruction: str, plan: Plan | None = None) -> None:
        """The network reads the words themselves, or else those that describe a program's plan."""
        pieces = self._pieces(" ".join(plan.tokens) if plan and is_json(instruction) else instruction)
        ids, opens = (torch.tensor([row], device=self._device) for row in (pieces.ids, pieces.opens))
        self._before = self._state = self._network.begin(ids, torch.ones_like(opens), opens)
        self._episode, self._texts = episode, tuple(pieces.texts)
        self._spans = tuple(pairwise([0, *accumulate(self._state.clauses[0].sum(-1).int().tolist())]))
        self._poses = []

    def correct(self, correction: Correction) -> None:
        self._poses = list(map(correction.pose, self._poses))

    @torch.inference_mode()
    def update(self, world: World, statuses: Sequence[SubgoalStatus] = ()) -> InstructionState:
        """One update for each place: what a robot sees on looking round replaces what it saw on arriving."""
        if world.episode != self._episode:
            raise VlnError(f"the observation is of episode {world.episode}, but the instruction is not")
        if world.place or not self._poses or math.dist(world.pose.position, self._poses[-1].position) > SAME_PLACE_M:
            self._before, self._poses = self._state, [*self._poses, world.pose]
        if self._config.switches.updates_instruction:
            views = StepInputs(world, self._config, self._settings).views()
            self._state = self._network(
                self._before, moved(views, self._device), moved(last_move(self._poses), self._device)
            )
        state = self._state
        probs, weights, tokens = (
            each[0].cpu().numpy() for each in (state.clause_probs, state.word_weights, state.text)
        )
        return InstructionState(
            episode=world.episode,
            step=world.step,
            tokens=self._texts,
            clause_spans=self._spans,
            clause_probs=probs,
            word_weights=weights,
            token_states=tokens,
        )

    def _pieces(self, instruction: str) -> Pieces:
        if ids := self._token_ids.get(instruction):
            pieces = Pieces.of_ids(ids)
        else:
            check_instruction(instruction)
            pieces = Pieces.of_text(instruction, self._tokenizer())
        limit = min(self._settings.recipe.tokens, self._config.positions)
        if len(pieces.ids) > limit:
            logging.getLogger(__name__).warning("an instruction of %d tokens is cut to %d", len(pieces.ids), limit)
            pieces = pieces.cut(limit)
        if strange := [each for each in pieces.ids if not 0 <= each < self._config.vocabulary]:
            raise VlnError(
                f"token id {strange[0]} is not among the checkpoint's {self._config.vocabulary}: "
                "the instruction was tokenised for another model; see learned.tokenizer"
            )
        return pieces
