"""What the parts of an instruction mean for each other: corrections, pronouns, and names that have no verb."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.speech import advice, forms
from vln_ros.language.parsing.speech.acts import classified
from vln_ros.language.parsing.speech.parts import Act, Part
from vln_ros.language.parsing.speech.pronouns import places_a_thing, with_antecedent, with_things_named_before
from vln_ros.language.parsing.wording import lexicon
from vln_ros.language.parsing.wording.patterns import either, rewrite, say, search
from vln_ros.language.parsing.wording.phrases import AMOUNT, END, NAME, SIDE, THING
from vln_ros.language.parsing.wording.quantities import NUMBERS
from vln_ros.language.parsing.wording.text import Role, Word, standing_for

_SLOTS = (rf"({SIDE} | \w*clockwise | forwards? | backwards?) (?! @)", AMOUNT)
_LABEL = re.compile(r"\w?[\d.-]+\w?|\w{1,3}|.+'s")
_OPINIONS = lists.split("nice lovely good great cool beautiful bad wrong")
_DOING = (Act.DRIVE, Act.FRAGMENT, Act.NEED, Act.UNSUPPORTED)


def resolved(parts: Sequence[Part]) -> list[Part]:
    """The parts as they were meant. None is a correction or a fragment any more."""
    result: list[Part] = []
    corrects = False
    for index, part in enumerate(parts):
        if part.act is Act.CORRECTION:
            corrects = True
            continue
        if result and search("or | nor", part.lead):
            part = _alternative(part, result[-1])
        earlier = next((n for n in reversed(range(len(result))) if result[n].act in _DOING), None)
        if earlier is not None and (corrects or _replaces(part, result[-1])):
            if part.act is Act.STOP or search(f"^ do not do (it | that) {END}", part.words):
                part, result = replace(part, act=Act.STOP), []
            elif part.act in _DOING or search(f"^ {either(NUMBERS)} {END}", part.words):
                part = _corrected(result[earlier], part)
                del result[earlier:]
            elif search(f"^ {THING}", part.words):  # "Actually the lounge is better."
                part = part.refused(advice.AGAIN)
        corrects = corrects and bool(search(forms.NEGATED, part.words))  # "No, don't do that, go to the bed."
        if _sets_the_scene(part, parts[index + 1 :]):
            part = replace(part, act=Act.REMARK)
        if part.act is Act.FRAGMENT:
            part = _fragment(part, result, parts[index + 1 :])
        if _waits_at_a_thing(part, result):
            part = replace(part, act=Act.DRIVE)
        if not result and search(f"^ #go [back] there {END}", part.words):
            part = part.refused(advice.POINTING)
        result.append(
            with_antecedent(with_things_named_before(part, result), result) if part.act is Act.DRIVE else part
        )
    return result


def _sets_the_scene(part: Part, after: Sequence[Part]) -> bool:
    """ "In the kitchen" is no command before "there is a fridge", nor "in that case" before "go to the lab"."""
    is_a_place = search("^ (in | on | at | by | near | next | behind | beside) (?! ... (# | . | !))", part.words)
    if not (is_a_place and after):
        return False
    if search(f"^ _ to {THING}", after[0].words):
        return not any(lexicon.is_noun_for_sure(each.text) or each.literal for each in part.names)
    return after[0].act is Act.REMARK and bool(search("^ (there | it | i)", after[0].words))


def _waits_at_a_thing(part: Part, before: Sequence[Part]) -> bool:
    """ "There is a bench in the lobby. Wait there" is a drive. "Stop there" must always stop the robot."""
    is_first_command = bool(before) and all(each.act is Act.REMARK for each in before)
    waits = part.act is Act.STOP and search("^ (#wait | #park | #stand) [right] there", part.words)
    return bool(is_first_command and waits) and places_a_thing(before[-1].words)


def _alternative(part: Part, last: Part) -> Part:
    """ "Don't enter the lab or go near it" forbids both. Between two commands, the robot cannot choose."""
    if search(forms.NEGATED, last.words):
        return classified(
            replace(part, words=[standing_for(part.lead, "never"), *part.words], advice="", act=Act.REMARK)
        )
    return part.refused(advice.CONDITION) if last.act is Act.DRIVE else part


def _replaces(part: Part, last: Part) -> bool:
    """ "Instead" replaces the last command, unless that has just been ruled out. So does "cancel"."""
    if part.act is Act.STOP:
        return bool(search("cancel | abort | mind | nevermind | forget | scratch | belay", part.words))
    return last.act in _DOING and bool(search("instead (?! of)", [*part.lead, *part.words]))


def _corrected(old: Part, new: Part) -> Part:
    """A command replaces the last one whole. A name, a side or an amount replaces only its like."""
    if new.words[0].role is Role.VERB or new.act in (Act.NEED, Act.UNSUPPORTED):
        return replace(new, lead=old.lead)
    words, said = list(old.words), _with_noun(new.words, old)
    if search("@", said):
        named = search(THING, words)
        if not named or not search(f"^ {THING}", said):  # "no, past the sofa"
            return replace(new, lead=old.lead, words=[standing_for(said, "#go"), *said], act=Act.DRIVE)
        return replace(old, words=[*named.before, *said])
    if search(rf"^ \d+ {END}", said) and (label := search(r"@\d\S*", words)):  # "aisle 3, no, 4"
        return replace(old, words=[*label.before, replace(said[0], role=Role.NAME), *label.after])
    for slot in _SLOTS:
        if theirs := search(slot, said):
            ours = search(slot, words)
            words = [*ours.before, *theirs[0], *ours.after] if ours else [*words, *theirs[0]]
    return replace(old, words=words) if words != old.words else new.refused(advice.AGAIN)


def _with_noun(words: Sequence[Word], old: Part) -> list[Word]:
    """ "The blue one", after "the red chair", is the blue chair."""
    name = search(NAME, old.words)
    return rewrite(words, [say(f"@{name[0][-1].text}", "ones?")]) if name else list(words)


def _fragment(part: Part, before: Sequence[Part], after: Sequence[Part]) -> Part:
    """A bare name is a place to go only if it is surely one: "the sofa" and "aisle 7", but not "Bob" or "nice day"."""
    if search(forms.REFINING, part.words):  # "It is next to the window."
        return replace(part, act=Act.DRIVE if before and before[-1].act is Act.DRIVE else Act.REMARK)
    if part.words[-1].text == "?" and not search("please", [*part.lead, *part.words]):
        return replace(part, act=Act.QUESTION, advice=advice.QUESTION)
    names = [word.text for word in part.names]
    if names[:1] and names[0] in _OPINIONS:
        return replace(part, act=Act.REMARK)
    if _names_a_goal(part, is_en_route=any(each.act is Act.DRIVE for each in before)):
        return replace(part, act=Act.DRIVE)
    has_company = any(each.act in (Act.DRIVE, Act.STOP, Act.NEED) for each in (*before, *after))
    is_addressed = len(names) == 1 and has_company
    is_praise = 0 < len(names) <= 2 and "ADJ" in lexicon.parts_of_speech(names[0])
    is_harmless = (is_addressed or is_praise) and not search("and | then", part.lead)
    return replace(part, act=Act.REMARK) if is_harmless else part.refused(advice.UNKNOWN)


def _names_a_goal(part: Part, is_en_route: bool) -> bool:
    """Directions that are under way may be as loose as they like."""
    if not (is_en_route or search(forms.NAMING_A_GOAL, part.words)):
        return False
    if part.words[0].text in ("the", "my", *lists.ORDINALS):
        return True
    name = [word.text for word in found[0]] if (found := search(NAME, part.words)) else [""]
    if not all(lexicon.is_english(each.text) or _LABEL.fullmatch(each.text) for each in part.names):
        return False
    is_labelled = len(name) > 1 and (name[-1] in NUMBERS or bool(re.fullmatch(r"\w|.*\d.*", name[-1])))
    return is_labelled or lexicon.is_noun_for_sure(name[-1]) or name[-1] in lists.PARTS
