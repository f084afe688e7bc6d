"""The map follows a correction of the pose, as far as drift explains it."""

import math
from copy import deepcopy
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from drifting import LOOP, THINGS, Odometry, off_the_walls_m, ring, walk
from toy_flat import Flat
from toy_stages import meaning

from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pinhole, Pose, camera_pose
from vln_ros.core.types import Go, NodeStatus, Outcome, Stop
from vln_ros.perception.floor.grid import BLOCKED, DROP, FREE, FloorGrid
from vln_ros.perception.instances.keyframes import Keyframe
from vln_ros.perception.loops.trail import Trail
from vln_ros.perception.settings import PerceptionSettings
from vln_ros.perception.storage.map_file import load_map, save_map

POSES = list(walk(LOOP, stride_m=1.0))
DRIFT = {"veer_deg": -0.2, "slide": (0.024, 0.024), "noise": 0.02, "seed": 1}
RING = Flat(scene=ring())


@cache
def frame_at(pose):
    RING.robot.place(pose)
    return RING.robot.capture()


def new_agent():
    return Flat(scene=RING.scene).agent


def drive(agent, odometry, poses):
    for pose in poses:
        odometry.move_to(pose)
        agent.see(odometry.believed(frame_at(pose)), odometry.pose)
    return odometry


def errors_m(saved):
    """How far the worst Gaussian of a wall, and the worst obstacle of the floor, lie from any true surface."""
    means = saved.gaussians.means
    states = saved.floor.window(np.array([-30, -30]), np.array([170, 140])).states
    obstacles = (np.argwhere(states == BLOCKED) - 29.5) * saved.floor.cell_m
    return off_the_walls_m(means[means[:, 2] > 1, :2]).max(), off_the_walls_m(obstacles).max()


def instance_error_m(agent, pose):
    """How far the worst instance lies outside its thing's box. In passing, only a face or two of that show."""
    found = agent.perception.observe(1, 0, pose).instances
    parts = [[each.position[:2] - at for each in found if each.feature @ meaning(n) > 0.8] for n, at in THINGS.items()]
    assert all(parts)
    return np.linalg.norm((abs(np.vstack(parts)) - 0.25).clip(0), axis=1).max()


def test_a_closed_loop_has_single_walls_and_its_things_and_places_where_they_are(tmp_path):
    agent, half = new_agent(), len(POSES) // 2
    agent.places = {"surveyed": Pose(9.0, 6.0)}
    odometry = drive(agent, Odometry(POSES[0], **DRIFT), POSES[:half])
    agent.begin("remember this as the far corner", keep_map=True)
    assert agent.answer(odometry.pose).outcome is Outcome.REMEMBERED
    drive(agent, odometry, POSES[half:])
    before, after = odometry.pose, odometry.true
    assert math.dist(before.xy, after.xy) > 1
    assert abs(math.degrees(before.yaw - after.yaw)) % 360 > 5
    assert min(errors_m(agent.saved())) > 1
    assert instance_error_m(agent, before) > 0.7
    assert math.dist(agent.places["far corner"].xy, POSES[half - 1].xy) > 0.4

    assert agent.correct(before, after)

    assert instance_error_m(agent, after) < 0.2
    assert math.dist(agent.places["far corner"].xy, POSES[half - 1].xy) < 0.2
    assert agent.places["surveyed"] == Pose(9.0, 6.0)
    graph = agent.perception.observe(1, 1, after).graph
    assert max(graph.gaps_m(each.xy).min() for each in POSES) < 0.7, "the whole ring can be driven"
    save_map(tmp_path / "ring.ply", agent.saved())
    walls_m, floor_m = errors_m(load_map(tmp_path / "ring.ply"))
    assert walls_m < 0.2
    assert floor_m < 0.3


def test_a_loaded_map_stays_where_it_is():
    agent = new_agent()
    drive(agent, Odometry(POSES[0]), POSES[:8])
    agent.places = {"dock": POSES[3]}
    loaded = deepcopy(agent.saved())
    agent.restore(loaded)
    odometry = drive(agent, Odometry(POSES[7], slide=(-0.02, 0.03)), POSES[7:])
    assert not agent.perception.misfit
    known = agent.saved().gaussians
    old = known.means[known.keyframes < loaded.regions.next_keyframe].copy()
    assert min(errors_m(agent.saved())) > 0.6

    agent.correct(odometry.pose, odometry.true)

    known = agent.saved().gaussians
    np.testing.assert_array_equal(known.means[known.keyframes < loaded.regions.next_keyframe], old)
    assert len(old) > 500
    assert agent.places["dock"] == POSES[3]
    assert max(errors_m(agent.saved())) < 0.3


def test_a_lap_that_the_camera_bears_out_is_not_bent_by_a_later_jump():
    agent = new_agent()
    odometry = drive(agent, Odometry(POSES[0]), POSES + POSES[2:11])
    agent.begin("go to the desk", keep_map=True)
    means = agent.saved().gaussians.means.copy()
    assert agent.correct(odometry.pose, replace(odometry.pose, y=odometry.pose.y + 1.5))
    np.testing.assert_array_equal(agent.saved().gaussians.means, means)
    stop = agent.step(odometry.pose).decision
    assert (stop.outcome, "jumped" in stop.message) == (Outcome.NOT_FOUND, True)


def test_a_robot_that_was_carried_does_not_bend_the_map_that_it_made_before():
    agent, last = new_agent(), len(POSES) // 2 + 6
    odometry = drive(agent, Odometry(POSES[0]), POSES[:last])
    odometry.true = POSES[last]
    drive(agent, odometry, POSES[last + 1 : last + 2])
    assert 0.9 < math.dist(odometry.pose.xy, odometry.true.xy) < 1.1
    assert agent.perception.correct(odometry.pose, odometry.true) is None


def test_an_instruction_goes_on_and_comes_back_to_where_it_truly_began():
    flat = Flat(("sofa", 8.2, 0.0))
    agent, robot, start = flat.agent, flat.robot, Pose(-3.0, 1.0)
    odometry, corrected_m = Odometry(start, slide=(0.055, 0.0), veer_deg=0.1), 0.0

    def stand(pose):
        robot.place(pose)
        odometry.move_to(robot.pose)
        agent.see(odometry.believed(robot.capture()), odometry.pose)

    agent.begin("go to the sofa and come back")
    stand(start)
    while not isinstance(decision := agent.step(odometry.pose).decision, Stop):
        if not isinstance(decision, Go):
            for turn_rad in decision.turns_rad:
                stand(replace(robot.pose, yaw=robot.pose.yaw + turn_rad))
        elif not corrected_m and agent.policy.graph().active and robot.pose.x < 2:  # On the way that it came by.
            error_m = math.dist(odometry.pose.xy, odometry.true.xy)
            assert agent.correct(odometry.pose, odometry.true)
            odometry, corrected_m = Odometry(odometry.true), error_m
            stand(odometry.true)
        else:
            to_truth = odometry.true.matrix() @ np.linalg.inv(odometry.pose.matrix())
            stand(Pose.from_matrix(to_truth @ decision.goal.pose.matrix()))
    assert corrected_m > 0.8
    assert decision.outcome is Outcome.ARRIVED
    assert math.dist(robot.pose.xy, start.xy) < 0.3
    assert NodeStatus.BLOCKED not in {each.status for each in agent.policy.graph().nodes}


def test_a_small_correction_moves_nothing_and_a_broken_one_is_refused():
    agent = new_agent()
    agent.begin("go to the sofa")
    pose = drive(agent, Odometry(POSES[0]), POSES[:1]).pose
    assert not agent.correct(pose, replace(pose, x=pose.x + 0.1))
    with pytest.raises(VlnError, match="not finite"):
        agent.correct(pose, Pose(math.nan, 0.0))
    assert not isinstance(agent.step(pose).decision, Stop)


class Path:
    """A trail and its keyframes, with no map."""

    def __init__(self, *corners, **limits):
        self.trail, self.keyframes = Trail(PerceptionSettings(**limits)), {}
        self.along(*corners)

    def along(self, *corners):
        for self.pose in walk(corners, stride_m=0.5):
            self.trail.extend(len(self.keyframes), self.pose.position)
            eye = camera_pose(self.pose.position, self.pose.yaw)
            self.keyframes[len(self.keyframes)] = Keyframe(0.0, eye, Pinhole.from_fov(8, 8, 1.0), b"")

    def bend(self, y_m=1.0, yaw_deg=0.0):
        after = replace(self.pose, y=self.pose.y + y_m, yaw=self.pose.yaw + math.radians(yaw_deg))
        return self.trail.close(self.pose, after, self.keyframes)

    def moved(self, **correction):
        """[N, 2] where the keyframes stand that a correction moves."""
        moves = self.bend(**correction).moves(np.array(list(self.keyframes)))
        return np.array([each.camera_to_world[:2, 3] for each in self.keyframes.values()])[moves]


def test_the_way_to_a_loop_stays_as_it_is():
    moved = Path((-40, 0), (10, 0), (10, 10), (0, 10), (0, 0)).moved(y_m=-1.0)
    assert -4 < moved[:, 0].min() <= 0
    assert moved[:, 0].max() == 10


def test_with_no_loop_a_correction_reaches_back_only_to_where_localisation_was_tracking():
    path = Path((0, 0), (80, 0))
    path.trail.note_fix()
    path.along((80, 0), (100, 0))
    assert path.moved(y_m=0.5)[:, 0].min() == pytest.approx(80, abs=1)
    assert Path((0, 0), (100, 0)).moved(y_m=0.5)[:, 0].min() < 1


@pytest.mark.parametrize(
    ("driven_m", "correction", "limits"),
    [
        (5, {"y_m": 1.0}, {}),
        (100, {"y_m": 4.0}, {}),
        (100, {"y_m": 0.0, "yaw_deg": 90.0}, {}),
        (100, {"y_m": 0.0, "yaw_deg": 30.0}, {}),
        (100, {"y_m": 1.0}, {"max_drift": 0}),
    ],
)
def test_what_drift_does_not_explain_moves_nothing_then_or_later(driven_m, correction, limits):
    path = Path((0, 0), (driven_m, 0), **limits)
    assert path.bend(**correction) is None
    assert path.bend(y_m=0.31) is None


def test_each_correction_takes_new_driving():
    path = Path((-40, 0), (10, 0), (10, 10), (0, 10), (0, 0))
    assert path.bend(y_m=-1.0)
    assert not path.bend(y_m=1.0)


class Strip:
    """A stand-in for a `FloorView` that shows floor, or the lack of it, over a square metre."""

    def __init__(self, x, is_there):
        self.corner, shown, none = np.array([10 * x, 0]), np.ones((10, 10), bool), np.zeros((10, 10), bool)
        self.centres = (np.moveaxis(np.indices((10, 10)), 0, -1) + self.corner + 0.5) / 10
        self.seen, self.absent = (shown, none) if is_there else (none, shown)
        self.is_near = self.is_deep = self.faced = shown
        self.unread = self.blind = self.leads_to_floor = self.in_the_way = self.is_upright = none
        self.range_m, self.heights_m, self.points = np.ones((10, 10)), np.zeros((10, 10)), np.zeros((10, 10, 3))
        self.behind, self.sees_through = (lambda _: none), (lambda xy, _: np.zeros(len(xy), bool))


def test_a_drop_that_drifted_floor_has_covered_comes_back_and_a_drifted_drop_moves():
    path, floor, far = Path((0, 0), (20, 0)), FloorGrid(0.1), np.array([-9.0, 0])
    last = max(path.keyframes)
    floor.add(Strip(0, is_there=False), far, 0.3, (0, 0))
    floor.add(Strip(0, is_there=True), far, 0.3, (last, last))
    floor.add(Strip(3, is_there=False), far, 0.3, (last, last))
    assert floor.drops()[:, 0].min() > 3
    floor.move(path.bend(y_m=1.0))
    states = floor.window(np.zeros(2, int), np.array([40, 20])).states
    assert (states[:10, :10] == DROP).all()
    assert (states[:10, 10:] == FREE).all()
    assert (states[30:, 10:] == DROP).all()
    assert not states[30:, :10].any()
