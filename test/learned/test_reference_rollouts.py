"""The learned stages against rollouts of DUET's published implementation."""

import math
from dataclasses import replace

import numpy as np
import pytest

from sim_bridge.benchmarks.datasets.episodes import Benchmark, Episode
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.staged import StagedAgent
from sim_bridge.benchmarks.viewpoints.observers import FeatureObserver
from sim_bridge.matterport.feature_files import FeatureFile
from sim_bridge.matterport.graph import Connectivity
from vln_ros.core.types import Outcome
from vln_ros.learned.loading import open_checkpoint
from vln_ros.learned.policy import LearnedPolicy
from vln_ros.settings import AgentSettings
from vln_ros.stages import load_language


class ObserverWithMap(FeatureObserver):
    def observe(self, episode, step, walk):
        rows = np.random.default_rng(step).uniform(0, 1, (64, 20)).astype(np.float32)
        rows[:, :3] = walk.pose.position + 6 * rows[:, :3] - 3
        seen = replace(super().observe(episode, step, walk), uncertainty_panorama=np.full((3, 8, 16), 0.5))
        return replace(seen, value_map=rows, camera_height_m=walk.graph.camera_height_m)


class Recorder(LearnedPolicy):
    """Keeps the logits of each step at which the network ran."""

    def reset(self):
        super().reset()
        self.steps, self.logits = [], None

    def decide(self, observation, state):
        earlier, self.decision = self.logits, super().decide(observation, state)
        if self.logits is not earlier:
            self.steps.append((observation, self.options, self.logits))
        return self.decision


def assert_logits(ours, theirs):
    np.testing.assert_allclose(ours[0], [-math.inf if x is None else x for x in theirs], rtol=0, atol=1e-4)


@pytest.mark.parametrize("attach", [False, True], ids=["duet", "with untrained additions"])
@pytest.mark.parametrize("model", ["r2r", "reverie", "reverie_objproj"])
def test_every_step_matches(duet, rollouts, model, attach):
    settings = AgentSettings(checkpoint=str(duet / model / "checkpoint.pt"), device="cpu")
    settings = settings.changed(
        {"models.encoder": settings.learned.assumed_encoder, "learned": {"heads": 4, "attach": attach}}
    )
    split = Split(Benchmark(model.partition("_")[0]), [], Connectivity(duet.parent / "connectivity"), {})
    observer = ObserverWithMap(FeatureFile(duet / "view_features.hdf5"))
    objects = None if model == "r2r" else FeatureFile(duet / "object_features.hdf5").objects
    checkpoint = open_checkpoint(settings.checkpoint, settings.learned, settings.models.encoder)
    policy = Recorder(checkpoint, settings.learned, settings.policy, "cpu")
    agent = StagedAgent(split, observer, objects, load_language(settings), policy)

    for rollout in rollouts(model):
        start = rollout["scan"], rollout["start_viewpoint"], rollout["start_heading"]
        prediction = agent(Episode(rollout["instr_id"], "", *start, rollout["instruction"], None))

        for (observation, options, logits), step in zip(policy.steps, rollout["steps"], strict=True):
            assert [observation.place, None, *options] == [step["viewpoint"], *step["graph_nodes"]]
            assert logits.graph_share.item() == pytest.approx(step["fuse_weight"], abs=1e-4)
            assert_logits(logits.actions, step["fused_logits"])
            assert_logits(logits.graph, step["global_logits"])
            assert_logits(logits.local, step["local_logits"])
            assert_logits(logits.objects, step.get("object_logits", []))
        assert list(prediction.path) == rollout["trajectory"]
        assert prediction.object_id == (rollout.get("pred_object_id") or "")
        confidence = max(step["stop_prob"] for step in rollout["steps"])
        stop = Outcome.ARRIVED if confidence >= settings.policy.min_confidence else Outcome.UNSURE
        assert policy.decision.outcome is (stop if rollout["end_reason"] == "stop" else Outcome.OUT_OF_STEPS)
        assert policy.decision.confidence == pytest.approx(confidence, abs=1e-4)
