"""Instructions for a generated building, each with all the places that satisfy it."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, islice

from numpy.random import Generator

from sim_bridge.buildings.building import Building
from sim_bridge.buildings.episodes import requests, routes, tours
from sim_bridge.buildings.episodes.task import Task
from sim_bridge.buildings.episodes.wording import Speaker
from vln_ros.core.errors import VlnError

MAKERS: dict[str, Callable[[Building, Speaker, Generator], Task | None]] = {
    "object": requests.by_name,
    "turn": partial(routes.route, "turn"),
    "colour": requests.by_colour,
    "absent": requests.absent_kind,
    "in-room": requests.by_room,
    "door": partial(routes.route, "door"),
    "relation": requests.by_neighbour,
    "end": partial(routes.route, "end"),
    "room": requests.room,
    "absent-colour": requests.absent_colour,
    "tour": tours.tour,
}
"""By kind of instruction. Each makes one random try, which may come to nothing."""

_TRIES = 200


def make_episode(building: Building, number: int) -> tuple[str, Task]:
    """An episode and its kind of instruction. The kinds take turns, and one that the building has no case for passes.

    The seed decides which goes first, so that a few episodes from each of many buildings cover them all.
    """
    design = building.design
    rng, first = design.rng(1 + number), (design.seed + number) % len(MAKERS)
    speaker = Speaker(rng, design.is_held_back)
    for kind in islice(cycle(MAKERS), first, first + len(MAKERS)):
        for _ in range(_TRIES):
            if task := MAKERS[kind](building, speaker, rng):
                return kind, task
    raise VlnError(f"{design.name} has nothing to ask for")
