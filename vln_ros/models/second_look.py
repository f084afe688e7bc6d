"""What a close-up says about a phrase."""

import math

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import CloseUp
from vln_ros.models.calibration import Cues
from vln_ros.models.matching import Fits, Matcher

_USUAL_PX, _MOST_PX = 90.0, 224.0
_ENOUGH_PX, _ONE_VIEW, _AT_ODDS = 40.0, 0.75, 6.0


class SecondLook:
    """A close-up that has crops."""

    def __init__(self, matcher: Matcher, close_up: CloseUp) -> None:
        self._crops = crops = close_up.crops
        wholes, centres = np.array([each.whole for each in crops]), np.array([each.centre for each in crops])
        self._fits = Fits(matcher, np.vstack([wholes.mean(axis=0), wholes, centres]))
        self._size_px = max(each.size_px for each in crops)

    def cues(self, phrase: str) -> Cues:
        """A margin says more where the thing has more pixels. The crops and their centres may disagree about it."""
        margins, detail = self._fits.margin(phrase), np.log(np.clip(self._size_px, 1, _MOST_PX) / _USUAL_PX)
        return {
            "margin": margins[0],
            "centre": margins[-len(self._crops) :].mean(),
            "detail": detail,
            "margin by detail": margins[0] * detail,
            "cut off": np.asarray(1 - self._crops[0].shown),
            "one view": np.asarray(float(len(self._crops) == 1)),
            "disagreement": margins[1:].std(),
        }

    def has_colour(self, colour: str) -> Array:
        """Log-odds, from the centres alone."""
        return np.asarray(self._fits.has_colour(colour)[-len(self._crops) :].mean())

    def doubt(self, phrase: str) -> float:
        """From 0 to 1. It is high for a thing that showed small, in part or from one side, or that looks ambiguous."""
        seen = math.tanh(self._size_px / _ENOUGH_PX) * self._crops[0].shown * (1 if len(self._crops) > 1 else _ONE_VIEW)
        return 1 - seen * math.exp(-((self.cues(phrase)["disagreement"] / _AT_ODDS) ** 2))
