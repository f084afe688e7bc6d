"""The order in which clauses are carried out, where that is not the order in which they are written."""

from collections.abc import Sequence
from itertools import takewhile

from vln_ros.core.plans.landmarks import is_room
from vln_ros.language.parsing import words

_CUE_WORDS = 8
_ON_THE_WAY = (["on", "the", "way"], ["on", "your", "way"], ["along", "the", "way"])
_ARRIVING = words.split("to at into enter find wait")
_UNSAID = words.SENTENCE_ENDS | {",", "please"}


def comes_later(folded: list[str], index: int, main: Sequence[str] = ()) -> bool:
    """Whether a later errand starts here, as in "before you go to the sofa". "Before you reach it" is only a limit."""
    ahead = folded[index : index + _CUE_WORDS]
    if ahead[:3] in _ON_THE_WAY and ahead[3:4] == ["to"]:  # Not "find the picture on the way to the kitchen"
        return not main or ahead[1] == "your" or not words.PASSING.isdisjoint(main)
    if ahead[0] != "before":
        return False
    verb, *rest = _from_verb(ahead[1:])
    is_bound = "to" in rest[:2] or not words.DETERMINERS.isdisjoint(rest[:1])
    return verb in words.STOPPING or (is_bound and (verb in words.ERRANDS or rest[0] == "back"))


def comes_earlier(folded: list[str], index: int, main: Sequence[str]) -> bool:
    """Whether something that leads up to the `main` clause starts here, as in "after passing" or "via"."""
    cue, *rest = folded[index : index + _CUE_WORDS]
    if cue in ("after", "once"):
        return _from_verb(rest)[0] in words.VERBS
    if not words.LEAVING.isdisjoint(main):  # To "leave by going through the door" is one thing, not two.
        return False
    if cue == "by":
        return rest[:2] == ["way", "of"] or _is_gerund(rest)
    # "To the door past the lamp" and "to the lab past the ward". In "into the lab past the lamp" the lamp is in there.
    if cue == "through" or (cue == "past" and (not is_room(main[-1]) or _ends_at_a_room(rest))):
        arrives = not _ARRIVING.isdisjoint(main) and words.TURNING.isdisjoint(main)
        return arrives and main[-1] != ","
    return cue == "via"


def points_back(folded: list[str], index: int) -> bool:
    """Whether "before that, go" or "before you do, go" starts here."""
    ahead = [word for word in folded[index : index + _CUE_WORDS] if word != ","]
    cues = ["before", "that"], ["before", "you", "do"]
    return any(ahead[: len(cue)] == cue and not words.VERBS.isdisjoint(ahead[len(cue) :][:1]) for cue in cues)


def ranks(folded: list[str], names: list[bool], spans: Sequence[tuple[int, int]]) -> list[float]:
    """A number for each clause. A stable sort by it gives the order in which to carry them out."""
    full_stops = [end == len(folded) or folded[end - 1] in words.SENTENCE_ENDS for _, end in spans]
    # Most cues hold within a stretch, which ends with its sentence or at a "then".
    ends = [stops or "then" in folded[end : end + 2] for stops, (_, end) in zip(full_stops, spans, strict=True)]
    result: list[float] = []
    main: list[str] = []  # The last clause that has a landmark, and that no cue has moved.
    main_rank, is_first, is_early = 0.0, False, False
    for index, (start, end) in enumerate(spans):
        opens, joined = index == 0 or ends[index - 1], folded[start] in ("and", "then", "but") and end - start > 1
        said = [word for word in folded[start:end] if word not in _UNSAID]
        is_sentence = index > 0 and full_stops[index - 1] and full_stops[index]
        is_first = (is_first and not full_stops[index - 1]) or _says_first(said, is_sentence)
        rank: float = index - len(spans) * is_first
        goes_along = is_early and joined and _is_gerund(said[1:])  # "after passing it and going through"
        leads_up = main and comes_earlier(folded, start, main) and _trails(folded, names, start, end, ends[index])
        is_on_the_way = said[-3:] in _ON_THE_WAY or (said[:3] in _ON_THE_WAY and said[3:4] != ["to"])
        is_early = bool(main and (is_on_the_way or (not opens and (goes_along or leads_up))))
        if (opens or joined) and comes_later(folded, start + joined):
            rank += ends.index(True, index) - index + 0.5
        elif is_early:
            rank = main_rank - 0.5
        elif any(names[start:end]):
            main, main_rank = folded[start:end], rank
        result.append(rank)
    return result


def _trails(folded: list[str], names: list[bool], start: int, end: int, is_last: bool) -> bool:
    """Whether a clause belongs to the one before it. "After you pass the desk turn left" leads up to what follows."""
    if folded[start] not in ("after", "once"):
        return is_last or folded[end - 1] == "," or folded[end] not in words.PATHS
    verbs = [folded[index] for index in range(start, end) if folded[index] in words.VERBS and not names[index]]
    return (is_last or folded[end] in ("and", "but")) and all(verb.endswith("ing") for verb in verbs[1:])


def _says_first(said: list[str], is_sentence: bool) -> bool:
    """As in "but first pass the sofa", "but pass the sofa first" and "before that"."""
    is_but = said[:1] == ["but"]
    head = said[is_but:]
    if said[-1:] == ["first"]:
        return (is_but or is_sentence) and len(said) > 2 and said[-2] not in words.DETERMINERS | words.VERBS
    return (is_but and head[:1] == ["first"]) or points_back(head, 0)


def _from_verb(ahead: list[str]) -> list[str]:
    return [word for word in ahead if word not in words.AUXILIARIES] or [""]


def _ends_at_a_room(ahead: list[str]) -> bool:
    said = list(takewhile(lambda word: word not in words.JOINERS | _UNSAID, ahead))
    return bool(said) and is_room(said[-1])


def _is_gerund(ahead: list[str]) -> bool:
    return any(word in words.VERBS and word.endswith("ing") for word in ahead[:1])
