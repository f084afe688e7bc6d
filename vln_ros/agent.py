"""The three stages chained in one process. The ROS nodes wrap the same objects, and add only Nav2's costmap."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from vln_ros.core.errors import VlnError
from vln_ros.core.frame import Frame
from vln_ros.core.geometry import Pose, wrap_angle
from vln_ros.core.plans.endings import answer_to, explained
from vln_ros.core.plans.requests import request_text
from vln_ros.core.record import StepRecord
from vln_ros.core.stages import Language, Policy
from vln_ros.core.types import JUMP_DEG, JUMP_M, Box, Candidate, Intent, Outcome, Places, Plan, Stop, World
from vln_ros.perception.stage import Perception
from vln_ros.perception.storage.map_table import SavedMap
from vln_ros.settings import AgentSettings
from vln_ros.stages import load_language, load_perception, load_policy
from vln_ros.trained import RobotCheck, Warn, as_trained, log_warning

_LOST = Stop(Outcome.NOT_FOUND, 0.0, message="Localisation jumped by more than drift explains.")


class Agent:
    """Call `begin`; then `see` every frame, and `step` whenever the last decision has been carried out."""

    def __init__(
        self, perception: Perception, language: Language, policy: Policy, check: Callable[[World], None] | None = None
    ) -> None:
        self.perception, self.language, self.policy, self._check = perception, language, policy, check
        self._episode = self._step = 0
        self._is_lost = False
        self._plan = Plan((), (), intent=Intent.NOTHING)
        self._to_examine: tuple[Box, ...] = ()

    @classmethod
    def from_settings(cls, settings: AgentSettings, warn: Warn = log_warning) -> Agent:
        """A checkpoint brings the settings that it was trained with. `warn` is told of whatever differs from those."""
        settings = as_trained(settings, warn)
        policy = load_policy(settings)  # First, so that a checkpoint that does not fit is refused at once.
        return cls(load_perception(settings), load_language(settings), policy, RobotCheck(settings, warn))

    @property
    def places(self) -> Places:
        """The map's named places."""
        return self.perception.places

    @places.setter
    def places(self, places: Mapping[str, Pose]) -> None:
        self.perception.places = Places(places)

    def restore(self, saved: SavedMap) -> None:
        """Take up a saved map and its graph, for instructions that keep the map."""
        self.perception.restore(saved)
        self.policy.change_map(saved.graph)

    def saved(self) -> SavedMap:
        return self.perception.saved(self.policy.graph())

    def begin(self, instruction: str | Mapping[str, Any], keep_map: bool = False) -> Plan:
        """Take up words, or a plan in its JSON form. Returns how it was read."""
        text = request_text(instruction)
        plan = self.language.read(text, self.places if keep_map else ())
        if not answer_to(plan):
            self.language.reset(self._episode + 1, text, plan)
        self._plan, self._episode, self._step = plan, self._episode + 1, 0
        self._is_lost, self._to_examine = False, ()
        self.policy.reset(self.policy.graph() if keep_map else None)
        if not keep_map:
            self.perception.reset()
        return plan

    def see(self, frame: Frame, base: Pose | None = None) -> None:
        """On a robot, `base` is where it stood. A graph world needs no free floor, and gives none."""
        misfit = self.perception.misfit
        self.perception.see(frame, base)
        if self.perception.misfit != misfit:  # The graph belongs to the map that has been set aside.
            self.policy.change_map()

    def correct(self, before: Pose, after: Pose) -> bool:
        """Localisation has corrected the base's pose. Returns whether that was a jump, which ends the drive under way.

        The map follows a jump that drift explains. After any other, the next step is a failure.
        """
        if not np.isfinite([astuple(before), astuple(after)]).all():
            raise VlnError("the poses of a correction are not finite")
        shift_m, turn_rad = math.dist(before.position, after.position), wrap_angle(after.yaw - before.yaw)
        if shift_m <= JUMP_M and abs(math.degrees(turn_rad)) <= JUMP_DEG:
            self.perception.loops.trail.note_fix()
            return False
        if correction := self.perception.correct(before, after):
            self.language.correct(correction)
            self.policy.correct(correction)
        else:
            self._is_lost = True
        return True

    def answer(self, pose: Pose) -> Stop | None:
        """End an instruction for which the robot stays still, or is lost. That takes no frame. None for a drive."""
        if (stop := answer_to(self._plan)) and stop.outcome is Outcome.REMEMBERED:
            self.places |= {self._plan.name: pose}
            self.perception.loops.note_place(pose, self.places)
        return stop or (_LOST if self._is_lost else None)

    def step(
        self, pose: Pose, place: str = "", candidates: Sequence[Candidate] = (), with_pictures: bool = False
    ) -> StepRecord:
        """Decide what to do from here. A graph world supplies `place` and `candidates`."""
        if stop := self.answer(pose):
            return StepRecord.unseen(pose, self._plan, self.policy.graph(), stop)
        wanted = self.policy.reads_value_map, self._to_examine, self.policy.reads_panorama
        world = self.perception.observe(self._episode, self._step, pose, place, candidates, None, *wanted)
        if self._check:
            self._check(world)
        state = self.language.update(world, self.policy.statuses)
        decision = explained(self.policy.decide(world, state), state, self.policy.graph())
        self._step, self._to_examine = self._step + 1, state.to_examine
        pictures = self.perception.pictures() if with_pictures else None
        return StepRecord(world.pose, pictures, state, self.policy.graph(), decision)
