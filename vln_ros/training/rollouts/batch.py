"""A batch of rollouts, stepped together through the network."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn.functional import dropout
from torch.nn.utils.rnn import pad_sequence

from vln_ros.learned.checkpoint import Network
from vln_ros.learned.networks.batches import Panorama, Tokens, Topology, collate, moved, picked
from vln_ros.learned.networks.instruction_state import State
from vln_ros.learned.networks.policy import Logits, Percept
from vln_ros.training.rollouts.augmentation import mirrored
from vln_ros.training.rollouts.episode import NO_LABEL, STOP, Rollout


class Step(NamedTuple):
    """The rollouts that are still going, each with its row in the tensors.

    Attributes:
        numbers: Where each stands among all the rollouts.
    """

    numbers: list[int]
    state: State
    percept: Percept
    topology: Topology

    def only(self, rows: list[int]) -> Step:
        tensors = picked(self.state, rows), picked(self.percept, rows), picked(self.topology, rows)
        return Step([self.numbers[row] for row in rows], *tensors)

    def logits(self, network: Network) -> Logits:
        return network.policy(self.percept, self.topology, self.state.text, self.state.mask)

    def among_candidates(self, choices: Sequence[int]) -> list[int]:
        """Each row's choice as `Logits.local` numbers it, or `NO_LABEL` for a node that is no candidate."""
        rows = self.topology.candidates.where(self.percept.panorama.candidates.mask, -1).tolist()
        return [
            STOP if choice == STOP else 1 + nodes.index(choice - 1) if choice - 1 in nodes else NO_LABEL
            for choice, nodes in zip(choices, rows, strict=True)
        ]


class Steps(Protocol):
    """`roll`, given all but its `ids`."""

    def __call__(self, ids: Tensor | None = None) -> Iterator[Step]: ...


def token_batch(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """[B, L], padded with zeros."""
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(device)


def roll(
    network: Network, rollouts: Sequence[Rollout], feature_dropout: float = 0.0, ids: Tensor | None = None
) -> Iterator[Step]:
    """Until all have ended. After each step the caller has each of its rollouts `take` a choice.

    Args:
        ids: [B, L] to read in place of the instructions' own tokens.
    """
    device, numbers = next(network.parameters()).device, list(range(len(rollouts)))
    pieces = [each.pieces for each in rollouts]
    ids = token_batch([each.ids for each in pieces], device) if ids is None else ids
    mask = token_batch([[True] * len(each.ids) for each in pieces], device)
    state = network.language.begin(ids, mask, token_batch([each.opens for each in pieces], device))
    sightings: list[Tensor] = []
    while numbers:
        situations = [rollouts[number].look() for number in numbers]
        in_mirror = torch.tensor([rollouts[number].is_mirrored for number in numbers], device=device)
        if percepts := [each.percepts for each in situations if each.percepts]:
            views, move = (mirrored(moved(collate(each), device), in_mirror) for each in zip(*percepts, strict=True))
            state = network.language(state, _dropped(views, feature_dropout), move)
        panorama = mirrored(moved(collate([each.panorama for each in situations]), device), in_mirror)
        percept = network.policy.perceive(_thinned(panorama, feature_dropout))
        sightings.append(percept.sightings)
        topology = moved(collate([each.layout for each in situations]), device).filled(sightings)
        yield Step(numbers, state, percept, mirrored(topology, in_mirror))
        rows = [row for row, number in enumerate(numbers) if not rollouts[number].ended]
        if len(rows) < len(numbers):
            numbers, state = [numbers[row] for row in rows], picked(state, rows)
            sightings = [each[rows] for each in sightings]


def _thinned(panorama: Panorama, share: float) -> Panorama:
    candidates, views, objects = (_dropped(each, share) for each in panorama[:3])
    return panorama._replace(candidates=candidates, views=views, objects=objects)


def _dropped(tokens: Tokens, share: float) -> Tokens:
    return tokens._replace(features=dropout(tokens.features, share))
