"""Embed the vocabulary with the default model, for the package. Run it after any change to the lists."""

import numpy as np

from vln_ros.models.loading import load_text_encoder
from vln_ros.models.settings import ModelSettings
from vln_ros.models.vocabulary import TEXTS
from vln_ros.models.vocabulary.vectors import PACKAGED

if __name__ == "__main__":
    vectors = load_text_encoder(ModelSettings(), "cpu").encode(TEXTS)
    for outdated in PACKAGED.parent.glob("vectors-*.npy"):
        outdated.unlink()
    np.save(PACKAGED, vectors.astype(np.float16))
