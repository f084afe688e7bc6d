"""Two exported houses as all four benchmarks, with made-up features, and a model small enough to train at once."""

import json
import math
import shutil

import h5py
import numpy as np
import pytest

from sim_bridge.benchmarks.datasets.boxes import read_boxes
from sim_bridge.matterport.feature_files import ObjectRows, StoredMap
from sim_bridge.matterport.graph import Connectivity
from vln_ros.cli.main import main
from vln_ros.training.recipe import Recipe

VIEW_WIDTH, OBJECT_WIDTH, CLASSES = 8, 6, 5

SMALL = {
    "network.width": 16,
    "network.heads": 2,
    "network.feed_forward": 24,
    "network.view_width": VIEW_WIDTH,
    "network.positions": 64,
    "network.text_layers": 1,
    "network.panorama_layers": 1,
    "network.cross_layers": 1,
    "network.value_width": 8,
    "max_decisions": 6,
    "pretraining.batch": 4,
    "finetuning.batch": 4,
    "data.features": "views.hdf5",
    "data.connectivity": "connectivity",
}


def as_soon(item):
    """The target is the object `0`, which lies at heading 1 from everywhere."""
    corners = {"left_top": (-1, 1), "right_top": (1, 1), "right_bottom": (1, -1), "left_bottom": (-1, -1)}
    target = {
        name: {"heading": 1 + x / 10, "elevation": y / 10} for name, (x, y) in (corners | {"center": (0, 0)}).items()
    }
    boxes = [{"image_id": item["path"][-1], "target": target}]
    return item | {"instructions": [{"full": text} for text in item["instructions"]], "bboxes": boxes}


def as_rxr(item):
    """With a step back and forth, as RxR's paths have."""
    path = item["path"][:2] + item["path"]
    return item | {
        "instruction_id": item["path_id"],
        "instruction": item["instructions"][0],
        "language": "en-US",
        "path": path,
    }


@pytest.fixture(scope="session")
def dataset(exported, tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("dataset"), np.random.default_rng(0)
    shutil.copytree(exported, folder, ignore=shutil.ignore_patterns("scans"), dirs_exist_ok=True)
    for split in ("train", "val_unseen"):
        items = json.loads((folder / f"R2R_{split}.json").read_text())
        for name, convert in (("SOON", as_soon), ("RXR", as_rxr)):
            (folder / f"{name}_{split}.json").write_text(json.dumps(list(map(convert, items))))
    graphs = Connectivity(folder / "connectivity")
    boxes = read_boxes(folder / "BBox", graphs.scans())
    files = {
        name: h5py.File(folder / f"{name}.hdf5", "w") for name in ("views", "objects", "value_maps", "uncertainty")
    }
    shades = np.random.default_rng(1)
    for scan in graphs.scans():
        for viewpoint, number in graphs[scan].index.items():
            ids = ("0", *sorted(boxes.get((scan, viewpoint), {}).keys() - {"0"}))
            directions = np.column_stack([1 + np.arange(len(ids)) * math.tau / len(ids), np.zeros(len(ids))])
            features = random.normal(size=(len(ids), OBJECT_WIDTH + CLASSES))
            base, rows = graphs[scan].floor_position(number), random.uniform(0.01, 1, (30, 20))
            rows[:, :3] = base + random.uniform(-3, 3, (30, 3))
            entries = {
                "objects": ObjectRows(ids, directions, np.full((len(ids), 2), 50.0), features).entry(),
                "value_maps": StoredMap.of(rows, base).entry(),
            }
            key = f"{scan}_{viewpoint}"
            files["views"][key] = random.normal(size=(36, VIEW_WIDTH + CLASSES))
            files["uncertainty"][key] = shades.uniform(0, 1, (3, 8, 16)).astype(np.float16)
            for name, entry in entries.items():
                files[name].create_dataset(key, data=entry.data).attrs.update(entry.attributes)
    for file in files.values():
        file.close()
    return folder


@pytest.fixture(scope="session")
def shrunk(dataset):
    """The changes that put a recipe on this data, at this size."""

    def changes(benchmark="r2r"):
        objects = benchmark in ("reverie", "soon")
        return SMALL | {
            "data.benchmark": benchmark,
            "data.folder": str(dataset),
            "data.train": f"{benchmark.upper()}_train.json",
            "data.val_unseen": f"{benchmark.upper()}_val_unseen.json",
            "data.bboxes": "BBox" if benchmark == "reverie" else "",
            "data.object_features": "objects.hdf5" if objects else "",
            "network.object_width": OBJECT_WIDTH if objects else 0,
        }

    return changes


@pytest.fixture
def recipe(shrunk):
    return lambda benchmark="r2r", changes=(): Recipe().changed(shrunk(benchmark) | dict(changes))


@pytest.fixture
def train(tmp_path, capsys):
    """Runs `vln train` on a recipe into a folder of this name, and returns what it printed; with `fails`, its error."""

    def run(recipe, name, *words, fails=False):
        (path := tmp_path / "recipe.yaml").write_text(json.dumps(recipe.flat()))
        status = main(["train", str(path), "--out", str(tmp_path / name), *words])
        out, err = capsys.readouterr()
        assert (status != 0) == fails, err
        return err.splitlines()[-1] if fails else out

    return run


@pytest.fixture(scope="session")
def text_model(tmp_path_factory):
    """A folder with a small BERT, XLM-R or LXMERT of the real vocabulary. Its biases are as random as its matrices."""
    import torch
    import transformers

    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 24, "max_position_embeddings": 66}
    layers = {"num_hidden_layers": 2}
    configs = {
        "bert": transformers.BertConfig(**sizes, **layers),
        "xlm-roberta": transformers.XLMRobertaConfig(vocab_size=250_002, type_vocab_size=1, **sizes, **layers),
        "lxmert": transformers.LxmertConfig(**sizes, l_layers=2, x_layers=2, r_layers=1, num_qa_labels=2),
    }
    root = tmp_path_factory.mktemp("text_models")

    def folder(kind):
        if not (root / kind).exists():
            torch.manual_seed(0)
            model = transformers.AutoModelForPreTraining.from_config(configs[kind])
            for weight in model.parameters():
                weight.data += 0.1 * torch.randn_like(weight)
            model.save_pretrained(root / kind)
        return str(root / kind)

    return folder
