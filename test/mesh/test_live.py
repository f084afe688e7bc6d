"""The base's limits, the laser, and the pilots that stand in for Nav2, on a clock that the tests turn."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim_bridge.mesh.live import laser
from sim_bridge.mesh.live.base import Base, Velocity
from sim_bridge.mesh.live.pilots import Pursuer, Spinner
from sim_bridge.mesh.planner import distances_along
from sim_bridge.mesh.track import use_of_time
from sim_bridge.settings import SimSettings
from vln_ros.core.geometry import Pose, wrap_angle

SIM, TICK_S = SimSettings(), 0.05


@pytest.fixture(scope="module")
def robot(make_robot):
    return make_robot()


def placed(robot, *start):
    robot.place(Pose(*start))
    return Base(robot, SIM)


def held(base, velocity, duration_s):
    velocities = [base.velocity]
    for _ in range(round(duration_s / TICK_S)):
        base.command(velocity)
        base.advance(TICK_S)
        velocities.append(base.velocity)
    return np.array(velocities)


def fly(base, pilot):
    for _ in range(1200):
        if (velocity := pilot.steer()) is None:
            return held(base, Velocity(), 0.5)
        held(base, velocity, TICK_S)
    pytest.fail("it never got there")


def test_the_base_keeps_to_its_limits_and_brakes_when_the_commands_cease(robot):
    base = placed(robot, 1.5, 1, 0)
    velocities = held(base, Velocity(5, 5), 1)
    assert velocities[-1] == pytest.approx((0.5, 1))
    assert np.diff(velocities, axis=0).max(axis=0) / TICK_S == pytest.approx((1, 3.2))
    base.advance(1.1)
    assert base.velocity == (0, 0)
    assert held(base, Velocity(math.nan, 1), 0.2).max() == 0


@pytest.mark.parametrize(("start", "most_x"), [((3, 1, 0), 4), ((6.75, 3.7, 0), 7)], ids=["wall", "hole"])
def test_no_command_and_no_late_tick_takes_it_into_a_wall_or_off_the_floor(robot, start, most_x):
    base = placed(robot, *start)
    for _ in range(8):
        base.command(Velocity(0.5, 0))
        base.advance(3)
    assert most_x - 0.25 < robot.track.path[:, 0].max() < most_x - 0.13


def test_only_a_turn_on_the_spot_counts_as_one_and_standing_shows_in_the_times(robot):
    base = placed(robot, 1.5, 1, 0)
    fly(base, Spinner(robot, SIM, -1.5 * math.pi))
    assert robot.true_pose.yaw == pytest.approx(math.pi / 2, abs=0.05)
    assert robot.track.turned_rad == pytest.approx(1.5 * math.pi, abs=0.05)
    assert robot.track.path.tolist() == [[1.5, 1]] * 2
    assert 1.5 * math.pi < robot.track.rows[1, 2] < 1.5 * math.pi + 1.5
    held(base, Velocity(0.5, 1), 3)
    assert robot.track.turned_rad == pytest.approx(1.5 * math.pi, abs=0.05)


@settings(max_examples=15)
@given(st.floats(0.3, 3.7), st.floats(0.3, 2.3), st.floats(4.4, 6.2), st.floats(0.3, 2.2), st.floats(-3, 3))
def test_it_pursues_a_path_through_a_narrow_door(robot, x0, y0, x1, y1, yaw):
    base = placed(robot, x0, y0, -yaw)
    path = robot.plan(Pose(x1, y1))
    fly(base, Pursuer(robot, SIM, path, yaw))
    assert math.dist(robot.pose.xy, (x1, y1)) < 0.15
    assert abs(wrap_angle(robot.pose.yaw - yaw)) < 0.15
    assert distances_along(robot.track.path)[-1] < 1.1 * distances_along(path)[-1]


def test_the_use_of_time_is_pooled_over_episodes():
    still = {"path": [[0, 0], [0, 0]], "times_s": [0, 2], "turned_deg": 30}
    driven = {"path": [[0, 0], [0, 0], [0, 3]], "times_s": [0, 2, 8], "turned_deg": 15}
    assert not use_of_time([still])
    assert all(part in use_of_time([still, driven]) for part in ("40% of the time", "0.30 m/s", "15.0 degrees"))


def test_the_laser_sees_walls_and_a_table_top_but_no_hole(robot):
    def ahead_left_behind(*pose):
        return laser.scan(robot.floor, Pose(*pose))[[180, 270, 0]].tolist()

    assert ahead_left_behind(3, 1, 0) == pytest.approx([1, 3, 3], abs=0.08)
    assert ahead_left_behind(6, 2, math.pi / 2)[0] == pytest.approx(0.5, abs=0.08)
    assert ahead_left_behind(6.8, 3.8, 0)[0] == pytest.approx(1.2, abs=0.08)
    assert ahead_left_behind(7.5, 2, math.pi)[0] == pytest.approx(3.4, abs=0.08)
