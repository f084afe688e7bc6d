"""The agent in generated buildings, by kind of building and of instruction, and its confidence against success.

Each building has a folder, with the files that `vln run` takes and a folder of results for each arm.
"""

import csv
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from sim_bridge.buildings.building import Design, generate_building
from sim_bridge.buildings.episodes import MAKERS
from sim_bridge.buildings.files import EPISODES, SCENE, write_building
from sim_bridge.buildings.plan import SIZES
from sim_bridge.buildings.programmes import PROGRAMMES
from sim_bridge.mesh.course import Course
from sim_bridge.mesh.episodes import Episode, read_episodes
from sim_bridge.settings import Settings
from vln_ros.agent import Agent
from vln_ros.bench.calibration import auc, calibration_error
from vln_ros.bench.experiments.following import ARMS, Trials, change_in_wrong_arrivals, summary_of
from vln_ros.bench.experiments.results import Result, ResultFolder
from vln_ros.core.files import replacing

CONDITIONS = [name for name, arm in ARMS.items() if name == "full" or arm.changes]
"""The arms that differ only in their settings, and so can run in any building."""
TABLE = "episodes.csv"

_GROUPS: dict[str, Iterable[str]] = {"building": PROGRAMMES, "size": SIZES, "kind": MAKERS}
_COLUMNS = (
    "arm", "building", "size", "seed", "held back", "episode", "kind", "instruction", "meaning", "ending",
    "confidence", "success", "wrong arrival", "SPL", "seconds", "verdict", "message", "reason", "statuses", "end",
    "driven_m", "steps", "nearest_m",
)  # fmt: skip
_ROW = "{:14}{:>11}{:>6}{:>6}{:>8}{:>11}{:>16}{:>8}{:>9}"
_CLAIMS = {"all endings": None, "arrived or not found": ("arrived", "not_found"), "arrived": ("arrived",)}


@dataclass(frozen=True)
class Survey:
    """The first `count` episodes of each building, with their results under `out`."""

    designs: Sequence[Design]
    count: int
    out: ResultFolder

    def run(self, arm: str, base: Settings) -> Iterator[str]:
        """Drive the episodes that have no result yet, and yield a line on each."""
        settings = base.changed(ARMS[arm].changes).changed({"sim.obj_up": "y", "sim.floor_height_m": 0.0})
        agent = cache(partial(Agent.from_settings, settings))
        for design in self.designs:
            if not all(path.exists() for path in self._paths(design, arm)):
                yield from self._drive(design, arm, agent, settings)

    def report(self) -> Iterator[str]:
        """Write the table of episodes, and yield the figures of each arm that has results."""
        results = {arm: self._results(arm) for arm in CONDITIONS}
        if not any(results.values()):
            yield f"{self.out.path} has no results for these buildings"
            return
        with replacing(self.out.path / TABLE) as path, path.open("w", newline="", encoding="utf-8") as file:
            table = csv.DictWriter(file, _COLUMNS, extrasaction="ignore")
            table.writeheader()
            table.writerows(each | {"arm": arm} for arm in results for each in results[arm].values())
        for arm, ours in results.items():
            if ours:
                with_goals = {key: each for key, each in ours.items() if "SPL" in each}
                theirs = results.get(ARMS[arm].against, {})
                yield f"{arm}: {len(ours)} of {len(self.designs) * self.count} episodes are done"
                if with_goals:
                    yield f"with goals, {summary_of(arm, with_goals, theirs)}"
                if change := change_in_wrong_arrivals(arm, ours, theirs):
                    yield change
                yield from _breakdown(list(ours.values()))
                yield from _confidence(list(ours.values()))
                yield ""
        yield f"each episode: {self.out.path / TABLE}"

    def _drive(self, design: Design, arm: str, agent: Callable[[], Agent], settings: Settings) -> Iterator[str]:
        """From the written files, so that `vln run` repeats an episode exactly."""
        folder = self._folder(design)
        entries = write_building(generate_building(design), self.count, folder)
        episodes, goals = read_episodes(folder / EPISODES)
        trials = Trials(agent, Course.given(folder / SCENE, episodes, settings, goals), settings)
        labels = {"building": design.kind, "size": design.size, "seed": design.seed, "held back": design.is_held_back}

        def trial(episode: Episode, entry: Result) -> Result:
            result = trials.run(episode) | {key: entry[key] for key in ("kind", "instruction", "meaning")}
            return labels | result | {"episode": episode.episode_id, "success": result["SR"] > 0}

        for episode, entry, path in zip(episodes, entries, self._paths(design, arm), strict=False):
            if result := self.out.once(path, partial(trial, episode, entry)):
                yield f"{arm} {design.name} {episode.episode_id}: {episode.instruction}"
                yield f"  {result['ending']}, confidence {result['confidence']:.2f}; {result['verdict']}"

    def _results(self, arm: str) -> dict[str, Result]:
        found = ((design, path) for design in self.designs for path in self._paths(design, arm) if path.exists())
        return {f"{design.name} {path.stem}": json.loads(path.read_text()) for design, path in found}

    def _folder(self, design: Design) -> Path:
        return self.out.path / "buildings" / design.name

    def _paths(self, design: Design, arm: str) -> list[Path]:
        return [self._folder(design) / arm / f"{number:02}.json" for number in range(self.count)]


def _breakdown(results: Sequence[Result]) -> Iterator[str]:
    yield _ROW.format("", "with goals", "SR", "SPL", "absent", "not found", "wrong arrivals", "unsure", "refused")
    yield _row("all", results)
    for field, values in _GROUPS.items():
        for value in values:
            if group := [each for each in results if each[field] == value]:
                yield _row(value, group)


def _row(name: str, results: Sequence[Result]) -> str:
    with_goals, absent = [each for each in results if "SPL" in each], [each for each in results if "SPL" not in each]
    sr, spl = (f"{np.mean([each[key] for each in with_goals]):.0f}" if with_goals else "-" for key in ("SR", "SPL"))
    wrong, not_found = sum(each["wrong arrival"] for each in results), sum(each["success"] for each in absent)
    share, endings = f"{wrong} ({wrong / len(results):.0%})", Counter(each["ending"] for each in results)
    return _ROW.format(
        name, len(with_goals), sr, spl, len(absent), not_found, share, endings["unsure"], endings["unsupported"]
    )


def _confidence(results: Sequence[Result]) -> Iterator[str]:
    """An ending that claims nothing is a failure that is easy to tell, so the claims are scored alone too.

    An unsure ending counts with a confidence of 0: its own is in its best guess, and it is never a success.
    """
    for name, endings in _CLAIMS.items():
        if chosen := [each for each in results if endings is None or each["ending"] in endings]:
            confidences = np.array([0.0 if each["ending"] == "unsure" else each["confidence"] for each in chosen])
            successes = np.array([each["success"] for each in chosen])
            area, error = auc(confidences, successes), calibration_error(confidences, successes)
            ranking = "needs a success and a failure" if area is None else f"{area:.2f}"
            yield f"confidence, {name}: {len(chosen)} episodes, AUC {ranking}, calibration error {error:.2f}"
