"""The bridge node of benchmark.launch.xml: it runs one evaluation through the other nodes, and then exits."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import rclpy
from pydantic import Field
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

from sim_bridge.benchmarks.bridge import Bridge
from sim_bridge.benchmarks.evaluation import evaluate
from sim_bridge.benchmarks.job import Job
from sim_bridge.matterport.records import validated
from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.core.settings import Section
from vln_ros.nodes.runtime.parameters import declare_settings
from vln_ros.nodes.runtime.worker import REFUSED
from vln_ros.nodes.settings import RosSettings


class JobSettings(Section):
    """The flags of `vln eval`. One that is empty, or 0, counts as not given."""

    benchmark: str = Field(default="r2r", description="`r2r`, `reverie`, `rxr` or `soon`.")
    annotations: str = Field(default="", description="One split's file.")
    connectivity: str = Field(default="", description="The folder of navigation graphs.")
    bboxes: str = Field(default="", description="REVERIE's boxes: a folder, an archive or a merged file.")
    scans: str = Field(default="", description="The folder of skyboxes.")
    features: str = Field(default="", description="Or an HDF5 file of view features.")
    object_features: str = Field(default="", description="The objects to choose from, as HDF5.")
    language: str = Field(default="", description="Only RxR's instructions in these, such as `en` or `hi,te`.")
    limit: int = Field(default=0, description="This many instructions, spread over the split.")
    spl: str = Field(default="official", description="SPL's ideal length: `official` or `duet`.")
    out: str = Field(default="", description="The folder for the results. Give it again to resume.")


class BridgeSettings(Settings):
    job: JobSettings = JobSettings()
    ros: RosSettings = RosSettings()


def main() -> int:
    rclpy.init()
    try:
        print(_run(Node("sim_bridge", automatically_declare_parameters_from_overrides=True)), flush=True)
    except (VlnError, OSError) as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return REFUSED
    except (KeyboardInterrupt, ExternalShutdownException):
        pass  # Every finished episode is in the journal.
    finally:
        rclpy.try_shutdown()
    return 0


def _run(node: Node) -> str:
    def wait(condition: Callable[[], object]) -> None:
        while not condition():
            rclpy.spin_once(node, timeout_sec=0.1)

    given = declare_settings(node, "sim_bridge", BridgeSettings())
    flags = {name: value for name, value in given.job if value} | {"language": [given.job.language]}
    job = validated(Job, flags, "parameter job")
    settings = Settings(**{name: getattr(given, name) for name in Settings.model_fields})
    bridge = partial(Bridge, node, given.ros, wait)
    return evaluate(job, settings, lambda *chosen: nullcontext(bridge(*chosen)))
