"""Fit the odds that a match is right, and write them into the package. It takes about twenty minutes on one core.

The robot explores two generated buildings of each kind. Now and then its map is asked for every thing that such a
building may hold, for what stands next to each that it finds, and for every kind of room that it has. Each answer is
judged against the building's contents.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit

from sim_bridge.buildings.building import Building, Design, generate_building
from sim_bridge.buildings.catalogue import CATALOGUE
from sim_bridge.buildings.episodes.requests import NEXT_TO_M, NOT_NEAR_M
from sim_bridge.buildings.furnishing import Thing
from sim_bridge.buildings.programmes import CORRIDOR, PROGRAMMES, USES
from sim_bridge.mesh.drive import drive
from sim_bridge.mesh.episodes import Episode
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.settings import Settings
from vln_ros.agent import Agent
from vln_ros.bench.calibration import auc, calibration_error
from vln_ros.core.geometry import Array, Pose
from vln_ros.core.record import StepRecord
from vln_ros.core.types import Landmark, Relation, Stop, World
from vln_ros.language import neighbours
from vln_ros.language.recognition import Recognition
from vln_ros.models.calibration import WEIGHTS
from vln_ros.models.evidence import Evidence
from vln_ros.models.loading import load_text_encoder
from vln_ros.models.matching import Matcher
from vln_ros.models.proposals import proposals
from vln_ros.models.rooms import RoomEvidence, Surroundings
from vln_ros.models.second_look import SecondLook
from vln_ros.perception.semantic_map import SemanticMap

_FIRST_SEED = 10
_SIDES_PX = 448, 448, 224, 448, 448, 448, 448, 448, 448, 448  # Of the camera in each building.
_ASKED_AT_STEPS = 8, 30  # And at the end.
_CANDIDATES, _LEAST_LEAD = 3, -2.0
_RIGHT_M, _WRONG_M = 0.35, 0.9  # From the thing's box. A stop between the two may or may not count.
_PLACES_A_ROOM, _LOOKED_AT_M2 = 8, 10.0  # A node is asked about if less floor than this is unseen from it.
_APART_M = 2.0  # The robot would not stop at what is so near to a better candidate.
_ABSENT_SHARE = 0.2  # Of what people ask for. Far more of the catalogue is absent from any one building.
_FITTING_SHARE = 0.4  # Of the things of a kind, those that have the neighbour by which a person tells one of them.
_NEVER_BUILT = "elevator", "staircase", "escalator"  # Bare corridors and doors suggest them.
_RUNNER_UP = 0.3  # What each candidate counts for against the one before. The robot acts on the best.
_RIDGE, _DRAWS = 1.0, 100_000
# A poorer view must never raise the odds, though small things that are seen badly happen to be right more often.
# Nor may unseen floor lower those of a neighbour.
_POORER, _BETTER = ("range", "bare", "cut off", "one view", "disagreement"), ("detail", "margin by detail", "unseen")
_BOUNDS = dict.fromkeys(_POORER, (None, 0)) | dict.fromkeys(_BETTER, (0, None))


class Candidate(NamedTuple):
    building: str
    cues: dict[str, dict[str, float]]
    is_right: bool
    weight: float = 1.0


class Sightings(NamedTuple):
    """`log_odds` are the instances' for each name. `found` gives the instances of each thing that was a candidate."""

    candidates: list[Candidate]
    log_odds: dict[str, Array]
    found: dict[Thing, Array]


def questions(building: Building) -> dict[str, list[Thing]]:
    """A name for each kind of thing, with those that it fits. Unclear absences are left out."""
    programme, rng, asked = PROGRAMMES[building.design.kind], np.random.default_rng(0), {}
    uses = [programme.corridor, *(USES[name] for name in (*programme.rooms, *programme.open_plans, *programme.halls))]
    kinds = {kind for use in uses for group in use.needs + use.may for kind in group.split(" + ")}
    for kind in sorted(kinds | {thing.kind for thing in building.things}):
        fitting = [thing for thing in building.things if thing.serves_as(kind)]
        if fitting or not any(each.serves_as(other) for each in building.things for other in CATALOGUE[kind].serves_as):
            asked[str(rng.choice([kind, *CATALOGUE[kind].synonyms]))] = fitting
    return asked | {name: [] for name in _NEVER_BUILT}


def gap_m(box: Array, things: Iterable[Thing]) -> float:
    """From a [2, 3] box to the nearest of some things."""
    apart = (np.maximum(box[0] - each.box[1], each.box[0] - box[1]).clip(0) for each in things)
    return float(min(map(np.linalg.norm, apart), default=np.inf))


def sightings(building: Building, built: SemanticMap, world: World, matcher: Matcher) -> Sightings:
    """The best few things for each name."""
    evidence, asked = Evidence(matcher, world.instances, floor_z=0.0), questions(building)
    absent = sum(not fitting for fitting in asked.values()) / len(asked)
    candidates, log_odds, found = result = Sightings([], {}, {})
    for phrase, fitting in asked.items():
        weight = (1 - _ABSENT_SHARE) / (1 - absent) if fitting else _ABSENT_SHARE / absent
        cues = evidence.cues(phrase)
        ranking = np.where(cues["lead"] >= _LEAST_LEAD, cues["lead"], -np.inf)
        things = proposals(ranking, evidence.positions, evidence.sizes_m, _CANDIDATES)
        gaps_m = cdist(*[np.reshape([each.box.position for each in things], (-1, 3))] * 2)
        things = [each for rank, each in enumerate(things) if (gaps_m[rank, :rank] > _APART_M).all()]
        close_ups = built.close_ups([each.box for each in things])
        examined = [(thing.members, close_up) for thing, close_up in zip(things, close_ups, strict=True)]
        log_odds[phrase] = (
            Recognition(matcher, evidence, ()).second(Landmark(phrase, phrase, (0, 1)), examined).log_odds
        )
        for rank, (members, close_up) in enumerate(examined):
            point = evidence.positions[[members[0]] * 2]
            if is_right := (off_m := gap_m(point, fitting)) < _RIGHT_M:
                found.setdefault(next(each for each in fitting if gap_m(point, [each]) == off_m), members)
            if close_up.crops and (is_right or off_m >= _WRONG_M):
                first = {name: float(values[members[0]]) for name, values in cues.items()}
                second = {name: float(value) for name, value in SecondLook(matcher, close_up).cues(phrase).items()}
                looks = {"first": first, "second": first | second}
                candidates.append(Candidate(building.design.name, looks, is_right, weight * _RUNNER_UP**rank))
    return result


def pairs(building: Building, world: World, seen: Sightings) -> Iterator[Candidate]:
    """Each thing that was found, with each name as its neighbour."""
    things = neighbours.Things.of(world)
    for phrase, fitting in questions(building).items():
        others = things._replace(log_odds=seen.log_odds[phrase])
        cues = neighbours.cues(Relation.BESIDE, things, others, world.graph.floor_plan)
        for thing, members in seen.found.items():
            apart_m = gap_m(thing.box, (each for each in fitting if each.room is thing.room))
            if fitting and thing not in fitting and not NEXT_TO_M < apart_m < NOT_NEAR_M:
                best = members[cues["sighting"][members].argmax()]
                of_best = {name: float(values[best]) for name, values in cues.items()}
                yield Candidate(building.design.name, {"neighbour": of_best}, apart_m <= NEXT_TO_M)


def places(building: Building, world: World, matcher: Matcher) -> Iterator[Candidate]:
    """Some nodes of each room, against each name of a room in the building."""
    graph, rooms, rng = world.graph, building.plan.rooms, np.random.default_rng(0)
    points, is_seen = graph.positions[:, :2], graph.unseen_m2.sum(axis=1) < _LOOKED_AT_M2
    nodes = [rng.permutation(np.flatnonzero(is_seen & room.contains(points)))[:_PLACES_A_ROOM] for room in rooms]
    surroundings = Surroundings(matcher, Evidence(matcher, world.instances), graph)
    evidence = RoomEvidence(surroundings, points, graph.rooms, graph.in_corridor)
    for name in sorted({name for room in rooms if room.kind != CORRIDOR for name in USES[room.kind].names}):
        cues = evidence.cues(name)
        for room, node in ((room, node) for room, own in zip(rooms, nodes, strict=True) for node in own):
            is_right = room.kind != CORRIDOR and name in USES[room.kind].names
            yield Candidate(building.design.name, {"room": {cue: cues[cue][node] for cue in cues}}, is_right)


def survey(design: Design, settings: Settings, agent: Agent, matcher: Matcher) -> list[Candidate]:
    building, found = generate_building(design), list[Candidate]()

    def ask(step: StepRecord) -> None:
        if step.graph.step in _ASKED_AT_STEPS or isinstance(step.decision, Stop):
            world = agent.perception.observe(step.graph.episode, step.graph.step, step.pose)
            seen = sightings(building, agent.perception.map, world, matcher)
            found.extend([*seen.candidates, *pairs(building, world, seen), *places(building, world, matcher)])

    start = Pose(*building.starts(building.plan.rooms[0].box)[0])
    robot = SimulatedRobot(building.scene, settings.robot, settings.sim)
    drive(agent, robot, Episode(design.name, "explore", start), False, ask)
    print(f"{design.name} has been explored", flush=True)
    return found


def fitted(names: list[str], cues: Array, is_right: Array, counts: Array) -> Array:
    """The weights of a logistic regression, in which each row `counts` for so much. The first is the bias."""

    def loss(weights: Array) -> float:
        log_odds = cues @ weights
        return float(counts @ (np.logaddexp(0, log_odds) - is_right * log_odds) + _RIDGE * (weights[1:] ** 2).sum())

    return minimize(loss, np.zeros(len(names)), bounds=[_BOUNDS.get(name, (None, None)) for name in names]).x


def weights_for(question: str, found: list[Candidate]) -> dict[str, float]:
    """Also prints how well weights from the other buildings do in each."""
    found = [each for each in found if question in each.cues]
    cues = np.array([[1, *each.cues[question].values()] for each in found])
    is_right, buildings = np.array([each.is_right for each in found]), np.array([each.building for each in found])
    counts = np.array([each.weight for each in found])
    if question == "neighbour":
        counts[~is_right] *= is_right.sum() / (~is_right).sum() * (1 - _FITTING_SHARE) / _FITTING_SHARE
    names, probs = ["bias", *found[0].cues[question]], np.zeros(len(found))
    for is_here in (buildings == name for name in set(buildings)):
        probs[is_here] = expit(cues[is_here] @ fitted(names, cues[~is_here], is_right[~is_here], counts[~is_here]))
    drawn = np.random.default_rng(0).choice(len(found), _DRAWS, p=counts / counts.sum())
    probs, are_right = probs[drawn], is_right[drawn]
    scores = f"AUC {auc(probs, are_right):.3f}, calibration error {calibration_error(probs, are_right):.3f}"
    print(f"{question}: {len(found)} candidates, {is_right.sum()} right; {scores}")
    return dict(zip(names, fitted(names, cues, is_right, counts).round(3).tolist(), strict=True))


def main() -> None:
    base = Settings().changed({"perception.max_crops": 64})
    agent, matcher, found = Agent.from_settings(base), Matcher(load_text_encoder(base.models, base.device)), []
    for seed, (kind, side_px) in enumerate(zip(cycle(PROGRAMMES), _SIDES_PX), _FIRST_SEED):
        settings = base.changed({"sim.image_width_px": side_px, "sim.image_height_px": side_px})
        found += survey(Design(kind, "small", seed), settings, agent, matcher)
    weights = {question: weights_for(question, found) for question in ("first", "second", "neighbour", "room")}
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
