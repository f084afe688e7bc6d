"""How a subgoal that follows a way ends, and what the next one counts from."""

from vln_ros.core.types import Mode, Outcome, Stop
from vln_ros.policy.counting import Entry, Origin
from vln_ros.policy.routing.corridor import Corridor
from vln_ros.policy.situation import Choice, Situation, failure

UNCHECKED_PROB = 0.5
"""That the goal is right, though a way to it could not be made out."""

NO_SUCH_WAY_PROB = 0.2
"""That a way which the robot has not found is really not there. People seldom invent one."""


def along(corridor: Corridor, ahead_m: float) -> Origin:
    return Origin(corridor.point(ahead_m), corridor.yaw(ahead_m), True, 0, Entry.CORRIDOR)


def done(now: Situation, onward: Origin, prob: float, reason: str) -> Choice:
    progress = now.progress
    progress.lead_on(onward._replace(on_trail=len(progress.trail) - 1), prob)
    if progress.is_last and progress.confidence < now.search.limits.min_confidence:
        reason = "It has followed the directions as well as it can, but may have counted wrongly."
        return Choice(Mode.DONE, Stop(Outcome.UNSURE, progress.confidence), reason)
    return Choice(Mode.DONE, Stop(Outcome.ARRIVED, progress.confidence), reason)


def lost(now: Situation, corridor: Corridor, reason: str) -> Choice:
    """Outside a corridor, a way that only leads to a later landmark is passed over, and that is searched for."""
    progress = now.progress
    later = progress.motions[progress.active + 1 :]
    progress.is_lost = corridor.is_clear or any(each.target.is_a_way for each in later)
    progress.confidence *= UNCHECKED_PROB
    return failure(reason, NO_SUCH_WAY_PROB)
