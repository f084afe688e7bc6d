"""Where a thing is, and in what order a route goes, however they are put. The readings are model-labelled."""

import pytest
from readings import cases, said

from vln_ros.language.parsing.rules import read_plan
from vln_ros.language.parsing.speech import advice


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Get yourself to the clock they keep in the reception area and stay put => go to the clock in the reception area
    wait beside the sink they keep in the changing room => go to the sink in the changing room
    Head for the bin we put by the printer. => go to the bin beside the printer
    Go to the stool you'll find next to the piano. => go to the stool beside the piano
    Go to the vase I left on the sideboard. => go to the vase beside the sideboard
    Drive to the trolley someone left in the corridor. => go to the trolley in the corridor
    Go to the fridge the nurses use in the staff room. => go to the fridge in the staff room
    Go to the scales we have in the pharmacy. => go to the scales in the pharmacy
    Go to the kitchen's sink. => go to the sink in the kitchen
    Go to the bed belonging to the guest room. => go to the bed in the guest room
    Go to where we keep the towels. => go to the towels
    Go to the sofa people sit on in the waiting area. => go to the sofa in the waiting area
    Go to the blood pressure monitor that's been left in the corridor.
        => go to the blood pressure monitor in the corridor
    Go to the painting you can see from the sofa. => go to the painting near the sofa
    Could you wait by the recycling bins that were moved to the kitchen? => go to the recycling bins in the kitchen
    Go to the clock ticking away in the lobby. => go to the clock in the lobby
    Go to the sofa over there by the window. => go to the sofa beside the window
    Go to the lamp in the same room as the piano. => go to the lamp near the piano
    Go to the chair a couple of metres from the door. => go to the chair near the door
    Find the bin not far from the lifts. => go to the bin near the lifts
    Find the bin a few steps away from the lifts. => go to the bin near the lifts
    Go to the armchair within reach of the bookcase. => go to the armchair near the bookcase
    Wait next to the kitchen's fridge. => go to the fridge in the kitchen
    Please wait next to the armchair they've put in the waiting room. => go to the armchair in the waiting room
    Head over to the whiteboard we normally use in the training room. => go to the whiteboard in the training room
    Go to a bed that has no wheelchair next to it. => go to the bed not near the wheelchair
    """),
)
def test_a_clause_after_a_name_may_place_it(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Look for a microwave; it should be somewhere in the kitchen. => go to the microwave in the kitchen
    I'm after the stapler, it lives on the desk by the window. => go to the stapler beside the desk beside the window
    Go to the desk. It has a lamp on it and is near the window. => go to the desk beside the lamp near the window
    Go to the mop. We keep it in the utility room. => go to the mop in the utility room
    Find the toolbox. You'll find it in the garage. => go to the toolbox in the garage
    Go to the scanner, it's kept in the back office. => go to the scanner in the back office
    Find the clock. It hangs over the fireplace. => go to the clock beside the fireplace
    Go to the bin. Make sure it's the one in the kitchen. => go to the bin in the kitchen
    Find a chair. It has to be a red one. => go to the red chair
    Go to the kettle. The kitchen is where you'll find it. => go to the kettle in the kitchen
    Head for the bench. Look for it near the lifts. => go to the bench near the lifts
    Get out of the bedroom and follow the hall to the bathroom, where you'll find the scales.
        => leave the bedroom; pass the hall; enter the bathroom; go to the scales in the bathroom
    Go to the office, where there's a safe, and wait beside it. => enter the office; go to the safe in the office
    Go to the chair. The red one. In the office. => go to the red chair in the office
    Find the desk. It's got a red chair in front of it. => go to the desk near the red chair
    """),
)
def test_a_later_statement_may_place_the_goal(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    There's a photocopier in the mail room. Go and stand by it. => go to the photocopier in the mail room
    The kitchen has a kettle, go there. => go to the kettle in the kitchen
    The printer's in the copy room, would you mind heading over to it? => go to the printer in the copy room
    Somewhere in the office there is a shredder. Find it. => go to the shredder in the office
    I left my glasses by the bathroom mirror, can you go there? => go to the bathroom mirror
    They keep a fan in the gym. Go and stand by it. => go to the fan in the gym
    There's a bin by the desk. Stop by it. => go to the bin beside the desk
    Over in the ward there's an IV stand. That's where I need you. => go to the iv stand in the ward
    I think there's a ladder in the stockroom. Could you go and have a look? => go to the ladder in the stockroom
    In the staff room there's a microwave next to the fridge. That's your target.
        => go to the microwave beside the fridge in the staff room
    A wheelchair has been left in the lobby. Please go to it. => go to the wheelchair in the lobby
    The bin in the kitchen is full. Go to it. => go to the bin in the kitchen
    The lamp by the sofa has stopped working, could you go over to it? => go to the lamp beside the sofa
    The fridge in the garage keeps beeping. Go and find it. => go to the fridge in the garage
    There's a bench in the lobby. Wait there. => go to the bench in the lobby
    My phone is on the nightstand in the bedroom. Go there. => go to the nightstand in the bedroom
    Two chairs are in the lounge. Go for the black one. => go to the black chair in the lounge
    That bench by the window? Go there. => go to the bench beside the window
    Among the chairs in the office, find the blue one. => go to the blue chair in the office
    The office has two bins. I want the one under the desk. => go to the bin beside the desk in the office
    Next to the sofa there's a side table. Go to that. => go to the side table beside the sofa
    By the window stands a lamp. Go to it. => go to the lamp beside the window
    Near the entrance is a rack of baskets. Head for it. => go to the rack of baskets near the entrance
    Our fridge is in the pantry; head over and wait by it. => go to the fridge in the pantry
    There are a few plants around; the one I want is beside the stairs. => go to the plant beside the stairs
    Of the beds in the ward, go to the last one on the right. => go to the last bed on the right in the ward
    Of the doors on your left, take the third. => pass the 3rd door on the left
    """),
)
def test_a_thing_that_was_spoken_of_is_the_goal(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Once you've found the utility room, pull up at the rubbish bin
        => enter the utility room; go to the rubbish bin in the utility room
    Having passed the desk, go to the lift. => pass the desk; go to the lift
    It would help if you waited near the entrance. => go to the entrance
    Once the printer is behind you, turn left and stop at the bin. => pass the printer; turn 90° left; go to the bin
    Turn left as soon as you're through the door, then find the shelf. => leave the room; turn 90° left; go to the shelf
    Go down the hall, and the moment you pass the clock, turn right.
        => pass the hall; pass the clock; turn 90° right on the spot
    When you run out of corridor, turn left and stop at the plant.
        => go to the corridor end; turn 90° left; go to the plant
    Having left the lab, turn right and pass the fire extinguisher. Then stop at the bench.
        => leave the lab; turn 90° right; pass the fire extinguisher; go to the bench
    When you've tracked down the storeroom, wait by the ladder.
        => enter the storeroom; go to the ladder in the storeroom
    Once you have cleared the sofa, turn left and stop at the lamp. => pass the sofa; turn 90° left; go to the lamp
    """),
)
def test_what_will_have_been_done_is_a_step(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Head for the kitchen, cutting through the dining room, and stop at the oven.
        => pass the dining room; enter the kitchen; go to the oven in the kitchen
    Go to the sofa, passing the fridge. => pass the fridge; go to the sofa
    Head for the lift, going past the reception desk. => pass the reception desk; go to the lift
    To get to the kitchen, go down the hall and turn left. => pass the hall; turn 90° left; enter the kitchen
    To find the printer, leave the office and turn right. => leave the office; turn 90° right; go to the printer
    To get to the lab, go down the hall; it's the second door on the left.
        => pass the 2nd door on the left; enter the lab
    To find the printer, go past the lifts and it's on your left. => pass the lifts; go to the printer on the left
    Go to the canteen. To get there, turn left and pass the lifts. => turn 90° left; pass the lifts; enter the canteen
    To reach the sofa, pass the piano and stop at the sofa. => pass the piano; go to the sofa
    """),
)
def test_the_way_may_be_told_after_the_goal(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Leave the extinguisher behind you. From there, go all the way down the hall and wait at the end.
        => pass the extinguisher; go to the corridor end
    Pass the lifts, then the stairs, and stop at the noticeboard.
        => pass the lifts; pass the stairs; go to the noticeboard
    Take a left out of here and follow the hall to the end. => leave the room; turn 90° left; go to the corridor end
    First go past the sofa. After that, turn right. You should then see a piano; stop there.
        => pass the sofa; turn 90° right; go to the piano
    Go past the reception desk, keeping it on your left, and stop at the lift.
        => pass the reception desk on the left; go to the lift
    Take the left door. => pass the door on the left
    Take the right-hand corridor and stop at the bench. => pass the 1st turning on the right; go to the bench
    Take the second exit on the right. => pass the 2nd opening on the right
    Walk out the door, turn left, and go until you can't go any further.
        => leave the room; turn 90° left; go to the corridor end
    Your route takes you past the lifts and through the lounge to the balcony.
        => pass the lifts; pass the lounge; enter the balcony
    Go by way of the dining room to the kitchen. => pass the dining room; enter the kitchen
    Make a left where the plant is, then stop at the cabinet. => go to the plant, then turn 90° left; go to the cabinet
    Use the second door on the left to get to the storeroom. => pass the 2nd door on the left; enter the storeroom
    First the printer, then the kitchen, and finally the lobby. => go to the printer; enter the kitchen; enter the lobby
    If you go down the hall and turn left you'll see the printer. Wait there.
        => pass the hall; turn 90° left; go to the printer
    Exit the office and take a right. Walk by the kitchen. The printer is just past it.
        => leave the office; turn 90° right; pass the kitchen; go to the printer
    Get yourself out of the ward and into the corridor, then it's second on the left.
        => leave the ward; enter the corridor; pass the 2nd opening on the left in the corridor
    Proceed to the end of the hallway, where you will see a water fountain. Stop there.
        => go to the corridor end; go to the water fountain
    Skip the first bench and stop at the next one. => go to the 2nd bench
    Go past one bin and stop at the next. => go to the 2nd bin
    Take the hallway to the left and enter the second room on the right.
        => pass the 1st turning on the left; enter the 2nd room on the right
    Continue beyond the sofa and stop at the lamp. => pass the sofa; go to the lamp
    At the vending machine, hang a right. Then it's straight on to the lifts.
        => go to the vending machine; turn 90° right; go to the lifts
    Make your way down the corridor, and at the far end go through the door. => go to the corridor end; pass the door
    Put the sofa behind you and carry on to the lamp. => pass the sofa; go to the lamp
    Out you go, then left, then along to the far end. => leave the room; turn 90° left; go to the corridor end
    The way there is past the kitchen and then left. Stop at the printer.
        => pass the kitchen; turn 90° left; go to the printer
    Don't take the first left; take the one after. => pass the 2nd opening on the left
    Take the second turning on your right, followed by the first door on the left.
        => pass the 2nd turning on the right; pass the 1st door on the left
    Go to the end, turn left, go to the end again and stop.
        => go to the corridor end; turn 90° left; go to the corridor end
    Head up the hallway, turn right at the top, and find the shelf.
        => go to the corridor end, then turn 90° right; go to the shelf
    Look out for a clock on the wall; turn left there and go to the desk.
        => go to the clock beside the wall; turn 90° left; go to the desk
    Keep an eye out for the extinguisher. Once you're past it, take the first right.
        => go to the extinguisher; pass the 1st opening on the right
    Go through the living room and then the dining room, and end in the kitchen.
        => pass the living room; pass the dining room; enter the kitchen
    Turn left at the first opportunity and go to the desk. => pass the 1st opening on the left; go to the desk
    Follow the wall on your left to the door. => pass the wall on the left; go to the door
    Approach the grey filing cabinet and stop about a metre away. => stop before the grey filing cabinet (1 m)
    Exit the kitchen, go right, pass two doors, and take the third on the left.
        => leave the kitchen; turn 90° right; pass the 3rd door on the left
    Your way lies past the sofa; after it, take a right and end at the desk.
        => pass the sofa; turn 90° right; go to the desk
    Make the second left you come to and go to the bench. => pass the 2nd opening on the left; go to the bench
    Choose the second doorway on the right-hand side. => pass the 2nd doorway on the right
    To begin with, leave the room. To finish, stop at the bench. => leave the room; go to the bench
    Pass the desk; from that point, continue to the lift. => pass the desk; go to the lift
    Pass the desk, at which point turn left and go to the lift. => pass the desk; turn 90° left; go to the lift
    """),
)
def test_a_route_keeps_each_of_its_steps(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    the shower head near the sink => go to the shower head near the sink
    go to the bakery => enter the bakery
    take me to the toilets => enter the toilets
    Off to the deli with you. => enter the deli
    Go to the paint tins. => go to the paint tins
    Go to the chair coloured blue. => go to the blue chair
    Go to the sofa in blue. => go to the blue sofa
    Go to the desk that comes second on your right. => go to the 2nd desk on the right
    Go to the sofa nearest you. => go to the 1st sofa
    Go to the bin closest to where you are. => go to the 1st bin
    Walk through the open, arched doorway and stop at the big, red sofa.
        => pass the open arched doorway; go to the big red sofa
    Find a bin, any bin. => go to the bin
    Wait outside the toilets. => go to the toilets door
    Go to the gents and wait by the hand dryer. => enter the gents; go to the hand dryer in the gents
    Head for the ICU and stop at the first bed. => enter the icu; go to the 1st bed in the icu
    Go to the garden and wait by the shed. => enter the garden; go to the shed in the garden
    Go to the snug and find the lamp in there. => enter the snug; go to the lamp in the snug
    I need a printer, whichever is closest. => go to the 1st printer
    Go to the yellow one of the two bins. => go to the yellow bins
    Go to whichever chair is next to the lamp. => go to the chair beside the lamp
    """),
)
def test_a_name_keeps_its_words_and_its_kind(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go see the piano in the music room. => go to the piano in the music room
    Settle beside the bookcase in the library. => go to the bookcase in the library
    Time to visit the freezer in the stockroom. => go to the freezer in the stockroom
    It's the sofa in the lounge I want you at. => go to the sofa in the lounge
    The thing I want you to find is a red suitcase. => go to the red suitcase
    What I'm looking for is the defibrillator. => go to the defibrillator
    Aim for the big plant, then bear right to the lifts. => go to the big plant; turn 45° right, then go to the lifts
    Stand guard by the front door. => go to the front door
    Your first stop is the printer, and your second is the kitchen. => go to the printer; enter the kitchen
    Could I get you to wait by the lift? => go to the lift
    I'd appreciate you going to the linen cupboard. => go to the linen cupboard
    Mind waiting by the coffee table? => go to the coffee table
    Report to the front desk and await instructions. => go to the front desk
    Drive to the copier and call it a day. => go to the copier
    Go to the sink and let me know when you're there. => go to the sink
    Go to the freezer and tell me when you arrive. => go to the freezer
    Get to the bed and sit tight. => go to the bed
    The chair I mean is the one beside the radiator. => go to the chair beside the radiator
    We're about to start the meeting, so head to the boardroom. => enter the boardroom
    Before anything else, get to the fire door. => go to the fire door
    Follow the signs to radiology. => enter the radiology
    Step inside the lab and take up position next to the fume hood. => enter the lab; go to the fume hood in the lab
    Find your way into the pantry and come to a standstill by the shelves.
        => enter the pantry; go to the shelves in the pantry
    Go into the kitchen. The thing to find there is the kettle. => enter the kitchen; go to the kettle in the kitchen
    I need the robot at the front desk. => go to the front desk
    Send the robot to the loading bay. => enter the loading bay
    The robot should go to the lobby. => enter the lobby
    Have the robot wait by the door. => go to the door
    You might want to head to the kitchen. => enter the kitchen
    I suggest you wait by the plant. => go to the plant
    It'd be great to have you by the window. => go to the window
    Ideally you'd end up at the copier. => go to the copier
    The plan is to go to the canteen. => enter the canteen
    Your mission is to get to the fridge. => go to the fridge
    All I ask is that you wait by the sofa. => go to the sofa
    Your presence is required in the boardroom. => enter the boardroom
    pls go 2 the kitchen n wait by the fridge => enter the kitchen; go to the fridge in the kitchen
    Be at the lift in the lobby, please. => go to the lift in the lobby
    You're done when you reach the window. => go to the window
    You've arrived once you're beside the piano. => go to the piano
    The trip ends at the water cooler. => go to the water cooler
    The lamp I'm thinking of stands beside the bed. Go there. => go to the lamp beside the bed
    The bin you're after sits under the sink. => go to the bin beside the sink
    The sofa to go to is the green one. => go to the green sofa
    A blue chair is what I need you to find. => go to the blue chair
    It's the lamp next to the armchair that I want you to go to. => go to the lamp beside the armchair
    Any sink will do. => go to the sink
    """),
)
def test_a_goal_may_be_asked_for_indirectly(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go to the kitchen, I left my keys on the table. => enter the kitchen
    go to the lobby i will wait by the lift => enter the lobby
    go to the kitchen we eat at the table => enter the kitchen
    Go to the lab. We use it in the morning. => enter the lab
    Go to the sofa, it's cold in the kitchen. => go to the sofa
    Go to the lobby, it is for the visitors at the desk. => enter the lobby
    The hall is blocked by the lift. Go to the lab. => enter the lab; avoid the hall
    There's a spill in the kitchen, go there. => enter the kitchen
    There's a bench in the lobby. Stop there. => stop
    """),
)
def test_a_remark_that_places_no_goal_is_left_as_it_is(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    once you've found the utility room pull up at the bin => enter the utility room; go to the bin in the utility room
    go to the sofa passing the fridge => pass the fridge; go to the sofa
    head past the desk finishing at the cabinet => pass the desk; go to the cabinet
    first make for the piano from it head to the window => go to the piano; go to the window
    take the left exit => pass the 1st opening on the left
    leave admissions and go to the lift => leave the admissions; go to the lift
    """),
)
def test_a_clause_needs_no_mark_before_it(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "reason"),
    cases("""
    leave the cookies and go to the kitchen => ONLY_DRIVES
    Go to the door and make sure it is closed. => ONLY_DRIVES
    go to the room the meeting is in => POINTING
    Go to the mop. Somebody dumped it in the garage. => LEFT_OVER
    You'll see three beds. Stop at the middle one. => LEFT_OVER
    Go to the middle chair. => LEFT_OVER
    Go to the usual place. => NOWHERE
    Go to the find near the sofa. => UNKNOWN
    Go to the parked. => UNKNOWN
    """),
)
def test_what_would_end_at_the_wrong_place_is_refused(text, reason):
    assert [each.advice for each in read_plan(text).unsupported] == [getattr(advice, reason)]
