"""Running the Nav2 that is installed, for the simulated robot, in a private graph."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from ament_index_python import PackageNotFoundError, get_package_prefix, get_package_share_path
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.client import Client

from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.nodes.runtime.private_graph import PrivateGraph

SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
    "lifecycle_manager": "nav2_lifecycle_manager",
}
"""Each executable's package."""

_PARAMETERS = "config/nav2_sim.yaml"
_POLL_S, _START_S = 0.5, 120.0


def executables() -> dict[str, Path]:
    """Raises `VlnError` unless Nav2 is installed and sourced."""
    try:
        return {name: Path(get_package_prefix(package), "lib", package, name) for name, package in SERVERS.items()}
    except (PackageNotFoundError, OSError):  # The second if no ROS is sourced at all.
        raise VlnError("Nav2 is not installed, or not sourced; apt has it as ros-jazzy-navigation2") from None


def start_nav2(graph: PrivateGraph, settings: Settings, folder: Path) -> None:
    """With the shipped parameters, fitted to the robot by a file in `folder`."""
    sim, radius = settings.sim, {"robot_radius": settings.robot.radius_m}
    fitted: Mapping[str, Any] = {
        "global_costmap": radius,
        "local_costmap": dict(radius),  # A copy, since ROS reads no YAML alias.
        "controller_server": {
            "FollowPath": {"desired_linear_vel": sim.max_speed_m_s, "rotate_to_heading_angular_vel": sim.max_turn_rad_s}
        },
        "behavior_server": {"max_rotational_vel": sim.max_turn_rad_s},
    }
    own = folder / "nav2.yaml"
    own.write_text(yaml.safe_dump({f"/**/{name}": {"ros__parameters": each} for name, each in fitted.items()}))
    for name, path in executables().items():
        graph.start_program(name, path, [_shipped(), own])


def await_nav2(graph: PrivateGraph) -> None:
    """Until its last server is active, or else raise `VlnError`. Its costmaps first wait for the robot's TF."""
    client, deadline_s = graph.node.create_client(GetState, "bt_navigator/get_state"), time.monotonic() + _START_S
    while not _is_active(graph, client):
        errors = [line for name in SERVERS for line in graph.output(name) if line.startswith(("[ERROR]", "[FATAL]"))]
        if errors or time.monotonic() > deadline_s:
            line = next(iter(errors or graph.output("lifecycle_manager")[-1:]), "").partition("]: ")[2]
            cause = line if errors else f"after {_START_S:g} s its lifecycle manager has got no further than {line!r}"
            raise VlnError(f"Nav2 did not start with {_PARAMETERS}, which is for Jazzy: {cause}")


def _is_active(graph: PrivateGraph, client: Client) -> bool:
    """Ask, and wait a moment. A server that is starting may lose the request."""
    answer, until_s = client.call_async(GetState.Request()), time.monotonic() + _POLL_S
    graph.wait(lambda: time.monotonic() > until_s)
    return bool(answer.done() and answer.result().current_state.id == State.PRIMARY_STATE_ACTIVE)


def _shipped() -> Path:
    in_a_checkout = Path(__file__).resolve().parents[2] / _PARAMETERS
    return in_a_checkout if in_a_checkout.exists() else get_package_share_path("vln_ros") / _PARAMETERS
