"""Where each model goes. No GPU is needed: the models are stood in for, or `meta` plays it."""

import weakref
from functools import cache

import numpy as np
import pytest
import torch
from toy_stages import ToyText

from vln_ros.core import device
from vln_ros.core.errors import VlnError
from vln_ros.language.needs import loading as needs
from vln_ros.models import loading
from vln_ros.models.encoders import siglip
from vln_ros.models.segmenters import sam2
from vln_ros.models.settings import ModelSettings
from vln_ros.perception.semantic_map import SemanticMap
from vln_ros.settings import AgentSettings, profile
from vln_ros.stages import load_language


@pytest.fixture
def placed(monkeypatch):
    """On a machine with two GPUs, the arguments that each model is made with."""
    made = {}
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(siglip, "SiglipImageEncoder", lambda _, *where: made.update(image=where))
    monkeypatch.setattr(siglip, "SiglipTextEncoder", lambda _, where: made.update(text=where) or ToyText())
    monkeypatch.setattr(sam2, "Sam2", lambda *arguments: made.update(sam2=arguments[-1]))
    return made


@pytest.mark.parametrize(("text_device", "expected"), [("", "cuda:1"), ("cpu", "cpu"), ("CUDA:0", "cuda:0")])
def test_the_models_go_to_their_own_device_and_the_map_stays(placed, text_device, expected):
    changes = {"device": "cpu", "models.device": "cuda:1", "models.text_device": text_device}
    settings = AgentSettings().changed(changes)
    built = SemanticMap.from_settings(settings)
    load_language(settings)
    assert placed == {"image": ("cuda:1", torch.float16), "sam2": "cuda:1", "text": expected}
    assert (built._device, built.embedder._device) == ("cpu", "cuda:1")


def test_by_default_they_follow_the_map(placed):
    for load in (loading.load_image_encoder, loading.load_text_encoder, loading.load_segmenter):
        load(ModelSettings(), "cuda:1")
    assert placed == {"image": ("cuda:1", torch.float16), "sam2": "cuda:1", "text": "cuda:1"}


def test_a_jetsons_language_stage_never_touches_the_gpu(placed, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(device, "_cuda_computes", lambda: pytest.fail("a CUDA context was made"))
    load_language(AgentSettings().changed(profile("jetson")))
    assert placed == {"text": "cpu"}


@pytest.mark.parametrize("key", ["models.device", "models.text_device"])
def test_a_device_that_is_not_there_is_named(placed, key):
    with pytest.raises(VlnError, match=key):
        AgentSettings().changed({key: "gpu"})
    with pytest.raises(VlnError, match=f"{key}=cuda:2, but torch sees 2 CUDA devices; set {key}=cpu"):
        load_language(AgentSettings().changed({key: "cuda:2"}))


def test_the_token_table_stays_behind_and_gives_the_same_rows():
    own = torch.nn.Embedding(9, 4)
    ids = torch.tensor([[8, 0, 3], [3, 3, 1]])
    np.testing.assert_array_equal(siglip._TokenTable(own.weight).to("meta")(ids), own(ids).detach())


@pytest.mark.parametrize(("name", "is_kept"), [("auto", True), ("jetson", False)])
def test_a_jetson_drops_the_models_for_needs_after_use(monkeypatch, name, is_kept):
    alive = weakref.WeakSet()

    class Models:
        def infer(self, need, is_wish):
            self.cycle = self  # As torch's modules have.
            alive.add(self)
            return "chair"

    monkeypatch.setattr(needs, "_models", cache(lambda *_: Models()))
    assert needs.infer_amenity(AgentSettings().changed(profile(name)).language, "I need a seat", True) == "chair"
    assert bool(alive) == is_kept
