"""ROS parameters, which follow from the settings' declarations."""

from typing import TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from vln_ros.settings import PROFILE_NAMES, AgentSettings, profile
from vln_ros.trained import as_trained

S = TypeVar("S", bound=AgentSettings)

_OF_ROS_ITSELF = ("use_sim_time", "start_type_description_service", "qos_overrides.")
# The nodes mostly share their parameters, so only one warns of each section that differs from a checkpoint's.
_SPEAKS_FOR = {
    "perception": ("models.", "map.", "perception."),
    "policy": ("learned.",),
    "sim_bridge": ("sim.", "benchmark."),
}


def declare_settings(node: Node, role: str, defaults: S) -> S:
    """The defaults, changed by the `profile` parameter and then by all others. Each becomes a read-only parameter.

    What a checkpoint was trained with overrides only the defaults. `role` is the node's name before any remapping.
    The node must declare its overrides automatically, since only then can a misspelt one be seen and refused.
    """

    def warn(line: str) -> None:
        if line.startswith(_SPEAKS_FOR.get(role, ())):
            node.get_logger().warning(line)

    overrides = node.get_parameters_by_prefix("")
    given = {key: each.value for key, each in overrides.items() if not key.startswith(_OF_ROS_ITSELF)}
    for key in given:
        node.undeclare_parameter(key)
    chosen = str(given.pop("profile", "auto"))
    settings = as_trained(defaults.changed(profile(chosen, defaults)).changed(given), warn)
    declarations = [(key, value, field.description) for key, value, field in settings.walk()]
    for key, value, description in [("profile", chosen, f"Presets: {', '.join(PROFILE_NAMES)}."), *declarations]:
        descriptor = ParameterDescriptor(description=description or "", read_only=True)
        node.declare_parameter(key, value, descriptor, ignore_override=True)
    return settings
