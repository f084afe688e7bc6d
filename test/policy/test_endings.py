"""Arrived, unsure or not found, and with what confidence."""

from dataclasses import replace

import numpy as np
import pytest
from toy_flat import Flat

from vln_ros.core.types import Look, Mode, Outcome

SOFAS = ("sofa", 5, 1), ("sofa", 7, -1.5)


def with_relevance(most, *things):
    flat = Flat(*things, **{"policy.max_search_m": 4})
    update = flat.agent.language.update

    def capped(*given):
        state = update(*given)
        (scores,) = state.subgoals
        relevance = np.minimum(scores.instances, most)
        return replace(state, subgoals=(replace(scores, instances=relevance, last_resort=relevance),))

    flat.agent.language.update = capped
    return flat.follow("go to the sofa", (3, 0, 0))


def test_a_match_that_is_likelier_wrong_than_right_is_a_guess_with_its_picture():
    stop = with_relevance(0.4, *SOFAS).stop
    assert (stop.outcome, stop.confidence) == (Outcome.UNSURE, pytest.approx(0.4))
    assert sorted(each.box.position[0] for each in stop.guesses) == pytest.approx([5, 7], abs=0.4)
    assert all(each.jpeg.startswith(b"\xff\xd8") for each in stop.guesses)
    assert "is not confirmed" in stop.message


def test_even_odds_are_no_arrival():
    assert with_relevance(0.55, SOFAS[0]).stop.outcome is Outcome.UNSURE


@pytest.mark.parametrize(("relevance", "outcome"), [(0.65, Outcome.ARRIVED), (0.25, Outcome.NOT_FOUND)])
def test_a_better_one_is_an_arrival_and_a_worse_one_nothing(relevance, outcome):
    stop = with_relevance(relevance, SOFAS[0]).stop
    assert (stop.outcome, stop.guesses) == (outcome, ())


def test_not_found_is_as_sure_as_the_search_was_thorough():
    brief, whole = (Flat(**limits).follow("go to the sofa", (8, 0, 0)).stop for limits in ({"policy.max_looks": 1}, {}))
    assert brief.outcome is whole.outcome is Outcome.NOT_FOUND
    assert brief.confidence < 0.6 < 0.8 < whole.confidence < 0.95


def test_someone_who_tells_the_way_is_seldom_wrong_that_the_thing_is_there():
    asked, told = (
        Flat(("desk", 5, 1)).follow(text, (3, 0, 0)).stop for text in ("find a sofa", "pass the desk and find a sofa")
    )
    assert asked.outcome is told.outcome is Outcome.NOT_FOUND
    assert told.confidence < 0.6 < 0.8 < asked.confidence


def test_a_weak_match_is_faced_from_close_by_before_the_robot_gives_up():
    flat = Flat(SOFAS[1])
    update = flat.agent.language.update

    def weak(*given):
        state = update(*given)
        (scores,) = state.subgoals
        relevance = 0.12 * scores.instances
        scores = replace(scores, instances=relevance, last_resort=relevance, uncertainties=scores.uncertainties + 0.1)
        return replace(state, subgoals=(scores,))

    flat.agent.language.update = weak
    record = flat.follow("go to the sofa", (2, 0, 0))
    looks = [step.graph.target[:2] for step in record.steps if step.graph.mode is Mode.INSPECT]
    assert record.stop.outcome is Outcome.NOT_FOUND
    assert looks
    assert np.linalg.norm(np.array(looks) - SOFAS[1][1:], axis=1).max() < 0.5


def test_a_thing_right_beside_the_robot_is_examined_before_it_is_claimed():
    steps = Flat(("sofa", 5, 0)).follow("go to the sofa", (4.2, 0, 0)).steps
    assert steps[-1].decision.outcome is Outcome.ARRIVED
    assert steps[0].state.subgoals[0].is_pending.any()
    assert not steps[-1].state.subgoals[0].is_pending.any()
    assert all(step.graph.mode is Mode.VERIFY for step in steps if step.decision == Look(()))


def test_an_arrival_is_less_sure_for_a_landmark_on_the_way_that_never_showed():
    stop = Flat(SOFAS[0]).follow("walk past the desk and stop at the sofa", (2, 0, 0)).stop
    assert (stop.outcome, stop.confidence) == (Outcome.ARRIVED, pytest.approx(0.75, abs=0.02))
    assert "was skipped" in stop.message
