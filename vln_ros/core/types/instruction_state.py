"""What language tells the policy: how well the world fits each subgoal, and which clause seems to apply."""

from dataclasses import dataclass

import numpy as np

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types.close_up import Box
from vln_ros.core.types.plan import Motion, Span

FOUND = 0.5
"""The relevance from which an instance is more likely than not the thing that a subgoal names."""

PLAUSIBLE = 0.3
"""The relevance from which it is worth a closer look, or passing by."""

MAYBE_IN = 0.0625
"""The score of a node that is no likelier to lie in one kind of room than in any of a dozen others."""

OVERLOOKED_ODDS = 0.2
"""That a whole search has missed the thing meant, or that there is none, against one that fits the words."""

_MAX_MATCHES, _AS_GOOD = 32, 0.8


@dataclass(frozen=True, eq=False)
class SubgoalScores:
    """One subgoal against one `World`. The arrays are float32.

    Attributes:
        groundedness: From 0 to 1, how well anything that has been seen fits it (S-EGIU paper, Eq. 11).
        instances: [O] from 0 to 1, the relevance of each instance as its target, or as a thing in its room.
        last_resort: [O] the same if the search has found all that there is to find. The only sofa is then likely the
            one meant, though its room was not made out.
        uncertainties: [O] from 0 to 1, how far a better view of each may change its relevance.
        is_pending: [O] bool, whether each awaits a close-up that has been asked for.
        nodes: [P] from 0 to 1, whether each node lies in its room, or between its two landmarks.
        in_its_room: [P] from 0 to 1, whether each lies in its thing's room, as said or as usual, or by its neighbour.
        frontier_value: [P] the logarithm of how likely a search from each node is to serve it, and those that follow.
        place: Where its landmark is, if that is a named place.
    """

    motion: Motion
    groundedness: float
    instances: Array
    last_resort: Array
    uncertainties: Array
    is_pending: Array
    nodes: Array
    in_its_room: Array
    frontier_value: Array
    place: Pose | None = None


@dataclass(frozen=True, eq=False)
class InstructionState:
    """The instruction as it stands after one step (S-EGIU paper, section 3.3).

    Attributes:
        clause_spans: In the order of carrying out.
        clause_probs: [K] CGIP's distribution over the clauses (Eq. 13).
        word_weights: [L] how much each token counts; sums to 1 within each clause (Eq. 12).
        token_states: [L, D] as FGIP has refined them (Eq. 18).
        subgoals: One for each clause. The learned stage gives none, since its policy reads the token states.
        avoided: [P] from 0 to 1, whether each node lies in a place to avoid. None if the plan names none.
        to_examine: Possible landmarks of which the next `World` should hold close-ups, the most pressing first.
    """

    episode: int
    step: int
    tokens: tuple[str, ...]
    clause_spans: tuple[Span, ...]
    clause_probs: Array
    word_weights: Array
    token_states: Array
    subgoals: tuple[SubgoalScores, ...] = ()
    avoided: Array | None = None
    to_examine: tuple[Box, ...] = ()

    @property
    def likeliest_clause(self) -> int:
        """CGIP's pick (Eq. 14)."""
        return int(self.clause_probs.argmax())

    def clause_text(self, index: int) -> str:
        return " ".join(self.tokens[slice(*self.clause_spans[index])])


def likelier(prob: Array, odds: Array | float) -> Array:
    """Probabilities whose odds have been multiplied by `odds`."""
    return np.asarray(odds * prob / (1 + (odds - 1) * prob))


def most_relevant(relevance: Array) -> Array:
    """Indices of the instances that are worth any thought, best first."""
    return np.argsort(-relevance, kind="stable")[:_MAX_MATCHES]


def best_matches(relevance: Array) -> Array:
    """Those of them that are plausible, and about as good as the best."""
    best = most_relevant(relevance)
    return best[relevance[best] >= max(PLAUSIBLE, _AS_GOOD * relevance.max(initial=0))]
