"""The settings that a checkpoint carries."""

import subprocess
import sys
from dataclasses import replace

import pytest
from checkpoints import write_checkpoint
from safetensors.torch import load_file, save_file

from sim_bridge.settings import Settings
from vln_ros import agent
from vln_ros.cli import run
from vln_ros.cli.main import main
from vln_ros.core.errors import VlnError
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.learned.metadata import Metadata
from vln_ros.learned.settings import Switches
from vln_ros.settings import AgentSettings
from vln_ros.trained import RobotCheck, as_trained

TRAINED = {
    "learned.task": "soon",
    "learned.max_decisions": 20,
    "sim.camera_height_m": 1.5,
    "perception.waypoint_reach_m": 2.2,
    "map.position_prior_m": 0.05,
}


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint(tmp_path / "model", "value_map", trained=TRAINED)


def test_vln_run_takes_what_the_user_left_and_warns_once_of_what_they_set(checkpoint, tmp_path, monkeypatch, caplog):
    ran = []
    monkeypatch.setattr(run.Course, "generated", lambda *_: run.Course(None, None, [], {}))
    monkeypatch.setattr(run, "follow", lambda course, settings, *_, **__: ran.append(settings.flat()))
    words = ["run", "--checkpoint", checkpoint, "--out", str(tmp_path)]
    assert main(words) == 0
    assert ran[0] == Settings(checkpoint=checkpoint).flat() | TRAINED
    assert not caplog.messages
    assert main([*words, "--set=sim.camera_height_m=1.0", "--set=learned.max_decisions=0"]) == 0  # Both defaults.
    assert ran[1] == ran[0] | {"sim.camera_height_m": 1.0, "learned.max_decisions": 0}
    assert caplog.messages == [f"sim.camera_height_m is 1.0, but {checkpoint} was trained with 1.5"]


def test_an_agent_hands_them_to_its_stages(checkpoint, monkeypatch):
    monkeypatch.setattr(agent, "load_perception", lambda settings: settings)
    said, settings = [], AgentSettings(checkpoint=checkpoint, device="cpu").changed({"map.position_prior_m": 0.2})
    given = agent.Agent.from_settings(settings, said.append).perception
    assert (given.perception.waypoint_reach_m, given.map.position_prior_m) == (2.2, 0.2)
    assert said == [f"map.position_prior_m is 0.2, but {checkpoint} was trained with 0.05"]


def test_another_task_keeps_its_own_limits(checkpoint):
    said = []
    settings = as_trained(Settings(checkpoint=checkpoint).changed({"learned.task": "r2r"}), said.append)
    assert (settings.learned.recipe.decisions, settings.sim.camera_height_m) == (15, 1.5)
    assert said == [f"learned.task is r2r, but {checkpoint} was trained with soon"]


def test_a_robot_hears_once_of_its_cameras_height_and_of_another_reach(checkpoint, robot_world):
    said, seen = [], robot_world()
    check = RobotCheck(as_trained(AgentSettings(checkpoint=checkpoint)), said.append)
    check(replace(seen, camera_height_m=1.4, graph=replace(seen.graph, max_hop_m=2.2)))
    assert not said
    for _ in range(2):
        check(replace(seen, camera_height_m=0.6))
    height, reach = said
    assert height == f"the camera is 0.60 m above the floor, but {checkpoint} was trained with one at 1.50 m"
    assert reach.startswith("perception.waypoint_reach_m is 3 for perception, but 2.2 for the policy")


def test_files_that_carry_nothing_change_nothing(shared, duet, tmp_path, robot_world):
    for path in (shared / "data/released/checkpoint.safetensors", duet / "r2r/checkpoint.pt", tmp_path / "absent"):
        said, settings = [], Settings(checkpoint=str(path)).changed({"perception.waypoint_reach_m": 2})
        assert as_trained(settings, said.append) == settings
        RobotCheck(settings, said.append)(replace(robot_world(), camera_height_m=0.1))
        assert not said


def test_a_checkpoint_sets_only_what_shapes_its_inputs(tmp_path):
    others = {"language.endpoint": "elsewhere", "robot.radius_m": 0.01, "map.code_prior": 0.1, "from.later": 1}
    settings = Settings(checkpoint=write_checkpoint(tmp_path / "model", trained=others))
    assert as_trained(settings) == settings


def test_damage_is_refused_by_name(checkpoint, tmp_path):
    unfit = write_checkpoint(tmp_path / "unfit", trained={"perception.waypoint_reach_m": -1})
    with pytest.raises(VlnError, match=r"unfit: what it was trained with .*waypoint_reach_m=-1"):
        as_trained(Settings(checkpoint=unfit))
    about = Metadata.read(tmp_path / "model").texts() | {"vln_ros.trained": "[1]"}
    save_file(load_file(checkpoint), tmp_path / "listed", about)
    with pytest.raises(VlnError, match=r"listed: its vln_ros\.trained is not a table"):
        Checkpoint.read(tmp_path / "listed")


def test_they_outlast_a_change_of_switches(checkpoint, tmp_path):
    assert Checkpoint.read(tmp_path / "model").switched(Switches.only()).trained == TRAINED


def test_reading_them_needs_no_torch(checkpoint):
    script = f"""
import sys
from vln_ros.trained import AgentSettings, as_trained
print(as_trained(AgentSettings(checkpoint={checkpoint!r})).perception.waypoint_reach_m, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["2.2", "False"]
