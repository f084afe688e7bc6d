"""S-EGIU (Instruction-as-State, Eq. 1 to 3 and 5 to 19): token states that change with what the agent sees.

It knows nothing of DUET. Any backbone that has token states and view features can use it:

    updater = InstructionUpdater(width, view_width, heads)
    state = updater.begin(tokens, token_mask, clause_starts)
    for views, view_mask in steps:
        state = updater(state, views, view_mask)
        logits = backbone(state.text, views)
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, one_hot, pad

from vln_ros.learned.networks.batches import Move
from vln_ros.learned.networks.layers import Attention, PostNormLayer, key_bias, mlp, normed_linear, zero_linear
from vln_ros.learned.networks.tracking import ClauseTracker, Progress

_BOUNDARY_THRESHOLD = 0.5
_RULE_LOG_ODDS = 2.0
_INITIAL_SHARPNESS = 10.0
_JUMP_PRIOR = 0.02  # Beside 1 for staying with a clause and 1 for going on to the next.


class State(NamedTuple):
    """The instruction at one step.

    Attributes:
        initial, tokens: [B, L, W] S_0 and S_t.
        text: [B, L, W] what the backbone reads: S_t, with the tracker's marks if there is one.
        mask: [B, L].
        clauses: [B, K, L] 1 where a token is in a clause, else 0. Gradients pass through it to the boundaries.
        clause_probs: [B, K] (Eq. 13). Before the first step, all on the first clause.
        word_weights: [B, L] (Eq. 12).
        boundary_log_odds: [B, L - 1] that a clause opens at each token after the first (Eq. 6), if they are learned.
    """

    initial: Tensor
    tokens: Tensor
    text: Tensor
    mask: Tensor
    clauses: Tensor
    clause_probs: Tensor
    word_weights: Tensor
    progress: Progress
    boundary_log_odds: Tensor | None = None

    @classmethod
    def of(cls, tokens: Tensor, mask: Tensor, starts: Tensor) -> "State":
        """Before the first step. `starts` is [B, L]: 1 at each token that opens a clause, and 0 elsewhere."""
        clauses = _membership(starts, mask)
        first = one_hot(mask.new_zeros(len(mask), dtype=torch.long), clauses.shape[1]).float()
        even = (clauses / clauses.sum(-1, keepdim=True).clamp(min=1)).sum(1)
        return cls(tokens, tokens, tokens, mask, clauses, first, even, Progress.at_start(first))


class BoundaryScorer(nn.Module):
    """RefineSeg (Eq. 6, 7). Untrained, it keeps the rules' boundaries."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(2 * width + 2, width), nn.GELU(), zero_linear(width, 1))

    def forward(self, tokens: Tensor, rule_starts: Tensor) -> Tensor:
        """[B, L - 1] log odds that a clause opens at each token after the first."""
        before, after, rule = tokens[:, :-1], tokens[:, 1:], rule_starts[:, 1:, None].float()
        coherence = cosine_similarity(before, after, dim=-1)[..., None]
        log_odds = self.mlp(torch.cat([before, after, rule, coherence], dim=-1)) + _RULE_LOG_ODDS * (2 * rule - 1)
        return log_odds[..., 0]


class ClausePicker(nn.Module):
    """CGIP's sub-instruction picker (Eq. 9 to 13). It reads S_0, so that earlier errors do not bias it."""

    def __init__(self, width: int, heads: int, dropout: float, progress_prior: bool, tracking: bool) -> None:
        super().__init__()
        self._progress_prior = progress_prior
        self.attention, self.norm = Attention(width, heads, dropout), nn.LayerNorm(width)
        self.relevance, self.importance = nn.Linear(width, 1), mlp(width, max(width // 4, 1), 1)
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(_INITIAL_SHARPNESS)))
        self.tracker = ClauseTracker(width) if tracking else None

    def forward(self, state: State, views: Tensor, view_bias: Tensor, move: Move | None) -> State:
        """With this step's distribution over the clauses, and the weights of the words in them."""
        attended = self.norm(state.initial + self.attention(state.initial, views, view_bias))
        importance, inside = self.importance(attended).mT.float(), state.clauses.detach() > 0
        peak = importance.detach().where(inside, -math.inf).amax(-1, keepdim=True)
        weights = state.clauses * (importance - peak).clamp(max=0).exp()
        weights = weights / (weights.sum(-1, keepdim=True) + ~inside.any(-1, keepdim=True))
        if self.tracker:
            assert move, "tracking needs the agent's moves"
            progress = self.tracker(state.progress, weights @ attended, inside.any(-1), move)
            state, logits = state._replace(progress=progress), progress.log_probs[:, -1]
        else:
            logits = (weights * self.relevance(attended).mT.sigmoid()).sum(-1) * self.log_sharpness.exp()
            if self._progress_prior:
                earlier = state.clause_probs
                logits = logits + (earlier + pad(earlier[:, :-1], (1, 0)) + _JUMP_PRIOR).log()
        probs = logits.where(inside.any(-1), -math.inf).softmax(-1)
        return state._replace(clause_probs=probs, word_weights=weights.sum(1))


class TokenRefiner(nn.Module):
    """FGIP (Eq. 15, 16, 19). Untrained, it changes nothing."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.attention, self.norm = Attention(width, heads, dropout), nn.LayerNorm(width)
        self.context = PostNormLayer(width, heads, width, dropout)
        self.change = zero_linear(width, width)
        self.gate_norm, self.gate = nn.LayerNorm(width), mlp(2 * width, width, width)

    def forward(self, state: State, views: Tensor, view_bias: Tensor) -> Tensor:
        """g * (R_t - S_{t-1}), [B, L, W], for each clause as if it were the active one.

        All are refined, because the picker's gradient is what the others would have changed.
        """
        tokens, clauses = state.tokens, state.clauses.detach()
        grounded = self.norm(tokens + self.attention(tokens, views, view_bias))
        together = (clauses.mT @ clauses > 0) | ~state.mask[..., None]
        change = self.change(self.context(grounded, torch.where(together, 0.0, -math.inf)))
        gate = self.gate(torch.cat([self.gate_norm(tokens), self.gate_norm(tokens + change)], dim=-1))
        return gate.sigmoid() * change


class InstructionUpdater(nn.Module):
    """Algorithm 1. Untrained, it leaves the token states exactly as they were.

    Args:
        cgip: Off, the whole instruction is one clause.
        fgip: Off, S_t is S_0 with a learned mark on the active clause.
        progress_prior: Favour the last active clause and the next. The paper has no such prior.
        tracking: In its place, learn when a clause is done. Each step then needs the agent's `move`.
    """

    def __init__(
        self,
        width: int,
        view_width: int,
        heads: int,
        *,
        cgip: bool = True,
        fgip: bool = True,
        progress_prior: bool = False,
        tracking: bool = False,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.views = normed_linear(view_width, width)
        self.boundaries = BoundaryScorer(width) if cgip else None
        self.picker = ClausePicker(width, heads, dropout, progress_prior, tracking) if cgip else None
        self.refiner = TokenRefiner(width, heads, dropout) if fgip else None
        self.mark = None if fgip else nn.Parameter(torch.zeros(width))

    def begin(self, tokens: Tensor, mask: Tensor, rule_starts: Tensor) -> State:
        """From [B, L, W] token states, and [B, L] whether the rules (Eq. 4) open a clause at each token."""
        if not self.boundaries:
            return State.of(tokens, mask, torch.zeros_like(mask).float())
        log_odds = self.boundaries(tokens, rule_starts)
        confidence = log_odds.sigmoid()
        starts = pad(_straight_through(confidence > _BOUNDARY_THRESHOLD, confidence), (1, 0), value=1)
        return State.of(tokens, mask, starts)._replace(boundary_log_odds=log_odds)

    def forward(
        self,
        state: State,
        views: Tensor,
        view_mask: Tensor,
        uncertainty: Tensor | None = None,
        move: Move | None = None,
    ) -> State:
        """One step, given [B, V, view_width] views. The picker takes [B, V] `uncertainty` off their attention."""
        views, view_bias = self.views(views), key_bias(view_mask)
        if self.picker:
            picker_bias = view_bias if uncertainty is None else view_bias - uncertainty[:, None]
            state = self.picker(state, views, picker_bias, move)
        probs = state.clause_probs
        routing = _straight_through(one_hot(probs.argmax(-1), probs.shape[1]), probs)  # Eq. 14
        active = (routing[..., None] * state.clauses).sum(1)[..., None]
        if self.refiner:
            text = tokens = state.tokens + active * self.refiner(state, views, view_bias)  # Eq. 17, 18
        else:
            assert self.mark is not None
            text = tokens = state.initial + active * self.mark
        if self.picker and self.picker.tracker:
            clauses = state.clauses.detach()
            text = tokens + clauses.mT @ self.picker.tracker.mark(probs, clauses.any(-1))
        return state._replace(tokens=tokens, text=text)


def _straight_through(hard: Tensor, soft: Tensor) -> Tensor:
    """Exactly the value of `hard`, with the gradient of `soft`."""
    return hard + (soft - soft.detach())


def _membership(starts: Tensor, mask: Tensor) -> Tensor:
    """Split (Eq. 8) as [B, K, L] products: a token is in a clause if no boundary parts it from the clause's first."""
    opens = pad(starts[:, 1:] > 0.5, (1, 0), value=True) & mask
    numbers = torch.arange(1, int(opens.sum(1).max()) + 1, device=mask.device)[:, None]
    is_first = opens[:, None] & (opens.cumsum(1)[:, None] == numbers)
    is_later = is_first.cumsum(-1) > is_first
    joined = 1 - starts[:, None]
    onwards = joined.where(is_later, 1).cumprod(-1)
    backwards = pad(joined.where(~is_later, 1)[..., 1:], (0, 1), value=1).flip(-1).cumprod(-1).flip(-1)
    return onwards * backwards * is_first.any(-1, keepdim=True) * mask[:, None]
