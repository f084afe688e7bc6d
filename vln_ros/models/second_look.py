"""What a close-up says about a phrase."""

import math

import numpy as np
from scipy.special import logit

from vln_ros.core.geometry import Array
from vln_ros.core.types import CloseUp
from vln_ros.models.calibration import Cues
from vln_ros.models.matching import Fits, Matcher

_USUAL_PX, _MOST_PX = 90.0, 224.0
_ENOUGH_PX, _ONE_VIEW, _AT_ODDS = 40.0, 0.75, 6.0
_BAREST_PROB = 0.01
_SURFACE_HANDICAP = 4.0  # Every crop shows wall or floor, which says little against the thing in front of it.


class SecondLook:
    """A close-up that has crops."""

    def __init__(self, matcher: Matcher, close_up: CloseUp) -> None:
        self._crops = crops = close_up.crops
        features = np.array([(each.whole, each.centre) for each in crops])
        # The first row of each is the mean over the crops.
        self._wholes, self._centres = (Fits(matcher, np.vstack([f.mean(axis=0), f])) for f in features.swapaxes(0, 1))
        self._size_px = max(each.size_px for each in crops)

    def cues(self, phrase: str) -> Cues:
        """A margin says more where the thing has more pixels. The crops and their centres may disagree about it.

        An empty corridor fits "elevator" or "exit" nearly as well as anything else does, so bareness counts by itself.
        """
        margins, of_centres = self._wholes.margin(phrase, _SURFACE_HANDICAP), self._centres.margin(phrase)
        detail = np.log(np.clip(self._size_px, 1, _MOST_PX) / _USUAL_PX)
        # Fitted apart, the whole crop would get most of the weight: generated things stand alone, and real ones do not.
        margin = (margins[0] + of_centres[0]) / 2
        return {
            "margin": margin,
            "bare": -logit(self._centres.is_thing[0].clip(_BAREST_PROB, 0.5)),
            "detail": detail,
            "margin by detail": margin * detail,
            "cut off": np.asarray(1 - self._crops[0].shown),
            "one view": np.asarray(float(len(self._crops) == 1)),
            "disagreement": np.append(margins[1:], of_centres[1:]).std(),
        }

    def has_colour(self, colour: str) -> Array:
        """Log-odds, from the centres alone."""
        return np.asarray(self._centres.has_colour(colour)[1:].mean())

    def uncertainty(self, phrase: str) -> float:
        """From 0 to 1. It is high for a thing that showed small, in part or from one side, or that looks ambiguous."""
        seen = math.tanh(self._size_px / _ENOUGH_PX) * self._crops[0].shown * (1 if len(self._crops) > 1 else _ONE_VIEW)
        return 1 - seen * math.exp(-((self.cues(phrase)["disagreement"] / _AT_ODDS) ** 2))
