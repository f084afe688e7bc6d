"""What "it", "there" and "the one" stand for."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vln_ros.core.plans.landmarks import ATTRIBUTES, is_room
from vln_ros.language.parsing.speech.parts import Act, Part
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.context import qualifies
from vln_ros.language.parsing.wording.patterns import either, rewrite, say, search
from vln_ros.language.parsing.wording.phrases import (
    AUXILIARY,
    BE,
    BREAK,
    END,
    LOCATING,
    MARK,
    NAME,
    ORDINAL,
    ROOM,
    SIDE,
    THING,
)
from vln_ros.language.parsing.wording.text import Word, names_in, standing_for

_RECENT = 40  # Words.
_PRONOUN = (
    f"(?! ^) (it | them | one | there | (that | her | him) (?= {END})"
    f" | (?<! and | then) (in | inside) (?= {END} | and))"
)
_THE_ONE = (
    f"(?<! is | be | not | than) the [{either(ATTRIBUTES)} | {ORDINAL} | {SIDE} | other | next | far]*"
    f" <[@]> <ones?> (?! of)"
    f" ((?! @ | you | i | {AUXILIARY}) | (?= (i | you) (want | need | mean) {BE} {LOCATING}))"
)
_APPOSED = "(# | where is) ... @ ((?! # | and | then) ~)* $", f"^ [,] the [other] {NAME} [please] , $"
_PLACING = f"({LOCATING} | along | around) [to | of | from] {THING}"
_NO_SUBJECTS = (
    say("", f"(one | another | the other) [is] ({_PLACING})+"),
    say("$1", f"<@> [is | are] ({_PLACING})+", f"<of the {NAME}> (has | have) {THING}"),
    say("$1", f"<@> (is | are) [~] @ {BREAK}"),
)
_PLACE = f"(in | at | by | near | next to) (the {NAME} | [@]* {ROOM} @)"
_VAGUE_HEADS = {"can", "machine", "stand", "station", "rack", "pole", "unit", "dispenser", "board"}
_PREDICATE = (
    "(?<! that | which) (has | have | was | were | will | keeps | needs"
    rf" | (is | are) (?= [not | very | too | so | \w+ly]* @)) ((?! {LOCATING}) _)*"
)
"""What is said of a thing, other than where it is."""


def with_nouns(words: Sequence[Word]) -> list[Word]:
    """ "There are two bins. Go to the one by the door" names a bin. "The bin, the one by the door" names no second."""
    done, rest = (
        list[Word](),
        rewrite(words, [say("$1 one", f"<(then | to | at | by | beside | take | enter) the {ORDINAL}> {BREAK}")]),
    )
    while found := search(_THE_ONE, rest):
        done += found.before
        name = [] if search(_APPOSED, done[-_RECENT:]) else _subject(done[-_RECENT:], is_renamed=bool(found[1]))
        said = [*found[0][:-1], *(standing_for(found[2], each) for each in name)] if name else found[0]
        done += rewrite(said, [say("$2 in the $1", f"<{ROOM}> <(?! @\\d) @> $")])  # "The kitchen one"
        rest = found.after
    return [*done, *rest]


def _subject(words: Sequence[Word], is_renamed: bool) -> list[str]:
    """The last name that does not just place or describe another: "bin in the lab", of "two bins in the lab".

    It keeps its other words if they are needed or shared, as in "trash can" and "two coffee tables".
    """
    names = [name for name in names_in(rewrite(words, _NO_SUBJECTS)) if name[-1].text.isalpha()]
    if not names or names[-1][-1].literal:
        return []
    *before, noun = (word.text for word in names[-1])
    singular = lexicon.singular(noun)
    is_whole = not (is_renamed or is_room(singular)) and (singular != noun or singular in _VAGUE_HEADS)
    kept = [each for each in before if is_whole and not (qualifies(each) or is_room(each))]
    they_are = f"((there are | there is (two | three) | you will (find | see)) ...4 {noun} | {noun} are)"
    place = search(f"{they_are} <{_PLACE}> {MARK} ((?! @) _)* $", words) if singular != noun else None
    return [*(f"@{each}" for each in (*kept, singular)), *(w.role.value + w.text for w in (place[1] if place else ()))]


def with_things_named_before(part: Part, before: Sequence[Part]) -> Part:
    """After "my keys are on the table by the sofa", "that table" is the table by the sofa."""
    that = search(f"(that | those | her | his) <@> (?= {END})", part.words)
    if not (that and before and before[-1].act in (Act.REMARK, Act.STATE)) or search("not", before[-1].words):
        return part
    name = f"the [@]* {re.escape(that[1][0].text)}"
    told = search(f"(on | in | at | by | near) <{name} ((?! to) {_PLACING})+> {END}", before[-1].words)
    return replace(part, words=[*that.before, *told[1], *that.after]) if told else part


def with_antecedent(part: Part, before: list[Part]) -> Part:
    """ "My keys are on the desk. Find them" names what the remark named. A question so answered is no more than one."""
    mentions = [n for n, each in enumerate(before) if each.names]
    lost = [n for n in mentions if before[n].act in (Act.REMARK, Act.STATE) and search("my @", before[n].words)]
    pronoun = search(_PRONOUN, part.words)
    is_sought = bool(search("^ #find (it | them | one)", part.words))  # "Find them in the bedroom."
    index = max(lost if is_sought and lost else mentions, default=None)
    if (part.names and not is_sought) or not pronoun or index is None or before[index].act in (Act.DRIVE, Act.AVOID):
        return part
    last = before[index]
    # "Where is the bench in the hall? Go there" is about the bench.
    is_place = pronoun[0][0].text in ("there", "her", "him") and last.act is not Act.QUESTION
    is_place &= not places_a_thing(last.words)
    is_named = search("(in | at | by | near) [the] @" if is_place else "my | our", last.words)
    if last.act in (Act.NEED, Act.STATE) and not is_named:
        return replace(part, act=Act.REMARK)  # The need says where.
    named = [
        f"my {NAME} [~] (on | by | near | beside) <{THING} [_]*>",
        f"(in | at | by | near) <{THING} [_]*>",
    ] * is_place + [
        f"<(?= the | that | an? | my | our) {THING} [_]*>",
        f"<{NAME}>",
    ]
    found = search(named, last.words)
    thing = rewrite(found[1], [say("", f"is out of {NAME}", _PREDICATE, "is | are | . | ! | ?")]) if found else []
    if last.act in (Act.QUESTION, Act.STATE, Act.NEED):
        before[index] = replace(last, act=Act.REMARK, advice="")
    link = [standing_for(pronoun[0], "to")] * (pronoun[0][0].text in ("there", "in", "inside"))
    return replace(part, words=[*pronoun.before, *link, *thing, *pronoun.after])


def places_a_thing(statement: Sequence[Word]) -> bool:
    """After "there is a kettle in the kitchen", "there" is at the kettle. A spill would only tell of the room."""
    found = search(
        f"^ [i think] [there (is | are)] (?! my | our) <{THING}> [is | are] {LOCATING} ...2 the @", statement
    )
    return found is not None and lexicon.is_noun_for_sure(found[1][-1].text)
