"""Statements that give directions, as the commands that they amount to: "turn left, and the lift is on your right"."""

from collections.abc import Sequence
from dataclasses import replace

from vln_ros.language.parsing.speech import forms
from vln_ros.language.parsing.speech.acts import classified
from vln_ros.language.parsing.speech.invitations import place_invited_to
from vln_ros.language.parsing.speech.parts import Act, Part, cut
from vln_ros.language.parsing.speech.whereabouts import (
    A_DOOR,
    A_PATH,
    A_WAY,
    DOOR,
    IN_VIEW,
    SPELLED_OUT,
    Whereabouts,
    declared_goal,
    neighbour_of_it,
    whereabouts,
)
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.patterns import rewrite, say, search
from vln_ros.language.parsing.wording.phrases import AMOUNT, END, LOCATING, NAME, ROOM, SIDE, THING
from vln_ros.language.parsing.wording.text import Word, standing_for

_COMMANDS = Act.DRIVE, Act.UNSUPPORTED, Act.STOP
_POINTS_BACK = (
    "^ (?! do | never | #ignore | #skip) [~]* (it | them | there | that | (in | inside) (?! the | front | @))"
)
_FROM_THERE = "^ (#turn | #continue | # back | next | after | once | when) | it | there"
_CARRIES_ON = "^ [~]* (#continue | #keep | #ignore | #skip | #pass | past | not)"


def with_statements_as_commands(words: Sequence[Word]) -> list[Word]:
    """The same words, but for each statement that says where to go. One that only describes is left as it is."""
    parts = [replace(part, act=classified(part).act) for part in cut(rewrite(words, SPELLED_OUT))]
    may_direct = list(map(_may_direct, parts))
    done: list[Part] = []
    for index, part in enumerate(parts):
        later = [each for each, directs in zip(parts[index + 1 :], may_direct[index + 1 :], strict=True) if directs]
        done = _directing(part, done, later) or [*done, part]
    return [word for part in _with_purpose_last(done) for word in (*part.lead, *part.words)]


def _with_purpose_last(parts: list[Part]) -> list[Part]:
    """ "To get to the lab, turn left" ends at the lab. So does "go to the lab. To get there, turn left"."""
    route = _commands(parts)
    if len(route) < 2 or not route[0].names:
        return parts
    goal, way = route[0], [each for each in route[1:] if each.names or not _is_a_purpose(each)]
    if not way or not (_is_a_purpose(goal) or len(way) < len(route) - 1 or _tells_the_way(goal, way, parts[-1])):
        return parts
    others = [each for each in parts if each is not goal and (each in way or each not in route)]
    has_a_goal = _names_a_goal(way[-1]) and not search(f"{ROOM} {END}", way[-1].words)
    return others if has_a_goal else [*others, _next(goal)]


def _tells_the_way(goal: Part, way: Sequence[Part], last: Part) -> bool:
    """Whether the commands after "find the lab." are the way there. As a second trip they would end nowhere."""
    if not (_names_a_goal(goal) and search("(. | :) $", goal.words)) or search("then | and | now", way[0].lead):
        return False
    if search(f"^ you ...2 (see | find | reach) it {END}", last.words):
        return True
    starts_there = search(_FROM_THERE, way[0].words) or search("^ (#enter | # into)", goal.words)
    ends_somewhere = search((*forms.ENDING, "^ (#leave | #exit) | out"), way[-1].words) or any(map(_names_a_goal, way))
    return len(way) > 1 and not starts_there and not ends_somewhere


def _is_a_purpose(part: Part) -> bool:
    return bool(search("^ to (#get (to | there) | #reach | #find)", [*part.lead, *part.words]))


def _may_direct(part: Part) -> bool:
    """Whether it is a command, or a statement that outranks the scenery before it."""
    if part.act in _COMMANDS or declared_goal(part.words, is_en_route=True):
        return True
    told = whereabouts(part.words)
    return told is not None and (told.is_a_route or bool(search("^ the", told.thing) and search(IN_VIEW, told.place)))


def _directing(part: Part, done: list[Part], later: Sequence[Part]) -> list[Part] | None:
    """All the parts so far, if this one changes where they lead."""
    route = _commands(done)
    if done and not route and (venue := place_invited_to(done[-1], part)):
        return [*done[:-1], _command(part, "#go to", venue)]
    if goal := declared_goal(part.words, is_en_route=bool(route)):
        return [*done, _command(part, "#go to", goal)]
    if (neighbour := neighbour_of_it(part.words)) and route and _names_a_goal(done[-1]):
        return [*done[:-1], _described(done[-1], neighbour)]
    if done and not route and (earlier := whereabouts(done[-1].words)) and _is_about(earlier, part):
        tells_of_two = search("and (one | another)", earlier.place)  # "There is a bed here and one by the door."
        return None if tells_of_two else [*done[:-1], _described(part, earlier.place)]
    if not (told := whereabouts(part.words)):
        return None
    if (not told.thing and (route or search(f"^ {A_WAY}", told.place))) or (route and _is_about(told, route[-1])):
        return _about_the_goal(part, told, done)
    if not (told.thing and _is_a_destination(part, told, route, later)):
        return None
    if not told.is_a_route:
        return [*done, _command(part, "#go to", [*told.thing, *rewrite(told.place, [say("", "^ there")])])]
    if search(f"^ (?! _ next {DOOR} (?! on | to)) {A_DOOR}", told.place):  # The door says which room it is.
        return [*done, _along(part, told.place)]
    return [*done, _along(part, told.place), _command(_next(part), "#go to", told.thing)]


def _about_the_goal(part: Part, told: Whereabouts, done: list[Part]) -> list[Part] | None:
    """After "it is". If the goal has been named, the way to it comes first."""
    place, goal = told.place, _goal_meant(part, told.place, _commands(done))
    if goal is None:
        if search(f"^ ({A_DOOR} | (?! {A_WAY} | the one) the)", place):
            return [*done, _command(part, "#go to", place)]
        return [*done, _along(part, place)] if told.is_a_route else None
    others = [each for each in done if each is not goal]
    if told.is_a_route:
        return [*others, _along(part, place), _next(goal)]
    if search(f"^ the {DOOR}", place):  # "Go to the lab. It is the red door."
        return [*others, _command(part, "#go to", place), _next(goal)]
    if renamed := search(f"^ (?= the) {THING}", place):  # "It is the blue box by the lift", or "the best one yet".
        if lexicon.is_noun_for_sure(renamed[0][-1].text):
            return [*others, _command(part, "#go to", place)]
        place = renamed.after if search(f"^ {LOCATING}", renamed.after) else []
    return [*others, _described(goal if goal is done[-1] else _next(goal), place)] if place else None


def _goal_meant(part: Part, place: Sequence[Word], route: Sequence[Part]) -> Part | None:
    """The last command, or a first sentence that names the goal to which the commands since then have led."""
    goals = [each for each in route if _names_a_goal(each)]
    if goals and goals[-1] is route[-1]:
        return None if search("and | then", part.lead) and search(f"^ (the | {A_PATH})", place) else goals[-1]
    if len(goals) != 1 or goals[0] is not route[0]:
        return None
    if not (_is_a_purpose(route[0]) or search("^ (#go to | #find) ... (. | : | ?) $", route[0].words)):
        return None
    return route[0] if search(ROOM, route[0].words) or not search(f"^ (the | {AMOUNT})", place) else None


def _is_a_destination(part: Part, told: Whereabouts, route: Sequence[Part], later: Sequence[Part]) -> bool:
    """Whether the robot is to go to a thing that is spoken of, which is otherwise scenery or a reason."""
    if later and search(_POINTS_BACK, later[0].words):
        return bool(route) or told.is_a_route
    if route and search(f"^ {A_WAY}", told.place):
        return not (later and search(_CARRIES_ON, later[0].words))
    if not route or any(search(forms.LEADING_SOMEWHERE, each.words) for each in later):
        return False
    last = route[-1]
    if not search(forms.ENDING, last.words):
        return True
    is_in_view = search("^ the", told.thing) and search(IN_VIEW, told.place)
    is_awaited = search("^ #come", route[0].words) and search("^ (i | we) ...3 the", part.words)
    is_pointed_out = is_in_view or is_awaited or search("^ you ...2 find", part.words)
    has_arrived = search(forms.STAYING, last.words) or (_names_a_goal(last) and not search(f"{ROOM} {END}", last.words))
    return bool(is_pointed_out and (not has_arrived or search("and | then", part.lead)))


def _commands(parts: Sequence[Part]) -> list[Part]:
    return [each for each in parts if each.act in _COMMANDS]


def _names_a_goal(part: Part) -> bool:
    return bool(search(forms.NAMED_GOAL, part.words))


def _is_about(told: Whereabouts, command: Part) -> bool:
    """ "The printer is in the lab" is about "go to the printer"."""
    name = search(NAME, command.words)
    return bool(name and told.thing and _names_a_goal(command) and told.thing[-1].text == name[0][-1].text)


def _along(part: Part, way: Sequence[Word]) -> Part:
    verb = "#go" if not search(f"^ {A_WAY}", way) else "#enter" if search("^ _ _ room", way) else "#take"
    return _command(part, verb, rewrite(way, [say("$1", f"<{AMOUNT} ...4> on (the | your) {SIDE}")]))


def _command(part: Part, verb: str, words: Sequence[Word]) -> Part:
    """In the place of a part."""
    opening = [standing_for(part.words[:1], each) for each in verb.split()]
    return Part(part.lead or _next(part).lead, [*opening, *words], Act.DRIVE)


def _next(part: Part) -> Part:
    """The part, to follow another than it did."""
    return replace(part, lead=[standing_for(part.words[:1], ",")])


def _described(command: Part, description: Sequence[Word]) -> Part:
    return replace(command, words=[*rewrite(command.words, [say("", f"(?! ^ | $) {END}")]), *description])
