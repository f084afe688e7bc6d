"""Directions as they are spoken. The texts and their readings are model-labelled."""

import re

import pytest
from readings import cases, said

from vln_ros.core.types import Intent
from vln_ros.language.parsing.rules import read_plan
from vln_ros.language.parsing.speech import advice


def as_heard(text):
    return re.sub(r"[.,;:!?]", "", text.lower())


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    i'm thirsty roll on over to a water dispenser => go to the water dispenser
    um i can't find the clock beside the stool anywhere can you => go to the clock beside the stool
    my feet hurt scoot over to the bench => go to the bench
    i'm tired head to the sofa => go to the sofa
    it's cold in here nip over to the radiator => go to the radiator
    i need a drink pop over to the fridge => go to the fridge
    the printer is jammed go to the copier => go to the copier
    we're late hurry to the lift => go to the lift
    i'm bored find a television => go to the television
    i can't find my keys please help => go to the keys
    go to the table the laptop is on => go to the table near the laptop
    go to the sofa round the corner => go to the sofa
    take this toilet roll over to the bathroom => enter the bathroom
    go to the lobby stand next to the plant => enter the lobby; go to the plant in the lobby
    don't go to the lab go to the ward => enter the ward; avoid the lab
    """),
)
def test_a_clause_may_run_into_the_next(text, plan):
    assert said(text) == said(as_heard(text)) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    The place I want you is right by the radiator. => go to the radiator
    Where I need you is at the front desk. => go to the front desk
    The spot to wait at is next to the lamp. => go to the lamp
    The place for you to be is in the kitchen. => enter the kitchen
    Where you need to go is the pharmacy. => enter the pharmacy
    Where I'd like you to wait is outside the lab. => go to the lab door
    Your spot is between the sofa and the lamp. => go between the sofa and the lamp
    By the radiator is where I want you. => go to the radiator
    Where I want you is down the hall. => pass the hall
    Turn left. The place to stop is by the bin. => turn 90° left; go to the bin
    I'd like you right by the window. => go to the window
    The nurse needs you in the ward. => enter the ward
    What I need you to do is go to the lab. => enter the lab
    I want you in front of the sofa. => go to the sofa
    turn left the place i want you is by the bin => turn 90° left; go to the bin
    """),
)
def test_a_goal_may_be_stated_as_a_fact(text, plan):
    assert said(text) == said(as_heard(text)) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    We're gathering in the bathroom, so go on ahead. => enter the bathroom
    we're gathering in the bathroom so go on ahead => enter the bathroom
    We're meeting at the fountain. Off you go. => go to the fountain
    The meeting is in the library at ten, so go ahead. => enter the library
    I'll be in the study, go on ahead. => enter the study
    Everyone's in the lounge, come on over. => enter the lounge
    We're having lunch in the canteen. Come and join us. => enter the canteen
    Dinner is served in the dining room, head on over. => enter the dining room
    We'll meet in the lobby. Go ahead, I'll catch up. => enter the lobby
    We're in the lounge, so go on ahead. => enter the lounge
    The nurse is waiting in the ward, go ahead. => enter the ward
    """),
)
def test_a_go_ahead_leads_to_where_people_gather(text, plan):
    assert said(text) == said(as_heard(text)) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    From there, take the next left, go right down to the bottom of the hallway.
        => pass the 1st opening on the left; go to the corridor end
    Go right up to the window. => go to the window
    Go right on through the kitchen to the sofa. => pass the kitchen; go to the sofa
    Follow the corridor right to the end. => go to the corridor end
    Go down the hall, right to the very end. => go to the corridor end
    Carry on right down to the end of the corridor. => go to the corridor end
    Keep right on to the end of the hall. => go to the corridor end
    Turn left and go right down the hall. => turn 90° left; pass the hall
    Turn right down to the lifts. => turn 90° right, then go to the lifts
    Leave the room and go right down the hall. => leave the room; turn 90° right, then pass the hall
    Turn left, then right on through the door. => turn 90° left; turn 90° right, then pass the door
    """),
)
def test_right_may_only_stress_the_way(text, plan):
    assert said(text) == said(as_heard(text)) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Keep left and go to the sofa. => go to the sofa
    Go down the hall, stay to the right, and stop at the lift. => pass the hall; go to the lift
    Keep to the left of the table and stop at the sofa. => pass the table; go to the sofa
    Go down the hall keeping left and stop at the lift. => pass the hall; go to the lift
    Keep right for 5 m. => drive 5 m
    Keep left until you reach the sofa. => go to the sofa
    Stick to the right-hand side of the corridor and find the bin. => pass the corridor; go to the bin
    Keep left at the fork and find the bin. => go to the fork, then turn 90° left; go to the bin
    Keep left at the pillar and find the bin. => go to the pillar, then turn 45° left; go to the bin
    Stay right by the door. => go to the door
    Stay to the left of the sofa. => go to the sofa
    """),
)
def test_keeping_to_a_side_is_no_turn(text, plan):
    assert said(text) == said(as_heard(text)) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Leave the desk behind you and go to the lift. => pass the desk; go to the lift
    Leave the desk and turn left. => turn 90° left on the spot
    Leave the kitchen behind you and find a sofa. => leave the kitchen; go to the sofa
    Leave dispatch and turn left. => leave the dispatch; turn 90° left on the spot
    Leave the mail hub and turn left. => leave the mail hub; turn 90° left on the spot
    Leave the scullery and find a sofa. => leave the scullery; go to the sofa
    """),
)
def test_a_room_or_a_fixture_can_be_left(text, plan):
    assert said(text) == said(as_heard(text)) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    can you pop down to the sluice room for me love => enter the sluice room
    we're short of linen head to the linen cupboard => go to the linen cupboard
    Handover is in the staff room, come along. => enter the staff room
    Park yourself next to the drug trolley. => go to the drug trolley
    right so out of the ward turn left and wait by the lifts => leave the ward; turn 90° left; go to the lifts
    Doctor wants you in the treatment room. => enter the treatment room
    Take these bloods to the lab, quick as you like. => enter the lab
    go to the nurses station not the reception desk => go to the nurses station
    Don't go in bay 2, they're cleaning. Wait at the hand gel. => go to the hand gel; avoid the bay 2
    Back to the charging dock with you. => go to the charging dock
    Could you show this lady to the waiting area? => enter the waiting area
    erm the wheelchair by the entrance go and stand next to it => go to the wheelchair beside the entrance
    Stay out of the way by the linen cart. => go to the linen cart
    Get yourself down to dock 3. => go to the dock 3
    Run this pallet over to the wrapping machine. => go to the wrapping machine
    forklift coming back up two metres => turn 180° left, then drive 2 m, then turn 180° right
    Shift over to the packing bench, will you? => go to the packing bench
    go down to the end of the aisle hang a right and wait by the roller door
        => go to the corridor end; turn 90° right; go to the roller door
    Keep right past the racking and stop at the scales. => pass the racking; go to the scales
    Next stop the cage. => go to the cage
    There's a spill by the racks so go round via the office to the exit. => pass the office; go to the exit
    need you at the conveyor asap => go to the conveyor
    Head on over to where the pallets are. => go to the pallets
    Straight on till you hit the shutter. => go to the shutter
    Swing round and come back to the workbench. => turn 180° left; go to the workbench
    once you're past the forklift take a left and pull up at the ladder
        => pass the forklift; turn 90° left; go to the ladder
    Excuse me, I'm looking for the frozen peas. => go to the frozen peas
    hi where do you keep the batteries => go to the batteries
    Do you sell umbrellas? Take me to them. => go to the umbrellas
    Lead on to the fitting rooms. => enter the fitting rooms
    sorry to bother you i'm after the customer service desk => go to the customer service desk
    take me to the milk and then the bread => go to the milk; go to the bread
    Any chance you could walk me to the exit? => go to the exit
    my trolley's broken take me to the trolleys => go to the trolleys
    Would you be able to bring me to the pharmacy counter? => go to the pharmacy counter
    Which aisle has the pasta? Show me. => go to the pasta
    robot robot go to my bed => go to the bed
    Go go go to the kitchen!!! => enter the kitchen
    Race you to the fridge! => go to the fridge
    spin around and then go to the toy box => turn 180° left; go to the toy box
    go hide behind the couch => go to the couch
    mummy says you have to go to the bathroom => enter the bathroom
    pretty please go to the big window => go to the big window
    go to the table no no no the little table => go to the little table
    I dare you to go in the garage => enter the garage
    drive to the tv really really fast => go to the tv
    we're playing in the bedroom come on in => enter the bedroom
    go backwards a teeny bit => turn 180° left, then drive 0.5 m, then turn 180° right
    now go to the door okay => go to the door
    you gotta go to the piano => go to the piano
    Please to go in kitchen. => enter the kitchen
    I want that you go to the printer. => go to the printer
    go until the window and after turn to left => go to the window; turn 90° left on the spot
    Kindly proceed at the reception. => enter the reception
    Is possible you go near to sofa? => go to the sofa
    Please, you can to go at the table? => go to the table
    make three meters forward => drive 3 m
    Go out from the room and turn on the right. => leave the room; turn 90° right on the spot
    Come back to kitchen, is urgent. => enter the kitchen
    first you go to fridge after you go to sink => go to the fridge; go to the sink
    Search me the coffee machine please. => go to the coffee machine
    not go in bedroom go in bathroom => enter the bathroom; avoid the bedroom
    """),
)
def test_people_ask_in_their_own_words(text, plan):
    assert said(text) == said(as_heard(text)) == plan


@pytest.mark.parametrize(
    "text",
    [
        "Out of here, left, left again, and wait by the bench.",
        "First right, second left, then stop at the desk.",
        "At the end of the hall go left. The fridge is your goal.",
        "Go up the corridor; the pharmacy's the last door on the right.",
        "Take me to the pharmacy. Go down the hall, turn left, it's the second door on the right.",
        "Go to the pharmacy, second door on the left.",
        "Go on for eight metres; the lifts will be on your right. Wait there.",
        "You start in the bedroom. Go out, turn right, and stop at the shoe rack.",
        "Go to the lobby. The courier is at the front desk.",
        "Go to the lab. Right, now find the sink.",
        "Turn left. The floor is slippery.",
        "Go to the microwave, my soup's gone cold.",
        "Follow the hall. When it forks, keep left. Wait at the bench.",
        "Go right. At the end, take the door on your left.",
        "Go to the junction. Make it a left. Stop at the bin.",
        "Go to the sofa. Not that one, the one by the window.",
        "Go to the sink, the bed, the desk and the door.",
        "Go to the lab. Scratch that, find a mop.",
        "Go to the sofa. Before that, go to the fridge.",
        "Go to the sofa, passing the fridge on the way.",
        "Turn around, and at the sofa turn left.",
        "Turn right at the table. Turn left and stop at the bed.",
    ],
)
def test_punctuation_changes_no_drive(text):
    assert not read_plan(text).unsupported
    assert said(as_heard(text)) == said(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    cases("""
    We are in the lounge, go ahead. => LEFT_OVER
    I'm done in the kitchen, so go ahead. => LEFT_OVER
    The cat is in the bathroom, so go ahead. => LEFT_OVER
    The dog is eating in the kitchen, go ahead. => LEFT_OVER
    We're not meeting in the lounge, so go ahead. => LEFT_OVER
    We're meeting in the lounge tomorrow, go ahead. => LEFT_OVER
    The mess is in the kitchen, come here. => POINTING
    Keep left. => NOWHERE
    Leave the parcel and turn left. => ONLY_DRIVES
    Leave the parcels and go to the lift. => ONLY_DRIVES
    Leave the parcel behind the desk. => ONLY_DRIVES
    Leave the box, turn right and go to the lift. => ONLY_DRIVES
    Leave the laundry on the bed. => ONLY_DRIVES
    """),
)
def test_what_is_unclear_or_needs_hands_is_refused(text, reason):
    assert [each.advice for each in read_plan(text).unsupported] == [getattr(advice, reason)]


@pytest.mark.parametrize("text", ["I don't want you in the kitchen.", "Nobody wants you in the kitchen."])
def test_a_place_where_the_robot_is_not_wanted_is_no_goal(text):
    assert read_plan(text).intent is Intent.NOTHING
