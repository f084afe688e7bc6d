"""Collecting episodes into the page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from sim_bridge.mesh.planner import distances_along
from vln_ros.core.files import replacing
from vln_ros.core.palette import EMPTY_RGB, colour_uncertainty
from vln_ros.core.plans.description import describe
from vln_ros.core.record import EpisodeRecord
from vln_ros.core.types import Outcome, Pictures
from vln_ros.report import wording
from vln_ros.report.background import Background
from vln_ros.report.pictures import data_uri, jpeg_uri
from vln_ros.report.plan import Plan

_VIEW_PIXELS, _UNCERTAINTY_PIXELS = 3 * 224 * 224, 36_000
_PATH_STRIDE = 3


@dataclass(frozen=True)
class Section:
    """An episode's row in the table, and its part of the page. It is rendered at once, so that no pictures are kept."""

    number: int
    episode_id: str
    instruction: str
    outcome: Outcome
    confidence: float
    steps: int
    length_m: float
    verdict: str
    html: str = ""


class Report:
    def __init__(self, background: Background) -> None:
        self._background = data_uri(background.rgb, background.rgb.size, quality=85)
        self._templates = Environment(
            loader=PackageLoader("vln_ros.report"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals.update(
            plan=Plan(background), wording=wording, compressed=_compressed, jpeg_uri=jpeg_uri
        )

    def section(self, number: int, record: EpisodeRecord, verdict: str = "") -> Section:
        """`verdict` is what a judge who knows the goal says of the episode, where there is one."""
        length_m = float(distances_along(record.path)[-1])
        summary = Section(
            number,
            record.episode_id,
            record.instruction,
            record.stop.outcome,
            float(record.stop.confidence),
            len(record.steps),
            length_m,
            verdict,
        )
        html = self._templates.get_template("episode.html").render(
            summary=summary,
            stop=record.stop,
            steps=record.steps,
            plan_lines=describe(record.plan) if record.plan else [],
            path=[*record.path[::_PATH_STRIDE], record.path[-1]],
            reached=[*(step.pose.xy for step in record.steps[1:]), record.path[-1]],
        )
        return replace(summary, html=html)

    def write(self, path: Path, sections: Sequence[Section], totals: str = "") -> None:
        """Replace the file with some episodes, under a line of the judge's totals."""
        page = self._templates.get_template("page.html").stream(
            episodes=sections,
            totals=totals,
            background=self._background,
            scale=colour_uncertainty(np.linspace(0, 1, 9)[None])[0].tolist(),
            empty=EMPTY_RGB,
        )
        with replacing(path) as partial:
            page.dump(str(partial), encoding="utf-8", errors="replace")


def _compressed(pictures: Pictures) -> dict[str, str]:
    """Data URIs by caption."""
    kinds = {"geometric": pictures.geometric, "semantic": pictures.semantic, "appearance": pictures.appearance}
    return {"view": data_uri(pictures.rgb, _VIEW_PIXELS, quality=70)} | {
        f"{kind} uncertainty": data_uri(colour_uncertainty(values), _UNCERTAINTY_PIXELS, quality=60)
        for kind, values in kinds.items()
    }
