from concurrent.futures import ThreadPoolExecutor

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from toy_stages import toy_language
from unsure import GUESSES, JPEG, LINES, MESSAGE, UnsurePolicy, plain
from visualization_msgs.msg import Marker

from sim_bridge.mesh.graph_driver import GraphDriver
from vln_ros import Navigator
from vln_ros.action import FollowInstruction
from vln_ros.cli.main import main
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.decision import read_decision
from vln_ros.nodes.language import LanguageNode
from vln_ros.nodes.policy import PolicyNode
from vln_ros.nodes.runtime.goals import Code


def beside(lab, work, *arguments):
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(work, *arguments)
        lab.wait(done.done)
    return done.result()


def test_the_guesses_reach_the_action_rviz_python_and_the_terminal(lab, tmp_path, capsys):
    lab.robot()
    lab.perception()
    lab.run(LanguageNode, toy_language)
    policy, namespace = lab.run(PolicyNode, UnsurePolicy), lab.node.get_namespace()
    decisions, markers = lab.hear(topics.DECISION), lab.hear(topics.MARKERS)
    client = ActionClient(lab.node, FollowInstruction, topics.FOLLOW_INSTRUCTION)
    lab.wait(lambda: client.server_is_ready() and policy._markers.get_subscription_count())
    sent = client.send_goal_async(FollowInstruction.Goal(instruction="go to the sofa"))
    ended = lab.wait(sent.result).get_result_async()
    answer = lab.wait(ended.result)
    assert answer.status == GoalStatus.STATUS_ABORTED
    assert (answer.result.code, answer.result.confidence, answer.result.message) == (Code.UNSURE, 0.5, MESSAGE)
    assert plain(read_decision(lab.wait(lambda: decisions)[0]).guesses) == plain(GUESSES)
    shown = [each for each in lab.wait(lambda: markers)[0].markers if each.ns == "guesses"]
    assert [each.text for each in shown if each.text] == ["guess 1: 50%", "guess 2: 25%"]
    boxes = [(each.pose.position.x, each.scale.x, each.scale.y) for each in shown if each.type == Marker.CUBE]
    assert boxes == [(2, 1, 0.5), (4, 0.5, 0.1)]

    def ask():
        with Navigator(namespace, 60) as navigator:
            assert navigator.guesses == ()
            navigator.follow("go to the sofa")
            navigator.wait()
        return navigator.guesses

    assert plain(beside(lab, ask)) == plain(GUESSES)

    say = ["say", "go to the sofa", "--namespace", namespace, "--wait-s", "60", "--pictures", str(tmp_path / "new")]
    assert beside(lab, main, say) == 3
    (picture,) = (tmp_path / "new").iterdir()
    assert picture.read_bytes() == JPEG
    saved = [f"picture: {picture}", "the map has no picture of guess 2"]
    assert capsys.readouterr().out.splitlines()[-5:] == [MESSAGE, *LINES, *saved]


def test_a_folder_for_pictures_that_is_a_file_is_refused_before_the_robot_is_told(tmp_path, capsys):
    (tmp_path / "taken").touch()
    assert main(["say", "go to the sofa", "--pictures", str(tmp_path / "taken")]) == 1
    assert "taken: expected a folder" in capsys.readouterr().err


def test_a_run_waits_for_the_steps_of_an_unsure_ending_even_if_its_result_comes_first(lab):
    driver = GraphDriver(lab.graph)
    driver._instructions.result = Code(code=Code.UNSURE)
    assert driver._answer() is None
    driver._instructions.result = Code(code=Code.STOPPED)
    assert driver._answer().outcome == Code.STOPPED
