"""What is read from Nav2's costmap, and what its filters are given."""

import array
from pathlib import Path

import numpy as np
import pytest
import yaml
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from live_robot import HALL
from nav_msgs.msg import OccupancyGrid
from std_srvs.srv import Trigger

from vln_ros.core.geometry import Pose
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.basic import image_message
from vln_ros.nodes.runtime.goals import Code

FILTERS = yaml.safe_load((Path(__file__).parents[2] / "config/nav2_filters.yaml").read_text())


def levels(mask):
    return np.reshape(mask.data, (mask.info.height, mask.info.width))


def level_at(mask, x, y):
    """As Nav2's filters look it up; None off the mask."""
    origin, info = mask.info.origin.position, mask.info
    column, row = int((x - origin.x) // info.resolution), int((y - origin.y) // info.resolution)
    return levels(mask)[row, column] if 0 <= column < info.width and 0 <= row < info.height else None


def filtered(lab, costmap, name):
    """A filter's info and a growing list of its masks, found as Humble and Jazzy find them."""
    topic = FILTERS[costmap][costmap]["ros__parameters"][name]["filter_info_topic"]
    infos = lab.hear(topics.FILTER_INFOS["speed"]._replace(name=str(Path(costmap, topic))))
    (info,) = lab.wait(lambda: infos, 20)
    return info, lab.hear(topics.MASKS["speed"]._replace(name=info.filter_mask_topic))


def test_updates_change_the_costmap_and_one_that_does_not_fit_is_ignored(lab):
    lab.robot()
    observations, grid = lab.hear(topics.OBSERVATION), OccupancyGrid(data=array.array("b", [0] * 160))
    grid.header.frame_id, grid.info.resolution, grid.info.width, grid.info.height = "map", 0.5, 20, 8
    grid.info.origin.position.y = -2.0
    lab.agent({"ros.spin_action": "", "policy.max_steps": 1})
    costmaps, updates = topics.COSTMAP.publisher(lab.node), topics.COSTMAP_UPDATES.publisher(lab.node)
    lab.wait(lambda: costmaps.get_subscription_count() == updates.get_subscription_count() > 0)
    costmaps.publish(grid)
    lab.pause(0.3)
    for level, y, is_open in [(100, 5, False), (0, 6, False), (0, -3, False), (0, 5, True)]:
        updates.publish(topics.COSTMAP_UPDATES.type(x=0, y=y, width=20, height=3, data=[level] * 60))
        lab.pause(0.2)
        lab.follow()
        assert (max(each.y for each in observations[-1].graph.positions) > 0.5) == is_open


def test_the_filters_file_replaces_nothing_and_names_no_topic_that_robots_would_share():
    assert set(FILTERS) == {"global_costmap", "local_costmap"}
    for costmap, nested in FILTERS.items():
        for name, values in nested[costmap]["ros__parameters"].items():
            assert name.startswith("vln_")
            assert not any(str(value).startswith("/") for value in values.values())


def test_nav2s_filters_get_graded_masks_that_they_can_read(lab):
    lab.robot()
    lab.perception()
    for costmap in FILTERS:
        info, masks = filtered(lab, costmap, "vln_keepout")
        keepout = levels(lab.wait(lambda masks=masks: masks and masks[-1].info.width > 1 and masks[-1]))
        assert (info.type, info.base, info.multiplier) == (0, 0, 1)
        assert 0 not in keepout
        assert keepout.min() == -1 < 20 < keepout.max() < 100
        assert keepout[:, :3].max() < keepout[:, -3:].max(), "far walls are more doubtful than near ones"
    info, masks = filtered(lab, "global_costmap", "vln_speed")
    speed = levels(lab.wait(lambda: masks and masks[-1].info.width > 1 and masks[-1]))
    assert (info.type, speed.min()) == (1, 0)
    assert len(np.unique(speed)) > 5
    assert 0 < info.base + info.multiplier * speed.max() < 80
    assert not any(edge.any() for edge in (speed[:15], speed[-15:], speed[:, :15], speed[:, -15:]))


def test_the_robot_is_never_left_slow(lab):
    robot, node, masks = lab.robot(), lab.perception(), lab.hear(topics.MASKS["speed"])

    def wait_for_limits():
        lab.wait(lambda: masks and levels(masks[-1]).any())

    def wait_for_none(x):
        lab.wait(lambda: level_at(masks[-1], x, 0) == 0 and not levels(masks[-1]).any(), 20)

    def change_state(transition):
        assert lab.call(ChangeState, "perception/change_state", transition=Transition(id=transition)).success

    wait_for_limits()
    change_state(Transition.TRANSITION_DEACTIVATE)
    wait_for_none(300)
    change_state(Transition.TRANSITION_ACTIVATE)
    wait_for_limits()

    robot.sends_images = False
    lab.pause(0.3)
    assert lab.call(Trigger, topics.CLEAR_MAP).success
    wait_for_none(3)
    robot.pose, robot.sends_images = Pose(40.0, 0.0), True
    wait_for_limits()
    assert level_at(masks[-1], 40, 0) is not None
    node.closing = True
    wait_for_none(300)


@pytest.mark.parametrize("radius_m", [0.18, 0.4])
def test_drops_are_lethal_as_far_as_the_base_reaches_but_leave_it_a_way_out(lab, radius_m):
    robot, masks = lab.robot(), lab.hear(topics.MASKS["keepout"])
    lab.perception({"robot.radius_m": radius_m, "ros.display_period_s": 600.0})
    requests, observations = topics.STEP_REQUEST.publisher(lab.node), lab.hear(topics.OBSERVATION)
    lab.diagnosis(lambda values: values["keyframes"] != "0")
    # Behind the robot, where there is no Gaussian. Its edge is at x = -3.
    lab.drops = np.array([(x, y) for x in np.arange(-3.95, -3, 0.1) for y in np.arange(-1.95, 2, 0.1)])
    requests.publish(topics.STEP_REQUEST.type(episode=1))
    mask = lab.wait(lambda: observations and masks and level_at(masks[-1], -3.5, 0) and masks[-1], 20)
    assert {level_at(mask, x, 0.01) for x in np.arange(-3.99 - radius_m, -3 + radius_m, 0.02)} == {100}
    assert [level_at(mask, -3 + 2 * radius_m + beyond_m, 0) for beyond_m in (0.1, 0.3)] == [80, -1]

    robot.pose = Pose(-2.9, 0.0)
    mask = lab.wait(lambda: level_at(masks[-1], -2.9, 0) < 99 and masks[-1], 20)
    assert all(level_at(mask, x, 0) < 99 for x in np.arange(-2.9, -2, 0.02))
    assert level_at(mask, -3.02, 0) == level_at(mask, -2.9, 1.5) == 100


def test_a_drop_that_the_camera_sees_gets_no_goal_and_is_lethal_to_nav2(lab):
    robot, masks, edge_x = lab.robot(), lab.hear(topics.MASKS["keepout"]), 1.6

    def with_no_floor_ahead(messages):
        frame = HALL.view(robot.pose.x, robot.pose.y, robot.pose.yaw)
        x, _, z = np.moveaxis(frame.points(), -1, 0)
        messages["depth"].data = image_message(frame.depth_m * ((x < edge_x) | (z > 0.01))).data

    robot.cameras[0].edit = with_no_floor_ahead
    lab.agent({"policy.max_steps": 4})
    assert lab.follow("go forward three metres").code in (Code.NOT_FOUND, Code.OUT_OF_STEPS)
    assert 0.5 < max(goal.pose.x for goal in robot.goals) < edge_x - 0.18
    lab.wait(lambda: masks and level_at(masks[-1], edge_x + 0.1, 0) == 100, 20)
