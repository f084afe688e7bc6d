"""The filter over the clauses, and the moves that drive it."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from vln_ros.core.geometry import Pose
from vln_ros.learned.moves import last_move
from vln_ros.learned.networks.batches import Move
from vln_ros.learned.networks.tracking import ClauseTracker, Progress

WIDTH = 8
AHEAD = torch.tensor([[1.0, 1, 0, 0, 0]])


def walk(tracker, origins, count=3, padding=0):
    """The clauses' probabilities at each place, for hops that begin at these steps."""
    progress = Progress.at_start(torch.eye(1, count + padding))
    clauses = torch.randn(1, count + padding, WIDTH, generator=torch.Generator().manual_seed(0))
    for origin in origins:
        move = Move(torch.tensor([origin]), AHEAD * bool(origin))
        progress = tracker(progress, clauses, torch.arange(count + padding)[None] < count, move)
    return progress.log_probs[0, 1:].exp(), progress.spent[0, 1:]


def judging(done, skipped):
    """A tracker that gives every clause these probabilities."""
    tracker = ClauseTracker(WIDTH)
    tracker.judge[-1].weight.data.zero_()
    tracker.judge[-1].bias.data = torch.tensor([0.5, done, skipped]).logit() + torch.tensor([0, 0, 1.5])
    return tracker


def test_a_clause_is_done_or_not_and_the_next_may_need_no_move():
    (start, then), spent = walk(judging(done=0.5, skipped=0.2), [0, 1])
    assert start.tolist() == pytest.approx([0.8, 0.16, 0.04], abs=1e-5)
    stayed, entered = 0.16 * 0.5, 0.8 * 0.5 * 0.8
    assert then.tolist() == pytest.approx([0.4, stayed + entered, 0.2], abs=1e-5)
    assert spent[1, :2, 0].tolist() == pytest.approx([1, stayed / (stayed + entered)], abs=1e-5)


@given(st.integers(1, 6), st.integers(0, 2), st.floats(0.05, 0.95), st.floats(0.05, 0.95))
def test_with_no_evidence_the_belief_only_moves_on_and_never_into_the_padding(count, padding, done, skipped):
    probs, _ = walk(judging(done, skipped), range(5), count, padding)
    torch.testing.assert_close(probs[:, :count].sum(1), torch.ones(5))
    assert (probs.cumsum(1).diff(dim=0) < 1e-5).all()


def test_going_back_to_try_another_way_takes_up_the_belief_that_was_left_there():
    torch.manual_seed(0)
    probs, _ = walk(ClauseTracker(WIDTH), [0, 1, 2, 3, 1])
    assert torch.equal(probs[4], probs[1])
    assert not torch.allclose(probs[3], probs[1], atol=0.01)


def test_a_mark_tells_how_a_clause_lies_to_the_active_one():
    tracker = ClauseTracker(6)
    tracker.marks.data = torch.eye(6)
    is_clause = torch.arange(6)[None] < 5
    second, last = (tracker.mark(torch.eye(6)[[active]], is_clause)[0, :5] for active in (1, 4))
    assert second.argmax(-1).tolist() == [1, 2, 3, 4, 4]
    assert (second[:, 5].any(), last[:, 5].all()) == (False, True)


@given(st.floats(-math.pi, math.pi), st.floats(-3, 3))
def test_a_move_is_told_from_the_last_heading(yaw, turn):
    start = Pose(3, -2, yaw, 1.0)
    end = Pose(3 + 4 * math.cos(yaw + turn), -2 + 4 * math.sin(yaw + turn), yaw + turn, 1.5)
    assert (last_move([start]).origin.item(), last_move([start]).geometry.any()) == (0, False)
    move = last_move([start, end])
    assert move.origin.item() == 1
    assert move.geometry[0].tolist() == pytest.approx([1, 2, 0.5, math.sin(turn), 1 - math.cos(turn)], abs=1e-5)


@pytest.mark.parametrize(
    ("here", "origin"),
    [(Pose(6, 0, 0), 3), (Pose(2, 2, math.pi / 2 + 0.2), 2), (Pose(-2, 0, math.pi), 1), (Pose(5, 1, -2), 3)],
)
def test_a_move_begins_at_the_place_that_lies_behind(here, origin):
    assert last_move([Pose(0, 0), Pose(2, 0), Pose(4, 0), here]).origin.item() == origin
