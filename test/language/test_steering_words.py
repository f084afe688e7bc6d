"""Every word that steers or chooses is in the plan, or plainly harmless, or quoted in a refusal."""

import pytest
from readings import cases, said

from vln_ros.core.plans.json_form import plan_from_json, plan_to_json
from vln_ros.core.types import Relation
from vln_ros.language.parsing.rules import read_plan
from vln_ros.language.parsing.speech import advice


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Out of the door it's left. Then follow the passage to the end.
        => leave the room; turn 90° left; go to the corridor end
    Come out of the ward and it's a right. The lifts are where you stop.
        => leave the ward; turn 90° right; go to the lifts
    Out of here, left, left again, and wait by the bench.
        => leave the room; turn 90° left; turn 90° left; go to the bench
    Walk to the reception desk. From there it's left, and then straight on to the vending machine.
        => go to the reception desk; turn 90° left; go to the vending machine
    First right, second left, then stop at the desk.
        => pass the 1st opening on the right; pass the 2nd opening on the left; go to the desk
    Drive five metres, then it's a left, then three more metres. => drive 5 m; turn 90° left; drive 3 m
    Go out into the corridor. Right. Then all the way down. => leave the room; turn 90° right; go to the corridor end
    The way is left at the desk and then right at the plant. Stop at the sofa.
        => go to the desk, then turn 90° left; go to the plant, then turn 90° right; go to the sofa
    Leave the ward. Right, and left. => leave the ward; turn 90° right on the spot; turn 90° left on the spot
    Right, then left, then stop at the desk. => turn 90° right; turn 90° left; go to the desk
    Leave the office. Left. Third door on the right. => leave the office; turn 90° left; go to the 3rd door on the right
    """),
)
def test_a_side_by_itself_is_a_turn(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Straight down the corridor, second door on the right. => go to the 2nd door on the right
    Go past the lifts, then it's the third door on your left. => pass the lifts; go to the 3rd door on the left
    Leave the kitchen, go right, and the bathroom is the second door on the left.
        => leave the kitchen; turn 90° right; pass the 2nd door on the left
    Exit the room and turn left. The one you want is the second door on the right.
        => leave the room; turn 90° left; go to the 2nd door on the right
    Turn right at the end of the aisle and the freezers will be in front of you.
        => go to the corridor end, then turn 90° right; go to the freezers
    Pass the checkouts, hang a left, and you'll find the bakery counter.
        => pass the checkouts; turn 90° left; go to the bakery counter
    At the end of the hall go left. The fridge is your goal. => go to the corridor end; turn 90° left; go to the fridge
    Go up the corridor; the pharmacy's the last door on the right. => pass the last door on the right
    Turn left, and it's about six metres further on. => turn 90° left; drive 6 m
    Down the corridor to the T-junction, left there, and the first room on the right is the one.
        => go to the t-junction; turn 90° left; enter the 1st room on the right
    Go to the lobby. It's through the door on your left. => pass the door on the left; enter the lobby
    Go straight on. There's a turning on the right; take it and stop at the printer.
        => go straight on; pass the 1st turning on the right; go to the printer
    Leave the room, and the second on the left is the office.
        => leave the room; pass the 2nd opening on the left; enter the office
    Go to the kitchen, the fridge is on your left. => enter the kitchen; go to the fridge on the left in the kitchen
    Take me to the pharmacy. Go down the hall, turn left, it's the second door on the right.
        => pass the hall; turn 90° left; pass the 2nd door on the right; enter the pharmacy
    Take me to the printer. Leave the room, turn left, and it's on your right.
        => leave the room; turn 90° left; go to the printer on the right
    The pharmacy is the second door on the left. Take me there. => pass the 2nd door on the left
    Go to the pharmacy, second door on the left. => pass the 2nd door on the left; enter the pharmacy
    Go down the hall, I'm in the second room on the left. => enter the 2nd room on the left
    Walk down the hall. You'll see a desk. Turn left there and stop at the sofa.
        => pass the hall; go to the desk; turn 90° left; go to the sofa
    Go down the hall. The kitchen is the first door on the left. Go in and wait by the fridge.
        => pass the 1st door on the left; go to the fridge
    Go past the desk. I'll be at the fridge. => pass the desk; go to the fridge
    The coffee machine is what I'm after. => go to the coffee machine
    Go past the nurses' station and the ward you want is the first on the right.
        => pass the nurses station; pass the 1st opening on the right; enter the ward
    Carry straight on for eight metres; the lifts will be on your right. Wait there.
        => drive 8 m; go to the lifts on the right
    """),
)
def test_a_statement_may_say_where_to_go(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Head down the hall. You'll see a picture on your left. Keep going and stop at the sofa.
        => pass the hall; go to the sofa
    Head for the windows, with the sofa on your right, and finish at the desk. => go to the windows; go to the desk
    You're facing the lifts. Turn around and go to the end of the corridor. => turn 180° left; go to the corridor end
    You start in the bedroom. Go out, turn right, and stop at the shoe rack.
        => leave the room; turn 90° right; go to the shoe rack
    Go to the printer, I left my badge on it. => go to the printer
    Go to the far end, where there's a window. => go to the corridor end
    Go to the sofa. You'll see a picture on your left. => go to the sofa
    Go to the end of the corridor. You'll see a picture on your left. => go to the corridor end
    Turn left. Thanks, that's right. => turn 90° left on the spot
    Go forward 2 m, I left my bag on the desk. => drive 2 m
    Go to the lobby. The courier is at the front desk. => enter the lobby
    Go to the lab, right? => enter the lab
    Right, go to the lab. => enter the lab
    Go to the lab. Right, now find the sink. => enter the lab; go to the sink in the lab
    Go down the hall. The kitchen is the first door on the left. Keep going to the sofa.
        => pass the hall; go to the sofa
    Turn left. The floor is slippery. => turn 90° left on the spot
    Turn left. You are doing great. => turn 90° left on the spot
    Go to the fridge, it's urgent. => go to the fridge
    Go to the fridge. It's out of milk. => go to the fridge
    Go to the shelf, only two boxes are left. => go to the shelf
    Go to the sofa and wait for further instructions. => go to the sofa
    Go down the hall, staying on the right, and stop at the lifts. => pass the hall; go to the lifts
    Go to the kitchen and wait there, someone will meet you. => enter the kitchen
    Go down the hall. It is 20 m long. Stop at the sofa. => pass the hall; go to the sofa
    Go on. There's a clock on your right. The second door on the left is your goal. => go to the 2nd door on the left
    Turn left. You'll notice a door on the right. Carry on to the desk. => turn 90° left; go to the desk
    Go to the desk for a signature. => go to the desk
    Walk down the aisle, cereal on your left, and stop at the end. => go to the corridor end
    Go to the microwave, my soup's gone cold. => go to the microwave
    """),
)
def test_scenery_a_reason_and_the_starting_pose_are_harmless(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go to the desk against the wall. => go to the desk beside the wall
    Stop at the shelf beyond the freezer. => go to the shelf near the freezer
    There are two sofas. I mean the one near the bookcase. => go to the sofa near the bookcase
    There are several bins; go to the one in the kitchen. => go to the bin in the kitchen
    Go to the armchair. The green one, not the grey one. => go to the green armchair
    Find the lamp that stands between the bed and the wardrobe. => go to the lamp opposite the bed opposite the wardrobe
    Not the big fridge, the small one by the coffee machine. => go to the small fridge beside the coffee machine
    Of the two tables, go to the one further from the door. => go to the table farthest from the door
    Go to the couch. It has a lamp beside it. => go to the couch beside the lamp
    Go to the desk. There's a plant next to it. => go to the desk beside the plant
    Go to the shelf where the kettle is. => go to the shelf near the kettle
    Find the chair away from the window. => go to the chair not near the window
    Go to the sofa on the right as you enter the lounge. => go to the sofa on the right in the lounge
    The bin I want is the one beside the copier. => go to the bin beside the copier
    Go to the chair that's got a coat on it. => go to the chair beside the coat
    Find the scales along the wall past the nurses' station. => pass the nurses station; go to the scales near the wall
    Go to the sofa, it's on the left. => go to the sofa on the left
    Go to the printer. The printer is in the copy room. => go to the printer in the copy room
    The printer is in the copy room. Go to the printer. => go to the printer in the copy room
    Go to the bin, not the one by the kitchen. => go to the bin not near the kitchen
    Go to the bin, not the one by the window but the one by the door.
        => go to the bin not near the window beside the door
    Go to the sofa. It is blue. => go to the blue sofa
    Go to the chair. Not the one by the window. => go to the chair not near the window
    Go to the TV. Not the bedroom one, the one in the lounge. => go to the tv in the lounge
    Go to the table that the laptop is sitting on. => go to the table near the laptop
    Go to the smaller of the two sofas. => go to the smaller sofas
    Find the cupboard that has a kettle sitting on top of it. => go to the cupboard beside the kettle
    Go to the wheelchair that's free. => go to the free wheelchair
    Find the printer next door to the kitchen. => go to the printer beside the kitchen
    Go to the fridge - the staff room one. => go to the fridge in the staff room
    Find a chair that's nowhere near the door. => go to the chair not near the door
    Go to the cabinet nearer the window. => go to the cabinet nearest to the window
    """),
)
def test_what_tells_the_goal_from_its_like_is_kept(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Follow the corridor round to the right and stop at the trolley.
        => go to the corridor end; turn 90° right; go to the trolley
    Ignore the first door on the left and take the second. => pass the 2nd door on the left
    Skip two doors on the right and go in the third. => pass the 3rd door on the right
    Go two doors down and go in on the left. => pass the 2nd door on the left
    Follow the hall. When it forks, keep left. Wait at the bench. => go to the junction; turn 90° left; go to the bench
    Turn right out of the door, go to the bottom of the corridor and stop.
        => leave the room; turn 90° right; go to the corridor end
    Follow the corridor to its end and stop. => go to the corridor end
    Go right. At the end, take the door on your left. => turn 90° right; pass the last door on the left
    Go through the door on your left, the second one. => pass the 2nd door on the left
    Go down the hall, ignoring the first left, and take the second left. => pass the 2nd opening on the left
    Go past the first left and take the second. => pass the 2nd opening on the left
    Don't take the first left. Stop at the sofa. => go to the sofa
    Leave the lab, and when the corridor splits go right. => leave the lab; go to the junction; turn 90° right
    Head to the fridge first, and afterwards the sink. => go to the fridge; go to the sink
    Turn right, and don't stop till you're at the end. => turn 90° right; go to the corridor end
    Follow this passage all the way, then find the sofa. => go to the corridor end; go to the sofa
    Pass the printer, and the door you need is the next one on the right.
        => pass the printer; go to the 1st door on the right
    Take the first right and then the second door on the left.
        => pass the 1st opening on the right; pass the 2nd door on the left
    Go past three tables and stop. => pass the 3rd tables
    Take two lefts and stop at the desk.
        => pass the 1st opening on the left; pass the 1st opening on the left; go to the desk
    Go to the second desk, then the third. => go to the 2nd desk; go to the 3rd desk
    Count three doors on your left and go into the third. => pass the 3rd door on the left
    Follow the corridor past two doors, and the next one on the left is the lab.
        => go to the 2nd door; pass the 1st door on the left
    Keep on down the hall until there's an opening on your left, and go through. => pass the opening on the left
    Don't take the first left, take the second. => pass the 2nd opening on the left
    """),
)
def test_counts_and_ways_are_kept(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Duck in through the first doorway to your left => pass the 1st doorway on the left
    Let yourself into the print room => enter the print room
    I can't find the coffee table anywhere. Can you? => go to the coffee table
    Mind guiding me to a server rack? => go to the server rack
    Drop this off at the nurses' station. => go to the nurses station
    The crash cart, quick as you can. => go to the crash cart
    See if there's a free wheelchair and wait next to it. => go to the free wheelchair
    This parcel goes to the mail room. => enter the mail room
    In the break room there's a fridge. Go to that. => go to the fridge in the break room
    Go back to where you started => return to the start
    Could you run me over to the defibrillator? => go to the defibrillator
    I need you next to the projector. => go to the projector
    As you leave the lab the ward is on your right. Go in. => leave the lab; enter the ward on the right
    Through the doors, and pull in by the bench. => pass the doors; go to the bench
    Go find where the vacuum cleaner is. => go to the vacuum cleaner
    Walk this visitor over to the lifts. => go to the lifts
    Go to the junction, take the left branch and find a bin. => go to the junction; turn 90° left; go to the bin
    Nip round to the loading bay. => enter the loading bay
    Double back and go into the first room on your right. => turn 180° left; enter the 1st room on the right
    I'm trying to find the sharps bin. => go to the sharps bin
    Your destination: the umbrella stand. => go to the umbrella stand
    """),
)
def test_clear_directions_are_not_refused(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Drive right past the sofa and stop at the lamp. => pass the sofa; go to the lamp
    Walk right through the lobby and stop at the lift. => pass the lobby; go to the lift
    Turn right past the sofa and stop at the lamp. => turn 90° right, then pass the sofa; go to the lamp
    Go to the junction. Make it a left. Stop at the bin. => go to the junction; turn 90° left; go to the bin
    Turn right at the sofa. Make it a left. => go to the sofa; turn 90° left on the spot
    Turn left out of the ward and stop at the lift. => leave the ward; turn 90° left; go to the lift
    Turn right as you leave the kitchen and go to the sofa. => leave the kitchen; turn 90° right; go to the sofa
    Go towards the door, take a left out of the room and find a bin.
        => head towards the door; leave the room; turn 90° left; go to the bin
    Cross the lobby, and after the desk turn left. Stop at the bin.
        => pass the lobby; pass the desk, then turn 90° left; go to the bin
    Make a right just before the kitchen and stop at the bin.
        => stop before the kitchen door, then turn 90° right; go to the bin
    Follow the wall until the corner, turn right and stop at the plant.
        => go to the corridor end; turn 90° right; go to the plant
    Follow the corridor as it bends to the right and stop at the desk.
        => go to the corridor end; turn 90° right; go to the desk
    Go down the hall, turning left at the first turn. => pass the 1st turning on the left
    Leave the snug, turn right and stop at the desk. => leave the snug; turn 90° right; go to the desk
    Move forward a little, then turn right. => drive 0.5 m; turn 90° right on the spot
    """),
)
def test_a_turn_is_made_where_it_is_meant(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Go to the far door. => go to the last door
    There are two doors. Take the far one. => pass the last door
    Go to the nearer table. => go to the 1st table
    Go to the first bed from the door. => go to the bed nearest to the door
    Go to the last bed from the door. => go to the bed farthest from the door
    Enter the ward and go to the sink at the back. => enter the ward; go to the sink in the ward
    There are two desks in the study. Go to the one near the radiator. => go to the desk near the radiator in the study
    Could you go to the table? The one in front of the fireplace. => go to the table near the fireplace
    Go to the sofa. Not that one, the one by the window. => go to the sofa beside the window
    """),
)
def test_the_goal_is_the_one_that_is_meant(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    Let's try the freezer. => go to the freezer
    Try the kitchen. => enter the kitchen
    I mean the armchair. => go to the armchair
    Take the customer to the fitting rooms. => enter the fitting rooms
    Go hang out by the bookshelf. => go to the bookshelf
    These go in the fridge. => go to the fridge
    Leave this at the front desk. => go to the front desk
    Could you pop by the front desk? => go to the front desk
    Station yourself at the entrance. => go to the entrance
    Come find me at the reception desk. => go to the reception desk
    I'm at the printer, come here. => go to the printer
    """),
)
def test_a_goal_may_be_asked_for_in_everyday_words(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("text", "quote", "reason"),
    cases("""
    Go past the desk. We finish at the fridge. => We finish at the fridge => LEFT_OVER
    Leave the room. The sofa marks the spot. => The sofa marks the spot => LEFT_OVER
    Go down the corridor. My office comes after the kitchen. => My office comes after the kitchen => LEFT_OVER
    Go through three rooms and wait by the piano. => Go through three rooms => LEFT_OVER
    Go to the second bed from the door. => Go to the second bed from the door => LEFT_OVER
    Go to the second to last door on the left. => second to last => LEFT_OVER
    Go to the room next to the kitchen. => Go to the room next to the kitchen => LEFT_OVER
    Go down the hall and stop halfway. => stop halfway => LEFT_OVER
    Turn left, take the second door from the right => take the second door from the right => LEFT_OVER
    Go to the chair, not the red one. => Go to the chair, not the red one => WHICH
    Go to the other sofa. => Go to the other sofa => WHICH
    """),
)
def test_words_that_steer_and_fit_no_step_are_quoted(text, quote, reason):
    assert read_plan(text).unsupported == ((quote, getattr(advice, reason)),)


@pytest.mark.parametrize(
    ("words", "relation", "not_room"),
    [
        ("outside", Relation.NEAR, "ward"),
        ("just outside of", Relation.NEAR, "ward"),
        ("near", Relation.NEAR, ""),
        ("in front of", Relation.NEAR, ""),
        ("beyond", Relation.NEAR, ""),
        ("by", Relation.BESIDE, ""),
        ("next to", Relation.BESIDE, ""),
        ("opposite", Relation.OPPOSITE, ""),
        ("across the hall from", Relation.OPPOSITE, ""),
        ("nearest to", Relation.NEAREST, ""),
        ("farthest from", Relation.FARTHEST, ""),
    ],
)
def test_a_room_may_be_a_neighbour_in_words_and_in_json(words, relation, not_room):
    plan = read_plan(f"find the wheelchair {words} the ward")
    for (subgoal,) in (plan.subgoals, plan_from_json(plan_to_json(plan)).subgoals):
        assert [(other.phrase, other.is_room, how) for other, how in subgoal.beside] == [("ward", True, relation)]
        assert (subgoal.landmark.phrase, subgoal.room, subgoal.not_room) == ("wheelchair", "", not_room)


@pytest.mark.parametrize("words", ["in", "inside", "of", "in the corner of"])
def test_a_room_that_holds_the_goal_is_no_neighbour(words):
    (subgoal,) = read_plan(f"find the bin {words} the kitchen").subgoals
    assert (subgoal.room, subgoal.beside) == ("kitchen", ())


@pytest.mark.parametrize("group", ["row", "pair", "set"])
def test_the_colour_of_a_group_is_that_of_its_things(group):
    assert said(f"meet me at the blue {group} of seats") == "go to the blue seats"


def test_to_go_ahead_is_no_drive_straight_on_where_a_remark_may_name_the_goal():
    assert [each.quote for each in read_plan("The party is in the lounge. Go ahead.").unsupported] == [
        "The party is in the lounge"
    ]
    assert not read_plan("The party is in the lounge. Go ahead two metres.").unsupported
