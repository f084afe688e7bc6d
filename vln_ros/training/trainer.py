"""One training run in one folder, by one process or by all that torchrun started."""

import math
from collections import defaultdict
from contextlib import nullcontext
from copy import deepcopy
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object

from sim_bridge.benchmarks.datasets.episodes import Prediction
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.evaluation import write_results
from sim_bridge.benchmarks.scoring.scores import Scores
from vln_ros.core.device import resolve_device
from vln_ros.core.errors import VlnError
from vln_ros.learned.checkpoint import Checkpoint, Network
from vln_ros.training.corpus import Corpus
from vln_ros.training.log import Log
from vln_ros.training.losses import total
from vln_ros.training.model import TrainingModel, starting_checkpoint
from vln_ros.training.recipe import Recipe
from vln_ros.training.rollouts.validation import predict
from vln_ros.training.schedule import Schedule
from vln_ros.training.snapshot import read_progress, restore, write_snapshot

_FIRST_BETA = 0.9


def accelerator_for(recipe: Recipe) -> Accelerator:
    """Each task leaves some weights unused."""
    handlers = [DistributedDataParallelKwargs(find_unused_parameters=True)]
    return Accelerator(cpu=resolve_device(recipe.device) == "cpu", mixed_precision="no", kwargs_handlers=handlers)


class Trainer:
    """Every process holds the same weights. Only the first writes, into a folder that all can read."""

    def __init__(self, recipe: Recipe, out: Path, accelerator: Accelerator) -> None:
        self._out, self._accelerator = out, accelerator
        self._snapshot, self._best, self._pretrained = (
            out / f"{name}.safetensors" for name in ("snapshot", "best", "pretrained")
        )
        for name, phase in (("pretraining", recipe.pretraining), ("finetuning", recipe.finetuning)):
            if phase.steps and phase.batch < accelerator.num_processes:
                raise VlnError(f"{name}.batch={phase.batch} leaves some of {accelerator.num_processes} processes idle")
        self._progress = read_progress(self._snapshot, recipe)
        self._recipe = recipe = self._progress.meant(recipe)
        start = starting_checkpoint(recipe)
        if self._best.exists() and not self._snapshot.exists():
            raise VlnError(f"{self._best}: exists with no snapshot to resume from; choose another folder")
        self._corpus = Corpus(recipe, start.config if start else recipe.network, out)
        self._schedule = Schedule(recipe, self._corpus, accelerator.process_index, accelerator.num_processes)
        self._model = model = TrainingModel(recipe, self._corpus)
        resumes = self._snapshot.exists()
        if not resumes:
            model.take_up(start)
        self._parallel = accelerator.prepare_model(model)
        groups = [{"params": [p for p in model.parameters() if (p.ndim > 1) is big]} for big in (True, False)]
        fused = accelerator.device.type == "cuda" or torch.__version__ >= "2.4"
        self._optimiser = torch.optim.AdamW(groups, weight_decay=0.0, fused=fused)
        if resumes:
            restore(self._snapshot, model, self._optimiser)
        accelerator.wait_for_everyone()  # So that none takes the first one's files for those of an earlier run.

    def run(self) -> Scores:
        """Train to the end, and score the best checkpoint on all of val_unseen."""
        self._out.mkdir(parents=True, exist_ok=True)
        self._save()
        done, writes = self._progress.step, self._accelerator.is_main_process
        with Log(self._out / "logs", done, self._recipe.steps) if writes else nullcontext() as log:
            while self._progress.step < self._recipe.steps:
                figures = self._advance()
                if log:
                    log.add(self._progress.step, figures)
        return self._finish()

    def _advance(self) -> dict[str, float]:
        """One step, with whatever falls due after it."""
        recipe, progress = self._recipe, self._progress
        (phase, done), figures = self._schedule.phase(progress.step), self._step(progress.step)
        progress.step, validates = progress.step + 1, (done + 1) % phase.validate_every == 0 or done + 1 == phase.steps
        if validates:
            figures |= {f"val_unseen/{name}": value for name, value in self._validate().items()}
        if progress.step == recipe.pretraining.steps and self._accelerator.is_main_process:
            Checkpoint.of(self._model.network, self._corpus.trained).write(self._pretrained)
        if validates or progress.step % recipe.save_every == 0:
            self._save()
        return figures

    def _step(self, step: int) -> dict[str, float]:
        """Returns what there is to log. The losses are this process's estimate, for one episode."""
        (phase, done), accelerator = self._schedule.phase(step), self._accelerator
        if done == 0:
            self._optimiser.state.clear()
        for group in self._optimiser.param_groups:
            group.update(lr=phase.rate_at(done), betas=(_FIRST_BETA, phase.beta2))
        self._optimiser.param_groups[0]["weight_decay"] = phase.weight_decay
        torch.manual_seed(self._schedule.dropout_seed(step))
        self._parallel.train()
        # The processes' gradients are averaged, and the losses are sums.
        scale, chunks = accelerator.num_processes / phase.batch, list(self._schedule.chunks(step))
        figures: dict[str, float] = defaultdict(float)
        for number, (task, teachers) in enumerate(chunks, 1):
            with nullcontext() if number == len(chunks) else accelerator.no_sync(self._parallel):
                with self._autocast():
                    losses = self._parallel(task, teachers)
                accelerator.backward(scale * total(losses.values()))
            for name, loss in losses.items():
                figures[f"loss/{name}"] += scale * loss.item()
        norm = float(torch.nn.utils.clip_grad_norm_(self._model.parameters(), phase.clip))
        if not math.isfinite(norm):
            raise VlnError(f"the gradient of step {step + 1} is not finite; the last snapshot is kept. Lower the rate")
        self._optimiser.step()
        self._optimiser.zero_grad()
        return figures | {"optimiser/rate": phase.rate_at(done), "optimiser/gradient_norm": norm}

    def _validate(self) -> dict[str, float]:
        """Keeps the network if it is the best so far."""
        split, progress, network = self._corpus.val_unseen, self._progress, self._blended()
        split = split.thinned(self._recipe.data.val_episodes or len(split.episodes))
        means = Scores.of(split, self._predict(network, split)).means()
        if (score := means[self._recipe.best_by]) > progress.best_score:
            progress.best_step, progress.best_score = progress.step, score
            if self._accelerator.is_main_process:
                Checkpoint.of(network, self._corpus.trained).write(self._best)
        return means

    def _blended(self) -> Network:
        """Part of the way back to the pretrained weights, as in "Robust Fine-Tuning of Zero-Shot Models"."""
        share = self._recipe.finetuning.blend
        if not share or self._progress.step <= self._recipe.pretraining.steps:
            return self._model.network
        network, earlier = deepcopy(self._model.network), Checkpoint.read(self._pretrained).weights
        for key, weight in network.state_dict().items():
            weight.lerp_(earlier[key].to(weight), share)
        return network

    def _finish(self) -> Scores:
        self._accelerator.wait_for_everyone()
        self._model.network.load_state_dict(Checkpoint.read(self._best).weights)
        split = self._corpus.val_unseen
        predictions = self._predict(self._model.network, split)
        if self._accelerator.is_main_process:
            print(f"{self._best}: is from step {self._progress.best_step}. On val_unseen:")
            print(write_results(self._out, split, predictions))
        return Scores.of(split, predictions)

    def _predict(self, network: Network, split: Split) -> list[Prediction]:
        """In float32, as the stages run. Instructions of like length go together, which saves padding."""
        accelerator, size = self._accelerator, self._recipe.chunk
        by_length = sorted(split.episodes, key=lambda episode: episode.characters)
        mine = by_length[accelerator.process_index :: accelerator.num_processes]
        network.eval()
        made = [each for n in range(0, len(mine), size) for each in predict(network, self._corpus, mine[n : n + size])]
        by_id = {each.id: each for each in gather_object(made)}
        return [by_id[episode.id] for episode in split.episodes]

    def _autocast(self) -> torch.autocast:
        kind, precision = self._accelerator.device.type, self._recipe.precision
        native = kind == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast(kind, torch.bfloat16, enabled=precision == "bfloat16" or (precision == "auto" and native))

    def _save(self) -> None:
        if self._accelerator.is_main_process:
            write_snapshot(self._snapshot, self._recipe, self._progress, self._model, self._optimiser)
