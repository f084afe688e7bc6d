"""The agent in a building and in generated houses, under each of several conditions.

Each episode's result is kept in the output folder, so a run resumes, and several processes can share one folder.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from filelock import FileLock, Timeout

from sim_bridge.benchmarks.scoring.scores import Scores
from sim_bridge.mesh.course import Course
from sim_bridge.mesh.drive import drive
from sim_bridge.mesh.episodes import Episode, Goal, read_episodes
from sim_bridge.mesh.judge import Judge
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.settings import Settings
from vln_ros.agent import Agent
from vln_ros.core.errors import VlnError
from vln_ros.core.files import replacing
from vln_ros.language.parsing.rules import read_plan

Result = dict[str, Any]

_FAULTS = {
    "sim.faults": {
        "colour_noise": 0.1, "depth_noise_m": 0.005, "depth_holes": 0.15, "glass": 0.05, "mirrors": 0.05,
        "drift_m": 0.01, "drift_deg": 0.3,
    }
}  # fmt: skip
_CERTAIN_MAP = {"map.estimate_uncertainty": False, "language.uncertainty_weight": 0.0, "policy.uncertainty_weight": 0.0}
_CERTAIN = _CERTAIN_MAP | {"perception.estimate_depth_noise": False}
_LOW_CAMERA = {"sim": {"camera_height_m": 0.3, "camera_fov_deg": 69.0, "image_width_px": 320, "image_height_px": 179}}
_SEEDS, _EPISODES_A_HOUSE = range(500, 510), 5


@dataclass(frozen=True)
class Arm:
    """`against` names the arm that this one is compared with."""

    changes: dict[str, Any] = field(default_factory=dict)
    against: str = ""


ARMS = {
    "full": Arm(),
    "last_landmark": Arm(against="full"),
    "low_camera": Arm(_LOW_CAMERA, "full"),
    "colour_noise": Arm({"sim.faults.colour_noise": 0.3}, "full"),
    "certain_map": Arm(_CERTAIN_MAP, "full"),
    "faults": Arm(_FAULTS, "full"),
    "faults_no_uncertainty": Arm(_FAULTS | _CERTAIN, "faults"),
    "faults_certain_map": Arm(_FAULTS | _CERTAIN_MAP, "faults"),
    "second_trip": Arm(against="full"),
    "absent": Arm(),
    "generated": Arm(),
}


def run_arm(name: str, building: Path, base: Settings, out: Path) -> Iterator[str]:
    """Drive the episodes that have no result yet, and yield a line on each."""
    settings = base.changed(ARMS[name].changes)
    agent = cache(partial(Agent.from_settings, settings))
    for prefix, course in _courses(name, building, settings):
        trials = Trials(agent, course, settings)
        for episode in course.episodes:
            path = out / name / f"{prefix}{quote(episode.episode_id, safe='')}.json"
            if result := once(path, partial(trials.run, episode, twice=name == "second_trip")):
                yield f"{name} {path.stem} {result['verdict']}"


def once(path: Path, trial: Callable[[], Result]) -> Result | None:
    """Run a trial and keep its result, unless that is there already or another process is at it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0):
        if not path.exists():
            result = trial()
            with replacing(path) as partial_path:
                partial_path.write_text(json.dumps(result))
            return result
    return None


def _courses(name: str, building: Path, settings: Settings) -> Iterator[tuple[str, Course]]:
    """Each with what tells its episodes' results from the others'."""
    if name == "generated":
        for seed in _SEEDS:
            yield f"{seed}-", Course.generated(_EPISODES_A_HOUSE, settings.changed({"seed": seed}))
        return
    path = building / ("absent.json" if name == "absent" else "episodes.json")
    episodes, goals = read_episodes(path)
    if name == "absent":
        goals = {each.episode_id: Goal(np.zeros((0, 2))) for each in episodes}
    elif name == "second_trip":
        episodes = [each for each in episodes if each.episode_id.startswith("object")]
    elif name == "last_landmark":
        episodes = list(map(_last_landmark_only, episodes))
    if unknown := [each.episode_id for each in episodes if each.episode_id not in goals]:
        raise VlnError(f"{path}: episode {unknown[0]} has no `goals`")
    yield "", Course.given(building / "house.glb", episodes, settings, goals)


def _last_landmark_only(episode: Episode) -> Episode:
    named = [each.landmark.phrase for each in read_plan(episode.instruction).subgoals if each.landmark]
    return replace(episode, instruction=f"Go to the {named[-1]}.") if named else episode


class Trials:
    """Episodes of one course. The robot and the judge are made when first needed, which is slow in a large building."""

    def __init__(self, agent: Callable[[], Agent], course: Course, settings: Settings) -> None:
        self._agent, self._course, self._settings = agent, course, settings

    def run(self, episode: Episode, twice: bool = False) -> Result:
        judge = partial(self._judge.verdict, self._course.goals[episode.episode_id])
        trip = partial(drive, self._agent(), self._robot, episode, on_step=lambda _: None)
        found_before = twice and judge(trip(keep_map=False)).success
        started_s = time.perf_counter()
        record = trip(keep_map=twice)
        seconds, verdict, stop = time.perf_counter() - started_s, judge(record), record.stop
        if verdict.success is None:
            raise VlnError(f"episode {episode.episode_id}: {verdict.text}")
        result = {"verdict": verdict.text, "SR": 100.0 * verdict.success, "confidence": float(stop.confidence)}
        result |= {"ending": stop.outcome.name.lower(), "message": stop.message, "wrong arrival": verdict.wrong_arrival}
        result |= {"seconds": seconds, "found before": found_before}
        return result if verdict.spl is None else result | {"SPL": 100 * verdict.spl}

    @cached_property
    def _robot(self) -> SimulatedRobot:
        return SimulatedRobot(self._course.scene, self._settings.robot, self._settings.sim)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._robot.floor, self._settings.robot.radius_m)


def summary(name: str, out: Path) -> str:
    """Of all the results that the folder holds for an arm."""
    ours, theirs = (
        {path.stem: json.loads(path.read_text()) for path in sorted((out / arm).glob("*.json"))} if arm else {}
        for arm in (name, ARMS[name].against)
    )
    return summary_of(name, ours, theirs)


def summary_of(name: str, ours: Mapping[str, Result], theirs: Mapping[str, Result]) -> str:
    """An arm's means, with 95% bootstrap intervals over episodes. Gains over the other arm's results are paired."""
    if not ours:
        return f"{name}: not run"
    metrics = tuple(metric for metric in ("SR", "SPL") if all(metric in each for each in ours.values()))

    def scores(results: Mapping[str, Result], keys: list[str]) -> Scores:
        return Scores(metrics, np.array([[results[key][m] for m in metrics] for key in keys]), np.arange(len(keys)))

    def worded(found: Scores) -> str:
        means, spans = found.means(), found.intervals()
        return ", ".join(f"{m} {means[m]:.1f} ({spans[m][0]:.0f} to {spans[m][1]:.0f})" for m in metrics)

    median_s = np.median([each["seconds"] for each in ours.values()])
    text = f"{name}: {len(ours)} episodes, {worded(scores(ours, list(ours)))}, median {median_s:.1f} s"
    if shared := [key for key in ours if key in theirs]:
        text += f"; less {ARMS[name].against}: {worded(scores(ours, shared) - scores(theirs, shared))}"
    if found := [key for key in ours if ours[key]["found before"]]:
        text += f"; the {len(found)} found on the first trip: {worded(scores(ours, found))}"
    return text
