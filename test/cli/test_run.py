import json
import math

import pytest
from toy_flat import Flat
from unsure import LINES, MESSAGE, UnsurePolicy

from sim_bridge.mesh.course import Course
from vln_ros.agent import Agent
from vln_ros.cli.main import main
from vln_ros.perception.storage.map_file import load_map

SMALL = "--set", "sim.image_width_px=96", "--set", "sim.image_height_px=96"
EPISODE = {"episode_id": "a", "instruction": "go to the bed", "start": [0, 0, 0]}


@pytest.mark.parametrize(
    ("command", "changes", "cause"),
    [
        ("run --episodes e.json", {"instruction": " "}, "the instruction is empty"),
        ("run --episodes e.json --scene absent.glb", {}, "absent.glb"),
        ("run --episodes e.json --scene broken.glb", {}, "broken.glb"),
        ("run --episodes e.json", {}, "inside a wall"),
        ("run --episodes e.json", {"goals": [1, 2]}, 'episode "a" (entry 1): `goals` must be a list of points'),
        ("run --episodes e.json --only b", {}, "there is no episode 'b'"),
        ("run --set models.encoder=/no/model", {}, "cannot load the model /no/model"),
        ("run --set policy.max_step=3", {}, "did you mean policy.max_steps"),
        ("run --map absent.ply", {}, "absent.ply: No such file"),
        ("run --map broken.glb", {}, "broken.glb: not a PLY file"),
        ("run --save-map map.txt", {}, "--save-map map.txt: expected the name of a .ply file"),
        ("run --jobs 0", {}, "--jobs 0: expected 1 to"),
        ("run --jobs 2 --keep-map", {}, "--jobs cannot go with --keep-map"),
        ("demo ?", {}, "the instruction is empty"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, capsys, command, changes, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "e.json").write_text(json.dumps([EPISODE | changes]))
    (tmp_path / "broken.glb").write_bytes(b"glTF" + bytes(40))
    assert main([*command.split(), "--out", "out"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_episodes_with_goals_are_scored_on_the_terminal_in_a_file_and_in_the_report(tmp_path, monkeypatch, capsys):
    flat, asked = Flat(("sofa", 5, 0)), {"instruction": "go to the sofa", "start": [2, 0, 0]}
    goals = {"right": [[4.4, 0]], "wrong": [[-2, 0]], "unknown": None}
    (tmp_path / "e.json").write_text(json.dumps([asked | {"episode_id": k, "goals": v} for k, v in goals.items()]))
    monkeypatch.setattr(Course, "given", lambda _, episodes, __, goals: Course(None, flat.scene, episodes, goals))
    monkeypatch.setattr(Agent, "from_settings", lambda _, warn: flat.agent)
    assert main(["run", "--episodes", str(tmp_path / "e.json"), "--out", str(tmp_path), *SMALL]) == 0
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert [each["success"] for each in scores["verdicts"]] == [True, False, None]
    assert (scores["sr"], scores["wrong_arrivals"], scores["not_scored"]) == (50, 1, 1)
    for text in capsys.readouterr().out, (tmp_path / "report.html").read_text():
        assert f"SR 50.0, SPL {scores['spl']:.1f}; wrong arrivals: 1" in text
        assert all(each["text"] in text for each in scores["verdicts"])


def test_an_unsure_ending_shows_its_guesses_and_is_no_arrival(tmp_path, monkeypatch, capsys):
    flat, asked = Flat(), {"episode_id": "a", "instruction": "go to the sofa", "start": [2, 0, 0], "goals": [[2, 0]]}
    (tmp_path / "e.json").write_text(json.dumps([asked]))
    monkeypatch.setattr(Course, "given", lambda _, episodes, __, goals: Course(None, flat.scene, episodes, goals))
    monkeypatch.setattr(Agent, "from_settings", lambda _, warn: flat.agent)
    monkeypatch.setattr(flat.agent, "policy", UnsurePolicy())
    assert main(["run", "--episodes", str(tmp_path / "e.json"), "--out", str(tmp_path), *SMALL]) == 0
    ending, *guesses, totals, _ = (line.strip() for line in capsys.readouterr().out.splitlines()[2:])
    assert ending == f"unsure after 1 steps, confidence 0.50 ({MESSAGE}); failure: it was unsure, 0.0 m from its goal"
    assert guesses == LINES
    assert totals.endswith("SR 0.0, SPL 0.0; wrong arrivals: 0; unsure: 1")
    (driven,), scores = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("trajectories", "scores"))
    assert (driven["outcome"], driven["stopped"]) == ("unsure", False)
    assert driven["guesses"][0] == {"position": [2, 1, 0.5], "size_m": [1, 0.5, 1], "probability": 0.5}
    assert (scores["unsure"], scores["verdicts"][0]["unsure"]) == (1, True)


@pytest.mark.parametrize(("again_with", "driven_again"), [([], 2), (["--seed", "1"], 3), (["--keep-map"], 3)])
def test_an_interrupted_run_goes_on_unless_it_has_changed(tmp_path, monkeypatch, again_with, driven_again):
    flat, begun = Flat(), []
    episodes = [{"episode_id": str(x), "instruction": "go forward 1 m", "start": [x, 0, 0]} for x in (2, 3, 4)]
    (tmp_path / "e.json").write_text(json.dumps(episodes))
    monkeypatch.setattr(Course, "given", lambda _, episodes, __, goals: Course(None, flat.scene, episodes, goals))
    monkeypatch.setattr(Agent, "from_settings", lambda _, warn: flat.agent)

    def begin(*arguments, **options):
        begun.append(arguments)
        if len(begun) == 2:
            raise KeyboardInterrupt
        return Agent.begin(flat.agent, *arguments, **options)

    monkeypatch.setattr(flat.agent, "begin", begin)
    command = ["run", "--episodes", str(tmp_path / "e.json"), "--out", str(tmp_path / "out"), *SMALL]
    assert main(command) == 130
    assert len(json.loads((tmp_path / "out/trajectories.json").read_text())) == 1
    assert main([*command, *again_with]) == 0
    assert len(begun) == 2 + driven_again
    assert [each["path"][0][0] for each in json.loads((tmp_path / "out/trajectories.json").read_text())] == [2, 3, 4]
    assert (tmp_path / "out/report.html").read_text().count("<section") == 3
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "report.html",
        "scores.json",
        "trajectories.json",
    ]


def test_episodes_side_by_side_give_the_same_files(tmp_path):
    for jobs in "1", "2":
        flags = "--count", "3", "--set", "policy.max_steps=2", "--jobs", jobs
        assert main(["run", *flags, "--out", str(tmp_path / jobs), *SMALL]) == 0
    for name in "trajectories.json", "scores.json", "report.html":
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def run_with_the_released_map(shared, folder, building, start, *flags):
    (folder / "e.json").write_text(json.dumps([EPISODE | {"start": start}]))
    files = ["--scene", shared / "data" / building / "house.glb", "--episodes", folder / "e.json", "--out", folder]
    status = main(["run", *map(str, [*files, "--map", shared / "data/released/robot-map.ply", *flags])])
    return None if status else json.loads((folder / "trajectories.json").read_text())[0]


def test_the_released_map_leads_to_the_bed_in_its_house(shared, tmp_path, capsys):
    flags = "--save-map", tmp_path / "new.ply", "--set", "policy.max_steps=6"
    run = run_with_the_released_map(shared, tmp_path, "house", [-1.5, 0, 0], *flags)
    assert run["outcome"] == "arrived"
    assert math.dist(run["path"][-1], (-6.1, 2.0)) < 2.5
    assert "set aside" not in capsys.readouterr().out
    assert len(load_map(tmp_path / "new.ply").gaussians) > 15_000


def test_the_released_map_is_set_aside_in_another_building(shared, tmp_path, capsys):
    run = run_with_the_released_map(shared, tmp_path, "office", [-0.5, 2.5, 0], "--set", "policy.max_steps=2")
    assert run["outcome"] != "arrived"
    assert "robot-map.ply was set aside for a fresh map" in capsys.readouterr().out


def test_the_map_that_a_run_starts_from_is_never_written_to(shared, tmp_path, capsys):
    (tmp_path / "link.ply").symlink_to(shared / "data/released/robot-map.ply")
    assert run_with_the_released_map(shared, tmp_path, "house", [0, 0, 0], "--save-map", tmp_path / "link.ply") is None
    assert "never written to" in capsys.readouterr().err
