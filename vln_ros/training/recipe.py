"""All that a training run depends on, as `config/train/*.yaml` gives it."""

from __future__ import annotations

import re
from typing import Literal

from pydantic import Field, model_validator

from sim_bridge.benchmarks.datasets.episodes import Benchmark
from vln_ros.core.errors import VlnError
from vln_ros.core.settings import Section
from vln_ros.learned.networks.config import NetworkConfig
from vln_ros.learned.settings import LearnedSettings

_MAX_STEPS, _MAX_BATCH = 100_000_000, 65_536


class Data(Section):
    benchmark: Literal["r2r", "reverie", "rxr", "soon"] = Field(default="r2r", description="The files' format.")
    folder: str = Field(default=".", description="The other paths count from here.")
    connectivity: str = Field(default="connectivity", description="The navigation graphs.")
    train: str = Field(default="R2R_train.json", description="The instructions to learn from.")
    augmented: str = Field(default="", description="More of them, for pretraining. Commas part several files.")
    language: str = Field(default="", description="Only RxR's instructions in these, such as `en` or `hi,te`.")
    val_unseen: str = Field(
        default="R2R_val_unseen.json", description="The instructions that choose the best checkpoint."
    )
    val_episodes: int = Field(
        default=0, ge=0, description="Choose on this many of them, evenly spread; 0 for all. The last score is on all."
    )
    features: str = Field(
        default="features/views.hdf5", description="View features. Value maps are read from beside them."
    )
    object_features: str = Field(default="", description="Object features, for REVERIE and SOON.")
    bboxes: str = Field(default="", description="REVERIE's boxes.")


class Phase(Section):
    steps: int = Field(default=0, ge=0, le=_MAX_STEPS, description="Steps of the optimiser; 0 leaves the phase out.")
    batch: int = Field(default=8, ge=1, le=_MAX_BATCH, description="Episodes in a step, over all processes.")
    rate: float = Field(default=1e-5, gt=0, le=1, description="AdamW's learning rate.")
    warm_up: int = Field(default=0, ge=0, description="Steps over which the rate rises from zero.")
    decay: bool = Field(default=False, description="After them it falls to zero in a straight line.")
    beta2: float = Field(default=0.999, gt=0, lt=1, description="AdamW's second beta.")
    weight_decay: float = Field(default=0.01, ge=0, description="Of matrices, and not of biases or norms.")
    clip: float = Field(default=40.0, gt=0, description="The largest norm of the gradient.")
    feature_dropout: float = Field(default=0.0, ge=0, lt=1, description="Of the views' and objects' features.")
    word_dropout: float = Field(default=0.0, ge=0, lt=1, description="Of the instruction's tokens.")
    mirror: float = Field(
        default=0.0, ge=0, le=1, description='The share of episodes seen in a mirror, with "left" and "right" swapped.'
    )
    validate_every: int = Field(default=1000, ge=1, description="Steps between validations. The last step has one.")

    def rate_at(self, step: int) -> float:
        """Steps count from 0."""
        if step < self.warm_up:
            return self.rate * (step + 1) / self.warm_up
        return self.rate * ((self.steps - step) / (self.steps - self.warm_up) if self.decay else 1)


class Pretraining(Phase):
    sap: float = Field(default=1.0, ge=0, description="Relative share of steps that predict the teacher's actions.")
    mlm: float = Field(default=0.0, ge=0, description="Of those that predict masked words.")
    mrc: float = Field(default=0.0, ge=0, description="Of those that predict masked views' and objects' classes.")
    og: float = Field(default=0.0, ge=0, description="Of those that pick the target object.")
    object_weight: float = Field(default=0.0, ge=0, description="In SAP, of picking the target wherever it shows.")
    detours: float = Field(default=0.0, ge=0, le=1, description="In SAP, the chance that a move is a random one.")

    @property
    def shares(self) -> dict[str, float]:
        return {"sap": self.sap, "mlm": self.mlm, "mrc": self.mrc, "og": self.og}

    @model_validator(mode="after")
    def _has_a_task(self) -> Pretraining:
        if not any(self.shares.values()):
            raise ValueError("sap, mlm, mrc and og are all 0")
        return self


class Finetuning(Phase):
    method: Literal["dagger", "a2c"] = Field(
        default="dagger", description="Whether the policy's own rollout is taught by the expert or by rewards."
    )
    teacher_weight: float = Field(default=0.2, ge=0, description="Of a second rollout, which the teacher leads.")
    object_weight: float = Field(default=1.0, ge=0, description="Of picking the target object, beside the actions.")
    expert: Literal["shortest", "path"] = Field(
        default="shortest", description="The expert makes for the goal, or for the annotated path's next viewpoint."
    )
    blend: float = Field(
        default=0.0, ge=0, lt=1, description="The pretrained weights' share in the network that is validated and kept."
    )
    discount: float = Field(default=0.9, ge=0, le=1, description="A2C's discount.")
    entropy_weight: float = Field(default=0.01, ge=0, description="A2C's reward for an undecided policy.")


class Clauses(Section):
    boundary_weight: float = Field(
        default=1.0, ge=0, description="With `cgip`, of holding the boundaries to the rules'. The paper has 0."
    )
    alignment_weight: float = Field(
        default=1.0, ge=0, description="With `tracking`, of explaining each move by the active clause alone."
    )


class Recipe(Section):
    aim: str = Field(default="", description="The published scores, which are printed beside the run's own.")
    seed: int = Field(default=0, ge=0, lt=2**63, description="Of the weights, the order of episodes and the dropout.")
    text_model: str = Field(
        default="", description="Start from this BERT, XLM-R or LXMERT: its name on Hugging Face, or its folder."
    )
    checkpoint: str = Field(
        default="", description="Or start from this checkpoint, ours or DUET's. Its sizes replace those of `network`."
    )
    principal_views: bool = Field(
        default=False,
        description="Start the views' projection as their principal components, which helps where houses are few.",
    )
    max_decisions: int = Field(default=0, ge=0, le=1000, description="In one episode; 0 for the benchmark's.")
    max_tokens: int = Field(default=0, ge=0, description="An instruction is cut to this many; 0 for the benchmark's.")
    best_by: Literal["spl", "sr", "rgs", "rgspl"] = Field(
        default="spl", description="The score on val_unseen that chooses the best checkpoint."
    )
    device: Literal["auto", "cpu", "cuda"] = Field(default="auto", description="`auto`, `cpu` or `cuda`.")
    precision: Literal["auto", "bfloat16", "float32"] = Field(
        default="auto", description="`auto` is mixed precision in `bfloat16` on a GPU that has it."
    )
    chunk: int = Field(default=64, ge=1, description="A process works on this many episodes at once. It sets memory.")
    cached_steps: int = Field(
        default=10_000, ge=1, description="Steps whose inputs are kept for reuse. One takes 300 kB at full size."
    )
    save_every: int = Field(default=500, ge=1, description="Steps between snapshots to resume from.")
    data: Data = Data()
    network: NetworkConfig = NetworkConfig()
    pretraining: Pretraining = Pretraining()
    finetuning: Finetuning = Finetuning()
    clauses: Clauses = Clauses()

    @property
    def learned(self) -> LearnedSettings:
        """What the stages would run this network with."""
        return LearnedSettings(task=self.data.benchmark, max_decisions=self.max_decisions, max_tokens=self.max_tokens)

    @property
    def steps(self) -> int:
        return self.pretraining.steps + self.finetuning.steps

    def completed(self) -> Recipe:
        """With all three uncertainties on, if the network is to see their panorama and none of them is named."""
        switches, kinds = self.network.switches, {"geometric", "semantic", "appearance"}
        if not switches.uncertainty_panorama or kinds & switches.given():
            return self
        return self.changed({"network.switches": dict.fromkeys(kinds, True)})

    def check(self) -> None:
        """Refuse settings that do not fit together. A file may leave that to the flags, so this is no validator."""
        has_objects = Benchmark(self.data.benchmark).has_objects
        faults = {
            "pretraining.steps and finetuning.steps are both 0": not self.steps,
            "give text_model or checkpoint, and leave the other empty": self.text_model and self.checkpoint,
            f"{self.data.benchmark} needs data.object_features": has_objects and not self.data.object_features,
            "finetuning.blend needs pretraining.steps": self.finetuning.blend and not self.pretraining.steps,
            "mirror swaps only English words, so set data.language=en": (
                self.data.benchmark == "rxr"
                and (self.pretraining.mirror or self.finetuning.mirror)
                and not re.fullmatch(r"(en(-\w+)?[, ]*)+", self.data.language, re.IGNORECASE)
            ),
            "network.plugins.c2f_ground needs objects": self.network.plugins.c2f_ground and not has_objects,
            f"{self.data.benchmark} has no objects, so best_by cannot be {self.best_by}": (
                self.best_by.startswith("rgs") and not has_objects
            ),
            "reverie needs data.bboxes": self.data.benchmark == "reverie" and not self.data.bboxes,
            f"{self.data.benchmark} has no objects, so leave out data.object_features and pretraining.og": (
                not has_objects and (self.data.object_features or self.pretraining.og)
            ),
        }
        for fault, holds in faults.items():
            if holds:
                raise VlnError(fault)
