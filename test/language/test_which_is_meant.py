"""Wording in which one word decides where the robot ends. The readings are model-labelled."""

import pytest
from readings import cases, in_full, said

from vln_ros.language.parsing.rules import read_plan
from vln_ros.language.parsing.speech import advice


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go to the printer, the colour one. => go to the colour printer
    Go past the inkjet printer and stop at the laser one. => pass the inkjet printer; go to the laser printer
    There are two printers. Go to the office one. => go to the printer in the office
    Go to the blue and white vase. => go to the blue white vase
    Go to the bed with nobody in it. => go to the bed not near the person
    Go to the table with nothing on it. => go to the empty table
    Go to the same chair as before, the orange one by the door. => go to the orange chair beside the door
    Go to whichever chair has a bag on it. => go to the chair beside the bag
    Where's the cylinder that has a screen beside it? Lead the way. => go to the cylinder beside the screen
    Go to the bin by the door, the other one's full. => go to the bin beside the door
    Go to the lift by the lobby, this one's out of order. => go to the lift beside the lobby
    The red armchair please, the one near the fireplace. => go to the red armchair near the fireplace
    It's the brown sofa you want, not the cream one. => go to the brown sofa
    Go to the bigger of the plants in the lobby. => go to the bigger plants in the lobby
    There's a printer in the hall and one in the lab; go to the lab one. => go to the printer in the lab
    Any chair will do, as long as it's by the window. => go to the chair beside the window
    Go to the chair, not the red one, the blue one. => go to the blue chair
    Go to a different chair than the one by the desk. => go to the chair not near the desk
    Go to the couch, the one without the pillows. => go to the couch not near the pillows
    You'll find two sinks in the kitchen; go to the small one. => go to the small sink in the kitchen
    There are two beds in room 4, go to the one by the window. => go to the bed beside the window in the room 4
    Go to the bed in 214. => go to the bed in the room 214
    Go to the cart outside OR 1. => go to the cart near the OR 1
    Out of the two desks, go to the red one. => go to the red desk
    """),
)
def test_one_thing_is_told_from_its_like(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Swing into the next side passage on the left. => pass the 1st turning on the left
    when the hall runs out go right and stop at the lift => go to the corridor end; turn 90° right; go to the lift
    Go down the hall, take a right at the end, and find the bin.
        => go to the corridor end, then turn 90° right; go to the bin
    Go to the end of the corridor, turn left, and go to the end of that one.
        => go to the corridor end; turn 90° left; go to the corridor end
    Go in at the doorway where the hall ends, wait by the bag. => pass the last doorway; go to the bag
    Turn left out of recovery and stop at the bin. => leave the recovery; turn 90° left; go to the bin
    Turn left out of the back door and stop at the bin. => pass the back door; turn 90° left; go to the bin
    Go through the kitchen and out the other side into the garage. => pass the kitchen; enter the garage
    Walk to the front door and stop before you go out. => go to the front door
    Walk to the kitchen and stop before you go in. => go to the kitchen door
    Go to the bedroom door, but don't go in. => go to the bedroom door
    Leave the bedroom and immediately turn left. Stop at the sofa. => leave the bedroom; turn 90° left; go to the sofa
    Make a right just past the wheelchair and stop at the scale.
        => pass the wheelchair, then turn 90° right; go to the scale
    Leave the room, and instead of turning left, turn right and go to the nurses' station.
        => leave the room; turn 90° right; go to the nurses station
    Exit through the door behind you and turn right to reach the nurses' station.
        => turn 180° left; pass the door; turn 90° right, then go to the nurses station
    Go straight until the corridor splits, take the right branch, and stop at the bench.
        => go to the junction; turn 90° right; go to the bench
    Go past the elevators, through the swing doors, and down to the far nurses' station.
        => pass the elevators; pass the doors; go to the last nurses station
    Go to the bed in the room on the left. => enter the room on the left; go to the bed in the room
    From the bedroom, turn left and stop at the sofa. => leave the bedroom; turn 90° left; go to the sofa
    Enter the ward, pass the first two beds, and stop at the third. => enter the ward; go to the 3rd bed in the ward
    Walk to the reception desk, turn your back to it, and go straight to the entrance.
        => go to the reception desk; turn 180° left; go to the entrance
    From the kitchen, go down the hall and take the second left. => leave the kitchen; pass the 2nd opening on the left
    Turn so the TV is on your right and walk forward into the hallway. => enter the hallway
    Ignore the first right, and take the next right. => pass the 2nd opening on the right
    Go towards the kitchen and turn left just before it, then stop at the bin.
        => stop before the kitchen door, then turn 90° left; go to the bin
    Out of the kitchen, left, and stop at the sofa. => leave the kitchen; turn 90° left; go to the sofa
    enter the kitchen after that you'll see a cooker in there so stop at that
        => enter the kitchen; go to the cooker in the kitchen
    Go past the bathroom. The nursery is the next door along. => pass the bathroom; pass the door; enter the nursery
    Come to the kitchen, I'm by the sink. => enter the kitchen; go to the sink in the kitchen
    Go to the kitchen, I'm by the lifts. => enter the kitchen
    """),
)
def test_a_route_keeps_each_turn_and_its_goal(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    You need to get out of the office => leave the office
    You have to get to the kitchen => enter the kitchen
    Guide Mrs. Patel to the lifts. => go to the lifts
    Come into the lounge a sec. => enter the lounge
    Go to the place where we keep the wheelchairs. => go to the wheelchairs
    Scoot over to the dining table, hon. => go to the dining table
    Head to the medicine cabinet real quick. => go to the medicine cabinet
    I could do with you in the dining room. => enter the dining room
    Come and wait by the breakfast bar. => go to the breakfast bar
    Proceed to the PACU. => go to the pacu
    Go to the half bath. => enter the half bathroom
    Go out on the balcony. => enter the balcony
    Swing round to the wine cooler. => go to the wine cooler
    We need you down in sterile supply. => go to the sterile supply
    Come in off the balcony and wait in the hallway. => leave the balcony; enter the hallway
    Go to the honey. => go to the honey
    We need you in OR 3. => go to the OR 3
    """),
)
def test_a_plain_request_is_a_drive(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "room"),
    [
        ("Walk into the foyer, turn left, go down the hall and stop at the thermostat.", ""),
        ("Enter the kitchen, go through the archway and stop at the sofa.", ""),
        ("Go down the hall as far as the bathroom, turn right and stop by the cupboard.", ""),
        ("When you get to the kitchen, turn left and stop at the coat rack.", ""),
        ("Stop by the kitchen, then go to the front door.", ""),
        ("Enter the kitchen through the door and stop at the sink.", "kitchen"),
        ("Go to the bedroom, walk through the doorway and stop by the bed.", "bedroom"),
        ("Enter the lounge, walk past the patio doors and stop at the sofa.", "lounge"),
        ("Go into the office by the lifts and then go to the desk.", "office"),
        ("Enter the kitchen, go past the island and stop at the sink.", "kitchen"),
    ],
)
def test_a_room_holds_the_goal_only_until_the_route_leads_on(text, room):
    assert read_plan(text).subgoals[-1].room == room


@pytest.mark.parametrize("ruling_out", ["other than the one at", "besides the one in the", "- I don't mean the one in"])
def test_a_room_that_is_ruled_out_is_not_the_goal(ruling_out):
    assert in_full(f"Find a sink {ruling_out} reception") == "go to the sink outside the reception"


def test_the_room_that_it_starts_from_may_hold_the_goal():
    assert in_full("From the lobby, go to the reception desk.") == "go to the reception desk"


def test_a_thing_in_a_remembered_place_is_not_on_the_spot():
    assert in_full("go to the sink in bay 4", ["bay 4"]) == "go to the sink in the bay 4"


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    The sink is dirty. Go to the one in the bathroom. => go to the sink in the bathroom
    You'll see three carts along the wall. Go to the last one. => go to the last cart
    There are two mirrors. One is in the hallway and one is in the bedroom. Go to the bedroom one.
        => go to the mirror in the bedroom
    There's a bed near the door and one near the window. Go to the one near the window. => go to the bed near the window
    My keys are on the side table next to the recliner. Go to that table. => go to the side table beside the recliner
    Look for a white cabinet. There are two, and you want the one closer to the stove.
        => go to the white cabinet nearest to the stove
    You'll find two plants by the front door. Stop at the taller one. => go to the taller plant beside the front door
    We have three trash cans. Go to the one under the kitchen sink. => go to the trash can beside the kitchen sink
    Pass the first nurses' station and keep going to the second one. => go to the 2nd nurses station
    Not the coffee table, the one in the kitchen. => go to the table in the kitchen
    The living room has two lamps. The one you want is next to the piano.
        => go to the lamp beside the piano in the living room
    Go to the trash can next to the reception desk. The one by the seats has been emptied.
        => go to the trash can beside the reception desk
    Go to the empty bed, not the occupied one. => go to the empty bed
    There are a few chairs around the table. Pick the one nearest the door. => go to the chair nearest to the door
    """),
)
def test_another_sentence_says_what_the_one_is(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go stand by the coat rack until the guests arrive. => go to the coat rack
    Before the guests arrive, go to the door. => go to the door
    Head to the front door, someone just rang the bell. => go to the front door
    Go to the sofa, the dog knocked over a lamp. => go to the sofa
    Go to the sink, the faucet broke. => go to the sink
    Find the hand sanitizer by the entrance to the ward. => go to the hand sanitizer beside the ward entrance
    Go to the counter with the coffee maker on it, to the left of the fridge.
        => go to the counter beside the coffee maker beside the fridge
    It's time for rounds, so start heading to the nurses' station. => go to the nurses station
    All I need is for you to go to the dresser. => go to the dresser
    Go to the bed in the room across from the bathroom. => go to the bed near the bathroom
    """),
)
def test_a_reason_or_a_description_is_no_further_stop(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Pass the blue chair and stop besides the red one. => pass the blue chair; go to the red chair
    Ignore the first left and take the next right. => pass the 1st opening on the right
    I moved the chair to the kitchen. Go to that chair. => go to the chair
    Sue is not at the desk by the window. Go to her desk. => go to the desk
    Instead of turning left into the kitchen, go to the bedroom. => enter the bedroom
    There is a printer in room one. Go to the printer. => go to the printer in the room one
    Stop when you run out of corridor. => go to the corridor end
    From the bedroom, go to the other bedroom. => leave the bedroom; enter the bedroom
    Be at the front door in 15. => go to the front door
    Find honey. => go to the honey
    Come to the kitchen, I'm in a wheelchair. => enter the kitchen
    Go to the NICU entrance. => go to the nicu entrance
    Turn around so the door is behind you and go forward 2 metres. => turn 180° left; drive 2 m
    Go through the door and into the room beyond. => pass the door; go straight on
    Go to the laser printer, not the inkjet one. => go to the laser printer
    Face the door, go through it and turn left. => pass the door; turn 90° left on the spot
    """),
)
def test_the_same_words_in_another_sense_are_left_alone(text, plan):
    assert said(text) == plan


def test_a_goal_that_is_named_again_keeps_its_neighbour():
    assert said("Go to the cart, the cart parked by the lift.").endswith("beside the lift")


@pytest.mark.parametrize("where", ["in the room", "in the area", ", it's in the room", ". You'll find it in the room"])
@pytest.mark.parametrize("relation", ["next to", "beside", "just past", "after", "before", "adjoining", "off"])
def test_a_thing_in_the_room_by_another_is_near_that_room_and_not_in_it(where, relation):
    assert in_full(f"Find the sofa {where} {relation} the kitchen.") == "go to the sofa near the kitchen"


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go to the office past the kitchen. => pass the kitchen; enter the office
    Wait by the sofa, it's in the office past the staff room. => pass the staff room; go to the sofa in the office
    Wait by the sofa past the piano. => pass the piano; go to the sofa
    Go into the kitchen past the kitchen island. => enter the kitchen; pass the kitchen island in the kitchen
    """),
)
def test_what_a_goal_lies_past_is_passed_first(text, plan):
    assert in_full(text) == plan


def test_the_room_beside_another_is_not_that_room():
    plan = in_full("go to the room next to the kitchen and stop at the desk")
    assert plan == "go to the desk near the kitchen outside the kitchen"


@pytest.mark.parametrize(
    ("text", "advised"),
    [
        ("go to the room just after the kitchen", advice.LEFT_OVER),
        ("go into the room directly opposite the lift", advice.LEFT_OVER),
        ("Come out of the bathroom and go into the room opposite.", advice.LEFT_OVER),
        ("Wait in the area next to the kitchen.", advice.LEFT_OVER),
        ("Stop in the room opposite the office.", advice.LEFT_OVER),
        ("Go into the room across the hall.", advice.LEFT_OVER),
        ("go to the desk, then enter the room right next to it", advice.LEFT_OVER),
        ("Leave the office and take the door opposite.", advice.LEFT_OVER),
        ("Go to a lamp other than the red one.", advice.WHICH),
        ("Go to the bin. Not the recycling one.", advice.WHICH),
        ("Face the fireplace and turn right. Go forward 2 metres.", advice.FACING),
        ("Go past three patient rooms and enter the fourth.", advice.LEFT_OVER),
        ("You are too close to the stove, move over there.", advice.POINTING),
        ("Go to the bin, not the red one, the other one.", advice.WHICH),
        ("Go past Tom's office and into mine.", advice.POINTING),
        ("Turn so the window is on your left and drive forward 2 metres.", advice.FACING),
    ],
)
def test_a_goal_that_no_plan_can_hold_is_refused(text, advised):
    assert [each.advice for each in read_plan(text).unsupported] == [advised]
