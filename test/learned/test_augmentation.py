"""A mirrored input is the input of the mirrored world."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from vln_ros.core.geometry import Pose
from vln_ros.learned.inputs import StepInputs
from vln_ros.learned.memory import SightingMemory
from vln_ros.learned.settings import LearnedSettings
from vln_ros.learned.tokens import Pieces, load_tokenizer
from vln_ros.training.rollouts.augmentation import mirrored, with_sides_swapped, with_words_dropped

FLIP = np.array([-1, 1, 1])  # About heading 0, which DUET gives as the bearing of the node that it stands on.


def reflected(world):
    rows = world.value_map.copy()
    turns = Rotation.from_quat(rows[:, [7, 8, 9, 6]]).as_matrix() * (1, -1, 1) * FLIP[:, None]
    lengths = np.linalg.norm(rows[:, 6:10], axis=1, keepdims=True)
    rows[:, :3], rows[:, [7, 8, 9, 6]] = rows[:, :3] * FLIP, Rotation.from_matrix(turns).as_quat() * lengths
    return replace(
        world,
        pose=Pose(-world.pose.x, world.pose.y, np.pi - world.pose.yaw),
        views=tuple(replace(each, heading_rad=np.pi - each.heading_rad) for each in world.views),
        candidates=tuple(replace(each, position=each.position * FLIP) for each in world.candidates),
        instances=tuple(replace(each, position=each.position * FLIP) for each in world.instances),
        value_map=rows,
    )


@pytest.mark.parametrize("backbone", ["duet", "history"])
def test_the_network_cannot_tell_a_mirror_from_the_mirrored_world(small_network, robot_world, backbone):
    network = small_network(backbone=backbone, switches={"uncertainty_panorama": False})
    worlds = [robot_world(Pose(1, 2, 0.4)), robot_world(Pose(1.5, 3, 1.1), step=1, seed=1)]

    def logits(worlds, in_mirror):
        ids, rows, memory, sightings = torch.arange(9)[None], torch.tensor([in_mirror]), SightingMemory(0.5), []
        state = network.language.begin(ids, ids >= 0, ids % 3 == 0)
        for world in worlds:
            memory.arrive(world, ())
            inputs = StepInputs(memory.extend(world), network.config, LearnedSettings())
            state = network.language(state, mirrored(inputs.views(), rows), mirrored(memory.moves[-1], rows))
            percept = network.policy.perceive(mirrored(inputs.panorama(0.0), rows))
            sightings.append(percept.sightings)
            topology = mirrored(memory.layout(world.pose.yaw)[1].filled(sightings), rows)
        return network.policy(percept, topology, state.text, state.mask)

    in_mirror = logits(worlds, True)
    torch.testing.assert_close(in_mirror, logits(list(map(reflected, worlds)), False), rtol=0, atol=1e-4)
    assert not torch.allclose(in_mirror.actions, logits(worlds, False).actions, atol=1e-2)


@pytest.mark.parametrize("name", ["google-bert/bert-base-uncased", "FacebookAI/xlm-roberta-base"])
def test_left_and_right_change_places(name):
    tokenizer = load_tokenizer(name)
    swapped = with_sides_swapped(Pieces.of_text("Turn left, then right at the bright lamp.", tokenizer), tokenizer)
    assert swapped.ids == tokenizer.encode("Turn right, then left at the bright lamp.").ids


def test_a_share_of_the_words_is_dropped_and_the_clauses_stay():
    pieces = Pieces.of_ids(range(1000))
    dropped = with_words_dropped(pieces, 0.2, np.random.default_rng(0))
    assert 160 < dropped.ids.count(0) < 240
    assert all(each in (0, index) for index, each in enumerate(dropped.ids))
    assert dropped.opens == pieces.opens
