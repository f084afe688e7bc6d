"""Operators, faults and both costmap filters, against the Nav2 that is installed. They skip where there is none."""

import math

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose, Spin
from rclpy.action import ActionClient
from real_time import Rig, episode
from std_msgs.msg import Header

from sim_bridge.mesh.changes.script import read_changes
from sim_bridge.mesh.pace import Pace
from sim_bridge.mesh.real_nav2 import SERVERS
from vln_ros.core.geometry import Pose
from vln_ros.msg import GraphNode
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.basic import stamped_pose_message
from vln_ros.nodes.runtime.goals import Code
from vln_ros.perception.gaussians.map import GaussianMap

NO_SPIN, FAR = {"ros.spin_action": ""}, "go forward seven metres"
ASIDE = stamped_pose_message(Pose(3.0, 1.5, 1.0), Header(frame_id="map"))


@pytest.fixture
def rig(lab, monkeypatch, tmp_path):
    yield lambda parameters=NO_SPIN: Rig(lab, monkeypatch, tmp_path, Pace.NAV2, parameters)
    for name in SERVERS.keys() & lab.graph._children.keys():  # pytest shows this for a test that fails.
        print(*(line for line in lab.graph.output(name) if "[INFO]" not in line and "mask" not in line), sep="\n")


def set_off(lab, robot, past_x=1.5):
    robot.driver.place(episode(""))
    lab.pause(1)  # For the costmaps to follow.
    lab.send(FAR)
    lab.wait(lambda: robot.pose.x > past_x)


def comes_to_rest_within_m(lab, robot):
    before = robot.pose
    lab.pause(3)
    return math.dist(before.xy, robot.pose.xy)


def send(lab, kind, name, goal):
    """Someone else's goal, as the future of its result."""
    client = ActionClient(lab.node, kind, name)
    lab.wait(client.server_is_ready)
    answer = client.send_goal_async(goal)
    lab.wait(answer.done)
    return answer.result().get_result_async()


def succeeds(lab, ending):
    lab.wait(ending.done)
    return ending.result().status == GoalStatus.STATUS_SUCCEEDED


def await_costmap(lab, x, y):
    """Until it forbids a point. While the robot stands, Nav2 sends only updates."""
    lab.wait(lambda: lab.perception_node._costmap.off_limits(np.array([[x, y]]))[0])


def blocked(graphs):
    return [node for node in graphs[-1].nodes if node.status == GraphNode.BLOCKED]


@pytest.mark.parametrize("past_x", [1.5, 3.5], ids=["the first goal", "one that has replaced it"])
def test_a_cancel_stops_the_base_and_an_operators_goal_is_carried_out(lab, rig, past_x):
    robot, graphs = rig(), lab.hear(topics.GRAPH)
    by_topic = lab.node.create_publisher(PoseStamped, "goal_pose", 1)
    for cancel, code in [
        (lambda: lab.client.cancel(), Code.CANCELED),
        (lambda: lab.call(CancelGoal, "navigate_to_pose/_action/cancel_goal"), Code.INTERRUPTED),
    ]:
        set_off(lab, robot, past_x)
        cancel()
        assert lab.result().code == code
        assert comes_to_rest_within_m(lab, robot) < 0.4

    set_off(lab, robot, past_x)
    theirs = send(lab, NavigateToPose, "navigate_to_pose", NavigateToPose.Goal(pose=ASIDE))
    assert lab.result().code == Code.INTERRUPTED
    assert succeeds(lab, theirs)
    assert robot.pose.xy == pytest.approx([3, 1.5], abs=0.3)

    set_off(lab, robot, past_x)
    by_topic.publish(ASIDE)
    assert lab.result().code == Code.INTERRUPTED
    lab.wait(lambda: math.dist(robot.pose.xy, (3, 1.5)) < 0.3)
    assert not blocked(graphs)


def test_an_operators_spin_replaces_a_look_and_is_left_alone(lab, rig):
    robot = rig({})
    lab.send("find the sofa")
    lab.wait(lambda: abs(robot.pose.yaw) > 0.3)
    theirs = send(lab, Spin, "spin", Spin.Goal(target_yaw=-1.0))
    assert lab.result().code == Code.INTERRUPTED
    lab.wait(theirs.done)
    assert theirs.result().status != GoalStatus.STATUS_CANCELED


def test_a_paused_nav2_gets_its_code_and_no_place_is_blamed(lab, rig):
    robot, kept = rig(NO_SPIN | {"ros.start_timeout_s": 5.0}), lab.hear(topics.KNOWN_GRAPH)
    from nav2_msgs.srv import ManageLifecycleNodes as Manage  # The wheels' stand-in for nav2_msgs lacks it.

    set_off(lab, robot)
    assert lab.call(Manage, "lifecycle_manager/manage_nodes", command=Manage.Request.PAUSE).success
    assert lab.result().code == Code.NAV2_INACTIVE
    assert comes_to_rest_within_m(lab, robot) < 0.4
    assert lab.follow().code == Code.NAV2_INACTIVE
    assert not blocked(kept)
    assert lab.call(Manage, "lifecycle_manager/manage_nodes", command=Manage.Request.RESUME).success
    assert lab.follow().code == Code.ARRIVED


def test_nav2s_recoveries_at_a_closed_way_are_not_taken_for_an_operator(lab, rig):
    robot, spins = rig(NO_SPIN | {"ros.goal_timeout_s": 15.0}), lab.hear(topics.goal_statuses("spin"))
    lab.send("go forward 2.5 m")
    lab.wait(lambda: robot.pose.x > 1.1)
    cage = [[[2.6, -1], [2.8, 1]], [[0.2, -1], [0.4, 1]], [[0.2, -1], [2.8, -0.8]], [[0.2, 0.8], [2.8, 1]]]
    robot.bridge._robot._changes = read_changes([{"add": each} for each in cage])
    assert lab.result().code == Code.NOT_FOUND
    assert any(each.status_list for each in spins), "Nav2 has tried to recover"


def test_a_robot_that_nav2_holds_to_be_inside_an_obstacle_is_stuck(lab, rig):
    robot = rig({"ros.goal_timeout_s": 15.0})
    lab.drops = np.array([(x, y) for x in np.arange(0.55, 1.5, 0.1) for y in np.arange(-0.45, 0.5, 0.1)])
    await_costmap(lab, 1, 0)
    assert lab.follow("find the sofa").code == Code.NAV2_STUCK
    assert robot.pose.xy == pytest.approx([1, 0], abs=0.35)


def test_with_the_keepout_filter_anyones_goal_leads_round_a_drop(lab, rig):
    robot = rig()
    lab.drops = np.array([(x, y) for x in np.arange(2.55, 3.5, 0.1) for y in np.arange(-0.95, 1, 0.1)])
    await_costmap(lab, 3, 0)
    beyond = stamped_pose_message(Pose(4.5, 0.0), Header(frame_id="map"))
    assert succeeds(lab, send(lab, NavigateToPose, "navigate_to_pose", NavigateToPose.Goal(pose=beyond)))
    path = robot.bridge._robot.track.path
    assert path[-1] == pytest.approx([4.5, 0], abs=0.3)
    assert np.linalg.norm(path - np.clip(path, (2.5, -1), (3.5, 1)), axis=1).min() > 0.15


def test_the_speed_filter_slows_the_base_where_the_map_is_unsure_until_perception_ends(lab, rig, monkeypatch):
    monkeypatch.setattr(GaussianMap, "normalised", lambda _, kind, values: np.ones_like(values))
    robot = rig()
    from nav2_msgs.msg import SpeedLimit  # The wheels' stand-in for nav2_msgs lacks it.

    limits = lab.hear(topics.CMD_VEL._replace(name="global_costmap/speed_limit", type=SpeedLimit))
    commands = lab.hear(topics.CMD_VEL)
    set_off(lab, robot)
    lab.wait(lambda: limits and 29 < limits[-1].speed_limit < 40)
    assert limits[-1].percentage
    lab.wait(lambda: commands[-1].linear.x == pytest.approx(0.5 * limits[-1].speed_limit / 100, abs=1e-3) != 0)
    assert limits[-1].speed_limit
    lab.perception_node.closing = True
    lab.wait(lambda: limits[-1].speed_limit == 0, 20)
