import json
import runpy

import numpy as np
import pytest

from sim_bridge.mesh.episodes import Goal, read_episodes, trajectory, write_trajectories
from sim_bridge.mesh.floor import Floor
from sim_bridge.mesh.geodesic import Geodesics
from sim_bridge.mesh.judge import Judge, Totals, write_scores
from sim_bridge.mesh.planner import Planner, resampled
from sim_bridge.worlds import open_scene
from vln_ros.core.record import EpisodeRecord
from vln_ros.core.settings import RobotSettings
from vln_ros.core.types import Outcome, Stop

BODY = RobotSettings()
SPL_TOLERANCE = 0.02
"""For one episode, out of 1. The two judges make their floors from the mesh in different ways."""


def record(path, outcome=Outcome.ARRIVED, name="a"):
    return EpisodeRecord(name, "", np.array(path, float), (), Stop(outcome, 1))


@pytest.fixture(scope="module")
def judged(flat):
    judge = Judge(Floor.of_scene(flat, BODY), BODY.radius_m)

    def verdict(corners, points, via=(), outcome=Outcome.ARRIVED, **radii):
        goal = Goal(np.reshape(points, (-1, 2)), tuple(np.reshape(via, (-1, 1, 2))), **radii)
        return judge.verdict(goal, record(resampled(np.array(corners, float), 0.05), outcome))

    return verdict


def test_distances_are_within_three_percent_of_straight_lines_and_stop_at_a_thin_wall():
    mask, costs_m = np.ones((40, 60), bool), np.full((40, 60), np.inf)
    mask[:, 50], costs_m[0, 0] = False, 0
    distances_m = Geodesics(mask, 0.1).distances_m(costs_m)
    np.testing.assert_allclose(distances_m[:, :50], 0.1 * np.hypot(*np.indices((40, 50))), rtol=0.03)
    assert np.isinf(distances_m[:, 50:]).all()


def test_spl_is_the_shortest_way_into_the_radius_over_the_way_driven(judged):
    assert judged([(0.5, 2), (2.6, 2)], [(3.5, 2)]).spl == pytest.approx(2 / 2.1, abs=0.03)
    assert judged([(0.5, 2), (0.5, 0.5), (2.6, 2)], [(3.5, 2)]).spl == pytest.approx(2 / 4.08, abs=0.02)
    assert judged([(1, 2), (1, 2)], [(1.5, 2)]).spl == 1


def test_the_other_side_of_a_wall_is_a_wrong_arrival(judged):
    verdict = judged([(1, 2), (3.75, 1)], [(4.35, 1)])
    assert (verdict.success, verdict.wrong_arrival, verdict.spl) == (False, True, 0)
    assert 3.5 < float(verdict.text.split()[3]) < 4  # Round by the door.


def test_places_are_passed_in_order_and_lengthen_the_shortest_way(judged):
    corners, via = [(0.5, 2), (0.5, 0.5), (3.5, 0.5), (3.5, 2)], [(0.5, 0.5), (3.5, 0.5)]
    assert judged(corners, [(3.5, 2)], via, via_radius_m=0.3).spl > judged(corners, [(3.5, 2)]).spl + 0.3
    assert judged(corners, [(3.5, 2)], via[::-1], via_radius_m=0.3).text.endswith("but by another route")


@pytest.mark.parametrize("point", [(7.3, 0.7), (2, 3), (900, 0)], ids=["closet", "pillar", "outside"])
def test_a_goal_that_cannot_be_reached_is_not_held_against_the_agent(judged, point):
    for verdict in judged([(1, 2), (2, 2)], [point]), judged([(1, 2), (2, 2)], [(2, 2)], [point]):
        assert verdict.success is None
        assert verdict.text.startswith("not scored")


def test_absent_things_are_counted_apart_and_wrong_arrivals_over_all(judged, tmp_path):
    path, outcomes = [(1, 2), (1, 2)], (Outcome.ARRIVED, Outcome.NOT_FOUND, Outcome.OUT_OF_STEPS)
    verdicts = [judged(path, points, outcome=outcome) for points in ([(1, 2)], []) for outcome in outcomes]
    verdicts += [judged(path, [(3, 1)]), judged(path, [(900, 0)])]
    assert [each.success for each in verdicts] == [True, False, False, False, True, False, False, None]
    assert Totals.of(verdicts).text == (
        '1 of 4 episodes succeeded: SR 25.0, SPL 25.0; 1 of 3 absent things were "not found"; '
        "wrong arrivals: 2; not scored: 1"
    )
    write_scores(tmp_path / "scores.json", verdicts[-1:])
    assert json.loads((tmp_path / "scores.json").read_text())["sr"] is None


def test_unsure_is_no_success_and_no_arrival_at_the_goal_or_for_an_absent_thing(judged):
    verdicts = [judged([(1, 2), (1, 2)], points, outcome=Outcome.UNSURE) for points in ([(1, 2)], [])]
    assert [each.text for each in verdicts] == [
        "failure: it was unsure, 0.0 m from its goal",
        "failure: it was unsure, and there is no such thing",
    ]
    assert Totals.of(verdicts).text == (
        '0 of 1 episodes succeeded: SR 0.0, SPL 0.0; 0 of 1 absent things were "not found"; '
        "wrong arrivals: 0; unsure: 2"
    )


def test_it_says_how_near_the_path_came_to_a_goal(judged):
    verdict = judged([(1, 1), (1, 1.5), (1, 0.5)], [(1, 2)], outcome=Outcome.NOT_FOUND)
    assert verdict.nearest_m == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("building", "stride"), [("house", 2), ("office", 5)])
def test_an_independent_judge_accepts_the_planners_paths_and_agrees_on_them(shared, tmp_path, building, stride):
    folder, other = shared / "data" / building, runpy.run_path(str(shared / "tools/score_house.py"))
    floor, their_floor = Floor.of_scene(open_scene(folder / "house.glb", 0), BODY), other["Floor"](folder)
    planner, judge = Planner(floor, BODY.radius_m), Judge(floor, BODY.radius_m)
    (episodes, goals), truths = read_episodes(folder / "episodes.json"), (folder / "episodes.json").read_text()

    def driven(start, *stops):
        path = start[None]
        for stop in stops:
            path = np.vstack([path, planner.plan(path[-1], stop, 1.0)])
        return path

    kinds = set()
    for number, (episode, truth) in enumerate(list(zip(episodes, json.loads(truths), strict=True))[::stride]):
        goal = goals[episode.episode_id]
        end = goal.points[floor.clearance_m[floor.cells(goal.points)].argmax()]
        whole = driven(episode.start.xy, *(each[0] for each in goal.via), end)
        flawed = [record(whole[: len(whole) // 2]), record(whole, Outcome.NOT_FOUND), record(whole, Outcome.UNSURE)][
            number % 3
        ]
        records = [record(whole), record(driven(episode.start.xy, end)) if goal.via else flawed]
        write_trajectories(tmp_path / "paths.json", list(map(trajectory, records)))
        for each, run in zip(records, json.loads((tmp_path / "paths.json").read_text()), strict=True):
            ours, (theirs, spl) = judge.verdict(goal, each), other["judge"](their_floor, truth, run)
            assert theirs == "ok" or each is not records[0]
            assert (ours.success, ours.wrong_arrival) == (theirs == "ok", theirs != "ok" and run["stopped"]), truth
            assert ours.text.endswith("another route") == theirs.endswith("another route")
            assert ours.spl == pytest.approx(spl, abs=SPL_TOLERANCE), episode.episode_id
            kinds.add(theirs.split()[0])
    assert kinds >= {"ok", "stopped", "did", *["took"] * (building == "house")}
