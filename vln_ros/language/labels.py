"""The "204" of "room 204", or the "Ann's" of "Ann's desk". No picture shows it, so only a named place can have one."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from vln_ros.core.plans.landmarks import ATTRIBUTES, is_room, names_a_room, way_of
from vln_ros.core.types import Action, Landmark, Subgoal, TargetKind
from vln_ros.language.parsing.wording.lexicon import parts_of_speech
from vln_ros.language.parsing.wording.quantities import NUMBERS

_MARK = rf"(#?[a-z]?-?\d\S*|[a-z]|{'|'.join(NUMBERS)})"
_LABEL = re.compile(rf"^number {_MARK} |( number)?( {_MARK})+$", re.I)
_OWNED = re.compile(
    r"(?P<title>(dr|doctor|mrs?|ms|miss|prof(essor)?)\.? )?(\w+ )?(?P<owner>[\w-]+)'s (?P<kind>.+)", re.I
)


def without_label(name: str) -> str:
    """What "ward 3", "the number 4 dock", "B wing" or "Ann's desk" is one of. A "nurse's station" is a kind."""
    owned = _OWNED.fullmatch(name)
    if owned and (owned["title"] or _is_a_name(owned["owner"])):
        name = owned["kind"]
    first, _, rest = name.partition(" ")
    if is_room(rest.casefold()) and re.fullmatch(_MARK, first, re.I):
        return rest
    kind = _LABEL.sub("", name)
    return name if ATTRIBUTES.issuperset(kind.casefold().split()) else kind  # "The green one"


def as_its_kind(landmark: Landmark, places: Container[str]) -> Landmark:
    """To be sought as any of its kind. Its phrase stays as it was said."""
    if not _is_unknown(landmark.phrase, places):
        return landmark
    kind = without_label(landmark.kind)
    return replace(landmark, kind=kind, is_room=landmark.is_room or names_a_room(kind.casefold().split()))


def by_their_kinds(subgoals: Iterable[Subgoal], places: Container[str]) -> Iterator[Subgoal]:
    """The same for each landmark and neighbour."""
    for each in subgoals:
        landmark = each.landmark and as_its_kind(each.landmark, places)
        beside = tuple(other._replace(landmark=as_its_kind(other.landmark, places)) for other in each.beside)
        is_entered = each.names_a_thing and landmark and landmark.is_room and each.action is Action.REACH
        yield replace(each, action=Action.ENTER if is_entered else each.action, landmark=landmark, beside=beside)


def rest_on_labels(subgoals: Iterable[Subgoal], places: Container[str]) -> Iterator[bool]:
    """Whether each stops or turns at a place that only a label tells. A count of doors or things tells it too."""
    counted, is_beyond_a_door = set[str](), False
    for each in subgoals:
        own = [each.landmark] if each.landmark else []
        if each.ordinal:
            counted |= {landmark.phrase for landmark in own}
        if is_beyond_a_door:
            counted |= {each.room, *(landmark.phrase for landmark in own if landmark.is_room)}
        names = {each.room, *(landmark.phrase for landmark in (*own, *(other.landmark for other in each.beside)))}
        is_a_mark = each.action is not Action.LEAVE and (each.is_required or each.then_rad is not None)
        yield is_a_mark and any(_is_unknown(name, places) for name in names - counted)
        is_beyond_a_door = way_of(each) in (TargetKind.DOOR, TargetKind.OPENING)


def _is_a_name(owner: str) -> bool:
    """The reader leaves a capital only on a person's."""
    return owner.istitle() or "NOUN" not in parts_of_speech(owner.casefold())


def _is_unknown(name: str, places: Container[str]) -> bool:
    return name not in places and without_label(name) != name
