"""The toy agent and the simulated robot in real time, with the simulator's controller or with real Nav2."""

import pytest
from toy_flat import Flat

from sim_bridge.mesh import node, real_nav2
from sim_bridge.mesh.episodes import Episode
from sim_bridge.mesh.graph_driver import GraphDriver
from sim_bridge.mesh.pace import Pace
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose

AGENT = {"ros.autosave": False, "map.iterations": 0, "ros.display_period_s": 1.0}
WORLD = {"start.automatic": False, "real_time": True, "sim.image_width_px": 64, "sim.image_height_px": 64}


class Rig:
    """In the toy flat. With `Pace.NAV2` it skips the test unless Nav2 is installed."""

    def __init__(self, lab, monkeypatch, folder, pace, parameters=None):
        if pace is Pace.NAV2:
            try:
                real_nav2.executables()
            except VlnError as error:
                pytest.skip(str(error))
        monkeypatch.setattr(node, "open_scene", lambda *_: Flat().scene)
        self.driver = GraphDriver(lab.graph, pace)
        self.bridge = lab.run(
            node.BridgeNode, parameters=WORLD | {"nav2": pace is Pace.NAV2, "sim.camera_rate_hz": 5.0}
        )
        lab.agent(AGENT | (parameters or {}))
        self.driver.place(episode(""))
        if pace is Pace.NAV2:
            real_nav2.start_nav2(lab.graph, self.bridge.settings, folder)
            real_nav2.await_nav2(lab.graph)
        self.driver.start_over("")

    @property
    def pose(self):
        return self.bridge._robot.true_pose

    def follow(self, instruction):
        return self.driver.drive(episode(instruction), lambda _: None)


def episode(instruction):
    return Episode("test", instruction, Pose(1, 0))
