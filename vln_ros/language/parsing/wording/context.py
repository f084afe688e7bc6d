"""A word among its neighbours, as the tagger sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

from vln_ros.core.plans.landmarks import ATTRIBUTES
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.text import Role, Word

ARTICLES = lists.split("the a an my your our his her their its")
OBJECTS = ARTICLES | lists.split("this these those some it them me us him all both everything something anything")
"""The words with which a verb's object begins."""

_CHOOSING = lists.ORDINALS.keys() | lists.split("other far next same")
_ADVERBS = lists.split("just immediately again still only afterwards quick fast slow nearby direct")


@dataclass(frozen=True)
class Context:
    """`done` are the words before it, with their roles. The words after it are empty past the end."""

    text: str
    done: Sequence[Word]
    after: str
    after_next: str

    @property
    def before(self) -> str:
        return self.done[-1].text if self.done else "."

    @property
    def lead(self) -> str:
        """The last word before it that is no adverb."""
        return next((w.text for w in reversed(self.done) if w.role is not Role.OTHER or not is_adverb(w.text)), ".")

    @property
    def follows_name(self) -> bool:
        return bool(self.done) and self.done[-1].role is Role.NAME

    @property
    def opens_name(self) -> bool:
        """After "the", "the second", "the red" or "Ann's"."""
        is_counted = self.before in _CHOOSING and len(self.done) > 1 and self.done[-2].text in ARTICLES
        is_qualified = self.follows_name and (qualifies(self.before) or self.before.endswith("'s"))
        return self.before in ARTICLES or is_counted or is_qualified

    @property
    def has_article(self) -> bool:
        """Of the name that it follows."""
        return next((each.text in ARTICLES for each in reversed(self.done) if each.role is not Role.NAME), False)

    @property
    def takes_object(self) -> bool:
        return self.after in OBJECTS

    @property
    def ends_in_a_noun(self) -> bool:
        """As "light" does in "light switch"."""
        return is_open(self.after) and lexicon.is_noun_for_sure(self.after)

    @property
    def ends_a_clause(self) -> bool:
        return self.after in lists.JOINERS | lists.SENTENCE_ENDS | {"please", ""}

    def leading_to(self, name: Word) -> str:
        """The verb or preposition before an earlier name."""
        earlier = (each for each in reversed(self.done) if each.start <= name.start and each.role is not Role.NAME)
        return next((each.text for each in earlier if each.text not in lists.DETERMINERS | {","}), "")


def is_open(text: str) -> bool:
    """Whether a word is of the open classes, and no verb of motion."""
    return text[:1].isalpha() and text not in lexicon.CLOSED and text not in lists.VERBS - {"exit", "stand"}


def is_adverb(text: str) -> bool:
    return text in _ADVERBS or (text.endswith("ly") and lexicon.parts_of_speech(text) & {"ADV", "NOUN"} == {"ADV"})


def qualifies(text: str) -> bool:
    return text in ATTRIBUTES or lexicon.parts_of_speech(text) == {"ADJ"}
