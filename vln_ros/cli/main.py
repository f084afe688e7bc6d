"""The entry point. Each command is a module with `add_arguments(parser)` and `run(args)`, imported when asked for."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from vln_ros.core.errors import VlnError

_COMMANDS = {
    "demo": "follow an instruction in the built-in house, through the ROS graph",
    "run": "follow instructions in a mesh scene, score them, and write a report",
    "generate": "write an office, ward, shop, store or home, with episodes, for `vln run`",
    "say": "give a running robot an instruction",
    "plan": "show how an instruction is read, with no robot and no image model",
    "doctor": "check the install and a live robot, and say how to mend what is wrong",
    "fetch": "download the models and compile the kernels, for use offline",
    "map": "build a Gaussian map from a TUM-layout folder or a ROS bag",
    "render": "render a map and its uncertainties at the poses of a recording",
    "query": "find something in a map, by name",
    "places": "list, add and forget a map's named places",
    "bench": "measure time per stage and peak memory",
    "bench following": "measure success and SPL under faults, other cameras and ablations",
    "bench queries": "measure how well a map of a building answers queries",
    "bench furniture": "measure which generated furniture the image model knows by sight",
    "bench lifelong": "measure success, memory and speed over many instructions in a house that changes",
    "bench memory": "measure the three nodes' memory with a full map and every model loaded",
    "bench soak": "measure the perception node under a flood of frames",
    "score": "score predictions on R2R, REVERIE, RxR or SOON",
    "export": "write generated houses as a dataset in Matterport3D's layout",
    "prepare": "make Matterport3D's depth skyboxes from its depth images",
    "eval": "run an agent on R2R, REVERIE, RxR or SOON, and score it",
    "features": "compute view features and value maps for each viewpoint of a dataset",
    "clauses": "score the clauses, and a checkpoint's active one, against Fine-Grained R2R",
    "train": "pretrain and fine-tune the learned policy",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return the exit status, which is 0 unless it raises or returns another."""
    words = list(sys.argv[1:] if argv is None else argv)
    if " ".join(words[:2]) in _COMMANDS:
        words[:2] = [" ".join(words[:2])]
    parser = _Parser(prog="vln", description="Vision-and-language navigation for ROS 2.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if words[:1] == [name]:
            module = import_module(f"vln_ros.cli.{name.replace(' ', '.')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    if isinstance(sys.stdout, TextIOWrapper):  # A name such as "café" is no reason to fail in an ASCII locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return args.run(args) or 0
    except (VlnError, OSError) as error:
        print(f"vln {args.command}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"vln {args.command}: interrupted", file=sys.stderr)
        return 130
