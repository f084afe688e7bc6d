"""A Bayes filter over the clauses, whose transitions are learned. It is no part of S-EGIU as published.

Eq. 13 asks which clause's landmark is in view. But "turn left" has no landmark, and the goal may show from the start.
What tells that a clause is done is how the agent has moved, and where that has brought it.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, one_hot, pad

from vln_ros.learned.networks.batches import MOVE_COLUMNS, Move
from vln_ros.learned.networks.layers import embedding, mlp

_NEVER = -1e4  # As a logarithm. Minus infinity would leave NaN in the gradient.
_SKIPPED_LOG_ODDS = -1.5  # Before training.
_OFFSETS = 2  # A mark tells apart this many clauses on each side of the active one.
_MARK_GAIN = 8.0  # The marks start at zero, and must soon stand out in tokens whose columns are of unit size.


class Progress(NamedTuple):
    """The belief at each of T places so far. Place 0 is before the first step.

    Attributes:
        log_probs: [B, T, K] that each clause was the active one there.
        spent: [B, T, K, MOVE_COLUMNS] the sum of the moves expected to have been made for that clause, if so.
    """

    log_probs: Tensor
    spent: Tensor

    @classmethod
    def at_start(cls, first: Tensor) -> "Progress":
        """From the [B, K] distribution that is all on the first clause."""
        return cls(_NEVER * (1 - first[:, None]), first.new_zeros(len(first), 1, first.shape[1], MOVE_COLUMNS))


class ClauseTracker(nn.Module):
    """It judges how well the last move fits each clause, whether that is now done, and whether it needs no move."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.moves, self.place_in_text = mlp(2 * MOVE_COLUMNS, width, width), embedding(4, width)
        self.judge = mlp(3 * width, 2 * width, 3)
        self.marks = nn.Parameter(torch.zeros(2 * _OFFSETS + 2, width))

    def forward(self, progress: Progress, clauses: Tensor, is_clause: Tensor, move: Move) -> Progress:
        """One more place.

        Args:
            clauses: [B, K, W] each clause's words, having attended to the views here.
            is_clause: [B, K] False for padding.
        """
        rows, numbers = torch.arange(len(clauses)), torch.arange(clauses.shape[1], device=clauses.device)
        before, spent = (each[rows, move.origin] for each in progress)
        moved = move.geometry[:, None].expand_as(spent)
        spent, to_come = spent + moved, is_clause.sum(1, keepdim=True) - 1 - numbers
        moves = self.moves(torch.cat([moved, spent], dim=-1))
        clauses = clauses + self.place_in_text(to_come.clamp(0, self.place_in_text.num_embeddings - 1))
        following = pad(clauses[:, 1:], (0, 0, 0, 1)) * (to_come > 0)[..., None]
        judged = self.judge(torch.cat([clauses + moves, clauses * moves, following], dim=-1))
        fit, done, skipped = judged.float().unbind(-1)
        skipped = skipped + _SKIPPED_LOG_ODDS
        done = done.where(move.origin[:, None] > 0, skipped)  # At the start there has been no move.
        joint = (before + fit)[..., None] + _transitions(done, skipped, to_come)
        reached = joint.logsumexp(1)
        stayed = (joint.diagonal(dim1=1, dim2=2) - reached).exp()
        log_probs = reached.where(is_clause, _NEVER).log_softmax(-1).clamp(min=_NEVER)
        is_back = ((move.origin > 0) & ~move.geometry.any(-1))[:, None]
        now = before.where(is_back, log_probs), stayed.where(~is_back, 1)[..., None] * spent
        return Progress(*(torch.cat([past, new[:, None]], dim=1) for past, new in zip(progress, now, strict=True)))

    def mark(self, probs: Tensor, is_clause: Tensor) -> Tensor:
        """[B, K, W] for each clause's tokens: how it lies to the active one, and whether that one is the last."""
        numbers = torch.arange(probs.shape[1], device=probs.device)
        offsets = (numbers - numbers[:, None]).clamp(-_OFFSETS, _OFFSETS) + _OFFSETS
        shares = torch.einsum("ba,akn->bkn", probs, one_hot(offsets, 2 * _OFFSETS + 1).to(probs))
        at_last = probs.take_along_dim(is_clause.sum(1, keepdim=True) - 1, dim=1)
        return _MARK_GAIN * torch.cat([shares, at_last.expand_as(probs)[..., None]], dim=-1) @ self.marks


def _transitions(done: Tensor, skipped: Tensor, to_come: Tensor) -> Tensor:
    """[B, from, to] log probabilities, from [B, K] log odds. None leads backwards, and the last clause never ends."""
    done, skipped = (each.where(to_come > 0, _NEVER) for each in (done, skipped))
    passed = logsigmoid(skipped).where(to_come > 0, 0).cumsum(-1)
    onwards = (logsigmoid(done) - passed)[..., None] + (pad(passed[:, :-1], (1, 0)) + logsigmoid(-skipped))[:, None]
    numbers = torch.arange(done.shape[1], device=done.device)
    return logsigmoid(-done)[..., None].where(
        numbers == numbers[:, None], onwards.where(numbers > numbers[:, None], _NEVER)
    )
