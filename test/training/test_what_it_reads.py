"""What training and `vln eval` take from a folder of features, and what a checkpoint keeps of that."""

import json
import shutil

import h5py
import numpy as np
import pytest
import torch
from checkpoints import INTO_CGIP, KINDS, rewrite_as_version_1, watch_cgip, write_checkpoint
from safetensors.torch import load_file
from toy_stages import ToyImage

from sim_bridge.features import extractor
from sim_bridge.matterport.graph import Connectivity
from vln_ros.cli.main import main
from vln_ros.learned import inputs
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.training.trainer import Trainer

BRIEF = {"pretraining.steps": 1, "data.val_episodes": 1, "max_decisions": 3, "network.dropout": 0}


def on(*switches):
    return {f"network.switches.{name}": True for name in switches}


@pytest.fixture
def features(dataset, tmp_path):
    """Copies some of the files into a folder of their own, with settings if given, and returns the views' path."""

    def copy(*names, **settings):
        (folder := tmp_path / "features").mkdir(exist_ok=True)
        for name in ("views", *names):
            shutil.copy(dataset / f"{name}.hdf5", folder)
        if settings:
            files = dict.fromkeys(("views", "value_maps", "uncertainty"), "model")
            (folder / "recipe.json").write_text(json.dumps({"format": 1, "files": files, **settings}))
        return str(folder / "views.hdf5")

    return copy


@pytest.fixture
def evaluate(dataset, tmp_path, capsys):
    """Runs `vln eval` on one episode, and returns what it printed as errors."""

    def run(checkpoint, *words, fails=False):
        split = f"--annotations={dataset}/R2R_val_unseen.json", f"--connectivity={dataset}/connectivity", "--limit=1"
        status = main(["eval", "--benchmark=r2r", *split, f"--checkpoint={checkpoint}", f"--out={tmp_path}", *words])
        errors = capsys.readouterr().err
        assert (status != 0) == fails, errors
        return errors

    return run


@pytest.fixture
def pooled(monkeypatch):
    """A list of the panoramas that have gone into the network."""
    panoramas, pool = [], inputs.pool_panorama
    monkeypatch.setattr(inputs, "pool_panorama", lambda images, yaw: panoramas.append(images) or pool(images, yaw))
    return panoramas


def test_the_panorama_is_learned_and_evaluated_without_value_maps(recipe, train, features, evaluate, pooled, tmp_path):
    views, best = features("uncertainty"), tmp_path / "run/best.safetensors"
    train(recipe(changes=BRIEF | on("uncertainty_panorama", *KINDS) | {"data.features": views}), "run")
    assert Checkpoint.read(best).weights["policy.panorama.rendered.weight"].any()
    pooled.clear()
    evaluate(best, f"--features={views}")
    start = json.loads((tmp_path / "predictions.json").read_text())[0]["trajectory"][0][0]
    with h5py.File(tmp_path / "features/uncertainty.hdf5", locking=False) as file:
        np.testing.assert_array_equal(pooled[0], next(file[key] for key in file if key.endswith(start)))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("absent", "no uncertainty.hdf5 lies beside"),
        ("cut", "uncertainty.hdf5: not a readable HDF5 file"),
        ("lacking", "uncertainty.hdf5 lacks"),
        (np.zeros((36, 3)), "is not an uncertainty panorama"),
        (np.full((3, 8, 16), np.inf), "is not an uncertainty panorama"),
    ],
)
def test_unusable_panoramas_are_refused(recipe, train, features, evaluate, tmp_path, fault, cause):
    views, path = features("uncertainty"), tmp_path / "features/uncertainty.hdf5"
    with h5py.File(path, "a") as file:
        for key in list(file):
            del file[key]
            if not isinstance(fault, str):
                file[key] = fault
    if isinstance(fault, str) and fault != "lacking":
        path.unlink() if fault == "absent" else path.write_bytes(path.read_bytes()[:99])
    changes = BRIEF | on("uncertainty_panorama") | {"data.features": views}
    assert cause in train(recipe(changes=changes), "run", fails=True)
    checkpoint = write_checkpoint(tmp_path / "model", "uncertainty_panorama")
    (line,) = evaluate(checkpoint, f"--features={views}", "--set=learned.attach=true", fails=True).splitlines()
    assert cause in line


def test_the_skyboxes_are_rendered_as_in_training(exported, evaluate, pooled, tmp_path, monkeypatch):
    monkeypatch.setattr(extractor, "load_image_encoder", lambda *_: ToyImage())
    trained = {"benchmark.survey_features": True, "benchmark.view_size_px": 48, "benchmark.panorama_width_px": 32}
    trained["learned.task"], trained["learned.max_decisions"] = "r2r", 1
    evaluate(write_checkpoint(tmp_path / "model", "uncertainty_panorama", trained=trained), f"--scans={exported}/scans")
    (panorama,) = pooled
    assert panorama.shape == (3, 16, 32)
    assert np.nanmax(panorama) > 0


def test_the_maps_semantic_uncertainty_reaches_cgip(recipe, train, dataset, evaluate, tmp_path, monkeypatch):
    heeded, step, while_training = watch_cgip(monkeypatch), Trainer._step, []
    monkeypatch.setattr(Trainer, "_step", lambda *given: (step(*given), while_training.extend(heeded))[0])
    train(recipe(changes=BRIEF | on(*INTO_CGIP)), "run")
    assert any(while_training)
    for doubt in (True, False):
        heeded.clear()
        words = f"--features={dataset}/views.hdf5", f"--set=learned.use.view_doubt={doubt}", "--limit=6"
        evaluate(tmp_path / "run/best.safetensors", *words)
        assert heeded
        assert any(heeded) == doubt


def test_a_version_1_run_resumes_by_the_recipe_that_began_it(recipe, train, features, tmp_path):
    begun = recipe(changes=BRIEF | on(*KINDS) | {"data.features": features("value_maps")})
    sampled, as_it_was_called = begun.changed(on("sampled_uncertainty")), begun.changed(on("uncertainty_panorama"))
    more = "--set=finetuning.steps=1"
    train(sampled, "new")
    for path in shutil.copytree(tmp_path / "new", tmp_path / "old").glob("*.safetensors"):
        rewrite_as_version_1(path)
    train(sampled, "new", more)
    for either in (as_it_was_called, as_it_was_called, sampled):  # After the first, the snapshot is of version 2.
        train(either, "old", more)
    old, new = (load_file(tmp_path / name / "snapshot.safetensors") for name in ("old", "new"))
    torch.testing.assert_close(old, new, rtol=0, atol=0)
    assert "was begun with other network.switches" in train(as_it_was_called, "new", more, fails=True)


def test_a_checkpoint_carries_its_graphs_its_limits_and_its_features(recipe, train, features, dataset, tmp_path):
    made = {"map.code_prior": 0.25, "perception.value_map_rows": 30, "benchmark.panorama_width_px": 16, "seed": 4}
    changes = BRIEF | on("uncertainty_panorama") | {"data.features": features("value_maps", "uncertainty", **made)}
    train(recipe(changes=changes | on("value_map")), "first")
    first = Checkpoint.read(tmp_path / "first/best.safetensors").trained
    graph = Connectivity(dataset / "connectivity")[json.loads((dataset / "R2R_train.json").read_text())[0]["scan"]]
    edges_m = [graph.distances_m[number, other] for number, row in enumerate(graph.neighbours) for other in row]
    assert first["perception.waypoint_reach_m"] == pytest.approx(np.median(edges_m), abs=0.05)
    expected = {"sim.camera_height_m": 1.5, "learned.task": "r2r", "learned.max_decisions": 3, "map.code_prior": 0.25}
    expected |= {"perception.panorama_width_px": 16, "perception.value_map_rows": 30, "map.position_prior_m": 0.1}
    assert first.items() >= expected.items()
    assert not first.keys() & {"seed", "map.max_gaussians", "models.segmenter"}

    (tmp_path / "features/recipe.json").unlink()
    start = {"checkpoint": str(tmp_path / "first/pretrained.safetensors"), "max_decisions": 2}
    train(recipe(changes=changes | start), "second")
    kept = {key: value for key, value in first.items() if "value_map" not in key} | {"learned.max_decisions": 2}
    assert Checkpoint.read(tmp_path / "second/best.safetensors").trained == kept


def test_eval_says_how_its_features_differ_from_those_of_training(features, evaluate, tmp_path, caplog):
    views = features("value_maps", **{"map.code_prior": 0.25})
    checkpoint = write_checkpoint(tmp_path / "model", "value_map", trained={"map.code_prior": 0.5})
    words = f"--features={views}", "--set=learned.assumed_encoder=google/siglip2-base-patch16-224"
    evaluate(checkpoint, *words)
    assert caplog.messages == [f"{views}: map.code_prior is 0.25, but {checkpoint} was trained with 0.5"]
    (tmp_path / "features/recipe.json").write_text("[]")
    assert "recipe.json: expected a JSON object" in evaluate(checkpoint, *words, fails=True)
