"""What a statement says of where something is: "the lift is on your right", "it is the second door"."""

from collections.abc import Sequence
from typing import NamedTuple

from vln_ros.core.plans.landmarks import DOORS
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.patterns import either, rewrite, say, search
from vln_ros.language.parsing.wording.phrases import (
    A_SIZE,
    AMOUNT,
    BE,
    CORRIDOR,
    COUNT,
    END,
    LOCATING,
    MARK,
    NAME,
    ON_A_SIDE,
    SIDE,
    THING,
    WANTED,
)
from vln_ros.language.parsing.wording.text import Word

DOOR = f"([@]* {either(DOORS)} | room)"
A_DOOR = f"(the | your) [very] (({COUNT} | next) {DOOR} | {DOOR} (?= {ON_A_SIDE} | at the))"
A_WAY = (
    f"({A_DOOR} | (the | your) ({COUNT} | next) ({SIDE} | [_] {ON_A_SIDE})"
    f" | the ({CORRIDOR} | turning | aisle) {ON_A_SIDE})"
)
A_PATH = (
    f"((through | past | down | along | up | out of | across | around) (the | that | this) (?! ...2 from)"
    f" | (?! {A_SIZE}) {AMOUNT})"
)
IN_VIEW = (
    f"({ON_A_SIDE} | ahead | in front | facing you | opposite you | there | on {END} | behind you | (past | beyond) it)"
)

_A_PLACE = f"({A_WAY} | {A_PATH} | {IN_VIEW} | {LOCATING} | after | before)"
_HEDGE = "[just | right | straight | directly | immediately | then | now | only | about | roughly | another]*"
_THE_GOAL = (
    r"(where (you | i | we) ...3 (stop\w* | wait\w* | finish | end | go | going | be | you | headed | heading)"
    " | (your | the) [final] (goal | destination | target | stop) | it | mine | ours | yours"
    f" | the (one | place | spot) [{WANTED} | to (stop | wait)] | what {WANTED})"
)
_THERE_IS = (
    "(there (is | are | will be | should be) | you [will | should | can] [then | now | soon]"
    " (see | find | notice | spot | hit | meet | get to | come to | be (facing | at | by)))"
)
_SUBJECT = "(?= the | an? | my | our | @) ((?! , | you | i | where | that | which | is | are | be) _)+"

SPELLED_OUT = (
    say("$1 #take", f"<#take the ...4 {SIDE} [,] [and] then> (?= the {COUNT} {DOOR})"),
    say("$1 it is the", f"<(?! ^) _ (, | .) [and] [then]> [the] (?= {COUNT} [{DOOR}] {ON_A_SIDE} (?! {BE}))"),
    say("it is the", f"it is (?= {COUNT} [{DOOR}] {ON_A_SIDE})"),
    say("$1 , it is", f"<@> [,] (that | which) {BE} (?= the {COUNT} [{DOOR}] {ON_A_SIDE})"),
    say("$1 it is", f"<@ (. | ! | ?)> (?= the ones? {LOCATING} (?! ...8 ({BE} | has been)))"),
    say("it is the $2 $1", f"the <door | room> {WANTED} {BE} the <{COUNT} | next> [one] (?= {ON_A_SIDE})"),
    say("it is", f"the (one | door | room) {WANTED} {BE}"),
    say("$1", f"<@> [that] {WANTED} (?= {BE})"),
    say("$1 is the goal", f"<@> {BE} ((what | the one) {WANTED} | the (place | spot) to (stop | wait))"),
    say("$1 #stop there", f"<(?! ^) {MARK} [and]> (that | this) {BE} {_THE_GOAL} (?= {END})"),
)
"""Rules for a whole instruction, after which each such statement is a part of its own."""

_SUBJECT_FIRST = (
    say("it is", "^ you (want | need) (?= the)", f"^ #find it (?= {LOCATING})"),
    say("$2 is $1", f"^ <{A_WAY} [{ON_A_SIDE}]> {BE} <(?! {_THE_GOAL}) {THING}> (?= {END})"),
    say("there is $2 $1", f"^ (?! there) <{_HEDGE} {IN_VIEW} [side | of you]> [,] ({BE} | {_THERE_IS}) <{THING}>"),
)
_OF_A_THING = (
    f"^ (i | we) (am | are | will be) [waiting] (at | by | in | near) <{THING}> <[_]*>",
    f"^ <{_SUBJECT}> {BE} {_HEDGE} <(?= {_A_PLACE}) [_]*>",
    f"^ {_THERE_IS} <{THING} [of {NAME}] | (an? | the) turning> {_HEDGE} <[_]*>",
)
_NEXT_TO_IT = (
    f"^ (it has [got] | {_THERE_IS}) <{THING}> {_HEDGE}"
    f" <next to | beside | by | near | opposite | behind | in front of | above | over | on [top of] | under> it"
    f" (?= {END})"
)


class Whereabouts(NamedTuple):
    """ "The lift is on your left" has a `thing` and a `place`. "It is on your left" has only the place."""

    thing: Sequence[Word]
    place: Sequence[Word]

    @property
    def is_a_route(self) -> bool:
        """Whether the place is told by how to get there."""
        return bool(search(f"^ ({A_WAY} | {A_PATH})", self.place))


def whereabouts(statement: Sequence[Word]) -> Whereabouts | None:
    said = rewrite(statement, _SUBJECT_FIRST)
    if found := search(f"^ (it | that | they) {BE} {_HEDGE} <(?= the | {_A_PLACE}) [_]*>", said):
        return Whereabouts((), found[1])
    found = None if search("not | never | no", said) else search(_OF_A_THING, said)
    return Whereabouts(found[1], found[2]) if found else None


def declared_goal(statement: Sequence[Word], is_en_route: bool) -> list[Word]:
    """From "the lifts are where you stop". "The lab is mine" names a goal only at the end of a route."""
    found = search(f"^ <{_SUBJECT}> {BE} <{_THE_GOAL}> (?= {END})", statement)
    if not found or (search("yours", found[2]) and not any(lexicon.is_noun_for_sure(each.text) for each in found[1])):
        return []  # "The choice is yours."
    return [*found[1], *found.after] if is_en_route or search("you | yours? | goal", found[2]) else []


def neighbour_of_it(statement: Sequence[Word]) -> list[Word]:
    """ "Next to a lamp", from "there is a lamp next to it". "A parcel on it" is more likely the reason for going."""
    if not (found := search(_NEXT_TO_IT, statement)):
        return []
    is_a_mark = found[2][0].text not in ("on", "under") or lexicon.is_noun_for_sure(found[1][-1].text)
    return [*found[2], *found[1], *found.after] if is_a_mark else []
