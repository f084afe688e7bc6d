import math
import re
from dataclasses import replace

import numpy as np
import pytest
from toy_flat import Flat

from sim_bridge.mesh.planner import Unreachable, distances_along
from vln_ros.core.types import Go, Look, NodeStatus, Outcome

SOFA_IN_THE_ROOM = ("sofa", -1, -2)
CHAIRS = [("chair", 2.5, 2), ("chair", 4.5, 2), ("chair", 6.5, 2), ("chair", 3.5, -2)]


def ends_by(record, x, y, within_m=1.1):
    return record.stop.outcome is Outcome.ARRIVED and math.dist(record.path[-1], (x, y)) < within_m


def scaled(state, share, doubt=None):
    def changed(each):
        uncertainties = each.uncertainties if doubt is None else np.full_like(each.uncertainties, doubt)
        return replace(
            each, instances=share * each.instances, last_resort=share * each.last_resort, uncertainties=uncertainties
        )

    return replace(state, subgoals=tuple(map(changed, state.subgoals)))


def frames_turned_for(record):
    return sum(len(step.decision.turns_rad) for step in record.steps if isinstance(step.decision, Look))


def test_it_searches_the_next_room_and_with_the_map_kept_drives_straight_there():
    flat = Flat(SOFA_IN_THE_ROOM)
    first, second = (flat.follow("find the sofa", (3, -1, 0), keep_map) for keep_map in (False, True))
    assert ends_by(first, -1, -2)
    assert first.stop.confidence > 0.7
    assert ends_by(second, -1, -2)
    assert distances_along(second.path)[-1] < 1.15 * (math.dist((3, -1), (0, 0.75)) + math.dist((0, 0.75), (-1, -1.2)))
    assert frames_turned_for(second) < 3 < frames_turned_for(first)
    sizes = [len(flat.follow("find the sofa", (3, -1, 0), True).steps[-1].graph.nodes) for _ in range(3)]
    assert sizes[2] <= sizes[1], "the same trip again adds nothing to the graph"


def test_what_is_not_there_is_not_found_once_both_rooms_are_searched():
    record = Flat(SOFA_IN_THE_ROOM).follow("find the piano", (3, -1, 0))
    assert (record.stop.outcome, record.stop.confidence > 0.8) == (Outcome.NOT_FOUND, True)
    sweeps = ["before giving up" in step.graph.reason for step in record.steps]
    stood = np.array([step.pose.xy for step in record.steps])
    for one_pass in np.split(stood, [sweeps.index(True)]):
        assert one_pass[:, 0].min() < 0 < one_pass[:, 0].max()
        assert distances_along(one_pass)[-1] < 25


@pytest.mark.parametrize(
    ("instruction", "x", "y"),
    [
        ("stop at the second chair on your left", 4.5, 2),
        ("go to the last chair", 6.5, 2),
        ("wait by the chair on the right", 3.5, -2),
        ("go to the chair closest to the desk", 6.5, 2),
    ],
)
def test_one_of_several_is_picked_out(instruction, x, y):
    assert ends_by(Flat(*CHAIRS, ("desk", 7, -0.5)).follow(instruction, (1.5, 0, 0)), x, y)


def test_between_two_things_is_beside_neither():
    record = Flat(("sofa", 4, 1.8), ("desk", 4, -1.8)).follow("stop between the sofa and the desk", (1, 1, 0))
    assert ends_by(record, 3.9, 0, within_m=0.7)


@pytest.mark.parametrize("told", ["pass the sofa, stop at the desk", "go to the desk, but first walk past the sofa"])
def test_a_landmark_is_passed_although_a_shorter_way_is_in_plain_view(told):
    flat = Flat(("sofa", 3.5, 2), ("desk", 6, -2))
    by_way_of, direct = (flat.follow(text, (1, -2, 0)) for text in (told, "go to the desk"))
    assert ends_by(by_way_of, 6, -2)
    assert np.linalg.norm(by_way_of.path - (3.5, 2), axis=1).min() < 1.7
    assert direct.path[:, 1].max() < -1
    state = by_way_of.steps[0].state
    assert "sofa" in state.clause_text(0)
    assert [state.word_weights[start:end].sum() for start, end in state.clause_spans] == pytest.approx([1, 1])


def test_a_turn_after_leaving_a_room_counts_from_its_doorway():
    record = Flat().follow("leave the study, turn right and walk two metres", (-2, -1, 0))
    assert ends_by(record, 0.8, -1, within_m=0.9)


def test_a_turn_at_a_landmark_is_made_there():
    record = Flat(("sofa", 5, -1.5)).follow("turn left at the sofa and go two metres", (1, -1.5, 0))
    assert ends_by(record, 3.9, 0.5, within_m=0.9)


@pytest.mark.parametrize("x", [1, 5.5])
def test_it_stops_as_far_short_as_it_is_told(x):
    record = Flat(("sofa", 7, 0)).follow("stop 3 m before the sofa", (x, 0, 0))
    assert record.stop.outcome is Outcome.ARRIVED
    assert math.dist(record.path[-1], (7, 0)) == pytest.approx(3, abs=0.7)


def test_a_distance_is_measured_to_its_point_and_not_only_along_its_heading():
    record = Flat(*[("desk", 4, y) for y in (-0.5, 0, 0.5)]).follow("go forward 4.5 metres", (2, 0, 0))
    assert ends_by(record, 6.5, 0, within_m=0.4)


@pytest.mark.parametrize(
    ("instruction", "outcome", "yaw"),
    [
        ("Stop!", Outcome.STOPPED, 0),
        ("turn left", Outcome.ARRIVED, math.pi / 2),
        ("turn 15 degrees right", Outcome.ARRIVED, -math.pi / 12),
        ("go to 101", Outcome.UNSUPPORTED, 0),
    ],
)
def test_it_does_not_drive_unless_it_is_told_where(instruction, outcome, yaw):
    record = Flat().follow(instruction, (3, 0, 0))
    assert (record.stop.outcome, len(np.unique(record.path, axis=0))) == (outcome, 1)
    assert (record.steps[-1].pose.yaw if record.steps else 0) == pytest.approx(yaw, abs=1e-5)


@pytest.mark.parametrize("in_order", [True, False])
def test_backwards_is_behind_it_with_either_picker_of_clauses(in_order):
    assert ends_by(Flat(**{"language.progress_prior": in_order}).follow("go back 2 m", (5, 0, 0)), 3, 0, within_m=0.4)


def test_the_fifth_of_four_is_not_found():
    assert Flat(*CHAIRS).follow("go to the fifth chair", (1.5, 0, 0)).stop.outcome is Outcome.NOT_FOUND


def test_a_thing_that_came_after_the_map_was_made_is_searched_for():
    flat = Flat()
    assert flat.follow("find the sofa", (3, -1, 0)).stop.outcome is Outcome.NOT_FOUND
    flat.robot = Flat(SOFA_IN_THE_ROOM).robot
    assert ends_by(flat.follow("find the sofa", (7, -1, 0), keep_map=True), -1, -2)


@pytest.mark.parametrize(
    ("things", "end", "outcome"), [([SOFA_IN_THE_ROOM], (-1, -2), Outcome.ARRIVED), ([], (5, 0), Outcome.UNSURE)]
)
def test_a_match_that_fades_from_close_by_is_only_a_guess_if_the_search_finds_no_better(things, end, outcome):
    flat = Flat(("sofa", 5, 0), *things)
    update, nearest_m = flat.agent.language.update, [math.inf]

    def fading(world, statuses):
        nearest_m.append(math.dist(world.pose.xy, (5, 0)))
        in_the_hall = np.array([each.position[0] > 0 for each in world.instances])
        return scaled(update(world, statuses), np.where(in_the_hall, 0.8 if min(nearest_m) > 1.1 else 0.45, 1))

    flat.agent.language.update = fading
    record = flat.follow("go to the sofa", (2.5, 0, 0))
    assert min(nearest_m) < 1.1
    assert record.stop.outcome is outcome
    assert math.dist(record.path[-1], end) < 1.1


@pytest.mark.parametrize("distance", ["four metres", "20 cm"])
def test_a_distance_that_a_wall_cuts_short_or_that_is_too_short_to_drive_is_not_called_arriving(distance):
    assert Flat().follow(f"go forward {distance}", (7, 0, 0)).stop.outcome is Outcome.NOT_FOUND


def test_a_way_that_the_base_refuses_is_tried_only_once_more():
    flat = Flat(SOFA_IN_THE_ROOM)
    navigate = flat.robot.navigate

    def with_the_door_shut(goal):
        if goal.x < 0.2:
            raise Unreachable("shut")
        return navigate(goal)

    flat.robot.navigate = with_the_door_shut
    record = flat.follow("find the sofa", (3, -1, 0))
    tried = [step.decision.goal.pose for step in record.steps if isinstance(step.decision, Go)]
    refused = [goal.xy for goal in tried if goal.x < 0.2]
    assert record.stop.outcome is Outcome.NOT_FOUND
    assert all(sum(math.dist(one, other) < 0.25 for other in refused) <= 2 for one in refused)
    assert sum("tries again" in step.graph.reason for step in record.steps) == 1
    assert any(node.status is NodeStatus.BLOCKED for node in record.steps[-1].graph.nodes)


@pytest.mark.parametrize(("doubt", "looks"), [(0.6, ["closer", "second"]), (0.15, ["closer"]), (0.1, [])])
def test_a_fair_match_gets_as_many_looks_as_the_doubt_about_it_calls_for(doubt, looks):
    flat = Flat(("sofa", 5, 0))
    update = flat.agent.language.update
    flat.agent.language.update = lambda *given: scaled(update(*given), 0.67, doubt)
    record = flat.follow("go to the sofa", (1, 0, 0))
    assert ends_by(record, 5, 0)
    assert [kind for step in record.steps for kind in re.findall(r"a (\w+) look", step.graph.reason)] == looks
