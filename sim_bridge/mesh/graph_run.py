"""Episodes in a mesh world through the four nodes, as processes over DDS. The records are those of `drive_all`."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sim_bridge.mesh.episodes import Episode
from sim_bridge.mesh.map_use import MapUse
from sim_bridge.mesh.pace import Pace
from sim_bridge.settings import Settings
from vln_ros.core.record import EpisodeRecord, StepRecord
from vln_ros.nodes.runtime.availability import require_ros
from vln_ros.perception.storage.map_file import load_map, save_map

_NO_LIMIT = 1e9  # As in lockstep, only the policy's own budgets end a search.


def run_through_ros(
    scene_path: Path | None,
    episodes: Iterable[Episode],
    settings: Settings,
    maps: MapUse,
    on_step: Callable[[StepRecord], None],
    pace: Pace,
) -> Iterator[EpisodeRecord]:
    """The nodes end when the iterator does, or is closed. A node's failure raises `VlnError`."""
    require_ros()
    from sim_bridge.mesh.graph_driver import GraphDriver
    from sim_bridge.mesh.real_nav2 import await_nav2, start_nav2
    from vln_ros.nodes.runtime.private_graph import STAGE_MODULES, PrivateGraph, lockstep_parameters, stage_parameters

    # The node reaches no file outside its folder of maps.
    with TemporaryDirectory() as folder, PrivateGraph() as graph:
        driver = GraphDriver(graph, pace)
        if pace is Pace.LOCKSTEP:
            parameters = lockstep_parameters(settings, maps_folder=folder)
        else:
            limits = {"max_episode_s": _NO_LIMIT, "max_episode_m": _NO_LIMIT}
            parameters = stage_parameters(settings, maps_folder=folder, autosave=False, **limits)
        if pace is Pace.NAV2:
            start_nav2(graph, settings, Path(folder))
        start = Path(shutil.copyfile(maps.start, Path(folder, "start.ply"))).stem if maps.start else ""
        for name, module in STAGE_MODULES.items():
            graph.start(name, module, parameters)
        world = {"scene": str(scene_path or ""), "start.automatic": False}
        world |= {"real_time": pace is not Pace.LOCKSTEP, "nav2": pace is Pace.NAV2}
        graph.start("sim_bridge", "sim_bridge.mesh.node", parameters | settings.flat() | world)
        for number, episode in enumerate(episodes):
            if pace is not Pace.LOCKSTEP:  # Its camera streams, and a fresh map must get no view of the last place.
                driver.place(episode)
            if pace is Pace.NAV2 and not number:
                await_nav2(graph)
            if maps.starts_over(number):
                driver.start_over(start)
            map_id = driver.map_id
            record = driver.drive(episode, on_step)
            if driver.map_id != map_id:
                maps.on_misfit("the map does not fit what the camera sees")
            yield record
        if maps.save_to:
            driver.save_map("end")
            save_map(maps.save_to, load_map(Path(folder, "end.ply")))
