"""The executive's rule for a drop that bars the way.

Glossy or dark floor gives no depth from some angles, and the map takes that for a hole. Only a view that shows the
floor clears it, so the robot never tries such a place: it looks again from elsewhere.
"""

import numpy as np
from scipy.spatial import cKDTree

from vln_ros.core.geometry import Array
from vln_ros.core.types import NODE_SPACING_M, Action, FloorPlan, Mode, NavigationGraph, TargetKind
from vln_ros.policy.situation import Choice, Situation

_NEAR_M, _SAME_DROP_M = 3.5, 0.6
_BY_A_NODE_M, _BEYOND_M = 1.0, 1.5
_CUT_OFF_M, _CUT_OFF_CELLS = 1.3 * NODE_SPACING_M, 5  # Floor that is so far from every node cannot be reached.
_VIEWING_M, _ELSEWHERE_M = (1.8, 3.0), 0.5  # A level camera does not see the floor at its feet.


def look_again(now: Situation) -> Choice | None:
    """Once for each that is near, and has floor beyond it to which there is no other way."""
    search, graph, routes, motion = now.search, now.world.graph, now.routes, now.progress.motion
    is_searching = motion.target is not TargetKind.NONE or motion.action is Action.EXPLORE
    is_busy = not search.searched_from or search.reached or search.is_over
    if is_busy or not (graph.floor_plan and is_searching and search.limits.uncertainty_weight):
        return None
    for drop in _in_the_way(graph, graph.floor_plan):
        if any(np.linalg.norm(each[:2] - drop) < _SAME_DROP_M for each in search.drops_checked):
            continue
        search.drops_checked.append(target := np.append(drop, now.world.pose.z))
        range_m, route_m = graph.gaps_m(drop), routes.distance_m
        shows = (range_m >= _VIEWING_M[0]) & (range_m <= _VIEWING_M[1]) & (route_m <= graph.max_hop_m)
        nodes = np.flatnonzero(shows & (graph.gaps_m(now.world.pose.xy) >= _ELSEWHERE_M))
        nodes = nodes[~graph.floor_plan.has_wall_between(graph.positions[nodes, :2], np.tile(drop, (len(nodes), 1)))]
        if len(nodes) and (go := routes.to_node(int(nodes[route_m[nodes].argmin()]), target)):
            return Choice(Mode.VERIFY, go, "The floor ahead did not show, so it looks again from elsewhere.", target)
    return None


def _in_the_way(graph: NavigationGraph, plan: FloorPlan) -> Array:
    """[N, 2] cells of the drops round the robot that part the floor which it can reach from more, nearest first."""
    here, drops = graph.positions[0, :2], plan.drops
    drops = drops[np.linalg.norm(drops - here, axis=1) < _NEAR_M]
    if not len(drops):
        return drops
    nodes, floor = cKDTree(graph.positions[:, :2]), plan.floor
    floor = floor[np.linalg.norm(floor - here, axis=1) < _NEAR_M + _BEYOND_M]
    cut_off = cKDTree(floor[nodes.query(floor)[0] > _CUT_OFF_M])
    has_floor_beyond = cut_off.query_ball_point(drops, _BEYOND_M, return_length=True) >= _CUT_OFF_CELLS
    drops = drops[has_floor_beyond & (nodes.query(drops)[0] < _BY_A_NODE_M)]
    return drops[np.argsort(np.linalg.norm(drops - here, axis=1), kind="stable")]
