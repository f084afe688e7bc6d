"""`vln clauses`: how well the clauses, and a checkpoint's active one, agree with Fine-Grained R2R."""

import argparse
import json
import sys
from pathlib import Path

from sim_bridge.benchmarks.checkpoints import fitted
from sim_bridge.benchmarks.datasets.episodes import Benchmark
from sim_bridge.benchmarks.datasets.fine_grained import Alignment, read_alignments
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.job import Job
from sim_bridge.benchmarks.sources import check_sources
from sim_bridge.matterport.records import some_of
from sim_bridge.settings import Settings
from vln_ros.bench.experiments.clauses import MEANINGS, score_progress, score_rules
from vln_ros.cli.common.options import add_settings_flags, read_settings
from vln_ros.core.errors import VlnError
from vln_ros.stages import load_language

_OUT = Path("out/clauses")  # Only for a long list of missing features.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--annotations", type=Path, required=True, metavar="F", help="such as FGR2R_val_seen.json")
    parser.add_argument("--connectivity", type=Path, required=True, metavar="DIR", help="the navigation graphs")
    parser.add_argument("--features", type=Path, metavar="F", help="the view features that --checkpoint reads")
    parser.add_argument("--json", action="store_true", help="print one object")
    add_settings_flags(parser)


def run(args: argparse.Namespace) -> None:
    settings = read_settings(args, {"learned.task": Benchmark.R2R.value})
    if bool(settings.checkpoint) != bool(args.features):
        raise VlnError("give --checkpoint and --features together, or neither to score only the rules")
    files = {name: getattr(args, name) for name in ("annotations", "connectivity", "features")}
    job = Job(benchmark=Benchmark.R2R, out=_OUT, agent="learned", **files)
    split = job.read_split()
    alignments = list(read_alignments(job.annotations, split))
    if unsound := [each.episode.id for each in alignments if not each.is_sound]:
        print(f"left out, as their chunk_view does not fit the clauses and path: {some_of(unsound)}", file=sys.stderr)
    if not (alignments := [each for each in alignments if each.is_sound]):
        raise VlnError(f"{job.annotations}: aligns no instruction")
    progress = _score_checkpoint(alignments, job, split, settings) if settings.checkpoint else {}
    figures = {key: round(value, 2) for key, value in (score_rules(alignments) | progress).items()}
    lines = (f"{value:8g} {MEANINGS[key]}" for key, value in figures.items())
    print(json.dumps(figures) if args.json else "\n".join(lines))


def _score_checkpoint(alignments: list[Alignment], job: Job, split: Split, settings: Settings) -> dict[str, float]:
    from sim_bridge.benchmarks.viewpoints.sensing import Sensing  # Here, so that the rules are scored without torch.

    settings = fitted(job, settings)
    if not settings.learned.use.cgip:
        raise VlnError(f"{settings.checkpoint}: has no CGIP, or it is switched off, so no clause is active")
    check_sources(job, split, settings)
    language = load_language(job.stage_settings(settings))
    return score_progress(alignments, split, Sensing.open(job, split, settings).observer, language)
