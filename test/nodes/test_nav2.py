"""Sharing Nav2 with operators and other policy nodes, and telling its faults from places that are blocked."""

import array
import threading

import numpy as np
import pytest
from action_msgs.srv import CancelGoal
from nav2_msgs.action import NavigateToPose, Spin
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from vln_ros.core.geometry import Pose
from vln_ros.msg import GraphNode
from vln_ros.nodes import topics
from vln_ros.nodes.policy import PolicyNode
from vln_ros.nodes.runtime.goals import Code

NO_SPIN = {"ros.spin_action": ""}
NAVIGATE, SEARCH = "navigate_to_pose", "find the sofa"


def operator(lab, name=NAVIGATE):
    """A function that sends someone else's goal, and returns its handle."""
    kind = Spin if name == "spin" else NavigateToPose
    client = ActionClient(lab.node, kind, name)
    lab.wait(client.server_is_ready)

    def send():
        answer = client.send_goal_async(kind.Goal())
        lab.wait(answer.done)
        return answer.result()

    return send


def cancel_all(lab, action=NAVIGATE):
    lab.call(CancelGoal, f"{action}/_action/cancel_goal")


def blocked(graph):
    return [node for node in graph.nodes if node.status == GraphNode.BLOCKED]


def hanging(lab, robot):
    robot.behaviours = ["hang"] * 2
    lab.send()
    return lab.wait(lambda: robot.driving)[0]


def test_an_operators_cancel_or_goal_ends_the_instruction(lab):
    robot, graphs = lab.robot(), lab.hear(topics.GRAPH)
    lab.agent(NO_SPIN)
    go, go_through = operator(lab), operator(lab, "navigate_through_poses")

    def cancel_one(ours):
        request = CancelGoal.Request()
        request.goal_info.goal_id = ours.handle.goal_id
        lab.call(CancelGoal, f"{NAVIGATE}/_action/cancel_goal", goal_info=request.goal_info)

    def abort_and_then_go(ours):
        ours.behaviour = "abort"
        lab.wait(ours.ended.done)
        go()

    deeds = [(cancel_one, 0), (lambda _: cancel_all(lab), 0), (lambda _: go_through(), 0)]
    for deed, theirs in [*deeds, (lambda _: go(), 1), (abort_and_then_go, 1)]:
        ours = hanging(lab, robot)
        asked = robot.asked
        deed(ours)
        assert lab.result().code == Code.INTERRUPTED
        lab.pause(0.3)
        assert (robot.asked, len(robot.driving), ours.ended.done()) == (asked + theirs, theirs, True)
        cancel_all(lab)
        lab.wait(lambda: not robot.driving)
    assert not any(map(blocked, graphs))
    robot.behaviours = ["recover"]
    assert lab.follow().code == Code.ARRIVED, "neither goals that are over nor Nav2's own recoveries interrupt"
    assert robot.spins == [pytest.approx(1.57)]


def test_a_recovery_that_outlives_our_goal_is_no_operators(lab):
    robot = lab.robot()
    robot.usually, robot.holds_spins = "hang", True
    lab.agent(NO_SPIN | {"ros.goal_timeout_s": 1.5})
    recover = operator(lab, "spin")
    ours = hanging(lab, robot)
    recover()
    lab.wait(lambda: ours.cancelled_s)
    assert lab.result().code != Code.INTERRUPTED


def test_an_operator_stops_a_spin_too(lab):
    robot = lab.robot()
    robot.usually, robot.holds_spins = "hang", True
    lab.agent()
    for deed, theirs in [(lambda: cancel_all(lab, "spin"), 0), (operator(lab, "spin"), 1), (operator(lab), 1)]:
        robot.held_spins.clear()
        lab.send(SEARCH)
        ours = lab.wait(lambda: robot.held_spins)[0]
        deed()
        assert lab.result().code == Code.INTERRUPTED
        others = [*robot.held_spins[1:], *robot.goals]
        assert ours.ended.done()
        assert [each.ended.done() for each in others] == [False] * theirs
        cancel_all(lab, "spin")
        lab.wait(lambda: all(each.ended.done() for each in robot.held_spins))


def test_a_goal_sent_while_it_thinks_ends_the_instruction_and_none_starts_while_that_runs(lab):
    robot, thinking, done = lab.robot(), threading.Event(), threading.Event()
    robot.usually = "hang"
    policy, go = lab.agent(NO_SPIN | {"ros.start_timeout_s": 2.0}), operator(lab)
    lab.diagnosis(lambda values: values["keyframes"] != "0")
    decide = policy._stage.decide
    policy._stage.decide = lambda *step: (thinking.set(), done.wait(60), decide(*step))[-1]
    lab.send()
    lab.wait(thinking.is_set)
    go()
    lab.pause(0.3)
    done.set()
    assert lab.result().code == Code.INTERRUPTED
    assert lab.follow().code == Code.INTERRUPTED
    assert (robot.asked, len(robot.driving)) == (1, 1)


def test_an_idle_policy_node_leaves_anothers_goal_alone(lab):
    robot = lab.robot()
    lab.agent(NO_SPIN)
    goal = hanging(lab, robot)
    elsewhere = {"ros.navigate_action": lab.node.resolve_topic_name(NAVIGATE)}
    lab.run(PolicyNode, parameters=NO_SPIN | elsewhere, cli_args=["--ros-args", "-r", "__ns:=/second"])
    lab.pause(4)
    assert (robot.driving, lab.client.result) == ([goal], None)


def test_an_inactive_nav2_gets_its_code_and_no_place_is_blamed(lab):
    robot, graphs, kept = lab.robot(), lab.hear(topics.GRAPH), lab.hear(topics.KNOWN_GRAPH)
    lab.agent({"ros.start_timeout_s": 2.0})
    lab.diagnosis(lambda values: values["keyframes"] != "0")
    robot.usually = "refuse"
    assert (lab.follow(SEARCH).code, robot.asked) == (Code.NAV2_INACTIVE, 1)

    hanging(lab, robot)
    robot.inactive = {"planner_server"}
    assert lab.result().code == Code.NAV2_INACTIVE
    result = lab.follow(SEARCH)
    assert (result.code, "planner_server is inactive" in result.message) == (Code.NAV2_INACTIVE, True)
    assert (robot.asked, blocked(graphs[-1]), blocked(kept[-1])) == (2, [], [])

    robot.inactive, robot.behaviours, robot.usually = set(), [], "arrive"
    assert lab.follow("go forward one metre").code == Code.ARRIVED


def test_a_robot_that_cannot_be_planned_for_is_stuck_and_no_place_is_blamed(lab):
    robot, kept = lab.robot(), lab.hear(topics.KNOWN_GRAPH)
    lab.agent()
    robot.behaviours, robot.error_code = ["abort"], 208
    assert lab.follow().code != Code.NAV2_STUCK, "no path to one goal"

    robot.usually = "abort"
    for robot.error_code, goals in [(205, 1), (0, 5)]:
        robot.asked = 0
        assert (lab.follow(SEARCH).code, robot.asked) == (Code.NAV2_STUCK, goals)
        lab.wait(lambda: not blocked(kept[-1]))

    lethal = OccupancyGrid(data=array.array("b", [100]))
    lethal.header.frame_id, lethal.info.resolution, lethal.info.width, lethal.info.height = "odom", 100.0, 1, 1
    lethal.info.origin.position.x = lethal.info.origin.position.y = -50.0
    topics.COSTMAP.publisher(lab.node).publish(lethal)
    lab.pause(0.5)
    result = lab.follow(SEARCH)
    assert (result.code, "inside an obstacle" in result.message) == (Code.NAV2_STUCK, True)


def test_a_path_over_a_drop_is_cancelled_and_one_away_from_it_is_not(lab):
    robot, graphs = lab.robot(), lab.hear(topics.GRAPH)
    lab.drops = np.array([(x, y) for x in np.arange(-1.05, -0.1, 0.1) for y in np.arange(-0.45, 0.5, 0.1)])
    lab.agent(NO_SPIN)
    goal = hanging(lab, robot)
    lab.pause(0.5)
    assert not goal.ended.done(), "it stands 0.15 m from the edge, and may leave"

    robot.detour = [Pose(-2.0, 0.0), Pose(-2.0, 1.5)]
    lab.send()
    over = lab.wait(lambda: robot.goals[1:])[0]
    robot.detour = []
    lab.wait(lambda: over.cancelled_s and blocked(graphs[-1]))
    assert lab.result().code not in (Code.INTERRUPTED, Code.NAV2_STUCK)


def test_a_drop_that_comes_into_view_on_the_way_stops_the_robot(lab):
    robot = lab.robot()
    lab.agent(NO_SPIN | {"ros.display_period_s": 600.0, "ros.goal_timeout_s": 600.0})
    goal = hanging(lab, robot)
    lab.drops, robot.pose = np.array([0.7 * goal.pose.xy]), Pose(0.5, 0.0)
    assert lab.wait(lambda: goal.cancelled_s, 20)


def test_a_map_that_is_cleared_on_the_way_inherits_no_graph(lab):
    robot, graphs = lab.robot(), lab.hear(topics.GRAPH)
    lab.agent()
    robot.behaviours = ["arrive", "abort", "hang", "hang"]
    lab.send(SEARCH)
    goal = lab.wait(lambda: [each for each in robot.driving if each.behaviour == "hang"])[0]
    old = lab.wait(lambda: blocked(graphs[-1]) and graphs[-1])
    assert lab.call(Trigger, topics.CLEAR_MAP).success
    goal.behaviour = "arrive"
    new = lab.wait(lambda: next((each for each in graphs if each.step > old.step), None))
    assert (new.map_id != old.map_id, blocked(new)) == (True, [])
