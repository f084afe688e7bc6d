"""The language stage that needs no checkpoint: S-EGIU's structure, with relevance from an image-text model."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array
from vln_ros.core.types import Action, Correction, InstructionState, Plan, Subgoal, SubgoalScores, SubgoalStatus, World
from vln_ros.language.cgip import ClauseFilter
from vln_ros.language.fgip import Visual, WordStates, word_weights
from vln_ros.language.frontier_value import FrontierValue
from vln_ros.language.grounding import Grounding
from vln_ros.language.labels import as_its_kind, by_their_kinds, rest_on_labels
from vln_ros.language.reader import Reader
from vln_ros.language.settings import LanguageSettings
from vln_ros.language.sizes import without_idle_sizes
from vln_ros.language.unseen import resolved
from vln_ros.models.matching import Matcher

_IN_VIEW_M, _LEAST_TRUST = 6.0, 0.01
_EXAMINED_AHEAD = 2  # Subgoals.


class GroundedLanguage:
    """Scores every subgoal on every instance and node. It picks no goal, and decides on no arrival."""

    def __init__(self, settings: LanguageSettings, matcher: Matcher) -> None:
        self._settings, self._matcher, self._reader = settings, matcher, Reader(settings)
        self._episode: int | None = None

    def read(self, instruction: str, places: Collection[str] = ()) -> Plan:
        return self._reader.read(instruction, places)

    def reset(self, episode: int, instruction: str, plan: Plan | None = None) -> None:
        self._plan, self._episode = plan or _best_effort(self.read(instruction)), episode
        self._cgip = ClauseFilter(len(self._plan.subgoals), self._settings)
        self._fgip = WordStates(self._matcher, self._plan.tokens, self._settings.refinement_gate)

    def correct(self, correction: Correction) -> None:
        if self._episode is not None:
            self._cgip.correct(correction)

    def update(self, world: World, statuses: Sequence[SubgoalStatus] = ()) -> InstructionState:
        """Weigh the clauses (CGIP), refine the likeliest one's words (FGIP), and score the world with those words."""
        if world.episode != self._episode:
            raise VlnError(f"the observation is of episode {world.episode}, but the instruction is not")
        named = world.named_places
        told = list(by_their_kinds(without_idle_sizes(self._plan.subgoals, named), named))
        subgoals, motions, places = zip(*(resolved(each, world) for each in told), strict=True)
        motions = tuple(
            replace(motion, rests_on_a_label=rests)
            for motion, rests in zip(motions, rest_on_labels(told, named), strict=True)
        )
        avoid, spans = [as_its_kind(each, named) for each in self._plan.avoid], tuple(each.span for each in subgoals)
        grounding = Grounding(self._matcher, world, self._settings.uncertainty_weight)
        as_first_read = [_relevance(each, grounding, world) for each in subgoals]
        clause_probs = self._cgip.update(world, subgoals, as_first_read, statuses).astype(np.float32)
        begun = statuses.index(SubgoalStatus.ACTIVE) if statuses else 0
        if not self._settings.cgip:
            clause_probs = np.eye(len(subgoals), dtype=np.float32)[begun]

        visual = _in_view(world, grounding)
        word_relevance = self._fgip.relevance(visual)
        weights = word_weights(word_relevance, spans)
        self._fgip.refine(spans[clause_probs.argmax()], visual, word_relevance)  # Eq. 14

        # A graph world's agent cannot wait for a close-up.
        examines = self._settings.close_ups and not world.graph.is_discrete
        examined = [each for each in subgoals[begun:] if each.names_a_thing and examines][:_EXAMINED_AHEAD]
        value, scores = FrontierValue(world, grounding), []
        for index, each in enumerate(subgoals):
            bonus = self._fgip.familiarity(each.landmark.span, weights, grounding.features) if each.landmark else 0.0
            relevance = grounding.weighted(each, bonus)
            arrays = {
                "instances": relevance,
                "last_resort": grounding.last_resort(each, relevance),
                "uncertainties": grounding.uncertainties(each) * (self._settings.uncertainty_weight > 0),
                "nodes": grounding.nodes(each),
                "in_its_room": grounding.in_its_room(each),
                "frontier_value": value.of(subgoals[index:]),
            }
            arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
            arrays["is_pending"] = grounding.is_unexamined(each) & (each in examined)
            groundedness = 1.0 if places[index] else min(float(as_first_read[index].max()), grounding.other_hand(each))
            scores.append(SubgoalScores(motions[index], groundedness, place=places[index], **arrays))
        return InstructionState(
            episode=world.episode,
            step=world.step,
            tokens=self._plan.tokens,
            clause_spans=spans,
            clause_probs=clause_probs,
            word_weights=weights.astype(np.float32),
            token_states=self._fgip.states,
            subgoals=tuple(scores),
            avoided=grounding.avoided(avoid, subgoals).astype(np.float32) if avoid else None,
            to_examine=tuple(box for each in examined for box in grounding.to_examine(each)),
        )


def _best_effort(plan: Plan) -> Plan:
    """A drive whatever the plan was, in which no subgoal is required, no place is avoided and nothing is explored."""
    subgoals = [Subgoal(each.span) if each.action is Action.EXPLORE else each for each in plan.subgoals]
    subgoals = subgoals or [Subgoal((0, len(plan.tokens)))]
    return Plan(plan.tokens, tuple(replace(each, is_required=False) for each in subgoals))


def _relevance(subgoal: Subgoal, grounding: Grounding, world: World) -> Array:
    """What CGIP weighs a clause by: the relevance of the instances or, if there are none, of the views."""
    if subgoal.landmark is None or subgoal.action is Action.LEAVE:
        return np.zeros(1)
    return grounding.relevance(subgoal) if world.instances else grounding.views(subgoal)


def _in_view(world: World, grounding: Grounding) -> Visual:
    """The views, and the instances round the robot. Those count for less the more uncertain they are."""
    is_near = np.linalg.norm(grounding.centres - world.pose.xy, axis=1) < _IN_VIEW_M
    trust = np.append(np.ones(len(world.views)), np.maximum(grounding.trust[is_near], _LEAST_TRUST))
    return Visual(np.vstack([*(view.feature for view in world.views), grounding.features[is_near]]), trust)
