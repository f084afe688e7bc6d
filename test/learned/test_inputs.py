import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose, transform_points
from vln_ros.core.types import Instance
from vln_ros.learned.inputs import StepInputs
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.settings import LearnedSettings, Switches

CONFIG, SETTINGS = NetworkConfig(view_width=8, object_width=8, switches=Switches()), LearnedSettings()


def test_sectors_pool_the_views_that_lie_in_them(small_network, robot_world):
    observation, config = robot_world(), small_network(view_sectors=4).config
    tokens = StepInputs(observation, config, LearnedSettings()).views()
    clockwise = [observation.views[n].feature for n in (0, 3, 2, 1)]
    assert tokens.features[0].numpy() == pytest.approx(np.array(clockwise))
    assert tokens.locations[0, :, 0].numpy() == pytest.approx([0, 1, 0, -1], abs=1e-6)
    assert StepInputs(robot_world(views=1), config, LearnedSettings()).views().mask.shape == (1, 1)


def test_each_direction_takes_the_nearest_view_and_unseen_ones_are_left_out(robot_world):
    seen = robot_world(Pose(1, 2, 0.7), views=2)  # Ahead and to the left.
    tokens = StepInputs(seen, CONFIG, SETTINGS).views()
    turns = torch.atan2(*tokens.locations[0, :, :2].T).rad2deg().round().tolist()
    assert sorted(turns) == sorted(3 * [-120, -90, -60, -30, 0, 30])
    for turn, feature in zip(turns, tokens.features[0], strict=True):
        np.testing.assert_array_equal(feature, seen.views[turn < -45].feature)


def test_a_camera_that_faces_the_floor_still_gives_a_token(robot_world):
    seen = robot_world(views=1)
    seen = replace(seen, views=(replace(seen.views[0], elevation_rad=-math.pi / 2),))
    assert StepInputs(seen, CONFIG, SETTINGS).views().mask.tolist() == [[True]]


@given(st.floats(-50, 50), st.floats(-50, 50), st.floats(-3, 3), st.floats(-5, 5))
def test_the_inputs_do_not_depend_on_the_world_frame(robot_world, x, y, yaw, z):
    seen, pose = robot_world(), Pose(x, y, yaw, z)
    rows = seen.value_map.astype(float)
    rows[:, 6:10] /= np.linalg.norm(rows[:, 6:10], axis=1, keepdims=True)
    moved_rows = rows.copy()
    moved_rows[:, :3] = transform_points(pose.matrix(), rows[:, :3])
    turned = Rotation.from_euler("z", yaw) * Rotation.from_quat(rows[:, [7, 8, 9, 6]])
    moved_rows[:, [7, 8, 9, 6]] = turned.as_quat()
    objects = tuple(replace(each, position=transform_points(pose.matrix(), each.position)) for each in seen.instances)
    moved = replace(robot_world(pose), instances=objects, value_map=moved_rows)
    even = np.full((3, 8, 16), 0.5)
    seen, moved = (replace(each, uncertainty_panorama=even) for each in (seen, moved))

    panoramas = (StepInputs(each, CONFIG, SETTINGS).panorama(0.0) for each in (replace(seen, value_map=rows), moved))
    torch.testing.assert_close(*panoramas, rtol=0, atol=1e-4)


def test_a_gaussians_uncertainty_shows_in_the_view_that_faces_it(robot_world):
    seen = robot_world(Pose(0, 0, math.pi / 2), gaussians=1)
    seen.value_map[0, :3] = (2, 0, seen.camera_height_m + 1.2)  # To the right, and 31 degrees up.
    uncertainty = StepInputs(seen, CONFIG, SETTINGS).views().uncertainty[0]
    assert uncertainty.any(-1).nonzero().tolist() == [[24 + 3]]


def test_a_robot_shows_the_network_its_twenty_nearest_regions(robot_world):
    ranges_m = np.linspace(4, 0, 41)
    objects = tuple(Instance("", np.array([x, 0, 1]), np.full(3, 5.0), np.ones(8)) for x in ranges_m)
    inputs = StepInputs(replace(robot_world(), instances=objects), CONFIG, SETTINGS)
    assert inputs.objects == list(range(21, 41))
    assert inputs.panorama(0.0).objects.locations.abs().max() <= 1


@pytest.mark.parametrize(("task", "shares"), [("reverie", (60 / 480, 120 / 640)), ("soon", (60 / 600, 120 / 600))])
def test_boxes_are_measured_as_the_task_measures_them(robot_world, task, shares):
    size_m = np.array([120, 120, 60]) / (240 * math.sqrt(3))
    seen = replace(robot_world(), instances=(Instance("", np.array([1.0, 0, 1]), size_m, np.ones(8)),))
    locations = StepInputs(seen, CONFIG, LearnedSettings(task=task)).panorama(0.0).objects.locations
    assert locations[0, 0, 4:].tolist() == pytest.approx([*shares, math.prod(shares)])


def test_features_that_are_too_narrow_are_refused(robot_world):
    with pytest.raises(VlnError, match="view features have 8 columns, and the checkpoint needs 768"):
        StepInputs(robot_world(), NetworkConfig(), SETTINGS)
