"""`vln features`: each viewpoint's view features, objects, value map and uncertainty panorama, as HDF5 files."""

import argparse
from pathlib import Path

from sim_bridge.benchmarks.datasets.boxes import read_boxes
from sim_bridge.benchmarks.sources import check_skyboxes
from sim_bridge.features.store import FeatureStore
from sim_bridge.matterport.graph import Connectivity
from sim_bridge.matterport.missing import refuse_missing
from sim_bridge.settings import Settings
from sim_bridge.shards import Shard
from vln_ros.cli.common.options import add_settings_flags, read_settings
from vln_ros.core.errors import VlnError

_MAP_SETTINGS = ("seed", "models.", "map.", "perception.", "benchmark.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--connectivity", type=Path, required=True, metavar="DIR", help="the navigation graphs")
    parser.add_argument("--scans", type=Path, required=True, metavar="DIR", help="the skyboxes")
    parser.add_argument("--only", nargs="+", metavar="SCAN", help="these scans, not all that have a graph")
    parser.add_argument("--bboxes", type=Path, metavar="PATH", help="REVERIE's boxes: also embed its objects")
    parser.add_argument("--classifier", metavar="MODEL", help="short for --set benchmark.classifier=MODEL")
    parser.add_argument("--no-maps", dest="maps", action="store_false", help="leave out the maps, and need no depth")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="give it again to resume or add scans")
    add_settings_flags(parser)


def run(args: argparse.Namespace) -> None:
    settings, shard, graphs = read_settings(args), Shard.from_environment(), Connectivity(args.connectivity)
    if args.classifier:
        settings = settings.changed({"benchmark.classifier": args.classifier})
    if settings.benchmark.survey_features and not args.maps:
        raise VlnError("benchmark.survey_features come from making the maps, so leave out --no-maps")
    scans, listing = sorted(set(args.only or graphs.scans())), args.out / "missing.txt"
    if not scans:
        raise VlnError(f"{args.connectivity}: holds no connectivity graphs")
    refuse_missing([graphs.path(scan) for scan in scans if scan not in graphs], listing)
    places = {f"{scan}_{viewpoint}": (scan, viewpoint) for scan in scans for viewpoint in graphs[scan].index}
    check_skyboxes(args.scans, places.values(), args.maps, listing)
    boxes = read_boxes(args.bboxes, scans) if args.bboxes else {}
    if args.bboxes:
        refuse_missing(sorted(set(scans) - {scan for scan, _ in boxes}), listing, f"{args.bboxes} has no boxes there")
    store = _store(args, settings)
    finished = store.finished()
    if left := [key for key in shard.share(list(places)) if key not in finished]:
        from sim_bridge.features.extractor import Extractor  # Here, so that bad input is refused before torch loads.

        settings = settings.changed({"device": shard.device(settings.device)})
        extractor = Extractor(graphs, args.scans, boxes, settings)
        for key in shard.progress(left, len(left), "viewpoint"):
            store.add(key, extractor.entries(*places[key], args.maps))
    if store.join(places):
        print(f"{args.out}: holds {len(places)} viewpoints, of which this process computed {len(left)}")
    else:
        print(f"process {shard.rank} has finished its share; the last to finish writes the files in {args.out}")


def _store(args: argparse.Namespace, settings: Settings) -> FeatureStore:
    names = ["views", "objects"] if args.bboxes else ["views"]
    encoders = dict.fromkeys(names, settings.benchmark.classifier or settings.models.encoder)
    if not args.maps:
        return FeatureStore(args.out, encoders, {})
    encoders |= dict.fromkeys(["value_maps", "uncertainty"], settings.models.encoder)
    shaping = {k: v for k, v in settings.flat().items() if k.startswith(_MAP_SETTINGS) and not k.endswith("device")}
    return FeatureStore(args.out, encoders, shaping)
