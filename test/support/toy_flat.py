"""The whole agent and the simulated robot in a flat of boxes, where a thing is known by its colour."""

import numpy as np
from toy_stages import ToyImage, meaning, toy_language, unit

from sim_bridge.house.materials import Material
from sim_bridge.house.model import Model
from sim_bridge.mesh.changes.script import read_changes
from sim_bridge.mesh.drive import drive
from sim_bridge.mesh.episodes import Episode
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.mesh.scenes.scene import Scene
from sim_bridge.settings import Settings
from vln_ros.agent import Agent
from vln_ros.core.geometry import Pose
from vln_ros.models.segmenters.geometric import GeometricSegmenter
from vln_ros.perception.semantic_map import SemanticMap
from vln_ros.perception.stage import Perception
from vln_ros.stages import load_policy

COLOURS = {"wall": (1, 1, 1), "sofa": (1, 0, 0), "chair": (0, 1, 0), "desk": (0, 0, 1)}
ROOM_COLOURS = {"kitchen": (1, 1, 0), "bedroom": (1, 0, 1)}
"""Things that look like a kind of room, and so make one of the room that they stand in."""
_WITH_A_DOOR = [((-0.1, 0), (-2.5, 0.5)), ((-0.1, 0), (1.5, 2.5))]


class ByColour(ToyImage):
    def __init__(self, colours=COLOURS):
        self._colours = colours

    def encode_one(self, rgb, segments):
        if segments.max() == 0 and rgb.shape[0] == 224:  # A crop shows what is most colourful in its middle.
            pixels = rgb[segments == 0].astype(int) + 1
            named = self._named(pixels[[np.ptp(pixels, axis=1).argmax()]])
            return named[0], named
        means = np.array([rgb[segments == each].mean(axis=0) + 1 for each in range(segments.max() + 1)])
        return meaning("wall"), self._named(means)

    def _named(self, colours):
        nearest = (colours @ unit(np.array(list(self._colours.values()))).T).argmax(axis=1)
        return np.array([meaning(name) for name in self._colours])[nearest]


class Flat:
    """A hall, x from 0 to 9 and y from -2.5 to 2.5, and west of it a room 4 m long, through a door at y = 1.

    `things` are (name, x, y), each a box half a metre wide. Other `walls`, as ranges of x and y, stand in for
    the one with the door, and a `scene` for all that.
    """

    def __init__(self, *things, scene=None, walls=_WITH_A_DOOR, has_ceiling=False, **changes):
        model, grey = Model(), Material((0.6, 0.6, 0.6))
        model.box((-4, 9), (-2.5, 2.5), (-0.1, 0), grey)
        if has_ceiling:
            model.box((-4, 9), (-2.5, 2.5), (2.5, 2.6), grey)
        colours = COLOURS | {name: ROOM_COLOURS[name] for name, _, _ in things if name in ROOM_COLOURS}
        outer = [((-4.1, -4), (-2.5, 2.5)), ((9, 9.1), (-2.5, 2.5)), ((-4, 9), (-2.6, -2.5)), ((-4, 9), (2.5, 2.6))]
        for x, y in [*outer, *walls]:
            model.box(x, y, (0, 2.5), grey)
        for name, x, y in things:
            model.box((x - 0.25, x + 0.25), (y - 0.25, y + 0.25), (0, 0.9), Material(colours[name]))
        small = {"map.iterations": 0, "sim.image_width_px": 96, "sim.image_height_px": 96}
        settings = Settings().changed(small | changes)
        perception = Perception(settings, SemanticMap(settings, "cpu", GeometricSegmenter(), ByColour(colours)))
        self.agent = Agent(perception, toy_language(settings), load_policy(settings))
        self.scene = scene or Scene(model.merged())
        self.robot = SimulatedRobot(self.scene, settings.robot, settings.sim)

    def follow(self, instruction, start, keep_map=False, changes=None):
        episode = Episode("test", instruction, Pose(*start), read_changes(changes))
        return drive(self.agent, self.robot, episode, keep_map, lambda step: None)
