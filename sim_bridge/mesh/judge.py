"""Scoring an episode against its ground truth: success, SPL (Anderson et al.), and wrong arrivals."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import mean

import numpy as np

from sim_bridge.mesh.changes.building import Building
from sim_bridge.mesh.changes.script import Change
from sim_bridge.mesh.episodes import Goal
from sim_bridge.mesh.floor import Floor
from sim_bridge.mesh.geodesic import Geodesics
from sim_bridge.mesh.planner import distances_along
from vln_ros.core.files import replacing
from vln_ros.core.geometry import Array
from vln_ros.core.record import EpisodeRecord
from vln_ros.core.types import Outcome


@dataclass(frozen=True)
class Verdict:
    """What the judge says of one episode.

    Attributes:
        success: None where the episode cannot be scored.
        wrong_arrival: Whether it failed, though the agent said that it had arrived.
        spl: From 0 to 1. None too where the thing asked for is absent.
        unsure: Whether the agent said that it was unsure, which is neither a success nor an arrival.
        nearest_m: The least distance from its path to a goal, along the floor. None if there is none.
    """

    episode_id: str
    text: str
    success: bool | None = None
    wrong_arrival: bool = False
    spl: float | None = None
    unsure: bool = False
    nearest_m: float | None = None


class Judge:
    """Measures along the true floor, and so never through a wall."""

    def __init__(self, floor: Floor, radius_m: float) -> None:
        self._floor, self._radius_m = floor, radius_m

    def verdict_after(
        self, changes: Sequence[Change], building: Building, goal: Goal, record: EpisodeRecord
    ) -> Verdict:
        """The verdict in the building as it is when the episode ends. The shortest way may use all that was ever free.

        If the changes have then cut the robot off from every goal, the right ending is that of an absent thing.
        """
        if not changes or goal.is_absent:
            return self.verdict(goal, record)
        ever_free, last, end = building.ever_free(changes), building.at(changes, record.duration_s), record.path[-1]
        # A change waits for the robot to get out of its way.
        at_the_end = Judge(last.floor if last.has_room_at(end) else ever_free, self._radius_m)
        if not at_the_end._leads_to(goal, end) and self._leads_to(goal, record.path[0]):
            return _without_a_goal(record, "the way to its goal is closed")
        gap_m = float(at_the_end._distances_m(goal.points)[self._floor.cells(end)])
        return Judge(ever_free, self._radius_m).verdict(goal, record, gap_m)

    def verdict(self, goal: Goal, record: EpisodeRecord, gap_m: float | None = None) -> Verdict:
        """It succeeds if it passes each `via` in order, and says that it has arrived within the goal's radius.

        `gap_m` is how far from a goal it ended, if that is not to be measured on this floor.
        """
        name, outcome = record.episode_id, record.stop.outcome
        if goal.is_absent:
            return _without_a_goal(record, "there is no such thing")
        to_goal_m = self._distances_m(goal.points)
        regions = [self._distances_m(each, goal.via_radius_m) <= goal.via_radius_m for each in goal.via]
        shortest_m = self._drivable.through_m([self._marked(record.path[:1]), *regions, to_goal_m <= goal.radius_m])
        if math.isinf(shortest_m):
            return Verdict(name, "not scored: the robot can reach no goal, or not every `via`; put them on free floor")
        gap_m = float(to_goal_m[self._floor.cells(record.path[-1])]) if gap_m is None else gap_m
        where = f"{gap_m:.1f} m from its goal"
        nearest_m = min(gap_m, float(to_goal_m[self._floor.cells(record.path)].min()))
        scored = partial(Verdict, name, nearest_m=round(nearest_m, 2) if math.isfinite(nearest_m) else None)
        if outcome is Outcome.UNSURE:
            return scored(f"failure: it was unsure, {where}", False, spl=0.0, unsure=True)
        if outcome is not Outcome.ARRIVED:
            return scored(f"failure: it gave up {where}", False, spl=0.0)
        if gap_m > goal.radius_m or not self._passes(record.path, regions):
            detour = ", but by another route" if gap_m <= goal.radius_m else ""
            return scored(f"failure: it stopped {where}{detour}", False, wrong_arrival=True, spl=0.0)
        driven_m = float(distances_along(record.path)[-1])
        spl = shortest_m / driven_m if driven_m > shortest_m else 1.0
        return scored(f"success: it stopped {where}, with an SPL of {100 * spl:.0f}", True, spl=spl)

    @cached_property
    def _free(self) -> Geodesics:
        return Geodesics(self._floor.free, self._floor.resolution_m)

    @cached_property
    def _drivable(self) -> Geodesics:
        # Clearance is known to half a cell. A shortest path is a lower bound, so it gets the benefit of that.
        fits = self._floor.clearance_m + self._floor.resolution_m / 2 > self._radius_m
        return Geodesics(fits & self._floor.free, self._floor.resolution_m)

    def _leads_to(self, goal: Goal, start: Array) -> bool:
        is_near = self._distances_m(goal.points, goal.radius_m) <= goal.radius_m
        return math.isfinite(self._drivable.through_m([self._marked(start), is_near]))

    def _marked(self, points: Array) -> Array:
        region = np.zeros_like(self._floor.free)
        region[self._floor.cells(points)] = True
        return region

    def _distances_m(self, points: Array, limit_m: float = math.inf) -> Array:
        return self._free.distances_m(np.where(self._marked(points), 0, np.inf), limit_m)

    def _passes(self, path: Array, regions: Sequence[Array]) -> bool:
        for region in regions:
            inside = region[self._floor.cells(path)]
            if not inside.any():
                return False
            path = path[inside.argmax() :]
        return True


def _without_a_goal(record: EpisodeRecord, why: str) -> Verdict:
    if record.stop.outcome is Outcome.UNSURE:
        return Verdict(record.episode_id, f"failure: it was unsure, and {why}", False, unsure=True)
    success, arrived = (record.stop.outcome is each for each in (Outcome.NOT_FOUND, Outcome.ARRIVED))
    return Verdict(record.episode_id, f"{'success' if success else 'failure'}: {why}", success, arrived)


@dataclass(frozen=True)
class Totals:
    """SR and SPL, in percent, are over the `episodes` that have goals. Those for absent things are counted apart."""

    episodes: int
    successes: int
    sr: float | None
    spl: float | None
    absent: int
    absent_not_found: int
    wrong_arrivals: int
    unsure: int
    not_scored: int

    @classmethod
    def of(cls, verdicts: Sequence[Verdict]) -> Totals:
        spls = [each.spl for each in verdicts if each.spl is not None]
        successes = sum(bool(each.success) for each in verdicts if each.spl is not None)
        absent = [each.success for each in verdicts if each.spl is None and each.success is not None]
        sr, spl = (100 * successes / len(spls), 100 * mean(spls)) if spls else (None, None)
        wrong, unscored = sum(each.wrong_arrival for each in verdicts), len(verdicts) - len(spls) - len(absent)
        unsure = sum(each.unsure for each in verdicts)
        return cls(len(spls), successes, sr, spl, len(absent), sum(absent), wrong, unsure, unscored)

    @property
    def text(self) -> str:
        """Empty if nothing was scored."""
        parts = []
        if self.episodes:
            parts.append(
                f"{self.successes} of {self.episodes} episodes succeeded: SR {self.sr:.1f}, SPL {self.spl:.1f}"
            )
        if self.absent:
            parts.append(f'{self.absent_not_found} of {self.absent} absent things were "not found"')
        if parts:
            parts.append(f"wrong arrivals: {self.wrong_arrivals}")
        if self.unsure:
            parts.append(f"unsure: {self.unsure}")
        if parts and self.not_scored:
            parts.append(f"not scored: {self.not_scored}")
        return "; ".join(parts)


def write_scores(path: Path, verdicts: Sequence[Verdict]) -> None:
    scores = asdict(Totals.of(verdicts)) | {"verdicts": [asdict(each) for each in verdicts]}
    with replacing(path) as unfinished:
        unfinished.write_text(json.dumps(scores, indent=1) + "\n", encoding="utf-8")
