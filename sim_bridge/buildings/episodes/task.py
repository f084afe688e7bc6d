"""A generated episode, before it is written down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from numpy.random import Generator

from vln_ros.core.geometry import Array, Pose

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Task:
    """`goals` are [G, 2], with none for an absent thing, and `via` are [2] points to pass in order.

    `meaning` says in fixed words what was asked for, for whoever studies a failure.
    """

    instruction: str
    meaning: str
    start: Pose
    goals: Array
    via: tuple[Array, ...] = ()


def one_of(options: Sequence[T], rng: Generator) -> T:
    return options[int(rng.integers(len(options)))]
