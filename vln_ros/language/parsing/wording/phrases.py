"""The phrases that many patterns share."""

from vln_ros.core.plans.landmarks import CORRIDORS, ROOM_WORDS
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.patterns import either

MARK = "(. | , | ! | ? | ; | :)"
BREAK = f"(?= {MARK} | and | then | please | $)"
"""Where a clause may end."""

CLAUSE = f"<^ | {MARK} | and | then>"
"""Where one may begin. It is captured, so that a rule can put it back."""

END = f"[{MARK} | please | now]* $"
NUMBER = r"(-?\d+ | -?\d*\.\d+)"
AMOUNT = f"{NUMBER} (m | degrees)"
A_SIZE = f"{AMOUNT} (long | wide | high | tall | deep)"
SIDE = "(left | right)"
AUXILIARY = either(lexicon.AUXILIARIES)
GERUND = either(each for each in lists.VERBS if each.endswith("ing"))
ORDINAL = either(lists.ORDINALS)
COUNT = either(lists.ORDINALS.keys() - lists.NEAREST)
COUNTS = ("second", "(two | 2)"), ("third", "(three | 3)"), ("fourth", "(four | 4)"), ("fifth", "(five | 5)")
ON_A_SIDE = f"(on | to) (the | your) {SIDE} [side]"
GO = "(go | walk | drive | head | move | continue | proceed | travel | come | get | step | navigate)"
BE = "(is | are | (will | should | must) be)"
WANTED = "(you | i) (want | need | mean | (am | are) (after | looking for | thinking of))"
NAME = "(@)+"
THING = f"[{either(lists.DETERMINERS)}] [{ORDINAL} | left | right | other | far | next | two | three] {NAME}"
LINING_UP = f"#turn [around] (until | till) (it | {THING}) is [~] (behind you | {ON_A_SIDE})"
"""A turn whose angle only the sight of a thing can tell."""

ROOM = rf"(@\w*rooms? | {'|'.join(f'@{each}s?' for each in sorted(ROOM_WORDS))})"
ENCLOSURE = f"({ROOM} | {'|'.join(f'@{each}s?' for each in sorted(lexicon.ENCLOSURES))})"
EVENT = "(meeting | party | lunch | dinner | breakfast | class | lesson | handover | briefing | session | talk | demo)"
WAY = either(f"{each}s?" for each in lexicon.WAYS)
CORRIDOR = either(CORRIDORS)
FORKS = "(forks | splits | branches | divides)"
LOCATING = either(
    (lists.NEAR | lists.OPPOSITE | lists.NEAREST | lists.FARTHEST) - {"and"}
    | lists.split("in inside outside behind beyond underneath beneath against to of")
)

CORRECTION = "=correction"
"""The word that stands for "no, wait", "I mean" and their like. Nobody can type it."""

START = "=start"
"""The word that stands for where the robot began."""

EVERYWHERE = "=everywhere"
"""The word that stands for all the floor, which is to be explored."""
