"""The three nodes' memory in the generated house, as their map fills and each of their models comes into use."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sim_bridge.mesh.course import Course
from sim_bridge.mesh.episodes import Episode
from sim_bridge.mesh.graph_driver import GraphDriver
from sim_bridge.settings import Settings
from vln_ros.bench.footprint import gpu_mb, mapped_mb, own_mb, peak_mb_during
from vln_ros.bench.tiling import tiled
from vln_ros.core.errors import VlnError
from vln_ros.nodes import topics
from vln_ros.nodes.runtime.private_graph import STAGE_MODULES, PrivateGraph, lockstep_parameters
from vln_ros.perception.storage.map_file import load_map, save_map
from vln_ros.srv import QueryMap

_STEPS = 2
_QUERY, _NEED = "sofa", "I need to sit down"
_ROW = "{:26}{:>11}{:>9}{:>7}{:>7}{:>7}{:>7}{:>9}"


def measure_memory(settings: Settings, show: Callable[[str], None]) -> None:
    """Show a line after each thing that the nodes do."""
    settings = settings.changed({"policy.max_steps": _STEPS})
    (episode,) = Course.generated(1, settings).episodes
    with TemporaryDirectory() as folder, PrivateGraph() as graph:
        driver, parameters = GraphDriver(graph), lockstep_parameters(settings, maps_folder=folder)
        pids = {name: graph.start(name, module, parameters) for name, module in STAGE_MODULES.items()}
        graph.start("sim_bridge", "sim_bridge.mesh.node", parameters | settings.flat() | {"start.automatic": False})

        def load_a_full_map() -> None:
            driver.save_map("small")
            _fill(Path(folder, "small.ply"), Path(folder, "full.ply"), settings.map.max_gaussians)
            driver.start_over("full")

        tasks: dict[str, Callable[[], object]] = {
            "starting": lambda: driver.start_over(""),
            "an instruction": lambda: _drive(driver, episode),
            f"loading {settings.map.max_gaussians:,} Gaussians": load_a_full_map,
            "a query": lambda: _query(graph),
        }
        if settings.language.needs_model:
            tasks["a stated need"] = lambda: _drive(driver, replace(episode, instruction=_NEED))
        tasks["another instruction"] = lambda: _drive(driver, episode)
        show(_ROW.format("MB, after", *pids, "files", "GPU", "all", "at most"))
        for name, task in tasks.items():
            peak_mb = peak_mb_during(task, pids.values())
            show(_ROW.format(name, *_cells(pids, peak_mb)))


def _drive(driver: GraphDriver, episode: Episode) -> None:
    record = driver.drive(episode, lambda _: None)
    if not record.steps:
        raise VlnError(f"{episode.instruction!r} was not followed: {record.stop.message}")


def _query(graph: PrivateGraph) -> None:
    answer = graph.call(graph.node.create_client(QueryMap, topics.QUERY_MAP), QueryMap.Request(text=_QUERY))
    if not answer.success:
        raise VlnError(answer.message)


def _fill(small: Path, full: Path, budget: int) -> None:
    saved = load_map(small)
    gaussians, regions = tiled(saved.gaussians, saved.regions, math.ceil(budget / len(saved.gaussians)))
    save_map(full, replace(saved, gaussians=gaussians[:budget], regions=regions))


def _cells(pids: Mapping[str, int], peak_mb: float) -> list[str]:
    heaps, files, gpu = [own_mb(pid) for pid in pids.values()], mapped_mb(pids.values()), gpu_mb(pids.values())
    held_mb = sum(heaps) + files
    totals = (each + (gpu or 0) for each in (held_mb, max(peak_mb, held_mb)))
    return ["-" if each is None else f"{each:,.0f}" for each in (*heaps, files, gpu, *totals)]
