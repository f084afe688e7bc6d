"""From the commands of an instruction to its subgoals, with what only the whole route can say of each."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from vln_ros.core.plans.landmarks import CORRIDORS, DOORS, landmark, way_of
from vln_ros.core.types import Action, Subgoal
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.clauses import fold
from vln_ros.language.parsing.qualifiers import PREMISES, is_a_way_through
from vln_ros.language.parsing.speech.parts import Part
from vln_ros.language.parsing.subgoals import read_subgoals
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.patterns import either, rewrite, say
from vln_ros.language.parsing.wording.phrases import (
    AMOUNT,
    BREAK,
    CORRIDOR,
    COUNTS,
    ENCLOSURE,
    END,
    EVERYWHERE,
    GO,
    MARK,
    NAME,
    ON_A_SIDE,
    ROOM,
    SIDE,
    START,
    THING,
)
from vln_ros.language.parsing.wording.text import Role, Word, standing_for

_STAND_INS = {START: Action.RETURN, EVERYWHERE: Action.EXPLORE}
_LITTLE_M = 0.5  # "Back up", and "forward a bit".
_LONGEST_LIST = 6  # Each pass spells out one more of "go to the bed, the desk, the sink and the door".
_WAY = f"(forwards? | ahead | straight | back | backwards? | [to (the | your)] {SIDE})"
_VISIT = "((#go | #head | #drive | #walk | #move) to | #visit | #find)"
_MEANWHILE = (
    rf"(from there | (?! @) (on | back | over | up | down | out | outside | inside | across | straight | \w+ly)"
    f" | (?<! the | your) {SIDE} | a bit | all the way)"
)
_ONWARD_TO = f"(?= (to | into | towards?) [the] [farthest] (?! {SIDE}) @)"
_OPENING = "(@door | @doorway | @entrance | @entry | @archway)"
_WAITING = "(#stop | #wait | #stand | #park | you are)"
_BEFORE_A_ROOM = r"(outside [of] | (opposite | in front of) (?= the [@]* (\w*rooms? | office | toilets | ward)))"
_AFTERWARDS = "(followed by | [and] (after that | afterwards | next))"
_BY_A_THING = f"(next to | beside | by | near) (?! the [@]* ({ENCLOSURE} | @stairs) (?! @)) the {NAME} (?= {END})"
_NEXT_STOP = (
    f"(, (?= {THING} [, {THING}]* [,] (and | then) [finally | lastly] (the @ | [@]* {ENCLOSURE}))"
    rf" | [,] and [also] (?= the @ | {ROOM} (?! @) | @ @\d\S*) | , and (?= {ENCLOSURE} (?! @))"
    " | [,] [and] (then | finally | lastly) [finally] (?= [the] @))"
)
_NEXT_PASSED = f"([,] (and [then] | then) | , (?= {THING} [, {THING}]* [,] and the @)) (?= the @)"
_SHORT_OF_IT = f"(away | short | ([away] from | before | in front of) (it | them)) {BREAK}"
_AND = f"({MARK} | and | but | then)+"
_BOUND_FOR = f"({_VISIT} | #approach | {GO} towards?)"
_SOONER = f"{_AND} <{_WAITING} [~]* {THING}> before you (get there | (get to | reach) (it | them)) {BREAK}"
_THEN_AT = f"<(?= the) (?! the [@]* {CORRIDOR}) {THING}> <{_AND} ({_WAITING} [~]* | [{GO}] to) the {NAME}>"
_CLOSE_TO = "(next to | beside | by | near | under | underneath | beneath | below | behind | opposite | in front of)"
_THEN_WITHIN = f"({MARK} | and | then)+ (#find | #stop | #wait) [~]* {NAME} (in there | inside [it]) {END}"
_SPELLED_OUT = (
    say("$1", f"<{MARK}> ,"),
    say("$1 then", f"<@> ([first] [,] {_AFTERWARDS} | first [,] and) [,] (?= the @)"),
    say("#go to", "^ first (?= the @)"),
    say("$1", f"<@> right {_ONWARD_TO}", f"<@ | corner | it> , (?= to the {SIDE} of)"),
    say("$1 , #go $2", f"<@ [{ON_A_SIDE}]> [,] [and] <{_MEANWHILE}+> {_ONWARD_TO}"),
    say("", "from t?here"),
    say("$1 , #go", "<@> (, | and)+ (?= (down | up | along | across | out [of | through]) the [~] @)"),
    say("$1 ,", "<@> . (?= not)"),
    say("$1", f"<@> . (?= (in | by | near | beside | next to | opposite) {THING} {END})"),
    say("$1 , #go", f"<@ ((?! # | {MARK} | and | then | that | which | leading) ~)+> [to #go] (?= into [~] @)"),
    *(say(f"$1 the {nth} $2", f"<past | #pass> {count} <{NAME}> (?! ... @)") for nth, count in COUNTS),
    say("$1 with", "<@> (that | which) (has | have) [got]"),
    say("", "(until | till) the (@)+ ends", f"on its @own (?= {_CLOSE_TO} | in)"),
    say("#go backwards", "#reverse"),
    say("$1 at the $2 @door", f"<{_WAITING}> [just | right] {_BEFORE_A_ROOM} the <[@]* {ROOM}> (?! @)"),
    say(
        "$1 $3 $2",
        f"<((#stop | #wait | #stand) ...2 (in | inside | outside | at | by | of | near | beside) | {_VISIT}"
        f" | ({_VISIT} | {_WAITING} [~]*) {THING} {_CLOSE_TO}) the>"
        f" <{_OPENING}> (to | into) the <[@]* {ROOM}> (?= {END})",
    ),
    say("$1 $3 $2", f"<{_WAITING}> <(in | on) the [@]* {ROOM}> [,] <{_BY_A_THING}>"),
    say("$1 $2", f"<inside> the {_OPENING} (of | to) <the [@]* {ROOM}> (?! @)"),
    say("$1", f"<{_VISIT}> both"),
    say("$1", f"<@> [,] any ({NAME} | one) [will do] {BREAK}"),
    say("#stop $2 from $1", f"{_BOUND_FOR} <{THING}> {_AND} #stop [~] <{AMOUNT}> {_SHORT_OF_IT}"),
    say("#go towards $1 , $2 , not in $1", f"{_BOUND_FOR} <the [@]* {ROOM}> {_SOONER}"),
    say("#go towards $1 , $2", f"{_BOUND_FOR} <{THING}> {_SOONER}"),
    # "It" is the last landmark, which tells the next from its like.
    say("$1 $2 $3 $1", f"{_THEN_AT} [just | right | directly] <{_CLOSE_TO}> (it | them) {BREAK}"),
    say("$1 $2 near $1", f"{_THEN_AT} just (before | after | beyond | past) (it | them) {BREAK}"),
    say("$1", f"<(#enter | into) ...6> {_AND} {_WAITING} [~] inside the {_OPENING} {END}"),
    say("$1", f"<@ [~]> on the ((opposite | far | back) wall {BREAK} | wall (?= {_CLOSE_TO} the))"),
    say("$1 into", f"<#go | #head> to (?! ...3 {either(lexicon.FIXTURES)} {BREAK}) (?= {THING} {_THEN_WITHIN})"),
    # Each thing in a list is passed in its turn.
    *[say("$1 $2 , then #go past", f"<past | #pass> <{THING} [{ON_A_SIDE}]> {_NEXT_PASSED}")] * _LONGEST_LIST,
    say("$1 , then #go through", f"<through {THING}> [,] [and] then (?= the @)"),
    say("$1 by", f"<to {THING}> , (?= #passing | #going (past | through))"),
    say("$1 , #go", f"<(#follow | #pass | past) {THING} on (the | your) {SIDE}> (?= to the @)"),
    say("$1 , via", f"<via {THING}> (and [then] | then) (?= the @)"),
    *[say("$1 , then #go to", f"<{_VISIT} {THING}> {_NEXT_STOP}")] * _LONGEST_LIST,
    say("$1 , then #go to", f"<{_VISIT} [the] [@]* {ROOM}> and (?= {ENCLOSURE} {END})"),
    say("#go $1", f"^ [,] <forwards? | ahead | straight | back | backwards? | {AMOUNT}>"),
    say(
        "$1 , then #go",
        f"<{_WAY} {AMOUNT}> [, | and]* (?= {_WAY} {AMOUNT} | {AMOUNT} {_WAY})",
        f"<{AMOUNT} {_WAY}> ([, | and]* (?= {AMOUNT} {_WAY}) | (, | and)+ (?= {_WAY} {AMOUNT}))",
    ),
    say("then #go $1", f"then <to | in | into | {_WAY}>"),
    say("$1 through", f"<(#enter | #reach) {THING}> by (?= [the] [@]* (@door | @entrance | @gate))"),
    say("$1 @corner", "<(#go | #head | #drive | #move) (to | into) the [~]> corner (?! of | @)"),
    say("through", "#use | #using"),
)
_TRAVELLING = (lists.VERBS | lists.PASSING | {"into", "out"}) - lists.TURNING - lists.STOPPING
_TRAVELLING -= lists.split("make face facing look see around")
_ON_THE_WAY = lists.split("until till when once from face facing keep keeping") | lists.PARTS - {"front"}
_GOING_THROUGH = re.compile(
    r"\b(enter|(go|walk|drive|head|step|continue) (on |straight )?(through|into|in|inside))\b(?! front)"
)
_ANOTHER = lists.split("next other")
_VISITING = lists.STOPPING | lists.split("to find locate reach")


class _Step(NamedTuple):
    subgoal: Subgoal
    said: set[str]

    def says(self, words: frozenset[str] | set[str]) -> bool:
        return not self.said.isdisjoint(words)

    @property
    def phrase(self) -> str:
        return self.subgoal.landmark.phrase if self.subgoal.landmark else ""

    @property
    def enters_a_room(self) -> bool:
        return self.subgoal.distance_m is None and self.says({"room", "area"}) and self.says({"into", "enter"})

    @property
    def only_turns(self) -> bool:
        subgoal, is_measured = self.subgoal, "degrees" in self.said
        travels = self.says(_TRAVELLING - {"take", "go"} if is_measured else _TRAVELLING)
        is_turn = is_measured or self.says(lists.TURNING | {"u-turn"})
        return bool(is_turn and subgoal.turn_rad and not (subgoal.landmark or subgoal.distance_m or travels))


def read_route(parts: Sequence[Part]) -> tuple[list[Word], list[Subgoal]]:
    """The words that steer, and the subgoals in the order of carrying out. Their spans count those words."""
    words = rewrite([word for part in parts for word in _linked(part)], _SPELLED_OUT)
    folded = [word.literal or text for word, text in zip(words, fold([word.text for word in words]), strict=True)]
    subgoals = read_subgoals(folded, [word.role is Role.NAME for word in words]) if words else []
    steps = [_Step(_without_stand_ins(each), set(folded[slice(*each.span)])) for each in subgoals]
    steps = [_continued(step, folded, subgoals) for step in steps]
    steps = [step for last, step in pairwise([None, *steps]) if step and not _repeats(step, last)]
    steps = [step for step, then in pairwise([*steps, None]) if step and not _only_says_where(step, then)]
    exact = (_exact(step, steps[index + 1 :], is_first=not index) for index, step in enumerate(steps))
    return words, [each for subgoals in exact for each in subgoals]


def _linked(part: Part) -> list[Word]:
    """Its words, with a comma before a command that nothing else announces."""
    lead, first = [word for word in part.lead if word.text not in ("hello", "please", "so", "now")], part.words[0]
    is_bare = not lead and (part.lead or (first.role is Role.VERB and not lexicon.is_gerund(first.text)))
    return [*([standing_for([first], ",")] if is_bare else lead), *part.words]


def _continued(step: _Step, folded: Sequence[str], subgoals: Sequence[Subgoal]) -> _Step:
    """With what the clauses after it add, if they name nothing: "turn left and go", "find a door and go through"."""
    subgoal, end = step.subgoal, step.subgoal.span[1]
    unread = folded[end : min((each.span[0] for each in subgoals if each.span[0] >= end), default=None)]
    if not subgoal.landmark:
        return step._replace(said=step.said | _TRAVELLING.intersection(unread))
    is_a_way = subgoal.action in (Action.REACH, Action.APPROACH) and is_a_way_through(subgoal.landmark)
    goes_through = _GOING_THROUGH.search(" ".join(unread))
    return step._replace(subgoal=replace(subgoal, action=Action.PASS)) if is_a_way and goes_through else step


def _without_stand_ins(subgoal: Subgoal) -> Subgoal:
    phrase = subgoal.landmark.phrase if subgoal.landmark else ""
    return next((Subgoal(subgoal.span, action) for word, action in _STAND_INS.items() if word in phrase), subgoal)


def _repeats(step: _Step, last: _Step | None) -> bool:
    """ "Go through the door and leave the room" leaves only one. "Enter the lab. In the lab, stop" enters only one."""
    if last and step.subgoal.action is last.subgoal.action is Action.ENTER and not step.says(lists.VERBS):
        return step.phrase == last.phrase
    leaves = step.subgoal.action is Action.LEAVE and step.says({"room"}) and step.subgoal.turn_rad is None
    is_any = leaves and step.phrase == "room"
    if last is None or last.subgoal.action in (Action.REACH, Action.APPROACH):
        return False
    return is_any and last.says(DOORS | lists.LEAVING)


def _only_says_where(step: _Step, then: _Step | None) -> bool:
    """ "Go down the corridor and take the second left" has one step, since the second says all that the first does."""
    subgoal = step.subgoal
    if step.phrase in PREMISES and then is not None:  # "Enter the house" names nothing that the robot could look for.
        return not (subgoal.turn_rad or subgoal.then_rad) and step.says({"enter", "into", "inside"})
    if then and lexicon.singular(step.phrase) == then.phrase and then.subgoal.ordinal > max(subgoal.ordinal, 1):
        # In "pass the first bed and stop at the second", the bed that is passed is one of those that are counted.
        is_in_line = subgoal.ordinal >= 0 and subgoal.side in (0, then.subgoal.side)
        return is_in_line and step.says({"past", "pass"}) and not (subgoal.turn_rad or subgoal.then_rad)
    is_plain = subgoal.action is Action.PASS and not (subgoal.turn_rad or subgoal.side or subgoal.ordinal)
    is_along = bool(is_plain and subgoal.landmark and subgoal.landmark.phrase in CORRIDORS and not subgoal.distance_m)
    return is_along and then is not None and then.subgoal.turn_rad is None and way_of(then.subgoal) is not None


def _exact(step: _Step, later: Sequence[_Step], is_first: bool) -> Iterator[Subgoal]:
    """A turn that no drive follows is made on the spot. Any other is the heading of what follows."""
    subgoal = step.subgoal
    drives_on = bool(later) and later[0].subgoal.action not in _STAND_INS.values() and not _is_on_the_spot(step, later)
    if subgoal.landmark:
        is_last = not any(each.subgoal.landmark or each.subgoal.action is Action.RETURN for each in later)
        subgoal = replace(subgoal, is_required=is_last or _is_a_stop(step, later[0]))
        yield subgoal if drives_on else replace(subgoal, then_rad=None)
        if subgoal.then_rad and not drives_on:
            yield Subgoal(subgoal.span, Action.TURN, turn_rad=subgoal.then_rad, distance_m=0.0)
    elif step.only_turns and (not drives_on or abs(subgoal.turn_rad or 0) > math.pi):
        yield replace(subgoal, action=Action.TURN, distance_m=0.0)
    elif not later and step.enters_a_room and (is_first or subgoal.turn_rad or step.says(_ANOTHER)):
        yield replace(subgoal, action=Action.ENTER, landmark=landmark("room", subgoal.span))
    elif subgoal.distance_m != 0:
        yield subgoal if step.says(lists.TURNING | {"u-turn", "degrees"}) else _move(step, drives_on)


def _is_on_the_spot(step: _Step, later: Sequence[_Step]) -> bool:
    """Whether a turn comes next, with no drive between. On a route, "left, then right" are two corners."""
    turns_rad = (each.subgoal.then_rad or each.subgoal.turn_rad or 0 for each in (step, later[0]))
    are_corners = all(abs(each) == math.pi / 2 for each in turns_rad)
    is_en_route = any(each.subgoal.landmark for each in later) and not step.says({"degrees"})
    return later[0].only_turns and not (are_corners and is_en_route)


def _move(step: _Step, drives_on: bool) -> Subgoal:
    """After backing up or stepping aside, the robot faces as it did before."""
    subgoal = step.subgoal
    is_backing = subgoal.turn_rad == math.pi
    if subgoal.distance_m is None and (
        is_backing or (not drives_on and step.says({"bit", "little", "tad", "slightly"}))
    ):
        subgoal = replace(subgoal, distance_m=_LITTLE_M)
    is_aside = subgoal.distance_m and subgoal.turn_rad and (is_backing or not step.says({"take", "make"}))
    return replace(subgoal, then_rad=-(subgoal.turn_rad or 0)) if is_aside else subgoal


def _is_a_stop(step: _Step, following: _Step) -> bool:
    """Whether the robot was told to visit the landmark, which does not just describe the way."""
    subgoal = step.subgoal
    if subgoal.ordinal > 1 or step.says({"via", "visit"}):
        return True
    if subgoal.action not in (Action.REACH, Action.ENTER) or step.says(_ON_THE_WAY | lists.TURNING) or subgoal.then_rad:
        return False
    is_bare_name = not step.says(lists.VERBS | lists.PASSING | lists.NEAR | {"in", "into"})
    return step.says(_VISITING) or is_bare_name or following.said >= {"then", "to"}
