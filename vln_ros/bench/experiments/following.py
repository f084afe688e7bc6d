"""The agent in a building and in generated houses, under each of several conditions.

Each episode's result is kept in the output folder, so a run resumes, and several processes can share one folder.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from sim_bridge.benchmarks.scoring.scores import Scores
from sim_bridge.mesh.course import Course
from sim_bridge.mesh.drive import drive
from sim_bridge.mesh.episodes import Episode, Goal, guess_entry, read_episodes
from sim_bridge.mesh.judge import Judge
from sim_bridge.mesh.planner import distances_along
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.settings import Settings
from vln_ros.agent import Agent
from vln_ros.bench.experiments.results import Result, ResultFolder
from vln_ros.core.errors import VlnError
from vln_ros.core.record import EpisodeRecord
from vln_ros.language.parsing.rules import read_plan

_FAULTS = {
    "sim.faults": {
        "colour_noise": 0.1, "depth_noise_m": 0.005, "depth_holes": 0.15, "glass": 0.05, "mirrors": 0.05,
        "drift_m": 0.01, "drift_deg": 0.3,
    }
}  # fmt: skip
_NO_CLOSE_UPS = {"language.close_ups": False}
_CERTAIN_MAP = {"map.estimate_uncertainty": False, "language.uncertainty_weight": 0.0, "policy.uncertainty_weight": 0.0}
_CERTAIN_MAP |= _NO_CLOSE_UPS
_CERTAIN = _CERTAIN_MAP | {"perception.estimate_depth_noise": False}
_LOW_CAMERA = {"sim": {"camera_height_m": 0.3, "camera_fov_deg": 69.0, "image_width_px": 320, "image_height_px": 179}}
_NO_CGIP, _NO_FGIP = {"language.cgip": False}, {"language.refinement_gate": 0.0}
_SCENE, _EPISODES, _ABSENT = "house.glb", "episodes.json", "absent.json"
_WRONG = "wrong arrival"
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
    "no_close_ups": Arm(_NO_CLOSE_UPS, "full"),
    "no_progress_prior": Arm({"language.progress_prior": False}, "full"),
    "no_cgip": Arm(_NO_CGIP, "full"),
    "no_fgip": Arm(_NO_FGIP, "full"),
    "no_cgip_fgip": Arm({**_NO_CGIP, **_NO_FGIP}, "full"),
    "faults": Arm(_FAULTS, "full"),
    "faults_no_uncertainty": Arm(_FAULTS | _CERTAIN, "faults"),
    "faults_certain_map": Arm(_FAULTS | _CERTAIN_MAP, "faults"),
    "second_trip": Arm(against="full"),
    "absent": Arm(),
    "generated": Arm(),
}


def result_folder(path: Path, base: Settings, building: Path | None) -> ResultFolder:
    """It may hold the results of a building that is given, and those of generated ones."""
    files = {name: building / name for name in (_SCENE, _EPISODES, _ABSENT)} if building else {}
    return ResultFolder(path, base, files, [f"{under}{arm}/*.json" for under in ("", "buildings/*/") for arm in ARMS])


def run_arm(name: str, building: Path, base: Settings, out: ResultFolder) -> Iterator[str]:
    """Drive the episodes that have no result yet, and yield a line on each."""
    settings = base.changed(ARMS[name].changes)
    agent = cache(partial(Agent.from_settings, settings))
    for prefix, course in _courses(name, building, settings):
        trials = Trials(agent, course, settings)
        for episode in course.episodes:
            path = out.path / name / f"{prefix}{quote(episode.episode_id, safe='')}.json"
            if result := out.once(path, partial(trials.run, episode, twice=name == "second_trip")):
                yield f"{name} {path.stem} {result['verdict']}"


def _courses(name: str, building: Path, settings: Settings) -> Iterator[tuple[str, Course]]:
    """Each with what tells its episodes' results from the others'."""
    if name == "generated":
        for seed in _SEEDS:
            yield f"{seed}-", Course.generated(_EPISODES_A_HOUSE, settings.changed({"seed": seed}))
        return
    path = building / (_ABSENT if name == "absent" else _EPISODES)
    episodes, goals = read_episodes(path)
    if name == "absent":
        goals = {each.episode_id: Goal(np.zeros((0, 2))) for each in episodes}
    elif name == "second_trip":
        episodes = [each for each in episodes if each.episode_id.startswith("object")]
    elif name == "last_landmark":
        episodes = list(map(_last_landmark_only, episodes))
    if unknown := [each.episode_id for each in episodes if each.episode_id not in goals]:
        raise VlnError(f"{path}: episode {unknown[0]} has no `goals`")
    yield "", Course.given(building / _SCENE, episodes, settings, goals)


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
        result |= {"ending": stop.outcome.name.lower(), "message": stop.message, _WRONG: verdict.wrong_arrival}
        result |= {"seconds": seconds, "found before": found_before, "nearest_m": verdict.nearest_m} | _account(record)
        return result if verdict.spl is None else result | {"SPL": 100 * verdict.spl}

    @cached_property
    def _robot(self) -> SimulatedRobot:
        return SimulatedRobot(self._course.scene, self._settings.robot, self._settings.sim)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._robot.floor, self._settings.robot.radius_m)


def _account(record: EpisodeRecord) -> Result:
    """What it takes to sort failures by cause with no rerun."""
    graph = record.steps[-1].graph if record.steps else None
    return {
        "end": record.path[-1].astype(float).round(2).tolist(),
        "driven_m": round(float(distances_along(record.path)[-1]), 2),
        "steps": len(record.steps),
        "reason": graph.reason if graph else "",
        "statuses": [each.value for each in graph.statuses] if graph else [],
        "guesses": [guess_entry(each) for each in record.stop.guesses],
    }


def summary(name: str, out: Path) -> str:
    """Of all the results that the folder holds for an arm."""
    ours, theirs = (
        {path.stem: json.loads(path.read_text()) for path in sorted((out / arm).glob("*.json"))} if arm else {}
        for arm in (name, ARMS[name].against)
    )
    return "; ".join(filter(None, [summary_of(name, ours, theirs), change_in_wrong_arrivals(name, ours, theirs)]))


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


def change_in_wrong_arrivals(name: str, ours: Mapping[str, Result], theirs: Mapping[str, Result]) -> str:
    """From the other arm's, paired, as a share of the episodes that both have. Empty if there are none."""
    pairs = [[ours[key].get(_WRONG), theirs[key].get(_WRONG)] for key in ours if key in theirs]
    wrong = np.array([pair for pair in pairs if None not in pair], int)
    if not len(wrong):
        return ""
    change = Scores((_WRONG,), 100.0 * (wrong[:, :1] - wrong[:, 1:]), np.arange(len(wrong)))
    (here, there), (low, high) = wrong.sum(axis=0), change.intervals()[_WRONG]
    return (
        f"wrong arrivals in {len(wrong)} paired episodes: {here}, and {there} with {ARMS[name].against}, "
        f"a change of {change.means()[_WRONG]:+.1f} points ({low:.0f} to {high:.0f})"
    )
