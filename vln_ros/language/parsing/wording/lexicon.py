"""What is known of a word: its parts of speech from LemmInflect, and how common it is from pyspellchecker."""

from functools import cache, lru_cache

from lemminflect import getAllInflections, getAllLemmas
from spellchecker import SpellChecker

from vln_ros.core.plans.landmarks import JUNCTIONS, is_room
from vln_ros.language.needs.amenities import AMENITIES
from vln_ros.language.parsing import words

_VERB_LIKE = 0.1  # Its -ed and -ing forms, for each use of the bare word: 0.6 for "switch", and 0.02 for "chair".

FURNISHINGS = words.split(
    "armchair arrow bag ball banister baseboard basket bathtub beam bed bench blinds bookcase books box cabinet "
    "cabinets can carpet ceiling chair clock clothes computer couch counter curtain cushion desk dishes dishwasher "
    "door doorway drawers fireplace floor fridge handrail hood island ladder lamp light line machine microwave "
    "mirror nightstand oven person piano picture pillar plant rack radiator rail railing refrigerator room rug "
    "runner sculpture shadow shelf shower sign sink sky sofa speaker stairs stand stool stove table television "
    "texture toilet towel toy treadmill tv vase wall wardrobe window"
) | ({name.split()[-1] for name in AMENITIES} - {"switch"})  # That is more often a command.
"""The last words of common things' names. They only settle whether a word is a noun; any thing can be asked for."""

ENCLOSURES = words.split(
    "premises house home building apartment flat closet wardrobe yard deck space cubicle booth dock aisle alcove nook "
    "unit station elevator lift toilet shower spa bar entrance entry cinema church place"
)
"""What one can be inside, other than a room."""

LOADS = words.split(
    "bag basket book bottle box bundle cart case cup delivery drink envelope file folder food item key laptop letter "
    "load mail meal medicine mug note order package packet pallet paper parcel phone plate post sample shopping stuff "
    "suitcase thing tool towel tray trolley"
)
"""What people ask a robot to put down."""

FIXTURES = words.split(
    "armchair bath bathtub bed bench bookcase bookshelf cabinet checkout checkouts conveyor copier couch counter "
    "cupboard desk dishwasher dresser fireplace fountain freezer fridge island lifts machine oven piano pillar printer "
    "rack radiator refrigerator shelf shelves sink sofa stairs stove table till wall window workbench"
)
"""What nobody would ask a robot to put down."""

WAYS = words.split(
    "way route path pathway walkway passage passageway door doorway archway arch opening gate exit entrance entry "
    "threshold aisle ramp corner curve bend length shortcut direction course hallway corridor hall"
)
"""What one can take without hands."""

_NOUNS = FURNISHINGS | ENCLOSURES | WAYS

AUXILIARIES = words.split(
    "is are am was were has have had do does did will would can could shall should must may might"
)
CLOSED = (
    words.FUNCTION_WORDS
    | AUXILIARIES
    | frozenset(words.ORDINALS)
    | words.split(
        "against among amid amongst during unless whenever wherever whatever whether otherwise else because since "
        "though although "
        "he she him her his they their myself something somewhere someone somebody anything anywhere anyone anybody "
        "everything everywhere everyone nothing nowhere nobody every how why whose whom might can too nor twice "
        "did being really quite rather even ever always already later soon tomorrow today tonight yesterday forever "
        "upstairs downstairs sideways forth north south east west northeast northwest southeast southwest "
        "many much most such throughout aside degrees seconds hello sorry actually close closer nearer"
    )
) - {"robot"}


def is_noun_for_sure(word: str) -> bool:
    """Whether it names a room, a way or a common thing."""
    return any(is_room(each) or each in _NOUNS for each in singulars(word))


def may_be_a_noun(word: str) -> bool:
    """The lexicon lacks many nouns, so only a small word, an adverb, a past form or a verb of motion is surely none."""
    kinds = parts_of_speech(word)
    is_no_noun = "NOUN" not in kinds and (is_past(word) or "ADV" in kinds)
    is_other = word in CLOSED or verb_of(word) in words.SETTING_OFF or is_no_noun
    return is_noun_for_sure(word) or word in FIXTURES or word in JUNCTIONS or not is_other


def singular(word: str) -> str:
    return _lemmas(word).get("NOUN", (word,))[0]


def singulars(word: str) -> set[str]:
    return {word, word.removesuffix("s"), *_lemmas(word).get("NOUN", ())}


def parts_of_speech(word: str) -> set[str]:
    """Those that it can have, of NOUN, VERB, ADJ, ADV and AUX. None if the word is unknown."""
    return set(_lemmas(word))


def verb_of(word: str) -> str:
    """The verb that it is a form of, if any."""
    verbs = _lemmas(word).get("VERB", ("",))
    return word if word in verbs else verbs[0]


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and verb_of(word) not in ("", word)


def is_past(word: str) -> bool:
    return verb_of(word) not in ("", word) and not word.endswith(("s", "ing"))


def is_verb_like(word: str) -> bool:
    """Whether it is a verb's plain form, and is often used as one."""
    if verb_of(word) != word or is_noun_for_sure(word):
        return False
    forms = getAllInflections(word, "VERB")
    inflected = {each for tag in ("VBD", "VBG") for each in forms.get(tag, ())}
    return "NOUN" not in _lemmas(word) or sum(map(frequency, inflected)) > _VERB_LIKE * frequency(word)


def is_english(word: str) -> bool:
    return bool(word in CLOSED or _lemmas(word) or frequency(word) or is_noun_for_sure(word))


def frequency(word: str) -> int:
    return _dictionary()[word]


def one_slip_from(word: str) -> set[str]:
    """Every string that differs by one letter, or by two that are swapped."""
    return _dictionary().edit_distance_1(word)


@lru_cache(4096)
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    return getAllLemmas(word)


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker(distance=1)
