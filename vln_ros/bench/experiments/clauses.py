"""Our clauses against those of Fine-Grained R2R: the rules' boundaries, and a checkpoint's active clause."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import mean

from sim_bridge.benchmarks.datasets.fine_grained import Alignment
from sim_bridge.benchmarks.datasets.split import Split
from sim_bridge.benchmarks.viewpoints.observers import Observer
from sim_bridge.benchmarks.viewpoints.walk import Walk
from vln_ros.core.stages import Language
from vln_ros.core.types import InstructionState
from vln_ros.language.parsing.clauses import fold, segment, tokenise
from vln_ros.language.parsing.rules import read_plan
from vln_ros.language.parsing.words import STOPPING

MEANINGS = {
    "instructions": "instructions",
    "rule_clauses": "clauses in each, by the rules",
    "understood": "% of those from which a landmark, a turn, a distance or a stop is read",
    "precision": "% of the rules' boundaries that are annotated",
    "recall": "% of the annotated boundaries that the rules have",
    "clauses": "clauses in each, by the checkpoint",
    "steps": "steps along the annotated paths",
    "aligned": "% of those at which the active clause is the aligned one",
    "evenly": "% for advancing evenly through the same clauses, knowing the path's length",
    "first": "% for always the first clause",
    "best": "% for the best of the same clauses",
}
"""Of the figures, by their keys."""


def score_rules(alignments: Sequence[Alignment]) -> dict[str, float]:
    gaps: Counter[tuple[bool, bool]] = Counter()
    understood = []
    for each in alignments:
        tokens = tokenise(each.episode.instruction)
        spans, theirs = segment(tokens), _their_clauses(each, tokens)
        gaps.update((any(a < start <= b for start, _ in spans), theirs[a] != theirs[b]) for a, b in pairwise(theirs))
        for clause in (tokens[start:end] for start, end in spans):
            is_read = not all(each.is_empty for each in read_plan(" ".join(clause)).subgoals)
            understood.append(is_read or not STOPPING.isdisjoint(fold(clause)))
    both, ours_only, theirs_only = gaps[True, True], gaps[True, False], gaps[False, True]
    return {
        "instructions": len(alignments),
        "rule_clauses": len(understood) / len(alignments),
        "understood": 100 * mean(understood),
        "precision": 100 * both / max(both + ours_only, 1),
        "recall": 100 * both / max(both + theirs_only, 1),
    }


def score_progress(
    alignments: Sequence[Alignment], split: Split, observer: Observer, language: Language
) -> dict[str, float]:
    """The language stage sees each viewpoint of each path in turn, and never the next."""
    hits, counts = [], []
    for each in alignments:
        states = list(_walked(each, Walk(split.graphs[each.episode.scan], each.episode), observer, language))
        stand_for = _counterparts(each, states[0])
        counts.append(len(stand_for))
        for step, state in enumerate(states):
            right = [theirs in each.at(step + 1) for theirs in stand_for]
            even = round(step / (len(states) - 1) * (len(right) - 1))
            hits.append((right[state.likeliest_clause], right[even], right[0], any(right)))
    shares = (100 * mean(column) for column in zip(*hits, strict=True))
    figures = dict(zip(("aligned", "evenly", "first", "best"), shares, strict=True))
    return {"clauses": mean(counts), "steps": len(hits)} | figures


def _walked(alignment: Alignment, walk: Walk, observer: Observer, language: Language) -> Iterator[InstructionState]:
    language.reset(0, alignment.episode.instruction)
    for step, viewpoint in enumerate(alignment.path):
        if step:
            walk.move(viewpoint)
        yield language.update(observer.observe(0, step, walk), ())


def _counterparts(alignment: Alignment, state: InstructionState) -> list[int | None]:
    """For each of our clauses, the one of theirs that it shares most words with."""
    theirs = _their_clauses(alignment, state.tokens)
    shared = (Counter(theirs[n] for n in range(*span) if n in theirs) for span in state.clause_spans)
    return [max(counts, key=counts.__getitem__, default=None) for counts in shared]


def _their_clauses(alignment: Alignment, tokens: Sequence[str]) -> dict[int, int]:
    """For those of our tokens that are spelled as theirs are, which of their clauses each is in."""
    numbers = [number for number, clause in enumerate(alignment.clauses) for _ in clause]
    words = [word.casefold() for clause in alignment.clauses for word in clause]
    blocks = SequenceMatcher(None, fold(tokens), words, autojunk=False).get_matching_blocks()
    return {ours + n: numbers[theirs + n] for ours, theirs, size in blocks for n in range(size)}
