"""The world does not wait."""

import math

import numpy as np
import pytest
from real_time import Rig

from sim_bridge.mesh.episodes import trajectory
from sim_bridge.mesh.pace import Pace
from vln_ros.cli.main import main
from vln_ros.core.types import Go, Outcome


@pytest.mark.parametrize("pace", [Pace.REAL_TIME, Pace.NAV2])
def test_it_decides_on_the_move_and_its_record_keeps_to_the_bases_limits(lab, monkeypatch, tmp_path, pace):
    record = Rig(lab, monkeypatch, tmp_path, pace, {"ros.spin_action": ""}).follow("go forward four metres")
    assert record.stop.outcome is Outcome.ARRIVED
    assert record.path[-1] == pytest.approx([5, 0], abs=0.35)
    drives = [step for step in record.steps if isinstance(step.decision, Go)]
    assert drives[0].decision.may_pass
    assert len(drives) > 1

    entry = trajectory(record)
    legs_m, legs_s = np.linalg.norm(np.diff(entry["path"], axis=0), axis=1), np.diff(entry["times_s"])
    assert entry["times_s"][0] == 0
    assert (legs_m <= 0.5 * legs_s + 1e-3).all()
    assert legs_s[0] > legs_m[0] == 0, "the time that it takes to set off counts"
    assert entry["turned_deg"] == pytest.approx(math.degrees(record.turned_rad), abs=0.1)


def test_without_nav2_the_flag_is_refused(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert main(["run", "--nav2", "--out", str(tmp_path)])
    assert "Nav2 is not installed" in capsys.readouterr().err
