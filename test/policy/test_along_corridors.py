"""Directions by doors, turnings and ends, in a building whose walls need not lie on the axes."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from drawn_floor import DrawnFloor

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Correction, FloorPlan, Ground, Mode, Outcome
from vln_ros.language.parsing.rules import read_plan
from vln_ros.policy.counting import Origin
from vln_ros.policy.memory import Memory
from vln_ros.policy.progress import Progress
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.routing.keepout import Keepout
from vln_ros.policy.routing.openings import side_openings
from vln_ros.policy.routing.routes import Routes
from vln_ros.policy.search import Search
from vln_ros.policy.settings import PolicySettings
from vln_ros.policy.situation import Situation

# A corridor runs east. On its left are a door, a turning, a double door as wide as that, and a door.
SPACES = (((0, 18), (-1, 1)), ((6, 7.8), (1, 7)))
SPACES += tuple((x, (1.15, 4)) for x in ((1, 5.85), (7.95, 13), (13.15, 18)))
SPACES += (((18.15, 21), (-2.5, 2.5)), ((0.5, 5), (-4, -1.15)))
DOORS = (*((x, (1, 1.15)) for x in ((3, 4), (9.6, 11.4), (15, 16))), ((18, 18.15), (-0.5, 0.5)), ((1, 2), (-1.15, -1)))
THINGS = ("bin", 4.8, -0.8), ("bin", 6.3, 5.5), ("desk", 2, 3), ("desk", 12.2, 3.4), ("door", 8, -1), ("door", 13, -1)
START = 0.6, 0.2, 0.25


@cache
def building(yaw=0.6, has_lintels=True):
    return DrawnFloor(SPACES, DOORS, THINGS, yaw) if has_lintels else DrawnFloor(SPACES + DOORS, (), THINGS, yaw)


def ends_by(ending, x, y):
    return ending[0].outcome is Outcome.ARRIVED and math.dist(ending[1], (x, y)) < 1


@pytest.mark.parametrize(
    ("instruction", "x", "y"),
    [
        ("go through the second door on the left", 10.5, 2.2),
        ("stop outside the last door on your left", 15.5, 0.3),
        ("take the first left and go to the end of the corridor", 6.9, 6.3),
        ("go to the end of the hall", 17.3, 0),
        ("go through the door at the end", 19.3, 0),
        ("go past the bin, turn left and stop at the bin", 6.6, 5),
        ("go down the corridor, turn left and go as far as you can", 6.9, 6.3),
        ("go past the piano, turn left and go as far as you can", 6.9, 6.3),
        ("walk past the first door on the left, and take the next door on the left", 10.5, 2.2),
        ("take the second door on the left and stop at the desk", 11.8, 3),
        ("go to the second door on the right", 13, -0.3),
    ],
)
def test_directions_lead_where_they_say(instruction, x, y):
    start = (3, 0, 0) if instruction.endswith("right") else START
    assert ends_by(building().follow(instruction, *start), x, y)


@pytest.mark.parametrize("has_lintels", [True, False])
def test_a_count_begins_at_the_door_of_the_room_that_is_left(has_lintels):
    floor = building(-2.0, has_lintels)
    assert ends_by(floor.follow("leave the room, turn left and take the first door on the left", 2, 3, 2), 10.5, 2.2)


def test_a_corridor_is_known_well_enough_by_its_shape_to_stop_in():
    stop, end = building().follow("go to the corridor", 14, 3, 0)
    assert (stop.outcome, stop.confidence) == (Outcome.ARRIVED, pytest.approx(0.9))
    assert abs(end[1]) < 1


def test_the_end_of_the_hall_is_not_the_wall_of_the_room():
    stop, end = building().follow("go to the end of the hall", 14, 3, 0)
    assert stop.outcome is Outcome.ARRIVED
    assert min(math.dist(end, each) for each in ((0.7, 0), (17.3, 0))) < 1


def test_with_too_few_doors_there_is_no_arrival_at_a_later_landmark():
    assert (
        building().follow("take the fourth door on the left and stop at the desk", *START)[0].outcome
        is Outcome.NOT_FOUND
    )


def test_a_door_that_may_or_may_not_count_lowers_the_confidence():
    clear, abreast = (building().follow("go to the second door on the left", x, 0)[0] for x in (0.6, 2.9))
    assert abreast.confidence < 0.7 < 0.9 < clear.confidence < 1


def test_a_count_follows_a_correction_of_the_map():
    floor, before = DrawnFloor(SPACES, DOORS, THINGS, 0.0), building(0.6)
    motion, poses = Pose(0, 0, 0.6).matrix(), []

    def corrected_on_the_way(pose):
        poses.append(pose)
        if len(poses) != 3:
            return pose
        vars(floor).update(vars(before) | {"policy": floor.policy})
        floor.policy.correct(Correction(np.zeros((1, 2)), motion[None]))
        return Pose.from_matrix(motion @ pose.matrix())

    assert ends_by(floor.follow("go to the last door on the left", *START, on_step=corrected_on_the_way), 15.5, 0.3)


def test_cupboards_on_both_sides_are_not_the_end_of_a_corridor():
    x, y = np.indices((160, 40)) * 0.1 + np.array([-1, -2])[:, None, None]
    cells = np.select([(np.abs(y) < 1) & (x < 14), (np.abs(y) < 1.15) & (x < 14.2)], [Ground.FLOOR, Ground.WALL])
    cells[(np.abs(y) > 0.5) & (x > 4) & (x < 7.5)] = Ground.UNSEEN
    cells[(np.abs(y) > 0.5) & (np.abs(y) < 1.15) & (np.abs(x - 4) < 0.1)] = Ground.WALL
    corridor = Corridor(FloorPlan(cells.astype(np.uint8), np.array([-1, -2]), 0.1), Origin(np.zeros(2), 0, True, 0))
    assert corridor.end_m == pytest.approx(14, abs=0.3)


def test_two_open_doors_that_face_each_other_before_a_crossing_are_not_the_end_of_a_corridor():
    spaces = ((0, 14), (-1, 1)), ((5.2, 8), (-5, 5)), ((0, 5), (1.15, 5)), ((0, 5), (-5, -1.15))
    plan = DrawnFloor(spaces, [((3.5, 4.6), (1, 1.15)), ((3.5, 4.6), (-1.15, -1))]).plan
    x, y = np.indices(plan.cells.shape) * plan.cell_m + (plan.corner + 0.05)[:, None, None]
    plan.cells[(np.abs(x - 4.65) < 0.05) & (np.abs(y) > 1) & (np.abs(y) < 2.1)] = Ground.WALL
    assert Corridor(plan, Origin(np.array([0.5, 0]), 0, True, 0)).end_m == pytest.approx(13.5, abs=0.3)


@pytest.mark.parametrize("has_lintel", [True, False])
def test_a_slit_in_the_wall_is_a_narrow_door_if_it_has_a_lintel(has_lintel):
    x, y = np.indices((160, 40)) * 0.1 + np.array([-0.95, -1.95])[:, None, None]
    cells = np.select([np.abs(y) < 1, np.abs(y) < 1.1], [Ground.FLOOR, Ground.WALL])
    cells[(y > 1) & (y < 1.1) & (x > 6) & (x < 6.4)] = Ground.SILL if has_lintel else Ground.UNSEEN
    corridor = Corridor(FloorPlan(cells.astype(np.uint8), np.array([-1, -2]), 0.1), Origin(np.zeros(2), 0, True, 0))
    assert [round(each.ahead_m) for each in side_openings(corridor, 1) if each.ahead_m > 0] == [6] * has_lintel


def test_the_robot_looks_along_a_corridor_before_it_sets_out_from_a_door():
    poses = []
    building(0.0).follow(
        "leave the room, turn left and go to the end", 2, 3, 0, lambda pose: poses.append(pose) or pose
    )
    last_at_the_door = [each for each in poses if each.x < 4.5][-1]
    assert abs(last_at_the_door.yaw) < 0.8


@pytest.mark.parametrize(("instruction", "most_looks"), [("go to the bin", 0), ("go to the end of the corridor", 6)])
def test_a_gallerys_edge_lines_a_corridor_and_is_seldom_looked_at_again(instruction, most_looks):
    gallery, modes = DrawnFloor([((0, 20), (-1, 5))], things=[("bin", 19, -0.7)]).cut_off((1, 1.6)), []
    ending = gallery.follow(instruction, 1, 0, on_step=lambda pose: modes.append(gallery.policy.graph().mode) or pose)
    assert ends_by(ending, 19, -0.2)
    assert ending[0].confidence > 0.9
    assert modes.count(Mode.VERIFY) <= most_looks


def test_the_room_behind_a_door_is_looked_over_before_any_other_place():
    floor, poses = building(), []
    ending = floor.follow("take the first door on the left and find the bin", *START, lambda p: poses.append(p) or p)
    assert sum(each.xy @ floor.turn[:, 1] > 1.15 and each.xy @ floor.turn[:, 0] < 5.85 for each in poses) >= 4
    assert not ends_by(ending, 4.8, -0.8)


def test_a_thing_behind_the_wall_is_no_landmark_of_the_corridor():
    floor = DrawnFloor(SPACES, DOORS, [("plant", 2, 1.4), ("plant", 8.8, 0.7)])
    assert ends_by(floor.follow("go past the plant and take the first door on the left", *START), 10.5, 2.2)


def test_a_thing_is_not_reached_through_the_wall_that_it_stands_against():
    stop, (_, y) = DrawnFloor(SPACES, DOORS, [("plant", 1.6, 1.4)]).follow("go to the plant", 0.6, 0.2)
    assert stop.outcome is Outcome.ARRIVED
    assert y > 1.15


def test_nor_if_the_wall_shows_only_once_the_robot_has_driven_up_to_it():
    floor = DrawnFloor([((0, 12), (-1, 1)), ((1, 9), (1.15, 5))], [((7, 8), (1, 1.15))], [("plant", 4, 1.4)])
    as_drawn = floor.world

    def world(pose, step):
        seen = as_drawn(pose, step)
        in_the_corridor = replace(seen.instances[0], room=1)
        return replace(seen, instances=(in_the_corridor,)) if pose.x < 3.3 and pose.y < 1 else seen

    floor.world = world
    stop, (_, y) = floor.follow("go to the plant", 0.6, 0.2)
    assert stop.outcome is Outcome.ARRIVED
    assert y > 1.15


def test_a_thing_against_a_wall_has_a_node_of_its_own_room_though_one_behind_the_wall_is_nearer():
    world = DrawnFloor(SPACES, DOORS, [("trolley", 14, 0.9)]).world(Pose(1, 0))
    graph, (x, y) = world.graph, world.graph.positions[:, :2].T
    graph.positions[(np.abs(x - 14) < 1.5) & (y > -0.2) & (y < 1), 0] += 100  # The trolley takes up that floor.
    assert y[graph.nearest(world.fronts[0])] > 1.15
    assert y[world.nodes_by[0]] < 0


def test_a_room_is_not_reached_from_the_corridor_though_its_things_show_through_the_door():
    world = DrawnFloor(SPACES, DOORS, [("desk", 3.5, 1.5)]).world(Pose(3.5, 0.6))
    routes, is_inside = Routes(world, (), Keepout(world.graph, None), 0.9), {}
    for name in "desk", "office":
        progress = Progress([read_plan(f"go to the {name}").subgoals[0].motion], world.pose, None)
        now = Situation(world, (), routes, progress, Search(PolicySettings()), Memory(None))
        is_inside[name] = world.graph.rooms[now.spot_beside(world.instances[0]).node] == world.instances[0].room
        assert now.is_parted_from(world.instances[0]) == (name == "office")
    assert is_inside == {"desk": False, "office": True}


def test_only_the_corridors_have_the_shape_of_one():
    floor = building()
    graph = floor.world(Pose(*floor.turn @ (1, 0))).graph
    nodes = [graph.nearest(floor.turn @ each) for each in ((13, 0), (7, 0), (6.9, 4), (3, 2.6), (19.5, 0))]
    assert graph.in_corridor[nodes].tolist() == [True, True, True, False, False]


def test_a_corridor_is_followed_round_a_curve_and_a_stretch_of_unseen_wall_is_no_door():
    x, y = np.indices((320, 100)) * 0.1 + np.array([-1, -3])[:, None, None]
    off_m = y - x**2 / 300
    cells = np.select(
        [(np.abs(off_m) < 1) & (x < 28), (np.abs(off_m) < 1.15) & (x < 28.2)], [Ground.FLOOR, Ground.WALL]
    )
    cells[(off_m >= 1) & (np.abs(x - 10) < 0.5)] = Ground.UNSEEN
    cells[(off_m >= 1) & (off_m < 2) & (np.abs(x - 24) < 0.5)] = Ground.FLOOR
    corridor = Corridor(FloorPlan(cells.astype(np.uint8), np.array([-1, -3]), 0.1), Origin(np.zeros(2), -0.3, True, 0))
    found = [(round(each.ahead_m), each.is_seen) for each in side_openings(corridor, 1) if each.ahead_m > 0]
    assert found == [(10, False), (24, True)]
    assert corridor.end_m == pytest.approx(28, abs=0.3)
