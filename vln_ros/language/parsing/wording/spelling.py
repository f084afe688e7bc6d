"""Contractions written out, and small typing errors mended."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vln_ros.core.plans.landmarks import ATTRIBUTES
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording import lexicon, quantities
from vln_ros.language.parsing.wording.patterns import rewrite, say
from vln_ros.language.parsing.wording.text import Role, Word
from vln_ros.models.vocabulary import SYNONYMS

_CONTRACTIONS = (
    (r"can'?t|cannot", "can not"),
    (r"won'?t", "will not"),
    (r"let'?s", "let us"),
    (r"(do|does|did|is|are|was|were|have|has|could|would|should|must)n'?t", r"\1 not"),
    (r"n't", "not"),
    (r"i'?m", "i am"),
    (r"(it|that|there|here|what|where|who|how|he|she)'s|(that|there|what|where)s", r"\1\2 is"),
    (r"(\w+)'re|(you)re", r"\1\2 are"),
    (r"(\w+)'ll|(you)ll", r"\1\2 will"),
    (r"(\w+)'ve|(i|you)ve", r"\1\2 have"),
    (r"(i|you|we|it|that)'d", r"\1 would"),
    (r"wanna", "want to"),
    (r"gotta", "have to"),
    (r"gonna", "going to"),
    (r"goto", "go to"),
    (r"ya|u", "you"),
    (r"ur", "your"),
    (r"pl[sz]", "please"),
    (r"thx|ty", "thanks"),
    (r"indoors", "inside"),
    (r"outdoors", "outside"),
    (r"til", "until"),
    (r"fwd", "forward"),
    (r"(counter|anti)-clockwise|ccw", "anticlockwise"),
    (r"cw", "clockwise"),
    (r"(left|right)-?(hand|most)", r"\1"),
    (r"(half|quarter|full)-(turn|circle)", r"\1 \2"),
    (r"uturn|about-face|about-turn", "u-turn"),
    (r"s+t+o+p+", "stop"),
    (r"u+[mh]+|e+r+m*|a+h+|h+m+|m{3,}|o+h+", "um"),
)
_STEERING = lexicon.CLOSED | lists.VERBS | lists.PARTS | quantities.WORDS | ATTRIBUTES | {"cancel", "remember"}
_BEFORE_A_NOUN = (
    ATTRIBUTES | lists.SIDES | lists.PARTS | frozenset(lists.ORDINALS) | quantities.WORDS | {"other", "next"}
)
_WAYS = lists.ONWARD | lists.SIDES | lists.PATHS | {"next", "near"}
_INTRANSITIVE = lists.split("go come walk head turn veer stand wait continue proceed forward straight")
_CLAUSE_ENDS = lists.SENTENCE_ENDS | lists.JOINERS | {"because"}
_AFTER_IS = lists.split(
    "a an the not being been gone got in on at by too so very almost about just all out off over still"
)
_TRADE_NAMES = {word for names in SYNONYMS.values() for name in names for word in name.split()}  # "zimmer frame"
_SHORTEST_NAME = 6  # Shorter words that are unknown are too often initials or brands.


def respelled(words: Sequence[Word]) -> list[Word]:
    words = rewrite(words, [say("$1 @er", "<the> er (?= . | ! | ? | and | please | $)")])  # No filler, there.
    full = [word.text if word.role is Role.NAME else _written_out(word.text) for word in words]
    plain = [replace(word, text=each) for word, text in zip(words, full, strict=True) for each in text.split()]
    plain = _with_is(plain)
    texts = [word.text for word in plain]
    triples = zip(["", *texts], plain, [*texts[1:], ""], strict=False)
    mended = [w.text if w.role is Role.NAME else _mended(before, w.text, after) for before, w, after in triples]
    unknown = sum(text.isalpha() and not lexicon.is_english(text) for text in mended)
    if unknown and mended[0] != texts[0] and unknown * 4 >= len(mended):  # Another language, whose words are no slips.
        return plain
    return [replace(word, text=each) for word, text in zip(plain, mended, strict=True) for each in text.split()]


def _with_is(words: Sequence[Word]) -> list[Word]:
    """ "The door's open" says something of the door, where "Ann's open door" and "go to Ann's" name a place."""
    result, start = list[Word](), 0
    texts = [*(word.text for word in words), ".", "."]
    for index, word in enumerate(words):
        if word.text in ("the", "my") and (texts[index - 1] in lists.SIDES or texts[index - 1] not in _STEERING):
            start = index  # A new clause, with no mark before it.
        is_subject = index - start <= 3 and _STEERING.isdisjoint(set(texts[start:index]) - lists.DETERMINERS)
        if word.text.endswith("'s") and is_subject and _is_said_of(*texts[index + 1 : index + 3]):
            result += [replace(word, text=word.text[:-2]), replace(word, text="is")]
        else:
            result.append(word)
        start = index + 1 if word.text in _CLAUSE_ENDS else start
    return result


def _is_said_of(word: str, after: str) -> bool:
    if word in _AFTER_IS or (word.endswith("ly") and "ADV" in lexicon.parts_of_speech(word)):
        return True
    is_quality = "ADJ" in lexicon.parts_of_speech(word) or lexicon.verb_of(word) not in ("", word, word[:-1])
    return is_quality and not lexicon.is_noun_for_sure(word) and (after in _CLAUSE_ENDS or after in lexicon.CLOSED)


def _written_out(text: str) -> str:
    return next((found.expand(full) for short, full in _CONTRACTIONS if (found := re.fullmatch(short, text))), text)


def _mended(before: str, word: str, after: str) -> str:
    """A word of English mostly stays: "talk to the nurse" is one letter from a drive. A short name may be a brand."""
    if not (word.isascii() and word.isalpha() and 1 < len(word) < 20) or word in _STEERING or word == "um":
        return word
    if lexicon.is_english(word):
        return _likeliest(lexicon.one_slip_from(word) & _expected(before, word, after), word)
    if word in _TRADE_NAMES:
        return word
    is_named = before in lists.DETERMINERS or before in ATTRIBUTES
    near = lexicon.one_slip_from(word)
    steering = near & _STEERING if len(word) > 3 else {each for each in near & _STEERING if _is_short_slip(word, each)}
    things = {each for each in near if len(word) > 3 and lexicon.is_noun_for_sure(each) and lexicon.frequency(each)}
    nouns = {each for each in near if len(word) >= _SHORTEST_NAME and "NOUN" in lexicon.parts_of_speech(each)}
    choices = (things, steering & _BEFORE_A_NOUN, nouns) if is_named else (steering, things, nouns)
    found = next(filter(None, choices), None)
    return _likeliest(found, word) if found else next(_run_together(word), word)


def _expected(before: str, word: str, after: str) -> frozenset[str]:
    """What a word of English must be a slip for, if anything: "tun left", "turn let", "stand nest to it"."""
    opens = not before or before in _CLAUSE_ENDS
    if lexicon.is_noun_for_sure(word):  # "wall down the hall"
        return lists.SETTING_OFF if opens and after in ("down", "past", "through", "into") else frozenset()
    if (
        opens
        and (after in lists.SIDES | lists.ONWARD or (after == "to" and len(word) == 2))
        and not lexicon.parts_of_speech(word)
    ):
        return lists.VERBS
    is_errand = before in ("go", "come") and lexicon.verb_of(word) == word  # "go post the letter"
    return _WAYS if before in _INTRANSITIVE and not is_errand else frozenset()


def _is_short_slip(typed: str, meant: str) -> bool:
    return (
        sorted(typed) == sorted(meant)
        or (len(meant) > len(typed) and meant[0] == typed[0])
        or meant in (typed[:2], "go")
    )


def _likeliest(candidates: set[str], typed: str) -> str:
    """Fingers swap and miss letters more often than they change them, and seldom the first."""
    return max(
        sorted(candidates),
        key=lambda each: (
            sorted(each) == sorted(typed),
            each[0] == typed[0],
            set(typed) <= set(each),
            lexicon.frequency(each),
        ),
        default=typed,
    )


def _run_together(word: str) -> Iterator[str]:
    """ "Turnleft" and "thekitchen" as two words."""
    for cut in range(2, len(word) - 1):
        first, second = word[:cut], word[cut:]
        if first in _STEERING and (second in _STEERING or (first == "the" and lexicon.is_noun_for_sure(second))):
            yield f"{first} {second}"
