"""Landmarks that are not found by their looks: named places, side turnings, and "the room"."""

from dataclasses import replace

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Action, Motion, Subgoal, TargetKind, World

_ANY_ROOM = frozenset({"room", "area"})
_WAYS = frozenset({"doorway", "opening", "turning"})


def resolved(subgoal: Subgoal, world: World) -> tuple[Subgoal, Motion, Pose | None]:
    """What is left of a subgoal to look for, what the policy learns of it, and its named place if it has one."""
    room, not_room = ("" if is_any_room(each) else each for each in (subgoal.room, subgoal.not_room))
    subgoal = replace(subgoal, room=room, not_room=not_room)
    landmark, motion = subgoal.landmark, subgoal.motion
    if landmark is None or subgoal.action is Action.LEAVE:
        return subgoal, motion, None
    nothing = replace(subgoal, landmark=None, between=None)
    if place := world.named_places.get(landmark.phrase):
        if other := subgoal.between and world.named_places.get(subgoal.between.phrase):
            place = replace(place, x=(place.x + other.x) / 2, y=(place.y + other.y) / 2)
        if other or not subgoal.between:
            return nothing, replace(motion, target=TargetKind.PLACE), place
    is_a_way = is_any_room(landmark.phrase) or (landmark.kind in _WAYS and subgoal.action is Action.PASS)
    if is_a_way and subgoal.side and not world.graph.is_discrete:
        return nothing, replace(motion, target=TargetKind.OPENING), None
    if is_any_room(landmark.phrase):
        subgoal = replace(subgoal, action=Action.LEAVE)  # To enter it is to leave this one.
    return subgoal, subgoal.motion, None


def is_any_room(phrase: str) -> bool:
    return phrase.casefold() in _ANY_ROOM
