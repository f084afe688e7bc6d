"""All the agent's settings, and the profiles that preset them."""

from typing import Any

from pydantic import Field

from vln_ros.core.errors import VlnError
from vln_ros.core.settings import Section
from vln_ros.language.settings import LanguageSettings
from vln_ros.learned.settings import LearnedSettings
from vln_ros.perception.settings import MappingSettings
from vln_ros.policy.settings import PolicySettings

_PROFILES: dict[str, dict[str, Any]] = {
    "auto": {},
    "cpu": {"device": "cpu", "models.segmenter": "geometric"},
    "jetson": {
        "models.segmenter": "mobile_sam",
        "models.prompts_per_side": 8,
        "models.text_device": "cpu",
        "language.keep_needs_models": False,
    },
    "desktop": {"models.segmenter": "sam2"},
    "paper": {
        "models.segmenter": "sam2",
        "models.encoder": "open_clip:ViT-B-16-quickgelu:openai",
        "map.fuse": False,
        "map.planar_depth": False,
        "map.iterations": 3,
        "map.estimate_exposure": False,
        "map.polish_keyframes": 0,
        "map.position_prior_m": 0.0025,
        "map.code_prior": 0.0025,
        "map.min_scale_m": 0.015,
        "map.min_opacity": 0.005,
        "map.estimate_noise": False,
        "map.view_uncertainty": False,
        "perception.estimate_depth_noise": False,
        "perception.denoise_colour": False,
        "perception.min_novelty": 0.0,
        "language.progress_prior": False,
        "language.uncertainty_weight": 0.0,
        "language.close_ups": False,
        "learned.use.progress_prior": False,
        "learned.use.view_doubt": False,
        "benchmark.view_headings": 12,
        "benchmark.view_rows": "all",
        "benchmark.view_fov_deg": 60.0,
    },
}
PROFILE_NAMES = tuple(_PROFILES)


class AgentSettings(MappingSettings):
    checkpoint: str = Field(default="", description="Weights for the learned stages; empty for the grounded ones.")
    language: LanguageSettings = LanguageSettings()
    policy: PolicySettings = PolicySettings()
    learned: LearnedSettings = LearnedSettings()


def profile(name: str, settings: Section | None = None) -> dict[str, Any]:
    """What a profile changes in these settings, or else in the agent's, to pass to their `changed`."""
    if name not in _PROFILES:
        raise VlnError(f"unknown profile {name!r}; choose from {', '.join(PROFILE_NAMES)}")
    sections = (type(settings) if settings else AgentSettings).model_fields
    return {key: value for key, value in _PROFILES[name].items() if key.partition(".")[0] in sections}
