"""What perception publishes: the `World`, and its pictures."""

from array import array

import numpy as np
from geometry_msgs.msg import Vector3

from vln_ros import msg
from vln_ros.core import types
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Array
from vln_ros.nodes.conversions.basic import (
    box_message,
    floats_message,
    image_message,
    matrix_message,
    point_message,
    pose_message,
    read_box,
    read_matrix,
    read_point,
    read_pose,
)

_UNCERTAINTIES = ("geometric", "semantic", "appearance")


def world_message(world: types.World) -> msg.Observation:
    return msg.Observation(
        episode=world.episode,
        step=world.step,
        pose=pose_message(world.pose),
        views=[_view_message(each) for each in world.views],
        graph=_graph_message(world.graph),
        instances=[_instance_message(each) for each in world.instances],
        candidates=[candidate_message(each) for each in world.candidates],
        value_map=matrix_message(world.value_map),
        uncertainty_panorama=_panorama_message(world.uncertainty_panorama),
        place=world.place,
        camera_height_m=float(world.camera_height_m),
        named_places=places_message(world.named_places),
        close_ups=list(map(_close_up_message, world.close_ups)),
    )


def read_world(message: msg.Observation) -> types.World:
    return types.World(
        episode=message.episode,
        step=message.step,
        pose=read_pose(message.pose),
        views=tuple(types.View(v.heading_rad, v.elevation_rad, v.fov_rad, np.array(v.feature)) for v in message.views),
        graph=_read_graph(message.graph),
        instances=tuple(map(_read_instance, message.instances)),
        value_map=read_matrix(message.value_map),
        candidates=tuple(map(read_candidate, message.candidates)),
        camera_height_m=message.camera_height_m,
        named_places=types.Places((each.name, read_pose(each.pose)) for each in message.named_places),
        close_ups=tuple(map(_read_close_up, message.close_ups)),
        uncertainty_panorama=_read_panorama(message.uncertainty_panorama),
    )


def places_message(places: types.Places) -> list[msg.NamedPlace]:
    return [msg.NamedPlace(name=name, pose=pose_message(pose)) for name, pose in places.items()]


def candidate_message(candidate: types.Candidate) -> msg.Candidate:
    position, distance_m = point_message(candidate.position), float(candidate.distance_m)
    return msg.Candidate(id=candidate.id, position=position, view=int(candidate.view), distance_m=distance_m)


def read_candidate(message: msg.Candidate) -> types.Candidate:
    return types.Candidate(message.id, read_point(message.position), message.view, message.distance_m)


def pictures_message(pictures: types.Pictures, episode: int, step: int) -> msg.Pictures:
    images = {name: image_message(getattr(pictures, name)) for name in ("rgb", *_UNCERTAINTIES)}
    return msg.Pictures(episode=episode, step=step, **images)


def read_pictures(message: msg.Pictures) -> types.Pictures:
    size = message.rgb.height, message.rgb.width
    uncertainties = (np.frombuffer(getattr(message, name).data, "<f4").reshape(size) for name in _UNCERTAINTIES)
    return types.Pictures(np.array(message.rgb.data).reshape(*size, 3), *uncertainties)


def _panorama_message(panorama: Array | None) -> msg.Matrix:
    return msg.Matrix() if panorama is None else matrix_message(np.concatenate(panorama))


def _read_panorama(message: msg.Matrix) -> Array | None:
    if message.rows % len(_UNCERTAINTIES):
        raise VlnError(f"an uncertainty panorama of {message.rows} rows is not three images of one height")
    images = read_matrix(message)
    return images.reshape(len(_UNCERTAINTIES), -1, message.columns) if images.size else None


def _view_message(view: types.View) -> msg.View:
    return msg.View(
        heading_rad=float(view.heading_rad),
        elevation_rad=float(view.elevation_rad),
        fov_rad=float(view.fov_rad),
        feature=floats_message(view.feature),
    )


def _instance_message(instance: types.Instance) -> msg.Instance:
    return msg.Instance(
        id=instance.id,
        position=point_message(instance.position),
        size_m=point_message(instance.size_m, Vector3),
        feature=floats_message(instance.feature),
        support=float(instance.support),
        uncertainty=float(instance.uncertainty),
        facing=point_message(instance.facing, Vector3),
        viewpoints=list(map(point_message, instance.viewpoints)),
        last_seen_s=float(instance.last_seen_s),
        room=int(instance.room),
        sighting=int(instance.sighting),
    )


def _read_instance(message: msg.Instance) -> types.Instance:
    return types.Instance(
        id=message.id,
        position=read_point(message.position),
        size_m=read_point(message.size_m),
        feature=np.array(message.feature),
        support=message.support,
        uncertainty=message.uncertainty,
        facing=read_point(message.facing),
        viewpoints=np.reshape(list(map(read_point, message.viewpoints)), (-1, 3)),
        last_seen_s=message.last_seen_s,
        room=message.room,
        sighting=types.Sighting(message.sighting),
    )


def _close_up_message(close_up: types.CloseUp) -> msg.CloseUp:
    crops = [
        msg.Crop(
            whole=floats_message(each.whole),
            centre=floats_message(each.centre),
            size_px=float(each.size_px),
            shown=float(each.shown),
        )
        for each in close_up.crops
    ]
    return msg.CloseUp(box=box_message(close_up.box), crops=crops, jpeg=array("B", close_up.jpeg))


def _read_close_up(message: msg.CloseUp) -> types.CloseUp:
    crops = (types.Crop(np.array(c.whole), np.array(c.centre), c.size_px, c.shown) for c in message.crops)
    return types.CloseUp(read_box(message.box), tuple(crops), bytes(message.jpeg))


def _graph_message(graph: types.NavigationGraph) -> msg.NavigationGraph:
    message = msg.NavigationGraph(
        positions=list(map(point_message, graph.positions)),
        free_m=graph.free_m.tolist(),
        unseen_m2=matrix_message(graph.unseen_m2),
        uncertainty=graph.uncertainty.tolist(),
        rooms=graph.rooms.tolist(),
        viewpoints=list(graph.viewpoints),
        edge_starts=graph.edges[:, 0].tolist(),
        edge_ends=graph.edges[:, 1].tolist(),
        edge_m=graph.edge_m.tolist(),
        max_hop_m=float(graph.max_hop_m),
    )
    if plan := graph.floor_plan:
        message.plan_cells, message.plan_columns = array("B", plan.cells.tobytes()), plan.cells.shape[1]
        message.plan_corner, message.plan_cell_m = point_message(np.append(plan.corner, 0)), float(plan.cell_m)
    return message


def _read_floor_plan(message: msg.NavigationGraph) -> types.FloorPlan | None:
    if not message.plan_columns:
        return None
    cells = np.array(message.plan_cells, np.uint8).reshape(-1, message.plan_columns)
    return types.FloorPlan(cells, read_point(message.plan_corner)[:2], message.plan_cell_m)


def _read_graph(message: msg.NavigationGraph) -> types.NavigationGraph:
    return types.NavigationGraph(
        positions=np.array(list(map(read_point, message.positions))),
        edges=np.column_stack([message.edge_starts, message.edge_ends]).astype(int),
        edge_m=np.array(message.edge_m),
        free_m=np.array(message.free_m),
        unseen_m2=read_matrix(message.unseen_m2),
        uncertainty=np.array(message.uncertainty),
        rooms=np.array(message.rooms, int),
        max_hop_m=message.max_hop_m,
        viewpoints=tuple(message.viewpoints),
        floor_plan=_read_floor_plan(message),
    )
