"""Settings of the learned stages, which run when `checkpoint` is set."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pydantic import Field

from vln_ros.core.settings import Section

Fusion = Literal["dynamic", "avg", "global", "local"]


class Switches(Section):
    """The additions to DUET."""

    cgip: bool = Field(default=True, description="S-EGIU picks an active clause. Off, the whole instruction is active.")
    fgip: bool = Field(default=True, description="S-EGIU refines the active tokens by what is in view.")
    progress_prior: bool = Field(default=True, description="CGIP favours the last active clause and the next one.")
    tracking: bool = Field(
        default=True, description="In place of that prior, CGIP learns when a clause is done, from the agent's moves."
    )
    view_doubt: bool = Field(default=True, description="CGIP gives less say to views of high semantic uncertainty.")
    object_matching: bool = Field(default=True, description="Objects are also compared with the words directly.")
    value_map: bool = Field(default=True, description="The value-map branch scores the candidates too.")
    gaussians: bool = Field(default=True, description="That branch reads the Gaussians' own 17 numbers.")
    geometric: bool = Field(default=True, description="The networks read geometric uncertainty.")
    semantic: bool = Field(default=True, description="The networks read semantic uncertainty.")
    appearance: bool = Field(default=True, description="The networks read appearance uncertainty.")
    uncertainty_panorama: bool = Field(
        default=True, description="Each view's token gains the uncertainty that the map renders in its direction."
    )
    sampled_uncertainty: bool = Field(
        default=True, description="Each view's token gains the mean uncertainty of the value map's Gaussians in it."
    )

    @classmethod
    def only(cls, *names: str) -> Switches:
        """These on, and all others off."""
        return cls(**dict.fromkeys(cls.model_fields, False) | dict.fromkeys(names, True))

    @property
    def updates_instruction(self) -> bool:
        return self.cgip or self.fgip

    @property
    def needs_map(self) -> bool:
        """Whether some weights were trained on the value map. CGIP only reads it if there is one."""
        return self.value_map or self.sampled_uncertainty

    @property
    def reads_map(self) -> bool:
        return self.needs_map or (self.cgip and self.view_doubt)

    @property
    def builds_map(self) -> bool:
        """Whether some input comes from a map: its value map, or its panorama."""
        return self.reads_map or self.uncertainty_panorama


class Recipe(NamedTuple):
    """What a benchmark's models are run with. Objects' boxes are measured as shares of `frame_px`, high by wide."""

    decisions: int
    tokens: int
    frame_px: tuple[int, int]


_RECIPES = {
    "r2r": Recipe(15, 200, (480, 640)),
    "reverie": Recipe(15, 200, (480, 640)),
    "rxr": Recipe(20, 512, (480, 640)),
    "soon": Recipe(20, 100, (600, 600)),
}


class LearnedSettings(Section):
    task: Literal["r2r", "reverie", "rxr", "soon"] = Field(
        default="r2r", description="Whose limits and box sizes to use. `vln eval` sets it to the benchmark."
    )
    max_decisions: int = Field(default=0, ge=0, le=1000, description="Decisions in one episode; 0 for the task's.")
    max_tokens: int = Field(default=0, ge=0, description="An instruction is cut to this many tokens; 0 for the task's.")
    heads: int = Field(
        default=0, ge=0, description="Attention heads, which DUET's files do not record; 0 for 12 at its full width."
    )
    fusion: Fusion = Field(default="dynamic", description="How one of DUET's files was trained to join its branches.")
    tokenizer: str = Field(
        default="", description="A tokenizer's name on Hugging Face, or its folder; empty for the checkpoint's."
    )
    assumed_encoder: str = Field(
        default="google/vit-base-patch16-224",
        description="The image encoder of any checkpoint or feature file that names none, as DUET's do not.",
    )
    attach: bool = Field(default=False, description="Add, untrained, whatever of `learned.use` the checkpoint lacks.")
    use: Switches = Switches()
    uncertainty_scale: float = Field(default=1.0, ge=0, description="Multiplies the uncertainty that networks read.")

    @property
    def recipe(self) -> Recipe:
        usual = _RECIPES[self.task]
        return Recipe(self.max_decisions or usual.decisions, self.max_tokens or usual.tokens, usual.frame_px)
