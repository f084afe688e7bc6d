"""An instruction cut wherever a new command or statement begins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.speech import forms
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.context import is_adverb
from vln_ros.language.parsing.wording.patterns import search
from vln_ros.language.parsing.wording.phrases import AUXILIARY, CORRECTION, COUNT, NUMBER, ON_A_SIDE, THING
from vln_ros.language.parsing.wording.text import Role, Word

SPATIAL = (
    lists.PASSING | lists.LEAVING | lists.PATHS | lists.NEAR | lists.OPPOSITE | lists.SIDES | lists.ONWARD
    | lists.REVERSING | lists.split("in inside from behind beyond back u-turn about instead rather slight sharp hard")
    | lists.split("once when after before until till while as upon halfway all clockwise anticlockwise")
)  # fmt: skip
"""What a command can begin with, other than a verb or an amount."""

_LINKS = lists.SENTENCE_ENDS | lists.split(", and then but so now finally first also please to or nor hello")
_SUBORDINATING = lists.split("until till when once after before where that which as while what how than like if unless")
_LOOKAHEAD = 8
_OPENERS = (
    f"^ (if | unless | otherwise | whenever | because | since | thanks | sorry | hello | then | {CORRECTION})",
    "^ where is (the | an? | my) @",
    "^ (avoiding | ignoring | skipping | (keeping | staying | steering) (away | out | off | clear) | not"
    " (through | via | into | across | over))",
)
_AFTER_A_LINK = (
    f"^ (what | where | who | why | how) {AUXILIARY}",
    "^ (is | are) (the | it | there | you)",
    f"^ ([only] {THING} | the {COUNT} [one] | (the other | this | that) one) [{ON_A_SIDE}] {AUXILIARY}",
    f"^ ({ON_A_SIDE} ) {AUXILIARY} | ^ (someone | somebody) \\w+",
    "^ (anything | anywhere) to",
)


class Act(Enum):
    DRIVE = auto()
    FRAGMENT = auto()  # A name with no verb.
    AVOID = auto()
    STOP = auto()
    NEED = auto()  # Something that the speaker wants to do.
    STATE = auto()  # How the speaker or their things are, which may imply a need.
    REMARK = auto()
    CORRECTION = auto()
    QUESTION = auto()
    UNSUPPORTED = auto()


@dataclass(frozen=True)
class Part:
    """`lead` links it to what came before. `advice` says what could be done instead, if it cannot be done."""

    lead: Sequence[Word]
    words: Sequence[Word]
    act: Act = Act.REMARK
    advice: str = ""

    @property
    def names(self) -> list[Word]:
        return [word for word in self.words if word.role is Role.NAME]

    def refused(self, advice: str) -> "Part":
        return replace(self, act=Act.UNSUPPORTED, advice=advice)


def cut(words: Sequence[Word]) -> list[Part]:
    """Each part has words, and takes the joining words before it as its lead."""
    links = [each.role is Role.OTHER and (each.text in _LINKS or is_adverb(each.text)) for each in words]
    starts, said = [0], list[Word]()
    for index, word in enumerate(words):
        if said and _begins(said, words[index - 1], words[index : index + _LOOKAHEAD]):
            start = index
            while links[start - 1] and words[start - 1].text not in lists.SENTENCE_ENDS:
                start -= 1
            starts.append(start)
            said = []
        said += [word] * (not links[index])
    parts = []
    for start, end in pairwise([*starts, len(words)]):
        if (first := next((index for index in range(start, end) if not links[index]), None)) is not None:
            # "To" links "to stop", but belongs to "to the door". So does "first" to "first door".
            link, word = words[first - 1].text if first > start else "", words[first]
            first -= word.role is not Role.VERB and (
                link == "to" or (link == "first" and word.text not in ("the", "you"))
            )
            parts.append(Part(words[start:first], words[first:end]))
    return parts


def _begins(said: Sequence[Word], before: Word, ahead: Sequence[Word]) -> bool:
    """Whether a part begins with the first word `ahead`. `said` are the words of the last one, less its links."""
    word = ahead[0]
    if word.text in lists.SENTENCE_ENDS:
        return False
    if word.text == "if" and search("(i | we) ... (see | check | know) $", said):  # "I want to see if it fits."
        return False
    if before.text in lists.SENTENCE_ENDS or before.text == CORRECTION or search(_OPENERS, ahead):
        return True
    if search("^ on (your | the) way to", ahead):  # "Keep off the rug on your way to the sofa."
        return bool(search((forms.NEGATED, *forms.AVOIDING), said))
    if word.role is Role.VERB:
        return _commands_anew(said[-_LOOKAHEAD * 2 :], before, ahead, said[0])
    if before.text in _SUBORDINATING:
        return False
    if search("^ (never | without | do not)", ahead):
        return before.text not in ("i", "we", "you")
    if word.text in ("i", "we") and word.role is Role.OTHER:  # Not "can I", nor "somewhere I can sit"
        return before.text not in lexicon.AUXILIARIES and (before.text in _LINKS or not _is_vague(said))
    if search(f"^ (you | it | there | this | that | they | he | she) {AUXILIARY}", ahead):
        goes_on = before.text == "and" and any(each.text in _SUBORDINATING for each in said)  # "until X and you are"
        return not goes_on and (word.text != "that" or before.text in _LINKS)
    if before.text == "," and _tells_what_happened(ahead, said):
        return True
    return before.text in (",", "and", "but", "so") and bool(search(_AFTER_A_LINK, ahead))


def _tells_what_happened(ahead: Sequence[Word], said: Sequence[Word]) -> bool:
    """ "The timer went off" is a reason. After "go to the cart", "the cart parked by the lift" is the goal."""
    found = search("^ (the | my | our) <@> [just] <_> (?! @)", ahead)
    return found is not None and lexicon.is_past(found[2][0].text) and all(w.text != found[1][0].text for w in said)


def _commands_anew(said: Sequence[Word], before: Word, ahead: Sequence[Word], first: Word) -> bool:
    verb, last = ahead[0].text, said[-1].text
    is_subject = last in ("you", "i", "we") and not search("(of | behind | to | from | beside | on) you $", said)
    if is_subject or last in lexicon.AUXILIARIES or search("(not | never | without) [ever | even | once] $", said):
        return False
    if lexicon.is_gerund(verb) and verb in lists.VERBS:  # It says how, and belongs to the command before.
        return False
    if verb in ("need", "want") and before.role is Role.NAME:  # "these dishes need washing"
        return False
    is_command = first.role is Role.VERB or first.text in SPATIAL or bool(search(f"^ {NUMBER}", [first]))
    if before.text == "to":  # Not "it is unsafe to go", nor "find somewhere to sit"
        return is_command and not _is_vague(said) and last not in ("how", "way")
    if not is_command and before is said[-1] and lexicon.verb_of(last) in ("say", "mean", "tell", "ask"):
        return False
    if before.text == "and" and (_is_vague(said) or (not is_command and search("i | we | my", said))):
        return verb in lists.VERBS or bool(search("^ _ (me | us)", ahead))  # "I need to sit and rest" is one wish.
    return True


def _is_vague(said: Sequence[Word]) -> bool:
    return bool(
        search("somewhere | something | anywhere | where | what\\w* | (a | the) (place | spot | thing) | a way", said)
    )
