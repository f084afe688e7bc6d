"""What a checkpoint's file says of itself beside the weights. Reading it needs no torch."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from vln_ros.core.errors import VlnError, first_line
from vln_ros.learned.networks.config import NetworkConfig

FORMAT = "2"
_FORMAT_KEY, _CONFIG_KEY, _TRAINED_KEY = "vln_ros.format", "vln_ros.config", "vln_ros.trained"

RENAMED_SWITCHES: Mapping[str, Mapping[str, str]] = {"1": {"uncertainty_panorama": "sampled_uncertainty"}, FORMAT: {}}
"""For each format of checkpoints and snapshots that can be read, what its switches are called now."""

Trained = Mapping[str, bool | int | float | str]
"""By dotted key, the settings under which a network is given what it was given in training."""


def renamed(values: Mapping[str, Any], names: Mapping[str, str], prefix: str) -> dict[str, Any]:
    """Flat settings in which each switch under `prefix` that is on has passed from its old name to its new one."""
    moved = dict(values)
    for old, new in names.items():
        if values.get(prefix + old):
            moved |= {prefix + old: False, prefix + new: True}
    return moved


@dataclass(frozen=True)
class Metadata:
    """In today's terms, whatever the format of the file.

    Attributes:
        renamed: The switches that were called otherwise when the file was written.
    """

    config: NetworkConfig
    trained: Trained
    renamed: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Metadata:
        try:
            with safe_open(path, "np") as file:
                return cls._parse(file.metadata() or {})
        except (SafetensorError, OSError, KeyError, json.JSONDecodeError) as error:
            raise VlnError(f"{path}: not a readable checkpoint: {first_line(error)}") from None
        except VlnError as error:
            raise VlnError(f"{path}: {error}") from None

    def texts(self) -> dict[str, str]:
        """As safetensors stores it."""
        config, trained = self.config.model_dump_json(), json.dumps(dict(self.trained), sort_keys=True)
        return {_FORMAT_KEY: FORMAT, _CONFIG_KEY: config, _TRAINED_KEY: trained}

    @classmethod
    def _parse(cls, texts: Mapping[str, str]) -> Metadata:
        if _FORMAT_KEY not in texts:
            raise VlnError("is a safetensors file, but not a checkpoint of this package")
        if (names := RENAMED_SWITCHES.get(texts[_FORMAT_KEY])) is None:
            raise VlnError(f"has format {texts[_FORMAT_KEY]}, and this version reads formats up to {FORMAT}")
        stored, trained = json.loads(texts[_CONFIG_KEY]), json.loads(texts.get(_TRAINED_KEY, "{}"))
        if not isinstance(stored, dict):
            raise VlnError(f"its {_CONFIG_KEY} is not a table of settings")
        if not isinstance(trained, dict) or not all(isinstance(each, int | float | str) for each in trained.values()):
            raise VlnError(f"its {_TRAINED_KEY} is not a table of settings")
        config = NetworkConfig().changed(stored)
        return cls(config.changed(renamed(config.flat(), names, "switches.")), trained, names)
