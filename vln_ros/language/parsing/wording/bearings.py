"""Rules for a thing that is told by where it lies from the robot: "with the door behind you", "when it is ahead"."""

from vln_ros.language.parsing.wording.patterns import say
from vln_ros.language.parsing.wording.phrases import CORRIDOR, COUNT, GO, LINING_UP, MARK, ON_A_SIDE, ROOM, SIDE, THING

_WHEN = "<when | once | after | as soon as | (?<! turn | around | left | right) (until | till)>"
_IS = "(is | are) [just | right | directly | straight | well]"
_IN_VIEW = f"(<{ON_A_SIDE}> | (in front of | ahead of | beside | next to | level with) you | ahead)"
_A_POSE = f"{THING} ({ON_A_SIDE} | behind you | ahead [of you] | in front of you)"
_MAY_LEAD_OUT = f"(#turn | # [a] {SIDE} | #leave | #exit | # out | ... ({CORRIDOR} | {COUNT} | other | another | next))"

BEARINGS = (
    # How the robot stands at the outset is no step.
    say("with $1 behind you", f"with your back to <{THING}>"),
    say("$1", f"<^ [,]> with {_A_POSE} (and {_A_POSE})+ ,"),
    say("$1", f"<^ [,]> (with {THING} {ON_A_SIDE} [,] | facing {THING} (, | (?= #)))"),
    say("$1", f"<^ [,]> from the [@]* {ROOM} [,] (?= #) (?! {_MAY_LEAD_OUT})"),
    say("", f"{LINING_UP} ({MARK} | and | then)+ (?= ({GO} [forwards? | straight] (to | into) | #find) the @)"),
    say("#turn around", f"turn your back (on | to) (it | {THING})"),
    say("#turn around , $1", f"<({GO} | exit | leave) through the (door | doorway)> behind you"),
    # Where it comes to lie tells how far to go.
    say("$1 you #pass $2", f"{_WHEN} <{THING}> {_IS} behind you"),
    say("$1 you #reach $2 $3", f"{_WHEN} <{THING}> {_IS} {_IN_VIEW}", f"{_WHEN} you have <{THING}> <{ON_A_SIDE}>"),
    # What is kept to one side is passed.
    say("$1", f"<@> , keeping (it | them) (?= {ON_A_SIDE})"),
    say("$1 #go past $2 ,", f"<^ | {MARK}> (keep | keeping | leaving) <{THING} {ON_A_SIDE}> [,]"),
    say("$1 past", f"<{GO} [straight | on | ahead | forwards?]*> with (?= {THING} {ON_A_SIDE})"),
)
