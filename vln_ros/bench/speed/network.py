"""What a step of the full-size network costs, with the papers' additions and without."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from vln_ros.bench import Figure
from vln_ros.bench.measure import Bench, seconds
from vln_ros.core.geometry import Pose
from vln_ros.core.types import VALUE_COLUMNS, Candidate, View, World
from vln_ros.learned.checkpoint import Checkpoint, Network
from vln_ros.learned.inputs import VIEW_STEP_RAD, StepInputs
from vln_ros.learned.networks.batches import LOCATION_COLUMNS, Topology, moved
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.settings import LearnedSettings, Switches
from vln_ros.perception.viewpoints import ViewpointGraph

_TEXT_TOKENS, _NODES, _GAUSSIANS = 30, 14, 2048  # With STOP, 15 graph tokens.
_CANDIDATE_YAWS_RAD = (0.0, 0.1, 1.6, 3.1)  # Two share a view, which makes 37 view tokens.
_PANORAMA_SHAPE = 3, 64, 128
_WARM_UP, _REPEATS = 2, 20


def measure(bench: Bench, config: NetworkConfig | None = None) -> Iterator[Figure]:
    """The median time from an observation to the logits, at batch 1 with random weights.

    The two networks take turns, so that a change in the machine's load falls on both.
    """
    backbone = Checkpoint.of(Network(config or NetworkConfig()))
    steps = [_step(checkpoint, bench.device) for checkpoint in (backbone, backbone.switched(Switches()))]
    spent_s = [[seconds(step) for step in steps] for _ in range(_WARM_UP + _REPEATS)]
    backbone_ms, both_ms = (1000 * np.median(spent_s[_WARM_UP:], axis=0)).tolist()
    yield Figure("backbone", backbone_ms, "ms")
    yield Figure("with S-EGIU and the value-map branch", both_ms, "ms")
    yield Figure("additions over backbone", both_ms / backbone_ms, "x", at_most=1.5)


def _step(checkpoint: Checkpoint, device: str) -> Callable[[], int]:
    config, settings = checkpoint.config, LearnedSettings()
    language, policy = checkpoint.language(device), checkpoint.policy(device)
    world, topology = _world(config), moved(_topology(config), device)
    ids = torch.arange(_TEXT_TOKENS, device=device)[None]
    with torch.inference_mode():
        first = language.begin(ids, ids >= 0, ids % 8 == 0)

    @torch.inference_mode()
    def step() -> int:
        state = first
        if language.updater:
            state = language(first, moved(StepInputs(world, config, settings).views(), device))
        percept = policy.perceive(moved(StepInputs(world, config, settings).panorama(0.0), device))
        return int(policy(percept, topology, state.tokens, state.mask).actions.argmax())

    return step


def _world(config: NetworkConfig) -> World:
    random = np.random.default_rng(0)
    features = random.normal(size=(36, config.view_width)).astype(np.float32)
    views = (View(n % 12 * VIEW_STEP_RAD, (n // 12 - 1) * VIEW_STEP_RAD, 1.0, features[n]) for n in range(36))
    candidates = (
        Candidate(str(yaw), np.array([np.cos(yaw), np.sin(yaw), 0]), 12 + round(yaw / VIEW_STEP_RAD), 1.0)
        for yaw in _CANDIDATE_YAWS_RAD
    )
    rows = random.uniform(0, 1, (_GAUSSIANS, VALUE_COLUMNS)).astype(np.float32)
    rows[:, :3] = 8 * rows[:, :3] - 4
    graph = ViewpointGraph().visit("here", np.zeros(3), ())
    panorama = random.uniform(0, 1, _PANORAMA_SHAPE).astype(np.float16)
    return World(0, 0, Pose(0, 0), tuple(views), graph, (), rows, tuple(candidates), uncertainty_panorama=panorama)


def _topology(config: NetworkConfig) -> Topology:
    numbers = torch.arange(_NODES)[None]
    return Topology(
        embeddings=torch.randn(1, _NODES, config.width),
        steps=(5 - numbers).clamp(min=0),
        locations=torch.rand(1, _NODES, LOCATION_COLUMNS),
        distances_m=10 * torch.rand(1, _NODES, _NODES),
        mask=numbers >= 0,
        start=torch.rand(1, LOCATION_COLUMNS),
        candidates=numbers[:, -len(_CANDIDATE_YAWS_RAD) :],
    )
