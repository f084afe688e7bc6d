"""Names that are taken as they stand: those of remembered places, and any in quotation marks."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from vln_ros.core.plans.landmarks import is_room
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.quantities import NUMBERS
from vln_ros.language.parsing.wording.text import Role, Word, lex, standing_for

_QUOTED = re.compile(r"""(?<!\w)["“'‘]([^"“”.!?]{1,60}?)[.,]?["”'’](?!\w)""")  # noqa: RUF001
_BEFORE_A_NAME = lists.split("to at the via past avoid visit find enter into towards toward near")
_BEFORE_AN_OWNER = (_BEFORE_A_NAME - {"the"}) | lists.split("in inside outside by beside on of behind leave exit pass")
_ACRONYMS = "IT", "OR"  # Places, though they are spelled like small words.
_SHORTEST_MISTYPED = 6


def with_places(words: Sequence[Word], instruction: str, places: Collection[str]) -> list[Word]:
    """Each such name as one word, whatever its case, apostrophes and numerals. The longest wins."""
    keys = [_key(word.text) for word in words]
    spellings = {tuple(_keys(name)): name for name in sorted(places)}
    lengths = sorted({len(each) for each in spellings if each}, reverse=True)
    quoted = {found.start(1): found for found in _QUOTED.finditer(instruction)}
    result, index = list[Word](), 0
    while index < len(words):
        is_led = index > 0 and keys[index - 1] in _BEFORE_A_NAME
        typed = "" if instruction.isupper() else instruction[words[index].start : words[index].end]
        is_numbered = "".join(keys[index + 1 : index + 2]).isdigit() and not (index and keys[index - 1].isdigit())
        said = (tuple(keys[index : index + length]) for length in lengths)
        known = next(filter(None, (_known(each, spellings, is_led) for each in said)), ())
        name, count = spellings.get(known, ""), len(known)
        if not count and is_led and (found := quoted.get(words[index].start)):
            name, count = " ".join(found[1].casefold().split()), len(lex(found[1]))
        elif not count and typed in _ACRONYMS and (is_led or is_numbered):
            name, count = words[index].text.upper(), 1
        is_a_name = count > 0 and name.isprintable()
        if is_a_name:
            result.append(replace(standing_for(words[index : index + count], "@place"), literal=name))
        elif _is_a_persons(words, index, instruction):
            result.append(replace(words[index], literal=words[index].text.capitalize()))
        else:
            result.append(replace(words[index], role=Role.NAME) if _is_initials(typed) else words[index])
        index += count if is_a_name else 1
    return result


def _is_a_persons(words: Sequence[Word], index: int, instruction: str) -> bool:
    """Only its capital tells "Mark's desk" from a kind of desk. "The Chef's table" and "Men's toilet" are kinds."""
    if not (0 < index < len(words) - 1 and words[index].text.endswith("'s")):
        return False
    before, owner, owned = words[index - 1 : index + 2]
    is_capital = instruction[owner.start].isupper() and instruction[owned.start].islower()
    name = owner.text.removesuffix("'s")
    return is_capital and before.text in _BEFORE_AN_OWNER and lexicon.singular(name) == name and not is_room(name)


def _is_initials(typed: str) -> bool:
    """Its capitals keep "PACU" from being a slip for "pace"."""
    return typed.isupper() and typed.isalpha() and not lexicon.is_english(typed.casefold())


def _known(said: tuple[str, ...], spellings: Collection[tuple[str, ...]], is_led: bool) -> tuple[str, ...]:
    """A place that is called "stop" or "left" must not take those words from the language."""
    if said in spellings:
        is_command = all(each in lexicon.CLOSED or each in lists.VERBS or each.isdigit() for each in said)
        return said if is_led or not is_command else ()
    for index, word in enumerate(said):
        if len(word) >= _SHORTEST_MISTYPED and word.isalpha() and not lexicon.is_english(word):
            near = {(*said[:index], each, *said[index + 1 :]) for each in lexicon.one_slip_from(word)}
            if len(meant := near.intersection(spellings)) == 1:
                return meant.pop()
    return ()


def _keys(name: str) -> list[str]:
    keys = [_key(word.text) for word in lex(name)]
    return keys[1:] if keys[:1] == ["the"] and len(keys) > 1 else keys


def _key(text: str) -> str:
    return str(NUMBERS.get(text, text.replace("'", "")))
