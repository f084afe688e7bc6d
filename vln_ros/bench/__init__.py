"""All measurement: the parts of `vln bench`, and its `experiments`.

A part is a module in `speed` with `measure(bench: Bench) -> Iterator[Figure]`, and a line in `PARTS`.
"""

from dataclasses import dataclass

PARTS = {
    "rasteriser": "the fast back end against the PyTorch reference: speed, values and gradients",
    "uncertainty": "mapping, the three uncertainties and rendering, with no model",
    "keyframe": "a whole keyframe, stage by stage, beside one bare pass of the image model",
    "tsdf": "a keyframe's geometry beside Open3D's TSDF fusion, if that is installed",
    "walk": "time and memory over a walk ten times as long",
    "waypoint": "mapping and uncertainty for the paper's 36 views of one place, and what they ask of a GPU",
    "episode": "each stage's share of an episode in the generated house",
    "query": "queries on a map, and on one ten times as large",
    "simulator": "the Matterport3D simulator: a 36-view panorama, and steps without rendering",
    "network": "a step of the full-size learned policy, with the papers' additions, with each baseline, and without",
}


class Unavailable(Exception):  # noqa: N818 - not an error: the run goes on
    """Raised by a part that needs something optional. The message says what."""


@dataclass(frozen=True)
class Figure:
    """One measurement, with its target if it has one."""

    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool | None:
        if self.at_least is not None:
            return bool(self.value >= self.at_least)
        return None if self.at_most is None else bool(self.value <= self.at_most)
