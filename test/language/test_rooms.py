"""Which room a thing is in, or by, on floors that are drawn."""

from dataclasses import replace

import numpy as np
import pytest
from drawn_floor import DrawnFloor
from toy_stages import ToyText, meaning, toy_language, unit

from vln_ros.core.geometry import Pose
from vln_ros.core.types import FOUND, PLAUSIBLE, Instance, View
from vln_ros.language.sizes import of_its_size
from vln_ros.models.evidence import Evidence
from vln_ros.models.matching import Matcher
from vln_ros.models.rooms import RoomEvidence, Surroundings
from vln_ros.settings import AgentSettings

KITCHEN = {"stove": 1, "kitchen": 1.2}
HALL = (0, 20), (-1, 1)
ROOMS = [((x, x + 4), (1.2, 5)) for x in (0, 5, 10, 15)]
DOORS = [((x + 1.5, x + 2.6), (0.9, 1.3)) for x in (0, 5, 10, 15)]
BEDS = [({"bed": 1, "bedroom": 1}, x, 3) for x in (7, 12, 17)]


def relevance(*given):
    return scores(*given).instances


def scores(instruction, things, spaces=(HALL, *ROOMS), sills=DOORS, unseen_m2=0):
    """`things` are (shares by name, x, y)."""
    seen = DrawnFloor(spaces, sills).world(Pose(2, 3))
    graph, instances = seen.graph, []
    for mix, x, y in things:
        feature, position = unit(sum(share * meaning(name) for name, share in mix.items())), np.array([x, y, 0.5])
        instances.append(
            Instance("", position, np.full(3, 0.5), feature, 3.0, room=graph.rooms[graph.nearest(position)])
        )
    language = toy_language(AgentSettings())
    language.reset(1, instruction, language.read(instruction))
    graph = replace(graph, unseen_m2=graph.unseen_m2 + unseen_m2 / graph.unseen_m2.shape[1])
    seen = replace(seen, graph=graph, instances=tuple(instances), views=(View(0, 0, 1.5, meaning("wall")),))
    return language.update(seen).subgoals[-1]


def test_a_room_must_stand_out_from_the_style_of_the_whole_building():
    def lounge_prob(elsewhere):
        things = [({"living room": 1, "kitchen": 1.1}, 2, 3), *((elsewhere, x, 3) for x in (7, 12, 17))]
        return relevance("go to the living room", things)[0]

    assert lounge_prob({"living room": 1, "bedroom": 0.5}) < PLAUSIBLE < 0.8 < lounge_prob({"bedroom": 1})


@pytest.mark.parametrize(("width_m", "is_one_room"), [(3, True), (20, False)])
def test_a_small_room_is_all_of_one_kind_and_a_large_one_may_be_an_open_plan(width_m, is_one_room):
    things = [({"chair": 1}, 7.5, 3), *[(KITCHEN, 0.5, 3)] * 3, *(({"bedroom": 1}, 32, 3),) * 3]
    spaces = ((0, 8), (2, 2 + width_m)), ((30, 34), (1, 5))
    assert (relevance("go to the kitchen", things, spaces, ())[0] > FOUND) == is_one_room


def test_a_corridor_is_no_room_for_looking_a_little_like_one():
    faint = {"kitchen": 1, "laundry room": 1.35}
    in_a_room, in_the_hall, *_ = relevance("go to the kitchen", [(faint, 2, 3), (faint, 10, 0), *BEDS])
    assert in_the_hall < FOUND < in_a_room


@pytest.mark.parametrize("has_lintel", [False, True])
def test_an_alcove_is_in_the_room_and_what_is_behind_a_door_is_not(has_lintel):
    spaces = HALL, *ROOMS, ((0, 4), (5.2 if has_lintel else 4.9, 7.5))
    sills = [*DOORS, ((1, 3), (4.9, 5.3))] if has_lintel else DOORS
    things = [({"ball": 1}, 3.5, 7), (KITCHEN, 1, 2), *BEDS]
    assert (relevance("go to the ball in the kitchen", things, spaces, sills)[0] > FOUND) != has_lintel


@pytest.mark.parametrize(
    ("which", "meant"),
    [
        ("outside the kitchen", [1]),
        ("opposite the kitchen", [1]),
        ("near the kitchen", [0, 1]),
        ("farthest from the kitchen", [3]),
    ],
)
def test_a_room_tells_which_thing_is_meant(which, meant):
    chairs = [({"wheelchair": 1}, *xy) for xy in ((3, 4), (3.5, 0), (11, 0), (19, 0))]
    found = relevance(f"go to the wheelchair {which}", [*chairs, *[(KITCHEN, 1, 2)] * 2, *BEDS])
    assert np.flatnonzero(found > FOUND).tolist() == meant


@pytest.mark.parametrize(
    ("which", "meant"), [("next to the kitchen", 0), ("farthest from the kitchen", 2), ("with the piano", 1)]
)
def test_a_neighbour_tells_which_room_is_meant(which, meant):
    things = [*BEDS, *[(KITCHEN, 1, 2)] * 2, ({"piano": 1, "bedroom": 1}, 10.4, 4)]
    assert np.flatnonzero(relevance(f"go to the bedroom {which}", things)[:3] > FOUND).tolist() == [meant]


def test_a_room_of_another_kind_is_no_alcove_though_its_lintel_never_showed():
    spaces, lounge = (((0, 7), (0, 5)), ((6.9, 11), (0, 5))), {"sofa": 1, "living room": 1.3}
    things = [({"ball": 1}, 10.5, 4), *((lounge, x, 2) for x in (1, 3, 5))]
    bare, furnished = (
        relevance("go to the ball in the living room", each, spaces, ())[0]
        for each in (things, [*things, *[({"bed": 1, "bedroom": 1}, 9, 2)] * 3])
    )
    assert furnished < PLAUSIBLE < FOUND < bare


def test_what_was_ruled_out_is_no_last_resort():
    things = [({"wheelchair": 1}, 3, 4), *[(KITCHEN, 1, 2)] * 2, *BEDS]
    assert scores("go to the wheelchair outside the kitchen", things).last_resort.max() < PLAUSIBLE


def test_of_several_rooms_that_fit_poorly_none_is_a_last_resort():
    poor = {"kitchen": 1, "laundry room": 1.65}
    one, two = (
        scores("go to the kitchen", [(poor, 2, 3), (other, 7, 3), *BEDS[1:] * 2]).last_resort[0]
        for other in (BEDS[0][0], poor)
    )
    assert two < FOUND < one


def test_a_place_between_two_things_is_no_surer_than_the_less_sure_of_them():
    things = [({"sofa": 1}, 0.5, 3), ({"piano": 1, "forklift": 1.45}, 3.5, 3)]
    between = scores("stop between the sofa and the piano", things).groundedness
    assert between == pytest.approx(scores("go to the piano", things).groundedness)
    assert between < 0.7


def test_small_rooms_along_a_long_corridor_are_no_part_of_it():
    starts = np.arange(0, 57, 3.2)
    rooms = [((x, x + 3), ys) for x in starts for ys in ((1.2, 4.4), (-4.4, -1.2))]
    doors = [((x + 1, x + 2), (-1.3, 1.3)) for x in starts]
    graph = DrawnFloor((((0, 58), (-1, 1)), *rooms), doors).world(Pose(1, 0)).graph
    assert graph.in_corridor[graph.rooms == 1].all()
    assert all(graph.in_corridor[graph.rooms == 2 + each].mean() < 0.5 for each in range(len(rooms)))


@pytest.mark.parametrize(
    ("size", "seen", "meant"), [("big", 2, [1]), ("small", 2, [0]), ("big", 1, []), ("", 2, [0, 1])]
)
def test_the_size_of_a_room_is_judged_against_another_of_its_kind(size, seen, meant):
    spaces = HALL, ((0, 3.2), (1.2, 4)), ((5, 9), (1.2, 5)), *ROOMS[2:]
    lamps, beds = ([(mix, x, 3) for x in (2, 7)[:seen]] for mix in ({"lamp": 1}, BEDS[0][0]))
    things = [*lamps, *beds * 2, *[(KITCHEN, x, 3) for x in (12, 17)] * 2]
    assert np.flatnonzero(relevance(f"go to the lamp in the {size} bedroom", things, spaces) > 0.6).tolist() == meant


def bedrooms(instruction, far_wall_y=4, seen=2):
    """The scores of a bed in a narrow room, and of one in a wider room."""
    spaces = HALL, ((0, 3.2), (1.2, 4)), ((4.8, 9.4), (1.2, far_wall_y)), *ROOMS[2:]
    beds = [(BEDS[0][0], x, 3) for x in (2, 7)[:seen]]
    return scores(instruction, [*beds * 3, *[(KITCHEN, x, 3) for x in (12, 17)] * 2], spaces)


@pytest.mark.parametrize(("size", "meant"), [("big", [1]), ("smaller", [0]), ("", [0, 1])])
def test_a_size_tells_which_room_to_go_to(size, meant):
    assert np.flatnonzero(bedrooms(f"go to the {size} bedroom").instances[:2] > FOUND).tolist() == meant


def test_the_only_room_of_its_kind_is_the_big_one_once_the_search_is_over():
    found = bedrooms("go to the big bedroom", seen=1)
    assert max(found.instances[0], found.nodes.max()) < FOUND < 0.6 < found.last_resort[0]


@pytest.mark.parametrize("goal", ["the open-plan bedroom", "the bed in the open plan bedroom"])
@pytest.mark.parametrize(("far_wall_y", "meant"), [(4, []), (14, [1])])
def test_an_open_plan_is_large_and_not_just_the_larger(goal, far_wall_y, meant):
    assert np.flatnonzero(bedrooms(f"go to {goal}", far_wall_y).instances[:2] > 0.6).tolist() == meant


def test_a_room_may_be_told_by_its_size_alone():
    assert np.flatnonzero(bedrooms("go to the biggest room", 14).instances > FOUND).tolist() == [1, 3, 5]


@pytest.mark.parametrize(
    "goal",
    ["bedroom on your left", "bedroom on your left and stop at the bed", "room on your left and stop at the bed"],
)
def test_a_size_only_describes_a_room_that_a_side_tells(goal):
    assert bedrooms(f"enter the large {goal}", seen=1).instances[0] > 0.6


def test_a_room_that_was_only_glimpsed_is_not_taken_for_a_smaller_one():
    graph = DrawnFloor((((0, 3.5), (0, 3.5)), ((5, 7), (0, 2)))).world(Pose(2, 2)).graph
    glimpsed = replace(graph, unseen_m2=graph.unseen_m2 + 0.5 * (graph.rooms == 2)[:, None])
    seen, unseen = (of_its_size("big office", each, np.ones(len(graph)))[0] for each in (graph, glimpsed))
    assert unseen < PLAUSIBLE < seen == 1


@pytest.mark.parametrize("unseen_m2", [0, 30])
@pytest.mark.parametrize(("bed_x", "is_beside"), [(2.2, True), (5.2, False)])
def test_a_neighbour_behind_a_wall_is_none(bed_x, is_beside, unseen_m2):
    things = [({"desk": 1}, 3.7, 3), ({"bed": 1}, bed_x, 3)]
    assert (scores("go to the desk next to the bed", things, unseen_m2=unseen_m2).instances[0] > FOUND) == is_beside


def test_the_floor_round_a_neighbour_is_where_its_thing_should_be():
    graph = DrawnFloor((HALL, *ROOMS), DOORS).world(Pose(2, 3)).graph
    wanted = scores("go to the ball next to the bed", [({"bed": 1}, 5.5, 2), (KITCHEN, 2, 3)]).in_its_room
    beside, behind_the_wall, far_off = wanted[
        [graph.nearest(np.array(each)) for each in ((6.5, 2), (5.5, 0.5), (17, 0))]
    ]
    assert beside > FOUND > max(behind_the_wall, far_off)


def test_a_neighbour_across_the_open_border_of_two_rooms_is_one():
    spaces = HALL, ((0, 4.6), (1.2, 5)), ((4.5, 9), (1.2, 5))
    things = [({"desk": 1}, 3.7, 3), ({"bed": 1}, 5.2, 3)]
    assert relevance("go to the desk next to the bed", things, spaces)[0] > 0.8


@pytest.mark.parametrize("where", ["next to the bed", "in the kitchen"])
def test_a_sure_thing_is_worth_a_look_while_what_is_round_it_is_unseen(where):
    things = [({"desk": 1}, 2, 3), ({"office": 1}, 1, 2), *BEDS[1:]]
    seen, glimpsed = (scores(f"go to the desk {where}", things, unseen_m2=each) for each in (0, 12))
    assert seen.instances[0] < PLAUSIBLE < glimpsed.instances[0] < 0.6
    assert seen.uncertainties[0] < 0.05 < 0.4 < glimpsed.uncertainties[0]


def test_one_thing_that_belongs_nowhere_else_tells_its_room():
    class Worldly(ToyText):
        def encode(self, texts):
            laundry = unit(meaning("wash house") + 0.5 * meaning("washing machine"))
            return np.where([["wash house" in each] for each in texts], laundry, super().encode(texts))

    def cues(kind):
        things = [Instance("", np.array([2, 3, 0.5]), np.full(3, 0.5), meaning(kind), 3.0, room=2)]
        matcher, graph = Matcher(Worldly()), DrawnFloor((HALL, *ROOMS), DOORS).world(Pose(2, 3)).graph
        surroundings, points = Surroundings(matcher, Evidence(matcher, things), graph), np.array([[1, 2], [7, 3]])
        return RoomEvidence(surroundings, points, np.array([2, 3]), np.zeros(2, bool)).cues("wash house")

    (here, next_door), (by_another_thing, _) = (cues(each)["telling things"] for each in ("washing machine", "bicycle"))
    assert max(next_door, by_another_thing) < 0.05 < 0.5 < here
