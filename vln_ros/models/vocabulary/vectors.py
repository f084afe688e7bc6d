"""The vocabulary's embeddings. They take a CPU over a minute, so the default model's come with the package."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from vln_ros.core.files import replacing
from vln_ros.core.geometry import Array
from vln_ros.models.protocols import TextEncoder
from vln_ros.models.vocabulary import TEXTS

_SAME_MODEL_COSINE = 0.9999
_TEXTS_DIGEST = hashlib.sha256("\n".join(TEXTS).encode()).hexdigest()[:12]

PACKAGED = Path(__file__).with_name(f"vectors-{_TEXTS_DIGEST}.npy")
"""Written by `tools/embed_vocabulary.py`."""


def vocabulary_vectors(encoder: TextEncoder) -> Array:
    """[len(TEXTS), D]. A file is known for a model's own by what that makes of the first text."""
    first = encoder.encode(TEXTS[:1])[0]
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vln_ros"
    cached = folder / f"vectors-{_TEXTS_DIGEST}-{hashlib.sha256(np.sign(first).tobytes()).hexdigest()[:12]}.npy"
    for vectors in _readable(PACKAGED, cached):
        if vectors.shape == (len(TEXTS), len(first)) and vectors[0] @ first >= _SAME_MODEL_COSINE:
            return vectors
    vectors = encoder.encode(TEXTS)
    with suppress(OSError):  # A read-only home only costs time.
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as partial, partial.open("wb") as file:
            np.save(file, vectors)
    return vectors


def _readable(*paths: Path) -> Iterator[Array]:
    for path in paths:
        with suppress(OSError, ValueError, EOFError):
            yield np.load(path, allow_pickle=False).astype(np.float32)
