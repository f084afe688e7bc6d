"""A network's weights with its config, and our safetensors file for them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from vln_ros.core.errors import VlnError, first_line
from vln_ros.core.files import replacing
from vln_ros.learned.metadata import Metadata, Trained
from vln_ros.learned.networks.config import NetworkConfig, Plugins
from vln_ros.learned.networks.language import LanguageNetwork
from vln_ros.learned.networks.policy import PolicyNetwork
from vln_ros.learned.settings import Switches

_KEYS_NAMED = 5

Part = TypeVar("Part", LanguageNetwork, PolicyNetwork)


class Network(nn.Module):
    """Both stages' networks. A checkpoint's keys are this module's."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config, self.language, self.policy = config, LanguageNetwork(config), PolicyNetwork(config)


def weight_shapes(config: NetworkConfig) -> dict[str, tuple[int, ...]]:
    with torch.device("meta"):
        return {key: tuple(weight.shape) for key, weight in Network(config).state_dict().items()}


def check_weights(weights: Mapping[str, Tensor], shapes: Mapping[str, tuple[int, ...]]) -> None:
    """Refuse by name any key that is missing, surplus, of another shape or not finite."""
    faults = {"lacks": [key for key in shapes if key not in weights], "has surplus": sorted(weights.keys() - shapes)}
    if any(faults.values()):
        raise VlnError("; ".join(f"{fault} {_named(keys)}" for fault, keys in faults.items() if keys))
    for key, shape in shapes.items():
        if weights[key].shape != shape:
            raise VlnError(f"{key} has shape {list(weights[key].shape)}, and the other weights need {list(shape)}")
        if not weights[key].is_floating_point() or not weights[key].sum(dtype=torch.float32).isfinite():
            raise VlnError(f"{key} is not all finite floating-point numbers")


def _named(keys: Sequence[str]) -> str:
    more = f" and {len(keys) - _KEYS_NAMED} more" if len(keys) > _KEYS_NAMED else ""
    return ", ".join(keys[:_KEYS_NAMED]) + more


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """The weights may lie in a memory-mapped file. Each stage copies out its own part."""

    config: NetworkConfig
    weights: Mapping[str, Tensor]
    trained: Trained = field(default_factory=dict)

    @classmethod
    def of(cls, network: Network, trained: Trained | None = None) -> Checkpoint:
        return cls(network.config, network.state_dict(), trained or {})

    @classmethod
    def read(cls, path: Path) -> Checkpoint:
        about = Metadata.read(path)
        try:
            weights = load_file(path)
            check_weights(weights, weight_shapes(about.config))
        except (SafetensorError, OSError) as error:
            raise VlnError(f"{path}: not a readable checkpoint: {first_line(error)}") from None
        except VlnError as error:
            raise VlnError(f"{path}: {error}") from None
        return cls(about.config, weights, about.trained)

    def write(self, path: Path) -> None:
        about = Metadata(self.config, self.trained).texts()
        with replacing(path) as partial:
            save_file({key: _copy(weight, "cpu") for key, weight in self.weights.items()}, partial, about)

    def switched(self, switches: Switches, plugins: Plugins | None = None) -> Checkpoint:
        """With other additions. A new one is the same in every process. Those of `switches` start as the identity."""
        config = self.config.model_copy(update={"switches": switches, "plugins": plugins or self.config.plugins})
        if config == self.config:
            return self
        # The backbone's weights are all here already, so draw the least of it.
        bare = {"vocabulary": 1, "text_layers": 0, "panorama_layers": 0, "cross_layers": 0}
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            weights = {**Network(config.model_copy(update=bare)).state_dict(), **self.weights}
        return Checkpoint(config, {key: weights[key] for key in weight_shapes(config)}, self.trained)

    def language(self, device: str = "cpu") -> LanguageNetwork:
        return self._part(LanguageNetwork, "language.", device)

    def policy(self, device: str = "cpu") -> PolicyNetwork:
        return self._part(PolicyNetwork, "policy.", device)

    def _part(self, kind: type[Part], prefix: str, device: str) -> Part:
        with torch.device("meta"):
            part = kind(self.config)
        part.load_state_dict({key: _copy(self.weights[prefix + key], device) for key in part.state_dict()}, assign=True)
        return part.eval()


def _copy(weight: Tensor, device: str) -> Tensor:
    """In storage of its own: a stored tensor may be a view of another, with any strides."""
    return weight.detach().to(device, torch.float32, copy=True, memory_format=torch.contiguous_format)
