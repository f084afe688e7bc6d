"""The files of `vln run`: episodes in, trajectories out."""

import json
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sim_bridge.mesh.changes.script import Change, read_changes
from vln_ros.core.errors import VlnError
from vln_ros.core.files import replacing
from vln_ros.core.geometry import Array, Pose
from vln_ros.core.instruction import check_instruction
from vln_ros.core.record import EpisodeRecord
from vln_ros.core.types import Guess, Outcome
from vln_ros.core.yaml_file import brief

_MAX_FILE_BYTES = 100_000_000
_FIELDS = ("episode_id", "instruction", "start")
_GOAL_FIELDS = ("goals", "success_radius_m", "via", "absent")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Episode:
    """What the robot is told, and where it begins. It holds no goal. Only the simulator reads `changes`."""

    episode_id: str
    instruction: str
    start: Pose
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True, eq=False)
class Goal:
    """An episode's ground truth, which only the judge sees.

    Attributes:
        points: [G, 2] on free floor, any of which will do. There are none if the thing asked for is absent.
        via: For each landmark that is to be passed, in order, the same.
    """

    points: Array
    via: tuple[Array, ...] = ()
    radius_m: float = 1.0
    via_radius_m: float = 1.5

    @property
    def is_absent(self) -> bool:
        return not len(self.points)


def read_episodes(path: Path) -> tuple[list[Episode], dict[str, Goal]]:
    """Read a JSON list of `{episode_id, instruction, start: [x, y, yaw]}`, and by id the goals of those with any."""
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_FILE_BYTES + 1)
        if len(content) > _MAX_FILE_BYTES:
            raise VlnError(f"the file is over the limit of {_MAX_FILE_BYTES // 10**6} MB")
        return _episodes(json.loads(content, object_pairs_hook=_without_repeats))
    except OSError as error:
        raise VlnError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        found = repr(error.doc[error.pos : error.pos + 20]) if error.doc[error.pos :] else "the end of the file"
        raise VlnError(f"{path}: not valid JSON: {error.msg}: line {error.lineno}, at {found}") from None
    except (ValueError, RecursionError) as error:
        raise VlnError(f"{path}: not valid JSON: {error}") from None
    except VlnError as error:
        raise VlnError(f"{path}: {error}") from None


def write_trajectories(path: Path, trajectories: Sequence[dict[str, Any]]) -> None:
    """Write a JSON list with one line an episode."""
    lines = [json.dumps(each, allow_nan=False) for each in trajectories]
    with replacing(path) as partial:
        partial.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")


def trajectory(record: EpisodeRecord) -> dict[str, Any]:
    """An entry of that list. `stopped` is true only where the agent says that it arrived."""
    outcome = record.stop.outcome
    return {
        "episode_id": record.episode_id,
        "stopped": outcome == Outcome.ARRIVED,
        "outcome": outcome.name.lower(),
        "message": record.stop.message,
        "confidence": round(float(record.stop.confidence), 4),
        "guesses": [guess_entry(each) for each in record.stop.guesses],
        "path": record.path.astype(float).round(4).tolist(),
        "times_s": record.times_s.round(4).tolist(),
        "turned_deg": round(math.degrees(record.turned_rad), 1),
    }


def guess_entry(guess: Guess) -> dict[str, Any]:
    position, size_m = (each.astype(float).round(3).tolist() for each in (guess.box.position, guess.box.size_m))
    return {"position": position, "size_m": size_m, "probability": round(float(guess.probability), 4)}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for field in (*_FIELDS, *_GOAL_FIELDS, "changes", *Change.model_fields):
        values = [value for key, value in pairs if key == field]
        if len(values) > 1:
            raise VlnError(f"one episode gives `{field}` twice: {_quoted(values[0])} and {_quoted(values[1])}")
    return dict(pairs)


def _episodes(entries: Any) -> tuple[list[Episode], dict[str, Goal]]:
    if not isinstance(entries, list):
        raise VlnError('expected a list: [{"episode_id": "a", "instruction": "...", "start": [x, y, yaw]}, ...]')
    if not entries:
        raise VlnError("the list has no episodes")
    episodes: dict[str, Episode] = {}
    goals, foreign = {}, []
    for number, entry in enumerate(entries, 1):
        named = isinstance(entry, dict) and "episode_id" in entry
        try:
            episode = _episode(entry)
            if episodes.setdefault(episode.episode_id, episode) is not episode:
                raise VlnError("an earlier episode has the same id")
            if _has_foreign_goals(entry):
                foreign.append(episode.episode_id)
            elif goal := _goal(entry):
                goals[episode.episode_id] = goal
        except VlnError as error:
            name = f"episode {_quoted(entry['episode_id'])} (entry {number})" if named else f"entry {number}"
            raise VlnError(f"{name}: {error}") from None
    if foreign:
        _log.warning("episodes whose `goals` are not [x, y] points are not scored: %s", _quoted(foreign))
    return list(episodes.values()), goals


def _episode(entry: Any) -> Episode:
    if not isinstance(entry, dict):
        raise VlnError(f"expected an object with {', '.join(_FIELDS)}, not {_quoted(entry)}")
    if missing := [field for field in _FIELDS if field not in entry]:
        raise VlnError(f"it has no `{missing[0]}`; its fields are {_quoted(list(entry))}")
    name, instruction, start = (entry[field] for field in _FIELDS)
    if type(name) not in (str, int) or not str(name).strip() or not str(name).isprintable():
        raise VlnError("`episode_id` must be one line of text, or a whole number")
    if not isinstance(instruction, str):
        raise VlnError(f"`instruction` must be text, not {_quoted(instruction)}")
    check_instruction(instruction)
    if not (isinstance(start, list) and len(start) == 3 and all(map(_is_coordinate, start))):
        raise VlnError(f"`start` must be three numbers, [x, y, yaw] in metres and radians, not {_quoted(start)}")
    if abs(start[2]) > math.tau + 0.01:
        raise VlnError(f"the start's yaw is {start[2]}, more than a full turn: give it in radians, not degrees")
    return Episode(str(name), instruction, Pose(*map(float, start)), read_changes(entry.get("changes")))


def _has_foreign_goals(entry: dict[str, Any]) -> bool:
    """Other tools have a `goals` field too, which holds names or objects. Their files can still be driven."""
    goals = entry.get("goals")
    return bool(goals) and all(isinstance(each, str | dict) for each in (goals if isinstance(goals, list) else [goals]))


def _goal(entry: dict[str, Any]) -> Goal | None:
    """An empty `goals` could mean that they are withheld, so only `absent` says that there is no such thing."""
    points, absent, radius_m = _points(entry, "goals"), entry.get("absent"), entry.get("success_radius_m")
    if not isinstance(absent, bool | None):
        raise VlnError(f"`absent` must be true or false, not {_quoted(absent)}")
    if absent and len(points):
        raise VlnError("it has `goals`, and yet `absent` is true")
    if not len(points):
        return Goal(points) if absent else None
    if radius_m is not None and not (_is_coordinate(radius_m) and radius_m > 0):
        raise VlnError(f"`success_radius_m` must be a number above 0, not {_quoted(radius_m)}")
    return Goal(points, tuple(_points(entry, "via")[:, None]), radius_m or Goal.radius_m)


def _points(entry: dict[str, Any], field: str) -> Array:
    """[N, 2]. A third number, whether a height or a yaw, is left out."""
    points = entry.get(field) or []
    for point in points if isinstance(points, list) else [None]:
        if not (isinstance(point, list) and len(point) in (2, 3) and all(map(_is_coordinate, point))):
            found = _quoted(point if isinstance(point, list) else points)
            raise VlnError(f"`{field}` must be a list of points, [[x, y], ...] in metres, but it holds {found}")
    return np.array([point[:2] for point in points], float).reshape(-1, 2)


def _is_coordinate(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9


def _quoted(value: Any) -> str:
    return brief(json.dumps(value))
