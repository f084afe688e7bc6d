"""Varying an episode, so that a network cannot learn its instruction and its path by heart."""

from dataclasses import replace
from typing import TypeVar

import torch
from numpy.random import Generator
from tokenizers import Tokenizer
from torch import Tensor

from vln_ros.learned.networks.batches import Move, Panorama, Tokens, Topology
from vln_ros.learned.tokens import Pieces

_OPPOSITES = {"left": "right", "right": "left", "Left": "Right", "Right": "Left"}
_WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"  # As SentencePiece spells it.
# The columns that a mirror negates.
_BEARING, _TURN = [0], [3]  # Sines, in a location and in a move.
_OF_A_GAUSSIAN = [1, 7, 9]  # Its y, and the x and z of its wxyz rotation.

Input = TypeVar("Input", Tokens, Panorama, Topology, Move)


def with_sides_swapped(pieces: Pieces, tokenizer: Tokenizer) -> Pieces:
    """English "left" for "right" and the reverse, whatever they mean there."""
    ids = list(pieces.ids)
    for index, text in enumerate(pieces.texts):
        if opposite := _OPPOSITES.get(word := text.removeprefix(_WORD_START)):
            ids[index] = tokenizer.token_to_id(text.replace(word, opposite)) or ids[index]
    return replace(pieces, ids=ids)


def with_words_dropped(pieces: Pieces, share: float, random: Generator) -> Pieces:
    """Some tokens give way to the first, which only marks the start. The clauses stay where they were."""
    lots = random.random(len(pieces.ids))
    return replace(
        pieces, ids=[pieces.ids[0] if lot < share else each for each, lot in zip(pieces.ids, lots, strict=True)]
    )


def mirrored(batch: Input, rows: Tensor) -> Input:
    """With left and right changed round, where the [B] `rows` are True. The images' features stay as they are."""

    def negated(values: Tensor, columns: list[int]) -> Tensor:
        signs = values.new_ones(len(values), *[1] * (values.ndim - 2), values.shape[-1])
        signs[..., columns] = torch.where(rows, -1.0, 1.0).view_as(signs[..., :1])
        return values * signs

    if not rows.any():
        return batch
    if isinstance(batch, Tokens):
        return batch._replace(locations=negated(batch.locations, _BEARING))
    if isinstance(batch, Move):
        return batch._replace(geometry=negated(batch.geometry, _TURN))
    if isinstance(batch, Topology):
        locations, start = negated(batch.locations, _BEARING), negated(batch.start, _BEARING)
        return batch._replace(locations=locations, start=start, moves=negated(batch.moves, _TURN))
    candidates, views, objects = (mirrored(each, rows) for each in batch[:3])
    return Panorama(candidates, views, objects, negated(batch.gaussians, _OF_A_GAUSSIAN), batch.gaussian_mask)
