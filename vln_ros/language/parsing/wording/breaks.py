"""The punctuation that a speech recogniser leaves out, put back where the grammar shows that a clause has ended."""

from collections.abc import Sequence

from vln_ros.core.plans.landmarks import ATTRIBUTES
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.motion import LINGERING, MANNERS
from vln_ros.language.parsing.wording.patterns import search
from vln_ros.language.parsing.wording.phrases import AUXILIARY, BE, COUNT, FORKS, MARK, ON_A_SIDE, ROOM, SIDE, THING
from vln_ros.language.parsing.wording.tagging import tagged
from vln_ros.language.parsing.wording.text import Role, Word, standing_for

_WINDOW = 16  # Words on either side.
_LAST_WORDS = lists.SIDES | lists.ONWARD | lists.split("m degrees there here out outside inside again around end one")
_REPORTING = "say", "mean", "tell", "ask"
_SUBORDINATE = "when | once | after | before | as | if | instead"
_STATING = f"(^ | and | but | so | hello) (i | we | my | it | there) | (?<! do) {BE}"

_COMMAND = (
    rf"^ (?! \w+ing | need | want | turn | exit ({MARK} | $)) #",
    f"^ turn ({SIDE} | around (?! the) | slightly | to the {SIDE} | _ degrees)",
    "^ ((before | after) that | from (there | it) | on (the | your) way) (# | head)",
    rf"^ #\w+ing {THING} on (the | your) way (?! to)",
    "^ (passing | going (past | through) | (finishing | ending | stopping) [up] (at | by | in)) the",
    f"^ (pull (up | over) | (end | wind) up | {LINGERING}) (at | by | near | beside | next to)",
    f"^ (swing | drop | pop) by the | ^ (once | when) you ...8 @ [{ON_A_SIDE}] #",
    f"^ when ...2 {FORKS} ...2 {SIDE}",
)
_MOTION = (
    f"^ (go | come | drive | walk | head | move | stand | {MANNERS}) [on] [over | back | down | up | along | round]"
    " (to | into | inside | towards? | past | through | down | near | next to) (?! (the | your) (left | right))"
)
"""A command that the tagger may take for the end of a name, as in "I am thirsty roll over to the tap"."""

_SUBJECT = (
    "^ (before | after) that (you | there)",
    f"^ (it | there | someone | somebody) {AUXILIARY} | ^ that is (the (place | spot) | your (goal | target) | where)",
    f"^ (?= the | my | our | your | only) [only] ({THING} | the {COUNT} [one]) [{ON_A_SIDE}] {AUXILIARY}",
)
_RELATIVE = (
    rf"^ ...5 {BE} [\w+ing | \w+ed | kept] (on | in | at | by | under | near | behind | beside | next to) [top of]"
    f" ({MARK} | and | then | please | # | $)"
)
"""As in "the table the laptop is on"."""

_A_WAY = (
    f"^ {COUNT} ({SIDE} | [one | [@]* (door | doorway | room | turning)] {ON_A_SIDE})",
    f"^ {SIDE} (again | {SIDE} again | {COUNT}) | ^ left there",
)
_TURNS = f"(#turn {SIDE} | #take the door {ON_A_SIDE}) (?! at)"
_COMMANDS = (
    (f"# | {_STATING} | {SIDE}", _COMMAND),
    (f"{_STATING} | ({SIDE} | {ROOM}) $", _MOTION),
    (f"# [a] {SIDE} $", f"^ at the end [of {THING}] {_TURNS}"),
    (f"(through | down | along | leave | exit | out of) the [@]* {ROOM} $", f"^ at [the end of] {THING} {_TURNS}"),
)
"""What must have been said, and how a command can then begin."""


def with_breaks(words: Sequence[Word]) -> list[Word]:
    """The same words, with a full stop or a comma wherever one clause runs into the next."""
    roles, result, start = tagged(words), list[Word](), 0
    for index, word in enumerate(words):
        said, ahead = roles[max(start, index - _WINDOW) : index], roles[index : index + _WINDOW]
        if said and word.text[0].isalpha() and (mark := _mark(said, ahead)):
            result.append(standing_for([words[index - 1]], mark))
            start = index
        result.append(word)
        start = index + 1 if word.text in lists.SENTENCE_ENDS | {","} else start
    return result


def _mark(said: Sequence[Word], ahead: Sequence[Word]) -> str:
    """What belongs between a clause so far and the words ahead. Empty if they go on with it."""
    last = said[-1]
    if not (
        last.role is Role.NAME or last.text in _LAST_WORDS or lexicon.parts_of_speech(last.text) >= {"ADJ", "VERB"}
    ):
        return ""
    if lexicon.verb_of(last.text) in _REPORTING or search(_RELATIVE, ahead):
        return ""
    ends_a_phrase = last.text in _LAST_WORDS or _ends_a_name(said)
    if _commands(said, ahead) or (ends_a_phrase and search(_SUBJECT, ahead)):
        is_whole = search(f"(# | {BE}) ((?! and | then) _)* $", said) and not search(_SUBORDINATE, said)
        return "." if is_whole and not lexicon.is_gerund(ahead[0].text) else ","
    is_listed = (last.text == "one" or _ends_a_name(said)) and search("^ (the | my | our) (?! [_] way | rest)", ahead)
    return "," if is_listed or (ends_a_phrase and search(_A_WAY, ahead)) else ""


def _commands(said: Sequence[Word], ahead: Sequence[Word]) -> bool:
    """Whether a command begins, and not the verb of what was said: "these boxes go here", "where the cups go"."""
    follows = any(search(opening, ahead) and search(before, said) for before, opening in _COMMANDS)
    return follows and not search("where | what | how", said)


def _ends_a_name(said: Sequence[Word]) -> bool:
    """Whether the last word is surely a noun, as "round" is not in "the sofa round the corner"."""
    text = said[-1].text
    if said[-1].role is not Role.NAME or text in ATTRIBUTES:
        return False
    if lexicon.is_noun_for_sure(text) or said[-1].literal or text[0].isdigit():
        return True
    is_a_noun = "NOUN" in lexicon.parts_of_speech(text) and not text.endswith(("ing", "ed"))
    return is_a_noun and bool(search("(the | my | our | an?) (@)+ $", said))
