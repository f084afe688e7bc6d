"""The executive's rule for a drop that bars the way.

Glossy or dark floor gives no depth from some angles, and the map takes that for a hole. Only a view that shows the
floor clears it, so the robot never tries such a place: it looks again from elsewhere.
"""

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from vln_ros.core.geometry import Array
from vln_ros.core.types import NODE_SPACING_M, Action, FloorPlan, Mode, NavigationGraph, TargetKind
from vln_ros.policy.situation import Choice, Situation

_NEAR_M, _SAME_DROP_M = 3.5, 0.6
_BY_A_NODE_M, _BEYOND_M = 1.0, 1.5
_CUT_OFF_M, _CUT_OFF_CELLS = 1.3 * NODE_SPACING_M, 5  # Floor that is so far from every node cannot be reached.
_VIEWING_M, _ELSEWHERE_M = (1.8, 3.0), 0.5  # A level camera does not see the floor at its feet.


def look_again(now: Situation) -> Choice | None:
    """Face each nearby drop that cuts off some floor, once, from another place."""
    search, graph, plan = now.search, now.world.graph, now.world.graph.floor_plan
    if not (plan and search.limits.uncertainty_weight and search.searched_from):
        return None
    checked = np.reshape(search.drops_checked, (-1, 3))[:, :2]
    drops = [each for each in _in_the_way(graph, plan) if not (cdist(each, checked) < _SAME_DROP_M).any()]
    if not (drops and _seeks_a_way(now)):
        return None
    for drop in drops:
        target, range_m, route_m = np.append(drop[0], now.world.pose.z), graph.gaps_m(drop[0]), now.routes.distance_m
        shows = (range_m >= _VIEWING_M[0]) & (range_m <= _VIEWING_M[1]) & (route_m <= graph.max_hop_m)
        nodes = np.flatnonzero(shows & (graph.gaps_m(now.world.pose.xy) >= _ELSEWHERE_M))
        nodes = nodes[~plan.has_wall_between(graph.positions[nodes, :2], np.tile(drop[0], (len(nodes), 1)))]
        if len(nodes) and (go := now.routes.to_node(int(nodes[route_m[nodes].argmin()]), target)):
            search.drops_checked.append(target)
            return Choice(Mode.VERIFY, go, "The floor ahead did not show, so it looks again from elsewhere.", target)
    return None


def _seeks_a_way(now: Situation) -> bool:
    """Whether the active subgoal has yet to find where it leads. A turn or a distance is carried out as it was told."""
    motion, search, best = now.progress.motion, now.search, now.best_match()
    if motion.action is Action.EXPLORE:
        return True
    if motion.target is TargetKind.NONE or search.is_over or search.reached or now.completion.is_done():
        return False
    return now.targets.best_node() is None and not (best and best.relevance >= search.enough)


def _in_the_way(graph: NavigationGraph, plan: FloorPlan) -> list[Array]:
    """For each drop round the robot, the [N, 2] cells at which it cuts off some floor, the nearest first."""
    here, cells = graph.positions[0, :2], plan.drops
    range_m = np.linalg.norm(cells - here, axis=1)
    if not len(near := np.argsort(range_m, kind="stable")[: np.count_nonzero(range_m < _NEAR_M)]):
        return []
    nodes, floor, drops = cKDTree(graph.positions[:, :2]), plan.floor, plan.drop_numbers
    floor = floor[np.linalg.norm(floor - here, axis=1) < _NEAR_M + _BEYOND_M]
    cut_off = cKDTree(floor[nodes.query(floor)[0] > _CUT_OFF_M])
    has_floor_beyond = cut_off.query_ball_point(cells[near], _BEYOND_M, return_length=True) >= _CUT_OFF_CELLS
    near = near[has_floor_beyond & (nodes.query(cells[near])[0] < _BY_A_NODE_M)]
    return [cells[near[drops[near] == each]] for each in dict.fromkeys(drops[near])]
