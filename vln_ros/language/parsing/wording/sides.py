"""Rules for a "left" or a "right" that is no turn: "go right to the end", "keep left"."""

from vln_ros.language.parsing.wording.patterns import say
from vln_ros.language.parsing.wording.phrases import BREAK, END, FORKS, GO, MARK, SIDE

_NO_TURN = (
    "(?<! turn | turning | bear | veer | swing | curve | bends | curves | turns | a | the | your | another | next"
    " | first | second | third | fourth | last | sharp | hard | slight | slightly | degrees | m | or)"
)
_PARTICLE = "(up | down | over | back | along | across | through | out | on)"
_TO = f"to (?! (the | your) {SIDE})"
_INTENSIFIERS = (
    # "Go right to the door" is no turn, though "turn right to the door" is. "Go right through the door" may be one.
    say(
        "$1",
        f"<{GO} | keep | stop | wait | stand | park | is | be> right"
        f" (?= {_TO} | next | beside | in front | behind | t?here | outside | inside)",
        f"<{GO}> right (?= past | across | ahead)",
        "<walk | drive | come | continue | proceed> right (?= through)",
        # Nobody turns twice in a breath.
        f"<(turn | take ...2) {SIDE} [{MARK} | and | then]* {GO}> right (?= (down | along | up | through | into) the)",
    ),
    say("", f"{_NO_TURN} right (?= (after | before) (it | them | that) {END})"),
    say("$1 turn right", f"<left ...5 (then | and)> right (?= {_PARTICLE})"),  # Its verb has been left unsaid.
    say(
        "",
        f"{_NO_TURN} right (?= {_PARTICLE} [{_PARTICLE}] {_TO} | on (through | past | down | along | into | until)"
        " | to the (very | far))",
    ),
)

_KEEP = "(keep | stay | stick)"
_TO_A_SIDE = f"[over | well] ((to | on) (the | your) | to) {SIDE} [hand] [side | wall | edge]"
_ONWARD = "(?= until | till | past | for | as | when | down | along | through | around | all the way)"
_ASIDE = f"({_TO_A_SIDE} (?! of) | {SIDE}) ({BREAK} | {_ONWARD})"
_A_FORK = f"(at the [_] (fork | junction | t-junction | intersection | split) | (when | where) ...2 {FORKS})"
_KEEPING = (
    # Only where there are ways to choose between does it steer.
    say("$1 turn $2", f"<{_A_FORK} [,]> {_KEEP} [(to | on) (the | your)] <{SIDE}> (?! of)"),
    say("turn $1", f"{_KEEP} [(to | on) (the | your)] <{SIDE}> (?= {_A_FORK})"),
    say("bear $1", f"keep [to (the | your)] <{SIDE}> (?= at | after)"),
    say("", f"[,] [while] (keeping | staying | sticking) {_ASIDE}"),
    say("wait near", f"stay ({_TO_A_SIDE} | {SIDE}) of (?= _ [_] [_] {END})"),
    say("go past", f"{_KEEP} ({_TO_A_SIDE} | {SIDE}) of"),
    say("continue", f"{_KEEP} {_ASIDE}", f"hug the {SIDE} [hand] (side | wall)"),
)

SIDES = (*_INTENSIFIERS, *_KEEPING)
