"""What teaches CGIP, beside the navigation loss. It needs no labels of clauses.

That loss alone teaches it nothing: the policy reads the whole instruction, whichever clause is active. And what
gradient passes through the boundaries' threshold is mostly noise, which Adam turns into steps of full size.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from vln_ros.learned.checkpoint import Network
from vln_ros.learned.networks.batches import LOCATION_COLUMNS
from vln_ros.learned.networks.instruction_state import State
from vln_ros.learned.networks.layers import layer_norm, mlp
from vln_ros.training.losses import Losses, total
from vln_ros.training.recipe import Clauses
from vln_ros.training.rollouts.batch import Step, token_batch
from vln_ros.training.rollouts.episode import NO_LABEL
from vln_ros.training.rollouts.teacher import Teacher

_BARRED = -30.0  # As a logit. Minus infinity would make the loss infinite while the last clause is out of reach.


class ClauseExperts(nn.Module):
    """The next move, as each clause alone would have it.

    A clause is a bag of its own words here. The text encoder's tokens have read the whole instruction, and with them
    any clause could explain any move.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.words = nn.Sequential(layer_norm(width), mlp(width, width, width))
        self.hop, self.stop = nn.Linear(LOCATION_COLUMNS, width), nn.Parameter(torch.zeros(width))
        self.moves = mlp(width, 2 * width, width + 1)

    def bags(self, words: Tensor, state: State) -> Tensor:
        """[B, K, W] from the [B, L, W] embeddings of the tokens."""
        inside = state.clauses.detach()
        return inside @ self.words(words) / inside.sum(-1, keepdim=True).clamp(min=1).sqrt()

    def forward(self, bags: Tensor, step: Step) -> Tensor:
        """[B, K, 1 + C] log probabilities of STOP and the candidates. Only the last clause may stop."""
        topology, is_candidate = step.topology, step.percept.panorama.candidates.mask
        hops = self.hop(topology.locations.take_along_dim(topology.candidates[..., None], dim=1))
        moves = self.moves(step.percept.sightings + torch.cat([self.stop.expand(len(hops), 1, -1), hops], dim=1))
        logits = bags @ moves[..., 1:].mT / bags.shape[-1] ** 0.5 + moves[..., :1].mT
        is_clause = step.state.clauses.detach().any(-1)
        is_last = is_clause & ~pad(is_clause[:, 1:], (0, 1))
        allowed = torch.cat([is_last[..., None], is_candidate[:, None].expand(-1, is_last.shape[1], -1)], dim=-1)
        return logits.float().where(allowed, _BARRED).log_softmax(-1)


class ClauseLosses:
    """Of one batch of rollouts, whatever their task. Pass their steps through `watch`, and then read `losses`."""

    def __init__(
        self, network: Network, experts: ClauseExperts | None, weights: Clauses, teachers: Sequence[Teacher]
    ) -> None:
        self._network, self._experts, self._weights, self._teachers = network, experts, weights, teachers
        self.losses: Losses = {}

    def watch(self, steps: Iterator[Step]) -> Iterator[Step]:
        bags, terms = None, []
        for count, step in enumerate(steps):
            if count == 0:
                self._hold_boundaries(step.state)
                bags = self._bags(step.state)
            if bags is not None:
                terms.append(self._misalignment(bags[step.numbers], step))
            yield step
        if terms:
            self.losses["alignment"] = self._weights.alignment_weight * total(terms)

    def _hold_boundaries(self, state: State) -> None:
        """To the rules'. A boundary moves only where the other losses pull harder, and always the same way."""
        if (log_odds := state.boundary_log_odds) is not None and self._weights.boundary_weight:
            opens = token_batch([each.rollout.pieces.opens for each in self._teachers], log_odds.device)
            errors = binary_cross_entropy_with_logits(log_odds.float(), opens[:, 1:].float(), reduction="none")
            self.losses["boundaries"] = self._weights.boundary_weight * errors[state.mask[:, 1:]].sum()

    def _bags(self, state: State) -> Tensor | None:
        if not (self._experts and self._weights.alignment_weight):
            return None
        ids = token_batch([each.rollout.pieces.ids for each in self._teachers], state.mask.device)
        return self._experts.bags(self._network.language.text.words(ids), state)

    def _misalignment(self, bags: Tensor, step: Step) -> Tensor:
        """The teacher's next move, as the active clause alone must explain it.

        The belief only ever moves forwards, and only the last clause may stop, so the loss is least for a monotonic
        alignment of the clauses with the path. A step that is off the path has no clause, and is left out.
        """
        assert self._experts
        going = [self._teachers[number] for number in step.numbers]
        choices = [each.choice(along_path=True) if each.is_on_path else NO_LABEL for each in going]
        labels = torch.tensor(step.among_candidates(choices), device=bags.device)
        fits = self._experts(bags, step).take_along_dim(labels.clamp(min=0)[:, None, None], dim=-1)[..., 0]
        return -(step.state.progress.log_probs[:, -1] + fits).logsumexp(-1)[labels != NO_LABEL].sum()
