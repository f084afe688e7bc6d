"""Instructions that say where to end and not how to get there. Every thing that fits is a goal."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from sim_bridge.buildings.building import Building
from sim_bridge.buildings.catalogue import CATALOGUE, PAINTS
from sim_bridge.buildings.episodes.task import Task, one_of
from sim_bridge.buildings.episodes.wording import Speaker
from sim_bridge.buildings.furnishing import Thing
from sim_bridge.buildings.plan import Gap
from sim_bridge.buildings.programmes import CORRIDOR, PROGRAMMES, USES
from sim_bridge.house.layout import Room
from vln_ros.core.geometry import Array, Pose

_FROM_GOALS_M = 4.0
NEXT_TO_M, NOT_NEAR_M = 0.8, 3.0  # Between the two, people would disagree, so nothing is asked.
_NOWHERE = np.zeros((0, 2))


def by_name(building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    kind = _a_kind(building.things, rng)
    things = _serving(building, kind)
    text = speaker.request(speaker.thing(kind, is_one_of_many=len(things) > 1), kind)
    return _task(building, text, kind, building.beside(things), rng)


def by_colour(building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    """There is the same thing in another colour too."""
    kind = _a_kind(building.things, rng)
    colours = _colours(building, kind)
    if len(colours) < 2:
        return None
    colour = one_of(colours, rng)
    things = [thing for thing in _serving(building, kind) if thing.colour == colour]
    text = speaker.request(speaker.coloured(kind, colour, is_one_of_many=len(things) > 1))
    return _task(building, text, f"{colour} {kind}", building.beside(things), rng)


def by_room(building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    """There is the same thing in another kind of room too."""
    things = _serving(building, kind := _a_kind(building.things, rng))
    if (example := one_of(things, rng)).room.kind == CORRIDOR:
        return None
    rooms = _called(building, name := one_of(USES[example.room.kind].names, rng))
    fitting = [thing for thing in things if thing.room in rooms]
    if len(fitting) == len(things):
        return None
    text = speaker.request_in_room(kind, name, is_one_of_many=len(rooms) > 1)
    return _task(building, text, f"{kind} in {name}", building.beside(fitting), rng)


def by_neighbour(building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    """Each thing of the kind is either plainly next to the other kind, or plainly not."""
    things = _serving(building, kind := _a_kind(building.things, rng))
    example = one_of(things, rng)
    if not (others := [each for each in building.things if _is_next_to(example, each) and not each.serves_as(kind)]):
        return None
    neighbours = _serving(building, other := one_of(others, rng).kind)
    if not set(things).isdisjoint(neighbours):  # A desk's own chair is next to a desk.
        return None
    fitting = [thing for thing in things if any(_is_next_to(thing, each) for each in neighbours)]
    rest = [thing for thing in things if thing not in fitting]
    if not rest or any(_may_be_near(building, thing, each) for thing in rest for each in neighbours):
        return None
    text = speaker.request(speaker.next_to(kind, other))
    return _task(building, text, f"{kind} next to {other}", building.beside(fitting), rng)


def room(building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    kind = one_of(sorted({each.kind for each in building.plan.rooms} - {CORRIDOR}), rng)
    rooms = _called(building, name := one_of(USES[kind].names, rng))
    goals = np.concatenate([building.inside(each) for each in rooms])
    return _task(building, speaker.request_room(name, is_one_of_many=len(rooms) > 1), name, goals, rng)


def absent_kind(building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    """Something that others of this kind of building have. Here nothing would do for it, nor it for anything."""
    programme = PROGRAMMES[building.design.kind]
    uses = [programme.corridor, *(USES[name] for name in (*programme.rooms, *programme.open_plans, *programme.halls))]
    kind = one_of(sorted({kind for use in uses for group in use.needs + use.may for kind in group.split(" + ")}), rng)
    if any(_serving(building, each) for each in (kind, *CATALOGUE[kind].serves_as)):
        return None
    text = speaker.request(speaker.thing(kind, is_one_of_many=rng.random() < 0.5), kind)
    return _task(building, text, kind, _NOWHERE, rng)


def absent_colour(building: Building, speaker: Speaker, rng: Generator) -> Task | None:
    """The thing is there, in other colours only."""
    colours, colour = _colours(building, kind := _a_kind(building.things, rng)), one_of(list(PAINTS), rng)
    if not colours or colour in colours:
        return None
    text = speaker.request(speaker.coloured(kind, colour, is_one_of_many=rng.random() < 0.5))
    return _task(building, text, f"{colour} {kind}", _NOWHERE, rng)


def _task(building: Building, text: str, meaning: str, goals: Array, rng: Generator) -> Task | None:
    """It starts in any room, if that has a place well away from every goal."""
    starts = building.starts(one_of(building.plan.rooms, rng).box)
    x, y = rng.choice(starts).round(2).tolist()
    if len(goals) and KDTree(goals).query((x, y))[0] < _FROM_GOALS_M:
        return None
    return Task(text, meaning, Pose(x, y, round(rng.uniform(-math.pi, math.pi), 2)), goals)


def _a_kind(things: Iterable[Thing], rng: Generator) -> str:
    """Each as likely as the next, however many there are of it."""
    return one_of(sorted({thing.kind for thing in things}), rng)


def _serving(building: Building, kind: str) -> list[Thing]:
    return [thing for thing in building.things if thing.serves_as(kind)]


def _colours(building: Building, kind: str) -> list[str]:
    """Those that the kind has here; none if some thing that serves as it is of no known colour."""
    things = _serving(building, kind)
    if not all(kind in CATALOGUE[thing.kind].painted for thing in things):
        return []
    return sorted({thing.colour for thing in things})


def _called(building: Building, name: str) -> Sequence[Room]:
    return [each for each in building.plan.rooms if each.kind != CORRIDOR and name in USES[each.kind].names]


def _is_next_to(first: Thing, second: Thing) -> bool:
    return first.room is second.room and _gap_m(first, second) <= NEXT_TO_M


def _may_be_near(building: Building, first: Thing, second: Thing) -> bool:
    """In one room, or in two with no door between them."""
    rooms = {first.room, second.room}
    is_open = (isinstance(door, Gap) and set(door.rooms) == rooms for door in building.plan.doorways)
    return _gap_m(first, second) < NOT_NEAR_M and (len(rooms) == 1 or any(is_open))


def _gap_m(first: Thing, second: Thing) -> float:
    apart = np.maximum(first.box[0] - second.box[1], second.box[0] - first.box[1])[:2]
    return float(np.linalg.norm(np.maximum(apart, 0)))
