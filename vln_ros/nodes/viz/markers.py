"""RViz markers of the policy's graph and its scores, the best match, the guesses and the plan. Named places too."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types import Guess, InstructionState, NodeStatus, Places, ScoredGraph
from vln_ros.nodes.conversions.basic import point_message

_WHITE, _GREY = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0), ColorRGBA(r=0.7, g=0.7, b=0.7, a=0.8)
_MAGENTA = ColorRGBA(r=1.0, g=0.2, b=0.8, a=0.7)
_ORANGE = ColorRGBA(r=1.0, g=0.6, b=0.0, a=1.0)
_YELLOW = ColorRGBA(r=1.0, g=0.9, b=0.1, a=0.4)
_STATUS_COLOURS = {
    NodeStatus.FRONTIER: ColorRGBA(r=0.2, g=0.8, b=0.3, a=1.0),
    NodeStatus.VISITED: ColorRGBA(r=0.2, g=0.5, b=1.0, a=1.0),
    NodeStatus.SEEN: _GREY,
    NodeStatus.BLOCKED: ColorRGBA(r=0.9, g=0.2, b=0.2, a=1.0),
}
_LINE_CHARACTERS = 48
_LEAST_SIDE_M = 0.1  # So that a flat or tiny thing shows.


def marker_array(
    header: Header,
    pose: Pose,
    state: InstructionState,
    graph: ScoredGraph,
    plan_lines: Sequence[str] = (),
    guesses: Sequence[Guess] = (),
) -> MarkerArray:
    text = _text(state, graph, plan_lines)
    instruction = _marker("instruction", Marker.TEXT_VIEW_FACING, 0.2, _raised(pose.position, 2.2), text=text)
    return _replacing_all(header, [*_graph_markers(graph), *_guess_markers(guesses), instruction])


def place_markers(header: Header, places: Places) -> MarkerArray:
    pins = [_marker("places", Marker.SPHERE, 0.25, pose.position, color=_ORANGE) for pose in places.values()]
    names = [
        _marker("names", Marker.TEXT_VIEW_FACING, 0.25, _raised(pose.position, 0.5), text=name)
        for name, pose in places.items()
    ]
    return _replacing_all(header, pins + names)


def _replacing_all(header: Header, markers: list[Marker]) -> MarkerArray:
    markers = [Marker(action=Marker.DELETEALL), *markers]
    for number, marker in enumerate(markers):
        marker.header, marker.id = header, number
    return MarkerArray(markers=markers)


def _graph_markers(graph: ScoredGraph) -> Iterator[Marker]:
    points = [point_message(node.position) for node in graph.nodes]
    colours = [_STATUS_COLOURS[node.status] for node in graph.nodes]
    yield _marker("nodes", Marker.SPHERE_LIST, 0.16, points=points, colors=colours)
    if graph.edges:
        yield _marker("edges", Marker.LINE_LIST, 0.02, color=_GREY, points=[points[i] for e in graph.edges for i in e])
    for node in graph.nodes:
        if math.isfinite(node.score):
            yield _marker(
                "scores", Marker.TEXT_VIEW_FACING, 0.16, _raised(node.position, 0.3), text=f"{node.score:.2f}"
            )
    if graph.target is not None:
        yield _marker("match", Marker.SPHERE, 0.35, graph.target, color=_MAGENTA)


def _guess_markers(guesses: Sequence[Guess]) -> Iterator[Marker]:
    for number, guess in enumerate(guesses, 1):
        position, size_m = guess.box.position, np.maximum(guess.box.size_m, _LEAST_SIDE_M)
        box = _marker("guesses", Marker.CUBE, _LEAST_SIDE_M, position, color=_YELLOW)
        box.scale = point_message(size_m, Vector3)
        yield box
        text = f"guess {number}: {guess.probability:.0%}"
        yield _marker("guesses", Marker.TEXT_VIEW_FACING, 0.2, _raised(position, size_m[2] / 2 + 0.2), text=text)


def _text(state: InstructionState, graph: ScoredGraph, plan_lines: Sequence[str]) -> str:
    """The plan, or the clauses of a policy that follows none, with the active line marked. Then the mode."""
    clauses = [state.clause_text(index) for index in range(len(state.clause_spans))]
    lines = list(plan_lines) if plan_lines and graph.statuses else clauses
    lines[graph.active] = f">> {lines[graph.active]} <<"
    return "\n".join(textwrap.fill(line, _LINE_CHARACTERS) for line in [*lines, f"({graph.mode.value})"])


def _raised(position: Array, height_m: float) -> Array:
    return position + np.array([0, 0, height_m])


def _marker(name: str, kind: int, size_m: float, position: Array | None = None, **fields: Any) -> Marker:
    marker = Marker(ns=name, type=kind, scale=Vector3(x=size_m, y=size_m, z=size_m), **{"color": _WHITE} | fields)
    if position is not None:
        marker.pose.position = point_message(position)
    return marker
