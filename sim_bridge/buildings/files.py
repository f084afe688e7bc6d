"""A generated building and its episodes, as the files that `vln run` takes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from sim_bridge.buildings.building import Building
from sim_bridge.buildings.catalogue import CATALOGUE
from sim_bridge.buildings.episodes import make_episode
from sim_bridge.buildings.furnishing import Thing
from sim_bridge.mesh.scenes.files import Y_UP_TO_Z_UP
from sim_bridge.mesh.scenes.parts import Part
from vln_ros.core.files import replacing
from vln_ros.core.geometry import Array

SCENE, EPISODES, CONTENTS = "building.glb", "episodes.json", "contents.json"
MAX_EPISODES = 1000

_GAMMA = 2.2


def write_building(building: Building, count: int, folder: Path) -> list[dict[str, Any]]:
    """Write the scene, its first `count` episodes and a list of what is where. Returns the episodes as written."""
    episodes = [_entry(building, number) for number in range(count)]
    rooms = [
        {
            "room": room.kind,
            "box": _rounded(room.box),
            "things": [_described(thing) for thing in building.things if thing.room is room],
        }
        for room in building.plan.rooms
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in ((SCENE, _glb(building.parts)), (CONTENTS, _lines(rooms)), (EPISODES, _lines(episodes))):
        with replacing(folder / name) as partial:
            partial.write_bytes(content)
    return episodes


def _entry(building: Building, number: int) -> dict[str, Any]:
    kind, task = make_episode(building, number)
    entry: dict[str, Any] = {"episode_id": f"{number:02}-{kind}", "kind": kind, "instruction": task.instruction}
    entry |= {"meaning": task.meaning, "start": [task.start.x, task.start.y, task.start.yaw]}
    if task.via:
        entry["via"] = _rounded(np.array(task.via))
    return entry | ({"goals": _rounded(task.goals)} if len(task.goals) else {"absent": True})


def _described(thing: Thing) -> dict[str, Any]:
    paint = {"paint": thing.colour} if CATALOGUE[thing.kind].painted else {}
    return {"kind": thing.kind, **paint, "box": _rounded(thing.box)}


def _rounded(points: Array) -> Any:
    return points.round(3).tolist()


def _lines(entries: Sequence[dict[str, Any]]) -> bytes:
    return ("[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n").encode()


def _glb(parts: Sequence[Part]) -> bytes:
    """glTF has y up, and its vertex colours are linear."""
    scene = trimesh.Scene()
    for number, part in enumerate(parts):
        mesh = trimesh.Trimesh(part.vertices @ Y_UP_TO_Z_UP[:3, :3], part.faces, process=False)
        image = None if part.texture is None else Image.fromarray(part.texture)
        material = trimesh.visual.material.PBRMaterial(baseColorTexture=image, metallicFactor=0.0, doubleSided=True)
        mesh.visual = trimesh.visual.TextureVisuals(part.uv, material)
        colours = np.column_stack([part.colours**_GAMMA, np.ones(len(part.vertices))])
        mesh.visual.vertex_attributes["color"] = np.rint(255 * colours).astype(np.uint8)
        scene.add_geometry(mesh, f"part{number}", f"part{number}")
    return bytes(scene.export(file_type="glb"))
