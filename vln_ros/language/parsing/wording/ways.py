"""Rules for directions by a building's own shape: its corridors, their ends and turnings, and its doors.

They apply to words that have their roles, and leave the names that `core.plans.landmarks` knows for such places.
"""

from itertools import pairwise

from vln_ros.core.plans.landmarks import CORRIDORS, DOORS, JUNCTIONS
from vln_ros.language.parsing.wording.lexicon import FIXTURES, LOADS
from vln_ros.language.parsing.wording.motion import FORKS
from vln_ros.language.parsing.wording.patterns import either, say
from vln_ros.language.parsing.wording.phrases import (
    BREAK,
    COUNT,
    COUNTS,
    ENCLOSURE,
    MARK,
    NAME,
    NUMBER,
    ON_A_SIDE,
    ROOM,
    SIDE,
    THING,
)

_CORRIDOR, _DOOR, _JUNCTION = map(either, (CORRIDORS, DOORS, JUNCTIONS))
_THE_CORRIDOR = f"(the | this | that) [@] {_CORRIDOR} (?! @\\d)"
_GO = "(go | walk | drive | head | move | continue | proceed | come | get | step | keep | travel)"
_ALONG = "[straight | on | ahead | forwards? | along | down | up | all the way]*"
_FAR_END = f"(the | its) [very | far | other | opposite]* (end | (bottom | top) (?= of {_THE_CORRIDOR}))"
_THE_END = "the @corridor @end"
_GOES_ON = f"(?= {MARK} | and | then | please | # | you | i | where there | $)"

_BUILT = "(open | double | main | long | wide | narrow | central | big | large | swing | sliding | automatic | glass)"
_AHEAD = "(facing you | opposite you | ahead [of you] | in front of you)"
_ALONG_THE = "(follow | down | up | along | end of) (the | this | that)"
_BENDS = f"(bends | turns | curves) [round | around] [to (the | your)] <{SIDE}>"

_PLAIN_NAMES = (
    say("$1 @corridor", f"<{_ALONG_THE}> [{_BUILT}] (aisle | walkway | landing) (?! @)"),
    say("$1 $2", f"<{_ALONG_THE}> {_BUILT}+ <{_CORRIDOR}>"),
    say(
        "$1 to the end , then #turn $2",
        f"<follow {_THE_CORRIDOR}> (round | around) to the <{SIDE}> (?! of | side)",
        f"<follow {_THE_CORRIDOR}> as it {_BENDS}",
    ),
    say(
        "$1 #follow $2 to the end , then #turn $3",
        f"<{MARK} | and> <{_THE_CORRIDOR}> [then] {_BENDS}",
    ),
    say(
        "$1 on the $2",
        f"<@> [{_AHEAD} and | (that | which) is] [slightly] (towards? (the | your) | to) <{SIDE}> (?! of | side | @)",
    ),
    say(
        "$1 on the $2",
        f"<@> [(that | which) is] ({_AHEAD} | behind you) and [slightly] (to | towards?) (the | your) <{SIDE}>",
    ),
    say(
        "$1 , #bear $2",
        f"<straight | ahead | forwards?> and [slightly] [(to | towards?) (the | your)] <{SIDE}> (?! of | side | @)",
    ),
    say("$1 , #turn $2", f"<@> [,] and [then] to (the | your) <{SIDE}> (?! of | side | @ | is)"),
    say("$1", f"<{_THE_CORRIDOR}> between {THING} [of {NAME} | and {THING}]", f"<follow {_THE_CORRIDOR}> round"),
    say("$1", f"<the ({COUNT} | {SIDE})> (set | pair | row | flight) of"),
    # A door that stands open shows nothing of its looks.
    say("$1 $2", f"<through the | the {COUNT}> {_BUILT}+ <{_DOOR}> (?! @)"),
    say("$1", f"<{_DOOR}> [straight | directly | right] {_AHEAD} (?= at {_FAR_END})"),
    say("$1 $2", f"<the> {_BUILT}+ <{_DOOR}> (?= {ON_A_SIDE} | at {_FAR_END})"),
    say(
        "$1 at the $2 @door",
        f"<stop | wait | stand | park> [just | right] outside [of] the <[{COUNT}]> room (?= {ON_A_SIDE})",
    ),
    say("#turn around , $1", f"<{_GO} through the {_DOOR}> behind you"),
    say("#go straight", f"({_GO} {_ALONG} | follow) {_THE_CORRIDOR} (?= [for] [about | around | roughly] {NUMBER} m)"),
    say("into the next", f"(?<! left | right) into the first (?= room (?! @ | {ON_A_SIDE}))"),
    # These say how the robot stands or drives, and not where to.
    say("", f"^ with {THING} {ON_A_SIDE} [,]"),
    say("", f", (with {THING} | (?! [~] [~] [@]* ({_DOOR} | room)) {NAME}) on your {SIDE} [side] (?= {MARK})"),
    say(
        "",
        f"^ [,] you (are | start | begin) [\\w+ing | off | out] (facing | in | at | by | beside | next)"
        f" ... {MARK} (?= _)",
    ),
    say("$1", f"<@> , keeping (it | them) (?= {ON_A_SIDE})"),
    say("$1 #go past $2 ,", f"<^ | {MARK}> (keep | keeping) <{THING} {ON_A_SIDE}> [,]"),
)

_ENDS = (
    say(
        f"to {_THE_END}",
        f"(until | till | to where) (it | {_THE_CORRIDOR}) (ends | stops | finishes | dead-ends | runs out)",
        f"(until | till) you run out of [the] {_CORRIDOR}",
        f"(until | till) you (are at | reach | hit | get to) {_FAR_END} {_GOES_ON}",
    ),
    say(f"#go to {_THE_END}", f"(when | once) you run out of [the] {_CORRIDOR}"),
    say(f"$1 , then #go to {_THE_END} ,", f"<{_CORRIDOR}> ({MARK} | and | then)+ at {_FAR_END} (?= [,] #go through)"),
    say("$1 the end", f"<{_CORRIDOR} ...5 (at | to)> the (top | bottom) {_GOES_ON}"),
    say("$1", f"<to {_FAR_END}> again"),
    # These name no corridor, so they lead straight on wherever the robot is.
    say(
        f"straight to {_THE_END}",
        "(until | till) you (run out of [the] floor | can go no (further | farther))",
        "(until | till) you can not go (on | [any] (further | farther))",
        f"(?<! #turn) all the way (down | along | up) [{_THE_CORRIDOR}] (?= [. | !] $)",
        f"as far as (you can [go] | it goes | possible) {_GOES_ON}",
        f"(to | (until | till) you (reach | hit | get to | come to)) the (far | end | opposite) wall {_GOES_ON}",
        f"(until | till) you (reach | hit | get to | come to) (the | a) wall {_GOES_ON}",
        f"to the (far | other | opposite) (end | side) of (the | this) room {_GOES_ON}",
    ),
    say(
        "the last $1 $2",
        f"the <[@]* {_DOOR}> [right] at {_FAR_END} [of {_THE_CORRIDOR}] [,] <{ON_A_SIDE}>",
        f"the <[@]* {_DOOR}> <{ON_A_SIDE}> [right] at {_FAR_END} (of {_THE_CORRIDOR} | (?! of | @))",
    ),
    say(
        "$1 $2 the last $3",
        f"<^ | {MARK} | and | then> at {_FAR_END} [of {_THE_CORRIDOR}] [,] <take | enter | {_GO} (through | into)>"
        f" the <{_DOOR} {ON_A_SIDE}>",
    ),
    say(
        "the last $1",
        f"the <[@]* {_DOOR}> [right] at {_FAR_END} (of {_THE_CORRIDOR} | (?! of | @))",
        f"the <[@]* {_DOOR}> where (it | {_THE_CORRIDOR}) (ends | stops)",
        f"the [very | far] end <{_DOOR}>",
    ),
    # "The sofa at the end of the hall" only says where the sofa is.
    say(
        f"$1 {_THE_END}",
        f"<(^ | ~ | {_CORRIDOR}) (at | near) | to | towards? | reach\\w* | hit | until> {_FAR_END} of {_THE_CORRIDOR}",
    ),
    say(
        f"$1 {_THE_END}",
        f"<({_GO} | follow it | {_CORRIDOR}) {_ALONG} [right] to> {_FAR_END} {_GOES_ON}",
        f"<{_CORRIDOR} [, | and | then]* ((stop | wait | turn {SIDE}) at | (until | when | once) you (reach | get to))>"
        f" {_FAR_END} {_GOES_ON}",
        f"<(^ | {MARK} | and | then) at> {_FAR_END} (?= [,] (turn | go | take | make) [a] {SIDE})",
        f"<turn {SIDE} at> {_FAR_END} {_GOES_ON}",
        f"<({SIDE} | ^ | {MARK}) [and] [then] {_ALONG} to> {_FAR_END} {_GOES_ON}",
    ),
    say(
        f"#go to {_THE_END}",
        f"(follow | {_GO} {_ALONG}) ({_THE_CORRIDOR} | the wall) (to | (until | till) [you (reach | get to)])"
        f" the corner {_GOES_ON}",
    ),
    say(f"$1 {_THE_END}", "<to | at | reach> (the | a) (dead end | dead-end)"),
    say(f"$1 to {_THE_END}", f"<{_THE_CORRIDOR}> all the way {BREAK}"),
    say("#go to", f"#follow it {_ALONG} to (?= {_THE_END})"),
    say("$1 #go to", f"<^ | {MARK} | and | then> #keep {_ALONG} to (?= {_THE_END})"),
)

_TURN = f"(#turn | #go | #take) [a] {SIDE}"
_TURNING = f"({_CORRIDOR} | turning | turn | corner | turn-?off | aisle)"
_A_WAY = f"the [{COUNT}] (@turning | @opening | [@]* {_DOOR}) (?! @) [{ON_A_SIDE}]"
_PASSING_BY = f"(ignor\\w+ | skip\\w* | [{_GO}] past | #pass)"
_TURNINGS = (
    say("at the @junction", f"(when | where) (it | {_THE_CORRIDOR}) {FORKS}"),
    say("$1 , then", f"<@> (, | and)+ (?= at {THING} [,] (#turn | #go | #take | #bear | #keep) [a] {SIDE})"),
    say("$1 , then $3 $2", f"<@> [,] and [just] <(after | before) {THING}> [,] <{_TURN}>"),
    say("$1 @door", f"<({SIDE} | #stop | #wait) [just] before the [@]* {ROOM}> (?! @)"),
    say("#take the first left , then #take the first left", "(#take | #make) two lefts"),
    say("#take the first right , then #take the first right", "(#take | #make) two rights"),
    say(
        "#take the $2 $1",
        f"(do not take | {_PASSING_BY}) the {COUNT} <{SIDE}> [{MARK} | and | but | then]*"
        f" take the <(?! first) {COUNT}> [one] {_GOES_ON}",
    ),
    say("$1 the $2 @opening on the $3", f"<do not take | {_PASSING_BY}> the <{COUNT}> <{SIDE}> (?! of | @)"),
    *(
        say(f"to the {nth} @door", f"({count} | {number}) doors (down | along | up | on (?! the | your))")
        for nth, count, number in COUNTS
    ),
    say("$1 $3 $2", f"<the {COUNT} @door> <[, | and | then]* {_GO} in> <{ON_A_SIDE}>"),
    # The doors that are passed are among those that are counted.
    *(
        say(
            f"$1 the {nth} @door",
            f"[{_GO}] (past | #pass) ({count} | {number}) doors [{MARK} | and | then]* <# [at | through | into]>"
            f" the {nth} [one | door] (?= {ON_A_SIDE})",
        )
        for (_, count, number), (nth, _, _) in pairwise(COUNTS)
    ),
    say("the $1 @opening", f"the <{COUNT}> [one] (?= {ON_A_SIDE})"),
    say("the first @opening", f"the next [one] (?= {ON_A_SIDE})"),
    say("the", f"an? (?= ({_TURNING} | opening | [@]* {_DOOR}) {ON_A_SIDE})"),
    say("the first @turning", f"the turning (?= {ON_A_SIDE})"),
    say(
        "$1 , then",
        f"<{_TURN} | #turn around | u-turn> (, | and)+ (?= ((once | when | after) you | at the) ...6 @ [,] {_TURN})",
    ),
    say("#turn $1", f"(take | make) (the | your) (first | next) <{SIDE}> (?= at the)"),
    say(
        "$1 first",
        f"<the | your> [very] (next | nearest) (?= {SIDE} (?! of) | ({_TURNING} | opening | {_DOOR}) {ON_A_SIDE})",
    ),
    say("$1 the $3 on the $2", f"<#take> the <{SIDE}> <{_DOOR} | {_CORRIDOR} | turning> (?! @)"),
    say("the $1 $3 on the $2", f"(the | your) <{COUNT}> <{SIDE}> <{_DOOR} | {_CORRIDOR} | turning>"),
    say("the $1 @turning $2", f"(the | your) <{COUNT}> [side] ({_TURNING} | {_JUNCTION}) <{ON_A_SIDE}>"),
    say(
        "$2 $3 @door $1",
        f"[{_GO} {_ALONG}] (past | #pass | #skip | #ignore | count) [the {COUNT}] [_] doors? <[{ON_A_SIDE}]>"
        f" [, | . | and | then]* <((stop | wait) at | take | enter | {_GO} (through | into | in)) the>"
        f" <{COUNT}> [one | door] {_GOES_ON}",
    ),
    *(
        say(f"$1 the {nth} @door", f"<past | #pass> [by] ({count} | {number}) [@]* (doors | doorways | rooms)")
        for nth, count, number in COUNTS
    ),
    say("$1 the first @turning $2", f"<take | turn (into | down)> the [side] {_TURNING} <{ON_A_SIDE}>"),
    say(
        "#go through the $1 @opening on the $2",
        f"[take | make | hang | turn (at | into | down)] (the | your | a) <{COUNT}> <{SIDE}> [turn]"
        f" (?= {MARK} | and | then | into | to | after | past | just | at | in | through | down | please | # | i | $)",
    ),
    say(
        "#go through the first @turning on the $1",
        f"(turn | turning | go) <{SIDE}> (at | into | down) the (next | first) {_TURNING} (?! @ | on | to)",
    ),
    say(
        "#go through the $2 @turning on the $1",
        f"(turn | go) <{SIDE}> (at | into | down) the <{COUNT}> {_TURNING} (?! @ | on | to)",
    ),
    say(
        "#go through the $2 $3 on the $1",
        f"(turn | go) <{SIDE}> (at | into | through) the <{COUNT}> <opening | {_DOOR}> (?! @ | on | to)",
    ),
    say("#enter the $2 on the $1", f"(turn | go) <{SIDE}> into the <{COUNT} room> (?! @ | on | to)"),
    say(
        "#go through $1",
        f"({_GO} {_ALONG} (until | till | to) [you (reach | see | find | get to | come to)] | find) <{_A_WAY}>"
        f" [{MARK} | and | then]* (take it | enter [it] | {_GO} (in | inside | (through | down | into) [it])"
        f" | turn (in | there | into it)) {_GOES_ON}",
    ),
    say("#go through", f"(take | enter | ({_GO} | turn) (in [at | by | through] | into)) (?= {_A_WAY})"),
    say("#go through", f"(follow | ({_GO} | turn) (down | up | along) | turn at) (?= the {COUNT} @turning)"),
    say(
        "#go past $2 , then #go through $1", f"#go through <{_A_WAY}> [just] (after | past | beyond) <(?= the) {THING}>"
    ),
    say("$1 , then #go to", f"<(@opening | @turning | {_DOOR}) [{ON_A_SIDE}]> to (#get to | #reach) (?= the)"),
    say("$1 on", f"<@turning> to (?= (the | your) {SIDE})"),
    say("$1 , #go", f"<(@opening | @turning) {ON_A_SIDE}> (?= into | to | towards? | through | down)"),
)

_OUT = f"({_GO} [back] out | exit | leave)"
_ASIDE = f"(#turn | #go | #head) {SIDE}"
_A_LOAD = either(f"{each}e?s?" for each in LOADS)
_THEN = "(, | . | and | then)+"
_A_ROUTE = f"({_TURN} | {_GO} (?! [back] to) | #follow)"
_THIS_ROOM = "[of] (here | (the | this) room)"
_LEAVING = (
    # To leave what cannot be carried is to move away from it. To leave a parcel is a chore.
    say("$1", f"<#leave [~] [@]* {ENCLOSURE}> behind [you] {BREAK}"),
    say("#pass $1", f"#leave <{THING}> behind you {BREAK}", f"(once | when) <{THING}> is behind you"),
    say("#continue", f"#leave the [@]* {either(FIXTURES)} [behind] {BREAK}"),
    # What is left at the outset is a room if it has no article, as "dispatch", or is one thing and a route follows.
    say(
        "#exit",
        f"^ #leave (?! [@]* {_A_LOAD} (?! @)) (?= {NAME} {_THEN} ({_TURN} | {_GO} | #follow | #find))",
        f"^ #leave (?! the [@]* ({_A_LOAD} | \\w+s) (?! @)) (?= the {NAME} {_THEN} {_A_ROUTE})",
    ),
    say(
        "#go through",
        f"{_OUT} [[of] {THING}] (by | via | through | using) (?= the ({COUNT} {_DOOR} | {_DOOR} {ON_A_SIDE}))",
    ),
    say(
        "#leave the @room , $1",
        f"<{_ASIDE}> (as [soon as] | when | once | after) you ({_OUT} | are (out | through the {_DOOR}))"
        f" [{_THIS_ROOM}] {_GOES_ON}",
        f"<{_ASIDE} | {_TURN}> (out {_THIS_ROOM} | out [of] the {_DOOR} | on (your | the) way out) {_GOES_ON}",
    ),
    say(
        "#leave $2 , #turn $1",
        f"(#turn | #go | #head | (#take | #make) a | ^) <{SIDE}> (out of | as you {_OUT} [of])"
        f" <the [@]* {ENCLOSURE}> {_GOES_ON}",
    ),
    say(
        "#leave the @room ,",
        f"(once | when | after | as) you (are (out | outside) | {_OUT}) {_THIS_ROOM} [,] (?= #)",
        f"(once | when) you are (out | outside) [,] (?= (#turn | #go) {SIDE})",
    ),
    say("#leave the @room", f"{_GO} out ([of] the {_DOOR} | (into | to) the {_CORRIDOR}) {BREAK}"),
    say(
        "$1 #leave the @room", f"<^ [, | please | now | hello | right]*> (exit | leave) (?= [, | and | then]* {_TURN})"
    ),
)

WAYS = (*_PLAIN_NAMES, *_LEAVING, *_ENDS, *_TURNINGS)
