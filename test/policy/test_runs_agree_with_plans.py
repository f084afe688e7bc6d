"""The robot does what a plan says, or says which part it could not do."""

import json
import math

import numpy as np
import pytest
from toy_flat import Flat

from vln_ros.core.geometry import Pose, wrap_angle
from vln_ros.core.types import Look, Outcome

SOFA, DESK = ("sofa", 5, 1.5), ("desk", 3, -1.5)
BRIEF = {"policy.max_looks": 3}
RETURN = {"action": "return"}


def wall(x, y):
    return tuple(each if isinstance(each, tuple) else (each - 0.05, each + 0.05) for each in (x, y))


# A room from x = 1 to 4 lies across the flat, with a door at each end. A corridor passes it in the south.
THROUGH_ROOM = [wall(x, y) for x in (1, 4) for y in ((-1, 0.5), (1.5, 2.5))] + [wall((1, 4), -1)]
KITCHEN = [("kitchen", 1.8, 2.1), ("kitchen", 3.3, 2.1), ("kitchen", 3.3, -0.5)]
# A corridor runs along the south wall. Three rooms lie north of it, with doors at x = -1, 2.5 and 6.
CORRIDOR = [wall(x, -0.7) for x in ((-4, -1.5), (-0.5, 2), (3, 5.5), (6.5, 9))]
CORRIDOR += [wall(x, (-0.7, 2.5)) for x in (0.7, 4.2)]


def plan(*steps, **rest):
    return json.dumps({"steps": steps, **rest})


def reach(target, **rest):
    return {"action": "reach", "target": target, **rest}


def move(metres, degrees=None, **rest):
    return {"action": "move", "metres": metres, "degrees": degrees, **rest}


def turn(degrees):
    return {"action": "turn", "degrees": degrees}


def statuses(record):
    return [each.value for each in record.steps[-1].graph.statuses]


def nearest_m(record, x, y):
    return np.linalg.norm(record.path - (x, y), axis=1).min()


def ends_by(record, x, y, within_m=1.1):
    return record.stop.outcome is Outcome.ARRIVED and math.dist(record.path[-1], (x, y)) < within_m


@pytest.mark.parametrize(
    ("instruction", "outcome", "said"),
    [
        (plan(reach("sofa"), unsupported=["sit down"], advice=["drop it"]), Outcome.UNSUPPORTED, '"sit down": drop it'),
        (plan(intent="stop"), Outcome.STOPPED, "stopped"),
        (plan(intent="nothing", avoid=["kitchen"]), Outcome.NO_COMMAND, "no drive"),
        (plan(intent="remember", name="a" * 101), Outcome.UNSUPPORTED, "100 characters"),
        (plan({"action": "fly"}), Outcome.UNSUPPORTED, "steps[0].action"),
    ],
)
def test_what_is_no_drive_moves_nothing(instruction, outcome, said):
    flat = Flat(SOFA)
    record = flat.follow(instruction, (3, 0, 0))
    assert (record.stop.outcome, record.steps, flat.robot.pose) == (outcome, (), Pose(3, 0))
    assert said in record.stop.message


def test_the_agent_refuses_before_it_has_seen_a_frame():
    agent = Flat().agent
    assert agent.begin({"unsupported": ["juggle"]}).unsupported
    assert agent.step(Pose(0, 0)).decision.outcome is Outcome.UNSUPPORTED


@pytest.mark.parametrize("degrees", [0, 180, -90])
def test_a_short_move_ends_within_nav2s_tolerance_facing_as_it_began(degrees):
    flat = Flat()
    record = flat.follow(plan(move(0.75, degrees, keep_facing=bool(degrees))), (3, 0, 0))
    assert ends_by(record, 3 + 0.75 * math.cos(math.radians(degrees)), 0.75 * math.sin(math.radians(degrees)), 0.25)
    assert flat.robot.pose.yaw == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("steps", [[move(2)], [move(2), reach("desk")]])
def test_a_move_that_a_wall_cuts_short_fails_the_instruction(steps):
    record = Flat(DESK).follow(plan(*steps), (7.6, 0, 0))
    assert (record.stop.outcome, statuses(record)[0]) == (Outcome.NOT_FOUND, "failed")
    assert 'subgoal 1, "drive 2 m", failed' in record.stop.message


@pytest.mark.parametrize("degrees", [360, -630, -7])
def test_a_turn_is_exact_and_on_the_spot(degrees):
    record = Flat().follow(plan(turn(degrees)), (3, 0, 1))
    spins_rad = [each for step in record.steps[:-1] for each in step.decision.turns_rad]
    assert (record.stop.outcome, len(np.unique(record.path, axis=0))) == (Outcome.ARRIVED, 1)
    assert math.degrees(sum(spins_rad)) == pytest.approx(degrees, abs=0.01)
    assert all(each * degrees > 0 for each in spins_rad)


@pytest.mark.parametrize(("share", "outcome"), [(0, Outcome.NOT_FOUND), (0.7, Outcome.ARRIVED)])
@pytest.mark.parametrize("degrees", [360, 15])
def test_a_turn_that_falls_short_is_made_up_and_one_that_fails_is_no_arrival(share, outcome, degrees):
    flat = Flat()
    spin = flat.robot.spin
    flat.robot.spin = lambda angle_rad: spin(share * angle_rad)
    assert flat.follow(plan(turn(degrees)), (3, 0, 0)).stop.outcome is outcome
    assert wrap_angle(flat.robot.pose.yaw - math.radians(degrees) * bool(share)) == pytest.approx(0, abs=0.1)


def test_a_turn_at_the_end_counts_from_how_the_robot_stands_there():
    flat = Flat(SOFA)
    record = flat.follow(plan(reach("sofa"), turn(-90)), (2, 0, 0))
    assert ends_by(record, 5, 1.5)
    assert isinstance(record.steps[-2].decision, Look)
    x, y = flat.robot.pose.xy
    assert wrap_angle(flat.robot.pose.yaw - math.atan2(1.5 - y, 5 - x)) == pytest.approx(-math.pi / 2, abs=0.3)


def test_it_comes_back_round_a_wall_and_into_a_corner():
    record = Flat(DESK).follow(plan(reach("desk"), RETURN), (-0.4, 2.2, -1))
    assert nearest_m(record, 3, -1.5) < 1.1
    assert ends_by(record, -0.4, 2.2, 0.5)


def test_a_return_by_itself_leads_to_where_the_last_drive_in_this_map_began():
    flat = Flat()
    flat.follow(plan(move(2)), (3, 0, 0))
    flat.follow(plan(turn(90)), (5, 0, 0), keep_map=True)
    assert ends_by(flat.follow(plan(RETURN), (5, 0, 0), keep_map=True), 3, 0, 0.5)
    assert ends_by(flat.follow(plan(RETURN), (5, 0, 0)), 5, 0, 0.01)


def test_there_is_no_arrival_past_a_stop_that_does_not_exist():
    record = Flat(SOFA, **BRIEF).follow(plan(reach("piano"), reach("sofa")), (2, 0, 0))
    assert (record.stop.outcome, statuses(record)) == (Outcome.NOT_FOUND, ["failed", "pending"])
    assert 'subgoal 1, "go to the piano", failed' in record.stop.message


def test_a_stop_out_of_sight_is_searched_for_but_a_landmark_of_the_way_may_go_unseen():
    flat = Flat(SOFA, ("desk", -1, -2), **{"language.patience_m": 3})
    visited = flat.follow(plan(reach("desk"), reach("sofa")), (2, -1, 0))
    assert ends_by(visited, 5, 1.5)
    assert nearest_m(visited, -1, -2) < 1.1
    passed = flat.follow(plan({"action": "pass", "target": "desk", "required": False}, reach("sofa")), (2, -1, 0))
    assert ends_by(passed, 5, 1.5)
    assert passed.stop.message == 'arrived; subgoal 1, "pass the desk", was skipped'


@pytest.mark.parametrize(
    ("room", "then", "is_done"),
    [
        ("kitchen", [reach("sofa")], True),
        ("room", [], True),
        ("bedroom", [], False),
        ("bedroom", [reach("sofa")], False),
    ],
)
def test_only_the_room_that_it_is_in_can_be_left(room, is_done, then):
    flat = Flat(("kitchen", -1, -1), ("kitchen", -1, 2), ("kitchen", -3, 0), ("sofa", 4, 1))
    record = flat.follow(plan({"action": "leave", "target": room}, *then), (-2, 1, 0))
    assert (record.stop.outcome is Outcome.ARRIVED, statuses(record)[0]) == (is_done, "done" if is_done else "failed")


def test_a_room_to_avoid_is_driven_round_though_the_way_through_it_is_shorter():
    def in_the_kitchen(record):
        return ((np.abs(record.path[:, 0] - 2.5) < 1.45) & (record.path[:, 1] > -1)).any()

    flat = Flat(*KITCHEN, ("sofa", 6.5, 1), walls=THROUGH_ROOM)
    for keep_map in (False, True):
        record = flat.follow(plan(reach("sofa"), avoid=["kitchen"]), (-2, 1, 0), keep_map)
        assert ends_by(record, 6.5, 1)
        assert not in_the_kitchen(record)
    assert in_the_kitchen(flat.follow(plan(reach("sofa")), (-2, 1, 0), keep_map=True))


def test_a_goal_that_lies_beyond_a_room_to_avoid_is_not_reached():
    flat = Flat(*KITCHEN, ("sofa", 6.5, 1), walls=[*THROUGH_ROOM, wall(1, (-2.5, -1))], **BRIEF)
    record = flat.follow(plan(reach("sofa"), avoid=["kitchen"]), (-2, 1, 0))
    assert record.stop.outcome is Outcome.NOT_FOUND
    assert record.path[:, 0].max() < 1.05
    assert "places to avoid" in record.stop.message


def test_it_leaves_a_room_to_avoid_that_it_starts_in():
    flat = Flat(*KITCHEN, ("sofa", 6.5, 1), walls=THROUGH_ROOM)
    assert ends_by(flat.follow(plan(reach("sofa"), avoid=["kitchen"]), (2.8, 1, 0)), 6.5, 1)


def test_a_room_that_is_known_too_late_spoils_the_arrival():
    flat = Flat(("sofa", 6.5, 1), walls=THROUGH_ROOM)
    decide = flat.agent.policy.decide

    def told_late(world, state):
        x, y, _ = world.graph.positions.T
        state.avoided[:] = (np.abs(x - 2.5) < 1.5) & (y > -1) & (world.pose.x > 4.2)
        return decide(world, state)

    flat.agent.policy.decide = told_late
    record = flat.follow(plan(reach("sofa"), avoid=["kitchen"]), (-2, 1, 0))
    assert record.stop.outcome is Outcome.NOT_FOUND
    assert "went into a place to avoid" in record.stop.message


def test_a_thing_to_avoid_is_given_a_wide_berth():
    flat = Flat(("chair", 4, 0.7), ("sofa", 7.5, 0.4))
    direct, wary = (flat.follow(plan(reach("sofa"), avoid=avoid), (1, 0, 0)) for avoid in ([], ["chair"]))
    assert ends_by(wary, 7.5, 0)
    assert nearest_m(direct, 4, 0.7) < 1.0 < 1.1 < nearest_m(wary, 4, 0.7)


@pytest.mark.parametrize(("ordinal", "x", "yaw"), [(2, 2.5, 0.2), (-1, 6, 0), (4, None, 0)])
def test_the_second_left_is_the_second_opening(ordinal, x, yaw):
    left = {"action": "pass", "target": "doorway", "ordinal": ordinal, "side": "left"}
    record = Flat(walls=CORRIDOR).follow(plan(left, move(1)), (-3.3, -1.6, yaw))
    assert ends_by(record, x, 1, 0.9) if x else record.stop.outcome is Outcome.NOT_FOUND


def test_the_second_bedroom_is_not_the_first():
    beds = [("bedroom", x + dx, 2) for x in (-1, 2.5) for dx in (-0.8, 0, 0.8)]
    record = Flat(*beds, walls=CORRIDOR).follow(plan(reach("bedroom", ordinal=2)), (-3.3, -1.6, 0))
    assert record.stop.outcome is Outcome.ARRIVED
    assert 0.7 < record.path[-1, 0] < 4.2


def test_a_remembered_place_comes_before_a_thing_of_that_name_and_can_be_passed_or_avoided():
    flat = Flat(SOFA, DESK, **BRIEF)
    assert flat.follow(plan(intent="remember", name="Sofa"), (-2, -1.5, 1)).stop.outcome is Outcome.REMEMBERED
    assert ends_by(flat.follow(plan(reach("sofa")), (3, 1, 0), keep_map=True), -2, -1.5, 0.3)
    assert flat.robot.pose.yaw == pytest.approx(1, abs=0.01)
    flat.agent.places |= {"dock": Pose(7, 0), "spill": Pose(4.5, 0), "outside": Pose(20, 0)}
    via = flat.follow(plan({"action": "pass", "target": "dock"}, reach("desk")), (3, 1, 0), keep_map=True)
    assert ends_by(via, 3, -1.5)
    assert nearest_m(via, 7, 0) < 1.1
    wary = flat.follow(plan(reach("dock"), avoid=["spill"]), (1.5, 0, 0), keep_map=True)
    assert ends_by(wary, 7, 0, 0.3)
    assert nearest_m(wary, 4.5, 0) > 1.2
    assert flat.follow(plan(reach("outside")), (7, 0, 0), keep_map=True).stop.outcome is Outcome.NOT_FOUND
