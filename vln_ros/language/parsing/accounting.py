"""Whether every word that steers or chooses went into the plan.

These are sides, ordinals, counts, distances and names. One that is in no subgoal must be plainly harmless, since a
robot that passed over it would claim to have arrived at the wrong place. `faults` counts the commands' distances.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vln_ros.core.plans.landmarks import ANY_ROOM, ATTRIBUTES, CORRIDORS
from vln_ros.core.types import Action, Span, Subgoal
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.faults import Fault
from vln_ros.language.parsing.qualifiers import PREMISES, PURPOSES, WAYS_THROUGH, is_told_by_the_walls
from vln_ros.language.parsing.speech import advice, forms
from vln_ros.language.parsing.speech.parts import Act, Part
from vln_ros.language.parsing.wording.context import OBJECTS
from vln_ros.language.parsing.wording.lexicon import is_noun_for_sure
from vln_ros.language.parsing.wording.patterns import either, rewrite, say, search
from vln_ros.language.parsing.wording.phrases import (
    A_SIZE,
    AMOUNT,
    BE,
    CORRIDOR,
    COUNT,
    ENCLOSURE,
    END,
    EVERYWHERE,
    LOCATING,
    NAME,
    ON_A_SIDE,
    ROOM,
    SIDE,
    START,
    THING,
    WAY,
)
from vln_ros.language.parsing.wording.text import Role, Word, names_in, phrase_of

_NO_LANDMARKS = {START, EVERYWHERE, *ANY_ROOM, *PREMISES, *CORRIDORS}
_SEVERAL = r"(two | three | four | five | \d+)"
_NO_TURN = "(?<! turn | go | bear | veer | a | the | your)"
_OTHER_SENSES = say(
    "",
    f"{_NO_TURN} right (?= {LOCATING} | t?here | after | before | past | through | up | down | across | ahead"
    " | away | now | when | where | as | into | out | around)",
    "(is | are | all) right",
    f"{_NO_TURN} left (?= {either(OBJECTS)}) | (i | we | have | has | was) left",
    f"({_SEVERAL} | one | some | any | few) [@]* [is | are] left {END}",
    f"{SIDE} [side | corner | edge | end] of | (its | their) {SIDE}",  # Of a thing, which the plan holds as near it.
    f"{COUNT} (@time | @day | @thing) | {A_SIZE}",
)
_SCENERY = say(
    "",
    f"(with | keep\\w* | so [that] | and) {THING} [of {NAME}] [is | are] [~] {ON_A_SIDE}",
    f"{THING} behind you | {either(PURPOSES)} [~] {THING} | {ON_A_SIDE} and {SIDE}",
    f"(that | which) (turns | bends | curves) ...3 {SIDE}",
)
_SIDE_OF_A_NEIGHBOUR = say("$1", f"<@ (~)+ {NAME} ...4> (on | to | at) (the | your) {SIDE}")
_RULING_OUT = either(lists.REFUSING)
_AN_ORDINAL = f"(the | your) [very] (?! @) {COUNT} | (?! @ | first) {COUNT} (?= @ | one | {SIDE})"
_COUNTED_WAYS = either(f"@{each}s" for each in {*WAYS_THROUGH, *CORRIDORS, "room", "aisle", "left", "right"})
_A_COUNT = f"(?<! the | those | these | between) {_SEVERAL} [more] [@]* {_COUNTED_WAYS}"
_ALL_THE_WAY = f"to (the | its) [very | far | other]* (end | bottom) {END}"
_JUST = "[right | just | directly | immediately | straight]"
_BY = "(next to | beside | opposite | across [from] | facing | after | before)"
_BEYOND_A_PLAN = (
    "(second | third | the next) (to | from) [the] last | last but one | the (room | one) next door",
    f"(#enter | # ...6 (?<! door | doorway) (to | into)) the room {_JUST}"
    f" (({_BY} | past | beyond | behind) {THING} | {_BY} [it | you]) {END}",
    f"(?<! @) (to | in | into) the (room | area) {_JUST} {_BY} the [@]* (?! {CORRIDOR}) {ROOM} {END}",
    f"(#leave | #exit | out) ... the door {_JUST} (opposite | across) [the {CORRIDOR}] {END}",
    f"the middle (?! of | {WAY}) [~] (@ | one) ((?! #) _)* $",
    f"#stop halfway {END} | #go halfway (down | along | up) the {CORRIDOR} [and #stop] {END}",
)
"""Ways to choose a goal that no subgoal can hold."""

_OF_THE_GOAL = (
    # Not "it is cold in the hall".
    f"^ (it | that) (?! {BE} ([too | very | so] @ | for | my | our)) ... {LOCATING} ...2 (the | our) @",
    f"(?! ^) (it | one) {LOCATING} ...2 (the | our) @",
    f"^ the (one | @thing | @place | @spot) ... {BE}",
)
_IDLE = (
    f"^ [because | since] {THING} (is | are) [~] _ {END}",  # "The floor is slippery."
    "^ (thanks | sorry | because | since) | ^ (i | we) ... (my | our) @",
)


def unaccounted(parts: Sequence[Part], words: Sequence[Word], subgoals: Sequence[Subgoal]) -> Iterator[Fault]:
    """Each clause and each remark that has such a word. `words` are the commands', which the subgoals' spans count."""
    yield from _in_clauses(words, subgoals)
    if beyond := search(_BEYOND_A_PLAN, words):
        yield beyond[0], advice.LEFT_OVER
    yield from _in_remarks(parts, set(words), is_aimless=all(map(_only_sets_off, subgoals)))


def _in_clauses(words: Sequence[Word], subgoals: Sequence[Subgoal]) -> Iterator[Fault]:
    for span in pairwise(sorted({0, len(words), *(edge for each in subgoals for edge in each.span)})):
        clause, read = words[slice(*span)], [each for each in subgoals if each.span == span]
        said = rewrite(clause, [_OTHER_SENSES, _SCENERY])
        if not read and search(f"(past | #pass) ...4 {COUNT} @", clause):  # The next step counts it.
            continue
        asked, ruled_out = (found.before, found.after) if (found := search(_RULING_OUT, said)) else (said, [])
        if _is_told_only_by_a_rival(asked, ruled_out, read, is_alone=len(subgoals) == 1):
            yield clause, advice.WHICH
        elif _loses_a_choice(asked, read) or _loses_a_name(asked, span, words, subgoals):
            yield clause, advice.LEFT_OVER


def _in_remarks(parts: Sequence[Part], steering: set[Word], is_aimless: bool) -> Iterator[Fault]:
    for index, part in enumerate(parts):
        if part.act not in (Act.REMARK, Act.STATE) or steering.issuperset(part.names or part.words):
            continue
        before, after = parts[:index], parts[index + 1 :]
        may_be_the_goal = is_aimless and search("(in | at | by) the @", part.words)
        if may_be_the_goal or _may_tell_which(part, before, after, steering) or _steers(part, before, after):
            yield part.words, advice.LEFT_OVER


def _may_tell_which(remark: Part, before: Sequence[Part], after: Sequence[Part], steering: set[Word]) -> bool:
    """Whether it follows the last command, speaks of the goal, and names a room or a thing that no command does."""
    is_last = any(each.act is Act.DRIVE for each in before) and not any(e.act is Act.DRIVE and e.names for e in after)
    known = {word.text for word in steering}
    is_new = any(is_noun_for_sure(word.text) and word.text not in known for word in remark.names)
    return is_last and is_new and bool(search(_OF_THE_GOAL, remark.words)) and not search(_RULING_OUT, remark.words)


def _only_sets_off(subgoal: Subgoal) -> bool:
    """ "Go ahead", which after "we are in the lounge" is no order to drive straight on."""
    return subgoal.action is Action.MOVE and not (subgoal.turn_rad or subgoal.distance_m)


def _is_told_only_by_a_rival(
    asked: Sequence[Word], ruled_out: Sequence[Word], read: Sequence[Subgoal], is_alone: bool
) -> bool:
    """As in "the chair, not the red one", and in "the other chair" with no route to tell which that is."""
    has_a_rival = search(f"({SIDE} | {COUNT} | {either(ATTRIBUTES)}) (?! @)", ruled_out)
    lacks_a_sort = search("@ ones?", ruled_out) and not search("@ @", asked)  # "The bin, not the recycling one"
    is_unclear = has_a_rival or lacks_a_sort or (is_alone and search("the other @", asked))
    return bool(is_unclear) and any(each.names_a_thing and not _is_told_apart(each) for each in read)


def _is_told_apart(subgoal: Subgoal) -> bool:
    has_looks = subgoal.landmark is not None and subgoal.landmark.phrase != subgoal.landmark.kind
    return has_looks or bool(subgoal.side or subgoal.ordinal or subgoal.beside or subgoal.room or subgoal.not_room)


def _loses_a_choice(said: Sequence[Word], read: Sequence[Subgoal]) -> bool:
    """Whether a side, an ordinal, a count of ways or "the end" is in none of the clause's subgoals."""
    sides = {math.copysign(1, way) for each in read for way in (each.turn_rad, each.then_rad, each.side) if way}
    is_counted = any(each.ordinal or each.beside for each in read)
    return (
        not sides.issuperset(_sides(rewrite(said, [_SIDE_OF_A_NEIGHBOUR])))
        or bool(search(_AN_ORDINAL, said) and not is_counted)
        or bool(search(_A_COUNT, said))
        or bool(search(_ALL_THE_WAY, said) and not any(each.landmark for each in read))
    )


def _loses_a_name(said: Sequence[Word], span: Span, words: Sequence[Word], subgoals: Sequence[Subgoal]) -> bool:
    """A name may go unused where it only describes the way, so long as a later landmark says where that leads."""
    read, named = [each for each in subgoals if each.span == span], [each for each in subgoals if each.landmark]
    leads_on = named and (named[-1].span != span if read else named[-1].span > span)
    is_scenery = any(map(is_told_by_the_walls, read)) and not search(f"^ ((?! which | that | where) _)+ {BE}", said)
    if leads_on or is_scenery:
        return False
    landmarks = [name for each in read for name in (each.landmark, each.between, *(n for n, _ in each.beside)) if name]
    used = {word for each in landmarks for word in words[slice(*each.span)]}
    implied = _NO_LANDMARKS | {room for each in subgoals for room in (each.room, each.not_room)}
    goes_through = any(each.action in (Action.LEAVE, Action.PASS) for each in read or subgoals[-1:])
    harmless_heads = ATTRIBUTES | WAYS_THROUGH if goes_through else ATTRIBUTES
    unused = filter(used.isdisjoint, names_in(said))
    return any(phrase_of(name) not in implied and name[-1].text not in harmless_heads for name in unused)


def _steers(remark: Part, before: Sequence[Part], after: Sequence[Part]) -> bool:
    """Whether a remark is more than scenery, a reason, small talk, or what the robot is not to do."""
    said = rewrite(remark.words, [_OTHER_SENSES])
    if search(f"{_RULING_OUT} | no", said):
        return False
    route = [each for each in before if each.act is Act.DRIVE]
    chooses = bool(_sides(said) or search(f"{AMOUNT} | {_AN_ORDINAL}", said))
    is_of_the_robot = not remark.names or search("^ (it | that) (is | will)", said)
    if _sides(rewrite(said, [say("", f"(the | your) {SIDE}")])) or (route and chooses and is_of_the_robot):
        return True
    # Whatever else it says, it is scenery unless the route would end in the middle of nowhere without it.
    leads_on = any(each.act is Act.DRIVE and search(forms.LEADING_SOMEWHERE, each.words) for each in after)
    if not route or leads_on or search(forms.ENDING, route[-1].words):
        return False
    return chooses or bool(search(f"the @ | {ENCLOSURE}", said) and not search(_IDLE, said))


def _sides(words: Sequence[Word]) -> set[int]:
    return {1 if word.text == "left" else -1 for word in words if word.text in lists.SIDES and word.role is Role.OTHER}
