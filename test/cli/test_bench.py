import json
from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest
from toy_flat import Flat

from sim_bridge.house.rearranging import Errand
from sim_bridge.mesh.course import Course
from sim_bridge.mesh.episodes import Episode, Goal
from sim_bridge.settings import Settings
from vln_ros.agent import Agent
from vln_ros.bench.experiments import lifelong
from vln_ros.bench.measure import Bench
from vln_ros.bench.speed import network
from vln_ros.cli.main import main
from vln_ros.core.geometry import Pose
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.perception.storage.map_file import load_map


def test_a_part_that_needs_no_model_gives_each_stage_and_the_peak_memory(capsys):
    assert main(["bench", "uncertainty", "--frames", "2", "--json", "--set", "models.encoder=/no/model"]) == 0
    figures = json.loads(capsys.readouterr().out)["parts"]["uncertainty"]["figures"]
    values = {figure["name"]: figure["value"] for figure in figures}
    assert {"mapping", "uncertainty: geometric", "uncertainty: appearance", "peak memory"} <= values.keys()
    assert min(values.values()) > 0


def test_the_network_is_compared_with_its_backbone(monkeypatch):
    spent_s = cycle([0.002, 0.003])
    monkeypatch.setattr(network, "seconds", lambda step: (step(), next(spent_s))[1])
    config = NetworkConfig(width=8, heads=2, feed_forward=8, vocabulary=30, view_width=8, cross_layers=1)
    figures = network.measure(Bench(Settings(device="cpu"), None, 1), config)
    assert [figure.value for figure in figures] == pytest.approx([2, 3, *[1.5] * 7])


def test_following_scores_its_arms_and_resumes(tmp_path, monkeypatch, capsys):
    flat, asked = Flat(("sofa", 5, 0)), {"episode_id": "a/b", "instruction": "go to the sofa", "start": [2, 0, 0]}
    (tmp_path / "episodes.json").write_text(json.dumps([asked | {"goals": [[4.4, 0]]}]))
    (tmp_path / "absent.json").write_text(json.dumps([asked]))
    monkeypatch.setattr(Course, "given", lambda _, episodes, __, goals: Course(None, flat.scene, episodes, goals))
    monkeypatch.setattr(Agent, "from_settings", lambda _: flat.agent)
    words = ["bench", "following", str(tmp_path), "--out", str(tmp_path / "out"), "--arms", "full", "absent"]
    words += ["--set", "sim.image_width_px=96", "--set", "sim.image_height_px=96"]
    assert main(words) == 0
    first, second, *summary = capsys.readouterr().out.splitlines()
    assert "success" in first
    assert "failure: there is no such thing" in second
    assert summary[0].startswith("full: 1 episodes, SR 100.0 (100 to 100), SPL")
    assert main(words) == 0
    assert capsys.readouterr().out.splitlines() == summary
    result = json.loads((tmp_path / "out/full/a%2Fb.json").read_text())
    assert result["statuses"] == ["done"]
    assert result["reason"]
    assert result["steps"] > 1
    assert result["nearest_m"] == pytest.approx(abs(result["end"][0] - 4.4), abs=0.3)
    assert result["driven_m"] == pytest.approx(result["end"][0] - 2, abs=0.3)

    assert main([*words, "--seed", "3"]) == 1
    assert "made with seed=0 (now 3); give another --out" in capsys.readouterr().err
    (tmp_path / "absent.json").write_text("[]")
    assert main(words) == 1
    assert "made with another absent.json" in capsys.readouterr().err
    assert main([*words, "--arms"]) == 0
    note, *printed = capsys.readouterr().out.splitlines()
    assert "another absent.json" in note
    assert printed == summary


def test_lifelong_restarts_half_way_resumes_and_counts_an_arrival_at_what_has_gone(tmp_path, monkeypatch, capsys):
    flat, loads = Flat(("sofa", 5, 0)), []
    beside, nowhere, episode = np.array([[4.4, 0]]), np.zeros((0, 2)), Episode("a", "go to the sofa", Pose(3, 0))
    there, gone = Errand(episode, Goal(beside), "plain", nowhere), Errand(episode, Goal(nowhere), "taken away", beside)

    def interrupted(*_):
        yield there
        raise KeyboardInterrupt

    def fresh_agent(_):
        flat.agent.perception.reset()
        loads.append(sorted(path.name for path in tmp_path.glob("*.ply")))
        return flat.agent

    monkeypatch.setattr(lifelong, "generate_house", lambda _: SimpleNamespace(scene=lambda: flat.scene))
    monkeypatch.setattr(Agent, "from_settings", fresh_agent)
    words = ["bench", "lifelong", "--count", "4", "--out", str(tmp_path)]
    words += ["--set", "sim.image_width_px=96", "--set", "sim.image_height_px=96"]
    monkeypatch.setattr(lifelong, "errands", interrupted)
    assert main(words) == 130
    monkeypatch.setattr(lifelong, "errands", lambda *_: [there, there, there, gone])
    assert main(words) == 0
    assert loads == [[], ["map-after-1.ply"], ["map-after-2.ply"]]
    rows = {line[:27].strip(): line[27:].split() for line in capsys.readouterr().out.splitlines()}
    assert rows["succeeded"][::3] == ["1", "1", "1", "0"]
    assert rows["at a thing that has gone"] == ["0", "0", "0", "1"]
    assert rows["unsure"] == ["0"] * 4
    assert rows["restarts"] == ["0", "1", "1", "0"]
    assert int(rows["Gaussians, at the end"][-1]) == len(load_map(tmp_path / "map-after-4.ply").gaussians)
    assert main([*words, "--seed", "1"]) == 1
    assert "other settings" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("speed", "there is no part 'speed'"),
        ("following nowhere --out out", "nowhere/episodes.json: No such file"),
        ("queries nowhere --out out", "nowhere/objects.json"),
        ("lifelong --count 3 --out out", "--count 3: expected at least 4"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, monkeypatch, capsys, command, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["bench", *command.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
