"""Generated buildings and their episodes. The truth of an episode is worked out afresh here, from the mesh."""

import json
import math
import re
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from sim_bridge.buildings.building import Design, generate_building
from sim_bridge.buildings.catalogue import CATALOGUE, PAINTS
from sim_bridge.buildings.episodes import MAKERS, make_episode, phrases
from sim_bridge.buildings.episodes.wording import Speaker
from sim_bridge.buildings.files import write_building
from sim_bridge.buildings.plan import SIZES, draw_plan
from sim_bridge.buildings.programmes import PROGRAMMES, USES
from sim_bridge.house.furnishing import overlap
from sim_bridge.mesh.episodes import read_episodes
from sim_bridge.mesh.scenes.scene import load_scene
from vln_ros.core.geometry import Pinhole, camera_pose
from vln_ros.language.parsing.rules import read_plan

DESIGNS = [Design("ward", "small", 2), Design("office", "medium", 1), Design("store", "small", 4)]
built = cache(generate_building)
each_design = pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.name)


@cache
def episodes(design):
    return [make_episode(built(design), number) for number in range(3 * len(MAKERS))]


@pytest.mark.parametrize("kind", PROGRAMMES)
def test_rooms_tile_the_plan_and_are_all_joined(kind):
    for seed, size in enumerate([*SIZES.values()] * 3):
        plan = draw_plan(PROGRAMMES[kind], size, np.random.default_rng(seed))
        assert size.length_m[0] - 0.1 <= plan.box.max() <= 60
        assert not any(overlap(a.box, b.box, -1e-9) for a, b in combinations(plan.rooms, 2))
        assert sum(np.ptp(room.box, axis=0).prod() for room in plan.rooms) == pytest.approx(plan.box[1].prod())
        joined = DisjointSet(plan.rooms)
        for door in plan.doorways:
            assert np.ptp(door.box, axis=0).max() > PROGRAMMES[kind].door_m - 1e-9
            assert all(((room.box[0] <= door.box) & (door.box <= room.box[1])).all() for room in door.rooms)
            joined.merge(*door.rooms)
        assert joined.n_subsets == 1
        assert len(plan.corridors) > 1


def test_the_tables_name_only_what_the_catalogue_has_and_no_name_means_two_things():
    uses = [*USES.values(), *(programme.corridor for programme in PROGRAMMES.values())]
    groups = [group for use in uses for group in (*use.needs, *use.may, *(use.rows.things if use.rows else ()))]
    assert {kind for group in groups for kind in group.split(" + ")} | {"fire exit"} == CATALOGUE.keys()
    assert {
        other for kind in CATALOGUE.values() for other in kind.serves_as
    } | phrases.REASONS.keys() < CATALOGUE.keys()
    names = [name for key, kind in CATALOGUE.items() for name in (key, *kind.synonyms)]
    assert len(names) == len(set(names))


@each_design
def test_a_robot_half_a_metre_wide_reaches_every_room_and_every_thing(design):
    building = built(design)
    floor = building.floor
    areas = ndimage.label(floor.clearance_m >= 0.25)[0]
    joined = floor.centres(*np.nonzero(areas == areas[floor.cells(building.plan.doorways[0].box.mean(axis=0))]))[::3]
    for room in building.plan.rooms:
        places, things = joined[room.contains(joined)], [thing for thing in building.things if thing.room is room]
        assert len(places)
        assert all(thing.distance_m(places).min() < 0.5 and len(building.beside([thing])) for thing in things)
        assert all(room.contains(thing.box[:, :2]).all() for thing in things)
        assert not any(overlap(a.box, b.box, -1e-6) for a, b in combinations(things, 2))


@each_design
def test_every_thing_that_fits_is_a_goal_and_no_other(design):
    building = built(design)
    for kind, task in episodes(design):
        assert building.floor.clearance_m[building.floor.cells(task.start.xy)] > 0.4
        assert not re.search(r"[{}]|  ", task.instruction)
        if kind in ("turn", "door", "end", "tour"):
            continue
        if kind == "room":
            rooms = [room for room in building.plan.rooms if task.meaning in getattr(USES.get(room.kind), "names", ())]
            inside = np.array([room.contains(task.goals) for room in rooms])
            assert inside.any(axis=0).all()
            assert inside.any(axis=1).all()
            continue
        asked = re.fullmatch(rf"(?:({'|'.join(PAINTS)}) )?(.+?)(?: in (.+)| next to (.+))?", task.meaning)
        colour, name, room, neighbour = asked.groups()
        assert any(each.lower() in task.instruction.lower() for each in (name, *CATALOGUE[name].synonyms))
        namesakes = [thing for thing in building.things if name in (thing.kind, *CATALOGUE[thing.kind].serves_as)]
        fitting = [
            thing
            for thing in namesakes
            if colour in (None, thing.colour)
            and (not room or room in getattr(USES.get(thing.room.kind), "names", ()))
            and (not neighbour or any(is_near(thing, each) for each in building.things if each.serves_as(neighbour)))
        ]
        assert bool(fitting) == bool(len(task.goals)) == (not kind.startswith("absent"))
        assert (len(fitting) < len(namesakes)) == (kind not in ("object", "absent"))
        if fitting:
            assert_are_beside(task.goals, fitting)


def is_near(first, second):
    return first.room is second.room and overlap(first.box[:, :2], second.box[:, :2], 2)


def assert_are_beside(goals, things):
    gaps_m = np.array([thing.distance_m(goals) for thing in things])
    assert gaps_m.min(axis=0).max() < 0.6
    assert gaps_m.min(axis=1).max() < 1


class Walker:
    """Follows a route's meaning by casting rays to the sides. A door has wall above it, and a turning has none."""

    def __init__(self, building, start):
        self.building, self.width_m = building, PROGRAMMES[building.design.kind].corridor_m
        self.at, self.forward = start.xy, np.rint([math.cos(start.yaw), math.sin(start.yaw)])

    def side(self, name):
        return np.array([[0, -1], [1, 0]]) @ self.forward * {"left": 1, "right": -1}[name]

    def reach_m(self, points, way, height_m):
        origins = np.column_stack([points, np.full(len(points), height_m)])
        return self.building.scene.cast(origins, np.array([*way, 0])).distance

    def end(self):
        return self.at + self.forward * self.reach_m(self.at[None], self.forward, 2.55)[0]

    def openings(self, side, are_doors):
        line = np.linspace(self.at, self.end() - 0.05 * self.forward, 600)
        low, high = (self.reach_m(line, self.side(side), z) > self.width_m / 2 + 0.5 for z in (2.0, 2.55))
        runs, count = ndimage.label(low & (high != are_doors))
        return [line[runs == run].mean(axis=0) for run in range(1, count + 1) if run != runs[0]]

    def turn(self, at, side):
        self.at, self.forward = at, self.side(side)

    def room_at(self, point):
        return next(room for room in self.building.plan.rooms if room.contains(point))

    def first(self, kind):
        """The nearest such thing ahead in the corridor."""
        things = {each: each.centre[:2] - self.at for each in self.building.things if each.serves_as(kind)}
        here = [each for each in things if abs(things[each] @ self.side("left")) < self.width_m / 2 + 0.2]
        ahead = [each for each in here if each.room.kind == "corridor" and things[each] @ self.forward > 0]
        return min(ahead, key=lambda each: things[each] @ self.forward)


@each_design
def test_routes_lead_to_their_goals(design):
    building = built(design)
    routes = [task for kind, task in episodes(design) if kind in ("turn", "door", "end")]
    assert len(routes) >= 9
    for task in routes:
        walker, room, passed = Walker(building, task.start), None, []
        for step in task.meaning.split("; "):
            match step.split():
                case ["turn", "round"]:
                    walker.forward = -walker.forward
                case ["out", "and", side]:
                    (door,) = building.plan.doorways_of(walker.room_at(walker.at))
                    walker.forward = np.eye(2)[door.through_axis] * np.sign(door.box[0] - walker.at)
                    walker.turn(door.box.mean(axis=0) + walker.forward * walker.width_m / 2, side)
                case ["turning", count, side]:
                    walker.turn(walker.openings(side, False)[int(count) - 1], side)
                    passed.append(walker.at)
                case ["left" | "right" as side, "at", "the", "end"]:
                    walker.turn(walker.end() - walker.forward * walker.width_m / 2, side)
                    passed.append(walker.at)
                case ["left" | "right" as side, "after", *kind]:
                    landmark = walker.first(" ".join(kind)).centre[:2]
                    later = (each for each in walker.openings(side, False) if (each - landmark) @ walker.forward > 0)
                    walker.turn(next(later), side)
                    passed.append(walker.at)
                case ["past", *kind]:
                    assert (walker.end() - walker.first(" ".join(kind)).centre[:2]) @ walker.forward > 1
                case ["door", "at", "the", "end"]:
                    passed.append(walker.end())
                    room = walker.room_at(passed[-1] + walker.forward)
                case ["door", count, side]:
                    passed.append(walker.openings(side, True)[int(count) - 1] + walker.side(side) * walker.width_m)
                    room = walker.room_at(passed[-1])
                case ["outside", "door", count, side]:
                    assert np.linalg.norm(task.goals - walker.openings(side, True)[int(count) - 1]) < 1
                case ["the", "end"]:
                    assert np.linalg.norm(task.goals - walker.end(), axis=1).max() < 2.2
                case ["inside"]:
                    assert room.contains(task.goals).all()
                case _:
                    things = [each for each in building.things if each.room is room and each.serves_as(step)]
                    assert_are_beside(task.goals, things if room else [walker.first(step)])
        assert all(math.dist(via, point) < 1.8 for via, point in zip(task.via, passed, strict=True))


@each_design
def test_a_tour_passes_what_it_names_and_no_look_alike_of_its_goal(design):
    building = built(design)
    tours = [task for kind, task in episodes(design) if kind == "tour"]
    assert tours
    for task in tours:
        *steps, goal = task.meaning.split("; ")
        path = building.planner.plan(task.start.xy, building.planner.closest(task.start.xy, task.goals), 0.0)
        (near,) = [each for each in building.things if each.serves_as(goal) and each.distance_m(path).min() < 5]
        assert_are_beside(task.goals, [near])
        passed = [step.removeprefix("past ") for step in steps if step.startswith("past ")]
        for kind, via in zip(passed, task.via, strict=True):
            assert min(each.distance_m(via[None])[0] for each in building.things if each.kind == kind) < 1.3
        if entered := [step.removeprefix("into ") for step in steps if step.startswith("into ")]:
            assert near.room.kind == "corridor" or entered[-1] in USES[near.room.kind].names
        opening = {"left": 1, "right": -1, "turn round": 2}.get(steps[0], 0)
        if steps[0] != "out" and steps[1] != "out" and not steps[1].startswith("into"):
            yaw = task.start.yaw + opening * math.pi / 2
            assert (path[60] - path[0]) @ (math.cos(yaw), math.sin(yaw)) > 0


def test_a_building_has_every_kind_of_instruction_in_many_wordings():
    made = episodes(DESIGNS[1])
    assert {kind for kind, _ in made} == MAKERS.keys()
    assert len({" ".join(task.instruction.split()[:2]) for _, task in made}) >= 18


@each_design
def test_the_reader_takes_every_instruction_of_a_development_building(design):
    plans = {task.instruction: read_plan(task.instruction) for _, task in episodes(design)}
    assert [text for text, plan in plans.items() if plan.unsupported or not plan.subgoals] == []


def test_some_wording_is_heard_only_in_held_back_buildings():
    def heard(is_held_back):
        speaker = Speaker(np.random.default_rng(0), is_held_back)
        return {speaker.go_through("it") for _ in range(100)}

    assert heard(False) < heard(True)
    assert [Design("ward", "small", seed).is_held_back for seed in (999, 1000)] == [False, True]


def test_a_design_fixes_the_files_and_they_look_like_the_building(tmp_path):
    building = built(DESIGNS[0])
    entries = write_building(building, 10, tmp_path / "first")
    assert write_building(generate_building(DESIGNS[0]), 4, tmp_path / "again") == entries[:4]
    assert (tmp_path / "first/building.glb").read_bytes() == (tmp_path / "again/building.glb").read_bytes()
    read, goals = read_episodes(tmp_path / "first/episodes.json")
    for episode, (_, task) in zip(read, episodes(DESIGNS[0]), strict=False):
        assert (episode.instruction, episode.start) == (task.instruction, task.start)
        assert goals[episode.episode_id].points == pytest.approx(task.goals, abs=1e-3)
        assert len(goals[episode.episode_id].via) == len(task.via)
    rooms = json.loads((tmp_path / "first/contents.json").read_text())
    assert sum(len(room["things"]) for room in rooms) == len(building.things)
    loaded, start = load_scene(tmp_path / "first/building.glb"), read[0].start
    view = Pinhole.from_fov(64, 64, 1.5), camera_pose(np.array([start.x, start.y, 1]), start.yaw, 0)
    (ours, our_depth), (theirs, their_depth) = building.scene.render(*view), loaded.render(*view)
    assert abs(ours.astype(int) - theirs).mean() < 1.5
    assert np.median(abs(our_depth - their_depth)) < 1e-4
