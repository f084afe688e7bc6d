import math

import numpy as np
import pytest
from toy_flat import Flat

from sim_bridge.house.materials import Material
from sim_bridge.house.model import Model
from sim_bridge.mesh.scenes.scene import Scene
from vln_ros.core.geometry import Pose
from vln_ros.core.types import Ground
from vln_ros.nodes.conversions.world import read_world, world_message
from vln_ros.perception.floor.grid import BLOCKED

CUPBOARD = (3.75, 4.25), (-0.25, 0.25)


@pytest.mark.parametrize("is_still_tall", [True, False])
def test_a_low_thing_in_the_place_of_a_tall_one_is_no_wall(is_still_tall):
    before = Flat(walls=[CUPBOARD], has_ceiling=True)
    after = before if is_still_tall else Flat(("sofa", 4, 0), walls=[], has_ceiling=True)
    for robot, y in (before.robot, 0.3), (after.robot, -0.3):
        robot.place(Pose(2, y))
        before.agent.see(robot.capture(), robot.pose)
    grid = before.agent.saved().floor
    front = grid.window(grid.cell(np.array([3.65, -0.15])), np.array([3, 3]))
    assert (front.states == BLOCKED).any()
    assert front.walls.any() == is_still_tall


def test_no_wall_is_guessed_across_a_gap_whose_floor_has_shown():
    flat = Flat(has_ceiling=True)
    flat.robot.place(Pose(0.6, -2.0, math.pi / 2))  # It looks along the wall, and sees nothing through the door.
    flat.agent.see(flat.robot.capture(), flat.robot.pose)
    graph = flat.agent.perception.observe(0, 0, flat.robot.pose).graph
    westwards_m2 = graph.unseen_m2[:, 9:15].sum(axis=1)
    assert westwards_m2[graph.nearest(np.array([0.5, 1]))] > 4
    assert westwards_m2[graph.nearest(np.array([0.5, -1]))] < 1


def test_floor_under_a_lintel_is_a_sill_and_that_under_a_ceiling_is_not():
    model, grey = Model(), Material((0.6, 0.6, 0.6))
    for z in ((-0.1, 0), (2.3, 2.4)):
        model.box((-1, 6), (-3, 3), z, grey)
    for y, z in (((-3, -0.5), (0, 2.3)), ((0.5, 3), (0, 2.3)), ((-0.5, 0.5), (2.0, 2.3))):
        model.box((3.02, 3.12), y, z, grey)
    flat = Flat(scene=Scene(model.merged()))
    flat.robot.place(Pose(0.5, 0))
    flat.agent.see(flat.robot.capture(), flat.robot.pose)
    world = flat.agent.perception.observe(0, 0, flat.robot.pose)
    for plan in (world.graph.floor_plan, read_world(world_message(world)).graph.floor_plan):
        assert plan.at(np.array([(3.05, 0.05), (3.05, 1.05), (2.5, 0), (5, 2.5), (90, 0)])).tolist() == [
            Ground.SILL,
            Ground.WALL,
            Ground.FLOOR,
            Ground.UNSEEN,
            Ground.UNSEEN,
        ]
        assert np.abs(plan.corner[0] + np.argwhere(plan.cells == Ground.SILL)[:, 0] * plan.cell_m - 3).max() < 0.15
