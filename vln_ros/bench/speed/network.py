"""What a step of the full-size network costs, with the papers' additions, with each baseline, and without."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from vln_ros.bench import Figure
from vln_ros.bench.measure import Bench, seconds
from vln_ros.core.geometry import Pose
from vln_ros.core.types import VALUE_COLUMNS, Candidate, Instance, View, World
from vln_ros.learned.checkpoint import Checkpoint, Network
from vln_ros.learned.inputs import VIEW_STEP_RAD, StepInputs
from vln_ros.learned.networks.batches import LOCATION_COLUMNS, MOVE_COLUMNS, Move, Topology, moved
from vln_ros.learned.networks.config import NetworkConfig, Plugins
from vln_ros.learned.settings import LearnedSettings, Switches
from vln_ros.perception.viewpoints import ViewpointGraph

_TEXT_TOKENS, _NODES, _GAUSSIANS = 30, 14, 2048  # With STOP, 15 graph tokens.
_STEPS, _OBJECTS = 5, 8
_CANDIDATE_YAWS_RAD = (0.0, 0.1, 1.6, 3.1)  # Two share a view, which makes 37 view tokens.
_PANORAMA_SHAPE = 3, 64, 128
_WARM_UP, _REPEATS = 2, 20


def measure(bench: Bench, config: NetworkConfig | None = None) -> Iterator[Figure]:
    """The median time from an observation to the logits, at batch 1 with random weights.

    The baselines are timed as the paper compares them, on REVERIE, where there are objects too.
    """
    config = config or NetworkConfig()
    backbone = Checkpoint.of(Network(config))
    backbone_ms, both_ms = _in_turns(backbone, backbone.switched(Switches()), bench.device)
    yield Figure("backbone", backbone_ms, "ms")
    yield Figure("with S-EGIU and the value-map branch", both_ms, "ms")
    yield Figure("additions over backbone", both_ms / backbone_ms, "x", at_most=1.5)
    backbone = Checkpoint.of(Network(config.changed({"object_width": config.view_width})))
    arms = {name: (Switches.only(), Plugins(**{name: True})) for name in Plugins.model_fields}
    for name, parts in (arms | {"S-EGIU": (Switches.only("cgip", "fgip", "tracking"), Plugins())}).items():
        backbone_ms, with_ms = _in_turns(backbone, backbone.switched(*parts), bench.device)
        yield Figure(f"{name} over backbone, with objects", with_ms / backbone_ms, "x")


def _in_turns(first: Checkpoint, second: Checkpoint, device: str) -> list[float]:
    """Each one's milliseconds. They take turns, so that a change in the machine's load falls on both."""
    steps = _step(first, device), _step(second, device)
    spent_s = [[seconds(step) for step in steps] for _ in range(_WARM_UP + _REPEATS)]
    return list((1000 * np.median(spent_s[_WARM_UP:], axis=0)).tolist())


def _step(checkpoint: Checkpoint, device: str) -> Callable[[], int]:
    config, settings = checkpoint.config, LearnedSettings()
    language, policy = checkpoint.language(device), checkpoint.policy(device)
    world, topology = _world(config), moved(_topology(config), device)
    move = moved(Move(torch.tensor([0]), torch.ones(1, MOVE_COLUMNS)), device)
    ids = torch.arange(_TEXT_TOKENS, device=device)[None]
    with torch.inference_mode():
        first = language.begin(ids, ids >= 0, ids % 8 == 0)

    @torch.inference_mode()
    def step() -> int:
        state = first
        if language.updater:
            state = language(first, moved(StepInputs(world, config, settings).views(), device), move)
        percept = policy.perceive(moved(StepInputs(world, config, settings).panorama(0.0), device))
        return int(policy(percept, topology, state.text, state.mask).actions.argmax())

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
    objects = tuple(Instance(str(n), random.uniform(0, 1, 3), np.ones(3), features[n]) for n in range(_OBJECTS))
    return World(0, 0, Pose(0, 0), tuple(views), graph, objects, rows, tuple(candidates), uncertainty_panorama=panorama)


def _topology(config: NetworkConfig) -> Topology:
    numbers = torch.arange(_NODES)[None]
    return Topology(
        embeddings=torch.randn(1, _NODES, config.width),
        steps=(_STEPS - numbers).clamp(min=0),
        locations=torch.rand(1, _NODES, LOCATION_COLUMNS),
        distances_m=10 * torch.rand(1, _NODES, _NODES),
        mask=numbers >= 0,
        start=torch.rand(1, LOCATION_COLUMNS),
        candidates=numbers[:, -len(_CANDIDATE_YAWS_RAD) :],
        history=torch.randn(1, _STEPS, config.width),
        moves=torch.rand(1, _STEPS, MOVE_COLUMNS),
    )
