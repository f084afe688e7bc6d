"""Which of a corridor's openings is meant. A gap that is in doubt is looked into before it is counted or left out."""

import math
from collections.abc import Sequence

from vln_ros.core.types import FOUND, THERE_M, TargetKind
from vln_ros.policy.counting import LEVEL_M, Entry
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.routing.openings import Opening, side_openings
from vln_ros.policy.rules.ways.driving import (
    NEAR_END_M,
    come_m,
    drive_on,
    look_into,
)
from vln_ros.policy.rules.ways.shut_doors import shut_doors
from vln_ros.policy.situation import Choice, Situation

Count = tuple[Opening, float] | Choice | None
"""The one meant with the chance that it is, or the move that will tell, or None if there are too few."""

ANY_KIND_PROB = 0.75
"""That "the second left" means a door, where there is no turning."""

ABREAST_M = 1.1
"""An opening so little ahead may or may not be counted."""

_IN_VIEW_M = 3.0
_SURE_PROB = 0.93  # An opening of a less certain kind is looked into.
_UNSEEN_PROB = 0.8  # That a stretch of wall which would not show has no opening.
_ABREAST_PROB, _SHUT_UNCOUNTED_PROB = 0.65, 0.7  # That the speaker counts as the robot does, in spite of such a door.


def choose(now: Situation, corridor: Corridor) -> Count:
    """Count as the active subgoal says. Doors that are known only by their looks count if the open ones are too few."""
    motion = now.progress.motion
    kind, ordinal = motion.target, motion.ordinal or 1
    sides = [each for each in ((motion.side,) if motion.side else (1, -1)) if corridor.has_wall[each]]
    openings, prob = _ahead(now, [each for side in sides for each in side_openings(corridor, side)])
    shut, _ = _ahead(now, [each for side in sides for each in shut_doors(now, corridor, side)])
    meant = count(now, corridor, openings, kind, ordinal)
    if meant is None and kind is TargetKind.OPENING and not of_kind(openings, kind):
        meant, prob = count(now, corridor, openings, None, ordinal), ANY_KIND_PROB * prob
    if meant is None and shut:
        meant, shut = count(now, corridor, sorted(openings + shut, key=lambda each: each.ahead_m), kind, ordinal), []
    if meant is None or isinstance(meant, Choice):
        return meant
    if any(ordinal * (meant[0].ahead_m - each.ahead_m) > 0 for each in shut):
        prob *= _SHUT_UNCOUNTED_PROB
    return meant[0], meant[1] * prob


def count(
    now: Situation,
    corridor: Corridor,
    openings: Sequence[Opening],
    kind: TargetKind | None,
    ordinal: int,
    within_m: float = math.inf,
) -> Count:
    """Among those of a kind, or all. A negative ordinal counts back from the end."""
    if ordinal < 0 and (choice := _survey_to_the_end(now, corridor, openings, kind)):
        return choice
    prob, number, in_view_m = 1.0, 0, come_m(now, corridor) + _IN_VIEW_M
    for each in openings if ordinal > 0 else openings[::-1]:
        fits = _kind_prob(each, kind)
        is_settled = each.is_seen and max(fits, 1 - fits) >= _SURE_PROB and each.ahead_m < in_view_m
        if not is_settled and (choice := look_into(now, corridor, each)):
            return choice
        prob *= max(fits, 1 - fits) * each.is_there_prob if each.is_seen else _UNSEEN_PROB
        number += each.is_seen and fits >= FOUND
        if number == abs(ordinal):
            return each, prob
    if come_m(now, corridor) > within_m - NEAR_END_M:
        return None
    return drive_on(now, corridor, f"It drives on, and has counted {number} so far.", is_counting=True)


def of_kind(openings: Sequence[Opening], kind: TargetKind | None) -> list[Opening]:
    return [each for each in openings if each.is_seen and _kind_prob(each, kind) >= FOUND]


def _kind_prob(opening: Opening, kind: TargetKind | None) -> float:
    return 1.0 if kind is None else 1 - opening.turning_prob if kind is TargetKind.DOOR else opening.turning_prob


def _ahead(now: Situation, openings: Sequence[Opening]) -> tuple[list[Opening], float]:
    """Those that count, in order, and the chance that the speaker began with the same one."""
    motion, entry = now.progress.motion, now.progress.origin_of(now.progress.active).entry
    ahead = list[Opening]()
    for each in sorted(openings, key=lambda each: each.ahead_m):
        is_opposite = not motion.side and ahead and each.ahead_m - ahead[-1].ahead_m < each.width_m / 2
        is_one_junction = is_opposite and len(of_kind([ahead[-1], each], TargetKind.TURNING)) == 2
        came_by_it = entry is Entry.DOORSTEP and each.ahead_m < max(each.width_m / 2, LEVEL_M)
        if not (is_one_junction or (came_by_it and motion.ordinal)):
            ahead.append(each)
    if not motion.ordinal:  # "The door on your left" may be level with the robot.
        return [each for each in ahead if each.ahead_m > -ABREAST_M], 1.0
    is_abreast = any(-LEVEL_M < each.ahead_m < ABREAST_M for each in of_kind(ahead, motion.target))
    is_in_doubt = is_abreast and entry is Entry.NONE and motion.ordinal > 0
    return [each for each in ahead if each.ahead_m > THERE_M], _ABREAST_PROB if is_in_doubt else 1.0


def _survey_to_the_end(
    now: Situation, corridor: Corridor, openings: Sequence[Opening], kind: TargetKind | None
) -> Choice | None:
    """Doubts are settled in passing, which spares a way back."""
    far_m = come_m(now, corridor)
    for each, later in ((each, openings[number + 1 :]) for number, each in enumerate(openings)):
        is_unclear = not each.is_seen or 1 - _SURE_PROB < _kind_prob(each, kind) < _SURE_PROB
        is_handy = far_m - LEVEL_M < each.ahead_m < far_m + now.world.graph.max_hop_m
        if is_unclear and is_handy and not of_kind(later, kind) and (choice := look_into(now, corridor, each)):
            return choice
    return drive_on(now, corridor, "It drives on, to see which is the last.", is_counting=True)
