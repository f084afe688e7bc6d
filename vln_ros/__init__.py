"""Vision-and-language navigation for ROS 2, on an uncertainty-aware Gaussian map. The API is in docs/python.md."""

from importlib import import_module
from pkgutil import extend_path
from typing import Any

# rosidl generates vln_ros.msg and vln_ros.action in another folder of this same package.
__path__ = extend_path(__path__, __name__)

_API = {
    "nodes.clients.navigator": ("Navigator",),
    "agent": ("Agent",),
    "settings": ("AgentSettings",),
    "maps": ("Map", "open_map"),
    "core.errors": ("VlnError",),
    "core.frame": ("Frame",),
    "core.geometry": ("Pinhole", "Pose", "camera_pose"),
    "core.types": ("Box", "Go", "Guess", "Look", "Outcome", "Places", "Stop"),
}


def __getattr__(name: str) -> Any:
    """Import each name when it is asked for, so that the client needs no torch, and the rest no ROS."""
    if name == "Navigator":
        import_module("vln_ros.nodes.runtime.availability").require_ros()
    for module, names in _API.items():
        if name in names:
            return getattr(import_module(f"vln_ros.{module}"), name)
    raise AttributeError(f"module 'vln_ros' has no attribute {name!r}")
