"""What both phases' losses are made of. Each is a sum over episodes, so that a batch can be split at will."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from vln_ros.learned.networks.policy import Logits
from vln_ros.training.rollouts.episode import NO_LABEL
from vln_ros.training.rollouts.teacher import Teacher

Losses = dict[str, Tensor]
"""The weighted terms of a loss, by the names under which they are logged."""


def label_loss(logits: Tensor, labels: Sequence[int]) -> Tensor:
    """Summed cross-entropy. A row with `NO_LABEL` is left out first, as it may have no choice at all."""
    rows = [row for row, label in enumerate(labels) if label != NO_LABEL]
    if not rows:
        return logits[:0].sum()
    wanted = torch.tensor([labels[row] for row in rows], device=logits.device)
    return cross_entropy(logits[rows].float(), wanted, reduction="sum")


def object_loss(logits: Logits, teachers: Sequence[Teacher]) -> Tensor:
    return label_loss(logits.objects, [each.target_object() for each in teachers])


def total(terms: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(terms)).sum()
