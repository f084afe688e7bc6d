"""The order in which clauses are carried out, where that is not the order in which they are written."""

from collections.abc import Sequence
from itertools import pairwise

from vln_ros.language import words

_CUE_WORDS = 8
_ON_THE_WAY = (["on", "the", "way"], ["on", "your", "way"], ["along", "the", "way"])


def comes_later(folded: list[str], index: int) -> bool:
    """Whether a later errand starts here, as in "before you go to the sofa". "Before you reach it" is only a limit."""
    ahead = folded[index : index + _CUE_WORDS]
    if ahead[0] != "before":
        return ahead[:3] in _ON_THE_WAY and ahead[3:4] == ["to"]
    verb, *rest = _from_verb(ahead[1:])
    is_bound = "to" in rest[:2] or not words.DETERMINERS.isdisjoint(rest[:1])
    return verb in words.STOPPING or (verb in words.ERRANDS and is_bound)


def comes_earlier(folded: list[str], index: int, main: Sequence[str]) -> bool:
    """Whether something that leads up to the `main` clause starts here, as in "after passing" or "via"."""
    cue, *rest = folded[index : index + _CUE_WORDS]
    if cue in ("after", "once"):
        return _from_verb(rest)[0] in words.VERBS
    if not words.LEAVING.isdisjoint(main):  # To "leave by going through the door" is one thing, not two.
        return False
    if cue == "by":
        return rest[:2] == ["way", "of"] or any(each in words.VERBS and each.endswith("ing") for each in rest[:1])
    if cue == "through" or (cue == "past" and not words.is_room(main[-1])):  # "to the door past the lamp"
        return main[-1] != "," and not {"to", "at", "into", "enter"}.isdisjoint(main)
    return cue == "via"


def ranks(folded: list[str], names: list[bool], spans: Sequence[tuple[int, int]]) -> list[float]:
    """A number for each clause. A stable sort by it gives the order in which to carry them out."""
    # Clauses move within a stretch, which ends with its sentence or at a "then".
    ends = [
        end == len(folded) or folded[end - 1] in words.SENTENCE_ENDS or "then" in folded[end : end + 2]
        for _, end in spans
    ]
    result: list[float] = []
    for index, (start, end) in enumerate(spans):
        if opens := index == 0 or ends[index - 1]:
            main, main_rank, is_first = list[str](), 0.0, False
        said = [word for word in folded[start:end] if word not in words.SENTENCE_ENDS and word != ","]
        is_first |= _says_first(said)
        rank: float = index - len(spans) * is_first
        joined = folded[start] in ("and", "then", "but") and end - start > 1
        # Otherwise it leads up to what follows: "after you pass the desk turn left".
        closes = (ends[index] or folded[end] in ("and", "but")) and not _acts_again(folded, names, start, end)
        if (opens or joined) and comes_later(folded, start + joined):
            rank += ends.index(True, index) - index + 0.5
        elif main and closes and (comes_earlier(folded, start, main) or said[-3:] in _ON_THE_WAY):
            rank = main_rank - 0.5
        elif any(names[start:end]):
            main, main_rank = folded[start:end], rank
        result.append(rank)
    return result


def _from_verb(ahead: list[str]) -> list[str]:
    return [word for word in ahead if word not in words.AUXILIARIES] or [""]


def _acts_again(folded: list[str], names: list[bool], start: int, end: int) -> bool:
    return any(names[a] and not names[b] and folded[b] in words.VERBS for a, b in pairwise(range(start, end)))


def _says_first(said: list[str]) -> bool:
    """As in "but first pass the sofa" and "but pass the sofa first", and not in "take the first"."""
    if said[-1:] == ["first"]:
        return len(said) > 2 and said[-2] not in words.DETERMINERS
    head = said[1:3] if said[:1] == ["but"] else said[:2]
    return head[:1] == ["first"] and not words.VERBS.isdisjoint(head)
