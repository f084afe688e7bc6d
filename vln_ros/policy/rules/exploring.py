"""The executive's rule for mapping the whole floor, with nothing to find."""

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.core.types import Action, Look, Mode, NavigationGraph, Outcome, Stop
from vln_ros.policy import coverage, scoring
from vln_ros.policy.looking import WORTH_SEEING_M2, Views
from vln_ros.policy.rules import retrying
from vln_ros.policy.situation import Choice, Situation, failure

_STEPS_A_M2 = 4  # A drive and a look for every node. Only a robot that goes in circles needs more.
_NO_OVERLAP_M = 8.0  # Nodes this far apart have none of the same floor in sight.


def map_the_floor(now: Situation) -> Choice | None:
    """Look at all the unseen floor, and over each room from close by. Every view is worth its turn here."""
    if now.progress.motion.action is not Action.EXPLORE:
        return None
    routes, search, memory, graph = now.routes, now.search, now.memory, now.world.graph
    if search.steps >= (search.limits.max_steps or _STEPS_A_M2 * search.floor_m2):
        return Choice(Mode.DONE, Stop(Outcome.OUT_OF_STEPS, 0.0), _tally(now))
    if look := retrying.look_at_the_doorway(now):
        return look._replace(reason=_tally(now))
    coverage.cover(memory.swept, now.world)
    area_m2 = graph.unseen_m2 * scoring.is_new(routes, memory.looked)[:, None]
    views = Views(now.world, routes, np.maximum(area_m2, coverage.uncovered_m2(graph, memory.swept)))
    if search.search_from(now.world.pose):
        memory.looked.append(now.world.pose.position)
        if turns_rad := views.all_turns_rad():
            return Choice(Mode.LOOK, Look(turns_rad), _tally(now))
    scores = scoring.frontiers(routes, views, np.zeros(len(graph)), search.searched_from, search.limits)
    options = routes.best_apart(scores)
    if options and (go := routes.to_node(next(iter(options)))):
        return Choice(Mode.EXPLORE, go, _tally(now), options=options)
    if again := retrying.try_again(now):
        return again._replace(reason=f"{again.reason} {_tally(now)}")
    memory.swept.clear()  # Doors open, so the next exploration looks over each room again.
    if unseen_m2(now):
        return failure(f"The base finds no way to the rest. {_tally(now)}", 1.0)
    where = ", outside the places to avoid," if routes.keepout.is_closed.any() else ""
    reason = f"It knows {graph.floor_m2:.0f} m² of floor, and nothing that it can reach{where} is unseen."
    return Choice(Mode.DONE, Stop(Outcome.ARRIVED, 1.0), reason)


def _tally(now: Situation) -> str:
    area_m2 = unseen_m2(now)
    left = f"at least {area_m2:.0f} m² is still unseen" if area_m2 else "has only rooms to look over"
    return f"It knows {now.world.graph.floor_m2:.0f} m² of floor, and {left}."


def unseen_m2(now: Situation) -> float:
    """The least that is left to see from where the robot may go, whether or not the base has failed to get there."""
    routes = now.unblocked_routes()
    area_m2 = routes.graph.unseen_m2.sum(axis=1)
    is_left = (area_m2 >= WORTH_SEEING_M2) & scoring.is_new(routes, now.memory.looked) & np.isfinite(routes.distance_m)
    return _sum_apart(routes.graph, area_m2 * is_left)


def _sum_apart(graph: NavigationGraph, areas_m2: Array) -> float:
    total_m2 = 0.0
    while areas_m2[node := int(areas_m2.argmax())] > 0:
        total_m2 += float(areas_m2[node])
        areas_m2 = areas_m2 * (graph.gaps_m(graph.positions[node]) > _NO_OVERLAP_M)
    return total_m2
