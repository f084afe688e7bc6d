"""`vln train`: pretrain and fine-tune the learned policy by a recipe."""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path
from statistics import mean, stdev

from vln_ros.cli.common.options import assignments
from vln_ros.core.errors import VlnError
from vln_ros.core.files import replacing
from vln_ros.training.recipe import Recipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", type=Path, metavar="CONFIG", help="a YAML file, such as those in config/train")
    parser.add_argument("--out", type=Path, metavar="DIR", help="give it again to resume (default out/train/NAME)")
    parser.add_argument("--seeds", type=int, nargs="+", metavar="N", help="one run for each, and their mean")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change the recipe")


def run(args: argparse.Namespace) -> None:
    recipe = Recipe().changed_by_file(args.recipe).changed(assignments(args.set)).completed()
    recipe.check()
    out = args.out or Path("out/train") / args.recipe.stem
    if args.seeds and len(set(args.seeds)) < max(len(args.seeds), 2):
        raise VlnError("--seeds takes two or more different seeds; for one, give --set seed=N")
    runs = {out / f"seed{seed}": recipe.changed({"seed": seed}) for seed in args.seeds or ()} or {out: recipe}

    from vln_ros.training.trainer import Trainer, accelerator_for  # Here, so that a bad recipe is refused at once.

    accelerator = accelerator_for(recipe)
    means = {each.seed: Trainer(each, folder, accelerator).run().means() for folder, each in runs.items()}
    if accelerator.is_main_process and args.seeds:
        _summarise(means, out / "seeds.json")
    if accelerator.is_main_process and recipe.aim:
        print(f"the recipe aims at {recipe.aim}")
    accelerator.end_training()


def _summarise(by_seed: Mapping[int, Mapping[str, float]], path: Path) -> None:
    columns = {name: [run[name] for run in by_seed.values()] for name in next(iter(by_seed.values()))}
    summary = {name: {"mean": mean(column), "deviation": stdev(column)} for name, column in columns.items()}
    with replacing(path) as partial:
        partial.write_text(json.dumps({**summary, "seeds": by_seed}, indent=2) + "\n")
    print(f"over {len(by_seed)} seeds, with the standard deviation:")
    for name, figures in summary.items():
        print(f"{name.upper():<10}{figures['mean']:7.2f} ± {figures['deviation']:.2f}")
    print(f"wrote {path}")
