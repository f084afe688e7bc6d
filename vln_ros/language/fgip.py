"""FGIP, grounded: the words' weights and states (S-EGIU paper, Eq. 9, 10, 12 and 15 to 19).

The paper learns its attention and gate. Here an image-text model's shared space stands in for them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from vln_ros.core.geometry import Array
from vln_ros.core.types import FOUND, Span
from vln_ros.language.parsing import words
from vln_ros.language.parsing.clauses import fold, naming
from vln_ros.models.matching import Fits, Matcher

_STEERS = words.SIDES | words.ONWARD | words.LEAVING | words.PASSING | words.TURNING | words.LENGTHS
_GROUNDED_LOG_ODDS = 4.0  # Of a word's weight, if it is fully grounded, against one that is not at all.
_FAMILIAR_LOG_ODDS = 3.0  # For a unit of cosine with what the words have settled on.


class Visual(NamedTuple):
    """V_t: [N, D] features, and [N] how far each is trusted, from above 0 to 1."""

    features: Array
    trust: Array


class WordStates:
    """Holds S_t, [L, D]. A word that names something starts as its embedding; any other word stays zero."""

    def __init__(self, matcher: Matcher, tokens: Sequence[str], gate: float) -> None:
        self._matcher, self._gate, self._words = matcher, gate, fold(tokens)
        self._names = np.flatnonzero(naming(self._words))
        vectors = matcher.embed([self._words[index] for index in self._names])
        self._initial = np.zeros((len(tokens), vectors.shape[1]), np.float32)
        self._initial[self._names] = vectors
        self.states = self._initial.copy()

    def relevance(self, visual: Visual) -> Array:
        """[L] from 0 to 1, how well each word, as first read, is grounded (Eq. 9, 10)."""
        # A direction can always be followed, and never be seen.
        relevance = np.array([FOUND * (word in _STEERS) for word in self._words])
        fits, names = Fits(self._matcher, visual.features), {self._words[index] for index in self._names}
        seen = {word: (visual.trust * expit(fits.log_odds(word) / 2)).max() for word in names}
        relevance[self._names] = [seen[self._words[index]] for index in self._names]
        return relevance

    def refine(self, clause: Span, visual: Visual, relevance: Array) -> None:
        """Move the active clause's words towards what they attend to (Eq. 15 to 19). All others stay as they were."""
        active = self._names[(self._names >= clause[0]) & (self._names < clause[1])]
        logits = self._matcher.logit_scale * self.states[active] @ visual.features.T + np.log(visual.trust)
        attended = softmax(logits, axis=1) @ visual.features
        gate = self._gate * relevance[active, None]
        self.states = self.states.copy()  # Earlier instruction states still refer to the old array.
        self.states[active] += gate * (self._initial[active] + attended - self.states[active])

    def familiarity(self, landmark: Span, weights: Array, features: Array) -> Array:
        """[N] the log-odds that each of [N, D] features loses for being unlike what a landmark's words have settled on.

        It is 0 for the best of them, and for all of them until the words have been grounded.
        """
        if not len(features):
            return np.zeros(0)
        span = slice(*landmark)
        likeness = features @ (weights[span] @ (self.states[span] - self._initial[span]) / weights[span].sum())
        return _FAMILIAR_LOG_ODDS * (likeness - likeness.max())


def word_weights(relevance: Array, clauses: Sequence[Span]) -> Array:
    """[L] weights that sum to 1 within each clause (Eq. 12)."""
    return np.concatenate([softmax(_GROUNDED_LOG_ODDS * relevance[start:end]) for start, end in sorted(clauses)])
