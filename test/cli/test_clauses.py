"""`vln clauses`, on a corridor of four viewpoints whose alignment can be worked out by hand."""

import json

import h5py
import numpy as np
import pytest
import torch
from checkpoints import write_checkpoint

from vln_ros.cli.main import main
from vln_ros.learned.checkpoint import Checkpoint

FILES = "--features views.hdf5 --checkpoint model"
CLAUSES = [["leave", "the", "bedroom"], ["walk", "past", "the", "desk"], ["and", "wait", "by", "the", "sofa"]]
ITEM = {
    "scan": "s",
    "path_id": 7,
    "path": list("abcd"),
    "heading": 1.57,
    "instructions": ["Leave the bedroom, walk past the desk and wait by the sofa."],
    "new_instructions": str([CLAUSES]),
    "chunk_view": [[[1, 3], [3, 4], [4, 4]]],
}


@pytest.fixture
def clauses(tmp_path, monkeypatch, capsys):
    """Runs it with a checkpoint that finishes one clause at each hop. Returns the object, or else the error."""
    monkeypatch.chdir(tmp_path)
    nodes = [
        {"image_id": name, "pose": [1, 0, 0, 2 * x, 0, 1, 0, 0, 0, 0, 1, 1.5, 0, 0, 0, 1], "included": True}
        | {"unobstructed": [abs(x - other) == 1 for other in range(4)], "height": 1.5}
        for x, name in enumerate("abcd")
    ]
    (tmp_path / "s_connectivity.json").write_text(json.dumps(nodes))
    checkpoint = Checkpoint.read(write_checkpoint(tmp_path / "model", "cgip", "tracking"))
    weights = {
        key: weight * ("boundaries" not in key and "judge" not in key) for key, weight in checkpoint.weights.items()
    }
    weights["language.updater.picker.tracker.judge.3.bias"] = torch.tensor([0.0, 9, -9])
    Checkpoint(checkpoint.config, weights).write(tmp_path / "model")
    with h5py.File(tmp_path / "views.hdf5", "w") as file:
        file.attrs["encoder"] = checkpoint.config.encoder
        file.update({f"s_{name}": np.ones((36, 8)) for name in "abcd"})

    def run(changes=(), flags=FILES):
        (tmp_path / "fg.json").write_text(json.dumps([ITEM | dict(changes)]))
        status = main(["clauses", "--annotations=fg.json", "--connectivity=.", "--json", *flags.split()])
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run


def test_the_active_clause_is_held_against_the_aligned_one_at_each_viewpoint(clauses):
    """The active ones are 0, 1, 2 and 2. The aligned ones are 0, 0, 1, and at the end both 1 and 2."""
    figures = clauses()
    assert [figures[key] for key in ("clauses", "steps", "aligned", "evenly", "first", "best")] == [
        3,
        4,
        50,
        75,
        50,
        100,
    ]
    assert clauses({"chunk_view": [[[1, 2], [2, 3], [3, 4]]]})["aligned"] == 100
    assert clauses({"new_instructions": [CLAUSES]}) == figures


def test_the_rules_need_no_checkpoint(clauses):
    merged = {"new_instructions": [[CLAUSES[0], CLAUSES[1] + CLAUSES[2]]], "chunk_view": [[[1, 2], [2, 4]]]}
    expected = {"instructions": 1, "rule_clauses": 3, "understood": 100, "precision": 50, "recall": 100}
    assert clauses(merged, flags="") == expected


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"new_instructions": "open('x', 'w')"}, "item 1: new_instructions: is not a list of words"),
        ({"new_instructions": "[" * 5000}, "is not a list of words"),
        ({"new_instructions": "[[]]"}, "new_instructions.0"),
        ({"new_instructions": "[]", "chunk_view": []}, "aligns no instruction"),
        ({"chunk_view": [[[1, 4]]]}, "does not fit the clauses and path: 7_0"),
        ({"chunk_view": [[[1, 2], [2, 3], [3, 9]]]}, "does not fit the clauses and path: 7_0"),
        ({"chunk_view": []}, "path 7 has 1 new_instructions and 0 chunk_view"),
        ({"new_instructions": [CLAUSES] * 2, "chunk_view": ITEM["chunk_view"] * 2}, "more new_instructions than"),
        ({"path": list("acbd")}, "jump from a to c"),
    ],
)
def test_a_bad_file_is_refused_by_its_cause(clauses, changes, cause):
    assert cause in clauses(changes)


def test_a_checkpoint_needs_features_and_cgip(clauses):
    assert "together" in clauses(flags="--checkpoint model")
    assert "has no CGIP" in clauses(flags=f"{FILES} --set learned.use.cgip=false")
    assert "only with tracking" in clauses(flags=f"{FILES} --set learned.use.tracking=false")
    assert clauses(flags=f"{FILES} --profile paper")["aligned"] == 50
