"""The nodes with a checkpoint: its settings, and what its networks read of the map."""

import numpy as np
import pytest
from checkpoints import INTO_CGIP, KINDS, THREE_CLAUSES, watch_cgip, write_checkpoint
from rclpy.impl.rcutils_logger import RcutilsLogger
from rclpy.parameter import Parameter

from sim_bridge.mesh.node import BridgeNode
from vln_ros.nodes import topics
from vln_ros.nodes.conversions.world import read_world
from vln_ros.nodes.language import LanguageNode
from vln_ros.nodes.perception import PerceptionNode
from vln_ros.nodes.policy import PolicyNode

TRAINED = {"sim.camera_height_m": 2.5, "perception.waypoint_reach_m": 2.2, "map.code_prior": 0.25}


@pytest.fixture
def warnings(monkeypatch):
    said = []
    monkeypatch.setattr(RcutilsLogger, "warning", lambda _, line, **__: said.append(line))
    return said


def test_each_node_takes_the_checkpoints_settings_and_one_warns_of_a_given_one(lab, tmp_path, warnings):
    checkpoint = write_checkpoint(tmp_path / "model", "value_map", trained=TRAINED)
    overrides = [Parameter("checkpoint", value=checkpoint), Parameter("map.code_prior", value=0.5)]
    for kind in (PerceptionNode, LanguageNode, PolicyNode, BridgeNode):
        node = kind(context=lab.node.context, parameter_overrides=overrides)
        assert node.get_parameter("perception.waypoint_reach_m").value == 2.2
        assert node.settings.map.code_prior == 0.5
        node.destroy_node()
    assert node.settings.sim.camera_height_m == 2.5
    assert warnings == [f"map.code_prior is 0.5, but {checkpoint} was trained with 0.25"]


@pytest.mark.parametrize("switches", [("uncertainty_panorama", *KINDS), INTO_CGIP], ids=["panorama", "cgip"])
def test_the_networks_get_what_they_read_of_the_map(lab, tmp_path, monkeypatch, warnings, switches):
    parameters = {"checkpoint": write_checkpoint(tmp_path / "model", *switches, trained=TRAINED), "ros.spin_action": ""}
    observations, decisions, heeded = lab.hear(topics.OBSERVATION), lab.hear(topics.DECISION), watch_cgip(monkeypatch)
    lab.robot().usually = "hang"
    lab.perception(parameters)
    for kind in (LanguageNode, PolicyNode):
        lab.run(kind, parameters=parameters)
    lab.send(THREE_CLAUSES)
    lab.wait(lambda: decisions and observations)
    world = read_world(observations[0])
    if "uncertainty_panorama" in switches:
        assert world.uncertainty_panorama.shape == (3, 64, 128)
        assert 0 < np.isnan(world.uncertainty_panorama).mean() < 1
        assert not len(world.value_map)
    else:
        assert world.uncertainty_panorama is None
        assert any(heeded)
    assert sum("was trained with one at 2.50 m" in line for line in warnings) == 1
