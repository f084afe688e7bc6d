"""What can be wrong with a route whose every command was understood."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vln_ros.core.plans.json_form import MAX_DISTANCE_M, MAX_NAME_CHARS, MAX_NEIGHBOURS, MAX_STEPS, MAX_TURN_DEGREES
from vln_ros.core.types import Action, Landmark, Subgoal
from vln_ros.language.parsing.speech import advice
from vln_ros.language.parsing.speech.parts import Act, Part
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.patterns import search
from vln_ros.language.parsing.wording.phrases import END, EVENT, NAME, THING
from vln_ros.language.parsing.wording.text import Role, Word

Fault = tuple[Sequence[Word], str]
"""The words at fault, and the advice."""

_VAGUE = re.compile(r"((usual|normal|favou?rite|best|correct) )?(place|spot|thing)")


def route_faults(words: Sequence[Word], subgoals: Sequence[Subgoal], avoid: Sequence[Landmark]) -> Iterator[Fault]:
    if not subgoals:
        yield words, advice.NOWHERE
        return
    if len(subgoals) > MAX_STEPS:
        yield words[subgoals[MAX_STEPS].span[0] :], f"a plan has at most {MAX_STEPS} steps"
    for each in subgoals:
        said = words[slice(*each.span)]
        if each.landmark and each.action is not Action.LEAVE and each.landmark.phrase in {a.phrase for a in avoid}:
            yield said, f"the {each.landmark.phrase} is also to be avoided; say which is meant"
        if each.landmark and _VAGUE.fullmatch(each.landmark.phrase) and each is subgoals[-1]:
            yield said, advice.NOWHERE
        if any(_is_no_name(words[slice(*name.span)]) for name in _landmarks(each)):
            yield said, advice.UNKNOWN
        if each.landmark and search(f"^ {EVENT} $", words[slice(*each.landmark.span)]):
            yield said, advice.POINTING
        if search("to @home (?! @)", said):
            yield said, advice.NO_HOME
        if search(f"(^ | to) {THING} , [the] {NAME} {END}", said):  # A second stop, a correction, or another name?
            yield said, advice.AGAIN
        if not fits_a_plan(each):
            yield said, advice.TOO_LONG
    given = sum(b.text == "m" and b.role is Role.OTHER and a.text != "0" for a, b in pairwise(words))
    last, said = subgoals[-1], words[slice(*subgoals[-1].span)]
    if given > sum(bool(each.distance_m) for each in subgoals) or (last.action is Action.APPROACH and last.distance_m):
        yield words, advice.ONE_DISTANCE
    if search((f"# off [of] {THING} {END}", f"^ [~]* #go halfway (to | towards?) {THING} {END}"), said):
        yield said, advice.NOWHERE
    handed = search(f"^ [~]* #pass <{THING}> {END}", words)  # "Pass the salt"
    if handed and not lexicon.is_noun_for_sure(handed[1][-1].text) and not handed[1][-1].literal:
        yield words, advice.ONLY_DRIVES
    if named := next((each for each in reversed(subgoals) if each.landmark), None):
        said, rest = words[slice(*named.span)], words[named.span[0] :]
        drives_on = search(f"(?! face | turn | stop | wait) # {'' if named is last else '...3 (it | them)'}", rest)
        if search("^ ...3 #face", said) and not drives_on:
            yield said, advice.FACING


def part_faults(parts: Sequence[Part]) -> Iterator[Fault]:
    for part, following in pairwise(parts):
        if following.act is Act.DRIVE and search(
            "^ (wait | stay | stop | stand) ... (seconds | until then)", part.words
        ):
            yield part.words, advice.CLOCK
        stays_out = search(rf"^ ...2 (enter\w* | go\w* (in | inside | into)) [it | there] {END}", following.words)
        if following.act is Act.AVOID and stays_out and search(f"(to | into) [the] (@)+ {END}", part.words):
            yield following.words, advice.THRESHOLD


def fits_a_plan(subgoal: Subgoal) -> bool:
    """Whether it is within the limits of the JSON form, which every plan must be able to take."""
    names = (subgoal.room, subgoal.not_room, *(each.phrase for each in _landmarks(subgoal)))
    return (
        max(map(len, names)) <= MAX_NAME_CHARS
        and len(subgoal.beside) <= MAX_NEIGHBOURS
        and 0 <= (subgoal.distance_m or 0) <= MAX_DISTANCE_M
        and abs(subgoal.turn_rad or subgoal.then_rad or 0) <= math.radians(MAX_TURN_DEGREES)
    )


def _landmarks(subgoal: Subgoal) -> list[Landmark]:
    return [each for each in (subgoal.landmark, subgoal.between, *(other for other, _ in subgoal.beside)) if each]


def _is_no_name(name: Sequence[Word]) -> bool:
    """Whether a verb or a small word has been taken for the name of a thing, so that its clause was misread."""
    if not all(word.role is Role.NAME and not word.literal for word in name):
        return False
    return len(name) == 1 and not lexicon.may_be_a_noun(name[0].text)
