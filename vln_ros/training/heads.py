"""The parts that only training uses. A checkpoint leaves them out."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from vln_ros.learned.checkpoint import Network
from vln_ros.learned.networks.branches import mask_with_stop
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.networks.layers import CrossLayer, PostNormLayer, key_bias, layer_norm, score_head
from vln_ros.training.alignment import ClauseExperts
from vln_ros.training.rollouts.batch import Step


class WordHead(nn.Module):
    """DUET's masked-word head. The text reads each branch's input through that branch's own cross-attention."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.graph, self.local = (
            nn.ModuleList(PostNormLayer(*config.layer) for _ in range(config.cross_layers)) for _ in range(2)
        )
        self.transform = nn.Sequential(nn.Linear(config.width, config.width), nn.GELU(), layer_norm(config.width))
        self.bias = nn.Parameter(torch.zeros(config.vocabulary))

    def forward(self, network: Network, step: Step, chosen: Tensor) -> Tensor:
        """[N, vocabulary] logits for the N tokens that the [B, L] mask chooses."""
        policy, percept, topology = network.policy, step.percept, step.topology
        branches = [(policy.local.layers, self.local, policy.local.embed(percept.tokens, topology), percept.mask)]
        if policy.graph:
            branches.insert(0, (policy.graph.layers, self.graph, policy.graph.embed(topology), topology.mask))
        text_bias, results = key_bias(step.state.mask), []
        for crossings, mixings, seen, mask in branches:
            text, bias = step.state.text, key_bias(mask_with_stop(mask))
            for crossing, mixing in zip(crossings, mixings, strict=True):
                assert isinstance(crossing, CrossLayer)
                text = mixing(crossing.read(text, seen, bias), text_bias)
            results.append(text[chosen])
        return linear(self.transform(sum(results)), network.language.text.words.weight, self.bias)


class Heads(nn.Module):
    """Each is None where the recipe has no use for it."""

    def __init__(self, config: NetworkConfig, words: bool, view_classes: int, object_classes: int) -> None:
        super().__init__()
        width = config.width
        self.words = WordHead(config) if words else None
        self.view_classes = score_head(width, width, view_classes) if view_classes else None
        self.object_classes = score_head(width, width, object_classes) if object_classes else None
        self.critic = score_head(2 * width, width)
        self.experts = ClauseExperts(width) if config.switches.cgip and config.switches.tracking else None
