"""The policy stage's network: a backbone from the panorama to the logits, with its additions beside it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from vln_ros.learned.networks.batches import Panorama, Topology
from vln_ros.learned.networks.branches import GlobalBranch, HistoryBranch, LocalBranch, mask_with_stop
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.networks.encoders import PanoramaEncoder
from vln_ros.learned.networks.layers import masked_mean, score_head
from vln_ros.learned.networks.matching import ObjectMatcher
from vln_ros.learned.networks.plugins import PLUGINS, Clues, Plugin
from vln_ros.learned.networks.value_map import ValueMapBranch

_ROUTE_LENGTH = 5  # Its column in `Topology.locations`.


class Percept(NamedTuple):
    """A panorama, encoded.

    Attributes:
        tokens, mask: [B, C + V + O, W] and [B, C + V + O].
        pooled: The value map by candidate, if the network has that branch.
        sightings: [B, 1 + C, W] this place and each candidate, for the graph memory to keep.
    """

    panorama: Panorama
    tokens: Tensor
    mask: Tensor
    pooled: Tensor | None
    sightings: Tensor


class Logits(NamedTuple):
    """Each is minus infinity where there is no such choice.

    Attributes:
        actions: [B, 1 + G] for STOP and each node: what the agent acts on.
        graph, local: [B, 1 + G] and [B, 1 + C], the two branches' own, each times its share.
        graph_share: [B] from 0 to 1.
        objects: [B, O].
        summary: [B, 2W] both branches' STOP tokens, for a critic to judge the state by.
    """

    actions: Tensor
    graph: Tensor
    local: Tensor
    graph_share: Tensor
    objects: Tensor
    summary: Tensor


class PolicyNetwork(nn.Module):
    """At each step call `perceive`, put what it gives into the graph memory, and then call the network."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        is_duet = config.backbone == "duet"
        self._fusion = config.fusion if is_duet else None
        self.panorama = PanoramaEncoder(config)
        self.graph = GlobalBranch(config) if is_duet else None
        self.local = LocalBranch(config) if is_duet else HistoryBranch(config)
        self.share_head = score_head(2 * config.width, config.width) if self._fusion == "dynamic" else None
        self.object_head = score_head(config.width, config.width) if config.object_width else None
        self.value_map = ValueMapBranch(config) if config.switches.value_map else None
        self.matcher = ObjectMatcher(config) if config.switches.object_matching and config.object_width else None
        self.plugins = nn.ModuleDict({name: PLUGINS[name](config) for name, is_on in config.plugins if is_on})

    def perceive(self, panorama: Panorama) -> Percept:
        tokens, mask = self.panorama(panorama)
        candidates = tokens[:, : panorama.candidates.mask.shape[1]]
        sightings, pooled = torch.cat([masked_mean(tokens, mask)[:, None], candidates], dim=1), None
        if self.value_map:
            pooled = self.value_map.pool(panorama)
            sightings = sightings + self.value_map.to_memory(pooled)
        return Percept(panorama, tokens, mask, pooled, sightings)

    def forward(self, percept: Percept, topology: Topology, text: Tensor, text_mask: Tensor) -> Logits:
        """`text` is the [B, L, W] instruction state."""
        candidates, objects = percept.panorama.candidates, percept.panorama.objects
        first_object = percept.tokens.shape[1] - objects.mask.shape[1]
        numbers = torch.arange(topology.mask.shape[1], device=text.device)
        is_node = (topology.candidates[..., None] == numbers) & candidates.mask[..., None]
        frontier = topology.mask & (topology.steps == 0)
        clues = Clues(text, text_mask, topology, percept.tokens[:, first_object:], objects.mask, is_node.any(1))

        context, context_mask = self._context(clues)
        tokens = self.local(percept.tokens, percept.mask, topology, context, context_mask)
        graph, share, summary = self._graph_logits(topology, tokens[:, 0], context, context_mask)
        local = (1 - share) * self.local.head(tokens[:, : 1 + candidates.mask.shape[1]])[..., 0]
        object_tokens = tokens[:, 1 + first_object :]
        object_logits = (self.object_head(object_tokens) if self.object_head else object_tokens)[..., 0]
        if self.matcher:
            matches, for_stopping = self.matcher(objects, text, text_mask)
            object_logits, local = object_logits + matches, local + pad(for_stopping, (0, local.shape[1] - 1))

        actions = torch.zeros_like(graph) if self._fusion == "local" else graph
        if self._fusion != "global":
            actions = actions + _to_nodes(local, is_node, frontier)
        if self.value_map:
            valued = self.value_map(percept.pooled, percept.panorama, text, text_mask)
            actions = actions + _to_nodes(valued, is_node, frontier)
        actions = actions.where(mask_with_stop(clues.is_adjacent if self._fusion == "local" else frontier), -math.inf)
        for plugin in self._plugins():
            actions, object_logits = plugin.actions(clues, actions), plugin.objects(clues, object_logits)
        return Logits(
            actions,
            graph.where(mask_with_stop(frontier), -math.inf),
            local.where(mask_with_stop(candidates.mask), -math.inf),
            share[:, 0],
            object_logits.where(objects.mask, -math.inf),
            summary,
        )

    def _plugins(self) -> Iterator[Plugin]:
        return (each for each in self.plugins.values() if isinstance(each, Plugin))

    def _context(self, clues: Clues) -> tuple[Tensor, Tensor]:
        """The instruction with the plug-ins' tokens after it, and their mask."""
        if not self.plugins:
            return clues.text, clues.text_mask
        context = torch.cat([clues.text, *(each.context(clues) for each in self._plugins())], dim=1)
        return context, pad(clues.text_mask, (0, context.shape[1] - clues.text.shape[1]), value=True)

    def _graph_logits(self, topology: Topology, stop: Tensor, text: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        """`Logits.graph`, its [B, 1] share and `Logits.summary`, given the local branch's [B, W] STOP token.

        With no global branch, all that tells two distant nodes apart is which is nearer.
        """
        if not self.graph:
            nearness = pad(-topology.locations[..., _ROUTE_LENGTH], (1, 0))
            return nearness, stop.new_zeros(len(stop), 1), stop.repeat(1, 2)
        nodes = self.graph(topology, text, mask)
        summary = torch.cat([nodes[:, 0], stop], dim=-1)
        share = self.share_head(summary).sigmoid() if self.share_head else nodes.new_full((len(nodes), 1), 0.5)
        return share * self.graph.head(nodes)[..., 0], share, summary


def _to_nodes(logits: Tensor, is_node: Tensor, frontier: Tensor) -> Tensor:
    """Map [B, 1 + C] logits onto STOP and the graph, [B, 1 + G] (Gaussian map paper, Eq. 12 and 15).

    A candidate's node takes its logit. The way to any other node leads back through a visited candidate, so those
    nodes take the sum of the visited candidates' logits.

    Args:
        is_node: [B, C, G] whether a candidate is a node.
        frontier: [B, G].
    """
    own = (logits[:, 1:, None] * is_node).sum(1)
    back = (own * ~frontier).sum(1, keepdim=True)
    return torch.cat([logits[:, :1], own.where(is_node.any(1), back)], dim=1)
