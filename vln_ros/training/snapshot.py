"""All that a run needs to go on exactly as it would have, in one safetensors file.

It holds no generator's state: each step seeds its own from the recipe's seed and its number.
"""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from sim_bridge.matterport.records import some_of
from vln_ros.core.errors import VlnError, first_line
from vln_ros.core.files import replacing
from vln_ros.learned.metadata import FORMAT, RENAMED_SWITCHES, renamed
from vln_ros.training.recipe import Recipe

_FORMAT_KEY, _SWITCHES = "vln_ros.snapshot", "network.switches."
_RENAMED_FIELDS = {"best_spl": "best_score"}  # Since format 1.
_FREE = (
    "aim",
    "clauses.",
    "device",
    "precision",
    "chunk",
    "cached_steps",
    "save_every",
    "data.folder",
)  # These may change on resuming.


@dataclass
class Progress:
    """Steps count through both phases. `best_score` is -1 before the first validation.

    Attributes:
        renamed: The switches that have got other names since the run began. Its recipe may still use the old ones.
    """

    step: int = 0
    best_step: int = 0
    best_score: float = -1.0
    renamed: dict[str, str] = field(default_factory=dict)

    def meant(self, recipe: Recipe) -> Recipe:
        """What a recipe meant when this run began."""
        return recipe.changed(renamed(recipe.flat(), self.renamed, _SWITCHES))


def write_snapshot(path: Path, recipe: Recipe, progress: Progress, model: nn.Module, optimiser: Optimizer) -> None:
    tensors = {f"model/{key}": weight for key, weight in model.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": value for name, value in state.items()}
    about = {_FORMAT_KEY: FORMAT, "recipe": json.dumps(recipe.flat()), "progress": json.dumps(asdict(progress))}
    with replacing(path) as partial:
        save_file({key: value.cpu().contiguous() for key, value in tensors.items()}, partial, about)


def read_progress(path: Path, recipe: Recipe) -> Progress:
    """That of a new run if there is no file. Another recipe is refused, unless only a phase not yet begun differs."""
    if not path.exists():
        return Progress()
    try:
        with safe_open(path, "pt") as file:
            about = file.metadata() or {}
        if (names := RENAMED_SWITCHES.get(about[_FORMAT_KEY])) is None:
            raise VlnError(f"{path}: has format {about[_FORMAT_KEY]}, and this version reads formats up to {FORMAT}")
        earlier, stored = json.loads(about["recipe"]), json.loads(about["progress"])
        progress = Progress(**{_RENAMED_FIELDS.get(key, key): value for key, value in stored.items()})
    except (SafetensorError, KeyError, json.JSONDecodeError) as error:
        raise VlnError(f"{path}: not a readable snapshot: {first_line(error)}") from None
    progress.renamed |= {old: new for old, new in names.items() if earlier.get(_SWITCHES + old)}
    earlier = Recipe().flat() | renamed(earlier, names, _SWITCHES)  # A setting that came later had its default.
    recipe = progress.meant(recipe)
    free = (*_FREE, "finetuning.") if progress.step <= recipe.pretraining.steps else _FREE
    if changed := [key for key, value in recipe.flat().items() if not key.startswith(free) and earlier[key] != value]:
        raise VlnError(f"{path.parent}: was begun with other {some_of(changed)}; choose another folder")
    return progress


def restore(path: Path, model: nn.Module, optimiser: Optimizer) -> None:
    weights: dict[str, Tensor] = {}
    states: dict[int, dict[str, Any]] = defaultdict(dict)
    for key, value in load_file(path).items():
        kind, *names = key.split("/")
        if kind == "model":
            weights[names[0]] = value
        else:
            states[int(names[0])][names[1]] = value
    try:
        model.load_state_dict(weights)
    except RuntimeError:
        raise VlnError(f"{path}: was made from other feature files or another checkpoint") from None
    optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(states)})
