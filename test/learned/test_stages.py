"""The learned stages on a robot's observations."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.core.types import Correction, Go, Intent, Look, NodeStatus, Outcome, Stop
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.learned.language import LearnedLanguage
from vln_ros.learned.settings import LearnedSettings, Switches
from vln_ros.learned.tokens import Pieces, load_tokenizer
from vln_ros.settings import AgentSettings
from vln_ros.stages import load_language, load_policy

INSTRUCTION = "Leave the bedroom, turn left and wait by the minifridge."


@pytest.fixture
def stages(small_network, tmp_path):
    """From a file, as the nodes load them. `stop_bias` is added to the logit of STOP."""

    def load(stop_bias=0.0, **changes):
        Checkpoint.of(small_network()).write(tmp_path / "model")
        settings = AgentSettings(checkpoint=str(tmp_path / "model"), device="cpu").changed(changes)
        language, policy = load_language(settings), load_policy(settings)

        def biased(_network, _inputs, logits):
            return logits._replace(actions=logits.actions + stop_bias * torch.eye(*logits.actions.shape))

        policy._network.register_forward_hook(biased)
        language.reset(1, INSTRUCTION)
        return language, policy

    return load


def drive(language, policy, observe, stalls=lambda step: False):
    """An open floor. The robot arrives with one view, and has four once it has looked round."""
    pose, views, decisions = Pose(0, 0), 1, []
    while not (decisions and isinstance(decisions[-1], Stop)):
        assert len(decisions) < 100
        observation = observe(pose, len(decisions), views, seed=len(decisions))
        decisions.append(policy.decide(observation, language.update(observation)))
        views = 4 if isinstance(decisions[-1], Look) else 1
        if isinstance(decisions[-1], Go) and not stalls(len(decisions)):
            goal = decisions[-1].goal.pose
            pose = replace(goal, x=goal.x + 0.1)
    return decisions


def test_a_robot_looks_round_at_each_place_and_ends_within_its_limit(stages, robot_world):
    language, policy = stages(stop_bias=-30, learned={"max_decisions": 4})
    decisions = drive(language, policy, robot_world)
    assert [type(each) for each in decisions[:7]] == [Look, Go] * 3 + [Look]
    assert sum(decisions[0].turns_rad) == pytest.approx(math.tau)
    assert decisions[-1].outcome is Outcome.OUT_OF_STEPS
    assert sum(node.status is NodeStatus.VISITED for node in policy.graph().nodes) == 4


def test_a_stop_names_an_object_and_is_as_sure_as_the_network(stages, robot_world):
    *_, stop = drive(*stages(stop_bias=30), robot_world)
    assert (stop.outcome, stop.confidence) == (Outcome.ARRIVED, pytest.approx(1))
    assert stop.object_id in ("0", "1")


def test_a_stop_that_only_just_wins_is_unsure(stages, robot_world):
    *_, stop = drive(*stages(stop_bias=2, policy={"min_confidence": 0.95}), robot_world)
    assert stop.outcome is Outcome.UNSURE
    assert stop.confidence < 0.95


def test_a_waypoint_that_cannot_be_reached_is_not_tried_again(stages, robot_world):
    decisions = drive(*stages(stop_bias=-30), robot_world, stalls=lambda step: True)
    goals = [each.goal.id for each in decisions if isinstance(each, Go)]
    assert len(goals) == len(set(goals)) == 3
    assert decisions[-1].outcome is Outcome.NOT_FOUND


@pytest.mark.parametrize("every", [3, 4, 5])
def test_drives_that_fail_now_and_then_leave_the_scores_finite(stages, robot_world, every):
    language, policy = stages(stop_bias=-30)
    drive(language, policy, robot_world, stalls=lambda step: step % (2 * every) == 0)
    assert policy.logits.actions.softmax(-1).isfinite().all()


def test_a_robot_with_nowhere_to_go_stops(stages, robot_world):
    language, policy = stages()
    observation = robot_world(candidates=0, objects=0, gaussians=0)
    assert policy.decide(observation, language.update(observation)) == Stop(Outcome.NOT_FOUND, 1.0)


def test_looking_round_replaces_the_update_made_on_arrival(stages, robot_world):
    language, _ = stages()
    at_once = language.update(robot_world())
    language.reset(1, INSTRUCTION)
    language.update(robot_world(views=1))
    np.testing.assert_array_equal(language.update(robot_world()).token_states, at_once.token_states)
    assert not np.array_equal(language.update(robot_world(Pose(2, 0))).token_states, at_once.token_states)


def test_the_state_shows_the_clauses(small_network, robot_world):
    language = LearnedLanguage(Checkpoint.of(small_network(fresh=True)), LearnedSettings())
    language.reset(1, INSTRUCTION)
    state = language.update(robot_world())
    assert [" ".join(state.tokens[start:end]) for start, end in state.clause_spans] == [
        "[CLS] leave the bedroom ,",
        "turn left",
        "and wait by the mini ##frid ##ge . [SEP]",
    ]
    assert [state.word_weights[start:end].sum() for start, end in state.clause_spans] == pytest.approx([1, 1, 1])


def test_xlm_roberta_cuts_hindi_at_its_full_stop():
    pieces = Pieces.of_text("सीधे चलिए। दरवाज़े पर रुकिए।", load_tokenizer("FacebookAI/xlm-roberta-base"))
    assert [pieces.texts[index - 1] for index, opens in enumerate(pieces.opens) if opens and index] == ["।"]


def test_a_datasets_ids_need_no_tokenizer_and_are_cut_to_the_limit(small_network, robot_world, tmp_path, caplog):
    checkpoint = Checkpoint.of(small_network()).switched(Switches.only())
    settings = LearnedSettings(tokenizer=str(tmp_path), max_tokens=3)
    language = LearnedLanguage(checkpoint, settings, token_ids={"go": [101, 7, 8, 102], "other": [101, 40_000]})
    language.reset(1, "go")
    assert language.update(robot_world()).tokens == ("101", "7", "8")
    assert "4 tokens is cut to 3" in caplog.text
    with pytest.raises(VlnError, match="token id 40000 is not among"):
        language.reset(2, "other")
    with pytest.raises(VlnError, match="cannot load the tokenizer"):
        LearnedLanguage(checkpoint, settings)


@pytest.mark.parametrize("load", [load_language, load_policy])
def test_a_published_checkpoint_refuses_the_robots_encoder(duet, load):
    settings = AgentSettings(checkpoint=str(duet / "r2r/checkpoint.pt"), learned=LearnedSettings(heads=4))
    with pytest.raises(VlnError, match=r"needs features of google/vit-base.* those of google/siglip"):
        load(settings)


def test_stages_join_only_messages_of_one_step(stages, robot_world):
    language, policy = stages()
    with pytest.raises(VlnError, match="episode and step"):
        policy.decide(robot_world(step=1), language.update(robot_world()))
    with pytest.raises(VlnError, match="episode 2"):
        language.update(replace(robot_world(), episode=2))


def test_what_the_network_cannot_do_is_refused_on_a_robot(small_network):
    language = LearnedLanguage(Checkpoint.of(small_network(fresh=True)), LearnedSettings())
    assert not language.read("walk past the sofa and stop at the dock").unsupported
    assert language.read("stop").intent is Intent.STOP
    beyond = ("bring me a mug", "go to the dock", "go to the sofa and come back", "go to the sofa, avoid the kitchen")
    assert [text for text in beyond if not language.read(text, ["dock"]).unsupported] == []


def test_neither_a_jump_of_the_pose_nor_a_return_to_a_place_advances_the_clause(stages, robot_world):
    language, _ = stages()
    _, second, third = (language.update(robot_world(Pose(x, 0))).clause_probs for x in (0, 2, 4))
    assert not np.allclose(second, third, atol=1e-3)
    language.correct(Correction(np.zeros((1, 2)), Pose(0, 0.6).matrix()[None]))
    np.testing.assert_allclose(language.update(robot_world(Pose(4, 0.6))).clause_probs, third, atol=1e-4)
    np.testing.assert_array_equal(language.update(robot_world(Pose(2.1, 0.6, math.pi), seed=1)).clause_probs, second)
