"""What an instruction asks for. It is plain data, so rules, a model or a program can write it."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

Span = tuple[int, int]
"""A first token, and the one after the last."""


class Action(Enum):
    MOVE = "move"
    REACH = "reach"
    APPROACH = "approach"
    STOP_SHORT = "stop_short"
    PASS = "pass"
    ENTER = "enter"
    LEAVE = "leave"
    TURN = "turn"  # On the spot, by exactly `turn_rad`.
    RETURN = "return"  # To where the instruction began.
    EXPLORE = "explore"  # Until nothing that can be reached is unseen.


class Intent(Enum):
    """What the speaker wants of the robot. Only DRIVE has subgoals."""

    DRIVE = "drive"
    STOP = "stop"
    REMEMBER = "remember"  # The place where it stands, under the plan's `name`.
    NOTHING = "nothing"  # A question, or small talk.


class TargetKind(Enum):
    NONE = "none"
    THING = "thing"
    ROOM = "room"
    PLACE = "place"  # One that a person has named, whose position is known.
    DOOR = "door"  # One that is told by where it is, as in "the second door on the left".
    TURNING = "turning"  # Another corridor.
    OPENING = "opening"  # "The second left": a turning, or a door if there is none.
    END = "end"  # Of a corridor.

    @property
    def is_a_way(self) -> bool:
        """Whether it is found by the building's shape, and not by its looks."""
        return self in (TargetKind.DOOR, TargetKind.TURNING, TargetKind.OPENING, TargetKind.END)


class Relation(Enum):
    BESIDE = "beside"
    NEAR = "near"
    NOT_NEAR = "not_near"
    OPPOSITE = "opposite"
    NEAREST = "nearest"
    FARTHEST = "farthest"


@dataclass(frozen=True)
class Landmark:
    """A thing or a room. `kind` is the phrase without its colours, materials and sizes."""

    phrase: str
    kind: str
    span: Span
    is_room: bool = False


class Neighbour(NamedTuple):
    """Another thing, which tells which landmark is meant."""

    landmark: Landmark
    relation: Relation


@dataclass(frozen=True)
class Motion:
    """A subgoal without its words, which is all that the policy learns of it. Most fields are as in `Subgoal`.

    Attributes:
        rests_on_a_label: Whether only a number, a letter or a person's name tells which place is meant.
    """

    action: Action
    target: TargetKind
    turn_rad: float | None
    then_rad: float | None
    distance_m: float | None
    ordinal: int
    side: int
    is_between: bool
    is_required: bool
    is_in_room: bool
    rests_on_a_label: bool = False

    @property
    def is_empty(self) -> bool:
        says_nothing = self.target is TargetKind.NONE and self.turn_rad is None and self.distance_m is None
        return says_nothing and self.action not in (Action.RETURN, Action.EXPLORE)

    @property
    def is_on_the_spot(self) -> bool:
        return self.target is TargetKind.NONE and (self.action is Action.TURN or self.distance_m == 0)


@dataclass(frozen=True)
class Subgoal:
    """One clause, read.

    Attributes:
        turn_rad: Counter-clockwise from the direction of travel; 0 for "straight on", None if it does not say.
        then_rad: A turn to make once the landmark is reached: "turn left at the sofa".
        distance_m: 0 if the robot is to stay where it is.
        between: What is on the other hand, if the clause leads between the landmark and something.
        ordinal: Which of its kind the landmark is, counting from 1; -1 for the last, and 0 if it does not say.
        side: 1 if the landmark is on the robot's left, -1 if on its right, and 0 if it does not say.
        room: The room that the landmark is in, if this clause or an earlier one says.
        not_room: The room that an earlier clause has left, or that this one rules out.
        is_required: Whether the robot was told to visit the landmark. One that only describes the way may go unseen.
        need: The words that the landmark was inferred from, if the speaker named none: "I am thirsty".
    """

    span: Span
    action: Action = Action.MOVE
    landmark: Landmark | None = None
    turn_rad: float | None = None
    then_rad: float | None = None
    distance_m: float | None = None
    beside: tuple[Neighbour, ...] = ()
    between: Landmark | None = None
    ordinal: int = 0
    side: int = 0
    room: str = ""
    not_room: str = ""
    is_required: bool = True
    need: str = ""

    @property
    def names_a_thing(self) -> bool:
        return self.landmark is not None and not self.landmark.is_room

    @property
    def is_empty(self) -> bool:
        return self.motion.is_empty

    @property
    def motion(self) -> Motion:
        target = TargetKind.THING if self.names_a_thing else TargetKind.ROOM if self.landmark else TargetKind.NONE
        steering = self.turn_rad, self.then_rad, self.distance_m, self.ordinal, self.side
        return Motion(self.action, target, *steering, self.between is not None, self.is_required, bool(self.room))


class Unsupported(NamedTuple):
    """Words that were not understood or that wheels cannot carry out, and what could be done instead."""

    quote: str
    advice: str


@dataclass(frozen=True)
class Plan:
    """An instruction, read.

    Attributes:
        subgoals: In the order of carrying out. Their spans cover each token once.
        avoid: Rooms and things to keep out of.
        unsupported: If there is any, a robot stays still. A benchmark's agent follows the subgoals all the same.
    """

    tokens: tuple[str, ...]
    subgoals: tuple[Subgoal, ...]
    avoid: tuple[Landmark, ...] = ()
    unsupported: tuple[Unsupported, ...] = ()
    intent: Intent = Intent.DRIVE
    name: str = ""
