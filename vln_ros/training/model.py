"""The network with its training heads, as one module whose forward pass is a whole batch of rollouts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from vln_ros.core.errors import VlnError
from vln_ros.learned.checkpoint import Checkpoint, Network
from vln_ros.learned.loading import read_checkpoint
from vln_ros.learned.settings import LearnedSettings
from vln_ros.training.alignment import ClauseLosses
from vln_ros.training.corpus import Corpus
from vln_ros.training.finetuning import Finetuner
from vln_ros.training.heads import Heads
from vln_ros.training.losses import Losses
from vln_ros.training.pretrained import project_views, start_from
from vln_ros.training.pretraining import Pretrainer
from vln_ros.training.recipe import Recipe
from vln_ros.training.rollouts.batch import Step, roll
from vln_ros.training.rollouts.teacher import Teacher


class TrainingModel(nn.Module):
    def __init__(self, recipe: Recipe, corpus: Corpus) -> None:
        super().__init__()
        torch.manual_seed(recipe.seed)
        tasks = {name for name, share in recipe.pretraining.shares.items() if share and recipe.pretraining.steps}
        classes = (corpus.view_classes, corpus.object_classes) if "mrc" in tasks else (0, 0)
        self.network, self.heads = Network(corpus.config), Heads(corpus.config, "mlm" in tasks, *classes)
        self._recipe, self._corpus = recipe, corpus
        self._pretrainer = Pretrainer(self.network, self.heads, corpus, recipe.pretraining)
        self._finetuner = Finetuner(self.network, self.heads, recipe.finetuning)

    def take_up(self, checkpoint: Checkpoint | None) -> None:
        """Start from the recipe's checkpoint or its text model, if it has either."""
        if checkpoint:
            self.network.load_state_dict(checkpoint.weights)
            return
        if self._recipe.text_model:
            start_from(self._recipe.text_model, self.network, self.heads)
        if self._recipe.principal_views:
            project_views(torch.from_numpy(self._corpus.sample_views()), self.network)

    def forward(self, task: str, teachers: Sequence[Teacher]) -> Losses:
        recipe, rollouts = self._recipe, [each.rollout for each in teachers]
        pretrains = task in recipe.pretraining.shares
        dropout = (recipe.pretraining if pretrains else recipe.finetuning).feature_dropout
        clauses = ClauseLosses(self.network, self.heads.experts, recipe.clauses, teachers)

        def steps(ids: Tensor | None = None) -> Iterator[Step]:
            return clauses.watch(roll(self.network, rollouts, dropout, ids))

        return (self._pretrainer if pretrains else self._finetuner).losses(task, teachers, steps) | clauses.losses


def starting_checkpoint(recipe: Recipe) -> Checkpoint | None:
    """With the recipe's additions and dropout. `network` also says what DUET's files do not record."""
    if not recipe.checkpoint:
        return None
    wanted = recipe.network
    settings = LearnedSettings(heads=wanted.heads, fusion=wanted.fusion, assumed_encoder=wanted.encoder)
    found = read_checkpoint(Path(recipe.checkpoint).expanduser(), settings).switched(wanted.switches, wanted.plugins)
    if "backbone" in wanted.given() and wanted.backbone != found.config.backbone:
        raise VlnError(f"{recipe.checkpoint}: has the backbone {found.config.backbone}, and not {wanted.backbone}")
    return Checkpoint(found.config.model_copy(update={"dropout": wanted.dropout}), found.weights)
