"""Graph worlds, made by hand in the toy models' space."""

import math
from dataclasses import replace

import numpy as np
from toy_stages import meaning, toy_language

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Candidate, CloseUp, Instance, View, World
from vln_ros.perception.viewpoints import ViewpointGraph
from vln_ros.settings import AgentSettings
from vln_ros.stages import load_policy


def world(step, at=(0.0, 0.0), things=(), ways=(), uncertainty=0.0, known=None):
    """`things` are (name, x, y), and `ways` are (x, y). `known` is the graph of earlier steps."""
    instances = tuple(
        Instance(str(number), np.array([x, y, 0.5]), np.full(3, 0.5), meaning(name), 3.0, uncertainty)
        for number, (name, x, y) in enumerate(things)
    )
    views = tuple(View(turn * math.pi / 2, 0.0, math.pi / 2, meaning("wall")) for turn in range(4))
    candidates = tuple(Candidate(f"{x:g},{y:g}", np.array([x, y, 0.0]), 0, math.dist((x, y), at)) for x, y in ways)
    graph = (known or ViewpointGraph()).visit("{:g},{:g}".format(*at), Pose(*at).position, candidates)
    return World(1, step, Pose(*at), views, graph, instances, np.zeros((0, 20), np.float32), candidates)


class Stages:
    """The grounded language and policy on one instruction. `edit` may change each state on its way between them."""

    def __init__(self, instruction, edit=lambda state: state, **changes):
        settings = AgentSettings().changed(changes)
        self.language, self.policy, self.edit = toy_language(settings), load_policy(settings), edit
        self.language.reset(1, instruction)
        self.known, self.steps, self.state = ViewpointGraph(), 0, None

    def step(self, at=(0, 0), things=(), ways=()):
        return self.decide(world(self.steps, at, things, ways, known=self.known))

    def decide(self, seen):
        """Perception has no pictures of what is to be examined."""
        seen = replace(seen, close_ups=tuple(CloseUp(box, ()) for box in (self.state.to_examine if self.state else ())))
        self.state, self.steps = self.edit(self.language.update(seen, self.policy.statuses)), self.steps + 1
        return self.policy.decide(seen, self.state)

    @property
    def statuses(self):
        return [each.value for each in self.policy.statuses]
