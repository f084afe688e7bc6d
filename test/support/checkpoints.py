"""Checkpoints of a small network for a robot with toy models, and a view of what reaches CGIP."""

import json

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from vln_ros.learned.checkpoint import Checkpoint, Network
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.networks.language import LanguageNetwork
from vln_ros.learned.settings import Switches
from vln_ros.models.settings import ModelSettings

KINDS = "geometric", "semantic", "appearance"
INTO_CGIP = "cgip", "view_doubt", "semantic", "value_map"
THREE_CLAUSES = "Leave the bedroom, walk past the desk and wait by the sofa."
_SIZES = {"width": 16, "heads": 2, "feed_forward": 24, "view_width": 8, "value_width": 8, "dropout": 0}


def write_checkpoint(path, *switches, trained=None):
    """Its weights are shaken, so that no addition is idle. Returns the path as a setting."""
    torch.manual_seed(0)
    layers = dict.fromkeys(("text_layers", "panorama_layers", "cross_layers"), 1)
    config = NetworkConfig(encoder=ModelSettings().encoder, switches=Switches.only(*switches), **_SIZES, **layers)
    network = Network(config)
    for weight in network.parameters():
        weight.data += 0.2 * torch.randn_like(weight)
    Checkpoint.of(network, trained).write(path)
    return str(path)


def rewrite_as_version_1(path):
    """A checkpoint or a snapshot, as it was written while `sampled_uncertainty` was called `uncertainty_panorama`."""
    with safe_open(path, "pt") as file:
        about = file.metadata()
    if "recipe" in about:
        recipe, progress = json.loads(about["recipe"]), json.loads(about["progress"])
        recipe["network.switches.uncertainty_panorama"] = recipe.pop("network.switches.sampled_uncertainty")
        del progress["renamed"]
        progress["best_spl"] = progress.pop("best_score")
        about = {"vln_ros.snapshot": "1", "recipe": json.dumps(recipe), "progress": json.dumps(progress)}
    else:
        config = json.loads(about["vln_ros.config"])
        config["switches"]["uncertainty_panorama"] = config["switches"].pop("sampled_uncertainty")
        about = {"vln_ros.format": "1", "vln_ros.config": json.dumps(config)}
    save_file({key: value.clone() for key, value in load_file(path).items()}, path, about)


def watch_cgip(monkeypatch):
    """A list that gains, at each step, whether the clauses' odds would be others without the semantic uncertainty."""
    forward, heeded = LanguageNetwork.forward, []

    def watched(network, state, views, *others):
        blind = views._replace(uncertainty=views.uncertainty * torch.tensor([1, 0, 1]))
        with_it, without = (forward(network, state, each, *others) for each in (views, blind))
        heeded.append(not torch.equal(with_it.clause_probs, without.clause_probs))
        return with_it

    monkeypatch.setattr(LanguageNetwork, "forward", watched)
    return heeded
