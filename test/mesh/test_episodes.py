import json

import numpy as np
import pytest

from sim_bridge.mesh import episodes
from sim_bridge.mesh.episodes import Episode, read_episodes, trajectory, write_trajectories
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.core.record import EpisodeRecord
from vln_ros.core.types import Outcome, Stop

GOOD = {"episode_id": "a", "instruction": "Find the café table.", "start": [1, -2.5, 0.5], "goals": [[0, 0]]}


def changed(**fields):
    return json.dumps([GOOD | fields])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_what_editors_save_and_leaves_the_goals_behind(tmp_path, encoding):
    text = json.dumps([GOOD, GOOD | {"episode_id": 7}], indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "e.json").write_bytes(text.encode(encoding))
    found, goals = read_episodes(tmp_path / "e.json")
    assert found == [Episode(name, GOOD["instruction"], Pose(1, -2.5, 0.5)) for name in "a7"]
    assert goals.keys() == {"a", "7"}


def goal_of(tmp_path, **fields):
    (tmp_path / "e.json").write_text(changed(**fields))
    return read_episodes(tmp_path / "e.json")[1].get("a")


def test_a_goal_has_points_a_radius_and_places_to_pass(tmp_path):
    goal = goal_of(tmp_path, goals=[[1, 2], [3, 4, 0.5]], success_radius_m=2, via=[[5, 6], [7, 8]])
    assert (goal.points.tolist(), goal.radius_m) == ([[1, 2], [3, 4]], 2)
    assert [each.tolist() for each in goal.via] == [[[5, 6]], [[7, 8]]]
    assert (goal_of(tmp_path).radius_m, goal_of(tmp_path).via) == (1, ())
    assert goal_of(tmp_path, goals=[], absent=True).is_absent


@pytest.mark.parametrize("goals", [None, [], "bed", ["bed"], [{"position": [1, 0, 2], "radius": 3}]])
def test_an_episode_with_no_goals_or_another_tools_runs_unscored(tmp_path, caplog, goals):
    assert goal_of(tmp_path, goals=goals, via="the hall") is None
    assert ('not scored: ["a"]' in caplog.text) == bool(goals)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("", "at the end of the file"),
        ("\n// mine\n[]", "line 2, at '// mine"),
        (changed()[:-9], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "no episodes"),
        (json.dumps(GOOD), "expected a list"),
        ('["Go to the bed."]', "entry 1: expected an object"),
        ('[{"episode_id": "a", "Instruction": "Go."}]', 'no `instruction`; its fields are ["episode_id", "Instr'),
        (json.dumps([GOOD, GOOD]), 'episode "a" (entry 2): an earlier episode has the same id'),
        (changed().replace('"goals"', '"start"'), "gives `start` twice"),
        (changed(episode_id="a\nb"), "one line of text"),
        (changed(instruction=" \n"), "the instruction is empty"),
        (changed(instruction=["Go."]), "must be text"),
        (changed(instruction="go " * 2000), "the limit is 5000"),
        (changed(start=[1, 2]), "three numbers"),
        (changed(start=["1", 2, 3]), "three numbers"),
        (changed(start=[np.nan, 2, 3]), "three numbers"),
        (changed(start=[1, 2, 90]), "radians, not degrees"),
        (changed(goals=[1, 2]), 'episode "a" (entry 1): `goals` must be a list of points, [[x, y], ...]'),
        (changed(goals=[[1, 2], [3, np.nan]]), "it holds [3, NaN]"),
        (changed(goals=[[1, 2], "bed"]), "`goals` must be a list of points"),
        (changed(via=[["1", 2]]), "`via` must be a list of points"),
        (changed(success_radius_m=0), "`success_radius_m` must be a number above 0"),
        (changed(absent="no"), "`absent` must be true or false"),
        (changed(absent=True), "it has `goals`, and yet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_one_line(tmp_path, text, cause):
    path = tmp_path / "e.json"
    if text is not None:
        path.write_text(text)
    with pytest.raises(VlnError) as caught:
        read_episodes(path)
    (line,) = str(caught.value).splitlines()
    assert line.startswith(f"{path}: ")
    assert cause in line


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(episodes, "_MAX_FILE_BYTES", 20)
    (tmp_path / "e.json").write_text(changed())
    with pytest.raises(VlnError, match="over the limit"):
        read_episodes(tmp_path / "e.json")


def test_only_an_arrival_counts_as_stopped(tmp_path):
    path = np.float32([[0, 0], [0.05, 0.01]])
    timing = {"times_s": np.array([0, 0.1]), "turned_rad": np.pi}
    records = [EpisodeRecord(each.name, "Go.", path, (), Stop(each, np.float32(0.7)), **timing) for each in Outcome]
    write_trajectories(tmp_path / "t.json", list(map(trajectory, records)))
    first, *others = json.loads((tmp_path / "t.json").read_text())
    assert first == {
        "episode_id": "ARRIVED",
        "stopped": True,
        "outcome": "arrived",
        "message": "",
        "confidence": 0.7,
        "guesses": [],
        "path": [[0, 0], [0.05, 0.01]],
        "times_s": [0, 0.1],
        "turned_deg": 180,
    }
    assert {"not_found", "out_of_steps"} <= {entry["outcome"] for entry in others}
    assert not any(entry["stopped"] for entry in others)
