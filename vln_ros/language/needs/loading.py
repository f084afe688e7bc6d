"""The models for needs load when first asked. The robot works without them, so their absence is found fast."""

from __future__ import annotations

import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from vln_ros.core.errors import VlnError, first_line
from vln_ros.core.memory import release_freed_memory
from vln_ros.language.settings import LanguageSettings

if TYPE_CHECKING:
    from vln_ros.language.needs.inference import NeedModels

_HUB_TIMEOUT_S = 5.0
_in_use = threading.Lock()


def infer_amenity(settings: LanguageSettings, need: str, is_wish: bool) -> str | None:
    """The amenity that clearly meets a need, if any. Raises `VlnError` if the models cannot be had. Thread-safe."""
    if not settings.needs_model:
        raise VlnError("language.needs_model is empty")
    with _in_use:
        amenity = _models(settings.needs_model, settings.needs_encoder).infer(need, is_wish)
        if not settings.keep_needs_models:
            _models.cache_clear()
            release_freed_memory()
    return amenity


@cache
def _models(language_model: str, encoder: str) -> NeedModels:
    for name in (language_model, encoder):
        if not _is_local(name) and (cause := _why_no_download(name)):
            raise VlnError(f"the model {name} is not on this machine, and cannot be downloaded ({cause})")
    from vln_ros.language.needs.inference import NeedModels

    return NeedModels(language_model, encoder)


def _is_local(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return True
    try:
        return isinstance(try_to_load_from_cache(name, "model.safetensors"), str)
    except ValueError:  # It is no name on the hub.
        return False


@cache
def _why_no_download(name: str) -> str:
    """One short request, and only once. With no network, transformers would try each file again and again."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=_HUB_TIMEOUT_S)
    except Exception as error:  # Each version of the hub has another HTTP library's kinds.
        return first_line(error).partition(". ")[0]
    return ""
