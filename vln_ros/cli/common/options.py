"""The flags that every command with settings shares."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.core.yaml_file import brief
from vln_ros.settings import PROFILE_NAMES, AgentSettings, profile
from vln_ros.trained import as_trained

S = TypeVar("S", bound=AgentSettings)


def add_settings_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings (each flag overrides those above it; see docs/settings.md)")
    group.add_argument("--profile", choices=PROFILE_NAMES, default="auto", help="presets for a kind of machine")
    group.add_argument("--config", type=Path, metavar="YAML", help="a file of settings")
    group.add_argument("--seed", type=int, help="short for --set seed=SEED")
    group.add_argument("--checkpoint", metavar="F", help="use the learned stages, with these weights")
    group.add_argument("--heads", type=int, metavar="N", help="attention heads, for a DUET checkpoint of another size")
    group.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any setting, by its dotted key")


def read_settings(args: argparse.Namespace, stored: Mapping[str, Any] | None = None) -> Settings:
    """`stored` are the settings that a file was made with. They override the profile, and nothing else.

    What a checkpoint was trained with overrides only the defaults.
    """
    return read_settings_for(Settings(), args, stored)


def read_settings_for(defaults: S, args: argparse.Namespace, stored: Mapping[str, Any] | None = None) -> S:
    """The same, from another tree of settings."""
    settings = defaults.changed(profile(args.profile, defaults)).changed(stored or {})
    if args.config:
        settings = settings.changed_by_file(args.config)
    flags = {"seed": args.seed, "checkpoint": args.checkpoint, "learned.heads": args.heads}
    changes = {key: value for key, value in flags.items() if value is not None}
    return as_trained(settings.changed(changes | assignments(args.set)))


def assignments(words: Sequence[str]) -> dict[str, str]:
    """The values of `--set`, by key."""
    changes = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise VlnError(f"--set {brief(word)}: expected KEY=VALUE")
        changes[key.strip()] = value.strip()
    return changes
