"""The backbones' branches. Token 0 is STOP.

DUET has a global branch over the graph memory, and a local one over the panorama. The history transformer has only one.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from vln_ros.learned.networks.batches import LOCATION_COLUMNS, MOVE_COLUMNS, Topology
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.networks.layers import CrossLayer, PostNormLayer, embedding, key_bias, normed_linear, score_head

_STOP_LOCATION = (0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0)


def with_stop(tokens: Tensor) -> Tensor:
    """Put a row of zeros before [B, N, W] tokens."""
    return pad(tokens, (0, 0, 1, 0))


def mask_with_stop(mask: Tensor) -> Tensor:
    return pad(mask, (1, 0), value=True)


class _Branch(nn.Module):
    def __init__(self, config: NetworkConfig, location_columns: int) -> None:
        super().__init__()
        self.location = normed_linear(location_columns, config.width)
        self.layers = nn.ModuleList(CrossLayer(*config.layer) for _ in range(config.cross_layers))
        self.head = score_head(config.width, config.width)

    def _read(self, tokens: Tensor, bias: Tensor, text: Tensor, text_mask: Tensor) -> Tensor:
        text_bias = key_bias(text_mask)
        for layer in self.layers:
            tokens = layer(tokens, bias, text, text_bias)
        return tokens


class GlobalBranch(_Branch):
    """Attention between two nodes is biased by the length of the route between them."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config, LOCATION_COLUMNS)
        self.steps = embedding(config.step_ids, config.width)
        self.distance = nn.Linear(1, 1)

    def embed(self, topology: Topology) -> Tensor:
        """[B, 1 + G, W] before any attention."""
        locations = with_stop(topology.locations)
        locations[:, 0] = locations.new_tensor(_STOP_LOCATION)
        steps = pad(topology.steps, (1, 0)).clamp(max=self.steps.num_embeddings - 1)
        return with_stop(topology.embeddings) + self.steps(steps) + self.location(locations)

    def forward(self, topology: Topology, text: Tensor, text_mask: Tensor) -> Tensor:
        bias = self.distance(pad(topology.distances_m, (1, 0, 1, 0))[..., None])[..., 0]
        return self._read(self.embed(topology), bias + key_bias(mask_with_stop(topology.mask)), text, text_mask)


class LocalBranch(_Branch):
    """The 2D scores (Gaussian map paper, Eq. 14). Each token is told of the start, and a candidate where it lies."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config, 2 * LOCATION_COLUMNS)

    def embed(self, tokens: Tensor, topology: Topology) -> Tensor:
        """From the panorama's [B, C + V + O, W] tokens to [B, 1 + C + V + O, W], before any attention."""
        own = topology.locations.take_along_dim(topology.candidates[..., None], dim=1)
        own = pad(own, (0, 0, 1, tokens.shape[1] - own.shape[1]))
        locations = torch.cat([topology.start[:, None].expand_as(own), own], dim=-1)
        return with_stop(tokens) + self.location(locations)

    def forward(self, tokens: Tensor, mask: Tensor, topology: Topology, text: Tensor, text_mask: Tensor) -> Tensor:
        return self._read(self.embed(tokens, topology), key_bias(mask_with_stop(mask)), text, text_mask)


class HistoryBranch(LocalBranch):
    """In the manner of HAMT ("History Aware Multimodal Transformer for Vision-and-Language Navigation").

    Each step so far is one token, of what was seen and the hop that led there. The panorama's tokens attend to those
    and to the instruction, and each is scored by its product with the instruction's first token.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        self.moves, self.steps = normed_linear(MOVE_COLUMNS, config.width), embedding(config.step_ids, config.width)
        self.temporal = PostNormLayer(*config.layer)

    def forward(self, tokens: Tensor, mask: Tensor, topology: Topology, text: Tensor, text_mask: Tensor) -> Tensor:
        count = topology.history.shape[1]
        steps = torch.arange(count, device=tokens.device).clamp(max=self.steps.num_embeddings - 1)
        bias = key_bias(pad(mask_with_stop(mask), (0, count), value=True))
        history = topology.history + self.moves(topology.moves) + self.steps(steps)
        history = self.temporal(history, bias.new_zeros(len(bias), 1, count))
        read = self._read(torch.cat([self.embed(tokens, topology), history], dim=1), bias, text, text_mask)
        return read[:, :-count] * text[:, :1]
