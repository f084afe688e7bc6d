"""Rules that reduce the language of motion, which is a closed class, to the words that the clauses are read by."""

from vln_ros.core.plans.landmarks import ROOM_WORDS
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording.patterns import either, say
from vln_ros.language.parsing.wording.phrases import (
    AMOUNT,
    BREAK,
    CLAUSE,
    COUNT,
    END,
    EVERYWHERE,
    GERUND,
    GO,
    MARK,
    ON_A_SIDE,
    SIDE,
    START,
)

_OPENING = f"<^ | {MARK} | and | then | but | so | now | please | first | you | to | not | just | hello | \\w+ly>"
MANNERS = either(
    lists.split(
        "roll scoot stroll hurry rush advance cruise zip nip venture march trundle steer glide dash hop jog race "
        "shuffle crawl creep inch edge nudge shift slide relocate wander pop wheel scurry journey "
        "budge mosey toddle trot amble saunter hustle scuttle zoom whizz potter weave snake squeeze slip duck "
        "loop skirt"
    )
)
_ONWARD = either(
    lists.PASSING | lists.PATHS | lists.ONWARD | lists.SIDES | lists.REVERSING | {"over", "back", "round", "out"}
)
_INWARD = "(inside | in (through | at | by | to | beside | next | behind | and))"
_WHITHER = "(?= to | into | towards? | past | through | somewhere | where | out | home | there)"
_WHERE = "(?= at | in | by | near | outside | next | beside)"
_A_BIT = "[just] (a (little [bit] | bit | tad | touch | smidge) | slightly) [more | further]"
_GUIDING = either(lists.with_gerunds("take lead guide escort walk run show bring drive get accompany direct point"))
LINGERING = (
    "(sit [tight] | hide | hold [position] | settle [down | in] | linger | loiter | stick around | stand guard"
    " | take up [a | your] position)"
)
_PEOPLE = "(visitors? | guests? | customers? | clients? | gentleman | lady)"
_COMPOUNDS = "door way", "hall way", "entry way", "arch way", "bed room", "bath room", "out side"

_SPELLING = (
    *(say(each.replace(" ", ""), each) for each in _COMPOUNDS),
    say("a little", "a (short | little | small) (distance | ways?)"),
    say("a bit", "a (tiny | teeny | weeny | wee | small)+ bit"),
    say("all the way", "all of the way"),
    say("@first @aid", "first aid"),
    say("@half @bathroom", "half (bath | bathroom)"),
    say("$1 room $2", rf"<in> <\d\d\d\d?> {BREAK}"),
    say("$1 @it", "<the | an | our> it (?= \\w+)"),
    say("$1 @check $2", f"<to | at | the> check <in | out> {BREAK}"),
    say("$1 @exit", f"<(to | find) the> way out {BREAK}"),
    say("$1 to", f"<{GO}> (2 | too) (?= the | my)"),
    say("$1 around", f"<{GO} | turn | spin> round"),
    say("$1", f"at (least | most) <{AMOUNT}>", f"<{AMOUNT}> or so"),
)
_SEEKING = (
    say("find $1", "(show (me | us) | find) where <the ...4> (is | are)"),
    say("where is", "(which | what) way (is [it to] | to) (?= the | an? | my)"),
    say("go there", f"go [and] (have | take) a [quick] look {END}"),
    say("look", "(have | take) a [quick] look"),
    say(
        "find",
        "show (me | us) where ((i | we) (can | could | will | would | might) | to) (find | get)",
        "(see | check) (if | whether) there (is | are) (?= ...5 and (wait | stop | park | go))",
        "(show | find | search) (me | us) (?= the | an? | my | some\\w*) | (look | hunt) [around] for | seek [out]",
        f"keep an eye out for | (look | watch) out for (?= ...12 ({SIDE} there | (past | at | after) it))",
        "go [and] see (?= the) | track down | (hunt | search | root | sniff) (down | out)",
        "(?<! the | a | this | that | my | your) spot (?= the | an? | my)",
    ),
)
_DRIVING = (
    say("$1 go to", f"<^ | {MARK}> (off | over | [lead] on | onwards? | race you) to (?= the | an?)"),
    say("$1 go", f"{_OPENING} {MANNERS} (?= {_ONWARD} | on | {_INWARD} | {AMOUNT})"),
    say("$1 go", "<please> (going | heading | driving | moving | coming | popping | nipping | rolling)"),
    say(
        "go to",
        "((show | tell) (me | us) | lead) (the way | how to get) to | follow the signs (to | for)",
        "(make [a beeline] | head | aim) for (?= the)",
        "(pick | choose | use) (?= the [_] ones? (in | by | near | nearest | closest | next | on | with | and))",
    ),
    say(
        "go",
        "(make | find | work | wend) your way | set off | get going | off you go | take a (walk | stroll | trip)",
        f"(get | take | move | bring | let | see | show | position | station | place | put | {MANNERS}) yourself",
        f"{_GUIDING} [with] (me | us) [back | over | along | round | across] {_WHITHER}",
        "(lead | guide | escort | accompany | show | walk) (him | her | them | (the | this | these | our | my) _ [_])"
        " [over | back] (?= to | into)",
        "(lead | guide | escort | accompany | show | walk | take) (mr | mrs | ms | miss | dr) _ [over | back] (?= to)",
        f"(take | bring) (the | our | my) {_PEOPLE} [over | back] (?= to | into)",
        "(the way (there | to it) is | (the | your | this) (route | way | path) (takes you | goes | lies | leads [you]"
        " | runs)) (?= past | through | down | along) | it is (?= straight (on | ahead) to)",
    ),
    say("go there", f"take (him | her | them) there | ((show | take) (me | us) [the way] | lead the way) {BREAK}"),
    say("go", "swing (round | around | over) (?= to the (?! left | right))"),
    say("$1", f"<{GO}> (on [over] | over | off) (?= to | into)"),
    say("continue", "(carry | press | push) [straight] on | keep on | keep (going | moving | walking | driving)"),
    say("$1 go", "<, | so> (start | begin) (heading | moving | going | driving | walking)"),
    say("", f"(start | begin) [off | out] [by] (?= {GERUND})"),
    say("visit", "(swing | drop | pop) by | report to | pay a visit to | check in at"),
    say("go in", f"(take | show | lead) (me | us) (in | inside) {BREAK}"),
    say("go to $1 and come back", f"[do | make] a round trip to <...5> {BREAK}"),
    say("enter", "re-?enter"),
    say("you reach", "you (run into | bump into | come across | (draw | come) level with)"),
    say("$1", f"<the ({COUNT} | next) ({SIDE} | door)> [that] you (come to | reach | see)"),
)
_PASSING = (
    # To "go by the sofa" may be to stop there, unless the route goes on.
    say(
        "$1 past",
        f"<{GO}> (beyond | (on | right | straight) by (?= the))",
        "<walk | drive> by (?= the)",
        f"<{GO}> by (?= the ...6 ({MARK} | and | then) (?! it | wait for) ...6 the)",
        "<past the ...4 then> by (?= the)",
    ),
    say("$1", "<past | pass> the first (?= (two | three | four) ...6 the (third | fourth | fifth))"),
    say("$1 you pass", "<once | when | after> ([you are] clear of | you clear)"),
    say("$1 go around", f"{_OPENING} (circle [around | round] | (?<! to) round) (?= the)"),
    say("going", "cutting (?= through | across)"),
    say("$1 cross", f"{_OPENING} (traverse | cut (through | across))"),
)
_STOPPING = (
    say(
        "wait",
        "((i | we) (will | shall) (meet | see | join) | (some\\w+ | i | we | s?he | they) (is | am | are | will be)"
        f" (waiting for | expecting)) you {_WHERE}",
        f"([come [and]] (meet | join | wait for | find | see) (me | us) | (stay | keep | wait | stand) out of the way)"
        f" {_WHERE}",
    ),
    say("", f"come and (?= (wait | stop | stand | park) {_WHERE})"),
    say("come along", f"come [and] (join | find) (me | us) {BREAK}"),
    say("$1 stop", f"{_OPENING} (pause | [go] hang (out | around) | pull (over | in (?! the | an?)))"),
    say("$1 stop", f"{_OPENING} (pull | end | wind) up"),
    say("$1 wait", f"({_OPENING} | go) {LINGERING} (?= by | next | near | beside | at | behind)"),
    say("stop", "come to an? [_] (stop | halt | standstill)"),
    say("stop $1 from", f"{GO} [to] within <{AMOUNT}> of"),
    say("$1 it", f"<(stop | wait | stand | park) (at | by | beside | near | next to)> that [one] {BREAK}"),
)
_WITHDRAWING = (
    say("leave $1", "put <the ...3 behind you>"),
    say("go out of", "come in (off | from) (?= the (?! left | right))"),
    say("go out", f"out you go {BREAK}"),
    say("$1 go out of $2", f"<^ | {MARK} | then> out [of] <here | the (door | doorway | room)>"),
    say("leave the room", f"{GO} [back] (outside | out) ([the way you came [in]] {BREAK} | of here)"),
    say("$1 $2 a bit", f"<{GO}> [over] {_A_BIT} <back | backwards? | [to (the | your)] {SIDE}> (?= {END})"),
    say("reverse", f"(move | step | drive) back {BREAK} | {GO} back (?= {_A_BIT})"),
    say("reverse", "back (up | off | away) (?! from) | (go | move | drive) in reverse | retreat"),
    say("go sideways", "side-?step | strafe"),
)
_PREPOSITIONS = (
    say("$1", "(?<! go | head | come | move | drive | walk | get) (over | down | back) <in | at | by> (?= the | an?)"),
    say("along", "(?<! at | to | of) the [whole | entire | full] length of | parallel (to | with) | in line with"),
    say("before", "short of (?= the | it | them)"),
    say("$1 out into", rf"<{GO}> out (on | in) (?= the [_] ({either(ROOM_WORDS)} | \w*room | deck))"),
    say("$1", "<wait | stand | stop | park> out (?= on the)"),
    say("into", "onto"),
    say("near", "[just] (round | around) the corner from"),
    say("next to", "(level | even) with (?= the) | next door to"),
    say("not", "nowhere (?= near | close)"),
    say("opposite", "across the _ from"),
    say("until you reach", f"as far as (?= the ...3 [,] [and] [then] turn {SIDE})"),
    say("to", "as far as (?= the)"),
    say("towards", "in the direction of"),
    say("$1 towards", f"<{AMOUNT}> (closer | nearer) to"),
    say("via", "by way of"),
)
GOING = (*_SPELLING, *_SEEKING, *_DRIVING, *_PASSING, *_STOPPING, *_WITHDRAWING, *_PREPOSITIONS)

_IT_IS = "(it | the way) (is | will be) [then]"
_ALONE = f"(?= [again | there] ({MARK} | and | then | please | $))"
_THERE = "(?= at the | out of | into | (after | past | down | through) the | (as | when | once) you)"
TURNING = (
    say("$1 turn", f"{_OPENING} (spin | pivot | swivel | orient | angle | twirl | yaw) [yourself]"),
    say("and", r"and (?! slightly | sharply | gently) \w+ly (?= turn | take | make | go)"),
    say("$1 after", f"<(turn | a) {SIDE}> just (past | beyond) (?= the)"),
    say("", f"instead of (turning | going) {SIDE} (, | {BREAK})"),
    say("$1", "<turn | rotate | move> (yourself | [your] body)"),
    say("$1 until", "<turn> so [that] (?= (it | the ...3) is)"),
    say("", "(full | complete) (?= _ degrees)"),
    say("go $1", f"take the <{SIDE}> (branch | fork)", f"take the (way | path | route) (to | on) _ <{SIDE}> (?! of)"),
    say(", then", f"followed by (?= (an? | another) [_] {SIDE}) | [,] where you (will | must) (?= turn | take)"),
    say("take", f"(choose | pick) (?= the {COUNT} _ {ON_A_SIDE}) | (hook | pull | cut | grab | chuck) (?= a {SIDE})"),
    say(", then take", f"followed by (?= the {COUNT} ({SIDE} | _ {ON_A_SIDE}))"),
    say(
        "$2 the second $1",
        f"(skip | ignore | pass | [{GO}] past | do not (take | stop at)) (the first | one)"
        f" <_ [_] [{ON_A_SIDE} (?! ...8 {ON_A_SIDE})]>"
        f" ({MARK} | and | but)+ [then] <(stop | wait) at | {GO} (to | through | into) | take | enter>"
        f" the (next [one] | one after) ({BREAK} | (?= {ON_A_SIDE}))",
    ),
    say("take the first $1", f"(turn | go) <{SIDE}> (at the first (opportunity | chance) | as soon as you can)"),
    say("take the first $1", f"until you can (turn | go) <{SIDE}> [{MARK} | and | then]* (turn {SIDE} | do so)"),
    say("turn $1", f"turn (on | at) (the | your) <{SIDE}> {BREAK}"),
    say("$1 at", f"<turn {SIDE}> (by | near | in front of) (?= the)"),
    say("$1 at $2", f"<(turn | a) {SIDE}> where <the ...3> (is | are)"),
    say("take the first opening on the $1", f"take the <{SIDE}> [hand] (exit | opening) {BREAK}"),
    say("the $1 opening", f"the <{COUNT}> exit (?= {ON_A_SIDE})"),
    say("anticlockwise", "(anti | counter) clockwise | counterclockwise"),
    say("$1 $2", f"<(on | to | towards?) (the | your)> (slight | far | immediate) <{SIDE}>"),
    say("on the $1", f"(in | at | near) the [far | back] <{SIDE}> [hand] corner"),
    say("turn $1", f"(turn | {GO} (around | round)) the corner (to | on) (the | your) <{SIDE}>"),
    say("$1", f"<{SIDE}> hand", "<degrees> (angle | position | direction)"),
    say("$1 slight $2", f"<an? | another> (small | little | gentle | wide) <{SIDE}>"),
    say("", f"(quick | immediate | extreme) (?= [hard | sharp] {SIDE}) | immediately (?= {SIDE} {BREAK})"),
    say("turn $1", "(do | make | perform | execute) [an?] <_ degrees> [turn | spin | rotation]"),
    say(
        "turn around",
        "double back | (do | perform) a u-turn | make a you turn | a you turn | ^ [please] about (face | turn)",
        "(turn [to face] | face | look) [in] the (other | opposite) (way | direction)",
        "(look | face) (behind you | backwards?) | turn (halfway | half way) around",
    ),
    say(
        "turn 360 degrees",
        f"turn (all the way around | [around] (in a circle | once (?! you | the))) | look around {BREAK}",
    ),
    say("turn 720 degrees", "turn [around] (twice | two times | 2 times)"),
    say("turn $1 , turn $1", f"turn <{SIDE}> (twice | two times | 2 times)"),
    say("turn $1", f"(look | face) [to] [the | your] <{SIDE}> {BREAK}"),
    say("", "on the spot | in (?! @) place"),
    say("turn slightly $1", f"turn {_A_BIT} [to (the | your)] <{SIDE}>", f"turn [to (the | your)] <{SIDE}> {_A_BIT}"),
    # A side that has a clause to itself is a turn. ", right at the corner" only says where, unless it follows a turn.
    say("$1 , turn $2", f"<(?! ^) _> {_IT_IS} [an?] <[sharp | hard | slight] {SIDE}> [turn] {_ALONE}"),
    say("turn $1", f"^ {_IT_IS} [an?] <{SIDE}> [turn] {_ALONE}"),
    say("$1 , turn $2", f"<^ | _> {_IT_IS} (an? | (?= left)) <{SIDE}> [turn] {_THERE}"),
    *[
        say(
            "$1 turn $2",
            f"<^ [please] | {MARK} | then | (?<! left | right) and> <[sharp | hard | slight] {SIDE}> [again] {_ALONE}",
            f"{CLAUSE} [an? | another] <[sharp | hard | slight] {SIDE}> turn {_ALONE}",
            f"<(^ | . | then | and then) | (, | and) (?= left)> <{SIDE}> [again] {_THERE}",
            f"<(turn | go) {SIDE} ...6 (, | and)> <{SIDE}> [again] ({_ALONE} | (?= at))",
        )
    ]
    * 2,
    say("$1 take the $2", f"{CLAUSE} [{_IT_IS}] [the | your] <({COUNT} | next) {SIDE}> {_ALONE}"),
)

_BACK = f"({GO} [right | straight] back | return)"
_THE_START = (
    "(where (you | we) [first | just] (started | began | came from | were | are now | set out)"
    " [from | off | before | at]"
    " | [the | your | our] (start | beginning | origin) (?! of | line)"
    " | [the | your | our] (start | starting | original | initial) (point | position | place | spot | location))"
)
_AND_SO = f"(?= {MARK} | and | then | please | when | once | after | afterwards | now | $)"
RETURNING = (
    say(
        f", #return to @{START}",
        f"({_BACK} [to] | ({GO} | back) to | (?<! nearest | closest) to (?! start)) {_THE_START} [point | position]",
        "retrace your steps | go back the way you came",
        f"(come [right | straight] back | (?<! the | a) return) [here | to me | to us] [again] {_AND_SO}",
    ),
    say(f"$1 #return to @{START}", f"<and | then> [{GO}] [right | straight] back [here | to me] [again] {BREAK}"),
    say(f"#return to @{START}", f"^ [, | please]* go back {END}"),
)

_PREMISES = (
    "(building | floor | house | home | flat | apartment | place | area | premises | surroundings | environment)"
)
_ALL_OF_IT = f"([all [of] | the rest of] (the | this | my | our | your) [whole | entire] {_PREMISES} | everywhere)"
_TOURING = "(explore | map [out] | survey | scan | tour | look (around | round | over) | (make | build) a map of)"
_EXCEPT = "(except | apart from | other than | but not)"
_PROVISO = f"(?= {MARK} | and | then | please | now | but | {_EXCEPT} | without | avoiding | first | again | $)"
_UNSAID = "(explore [everything | around] | (make | build) a map | (start | continue | keep) (exploring | mapping))"
EXPLORING = (
    say(
        f"$1 #go to @{EVERYWHERE}",
        f"{_OPENING} [go [and]] ({_TOURING} ({_ALL_OF_IT} | every room | all the rooms) | {_UNSAID}) {_PROVISO}",
    ),
    say("$1 , avoid", f"<@{EVERYWHERE}> [,] {_EXCEPT} [for | in]"),
)
