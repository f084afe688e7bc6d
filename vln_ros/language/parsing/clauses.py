"""Rule-based clause segmentation (S-EGIU paper, Eq. 4)."""

import re
from collections.abc import Sequence
from itertools import pairwise

from vln_ros.core.plans.landmarks import ATTRIBUTES, is_room
from vln_ros.core.types import Span
from vln_ros.language.parsing import words
from vln_ros.language.parsing.order import comes_earlier, comes_later, points_back

_MARKS = r'.,;:!?()"।。'
_BEFORE_A_VERB = ("you", "please", "just", "first")
_TOKEN = re.compile(rf"(?:\d+\.|\d+,(?=\d\d?(?!\d))|(?<!\S)\.)\d+[^\s{_MARKS}]*|[^\s{_MARKS}]+|[{_MARKS}]")


def tokenise(instruction: str) -> tuple[str, ...]:
    """Words and punctuation, as they were typed."""
    return tuple(_TOKEN.findall(instruction))


def fold(tokens: Sequence[str]) -> list[str]:
    """The tokens as the word lists spell them."""
    lowered = [token.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") for token in tokens]
    return [
        words.VERB_OF_PARTICIPLE.get(word, word) if before in words.PERFECT else word  # "once you have left"
        for before, word in pairwise(["", *lowered])
    ]


def naming(folded: Sequence[str]) -> list[bool]:
    """Which tokens are part of the name of something."""
    names: list[bool] = []
    for earlier, before, word, after in zip(["", "", *folded], ["", *folded], folded, [*folded[1:], ""], strict=False):
        follows_name = bool(names) and names[-1]
        is_counted = (
            before in words.NUMBERS or before[-1:].isdigit() or (before in ("of", "more") and earlier in words.NUMBERS)
        )
        is_unit = word in words.LENGTHS and is_counted
        if word == "of":  # "the chest of drawers", but not "the door of bedroom"
            names.append(follows_name and _is_open_class(after) and not is_room(after))
        elif (
            word in words.FUNCTION_WORDS or is_unit or word.lstrip(".")[:1].isdigit() or not any(map(str.isalnum, word))
        ):
            names.append(False)
        elif word in words.PARTS:  # "the front door", but "in front of"
            qualifies = before in words.DETERMINERS or (follows_name and earlier in words.DETERMINERS)
            names.append(qualifies and _is_open_class(after))
        elif word in ("can", "stand"):  # "the trash can" and "the TV stand", but "can you stand"
            names.append(follows_name or before == "the")
        elif word in words.VERBS:  # "the exit", but "take a step"
            names.append(before in ("the", "your", "my") and word not in words.TURNING)
        elif _is_unlisted_verb_or_adverb(before, word, after):
            names.append(False)
        else:  # Not "the stairs leading down"
            participle = follows_name and before not in ATTRIBUTES and len(word) > 5 and word.endswith(("ing", "ed"))
            names.append(
                not (participle and after in words.FUNCTION_WORDS and after.isalpha() and after not in words.JOINERS)
            )
    return names


def _is_open_class(word: str) -> bool:
    return word[:1].isalpha() and word not in words.FUNCTION_WORDS


def _is_unlisted_verb_or_adverb(before: str, word: str, after: str) -> bool:
    """As in "check the door" and "drive carefully to it"."""
    opens = not before or before in words.JOINERS | words.SENTENCE_ENDS | {"please", "you"}
    if word.endswith("ly") and (opens or before in words.VERBS):
        return not after or after in words.FUNCTION_WORDS or after in words.VERBS
    return opens and after in ("the", "my", "your")


def segment(tokens: Sequence[str]) -> list[Span]:
    """Cut the tokens into clauses that each hold one action and at most one landmark. The spans cover every token."""
    folded = fold(tokens)
    return clauses(folded, naming(folded))


def clauses(folded: list[str], names: list[bool]) -> list[Span]:
    """The same, given which words name something."""
    starts, has_name, has_content = [0], False, False
    for index, word in enumerate(folded):
        if has_content and _opens_clause(folded, names, starts[-1], index, has_name):
            starts.append(index)
            has_name = has_content = False
        has_name |= names[index]
        has_content |= names[index] or word in words.VERBS or word in words.SIDES
    return list(pairwise([*starts, len(folded)]))


def _opens_clause(folded: list[str], names: list[bool], start: int, index: int, has_name: bool) -> bool:
    before, word = folded[index - 1], folded[index]
    if word in words.SENTENCE_ENDS or word == ",":
        return False
    if before in words.SENTENCE_ENDS:  # Not "Go to the sofa. It is by the window."
        return not has_name or (word != "it's" and folded[index : index + 2] != ["it", "is"])
    main = folded[start:index]
    is_ordered = comes_later(folded, index, main) or (word not in words.PATHS and comes_earlier(folded, index, main))
    if is_ordered and (has_name or before == "there"):
        return True
    ahead = index
    while ahead < len(folded) - 1 and (folded[ahead] in words.JOINERS or folded[ahead] in _BEFORE_A_VERB):
        ahead += 1
    acts = folded[ahead] in words.VERBS and not names[ahead] and folded[ahead] != "facing"
    if before == "," or word in ("and", "then", "but"):
        is_unlisted = _is_open_class(folded[ahead]) and folded[ahead + 1 : ahead + 2] == ["the"]  # "and check the"
        acts |= (is_unlisted and not names[ahead]) or any(
            points_back(folded, each) for each in range(index, ahead)[-2:]
        )
        return acts or word in ("then", "once", "when", "after", "until") or (has_name and folded[ahead] in words.PATHS)
    if word in ("until", "till") and not names[index]:
        return has_name
    if word == "to" and words.SIDES & set(folded[index + 2 : index + 3]):  # "the chair to your left"
        return False
    if word == "to" and words.NEAREST & set(folded[max(index - 3, 0) : index]):  # "the closest chair to the door"
        return False
    # A second landmark or action with nothing to announce it: "past the sofa into the bedroom stop there".
    goes_on = word in words.PATHS or word in words.SETTING_OFF or word in ("turn", "stop", "wait", "take")
    if has_name and before in ("there", "it") and word not in words.PATHS:  # "and once you are there find the lamp"
        return goes_on
    return names[index - 1] and not names[index] and goes_on
