import time
from types import SimpleNamespace

import pytest

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Go, Look, Waypoint
from vln_ros.nodes.runtime.episode import Episode
from vln_ros.nodes.runtime.goals import Code, Ended
from vln_ros.nodes.settings import RosSettings


def ending(floors_m2, driven_m=0.0, taken_s=0.0, **given):
    episode = Episode(None, 1, time.monotonic() - taken_s)
    for number, floor_m2 in enumerate(floors_m2):
        world = SimpleNamespace(pose=Pose(0, 0), graph=SimpleNamespace(floor_m2=floor_m2))
        episode.count(world, Look(()) if number else Go((Waypoint("a", Pose(driven_m, 0)),)))
    try:
        episode.check_limits(RosSettings(**given))
    except Ended as ended:
        return ended.code, str(ended)
    return None


@pytest.mark.parametrize(
    ("floors_m2", "limit_m", "limit_s"),
    [([0], 200, 900), ([120], 200, 900), ([300], 450, 2250), ([660, 20], 990, 4950)],
)
def test_the_defaults_grow_with_the_most_floor_known(floors_m2, limit_m, limit_s):
    floor = f"for {floors_m2[0]} m² of floor"
    assert ending(floors_m2, limit_m - 1, limit_s - 60) is None
    too_far = f"it would lead farther than {limit_m} m, the default ros.max_episode_m {floor}"
    assert ending(floors_m2, driven_m=limit_m + 1) == (Code.OUT_OF_RANGE, too_far)
    too_long = f"it took longer than {limit_s} s, the default ros.max_episode_s {floor}"
    assert ending(floors_m2, taken_s=limit_s + 1) == (Code.OUT_OF_TIME, too_long)


def test_a_value_that_is_set_is_a_hard_limit_and_lockstep_has_none():
    assert ending([660], driven_m=201, max_episode_m=200)[1] == "it would lead farther than ros.max_episode_m=200"
    assert ending([660], taken_s=901, max_episode_s=900)[1] == "it took longer than ros.max_episode_s=900"
    assert ending([0], 999, 9000, max_episode_m=1000, max_episode_s=10_000) is None
    assert ending([0], 999, 9000, lockstep=True) is None
