import pytest

from sim_bridge import code_version
from sim_bridge.settings import Settings
from vln_ros.bench.experiments import results
from vln_ros.bench.experiments.following import ARMS, result_folder
from vln_ros.core.errors import VlnError


def folder(path, **changes):
    return result_folder(path, Settings().changed(changes), None)


def test_processes_share_a_folder_whichever_gpu_each_has_and_run_each_trial_once(tmp_path):
    first, second, path = folder(tmp_path, device="cuda:0"), folder(tmp_path, device="cuda:1"), tmp_path / "full/a.json"
    assert first.once(path, lambda: {"meanwhile": second.once(path, pytest.fail)}) == {"meanwhile": None}
    second.check()
    assert second.once(path, pytest.fail) is None
    assert second.once(tmp_path / "full/b.json", lambda: {"SR": 0}) == {"SR": 0}


def test_of_two_that_begin_together_with_other_settings_only_the_first_to_finish_is_kept(tmp_path):
    first, second = folder(tmp_path), folder(tmp_path, seed=1)
    second.check()
    first.once(tmp_path / "full/a.json", dict)
    with pytest.raises(VlnError, match=r"seed=0 \(now 1\)"):
        second.once(tmp_path / "full/b.json", dict)
    assert [path.name for path in tmp_path.glob("full/*.json")] == ["a.json"]
    first.check()


def test_a_run_that_fails_to_start_leaves_the_folder_free(tmp_path):
    with pytest.raises(ZeroDivisionError):
        folder(tmp_path, seed=1).once(tmp_path / "full/a.json", lambda: 1 / 0)
    assert folder(tmp_path).mismatch() == ""


def test_other_source_is_refused_and_compiled_files_are_no_source(tmp_path, monkeypatch):
    (tmp_path / "code/__pycache__").mkdir(parents=True)
    (tmp_path / "code/a.py").write_text("a = 1")
    monkeypatch.setattr(code_version, "_PACKAGES", [tmp_path / "code"])
    monkeypatch.setattr(results, "code_version", code_version.code_version.__wrapped__)
    folder(tmp_path).once(tmp_path / "full/a.json", dict)
    (tmp_path / "code/__pycache__/a.pyc").touch()
    folder(tmp_path).check()
    (tmp_path / "code/a.py").write_text("a = 2")
    with pytest.raises(VlnError, match="other code"):
        folder(tmp_path).check()


def test_other_weights_under_the_same_name_are_refused(tmp_path):
    (weights := tmp_path / "weights").write_text("old")
    folder(tmp_path, checkpoint=str(weights)).once(tmp_path / "full/a.json", dict)
    weights.write_text("new")
    with pytest.raises(VlnError, match="another checkpoint"):
        folder(tmp_path, checkpoint=str(weights)).check()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("full/a.json", "no origin.json"), ("buildings/x/faults/00.json", "no origin.json"), ("origin.json", "damaged")],
)
def test_results_of_unknown_origin_are_refused(tmp_path, name, cause):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(VlnError, match=cause):
        folder(tmp_path).check()


def test_each_arm_changes_settings_that_exist_and_no_two_are_alike():
    changed = [Settings().changed(arm.changes) for arm in ARMS.values() if arm.changes]
    assert len({Settings(), *changed}) == len(changed) + 1
