"""Which words name something, and which tell someone to do something.

Taggers that were trained on prose take an imperative for a noun ("switch off the light"). So the lexicon only says what
a word can be, and its place among the closed classes says what it is.
"""

from collections.abc import Sequence
from dataclasses import replace

from vln_ros.core.plans.landmarks import ATTRIBUTES, is_room
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.context import ARTICLES, OBJECTS, Context, is_adverb, is_open, qualifies
from vln_ros.language.parsing.wording.names import is_borrowed, is_label
from vln_ros.language.parsing.wording.quantities import NUMBERS
from vln_ros.language.parsing.wording.text import Role, Word

_COMMANDING = lists.SENTENCE_ENDS | lists.split("please then hello you not never go come will should must let also")
_JOINING = lists.split(", and but or so now first finally")
_BEFORE_A_GERUND = lists.split(", and by after before while without please then avoid stop keep quit when upon")
_PARTICLES = lists.split("off up down out away")
_GOALS = lists.split("to into enter find visit reach in")
_BEFORE_AN_OBJECT = _GOALS | lists.PASSING | lists.NEAR - {"and"}
_OF_A_TURN = lists.SIDES | lists.split("sharp slight hard degrees")
_POSTURES = lists.split("sit lie rest lean")
_ALSO_VERBS = lists.split("close set center centre")


def tagged(words: Sequence[Word]) -> list[Word]:
    """The words with their roles. One that has a role already keeps it."""
    done: list[Word] = []
    texts = [*(word.text for word in words), "", ""]
    for index, word in enumerate(words):
        at = Context(word.text, done, *texts[index + 1 : index + 3])
        done.append(replace(word, role=_role(at)) if word.role is Role.OTHER else word)
    return done


def _role(at: Context) -> Role:
    text = at.text
    if is_label(at) or is_borrowed(at):
        return Role.NAME
    if text in _ALSO_VERBS and (at.takes_object or (text == "close" and is_open(at.after))):
        return Role.VERB
    if text in lists.VERBS or text == "reverse":
        return Role.OTHER if _is_noun_of_motion(at) or _describes(at) else Role.VERB
    if not (text[0].isalnum() and any(map(str.isalpha, text))) or text in lexicon.CLOSED or text in lists.PARTS:
        return Role.OTHER
    if (text == "m" and at.before[-1].isdigit()) or text in NUMBERS:
        return Role.OTHER
    if at.opens_name or (at.follows_name and at.before == "and"):
        return Role.NAME
    if _is_command(at):
        return Role.VERB
    says_how = at.before in lists.VERBS and "ADV" in lexicon.parts_of_speech(text) and not is_open(at.after)
    is_manner = (is_adverb(text) or says_how) and not (at.ends_in_a_noun or lexicon.is_noun_for_sure(text))
    return Role.OTHER if is_manner or _describes(at) else Role.NAME


def _is_noun_of_motion(at: Context) -> bool:
    """As in "a sharp left turn" and "the far end"."""
    if at.text in ("end", "head"):
        return at.after == "of" or not (at.lead in _COMMANDING | _JOINING or at.follows_name)
    if at.text == "turn" and not (at.before in lists.SIDES and at.after in lists.SIDES):
        earlier = (each.text for each in reversed(at.done) if each.text not in _OF_A_TURN)
        return next((each for each in earlier if not each[0].isdigit()), "") in ARTICLES | {"another"}
    return at.before in ARTICLES


def _is_command(at: Context) -> bool:
    """Whether a word of the open classes is a verb that someone is told to do."""
    text, verb, is_noun = at.text, lexicon.verb_of(at.text), lexicon.is_noun_for_sure(at.text)
    is_announced = at.lead in _COMMANDING | _JOINING
    if at.after in lexicon.AUXILIARIES - {"can", "could", "would", "will", "do"}:  # "Bob is out"
        return False
    if lexicon.is_gerund(text):
        has_object = at.takes_object or (at.after in _PARTICLES and "NOUN" not in lexicon.parts_of_speech(text))
        is_meanwhile = at.lead in ("while", "after", "before") and not at.ends_in_a_noun
        if at.before in ("start", "begin"):
            return True
        return at.lead in _BEFORE_A_GERUND and (has_object or is_meanwhile) and not is_noun
    if verb != text:  # One that the lexicon lacks is a verb if it is used as one.
        return is_announced and at.takes_object and not (is_noun or lexicon.parts_of_speech(text))
    if at.follows_name:
        return not is_noun and _runs_on(at)
    if at.takes_object:
        return is_announced or (at.lead == "to" and not is_noun)
    if (is_noun and at.after not in _PARTICLES) or text in ATTRIBUTES:
        return False
    if at.lead in _COMMANDING:
        is_alone = not at.after.isalpha() or at.after in lists.VERBS or at.after == "please"  # "Bob, go"
        return lexicon.is_verb_like(text) if is_alone else not (is_noun or is_adverb(text))
    return (is_announced or at.lead == "to") and _is_joined_verb(at)


def _runs_on(at: Context) -> bool:
    """Whether a command follows a name with nothing between: "go to the kitchen fetch water"."""
    ends_a_name, is_verb_like = lexicon.is_noun_for_sure(at.before), lexicon.is_verb_like(at.text)
    if at.takes_object:
        return ends_a_name or is_verb_like or at.after in ("me", "it")
    is_phrasal = (at.after in _PARTICLES or (at.after == "on" and is_room(at.before))) and at.after_next in OBJECTS
    return ends_a_name and is_verb_like and (is_phrasal or lexicon.parts_of_speech(at.text) == {"VERB"})


def _is_joined_verb(at: Context) -> bool:
    """ "Go to the kitchen and clean floors" is an errand, where "pass the sofa and coffee table" is a list."""
    is_verb_like = lexicon.is_verb_like(at.text)
    earlier = [each for each in at.done[-12:] if each.text not in _JOINING | {"to"} or each.role is Role.NAME]
    if not earlier or earlier[-1].role is not Role.NAME:  # "turn left and wave", "go to sleep"
        return is_verb_like and not (at.lead == "to" and (at.ends_in_a_noun or at.after[:1].isdigit()))
    if qualifies(earlier[-1].text):  # "the black and chrome lamp"
        return False
    if (leading := at.leading_to(earlier[-1])) in _GOALS:
        return is_verb_like or (is_room(earlier[-1].text) and not at.ends_in_a_noun)
    is_list = leading in lists.PASSING | {"with", "of", "and"} or at.ends_in_a_noun
    is_phrasal = at.after in _PARTICLES | {"in", "over"} and at.after_next in lists.NEAR
    return is_verb_like and (not is_list or is_phrasal or lexicon.parts_of_speech(at.text) == {"VERB"})


def _describes(at: Context) -> bool:
    """Whether it is a verb that only says something of a thing: "the hall leading to it", "the TV that faces it"."""
    text, verb, kinds = at.text, lexicon.verb_of(at.text), lexicon.parts_of_speech(at.text)
    if verb and at.before in ("that", "which") and len(at.done) > 1 and at.done[-2].role is Role.NAME:
        return True
    if (
        not verb
        or lexicon.is_noun_for_sure(text)
        or (at.before == "to" and (at.after == "and" or lexicon.is_gerund(text)))
    ):
        return False
    if at.before in ("that", "which"):
        return verb != text
    if at.before in ("is", "are") and lexicon.is_gerund(text):
        return not is_open(at.after)
    if verb == text or text in lists.VERBS:
        return at.before in ("i", "we", "they") and (text not in lists.VERBS or at.done[-2:][0].text == "where")
    if at.follows_name and text.endswith(("ing", "ed")):
        if not at.after.isalpha() or at.after in lists.JOINERS:
            return kinds == {"VERB"}
        is_placed = verb in _POSTURES and at.after in lists.NEAR
        return at.takes_object or is_placed or (at.after in lexicon.CLOSED and "NOUN" not in kinds)
    if at.follows_name and at.ends_a_clause and at.leading_to(at.done[-1]) in _BEFORE_AN_OBJECT:  # "to the paint tins"
        return False
    acts_on = at.follows_name and at.takes_object and lexicon.is_verb_like(verb)
    return not is_open(at.after) and ("NOUN" not in kinds or acts_on)
