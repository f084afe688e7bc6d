"""What a pronoun, a count or a second errand refers to. The readings are model-labelled."""

import pytest
from readings import cases, said

from vln_ros.language.parsing.rules import read_plan
from vln_ros.language.parsing.speech import advice


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Drive towards the lifts and stop a couple of metres short of them. => stop before the lifts (2 m)
    Walk toward the bed and stop one metre from it. => stop before the bed (1 m)
    Go to the sofa and stop just short of it. => go to the sofa
    Head towards the exit sign and stop at the bench underneath it.
        => head towards the exit sign; go to the bench beside the exit sign
    Go to the reception desk, then to the chair behind it.
        => go to the reception desk; go to the chair near the reception desk
    Walk past the kitchen and stop at the table just after it. => pass the kitchen; go to the table near the kitchen
    Head for the kitchen, but stop at the table before you get there. => pass the kitchen; go to the table
    Head for the lifts but stop at the bench before you reach them. => head towards the lifts; go to the bench
    A patient needs the wheelchair by the front desk. Go and wait next to it.
        => go to the wheelchair beside the front desk
    The printer by the stairs is out of paper, so take this ream to it. => go to the printer beside the stairs
    """),
)
def test_it_is_the_last_landmark(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go to the wardrobe in the bedroom next to the bathroom.
        => enter the bedroom beside the bathroom; go to the wardrobe in the bedroom
    Go to the desk in the office opposite the kitchen.
        => enter the office opposite the kitchen; go to the desk in the office
    Go to the lamp in the bedroom next to the bed. => go to the lamp beside the bed in the bedroom
    Leave the office, turn left and go into the next room. Stop at the printer.
        => leave the office; turn 90° left; pass the 1st door; go to the printer
    Go into the next room and stop at the desk. => leave the room; go to the desk
    Go to the desk in the room next door. => leave the room; go to the desk
    Hello, please wait by the bed in the room next door. => leave the room; go to the bed
    Please go into the next room and stop at the desk. => leave the room; go to the desk
    Go to the sofa in the room opposite. => leave the room; go to the sofa
    Wait by the bed in the room just across the corridor. => leave the room; go to the bed
    Find the lamp in the adjoining room, then come back. => leave the room; go to the lamp; return to the start
    Go to the kitchen, then find a chair in another room. => enter the kitchen; leave the room; go to the chair
    Go to the desk in the opposite office. => go to the desk in the office
    Go to the desk in the office next door. => go to the desk in the office
    """),
)
def test_a_room_is_told_by_another(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go past the first bed and stop at the second one. => go to the 2nd bed
    Pass two desks and stop at the third. => go to the 3rd desk
    Skip the first turning and take the next one on the left. Stop at the printer.
        => pass the 2nd turning on the left; go to the printer
    """),
)
def test_what_is_passed_is_counted(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go down the hall and wait outside the third office on the left. => go to the 3rd door on the left
    Enter the bedroom and stop just inside the doorway. => enter the bedroom
    """),
)
def test_a_route_stops_at_a_threshold(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Turn until the sofa is behind you, then go to the lamp. => go to the lamp
    face the other way once you've passed the clock turn left and stop at the sofa
        => turn 180° left; pass the clock; turn 90° left; go to the sofa
    Go left, then immediately right, and wait by the coat rack. => turn 90° left; turn 90° right; go to the coat rack
    Follow the hallway around to the left until you arrive at the pharmacy counter.
        => go to the corridor end; turn 90° left, then go to the pharmacy counter
    With the bed on your right and the window ahead, turn left and go to the desk. => turn 90° left; go to the desk
    Go straight over the crossing and stop at the plant. => go to the crossing; go to the plant
    Stay on this corridor until the lifts, then go left to the drinks machine.
        => pass the corridor; go to the lifts; turn 90° left, then go to the drinks machine
    """),
)
def test_a_turn_keeps_its_place_in_the_route(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go to the door marked exit. => go to the exit door
    Head to the cabinet in the corner, to the left of the sink. => go to the cabinet near the sink
    Two of the desks have lamps. Go to the one nearer the door. => go to the desk nearest to the door
    Go to the chair standing on its own by the window. => go to the chair beside the window
    Go as far as the rug and no further. => go to the rug
    Go to the whiteboard on the opposite wall. => go to the whiteboard
    Go to the picture on the wall opposite the bed. => go to the picture opposite the bed
    I can't find the armchair in blue anywhere. Can you? I'll be right behind you. => go to the blue armchair
    Where's the shopping basket (the red one)? Lead the way. => go to the red shopping basket
    over to a backpack the red one please => go to the red backpack
    """),
)
def test_a_goal_keeps_only_what_tells_it_apart(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Find the printer. Next, go down the hall and take the second left.
        => go to the printer; pass the 2nd opening on the left
    Take this to the desk. Go back down the hall and take the first right.
        => go to the desk; pass the 1st opening on the right
    Go to the desk. Continue down the hall and turn left. => go to the desk; pass the hall; turn 90° left on the spot
    Enter the kitchen. Go straight and turn left. => enter the kitchen; go straight on; turn 90° left on the spot
    """),
)
def test_a_second_errand_is_not_the_way_to_the_first(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "advised"),
    [
        ("Turn until the sofa is behind you.", advice.FACING),
        ("Turn around until the door is on your left and go forward two metres.", advice.FACING),
        ("Leave the lab, enter the room next door and stop at the desk.", advice.LEFT_OVER),
    ],
)
def test_a_way_that_no_step_can_hold_is_refused(text, advised):
    assert [each.advice for each in read_plan(text).unsupported] == [advised]


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Turn left, you need to walk past the sofa. => turn 90° left; pass the sofa
    Take a right, you want to go in by the next door on the right. => turn 90° right; pass the 1st door on the right
    Turn left to go through the second door on the right. => turn 90° left, then pass the 2nd door on the right
    Turn left to leave the bedroom. => turn 90° left, then leave the bedroom
    Turn left, you need to go to the sofa. => turn 90° left; go to the sofa
    Go out to find the kitchen. => enter the kitchen
    Walk through to reach the kitchen. => enter the kitchen
    Head across to find the printer. => go to the printer
    """),
)
def test_the_verb_of_an_infinitive_says_whether_its_landmark_is_passed(text, plan):
    assert said(text) == plan
