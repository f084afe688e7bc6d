"""A ROS graph for one program alone: its nodes are child processes, which end when it does."""

from __future__ import annotations

import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import rclpy
from rclpy.client import Client
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from vln_ros.core.errors import VlnError
from vln_ros.nodes.runtime.child_process import GRACE_S
from vln_ros.nodes.runtime.worker import REFUSED
from vln_ros.nodes.settings import RosSettings
from vln_ros.settings import AgentSettings

STAGE_MODULES = {stage: f"vln_ros.nodes.{stage}" for stage in ("perception", "language", "policy")}

_DOMAINS = range(20, 101)  # Higher ones have their ports among Linux's ephemeral ports.
_GLOBAL_TOPICS = ("/tf", "/tf_static", "/clock")
_A_DAY_S = 86400.0


def lockstep_parameters(settings: AgentSettings, **ros: Any) -> dict[str, Any]:
    return stage_parameters(settings, lockstep=True, **ros) | {"use_sim_time": True}


def stage_parameters(settings: AgentSettings, **ros: Any) -> dict[str, Any]:
    """A stage's parameters in a private graph. Silence is not timed there: a node's death is seen directly."""
    agent = {key: value for key, value in settings.flat().items() if key.split(".")[0] in AgentSettings.model_fields}
    changed = RosSettings().changed({"start_timeout_s": _A_DAY_S, "silence_timeout_s": _A_DAY_S} | ros)
    return agent | {key: value for key, value, _ in changed.walk("ros.")}


class _Child(NamedTuple):
    process: subprocess.Popen[bytes]
    output: IO[bytes]

    def lines(self) -> list[str]:
        number = self.output.fileno()  # Read in place, since the child writes at the same offset.
        return os.pread(number, os.fstat(number).st_size, 0).decode(errors="replace").splitlines()


class PrivateGraph:
    """A context manager. The graph keeps to this host, on a domain and in a namespace chosen at random, so that it
    can never reach a real robot or another run.

    Attributes:
        node: This process's node in the graph. Its callbacks run inside `wait`.
        ros_arguments: What puts any other node into the graph's namespace.
    """

    def __init__(self) -> None:
        self._children: dict[str, _Child] = {}
        self._domain = secrets.choice([each for each in _DOMAINS if str(each) != os.environ.get("ROS_DOMAIN_ID")])
        rules = [f"__ns:=/vln_{secrets.token_hex(4)}", *(f"{name}:={name[1:]}" for name in _GLOBAL_TOPICS)]
        self.ros_arguments = ["--ros-args", "--disable-external-lib-logs", *_flags("-r", rules)]

    def __enter__(self) -> PrivateGraph:
        with ExitStack() as stack:
            stack.enter_context(_on_this_host(self._domain))
            context = rclpy.Context()
            rclpy.init(args=self.ros_arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(context.try_shutdown)
            self.node = Node("supervisor", context=context, start_parameter_services=False)
            stack.callback(self.node.destroy_node)
            self._executor = SingleThreadedExecutor(context=context)
            self._executor.add_node(self.node)
            stack.callback(self._stop_all)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(
        self, name: str, module: str, parameters: Mapping[str, Any], remappings: Mapping[str, str] | None = None
    ) -> int:
        """Run a module's `main` as a node, and return its process id."""
        values = [f"{key}:={json.dumps(value, ensure_ascii=False)}" for key, value in parameters.items()]
        rules = [f"{old}:={new}" for old, new in (remappings or {}).items()]
        return self._spawn(name, module, [*_flags("-p", values), *_flags("-r", rules)])

    def start_program(self, name: str, path: Path, params_files: Sequence[Path]) -> int:
        """The same for a compiled node."""
        return self._spawn(name, str(path.absolute()), _flags("--params-file", list(map(str, params_files))))

    def _spawn(self, name: str, what: str, ros_arguments: list[str]) -> int:
        command = [sys.executable, "-m", "vln_ros.nodes.runtime.child_process", what, *self.ros_arguments]
        output = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own, so that Ctrl-C reaches only this process, which then ends the nodes in good order.
        with _uninterrupted():
            process = subprocess.Popen(
                [*command, *ros_arguments],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            self._children[name] = _Child(process, output)
        return process.pid

    def output(self, name: str) -> list[str]:
        """The lines that a node has printed so far."""
        return self._children[name].lines()

    def stop(self, name: str) -> None:
        process, output = self._children.pop(name)
        with output:
            try:
                process.communicate(timeout=GRACE_S)  # This closes its standard input.
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def wait(self, condition: Callable[[], object]) -> None:
        """Run this process's callbacks until a condition is true. Raises `VlnError` if a node ends meanwhile."""
        while not condition():
            for name, child in self._children.items():
                if child.process.poll() is not None:
                    raise VlnError(_cause_of_death(name, child))
            self._executor.spin_once(timeout_sec=0.1)

    def call(self, client: Client, request: Any) -> Any:
        """Wait for a service, and then for its answer."""
        self.wait(client.service_is_ready)
        answer = client.call_async(request)
        self.wait(answer.done)
        return answer.result()

    def _stop_all(self) -> None:
        for child in self._children.values():
            child.process.terminate()
        for name in list(self._children):
            self.stop(name)


def _flags(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def _cause_of_death(name: str, child: _Child) -> str:
    status, lines = child.process.returncode, child.lines()
    # Not the log's lines, which begin with a bracket: a refusal and a traceback both end with their cause.
    cause = next((line for line in reversed(lines) if line.strip() and not line.startswith("[")), "it gave no reason")
    if status < 0:
        return f"the {name} node was ended by {signal.Signals(-status).name}"
    return cause if status == REFUSED else f"the {name} node ended with status {status}: {cause}"


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C, which could otherwise come between starting a process and noting it down."""
    pressed: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def _on_this_host(domain: int) -> Iterator[None]:
    """ROS takes its domain and its reach from the environment, in this process and in its children."""
    changes: dict[str, str | None] = {
        "ROS_DOMAIN_ID": str(domain),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_LOCALHOST_ONLY": "1" if os.environ.get("ROS_DISTRO") == "humble" else None,  # Later ones warn of it.
        # Each of these could name other hosts.
        "ROS_STATIC_PEERS": None,
        "ROS_DISCOVERY_SERVER": None,
        "FASTRTPS_DEFAULT_PROFILES_FILE": None,
        "FASTDDS_DEFAULT_PROFILES_FILE": None,
        "CYCLONEDDS_URI": None,
    }
    before = {name: os.environ.get(name) for name in changes}
    _set_environment(changes)
    try:
        yield
    finally:
        _set_environment(before)


def _set_environment(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
