"""What the search for one stop has done so far, and so how good a match must be to end it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import THERE_M, Correction, Instance, NavigationGraph, Stop
from vln_ros.policy.remembered import Remembered
from vln_ros.policy.settings import PolicySettings

SAME_THING_M = 1.0

KNOWN_CLOSE_UP_PROB = 0.5
"""The least chance that a true match is still known from close by, where it no longer shows whole."""

_INSPECTED_M = 2.6  # A thing that has been faced from this close will look no better from closer.
_FACED_RAD = math.pi / 4
_LEAST_FLOOR_M2 = 125.0  # A smaller floor has the budgets of this one.
_METRES_A_M2, _STEPS_A_M2 = 0.8, 1.0  # Seeing all of a floor takes about half that, and a third.
_GRAPH_STEPS, _GRAPH_LOOKS = 50, 32
_GOING_BACK_STEPS = 7  # Kept from the budget on that floor, for the drive to the best match.
_IMPATIENCE = 2.6  # The bar falls most of the way in the first 1 / 2.6 of the budget.


class Aim(NamedTuple):
    """A match, and the stop to make beside it."""

    instance: Instance
    stop: Stop


@dataclass(eq=False)
class Search:
    """The lists hold [3] points.

    Attributes:
        floor_m2: The most floor that it has known. The budgets grow with it.
        is_discrete: Whether it searches a graph world, which knows no floor.
        stood: Where each step was taken. `driven_m` is the way between them, since this search began.
        steps, looks: How many steps it has taken, and from how many places it has searched. One on the move counts
            as its `share` of the drive before it.
        searched_from: Those places.
        first_pass: How many steps it took to see all the floor; 0 until it has.
        looked_over, swept: The floor that it has looked over from close by, on its first pass and on its second.
        inspected: Matches, once for each close look. `inspecting` is the one that it has set off to look at.
        last_looks: The weak ones that it has set off to look at, with all the floor seen.
        awaited: Matches, once for each step that it has stood waiting for a close-up.
        set_aside: Matches that faded as it drove up to them.
        faced: Matches beside which it stood without seeing them, once for each try to.
        refuted: Those that did not show even then.
        drops_checked: Drops that cut off some floor, once it has set off to look at them again.
        aim: The match that the move under way ends beside. It is `reached` if that move gets there.
        is_settling: Whether it has stopped searching, to drive to the best of the weak matches.
        has_retried: Whether it has gone back to where the base failed.
        remembered: The best match that the map held as it began. None until its first step.
    """

    limits: PolicySettings
    floor_m2: float = _LEAST_FLOOR_M2
    stood: list[Array] = field(default_factory=list)
    steps: float = 0.0
    is_discrete: bool = False
    driven_m: float = 0.0
    looks: float = 0.0
    share: float = 1.0
    searched_from: list[Array] = field(default_factory=list)
    first_pass: int = 0
    looked_over: list[Array] = field(default_factory=list)
    swept: list[Array] = field(default_factory=list)
    inspected: list[Array] = field(default_factory=list)
    inspecting: Array | None = None
    last_looks: list[Array] = field(default_factory=list)
    awaited: list[Array] = field(default_factory=list)
    set_aside: list[Array] = field(default_factory=list)
    faced: list[Array] = field(default_factory=list)
    refuted: list[Array] = field(default_factory=list)
    drops_checked: list[Array] = field(default_factory=list)
    aim: Aim | None = None
    reached: Aim | None = None
    is_settling: bool = False
    has_retried: bool = False
    remembered: Remembered | None = None

    def anew(self) -> "Search":
        """For what follows a stop on the way. The steps that have been taken still count."""
        return Search(self.limits, self.floor_m2, self.stood, self.steps, self.is_discrete)

    def after_exploring(self) -> "Search":
        """An exploration's steps count only against a limit that has been set."""
        return self.anew() if self.limits.max_steps else Search(self.limits, self.floor_m2, self.stood[-1:], 1)

    def reconsider(self) -> None:
        """A way has opened, so a match that did not show may have been sought from the wrong side of a wall."""
        self.faced, self.refuted = [], []

    def arrive(self, pose: Pose, as_planned: bool, graph: NavigationGraph, share: float = 1.0) -> None:
        """A step begins."""
        self.driven_m += math.dist(self.stood[-1], pose.position) if self.stood else 0.0
        self.stood.append(pose.position)
        self.is_discrete = graph.is_discrete
        self.floor_m2, self.steps, self.share = max(self.floor_m2, graph.floor_m2), self.steps + share, share
        if self.inspecting is not None and _faces(pose, self.inspecting):
            self.inspected.append(self.inspecting)
        self.reached, self.aim, self.inspecting = self.aim if as_planned else None, None, None

    def search_from(self, pose: Pose) -> bool:
        """Count a place, and return True, unless it is the last one."""
        if self.searched_from and math.dist(self.searched_from[-1], pose.position) < THERE_M:
            return False
        self.searched_from.append(pose.position)
        self.looks += self.share
        return True

    def correct(self, moved: Correction) -> None:
        """Follow the map. The move under way is given up."""
        for points in (value for value in vars(self).values() if isinstance(value, list)):
            points[:] = moved.points(points)
        self.aim = self.inspecting = self.remembered = None

    @property
    def max_steps(self) -> int:
        """On a floor the budget is in metres, and this only stops a robot that gets nowhere."""
        return self.limits.max_steps or (_GRAPH_STEPS if self.is_discrete else int(_STEPS_A_M2 * self.floor_m2))

    @property
    def has_steps(self) -> bool:
        going_back = _GOING_BACK_STEPS * self.floor_m2 / _LEAST_FLOOR_M2
        return self.steps < max(self.max_steps - going_back, self.max_steps / 2)

    @property
    def spent(self) -> float:
        """The share of its budget of metres, or of places to search from, that it has used."""
        max_looks = self.limits.max_looks or (_GRAPH_LOOKS if self.is_discrete else math.inf)
        max_m = self.limits.max_search_m or (math.inf if self.is_discrete else _METRES_A_M2 * self.floor_m2)
        return max(self.looks / max_looks, self.driven_m / max_m)

    @property
    def is_over(self) -> bool:
        return self.is_settling or self.spent >= 1 or not self.has_steps

    @property
    def enough(self) -> float:
        """The longer it has found nothing better, the less relevance it takes to drive to a match."""
        if self.is_over:
            return self.limits.min_relevance
        least = min(self.limits.min_confidence, self.limits.sure_relevance)
        return least + (self.limits.sure_relevance - least) * math.exp(-((_IMPATIENCE * self.spent) ** 2))


def _faces(pose: Pose, thing: Array) -> bool:
    return math.dist(thing[:2], pose.xy) <= _INSPECTED_M and abs(pose.turn_to(thing)) <= _FACED_RAD


def count_near(points: list[Array], thing: Array) -> int:
    return sum(math.dist(each[:2], thing[:2]) < SAME_THING_M for each in points)
