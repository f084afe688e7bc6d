"""Words that remember where they were typed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import groupby

_WORD = re.compile(
    r"""
    (?<![\w.)]) -? (?:
        \d{1,3}(?:,\d{3})+(?![\d,])(?:\.\d+)? | \d+/\d+ | \d*\.\d+ | \d+,\d\d?(?!\d) | \d+(?!\w*[-']\w)
    ) \w*  # 1,000.5 and 3/4 and .5 and 2,5 and 50cm
    | \w [\w\u0300-\u036f]* (?:[-'/&+][\w\u0300-\u036f]+)*  # With any accents that are typed apart.
    | [.,;:!?°%&।。]
    | (?<=\d)['"]
    | (?P<then> -+> | \N{RIGHTWARDS ARROW} )
    | (?P<aside> [()\N{EM DASH}\N{EN DASH}] | (?<!\S)-+(?!\S) )
    """,
    re.VERBOSE,
)
_SAID = {"then": "then", "aside": ",", "&": "and"}
_ITEM = re.compile(r"(?<!\S)\d\d?[.)](?=\s)")
_ABBREVIATION = re.compile(r"\b(dr|mr|mrs|ms|prof|st|rm|apt|approx|conf)\.(?=\s*\w)", re.IGNORECASE)
_PLAIN_MARKS = str.maketrans("\N{RIGHT SINGLE QUOTATION MARK}`\N{MINUS SIGN}º", "''-°")


class Role(Enum):
    OTHER = ""
    NAME = "@"  # Part of the name of a thing or a place.
    VERB = "#"  # What someone is told to do.


@dataclass(frozen=True)
class Word:
    """`start` and `end` count the instruction's characters. `literal` is a name that is to be taken as it stands."""

    text: str
    start: int
    end: int
    role: Role = Role.OTHER
    literal: str = ""


def lex(instruction: str) -> list[Word]:
    """Words, numbers and punctuation, in lower case. A dash or a bracket is a comma, and other symbols are dropped."""
    words = []
    if _ITEM.match(instruction.lstrip()):  # A numbered list.
        instruction = _ITEM.sub(lambda item: ".".rjust(len(item[0])), instruction)
    for found in _WORD.finditer(_ABBREVIATION.sub(r"\1 ", instruction).translate(_PLAIN_MARKS)):
        typed = _SAID.get(found.lastgroup or found[0]) or re.sub(r"(?<=\d)(?=[¼½¾])", " ", found[0])
        text = unicodedata.normalize("NFKC", typed).casefold().replace("\N{FRACTION SLASH}", "/")
        words += [Word(each, found.start(), found.end()) for each in text.split() if each.isprintable()]
    return words


def standing_for(words: Sequence[Word], marked: str) -> Word:
    """A new word in the place of others. It may bear its role's mark, as "#go" does."""
    role = Role(marked[0]) if marked[0] in "@#" else Role.OTHER
    return Word(marked.removeprefix(role.value), min(w.start for w in words), max(w.end for w in words), role)


def names_in(words: Sequence[Word]) -> list[list[Word]]:
    """Each run of words that names something."""
    return [list(run) for role, run in groupby(words, lambda word: word.role) if role is Role.NAME]


def phrase_of(name: Sequence[Word]) -> str:
    return " ".join(word.literal or word.text for word in name)


def quote(words: Sequence[Word], instruction: str) -> str:
    """The words as they were typed, on one line and with no control characters."""
    typed = instruction[min(word.start for word in words) : max(word.end for word in words)]
    line = " ".join("".join(each if each.isprintable() else " " for each in typed).split())
    return line.strip(" ,;:.!") or line
