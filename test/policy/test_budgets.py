from types import SimpleNamespace

import pytest

from vln_ros.core.geometry import Pose
from vln_ros.policy.search import Search
from vln_ros.policy.settings import PolicySettings


def until_over(new_floor_m2, whole_m2, stride_m=2.0, **limits):
    """A search that finds so much floor with each step, and drives at every second."""
    search = Search(PolicySettings(**limits))
    while not search.is_over:
        graph = SimpleNamespace(floor_m2=min(new_floor_m2 * len(search.stood), whole_m2), is_discrete=False)
        search.arrive(pose := Pose(len(search.stood) // 2 * stride_m, 0), True, graph)
        search.search_from(pose)
    assert len(search.stood) < search.max_steps, "steps are left for the drive to the best match"
    return search


@pytest.mark.parametrize(("whole_m2", "budget_m"), [(60, 100), (500, 400), (3000, 2400)])
def test_a_search_that_keeps_finding_floor_has_a_budget_in_metres_that_grows_with_it(whole_m2, budget_m):
    search = until_over(4, whole_m2)
    assert search.driven_m == pytest.approx(budget_m, abs=2)
    assert search.floor_m2 >= whole_m2


def test_a_search_that_finds_little_new_floor_ends_however_large_the_building():
    assert until_over(0.5, 3000).driven_m == pytest.approx(100, abs=2)


def test_a_search_that_gets_nowhere_ends():
    assert len(until_over(0, 3000, stride_m=0).stood) < 125


@pytest.mark.parametrize("limits", [{"max_steps": 30}, {"max_looks": 10}, {"max_search_m": 20}])
def test_a_limit_that_is_set_does_not_grow(limits):
    assert 15 <= len(until_over(4, 3000, **limits).stood) < 30


def test_the_bar_for_a_match_falls_to_that_of_an_arrival_and_below_only_when_the_search_is_over():
    bars = [Search(PolicySettings(), driven_m=driven_m).enough for driven_m in (0, 20, 60, 99, 100)]
    assert bars == sorted(bars, reverse=True)
    assert [bars[0], *bars[-2:]] == pytest.approx([0.85, 0.6, 0.3], abs=0.01)
