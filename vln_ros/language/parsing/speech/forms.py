"""The forms by which each kind of utterance is known."""

from vln_ros.core.plans.landmarks import CORRIDORS, DOORS, JUNCTIONS
from vln_ros.language.parsing.wording.patterns import either, say
from vln_ros.language.parsing.wording.phrases import (
    AMOUNT,
    AUXILIARY,
    BE,
    COUNT,
    ENCLOSURE,
    END,
    LOCATING,
    MARK,
    NAME,
    NUMBER,
    SIDE,
    THING,
)

_CARRY = (
    "(take | carry | bring | deliver | transport | move | drive | run | get | return | wheel | haul | ferry | send)"
)
_MODAL = f"[{AUXILIARY} | need | want | going | able | then | now | just | also | to]*"
IDIOMS = (
    # "This" is aboard already, so to carry it somewhere is to drive there.
    say(
        "#go",
        f"^ {_CARRY} (this | these) [two | three | {NUMBER}] [{NAME}]"
        " [over | back | down | up | out | along | straight | across | with you]*"
        " (?= to | into | through | past | towards?)",
        f"^ {_CARRY} (this | these) [{NAME}] (?= (down | along | across) the ... to)",
    ),
    say("", rf"^ you {_MODAL} (?= #) (?! see\w* | notice | find | get | need | want | look\w* | meet | hit | going)"),
    say("", "^ you ((need | have | want) to | must) (?= #get (to | into | out | past | through | back))"),
    say("", f"^ not {THING} , (?= _)"),
    say(
        "#find $2 in $1",
        f"^ (search | look | check) [in | inside | around | through] (?! the (web | internet))"
        f" <{THING}> for <(?! $) ...> (?= {END})",
    ),
    say("#find", "^ search [around] for"),
    say("#face", "^ (#turn (to | towards?) | #look (at | towards?)) (?= [the] @)"),
    say(
        "$1 until then",
        "^ <(wait | stay | stop | remain | stand) ...> (until | till)"
        r" (i | we | some\w+ | further | told | the ...2 (arrives? | comes? | returns? | gets?)) [_]*",
    ),
    say("$1 $2", f"<the | an?> {NUMBER} m <{NAME}>"),
    say("#go to", f"^ #try (?= the [@]* {ENCLOSURE} {END})"),
    say("#go to @home", "#go home"),
)

_HALT = (
    "(stop | halt | cancel | abort | freeze | wait | stay | stand | remain | hold (?! this | these) | quit | enough"
    " | whoa | woah | brake | cease | desist | belay | terminate | nevermind | e-?stop | park)"
)
_TASK = (
    "(task | command | order | instruction | mission | trip | goal | navigation | request | robot | horses | position)"
)
_AT_ONCE = (
    f"[{MARK} | please | now | right | t?here | immediately | still | for | a (moment | bit | while) | _ seconds]* $"
)
STOP = (
    f"^ [@] ({_HALT} [it | that | this | everything | all | on | up | put | by (?! it | that | this)]*)+"
    f" [where you are | what you are _ | [the | your | that | this | my] [_] {_TASK}] {_AT_ONCE}",
    r"^ (stop | quit | cancel | cease) (?! facing | looking | standing) \w+ing",
    r"^ (do not | never) (move | go | drive | continue | proceed) [on | any\w* | further | _ m | a muscle]*"
    f" {_AT_ONCE}",
    f"^ (never mind | (forget | scratch | drop | skip | leave) [about] (it | that) | hang on | give up) {_AT_ONCE}",
    f"^ (do not | cut it out | end [the | your] {_TASK}) {_AT_ONCE}",
    f"^ (that is [far | close] enough | far enough | that will do | (no [,])+ | (look | watch) out) {_AT_ONCE}",
)
CONDITION = (
    r"^ (if | unless | whenever | otherwise | else | provided | providing | assuming | suppos\w+"
    r" | (when | once | after | until) (i | we | some\w+ | s?he | they))"
)

NEGATED = "^ (do not | never | without | not) [ever | even | once]"
AVOIDING = (
    r"^ (avoid\w* | bypass | dodge | mind | beware | (watch | look) out for | be careful (of | with | near | around))",
    r"^ (stay\w* | keep\w* | steer\w*) [well | far] (away | out | off | clear)",
    "^ not (through | via | into | across | over)",
)
BARRED = (
    f"^ <{THING}> (is | are)"
    " (off limits | off-limits | out of bounds | closed | blocked | forbidden | restricted | prohibited | wet | a"
    " no-go)"
)

WANTED = f"^ (i | we) (need | want | would like) ((?= the | my | our) | (?= (an? | some) [@]* <@> {END}))"
CHORE = (
    rf"(on | off | up | down | here | open | shut | \w{{3,}}ed) {END} | (?<! the) (?! @) back",
    r"to # | (\w{3,}ed | brought | taken | put) (to | from | up | here | in)",
)
SOMEWHERE = (
    "(somewhere | someplace | anywhere | something | anything | (an? | the | some) (place | spot | thing) | a way)"
)
_WISH = (
    "(need | want | fancy | require | crave | wish | would (like | love) | could (use | do with) | feel like"
    f" | have [got] ...4 to | must | should | am (dying | gasping | ready for))"
    f" (?! be \\w+ing | to go {END} | have \\w+ed | [to] (admit | say | confess))"
)
NEED = (
    rf"^ [(#go | #find | #head) [to]] {SOMEWHERE} (?! in | near | by | next | else | but | except) \w\S*",
    "^ (#go | #find) [to] (the | a) @room (where (i | we | people | one) (?! am | are | was | were) | for \\w+ing)",
    "^ (#go | #find) [to] (where | what | whatever | wherever)"
    " (?! you | ...2 (am | is | are | was | were | will | stand))",
    f"^ (some\\w+ | s?he | they | {THING}) (needs? | wants? | would like) (to | an? | some | {SOMEWHERE})",
    rf"^ {THING} needs? \w+ing",
    "^ (where | how) (can | could | do | should | might | would) (i | we | one)",
    "^ (can | could | may) (i | we) ... (somewhere | anywhere | around here)",
    f"^ is there {SOMEWHERE} | ^ where (does | do | should) (this | these | {THING}) go",
    "^ where is an? [@] (place | spot) (to | for | where)",
    rf"^ (i | we) [\w+ly | just | also | still] {_WISH} (?! you | ...3 you {END})",
    r"^ need _ | ^ help (me | us) \w+",
    "^ (this | these | my | our) [@]* (needs? | (has | have) to | must | should)",
)
SERVICE = (
    r"^ (i | we) ...2 (some\w+ (?<! something | somewhere) to | ...3 (brought | fetched | delivered)"
    r" | (this | these | it) \w{3,}ed)"
)
"""A wish that someone else do something."""

STATE = (
    "^ (i | we) (am | are | feel | feeling) [feeling | getting]"
    r" [so | very | too | quite | all | rather | a (bit | little) | \w+ly]*"
    rf" (?! leaving | going | coming | waiting | standing | sitting | working) \w+ [and _] [today] {END}",
    "^ (i | we) (have [got] (an? | some) | [have] got ...2 (on | in | all over) my)",
    "^ (i | we) (am | are) (out of | in @ | (done | finished) with)",
    r"^ (i | we | someone | somebody) [have | has | just]*"
    r" (spilled | spilt | cut | burn\w+ | hurt | dropped | finished)",
    f"^ (my | our | this | these) {NAME} (is | are | has | have | [_] {END})",
    "^ it is (too _ | ... in here)",
)
QUESTION = (
    f"^ (what | where (?! you) | who | whose | why | how | which | when {AUXILIARY})",
    rf"^ {AUXILIARY} (i | we | you | it | there | the | this | that | they | my | any\w* | @)",
)
STATEMENT = (
    r"^ (someone | somebody | nobody | everyone | everybody) \w+",
    "^ (i | we | you | it | t?here | they | s?he | because | since | yes | no | (this | that | these | those) (?! @))",
    rf"^ ((?! that | which) _)+ ((?! @) {AUXILIARY} | (?<! that | which) (you | i | we) \w+)",
)
HIDDEN_COMMAND = "^ (?! i | we) ... (?<! you) (#go | #walk | #drive | #move | #head | #turn | #enter | #stop | #leave)"
PRESENTING = "^ (?! ... (you | that | which)) ... (is | are | will be)"
"""As in "on your left is a door"."""

REFINING = f"^ (it | they | that | which) {BE} [right | just | the one | located] {LOCATING}"
NAMING_A_GOAL = (
    f"^ [to] {THING} [, | instead | again | next | first | quick | fast | \\w+ly]* {END}",
    f"^ [to] {THING} [please] [,] [the one] [just | right]"
    f" ({LOCATING} | that | which | where | and | via | through | \\w+ing) \\w+",
)
"""A name with no verb, and at most what tells which is meant. "TV off" and "towels for room 12" ask for more."""

STAYING = "^ [~]* (#stop | #wait | #stand | #park | #stay | #finish | #end | #halt | #remain)"
_A_WAY = either(CORRIDORS | DOORS | JUNCTIONS | {"end", "aisle", "wall"})
NAMED_GOAL = (
    f"({STAYING} [~]* | ^ (#find | #locate | #visit | #enter) | ^ [# [back | over | straight]] (to | into)"
    f" | ^ _ (this | these) ...3 to) [the | an? | my] (?! [~] [@]* {_A_WAY} (?! @)) [~] @"
)
"""A command to go to a thing or a room, and not just along the way."""

LEADING_SOMEWHERE = f"@ | {AMOUNT}"
ENDING = STAYING, NAMED_GOAL, f"{AMOUNT} | end | {COUNT} [@]* ({either(DOORS)} | room) | (to | into) ...2 @ | @=\\w+"
"""A command that ends at a certain place, as a turn and "go past the lift" do not."""

BARE_TURN = (
    f"^ [an?] (little | bit | slight | sharp | hard | quick) [~]* ({SIDE} | forwards? | back) (?! @)",
    f"^ (an? | another) ({SIDE} | u-turn | {NUMBER} (m | degrees))",
)
