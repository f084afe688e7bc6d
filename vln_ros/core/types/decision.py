"""What the policy decides, and its account of why."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum

from vln_ros.core.geometry import Array, Pose
from vln_ros.core.types.close_up import Box

THERE_M = 0.3
"""A place this near is reached, and worth no drive. It is a little over Nav2's usual goal tolerance."""


class Outcome(IntEnum):
    """How an episode ended. The values are the result codes of the FollowInstruction action."""

    ARRIVED = 0
    NOT_FOUND = 1
    OUT_OF_STEPS = 2
    UNSURE = 7
    # These answer an instruction that asks for no drive, or for one that cannot be made.
    UNSUPPORTED = 3
    STOPPED = 4
    NO_COMMAND = 5
    REMEMBERED = 6


@dataclass(frozen=True)
class Waypoint:
    """A pose to drive to, and the id of the node that it is on, or on the way to."""

    id: str
    pose: Pose


@dataclass(frozen=True)
class Go:
    """Drive to each waypoint in turn, giving up at the first that cannot be reached.

    Attributes:
        may_pass: Whether the next step may be taken on the move, shortly before the last waypoint.
    """

    route: tuple[Waypoint, ...]
    may_pass: bool = False

    @property
    def goal(self) -> Waypoint:
        return self.route[-1]


@dataclass(frozen=True)
class Look:
    """Turn on the spot by each angle in turn, taking a frame after each."""

    turns_rad: tuple[float, ...]


@dataclass(frozen=True)
class Guess:
    """A thing that may be the one meant. `jpeg` is its picture, or empty if the map has none."""

    box: Box
    probability: float
    jpeg: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Stop:
    """End the episode here, with a confidence from 0 to 1. The policy leaves `message` to those who have the words.

    An unsure ending has `guesses`, best first.
    """

    outcome: Outcome
    confidence: float
    object_id: str = ""
    message: str = ""
    guesses: tuple[Guess, ...] = ()


Decision = Go | Look | Stop


class Mode(Enum):
    """What the policy is doing."""

    LOOK = "look"  # Turning to floor that it has not seen.
    MOVE = "move"  # Following a turn or a distance that it was told.
    EXPLORE = "explore"  # Searching for a landmark.
    INSPECT = "inspect"  # Taking a better look at a possible match.
    APPROACH = "approach"  # Driving to a landmark that it knows.
    VERIFY = "verify"  # Checking that the target is really there.
    DONE = "done"


class SubgoalStatus(Enum):
    PENDING = "pending"
    ACTIVE = "active"
    DONE = "done"
    SKIPPED = "skipped"  # Passed over for a later one. It may be taken up again, or turn out to be done.
    FAILED = "failed"  # Given up, with nothing left to try.


class NodeStatus(IntEnum):
    FRONTIER = 0  # Unseen space shows from it.
    VISITED = 1
    BLOCKED = 2  # The robot has failed to reach it.
    SEEN = 3  # None of those.


@dataclass(frozen=True, eq=False)
class GraphNode:
    """A node as the policy knows it.

    Attributes:
        score: NaN unless it was among the best options at this step.
        novelty: From 0 to 1, how much unseen space shows from it.
        looked: Whether the robot has looked round here.
    """

    id: str
    position: Array
    status: NodeStatus
    score: float
    novelty: float = 0.0
    looked: bool = False


@dataclass(frozen=True, eq=False)
class ScoredGraph:
    """The graph that the policy chose over at one step, and why it chose so. It is kept with the map.

    Attributes:
        edges: Pairs of indices into `nodes`.
        reason: In a sentence for people.
        target: The position of the instance that the decision is about, if there is one.
        active: The clause that it is carrying out.
        statuses: One for each subgoal. The learned policy keeps none.
    """

    episode: int
    step: int
    nodes: tuple[GraphNode, ...]
    edges: tuple[tuple[int, int], ...]
    mode: Mode = Mode.DONE
    reason: str = ""
    target: Array | None = None
    active: int = 0
    statuses: tuple[SubgoalStatus, ...] = ()
