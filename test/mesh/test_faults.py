import math

import numpy as np
import pytest
from scipy import ndimage

from sim_bridge.mesh.faults import Noise
from sim_bridge.settings import FaultSettings, SimSettings
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose

EVERYTHING = {
    "colour_noise": 0.1,
    "depth_noise_m": 0.01,
    "depth_holes": 0.1,
    "glass": 0.1,
    "mirrors": 0.1,
    "drift_m": 0.02,
    "drift_deg": 1,
}
AT_THE_WALL = (3.5, 2.0, 0)


def journey(robot, start=(1, 2, 0)):
    robot.place(Pose(*start))
    frames = [robot.capture(), *robot.spin(1), *robot.navigate(Pose(3, 1))]
    return [np.stack([getattr(frame, name) for frame in frames]) for name in ("rgb", "depth_m", "camera_to_world")]


def test_by_default_frames_and_poses_are_true(make_robot, flat):
    robot = make_robot()
    rgbs, depths_m, poses = journey(robot)
    assert robot.pose == robot.true_pose
    rgb, depth_m = flat.render(robot.camera, poses[-1])
    assert np.array_equal(rgbs[-1], rgb)
    assert np.array_equal(depths_m[-1], depth_m)


def test_faults_follow_from_the_seed_and_not_from_earlier_episodes(make_robot):
    used = make_robot(faults=EVERYTHING)
    journey(used, start=(1, 1, 0))
    first = journey(make_robot(faults=EVERYTHING))
    assert all(map(np.array_equal, first, journey(used)))
    assert not any(map(np.array_equal, first, journey(make_robot(faults=EVERYTHING | {"seed": 1}))))


def test_one_fault_does_not_disturb_another(make_robot):
    alone, together = (journey(make_robot(faults={"depth_noise_m": 0.01, "colour_noise": c})) for c in (0, 0.3))
    assert np.array_equal(alone[1], together[1])


def test_colour_noise_is_a_share_of_white_and_new_in_each_frame(make_robot):
    robot = make_robot(AT_THE_WALL, faults={"colour_noise": 0.1})
    clean = make_robot(AT_THE_WALL).capture().rgb.astype(float)
    first, second = ((robot.capture().rgb - clean).ravel() for _ in range(2))
    assert (first.mean(), first.std()) == pytest.approx((0, 25.5), abs=1)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.05


def test_depth_noise_grows_with_the_square_of_the_depth(make_robot):
    clean = make_robot((0.5, 1, 0)).capture().depth_m
    noisy = make_robot((0.5, 1, 0), faults={"depth_noise_m": 0.01}).capture().depth_m
    assert noisy.dtype == np.float32
    assert (clean == 0).any()
    assert np.array_equal(noisy == 0, clean == 0)
    for band in ((clean > 0) & (clean < 2), clean > 3):
        assert ((noisy - clean)[band] / clean[band] ** 2).std() == pytest.approx(0.01, rel=0.1)


@pytest.mark.parametrize("share", [0.2, 1])
def test_holes_take_their_share_in_patches(make_robot, share):
    holes = make_robot(AT_THE_WALL, faults={"depth_holes": share}).capture().depth_m == 0
    assert holes.mean() == pytest.approx(share, abs=0.01)
    assert holes.sum() / ndimage.label(holes)[1] > 8


@pytest.mark.parametrize(("fault", "depth_m"), [("glass", 8 - 3.5), ("mirrors", 0.5 + 4)])
def test_false_depth_reaches_what_lies_behind_or_is_reflected(make_robot, fault, depth_m):
    frame = make_robot(AT_THE_WALL, camera_fov_deg=10, faults={fault: 1}).capture()
    np.testing.assert_allclose(frame.depth_m, depth_m, atol=1e-3)
    floor = make_robot(AT_THE_WALL, camera_fov_deg=10, camera_pitch_deg=-90, faults={fault: 1}).capture()
    np.testing.assert_allclose(floor.depth_m, 1, atol=1e-3)


def test_glass_is_still_in_the_way_and_stays_where_it_is(make_robot):
    robot = make_robot((3, 1.5, 0), faults={"glass": 0.5})
    before = robot.capture().depth_m
    assert 0.1 < np.isclose(before, 1).mean() < 0.9
    list(robot.navigate(Pose(5, 1.5)))
    assert robot.track.path[:, 1].max() > 2.7
    robot.place(Pose(3, 1.5 + 8 / 32))
    assert np.mean(np.isclose(robot.capture().depth_m, 1)[:, 8:] == np.isclose(before, 1)[:, :-8]) > 0.99


def test_drift_is_a_random_walk_whatever_the_size_of_the_steps():
    for steps in (2, 16):
        errors = []
        for seed in range(200):
            noise, believed = Noise(FaultSettings(drift_m=0.05, drift_deg=0.01, seed=seed), Pose(0, 0)), Pose(0, 0)
            for step in range(steps):
                believed = noise.reckon(believed, Pose(4 * step / steps, 0), Pose(4 * (step + 1) / steps, 0), 0)
            errors.append([believed.x - 4, believed.y, math.degrees(believed.yaw)])
        assert np.std(errors, axis=0) == pytest.approx([0.1, 0.1, 0.02], rel=0.15)


def test_a_drifting_robot_renders_from_the_truth_and_speaks_in_its_belief(make_robot, flat):
    robot = make_robot((2, 1.5, 0), faults={"drift_deg": 2})
    *_, frame = robot.spin(100 * math.tau)
    assert abs(robot.pose.yaw - robot.true_pose.yaw) > 0.3
    np.testing.assert_allclose(frame.camera_to_world, robot.pose.matrix() @ robot.camera_to_base)
    assert np.array_equal(frame.depth_m, flat.render(robot.camera, robot.true_pose.matrix() @ robot.camera_to_base)[1])

    ahead = robot.pose.matrix() @ (1, 0, 0, 1)
    list(robot.navigate(Pose(*ahead[:2])))
    assert robot.track.path[-1] == pytest.approx([3, 1.5], abs=1e-4)
    assert robot.pose.xy == pytest.approx(ahead[:2], abs=0.1)
    robot.place(Pose(1, 2))
    assert robot.pose == robot.true_pose == Pose(1, 2)


@pytest.mark.parametrize(
    ("faults", "cause"), [({"colour_noise": 30}, "colour_noise=30"), ({"glass": 0.6, "mirrors": 0.6}, "more than 1")]
)
def test_impossible_faults_are_refused(faults, cause):
    with pytest.raises(VlnError, match=cause):
        SimSettings().changed({"faults": faults})
