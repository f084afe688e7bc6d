import json
import math
import re

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from vln_ros.core.errors import VlnError
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.learned.duet_files import convert_duet
from vln_ros.learned.loading import open_checkpoint, read_checkpoint
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.settings import LearnedSettings, Switches

FOUR_HEADS = LearnedSettings(heads=4)


def fine_tuned(state):
    return {"vln_bert": {"epoch": 1, "state_dict": state, "optimizer": {}}, "critic": {}}


def same_weights(first, second):
    return first.weights.keys() == second.weights.keys() and all(
        torch.equal(weight, second.weights[key]) for key, weight in first.weights.items()
    )


@pytest.fixture
def state(duet):
    return torch.load(duet / "reverie_objproj/checkpoint.pt", weights_only=True)["vln_bert"]["state_dict"]


@pytest.mark.parametrize("stage", ["", "pretrain_"])
@pytest.mark.parametrize(("task", "object_width"), [("r2r", 0), ("reverie", 768), ("soon", 2048)])
def test_the_full_size_model_takes_every_key(duet, stage, task, object_width):
    listed = json.loads((duet / "full_size_keys.json").read_text())
    shapes = listed[f"{stage}r2r"] | (listed[f"{stage}{task}_extra"] if task != "r2r" else {})
    state = {key: torch.zeros(()).expand(shape) for key, shape in shapes.items()}

    checkpoint = convert_duet(state if stage else fine_tuned(state), LearnedSettings())

    assert checkpoint.config == NetworkConfig(object_width=object_width)
    assert sum(weight.numel() for weight in checkpoint.weights.values()) == listed["parameter_counts"][task]


def test_every_layout_of_duets_gives_the_same_weights(state, tmp_path):
    bare = {key.removeprefix("vln_bert."): weight for key, weight in state.items()}
    pretrained = {key if re.match(r"\w+(_head|_linear)\.", key) else f"bert.{key}": w for key, w in bare.items()}
    pretrained["mlm_head.predictions.bias"] = torch.zeros(3)
    pretrained["bert.local_encoder.encoder.x_layers.1.lang_inter.dense.bias"] = torch.zeros(3)
    layouts = [pretrained, {f"module.{key}": weight for key, weight in pretrained.items()}]
    layouts.append(fine_tuned({f"module.{key}": weight for key, weight in state.items()}))
    for number, layout in enumerate(layouts):
        torch.save(layout, tmp_path / str(number), _use_new_zipfile_serialization=number > 0)
        assert same_weights(read_checkpoint(tmp_path / str(number), FOUR_HEADS), convert_duet(state, FOUR_HEADS))


def test_any_missing_key_is_refused_by_name(state):
    for key in list(state)[::7]:
        with pytest.raises(VlnError, match=f"lacks {re.escape(key.removeprefix('vln_bert.'))}"):
            convert_duet(fine_tuned({name: state[name] for name in state if name != key}), FOUR_HEADS)


@pytest.mark.parametrize(
    ("key", "weight", "fault"),
    [
        ("progress_head.weight", torch.zeros(2), "has surplus progress_head.weight"),
        ("mlm_head.predictions.bias", torch.zeros(2), "has surplus mlm_head.predictions.bias"),
        ("og_head.net.0.bias", torch.zeros(47), r"og_head.net.0.bias has shape \[47\].* \[48\]"),
        ("og_head.net.0.bias", torch.full((48,), math.nan), "og_head.net.0.bias is not all finite"),
    ],
)
def test_a_strange_weight_is_refused_by_name(state, key, weight, fault):
    with pytest.raises(VlnError, match=fault):
        convert_duet(fine_tuned(state | {f"vln_bert.{key}": weight}), FOUR_HEADS)


def test_a_model_without_the_share_head_loads_only_when_its_fusion_is_named(state):
    with pytest.raises(VlnError, match=r"dynamic fusion, not avg.*learned\.fusion"):
        convert_duet(state, LearnedSettings(heads=4, fusion="avg"))
    state = {key: weight for key, weight in state.items() if "sap_fuse_linear" not in key}
    with pytest.raises(VlnError, match=r"lacks sap_fuse_linear.*learned\.fusion"):
        convert_duet(state, FOUR_HEADS)
    assert convert_duet(state, LearnedSettings(heads=4, fusion="avg")).policy().share_head is None


def test_a_model_trained_without_graph_sprels_has_no_bias_by_distance(state):
    biased = [key for key in state if "sprel_linear" in key]
    without = convert_duet({key: state[key] for key in state if key not in biased}, FOUR_HEADS)
    assert same_weights(without, convert_duet(state | {key: 0 * state[key] for key in biased}, FOUR_HEADS))
    with pytest.raises(VlnError, match=r"lacks global_encoder\.sprel_linear"):
        convert_duet({key: state[key] for key in state if key != biased[0]}, FOUR_HEADS)


@pytest.mark.parametrize(("heads", "fault"), [(0, "give --heads"), (5, "5 attention heads do not divide")])
def test_the_head_count_is_never_guessed(state, heads, fault):
    with pytest.raises(VlnError, match=fault):
        convert_duet(state, LearnedSettings(heads=heads))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_no_pickled_code_runs(tmp_path):
    torch.save({"vln_bert": Trap(tmp_path / "ran")}, tmp_path / "model.pt")
    with pytest.raises(VlnError, match=r"model\.pt: is not a file of plain tensors"):
        read_checkpoint(tmp_path / "model.pt", FOUR_HEADS)
    assert not (tmp_path / "ran").exists()


def test_a_damaged_or_foreign_file_gets_one_line(duet, small_network, tmp_path):
    Checkpoint.of(small_network()).write(tmp_path / "cut_ours")
    (tmp_path / "cut_ours").write_bytes((tmp_path / "cut_ours").read_bytes()[:-9])
    (tmp_path / "cut_duet").write_bytes((duet / "r2r/checkpoint.pt").read_bytes()[:500_000])
    (tmp_path / "empty").touch()
    (tmp_path / "page").write_text("<!DOCTYPE html><title>Download</title>")
    (tmp_path / "folder").mkdir()
    torch.save([1, 2], tmp_path / "list")
    save_file({"weight": torch.zeros(1)}, tmp_path / "foreign")
    for path in [*tmp_path.iterdir(), tmp_path / "absent"]:
        with pytest.raises(VlnError, match=rf"^{re.escape(str(path))}: .+\Z"):
            read_checkpoint(path, FOUR_HEADS)


def test_our_file_keeps_weights_and_config(small_network, tmp_path):
    written = Checkpoint.of(small_network(switches={"appearance": False}))
    written.write(tmp_path / "model")
    read = open_checkpoint(str(tmp_path / "model"), LearnedSettings(), written.config.encoder)
    assert read.config == written.config
    assert same_weights(read, written)


def test_a_duet_file_can_be_stored_as_ours(state, tmp_path):
    converted = convert_duet(state, FOUR_HEADS).switched(Switches())
    converted.write(tmp_path / "model")
    assert same_weights(read_checkpoint(tmp_path / "model", LearnedSettings()), converted)


def test_our_file_refuses_what_does_not_fit_it(small_network, tmp_path):
    path, checkpoint = tmp_path / "model", Checkpoint.of(small_network())
    checkpoint.write(path)
    with pytest.raises(VlnError, match=r"needs features of google/siglip.* those of openai/clip"):
        open_checkpoint(str(path), LearnedSettings(), "openai/clip")
    with pytest.raises(VlnError, match="has 2 attention heads, not 4"):
        read_checkpoint(path, FOUR_HEADS)
    with safe_open(path, "pt") as file:
        about = file.metadata()
    save_file(dict(checkpoint.weights), tmp_path / "later", about | {"vln_ros.format": "3"})
    with pytest.raises(VlnError, match="has format 3"):
        read_checkpoint(tmp_path / "later", LearnedSettings())
    save_file({key: w for key, w in checkpoint.weights.items() if key != "language.text.modality"}, path, about)
    with pytest.raises(VlnError, match=r"lacks language\.text\.modality"):
        read_checkpoint(path, LearnedSettings())


def test_settings_switch_a_trained_addition_off(small_network, tmp_path):
    Checkpoint.of(small_network()).write(tmp_path / "model")
    read = read_checkpoint(tmp_path / "model", LearnedSettings(use=Switches(fgip=False, value_map=False)))
    updater = read.language().updater
    assert updater.picker is not None
    assert updater.refiner is None
    assert read.policy().value_map is None
