"""Numbers, letters and people's names, which no picture shows."""

import math

import pytest
from toy_flat import Flat

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Outcome
from vln_ros.language.labels import by_their_kinds, rest_on_labels, without_label
from vln_ros.language.parsing.rules import read_plan

SOFA, KITCHEN = ("sofa", 5, 1), (("kitchen", -3, -1.5), ("kitchen", -3, 2))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((f"room {label}", "room") for label in ("204", "2.14", "b-12", "3b", "number 12", "twenty one", "C")),
        ("red bed 3", "red bed"),
        ("number 4 dock", "dock"),
        ("b wing", "wing"),
        *((f"{owner}'s red desk", "red desk") for owner in ("anna", "Wei", "dr smith", "Mrs. Ann Baker", "jean-luc")),
        ("anna's bed 3", "bed"),
        *((name, name) for name in ("children's room", "men's toilet", "nurse's station", "big dog's bed")),
        *((name, name) for name in ("3d printer", "x-ray machine", "c arm", "green one", "first aid kit", "204")),
    ],
)
def test_a_label_is_taken_off_a_name(name, kind):
    assert without_label(name) == kind


@pytest.mark.parametrize(
    ("text", "rests"),
    [
        ("go to bed 3", True),
        ("go to the bed in room 12", True),
        ("go to the bin outside ward A", True),
        ("turn left at room 12 and stop at the bin", True),
        ("take the second door on the left and stop at bed 3", True),
        ("go to the lamp in Sarah's bedroom", True),
        ("Wait at Dr. Rao's desk.", True),
        ("go to Tom's desk", True),
        ("Wait by the lamp in Mum\N{RIGHT SINGLE QUOTATION MARK}s bedroom.", True),
        ("go to the manager's office", False),
        ("go to the Manager's office", False),
        ("Go to Nurse's Station", False),
        ("go to Men's toilet", False),
        ("GO TO NURSE'S STATION", False),
        ("leave Sarah's bedroom and wait by the fridge", False),
        ("go to the sink in bay 4", False),
        ("leave room 12 and stop at the bin", False),
        ("go past room 12 and stop at the bin", False),
        ("take the second door on the left into room 204 and stop at the bed", False),
        ("go to room 204, it is the third door on the right", False),
    ],
)
def test_a_label_counts_only_where_nothing_else_tells_the_place(text, rests):
    places = ["bay 4"]
    assert any(rest_on_labels(by_their_kinds(read_plan(text, places).subgoals, places), places)) == rests


@pytest.mark.parametrize("name", ["sofa 3", "Anna's sofa"])
def test_the_first_of_a_kind_is_only_a_guess_at_the_one_with_a_label(name):
    stop = Flat(SOFA).follow(f"go to {name}", (2, 0, 0)).stop
    assert stop.outcome is Outcome.UNSURE
    assert math.dist(stop.guesses[0].box.position[:2], SOFA[1:]) < 0.5
    assert "by its number or its owner" in stop.message


def test_a_room_with_a_number_is_sought_as_a_room():
    record = Flat(*KITCHEN).follow("go to kitchen 2", (3, 0, math.pi))
    assert record.stop.outcome is Outcome.UNSURE
    assert record.path[-1][0] < 0


def test_a_remembered_name_may_have_a_number():
    flat = Flat(SOFA)
    flat.agent.places = {"bay 4": Pose(6, -1)}
    record = flat.follow("go to bay 4", (2, 0, 0), keep_map=True)
    assert record.stop.outcome is Outcome.ARRIVED
    assert math.dist(record.path[-1], (6, -1)) < 0.5
