import pytest

from vln_ros.core.geometry import Pose
from vln_ros.policy.search import Search
from vln_ros.policy.settings import PolicySettings


def steps_until_over(new_floor_m2, whole_m2, **limits):
    """Of a search that finds so much floor with each step, and looks round at every second."""
    search = Search(PolicySettings(**limits))
    while not search.is_over:
        search.arrive(Pose(0, 0), True, min(new_floor_m2 * len(search.stood), whole_m2))
        search.search_from(Pose(len(search.stood) // 2, 0))
    assert len(search.stood) < search.max_steps, "steps are left for the drive to the best match"
    return len(search.stood)


@pytest.mark.parametrize("whole_m2", [60, 500, 3000])
def test_a_search_that_keeps_finding_floor_goes_on_until_it_has_seen_it_all(whole_m2):
    assert whole_m2 / 4 < steps_until_over(4, whole_m2) <= max(whole_m2 / 2.5, 50)


def test_a_search_that_finds_little_new_floor_ends_however_large_the_building():
    assert steps_until_over(1, 3000) < 50


@pytest.mark.parametrize("limits", [{"max_steps": 30}, {"max_looks": 10}])
def test_a_limit_that_is_set_does_not_grow(limits):
    assert 15 <= steps_until_over(4, 3000, **limits) < 30


@pytest.mark.parametrize(("floor_m2", "least"), [(50, 0.15), (250, 0.26), (700, 0.5), (10_000, 0.7)])
def test_a_larger_building_asks_more_of_the_match_that_it_settles_for(floor_m2, least):
    search = Search(PolicySettings(), is_settling=True)
    search.arrive(Pose(0, 0), True, floor_m2)
    assert search.enough == pytest.approx(least, abs=0.005)
