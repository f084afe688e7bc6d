"""A shoe or a doorstop bars the way while it is there, and no longer."""

from dataclasses import replace

import numpy as np
import pytest
from ledges import CAMERAS, GREY

from sim_bridge.house.model import Model
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.mesh.scenes.scene import Scene
from sim_bridge.settings import Settings
from vln_ros.core.geometry import Pose
from vln_ros.perception.floor.grid import BLOCKED, FloorGrid
from vln_ros.perception.floor.view import FloorView

THING = (3.93, 4.17), (-0.07, 0.07)


def look(grid, height_m, from_m, camera, spoil=lambda frame: frame, thing=THING):
    """The blocked cells round the thing, after one more frame. With no height, it has gone."""
    model, settings = Model(), Settings().changed({"sim": CAMERAS[camera]})
    model.box((-2, 9), (-3, 3), (-0.1, 0), GREY)
    model.box((9, 9.1), (-3, 3), (0, 2.5), GREY)
    if height_m:
        model.box(*thing, (0, height_m), GREY)
    robot = SimulatedRobot(Scene(model.merged()), settings.robot, settings.sim)
    robot.place(Pose(4 - from_m, 0.2))
    view = FloorView(spoil(robot.capture()), 0.0, grid.cell_m, settings.robot, settings.perception)
    grid.add(view, robot.pose.xy, 0.25)
    return grid.window(grid.cell(np.array([3.5, -0.5])), np.array([10, 10])).states == BLOCKED


@pytest.mark.parametrize("camera", ["level", "low", "tilted"])
@pytest.mark.parametrize("height_m", [0.1, 0.15, 0.25])
def test_its_floor_is_free_once_it_has_gone(height_m, camera):
    grid = FloorGrid(0.1)
    assert look(grid, height_m, 1.6, camera).any()
    assert not look(grid, 0, 1.8, camera).any()


@pytest.mark.parametrize("camera", ["level", "low", "tilted"])
@pytest.mark.parametrize("height_m", [0.08, 0.1, 0.15, 0.25])
def test_it_stays_though_it_is_too_low_to_tell_from_afar(height_m, camera):
    grid = FloorGrid(0.1)
    assert look(grid, height_m, 1.6, camera).any()
    assert all(look(grid, height_m, from_m, camera).any() for from_m in (2.2, 3, 4, 5.5))


@pytest.mark.parametrize("camera", ["level", "tilted"])
def test_a_thin_one_stays_as_it_passes_out_of_view(camera):
    grid, board = FloorGrid(0.1), ((3.9, 3.92), (-0.4, 0.4))
    before = look(grid, 0.12, 1.6, camera, thing=board)
    assert before.any()
    assert all(look(grid, 0.12, each, camera, thing=board)[before].all() for each in np.arange(1.1, 0.35, -0.015))


def test_it_stays_where_it_gives_no_depth():
    def black(frame):
        is_on_it = (np.abs(frame.points() - (4.05, 0, 0.07)) < (0.13, 0.08, 0.06)).all(axis=2)
        return replace(frame, depth_m=np.where(is_on_it, np.float32(0), frame.depth_m))

    grid = FloorGrid(0.1)
    before = look(grid, 0.12, 1.6, "level")
    assert before.any()
    assert look(grid, 0.12, 2, "level", black)[before].all()
