"""Things are moved and taken away, a door closes and opens, and someone walks past."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from toy_flat import Flat
from toy_stages import meaning

from sim_bridge.mesh.changes.script import read_changes
from vln_ros.core.geometry import Pose
from vln_ros.core.types import Instance, NodeStatus, Outcome
from vln_ros.perception.floor.grid import FREE
from vln_ros.perception.storage.map_file import load_map, save_map
from vln_ros.policy.remembered import has_lost_its_top
from vln_ros.policy.targets import Targets

SOFA, START = ("sofa", -1, -2), (3, -1, 0)
ROUND_THE_SOFA = [[-1.5, -2.4], [-0.5, -1.5]]
DOOR = {"add": [[-0.1, 0.5], [0, 1.5]], "colour": [153, 153, 153]}


def ends_by(record, x, y):
    return record.stop.outcome is Outcome.ARRIVED and math.dist(record.path[-1], (x, y)) < 1.1


def marks(record):
    return [node for node in record.steps[-1].graph.nodes if node.status is NodeStatus.BLOCKED]


def floor_in(flat, low, high):
    grid = flat.agent.saved().floor
    corner = grid.cell(np.array(low))
    return grid.window(corner, grid.cell(np.array(high)) - corner)


def red_things(flat):
    """Where the Gaussians above the floor and the instances are that show a red thing, such as the sofa."""
    gaussians, sofa = flat.agent.saved().gaussians, meaning("sofa")
    instances = [each.position[:2] for each in flat.agent.perception.map.instances() if each.feature @ sofa > 0.8]
    is_red = gaussians.colours[:, 0] > gaussians.colours[:, 1] + 0.4
    return gaussians.means[is_red & (gaussians.means[:, 2] > 0.05)], instances


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    flat, path = Flat(SOFA, has_ceiling=True), tmp_path_factory.mktemp("maps") / "flat.ply"
    assert ends_by(flat.follow("find the sofa", START), -1, -2)
    save_map(path, flat.agent.saved())
    return flat, path


@pytest.fixture
def flat(known):
    """It knows where the sofa is."""
    flat, path = known
    flat.agent.restore(load_map(path))
    return flat


def test_a_thing_is_found_where_it_was_moved_to_and_its_old_place_is_free_floor(flat):
    assert ends_by(flat.follow("find the sofa", START, True, [{"move": ROUND_THE_SOFA, "by": [-2, 3]}]), -3, 1)
    for places in red_things(flat):
        assert np.linalg.norm(np.array(places)[:, :2] - (-3, 1), axis=1).max() < 0.6
    assert (floor_in(flat, (-1.2, -2.1), (-0.8, -1.6)).states == FREE).all()


def test_it_does_not_arrive_at_a_thing_that_goes_on_the_last_metre(flat, known):
    gone = {"remove": ROUND_THE_SOFA, "from_s": flat.follow("find the sofa", START, True).duration_s - 1}
    flat.agent.restore(load_map(known[1]))
    assert flat.follow("find the sofa", START, True, [gone]).stop.outcome is Outcome.NOT_FOUND
    assert list(map(len, red_things(flat))) == [0, 0]


def test_a_look_alike_does_not_stand_in_for_a_thing_that_has_been_moved(monkeypatch):
    shortened = [((-0.1, 0), (-2.5, 0.5)), ((-0.1, 0), (1.5, 2.5)), ((3, 3.1), (-2.5, 2.5))]
    flat = Flat(SOFA, ("chair", -3, -1), walls=shortened, has_ceiling=True)
    relevance = Targets.relevance

    def with_a_likeness(targets, index=None):
        is_chair = np.array([each.feature @ meaning("chair") > 0.8 for each in targets._world.instances])
        return np.where(is_chair, 0.33, relevance(targets, index))

    monkeypatch.setattr(Targets, "relevance", with_a_likeness)
    flat.follow("explore", (-1, 1, -2))
    moved = [{"move": ROUND_THE_SOFA, "by": [1.6, 0]}]
    assert ends_by(flat.follow("find the sofa", (-1, 1, 3), True, moved), 0.6, -2)


def test_a_fair_match_does_not_stand_in_for_a_sure_one_behind_a_closed_door(known, monkeypatch):
    flat, relevance = Flat(SOFA, ("chair", 2, 2), has_ceiling=True), Targets.relevance
    flat.agent.restore(load_map(known[1]))

    def with_a_likeness(targets, index=None):
        is_chair = np.array([each.feature @ meaning("chair") > 0.8 for each in targets._world.instances])
        return np.where(is_chair, 0.75, relevance(targets, index))

    monkeypatch.setattr(Targets, "relevance", with_a_likeness)
    record = flat.follow("find the sofa", START, True, [DOOR])
    assert record.stop.outcome is Outcome.NOT_FOUND


def test_what_lies_behind_a_closed_door_counts_as_unsearched(flat):
    open_, shut = (flat.follow("find the piano", START, True, doors).stop for doors in ([], [DOOR]))
    assert open_.outcome is shut.outcome is Outcome.NOT_FOUND
    assert shut.confidence < 0.85 * open_.confidence


def test_a_closed_door_is_an_honest_failure_and_leaves_nothing_once_it_is_seen_open(flat):
    shut = flat.follow("find the sofa", START, True, [DOOR])
    assert (shut.stop.outcome, shut.path[:, 0].min() > 0) == (Outcome.NOT_FOUND, True)
    assert "closed" in shut.stop.message
    assert floor_in(flat, (-0.3, 0.7), (0.3, 1.3)).walls.any()
    flat.agent.restore(flat.agent.saved())
    record = flat.follow("find the sofa", (7, -1, 0), True)
    assert ends_by(record, -1, -2)
    assert not marks(record)
    doorway = floor_in(flat, (-0.3, 0.75), (0.3, 1.35))
    assert (doorway.states == FREE).all()
    assert not doorway.walls.any()


def test_a_door_that_opens_again_is_gone_through_in_the_same_instruction(flat):
    record = flat.follow("find the sofa", START, True, [DOOR | {"from_s": 4, "until_s": 45}])
    assert ends_by(record, -1, -2)
    assert not marks(record)


def test_a_way_that_the_base_refused_for_a_while_is_tried_again(flat):
    record = flat.follow("find the sofa", START, True, [DOOR | {"height_m": 0.06, "until_s": 25}])
    assert any(node.status is NodeStatus.BLOCKED for step in record.steps for node in step.graph.nodes)
    assert ends_by(record, -1, -2)


def test_someone_who_walks_past_leaves_no_trace_once_the_place_is_seen_again():
    flat = Flat(has_ceiling=True)
    robot, agent = flat.robot, flat.agent

    def watch(start, changes=None):
        robot.place(Pose(*start), read_changes(changes))
        for turn_rad in (0, 0.3, -0.6, 0.3):
            agent.see(next(robot.spin(turn_rad)), robot.pose)
        agent.perception.observe(0, 0, robot.pose)
        floor = floor_in(flat, (3.5, -1), (6.5, 2.3))
        return len(red_things(flat)[0]), len(red_things(flat)[1]), (floor.states > FREE).sum(), floor.walls.sum()

    assert all(watch((2, 0, 0), [{"walk": [[4, 0], [4.4, 0]], "until_s": 1.7, "colour": [255, 0, 0]}]))
    assert watch((2, -0.3, 0.1)) == (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("size_m", "is_lost"),
    [((0.5, 0.6, 0.85), False), ((0.5, 0.5, 0.6), True), ((3, 3, 2.5), True)],
    ids=["itself", "its foot", "a corner of walls"],
)
def test_only_something_of_about_its_height_shows_that_a_thing_is_still_there(size_m, is_lost):
    def standing(size_m):
        return Instance("0", np.array([0, 0, size_m[2] / 2]), np.array(size_m), meaning("sofa"))

    world = SimpleNamespace(instances=[standing(size_m)], graph=SimpleNamespace(is_discrete=False))
    assert has_lost_its_top(standing((0.5, 0.5, 0.9)), world) == is_lost
