"""What each clause asks for."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from vln_ros.core.plans.landmarks import ANY_ROOM, ATTRIBUTES, CORRIDORS, DOORS, JUNCTIONS, names_a_room
from vln_ros.core.types import Action, Landmark, Span, Subgoal
from vln_ros.language.parsing import words
from vln_ros.language.parsing.clauses import clauses
from vln_ros.language.parsing.measures import read_distance_m, read_turn_rad
from vln_ros.language.parsing.order import comes_later, points_back, ranks
from vln_ros.language.parsing.qualifiers import (
    PREMISES,
    WAYS_THROUGH,
    Mention,
    is_a_way_through,
    qualified,
    refuses,
    side_in,
)

_LEADING_ON = words.LEAVING | words.PASSING
_THROUGH = _LEADING_ON | {"into", "enter"}
_ENCLOSING = re.compile(r"(?<!\S)(into|inside( of)?|within|in|enter(ing)?|exit(ing)?|out of)$")
_WHICH_SIDE = re.compile(r"\b(?:the|far|first|second|third|last) (left|right)$")
_COUNTED = DOORS | JUNCTIONS | {"opening", "turning"}
_GOING_BY = words.split("past pass passing passed")
_ARRIVING = words.STOPPING - {"end"} | {"until", "till"}
_HOLDERS = words.split(
    "doorways window windows wall floor ceiling mirror picture frame pot vase bowl box basket tray case holder rack "
    "shelf cabinet cupboard drawer dresser circle line"
)
_NO_ROOMS = WAYS_THROUGH | _HOLDERS | PREMISES
"""Ways through, surfaces, holders and whole premises: "the plant in the pot" is in no room of that name."""


def read_subgoals(folded: list[str], names: list[bool]) -> list[Subgoal]:
    """One subgoal a clause, in the order to carry them out. A clause that asks for nothing new gives none."""
    spans = clauses(folded, names)
    rank_of = dict(zip(spans, ranks(folded, names, spans), strict=True))
    read = [each for span in spans if not (each := _read(folded, names, span)).is_empty]
    return list(_with_rooms(sorted(read, key=lambda each: rank_of[each.span]), folded))


def _with_rooms(subgoals: list[Subgoal], folded: list[str]) -> Iterator[Subgoal]:
    """Each with the room that an earlier clause has entered or left."""
    room, not_room, is_errand = "", "", False
    for last, each, following in zip([None, *subgoals], subgoals, [*subgoals[1:], None], strict=False):
        clause = folded[each.span[0] : each.span[1]]
        said = {word for before, word in pairwise(["", *clause]) if before != "the"}  # "The back" is no way to go.
        # "Go into the kitchen and stop at the table" is one trip, but "go to the kitchen, then to the sofa" is two.
        is_next = "to" in said and bool(said & {"back", "return"} or (is_errand and said & {"then", "afterwards"}))
        if last and last.action is Action.ENTER:
            is_next |= each.span < last.span or comes_later(folded, each.span[0])
        if is_next:
            room = not_room = ""
        yield replace(each, room=each.room or room, not_room=each.not_room or ("" if each.room else not_room))
        if each.action is Action.ENTER and _marks_a_corner(each, said, following):
            room = ""
        elif each.landmark and each.action is Action.ENTER:
            room, not_room, is_errand = each.landmark.phrase, "", bool(said & {"to", "visit"} or said >= {"stop", "by"})
        elif each.landmark and each.action is Action.LEAVE:
            room, not_room, is_errand = "", each.landmark.phrase, False
        elif each.landmark and _leads_out_of(room, each, each.landmark, said, is_inside=not is_errand):
            room = ""


def _marks_a_corner(room: Subgoal, said: set[str], following: Subgoal | None) -> bool:
    """ "Turn left at the kitchen" and "when you reach the kitchen, turn left" do not say that what follows is in it."""
    turns = room.then_rad or (following and following.turn_rad)
    return bool(turns and said & {"at", "reach", "when", "once"} and said.isdisjoint({"in", "into", "inside", "enter"}))


def _leads_out_of(room: str, subgoal: Subgoal, way: Landmark, said: set[str], is_inside: bool) -> bool:
    """What lies down a hall, or behind a door, is not in the room. After "go to the lab", a door is the way in."""
    if subgoal.action is not Action.PASS:
        return False
    if way.phrase in CORRIDORS:
        return room.rpartition(" ")[2] not in CORRIDORS
    is_a_way_out = subgoal.side or subgoal.ordinal or "out" in said or room.rpartition(" ")[2] in CORRIDORS
    leads_on = is_inside and "through" in said and "in" not in said and not said.isdisjoint(words.VERBS)
    return is_a_way_through(way) and bool(is_a_way_out or leads_on)


def _read(folded: list[str], names: list[bool], span: Span) -> Subgoal:
    clause, mentions = folded[span[0] : span[1]], _mentions(folded, names, span)
    steering = folded[span[0] : mentions[0].landmark.span[0]] if mentions else clause
    if refuses([word for word in steering[:3] if word != "away"]):
        subgoal = Subgoal(span)
    else:
        subgoal = Subgoal(span, turn_rad=read_turn_rad(clause, bool(mentions)), distance_m=read_distance_m(clause))
    for index, mention in enumerate(mentions):
        lead, landmark, tail = mention
        is_behind = tail[:2] == ["behind", "you"] and not mention.follows({"to", "find"})  # "with the door behind you"
        if refuses(lead) or is_behind:
            break
        if "wait" in lead and "for" in lead[-2:]:  # "wait for my call"
            continue
        # Every place fits "the room". Unless it is left or counted, it only says to move on.
        if landmark.phrase in ANY_ROOM and not (_action(set(lead), landmark, False) is Action.LEAVE or side_in(tail)):
            subgoal = replace(subgoal, turn_rad=subgoal.turn_rad or 0.0) if mention.follows(_THROUGH) else subgoal
            continue
        subgoal, others = _leading_to(mention, subgoal, folded[span[0] : landmark.span[0]]), mentions[index + 1 :]
        superlative = (words.NEAREST | words.FARTHEST).intersection(lead[-2:])
        if superlative and others and others[0].follows({"to", "from"}):  # "the closest chair to the door"
            subgoal, others[0] = replace(subgoal, ordinal=0), others[0]._replace(lead=[*superlative])
        return qualified(subgoal, others, "between" in clause)
    return subgoal


def _leading_to(mention: Mention, subgoal: Subgoal, before: list[str]) -> Subgoal:
    lead, landmark = _without_an_infinitives_to(mention.lead), mention.landmark
    ordinals = (words.ORDINALS.get(word, 0) for word in before[-2:])
    subgoal = replace(
        subgoal,
        action=_action(lead, landmark, subgoal.distance_m is not None),
        landmark=landmark,
        between=landmark if "between" in lead else None,  # "between the two plants"
        ordinal=next(filter(None, ordinals), 0),
        side=side_in(mention.tail),
    )
    if which := _WHICH_SIDE.search(" ".join(before)):  # "the left chair"
        turn_rad = read_turn_rad(before[:-1], True)
        return replace(subgoal, side=1 if which[1] == "left" else -1, turn_rad=turn_rad)
    if mention.tail[:2] == ["behind", "you"]:
        return replace(subgoal, turn_rad=math.pi)
    turns_at = [index for index, word in enumerate(before) if word in ("at", "after", "before", "when", "once")]
    if turns_at and read_turn_rad(before[: turns_at[-1]], True) and not lead & _ARRIVING:
        action = Action.PASS if "after" in lead else subgoal.action
        return replace(subgoal, action=action, turn_rad=None, then_rad=subgoal.turn_rad)
    return subgoal


def _without_an_infinitives_to(lead: Sequence[str]) -> set[str]:
    """ "You need to go past the sofa" does not lead to it. "Go out to find the sofa" does."""
    for index, (word, verb) in enumerate(pairwise(lead)):
        if word == "to" and verb in words.VERBS and not _LEADING_ON.isdisjoint(lead[index:]):
            return {*lead[:index], *lead[index + 1 :]}
    return set(lead)


def _mentions(folded: list[str], names: list[bool], span: Span) -> list[Mention]:
    """Each run of naming words, with the words around it."""
    landmarks, gaps = list[Landmark](), [list[str]()]
    for is_name, group in groupby(range(*span), key=names.__getitem__):
        run = list(group)
        phrase = [folded[index] for index in run]
        if not is_name:
            # A "before" that tells when does not tell where.
            gaps[-1] += [
                folded[index] for index in run if not (comes_later(folded, index) or points_back(folded, index))
            ]
        elif kind := " ".join(word for word in phrase if word not in ATTRIBUTES) or _attribute_as_thing(folded, run):
            is_room = names_a_room(phrase) or _is_spoken_of_as_a_room(folded[span[0] : run[0]], phrase[-1])
            landmarks.append(Landmark(" ".join(phrase), kind, (run[0], run[-1] + 1), is_room))
            gaps.append([])
    return list(map(Mention, gaps, landmarks, gaps[1:]))


def _is_spoken_of_as_a_room(before: list[str], head: str) -> bool:
    """What is entered or left is a room, whatever its name, and so is what the robot or a thing is in."""
    said = " ".join(word for word in before if word not in words.DETERMINERS and word not in words.ORDINALS)
    return head not in _NO_ROOMS and bool(_ENCLOSING.search(said))


def _attribute_as_thing(folded: list[str], run: list[int]) -> str:
    """ "Find the orange" names a thing, where "the black and white picture" does not name "black"."""
    ends_phrase = (words.PARTS | words.NUMBERS | {"and", ","}).isdisjoint(folded[run[-1] + 1 : run[-1] + 2])
    return folded[run[-1]] if ends_phrase else ""


def _action(lead: set[str], landmark: Landmark, has_distance: bool) -> Action:
    arrives = lead & ({"into", "enter", "to", "at", "in"} | words.STOPPING)
    if landmark.is_room:
        if lead & (words.LEAVING | {"from"}) and not lead & {"into", "to", "past"}:
            return Action.LEAVE
        return Action.PASS if lead & words.PASSING and not arrives else Action.ENTER
    if "before" in lead or (has_distance and lead & words.STOPPING and "from" in lead):
        return Action.STOP_SHORT
    if lead & {"toward", "towards"}:
        return Action.APPROACH
    if landmark.phrase in _COUNTED and lead & _GOING_BY and not lead & (words.LEAVING | {"through"}):
        return Action.REACH  # To pass a door is to go through it.
    return Action.PASS if lead & _LEADING_ON and not arrives else Action.REACH
