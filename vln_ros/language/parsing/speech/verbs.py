"""Whether a command is one that wheels can carry out.

No chore is listed. A verb drives only if it is one of motion, and has the kind of object that motion has.
"""

from collections.abc import Sequence
from dataclasses import replace

from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.speech import advice
from vln_ros.language.parsing.speech.limits import limit_passed
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.context import OBJECTS
from vln_ros.language.parsing.wording.patterns import either, search
from vln_ros.language.parsing.wording.phrases import AMOUNT, BREAK, ENCLOSURE, NAME, NUMBER, ROOM, SIDE, THING, WAY
from vln_ros.language.parsing.wording.text import Role, Word

_OBJECT = f"(@ | that | another | {either(OBJECTS | lists.ORDINALS.keys() - lists.NEAREST)})"
_WHICH = (
    f"[{either(lists.DETERMINERS | lists.ORDINALS.keys())} | {SIDE} | other | opposite | adjacent | far | next"
    " | same]* [@]*"
)
_GOING = "(go | walk | drive | head | continue | proceed | travel | come | navigate)"
_STAYING = "(stop | wait | stand | stay | halt | park | end | finish | remain)"
_STEERING = f"({_GOING} | reverse | turn | veer | bear | move | run | step | curve | rotate | swing | hang | keep)"
_LABEL = r"[@\d\S* | @\w] (?! @)"
_ON_ONE_HAND = f"((on | to) (your | the) {SIDE} | behind you)"
_FRAMES = (
    "^ (find | locate | reach) (?! for | up | out)",
    "^ (enter | exit | approach | pass | cross | visit | face) (?! me | us)",
    f"^ ({_STEERING} | {_STAYING} | return | arrive | leave | follow | search | start | begin) (?! {_OBJECT})",
    "^ get (to | into | in | inside | out | outside | past | through | near | close | closer | back | next | there"
    " | as)",
    "^ get (on | off)",
    f"^ ({_STEERING} | take | make) [an? | the | your | another] [~] [~]"
    f" ((lefts? | rights?) (?! @) | u-turn | turn | {AMOUNT})",
    f"^ ({_STEERING} | {_STAYING}) (all the way | {AMOUNT} | a (little | bit | tad | touch | moment | while))",
    f"^ ({_GOING} | follow) {_WHICH} ({ENCLOSURE} | {WAY} | {either(lists.PARTS)}) (?! @)",
    f"^ ((take | use) {_WHICH} ({ROOM} | {WAY}) | turn the corner) {_LABEL}",
    f"^ (leave | search) ({_WHICH} ({ENCLOSURE} {_LABEL}) | {THING} (through | via))",
    f"^ (keep | leave) (it | them | {THING}) ...2 {_ON_ONE_HAND}",
    "^ follow (it | this | that) (?! @)",
)
_DATA = "(passwords? | passcode | codes? | pin | numbers? | names? | address | amount | data | details | text | date)"
_HANDLING = (
    r"^ (start | begin) \w+ing",
    f"^ turn [back] (on | off | up | down | over | out) ({BREAK} | (?! {_WHICH} ({ROOM} | {WAY}) (?! @)) {_OBJECT})",
    r"^ turn (on | off) every\w* | ^ cross (out | off)",
    f"^ pass {THING} to (?! {ENCLOSURE} | {WAY}) @ {BREAK}",
    f"^ enter [the | an? | my | your | this | these] [@]* {_DATA} (?! @)",
)
_OF_THE_WAY = lists.split("see hit get look need want meet run make")
_STRAY = f"(#go | #move | #drive | #walk | #turn | #wait | forwards? | backwards?) [{NUMBER} | two | three] <{NAME}>"


def objection(words: Sequence[Word]) -> str:
    """Why a command cannot be carried out, as advice. Empty if it can."""
    limit = limit_passed(words)
    for index, word in enumerate(words):
        if word.role is Role.VERB and not _drives(words, index):
            if limit == advice.ONE_FLOOR:
                return limit
            if word.text in ("follow", "following", "meet"):
                return advice.POINTING
            return advice.ONLY_DRIVES if lexicon.is_english(word.text) else advice.UNKNOWN
    # A word that nothing leads to, as in "go forward 3 furlongs".
    is_stray = (stray := search(_STRAY, words)) and not lexicon.is_noun_for_sure(stray[1][-1].text)
    if search("^ back (the | my | this | that)", words):
        return advice.ONLY_DRIVES
    return limit or (advice.UNKNOWN if is_stray else "")


def _drives(words: Sequence[Word], index: int) -> bool:
    form = words[index].text
    verb = lexicon.verb_of(form) or form
    command = [replace(words[index], text=verb), *words[index + 1 :]]
    if verb in _OF_THE_WAY and (form == "looking" or search("you", words[max(index - 4, 0) : index])):
        return True  # "until you see the sofa"
    if followed := search(f"^ follow <{THING}>", command):  # What stands still can be followed, as a wall can.
        head = followed[1][-1].text
        return lexicon.is_noun_for_sure(head) and head not in ("person", "cart", "wheelchair", "bed")
    return bool(search(_FRAMES, command)) and not search(_HANDLING, command)
