import numpy as np
import pytest
from toy_stages import ToyText

from vln_ros.models.loading import load_text_encoder
from vln_ros.models.matching import Matcher
from vln_ros.models.settings import ModelSettings
from vln_ros.models.vocabulary import COLOURS, ROOMS, SORTS, SURFACES, SYNONYMS, TEXTS, THINGS
from vln_ros.models.vocabulary.vectors import PACKAGED, vocabulary_vectors


class Counting:
    def __init__(self, encoder):
        self._encoder, self.texts = encoder, 0

    def encode(self, texts):
        self.texts += len(texts)
        return self._encoder.encode(texts)


@pytest.mark.parametrize("names", [SURFACES + THINGS, ROOMS, COLOURS])
def test_no_name_counts_twice(names):
    assert sorted(names) == sorted({name.strip().lower() for name in names} - {""})


def test_every_sort_is_in_the_vocabulary():
    assert set().union(*SORTS.values()) <= {*SURFACES, *THINGS, *ROOMS}


def test_synonyms_are_of_entries_and_are_none_themselves():
    assert SYNONYMS.keys() <= {*THINGS, *ROOMS}
    assert set().union(*SYNONYMS.values()).isdisjoint({*THINGS, *ROOMS})


@pytest.mark.parametrize(
    ("phrase", "entry"),
    [("doll", "hand truck"), ("skis", "sky"), ("tape", "faucet"), ("lorry", "hand truck"), ("hob", "wood stove")],
)
def test_a_name_that_is_only_spelled_like_a_synonym_or_like_its_entry_means_something_else(phrase, entry):
    matcher = Matcher(ToyText())
    assert (matcher.kin(phrase).names @ matcher.embed([entry])[0]).max() < 0.9


def test_the_packaged_vectors_are_the_default_models_and_spare_it_the_work():
    assert PACKAGED.exists(), "run tools/embed_vocabulary.py"
    encoder = Counting(load_text_encoder(ModelSettings(), "cpu"))
    vectors = vocabulary_vectors(encoder)
    assert encoder.texts == 1
    np.testing.assert_allclose(vectors[::-150], encoder.encode(TEXTS[::-150]), atol=1e-3)


def test_another_model_embeds_it_once_and_again_if_its_cache_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    encoder = Counting(ToyText())
    first, second = vocabulary_vectors(encoder), vocabulary_vectors(encoder)
    assert encoder.texts == len(TEXTS) + 2
    (cached,) = (tmp_path / "vln_ros").iterdir()
    cached.write_bytes(cached.read_bytes()[:1000])
    for each in (first, second, vocabulary_vectors(encoder)):
        np.testing.assert_array_equal(each, ToyText().encode(TEXTS))
