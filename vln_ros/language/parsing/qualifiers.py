"""What tells a clause's landmark from its look-alikes: its side, its room, and the other things that are named."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from vln_ros.core.plans.landmarks import ANY_ROOM, CORRIDOR_END, CORRIDORS, DOORS, way_of
from vln_ros.core.types import Action, Landmark, Neighbour, Relation, Subgoal
from vln_ros.language.parsing import words

PREMISES = words.split("building house home apartment flat")
PURPOSES = words.split("for as like")
"""What follows says why or how, and not where: "go to the desk for a signature"."""

WAYS_THROUGH = DOORS | words.split("opening turning entrance entry gate arch threshold exit")
_NEAREST, _FARTHEST = words.NEAREST | {"nearer", "closer"}, words.FARTHEST | {"farther", "further"}
_AROUND = words.split("outside front behind beyond underneath beneath against")
_WITHIN = re.compile(
    r"\b(in|inside|within|of|on|at)( (the|an?|this|that|my|our|your|first|second|third|last|next|other))*$"
)
_NOT_WITHIN = re.compile(r"\b(outside|out|front|left|right|short|ahead|opposite) of\b")
_SIDE = re.compile(r"\b(?:on|to|at) (?:(?:the|your) )?(?:far )?(left|right)\b(?!(?: side)? of)")


class Mention(NamedTuple):
    """A name, with the words between it and the names before and after it."""

    lead: Sequence[str]
    landmark: Landmark
    tail: Sequence[str]

    def follows(self, any_of: frozenset[str] | set[str]) -> bool:
        return not any_of.isdisjoint(self.lead)


def refuses(said: Sequence[str]) -> bool:
    """ "Don't forget to" asks for something, and so does "farthest away from"."""
    refusals = words.REFUSING.intersection(said) - (set() if _FARTHEST.isdisjoint(said) else {"away"})
    return bool(refusals) and not ("forget" in refusals and len(refusals) > 1)


def side_in(tail: Sequence[str]) -> int:
    """From "on your left", but not from "on the left of the bed", nor from "not the one on the left"."""
    text = " ".join(tail)
    said = _SIDE.search(text)
    if said is None or refuses(text[: said.start()].split()) or words.TURNING.intersection(tail):
        return 0
    return 1 if said[1] == "left" else -1


def qualified(subgoal: Subgoal, others: Sequence[Mention], is_between: bool) -> Subgoal:
    """The subgoal, with what the names after its landmark say of it."""
    is_ruled_out = False
    for other in others:
        is_ruled_out = refuses(other.lead) or (is_ruled_out and not other.follows({"but", ",", "."}))
        if is_ruled_out:
            subgoal = _ruling_out(subgoal, other)
            continue
        subgoal = _placed(subgoal, other, is_between)
        if not (subgoal.side or other.follows({"with", "and", "opposite", "across", "facing"})):
            subgoal = replace(subgoal, side=side_in(other.tail))  # "the bin by the lift on your left"
    return subgoal


def is_a_way_through(landmark: Landmark) -> bool:
    return landmark.phrase.rpartition(" ")[2] in WAYS_THROUGH


def is_told_by_the_walls(subgoal: Subgoal) -> bool:
    """There is only one "second door on the left", and what stands beside it is scenery."""
    is_the_end = subgoal.landmark is not None and subgoal.landmark.phrase == CORRIDOR_END
    return way_of(subgoal) is not None and (is_the_end or bool(subgoal.ordinal and subgoal.side))


def _placed(subgoal: Subgoal, other: Mention, is_between: bool) -> Subgoal:
    landmark = other.landmark
    if landmark.phrase in {*ANY_ROOM, *PREMISES} or _is_a_purpose(other):
        return subgoal
    if subgoal.between is subgoal.landmark and "and" in other.lead:
        opposite = () if landmark.is_room else (Neighbour(landmark, Relation.OPPOSITE),)
        return replace(subgoal, between=landmark, beside=opposite)
    if landmark.is_room and _is_within(other):
        return replace(subgoal, room=landmark.phrase)
    if is_told_by_the_walls(subgoal) or (subgoal.ordinal > 1 and "from" in other.lead):
        return subgoal  # No plan can count from the door, as "the second bed from the door" does.
    relation = _relation(other, is_between)
    if _only_leads_on(subgoal) and not subgoal.beside and (landmark.is_room or not relation):
        return subgoal
    not_room = landmark.phrase if landmark.is_room and "outside" in other.lead else subgoal.not_room
    return replace(subgoal, beside=(*subgoal.beside, Neighbour(landmark, relation or Relation.NEAR)), not_room=not_room)


def _is_a_purpose(other: Mention) -> bool:
    return not PURPOSES.isdisjoint([word for word in other.lead if word not in words.DETERMINERS][-2:])


def _only_leads_on(subgoal: Subgoal) -> bool:
    """Whether the robot goes out of a room, or through one, or through a door, whatever lies beyond."""
    if subgoal.landmark is None or subgoal.action is not Action.PASS:
        return subgoal.action is Action.LEAVE
    return subgoal.landmark.is_room or is_a_way_through(subgoal.landmark)


def _is_within(other: Mention) -> bool:
    lead = " ".join(other.lead)
    is_along = other.landmark.phrase in CORRIDORS and other.follows({"along", "down", "up"})
    return is_along or bool(_WITHIN.search(lead) and not _NOT_WITHIN.search(lead))


def _ruling_out(subgoal: Subgoal, other: Mention) -> Subgoal:
    """After "not the one by the window", or "not the one in the kitchen". "Not the sofa" only says what is no goal."""
    is_near = other.follows((words.NEAR | words.OPPOSITE | _AROUND | {"away"}) - {"and"})
    if other.landmark.is_room and (_is_within(other) or not is_near):
        return replace(subgoal, not_room=other.landmark.phrase)
    if not is_near or is_told_by_the_walls(subgoal):
        return subgoal
    return replace(subgoal, beside=(*subgoal.beside, Neighbour(other.landmark, Relation.NOT_NEAR)))


def _relation(other: Mention, is_between: bool) -> Relation | None:
    if other.follows(_NEAREST):
        return Relation.NEAREST
    if other.follows(words.FARTHEST) or (other.follows(_FARTHEST) and "from" in other.lead):
        return Relation.FARTHEST
    if other.follows(words.OPPOSITE) or (other.follows(words.NEAR) and is_between):
        return Relation.OPPOSITE
    if other.follows({"near", "close", "outside"}):
        return Relation.NEAR
    if other.follows(words.NEAR | {"underneath", "beneath", "against"}):
        return Relation.BESIDE
    is_aside = "of" in other.lead and other.follows(words.SIDES)
    return Relation.NEAR if is_aside or other.follows({"front", "behind", "before"}) else None
