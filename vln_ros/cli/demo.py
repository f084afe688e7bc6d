"""`vln demo`: one instruction in the generated house, through the ROS graph."""

import argparse
from dataclasses import replace
from pathlib import Path

from sim_bridge.mesh.course import Course
from sim_bridge.mesh.map_use import MapUse
from sim_bridge.mesh.pace import Pace
from vln_ros.cli.common.checks import warn_of_slow_rendering
from vln_ros.cli.common.driving import follow
from vln_ros.cli.common.options import add_settings_flags, read_settings
from vln_ros.core.instruction import check_instruction


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="?", help="what to tell the robot (default: a route through the house)")
    parser.add_argument("--out", type=Path, default=Path("out/demo"), metavar="DIR", help="default: %(default)s")
    add_settings_flags(parser)


def run(args: argparse.Namespace) -> None:
    settings = read_settings(args)
    if args.instruction is not None:
        check_instruction(args.instruction)
    course = Course.generated(1, settings)
    if args.instruction is not None:
        own = replace(course.episodes[0], episode_id="demo", instruction=args.instruction)
        course = replace(course, episodes=[own])
    warn_of_slow_rendering(settings)
    follow(course, settings, args.out, MapUse(), ros=Pace.LOCKSTEP)
