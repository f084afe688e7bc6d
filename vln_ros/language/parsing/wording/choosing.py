"""Rules that reduce the ways of telling one thing from its like to an adjective, an ordinal or a neighbour."""

from vln_ros.core.plans.landmarks import ATTRIBUTES
from vln_ros.language.parsing.wording.patterns import either, say
from vln_ros.language.parsing.wording.phrases import (
    AUXILIARY,
    BE,
    BREAK,
    COUNT,
    ENCLOSURE,
    END,
    LOCATING,
    MARK,
    NAME,
    ON_A_SIDE,
    ORDINAL,
    ROOM,
    SIDE,
    THING,
    WANTED,
)

_LOOKS = f"({either(ATTRIBUTES)})+"
_OF_SIZE = "(bigger | biggest | larger | largest | smaller | smallest | taller | tallest | longer | longest)"
_SOUGHT = f"({WANTED} | to (find | go to))"
_NEARER = "(nearest | closest | nearer | closer)"
_COMPARED = f"([the] ({_NEARER} | farthest | furthest | farther | further) | {LOCATING})"
_PLACED = f"[{ON_A_SIDE} | (?! to | of) {LOCATING} [to | of | from] {THING}]*"
_BY_A_ROOM = (
    "[(that | which) is] [just | right | directly] (next [door] to | beside | adjacent to | adjoining | opposite"
    " | across [the _] from | past | beyond | after | before | off [of])"
)
_AMONG = rf"(?! out of the [@]* (?! \w+s) {ENCLOSURE} ,) ([out] of | among)"
_LACKING = "((with | (that | which) has [got]) no | (without | (that | which) (does | do) not have) (an? | any))"

FREE_CHOICES = (
    say("the nearest $1", f"an? <_ [_]> [,] whichever [one] is [the] {_NEARER} {BREAK}"),
    say("the one", f"whichever (is | are) (?= {_COMPARED} [to | from] the)"),
    say("the $1", f"(whichever | whatever) [of the [two]] <_ [_]> (is | are) (?= {_COMPARED})"),
    say("it is", f"there are (two | three | several) [of them] ({MARK} | and)+ you want (?= the one)"),
    say("the $1 that has", "(whichever | whatever) <_ [_]> has"),
    say("the $1", f"the same <_ [_]> as (before | last time) {BREAK}"),
    say("the $1 not near the person", "the <_ [_]> with (nobody | no one) (in | on | at) it"),
    say("the empty $1", "the <_ [_]> with nothing (in | on) it"),
    say("the $2 $1", rf"the <_> (marked | labell?ed) (?! \d\S*) <\w\w+> {BREAK}"),
    say("there is", f"^ (the | an?) _ (needs | wants) (?= the ...8 {MARK} ...6 it {END})"),
    say("find a $1", f"^ any <_ [_]> will do ({END} | [,] as long as it is (?= [not] {LOCATING}))"),
    say("$1 not", "<_> (as opposed to | (except | other than | apart from) [for] (?= the [_] ones?))"),
    say("$1 not", "<an? _ [_]> besides (?= the [_] ones?)"),
    say("a $1 not", "a different <_ [_]> (than | from | to) (?= the [_] one)"),
    say(", not", f"[{MARK}] [and | but] i do not mean (?= the)"),
    say(", the $1 one", f", not the _ one , [but] the <(?! other | next) _> one {BREAK}"),
    say("$1 with no", "(?<! not) <the ones?> without [the | an? | any]"),
    say("$1 not near the $2", f"<_> {_LACKING} <_ [_]> ((?! {MARK} | and | then) _ [of | to] it | {BREAK})"),
)
"""They apply before the words have their roles."""

DESCRIBING = (
    say("$1 $2", f"<(the | an?) {_LOOKS}> and <{_LOOKS}> (?= @)"),
    say("$2 of $1 $3", f"<{_LOOKS}> <row | pair | set | couple | flight> of <{NAME}>"),
    say("$1", f"<(the | an?) ({_LOOKS} | @\\w+ed | open)> , (?= @ @)"),
    say(
        "the nearest $1", f"the <{NAME}> [(that | which) is] [the] {_NEARER} [[to] (you | where you are [now])] {BREAK}"
    ),
    say("the farthest", "the (far | farther | further) (?= @ | one) (?! wall)"),
    say("the nearest", "the (near | nearer | closer) (?= @ | one) (?! wall)"),
    say(
        "$2 $1",
        f"<{NAME}> [,] ((that | which) (is | are) [painted | coloured | colored] | in | painted | coloured | colored)"
        f" <{_LOOKS}> (?! @)",
        f"<{NAME}> (that | which) (is | are) [\\w+ly] <@> {BREAK}",
        f"<{NAME}> (that | which) (is | comes) <{COUNT}> (?= {ON_A_SIDE} | {END})",
        f"<{NAME}> {MARK} it is [an?] <{_LOOKS}> [one] {BREAK}",
        # "The chair in the lab, the red one" is a red chair.
        f"<{NAME} {_PLACED}> [{MARK}] [it is] the <{_LOOKS} | {ORDINAL} | (?! {ROOM}) @> ones? (?! {AUXILIARY})",
    ),
    say(
        "the $1 $2",
        f"the <@\\w+er | @\\w+est | {_LOOKS} | {ORDINAL} | {SIDE}> [one] of the (two | three | four) <{NAME}>",
        f"the <{_OF_SIZE}> [one] of the <{NAME}>",
    ),
    say("the $1 nearest to", f"the first <{NAME}> from (?= the @)"),
    say("the $1 farthest from", f"the last <{NAME}> from (?= the @)"),
    say("$2 $1", f"^ {_AMONG} [all] {THING} <[{LOCATING} ...4]> , <((?! {MARK} | and | then) _)+>"),
    say(
        "$1 #go to $2 $3",
        f"^ <[there ... {MARK}]> <{THING} [in the [@]* {ROOM}]> [that] {_SOUGHT} {BE} [the one] <{LOCATING}>",
    ),
    say("#go to the $2 $1", f"^ the <{NAME}> [that] {_SOUGHT} {BE} the <{_LOOKS}> one"),
    say("$1 in", f"<@ [{ON_A_SIDE}]> as you (enter | (go | come | walk) into) (?= the [@]* {ROOM} {END})"),
    say("$1 in the $2", f"<@> , the <[@]* {ROOM}> ones?"),
    say("$1 near", "<@> in the room (with | (that | which) has [got])"),
    say("$1 near", f"<@ | is | are> in the (room | area) {_BY_A_ROOM} (?= the | an? | my | our | your | @)"),
    say("$1 with the $3 $2", f"<@> whose <{NAME}> (is | are) <{_LOOKS}> {BREAK}"),
)
