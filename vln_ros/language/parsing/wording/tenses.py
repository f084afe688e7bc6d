"""Verbs in the past that speak of what is still to be done: "once you have found the lab", "if you waited there"."""

from collections.abc import Sequence
from dataclasses import replace

from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.patterns import either, rewrite, say, search
from vln_ros.language.parsing.wording.text import Word

_PAST = rf"(?! been) ({either(lists.VERB_OF_PARTICIPLE)} | \w+ed | went | drove | came | stood)"
_ONCE = "(once | when | after | until | till | as soon as)"
_STILL_TO_DO = f"({_ONCE} you have | (it | be _ | help) if you) <{_PAST}>"


def in_the_present(words: Sequence[Word]) -> list[Word]:
    done, rest = list[Word](), rewrite(words, [say("after you have", f"having (?= {_PAST})")])
    while found := search(_STILL_TO_DO, rest):
        *cue, past = (word for word in found[0] if word.text != "have")
        verb = lists.VERB_OF_PARTICIPLE.get(past.text) or lexicon.verb_of(past.text) or past.text
        done += [*found.before, *cue, replace(past, text=verb)]
        rest = found.after
    return [*done, *rest]
