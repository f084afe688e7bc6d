"""The language stage's network: DUET's text encoder, and S-EGIU if it is switched on."""

import torch
from torch import Tensor, nn

from vln_ros.learned.networks.batches import LOCATION_COLUMNS, Move, Tokens
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.networks.encoders import TextEncoder
from vln_ros.learned.networks.instruction_state import InstructionUpdater, State

_SEMANTIC = 1


class LanguageNetwork(nn.Module):
    """Call `begin` once, and the network at each step."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self._switches = switches = config.switches
        self.text = TextEncoder(config)
        self.updater: InstructionUpdater | None = None
        if switches.updates_instruction:
            self.updater = InstructionUpdater(
                config.width,
                config.view_width + LOCATION_COLUMNS,
                config.heads,
                cgip=switches.cgip,
                fgip=switches.fgip,
                progress_prior=switches.progress_prior,
                tracking=switches.tracking,
                dropout=config.dropout,
            )

    def begin(self, ids: Tensor, mask: Tensor, rule_starts: Tensor) -> State:
        """All [B, L]. Without S-EGIU the instruction is one clause."""
        tokens = self.text(ids, mask)
        if self.updater:
            return self.updater.begin(tokens, mask, rule_starts)
        return State.of(tokens, mask, torch.zeros_like(mask).float())

    def forward(self, state: State, views: Tokens, move: Move) -> State:
        if not self.updater:
            return state
        uncertainty = views.uncertainty[..., _SEMANTIC] if self._switches.view_doubt else None
        return self.updater(state, torch.cat([views.features, views.locations], dim=-1), views.mask, uncertainty, move)
