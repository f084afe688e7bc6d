"""The baselines' arithmetic, against the constants of the paper's Table S2."""

import math

import pytest
import torch

from vln_ros.learned.networks.batches import Topology
from vln_ros.learned.networks.config import NetworkConfig, Plugins
from vln_ros.learned.networks.plugins import PLUGINS, Clues

WIDTH = 8


def plugin(name):
    torch.manual_seed(0)
    return PLUGINS[name](NetworkConfig(width=WIDTH, heads=2, dropout=0))


def clues(history=None, objects=0):
    """Of three nodes, the first two of them adjacent."""
    random = torch.Generator().manual_seed(1)
    text, nodes, things = (torch.randn(1, count, WIDTH, generator=random) for count in (4, 3, objects))
    topology = Topology(*[None] * len(Topology._fields))._replace(embeddings=nodes, history=history)
    is_adjacent = torch.tensor([[True, True, False]])
    return Clues(text, torch.ones(1, 4).bool(), topology, things, torch.ones(1, objects).bool(), is_adjacent)


def test_each_has_a_switch():
    assert list(PLUGINS) == list(Plugins.model_fields)


def test_memtok_is_a_moving_average_in_16_tokens():
    memtok, history, memory = plugin("memtok"), torch.randn(1, 7, WIDTH), torch.zeros(16, WIDTH)
    for seen in history[0]:
        memory = 0.9 * memory + 0.1 * memtok.gates(seen).sigmoid()[:, None] * memtok.written(seen)
    torch.testing.assert_close(memtok.context(clues(history))[0], memtok.norm(memtok.slots.weight + memory))


def test_the_cache_forgets_all_but_the_last_64_places():
    cache, history = plugin("kv_cache"), torch.randn(1, 65, WIDTH)
    whole, last_64, last_63 = (cache.context(clues(history[:, first:])) for first in range(3))
    assert whole.shape == (1, 1, WIDTH)
    assert torch.equal(whole, last_64)
    assert not torch.equal(whole, last_63)


@pytest.mark.parametrize(
    ("logits", "gains"),
    [([0, 0, 0, 0], [0, 0, 0, 0.5]), ([0, 50, 0, 0], [0, 0.2, 0.2, 0]), ([0, -math.inf, 0, 0], [0, 0, 0, 0.5])],
)
def test_backtrack_favours_going_back_when_unsure_and_going_on_when_sure(logits, gains):
    logits = torch.tensor([logits]).float()
    torch.testing.assert_close(plugin("backtrack").actions(clues(), logits), logits + torch.tensor(gains))


def test_the_path_prior_is_at_most_its_weight_and_leaves_stop_alone():
    prior, seen = plugin("path_prior"), clues()
    prior.nodes.load_state_dict(prior.text.state_dict())
    seen.topology.embeddings[0, 1] = seen.summary[0, 0]
    stop, first, same, _ = prior.actions(seen, torch.zeros(1, 4))[0].tolist()
    assert (stop, same) == pytest.approx((0, 0.3))
    assert abs(first) < 0.29


@pytest.mark.parametrize(("objects", "refined"), [(9, 5), (2, 2), (0, 0)])
def test_coarse_to_fine_grounding_refines_the_best_five(objects, refined):
    assert (plugin("c2f_ground").objects(clues(objects=objects), torch.zeros(1, objects)) > 0).sum() == refined
