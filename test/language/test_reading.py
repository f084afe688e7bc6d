import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from readings import said

from vln_ros.core.plans.description import describe
from vln_ros.core.plans.json_form import plan_from_json, plan_to_json
from vln_ros.core.types import Action, Intent, Relation
from vln_ros.language.parsing import words
from vln_ros.language.parsing.clauses import segment, tokenise
from vln_ros.language.parsing.rules import read_plan

WORDS = st.sampled_from(sorted(words.FUNCTION_WORDS | words.VERBS | {"sofa", "kitchen", "2.5", "3m", "red"}))
INSTRUCTIONS = st.one_of(st.text(min_size=1), st.lists(WORDS, min_size=1).map(" ".join)).filter(tokenise)


def read(instruction):
    return read_plan(instruction).subgoals


@given(INSTRUCTIONS)
def test_clauses_cover_every_token_once(instruction):
    tokens, plan = tokenise(instruction), read_plan(instruction)
    assert bool(plan.subgoals) == (plan.intent is Intent.DRIVE)
    for spans in filter(None, (segment(tokens), sorted(each.span for each in plan.subgoals))):
        assert [index for span in spans for index in range(*span)] == list(range(len(tokens)))
        assert all(start < end for start, end in spans)


@given(st.lists(WORDS, min_size=1).map(" ".join))
def test_letter_case_and_spacing_change_nothing(instruction):
    assert read(instruction.upper().replace(" ", " \r\n\t")) == read(instruction)


@pytest.mark.parametrize("space", [" ", "  ", "\t", "\r\n", "\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}"])
@pytest.mark.parametrize(
    ("instruction", "plan"),
    [
        ("Wait at Dr. Rao's desk", "go to the dr rao's desk"),
        ("Go to the bike Mary Ann parked in the garage", "go to the bike in the garage"),
        ("1. Turn left 2. Go to the sofa", "turn 90° left; go to the sofa"),
    ],
)
def test_any_space_will_do_round_a_title_a_name_or_a_number(instruction, plan, space):
    assert said(instruction.replace(" ", space)) == plan


@given(INSTRUCTIONS)
def test_every_plan_survives_its_json(instruction):
    plan = read_plan(instruction)
    assert describe(plan_from_json(plan_to_json(plan))) == describe(plan)


def test_a_route_is_one_action_and_one_landmark_a_clause():
    subgoals = read("Leave the bedroom, walk past the red sofa and wait there by the fridge in the kitchen. Thanks!")
    assert [(each.action, each.landmark.kind) for each in subgoals] == [
        (Action.LEAVE, "bedroom"),
        (Action.PASS, "sofa"),
        (Action.REACH, "fridge"),
    ]
    assert (subgoals[1].landmark.phrase, subgoals[1].not_room, subgoals[2].room) == (
        "red sofa",
        "bedroom",
        "kitchen",
    )


@pytest.mark.parametrize(
    ("instruction", "turn_rad", "distance_m"),
    [
        ("turn left", math.pi / 2, 0),
        ("bear right", -math.pi / 4, 0),
        ("turn around", math.pi, 0),
        ("go straight for half a metre", 0, 0.5),
        ("walk 10 feet", None, 3.048),
        ("stop at the door on your left", None, None),
        ("walk around the table", None, None),
        ("go back 2 metres", math.pi, 2),
        ("reverse 50cm", math.pi, 0.5),
        ("move 1,5 m to the left", math.pi / 2, 1.5),
        ("go .5 m", None, 0.5),
        ("walk two and a half metres", None, 2.5),
        ("a metre and a half forward", 0, 1.5),
        ("drive twenty five feet", None, 7.62),
        ("take a couple of steps", None, 1.4),
        ("go left", math.pi / 2, None),
        ("go back to the sofa", None, None),
        ("go to the sofa behind you", math.pi, None),
        ("turn 30° right", -math.pi / 6, 0),
        ("rotate ninety degrees clockwise", -math.pi / 2, 0),
        ("make a U-turn", math.pi, 0),
    ],
)
def test_turns_and_distances(instruction, turn_rad, distance_m):
    (subgoal,) = read(instruction)
    assert (subgoal.turn_rad, subgoal.distance_m) == pytest.approx((turn_rad, distance_m))


@pytest.mark.parametrize(
    ("instruction", "goals"),
    [
        ("Good morning! No, carefully drive to the sofa and wait 5 seconds. Cheers", ["sofa"]),
        ("go to the sofa and wait for further instructions", ["sofa"]),
        ("wait for me by the sofa", ["sofa"]),
        ("Check the front door", ["front door"]),
        ("don't forget to go to the chest of drawers", ["chest of drawers"]),
        ("stop at the door of bedroom", ["door"]),
        ("instead of the kitchen go to the family room", ["family room"]),
        ("in the bedroom find the lamp", ["bedroom", "lamp"]),
        ("Sofa. Fridge.", ["sofa", "fridge"]),
    ],
)
def test_only_the_places_to_go_to_are_goals(instruction, goals):
    assert [each.landmark.phrase for each in read(instruction)] == goals


@pytest.mark.parametrize(
    "instruction",
    [
        "Before going to the sofa, visit the fridge.",
        "Pass the fridge before you stop at the sofa.",
        "Go to the sofa, but first pass the fridge.",
        "Go to the sofa but visit the fridge first.",
        "Go to the sofa. But first, visit the fridge.",
        "Go to the fridge first, then the sofa.",
        "Go to the sofa and wait there after you have been to the fridge.",
        "Wait by the sofa after passing the fridge.",
        "Once you've reached the fridge, go to the sofa.",
        "Walk past the fridge, after you pass the sofa stop.",
        "Go to the sofa via the fridge and wait.",
        "Get to the sofa by walking past the fridge.",
        "Stop at the sofa past the fridge.",
        "On your way to the sofa, pass the fridge.",
        "Pass the fridge on your way to the sofa.",
        "Go to the sofa, passing the fridge on the way.",
        "Go to the sofa. On the way, stop at the fridge.",
        "Go to the sofa. Before that, go to the fridge.",
        "Go to the sofa but before you do, go to the fridge.",
        "Go to the sofa via the fridge, wait there.",
        "Go to the fridge, once you arrive go to the sofa.",
        "Go to the fridge and once you are there find the sofa.",
        "Go to the fridge and check the sofa.",
    ],
)
def test_clauses_come_in_the_order_that_is_meant(instruction):
    subgoals = read(instruction)
    assert [each.landmark.kind for each in subgoals] == ["fridge", "sofa"]
    assert not any(each.action is Action.STOP_SHORT or each.beside for each in subgoals)


@pytest.mark.parametrize(
    ("instruction", "steps"),
    [
        ("Stop at the plant before you enter the kitchen", [(Action.REACH, "plant")]),
        ("Before you reach the door, go to the bed", [(Action.STOP_SHORT, "door"), (Action.REACH, "bed")]),
        ("Exit the bedroom by going through the door", [(Action.LEAVE, "bedroom")]),
        ("Leave the bedroom. First door on the left.", [(Action.LEAVE, "bedroom"), (Action.REACH, "door")]),
        ("Stop before you come to the sofa", [(Action.STOP_SHORT, "sofa")]),
        ("Find the picture on the way to the kitchen", [(Action.REACH, "picture")]),
        ("Go to the kitchen and find the fridge first", [(Action.ENTER, "kitchen"), (Action.REACH, "fridge")]),
        ("Turn left at the sofa through the door", [(Action.REACH, "sofa"), (Action.PASS, "door")]),
        ("Stop at the bed once you have left the kitchen", [(Action.LEAVE, "kitchen"), (Action.REACH, "bed")]),
    ],
)
def test_a_word_of_order_does_not_always_give_one(instruction, steps):
    assert [(each.action, each.landmark.kind) for each in read(instruction)] == steps


@pytest.mark.parametrize(
    ("instruction", "relation"),
    [
        ("go to the closest chair to the window", Relation.NEAREST),
        ("the chair furthest away from the window", Relation.FARTHEST),
        ("Go to the chair. It is next to the window.", Relation.BESIDE),
        ("the chair in front of the window", Relation.NEAR),
        ("the chair that isn't by the window", Relation.NOT_NEAR),
    ],
)
def test_relations(instruction, relation):
    (subgoal,) = read(instruction)
    assert (subgoal.landmark.kind, subgoal.ordinal) == ("chair", 0)
    assert [(other.kind, how) for other, how in subgoal.beside] == [("window", relation)]


@pytest.mark.parametrize(
    ("instruction", "room"),
    [
        ("go to the kitchen and stop at the table", "kitchen"),
        ("enter the kitchen, then go to the table", "kitchen"),
        ("go to the kitchen, then go to the table", ""),
        ("find the table, but first visit the kitchen", ""),
        ("stop in the kitchen on your way to the table", ""),
        ("go into the kitchen and come back to the table", ""),
    ],
)
def test_a_room_holds_the_next_landmark_unless_a_new_trip_begins(instruction, room):
    assert read(instruction)[-1].room == room


def test_a_neighbour_tells_which_is_meant_and_a_refused_thing_is_no_goal():
    (subgoal,) = read("Skip the piano. Go to the chair next to the desk, not the one by the window.")
    assert subgoal.landmark.kind == "chair"
    assert [(other.kind, how) for other, how in subgoal.beside] == [
        ("desk", Relation.BESIDE),
        ("window", Relation.NOT_NEAR),
    ]


@pytest.mark.parametrize(
    ("instruction", "ordinal", "side"),
    [
        ("Enter the 2nd door on the left", 2, 1),
        ("stop behind the last chair to your right", -1, -1),
        ("go through the nearest doorway", 1, 0),
        ("go to the left chair", 0, 1),
        ("first, go to the piano", 0, 0),
        ("stop at the lamp on the left side of the bed", 0, 0),
    ],
)
def test_ordinals_and_sides(instruction, ordinal, side):
    (subgoal,) = read(instruction)
    assert (subgoal.ordinal, subgoal.side) == (ordinal, side)


@pytest.mark.parametrize(
    ("instruction", "landmark", "other"),
    [
        ("wait between the two tall plants", "plants", "plants"),
        ("walk until you are between the table and the kitchen", "table", "kitchen"),
        ("go through the door between two paintings", "door", None),
    ],
)
def test_between(instruction, landmark, other):
    (subgoal,) = read(instruction)
    assert (subgoal.landmark.kind, subgoal.between and subgoal.between.kind) == (landmark, other)
