"""What is taken for a landmark, how sure that is, and what is to be looked at again."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import world
from toy_stages import ToyText, meaning, toy_language, unit

from vln_ros.core.types import FOUND, PLAUSIBLE, CloseUp, Crop
from vln_ros.models.matching import Matcher
from vln_ros.models.proposals import SURROUNDINGS_M, proposals
from vln_ros.models.vocabulary import SURFACES, THINGS
from vln_ros.settings import AgentSettings


def on_a_floor(things, **changes):
    """A feature may be a mixture, given as shares by name."""
    seen = world(0, things=[("wall", x, y) for _, x, y in things])
    features = [unit(sum(share * meaning(name) for name, share in mix.items())) for mix, _, _ in things]
    instances = tuple(replace(each, feature=f, **changes) for each, f in zip(seen.instances, features, strict=True))
    return replace(seen, instances=instances, graph=replace(seen.graph, viewpoints=()))


def state_of(instruction, seen, **changes):
    language = toy_language(AgentSettings().changed({"language": changes}))
    language.reset(1, instruction)
    return language.update(seen)


def examined(instruction, seen, name, size_px=120.0, views=2):
    crops = (Crop(meaning(name), meaning(name), size_px, 1.0),) * views
    close_ups = tuple(CloseUp(box, crops) for box in state_of(instruction, seen).to_examine)
    return state_of(instruction, replace(seen, close_ups=close_ups)).subgoals[0]


def test_a_thing_that_no_home_has_is_a_rival_too():
    seen = on_a_floor([({"forklift": 1, "piano": 0.55}, 2, 0), ({"piano": 1}, 6, 0)])
    relevance = state_of("go to the piano", seen).subgoals[0].instances
    assert relevance[0] < PLAUSIBLE < 0.9 < relevance[1]


@pytest.mark.parametrize(("asked", "fits"), [("table", True), ("tables", True), ("cabinet", False)])
def test_a_sort_of_thing_answers_to_its_general_name(asked, fits):
    seen = on_a_floor([({"desk": 1}, 2, 0)])
    assert (state_of(f"go to the {asked}", seen).subgoals[0].instances[0] > FOUND) == fits


@pytest.mark.parametrize(
    ("asked", "entry"), [("dolly", "hand truck"), ("tellies", "television"), ("Hoover", "vacuum cleaner")]
)
def test_a_name_that_the_model_does_not_know_is_as_good_as_the_entry_that_it_means(asked, entry):
    seen = on_a_floor([({entry: 1, "forklift": 1.2}, 2, 0), ({"forklift": 1}, 6, 0)])
    by_synonym, by_entry = (state_of(f"go to the {each}", seen).subgoals[0].instances for each in (asked, entry))
    assert by_synonym == pytest.approx(by_entry, abs=0.05)
    assert by_synonym[1] < 0.1 < PLAUSIBLE < by_synonym[0]


def test_a_wall_round_a_thing_says_little_against_it_and_a_wall_in_its_place_says_much():
    def relevance(round_it, in_its_box):
        seen = on_a_floor([({"piano": 1, "forklift": 1}, 2, 0)])
        whole, centre = (unit(meaning("piano") + 1.2 * meaning(each)) for each in (round_it, in_its_box))
        crops = (Crop(whole, centre, 120.0, 1.0),) * 2
        close_ups = tuple(CloseUp(box, crops) for box in state_of("go to the piano", seen).to_examine)
        return state_of("go to the piano", replace(seen, close_ups=close_ups)).subgoals[0].instances[0]

    assert relevance("wall", "piano") > relevance("forklift", "piano")
    assert relevance("piano", "wall") < relevance("piano", "forklift")


def test_a_size_that_the_model_cannot_see_does_not_lose_the_thing():
    assert state_of("go to the long table", on_a_floor([({"table": 1}, 2, 0)])).subgoals[0].instances[0] > 0.9


@pytest.mark.parametrize(("z", "size_m"), [(2.7, (3, 3, 0.01)), (1.3, (0.01, 5.5, 2.6)), (0, (2, 2, 0.01))])
def test_a_ceiling_a_wall_or_a_floor_that_borrows_a_things_look_is_no_match(z, size_m):
    seen = on_a_floor([({"piano": 1, "wall": 1.2}, 2, 0)])
    bare = replace(seen.instances[0], position=np.array([2, 0, z]), size_m=np.array(size_m))
    thing, structure = (state_of("go to the piano", each) for each in (seen, replace(seen, instances=(bare,))))
    assert structure.subgoals[0].instances[0] < FOUND < thing.subgoals[0].instances[0]


def test_a_long_table_is_no_wall():
    seen = on_a_floor([({"table": 1}, 2, 0)], size_m=np.array([3.4, 3.4, 0.8]))
    assert state_of("go to the table", seen).subgoals[0].instances[0] > 0.9


def test_a_word_is_grounded_less_by_an_instance_that_is_uncertain():
    def moved(uncertainty):
        seen = on_a_floor([({"piano": 1}, 2, 0)], uncertainty=uncertainty)
        return np.linalg.norm(state_of("go to the piano", seen).token_states[-1] - meaning("piano"))

    assert moved(1.0) == pytest.approx(moved(0.0) / 2, rel=0.05)


def test_being_the_nearest_makes_nothing_more_of_a_kind():
    seen = on_a_floor([({"piano": 1, "forklift": 1.6}, 2, 0), ({"sofa": 1}, 3, 0)])
    plain, nearest = (state_of(f"go to the piano{more}", seen).subgoals[0] for more in ("", " nearest the sofa"))
    assert 0.02 < nearest.instances[0] <= plain.instances[0] < FOUND


def test_a_large_neighbour_is_near_by_its_edge():
    seen = on_a_floor([({"desk": 1}, 0, 0), ({"bed": 1}, 2.4, 0)])
    large = replace(seen, instances=(seen.instances[0], replace(seen.instances[1], size_m=np.array([2, 2, 0.5]))))
    far, near = (state_of("go to the desk next to the bed", each).subgoals[0].instances[0] for each in (seen, large))
    assert far < FOUND < 0.8 < near


def test_a_neighbour_counts_though_the_building_has_many_better_ones_of_its_kind():
    elsewhere = [({"table": 1}, 20 + x, y) for x in range(10) for y in range(6)]
    seen = on_a_floor([({"sofa": 1}, 0, 0), ({"table": 1, "forklift": 0.8}, 1, 0), *elsewhere])
    assert state_of("go to the sofa next to the table", seen).subgoals[0].instances[0] > 0.6


def test_a_neighbour_gets_a_close_up_too():
    seen = on_a_floor([({"desk": 1}, 0, 0), ({"bed": 1}, 1.5, 0), ({"sofa": 1}, 5, 0)])
    assert [box.position[0] for box in state_of("go to the desk next to the bed", seen).to_examine] == [0, 1.5]


def test_a_long_thing_is_beside_what_one_of_its_ends_is():
    seen = on_a_floor([*(({"sofa": 1}, x, 0) for x in (0, 0.5, 1, 1.5)), ({"sofa": 1}, -0.1, 2), ({"desk": 1}, 3, 0)])
    far_end, *_, other, _ = state_of("go to the sofa next to the desk", seen).subgoals[0].instances
    assert other < PLAUSIBLE < 0.6 < far_end


def test_a_name_has_one_synonym_and_the_entries_that_are_only_like_it_stay_rivals():
    class Lamps(ToyText):
        def encode(self, texts):
            floor, table = meaning("floor lamp"), meaning("table lamp")
            return np.where(
                [["standing lamp" in each] for each in texts], unit(floor + 0.9 * table), super().encode(texts)
            )

    kin = Matcher(Lamps()).kin("standing lamp")
    is_rival = dict(zip((*SURFACES, *THINGS), kin.rival_things, strict=True))
    assert (is_rival["floor lamp"], is_rival["table lamp"], len(kin.names)) == (False, True, 2)


def test_a_close_up_bears_out_a_match_or_overturns_it():
    seen = on_a_floor([({"piano": 1, "forklift": 1.2}, 2, 0)])
    first = state_of("go to the piano", seen).subgoals[0]
    right, wrong = (examined("go to the piano", seen, name) for name in ("piano", "forklift"))
    assert wrong.instances[0] < 0.05 < PLAUSIBLE < first.instances[0] < 0.9 < right.instances[0]
    assert [each.is_pending[0] for each in (first, right, wrong)] == [True, False, False]


def test_a_close_up_that_contradicts_the_map_leaves_the_thing_in_doubt():
    seen = on_a_floor([({"piano": 1}, 2, 0)])
    right, wrong = (examined("go to the piano", seen, name) for name in ("piano", "forklift"))
    assert right.uncertainties[0] < 0.1 < 0.9 < wrong.uncertainties[0]


def test_only_possible_matches_are_examined_the_near_ones_first_and_the_parts_of_one_together():
    seen = on_a_floor([({"sofa": 1}, 9, 0), ({"desk": 1}, 1, 0), ({"sofa": 1}, 3, 0), ({"sofa": 1}, 3.5, 0)])
    boxes = state_of("go to the sofa", seen).to_examine
    assert [(box.position[0], box.size_m[0]) for box in boxes] == [(3.25, 1.0), (9, 0.5)]
    off = state_of("go to the sofa", seen, close_ups=False)
    assert (off.to_examine, off.subgoals[0].is_pending.any()) == ((), False)


@pytest.mark.parametrize("worse", [{"support": 0.3}, {"uncertainty": 0.7}, {"viewpoints": np.array([[9.0, 0, 1]])}])
def test_a_thing_that_was_seen_badly_is_in_doubt(worse):
    good, bad = (on_a_floor([({"sofa": 1}, 2, 0)], **changes) for changes in ({}, worse))
    assert state_of("go to the sofa", good).subgoals[0].uncertainties[0] < 0.1
    assert state_of("go to the sofa", bad).subgoals[0].uncertainties[0] > 0.5
    assert not state_of("go to the sofa", bad, uncertainty_weight=0.0).subgoals[0].uncertainties.any()


def test_so_is_one_that_is_level_with_a_rival():
    scores = state_of("go to the piano", on_a_floor([({"piano": 1, "forklift": 1.45}, 2, 0)])).subgoals[0]
    assert PLAUSIBLE < scores.instances[0] < 0.7
    assert scores.uncertainties[0] > 0.3


def test_so_is_one_whose_close_up_is_small_or_from_one_side():
    seen = on_a_floor([({"sofa": 1}, 2, 0)])
    good, lone, small = (examined("go to the sofa", seen, "sofa", *crops) for crops in [(120, 2), (120, 1), (15, 2)])
    assert good.uncertainties[0] < 0.1 < lone.uncertainties[0] < 0.5 < small.uncertainties[0]


@pytest.mark.parametrize(("colour", "fits"), [("red", [True, False]), ("gray", [False, True]), ("blue", [False] * 2)])
def test_the_same_thing_in_another_colour_is_no_match_even_as_a_last_resort(colour, fits):
    seen = on_a_floor([({"locker": 1, "red object": 0.7}, 2, 0), ({"locker": 1, "grey object": 0.7}, 6, 0)])
    scores = state_of(f"go to the {colour} locker", seen).subgoals[0]
    assert (scores.instances > FOUND).tolist() == (scores.last_resort > PLAUSIBLE).tolist() == fits


@pytest.mark.parametrize(("xs", "is_likely"), [([2], True), ([2, 3.5], True), ([2, 7, 12], False)])
def test_if_its_room_is_never_made_out_only_a_thing_with_no_twin_elsewhere_is_the_one_meant(xs, is_likely):
    seen = on_a_floor([({"sofa": 1}, x, 0) for x in xs])
    scores = state_of("go to the sofa in the library", seen).subgoals[0]
    assert scores.instances.max() < FOUND
    assert (scores.last_resort.max() > FOUND) == is_likely


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 2**32 - 1))
def test_proposals_share_no_instance_and_each_begins_with_the_best_that_was_left(seed):
    rng = np.random.default_rng(seed)
    log_odds = np.where(rng.random(40) < 0.3, -np.inf, rng.normal(size=40))
    positions, left = rng.uniform(0, 4, (40, 3)), np.ones(40, bool)
    for box, members in proposals(log_odds, positions, rng.uniform(0.1, 1, (40, 3)), 5):
        assert left[members].all()
        assert log_odds[members[0]] == log_odds[left].max() > -np.inf
        assert box.holds(positions[members], SURROUNDINGS_M).all()
        left[members] = False
    assert not left.all()
