"""Rules for directions by a building's own shape: its corridors, their ends and turnings, and its doors.

They apply to words that have their roles, and leave the names that `core.plans.landmarks` knows for such places.
"""

from vln_ros.core.plans.landmarks import DOORS, JUNCTIONS
from vln_ros.language.parsing.wording.lexicon import FIXTURES, LOADS
from vln_ros.language.parsing.wording.patterns import either, say
from vln_ros.language.parsing.wording.phrases import (
    BREAK,
    CLAUSE,
    CORRIDOR,
    COUNT,
    COUNTS,
    ENCLOSURE,
    END,
    FORKS,
    GO,
    MARK,
    NAME,
    NUMBER,
    ON_A_SIDE,
    ROOM,
    SIDE,
    THING,
)
from vln_ros.language.parsing.words import SIDES

_DOOR, _JUNCTION = either(DOORS), either(JUNCTIONS)
_THE_CORRIDOR = f"(the | this | that) [@] {CORRIDOR} (?! @\\d)"
_ALONG = "[straight | on | ahead | forwards? | along | down | up | all the way]*"
_FAR_END = f"(the | its) [very | far | other | opposite]* (end | (bottom | top) (?= of {_THE_CORRIDOR}))"
_AT_THE_END = f"[right] at {_FAR_END} (of {_THE_CORRIDOR} | (?! of | @))"
_A_ROOM = f"(?! {CORRIDOR}) {ROOM}"
_A_SHOWN_ROOM = (
    f"the ({COUNT} (?! floor) [@]* {_A_ROOM} [{ON_A_SIDE}] | [@]* {_A_ROOM} {_AT_THE_END} | room {ON_A_SIDE})"
)
_ADJOINING = "[right | just | directly] (next to | beside | off | opposite | across from | after | before)"
_BY_ANOTHER = f"the [@]* {_A_ROOM} {_ADJOINING} the [@]* {_A_ROOM}"
_THEN = "(, | . | and | then)+"
_TAKING = f"(take | enter | {GO} (through | into | in))"
_ENTERING = f"(#enter | ({GO} | #turn | #stop | #wait) [over | straight] (to | into | in | inside) | #find)"
_STOPPING_AT = f"({GO} to | #find | (#stop | #wait) [~]*)"
_FAR = "(far | end | opposite)"
_UNTIL_YOU_REACH = "(until | till) you (are at | reach | hit | get to | come to)"
_ENDING = "(ends | stops | finishes | dead-ends | runs out)"
_THE_END = "the @corridor @end"
_GOES_ON = f"(?= {MARK} | and | then | please | # | you | i | where there | $)"

_BUILT = "(open | double | main | long | wide | narrow | central | big | large | swing | sliding | automatic | glass)"
_AHEAD = "(facing you | opposite you | ahead [of you] | in front of you)"
_POSED = "(facing | in | at | by | beside | next)"
_ALONG_THE = "(follow | down | up | along | end of) (the | this | that)"
_THAT_SIDE = f"<{SIDE}> (?! of | side | @)"
_BENDS = f"([as it] (bends | turns | curves) [round | around] | round | around) [to (the | your)] {_THAT_SIDE}"

_PLAIN_NAMES = (
    # These say how the robot stands or drives, and not where to.
    say("", f", (with {THING} | (?! [~] [~] [@]* ({_DOOR} | room)) {NAME}) on your {SIDE} [side] (?= {MARK})"),
    say("", f"^ [,] you (are | start | begin) [\\w+ing | off | out] {_POSED} ... {MARK} (?= _)"),
    # A corridor is followed, whatever it is called and however it bends.
    say("$1 @corridor", f"<{_ALONG_THE}> [{_BUILT}] (aisle | walkway | landing) (?! @)"),
    say("$1", f"side <{CORRIDOR} | turning | aisle> (?= {ON_A_SIDE})"),
    say("the", f"(my | our | your | his | her | their) (?= room ({ON_A_SIDE} | {_AT_THE_END}))"),
    say("$1 the @corridor", f"<{CORRIDOR} (~)+ to {_FAR_END} of> (that | this) one"),
    say("#follow", f"#take (?= {_THE_CORRIDOR} (to (?! (the | your) {SIDE}) | past | towards? | until | all the way))"),
    say("#follow", f"(#stay | #remain) (on | in) (?= {_THE_CORRIDOR} (until | till | to | past))"),
    say("$1 $2", f"<{_ALONG_THE}> {_BUILT}+ <{CORRIDOR}>"),
    say("#turn $2 , #go down $1", f"{GO} (down | along | up) <the {CORRIDOR}> (on | to) (the | your) {_THAT_SIDE}"),
    say("#turn $1 , #go down the $2", f"{GO} (down | along | up) the <{SIDE}> <{CORRIDOR}>"),
    say("$1 to the end , then #turn $2", f"<follow {_THE_CORRIDOR}> {_BENDS}"),
    say("$1 #follow $2 to the end , then #turn $3", f"<{MARK} | and> <{_THE_CORRIDOR}> [then] {_BENDS}"),
    say(
        "$1 on the $2",
        f"<@> [(that | which) is] ({_AHEAD} | behind you) and [slightly] (to | towards?) (the | your) <{SIDE}>",
        f"<@> [{_AHEAD} and | (that | which) is] [slightly] (towards? (the | your) | to) {_THAT_SIDE}",
    ),
    say("$1 , #bear $2", f"<straight | ahead | forwards?> and [slightly] [(to | towards?) (the | your)] {_THAT_SIDE}"),
    say("$1 , #turn $2", f"<@> [,] and [then] to (the | your) {_THAT_SIDE} (?! is)"),
    say("$1", f"<{_THE_CORRIDOR}> between {THING} [of {NAME} | and {THING}]", f"<follow {_THE_CORRIDOR}> round"),
    say("$1", f"<the ({COUNT} | {SIDE})> (set | pair | row | flight) of"),
    # A door that stands open shows nothing of its looks.
    say("$1 $2", f"<through the | the {COUNT}> {_BUILT}+ <{_DOOR}> (?! @)"),
    say("$1", f"<{_DOOR}> [straight | directly | right] {_AHEAD} (?= at {_FAR_END})"),
    say("$1 $2", f"<the> {_BUILT}+ <{_DOOR}> (?= {ON_A_SIDE} | at {_FAR_END})"),
    say("at the $1 @door", f"outside [of] the <[{COUNT}]> (room (?= {ON_A_SIDE}) | [@]* {_A_ROOM} (?= {_AT_THE_END}))"),
    say("$1 at the $2 @door", f"<#stop | #wait | #stand | #park> [~] outside [of] the <{COUNT}> [@]* {_A_ROOM} (?! @)"),
    say("past", f"(over | across) (?= the {_JUNCTION})"),
    say("into the next", f"(?<! left | right) into the first (?= room (?! @ | {ON_A_SIDE}))"),
    say(
        "#go straight",
        f"(({GO} | keep) {_ALONG} | follow) {_THE_CORRIDOR} (?= [for] [about | around | roughly] {NUMBER} m)",
    ),
)

_ENDS = (
    say(
        f"to {_THE_END}",
        f"(until | till | to where) (it | {_THE_CORRIDOR}) {_ENDING}",
        f"(until | till) you run out of [the] {CORRIDOR} | {_UNTIL_YOU_REACH} {_FAR_END} {_GOES_ON}",
    ),
    say(f"#go to {_THE_END}", f"(when | once) you run out of [the] {CORRIDOR}"),
    say(f"$1 #go to {_THE_END} ,", f"{CLAUSE} (when | once | where) the [@] {CORRIDOR} {_ENDING} [,] (?= #)"),
    say(f"$1 , then #go to {_THE_END} ,", f"<{CORRIDOR}> ({MARK} | and | then)+ at {_FAR_END} (?= [,] #go through)"),
    say("$1 the end", f"<{CORRIDOR} ...5 (at | to)> the (top | bottom) {_GOES_ON}"),
    say("$1", f"<to {_FAR_END}> again"),
    # These name no corridor, so they lead straight on wherever the robot is.
    say(
        f"straight to {_THE_END}",
        r"(until | till) you (run out of [the] floor | can go no f\wrther | can not go (on | [any] f\wrther))",
        f"(?<! #turn) all the way (down | along | up) [{_THE_CORRIDOR}] (?= [. | !] $)",
        f"as far as (you can [go] | it goes | possible) {_GOES_ON}",
        f"(to the {_FAR} | (straight to | {_UNTIL_YOU_REACH}) (the | a) [{_FAR}]) wall {_GOES_ON}",
        f"to the (far | other | opposite) (end | side) of (the | this) room {_GOES_ON}",
    ),
    say(f"$1 into $2 , then #go straight to {_THE_END}", f"<{GO}> to the far end of <the [@]* {_A_ROOM}> {_GOES_ON}"),
    # What is in a room that the walls or another room tell is sought once the robot is in there.
    say(
        "#go to $2 outside $1",
        f"{_ENTERING} the room {_ADJOINING} <the [@]* {_A_ROOM}> {_THEN} {_STOPPING_AT} <{THING}> {BREAK}",
    ),
    say("#go to $2 , #stop at $1", f"{_STOPPING_AT} <{THING}> in <{_BY_ANOTHER}> {BREAK}"),
    say("#enter $2 , then $1", f"<# [~]* {THING}> in <{_A_SHOWN_ROOM}> {BREAK}"),
    say("the last $1 $2 $3", f"the <[@]* {_DOOR} | room> <[{ON_A_SIDE}]> {_AT_THE_END} <[[,] {ON_A_SIDE}]>"),
    say("the last $1", f"the [very | far] end <{_DOOR} | room>", f"the <{_DOOR}> where (it | {_THE_CORRIDOR}) ends"),
    say("#go through the last @door", f"{_ENTERING} the last room (?! @ | [,] {ON_A_SIDE})"),
    say(f"#go until {_THE_END} , then #enter $1", f"{_ENTERING} <the [@]* {_A_ROOM}> {_AT_THE_END}"),
    say("the farthest $1 in $2", f"the <{NAME}> at the (far | other) end of <{_THE_CORRIDOR}>"),
    say("$1 $2 the last $3", f"{CLAUSE} {_AT_THE_END} [,] <{_TAKING}> the <{_DOOR} {ON_A_SIDE}>"),
    # An end is the corridor's if it is driven to, or turned at. "The sofa at the end of the hall" only places the sofa.
    say(
        f"$1 {_THE_END}",
        f"<(^ | ~ | {CORRIDOR}) (at | near) | to | towards? | reach\\w* | hit | until> {_FAR_END} of {_THE_CORRIDOR}",
        f"<({GO} | keep | follow it | {CORRIDOR} | {SIDE} | ^ | {MARK}) [and] [then] {_ALONG} [right] to"
        f" | (turn | go | head | (take | make) a) {SIDE} at> {_FAR_END} {_GOES_ON}",
        f"<{CORRIDOR} [, | and | then]* ((stop | wait) at | (until | when | once) you (reach | get to))>"
        f" {_FAR_END} {_GOES_ON}",
        f"<(^ | {MARK} | and | then) at> {_FAR_END} (?= [,] (turn | go | take | make) [a] {SIDE})",
        "<to | at | reach> (the | a) (dead end | dead-end)",
    ),
    say(
        f"#go to {_THE_END}",
        f"(follow | ({GO} | keep) {_ALONG}) ({_THE_CORRIDOR} | the wall) (to | until | {_UNTIL_YOU_REACH})"
        f" the corner {_GOES_ON}",
    ),
    say(f"$1 to {_THE_END}", f"<{_THE_CORRIDOR}> all the way {BREAK}"),
    say("#go to", f"(#follow it | #keep) {_ALONG} to (?= {_THE_END})"),
)

_TURN = f"(#turn | #go | #take) [a] {SIDE}"
_TURNING = f"({CORRIDOR} | turning | turn | corner | turn-?off | aisle)"
_ANY_WAY = f"({_TURNING} | opening | {_DOOR})"
_A_WAY = f"the [{COUNT} | next] (@turning | @opening | [@]* {_DOOR}) (?! @) [{ON_A_SIDE}]"
_AND = f"[{MARK} | and | but | then]*"
_PASSING_BY = f"(ignor\\w+ | skip\\w* | [{GO}] past | #pass)"
_NOT_TAKING = f"(do not take | {_PASSING_BY})"
_TURNINGS = (
    say("until you #reach the @junction", f"(until | till) (it | {_THE_CORRIDOR}) {FORKS}"),
    say("at the @junction", f"(when | where) (it | {_THE_CORRIDOR}) {FORKS}"),
    say(
        "$1 , then",
        f"<@> (, | and)+ (?= at {THING} [,] (#turn | #go | #take | #bear | #keep) [a] {SIDE})",
        f"<#turn around> (?= (once | when | after) you ...6 @ [,] {_TURN})",
        f"<{_TURN} | #turn around | u-turn> (, | and)+ (?= ((once | when | after) you | at the) ...6 @ [,] {_TURN})",
    ),
    say(
        "$1 , $3 before $2",
        f"<{GO} ...4> towards? <{THING}> {_AND} <{_TURN}> [just] before (you (get there | reach it) | it) {BREAK}",
    ),
    say("$1 , then $3 $2", f"<@> [,] and [just] <(after | before) {THING}> [,] <{_TURN}>"),
    *(say(f"#take the first {side} , then #take the first {side}", f"(#take | #make) two {side}s") for side in SIDES),
    say("$1 @door", f"<({SIDE} | #stop | #wait) [just] before the [@]* {ROOM}> (?! @)"),
    # The ways that are passed are among those that are counted.
    say(
        "#take the $2 $1",
        f"{_NOT_TAKING} the {COUNT} <{SIDE}> {_AND} take the <(?! first) {COUNT}> [one] {_GOES_ON}",
    ),
    *(
        say(f"#take the second {side}", f"{_NOT_TAKING} the first ({side} | turning) {_AND} take the next {side}")
        for side in SIDES
    ),
    say(
        "$2 $3 @door $1 $4",
        f"[({GO} | keep) {_ALONG}] ({_PASSING_BY} | count) [the {COUNT}] [_] doors? <[{ON_A_SIDE}]> {_AND}"
        f" <((stop | wait) at | {_TAKING}) the> <{COUNT}> [one | door]"
        f" <[{ON_A_SIDE}]> {_GOES_ON}",
    ),
    say("$1 the $2 @opening on the $3", f"<{_NOT_TAKING}> the <{COUNT}> <{SIDE}> (?! of | @)"),
    *(say(f"to the {nth} @door", f"{count} doors (down | along | up | on (?! the | your))") for nth, count in COUNTS),
    say("$1 $3 $2", f"<the {COUNT} @door> <[, | and | then]* {GO} in> <{ON_A_SIDE}>"),
    say("the", f"an? (?= ({_TURNING} | opening | [@]* {_DOOR}) {ON_A_SIDE})"),
    say("the first @turning", f"the turning (?= {ON_A_SIDE})"),
    say("#turn $1", f"(take | make) (the | your) (first | next) <{SIDE}> (?= at the)"),
    say(
        "$1 first",
        f"<the | your> [very] (next | nearest) (?= {SIDE} (?! of) | [one | {_ANY_WAY}] {ON_A_SIDE})",
        f"<{SIDE} (at | into | down) the> next (?= {_TURNING})",
    ),
    say("the $1 @opening", f"the <{COUNT}> [one] (?= {ON_A_SIDE})"),
    # The turn is the one into that way, whether or not its side is told again.
    say(
        "#go into the $2 on the $1",
        f"(turn | turning | go) <{SIDE}> (at | into | down | through)"
        f" the <{COUNT} ({_ANY_WAY} | room) | ({_DOOR} | room) (?= {ON_A_SIDE})> ({ON_A_SIDE} | (?! @ | on | to))",
    ),
    say("$1 the $3 on the $2", f"<#take> the <{SIDE}> <{_DOOR} | {CORRIDOR} | turning> (?! @)"),
    say("the $1 $3 on the $2", f"(the | your) <{COUNT}> <{SIDE}> <{_DOOR} | {CORRIDOR} | turning>"),
    say("the $1 @turning $2", f"(the | your) <{COUNT}> ({_TURNING} | {_JUNCTION}) <{ON_A_SIDE}>"),
    *(say(f"$1 the {nth} @door", f"<past | #pass> [by] {count} [@]* (door\\w*s | rooms)") for nth, count in COUNTS),
    say("$1 the first @turning $2", f"<take | turn (into | down)> the {_TURNING} <{ON_A_SIDE}>"),
    say(
        "#go through the $1 @opening on the $2",
        f"[take | make | hang | turn (at | into | down)] (the | your | a) <{COUNT}> <{SIDE}> [turn]"
        f" (?= {MARK} | and | then | into | to | after | past | just | at | in | through | down | please | # | i | $)",
    ),
    say(
        "#go through $1",
        f"(({GO} | keep) {_ALONG} (until | till | to) [you (reach | see | find | get to | come to)] | find) <{_A_WAY}>"
        f" [{MARK} | and | then]* (take it | enter [it] | {GO} (in | inside | (through | down | into) [it])"
        f" | turn (in | there | into it)) {_GOES_ON}",
    ),
    say("#go through", f"(take | enter | [{GO} | turn] into | ({GO} | turn) in [at | by | through]) (?= {_A_WAY})"),
    say("#go through", f"(follow | ({GO} | turn) (down | up | along) | turn at) (?= the {COUNT} @turning)"),
    say("#go past $2 , then $1", f"<#go through {_A_WAY}> [just] (after | past | beyond) <(?= the) {THING}>"),
    say("$1 , then #go to", f"<(@opening | @turning | {_DOOR}) [{ON_A_SIDE}]> to (#get to | #reach) (?= the)"),
    say("$1 on", f"<@turning> to (?= (the | your) {SIDE})"),
    say("$1 , #go", f"<(@opening | @turning) {ON_A_SIDE}> (?= into | to | towards? | through | down)"),
)

_OUT = f"({GO} [back] out | exit | leave)"
_ASIDE = f"(#turn | #go | #head) {SIDE}"
_A_LOAD = either(f"{each}e?s?" for each in LOADS)
_A_ROUTE = f"({_TURN} | {GO} (?! [back] to) | #follow)"
_A_CERTAIN_DOOR = f"the ({COUNT} {_DOOR} | {_DOOR} ({ON_A_SIDE} | next to | beside | by))"
_TURNING_OUT_OF = f"(#turn | #go | #head | (#take | #make) a | ^) <{SIDE}> (out of | as you {_OUT} [of])"
_HOLDING_BACK = f"#stop [right | just] before you ({GO} (in | inside) | enter) {END}"
_OUTSET = "^ [, | please | now | hello]*"
_THIS_ROOM = "[of] (here | (the | this) room)"
_NEXT_ROOM = "the (next room | (room | one) next door) (?! @ | on | to)"
_CLOSE_BY = "(opposite | adjacent | adjoining | neighbou?ring)"
_ACROSS = f"[right | just | directly] (opposite [you] | across the {CORRIDOR} | behind you) {BREAK}"
_ANOTHER_ROOM = f"({_NEXT_ROOM} | the room {_ACROSS} | (the {_CLOSE_BY} | another) room {BREAK})"
_LEAVING = (
    # To leave what cannot be carried is to move away from it. To leave a parcel is a chore.
    say("$1", f"<#leave [~] [@]* {ENCLOSURE}> behind [you] {BREAK}"),
    say("#pass $1", f"#leave <{THING}> behind you {BREAK}"),
    say("#continue", f"#leave the [@]* {either(FIXTURES)} [behind] {BREAK}"),
    # What is left at the outset is a room if it has no article, as "dispatch", or is one thing and a route follows.
    say(
        "#exit",
        f"^ #leave (?! [@]* {_A_LOAD} (?! @)) (?= {NAME} {_THEN} ({_TURN} | {GO} | #follow | #find))",
        f"^ #leave (?! the [@]* ({_A_LOAD} | \\w+s) (?! @)) (?= the {NAME} {_THEN} {_A_ROUTE})",
    ),
    say("$1 , then #go", f"<@> {_AND} [{GO}] out [of] the (other | far) (side | end) (?= into | to)"),
    say("$1 $2 @door", f"<(to | towards?) the> <[@]* {_A_ROOM}> {_THEN} {_HOLDING_BACK}"),
    say(
        "$1 , #stop there",
        f"<{_DOOR}> {_AND} {_HOLDING_BACK}",
        f"<{_DOOR}> {_AND} (#stop [~] before you leave the room | do not {GO} (in | inside | out | outside)) {END}",
    ),
    say("#go through", f"{_OUT} [[of] {THING}] (by | via | through | using) (?= {_A_CERTAIN_DOOR})"),
    say(
        "#leave the @room , $1",
        f"<{_ASIDE}> (as [soon as] | when | once | after) you ({_OUT} | are (out | through the {_DOOR}))"
        f" [{_THIS_ROOM}] {_GOES_ON}",
        f"<{_ASIDE} | {_TURN}> (out {_THIS_ROOM} | out [of] the {_DOOR} | on (your | the) way out) {_GOES_ON}",
    ),
    say("#go through $2 , #turn $1", f"{_TURNING_OUT_OF} <the [@]* {_DOOR}> {_GOES_ON}"),
    say("#exit $2 , #turn $1", f"{_TURNING_OUT_OF} <[the] {NAME}> {_GOES_ON}"),
    say("#leave the @room ,", f"(once | when | after | as) you (are out\\w* | {_OUT}) [{_THIS_ROOM}] [,] (?= #)"),
    say("#leave the @room", f"{GO} out ([of] the {_DOOR} | (into | to) the {CORRIDOR}) {BREAK}"),
    # The next room is behind the next door of a corridor, or else beyond this room's own.
    say(
        "$1 #go through the first @door",
        f"<({_OUT} ...6 {_ASIDE} | (down | along | follow) {_THE_CORRIDOR}) {_THEN}> {_ENTERING} {_NEXT_ROOM}",
    ),
    say(
        "$1 #leave the @room , $2",
        f"<{_OUTSET}> {_ENTERING} {_NEXT_ROOM} {_THEN} <#>",
        f"<{_OUTSET} | {_ENTERING} the [@]* {_A_ROOM} {_THEN}> <# [~]* {THING}> in {_ANOTHER_ROOM}",
    ),
    say("the next @room", f"the room next door {END}"),
    say("$1 the $2", f"<in | into> the {_CLOSE_BY} <(?! room) {_A_ROOM}> {BREAK}"),
    say("$1", f"<(?! room) {_A_ROOM}> next door {BREAK}"),
    say("$1 #leave the @room", f"<{_OUTSET}> (exit | leave) (?= [, | and | then]* {_TURN})"),
)

WAYS = (*_PLAIN_NAMES, *_LEAVING, *_ENDS, *_TURNINGS)
