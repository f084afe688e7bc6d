import math
import re
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import DisjointSet

from sim_bridge.house import generate_house
from sim_bridge.house.furnishing import overlap
from sim_bridge.house.furniture import KINDS
from sim_bridge.house.layout import draw_layout
from sim_bridge.house.model import Model
from sim_bridge.mesh.judge import Judge
from sim_bridge.mesh.planner import distances_along
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.settings import SimSettings
from vln_ros.core.geometry import Pinhole, Pose, camera_pose
from vln_ros.core.record import EpisodeRecord
from vln_ros.core.settings import RobotSettings
from vln_ros.core.types import Outcome, Stop

SEEDS = [*range(7), 2**31 - 1]
built = cache(generate_house)


def robot_in(house):
    return SimulatedRobot(house.scene(), RobotSettings(), SimSettings(image_width_px=16, image_height_px=16))


def verdict(judge, truth, path):
    return judge.verdict(truth.goal, EpisodeRecord("a", "", path, (), Stop(Outcome.ARRIVED, 1)))


def test_rooms_tile_the_plan_and_are_all_joined():
    for seed in range(100):
        layout = draw_layout(np.random.default_rng(seed))
        assert 4 <= len({room.kind for room in layout.rooms}) == len(layout.rooms) <= 8
        assert not any(overlap(a.box, b.box, -1e-9) for a, b in combinations(layout.rooms, 2))
        assert sum(np.ptp(room.box, axis=0).prod() for room in layout.rooms) == pytest.approx(layout.box[1].prod())
        joined = DisjointSet(layout.rooms)
        for door in layout.doorways:
            joined.merge(*door.rooms)
        assert joined.n_subsets == 1


@pytest.mark.parametrize("kind", KINDS)
def test_furniture_stands_on_the_floor_against_its_wall(kind):
    model = Model()
    KINDS[kind](model, np.random.default_rng(0))
    (_, back, bottom), (_, _, top) = model.bounds()
    assert back > -0.02
    assert abs(bottom) < 0.03
    assert 0.4 < top <= 2.6


def test_a_seed_fixes_the_house_and_its_episodes():
    again = generate_house(0)
    assert np.array_equal(again.scene().triangles, built(0).scene().triangles)
    assert not np.array_equal(again.scene().triangles, built(1).scene().triangles)
    assert [each.episode for each in again.episodes(2)] == [each.episode for each in built(0).episodes(3)[:2]]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_room_is_furnished_and_closed(seed):
    house = built(seed)
    assert len({piece.kind for piece in house.furniture}) >= 15
    assert {piece.room for piece in house.furniture} == set(house.rooms)
    assert all(piece.room.contains(piece.box[:, :2]).all() for piece in house.furniture)
    assert not any(overlap(a.box[:, :2], b.box[:, :2]) for a, b in combinations(house.furniture, 2))
    for room in house.rooms:
        for heading in range(4):
            pose = camera_pose(np.array([*room.box.mean(axis=0), 1.5]), heading * math.pi / 2)
            assert house.scene().render(Pinhole.from_fov(24, 24, 2), pose)[1].all()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_robot_can_drive_up_to_every_piece(seed):
    house = built(seed)
    robot = robot_in(house)
    robot.place(Pose(*house.doorways[-1].box.mean(axis=0)))
    for piece in house.furniture:
        goals = house.goals(piece)
        list(robot.navigate(Pose(*goals[piece.distance_m(goals).argmin()])))
        assert piece.room.contains(robot.pose.xy)
        assert piece.distance_m(robot.pose.xy) < 0.6


@pytest.mark.parametrize("seed", SEEDS)
def test_episodes_can_be_done_and_not_by_standing_still(seed):
    house = built(seed)
    robot, truths, judge = robot_in(house), house.episodes(3), Judge(house.floor, RobotSettings().radius_m)
    for truth in truths:
        robot.place(truth.episode.start)
        assert verdict(judge, truth, robot.track.path).success is False
        list(robot.navigate(Pose(*truth.route[-1])))
        assert verdict(judge, truth, robot.track.path).success
        assert f"the {truth.target.kind}" in truth.episode.instruction
    demo = truths[0]
    assert 6 <= distances_along(demo.route)[-1] <= 12
    assert len(re.split(", | and ", demo.episode.instruction)) >= 3


def test_the_judge_wants_the_landmark_passed():
    (truth,) = built(0).episodes(1)
    judge = Judge(built(0).floor, RobotSettings().radius_m)
    assert truth.goal.via
    assert verdict(judge, truth, truth.route[-1:]).text.endswith("0.0 m from its goal, but by another route")


def test_a_house_is_the_one_that_the_recorded_figures_were_measured_in():
    scene = built(0).scene()
    sums = [sum(getattr(part, field).sum() for part in scene.parts) for field in ("vertices", "colours", "uv")]
    assert len(scene.triangles) == 37288
    assert sums == pytest.approx([423609.01, 58144.891, 49960.645], abs=0.01)
    episode = built(0).episodes(2)[1].episode
    assert episode.instruction == "Please go and stand next to the washing machine."
    assert episode.start == Pose(3.53, 7.68, -1.54)
