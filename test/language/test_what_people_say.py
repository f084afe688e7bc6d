"""Each case is a text and its plan, as `describe` words it."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from readings import cases, in_full

from vln_ros.cli.main import main
from vln_ros.core.types import Intent
from vln_ros.language.parsing.rules import read_plan
from vln_ros.language.parsing.speech import advice

PLACES = ["Bay 4", "Anna's desk", "stop and shop", "stop"]


def said(text):
    return in_full(text, PLACES)


@pytest.mark.parametrize(
    ("text", "plan"),
    cases("""
    hey buddy, er, could you like nip over to the copier for me? => go to the copier
    Michael go to the lab => enter the lab
    Head for the lift. Cheers, Ann => go to the lift
    drvie to hte dsek => go to the desk
    go right to the till => go to the till
    wait outside the lab => go to the lab door
    carry these folders down the hall to the archive => pass the hall; go to the archive
    search the ward for a wheelchair => go to the wheelchair in the ward
    I lost my badge, can you find it? => go to the badge
    Where is the canteen? Take me there. => enter the canteen
    Is there a lift? Show me. => go to the lift
    where's the nearest exit? => go to the 1st exit
    go to the ER => go to the er
    find a foot stool => go to the foot stool
    I'm thirsty, go to the lobby => enter the lobby
    go to the sink, the bed, the desk and the door => go to the sink; go to the bed; go to the desk; go to the door
    1. go to the sink 2. go to the bed => go to the sink; go to the bed
    leave the room => leave the room
    go to the emergency exit and wait => go to the emergency exit
    go to the bus stop => go to the bus stop
    go to the check in desk => go to the check in desk
    go to exit 4 => go to the exit 4
    find the USB drive => go to the usb drive
    go to the cafe\N{COMBINING ACUTE ACCENT} => go to the café
    go to gate A => go to the gate a
    find the first aid kit => go to the first aid kit
    go to lost and found => go to the lost and found
    go to the eighth shelf => go to the 8th shelf
    go to "pick and pack" => go to the pick and pack
    go to bay four, avoiding annas desk => go to the Bay 4; avoid the Anna's desk
    Stop And Shop, please => go to the stop and shop
    go to stop => go to the stop
    go to the lift without entering the lab or the ward => go to the lift; avoid the lab; avoid the ward
    keep off the mat on your way to the till => go to the till; avoid the mat
    the lab is off limits, go to the lift => go to the lift; avoid the lab
    don't stop at the sink, go on to the bed => go to the bed
    go to the lab, then the red chair, sorry, the blue one => enter the lab; go to the blue chair
    go to the lab. Scratch that, find a mop => go to the mop
    go to shelf 3, no, 4 => go to the shelf 4
    turn left, no, right => turn 90° right on the spot
    forward two feet, I mean three => drive 0.914 m
    visit the lab and come straight back => enter the lab; return to the start
    go to the bed, then return to the sink => go to the bed; go to the sink
    turn 360 => turn 360° left on the spot
    make a quarter turn to the right => turn 90° right on the spot
    rotate pi radians clockwise => turn 180° right on the spot
    turn to your 2 o'clock => turn 60° right on the spot
    turn left at the till => go to the till; turn 90° left on the spot
    turn left and go => turn 90° left
    forward 1m left 90 degrees forward 2m => drive 1 m; turn 90° left; drive 2 m
    back up 30 cm => turn 180° left, then drive 0.3 m, then turn 180° right
    take the third left => pass the 3rd opening on the left
    move a little bit to the right => turn 90° right, then drive 0.5 m, then turn 90° left
    go to the lab, the ward, and finally reception => enter the lab; enter the ward; enter the reception
    find the mop and the broom => go to the mop; go to the broom
    go to aisle 3 and aisle 8 => go to the aisle 3; go to the aisle 8
    go to the bed and from there to the sink => go to the bed; go to the sink
    go past the bed up to the sink => pass the bed; go to the sink
    go to the bed via the lab and the ward => pass the lab; pass the ward; go to the bed
    wait in the doorway to the lab => go to the lab doorway
    stop 1 m short of the wall => stop before the wall (1 m)
    in that case, go to the sink at full speed => go to the sink
    go to the sign in desk => go to the sign in desk
    go to receiving => go to the receiving
    I've got an appointment in cardiology, take me there => enter the cardiology
    leave the lab and don't come back => leave the lab
    reverse 2 m and turn left => turn 180° left, then drive 2 m, then turn 180° right; turn 90° left on the spot
    turn a bit to the right => turn 45° right on the spot
    See that red door? Go to it. => go to the red door
    go to the reading corner => go to the reading corner
    forward 1 m, right 90 => drive 1 m; turn 90° right on the spot
    turn left and left again => turn 90° left on the spot; turn 90° left on the spot
    go at least 2-3 metres => drive 2.5 m
    go to the lab, the ward and reception => enter the lab; enter the ward; enter the reception
    find Ann's walking stick => go to the Ann's walking stick
    step back => turn 180° left, then drive 0.5 m, then turn 180° right
    run this over to Dr. Rao's desk => go to the dr rao's desk
    take me to IT => go to the IT
    back to base => go to the base
    go to goods in => enter the goods in
    mind heading to the till? => go to the till
    this needs to go to accounts => go to the accounts
    I need a chair => go to the chair
    the wall mounted screen => go to the wall mounted screen
    I can't find my keys, search for them in the lab => go to the keys in the lab
    have a look in the lab for my bag => go to the bag in the lab
    go down the hall as far as the lift => pass the hall; go to the lift
    cross the lobby diagonally to the lift => pass the lobby; go to the lift
    turn left. You'll see a bench. Stop there. => turn 90° left; go to the bench
    see if you can spot a ladder => go to the ladder
    have a look for the bin that's green => go to the green bin
    take me to the sofa (the blue one), no hurry => go to the blue sofa
    show me where I can find a stapler => go to the stapler
    someone is waiting for you at the kiosk => go to the kiosk
    I'll meet you in the scullery => enter the scullery
    the post room has a trolley. Take me to it => go to the trolley in the post room
    in dispatch there's a scale. Wait next to it => go to the scale in the dispatch
    where's the bench that's in the gym? Lead the way => go to the bench in the gym
    go to the nurses' station, then to the charging station => go to the nurses station; go to the charging station
    go to the loading bay and find a drum => enter the loading bay; go to the drum in the loading bay
    go to radiology => enter the radiology
    go to the plant in the pot => go to the plant near the pot
    go to the stand close to the till => go to the stand near the till
    make the next right => pass the 1st opening on the right
    turn into the second hallway on your left => pass the 2nd turning on the left
    carry on until the next turning on the left and take it => pass the 1st turning on the left
    take the second left after the lifts => pass the lifts; pass the 2nd opening on the left
    take the first left into the lab => pass the 1st opening on the left; enter the lab
    follow this corridor until it ends => go to the corridor end
    don't stop until the corridor ends => go to the corridor end
    do not stop till the hallway does => go to the corridor end
    don't stop until you reach the sofa => go to the sofa
    enter the door facing you at the very end => pass the last door
    take the door straight ahead at the end of the hall => pass the last door
    at the end of the hall turn left => go to the corridor end; turn 90° left on the spot
    go to the sofa at the end of the hall => go to the sofa in the hall
    turn around, and at the sofa turn left => turn 180° left; go to the sofa; turn 90° left on the spot
    go past two doors and take the next left => go to the 2nd door; pass the 1st opening on the left
    take the third aisle on the right => pass the 3rd turning on the right
    take the door at the far end of the hall => pass the last door
    look for the third door on the left and go in => pass the 3rd door on the left
    stop outside the next door on your right => go to the 1st door on the right
    turn right as you come out of this room and go 2 m => leave the room; turn 90° right; drive 2 m
    enter the hall, take the door, find a sink => enter the hall; pass the door in the hall; go to the sink
    follow the aisle between the shelves to the end, and wait by the till => go to the corridor end; go to the till
    keep going to the far wall => go to the corridor end
    stop at the open door on your left => go to the door on the left
    go through the double doors at the end of the hall => pass the last doors
    go to the double doors => go to the double doors
    continue past three doors on your left and stop at the fourth => go to the 4th door on the left
    stop outside the third room on the right => go to the 3rd door on the right
    go through the door behind you and find a bed => turn 180° left; pass the door; go to the bed
    with the desk on your right, go to the sofa => go to the sofa
    go down the main corridor for ten metres => drive 10 m
    follow the corridor round to the lift => pass the corridor; go to the lift
    go to the sink in the room with the bathtub => go to the sink near the bathtub
    go to the restrooms => enter the restrooms
    go left, and it's the second door => turn 90° left; go to the 2nd door
    """),
)
def test_a_drive(text, plan):
    assert said(text) == plan


@pytest.mark.parametrize(
    ("amount", "metres"),
    [
        ("2,500 mm", 2.5),
        ("2,5 m", 2.5),
        ("1½ metres", 1.5),
        ("3/4 of a meter", 0.75),
        ("three quarters of a yard", 0.6858),
        ("5 feet 6 inches", 1.6764),
        ("5'6\"", 1.6764),
        ("a hundred and twenty-five centimetres", 1.25),
        ("one point two five m", 1.25),
    ],
)
def test_a_distance_in_any_spelling(amount, metres):
    (subgoal,) = read_plan(f"go forward {amount}").subgoals
    assert subgoal.distance_m == pytest.approx(metres)


@given(st.integers(1, 99_999), st.sampled_from([("mm", 0.001), (" cm", 0.01), (" inches", 0.0254)]), st.booleans())
def test_no_distance_is_misread(count, unit, is_grouped):
    plan = read_plan(f"drive {count:{',' * is_grouped}}{unit[0]}")
    metres = count * unit[1]
    assert bool(plan.unsupported) == (metres > 1000)
    assert plan.unsupported or plan.subgoals[0].distance_m == pytest.approx(metres)


@pytest.mark.parametrize(
    ("text", "quote", "reason"),
    cases("""
    go to the lab and defenestrate the printer => defenestrate the printer => ONLY_DRIVES
    go to the lab switch off the fan => switch off the fan => ONLY_DRIVES
    go to the dock and charge => charge => ONLY_DRIVES
    go to the ward to wake Tom => wake Tom => ONLY_DRIVES
    my badge is on the desk bring it to the lab => bring it to the lab => ONLY_DRIVES
    take the kitchen knife => take the kitchen knife => ONLY_DRIVES
    turn the lab lights on => turn the lab lights on => ONLY_DRIVES
    leave this on the bench => leave this on the bench => ONLY_DRIVES
    talk to the nurse => talk to the nurse => ONLY_DRIVES
    I want the blinds closed => I want the blinds closed => ONLY_DRIVES
    go to the lab unless it is locked => unless it is locked => CONDITION
    tomorrow, go to the lab => tomorrow => CLOCK
    wait ten seconds, then turn left => wait ten seconds => CLOCK
    wait 5 s, then go to the lab => wait 5 s => CLOCK
    visit every ward => visit every ward => ONE_TRIP
    follow that man => follow that man => POINTING
    take the lift to level 3 => take the lift to level 3 => ONE_FLOOR
    head north => head north => COMPASS
    go forward 3 => go forward 3 => UNIT
    go forward -2 m => go forward -2 m => SIGN
    face the window => face the window => FACING
    go home => go home => NO_HOME
    go to the lab, actually the ward is better => the ward is better => AGAIN
    go to the lab and remember it as base => remember it as base => NAMING
    ga naar de keuken => ga naar de keuken => UNKNOWN
    I need to sit down => I need to sit down => UNCLEAR_NEED
    these cups need washing => these cups need washing => UNCLEAR_NEED
    got anything for a cough? => got anything for a cough? => UNCLEAR_NEED
    enter the password => enter the password => ONLY_DRIVES
    pass the salt => pass the salt => ONLY_DRIVES
    there's a box on you, take it to the lab => take it to the lab => ONLY_DRIVES
    go to the lab and start cooking => cooking => ONLY_DRIVES
    go to the lab or the ward => go to the lab or the ward => CONDITION
    go to beds 1, 2 and 3 => go to beds 1, 2 and 3 => ONE_TRIP
    go to the chair that isn't red => go to the chair that isn't red => WHICH
    get off the mat => get off the mat => NOWHERE
    I want to see if it fits => I want to see if it fits => UNCLEAR_NEED
    go there and back => go there => POINTING
    move 20 cm closer to the bed => move 20 cm closer to the bed => ONE_DISTANCE
    TV off => TV off => UNKNOWN
    more towels for room 12 => more towels for room 12 => UNKNOWN
    forward one metre fifty => forward one metre fifty => UNIT
    """),
)
def test_a_refusal_quotes_the_part_and_says_what_could_be_done(text, quote, reason):
    assert read_plan(text).unsupported == ((quote, getattr(advice, reason)),)


def test_a_refused_chore_still_leads_a_benchmarks_agent_to_its_object():
    plan = read_plan("Go to the spa and polish the mirror above the basin")
    assert plan.unsupported
    assert [each.landmark.phrase for each in plan.subgoals] == ["spa", "mirror"]


@pytest.mark.parametrize(
    "text",
    ["stop", "HALT!", "whoa, hold on", "stpo", "don't go anywhere", "quit following me", "go to the lab. Cancel."],
)
def test_a_stop_even_if_a_place_bears_its_name(text):
    plan = read_plan(text, PLACES)
    assert (plan.intent, plan.subgoals, plan.unsupported) == (Intent.STOP, (), ())


@pytest.mark.parametrize(
    "text",
    [
        "good morning!",
        "can you see the lift?",
        "Ann is in the lab",
        "yesterday you went to the lab",
        "I didn't say go to the lab",
        "do not, under any circumstances, enter the lab",
        "don't enter the lab or go near the lift",
        "turn zero degrees",
        "the printer jammed again",
        "my manager sits by the window",
        "the door's open",
        "nice kitchen!",
        "thanks for going to the lab",
        "sorry about the door",
        "in the lab there is a fridge",
    ],
)
def test_nothing_is_driven_for(text):
    assert (read_plan(text).intent, read_plan(text).subgoals) == (Intent.NOTHING, ())


@pytest.mark.parametrize(
    ("text", "name"),
    cases("""
    Please remember this spot as the Loading Dock, thanks => Loading Dock
    call this place stop and shop => stop and shop
    This is Anna's desk. Remember it. => Anna's desk
    save your current position as "bay 4" => bay 4
    """),
)
def test_a_name_is_remembered_as_typed(text, name):
    plan = read_plan(text)
    assert (plan.intent, plan.name) == (Intent.REMEMBER, name)


@pytest.mark.parametrize(
    ("text", "required"),
    [
        ("go to the piano, then the sofa", [True, True]),
        ("go to the sofa via the piano", [True, True]),
        ("pass the piano, turn left at the desk and stop at the sofa", [False, False, True]),
        ("walk until you see the piano, then go to the sofa", [False, True]),
    ],
)
def test_a_stop_is_required_and_a_landmark_of_the_way_is_not(text, required):
    assert [each.is_required for each in read_plan(text).subgoals] == required


@pytest.mark.parametrize(
    ("name", "floors"),
    [("huric", "cannot=97 drive=95"), ("everyday", "still=100 cannot=100 drive=92"), ("routes", "route=96")],
)
def test_other_peoples_commands(shared, tmp_path, capsys, name, floors):
    source, texts, plans = shared / f"data/commands/{name}.json", tmp_path / "texts.txt", tmp_path / "plans.jsonl"
    texts.write_text("\n".join(" ".join(case["text"].split()) for case in json.loads(source.read_text())))
    assert main(["plan", "--file", str(texts), "--json", "--set", "language.needs_model="]) == 0
    plans.write_text(capsys.readouterr().out)
    score = [sys.executable, shared / "tools/score_plans.py", source, plans, "--min", *floors.split()]
    result = subprocess.run(score, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
