"""`vln bench following`: success and SPL under each of several conditions."""

import argparse
from itertools import product
from pathlib import Path

from sim_bridge.buildings.building import DEVELOPMENT_SEEDS, HELD_BACK_SEEDS, Design
from sim_bridge.buildings.files import MAX_EPISODES
from sim_bridge.buildings.plan import SIZES
from sim_bridge.buildings.programmes import PROGRAMMES
from sim_bridge.settings import Settings
from vln_ros.bench.experiments.buildings import CONDITIONS, Survey
from vln_ros.bench.experiments.following import ARMS, result_folder, run_arm, summary
from vln_ros.bench.experiments.results import ResultFolder
from vln_ros.cli.common.options import add_settings_flags, read_settings
from vln_ros.cli.common.terminal import show
from vln_ros.core.errors import VlnError

_COUNT, _HELD_BACK_A_KIND = 10, 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    files = "the folder of house.glb, episodes.json and absent.json; the arm `generated` needs none"
    parser.add_argument("building", type=Path, nargs="?", help=files)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for each episode's result")
    parser.add_argument("--arms", nargs="*", choices=ARMS, help="default: all; none, to print what is there")
    group = parser.add_argument_group("generated buildings (with any of these, the default arm is `full`)")
    group.add_argument("--kinds", nargs="+", choices=PROGRAMMES, help="default: all")
    group.add_argument("--sizes", nargs="+", choices=SIZES, help="default: all")
    seeds = group.add_mutually_exclusive_group()
    seeds.add_argument("--seeds", nargs="+", type=int, metavar="SEED", help=f"default: {DEVELOPMENT_SEEDS[0]}")
    held_back = " ".join(map(str, HELD_BACK_SEEDS[:_HELD_BACK_A_KIND]))
    seeds.add_argument("--held-back", action="store_true", help=f"--seeds {held_back}, which are never tuned on")
    group.add_argument("--count", type=int, metavar="N", help=f"episodes in each building (default {_COUNT})")
    add_settings_flags(parser)


def run(args: argparse.Namespace) -> None:
    settings = read_settings(args)
    if args.kinds or args.sizes or args.seeds or args.held_back or args.count is not None:
        _in_generated_buildings(args, settings)
        return
    building = args.building or Path()
    out = _open(args, settings, building)
    for name in ARMS if args.arms is None else args.arms:
        for line in run_arm(name, building, settings, out):
            show(line)
    for name in ARMS:
        show(summary(name, args.out))


def _in_generated_buildings(args: argparse.Namespace, settings: Settings) -> None:
    arms, count = ["full"] if args.arms is None else args.arms, _COUNT if args.count is None else args.count
    if args.building:
        raise VlnError(f"{args.building}: give a building's folder or choose generated buildings, not both")
    if unfit := [name for name in arms if name not in CONDITIONS]:
        raise VlnError(f"the arm {unfit[0]} does not run in generated buildings; choose from {', '.join(CONDITIONS)}")
    if not 1 <= count <= MAX_EPISODES:
        raise VlnError(f"--count {count}: expected 1 to {MAX_EPISODES}")
    seeds = args.seeds or (HELD_BACK_SEEDS[:_HELD_BACK_A_KIND] if args.held_back else DEVELOPMENT_SEEDS[:1])
    chosen = product(seeds, args.sizes or SIZES, args.kinds or PROGRAMMES)
    designs = list(dict.fromkeys(Design(kind, size, seed) for seed, size, kind in chosen))
    if len({design.is_held_back for design in designs}) > 1:
        raise VlnError("--seeds: development and held-back seeds are not reported together; run them apart")
    survey = Survey(designs, count, _open(args, settings, None))
    for name in arms:
        for line in survey.run(name, settings):
            show(line)
    for line in survey.report():
        show(line)


def _open(args: argparse.Namespace, settings: Settings, building: Path | None) -> ResultFolder:
    """Results of another origin may be printed, and not added to."""
    out = result_folder(args.out, settings, building)
    if args.arms != []:
        out.check()
    elif mismatch := out.mismatch():
        show(mismatch)
    return out
