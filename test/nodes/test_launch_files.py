"""The launch files and the shipped parameters, held against the nodes."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from rclpy.parameter import Parameter

from sim_bridge.benchmarks.bridge import PERCEIVED
from sim_bridge.benchmarks.node import BridgeSettings as BenchmarkSettings
from sim_bridge.mesh.node import BridgeNode, BridgeSettings
from sim_bridge.mesh.real_nav2 import SERVERS
from vln_ros.core.errors import VlnError
from vln_ros.nodes import topics
from vln_ros.nodes.language import LanguageNode
from vln_ros.nodes.perception import PerceptionNode
from vln_ros.nodes.policy import PolicyNode
from vln_ros.nodes.runtime.params_file import check_arguments, check_params_file
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import NodeSettings

ROOT = Path(__file__).parents[2]
MODULES = dict(re.findall(r"add_entry_point\((\w+) ([\w.]+)\)", (ROOT / "CMakeLists.txt").read_text()))
NODES = {
    "vln_ros.nodes.perception": PerceptionNode,
    "vln_ros.nodes.language": LanguageNode,
    "vln_ros.nodes.policy": PolicyNode,
    "sim_bridge.mesh.node": BridgeNode,
}


def launched(name, arguments, parameters=()):
    """Each of our nodes as its executable, its parameters and its own remappings."""
    root = ElementTree.parse(ROOT / "launch" / name).getroot()
    assert all(arg.get("description") for arg in root.findall("arg"))
    arguments = {arg.get("name"): arg.get("default", "required") for arg in root.findall("arg")} | arguments

    def text(element, key):
        value = re.sub(r"\$\(var (\w+)\)", lambda match: arguments[match[1]], element.get(key))
        return value.replace("$(find-pkg-share vln_ros)", str(ROOT))

    def value_of(param):
        if param.get("from"):
            nested = yaml.safe_load(Path(text(param, "from")).read_text())["/**"]["ros__parameters"]
            return {f"{section}.{key}": value for section, values in nested.items() for key, value in values.items()}
        value = text(param, "value")
        return {param.get("name"): value if param.get("type") == "str" else yaml.safe_load(value)}

    parameters = dict(parameters)
    for element in root.find("group"):
        if element.tag == "let" and (not element.get("if") or text(element, "if") == "true"):
            arguments[element.get("name")] = text(element, "value")
        elif element.tag == "set_parameter":
            parameters |= value_of(element)
        elif element.tag == "include" and element.get("file").endswith(".xml"):
            given = {arg.get("name"): text(arg, "value") for arg in element}
            yield from launched(Path(text(element, "file")).name, arguments | given, parameters)
        elif element.get("pkg") == "vln_ros":
            own = {key: value for param in element.findall("param") for key, value in value_of(param).items()}
            yield element.get("exec"), parameters | own, {r.get("from"): r.get("to") for r in element.findall("remap")}


@pytest.mark.parametrize(("name", "count"), [("robot", 3), ("sim", 4), ("benchmark", 4)])
def test_every_executable_takes_its_parameters_and_has_the_topics_that_are_remapped(lab, name, count):
    nodes = list(launched(f"{name}.launch.xml", {}))
    assert len(nodes) == count
    for executable, parameters, remappings in nodes:
        if MODULES[executable] not in NODES:
            own = {key: value for key, value in parameters.items() if key not in ("profile", "use_sim_time")}
            assert BenchmarkSettings().changed(own).ros.graph_world
            continue
        overrides = [Parameter(key, value=value) for key, value in parameters.items()]
        node = NODES[MODULES[executable]](context=lab.node.context, parameter_overrides=overrides)
        assert all(node.get_parameter(key).value == value for key, value in parameters.items())
        assert all(node.describe_parameter(key).description for key in node.settings.flat())
        used = {each.topic_name for each in (*node.publishers, *node.subscriptions)}
        assert {node.resolve_topic_name(old) for old in remappings} <= used
        assert remappings.get(topics.OBSERVATION.name, PERCEIVED.name) == PERCEIVED.name
        node.destroy_node()


@pytest.mark.parametrize(("argument", "is_lockstep"), [("rviz", True), ("real_time", False), ("nav2", False)])
def test_the_simulated_robot_and_the_stages_keep_the_same_time(argument, is_lockstep):
    nodes = [parameters for _, parameters, _ in launched("sim.launch.xml", {argument: "true"})]
    assert {(each["ros.lockstep"], each["use_sim_time"]) for each in nodes} == {(is_lockstep, is_lockstep)}
    assert (nodes[-1]["real_time"] or nodes[-1]["nav2"]) != is_lockstep


@pytest.mark.parametrize("name", ["robot", "sim", "benchmark"])
def test_every_node_is_told_of_the_checkpoint(name):
    assert {each["checkpoint"] for _, each, _ in launched(f"{name}.launch.xml", {"checkpoint": "F"})} == {"F"}


def test_the_launch_file_starts_the_nav2_that_vln_run_does():
    (group,) = ElementTree.parse(ROOT / "launch/sim.launch.xml").iterfind("group[@if='$(var nav2)']")
    assert {each.get("exec"): each.get("pkg") for each in group.iter("node")} == SERVERS
    shipped, filters = (yaml.safe_load((ROOT / f"config/nav2_{name}.yaml").read_text()) for name in ("sim", "filters"))
    for costmap, nested in filters.items():
        own = shipped[f"/**/{costmap}"]["ros__parameters"]
        assert own["robot_radius"] == NodeSettings().robot.radius_m
        assert all(own[name].items() <= each.items() for name, each in nested[costmap]["ros__parameters"].items())


def test_the_base_parameters_are_the_defaults_and_suit_every_node():
    nested = yaml.safe_load((ROOT / "config/base.yaml").read_text())["/**"]["ros__parameters"]
    assert all(kind().changed(nested) == kind() for kind in (NodeSettings, BridgeSettings, BenchmarkSettings))


def test_package_xml_names_every_ros_package_that_is_imported():
    declared = {each.text for each in ElementTree.parse(ROOT / "package.xml").getroot() if each.tag.endswith("depend")}
    sources = (path.read_text() for folder in ("vln_ros", "sim_bridge") for path in (ROOT / folder).rglob("*.py"))
    pattern = re.compile(r"^from (rclpy|\w+_(?:msgs|srvs|interfaces))\b", re.MULTILINE)
    imported = {name for source in sources for name in pattern.findall(source)}
    assert {"rclpy", "nav2_msgs"} <= imported <= declared


@pytest.mark.parametrize("path", sorted(ROOT.glob("launch/*.xml")), ids=lambda path: path.name)
def test_the_parameter_file_is_checked_before_any_node_starts(path):
    first = next(each for each in ElementTree.parse(path).iter() if each.tag in ("node", "include"))
    assert first.get("file") == "$(find-pkg-share vln_ros)/launch/check_params_file.launch.py"


def section(name, parameters="{robot: {radius_m: 0.4}}"):
    return f"{name}:\n  ros__parameters: {parameters}\n"


OTHERS = section("amcl", "{alpha1: 0.2}") + section("/bot2/perception") + section("sim_bridge")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("a folder", "Is a directory"),
        ("# nothing yet\n", "sets a parameter for none"),
        ("robot:\n  radius_m: 0.4\n", "`robot/radius_m` is under no `ros__parameters`"),
        ("/**:\n  ros_parameters:\n    robot.radius_m: 0.4\n", "is under no `ros__parameters`"),
        ("/**:\n  ros__parameters:\n  robot:\n    radius_m: 0.4\n", "is under no `ros__parameters`"),
        ("ros__parameters:\n  robot.radius_m: 0.4\n", "under no node's name"),
        ("/**: [", "line "),
        (OTHERS, "`amcl` names none of the nodes /bot/perception"),
        (section("/*"), r"`/\*` names none"),
        (section("perception"), "`perception` names none"),
        (section("/**", "{seed: 1}") + section("perception"), "`perception` names none"),
        (section("/**", "{seed: 1}") + section("/**/perception_node"), "perception_node` names none"),
        (section("/**", "{seed: 1}") + section("/bot/vln_ros"), "vln_ros` names none"),
    ],
)
def test_a_parameter_file_that_would_not_reach_the_nodes_is_refused(tmp_path, text, cause):
    path = tmp_path / "robot.yaml"
    if text == "a folder":
        path.mkdir()
    elif text:
        path.write_text(text)
    with pytest.raises(VlnError, match=f"robot.yaml: .*{cause}"):
        check_params_file(path, "/bot")


@pytest.mark.parametrize(
    "text",
    [
        *map(section, ["/**", "/*/*", "/bot/**", "/**/perception", "bot/perception"]),
        "bot:\n  perception:\n    ros__parameters: {robot.radius_m: 0.4}\n",
        "\ufeff" + (OTHERS + section("/**") + section("/**", "{seed: 1}")).replace("\n", "\r\n"),
    ],
)
def test_a_parameter_file_that_ros_gives_to_the_nodes_passes(lab, tmp_path, text):
    path = tmp_path / "robot.yaml"
    path.write_bytes(text.encode())
    check_params_file(path, "/bot")
    arguments = ["--ros-args", "-r", "__ns:=/bot", "--params-file", str(path)]
    node = WorkerNode("perception", NodeSettings(), context=lab.node.context, cli_args=arguments)
    assert node.settings.robot.radius_m == 0.4
    node.destroy_node()


def test_a_misspelt_params_file_argument_is_refused():
    check_arguments(["camera:=zed", "slam_params_file:=a.yaml"])
    check_arguments(["param_file:=a.yaml", "params_file:=b.yaml"])
    for name in ("param_file", "params-file", "params", "PARAMS_FILE"):
        with pytest.raises(VlnError, match="did you mean params_file"):
            check_arguments([f"{name}:=a.yaml"])


@pytest.mark.parametrize("path", sorted(ROOT.glob("launch/*.xml")), ids=lambda path: path.name)
def test_nodes_have_only_attributes_that_humble_can_parse(path):
    used = {name for node in ElementTree.parse(path).iter("node") for name in node.attrib}
    assert used <= {"pkg", "exec", "name", "namespace", "args", "output", "respawn", "if", "unless"}
