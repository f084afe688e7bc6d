"""The rendered uncertainty panorama, from the map to the tokens."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from checkpoints import INTO_CGIP, KINDS, THREE_CLAUSES, rewrite_as_version_1, watch_cgip, write_checkpoint
from toy_flat import Flat
from toy_stages import ToyImage, toy_perception

from sim_bridge.features import extractor
from sim_bridge.matterport.graph import Connectivity
from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.core.geometry import Pose
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.learned.inputs import StepInputs, pool_panorama
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.settings import LearnedSettings, Switches
from vln_ros.settings import AgentSettings
from vln_ros.stages import load_language, load_policy
from vln_ros.trained import as_trained

CONFIG = NetworkConfig(view_width=8, switches=Switches.only("uncertainty_panorama", *KINDS))
RENDERED = slice(3, None)


def with_patch(yaw_deg, elevation_deg):
    """Certain but for the semantic uncertainty within 8 degrees of a world direction. A pixel is one degree."""
    yaws, elevations = np.meshgrid(270 - np.arange(0.5, 360), 90 - np.arange(0.5, 180))
    panorama = np.zeros((3, 180, 360))
    panorama[1] = np.hypot((yaws - yaw_deg + 180) % 360 - 180, elevations - elevation_deg) < 8
    return panorama


@pytest.mark.parametrize("facing_deg", [0, 90, -150, 180, 35])
@pytest.mark.parametrize(("yaw_deg", "elevation_deg"), [(0, 0), (120, 30), (-90, -30)])
def test_a_patch_shows_in_the_token_that_faces_it(robot_world, facing_deg, yaw_deg, elevation_deg):
    seen = replace(robot_world(Pose(1, 2, math.radians(facing_deg))), candidates=())
    seen = replace(seen, uncertainty_panorama=with_patch(yaw_deg, elevation_deg))
    views = StepInputs(seen, CONFIG, LearnedSettings()).panorama(0.0).views
    ((token, column),) = (views.uncertainty[0, :, RENDERED] > 1e-6).nonzero().tolist()
    clockwise_deg, up_deg = torch.atan2(*views.locations[0, token, :4].reshape(2, 2).T).rad2deg().tolist()
    assert column == 1
    assert (facing_deg - clockwise_deg - yaw_deg + 180) % 360 == pytest.approx(180, abs=6)
    assert up_deg == pytest.approx(elevation_deg, abs=0.01)


def test_a_candidate_takes_what_lies_its_way(robot_world):
    seen = robot_world(Pose(0, 0, math.radians(30) - 0.2), candidates=4)  # They lie at 30, 120, 210 and 300 degrees.
    tokens = StepInputs(replace(seen, uncertainty_panorama=with_patch(120, 0)), CONFIG, LearnedSettings()).panorama(0.0)
    assert (tokens.candidates.uncertainty[0, :, 4] > 0.1).tolist() == [False, True, False, False]


@pytest.mark.parametrize("width", [16, 18, 128])
def test_what_is_empty_has_a_share_of_its_own_and_dilutes_no_mean(width):
    panorama = np.full((3, width // 2, width), 0.5)
    panorama[..., : width // 2] = np.nan  # All that lies to the left of +y.
    pooled = pool_panorama(panorama, math.pi / 2).reshape(3, 12, 4)
    by_turn = [[0.5] * 4, *5 * [[0.5, 0.5, 0.5, 0]], [0.5] * 4, *5 * [[0, 0, 0, 1]]]
    np.testing.assert_allclose(pooled, [by_turn] * 3, atol=1e-5)


@pytest.mark.parametrize(("off", "columns"), [("geometric", [0, 3]), ("semantic", [1]), ("appearance", [2])])
def test_the_switches_and_the_scale_apply(robot_world, off, columns):
    seen = robot_world()
    seen.uncertainty_panorama[..., ::2] = np.nan
    whole = StepInputs(seen, CONFIG, LearnedSettings()).panorama(0.0).views.uncertainty[..., RENDERED]
    inputs = StepInputs(seen, CONFIG.changed({f"switches.{off}": False}), LearnedSettings(uncertainty_scale=0.5))
    assert (whole.amax(dim=1) > 0).all()
    whole[..., columns] = 0
    torch.testing.assert_close(inputs.panorama(0.0).views.uncertainty[..., RENDERED], whole / 2)


def test_an_observation_without_one_is_refused(robot_world):
    with pytest.raises(VlnError, match="the observation has none"):
        StepInputs(replace(robot_world(), uncertainty_panorama=None), CONFIG, LearnedSettings()).panorama(0.0)


def test_perception_renders_what_the_feature_files_hold_and_each_view_fills_its_own_direction(exported, monkeypatch):
    monkeypatch.setattr(extractor, "load_image_encoder", lambda *_: ToyImage())
    one_view = {"view_size_px": 48, "view_headings": 1, "survey_features": True}  # It faces +y.
    settings = Settings().changed({"benchmark": one_view, "device": "cpu"})
    graphs = Connectivity(exported / "connectivity")
    scan = graphs.scans()[0]
    viewpoint, number = next(iter(graphs[scan].index.items()))
    made, perception = extractor.Extractor(graphs, exported / "scans", {}, settings), toy_perception(settings)
    stored = made.entries(scan, viewpoint, maps=True)["uncertainty"].data
    for frame in made.survey.frames(scan, viewpoint):
        perception.see(frame)
    facing_x = Pose(*graphs[scan].floor_position(number)[:2])
    seen = perception.observe(0, 0, facing_x, viewpoint, with_panorama=True).uncertainty_panorama
    np.testing.assert_allclose(seen, stored, atol=2e-3)
    is_filled = pool_panorama(seen, facing_x.yaw)[12:24, 3] < 0.5
    assert np.flatnonzero(is_filled).tolist() == [8, 9, 10]  # To the left.


@pytest.mark.parametrize("switches", [("uncertainty_panorama", *KINDS), INTO_CGIP], ids=["panorama", "cgip"])
def test_a_robot_supplies_only_what_its_network_reads(tmp_path, monkeypatch, switches):
    changes = {"checkpoint": write_checkpoint(tmp_path / "model", *switches), "device": "cpu"}
    flat, heeded, worlds = Flat(("sofa", 3, 1), **changes), watch_cgip(monkeypatch), []
    agent, observe = flat.agent, flat.agent.perception.observe
    agent.language = load_language(AgentSettings().changed(changes))
    monkeypatch.setattr(agent.perception, "observe", lambda *given: worlds.append(observe(*given)) or worlds[-1])
    flat.robot.place(Pose(2, 0))
    agent.begin(THREE_CLAUSES)
    agent.see(flat.robot.capture(), flat.robot.pose)
    for _ in range(2):  # It asks to look round, and then decides.
        agent.step(flat.robot.pose)
    reads_panorama = "uncertainty_panorama" in switches
    assert (worlds[-1].uncertainty_panorama is not None) == reads_panorama
    assert (len(worlds[-1].value_map) > 0) == any(heeded) == (not reads_panorama)


def test_a_version_1_checkpoint_keeps_its_mean_of_gaussians(tmp_path, robot_world):
    def logits(name, **changes):
        settings = as_trained(AgentSettings(checkpoint=str(tmp_path / name), device="cpu").changed(changes))
        language, policy = load_language(settings), load_policy(settings)
        language.reset(1, THREE_CLAUSES)
        seen = replace(robot_world(), uncertainty_panorama=None)
        policy.decide(seen, language.update(seen))
        return policy.logits.actions.tolist()

    for name in ("old", "new"):
        write_checkpoint(tmp_path / name, "sampled_uncertainty", *KINDS)
    rewrite_as_version_1(tmp_path / "old")
    assert Checkpoint.read(tmp_path / "old").config.switches == Switches.only("sampled_uncertainty", *KINDS)
    switched_off = logits("new", **{"learned.use.sampled_uncertainty": False})
    assert logits("old") == logits("new") != switched_off
    assert logits("old", **{"learned.use.uncertainty_panorama": False}) == switched_off
