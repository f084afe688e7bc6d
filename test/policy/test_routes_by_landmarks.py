"""Directions that tell only some of the way. The robot keeps straight on, and counts on what they lead to."""

import math

import numpy as np
import pytest
from drawn_floor import DrawnFloor
from toy_flat import Flat

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Outcome
from vln_ros.language.parsing.rules import read_plan
from vln_ros.policy.counting import Origin
from vln_ros.policy.course import Course
from vln_ros.policy.progress import Progress
from vln_ros.policy.rooms import outside, well_inside

HALL = (((-12, 12), (-1, 1)), ((-1, 1), (1, 16)))
AHEAD, BEHIND, ASIDE = np.array([(8.0, 0), (-8, 0), (0, 15)])


def course(is_told=True, is_loose=False):
    graph = DrawnFloor(HALL).world(Pose(0, 0)).graph
    motion = read_plan("go to the sofa").subgoals[0].motion
    return graph, Course(graph, Origin(np.zeros(2), 0.0, is_told, 0, is_loose=is_loose), motion, None)


def test_a_way_that_was_said_counts_for_more_than_one_that_was_driven_and_none_for_nothing():
    def lead(graph, course):
        return course.value()[graph.nearest(AHEAD / 2)] - course.value()[graph.nearest(BEHIND / 2)]

    assert lead(*course()) > 2 > lead(*course(is_loose=True)) > 0.5
    assert lead(*course(is_told=False)) == 0


def test_a_match_is_likelier_where_the_directions_lead_and_doubted_far_from_there():
    graph, told = course()
    nodes = [graph.nearest(AHEAD), graph.nearest(ASIDE)]
    assert told.fits(nodes).tolist() == pytest.approx([1, 0], abs=0.1)
    assert told.expecting(np.full(2, 0.5), nodes).tolist() == pytest.approx([0.64, 0.5], abs=0.01)


def test_a_route_does_not_end_back_where_it_began():
    graph = DrawnFloor(HALL).world(Pose(0, 0)).graph
    motion, start = read_plan("go to the sofa").subgoals[0].motion, np.array([-11.0, 0])
    nodes = [graph.nearest(np.array(each)) for each in (start, (-2, 0), ASIDE)]
    assert Course(graph, Origin(np.zeros(2), 0.0, False, 0), motion, start).fits(nodes).tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("text", "leg"),
    [
        ("pass the desk, pass the bin and stop at the sofa", 0),
        ("pass the desk, then go to the bin, then go to the sofa", 2),
        ("pass the desk, turn around and stop at the sofa", 1),
    ],
)
def test_a_stop_or_a_u_turn_begins_a_leg_that_may_lead_back(text, leg):
    progress = Progress([each.motion for each in read_plan(text).subgoals], Pose(0, 0), None)
    for x in (1, 2):
        progress.move_to(Pose(x, 0))
        progress.finish(DrawnFloor(HALL).world(Pose(x, 0)).graph)
    assert progress.set_out_from(2).tolist() == [leg, 0]


@pytest.mark.parametrize(("yaw", "x"), [(0, 8), (math.pi, -8)])
def test_down_the_hall_is_the_way_that_the_robot_faces(yaw, x):
    floor = DrawnFloor(HALL, things=[("bin", 8, 0.8), ("bin", -5 if x > 0 else -8, 0.8), ("bin", 0.8, 3)])
    stop, end = floor.follow("go down the hall and stop at the bin", 0.0, 0.0, yaw)
    assert (stop.outcome, math.dist(end, (x, 0.8)) < 1) == (Outcome.ARRIVED, True)


def test_a_landmark_that_never_shows_does_not_cost_the_direction():
    flat = Flat(("sofa", 8, 0), ("sofa", 1, 0), **{"language.patience_m": 1})
    record = flat.follow("go straight past the desk and stop at the sofa", (3.5, 0, 0))
    assert record.stop.outcome is Outcome.ARRIVED
    assert math.dist(record.path[-1], (8, 0)) < 1.1


def test_the_way_to_a_room_gives_no_direction_inside_it():
    floor = DrawnFloor([((0, 12), (-1, 1)), ((3, 9), (1.15, 5))], [((7, 8), (1, 1.15))])
    motions = [
        each.motion for each in read_plan("go straight past the bin in the kitchen and stop at the sofa").subgoals
    ]
    headings = []
    for start in Pose(1, 0), Pose(4, 2):
        progress = Progress(motions, start, None)
        progress.move_to(Pose(7.5, 2))
        progress.finish(floor.world(Pose(7.5, 2)).graph)
        headings.append(progress.heading_rad)
    assert headings == [None, 0]


def test_a_thing_to_head_towards_is_not_driven_to_once_the_goal_shows_on_the_way():
    record = Flat(("desk", 8.5, 0), ("sofa", 4, 1.5)).follow("head towards the desk and stop at the sofa", (1, 0, 0))
    assert record.stop.outcome is Outcome.ARRIVED
    assert record.path[:, 0].max() < 5


def two_rooms():
    """A nook behind a screen at x = 3, and a room through a door at x = -1."""
    spaces = ((-1, 3), (-2, 2)), ((3, 6), (-2, 2)), ((-6, -1.15), (-2, 2))
    return DrawnFloor(spaces, [((-1.15, -1), (-0.6, 0.6))]).world(Pose(1.6, 0)).graph


def test_a_room_is_left_by_its_door_and_not_round_a_screen_that_is_nearer():
    graph = two_rooms()
    nodes = outside(graph, 0.9 * (graph.rooms == graph.rooms[0]), 0, np.ones(len(graph), bool))
    assert nodes.any()
    assert (graph.positions[nodes, 0] < -1).all()


def test_a_bare_corner_is_not_outside():
    graph = DrawnFloor([((0, 8), (0, 4))]).world(Pose(1, 2)).graph
    is_reachable, is_far = np.ones(len(graph), bool), graph.positions[:, 0] > 3
    assert not outside(graph, np.where(is_far, 0.15, 0.9), 0, is_reachable).any()
    assert outside(graph, np.where(is_far, 0.02, 0.9), 0, is_reachable).any()


def test_a_stop_in_a_room_is_clear_of_its_door():
    graph = two_rooms()
    nodes = well_inside(graph, graph.positions[:, 0] < -1.15)
    assert nodes.any()
    assert graph.gaps_m(np.array([-1.1, 0]))[nodes].min() > 0.9
