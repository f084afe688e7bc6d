"""SigLIP ("Sigmoid Loss for Language Image Pre-Training") and SigLIP 2, through transformers."""

from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import linear, normalize
from torch.nn.utils.rnn import pad_sequence

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array
from vln_ros.core.memory import release_freed_memory
from vln_ros.models.hub import from_pretrained, pretrained_model
from vln_ros.models.patches import patch_coverage
from vln_ros.models.precision import computing_in, store_in

_IMAGE_BATCH, _TEXT_BATCH = 36, 16


class SiglipImageEncoder:
    """Embeds an image and all its segments in one forward pass.

    SigLIP pools its patch tokens with one attention query. Putting a segment's share of each patch in the place of that
    attention gives the segment's embedding at almost no cost, where a pass for each crop would cost tens of times more.
    The query itself is left out: it favours the patches that sum up the whole picture.
    """

    def __init__(self, name: str, device: str, dtype: torch.dtype = torch.float32) -> None:
        tower = _load_model(name).vision_model
        store_in(tower.encoder, dtype)
        self._tower, self._device, self._dtype = tower.to(device), device, dtype
        self._size = tower.config.image_size
        self._grid = self._size // tower.config.patch_size
        release_freed_memory()

    def encode(self, images: Sequence[Array], segments: Sequence[Array]) -> list[tuple[Array, Array]]:
        batches = (slice(start, start + _IMAGE_BATCH) for start in range(0, len(images), _IMAGE_BATCH))
        return [pair for batch in batches for pair in self._encode_batch(images[batch], segments[batch])]

    @torch.inference_mode()
    def _encode_batch(self, images: Sequence[Array], segments: Sequence[Array]) -> list[tuple[Array, Array]]:
        resized = np.stack([cv2.resize(rgb, (self._size,) * 2, interpolation=cv2.INTER_AREA) for rgb in images])
        pixels = torch.from_numpy(resized).to(self._device).permute(0, 3, 1, 2) / 127.5 - 1
        tower, head = self._tower, self._tower.head
        tokens = tower.embeddings(pixels)
        with computing_in(self._dtype, self._device):
            tokens = tower.encoder(inputs_embeds=tokens).last_hidden_state
        tokens = tower.post_layernorm(tokens.float())

        coverages = [patch_coverage(each, self._grid) for each in segments]
        shares = pad_sequence([torch.from_numpy(each) for each in coverages], batch_first=True).to(self._device)
        weight, bias = head.attention.in_proj_weight.chunk(3)[2], head.attention.in_proj_bias.chunk(3)[2]
        pooled = head.attention.out_proj(linear(normalize(shares, p=1, dim=-1) @ tokens, weight, bias))
        embeddings = torch.cat([head(tokens)[:, None], pooled + head.mlp(head.layernorm(pooled))], dim=1)
        unit = normalize(embeddings, dim=-1).cpu().numpy()
        return [(rows[0].copy(), rows[1 : 1 + len(each)].copy()) for rows, each in zip(unit, coverages, strict=True)]


class SiglipTextEncoder:
    def __init__(self, name: str, device: str) -> None:
        model = _load_model(name)
        self.logit_scale = float(model.logit_scale.detach().exp())
        embeddings = model.text_model.embeddings
        embeddings.token_embedding = _TokenTable(embeddings.token_embedding.weight)
        self._tower, self._device = model.text_model.to(device), device
        # SigLIP was trained on lower-case text padded to its full length, and reads the last position.
        self._tokenize = _load_tokenizer(name, self._tower.config.max_position_embeddings)
        release_freed_memory()

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> Array:
        ids = self._tokenize([text.lower() for text in texts])
        batches = torch.tensor(ids, device=self._device).split(_TEXT_BATCH)
        pooled = torch.cat([self._tower(input_ids=batch).pooler_output for batch in batches])
        return normalize(pooled, dim=-1).cpu().numpy()


class _TokenTable(nn.Module):
    """Stays behind when its model moves to a GPU. SigLIP 2's is 786 MB, and its file is read only for the rows used."""

    def __init__(self, rows: Tensor) -> None:
        super().__init__()
        self._rows = rows.detach()  # Neither a parameter nor a buffer, which `to` would move.

    def forward(self, ids: Tensor) -> Tensor:
        return self._rows[ids.cpu()].to(ids.device)


def _load_tokenizer(name: str, length: int) -> Callable[[list[str]], list[list[int]]]:
    """From texts to the ids of their tokens, each cut or padded to a length."""
    tokenizer = from_pretrained(transformers.AutoTokenizer, name)
    if not tokenizer.is_fast:
        return lambda texts: tokenizer(texts, padding="max_length", max_length=length, truncation=True)["input_ids"]
    # Only the compiled part is kept. Its wrapper holds the vocabulary again, in 190 MB of Python objects.
    compiled = tokenizer.backend_tokenizer
    compiled.enable_truncation(length, direction=tokenizer.truncation_side)
    compiled.enable_padding(direction=tokenizer.padding_side, pad_id=tokenizer.pad_token_id, length=length)
    return lambda texts: [compiled.encode(text).ids for text in texts]


def _load_model(name: str) -> Any:
    config = from_pretrained(transformers.AutoConfig, name)
    if config.model_type != "siglip":
        raise VlnError(f"cannot load the model {name}: it is a {config.model_type} model, not SigLIP")
    return pretrained_model(transformers.SiglipModel, name)
