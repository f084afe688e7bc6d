import numpy as np
import pytest
import torch
import transformers

from vln_ros.bench.hall import Hall
from vln_ros.models import precision
from vln_ros.models.encoders.siglip import SiglipImageEncoder, _load_tokenizer
from vln_ros.models.settings import ModelSettings

NAME = ModelSettings().encoder
IMAGES = [Hall().view(0, 0, heading).rgb for heading in (1, 2)]
SEGMENTS = [np.arange(6).reshape(2, 3).repeat(112, 0).repeat(75, 1), np.full((1, 1), -1)]


@pytest.fixture(scope="module")
def exact():
    return SiglipImageEncoder(NAME, "cpu").encode(IMAGES, SEGMENTS)


def test_an_image_in_a_batch_has_the_embedding_that_the_model_gives_it_alone(exact):
    pixels = torch.from_numpy(IMAGES[1]).permute(2, 0, 1)[None] / 127.5 - 1
    with torch.inference_mode():
        own = transformers.SiglipModel.from_pretrained(NAME).vision_model(pixel_values=pixels).pooler_output[0]
    assert exact[1][0] == pytest.approx((own / own.norm()).numpy(), abs=1e-5)
    assert [segments.shape for _, segments in exact] == [(6, 768), (0, 768)]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_gives_nearly_the_same_embeddings(exact, dtype):
    ((whole, segments),) = SiglipImageEncoder(NAME, "cpu", dtype).encode(IMAGES[:1], SEGMENTS[:1])
    assert segments.dtype == whole.dtype == np.float32
    assert not np.array_equal(segments, exact[0][1])
    assert min(whole @ exact[0][0], *(segments * exact[0][1]).sum(axis=1)) > 0.999


@pytest.mark.parametrize(
    ("device", "is_native", "expected"),
    [("cpu", True, torch.bfloat16), ("cpu", False, torch.float32), ("cuda:1", True, torch.float16)],
)
def test_the_default_precision_is_what_the_processor_is_good_at(monkeypatch, device, is_native, expected):
    monkeypatch.setattr(precision, "_cpu_computes_bfloat16", lambda: is_native)
    assert precision.resolve_precision("auto", device) == expected
    assert precision.resolve_precision("float32", device) == torch.float32


def test_the_compiled_tokenizer_alone_gives_the_ids_that_its_wrapper_does(monkeypatch):
    texts = ["a photo of a sofa.", "", " café  n°4 <eos> 椅子\n", "a very long name " * 40]
    wrapper = transformers.AutoTokenizer.from_pretrained(NAME)
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", lambda _: wrapper)
    ours = _load_tokenizer(NAME, 64)(texts)
    assert ours == wrapper(texts, padding="max_length", max_length=64, truncation=True)["input_ids"]
