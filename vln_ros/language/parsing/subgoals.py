"""What each clause asks for."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from vln_ros.core.plans.landmarks import ATTRIBUTES, CORRIDORS, DOORS, JUNCTIONS, names_a_room
from vln_ros.core.types import Action, Landmark, Neighbour, Relation, Span, Subgoal
from vln_ros.language.parsing import words
from vln_ros.language.parsing.clauses import clauses
from vln_ros.language.parsing.measures import read_distance_m, read_turn_rad
from vln_ros.language.parsing.order import comes_later, points_back, ranks

_THROUGH = words.LEAVING | words.PASSING | {"into", "enter"}
_ENCLOSING = re.compile(r"(?<!\S)(into|inside( of)?|within|in|enter(ing)?|exit(ing)?|out of)$")
_WAYS_THROUGH = DOORS | words.split("opening turning entrance entry gate arch threshold exit")
_COUNTED = DOORS | JUNCTIONS | {"opening", "turning"}
_GOING_BY = words.split("past pass passing passed")
_NO_ROOMS = _WAYS_THROUGH | words.split(
    "doorways window windows wall floor ceiling mirror picture frame pot vase bowl box basket tray case holder rack "
    "shelf cabinet cupboard drawer dresser circle line building house home apartment flat"
)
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
    for last, each in zip([None, *subgoals], subgoals, strict=False):
        said = set(folded[each.span[0] : each.span[1]])
        # "Go into the kitchen and stop at the table" is one trip, but "go to the kitchen, then to the sofa" is two.
        is_next = "to" in said and bool(said & {"back", "return"} or (is_errand and said & {"then", "afterwards"}))
        if last and last.action is Action.ENTER:
            is_next |= each.span < last.span or comes_later(folded, each.span[0])
        if is_next:
            room = not_room = ""
        yield replace(each, room=each.room or room, not_room=each.not_room or ("" if each.room else not_room))
        if each.landmark and each.action is Action.ENTER:
            room, not_room, is_errand = each.landmark.phrase, "", bool(said & {"to", "visit"})
        elif each.landmark and each.action is Action.LEAVE:
            room, not_room, is_errand = "", each.landmark.phrase, False
        elif each.landmark and _leads_out_of(room, each, each.landmark):
            room = ""


def _leads_out_of(room: str, subgoal: Subgoal, way: Landmark) -> bool:
    """What lies behind a corridor's door, or round its corner, is not in that corridor."""
    is_a_way = subgoal.action is Action.PASS and way.phrase.rpartition(" ")[2] in _WAYS_THROUGH
    return is_a_way and room.rpartition(" ")[2] in CORRIDORS


def _refuses(said: set[str]) -> bool:
    """ "Don't forget to" asks for something, and so does "farthest away from"."""
    refusals = said & words.REFUSING - ({"away"} if said & words.FARTHEST else set())
    return bool(refusals) and not ("forget" in refusals and len(refusals) > 1)


def _read(folded: list[str], names: list[bool], span: Span) -> Subgoal:
    clause, mentions = folded[span[0] : span[1]], _mentions(folded, names, span)
    steering = folded[span[0] : mentions[0][1].span[0]] if mentions else clause
    if _refuses(set(steering[:3]) - {"away"}):
        subgoal = Subgoal(span)
    else:
        subgoal = Subgoal(span, turn_rad=read_turn_rad(clause, bool(mentions)), distance_m=read_distance_m(clause))
    for lead, landmark in mentions:
        after = folded[landmark.span[1] : span[1]]
        if _refuses(lead):
            return _ruling_out(subgoal, lead, landmark)
        if after[:2] == ["behind", "you"] and not lead & {"to", "find"}:  # "with the door behind you"
            return subgoal
        if "wait" in lead and "for" in folded[span[0] : landmark.span[0]][-2:]:  # "wait for my call"
            continue
        # Every place fits "the room". Unless it is left or counted, it only says to move on.
        is_particular = subgoal.landmark is None and (_action(lead, landmark, False) is Action.LEAVE or _side(after))
        if landmark.phrase in ("room", "area") and not is_particular:
            subgoal = replace(subgoal, turn_rad=subgoal.turn_rad or 0.0) if lead & _THROUGH else subgoal
        elif subgoal.landmark is None:
            subgoal = _leading_to(landmark, subgoal, lead, folded[span[0] : landmark.span[0]], after)
        elif subgoal.ordinal and lead & {"to", "from"} and (superlative := _relation(set(steering[-2:]), [])):
            subgoal = replace(subgoal, ordinal=0, beside=(Neighbour(landmark, superlative),))
        elif subgoal.between is subgoal.landmark and "and" in lead:
            opposite = () if landmark.is_room else (Neighbour(landmark, Relation.OPPOSITE),)
            subgoal = replace(subgoal, between=landmark, beside=opposite)
        elif landmark.is_room:
            subgoal = replace(subgoal, room=landmark.phrase if lead & {"in", "inside", "of"} else subgoal.room)
        elif relation := _relation(lead, clause):
            subgoal = replace(subgoal, beside=(*subgoal.beside, Neighbour(landmark, relation)))
    return subgoal


def _leading_to(landmark: Landmark, subgoal: Subgoal, lead: set[str], before: list[str], after: list[str]) -> Subgoal:
    ordinals = (words.ORDINALS.get(word, 0) for word in before[-2:])
    subgoal = replace(
        subgoal,
        action=_action(lead, landmark, subgoal.distance_m is not None),
        landmark=landmark,
        between=landmark if "between" in lead else None,  # "between the two plants"
        ordinal=next(filter(None, ordinals), 0),
        side=_side(after),
    )
    if before[-2:] in (["the", "left"], ["the", "right"]):  # "the left chair"
        return replace(subgoal, side=1 if before[-1] == "left" else -1, turn_rad=read_turn_rad(before[:-1], True))
    if after[:2] == ["behind", "you"]:
        return replace(subgoal, turn_rad=math.pi)
    turns_at = [index for index, word in enumerate(before) if word in ("at", "after", "before", "when", "once")]
    if turns_at and read_turn_rad(before[: turns_at[-1]], True) and not lead & words.STOPPING:
        action = Action.PASS if "after" in lead else subgoal.action
        return replace(subgoal, action=action, turn_rad=None, then_rad=subgoal.turn_rad)
    return subgoal


def _ruling_out(subgoal: Subgoal, lead: set[str], other: Landmark) -> Subgoal:
    """After "not the one by the window", or "not the one in the kitchen"."""
    if subgoal.landmark is None:
        return subgoal
    if other.is_room:
        return replace(subgoal, not_room=other.phrase)
    return (
        replace(subgoal, beside=(*subgoal.beside, Neighbour(other, Relation.NOT_NEAR)))
        if lead & words.NEAR
        else subgoal
    )


def _relation(lead: set[str], clause: list[str]) -> Relation | None:
    if lead & (words.NEAREST | words.FARTHEST):
        return Relation.NEAREST if lead & words.NEAREST else Relation.FARTHEST
    if lead & words.OPPOSITE or (lead & words.NEAR and "between" in clause):
        return Relation.OPPOSITE
    if lead & {"near", "close"}:
        return Relation.NEAR
    if lead & words.NEAR:
        return Relation.BESIDE
    return Relation.NEAR if lead & {"front", "behind"} or ("of" in lead and lead & words.SIDES) else None


def _side(after: list[str]) -> int:
    """From "on your left", but not from "on the left of the bed"."""
    said = re.match(r"(?:on|to) (?:the|your) (left|right)\b(?!(?: hand)?(?: side)? of)", " ".join(after))
    return 0 if said is None else 1 if said[1] == "left" else -1


def _mentions(folded: list[str], names: list[bool], span: Span) -> list[tuple[set[str], Landmark]]:
    """Each run of naming words, with the words that lead up to it."""
    mentions, lead = [], set[str]()
    for is_name, group in groupby(range(*span), key=names.__getitem__):
        run = list(group)
        phrase = [folded[index] for index in run]
        if not is_name:
            # A "before" that tells when does not tell where.
            lead |= {folded[index] for index in run if not (comes_later(folded, index) or points_back(folded, index))}
        elif kind := " ".join(word for word in phrase if word not in ATTRIBUTES) or _attribute_as_thing(folded, run):
            is_room = names_a_room(phrase) or _is_spoken_of_as_a_room(folded[span[0] : run[0]], phrase[-1])
            mentions.append((lead, Landmark(" ".join(phrase), kind, (run[0], run[-1] + 1), is_room)))
            lead = set()
    return mentions


def _is_spoken_of_as_a_room(before: list[str], head: str) -> bool:
    """What is entered or left is a room, whatever its name, and so is what the robot or a thing is in."""
    said = " ".join(word for word in before if word not in words.DETERMINERS and word not in words.ORDINALS)
    return head not in _NO_ROOMS and bool(_ENCLOSING.search(said))


def _attribute_as_thing(folded: list[str], run: list[int]) -> str:
    """ "Find the orange" names a thing, where "the black and white picture" does not name "black"."""
    ends_phrase = folded[run[-1] + 1 : run[-1] + 2] not in (["and"], [","])
    return folded[run[-1]] if ends_phrase else ""


def _action(lead: set[str], landmark: Landmark, has_distance: bool) -> Action:
    arrives = lead & ({"into", "enter", "to", "at", "in"} | words.STOPPING)
    if landmark.is_room:
        if lead & (words.LEAVING | {"from"}) and not lead & {"into", "to"}:
            return Action.LEAVE
        return Action.PASS if lead & words.PASSING and not arrives else Action.ENTER
    if "before" in lead or (has_distance and lead & words.STOPPING and "from" in lead):
        return Action.STOP_SHORT
    if lead & {"toward", "towards"}:
        return Action.APPROACH
    if landmark.phrase in _COUNTED and lead & _GOING_BY and not lead & (words.LEAVING | {"through"}):
        return Action.REACH  # To pass a door is to go through it.
    return Action.PASS if lead & (words.PASSING | words.LEAVING) and not arrives else Action.REACH
