"""DUET's four pretraining tasks, on paths that the teacher leads."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, kl_div

from vln_ros.core.errors import VlnError
from vln_ros.learned.checkpoint import Network
from vln_ros.learned.networks.batches import Tokens, collate, moved
from vln_ros.training.corpus import Corpus
from vln_ros.training.heads import Heads
from vln_ros.training.losses import Losses, label_loss, object_loss, total
from vln_ros.training.recipe import Pretraining
from vln_ros.training.rollouts.batch import Step, Steps, token_batch
from vln_ros.training.rollouts.episode import STOP
from vln_ros.training.rollouts.teacher import Teacher

_MASKED_SHARE = 0.15
_HIDDEN, _SWAPPED = 0.8, 0.1  # Of the masked words. The rest are left as they are.


class Pretrainer:
    def __init__(self, network: Network, heads: Heads, corpus: Corpus, phase: Pretraining) -> None:
        self._network, self._heads, self._corpus, self._phase = network, heads, corpus, phase

    def losses(self, task: str, teachers: Sequence[Teacher], steps: Steps) -> Losses:
        tasks = {"sap": self._actions, "mlm": self._words, "mrc": self._classes, "og": self._objects}
        return {task: total(tasks[task](teachers, steps))}

    def _actions(self, teachers: Sequence[Teacher], steps: Steps) -> Iterator[Tensor]:
        """SAP (Gaussian map paper, Eq. 17) at every step: the global, local and fused logits each have to be right."""
        for step in steps():
            going, logits = [teachers[number] for number in step.numbers], step.logits(self._network)
            labels = [each.choice(along_path=True) for each in going]
            yield (
                label_loss(logits.actions, labels)
                + label_loss(logits.graph, labels)
                + label_loss(logits.local, step.among_candidates(labels))
            )
            if self._phase.object_weight:
                yield self._phase.object_weight * object_loss(logits, going)
            for teacher, label in zip(going, labels, strict=True):
                strays = label > STOP and teacher.random.random() < self._phase.detours
                teacher.rollout.take(teacher.random.choice(teacher.rollout.now.frontier) if strays else label)

    def _words(self, teachers: Sequence[Teacher], steps: Steps) -> Iterator[Tensor]:
        """MLM (Eq. 16) at the goal, as a mean over each instruction's masked words."""
        assert self._heads.words
        device = self._heads.words.bias.device
        wanted = token_batch([each.rollout.pieces.ids for each in teachers], device)
        shown, masked = (token_batch(rows, device) for rows in zip(*map(self._masked, teachers), strict=True))
        for step in _ends(teachers, steps(shown)):
            chosen = masked[step.numbers]
            logits = self._heads.words(self._network, step, chosen).float()
            shares = (chosen / chosen.sum(1, keepdim=True))[chosen]
            yield (cross_entropy(logits, wanted[step.numbers][chosen], reduction="none") * shares).sum()

    def _classes(self, teachers: Sequence[Teacher], steps: Steps) -> Iterator[Tensor]:
        """MRC at the goal: the classes of views and objects whose features are zeroed."""
        policy, config = self._network.policy, self._network.config
        heads = (self._heads.view_classes, self._heads.view_classes, self._heads.object_classes)
        widths = (config.view_width, config.view_width, config.object_width)
        for step in _ends(teachers, steps()):
            going = [teachers[number] for number in step.numbers]
            whole = moved(collate([each.rollout.with_classes() for each in going]), step.state.mask.device)
            groups: tuple[Tokens, ...] = whole[:3]
            counts = [group.mask.shape[1] for group in groups]
            hidden = _hidden(torch.cat([group.mask for group in groups], dim=1), going).split(counts, dim=1)
            candidates, views, objects = (
                group._replace(features=group.features[..., :width] * ~mask[..., None])
                for group, width, mask in zip(groups, widths, hidden, strict=True)
            )
            seen = policy.perceive(whole._replace(candidates=candidates, views=views, objects=objects))
            topology = step.topology._replace(candidates=step.topology.candidates[:, : counts[0]])
            # S_0, because the later states have seen the hidden views.
            read = policy.local(seen.tokens, seen.mask, topology, step.state.initial, step.state.mask)[:, 1:]
            for head, group, width, mask, tokens in zip(
                heads, groups, widths, hidden, read.split(counts, 1), strict=True
            ):
                if head:
                    guessed, true = head(tokens[mask]).float().log_softmax(-1), group.features[mask][:, width:]
                    yield _MASKED_SHARE * kl_div(guessed, true.softmax(-1), reduction="sum")

    def _objects(self, teachers: Sequence[Teacher], steps: Steps) -> Iterator[Tensor]:
        """OG (Eq. 18) at the goal."""
        for step in _ends(teachers, steps()):
            yield object_loss(step.logits(self._network), [teachers[number] for number in step.numbers])

    def _masked(self, teacher: Teacher) -> tuple[list[int], list[bool]]:
        """The ids to show, and which of them to predict: at least one, and never the first or the last."""
        ids, random = np.array(teacher.rollout.pieces.ids), teacher.random
        lots = np.pad(random.random(max(len(ids) - 2, 0)), 1, constant_values=1)[: len(ids)]
        chosen, fate = lots <= max(_MASKED_SHARE, lots.min()), random.random(len(ids))
        others = random.integers(self._corpus.tokenizer.get_vocab_size(), size=len(ids))
        shown = np.select([~chosen, fate < _HIDDEN, fate < _HIDDEN + _SWAPPED], [ids, self._mask_id, others], ids)
        return shown.tolist(), chosen.tolist()

    @cached_property
    def _mask_id(self) -> int:
        for spelling in ("[MASK]", "<mask>"):
            if (number := self._corpus.tokenizer.token_to_id(spelling)) is not None:
                return number
        raise VlnError(f"{self._corpus.config.tokenizer} has no mask token, so set pretraining.mlm=0")


def _ends(teachers: Sequence[Teacher], steps: Iterator[Step]) -> Iterator[Step]:
    """Each rollout's last step."""
    for step in steps:
        going = [teachers[number] for number in step.numbers]
        for teacher in going:
            teacher.rollout.take(teacher.choice(along_path=True))
        if rows := [row for row, each in enumerate(going) if each.rollout.ended]:
            yield step.only(rows)


def _hidden(mask: Tensor, teachers: Sequence[Teacher]) -> Tensor:
    """[B, N] a share of the tokens that are no padding, and at least one in each row."""
    hidden = torch.zeros_like(mask)
    for row, present, teacher in zip(hidden, mask, teachers, strict=True):
        lots = teacher.random.random(int(present.sum()))
        row[present] = torch.from_numpy(lots <= max(_MASKED_SHARE, lots.min())).to(mask.device)
    return hidden
