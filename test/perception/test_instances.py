"""Whole objects, in a hall of boxes whose surfaces each have a colour and a meaning."""

import io
import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from toy_stages import ToyImage, ToyText, meaning, unit

from vln_ros.bench.hall import Hall
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pinhole, Pose, transform_points
from vln_ros.core.types import Instance, Sighting
from vln_ros.models.matching import Matcher
from vln_ros.models.segmenters.geometric import GeometricSegmenter
from vln_ros.perception.instances.objects import most_useful
from vln_ros.perception.instances.query import MapQueries
from vln_ros.perception.semantic_map import SemanticMap
from vln_ros.perception.storage.map_file import SavedMap, load_map, save_map
from vln_ros.settings import AgentSettings

CAMERA = Pinhole.from_fov(128, 128, math.radians(80))
COLOURS = {"wall": (150, 150, 150), "sofa": (220, 30, 30), "chair": (30, 220, 30), "desk": (30, 30, 220)}
SOFA = ((0.5, 1.2, 0), (2.1, 2, 0.6))
ROUND_THE_SOFA = (-0.5, 0.3, 0.6), (1.3, -0.3, math.pi / 2), (3.1, 0.3, math.pi - 0.6)


class ByColour(ToyImage):
    def encode_one(self, rgb, segments):
        means = np.array([rgb[segments == each].mean(axis=0) for each in range(segments.max() + 1)])
        nearest = (means @ unit(np.array(list(COLOURS.values()))).T).argmax(axis=1)
        return meaning("wall"), np.array([meaning(name) for name in COLOURS])[nearest]


def frames(things, places, stain_m=0.01):
    """`things` are (name, box). Each lends its colour to what lies within `stain_m` of it, in stripes."""
    hall, views = Hall(tuple(box for _, box in things), CAMERA), []
    for stamp_s, place in enumerate(places, 100):
        frame = hall.view(*place, elevation_rad=-0.3)
        points, rgb = frame.points(), np.full_like(frame.rgb, COLOURS["wall"])
        for name, box in things:
            rgb[np.linalg.norm(points - points.clip(*box), axis=-1) < stain_m] = COLOURS[name]
        rgb[points[..., 0] % 0.8 < 0.4] //= 2
        views.append(replace(frame, stamp_s=float(stamp_s), rgb=rgb))
    return views


def mapped(views, into=None, changes=None):
    settings = AgentSettings().changed({"map.iterations": 0, "map.estimate_uncertainty": False} | (changes or {}))
    built = into or SemanticMap(settings, "cpu", GeometricSegmenter(), ByColour())
    for frame in views:
        built.add(frame)
    return built


def named(name, instances):
    """Those that mean a word, the best supported first."""
    return sorted((each for each in instances if each.feature @ meaning(name) > 0.7), key=lambda each: -each.support)


def corners(instance):
    return instance.position + np.outer((-0.5, 0.5), instance.size_m)


def hits(name, gaussians, regions):
    return MapQueries(gaussians, regions, Matcher(ToyText())).find(name)


def test_the_parts_of_a_thing_are_one_instance_that_keeps_its_id():
    views = frames([("sofa", SOFA)], ROUND_THE_SOFA)
    built = mapped(views[:1])
    first = named("sofa", built.instances())[0]
    sofa, *crumbs = named("sofa", mapped(views[1:], into=built).instances())
    assert sum(each.support for each in crumbs) < 0.05 * sofa.support
    assert np.count_nonzero(built.regions.embeddings @ meaning("sofa") > 0.7) >= 6
    assert sofa.id == first.id
    assert corners(sofa) == pytest.approx(np.array(SOFA), abs=0.1)
    assert sofa.facing[1] < -0.4
    assert sofa.last_seen_s == views[-1].stamp_s
    assert sorted(sofa.viewpoints[:, :2].tolist()) == [list(place[:2]) for place in ROUND_THE_SOFA]


def test_a_small_thing_outlasts_a_view_that_takes_it_for_part_of_the_wall():
    (view,) = frames([("chair", ((1.2, 1.9, 0.5), (1.5, 2, 0.9)))], [(1.3, 0, math.pi / 2)])
    built = mapped([view])
    before = named("chair", built.instances())[0]
    built.embedder._segmenter = SimpleNamespace(segment=lambda frame: np.zeros(frame.depth_m.shape, np.int32))
    after = named("chair", mapped([view], into=built).instances())[0]
    assert after.id == before.id
    assert corners(after) == pytest.approx(corners(before), abs=0.03)


def test_in_a_large_building_a_far_thing_that_was_seen_well_is_kept_before_a_nearer_glimpse():
    seen = [("far", 40, 3.0), ("glimpse", 20, 0.2), ("near glimpse", 2, 0.2), ("farthest", 50, 1.0)]
    every = [Instance(name, np.array([x, 0, 0]), np.ones(3), np.ones(1), support) for name, x, support in seen]
    assert [each.id for each in most_useful(every, np.zeros(2), 2)] == ["near glimpse", "far"]
    assert most_useful([], np.zeros(2), 2) == []


def test_wall_and_floor_that_take_on_a_things_meaning_are_no_part_of_it():
    instances = named("sofa", mapped(frames([("sofa", SOFA)], ROUND_THE_SOFA, stain_m=0.4)).instances())
    sofa, wall, floor = instances[:3]
    assert max(wall.size_m[1], floor.size_m[2]) < 0.05
    assert corners(sofa) == pytest.approx(np.array(SOFA), abs=0.1)


@pytest.mark.parametrize(("other", "gap_m"), [("chair", 0.15), ("desk", 0.0)])
def test_a_chair_is_not_joined_to_the_next_chair_or_to_a_desk_that_it_touches(other, gap_m):
    things = [("chair", ((0.7, 1, 0), (1.2, 1.5, 0.6))), (other, ((1.2 + gap_m, 1, 0), (1.7 + gap_m, 1.5, 0.6)))]
    instances = mapped(frames(things, ROUND_THE_SOFA)).instances()
    for name, box in things:
        assert any(np.allclose(corners(each), box, atol=0.12) for each in named(name, instances))


def test_the_two_sides_of_a_thin_wall_stay_apart():
    partition = ("desk", ((1.3, -2, 0), (1.38, 2, 2.5)))
    sides = named("desk", mapped(frames([partition], [(0.2, 0, 0), (2.4, 0, math.pi)])).instances())
    assert sorted(round(each.facing[0]) for each in sides) == [-1, 1]


def test_a_close_thing_in_sight_is_what_this_instruction_has_seen_of_it():
    built, (x, y, yaw) = mapped(frames([("sofa", SOFA)], ROUND_THE_SOFA)), ROUND_THE_SOFA[1]
    built.renew()
    (latest,) = frames([("desk", SOFA)], [(x, y, yaw)])
    assert {each.sighting for each in built.instances((Pose(x, y), latest))} == {Sighting.REMEMBERED}
    near = mapped([latest], into=built).instances((Pose(x, y), latest))
    assert named("desk", near)[0].sighting is Sighting.IN_SIGHT
    assert all(each.sighting is Sighting.REMEMBERED for each in named("sofa", near))


def test_a_hit_in_a_saved_map_has_crops_that_show_the_thing(tmp_path):
    views = frames([("sofa", SOFA)], ROUND_THE_SOFA)
    built = mapped(views)
    save_map(tmp_path / "map.ply", SavedMap(built.gaussians.gaussians, built.regions, AgentSettings().map))
    saved = load_map(tmp_path / "map.ply")
    (hit,) = hits("sofa", saved.gaussians, saved.regions)
    assert len(hit.views) == 3
    assert 1 >= hit.views[0].quality >= hit.views[1].quality >= hit.views[2].quality > 0
    for view in hit.views:
        frame, crop = views[int(view.stamp_s) - 100], np.asarray(Image.open(io.BytesIO(view.jpeg)))
        red_in_crop, red = (image[..., 0] > 2.0 * image[..., 1] for image in (crop, frame.rgb))
        assert view.camera_to_world == pytest.approx(frame.camera_to_world, abs=1e-5)
        assert red_in_crop.sum() > 0.85 * red.sum()
        assert red_in_crop.mean() > 2 * red.mean()


@pytest.mark.parametrize("budget_mb", [0, 0.005])
def test_pictures_keep_to_their_budget_and_keyframes_that_anchor_nothing_are_dropped(budget_mb):
    views = frames([("sofa", SOFA)], ROUND_THE_SOFA)
    blind = [views[0].within(50, 60)] * 5
    built = mapped(blind + views, changes={"map.max_pictures_mb": budget_mb})
    regions = built.regions
    assert budget_mb / 3 <= sum(len(each.jpeg) for each in regions.keyframes.values()) / 1e6 <= budget_mb
    assert list(regions.keyframes) == np.unique(built.gaussians.gaussians.keyframes).tolist() == [5, 6, 7]
    assert len(hits("sofa", built.gaussians.gaussians, regions)[0].views) == 3


def test_corrected_poses_undo_the_drift_of_a_walk():
    far_sofa = np.add(SOFA, (16, 0, 0))
    views = frames([("sofa", SOFA)], ROUND_THE_SOFA)
    views += [replace(each, camera_to_world=Pose(16, 0).matrix() @ each.camera_to_world) for each in views]
    drift = Pose(17.6, 0.9, 0.3).matrix() @ Pose(-17, 0).matrix()
    drifted = [replace(each, camera_to_world=drift @ each.camera_to_world) for each in views[3:]]
    built, true = mapped(views[:3] + drifted), mapped(views)
    before = built.gaussians.gaussians[np.arange(len(built.gaussians))]
    assert min(math.dist(each.position, far_sofa.mean(axis=0)) for each in named("sofa", built.instances())) > 0.8

    built.move_keyframes({key: views[key].camera_to_world for key in range(3, 6)} | {99: np.eye(4)})

    after, is_late = built.gaussians.gaussians, before.keyframes >= 3
    back = Rotation.from_matrix(drift[:3, :3]).inv()
    np.testing.assert_equal(vars(after[~is_late]), vars(before[~is_late]))
    np.testing.assert_allclose(transform_points(drift, after.means[is_late]), before.means[is_late], atol=1e-3)
    np.testing.assert_allclose(after.seen_from[is_late], back.apply(before.seen_from[is_late]), atol=1e-3)
    assert (after.rotations().inv() * back * before.rotations()).magnitude()[is_late].max() < 1e-3
    sofa, expected = (next(e for e in named("sofa", each.instances()) if e.position[0] > 8) for each in (built, true))
    assert corners(sofa) == pytest.approx(far_sofa, abs=0.1)
    assert sofa.facing == pytest.approx(expected.facing, abs=0.05)
    assert np.sort(sofa.viewpoints, axis=0) == pytest.approx(np.sort(expected.viewpoints, axis=0), abs=1e-4)
    found = built.gaussians.value_map(sofa.position, 1.0, len(after))
    assert len(found) == np.count_nonzero(np.linalg.norm(after.means - sofa.position, axis=1) <= 1)
    count = len(built.gaussians)
    assert len(mapped(views[3:], into=built).gaussians) < 1.03 * count, "the true views find the map in its place"


@pytest.mark.parametrize(
    "pose", [np.eye(3), np.full((4, 4), np.nan), np.diag([2.0, 1, 1, 1]), np.diag([-1.0, 1, 1, 1])]
)
def test_a_correction_that_is_not_rigid_is_refused_and_moves_nothing(pose):
    built = mapped(frames([("sofa", SOFA)], ROUND_THE_SOFA[:2]))
    means = built.gaussians.gaussians.means.copy()
    with pytest.raises(VlnError, match="keyframe 1 is not a 4x4 rigid transform"):
        built.move_keyframes({0: np.eye(4), 1: pose})
    np.testing.assert_array_equal(built.gaussians.gaussians.means, means)
