"""The networks' inputs. Each is built for one episode, with B = 1, and `collate` joins any number of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

LOCATION_COLUMNS = 7
"""A direction as sine and cosine of heading and of elevation, then three sizes or distances."""

MOVE_COLUMNS = 5
"""A hop as 1, its length and its rise, and how far it turns to the left and from straight on. Hops can be summed."""


class Move(NamedTuple):
    """The hop that brought the agent here.

    Attributes:
        origin: [B] the step at whose place it began, from 1; 0 at the start.
        geometry: [B, MOVE_COLUMNS], zero at the start, and where the agent is back at that very place.
    """

    origin: Tensor
    geometry: Tensor


class Tokens(NamedTuple):
    """Things seen from one place.

    Attributes:
        features: [B, N, the encoder's width].
        locations: [B, N, 7] direction from the camera, then height, width and area as shares of a frame.
        uncertainty: [B, N, 3] geometric, semantic and appearance, of the value map's Gaussians in that direction.
            In a `Panorama` with `uncertainty_panorama` on, 4 more columns follow: the same three as the map renders
            them, and the share of the direction that is empty.
        mask: [B, N].
    """

    features: Tensor
    locations: Tensor
    uncertainty: Tensor
    mask: Tensor


class Panorama(NamedTuple):
    """All that is seen from one place.

    Attributes:
        views: Those in which no candidate lies.
        gaussians: [B, N, 20] the value map, in the agent's frame.
    """

    candidates: Tokens
    views: Tokens
    objects: Tokens
    gaussians: Tensor
    gaussian_mask: Tensor


class Topology(NamedTuple):
    """The graph memory.

    Attributes:
        embeddings: [B, G, W] what was seen of each node.
        steps: [B, G] the step of its last visit, from 1; 0 for a frontier node.
        locations: [B, G, 7] its direction, straight distance, route length and hops from the agent.
        distances_m: [B, G, G] route lengths.
        start: [B, 7] the location of the episode's start.
        candidates: [B, C] which node each of the panorama's candidates is.
        history: [B, T, W] what was seen from the place of each step so far, and
        moves: [B, T, MOVE_COLUMNS] the hop that led there.
    """

    embeddings: Tensor
    steps: Tensor
    locations: Tensor
    distances_m: Tensor
    mask: Tensor
    start: Tensor
    candidates: Tensor
    history: Tensor
    moves: Tensor


Batch = TypeVar("Batch", bound=Tensor | tuple[Any, ...])
"""A tensor, or a named tuple of batches."""


def collate(batches: Sequence[Batch]) -> Batch:
    """Join along B, padding every other axis with zeros, and so every mask with False."""
    return _tensorwise(_padded, batches)


def moved(batch: Batch, device: torch.device | str) -> Batch:
    return _tensorwise(lambda tensors: tensors[0].to(device), [batch])


def picked(batch: Batch, rows: list[int]) -> Batch:
    """Some of the B episodes."""
    return _tensorwise(lambda tensors: tensors[0][rows], [batch])


def _tensorwise(join: Callable[[Sequence[Tensor]], Tensor], batches: Sequence[Any]) -> Any:
    if batches[0] is None:
        return None
    if isinstance(batches[0], Tensor):
        return join(batches)
    return batches[0]._make(_tensorwise(join, field) for field in zip(*batches, strict=True))


def _padded(tensors: Sequence[Tensor]) -> Tensor:
    shapes = {each.shape[1:] for each in tensors}
    if len(shapes) == 1:
        return torch.cat(list(tensors))
    if len({shape[1:] for shape in shapes}) == 1:  # The usual case, and several times faster.
        return pad_sequence([row for each in tensors for row in each.unbind()], batch_first=True)
    shape = [0, *map(max, zip(*shapes, strict=True))]
    axes = range(len(shape) - 1, 0, -1)
    return torch.cat([pad(each, [n for axis in axes for n in (0, shape[axis] - each.shape[axis])]) for each in tensors])
