"""Fine-Grained R2R (Hong et al.): R2R's instructions in clauses, each aligned by people with a stretch of path."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator

from sim_bridge.benchmarks.datasets.episodes import Episode
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.matterport.records import Id, Record, read_records
from vln_ros.core.errors import VlnError

_MAX_CHARACTERS = 100_000  # Of one path's clauses. Those of val_seen have under 3,000.


class _Item(Record):
    path_id: Id
    path: tuple[str, ...] = Field(min_length=2)
    new_instructions: list[Annotated[list[list[str]], Field(min_length=1)]]
    chunk_view: list[list[tuple[int, int]]]

    @field_validator("new_instructions", mode="before")
    @classmethod
    def _from_literal(cls, value: Any) -> Any:
        """The published files hold a Python literal in a string."""
        if not isinstance(value, str):
            return value
        if len(value) > _MAX_CHARACTERS:
            raise ValueError(f"has more than {_MAX_CHARACTERS} characters")
        try:
            return ast.literal_eval(value.strip())
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise ValueError("is not a list of words for each clause of each instruction") from None


@dataclass(frozen=True)
class Alignment:
    """Each clause's words, and the first and last viewpoint of its stretch, counted from 1."""

    episode: Episode
    path: Sequence[str]
    clauses: Sequence[Sequence[str]]
    stretches: Sequence[tuple[int, int]]

    @property
    def is_sound(self) -> bool:
        """Whether each clause has a stretch, and each stretch lies on the path."""
        in_range = all(1 <= first <= last <= len(self.path) for first, last in self.stretches)
        return in_range and len(self.stretches) == len(self.clauses)

    def at(self, viewpoint: int) -> set[int]:
        """The clauses that are carried out at a viewpoint, or on leaving it."""
        ends = (last + (last in (first, len(self.path))) for first, last in self.stretches)
        return {n for n, end in enumerate(ends) if self.stretches[n][0] <= viewpoint < end}


def read_alignments(path: Path, split: Split) -> Iterator[Alignment]:
    """`split` is the same file, read as R2R."""
    episodes = {episode.id: episode for episode in split.episodes}
    for item in read_records(path, _Item):
        counts = len(item.new_instructions), len(item.chunk_view)
        if counts[0] != counts[1]:
            raise VlnError(f"{path}: path {item.path_id} has {counts[0]} new_instructions and {counts[1]} chunk_view")
        for number, (clauses, stretches) in enumerate(zip(item.new_instructions, item.chunk_view, strict=True)):
            if not (episode := episodes.get(f"{item.path_id}_{number}")):
                raise VlnError(f"{path}: path {item.path_id} has more new_instructions than instructions")
            yield Alignment(episode, item.path, clauses, stretches)
