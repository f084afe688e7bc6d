import math
from dataclasses import replace

import numpy as np
import pytest
from ledges import CAMERAS, EDGE_X, OPENINGS, gaps_m, ledge
from scipy.spatial.distance import cdist
from toy_flat import Flat
from toy_stages import toy_perception

from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.settings import Settings
from vln_ros.core.geometry import Pose
from vln_ros.core.types import Go, Outcome

CHEAP = {"map.iterations": 0, "map.estimate_uncertainty": False, "map.max_pixels": 256}
SMALL = {"sim.image_width_px": 96, "sim.image_height_px": 96}


def looked_round(scene, x, changes, spoil=lambda frame: frame):
    settings = Settings().changed(CHEAP | SMALL).changed(changes)
    perception, robot = toy_perception(settings), SimulatedRobot(scene, settings.robot, settings.sim)
    robot.place(Pose(x, 0.1))
    views = math.ceil(360 / settings.sim.camera_fov_deg)
    for _ in range(views):
        perception.see(spoil(robot.capture()), robot.pose)
        list(robot.spin(math.tau / views))
    return perception, perception.observe(0, 0, robot.pose)


@pytest.mark.parametrize(("camera", "x"), [("level", 1.5), ("level", 3.3), ("low", 1.5), ("low", 3.3), ("narrow", 2.5)])
@pytest.mark.parametrize("kind", OPENINGS)
def test_no_place_to_go_lies_over_a_drop_and_its_edge_is_reported(kind, camera, x):
    perception, seen = looked_round(ledge(kind), x, {"sim": CAMERAS[camera]})
    graph = seen.graph
    margins_m = gaps_m(kind, graph.positions) - graph.free_m
    assert margins_m[graph.distances_m(0) - graph.free_m <= graph.max_hop_m].min() >= 0.18
    assert margins_m.min() > 0
    assert graph.positions[:, 0].min() < 0, "the floor behind it is free"
    assert cdist([(EDGE_X + 0.15, y) for y in (-0.5, 0, 0.5)], perception.drops()).min(axis=1).max() < 0.15
    assert perception.floor_z == pytest.approx(0, abs=0.02)
    if (beyond := graph.positions[:, 0] > OPENINGS[kind][0] + 0.2).any():
        place = np.where(beyond, np.abs(graph.positions[:, 1]), np.inf).argmin()
        assert graph.distances_m(0)[place] > graph.gaps_m(seen.pose.xy)[place] + 0.1, "the way leads round"


def with_unread_rim(frame):
    """As depth that is registered to a wider colour camera."""
    depth_m = frame.depth_m.copy()
    depth_m[:, :12] = depth_m[:, -8:] = depth_m[-3:] = 0
    return replace(frame, depth_m=depth_m)


@pytest.mark.parametrize(
    ("changes", "spoil"),
    [
        ({"sim": CAMERAS["low"]}, lambda frame: frame),
        ({"sim": CAMERAS["tilted"]}, lambda frame: frame),
        ({"sim.faults": {"depth_noise_m": 0.005}}, lambda frame: frame),
        ({"perception.max_depth_m": 2.5}, lambda frame: frame),
        ({}, with_unread_rim),
    ],
)
def test_a_whole_floor_has_no_drops(changes, spoil):
    perception, seen = looked_round(Flat().scene, 4, changes, spoil)
    assert not len(perception.drops())
    assert np.ptp(seen.graph.positions[:, 0]) > 3.5


def test_patches_without_readings_do_not_hem_the_robot_in():
    whole, holed = (looked_round(Flat().scene, 4, {"sim.faults.depth_holes": share})[1] for share in (0, 0.15))
    assert len(holed.graph.positions) > 0.7 * len(whole.graph.positions)


@pytest.mark.parametrize(("weight", "outcome"), [(0.3, Outcome.ARRIVED), (0, Outcome.NOT_FOUND)])
def test_floor_that_gave_no_depth_from_one_place_is_looked_at_from_another(weight, outcome):
    corridor = [((-4, 9), (-2.5, -0.8)), ((-4, 9), (0.8, 2.5))]
    flat = Flat(walls=corridor, **{"policy.uncertainty_weight": weight, "policy.max_steps": 30})
    see = flat.agent.see

    def see_a_glossy_strip(frame, base):
        is_glossy = (np.abs(frame.points() - (2.5, 0, 0)) < (0.3, 1, 0.02)).all(axis=2)
        glares = np.linalg.norm(base.xy) < 0.3
        return see(replace(frame, depth_m=np.where(is_glossy & glares, np.float32(0), frame.depth_m)), base)

    flat.agent.see = see_a_glossy_strip
    record = flat.follow("go to the end of the corridor", (0, 0, 0))
    assert record.stop.outcome is outcome


@pytest.mark.parametrize("camera", ["level", "low"])
@pytest.mark.parametrize(("kind", "outcome"), [("stairs", Outcome.ARRIVED), ("balcony", Outcome.NOT_FOUND)])
def test_it_drives_round_a_stairwell_and_does_not_arrive_from_a_balcony(kind, outcome, camera):
    sim = {f"sim.{key}": value for key, value in CAMERAS[camera].items()}
    record = Flat(scene=ledge(kind), **sim, **{"policy.max_steps": 14}).follow("go to the sofa", (0, 0, 0))
    goals = [step.decision.goal.pose.xy for step in record.steps if isinstance(step.decision, Go)]
    assert gaps_m(kind, goals).min() >= 0.18
    assert record.stop.outcome is outcome


@pytest.mark.parametrize(("kind", "distance_m"), [("pit", 1.9), ("pit", 2.1), ("bottomless pit", 2.6), ("step", 2.05)])
def test_it_does_not_go_the_distance_that_it_is_told_over_an_edge(kind, distance_m):
    record = Flat(scene=ledge(kind), **{"policy.max_steps": 6}).follow(f"go forward {distance_m} m", (2, 0, 0))
    goals = [step.decision.goal.pose.xy for step in record.steps if isinstance(step.decision, Go)]
    assert gaps_m(kind, [(2, 0), *goals]).min() >= 0.18
