"""Many instructions on one map of a generated house, while things move, with a restart half-way.

The map and the results are kept in the output folder after each instruction, so a run resumes.
"""

import gc
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
from pydantic import BaseModel, ValidationError

from sim_bridge.code_version import code_version
from sim_bridge.house import generate_house
from sim_bridge.house.rearranging import Errand, errands
from sim_bridge.mesh.drive import drive
from sim_bridge.mesh.judge import Judge, Verdict
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.settings import Settings
from vln_ros.agent import Agent
from vln_ros.bench.measure import Stopwatch, resident_mb
from vln_ros.core.errors import VlnError
from vln_ros.core.files import replacing
from vln_ros.perception.storage.map_file import load_map, save_map

QUARTERS = 4


@dataclass(frozen=True)
class Result:
    """Of one instruction. The sizes are as it ends.

    Attributes:
        end: Where the robot stopped, as x and y.
        at_what_has_gone: Whether it wrongly arrived where its target used to stand.
        is_restart: Whether a new agent took the map from its file for it.
        misfit: Why the map was set aside during it; empty if it was not.
        step_s: The agent's time for a step, with the mapping of its frames.
    """

    kind: str
    instruction: str
    verdict: Verdict
    end: list[float]
    confidence: float
    at_what_has_gone: bool
    is_restart: bool
    misfit: str
    step_s: float
    memory_mb: float
    map_mb: float
    gaussians: int


class _Journal(BaseModel):
    """`run` stands for the code, the settings and the number of instructions."""

    run: str
    results: list[Result] = []


def run(count: int, settings: Settings, out: Path, show: Callable[[str], None]) -> list[Result]:
    """Give the instructions that have no result yet, and show a line on each."""
    origin = ascii((code_version(), count, settings))
    journal = _open(out / "results.json", hashlib.sha256(origin.encode()).hexdigest())
    house, done = generate_house(settings.seed), len(journal.results)
    robot, agent = SimulatedRobot(house.scene(), settings.robot, settings.sim), None
    for number, errand in islice(enumerate(errands(house, settings.seed)), done, count):
        if agent is None or number == count // 2:
            agent = None
            gc.collect()  # So that two agents are never held at once.
            agent = Agent.from_settings(settings)
            if number:
                agent.restore(load_map(_map_after(number, out)))
        out.mkdir(parents=True, exist_ok=True)
        result = _trial(agent, robot, errand, _map_after(number + 1, out), number > 0 and number in (done, count // 2))
        journal.results.append(result)
        with replacing(out / "results.json") as partial:
            partial.write_text(journal.model_dump_json(indent=1), encoding="utf-8")
        _map_after(number, out).unlink(missing_ok=True)  # Only now, so that there is always a map to resume from.
        show(f"{number + 1} of {count}, {result.kind}: {result.instruction} {result.verdict.text}")
    return journal.results


def _open(path: Path, run: str) -> _Journal:
    if not path.exists():
        return _Journal(run=run)
    try:
        journal = _Journal.model_validate_json(path.read_bytes())
    except ValidationError:
        raise VlnError(f"{path} is damaged, or is not this benchmark's; give another --out") from None
    if journal.run != run:
        raise VlnError(f"{path} is of a run with other settings, code or --count; give those, or another --out")
    return journal


def _map_after(count: int, out: Path) -> Path:
    return out / f"map-after-{count}.ply"


def _trial(agent: Agent, robot: SimulatedRobot, errand: Errand, map_path: Path, is_restart: bool) -> Result:
    episode, watch, misfit = errand.episode, Stopwatch(), agent.perception.misfit
    with watch.watching("mapping", agent, "see"), watch.watching("deciding", agent, "step"):
        record = drive(agent, robot, episode, True, lambda _: None)
    judge = Judge(robot.floor, robot.building.robot.radius_m)
    verdict = judge.verdict_after(episode.changes, robot.building, errand.goal, record)
    from_vacated_m = np.linalg.norm(errand.vacated - record.path[-1], axis=1).min(initial=np.inf)
    saved = agent.saved()
    save_map(map_path, saved, backups=0)
    return Result(
        errand.kind,
        episode.instruction,
        verdict,
        end=record.path[-1].round(2).tolist(),
        confidence=float(record.stop.confidence),
        at_what_has_gone=verdict.wrong_arrival and bool(from_vacated_m <= errand.goal.radius_m),
        is_restart=is_restart,
        misfit="" if agent.perception.misfit == misfit else agent.perception.misfit,
        step_s=watch.total_s / max(len(record.steps), 1),
        memory_mb=resident_mb(),
        map_mb=map_path.stat().st_size / 1e6,
        gaussians=len(saved.gaussians),
    )


_ROWS: dict[str, Callable[[Sequence[Result]], str]] = {
    "succeeded": lambda part: _successes(part),
    "wrong arrivals": lambda part: str(sum(each.verdict.wrong_arrival for each in part)),
    "  at a thing that has gone": lambda part: str(sum(each.at_what_has_gone for each in part)),
    "unsure": lambda part: str(sum(each.verdict.unsure for each in part)),
    "restarts": lambda part: str(sum(each.is_restart for each in part)),
    "maps set aside": lambda part: str(sum(bool(each.misfit) for each in part)),
    "memory, most (MB)": lambda part: f"{max(each.memory_mb for each in part):.0f}",
    "map file, at the end (MB)": lambda part: f"{part[-1].map_mb:.1f}",
    "Gaussians, at the end": lambda part: str(part[-1].gaussians),
    "a step, median (s)": lambda part: f"{median(each.step_s for each in part):.2f}",
}


def summary(results: Sequence[Result]) -> Iterator[str]:
    """A table with a column for each quarter, and the successes of each kind of instruction."""
    parts = [results[len(results) * k // QUARTERS : len(results) * (k + 1) // QUARTERS] for k in range(QUARTERS)]
    yield f"{'quarter':27}" + "".join(f"{k + 1:>10}" for k in range(QUARTERS))
    for name, figure in _ROWS.items():
        yield f"{name:27}" + "".join(f"{figure(part):>10}" for part in parts)
    for kind in sorted({each.kind for each in results}):
        yield f"{kind}: {_successes([each for each in results if each.kind == kind])} succeeded"


def _successes(results: Sequence[Result]) -> str:
    return f"{sum(bool(each.verdict.success) for each in results)} of {len(results)}"
