"""What no plan can hold, whatever the verb: conditions, times, other floors, pointing."""

from collections.abc import Sequence
from itertools import pairwise

from vln_ros.core.plans.json_form import MAX_DISTANCE_M, MAX_TURN_DEGREES
from vln_ros.language.parsing.speech import advice
from vln_ros.language.parsing.wording.patterns import either, search
from vln_ros.language.parsing.wording.phrases import (
    AMOUNT,
    BREAK,
    ENCLOSURE,
    LINING_UP,
    NUMBER,
    ORDINAL,
    SIDE,
    THING,
    WAY,
)
from vln_ros.language.parsing.wording.quantities import NUMBERS
from vln_ros.language.parsing.wording.text import Word

_STAIRS = "(@stairs? | @staircases? | @stairways? | @stairwell | @steps | @escalator | @ladder)"
_STOREY = "(@floor | @level | @storey)"
_LIMITS = {
    advice.ONE_FLOOR: (
        "upstairs | downstairs | (up | down) (a | one | two | three | \\d) (@floors? | @levels? | @storeys?)",
        r"(up | down | via | climb\w* | ascend\w* | descend\w* | take | use | using)"
        f" [the | an?] [_ of [the]] [two | three | few] [@]* {_STAIRS}",
        "(take | use | ride) the (@lift | @elevator)",
        rf"to [the] ({ORDINAL} | \d\w+ | top | ground | next | upper | lower) {_STOREY} (?! @) | to {_STOREY} \d+",
    ),
    advice.CONDITION: (
        f"if | unless | whenever | otherwise | whether | in case | either (?! side | end) | {SIDE} or {SIDE}",
        f"^ (_ to | #find) {THING} [,] or ([to] (the | an?) @ | {ENCLOSURE})",
        "as long as | depending | provided | providing | assuming | in the event | on condition | once @",
        r"(when | as soon as) (the | it | i | we | \w+one | @) (?! ... (your? | reached | passed))",
        f"^ (after | before | during) (?! {ENCLOSURE} | {WAY} | @ @) @ {BREAK}",  # "after lunch"
    ),
    advice.POINTING: (
        f"(come | go | get | move | drive | head) [over | back | right | up] here | #come [over | closer] {BREAK}",
        "(#go | #run | #drive) after",
        f"(over | in | to) here {BREAK} | over there | ^ [~]* (this | that) (way | direction) (?! ... @)",
        "(to | into | at | in | by) (mine | ours | yours | hers | theirs) (?! @)",
        f"(?<! for) (me | us | him | myself) | where i _ | wherever | anywhere | (to | on) my {SIDE}",
    ),
    advice.COMPASS: (r"(?! @) (north\w* | south\w* | east | west)",),
    advice.ONE_TRIP: (
        r"@\d+ (, | and | then | or | to)+ \d+ (?! m | degrees | seconds)",  # "beds 1, 2 and 3"
        "twice | _ times | back and forth | forever | everywhere | in (circles | a (circle | square | loop))",
        "repeatedly | daily | hourly | nightly | weekly | periodically | continuously | constantly | randomly",
        "(to | into | #visit | #enter | #find) (every | each | all) (?! the way | other)",
        "until (i | we | further | told | someone) | every _",
    ),
    advice.CLOCK: (
        "(this | each | in the) (morning | afternoon | evening) (?! @)",
        "^ (?! wait | stay | stop | remain | stand) ... _ seconds | (in | after | every) _ seconds",
        r"(on | next | every) \w+days? | later | tomorrow | tonight | \d+am | \d+pm | \d+ (am | pm | o'clock) | \d+ :"
        r" \d+",
        rf"(at | by | until | before | after) (noon | midnight) | (at | by) \d+ {BREAK}",
    ),
    advice.UNKNOWN: ("(?<! with | has) (?! @) (no | never)", "^ [~]* diagonally (?! ... @)"),
    advice.FACING: (LINING_UP,),
    advice.NOWHERE: ("to the @previous",),
    advice.WHICH: ("@ (that | which) (is | are) not @", "any (@)+ (except | other than | apart from)"),
    advice.SPEED: (f"{NUMBER} (m/s | km/h | mph | kph | %) | m per _",),
    advice.SIGN: (rf"-\S+ m | -\S+ degrees ...2 ({SIDE} | \w*clockwise) | ({SIDE} | \w*clockwise) [by] -\S+ degrees",),
    advice.UNIT: (
        f"(forwards? | ahead | backwards? | straight) one {BREAK} | m {either(NUMBERS)} {BREAK}",
        rf"(# | forwards? | ahead | back | backwards? | {SIDE} | straight | by | for | m)"
        r" (?! @) (-?\.?\d\S* | two | three | four | five | ten) (?! m | degrees | seconds | of | more | @)",
    ),
}
_MOST = {"m": MAX_DISTANCE_M, "degrees": MAX_TURN_DEGREES}


def limit_passed(words: Sequence[Word]) -> str:
    """The advice for the first limit that the words pass. Empty if they pass none."""
    for number, unit in pairwise(words):
        if unit.text in _MOST and search(AMOUNT, [number, unit]) and abs(float(number.text)) > _MOST[unit.text]:
            return f"the limit is {_MOST[unit.text]:g} {unit.text}"
    return next((advised for advised, patterns in _LIMITS.items() if search(patterns, words)), "")
