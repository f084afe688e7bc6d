"""From settings to the three stages. Each is handed its own sections, and its libraries load only when it does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vln_ros.core.device import resolve_device
from vln_ros.core.stages import Language, Policy
from vln_ros.settings import AgentSettings

if TYPE_CHECKING:
    from vln_ros.learned.checkpoint import Checkpoint
    from vln_ros.learned.language import TokenIds
    from vln_ros.perception.stage import Perception


def load_perception(settings: AgentSettings) -> Perception:
    from vln_ros.perception.semantic_map import SemanticMap
    from vln_ros.perception.stage import Perception

    return Perception(settings, SemanticMap.from_settings(settings))


def load_language(settings: AgentSettings, token_ids: TokenIds | None = None) -> Language:
    """The learned stage if there is a checkpoint, and otherwise the grounded one. Only the first reads `token_ids`."""
    if settings.checkpoint:
        from vln_ros.language.reader import Reader
        from vln_ros.learned.language import LearnedLanguage

        device = resolve_device(settings.device)
        return LearnedLanguage(_checkpoint(settings), settings.learned, device, token_ids, Reader(settings.language))
    from vln_ros.language.stage import GroundedLanguage
    from vln_ros.models.loading import load_text_encoder
    from vln_ros.models.matching import Matcher

    return GroundedLanguage(settings.language, Matcher(load_text_encoder(settings.models, settings.device)))


def load_policy(settings: AgentSettings) -> Policy:
    """The learned stage if there is a checkpoint, and otherwise the grounded one, which needs no torch."""
    if settings.checkpoint:
        from vln_ros.learned.policy import LearnedPolicy

        return LearnedPolicy(_checkpoint(settings), settings.learned, settings.policy, resolve_device(settings.device))
    from vln_ros.policy.executive import GroundedPolicy

    return GroundedPolicy(settings.policy, settings.perception.stop_distance_m)


def _checkpoint(settings: AgentSettings) -> Checkpoint:
    from vln_ros.learned.loading import open_checkpoint

    return open_checkpoint(settings.checkpoint, settings.learned, settings.models.encoder)
