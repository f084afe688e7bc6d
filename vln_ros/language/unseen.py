"""Landmarks that are not found by their looks: named places, doors and turnings that are counted, and "the room"."""

from dataclasses import replace

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.plans.landmarks import ANY_ROOM, CORRIDORS, DOORS, way_of
from vln_ros.core.types import Action, Motion, NavigationGraph, Subgoal, TargetKind, World

_WAYS_OUT = DOORS | {"opening", "entrance", "arch"}
_CORRIDOR_PROB = 0.9  # An aisle or a narrow room has the same shape.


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
    if not world.graph.is_discrete and (way := way_of(subgoal)):
        # A shut door shows only by its looks.
        looks = Subgoal(subgoal.span, subgoal.action, landmark, ordinal=subgoal.ordinal, side=subgoal.side)
        return looks if landmark.phrase in DOORS else nothing, replace(motion, target=way), None
    passes = subgoal.action is Action.PASS and not world.graph.is_discrete
    if passes and landmark.phrase in CORRIDORS:
        subgoal = replace(subgoal, turn_rad=subgoal.turn_rad or 0.0)  # "Go down the hall" is said to one who faces it.
    elif passes and landmark.phrase in _WAYS_OUT and not subgoal.beside:
        subgoal = replace(subgoal, action=Action.LEAVE, landmark=replace(landmark, phrase="room", is_room=True))
    elif is_any_room(landmark.phrase):
        subgoal = replace(subgoal, action=Action.LEAVE)  # To enter it is to leave this one.
    return subgoal, subgoal.motion, None


def by_shape(room: str, graph: NavigationGraph) -> Array | float:
    """[P] the chance that each node is in a room of that name, by its shape alone. Only a corridor has one."""
    return _CORRIDOR_PROB * graph.in_corridor if room.casefold() in CORRIDORS else 0.0


def is_any_room(phrase: str) -> bool:
    return phrase.casefold() in ANY_ROOM
