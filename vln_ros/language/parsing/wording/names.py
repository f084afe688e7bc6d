"""Numbers, verbs and small words that are part of a name: "aisle 7", "the fire exit", "lost and found"."""

import re

from vln_ros.core.plans.landmarks import is_room
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.context import ARTICLES, OBJECTS, Context, is_open, qualifies
from vln_ros.language.parsing.wording.quantities import NUMBERS
from vln_ros.language.parsing.wording.text import Role

_ALSO_NOUNS = lists.split("till can stand exit")
_NEVER_LAST = lists.SETTING_OFF - {"drive"} | lists.TURNING | lists.split("wait take make keep leave pass head stay")
_PREPOSITIONS = lists.PATHS | lists.split("at of in on with near")
_PLACING = lists.NEAR - {"on", "over"} | {"in", "that", "which"}
_MODIFIERS = lists.split("no hard sharp still little in out up down on off away")
_SERVING = lists.split("desk counter aisle section department point station")
"""What is named for what it offers, in any words: "the sign in desk", "the meat and fish counter"."""
_ACTIVITIES = lists.split("waiting meeting parking hanging running")


def is_label(at: Context) -> bool:
    """The end of "aisle 7", "bay four" and "ward A"."""
    if (
        not at.follows_name
        or qualifies(at.before)
        or at.after in ("m", "degrees", "seconds", "times", "o'clock", "more")
    ):
        return False
    if at.text in ("a", "i", "m"):
        return at.ends_a_clause or at.after in ("in", "on", "at", "by", "near")
    return bool(re.fullmatch(r"\d[\d.-]*", at.text)) or (
        at.text in NUMBERS and not (at.text == "one" and at.has_article)
    )


def is_borrowed(at: Context) -> bool:
    """Whether a word of the closed classes is part of a name here."""
    text, after = at.text, at.after
    if text == "of":  # "the chest of drawers", but not "the door of bedroom"
        return at.follows_name and is_open(after) and not is_room(after)
    if text in _MODIFIERS and at.before in ("the", "my", "our"):  # "the no entry sign", "the hard drive"
        return after.isalpha() and after not in lexicon.CLOSED | lists.TURNING
    if text == "and":
        return _joins_a_name(at)
    if text in lists.PARTS:  # "the front door" and "the garden centre", but "in front of"
        is_last = (
            at.follows_name
            and text in ("center", "centre", "rest", "base", "set", "corner")
            and after not in {"of", *OBJECTS}
        )
        is_last |= text == "base" and at.ends_a_clause
        is_last |= text == "head" and at.follows_name and at.has_article and (at.ends_a_clause or after in _PLACING)
        is_first = at.opens_name or at.before in ("to", "at") or (at.follows_name and at.has_article)
        return is_last or (is_first and is_open(after))
    if text in ("north", "south", "east", "west"):
        return is_open(after)
    if text in ("in", "off", "up", "out", "away"):  # "the check in desk"
        is_verb = at.before in lists.VERBS or lexicon.is_verb_like(at.before)
        is_phrasal = at.follows_name and (is_verb or (after in _SERVING and lexicon.verb_of(at.before) == at.before))
        if text in ("in", "out") and at.follows_name and at.ends_a_clause:  # "to goods in"
            return len(at.done) > 1 and at.done[-2].text in ("to", "at") and not lexicon.is_noun_for_sure(at.before)
        return is_phrasal and len(at.done) > 1 and at.done[-2].text in ARTICLES and is_open(after)
    if text not in lists.VERBS and text not in _ALSO_NOUNS:
        return False
    if at.opens_name:  # "the stop sign" and "the walk in closet", but "a turn" and "the next stop"
        is_compound = is_open(after) or (after == "in" and is_open(at.after_next))
        return is_compound or text in _ALSO_NOUNS or not (text in lists.TURNING | {"step", "stop"} or at.before == "a")
    if at.before in ("to", "at") and text in _ALSO_NOUNS and after.isdigit():  # "to exit 4"
        return at.after_next not in ("m", "degrees", "seconds")
    if lexicon.is_gerund(text):  # "to waiting room 2"
        return (at.before in _PREPOSITIONS and is_open(after)) or (text in _ACTIVITIES and is_room(after))
    return at.follows_name and text not in _NEVER_LAST and not at.takes_object and _ends_a_name(at)


def _joins_a_name(at: Context) -> bool:
    """ "The fruit and veg section" is one place, where "the sofa and coffee table" are two."""
    if not (at.follows_name and len(at.done) > 1 and is_open(at.after)) or at.after_next in OBJECTS:
        return False
    is_goal = at.leading_to(at.done[-1]) in ("to", "at", "find", "visit") and at.done[-2].role is not Role.NAME
    if not is_goal or qualifies(at.before) or lexicon.is_noun_for_sure(at.before) or at.done[-1].literal:
        return False
    if at.after_next in _SERVING:
        return True
    return lexicon.verb_of(at.after) != at.after or lexicon.parts_of_speech(at.before) == {"VERB"}


def _ends_a_name(at: Context) -> bool:
    if at.text == "till":
        return at.after != "you"
    if at.text == "can":
        return at.after not in ("you", "be", "not", "we", "i")
    if at.text in ("exit", "stand"):
        is_furniture = at.text == "stand" and not is_room(at.before)
        goes_on = at.ends_in_a_noun and not is_room(at.after)  # "the fire exit sign", but "the doors exit bedroom"
        return at.ends_a_clause or is_furniture or at.after in lists.NEAR | {"that", "which", "you"} or goes_on
    # "Go to the bus stop" names a stop, but "go to the sofa stop" only lacks a comma.
    return at.ends_a_clause and at.has_article and not lexicon.is_noun_for_sure(at.before)
