"""A correction of localisation, through the three nodes."""

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped

from vln_ros.core.geometry import Pose
from vln_ros.language.stage import GroundedLanguage
from vln_ros.msg import FrameReceipt, GraphNode
from vln_ros.nodes import topics
from vln_ros.nodes.runtime.goals import Code
from vln_ros.srv import NamePlace


def drive_by_hand(lab, robot, receipts, *xs):
    for x in xs:
        robot.pose = Pose(x, 0.0)
        lab.wait(lambda x=x: any(r.status == FrameReceipt.REDUNDANT and abs(r.pose.x - x) < 1e-3 for r in receipts))


def test_the_map_its_places_and_the_goal_in_flight_follow_a_correction(lab, monkeypatch):
    told = []
    monkeypatch.setattr(GroundedLanguage, "correct", lambda _, correction: told.append(correction))
    robot, receipts, graphs = lab.robot(), lab.hear(topics.FRAME_RECEIPT), lab.hear(topics.GRAPH)
    places = lab.hear(topics.NAMED_PLACES)
    lab.agent({"map.iterations": 0})
    drive_by_hand(lab, robot, receipts, 0.0, 3.0, 6.0, 9.0, 12.0)
    assert lab.call(NamePlace, topics.NAME_PLACE, name="lift").success
    robot.behaviours = ["hang"]
    lab.send("go forward two metres")
    (first,) = lab.wait(lambda: robot.driving)
    assert first.pose.xy == pytest.approx([14, 0], abs=0.1)

    robot.correction = Pose(1.0, 0.0)

    assert lab.result().code == Code.ARRIVED
    assert first.cancelled_s
    assert [each.point(np.array([12.0, 0])).round(1).tolist() for each in told] == [[13, 0]]
    assert robot.goals[1].pose.xy == pytest.approx([15, 0], abs=0.1)
    assert robot.pose.xy == pytest.approx([14, 0], abs=0.1), "it has driven its two metres"
    assert GraphNode.BLOCKED not in {each.status for each in graphs[-1].nodes}
    assert places[-1].places[0].pose.x == pytest.approx(13)
    keyframes = lab.perception_node._stage().map.regions.keyframes.values()
    assert np.unique([each.camera_to_world[0, 3].round(2) for each in keyframes])[:3].tolist() == [0, 3.25, 6.5]

    assert lab.follow("go back").code == Code.ARRIVED
    assert robot.pose.xy == pytest.approx([12, 0], abs=0.1)


def test_a_jump_to_a_pose_that_someone_gave_closes_no_loop(lab):
    robot, receipts, errors = lab.robot(), lab.hear(topics.FRAME_RECEIPT), lab.hear(topics.STAGE_ERROR)
    poses = topics.INITIAL_POSE.publisher(lab.node)
    trail = lab.perception({"map.iterations": 0})._stage().loops.trail
    drive_by_hand(lab, robot, receipts, 0.0, 6.0, 12.0)
    assert trail.length_m == pytest.approx(12)
    lab.wait(lambda: poses.publish(PoseWithCovarianceStamped()) or not trail.length_m)
    robot.correction = Pose(1.0, 0.0)
    assert lab.wait(lambda: errors)[0].code == Code.LOCALISATION_JUMPED
