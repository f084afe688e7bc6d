"""`vln generate`: a building and its episodes, as files for `vln run`."""

import argparse
import shlex
from pathlib import Path

from sim_bridge.buildings.building import HELD_BACK_SEEDS, Design, generate_building
from sim_bridge.buildings.files import CONTENTS, EPISODES, MAX_EPISODES, SCENE, write_building
from sim_bridge.buildings.plan import SIZES
from sim_bridge.buildings.programmes import PROGRAMMES
from vln_ros.core.errors import VlnError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=PROGRAMMES, help="a store is a warehouse")
    parser.add_argument("--size", choices=SIZES, default="small", help="about 24, 39 or 58 m long (default small)")
    parser.add_argument("--seed", type=int, default=0, help=f"from {HELD_BACK_SEEDS[0]} they are held back (default 0)")
    parser.add_argument("--count", type=int, default=20, metavar="N", help="how many episodes (default 20)")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help=f"for {SCENE}, {EPISODES} and {CONTENTS}"
    )


def run(args: argparse.Namespace) -> None:
    design, out = Design(args.kind, args.size, args.seed), args.out
    if not 1 <= args.count <= MAX_EPISODES:
        raise VlnError(f"--count {args.count}: expected 1 to {MAX_EPISODES}")
    if taken := [name for name in (SCENE, EPISODES, CONTENTS) if (out / name).exists()]:
        raise VlnError(f"{out}: it already has {taken[0]}; remove that, or give another --out")
    building = generate_building(design)
    write_building(building, args.count, out)
    x_m, y_m = building.plan.box[1]
    print(f"{design.name}: {x_m:.0f} m by {y_m:.0f} m, {len(building.things)} things, {args.count} episodes")
    paths = "--scene", out / SCENE, "--episodes", out / EPISODES, "--out", out / "run"
    print(f"to drive them: vln run {shlex.join(map(str, paths))}")
