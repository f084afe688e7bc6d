import json
from types import SimpleNamespace

from scenes import world
from unsure import UNSURE

from sim_bridge.benchmarks.datasets.episodes import Benchmark
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.staged import Trial
from vln_ros.core.geometry import Pose
from vln_ros.core.types import Go, Waypoint


def test_an_unsure_stop_is_a_prediction_like_any_other(tmp_path, corridor):
    item = {"path_id": 1, "scan": "hall", "path": ["a", "b"], "heading": 0, "instructions": ["Go to the sofa."]}
    (tmp_path / "val.json").write_text(json.dumps([item]))
    split = Split.read(Benchmark.R2R, tmp_path / "val.json", corridor)
    observer, state = SimpleNamespace(observe=lambda _, step, __: world(step)), SimpleNamespace(subgoals=())
    decisions = [Go((Waypoint("b", Pose(2, 0)),)), UNSURE]
    prediction = Trial(split, split.episodes[0], observer, None).run(0, lambda seen: (state, decisions[seen.step]))
    assert prediction.path == ("a", "b")
