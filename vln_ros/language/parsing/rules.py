"""The default reader: every word that steers is understood, harmless, or quoted as unsupported."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from vln_ros.core.plans.json_form import MAX_NAME_CHARS, MAX_STEPS
from vln_ros.core.plans.landmarks import ANY_ROOM, landmark
from vln_ros.core.types import Intent, Landmark, Plan, Subgoal, Unsupported
from vln_ros.language.parsing import words as lists
from vln_ros.language.parsing.accounting import unaccounted
from vln_ros.language.parsing.clauses import tokenise
from vln_ros.language.parsing.faults import fits_a_plan, part_faults, route_faults
from vln_ros.language.parsing.route import read_route
from vln_ros.language.parsing.spans import in_tokens
from vln_ros.language.parsing.speech import advice
from vln_ros.language.parsing.speech.acts import classified
from vln_ros.language.parsing.speech.discourse import resolved
from vln_ros.language.parsing.speech.naming import name_to_remember
from vln_ros.language.parsing.speech.parts import Act, Part, cut
from vln_ros.language.parsing.speech.pronouns import with_nouns
from vln_ros.language.parsing.speech.statements import with_statements_as_commands
from vln_ros.language.parsing.speech.wishes import Infer, with_needs_met
from vln_ros.language.parsing.wording import manners, motion
from vln_ros.language.parsing.wording.bearings import BEARINGS
from vln_ros.language.parsing.wording.breaks import with_breaks
from vln_ros.language.parsing.wording.choosing import DESCRIBING, FREE_CHOICES
from vln_ros.language.parsing.wording.goals import GOALS
from vln_ros.language.parsing.wording.patterns import rewrite, search
from vln_ros.language.parsing.wording.phrases import EVERYWHERE, START, THING
from vln_ros.language.parsing.wording.places import with_places
from vln_ros.language.parsing.wording.placing import with_plain_places
from vln_ros.language.parsing.wording.quantities import with_quantities
from vln_ros.language.parsing.wording.sides import SIDES
from vln_ros.language.parsing.wording.spelling import respelled
from vln_ros.language.parsing.wording.tagging import tagged
from vln_ros.language.parsing.wording.tenses import in_the_present
from vln_ros.language.parsing.wording.text import lex, names_in, phrase_of, quote, standing_for
from vln_ros.language.parsing.wording.ways import WAYS

_MOTIONS = *motion.EXPLORING, *motion.GOING, *SIDES, *motion.TURNING, *motion.RETURNING
_MANNERS = *manners.CORRECTIONS, *manners.FILLERS, *GOALS, *manners.POLITENESS, *FREE_CHOICES
_NO_PLACES = *ANY_ROOM, EVERYWHERE, START
_LIST = f"{THING} [(, | and | or | nor)+ [~] [~] {THING}]*"


def read_plan(instruction: str, places: Collection[str] = (), infer: Infer = lambda need, is_wish: None) -> Plan:
    """`places` are the remembered names. With no way to `infer`, a need is unsupported."""
    tokens, words = tokenise(instruction), lex(instruction)
    name = name_to_remember(respelled(words), instruction)
    if isinstance(name, str):
        return Plan(tokens, (), intent=Intent.REMEMBER, name=name)
    if name:
        return Plan(tokens, (Subgoal((0, len(tokens))),), unsupported=(name,))

    words = with_quantities(in_the_present(respelled(with_places(words, instruction, places))))
    words = rewrite(words, _MANNERS)
    words = tagged(rewrite(with_breaks(with_plain_places(words, instruction)), _MOTIONS))
    words = rewrite(with_nouns(words), (*BEARINGS, *DESCRIBING))
    words = rewrite(with_statements_as_commands(words), WAYS)
    parts, needs = with_needs_met(resolved([classified(part) for part in cut(words)]), instruction, infer)
    words, subgoals = read_route([each for part in parts for each in _to_follow(part)])
    avoid, intent = (
        _avoided(parts, bool(subgoals)),
        _intent(parts, bool(subgoals), bool(search("0 (m | degrees)", words))),
    )
    faults = [(part.words, part.advice) for part in parts if part.advice]
    if intent is Intent.DRIVE and not faults:
        faults = [*route_faults(words, subgoals, avoid), *part_faults(parts)]
        faults = faults or list(unaccounted(parts, words, subgoals))
    unsupported = tuple(dict.fromkeys(Unsupported(quote(said, instruction), text) for said, text in faults))[:MAX_STEPS]
    if intent is not Intent.DRIVE:
        return Plan(tokens, (), avoid, unsupported, intent)

    subgoals = [replace(each, need=needs.get(each.landmark.phrase, "")) if each.landmark else each for each in subgoals]
    subgoals = in_tokens(list(filter(fits_a_plan, subgoals))[: min(MAX_STEPS, len(tokens))], words, instruction, tokens)
    return Plan(tokens, tuple(subgoals or [Subgoal((0, len(tokens)))]), avoid, unsupported)


def _intent(parts: Sequence[Part], has_subgoals: bool, says_zero: bool) -> Intent:
    acts = [part.act for part in parts]
    if Act.DRIVE in acts and has_subgoals:
        return Intent.DRIVE
    # Whatever "stop the music" means, it is no time to drive on.
    first = next((part for part in parts if part.act not in (Act.REMARK, Act.STATE)), None)
    if first and (first.act is Act.STOP or (first.advice and search("^ (#stop | #cancel | #abort)", first.words))):
        return Intent.STOP
    if Act.UNSUPPORTED in acts or (Act.DRIVE in acts and not says_zero):
        return Intent.DRIVE
    return Intent.STOP if Act.STOP in acts else Intent.NOTHING


def _to_follow(part: Part) -> Iterator[Part]:
    """A command as it is. For a benchmark's agent, a refused chore becomes a drive to the thing that it is about."""
    if part.act is Act.DRIVE or (
        part.act is Act.STOP and not search(r"@ | go\w* | mov\w+ | driv\w+ | _ m", part.words)
    ):
        yield part
    elif part.act is Act.UNSUPPORTED and not search("about | what | how | where i", part.words):
        if part.words[0].text in lists.VERBS | lists.PASSING and part.advice != advice.ONLY_DRIVES:
            yield part
        elif found := search("^ (# | if) ... <the @ [_]*>", part.words):
            yield replace(part, words=[standing_for(part.words[:1], "#find"), *found[1]])


def _avoided(parts: Sequence[Part], has_subgoals: bool) -> tuple[Landmark, ...]:
    """ "Not the first door" only tells one door from another, and so bars none."""
    phrases: list[str] = []
    for part in (each for each in parts if each.act is Act.AVOID):
        listed = search(_LIST, part.words)
        if listed and not (has_subgoals and search("first | second | third | last | left | right | other", part.words)):
            phrases += map(phrase_of, names_in(listed[0]))
    named = (phrase[:MAX_NAME_CHARS] for phrase in dict.fromkeys(phrases) if phrase not in _NO_PLACES)
    return tuple(map(landmark, named))[:MAX_STEPS]
