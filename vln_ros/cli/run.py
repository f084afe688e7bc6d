"""`vln run`: episodes in a mesh scene, to trajectories, scores and a report."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

from sim_bridge.mesh.course import Course
from sim_bridge.mesh.episodes import Episode, read_episodes
from sim_bridge.mesh.map_use import MapUse
from sim_bridge.mesh.pace import Pace
from sim_bridge.settings import Settings
from vln_ros.cli.common.driving import follow
from vln_ros.cli.common.options import add_settings_flags, read_settings
from vln_ros.cli.common.outputs import make_way_for_map
from vln_ros.cli.common.terminal import show
from vln_ros.core.errors import VlnError
from vln_ros.perception.storage.map_file import load_map

_MAX_GENERATED, _MAX_JOBS = 1000, 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scene", type=Path, metavar="MESH", help="a glTF or OBJ file (default: a generated house)")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--episodes", type=Path, metavar="JSON", help="a list of {episode_id, instruction, start, goals}"
    )
    source.add_argument("--count", type=int, default=1, metavar="N", help="make up N episodes in the generated house")
    parser.add_argument("--only", nargs="+", action="extend", metavar="ID", help="run only these episodes")
    parser.add_argument("--map", type=Path, metavar="MAP.ply", help="start each episode from this map; it is only read")
    parser.add_argument("--save-map", type=Path, metavar="MAP.ply", help="write the last episode's map")
    parser.add_argument("--keep-map", action="store_true", help="let each episode start with the map of those before")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="drive N episodes at a time, in processes")
    parser.add_argument("--ros", action="store_true", help="run the four nodes as processes over DDS")
    parser.add_argument("--real-time", action="store_true", help="with the nodes, in a world that does not wait")
    parser.add_argument("--nav2", action="store_true", help="in real time, driven by the Nav2 that is installed")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for trajectories, scores and the report"
    )
    add_settings_flags(parser)


def run(args: argparse.Namespace) -> None:
    settings = read_settings(args)
    if not 1 <= args.jobs <= _MAX_JOBS:
        raise VlnError(f"--jobs {args.jobs}: expected 1 to {_MAX_JOBS}")
    if args.jobs > 1 and args.keep_map:
        raise VlnError("--jobs cannot go with --keep-map, where each episode waits for the map of the one before")
    pace = Pace.NAV2 if args.nav2 else Pace.REAL_TIME if args.real_time else Pace.LOCKSTEP if args.ros else None
    if args.episodes:
        episodes, goals = read_episodes(args.episodes)
        course = Course.given(args.scene, _chosen(episodes, args.only), settings, goals)
    elif args.scene:
        Course.given(args.scene, [], settings)  # A broken scene is the more useful thing to hear of.
        raise VlnError(f"{args.scene}: a scene needs --episodes, to say where to start and what to do")
    elif 1 <= args.count <= _MAX_GENERATED:
        course = Course.generated(args.count, settings)
        course = replace(course, episodes=_chosen(course.episodes, args.only))
    else:
        raise VlnError(f"--count {args.count}: expected 1 to {_MAX_GENERATED}")
    follow(course, settings, args.out, _map_use(args, settings), ros=pace, jobs=args.jobs)


def _map_use(args: argparse.Namespace, settings: Settings) -> MapUse:
    if args.map:
        saved = load_map(args.map)
        try:
            saved.check_fits(settings.models.encoder, settings.map.max_gaussians)
        except VlnError as error:
            raise VlnError(f"{args.map}: {error}") from None
    if args.save_map:
        if args.map and args.save_map.exists() and args.save_map.samefile(args.map):
            raise VlnError(f"--save-map {args.save_map}: that is the file of --map, which is never written to")
        make_way_for_map("--save-map", args.save_map)
    return MapUse(args.map, args.keep_map, args.save_map, partial(_show_misfit, args.map))


def _show_misfit(path: Path, reason: str) -> None:
    show(f"{path} was set aside for a fresh map: {reason}")


def _chosen(episodes: list[Episode], only: list[str] | None) -> list[Episode]:
    if only is None:
        return episodes
    known = [each.episode_id for each in episodes]
    if unknown := [name for name in only if name not in known]:
        raise VlnError(f"--only: there is no episode {unknown[0]!r}; the ids begin {', '.join(known[:3])}")
    return [each for each in episodes if each.episode_id in only]
