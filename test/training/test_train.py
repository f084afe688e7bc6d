"""`vln train`, from the command line to its files."""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
import torch
from checkpoints import KINDS
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from sim_bridge.benchmarks.scoring.scores import Scores
from vln_ros.cli.main import main
from vln_ros.core.errors import VlnError
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.learned.networks.config import Plugins
from vln_ros.learned.settings import Switches
from vln_ros.training.recipe import Recipe
from vln_ros.training.trainer import Trainer

RECIPES = sorted((Path(__file__).parents[2] / "config/train").glob("*.yaml"))
ALL_ADDITIONS = {f"network.switches.{name}": True for name in Switches.model_fields}
EVERY_PLUGIN = {f"network.plugins.{name}": True for name in Plugins.model_fields}
BOTH_PHASES = {"pretraining.steps": 4, "pretraining.mlm": 1, "pretraining.mrc": 1, "finetuning.steps": 3}


def weights(folder):
    return load_file(folder / "snapshot.safetensors")


def logged(folder):
    events = EventAccumulator(str(folder / "logs")).Reload()
    return {tag: {each.step: each.value for each in events.Scalars(tag)} for tag in events.Tags()["scalars"]}


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_every_recipe_runs_two_steps_of_each_phase(path, shrunk, text_model, train, tmp_path):
    full = Recipe().changed_by_file(path)
    full.check()
    kind = next(kind for kind in ("lxmert", "xlm-roberta", "bert") if kind in full.text_model)
    changes = shrunk(full.data.benchmark) | {"text_model": text_model(kind), "data.val_episodes": 3}
    changes |= {f"{name}.steps": min(2, getattr(full, name).steps) for name in ("pretraining", "finetuning")}
    changes["data.augmented"] = full.data.augmented and f"{full.data.benchmark.upper()}_val_seen.json"
    recipe = full.changed(changes)
    assert full.aim in train(recipe, "run")
    assert list(logged(tmp_path / "run")["optimiser/gradient_norm"]) == list(range(1, recipe.steps + 1))
    assert Checkpoint.read(tmp_path / "run/best.safetensors").config.switches == full.network.switches


def test_a_resumed_run_equals_an_unbroken_one(recipe, train, tmp_path, monkeypatch):
    noisy = {"finetuning.method": "a2c", "finetuning.feature_dropout": 0.3, "pretraining.detours": 0.3}
    noisy |= {"pretraining.mirror": 0.5, "finetuning.mirror": 0.5, "finetuning.word_dropout": 0.2}
    recipe = recipe(changes=BOTH_PHASES | ALL_ADDITIONS | noisy | {"save_every": 2, "data.val_episodes": 3})
    train(recipe, "unbroken")
    step, kills = Trainer._step, {3, 4, 6}

    def killed_once(self, number):
        if number in kills:
            kills.remove(number)
            raise KeyboardInterrupt
        return step(self, number)

    monkeypatch.setattr(Trainer, "_step", killed_once)
    while kills:
        assert "interrupted" in train(recipe, "broken", fails=True)
    train(recipe, "broken")
    torch.testing.assert_close(weights(tmp_path / "broken"), weights(tmp_path / "unbroken"), rtol=0, atol=0)
    assert (tmp_path / "broken/scores.json").read_bytes() == (tmp_path / "unbroken/scores.json").read_bytes()


def test_two_processes_stay_in_step_with_one(recipe, train, tmp_path):
    """The batch is odd, and each process cuts its share again. Adam's first moments are the gradients themselves."""
    changes = {"network.dropout": 0, "pretraining.batch": 5, "finetuning.batch": 5, "data.val_episodes": 3}
    train(recipe("reverie", BOTH_PHASES | ALL_ADDITIONS | changes | {"pretraining.og": 1}), "one")
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", "--master-port=29617"]
    command = ["-m", "vln_ros.cli", "train", tmp_path / "recipe.yaml", "--set=chunk=2", "--out", tmp_path / "two"]
    subprocess.run([sys.executable, *torchrun, *command], check=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    one, two = (
        {key: value for key, value in weights(tmp_path / n).items() if "_sq" not in key} for n in ("one", "two")
    )
    assert max(value.abs().max() for key, value in one.items() if key.endswith("exp_avg")) > 0.1
    torch.testing.assert_close(two, one, rtol=0.01, atol=1e-3)
    assert len(json.loads((tmp_path / "two/predictions.json").read_text())) == 30


@pytest.mark.parametrize(
    ("benchmark", "network"),
    [
        ("r2r", {}),
        ("reverie", EVERY_PLUGIN),
        ("soon", {}),
        ("r2r", {"network.backbone": "history", "pretraining.mlm": 0.3}),
    ],
)
def test_validation_gives_what_vln_eval_gives(benchmark, network, recipe, train, dataset, tmp_path):
    changes = {"pretraining.steps": 6, "pretraining.rate": 0.01, "network.view_sectors": 4 * (benchmark == "r2r")}
    recipe = recipe(benchmark, ALL_ADDITIONS | changes | network | {"data.val_episodes": 1})
    train(recipe, "run")
    files = recipe.data.model_dump(include={"connectivity", "features", "object_features", "bboxes"})
    flags = [f"--{key.replace('_', '-')}={dataset / name}" for key, name in files.items() if name]
    flags += [f"--annotations={dataset / recipe.data.val_unseen}", f"--checkpoint={tmp_path}/run/best.safetensors"]
    assert main(["eval", f"--benchmark={benchmark}", *flags, "--set=learned.max_decisions=6", f"--out={tmp_path}"]) == 0
    predictions = json.loads((tmp_path / "predictions.json").read_text())
    paths = [each["trajectory"][0]["path"] if benchmark == "soon" else each["trajectory"] for each in predictions]
    assert max(map(len, paths)) > 2
    assert json.loads((tmp_path / "run/predictions.json").read_text()) == predictions


def test_it_learns_and_keeps_its_best(recipe, train, tmp_path):
    changes = {"pretraining.steps": 90, "pretraining.rate": 0.01, "pretraining.batch": 12, "network.view_sectors": 4}
    changes |= {"network.dropout": 0, "pretraining.validate_every": 30, "data.val_unseen": "R2R_train.json"}
    # The last phase wrecks the network.
    train(recipe(changes=changes | {"finetuning.steps": 2, "finetuning.rate": 1}), "run")
    curve = logged(tmp_path / "run")["val_unseen/spl"]
    best = json.loads((tmp_path / "run/scores.json").read_text())["spl"]
    assert best == pytest.approx(max(curve.values()))
    assert best > 70 > curve[92]


def test_a_blend_is_kept_and_training_goes_on_unblended(recipe, train, tmp_path, monkeypatch):
    rising, means = itertools.count(), Scores.means
    monkeypatch.setattr(Scores, "means", lambda scores: means(scores) | {"spl": next(rising)})
    changes = {"finetuning.steps": 1, "finetuning.rate": 0.01, "finetuning.blend": 0.25, "data.val_episodes": 1}
    train(recipe(changes=changes | {"pretraining.steps": 1}), "run")
    key = "policy.graph.head.0.weight"
    best, pretrained = (load_file(tmp_path / f"run/{name}.safetensors")[key] for name in ("best", "pretrained"))
    trained = weights(tmp_path / "run")[f"model/network.{key}"]
    assert (trained - pretrained).abs().max() > 0.005
    torch.testing.assert_close(best, 0.25 * pretrained + 0.75 * trained)


def test_the_recipe_says_which_score_chooses_the_best(recipe, train, monkeypatch):
    steps, means = itertools.count(), Scores.means
    monkeypatch.setattr(Scores, "means", lambda scores: means(scores) | {"spl": 50 - (n := next(steps)), "sr": n})
    changes = {"pretraining.steps": 2, "pretraining.validate_every": 1, "data.val_episodes": 1, "best_by": "sr"}
    assert "is from step 2" in train(recipe(changes=changes), "run")


def test_seeds_give_a_mean_and_a_deviation(recipe, train, tmp_path):
    train(recipe(changes={"pretraining.steps": 1, "data.val_episodes": 1}), "run", "--seeds", "1", "2")
    errors_m = [json.loads((tmp_path / f"run/seed{seed}/scores.json").read_text())["ne"] for seed in (1, 2)]
    assert errors_m[0] != errors_m[1]
    expected = {"mean": statistics.mean(errors_m), "deviation": statistics.stdev(errors_m)}
    assert json.loads((tmp_path / "run/seeds.json").read_text())["ne"] == pytest.approx(expected)


def test_a_checkpoint_is_taken_up_with_new_additions_in_mixed_precision(recipe, train, tmp_path):
    train(recipe(changes={"pretraining.steps": 1, "data.val_episodes": 1}), "first")
    start = tmp_path / "first/pretrained.safetensors"
    changes = {
        "checkpoint": str(start),
        "network.width": 32,
        "precision": "bfloat16",
        "seed": 5,
        "data.val_episodes": 1,
    }
    train(recipe(changes=BOTH_PHASES | ALL_ADDITIONS | changes | {"network.plugins.memtok": True}), "second")
    assert "has the backbone duet" in train(
        recipe(changes=BOTH_PHASES | changes | {"network.backbone": "history"}), "third", fails=True
    )
    before, after = Checkpoint.read(start), Checkpoint.read(tmp_path / "second/best.safetensors")
    assert (after.config.width, after.config.switches, after.config.plugins.memtok) == (16, Switches(), True)
    assert 0 < max((after.weights[key] - weight).abs().max() for key, weight in before.weights.items()) < 1e-3


def test_only_a_phase_not_yet_begun_may_change_on_resuming(recipe, train, tmp_path):
    recipe = recipe(changes={"pretraining.steps": 1, "data.val_episodes": 1})
    train(recipe, "run")
    train(recipe, "run", "--set=finetuning.steps=1", "--set=chunk=3", "--set=clauses.boundary_weight=0")
    before = (tmp_path / "run/snapshot.safetensors").read_bytes()
    assert "other finetuning.steps" in train(recipe, "run", "--set=finetuning.steps=2", fails=True)
    assert (tmp_path / "run/snapshot.safetensors").read_bytes() == before
    (tmp_path / "run/snapshot.safetensors").write_bytes(before[:100])
    assert "not a readable snapshot" in train(recipe, "run", fails=True)
    (tmp_path / "run/snapshot.safetensors").unlink()
    assert "no snapshot to resume from" in train(recipe, "run", fails=True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("pretraining.step=3", "did you mean pretraining.steps"),
        ("pretraining.steps=0", "both 0"),
        ("pretraining.og=1", "r2r has no objects"),
        ("best_by=RGS", "best_by cannot be rgs"),
        ("network.plugins.c2f_ground=true", "c2f_ground needs objects"),
        ("data.benchmark=SOON", "needs data.object_features"),
        ("data.train=absent.json", "absent.json"),
        ("data.augmented=R2R_val_seen.json, REVERIE_train.json", "this is a REVERIE file"),
        ("network.view_width=14", "has 13 columns"),
        ("network.view_width=13", "no class logits"),
        ("network.vocabulary=100", "has 30522 tokens"),
    ],
)
def test_a_bad_recipe_is_refused_by_name(change, cause, recipe, train, tmp_path):
    assert cause in train(recipe(changes=BOTH_PHASES | {"finetuning.steps": 0}), "run", "--set", change, fails=True)
    assert not (tmp_path / "run/snapshot.safetensors").exists()


def test_the_panorama_shows_all_three_uncertainties_unless_one_is_named():
    alone = Recipe().changed({"network.switches.uncertainty_panorama": True})
    named = alone.changed({"network.switches.semantic": True})
    assert alone.completed().network.switches == Switches.only("uncertainty_panorama", *KINDS)
    assert named.completed() == named


def test_only_english_is_mirrored(recipe):
    changes = {"finetuning.steps": 1, "finetuning.mirror": 0.5}
    recipe("rxr", changes | {"data.language": "en-US, en-IN"}).check()
    with pytest.raises(VlnError, match="only English"):
        recipe("rxr", changes | {"data.language": "en,hi"}).check()


def test_the_features_name_the_checkpoints_encoder(recipe, train, dataset, tmp_path):
    views = shutil.copyfile(dataset / "views.hdf5", tmp_path / "views.hdf5")
    with h5py.File(views, "a") as file:
        file.attrs["encoder"] = "some/encoder"
    recipe = recipe(changes={"pretraining.steps": 1, "data.val_episodes": 1})
    named = recipe.changed({"data.features": str(views)})
    assert "no value_maps.hdf5" in train(named.changed({"network.switches.value_map": True}), "maps", fails=True)
    train(named, "named")
    assert Checkpoint.read(tmp_path / "named/best.safetensors").config.encoder == "some/encoder"
    train(recipe, "other")
    start = f"--set=checkpoint={tmp_path}/other/best.safetensors"
    assert "was made by some/encoder" in train(named, "mixed", start, fails=True)
