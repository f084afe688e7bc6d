"""The closed classes of English that directions are built from. Any other word is taken to name something.

Checkpoints were trained on the clause boundaries that these lists give, so new words go in `wording`.
"""


def split(text: str) -> frozenset[str]:
    return frozenset(text.split())


def with_gerunds(text: str) -> frozenset[str]:
    """Each verb with the possible spellings of its -ing form."""
    return frozenset(form for v in text.split() for form in (v, f"{v}ing", f"{v[:-1]}ing", f"{v}{v[-1]}ing"))


SENTENCE_ENDS = split(". ! ? ; : । 。")
JOINERS = split(", and then but once when after before until till while so now finally")

LEAVING = with_gerunds("leave exit") | split("out outside")
PASSING = with_gerunds("pass cross follow") | split(
    "past passed through thru via across along between toward towards around down up"
)
STOPPING = with_gerunds("stop wait stand stay halt park end finish remain")
TURNING = with_gerunds("turn veer bear curve rotate swing hang")
REFUSING = with_gerunds("skip ignore avoid forget") | split(
    "not don't dont isn't aren't never except instead rather without away"
)
REVERSING = with_gerunds("reverse") | split("backward backwards")
SETTING_OFF = split("go walk drive move come proceed continue enter find")
"""Verbs that are never the last word of a name."""
ERRANDS = with_gerunds("go walk drive move head return visit find")
VERBS = (
    with_gerunds(
        "go walk move drive head continue proceed keep travel come enter find reach approach take make get run"
    )
    | with_gerunds("step look face see bring meet want need locate navigate return visit climb arrive search show hit")
    | with_gerunds("ascend descend")
    | with_gerunds("leave exit pass cross follow skip ignore avoid forget")
    | STOPPING
    | TURNING
)

PERFECT = split("have you've having")
AUXILIARIES = PERFECT | split("you you're are")
VERB_OF_PARTICIPLE = {form: v for v in VERBS for form in (f"{v}ed", f"{v}d", f"{v}{v[-1]}ed")} | {
    "left": "leave", "gone": "go", "driven": "drive", "found": "find", "taken": "take", "made": "make", "seen": "see",
    "got": "get", "gotten": "get", "been": "visit",
}  # fmt: skip

DETERMINERS = split("the a an this that these those your my our its their some another any each both either")
PATHS = split("into past through thru toward towards to")
NEAR = split("next near nearest beside by closest close adjacent alongside with and on under above below over at")
OPPOSITE = split("opposite across facing faces between")
SIDES = split("left right")
ONWARD = split("forward forwards straight ahead onward onwards")
PARTS = split(
    "front back foot side end edge corner middle center centre top bottom base head rest pair set couple row flight"
)

NEAREST, FARTHEST = split("nearest closest"), split("farthest furthest")
_FIRST_SIX = "first 1st second 2nd third 3rd fourth 4th fifth 5th sixth 6th"
_NEXT_SIX = "seventh 7th eighth 8th ninth 9th tenth 10th eleventh 11th twelfth 12th"
ORDINALS = {word: 1 + index // 2 for index, word in enumerate(f"{_FIRST_SIX} {_NEXT_SIX}".split())}
ORDINALS |= dict.fromkeys(NEAREST, 1) | dict.fromkeys(FARTHEST | {"last"}, -1)
NUMBERS = split(
    "zero one a an two couple three few four five six seven eight nine ten half eleven twelve fifteen "
    "twenty thirty forty fifty sixty seventy eighty ninety"
)
LENGTHS = split(
    "m meter meters metre metres cm centimeters centimetres inch inches ft foot feet yard yards step steps pace paces"
)

FUNCTION_WORDS = (
    SENTENCE_ENDS | JOINERS | LEAVING | PASSING | REFUSING | DETERMINERS | PATHS | NEAR | OPPOSITE | SIDES | ONWARD
    | split("in inside within of from for off onto upon behind beneath underneath beyond about as or if than")
    | split("having i me we us you it them there here where which who what one ones itself yourself way direction")
    | split("is are am be been was were have has had do does will would could should must shall may let's lets")
    | split("you're you'll you've it's that's there's i'd i'm like")
    | split("please kindly thanks thank hey hi hello ok okay yes no robot afterwards u-turn")
    | split("just only very all again also still immediately directly slightly slight sharp hard slowly quickly")
    | split("roughly approximately almost halfway bit little more further farther far other same located")
    | split(_FIRST_SIX) | NEAREST | FARTHEST | split("last degree degrees deg °")
    | NUMBERS - PARTS | REVERSING
    | split("several clockwise anticlockwise counterclockwise downwards upwards")
    | split("seconds sec secs minute minutes moment hour hours")
    | split('( ) " - – — /')  # noqa: RUF001
)  # fmt: skip
