"""The whole network, driven in batches as a trainer would."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from vln_ros.core.geometry import Pose
from vln_ros.learned.inputs import StepInputs
from vln_ros.learned.memory import SightingMemory
from vln_ros.learned.networks.batches import collate
from vln_ros.learned.networks.config import Plugins
from vln_ros.learned.settings import LearnedSettings

SETTINGS = LearnedSettings()
HISTORY, PLUGINS = {"backbone": "history"}, {"plugins": dict.fromkeys(Plugins.model_fields, True)}


@pytest.fixture
def episodes(robot_world):
    """Three of two steps, no two alike in tokens, clauses, views, candidates, objects or Gaussians."""
    sizes = [(12, 4, 4, 3, 2, 60), (5, 9, 2, 5, 0, 0), (8, 3, 3, 1, 4, 7)]
    return [
        (
            torch.arange(100, 100 + tokens)[None],
            torch.arange(tokens)[None] % clause == 0,
            [robot_world(Pose(0.9 * step, 0, step), step, *seen, seed=tokens + step) for step in range(2)],
        )
        for tokens, clause, *seen in sizes
    ]


def roll_out(network, episodes, settings=SETTINGS):
    """The last step's logits and instruction state."""
    ids, starts, observations = zip(*episodes, strict=True)
    state = network.language.begin(collate(ids), collate([each >= 0 for each in ids]), collate(starts))
    memories, sightings = [SightingMemory(0.5) for _ in episodes], []
    for step in zip(*observations, strict=True):
        steps, layouts = [], []
        for memory, observation in zip(memories, step, strict=True):
            memory.arrive(observation, ())
            steps.append(StepInputs(memory.extend(observation), network.config, settings))
            layouts.append(memory.layout(observation.pose.yaw)[1])
        moves = collate([memory.moves[-1] for memory in memories])
        state = network.language(state, collate([inputs.views() for inputs in steps]), moves)
        percept = network.policy.perceive(collate([inputs.panorama(0.0) for inputs in steps]))
        sightings.append(percept.sightings)
        logits = network.policy(percept, collate(layouts).filled(sightings), state.text, state.mask)
    return logits, state


def loss_of(logits):
    return -logits.actions.log_softmax(-1)[:, 0].sum() - logits.objects[0].log_softmax(-1)[0]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        *({f"switches.{name}": False} for name in ("fgip", "cgip", "tracking")),
        {"fusion": "local"},
        HISTORY,
        PLUGINS,
    ],
    ids=str,
)
def test_padding_and_batching_change_nothing(small_network, episodes, changes):
    network = small_network(**changes)
    batched, states = roll_out(network, episodes)
    for row, episode in enumerate(episodes):
        alone, state = roll_out(network, [episode])
        for name in ("actions", "graph", "local", "objects"):
            own, padded = getattr(alone, name)[0], getattr(batched, name)[row]
            torch.testing.assert_close(padded[: len(own)], own, rtol=0, atol=1e-4)
            assert (padded[len(own) :] == -math.inf).all()
        for name in ("tokens", "clause_probs", "word_weights"):
            own = getattr(state, name)[0]
            torch.testing.assert_close(getattr(states, name)[row, : len(own)], own, rtol=0, atol=1e-4)


def test_padding_and_batching_change_no_gradient(small_network, episodes):
    network = small_network()

    def gradient(batches):
        network.zero_grad()
        for batch in batches:
            roll_out(network, batch)[0].actions.log_softmax(-1)[:, 0].sum().backward()
        return {name: each.grad for name, each in network.named_parameters() if each.grad is not None}

    torch.testing.assert_close(gradient([episodes]), gradient([[each] for each in episodes]), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("tracking", [False, True])
def test_gradients_reach_every_new_part_once_its_output_has_left_zero(small_network, episodes, tracking):
    network = small_network(fresh=True, switches={"tracking": tracking}).train()
    optimiser = torch.optim.Adam(network.parameters(), 1e-2)
    for _ in range(3):  # The first step opens the refiner's output, and the second the boundary scorer's.
        optimiser.zero_grad()
        loss_of(roll_out(network, episodes)[0]).backward()
        optimiser.step()

    assert all(each.grad is None or each.grad.isfinite().all() for each in network.parameters())
    updater, policy = network.language.updater, network.policy
    parts = [updater.boundaries.mlp[0], updater.picker.attention.query, policy.matcher.phrases]
    parts += [updater.picker.tracker.moves[0] if tracking else updater.picker.relevance]
    parts += [updater.picker.importance[0], updater.refiner.gate[0], policy.value_map.projection[0]]
    parts += [policy.panorama.uncertainty, policy.panorama.rendered]
    for part in [*parts, policy.value_map.salience, network.language.text.words]:
        assert part.weight.grad.abs().max() > 1e-9, part
    assert tracking or updater.picker.log_sharpness.grad != 0


@pytest.mark.parametrize("changes", [{"switches.tracking": False}, HISTORY | PLUGINS], ids=str)
def test_it_runs_in_mixed_precision(small_network, episodes, changes):
    network = small_network(**changes)
    with torch.autocast("cpu", torch.bfloat16):
        loss = loss_of(roll_out(network, episodes)[0])
    loss.backward()
    unused = {name.rpartition("picker.")[2] for name, each in network.named_parameters() if each.grad is None}
    assert unused <= {"relevance.weight", "relevance.bias", "log_sharpness"}
    assert all(each.grad is None or each.grad.isfinite().all() for each in network.parameters())


@pytest.mark.parametrize("name", Plugins.model_fields)
def test_a_plugin_acts_where_the_paper_says(small_network, episodes, name):
    network = small_network(plugins={name: True})
    with_it = roll_out(network, episodes)[0]
    network.policy.plugins.clear()
    without = roll_out(network, episodes)[0]

    def changed(field, columns=slice(None)):
        return not torch.equal(getattr(with_it, field)[:, columns], getattr(without, field)[:, columns])

    is_context = name in ("memtok", "kv_cache")
    assert changed("actions") == (name != "c2f_ground")
    assert changed("objects") == (is_context or name == "c2f_ground")
    assert changed("local") == changed("actions", 0) == is_context


def test_the_history_backbone_reads_earlier_steps_and_the_instructions_state(small_network, episodes, robot_world):
    def stop_logit(network, first_seed):
        ids, opens, (_, last) = episodes[0]
        return roll_out(network, [(ids, opens, [robot_world(seed=first_seed), last])])[0].local[0, 0]

    network = small_network(**HISTORY)
    with_state, network.language.updater = stop_logit(network, 1), None
    assert not any(key.startswith("policy.graph") for key in network.state_dict())
    assert with_state != stop_logit(network, 1) != stop_logit(network, 2)


def with_columns_doubled(episodes, columns):
    factors = np.ones(20, np.float32)
    factors[columns] = 2
    return [(*text, [replace(each, value_map=each.value_map * factors) for each in seen]) for *text, seen in episodes]


@pytest.mark.parametrize(
    ("columns", "off"),
    [
        ([17], ["geometric"]),
        ([18], ["semantic"]),
        ([19], ["appearance"]),
        ([11, 12, 13, 14, 15, 16], ["gaussians"]),
        ([11, 12, 13, 14, 15, 16], ["value_map"]),
        ([17, 18, 19], ["value_map", "view_doubt", "sampled_uncertainty"]),
    ],
)
def test_a_switch_blinds_the_network_to_its_columns(small_network, episodes, columns, off):
    def notices(names):
        network = small_network(switches=dict.fromkeys(names, False))
        before, after = (roll_out(network, e)[0].actions for e in (episodes, with_columns_doubled(episodes, columns)))
        return not torch.equal(before, after)

    assert notices(off[:-1])
    assert not notices(off)


def test_the_uncertainty_scale_multiplies_the_three_uncertainties(small_network, episodes):
    network = small_network()
    scaled = roll_out(network, episodes, LearnedSettings(uncertainty_scale=2))[0]
    doubled = [
        (*text, [replace(each, uncertainty_panorama=2 * each.uncertainty_panorama) for each in seen])
        for *text, seen in with_columns_doubled(episodes, [17, 18, 19])
    ]
    torch.testing.assert_close(scaled, roll_out(network, doubled)[0])


def test_a_candidate_pools_only_the_gaussians_that_lie_its_way(small_network, robot_world):
    network, seen = small_network(), robot_world(Pose(3, -2, 1.0), gaussians=1)
    seen.value_map[0, :3] = seen.candidates[1].position
    pooled = network.policy.perceive(StepInputs(seen, network.config, SETTINGS).panorama(0.0)).pooled
    assert pooled[0].any(-1).tolist() == [True, False, True, False]


def test_each_fusion_acts_on_its_own_logits(small_network, episodes):
    logits = {
        fusion: roll_out(small_network(fusion=fusion, switches={"value_map": False}), episodes[:1])[0]
        for fusion in ("avg", "global", "local")
    }
    average, graph, local = logits.values()
    assert average.graph_share.item() == 0.5
    assert average.actions[0, 0] == average.graph[0, 0] + average.local[0, 0]
    assert torch.equal(graph.actions, graph.graph)
    assert sorted(local.actions[local.actions.isfinite()].tolist()) == sorted(local.local[0].tolist())
