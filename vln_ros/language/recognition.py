"""Which instances are the thing that a landmark names, by the map's look at each and by the close-ups of some."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from vln_ros.core.geometry import Array
from vln_ros.core.types import Box, CloseUp, Landmark
from vln_ros.models.calibration import calibrated
from vln_ros.models.evidence import Evidence
from vln_ros.models.matching import Matcher
from vln_ros.models.proposals import SURROUNDINGS_M, Proposal, proposals
from vln_ros.models.second_look import SecondLook
from vln_ros.models.vocabulary import COLOURS

_ATTRIBUTE_LOG_ODDS = 0.8  # The most that "wooden" or "long" takes from "table", or adds. The model is poor at those.
_WORTH_EXAMINING_LOG_ODDS = -3.5
_AT_ODDS = 2.5  # A close-up that takes so many log-odds from the first look leaves much doubt which is right.
_EVEN_ODDS_UNCERTAINTY = 0.4  # Of a thing that is level with its rivals, however well it has been seen.
_COLOUR_SHARPNESS = 2.0
_SHADES = {"gray": "grey", "silver": "grey", "gold": "yellow"}
_MOST_PROB = 1 - 1e-6


class Recognised(NamedTuple):
    """Each [O]. An uncertainty, from 0 to 1, says how far a better view may change the log-odds."""

    log_odds: Array
    uncertainties: Array


class Recognition:
    """One step's.

    Attributes:
        first: From a landmark to what the map alone says.
    """

    def __init__(self, matcher: Matcher, evidence: Evidence, close_ups: Sequence[CloseUp]) -> None:
        self._evidence, self._close_ups = evidence, close_ups
        self._second_look = cache(lambda close_up: SecondLook(matcher, close_up))
        self.first = cache(lambda landmark: self.second(landmark, ()))

    def proposals(self, landmark: Landmark, most: int, gain: Array | float = 0.0) -> list[Proposal]:
        """The whole things that may be it by the first look, ranked with an [O] gain in log-odds."""
        log_odds = self.first(landmark).log_odds
        ranking = np.where(log_odds >= _WORTH_EXAMINING_LOG_ODDS, log_odds + gain, -np.inf)
        return proposals(ranking, self._evidence.positions, self._evidence.sizes_m, most)

    def close_up_of(self, box: Box) -> CloseUp | None:
        """A close-up answers the last step's box, which may have grown or shifted since."""
        fitting = (
            each
            for each in self._close_ups
            if each.box.holds(box.position, SURROUNDINGS_M) and box.holds(each.box.position, SURROUNDINGS_M)
        )
        return min(fitting, key=lambda each: math.dist(each.box.position, box.position), default=None)

    def second(self, landmark: Landmark, examined: Sequence[tuple[Array, CloseUp]]) -> Recognised:
        """`examined` pairs the indices of a thing's instances with its close-up."""
        evidence, kind, colour = self._evidence, landmark.kind, _colour(landmark)
        cues = evidence.cues(kind)
        log_odds, uncertainties = calibrated("first", cues), evidence.uncertainties.copy()
        is_coloured = evidence.has_colour(colour, log_odds) if colour else np.zeros(len(uncertainties))
        for members, close_up in examined:
            if close_up.crops:
                best, look = members[log_odds[members].argmax()], self._second_look(close_up)
                of_best = {name: values[best] for name, values in cues.items()}
                change = calibrated("second", {**of_best, **look.cues(kind)}) - log_odds[best]
                log_odds[members] += change
                uncertainties[members] = max(look.uncertainty(kind), 1 - math.exp(-((min(change, 0) / _AT_ODDS) ** 2)))
                if colour:
                    is_coloured[members] = (is_coloured[members] + look.has_colour(colour)) / 2
        uncertainties = np.maximum(uncertainties, _EVEN_ODDS_UNCERTAINTY * 4 * expit(log_odds) * expit(-log_odds))
        if colour:
            both = np.exp(log_expit(log_odds) + log_expit(_COLOUR_SHARPNESS * is_coloured))
            log_odds = logit(both.clip(1 - _MOST_PROB, _MOST_PROB))
        elif landmark.phrase != kind:
            log_odds += _ATTRIBUTE_LOG_ODDS * np.tanh(evidence.fits.gain(landmark.phrase, kind) / 2)
        return Recognised(log_odds, uncertainties)


def _colour(landmark: Landmark) -> str:
    """The one colour that the phrase gives the thing; empty if it gives none, or several."""
    words = set(landmark.phrase.casefold().split()) - set(landmark.kind.casefold().split())
    colours = {_SHADES.get(word, word) for word in words}.intersection(COLOURS)
    return colours.pop() if len(colours) == 1 else ""
