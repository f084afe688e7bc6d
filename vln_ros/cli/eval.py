"""`vln eval`: an agent over a benchmark's split, to a leaderboard file and its scores."""

import argparse
from pathlib import Path

from sim_bridge.benchmarks.agents import in_process, through_ros
from sim_bridge.benchmarks.evaluation import evaluate
from sim_bridge.benchmarks.job import Job
from sim_bridge.matterport.records import validated
from vln_ros.cli.common.options import add_settings_flags, read_settings
from vln_ros.cli.common.scoring import add_split_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_split_flags(parser)
    parser.add_argument("--scans", type=Path, metavar="DIR", help="see through the skyboxes in this folder")
    parser.add_argument("--features", type=Path, metavar="F", help="or through this HDF5 file of view features")
    parser.add_argument("--object-features", type=Path, metavar="F", help="the objects to choose from, as HDF5")
    agents = "shortest", "random", "grounded", "learned"
    parser.add_argument("--agent", choices=agents, help="by default learned with --checkpoint, and otherwise grounded")
    parser.add_argument("--only", nargs="+", metavar="ID", help="these instructions")
    parser.add_argument("--limit", type=int, metavar="N", help="this many instructions, spread over the split")
    parser.add_argument("--ros", action="store_true", help="run the stages as nodes, over DDS")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="give it again to resume")
    add_settings_flags(parser)


def run(args: argparse.Namespace) -> None:
    job = validated(Job, vars(args), "")
    settings = read_settings(args, {"learned.task": job.benchmark.value})
    print(evaluate(job, settings, through_ros if args.ros else in_process))
