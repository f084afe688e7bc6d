"""Where time passes: which turns are worth making, and what may be decided before a waypoint is reached."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scenes import Stages, world

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Go, Look, NavigationGraph, NodeStatus, Outcome
from vln_ros.policy import coverage

XS = np.arange(-6, 6.1, 0.75)


def corridor(step, x=0.0, unseen=(), things=(), **state):
    """Along x, with the robot facing up it. `unseen` are a node's x, a direction in degrees, and an area."""
    xs = np.array([x, *XS[np.abs(XS - x) > 0.1]])
    order, unseen_m2 = np.argsort(xs), np.zeros((len(xs), 24))
    for at, degrees, area_m2 in unseen:
        unseen_m2[np.abs(xs - at).argmin(), degrees // 15] = area_m2
    edges, each = np.column_stack([order[:-1], order[1:]]), np.ones(len(xs))
    graph = NavigationGraph(
        np.outer(xs, (1, 0, 0)), edges, np.diff(xs[order]), 0.3 * each, unseen_m2, 0 * each, 0 * order, 3.0
    )
    seen = world(step, (x, 0.0), things)
    return replace(seen, graph=graph, views=seen.views[:1], **{"is_live": True} | state)


def searching(instruction="find the sofa"):
    """It has looked round at x = -3, and is on its way to the origin."""
    stages = Stages(instruction)
    go = stages.decide(corridor(0, -3, [(3, 0, 10)]))
    assert (go.goal.pose.x, go.may_pass) == (pytest.approx(0), True)
    return stages


@pytest.mark.parametrize(
    ("area_m2", "ahead_m2", "is_live", "looks"),
    [(1.5, 10, True, False), (6, 10, True, True), (1.5, 0, True, True), (1.5, 10, False, True)],
    ids=["a corner", "a roomful", "nowhere else to go", "the world waits"],
)
def test_it_turns_on_the_spot_only_for_a_view_that_is_worth_the_time(area_m2, ahead_m2, is_live, looks):
    decision = searching().decide(corridor(1, 0, [(0, 270, area_m2), (3, 0, ahead_m2)], is_live=is_live))
    assert decision == Look((pytest.approx(-math.pi / 2),)) if looks else isinstance(decision, Go)


@pytest.mark.parametrize(("is_live", "x"), [(True, 3), (False, -1.5)])
def test_it_drives_on_rather_than_turn_round_for_a_little_less_way(is_live, x):
    go = searching().decide(corridor(1, 0, [(3, 0, 10), (-1.5, 180, 10)], is_live=is_live))
    assert (go.goal.pose.x, go.may_pass) == (pytest.approx(x), is_live)


def test_a_step_on_the_move_blames_no_place_and_counts_as_the_share_driven():
    stages = searching()
    go = stages.decide(corridor(1, -1.5, [(3, 0, 10)], is_under_way=True))
    assert go.goal.pose.x == pytest.approx(1.5)
    assert NodeStatus.BLOCKED not in {node.status for node in stages.policy.graph().nodes}
    assert stages.policy._search.steps == pytest.approx(1.5)


@pytest.mark.parametrize("seen", [{"things": [("sofa", -1.5, 0.6)]}, {"unseen": [(-1.5, 90, 9)]}], ids=["stop", "look"])
def test_a_stop_or_a_look_waits_for_the_waypoint_and_leaves_no_mark(seen):
    assert not isinstance(searching().decide(corridor(1, -1.5, **seen)), Go), "as it decides at rest"
    stages = searching()
    go = stages.decide(corridor(1, -1.5, **seen, is_under_way=True))
    assert (go.goal.pose.x, go.may_pass, stages.statuses) == (pytest.approx(0), False, ["active"])
    assert (stages.policy.graph().step, len(stages.policy._memory.looked)) == (1, 1)


def test_the_drive_up_to_a_thing_ends_with_a_stop_that_faces_it():
    stages, sofa = searching(), [("sofa", 1.5, 0.8)]
    go = stages.decide(corridor(1, 0, things=sofa))
    assert not go.may_pass
    assert go.goal.pose.turn_to(np.array(sofa[0][1:])) == pytest.approx(0, abs=1e-6)
    assert stages.decide(corridor(2, go.goal.pose.x, things=sofa)).outcome is Outcome.ARRIVED


def test_a_view_covers_the_near_floor_ahead_in_its_own_room():
    seen, swept = corridor(0), []
    seen.graph.rooms[seen.graph.positions[:, 0] > 2] = 1
    for _ in range(2):
        coverage.cover(swept, replace(seen, pose=Pose(0.0, 0.0)))
    assert sorted(each[0] for each in swept) == [0, 0.75, 1.5]
    left_m2 = coverage.uncovered_m2(seen.graph, swept)[0]
    assert left_m2.nonzero()[0].tolist() == [12]
