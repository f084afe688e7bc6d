"""The labels, the rewards and the losses."""

from collections import Counter

import numpy as np
import pytest
import torch

from vln_ros.training.corpus import Corpus
from vln_ros.training.model import TrainingModel
from vln_ros.training.rollouts.episode import NO_LABEL, STOP
from vln_ros.training.rollouts.teacher import Teacher
from vln_ros.training.schedule import Schedule

EVERY_TASK = {f"pretraining.{name}": 1 for name in ("steps", "mlm", "mrc", "og")} | {"network.dropout": 0}
TRACKING = {"network.switches": {"cgip": True, "fgip": True, "tracking": True}, "network.view_sectors": 4}


@pytest.fixture
def corpus(recipe, tmp_path):
    def build(benchmark="r2r", changes=()):
        made = recipe(benchmark, {"max_decisions": 30} | dict(changes))
        return made, Corpus(made, made.network, tmp_path)

    return build


def teachers(corpus, count=None):
    return [Teacher.of(corpus, each, np.random.default_rng(n)) for n, each in enumerate(corpus.train.episodes[:count])]


def lead(teacher, along_path, first=None):
    """The rewards on the way."""
    rewards = []
    while not teacher.rollout.ended:
        now, before_m = teacher.rollout.look(), teacher.remaining_m
        teacher.rollout.take(first(now) if first and not rewards else teacher.choice(along_path))
        rewards.append(teacher.reward(before_m))
    return rewards


@pytest.mark.parametrize("benchmark", ["r2r", "rxr"])
def test_the_teacher_walks_the_annotated_path(benchmark, corpus):
    for teacher in teachers(corpus(benchmark)[1]):
        rewards = lead(teacher, along_path=True)
        assert teacher.rollout.way == list(dict.fromkeys(teacher.goal.path))
        assert rewards == [1] * (len(rewards) - 1) + [2]


def test_the_expert_recovers_by_the_shortest_way(corpus):
    for teacher in teachers(corpus()[1]):
        lead(teacher, along_path=False, first=lambda now: now.frontier[-1])
        way, graph = teacher.rollout.way, teacher.rollout.graph
        hops = graph.numbers(way[1:])
        assert way[-1] == teacher.goal.path[-1]
        assert graph.distances_m[hops[:-1], hops[1:]].sum() == pytest.approx(graph.distances_m[hops[0], hops[-1]])


def test_a_stop_at_the_start_is_punished(corpus):
    assert lead(teachers(corpus()[1], 1)[0], along_path=True, first=lambda _: STOP) == [-2]


@pytest.mark.parametrize("benchmark", ["reverie", "soon"])
def test_the_target_object_is_labelled_only_where_it_is_seen(benchmark, corpus):
    for teacher in teachers(corpus(benchmark)[1]):
        if teacher.rollout.look().viewpoint not in teacher.goal.viewpoints:
            assert teacher.target_object() == NO_LABEL
        lead(teacher, along_path=True)
        assert teacher.rollout.now.objects[teacher.target_object()][0] == (teacher.goal.object_id or "0")


@pytest.mark.parametrize(
    ("task", "reached"),
    [
        ("sap", "network.policy.share_head.0.weight"),
        ("mlm", "heads.words.graph.0.mlp.0.weight"),
        ("mrc", "heads.object_classes.0.weight"),
        ("og", "network.policy.object_head.0.weight"),
        ("teacher", "network.policy.object_head.0.weight"),
        ("dagger", "network.policy.graph.head.0.weight"),
        ("a2c", "heads.critic.0.weight"),
    ],
)
def test_a_loss_is_the_sum_of_its_episodes_whatever_is_cached(task, reached, corpus):
    recipe, cached = corpus("reverie", EVERY_TASK | {"max_decisions": 5})
    model, uncached = (
        TrainingModel(recipe, cached),
        corpus("reverie", EVERY_TASK | {"max_decisions": 5, "cached_steps": 1})[1],
    )
    together = sum(model(task, teachers(cached, 7)).values())
    apart = sum(sum(model(task, [each]).values()) for each in teachers(uncached, 7))
    assert together.item() == pytest.approx(apart.item(), rel=1e-4)
    together.backward()
    gradients = {name: weight.grad for name, weight in model.named_parameters() if weight.grad is not None}
    assert all(each.isfinite().all() for each in gradients.values())
    for name in (reached, "network.policy.panorama.views.0.weight", "network.language.text.words.weight"):
        assert gradients[name].abs().max() > 0


def test_the_clauses_losses_are_sums_of_their_episodes_and_can_be_switched_off(corpus):
    recipe, corpus = corpus(changes=EVERY_TASK | TRACKING | {"pretraining.og": 0, "pretraining.detours": 0.5})
    model = TrainingModel(recipe, corpus)
    together, apart = model("sap", teachers(corpus, 5)), [model("sap", [each]) for each in teachers(corpus, 5)]
    for name in ("alignment", "boundaries"):
        assert together[name].item() == pytest.approx(sum(each[name].item() for each in apart), rel=1e-4)
    paper = recipe.changed({"clauses": {"alignment_weight": 0, "boundary_weight": 0}})
    assert list(TrainingModel(paper, corpus)("sap", teachers(corpus, 1))) == ["sap"]


def test_the_alignment_alone_teaches_cgip_to_start_at_the_first_clause_and_end_at_the_last(corpus):
    recipe, corpus = corpus(changes=TRACKING | {"network.dropout": 0})
    model, states = TrainingModel(recipe, corpus), []
    model.network.language.register_forward_hook(lambda *call: states.append(call[-1]))
    optimiser = torch.optim.Adam(model.parameters(), 1e-2)

    def at_the_ends():
        ends = []
        for teacher in teachers(corpus, 8):
            states.clear()
            model("sap", [teacher])
            ends.append([states[0].clause_probs[0, 0].item(), states[-1].clause_probs[0, -1].item()])
        return np.mean(ends, axis=0)

    before = at_the_ends()
    for _ in range(25):
        model("sap", teachers(corpus, 8))["alignment"].backward()
        optimiser.step()
        optimiser.zero_grad()
    first, last = at_the_ends()
    assert first > 0.5
    assert before[1] < 0.8 < 0.95 < last


def test_boundaries_that_have_drifted_come_back_to_the_rules(corpus):
    recipe, corpus = corpus(changes={"network.switches.cgip": True, "network.view_sectors": 4})
    model, counts = TrainingModel(recipe, corpus), []
    model.network.language.register_forward_hook(lambda *call: counts.append(call[-1].clauses.shape[1]))
    scorer = model.network.language.updater.boundaries
    scorer.mlp[-1].bias.data.fill_(2.5)
    optimiser = torch.optim.Adam(scorer.parameters(), 0.05)
    for _ in range(6):
        sum(model("sap", teachers(corpus, 1)).values()).backward()
        optimiser.step()
        optimiser.zero_grad()
    pieces = teachers(corpus, 1)[0].rollout.pieces
    assert (counts[0], counts[-1]) == (len(pieces.ids), sum(pieces.opens))


def test_rewards_alone_teach_the_policy(corpus):
    recipe, corpus = corpus(changes={"max_decisions": 5, "network.dropout": 0, "network.view_sectors": 4})
    model, episode = TrainingModel(recipe, corpus), corpus.train.episodes[0]
    optimiser, left_m = torch.optim.Adam(model.parameters(), 3e-3), []
    for step in range(40):
        batch = [Teacher.of(corpus, episode, np.random.default_rng([step, n])) for n in range(12)]
        sum(model("a2c", batch).values()).backward()
        optimiser.step()
        optimiser.zero_grad()
        left_m.append(np.mean([each.remaining_m for each in batch]))
    assert np.mean(left_m[-5:]) < np.mean(left_m[:5]) / 2


def test_an_epoch_gives_each_instruction_once_among_the_processes(corpus):
    recipe, corpus = corpus(
        changes={"pretraining.steps": 100, "data.augmented": "R2R_val_seen.json", "pretraining.batch": 5}
    )
    episodes, drawn = corpus.episodes(augmented=True), Counter()
    for rank in range(2):
        schedule = Schedule(recipe, corpus, rank, 2)
        for step in range(len(episodes) // 5):
            drawn.update(each.goal.path for _, chunk in schedule.chunks(step) for each in chunk)
    assert len(episodes) > len(corpus.train.episodes)
    assert drawn == Counter(each.goal.path for each in episodes)
