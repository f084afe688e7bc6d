import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vln_ros.core.geometry import Pose
from vln_ros.core.types import NodeStatus, View, World
from vln_ros.learned.memory import SightingMemory
from vln_ros.perception.floor.graph import floor_graph
from vln_ros.perception.floor.grid import BLOCKED, DROP, FREE, FloorGrid
from vln_ros.perception.floor.reachable import ReachableFloor
from vln_ros.policy.routing.keepout import Keepout
from vln_ros.policy.routing.routes import Routes

NO_POINTS = np.zeros((0, 2)), np.zeros(0)


def two_rooms(door_y=1.0, divider_is_tall=True, unseen_from_x=6.4):
    """A square of 6.4 m, parted at x = 3.2 but for a door 1 m wide. Its layers are state, top, nearness and wall."""
    cells = np.tile(np.float32([FREE, 0, 1, 0]), (64, 64, 1))
    cells[[0, -1]] = cells[:, [0, -1]] = BLOCKED, 0.6, 1, 1
    cells[32, 1:-1] = BLOCKED, 0.6, 1, divider_is_tall
    cells[32, round(10 * door_y) : round(10 * door_y) + 10] = FREE, 0, 1, 0
    cells[round(10 * unseen_from_x) :] = 0
    floor = FloorGrid(0.1)
    floor.unpack(np.zeros((1, 2), int), cells[None])
    return floor


def graph_of(floor, x, y, points=NO_POINTS):
    return floor_graph(ReachableFloor(floor, Pose(x, y), 0.25), *points, max_hop_m=3.0)


def routes_over(graph, blocked=()):
    return Routes(World(0, 0, Pose(*graph.positions[0, :2]), (), graph, (), None), blocked, Keepout(graph, None), 0.5)


@settings(max_examples=10)
@given(st.floats(0.3, 5), st.floats(0.5, 2.7), st.floats(0.5, 5.9))
def test_every_node_is_linked_and_the_far_room_is_reached_by_its_door(door_y, x, y):
    graph, door = graph_of(two_rooms(door_y), x, y), np.array([3.25, door_y + 0.5])
    beyond, by_the_door_m = graph.positions[:, 0] > 4.2, graph.gaps_m(door)[0] + graph.gaps_m(door)
    assert graph.gaps_m(np.array([x, y]))[0] < 0.1
    assert (graph.distances_m(0) >= by_the_door_m - 0.7)[beyond].all()
    assert (graph.distances_m(0) <= 1.3 * by_the_door_m + 0.5).all()
    assert (graph.rooms[beyond] != graph.rooms[0]).all()
    hops = np.array([routes_over(graph).to_node(node).goal.pose.xy for node in np.flatnonzero(beyond)])
    assert np.linalg.norm(hops - graph.positions[0, :2], axis=1).max() <= 3 + 1e-9
    assert hops.min() >= 0.3 <= 6.4 - hops.max(), "clear of the outer walls"
    assert (np.abs(hops - door)[np.abs(hops[:, 0] - 3.25) < 0.2, 1] < 0.5).all(), "and of the inner one"


def test_the_graph_covers_a_corridor_of_77_m_and_leaves_out_floor_that_is_far_from_it():
    tile, floor = np.zeros((64, 64, 4), np.float32), FloorGrid(0.1)
    tile[:, :20] = FREE, 0, 1, 0
    floor.unpack(np.array([*((i, 0) for i in range(12)), (10**4, 10**4)]), np.array([tile] * 13))
    graph = graph_of(floor, 1, 1)
    assert graph.distances_m(0).max() == pytest.approx(75.5, abs=2)


def test_a_route_across_open_floor_is_nearly_straight_in_any_direction():
    floor = FloorGrid(0.1)
    floor.unpack(np.array([(0, 0), (0, 1), (1, 0), (1, 1)]), np.tile(np.float32([FREE, 0, 1, 0]), (4, 64, 64, 1)))
    graph = graph_of(floor, 6.4, 6.4)
    far = (graph.gaps_m(graph.positions[0]) > 3) & (graph.free_m > 0.8)
    assert (routes_over(graph).distance_m[far] / graph.gaps_m(graph.positions[0])[far]).max() < 1.04


def test_a_route_leads_round_a_place_that_was_not_reached_unless_that_is_the_only_door():
    graph = graph_of(two_rooms(), 0.7, 4)
    across, beyond = (graph.nearest(np.array(each)) for each in [(2.6, 4), (5, 4)])
    direct, round_it = (routes_over(graph, blocked).distance_m[across] for blocked in ([], [(1.7, 4, 0)]))
    assert direct + 0.3 < round_it < direct + 2
    assert routes_over(graph, [(3.0, 1.5, 0), (3.5, 1.5, 0)]).to_node(beyond) is None


def test_no_goal_lies_by_unknown_floor_or_on_a_drop_however_near_the_robot_stands():
    graph = graph_of(two_rooms(unseen_from_x=4.3), 3.7, 3)
    assert (graph.positions[:, 0] + graph.free_m).max() <= 4.3 - 0.2 + 1e-9
    floor = two_rooms()
    (tile,) = floor._tiles.values()
    tile[20:32, 30:50, 0] = DROP
    graph = floor_graph(ReachableFloor(floor, Pose(1.95, 4), 0.42), *NO_POINTS, max_hop_m=3.0)
    beside_it = np.abs(graph.positions[1:, 1] - 4) < 1
    assert graph.positions[1:][beside_it & (graph.positions[1:, 0] < 3.2), 0].max() < 2 - 0.42


def test_the_learned_policy_gives_up_a_frontier_whose_floor_has_gone():
    memory, views = SightingMemory(0.5), (View(0, 0, 1.5, None),)
    for graph in (graph_of(two_rooms(), 1.5, 3.5), graph_of(two_rooms(unseen_from_x=2), 1.5, 3.5)):
        memory.arrive(world := World(0, 0, Pose(1.5, 3.5), views, graph, (), None), ())
        memory.extend(world)
    assert any(node.status is NodeStatus.BLOCKED for node in memory.nodes.values())
    assert max(memory.nodes[name].position[0] for name in memory.distances()) < 2


def test_furniture_parts_no_rooms():
    assert len(set(graph_of(two_rooms(divider_is_tall=False), 1, 1).rooms)) == 1


def test_what_shows_of_a_worktop_is_in_the_room_before_it_and_not_in_one_of_its_own_or_behind_the_wall():
    cells = np.tile(np.float32([FREE, 0, 1, 0]), (64, 64, 1))
    cells[[0, 32, -1]] = cells[:, [0, -1]] = BLOCKED, 0.6, 1, 1
    cells[33:44, 20:50] = 0
    cells[35:37, 30:34] = BLOCKED, 0.6, 1, 0
    grid = FloorGrid(0.1)
    grid.unpack(np.zeros((1, 2), int), cells[None])
    points = np.array([(5, 3), (3.6, 3.2), (3.45, 4.2), (2, 3)])
    before, seen, hidden, behind = ReachableFloor(grid, Pose(5, 3), 0.25).rooms_at(points)
    assert before == seen == hidden != behind


def test_unseen_floor_counts_only_where_it_is_in_sight_and_in_its_direction():
    graph = graph_of(two_rooms(unseen_from_x=4.5), 1.5, 5.5)
    assert graph.unseen_m2[0].sum() == 0
    beyond = graph.unseen_m2[graph.nearest(np.array([4.0, 3.0]))]
    assert beyond.sum() > 10
    assert beyond[6:18].sum() == 0


def test_a_route_costs_more_by_the_uncertainty_of_the_floor_that_it_crosses():
    points = np.random.default_rng(0).uniform(0, 6.4, (40_000, 2))
    graph = graph_of(two_rooms(), 1.5, 3.9, (points, 0.8 * (points[:, 1] > 2.8)))
    north = graph.nearest(np.array([1.5, 5.8]))
    assert routes_over(graph).cost_m(0.5)[north] / routes_over(graph).distance_m[north] == pytest.approx(1.4, abs=0.02)
    assert graph.uncertainty[graph.nearest(np.array([1.5, 1.0]))] == pytest.approx(0, abs=0.02)
