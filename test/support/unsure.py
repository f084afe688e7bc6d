"""An unsure ending, and a policy that comes to it."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from vln_ros.core.types import Box, Guess, Mode, Outcome, Stop, SubgoalStatus
from vln_ros.policy.executive import GroundedPolicy
from vln_ros.policy.settings import PolicySettings


def _jpeg():
    encoded = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(encoded, "JPEG")
    return encoded.getvalue()


JPEG = _jpeg()
GUESSES = (
    Guess(Box(np.float32([2, 1, 0.5]), np.float32([1, 0.5, 1])), np.float32(0.5), JPEG),
    Guess(Box(np.array([4.0, 2, 1.5]), np.array([0.5, 0, 0.5])), 0.25),
)
UNSURE = Stop(Outcome.UNSURE, 0.5, guesses=GUESSES)
LINES = ["guess 1: probability 0.50, at (2.0, 1.0, 0.5)", "guess 2: probability 0.25, at (4.0, 2.0, 1.5)"]
MESSAGE = (
    'unsure whether it has found what the instruction names; subgoal 1, "go to the sofa", is not confirmed. '
    "Two things may be it."
)


class UnsurePolicy(GroundedPolicy):
    """It is unsure of the only subgoal at its first step."""

    def __init__(self, _settings=None):
        super().__init__(PolicySettings(), 0.5)

    def decide(self, world, state):
        ended = {"mode": Mode.DONE, "reason": "Two things may be it.", "statuses": (SubgoalStatus.FAILED,)}
        self._graph = replace(self._graph, episode=world.episode, step=world.step, **ended)
        return UNSURE


def plain(guesses):
    return [(each.box.position.tolist(), each.box.size_m.tolist(), each.probability, each.jpeg) for each in guesses]
