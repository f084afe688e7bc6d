import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vln_ros.language import words
from vln_ros.language.clauses import segment, tokenise
from vln_ros.language.directives import Action, Relation, read_directives

WORDS = st.sampled_from(sorted(words.FUNCTION_WORDS | words.VERBS | {"sofa", "kitchen", "2.5", "3m", "red"}))
INSTRUCTIONS = st.one_of(st.text(min_size=1), st.lists(WORDS, min_size=1).map(" ".join)).filter(tokenise)


def read(instruction):
    return read_directives(tokenise(instruction))


@given(INSTRUCTIONS)
def test_clauses_cover_every_token_once(instruction):
    tokens = tokenise(instruction)
    for spans in (segment(tokens), [each.span for each in read_directives(tokens)]):
        assert [index for span in spans for index in range(*span)] == list(range(len(tokens)))
        assert all(start < end for start, end in spans)


@given(st.lists(WORDS, min_size=1).map(" ".join))
def test_letter_case_and_spacing_change_nothing(instruction):
    assert read(instruction.upper().replace(" ", " \r\n\t")) == read(instruction)


def test_a_route_is_one_action_and_one_landmark_a_clause():
    directives = read("Leave the bedroom, walk past the red sofa and wait there by the fridge in the kitchen. Thanks!")
    assert [(each.action, each.landmark.kind) for each in directives] == [
        (Action.LEAVE, "bedroom"),
        (Action.PASS, "sofa"),
        (Action.REACH, "fridge"),
    ]
    assert (directives[1].landmark.phrase, directives[1].not_room, directives[2].room) == (
        "red sofa",
        "bedroom",
        "kitchen",
    )


@pytest.mark.parametrize(
    ("instruction", "turn_rad", "distance_m"),
    [
        ("turn left", math.pi / 2, None),
        ("bear right", -math.pi / 4, None),
        ("turn around", math.pi, None),
        ("go straight for half a metre", 0, 0.5),
        ("walk 10 feet", None, 3.048),
        ("stop at the door on your left", None, None),
        ("walk around the table", None, None),
    ],
)
def test_turns_and_distances(instruction, turn_rad, distance_m):
    (directive,) = read(instruction)
    assert (directive.turn_rad, directive.distance_m) == (turn_rad, pytest.approx(distance_m))


def test_a_neighbour_tells_which_is_meant_and_a_refused_thing_is_no_goal():
    (directive,) = read("Skip the piano. Go to the chair next to the desk, not the one by the window.")
    assert directive.landmark.kind == "chair"
    assert [(other.kind, how) for other, how in directive.beside] == [
        ("desk", Relation.BESIDE),
        ("window", Relation.NOT_NEAR),
    ]


@pytest.mark.parametrize(
    ("instruction", "ordinal", "side"),
    [
        ("Enter the 2nd door on the left", 2, 1),
        ("stop behind the last chair to your right", -1, -1),
        ("go through the nearest doorway", 1, 0),
        ("first, go to the piano", 0, 0),
        ("stop at the lamp on the left side of the bed", 0, 0),
    ],
)
def test_ordinals_and_sides(instruction, ordinal, side):
    (directive,) = read(instruction)
    assert (directive.ordinal, directive.side) == (ordinal, side)


@pytest.mark.parametrize(
    ("instruction", "landmark", "other"),
    [
        ("wait between the two tall plants", "plants", "plants"),
        ("walk until you are between the table and the kitchen", "table", "kitchen"),
        ("go through the door between two paintings", "door", None),
    ],
)
def test_between(instruction, landmark, other):
    (directive,) = read(instruction)
    assert (directive.landmark.kind, directive.between and directive.between.kind) == (landmark, other)
