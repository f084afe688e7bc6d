import csv

import numpy as np
import pytest

from sim_bridge.mesh.episodes import read_episodes
from vln_ros.agent import Agent
from vln_ros.bench.calibration import auc, calibration_error
from vln_ros.bench.experiments import following
from vln_ros.cli.main import main
from vln_ros.core.record import EpisodeRecord
from vln_ros.core.types import Outcome, Stop


def test_auc_and_calibration_error():
    confidences, successes = np.array([0.95, 1.0, 0.5, 0.5, 0.1]), np.array([True, False, True, False, False])
    assert auc(confidences, successes) == pytest.approx(3.5 / 6)
    assert auc(confidences, np.ones(5, bool)) is None
    assert calibration_error(confidences, successes) == pytest.approx((0.95 + 0 + 0.1) / 5)


def test_following_reports_by_kind_keeps_each_episode_and_resumes(tmp_path, monkeypatch, capsys):
    """The episodes are `colour`, `absent` and `in-room`. It gets the first two right, and claims the last at once.

    In the second arm it is unsure of the last two.
    """
    stops = [Stop(Outcome.ARRIVED, 0.9), Stop(Outcome.NOT_FOUND, 0.5), Stop(Outcome.ARRIVED, 0.7)]
    stops = iter([*stops, stops[0], Stop(Outcome.UNSURE, 0.95), Stop(Outcome.UNSURE, 0.4)])

    def drive(agent, robot, episode, **_):
        robot.check_start(episode.start)
        goal = read_episodes(tmp_path / "buildings/ward-small-2/episodes.json")[1][episode.episode_id]
        path = np.array([episode.start.xy, *(goal.points[:1] if episode.episode_id == "00-colour" else [])])
        return EpisodeRecord(episode.episode_id, episode.instruction, path, (), next(stops))

    monkeypatch.setattr(following, "drive", drive)
    monkeypatch.setattr(Agent, "from_settings", lambda _: None)
    words = ["bench", "following", "--kinds", "ward", "--sizes", "small", "--seeds", "2", "--count", "3"]
    words += ["--out", str(tmp_path)]
    assert main(words) == 0
    report = capsys.readouterr().out.splitlines()[6:]
    rows = {line.split()[0]: line.split()[1:] for line in report if line}
    assert rows["all"] == rows["ward"] == rows["small"] == ["2", "50", "50", "1", "1", "1", "(33%)", "0", "0"]
    assert rows["in-room"] == ["1", "0", "0", "0", "0", "1", "(100%)", "0", "0"]
    assert "confidence, all endings: 3 episodes, AUC 0.50, calibration error 0.43" in report
    assert "confidence, arrived: 2 episodes, AUC 1.00, calibration error 0.40" in report
    table = csv.DictReader((tmp_path / "episodes.csv").read_text().splitlines())
    assert [(row["ending"], row["confidence"], row["success"]) for row in table] == [
        ("arrived", "0.9", "True"),
        ("not_found", "0.5", "True"),
        ("arrived", "0.7", "False"),
    ]
    assert main(words) == 0
    assert capsys.readouterr().out.splitlines() == report

    assert main([*words, "--arms", "no_cgip"]) == 0
    second = capsys.readouterr().out.partition("no_cgip: 3 of 3")[2]
    assert "wrong arrivals in 3 paired episodes: 0, and 1 with full, a change of -33.3 points" in second
    assert " ".join(second.partition("\nall ")[2].split()[:9]) == "2 50 50 1 0 0 (0%) 2 0"
    assert "all endings: 3 episodes, AUC 1.00, calibration error 0.03" in second
    assert "arrived or not found: 1 episodes" in second


def test_generate_writes_a_building_and_never_over_another(tmp_path, capsys):
    assert main(["generate", "home", "--count", "2", "--out", str(tmp_path)]) == 0
    assert len(read_episodes(tmp_path / "episodes.json")[1]) == 2
    assert main(["generate", "ward", "--out", str(tmp_path)]) == 1
    assert "already has building.glb" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("generate ward --seed -1", "seed -1: expected 0 to 999"),
        ("generate ward --count 0", "--count 0"),
        ("bench following --count 0", "--count 0"),
        ("bench following --seeds 3 1000", "not reported together"),
        ("bench following --kinds ward --arms absent", "the arm absent does not run"),
        ("bench following house --kinds ward", "not both"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(tmp_path, capsys, command, cause):
    assert main([*command.split(), "--out", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()
