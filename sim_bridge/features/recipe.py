"""The settings that a folder of features was made with, as its `recipe.json` holds them."""

import json
from pathlib import Path
from typing import Any

from sim_bridge.matterport.records import reading
from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError

RECIPE_FILE = "recipe.json"


def read_recipe(folder: Path) -> dict[str, Any]:
    """With the default for each setting that came later than the folder."""
    path = folder / RECIPE_FILE
    with reading(path):
        recipe = json.loads(path.read_bytes())
    if not isinstance(recipe, dict):
        raise VlnError(f"{path}: expected a JSON object")
    return Settings().flat() | recipe


def made_with(features: Path) -> dict[str, Any]:
    """The flat settings under which a robot or `vln eval --scans` sees what a file of view features holds.

    They are empty unless `vln features` made the file, with maps: only then does it record its settings.
    """
    if not features.with_name(RECIPE_FILE).exists():
        return {}
    recipe = read_recipe(features.parent)
    if not isinstance(files := recipe.get("files"), dict) or not {features.stem, "value_maps"} <= files.keys():
        return {}
    try:
        settings = Settings().changed({key: recipe[key] for key in Settings().flat()})
    except VlnError as error:
        raise VlnError(f"{features.with_name(RECIPE_FILE)}: {error}") from None
    values = {key: value for key, value in settings.flat().items() if not key.startswith(("sim.", "learned."))}
    del values["perception.waypoint_reach_m"]  # No feature depends on it.
    values["perception.panorama_width_px"] = settings.benchmark.panorama_width_px
    if settings.benchmark.survey_features:
        values["sim.camera_fov_deg"] = settings.benchmark.view_fov_deg
    if settings.models.segmenter in ("auto", "geometric"):  # These two settings are SAM's.
        del values["models.prompts_per_side"], values["models.sam2_size_px"]
    if settings.models.segmenter == "auto":  # The device chose, and its choice is not recorded.
        del values["models.segmenter"]
    return values
