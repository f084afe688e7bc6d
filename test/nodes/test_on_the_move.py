"""A goal is replaced before it is reached, and whatever stops the robot stops it while it thinks, too."""

import threading

import numpy as np
import pytest
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import Point
from nav_msgs.msg import GridCells
from std_msgs.msg import Header

from vln_ros.core.geometry import Pose
from vln_ros.msg import GraphNode
from vln_ros.nodes import topics
from vln_ros.nodes.runtime.goals import Code

NO_SPIN, FAR = {"ros.spin_action": "", "map.iterations": 0}, "go forward five metres"


def set_off(lab, robot, instruction=FAR):
    robot.usually, robot.pose = "hang", Pose(0.0, 0.0)
    lab.pause(0.3)
    lab.send(instruction)
    return lab.wait(lambda: robot.driving)[0]


def draw_near(robot, goal, short_m=1.0):
    robot.pose = Pose(*(goal.pose.xy * (1 - short_m / np.linalg.norm(goal.pose.xy))).tolist())


def test_the_next_goal_replaces_the_last_and_one_that_succeeds_at_the_old_goal_is_sent_again(lab):
    robot, graphs = lab.robot(), lab.hear(topics.GRAPH)
    lab.agent(NO_SPIN)
    first = set_off(lab, robot)
    robot.behaviours, robot.usually = ["lie"], "arrive"
    draw_near(robot, first)
    assert lab.result().code == Code.ARRIVED
    assert robot.pose.xy == pytest.approx([5, 0], abs=0.35)
    assert not any(goal.cancelled_s for goal in robot.goals)
    assert robot.goals[1].pose == robot.goals[2].pose != first.pose
    assert GraphNode.BLOCKED not in {node.status for graph in graphs for node in graph.nodes}


@pytest.mark.parametrize(("instruction", "lead_m"), [("go forward two metres", 1.5), (FAR, 0.0)])
def test_the_last_waypoint_is_driven_to_and_with_no_lead_each_is(lab, instruction, lead_m):
    robot = lab.robot()
    lab.agent(NO_SPIN | {"ros.lead_m": lead_m})
    goal = set_off(lab, robot, instruction)
    draw_near(robot, goal)
    lab.pause(1)
    assert robot.goals == robot.driving == [goal]


def test_while_it_thinks_on_the_move_a_cancel_a_drop_or_a_failure_stops_the_robot(lab):
    robot, thinking, done = lab.robot(), threading.Event(), threading.Event()
    lab.agent(NO_SPIN)
    stage, drops = lab.perception_node._stage(), topics.DROPS.publisher(lab.node)
    observe = stage.observe

    def slow(*arguments):
        if robot.driving:
            thinking.set()
            done.wait(60)
        return observe(*arguments)

    def fail(_):
        lab.perception_node.report(*lab.perception_node._step, Code.LOCALISATION_JUMPED, "it jumped")

    def find_a_drop(goal):
        cells = [Point(x=goal.pose.x, y=goal.pose.y)]
        drops.publish(GridCells(header=Header(frame_id="map"), cell_width=0.1, cell_height=0.1, cells=cells))
        lab.wait(lambda: goal.cancelled_s, 20)
        lab.client.cancel()

    stage.observe = slow
    for deed, code in [
        (lambda _: lab.client.cancel(), Code.CANCELED),
        (lambda _: lab.call(CancelGoal, "navigate_to_pose/_action/cancel_goal"), Code.INTERRUPTED),
        (fail, Code.LOCALISATION_JUMPED),
        (find_a_drop, Code.CANCELED),
    ]:
        thinking.clear()
        goal = set_off(lab, robot)
        done.clear()
        draw_near(robot, goal)
        lab.wait(thinking.is_set)
        assert robot.driving == [goal]
        deed(goal)
        assert lab.result().code == code
        assert lab.wait(lambda goal=goal: goal.cancelled_s, 20)
        assert robot.goals[-1] is goal
        done.set()
