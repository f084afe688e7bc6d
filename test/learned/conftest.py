import json
import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Candidate, Instance, View, World
from vln_ros.learned.checkpoint import Network
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.settings import Switches
from vln_ros.perception.viewpoints import ViewpointGraph

SMALL = NetworkConfig(
    encoder="google/siglip2-base-patch16-224",
    width=16,
    heads=2,
    feed_forward=24,
    view_width=8,
    object_width=6,
    text_layers=1,
    panorama_layers=1,
    cross_layers=2,
    value_width=12,
    value_heads=2,
    dropout=0,
    switches=Switches(),
)


@pytest.fixture(scope="session")
def duet(shared):
    """The folder of DUET's own checkpoints and rollouts."""
    return shared / "reference/duet/policy"


@pytest.fixture(scope="session")
def rollouts(duet):
    return lambda model: json.loads((duet / model / "episodes.json").read_text())


@pytest.fixture(scope="session")
def small_network():
    """With every addition. Unless `fresh`, its weights are shaken as training would, so that no branch is idle."""

    def build(fresh=False, seed=0, **changes):
        torch.manual_seed(seed)
        network = Network(SMALL.changed(changes)).eval()
        with torch.no_grad():
            for parameter in () if fresh else network.parameters():
                parameter += 0.2 * torch.randn_like(parameter)
        return network

    return build


@pytest.fixture(scope="session")
def robot_world():
    """What a robot might see: views of 90 degrees, waypoints 2 m away, regions and Gaussians, all seeded."""

    def build(pose=None, step=0, views=4, candidates=3, objects=2, gaussians=60, seed=0):
        random, pose = np.random.default_rng(seed), pose or Pose(0, 0)
        yaws = [pose.yaw + n * math.pi / 2 for n in range(views)]
        turns = [0.2 + n * math.tau / candidates for n in range(candidates)]
        ahead = [pose.matrix()[:3] @ (2 * math.cos(turn), 2 * math.sin(turn), 0, 1) for turn in turns]
        rows = random.uniform(0.01, 1, (gaussians, 20)).astype(np.float32)
        rows[:, :3] = pose.position + random.uniform(-3, 3, (gaussians, 3))
        return World(
            episode=1,
            step=step,
            pose=pose,
            views=tuple(View(yaw, 0.0, math.pi / 2, random.normal(size=8).astype(np.float32)) for yaw in yaws),
            candidates=tuple(
                Candidate(f"{at[0]:.2f},{at[1]:.2f}", at, round(turn / (math.pi / 2)) % views, 2.0)
                for at, turn in zip(ahead, turns, strict=True)
            ),
            graph=replace(ViewpointGraph().visit("", pose.position, ()), viewpoints=(), max_hop_m=3.0),
            instances=tuple(
                Instance(str(n), pose.position + random.uniform(0, 1.5, 3), np.full(3, 0.4), random.normal(size=8))
                for n in range(objects)
            ),
            value_map=rows,
            uncertainty_panorama=random.uniform(0, 0.5, (3, 8, 16)).astype(np.float16),
        )

    return build
