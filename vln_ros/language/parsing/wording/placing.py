"""Rules that reduce the ways of saying where a thing is to a preposition: "the clock they keep in the hall"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vln_ros.core.plans.landmarks import is_room
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording.lexicon import is_noun_for_sure, parts_of_speech
from vln_ros.language.parsing.wording.patterns import either, rewrite, say, search
from vln_ros.language.parsing.wording.phrases import (
    AUXILIARY,
    BE,
    ENCLOSURE,
    END,
    MARK,
    NAME,
    NUMBER,
    ROOM,
    SIDE,
    THING,
    WANTED,
)
from vln_ros.language.parsing.wording.tagging import tagged
from vln_ros.language.parsing.wording.text import Role, Word, standing_for

_PREPOSITION = (
    "(in [front of] | inside | on [top of] | at | by | near | beside | behind | under | underneath | beneath | below"
    " | above | over | against | opposite | outside | between | (next | close | closest | nearest) to | across from)"
)
_HEDGE = "[just | right | over | out | up | down | back | away | there | somewhere]*"
_NO_PLACE = f"(way | morning | afternoon | evening | moment | meantime | {SIDE} an?)"
_A_PLACE = f"(?= {_PREPOSITION} (the | my | our | your | their | [an?] [@] {ROOM}) (?! {_NO_PLACE}))"
_OFTEN = r"(always | often | last | just | all | already | \w+ly)"
_SOMEONE = "(i | we | you | they | s?he | people | someone | somebody | everyone | everybody)"
_HELPING = f"[have | has | had | will | would | can | should | {_OFTEN}]*"
_PUT = (
    "(keeps? | kept | puts? | leaves? | left | stores? | stored | parks? | parked | placed | hung | installed | moved"
    " | uses? | used | find | found | see | saw | seen | spot | spotted | notice | noticed)"
)
"""The verbs of putting, keeping and finding."""

_PERSON = re.compile(r"(?<=[a-z])\s+(?P<name>[A-Z][a-z]+(\.?\s+[A-Z][a-z]+)*)")
_INTRANSITIVE = lists.VERBS - lists.split("find see keep leave want need park pass") | lists.split("be been sit work")
_TAKES_AN_OBJECT = f"(?! {AUXILIARY} | am | not | {either(_INTRANSITIVE)}) _"
_RESTS = "(sits? | stands? | hangs? | lies? | lives? | rests? | stays?)"
_IS = "(is | are | was | were | (has | have) been)"
_IS_KEPT = (
    f"({_IS} | {BE}) [{_OFTEN}] (kept | hung | put | left | found | stored | parked | placed | located | situated"
    " | positioned | mounted | installed | stacked | sitting | hanging | lying)"
)
_THAT = "[[,] (that | which)]"
_SENTENCE = f"<^ | {MARK} | and | so | hello | please>"
_CLAUSE = f"<^ | {MARK} | and | but | so | @>"
_FINDS = f"((?! you) {_SOMEONE} {_HELPING} {_PUT} | you {_HELPING} (find | see | spot))"

_AFTER_A_NAME = (
    # A verb that lacks its object is said of the name before it.
    say(
        "$1",
        f"<(?! {ROOM}) @> {_THAT} {_SOMEONE} {_HELPING} {_TAKES_AN_OBJECT} {_HEDGE} {_A_PLACE}",
        f"<@> {_THAT} {_SOMEONE} {_HELPING} (?! {AUXILIARY} | am | not) _ (on | in | at) {_A_PLACE}",
        f"<@> {_THAT} {_SOMEONE} (have | has) [got] {_HEDGE} {_A_PLACE}",
        f"<@> {_THAT} (the | my | our) [@] @ {_HELPING} (?! left) {_PUT} {_HEDGE} {_A_PLACE}",
        f"<@> {_THAT} {_SOMEONE} {_HELPING} {_PUT} (?= , the one)",
        f"<@> [,] (that | which) {_IS_KEPT} {_HEDGE} {_A_PLACE}",
        rf"<@> ((\w+ing | \w+ed | hidden | put) away | over there) {_A_PLACE}",
    ),
    say(
        "$1 in",
        f"<@> {_THAT} (belonging | belongs | ({_IS} | {_SOMEONE} {_HELPING}) (moved | taken | took)) to"
        f" (?= the [@]* {ROOM} (?! @))",
    ),
    say(
        "$1 near",
        f"<@> {_THAT} (you {_HELPING} see from | [is] (not [too] far from | within [easy] reach of)) (?= the)",
        f"<@> {_THAT} [is] in the same room as",
        f"<(?! {ROOM}) @> {_THAT} [is] [just | only | about] {NUMBER} m [away] from (?= the)",
    ),
    say("the $2 in the $1", f"the <[@]* {ROOM}> 's <{NAME}>"),
    say("$1 .", f"<{ROOM} | end> (, where (?= there (is | are)) | [,] where (?= you will (find | see)))"),
    say("$1 $2", f"<to | find> [the (place | spot)] where {_SOMEONE} [{_OFTEN}] (keep | store | put) <the {NAME}>"),
)

_STATEMENTS = (
    say(
        "$1 it is",
        f"{_CLAUSE} {_FINDS} (it | them) {_HEDGE} {_A_PLACE}",
        f"{_CLAUSE} it ([{_OFTEN}] {_RESTS} | {_IS_KEPT} | {BE} | was) [somewhere] {_A_PLACE}",
        f"{_CLAUSE} ((make | be) sure [that] it is | it (has | needs | ought) to be) (?= (the | an?) [_] one)",
    ),
    say(". it is in $1", f"(?! ^) [{MARK}] <the [@]* {ROOM}> is where (you will find it | it is) (?= {END})"),
    say("$1 , it", f"<({MARK} | @) it (is | has) ...8> [,] and (?= is | has)"),
    say(
        "$1 there is $2",
        f"{_SENTENCE} <(an? | two | three) {NAME}> {_RESTS} {_A_PLACE}",
        f"{_SENTENCE} we have [got] <an? {NAME}> somewhere",
    ),
    say("$1 $2 is", f"{_SENTENCE} <(?= the | an? | my | our) {THING}> {_IS_KEPT} {_A_PLACE}"),
    say("$1 is", f"<@ [that] {WANTED}> {_RESTS} {_A_PLACE}"),
    # The thing comes before its place, since a later "it" means the thing.
    say("$1 there is $2", f"{_CLAUSE} (we | they) [{_OFTEN}] (keep | store | have) <{THING}> {_HEDGE} {_A_PLACE}"),
    say(
        "$1 there is $3 $2",
        f"{_SENTENCE} {_HEDGE} <(?! at | on) {_PREPOSITION} {THING}> [,]"
        f" (there (is | are) | you will (find | see) | (is | are | {_RESTS}) (?= an? | the)) <{THING} [of {NAME}]>",
    ),
    say(
        "$1 there is $3 in $2",
        f"{_SENTENCE} <(the | an?) [@]* {ENCLOSURE}> (has [got] | contains)"
        f" <(?= an? | some | the | two | three) {THING} [of {NAME}]>",
    ),
)


def with_plain_places(words: Sequence[Word], instruction: str) -> list[Word]:
    """The words keep the roles that they had, since those of the others are not yet certain."""
    words = _with_someone(words, instruction)
    given, named = set(words), [each for word in tagged(words) for each in _with_owner(word)]
    placed = rewrite(named, (*_AFTER_A_NAME, *_STATEMENTS))
    return [word if word in given else replace(word, role=Role.OTHER) for word in placed if word.text != "'s"]


def _with_someone(words: Sequence[Word], instruction: str) -> Sequence[Word]:
    """ "The bike John parked" as "the bike someone parked". Only its capital tells a person's name from a thing's."""
    for found in _PERSON.finditer(instruction):
        before = [word for word in words if word.start < found.start("name")]
        after = [word for word in words if word.start >= found.end("name")]
        name = words[len(before) : len(words) - len(after)]
        if name and search(f"^ {_HELPING} {_PUT} {_HEDGE} ({_A_PLACE} | , the one)", after) and _ends_in_a_noun(before):
            words = [*before, standing_for(name, "someone"), *after]
    return words


def _ends_in_a_noun(words: Sequence[Word]) -> bool:
    found = search("(the | an?) [_] [_] <(?! that | which) _> [that | which] $", words)
    return found is not None and (is_noun_for_sure(found[1][0].text) or "ADJ" not in parts_of_speech(found[1][0].text))


def _with_owner(word: Word) -> list[Word]:
    """ "The kitchen's" as the room and its "'s"."""
    room = word.text.removesuffix("'s")
    return [replace(word, text=room), standing_for([word], "'s")] if room != word.text and is_room(room) else [word]
