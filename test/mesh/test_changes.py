import math

import numpy as np
import pytest

from sim_bridge.mesh.changes.script import changes_text, parse_changes, read_changes
from sim_bridge.mesh.episodes import Goal
from sim_bridge.mesh.judge import Judge
from sim_bridge.mesh.planner import resampled
from sim_bridge.mesh.robot import Unreachable
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.core.record import EpisodeRecord
from vln_ros.core.types import Outcome, Stop

PILLAR, DOORWAY = [[1.5, 2.5], [2.5, 3.5]], [[4, 2.7], [4.1, 3.3]]
DOOR = {"add": DOORWAY}


@pytest.fixture(scope="module")
def robot(make_robot):
    return make_robot()


def placed(robot, start, *changes):
    robot.place(Pose(*start), read_changes(list(changes)))
    return robot


def ahead_m(robot):
    return float(robot.capture().depth_m[24, 32])


def wait(robot, turns):
    """A full turn takes 6.4 s."""
    for _ in range(turns):
        list(robot.spin(math.tau))


def test_a_thing_is_taken_away_for_a_time_and_is_back_in_the_next_episode(robot):
    placed(robot, (2, 1, math.pi / 2), {"remove": PILLAR, "height_m": 2.5, "from_s": 5, "until_s": 10})
    seen_m = []
    for _ in range(3):
        seen_m.append(ahead_m(robot))
        wait(robot, 1)
    assert seen_m == pytest.approx([1.6, 3, 1.6], abs=0.01)
    assert ahead_m(placed(robot, (2, 3, math.pi / 2), {"remove": PILLAR, "height_m": 2.5})) == pytest.approx(
        1, abs=0.01
    )
    assert ahead_m(placed(robot, (2, 1, math.pi / 2))) == pytest.approx(1.6, abs=0.01)


def test_a_thing_that_is_moved_shows_and_is_driven_round_in_its_new_place(robot):
    placed(robot, (1, 1.5, 0), {"move": PILLAR, "height_m": 2.5, "by": [0.4, -1.5]})
    assert ahead_m(robot) == pytest.approx(1, abs=0.01)
    list(robot.navigate(Pose(3.5, 1.5)))
    assert np.abs(robot.track.path - (2.4, 1.5)).max(axis=1).min() > 0.5
    list(robot.navigate(Pose(2, 3)))
    assert robot.pose.xy == pytest.approx([2, 3])


def test_a_closed_door_shows_and_bars_the_way_until_it_opens(robot):
    placed(robot, (3, 3, 0), DOOR | {"until_s": 5, "colour": [200.0, 0, 0]})
    frame = robot.capture()
    assert (frame.depth_m[24, 32], *frame.rgb[24, 32]) == pytest.approx([1, 180, 0, 0])
    with pytest.raises(Unreachable):
        robot.navigate(Pose(5, 2))
    wait(robot, 1)
    list(robot.navigate(Pose(5, 2)))
    assert robot.pose.xy == pytest.approx([5, 2])


def test_a_door_that_closes_during_a_drive_ends_it_but_never_closes_on_the_robot(robot):
    with pytest.raises(Unreachable, match="has closed"):
        list(placed(robot, (3, 1, 0), DOOR | {"from_s": 2}).navigate(Pose(5, 2)))
    assert 3.5 < robot.track.path[:, 0].max() < 4
    wait(placed(robot, (4.05, 3, 0), DOOR | {"from_s": 2}), 1)
    list(robot.navigate(Pose(5, 2)))
    with pytest.raises(Unreachable):
        robot.navigate(Pose(3, 1))


def test_someone_walks_at_an_even_pace_and_is_then_gone(robot):
    placed(robot, (0.5, 1.5, 0), {"walk": [[1.7, 1.5], [2.7, 1.5]], "until_s": 10})
    assert ahead_m(robot) == pytest.approx(1.01, abs=0.01)
    wait(robot, 1)
    assert ahead_m(robot) == pytest.approx(1.66, abs=0.01)
    wait(robot, 1)
    assert ahead_m(robot) == pytest.approx(3.5, abs=0.01)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"remove": [[2.5, 1], [3, 2]], "from_s": 9}, "nothing lies wholly in"),
        ({"remove": PILLAR}, "nothing lies wholly in .* 2 m high"),
        ({"add": [[0.5, 1.5], [1.5, 2.5]]}, "inside a wall or another obstacle"),
        ({"add": [[40, 15], [41, 25]]}, "outside the scene"),
        ({"walk": [[100, 150], [300, 150]], "until_s": 4}, "outside the scene"),
        ({"move": PILLAR, "height_m": 2.5, "by": [50, 0]}, "outside the scene"),
    ],
)
def test_a_change_that_does_not_fit_the_scene_or_the_start_is_refused(robot, change, cause):
    with pytest.raises(VlnError, match=cause):
        placed(robot, (1, 2, 0), change)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (DOOR, "`changes`: Input should be a valid array"),
        ([{}], "`changes[0]`: expected exactly one of"),
        ([DOOR, DOOR | {"remove": PILLAR}], "`changes[1]`: expected exactly one of"),
        ([{"add": [4, 2.7, 4.1, 3.3]}], "give two points"),
        ([{"add": [[4, 2.7], [4, 3.3]]}], "must differ in both x and y"),
        ([{"add": [[4, "2,7"], [5, math.nan]]}], "`changes[0].add[0][1]`"),
        ([DOOR | {"until": 3}], "`changes[0].until`: there is no such field; the fields are add, remove"),
        ([DOOR | {"by": [1, 0]}], "add takes no `by`"),
        ([DOOR | {"from_s": 5, "until_s": 5}], "until_s=5 is not after from_s=5"),
        ([DOOR | {"colour": [0.5, 0.5, 0.5]}], "`changes[0].colour[0]`"),
        ([{"move": PILLAR}], "move needs `by`"),
        ([{"walk": PILLAR}], "walk needs `until_s`"),
        ([DOOR] * 21, "at most 20"),
    ],
)
def test_a_malformed_script_is_refused_with_its_field(entries, cause):
    with pytest.raises(VlnError) as caught:
        read_changes(entries)
    assert cause in str(caught.value)


def test_a_script_survives_as_text():
    changes = read_changes([DOOR | {"until_s": 3}, {"move": PILLAR, "by": [0.1, 0]}, {"remove": PILLAR}])
    assert parse_changes(changes_text(changes)) == changes


def judged(robot, change, corners, goal, outcome=Outcome.ARRIVED, duration_s=20):
    path = resampled(np.array(corners, float), 0.05)
    record = EpisodeRecord("a", "", path, (), Stop(outcome, 1), times_s=np.linspace(0, duration_s, len(path)))
    return Judge(robot.floor, 0.18).verdict_after(
        read_changes([change]), robot.building, Goal(np.array([goal])), record
    )


@pytest.mark.parametrize("times", [{}, {"from_s": 10}, {"until_s": 30}])
def test_behind_a_door_that_is_closed_at_the_end_a_goal_counts_as_absent(robot, times):
    way = [(3, 1), (3.7, 3)], (4.5, 3)
    assert judged(robot, DOOR | times, *way).wrong_arrival
    assert judged(robot, DOOR | times, *way, Outcome.NOT_FOUND).text == "success: the way to its goal is closed"


@pytest.mark.parametrize("times", [{"until_s": 10}, {"from_s": 30}])
def test_a_door_that_is_open_at_the_end_excuses_nothing(robot, times):
    way = [(3, 1), (3.7, 3)], (4.5, 3)
    assert judged(robot, DOOR | times, *way).success
    assert judged(robot, DOOR | times, *way, Outcome.NOT_FOUND).success is False


def test_distances_go_through_what_has_gone_and_round_what_has_come(robot):
    assert judged(robot, {"remove": PILLAR, "height_m": 2.5}, [(2, 1), (2, 2.1)], (2, 3)).spl > 0.85
    assert judged(robot, {"add": [[1, 1.4], [3, 1.5]], "from_s": 9}, [(3, 1), (2, 1.1)], (2, 1.8)).wrong_arrival
