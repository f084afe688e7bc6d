"""What the stages say to each other: a `Plan`, a `World`, an `InstructionState` and a `Decision`.

Ground truth has no field here. Letters in shapes: D is the encoder's width, L counts tokens, K clauses, O instances,
V views, P nodes and E edges. Positions are [3] arrays in the world frame.
"""

from vln_ros.core.types.close_up import Box, CloseUp, Crop
from vln_ros.core.types.correction import JUMP_DEG, JUMP_M, Correction
from vln_ros.core.types.decision import (
    THERE_M,
    Decision,
    Go,
    GraphNode,
    Guess,
    Look,
    Mode,
    NodeStatus,
    Outcome,
    ScoredGraph,
    Stop,
    SubgoalStatus,
    Waypoint,
)
from vln_ros.core.types.floor_plan import WIDEST_CORRIDOR_M, FloorPlan, Ground, is_floor
from vln_ros.core.types.instance import Instance, Sighting
from vln_ros.core.types.instruction_state import (
    FOUND,
    MAYBE_IN,
    OVERLOOKED_ODDS,
    PLAUSIBLE,
    InstructionState,
    SubgoalScores,
    best_matches,
    likelier,
    most_relevant,
)
from vln_ros.core.types.navigation_graph import BEYOND_UNSEEN, NODE_SPACING_M, NavigationGraph, shortest_paths
from vln_ros.core.types.places import Places
from vln_ros.core.types.plan import (
    Action,
    Intent,
    Landmark,
    Motion,
    Neighbour,
    Plan,
    Relation,
    Span,
    Subgoal,
    TargetKind,
    Unsupported,
)
from vln_ros.core.types.world import PANORAMA_YAW_RAD, VALUE_COLUMNS, Candidate, Pictures, View, World
