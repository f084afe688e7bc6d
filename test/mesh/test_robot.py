import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim_bridge.mesh.planner import distances_along
from sim_bridge.mesh.robot import Unreachable
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose

OBSTACLES = np.array([[[4, 0], [4.1, 2.7]], [[4, 3.3], [4.1, 4]], [[1.6, 2.6], [2.4, 3.4]], [[5.5, 2.5], [6.5, 3.5]]])


@pytest.fixture(scope="module")
def robot(make_robot):
    return make_robot(frame_spacing_m=100)


def test_the_default_camera_is_a_metre_up_and_sees_90_degrees(make_robot):
    frame = make_robot(start=(3, 1.5, 0)).capture()
    assert frame.camera_to_world[:3, 3] == pytest.approx([3, 1.5, 1])
    np.testing.assert_allclose(frame.depth_m, 1, atol=1e-5)
    assert frame.points()[0, 0] == pytest.approx([4, 1.5 + 63 / 64, 1 + 47 / 64], abs=1e-4)


def test_the_camera_is_a_setting(make_robot):
    frame = make_robot(start=(3, 2, 0), camera_height_m=0.3, camera_pitch_deg=-90, camera_fov_deg=69).capture()
    np.testing.assert_allclose(frame.depth_m, 0.3, atol=1e-5)
    assert math.degrees(frame.camera.horizontal_fov_rad) == pytest.approx(69)


@given(st.floats(0.3, 3.7), st.floats(0.3, 2.3), st.floats(4.4, 6.2), st.floats(0.3, 2.2), st.floats(-3, 3))
def test_drives_through_the_door_without_touching_anything(robot, x0, y0, x1, y1, yaw):
    robot.place(Pose(x0, y0))
    list(robot.navigate(Pose(x1, y1, yaw)))
    path = robot.track.path
    assert (*path[0], *path[-1], robot.pose.yaw) == pytest.approx((x0, y0, x1, y1, yaw), abs=1e-6)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() <= 0.0501
    gaps_m = np.linalg.norm(path[:, None] - np.clip(path[:, None], OBSTACLES[:, 0], OBSTACLES[:, 1]), axis=-1)
    assert gaps_m.min() > 0.18 - 0.025
    assert distances_along(path)[-1] < 1.1 * (math.dist((x0, y0), (3.8, 3)) + 0.5 + math.dist((4.3, 3), (x1, y1)))


@pytest.mark.parametrize("goal", [(3, 1.2), (0.52, 0.81), (0.51, 0.8)])
def test_in_the_open_and_over_a_rug_it_drives_straight(robot, goal):
    robot.place(Pose(0.51, 0.8))
    list(robot.navigate(Pose(*goal)))
    assert distances_along(robot.track.path)[-1] == pytest.approx(math.dist((0.51, 0.8), goal), rel=0.02)


def test_frames_come_on_the_way_and_at_the_goal_as_time_rises(make_robot):
    robot = make_robot(start=(0.5, 0.5, 0))
    frames = [robot.capture(), *robot.navigate(Pose(6, 0.5, 1)), *robot.spin(-0.5)]
    assert len(frames) == 3 + (distances_along(robot.track.path)[-1] - 1) // 2
    assert all(earlier.stamp_s < later.stamp_s for earlier, later in pairwise(frames))
    assert frames[-1].camera_to_world[:3, 2] == pytest.approx([math.cos(0.5), math.sin(0.5), 0])


@pytest.mark.parametrize(
    "goal",
    [(7.3, 0.7), (2, 3), (6, 3), (7.6, 3.6), (-5, 2), (1e300, 0), (math.nan, 0), (3, 1, math.inf)],
    ids=["closet", "pillar", "table", "hole", "outside", "far", "nan", "yaw"],
)
def test_an_unreachable_goal_is_refused_before_it_moves(robot, goal):
    robot.place(Pose(1, 2))
    with pytest.raises(Unreachable):
        robot.navigate(Pose(*goal))
    assert robot.track.path.tolist() == [[1, 2]]


def test_the_rounding_of_ros_messages_changes_nothing(robot):
    def drive(turn, yaw):
        robot.place(Pose(1, 2))
        return [frame.camera_to_world for frame in (*robot.spin(turn), *robot.navigate(Pose(2, 1, yaw)))]

    assert np.array_equal(drive(math.pi / 3, 4), drive(float(np.float32(math.pi / 3)), 4 - math.tau + 1e-13))


def test_a_goal_too_near_a_wall_is_met_within_the_tolerance(robot):
    robot.place(Pose(1, 2))
    list(robot.navigate(Pose(3.9, 1)))
    assert 3.9 - 0.25 < robot.pose.x <= 4 - 0.18


def test_the_body_decides_what_is_in_the_way(make_robot):
    low = make_robot(body={"height_m": 0.5})
    list(low.navigate(Pose(6, 3)))
    assert low.pose.xy == pytest.approx([6, 3])
    with pytest.raises(Unreachable):
        make_robot(body={"radius_m": 0.35}).navigate(Pose(5, 1))


def test_a_drive_can_be_abandoned_anywhere(make_robot):
    robot = make_robot(start=(3.7, 0.5, 0), frame_spacing_m=0.2)
    for _ in range(18):
        next(robot.navigate(Pose(4.4, 0.5)))
    assert robot.pose.x > 4
    assert robot.pose.xy == pytest.approx(robot.track.path[-1])


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ((4.05, 1), "inside a wall"),
        ((2, 3), "inside a wall"),
        ((3.9, 1), "its radius is 0.18 m"),
        ((7.5, 3.5), "nothing to stand on"),
        ((-50, 2), "nothing to stand on"),
        ((1, 2, math.nan), "not finite"),
    ],
)
def test_a_bad_start_is_refused(robot, start, cause):
    with pytest.raises(VlnError, match=rf"^the start \({start[0]}, {start[1]}\).*{cause}"):
        robot.place(Pose(*start))


def test_a_small_closed_room_is_not_taken_for_a_wall(make_robot):
    assert make_robot(start=(7.3, 0.7, 0)).pose == Pose(7.3, 0.7)


def test_the_wrong_level_is_told_where_the_floor_is(make_robot):
    with pytest.raises(VlnError, match=r"no floor at z = 3 m.*largest level surface is at z = 0.00 m"):
        make_robot(floor_height_m=3)
