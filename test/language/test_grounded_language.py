import numpy as np
import pytest
from scenes import observation
from toy_stages import toy_language

from vln_ros.core.errors import VlnError
from vln_ros.core.types import FOUND
from vln_ros.settings import AgentSettings

SOFA, FRIDGE = ("sofa", 3, 0), ("fridge", 8, 0)


def reading(instruction, **settings):
    language = toy_language(AgentSettings().changed({"language": settings}))
    language.reset(1, instruction)
    return language


def test_a_clause_stays_active_until_its_landmark_is_passed():
    language = reading("walk past the sofa and stop at the fridge")
    states = [language.update(observation(step, (x, 0), [SOFA, FRIDGE])) for step, x in enumerate((0, 1.2, 3))]
    assert [state.active_clause for state in states] == [0, 0, 1]
    assert [int(state.object_relevance.argmax()) for state in states] == [0, 0, 1]
    assert all(state.clause_probs.argmax() == state.active_clause for state in states)


def test_without_the_prior_the_best_grounded_clause_is_active():
    language = reading("walk past the sofa and stop at the fridge", progress_prior=False)
    assert language.update(observation(0, things=[FRIDGE])).active_clause == 1
    assert language.update(observation(1, things=[SOFA])).active_clause == 0


@pytest.mark.parametrize(("start", "clause"), [((5, 4), 0), ((0, 0), 1)])
def test_a_skipped_landmark_that_turns_up_is_gone_back_to_unless_it_was_passed(start, clause):
    language = reading("walk past the sofa and stop at the fridge")
    assert language.update(observation(0, start, [FRIDGE])).active_clause == 1
    assert language.update(observation(1, (5.5, 0), [SOFA, FRIDGE])).active_clause == clause


def test_a_word_counts_more_once_its_thing_is_in_view_and_other_clauses_stay_as_they_were():
    language = reading("walk past the sofa and stop at the fridge")
    blind, seeing = (language.update(observation(step, things=things)) for step, things in enumerate(([], [SOFA])))
    assert seeing.word_weights[3] > 5 * blind.word_weights[3]
    assert [seeing.word_weights[start:end].sum() for start, end in seeing.clause_spans] == pytest.approx([1, 1])
    assert not np.array_equal(seeing.token_states[3], blind.token_states[3])
    assert np.array_equal(seeing.token_states[4:], blind.token_states[4:])


def test_a_neighbour_chooses_between_two_of_a_kind():
    things = [("chair", 1, 0), ("chair", 6, 0), ("desk", 6.8, 0)]
    relevance = reading("go to the chair next to the desk").update(observation(0, things=things)).object_relevance
    assert relevance[1] > FOUND > relevance[0]


def test_doubtful_semantics_count_for_less():
    sure, doubtful = (
        reading("go to the sofa", uncertainty_weight=1.0).update(observation(0, things=[SOFA], uncertainty=doubt))
        for doubt in (0.0, 0.95)
    )
    assert sure.object_relevance[0] > 0.9 > doubtful.object_relevance[0]


def test_an_observation_of_another_episode_is_refused():
    language = reading("go")
    language.reset(2, "go")
    with pytest.raises(VlnError, match="episode 1"):
        language.update(observation(0))
