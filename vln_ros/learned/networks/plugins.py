"""The five baselines that S-EGIU is compared with (Instruction-as-State, section S3 and Tables S1 and S2).

The paper gives each a sentence and its constants, and the rest is our reading. Each is as light as it can be.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, pad, softplus

from vln_ros.learned.networks.batches import Topology
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.networks.layers import Attention, embedding, key_bias, layer_norm, masked_mean, normed_linear


class Clues(NamedTuple):
    """What a plug-in may read.

    Attributes:
        objects, object_mask: [B, O, W] and [B, O], as the panorama's encoder gives them.
        is_adjacent: [B, G] whether a node is one hop away.
    """

    text: Tensor
    text_mask: Tensor
    topology: Topology
    objects: Tensor
    object_mask: Tensor
    is_adjacent: Tensor

    @property
    def summary(self) -> Tensor:
        """[B, 1, W] of the instruction."""
        return masked_mean(self.text, self.text_mask)[:, None]


class Plugin(nn.Module):
    """It overrides one of three hooks, and keeps nothing between steps: `Topology.history` is its memory."""

    def context(self, clues: Clues) -> Tensor:
        """[B, N, W] tokens that the backbone reads beside the instruction."""
        return clues.text[:, :0]

    def actions(self, clues: Clues, logits: Tensor) -> Tensor:
        """From the [B, 1 + G] logits of STOP and the nodes, to those to act on."""
        return logits

    def objects(self, clues: Clues, logits: Tensor) -> Tensor:
        """The same for the [B, O] logits of the objects."""
        return logits


class MemTok(Plugin):
    """A fixed number of memory tokens, each a moving average of its own gated share of what was seen."""

    TOKENS, SMOOTHING = 16, 0.9

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.slots, self.gates = embedding(self.TOKENS, config.width), nn.Linear(config.width, self.TOKENS)
        self.written, self.norm = nn.Linear(config.width, config.width), layer_norm(config.width)

    def context(self, clues: Clues) -> Tensor:
        history = clues.topology.history
        ages = torch.arange(history.shape[1] - 1, -1, -1, device=history.device)
        shares = (1 - self.SMOOTHING) * self.SMOOTHING**ages * self.gates(history).mT.sigmoid()
        return self.norm(self.slots.weight + shares @ self.written(history))


class Backtrack(Plugin):
    """A sure policy is nudged onwards, and an unsure one back to a node that it passed. It has no weights."""

    EXPLORATION, RETURN = 0.2, 0.5

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()

    def actions(self, clues: Clues, logits: Tensor) -> Tensor:
        most = logits.isfinite().sum(1, keepdim=True).clamp(min=2).log()
        entropy = torch.special.entr(logits.detach().float().softmax(-1)).sum(1, keepdim=True) / most
        return logits + pad(
            torch.where(clues.is_adjacent, self.EXPLORATION * (1 - entropy), self.RETURN * entropy), (1, 0)
        )


class KvCache(Plugin):
    """The instruction's summary retrieves one token from the latest places."""

    CAPACITY = 64

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.retrieval, self.norm = Attention(config.width, config.heads, config.dropout), layer_norm(config.width)

    def context(self, clues: Clues) -> Tensor:
        cache = clues.topology.history[:, -self.CAPACITY :]
        return self.norm(self.retrieval(clues.summary, cache, torch.zeros_like(cache[..., :1]).mT))


class PathPrior(Plugin):
    """Each node gains its similarity to the instruction's summary."""

    WEIGHT, TEMPERATURE = 0.3, 1.0

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.text, self.nodes = (normed_linear(config.width, config.width) for _ in range(2))

    def actions(self, clues: Clues, logits: Tensor) -> Tensor:
        similarity = cosine_similarity(self.text(clues.summary), self.nodes(clues.topology.embeddings), dim=-1)
        return logits + pad(self.WEIGHT * similarity / self.TEMPERATURE, (1, 0))


class C2fGround(Plugin):
    """The objects most like the instruction's summary read its words, and gain by the result."""

    TOP, WEIGHT = 5, 0.5

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.width
        self.coarse, self.reading = normed_linear(width, width), Attention(width, config.heads, config.dropout)

    def objects(self, clues: Clues, logits: Tensor) -> Tensor:
        scale = clues.objects.shape[-1] ** -0.5
        coarse = scale * (clues.objects * self.coarse(clues.summary)).sum(-1)
        top = coarse.where(clues.object_mask, -math.inf).topk(min(self.TOP, coarse.shape[1])).indices
        chosen = clues.objects.take_along_dim(top[..., None], dim=1)
        fine = scale * (chosen * self.reading(chosen, clues.text, key_bias(clues.text_mask))).sum(-1)
        return logits.scatter_add(1, top, self.WEIGHT * softplus(coarse.gather(1, top) + fine).to(logits.dtype))


PLUGINS = {
    "memtok": MemTok,
    "backtrack": Backtrack,
    "kv_cache": KvCache,
    "path_prior": PathPrior,
    "c2f_ground": C2fGround,
}
"""By their switches in `Plugins`."""
