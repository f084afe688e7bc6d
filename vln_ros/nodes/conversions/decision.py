"""What the policy publishes: its `Decision`, and the graph that it chose over."""

import array

from sensor_msgs.msg import CompressedImage

from vln_ros import msg
from vln_ros.core import types
from vln_ros.nodes.conversions.basic import (
    box_message,
    point_message,
    pose_message,
    read_box,
    read_point,
    read_pose,
)


def decision_message(decision: types.Decision, world: types.World) -> msg.Decision:
    message = msg.Decision(episode=world.episode, step=world.step, pose=pose_message(world.pose))
    if isinstance(decision, types.Go):
        message.kind, message.may_pass = msg.Decision.GO, decision.may_pass
        message.route = [msg.Waypoint(id=each.id, pose=pose_message(each.pose)) for each in decision.route]
    elif isinstance(decision, types.Look):
        message.kind, message.turns_rad = msg.Decision.LOOK, [float(each) for each in decision.turns_rad]
    else:
        message.kind, message.outcome = msg.Decision.STOP, int(decision.outcome)
        message.confidence, message.object_id = float(decision.confidence), decision.object_id
        message.message, message.guesses = decision.message, [guess_message(each) for each in decision.guesses]
    return message


def read_decision(message: msg.Decision) -> types.Decision:
    if message.kind == msg.Decision.GO:
        route = tuple(types.Waypoint(each.id, read_pose(each.pose)) for each in message.route)
        return types.Go(route, message.may_pass)
    if message.kind == msg.Decision.LOOK:
        return types.Look(tuple(message.turns_rad))
    guesses = tuple(map(read_guess, message.guesses))
    return types.Stop(types.Outcome(message.outcome), message.confidence, message.object_id, message.message, guesses)


def guess_message(guess: types.Guess) -> msg.Guess:
    picture = CompressedImage(format="jpeg", data=array.array("B", guess.jpeg))
    return msg.Guess(box=box_message(guess.box), probability=float(guess.probability), picture=picture)


def read_guess(message: msg.Guess) -> types.Guess:
    return types.Guess(read_box(message.box), message.probability, bytes(message.picture.data))


def graph_message(graph: types.ScoredGraph) -> msg.TopologicalGraph:
    return msg.TopologicalGraph(
        episode=graph.episode,
        step=graph.step,
        nodes=[
            msg.GraphNode(
                id=each.id,
                position=point_message(each.position),
                status=int(each.status),
                score=float(each.score),
                novelty=float(each.novelty),
                looked=each.looked,
            )
            for each in graph.nodes
        ],
        edge_starts=[int(start) for start, _ in graph.edges],
        edge_ends=[int(end) for _, end in graph.edges],
        mode=graph.mode.value,
        reason=graph.reason,
        target=[] if graph.target is None else [point_message(graph.target)],
        active_clause=int(graph.active),
        statuses=[each.value for each in graph.statuses],
    )


def read_graph(message: msg.TopologicalGraph) -> types.ScoredGraph:
    return types.ScoredGraph(
        episode=message.episode,
        step=message.step,
        nodes=tuple(
            types.GraphNode(n.id, read_point(n.position), types.NodeStatus(n.status), n.score, n.novelty, n.looked)
            for n in message.nodes
        ),
        edges=tuple(zip(message.edge_starts, message.edge_ends, strict=True)),
        mode=types.Mode(message.mode or types.Mode.DONE),
        reason=message.reason,
        target=next(map(read_point, message.target), None),
        active=message.active_clause,
        statuses=tuple(map(types.SubgoalStatus, message.statuses)),
    )
