"""What language publishes."""

import math

import numpy as np

from vln_ros import msg
from vln_ros.core import types
from vln_ros.nodes.conversions.basic import (
    box_message,
    floats_message,
    matrix_message,
    pose_message,
    read_box,
    read_matrix,
    read_pose,
)

_OPTIONAL = ("turn_rad", "then_rad", "distance_m")
_PLAIN = ("ordinal", "side", "is_between", "is_required", "is_in_room", "rests_on_a_label")
_ARRAYS = ("instances", "last_resort", "uncertainties", "nodes", "in_its_room", "frontier_value")


def state_message(state: types.InstructionState) -> msg.InstructionState:
    return msg.InstructionState(
        episode=state.episode,
        step=state.step,
        tokens=list(state.tokens),
        clause_starts=[int(start) for start, _ in state.clause_spans],
        clause_ends=[int(end) for _, end in state.clause_spans],
        clause_probs=floats_message(state.clause_probs),
        active_clause=state.likeliest_clause,
        word_weights=floats_message(state.word_weights),
        token_states=matrix_message(state.token_states),
        subgoals=list(map(_scores_message, state.subgoals)),
        avoided=[] if state.avoided is None else floats_message(state.avoided),
        to_examine=list(map(box_message, state.to_examine)),
    )


def read_state(message: msg.InstructionState) -> types.InstructionState:
    return types.InstructionState(
        episode=message.episode,
        step=message.step,
        tokens=tuple(message.tokens),
        clause_spans=tuple(zip(message.clause_starts, message.clause_ends, strict=True)),
        clause_probs=np.array(message.clause_probs),
        word_weights=np.array(message.word_weights),
        token_states=read_matrix(message.token_states),
        subgoals=tuple(map(_read_scores, message.subgoals)),
        avoided=np.array(message.avoided) if message.avoided else None,
        to_examine=tuple(map(read_box, message.to_examine)),
    )


def _scores_message(scores: types.SubgoalScores) -> msg.SubgoalScores:
    motion = scores.motion
    return msg.SubgoalScores(
        action=motion.action.value,
        target=motion.target.value,
        groundedness=scores.groundedness,
        is_pending=scores.is_pending.tolist(),
        place=[pose_message(scores.place)] if scores.place else [],
        **{name: getattr(motion, name) for name in _PLAIN},
        **{name: math.nan if (value := getattr(motion, name)) is None else float(value) for name in _OPTIONAL},
        **{name: floats_message(getattr(scores, name)) for name in _ARRAYS},
    )


def _read_scores(message: msg.SubgoalScores) -> types.SubgoalScores:
    fields = {name: getattr(message, name) for name in (*_PLAIN, *_OPTIONAL)}
    fields |= {name: None for name in _OPTIONAL if math.isnan(fields[name])}
    motion = types.Motion(types.Action(message.action), types.TargetKind(message.target), **fields)
    arrays = {name: np.array(getattr(message, name)) for name in _ARRAYS}
    arrays["is_pending"] = np.array(message.is_pending, bool)
    return types.SubgoalScores(motion, message.groundedness, place=next(map(read_pose, message.place), None), **arrays)
