"""What the executive takes from the language stage, and what it says of each subgoal."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scenes import Stages, world
from toy_flat import Flat
from toy_stages import meaning, unit

from vln_ros.core.errors import VlnError
from vln_ros.core.types import Go, Mode, Outcome, SubgoalStatus

ROUTE = "walk past the sofa and stop at the fridge"
SOFA, FRIDGE = ("sofa", 3, 0), ("fridge", 8, 0)


def test_a_subgoal_stays_active_until_its_landmark_is_passed_and_all_end_done():
    stages, seen = Stages(ROUTE), []
    for x, ahead in [(0, 1.2), (1.2, 3), (3, 7.5), (7.5, 3)]:
        decision = stages.step((x, 0), [SOFA, FRIDGE], [(ahead, 0)])
        seen.append((stages.statuses, stages.policy.graph().mode))
    assert seen == [
        (["active", "pending"], Mode.APPROACH),
        (["active", "pending"], Mode.APPROACH),
        (["done", "active"], Mode.APPROACH),
        (["done", "done"], Mode.DONE),
    ]
    assert decision.outcome is Outcome.ARRIVED


@pytest.mark.parametrize(("start", "statuses"), [((5, 4), ["active", "pending"]), ((0, 0), ["done", "active"])])
def test_a_skipped_landmark_that_turns_up_is_gone_back_to_unless_it_was_passed(start, statuses):
    stages = Stages(ROUTE)
    stages.step(start, [FRIDGE], [(5.5, 0), (3, 0.3)])
    assert stages.statuses == ["skipped", "active"]
    stages.step((5.5, 0), [SOFA, FRIDGE], [(7.5, 0)])
    assert stages.statuses == statuses


def test_with_nothing_left_to_try_each_subgoal_fails_and_the_robot_does_not_pace():
    stages = Stages(ROUTE)
    assert stages.step().outcome is Outcome.NOT_FOUND
    assert stages.statuses == ["failed", "failed"]


def test_without_cgip_it_searches_for_a_landmark_that_is_not_there_and_with_it_goes_on():
    ways, things = [(-4, 0), (0.7, 0)], [("fridge", 1.5, 0)]
    goals = [Stages(ROUTE, **{"language.cgip": on}).step((0, 0), things, ways).goal.id for on in (False, True)]
    assert goals == ["-4,0", "0.7,0"]


def test_without_cgip_it_does_not_go_back_to_a_subgoal_that_it_has_done():
    stages = Stages(ROUTE, **{"language.cgip": False})
    for x, ahead in [(0, 3), (3, 7.5), (7.5, 3)]:
        decision = stages.step((x, 0), [SOFA, FRIDGE], [(ahead, 0)])
    assert (decision.outcome, stages.statuses) == (Outcome.ARRIVED, ["done", "done"])


@pytest.mark.parametrize(("gate", "goal"), [(0.5, "6,0"), (0.0, "0,-5")])
def test_fgip_favours_the_chair_that_the_words_first_settled_on_over_a_nearer_one_seen_later(gate, goal):
    def chair(template, look):
        return replace(template, feature=unit(meaning("chair") + 1.7 * meaning(look)))

    stages, ways = Stages("go to the chair", **{"language.refinement_gate": gate}), [(6, 0), (0, -5)]
    for step, looks in enumerate([["old"], ["old", "new"]]):
        seen = world(step, things=[("chair", 5.9, 0), ("chair", 0, -6.1)], ways=ways)
        stages.policy.reset()
        decision = stages.decide(replace(seen, instances=tuple(map(chair, seen.instances, looks))))
    assert decision.goal.id == goal


def test_the_policy_reads_no_words():
    flat = Flat(("sofa", 3.5, 2), ("desk", 6, -2))
    as_said = flat.follow("pass the sofa, stop at the desk", (1, -2, 0))
    update = flat.agent.language.update
    flat.agent.language.update = lambda *given: replace(update(*given), tokens=None, token_states=None)
    np.testing.assert_array_equal(flat.follow("pass the sofa, stop at the desk", (1, -2, 0)).path, as_said.path)
    assert [step.graph.mode for step in as_said.steps][:2] == [Mode.LOOK, Mode.APPROACH]
    assert as_said.steps[-1].graph.statuses == (SubgoalStatus.DONE,) * 2


def test_another_map_in_the_middle_of_an_instruction_undoes_no_subgoal():
    stages = Stages(ROUTE)
    stages.step((3, 0.5), [SOFA, FRIDGE], [(7.5, 0)])
    stages.policy.change_map()
    assert math.dist(stages.step((5, 0), [SOFA, FRIDGE], [(7.5, 0)]).goal.pose.xy, (7.5, 0)) == 0
    assert stages.statuses == ["done", "active"]


@pytest.mark.parametrize("instruction", ["stop between the sofa and the desk", "go to the desk, then turn left"])
def test_a_place_that_is_told_by_a_missing_landmark_is_not_arrived_at(instruction):
    stages, at, ways = Stages(instruction), (0, 0), {(0, 0): [(0, 2)], (0, 2): [(-2, 2)], (-2, 2): []}
    while isinstance(decision := stages.step(at, [("sofa", 0.5, 0)], ways[at]), Go):
        at = decision.goal.pose.x, decision.goal.pose.y
    assert decision.outcome is Outcome.NOT_FOUND
    with pytest.raises(VlnError, match="has ended"):
        stages.step(at)


def test_a_part_of_the_graph_that_is_cut_off_does_not_stop_the_search():
    stages = Stages(ROUTE)
    stages.known.visit("far", np.array([50.0, 0, 0]), ())
    assert stages.step(ways=[(3, 0)]).goal.id == "3,0"


def test_changing_the_map_does_not_renew_the_budget_of_steps():
    stages = Stages("go to the sofa", **{"policy.max_steps": 3})
    for x in range(3):
        stages.policy.change_map()
        decision = stages.step((2 * x, 0), [("sofa", 2 * x + 3, 0)], [(2 * x + 2, 0)])
    assert decision.outcome is Outcome.OUT_OF_STEPS


def test_a_state_from_the_learned_language_stage_is_refused():
    with pytest.raises(VlnError, match="the same checkpoint"):
        Stages(ROUTE, lambda state: replace(state, subgoals=())).step()
