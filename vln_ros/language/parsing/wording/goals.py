"""Rules for a goal that is stated as a fact: "where I need you is by the lift", "you are wanted in the lab"."""

from vln_ros.language.parsing.wording.patterns import say
from vln_ros.language.parsing.wording.phrases import BE, BREAK, COUNT, END, GO, LOCATING, MARK

_OPENING = f"<^ | {MARK} | and | but | so | then | now | hello | please>"
_SOMEONE = r"(i | we | they | s?he | some\w+ | [the | my | our] (?! not | never | if | nobody | one) \w+)"
_WANTS = "(wants? | needs? | would like | could (use | do with))"
_WANTS_YOU = f"{_WANTS} you [waiting | parked | standing]"
_BEING = r"(be | go | get | head | wait | stop | stand | park | stay | finish | end up | come) [\w+ing | \w+ed]"
_YOU_THERE = (
    f"({_SOMEONE} {_WANTS} you [to {_BEING} | waiting | parked | standing]"
    f" | you (are (needed | wanted | expected | going | headed | heading)"
    f" | (should | must | will | (need | have | want | ought | are [meant | supposed]) to) {_BEING}))"
)
_PLACE = "(the | your) [best | right | only] (place | spot | position | point)"
_THE_GOAL = (
    f"(({_PLACE} [where | that] | where) {_YOU_THERE} | {_PLACE} [for you] to {_BEING} | your (place | spot | post)"
    " | (your | the) [next | final] (goal | destination | target | stop)) [at | to | in] [now | next | today]"
)
_SOUGHT = (
    f"([{_SOMEONE} {_WANTS} you | you (need | have | are)] to (find | locate | reach | look for | go to)"
    " | (i am | we are | you are) (looking for | after))"
)
_JUST = "[right | just | over | down | up | back | out | there | here]*"
_AT = "(in (?! front) | inside | at | by | near | beside | next to)"
_AROUND = "(?= between | outside | behind | opposite | under | in front of)"
_A_ROUTE = "(?= (down | along | up | through | past | across) the)"

_BOUND_FOR = "((your | the) (goal | destination | target) is | (you | we) are (going | heading | headed) (to | for))"
_DIRECTIONS = f"(?= turn | leave | exit | follow | pass | cross | take the | {GO} (?! to | back | there))"

GOALS = (
    say("to get to $1 ,", f"^ {_BOUND_FOR} <the ((?! {MARK}) _)+> (. | :) {_DIRECTIONS}"),
    say("$1 to get there , go", f"<{MARK}> you [can | will] (get there | (get to | reach) it) by"),
    say("$1 go to $2", f"{_OPENING} it is <the ...8> [that] {_SOMEONE} {_WANTS} you (at | by | in | to go to)"),
    say("go to $1", f"^ it is <the _ [_] {LOCATING} ...5> that i (want | need | mean) {BREAK}"),
    say(
        "go to $1",
        f"^ it is <the (?! {COUNT} | next | one) ...3> [that] (you | i) (want | need) {BREAK}",
        f"^ you want <the (?! {COUNT} | next | one) ((?! to) _) ...2> {BREAK}",
    ),
    say("wait", f"({_THE_GOAL} {BE} | (i | we) {_WANTS_YOU}) {_JUST} {_AROUND}"),
    say("go", f"{_THE_GOAL} {BE} [right | just | straight] {_A_ROUTE}"),
    say("go to", f"{_THE_GOAL} {BE} ({_JUST} {_AT} | [to go] [to] (?= the | @))"),
    say("$1 go to", f"{_OPENING} [your | the] (destination | goal | target | next stop) (: | [,] (?= the))"),
    say("$1 go to $2", f"{_OPENING} {_JUST} {_AT} <the ...5> {BE} {_THE_GOAL} (?= {END})"),
    say("$1 go to", f"{_OPENING} ({_SOMEONE} | (?= need)) {_WANTS_YOU} {_JUST} {_AT}"),
    say(
        "go to",
        f"((i | we) {_WANTS_YOU} | it would be _ to have you"
        " | you (are (needed | wanted | expected) | (need | have | ought) to be | belong)"
        " | your presence is (needed | required | requested))"
        f" {_JUST} {_AT}",
    ),
    say(", find", f"(what | the (thing | object | item) [that]) {_SOUGHT} [there] is (?= the | an? | my)"),
    say(". go there", f"(?! ^) [{MARK}] [and] that is {_THE_GOAL} (?= {END})"),
    say("$1 go to", f"{_OPENING} (your | the) {COUNT} stop is (?= the)", f"{_OPENING} your {COUNT} is (?= the)"),
    say(
        "$1 go to",
        f"{_OPENING} you (are (done | finished | there) | have arrived) (when | once) you (reach | get to | are {_AT})",
        f"{_OPENING} (the | your) (trip | route | journey) (ends | finishes) {_AT}",
        f"<^ | {MARK} | please> be {_AT} (?= the)",
    ),
    say("$1 find $2", f"{_OPENING} <(an? | the) ...4> is what {_SOUGHT} (?= {END})"),
    say("$1 please", f"{_OPENING} (what | all) [that] ((i | we) {_WANTS} you | you (need | have)) to do is [to]"),
)
