"""DUET's two encoders: of the instruction, once an episode, and of the panorama, at each step."""

import torch
from torch import Tensor, nn

from vln_ros.learned.networks.batches import LOCATION_COLUMNS, Panorama
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.networks.layers import (
    PostNormLayer,
    PreNormLayer,
    embedding,
    key_bias,
    layer_norm,
    normed_linear,
    zero_linear,
)

_VIEW, _CANDIDATE, _OBJECT = range(3)
_SAMPLED_COLUMNS, _RENDERED_COLUMNS = 3, 4  # Of `Tokens.uncertainty`.


class TextEncoder(nn.Module):
    """The first layers of a BERT."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.words = embedding(config.vocabulary, config.width)
        self.positions = embedding(config.positions, config.width)
        self.modality = nn.Parameter(torch.zeros(config.width))
        self.norm, self.dropout = layer_norm(config.width), nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(PostNormLayer(*config.layer) for _ in range(config.text_layers))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """[B, L] token ids to [B, L, W]."""
        tokens = self.dropout(self.norm(self.words(ids) + self.positions.weight[: ids.shape[1]] + self.modality))
        bias = key_bias(mask)
        for layer in self.layers:
            tokens = layer(tokens, bias)
        return tokens


class PanoramaEncoder(nn.Module):
    """Objects share the views' projection when their features are as wide."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, switches = config.width, config.switches
        self.views = normed_linear(config.view_width, width)
        self.objects = (
            None if config.object_width in (0, config.view_width) else normed_linear(config.object_width, width)
        )
        self.location = normed_linear(LOCATION_COLUMNS, width)
        self.uncertainty = zero_linear(_SAMPLED_COLUMNS, width) if switches.sampled_uncertainty else None
        self.rendered = zero_linear(_RENDERED_COLUMNS, width) if switches.uncertainty_panorama else None
        self.kinds = embedding(3, width)
        self.modality = nn.Parameter(torch.zeros(width))
        self.norm, self.dropout = layer_norm(width), nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(PreNormLayer(*config.layer) for _ in range(config.panorama_layers))
        self.last_norm = layer_norm(width)

    def forward(self, panorama: Panorama) -> tuple[Tensor, Tensor]:
        """[B, C + V + O, W] tokens, in that order, and their mask."""
        groups = [(panorama.candidates, self.views, _CANDIDATE), (panorama.views, self.views, _VIEW)]
        if panorama.objects.features.shape[-1]:
            groups.append((panorama.objects, self.objects or self.views, _OBJECT))
        embedded = []
        for group, project, kind in groups:
            tokens = project(group.features) + self.location(group.locations) + self.kinds.weight[kind]
            if self.uncertainty:
                tokens = tokens + self.uncertainty(group.uncertainty[..., :_SAMPLED_COLUMNS])
            if self.rendered:
                tokens = tokens + self.rendered(group.uncertainty[..., _SAMPLED_COLUMNS:])
            embedded.append(tokens)
        tokens = self.dropout(self.norm(torch.cat(embedded, dim=1) + self.modality))
        mask = torch.cat([group.mask for group, _, _ in groups], dim=1)
        bias = key_bias(mask)
        for layer in self.layers:
            tokens = layer(tokens, bias)
        return self.last_norm(tokens), mask
