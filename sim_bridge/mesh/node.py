"""The bridge node: a simulated robot in a mesh scene, behind the topics and Nav2 actions of a real one."""

from pathlib import Path
from typing import Any

from pydantic import Field
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter

from sim_bridge.house import generate_house
from sim_bridge.mesh.bridge.actions import Nav2Actions
from sim_bridge.mesh.bridge.lockstep import LockstepRobot
from sim_bridge.mesh.bridge.real_time import RealTimeRobot
from sim_bridge.mesh.changes.script import parse_changes
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.settings import Settings
from sim_bridge.worlds import open_scene
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.core.settings import Section
from vln_ros.nodes.conversions.basic import read_pose
from vln_ros.nodes.runtime.worker import WorkerNode, run_node
from vln_ros.nodes.settings import NodeSettings
from vln_ros.srv import GetDrivenPath, PlaceRobot

PLACE_ROBOT = "sim_bridge/place_robot"
GET_DRIVEN_PATH = "sim_bridge/get_driven_path"
SET_PARAMETERS = "sim_bridge/set_parameters"
CHANGES = "changes"


class StartSettings(Section):
    automatic: bool = Field(default=True, description="Put the robot down at once, without a call to place_robot.")
    x_m: float = Field(default=0.0, description="Where, in a scene from a file. The generated house has its own start.")
    y_m: float = Field(default=0.0, description="Where, along y.")
    yaw_rad: float = Field(default=0.0, description="Which way it faces there.")


class BridgeSettings(Settings, NodeSettings):
    scene: str = Field(default="", description="A glTF or OBJ file; empty for the generated house.")
    real_time: bool = Field(default=False, description="The world runs on the clock, and waits for no frame's receipt.")
    nav2: bool = Field(default=False, description="In real time, be only a robot, and leave the actions to Nav2.")
    start: StartSettings = StartSettings()


class BridgeNode(WorkerNode[BridgeSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("sim_bridge", BridgeSettings(), **options)
        settings = self.settings
        self._player = (
            RealTimeRobot(self, lambda: self._robot, settings.sim)
            if settings.real_time or settings.nav2
            else LockstepRobot(self, lambda: self._robot)
        )
        if not settings.nav2:
            Nav2Actions(self, self._player)
        self.serve(PlaceRobot, PLACE_ROBOT, lambda request: self._place(read_pose(request.pose)))
        self.serve(GetDrivenPath, GET_DRIVEN_PATH, self._driven_path)
        about = "How the building changes after the next call to place_robot: an episode's `changes`, as JSON."
        self.declare_parameter(CHANGES, "[]", ParameterDescriptor(description=about))
        self.add_on_set_parameters_callback(_check_changes)

    def load(self) -> None:
        settings, start = self.settings, self.settings.start
        scene = open_scene(Path(settings.scene) if settings.scene else None, settings.seed, settings.sim.obj_up)
        self._robot = SimulatedRobot(scene, settings.robot, settings.sim)
        if start.automatic:
            pose = Pose(start.x_m, start.y_m, start.yaw_rad)
            if not settings.scene:
                episode = generate_house(settings.seed).episodes(1)[0].episode
                pose = episode.start
                self.get_logger().info(f"from here, try: {episode.instruction}")
            self._robot.check_start(pose)
            self.submit(lambda: self._place(pose))

    def _place(self, pose: Pose) -> PlaceRobot.Response:
        try:
            self._player.place(pose, parse_changes(self.get_parameter(CHANGES).value), self._check_running)
        except VlnError as error:
            return PlaceRobot.Response(success=False, message=str(error))
        return PlaceRobot.Response(success=True)

    def _driven_path(self, _: GetDrivenPath.Request) -> GetDrivenPath.Response:
        track = self._robot.track
        x, y, times_s = track.rows.T.tolist()
        return GetDrivenPath.Response(x=x, y=y, times_s=times_s, turned_rad=track.turned_rad)

    def _check_running(self) -> None:
        if self.closing:
            raise VlnError("the simulator is shutting down")


def _check_changes(parameters: list[Parameter]) -> SetParametersResult:
    try:
        for each in parameters:
            if each.name == CHANGES:
                parse_changes(str(each.value))
    except VlnError as error:
        return SetParametersResult(successful=False, reason=str(error))
    return SetParametersResult(successful=True)


def main() -> int:
    return run_node(BridgeNode)
