"""One episode under way, from the agent's side. It reads nothing of the goal."""

from dataclasses import dataclass

from numpy.random import Generator

from sim_bridge.benchmarks.datasets.episodes import Episode, Prediction
from vln_ros.core.geometry import Array
from vln_ros.core.types import NodeStatus, Waypoint, World
from vln_ros.learned.inputs import StepInputs
from vln_ros.learned.memory import Layout, SightingMemory
from vln_ros.learned.networks.batches import Move, Panorama, Tokens
from vln_ros.training.corpus import Corpus
from vln_ros.training.recipe import Phase
from vln_ros.training.rollouts.augmentation import with_sides_swapped, with_words_dropped

STOP = 0
"""A choice is this, or one more than a node's index in `Situation.options`, as in `Logits.actions`."""
NO_LABEL = -100
"""In place of a choice. It is what torch's cross-entropy ignores."""


@dataclass(frozen=True, eq=False)
class Situation:
    """The network's inputs at one step. They follow from the start and the way taken, whatever the instruction.

    Attributes:
        percepts: The views and the last move, for S-EGIU if the network has it.
        options: The graph's nodes.
        frontier: The choices other than STOP.
        objects: The id of each, and its [3] offset from the camera, in the order of `Logits.objects`.
    """

    viewpoint: str
    panorama: Panorama
    percepts: tuple[Tokens, Move] | None
    layout: Layout
    options: list[str]
    frontier: list[int]
    objects: list[tuple[str, Array]]


class Rollout:
    """At each step call `look` and then `take`.

    A small network costs less than its inputs, and episodes share their ways. So the corpus keeps the situations, and
    a rollout walks in earnest only as far as it must to make a new one.

    Attributes:
        way: The start, and each node chosen since.
        now: What the last `look` found.
        is_mirrored: Whether the network is to see it in a mirror. Its situations are not changed.
    """

    now: Situation
    is_mirrored = False

    def __init__(self, corpus: Corpus, episode: Episode) -> None:
        self._corpus, self._trial, self._memory = corpus, corpus.trial(episode), SightingMemory(0.0)
        self._origin, self._walked = (episode.scan, self._trial.walk.view), 0
        self.graph, self.pieces = self._trial.walk.graph, corpus.pieces(episode.instruction or episode.token_ids)
        self.way, self.ended = [episode.start], False

    def vary(self, phase: Phase, random: Generator) -> None:
        if phase.mirror and random.random() < phase.mirror:
            self.is_mirrored, self.pieces = True, with_sides_swapped(self.pieces, self._corpus.tokenizer)
        if phase.word_dropout:
            self.pieces = with_words_dropped(self.pieces, phase.word_dropout, random)

    def look(self) -> Situation:
        key, known = (*self._origin, *self.way), self._corpus.situations
        if key not in known:
            known[key] = self._situation()
        self.now = known[key]
        return self.now

    def take(self, choice: int) -> None:
        """Go there, unless the choice is STOP or the episode can go no further."""
        if choice == STOP or not self.now.frontier or len(self.way) >= self._corpus.settings.recipe.decisions:
            self.ended = True
        else:
            self.way.append(self.now.options[choice - 1])

    def with_classes(self) -> Panorama:
        """The last panorama again, with every column of the feature files."""
        corpus, config, seen = self._corpus, self._corpus.config, self._catch_up()
        widths = {
            "view_width": config.view_width + corpus.view_classes,
            "object_width": config.object_width + corpus.object_classes,
        }
        return StepInputs(seen, config.model_copy(update=widths), corpus.settings).panorama(self._memory.tilt_rad)

    def answer(self, node: str, object_id: str) -> Prediction:
        """Go back to a node on the way, and name an object there."""
        self._catch_up()
        if self._go(node):
            self._trial.observe(0, self._walked)
        return self._trial.answer(object_id)

    def _situation(self) -> Situation:
        seen, memory, config = self._catch_up(), self._memory, self._corpus.config
        inputs, (options, layout) = StepInputs(seen, config, self._corpus.settings), memory.layout(seen.pose.yaw)
        objects, camera = (seen.instances[index] for index in inputs.objects), self._trial.walk.camera_position
        return Situation(
            viewpoint=seen.place,
            panorama=inputs.panorama(memory.tilt_rad),
            percepts=(inputs.views(), memory.moves[-1]) if config.switches.updates_instruction else None,
            layout=layout,
            options=options,
            frontier=[n for n, name in enumerate(options, 1) if memory.nodes[name].status is NodeStatus.FRONTIER],
            objects=[(each.id, each.position - camera) for each in objects],
        )

    def _catch_up(self) -> World:
        for node in self.way[self._walked :]:
            route = self._go(node) if self._walked else ()
            seen = self._trial.observe(0, self._walked)
            self._memory.arrive(seen, route)
            self._seen, self._walked = self._memory.extend(seen), self._walked + 1
        return self._seen

    def _go(self, node: str) -> tuple[Waypoint, ...]:
        route = self._memory.route(node)
        for waypoint in route:
            self._trial.walk.move(waypoint.id)
        return route
