"""`vln bench memory`: what the three nodes hold, with a full map and every model loaded."""

import argparse

from vln_ros.cli.common.options import add_settings_flags, read_settings
from vln_ros.cli.common.terminal import show
from vln_ros.nodes.runtime.availability import require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings_flags(parser)


def run(args: argparse.Namespace) -> None:
    settings = read_settings(args)
    require_ros()
    from vln_ros.bench.experiments.memory import measure_memory

    measure_memory(settings, show)
