"""Learning from whole rollouts: imitation, DAgger (Gaussian map paper, appendix B.2) and A2C (S-EGIU paper, Eq. 20)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from vln_ros.learned.checkpoint import Network
from vln_ros.training.heads import Heads
from vln_ros.training.losses import Losses, label_loss, object_loss, total
from vln_ros.training.recipe import Finetuning
from vln_ros.training.rollouts.batch import Steps
from vln_ros.training.rollouts.episode import STOP
from vln_ros.training.rollouts.teacher import Teacher

_CRITIC_WEIGHT = 0.5


class Finetuner:
    def __init__(self, network: Network, heads: Heads, phase: Finetuning) -> None:
        self._network, self._heads, self._phase = network, heads, phase

    def losses(self, task: str, teachers: Sequence[Teacher], steps: Steps) -> Losses:
        """`task` is `teacher`, `dagger` or `a2c`."""
        if task == "a2c":
            return self._reinforce(teachers, steps)
        actions, objects = self._imitate(teachers, steps, led=task == "teacher")
        weight = self._phase.teacher_weight if task == "teacher" else 1.0
        losses = {task: weight * actions}
        if self._network.config.object_width:
            losses[f"{task}_objects"] = weight * self._phase.object_weight * objects
        return losses

    def _imitate(self, teachers: Sequence[Teacher], steps: Steps, led: bool) -> tuple[Tensor, Tensor]:
        """The expert labels every step. Unless it leads, the policy draws the moves, until it stops or arrives."""
        actions, objects = [], []
        for step in steps():
            going, logits = [teachers[number] for number in step.numbers], step.logits(self._network)
            labels = [each.choice(along_path=led or self._phase.expert == "path") for each in going]
            actions.append(label_loss(logits.actions, labels))
            objects.append(object_loss(logits, going))
            for teacher, choice in zip(going, labels if led else _drawn(logits.actions, going), strict=True):
                teacher.rollout.take(STOP if teacher.arrived else choice)
        return total(actions), total(objects)

    def _reinforce(self, teachers: Sequence[Teacher], steps: Steps) -> Losses:
        record, entropies = [], []
        for step in steps():
            going, logits = [teachers[number] for number in step.numbers], step.logits(self._network)
            choices, rewards = _drawn(logits.actions, going), []
            for teacher, choice in zip(going, choices, strict=True):
                before_m = teacher.remaining_m
                teacher.rollout.take(choice)
                rewards.append(teacher.reward(before_m))
            policy = torch.distributions.Categorical(logits=logits.actions.float(), validate_args=False)
            log_chances = policy.log_prob(torch.tensor(choices, device=logits.actions.device))
            record.append((step.numbers, log_chances, self._heads.critic(logits.summary)[:, 0].float(), rewards))
            entropies.append(policy.entropy().sum())
        returns, actor, critic = entropies[0].new_zeros(len(teachers)), [], []
        for numbers, log_chances, values, rewards in reversed(record):
            returns[numbers] = returns.new_tensor(rewards) + self._phase.discount * returns[numbers]
            advantages = returns[numbers] - values
            actor.append(-(log_chances * advantages.detach()).sum())
            critic.append(_CRITIC_WEIGHT * advantages.square().sum())
        return {
            "actor": total(actor),
            "critic": total(critic),
            "entropy": -self._phase.entropy_weight * total(entropies),
        }


def _drawn(logits: Tensor, teachers: Sequence[Teacher]) -> list[int]:
    """One choice for each row, by that episode's own generator. No choice of zero chance can be drawn."""
    sums = logits.detach().cpu().double().softmax(-1).cumsum(-1)
    lots = sums.new_tensor([each.random.random() for each in teachers]) * sums[:, -1]
    return (sums <= lots[:, None]).sum(-1).tolist()
