"""What each step trains on. It follows from the seed and the step's number alone, so any run can be resumed."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.training.corpus import Corpus
from vln_ros.training.recipe import Phase, Recipe
from vln_ros.training.rollouts.teacher import Teacher

_TASK, _ORDER, _EPISODE, _DROPOUT = range(4)  # Separate streams of random numbers.
_POOLED_BATCHES = 8
_MASKING = "mlm", "mrc"  # These tasks predict what was really there, so their episodes are not varied.


class Schedule:
    """Steps count from 0, through pretraining and then fine-tuning."""

    def __init__(self, recipe: Recipe, corpus: Corpus, rank: int = 0, processes: int = 1) -> None:
        self._recipe, self._corpus, self._rank, self._processes = recipe, corpus, rank, processes
        self._episodes = {pretrains: corpus.episodes(augmented=pretrains) for pretrains in (False, True)}
        self._order = lru_cache(2)(self._shuffled)

    def phase(self, step: int) -> tuple[Phase, int]:
        """And how many of its steps came before this one."""
        before = self._recipe.pretraining.steps
        return (self._recipe.pretraining, step) if step < before else (self._recipe.finetuning, step - before)

    def tasks(self, step: int) -> list[str]:
        """Each gets a batch of its own."""
        if step >= self._recipe.pretraining.steps:
            phase = self._recipe.finetuning
            return ["teacher", phase.method] if phase.teacher_weight else [phase.method]
        names, shares = zip(*self._recipe.pretraining.shares.items(), strict=True)
        return [str(self._random(_TASK, step).choice(names, p=np.divide(shares, sum(shares))))]

    def dropout_seed(self, step: int) -> int:
        return int(self._random(_DROPOUT, step, self._rank).integers(2**63))

    def chunks(self, step: int) -> Iterator[tuple[str, list[Teacher]]]:
        """This process's share of the step's batches, in pieces that fit in memory."""
        (phase, done), tasks, size = self.phase(step), self.tasks(step), self._recipe.chunk
        for number, task in enumerate(tasks):
            first = (done * len(tasks) + number) * phase.batch
            draws = range(first, first + phase.batch)[self._rank :: self._processes]
            for start in range(0, len(draws), size):
                teachers = [self._teacher(phase is self._recipe.pretraining, n) for n in draws[start : start + size]]
                for teacher in () if task in _MASKING else teachers:
                    teacher.rollout.vary(phase, teacher.random)
                yield task, teachers

    def _teacher(self, pretrains: bool, draw: int) -> Teacher:
        episodes = self._episodes[pretrains]
        epoch, place = divmod(draw, self._epoch(pretrains))
        episode = episodes[self._order(pretrains, epoch)[place]]
        return Teacher.of(self._corpus, episode, self._random(_EPISODE, pretrains, draw))

    def _shuffled(self, pretrains: bool, epoch: int) -> Array:
        """Whole batches, each of instructions of like length, which halves the padding."""
        episodes, random = self._episodes[pretrains], self._random(_ORDER, pretrains, epoch)
        size, order = self._batch(pretrains), random.permutation(len(episodes))[: self._epoch(pretrains)]
        pools = np.arange(len(order)) // (_POOLED_BATCHES * size)
        lengths = np.array([episodes[number].characters for number in order])
        order = order[np.lexsort((lengths, pools))]
        return random.permutation(order.reshape(-1, size)).ravel()

    def _batch(self, pretrains: bool) -> int:
        phase = self._recipe.pretraining if pretrains else self._recipe.finetuning
        return min(phase.batch, len(self._episodes[pretrains]))

    def _epoch(self, pretrains: bool) -> int:
        return len(self._episodes[pretrains]) // self._batch(pretrains) * self._batch(pretrains)

    def _random(self, *keys: int) -> np.random.Generator:
        return np.random.default_rng([self._recipe.seed, *map(int, keys)])
