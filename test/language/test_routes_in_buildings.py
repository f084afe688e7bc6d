"""Routes and choices as someone who sees the building would write them. The readings are model-labelled."""

import pytest
from readings import cases, in_full

from vln_ros.core.plans.landmarks import landmark


def readings(table):
    return pytest.mark.parametrize(("text", "plan"), cases(table))


@readings("""
    Walk down the hall. When the mirror is on your left, stop. => pass the hall; go to the mirror on the left
    Go down the hall, and when the TV is on your left, stop. => pass the hall; go to the tv on the left
    Once the lifts are behind you, take the first right and stop at the water cooler.
        => pass the lifts; pass the 1st opening on the right; go to the water cooler
    As soon as the pillar is behind you, go left and wait at the desk. => pass the pillar; turn 90° left; go to the desk
    Go forward until the wall is just in front of you, turn left, and stop at the oxygen cylinders.
        => go to the corridor end; turn 90° left; go to the oxygen cylinders
    With your back to the window, go forward four metres and turn right. Stop at the cabinet.
        => drive 4 m; turn 90° right; go to the cabinet
    Facing the window, turn left and go to the desk. => turn 90° left; go to the desk
    Turn your back on the reception desk and drive to the stairs. => turn 180° left; go to the stairs
    Go straight, leaving the kitchen on your left, and stop at the sofa.
        => go straight on; pass the kitchen on the left; go to the sofa
    Exit and go left; the printer's about five metres down on your right.
        => leave the room; turn 90° left; drive 5 m; go to the printer outside the room
    Go through the door behind you. => turn 180° left; pass the door
""")
def test_a_thing_may_be_told_by_where_it_lies_from_the_robot(text, plan):
    assert in_full(text) == plan


@readings("""
    Go by the sofa and stop at the lamp. => pass the sofa; go to the lamp
    Go by the window and wait for the nurse. => go to the window
    Go by the mail room and the copy room and stop at the third door on the left.
        => pass the mail room; pass the copy room; go to the 3rd door on the left
    Go past the sofa, the table and the piano, and stop at the window.
        => pass the sofa; pass the table; pass the piano; go to the window
    Take the hall to the bedroom and stop at the wardrobe.
        => pass the hall; enter the bedroom; go to the wardrobe in the bedroom
    Take the hallway to the second door on the right and go in. Wait beside the bathtub.
        => pass the 2nd door on the right; go to the bathtub
    Go through the archway into the dining room, round the table, and stop at the sideboard.
        => pass the archway; enter the dining room; pass the table in the dining room; go to the sideboard in the dining
        room
    Exit the kitchen by the door next to the fridge and stop at the washing machine.
        => pass the door beside the fridge; go to the washing machine
    Walk away from the bed towards the door, go through it and stop at the plant. => pass the door; go to the plant
    Go in through the door on your left and straight over to the window. => pass the door on the left; go to the window
    Go by the front desk, then by the gift shop, and stop at the cash machine.
        => pass the front desk; pass the gift shop; go to the cash machine
    Go out past the bathroom and stop at the bed. => pass the bathroom; go to the bed
    Enter the building and go to the lifts. => go to the lifts
""")
def test_what_lies_on_the_way_is_passed(text, plan):
    assert in_full(text) == plan


@readings("""
    Keep straight on to the far end. => go to the corridor end
    Keep along the corridor to the corner. => go to the corridor end
    Go past the zimmer frame and keep on to the end. => pass the zimmer frame; go to the corridor end
    Go to the room at the end of the hall. => pass the last door
    Head down the hallway and go into the room at the very end. Wait by the bed. => pass the last door; go to the bed
    Wait in the room at the far end of the corridor on the left. => enter the last room on the left
    Wait outside the room at the end of the corridor. => go to the last door
    Go to the office at the end of the corridor and wait by the desk.
        => go to the corridor end; enter the office; go to the desk in the office
    Go to the desk in the third office on the left. => enter the 3rd office on the left; go to the desk in the office
    Go to the bed in the room at the end of the hall. => pass the last door; go to the bed
    Go down the hall and into the first room. => pass the hall; enter the room
    Take the door where the corridor ends. => pass the last door
    Walk to the far end of the office. => enter the office; go to the corridor end in the office
    Stop in front of the meeting room. => go to the meeting room door
    Wait just inside the entrance of the ward. => enter the ward
    Take the corridor on the left and go right to the end, where you'll find the chapel.
        => pass the 1st turning on the left; go to the corridor end; enter the chapel
""")
def test_a_room_may_be_told_by_the_walls(text, plan):
    assert in_full(text) == plan


@readings("""
    Proceed to the end of the hall, turn left, then left again, and stop at the lockers.
        => go to the corridor end; turn 90° left; turn 90° left; go to the lockers
    Turn left, turn right. => turn 90° left on the spot; turn 90° right on the spot
    Go down the hall to the left and stop at the clock. => turn 90° left; pass the hall; go to the clock
    Head down the left-hand corridor to the pharmacy. => turn 90° left; pass the corridor; enter the pharmacy
    Turn left into the door on your left and stop at the bed. => pass the door on the left; go to the bed
    Turn right into the last room on the right. => enter the last room on the right
    Turn right at the next corridor and stop at the desk. => pass the 1st turning on the right; go to the desk
    Take the second corridor on the right, then the first door on the left, and wait by the monitor.
        => pass the 2nd turning on the right; pass the 1st door on the left; go to the monitor
    Go through the lobby and take the hallway on your right to the restrooms.
        => pass the lobby; pass the 1st turning on the right; enter the restrooms
    Turn left at the end of the sofa and go to the lamp. => go to the sofa, then turn 90° left; go to the lamp
    Turn left in front of the fridge and go to the lamp. => go to the fridge, then turn 90° left; go to the lamp
    Go straight until you can turn left, then turn left and stop at the desk.
        => go straight on; pass the 1st opening on the left; go to the desk
    Go two metres, then to the left. => drive 2 m; turn 90° left
    Go left at the water cooler and right at the printer; the supply cabinet is straight ahead.
        => go to the water cooler, then turn 90° left; go to the printer, then turn 90° right; go to the supply cabinet
    Head straight for ten metres or so, then stop. => drive 10 m
""")
def test_each_turn_is_made_once_and_in_its_place(text, plan):
    assert in_full(text) == plan


@readings("""
    Turn left at the kitchen and stop by the printer. => enter the kitchen, then turn 90° left; go to the printer
    When you reach the lobby, turn right and go on to the vending machine.
        => enter the lobby; turn 90° right; go to the vending machine
    Wait in the corridor next to the laundry cart. => go to the laundry cart in the corridor
    Wait in the office next to the lifts. => enter the office beside the lifts
    Go into the kitchen, turn right and stop at the fridge.
        => enter the kitchen; turn 90° right; go to the fridge in the kitchen
    Enter the bedroom, go through the door on the left and stop at the sink.
        => enter the bedroom; pass the door on the left in the bedroom; go to the sink
""")
def test_a_room_holds_only_what_is_said_to_be_in_it(text, plan):
    assert in_full(text) == plan


@readings("""
    The goal is the armchair. Walk past the stairs and turn right to find it.
        => pass the stairs; turn 90° right; go to the armchair
    Your target is the whiteboard in the boardroom. Go down the hall, turn right at the plant and take the second door.
        => pass the hall; go to the plant, then turn 90° right; pass the 2nd door; go to the whiteboard in the boardroom
    Go to the linen cart. You get there by going past the lifts and turning left.
        => pass the lifts; turn 90° left; go to the linen cart
    Find the microwave. Go down the hall and take the second left.
        => pass the 2nd opening on the left; go to the microwave
    I want you at the piano. Exit the bedroom and turn right, and you'll see it.
        => leave the bedroom; turn 90° right; go to the piano outside the bedroom
    We're going to the pharmacy. Follow the corridor and turn left at the lifts.
        => pass the corridor; go to the lifts, then turn 90° left; enter the pharmacy
    Go to the desk. Then go down the hall and turn left. => go to the desk; pass the hall; turn 90° left on the spot
    Go to the sofa. Turn left and go past the table. => go to the sofa; turn 90° left; pass the table
    Go to the desk. Go past the sofa, continue to the piano and turn left.
        => go to the desk; pass the sofa; go to the piano; turn 90° left on the spot
    Go to the sofa first, and the desk. => go to the sofa; go to the desk
    Go past the lifts to the bench. That is the spot. => pass the lifts; go to the bench
""")
def test_the_way_to_a_goal_may_follow_it(text, plan):
    assert in_full(text) == plan


@readings("""
    Go to whichever sofa is closer. => go to the 1st sofa
    Go to whichever sofa is closer to the window. => go to the sofa nearest to the window
    Whichever sink is nearer the door is the one I want. => go to the sink nearest to the door
    There are two bins. The one by the door is yours. => go to the bin beside the door
    Go to the lab, the choice is yours. => enter the lab
    Go to the sofa nearest to where you are now. => go to the 1st sofa
    Go to the bike John parked by the door. => go to the bike beside the door
    Find the chair Mrs Lee put in the hallway. => go to the chair in the hallway
    Go to the desk Priya uses, the one by the window. => go to the desk beside the window
    Of all the armchairs, pick the yellow one and stop next to it. => go to the yellow armchair
    It's the printer next to the shredder that I want, not the big one. => go to the printer beside the shredder
    Go to the red Honda parked by the gate. => go to the red honda beside the gate
    Go to the mop. The mop is kept in the garage. => go to the mop in the garage
    Find the couch with no table in front of it. => go to the couch not near the table
    Go to the bed that doesn't have a curtain around it. => go to the bed not near the curtain
    Go to the desk without a monitor. => go to the desk not near the monitor
    Go to the sofa without any delay. => go to the sofa
    Go to the cabinet in the exam room, the tall white one. => go to the tall white cabinet in the exam room
    Go to the desk whose chair is red. => go to the desk beside the red chair
    Go to any chair except the ones in the conference room. => go to the chair outside the conference room
    Go to the bin in the kitchen, as opposed to the one in the office. => go to the bin in the kitchen
    Out of the three carts, I need the one closest to the lifts. => go to the cart nearest to the lifts
    Two fridges stand in the kitchen. Wait at the silver one. => go to the silver fridges in the kitchen
    We have a ping pong table somewhere. Go find it. => go to the ping pong table
    Go to the water cooler at the far end of the corridor, not the near one.
        => go to the last water cooler in the corridor
    Don't stop at the first bed; go on to the next one. => go to the 2nd bed
    Pass the foot of the first bed and stop beside the second. => go to the 2nd bed
    Walk towards the window until you are next to the last bed. => head towards the window; go to the last bed
""")
def test_one_thing_is_told_from_its_like(text, plan):
    assert in_full(text) == plan


@pytest.mark.parametrize("name", ["stairwell", "toilets", "garden", "supermarket", "factory floor", "data centre"])
def test_a_room_is_one_wherever_it_is_named(name):
    assert landmark(name).is_room
    assert in_full(f"go to the {name}") == f"enter the {name}"


@pytest.mark.parametrize("name", ["toilet", "closet", "bar", "laundry", "garden hose", "charging dock"])
def test_a_word_that_may_name_a_thing_is_taken_for_one(name):
    assert in_full(f"go to the {name}") == f"go to the {name}"
