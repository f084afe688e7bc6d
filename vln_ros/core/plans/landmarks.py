"""What a landmark's phrase says by itself, whoever wrote it."""

import re
from collections.abc import Sequence

from vln_ros.core.types import Action, Landmark, Span, Subgoal, TargetKind

ATTRIBUTES = frozenset({
    "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey", "gray", "beige",
    "teal", "gold", "silver", "dark", "bright", "wooden", "metal", "leather", "marble", "striped", "big", "large",
    "small", "tall", "short", "long", "low", "round", "square",
})  # fmt: skip
ANY_ROOM = frozenset({"room", "area"})
CORRIDORS = frozenset({"corridor", "hallway", "hall", "passage", "passageway"})
CORRIDOR_END = "corridor end"
DOORS = frozenset({"door", "doors", "doorway", "archway"})
JUNCTIONS = frozenset({"junction", "intersection", "crossroads", "crossing", "t-junction", "fork"})
ROOM_WORDS = CORRIDORS | {
    "area", "zone", "section", "department", "wing", "bay", "suite", "office", "lobby", "foyer", "atrium", "reception",
    "entryway", "vestibule", "kitchen", "kitchenette", "canteen", "cafeteria", "cafe", "restaurant", "pantry", "lounge",
    "study", "den", "library", "gym", "studio", "gallery", "theatre", "theater", "chapel", "nursery", "lab",
    "laboratory", "ward", "clinic", "surgery", "pharmacy", "dispensary", "shop", "store", "workshop", "warehouse",
    "garage", "basement", "cellar", "attic", "loft", "mezzanine", "stairwell", "balcony", "patio", "porch", "terrace",
    "veranda", "conservatory", "courtyard", "garden", "backyard", "scullery", "larder", "bakery", "deli", "butchery",
    "grocery", "supermarket", "boutique", "chemist", "drugstore", "pub", "salon", "parlor", "parlour",
    "refectory", "dormitory", "dorm", "gymnasium", "sauna", "infirmary", "icu", "mortuary", "morgue", "depot", "godown",
    "storehouse", "ensuite", "en-suite", "lavatory", "lavatories", "wc", "loos", "toilets", "gents", "ladies",
}  # fmt: skip
"""Head nouns that name a space in any building. "The toilets" is one, though "the toilet" is a thing.

Other words name a space where a clause leads into it, or out of it.
"""

_ROOM_ENDINGS = ("room", "ology", "iatry", "iatrics", "paedics", "pedics", "therapy", "orium")
_NOT_ROOMS = frozenset({"broom", "groom", "mushroom", "vroom", "anthology", "apology"})
_COMPOUND_ROOMS = re.compile(
    r"\b((loading|shipping|receiving) dock|(factory|shop|production|plant) floor|(data|fitness) cent(re|er)"
    r"|boiler house|swimming baths|goods in)$"
)


def is_room(word: str) -> bool:
    return word in ROOM_WORDS or (word.endswith(_ROOM_ENDINGS) and word not in _NOT_ROOMS)


def names_a_room(words: Sequence[str]) -> bool:
    """By its head noun. People work in a "loading dock", but not in a "charging dock"."""
    head = words[-1]
    return is_room(head) or is_room(head.removesuffix("s")) or bool(_COMPOUND_ROOMS.search(" ".join(words)))


def landmark(phrase: str, span: Span = (0, 0)) -> Landmark:
    """The thing or room that a phrase names. "The orange" is a thing, though the word is also a colour."""
    words = phrase.casefold().split()
    kind = " ".join(word for word in words if word not in ATTRIBUTES) or words[-1]
    return Landmark(phrase, phrase if kind == " ".join(words) else kind, span, names_a_room(words))


def way_of(subgoal: Subgoal) -> TargetKind | None:
    """What the building's shape shows. "The red door" and "the door by the lift" are known by their looks."""
    landmark = subgoal.landmark
    if not landmark or subgoal.beside or subgoal.between or subgoal.action in (Action.APPROACH, Action.STOP_SHORT):
        return None
    if landmark.phrase == CORRIDOR_END:
        return TargetKind.END
    if landmark.phrase in JUNCTIONS or landmark.phrase == "turning":
        return TargetKind.TURNING
    if landmark.phrase == "opening" and subgoal.side:
        return TargetKind.OPENING
    is_a_door = landmark.phrase in DOORS and (subgoal.side or subgoal.ordinal)
    return TargetKind.DOOR if is_a_door or (landmark.phrase == "room" and subgoal.side) else None
