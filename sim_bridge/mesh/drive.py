"""Episodes in a mesh world, in process."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from sim_bridge.mesh.episodes import Episode
from sim_bridge.mesh.map_use import MapUse
from sim_bridge.mesh.robot import SimulatedRobot, Unreachable
from vln_ros.agent import Agent
from vln_ros.core.errors import VlnError
from vln_ros.core.frame import Frame
from vln_ros.core.record import EpisodeRecord, StepRecord
from vln_ros.core.stages import run_episode
from vln_ros.core.types import Decision, Go, Look, Outcome, Stop
from vln_ros.perception.storage.map_file import load_map, save_map


def drive_all(
    agent: Agent,
    robot: SimulatedRobot,
    episodes: Iterable[Episode],
    maps: MapUse,
    on_step: Callable[[StepRecord], None],
) -> Iterator[EpisodeRecord]:
    """The map is saved once the last record has been taken."""
    start = load_map(maps.start) if maps.start else None
    for number, episode in enumerate(episodes):
        if start and maps.starts_over(number):
            agent.restore(start)
        known_misfit = agent.perception.misfit
        keep_map = start is not None or not maps.starts_over(number)
        record = drive(agent, robot, episode, keep_map, on_step, with_pictures=True)
        if agent.perception.misfit != known_misfit:
            maps.on_misfit(agent.perception.misfit)
        yield record
    if maps.save_to:
        save_map(maps.save_to, agent.saved())


def drive(
    agent: Agent,
    robot: SimulatedRobot,
    episode: Episode,
    keep_map: bool,
    on_step: Callable[[StepRecord], None],
    with_pictures: bool = False,
) -> EpisodeRecord:
    """The agent is given the instruction, the frames and its pose, and nothing else."""
    robot.place(episode.start, episode.changes)
    try:
        plan = agent.begin(episode.instruction, keep_map)
        stop = agent.answer(robot.pose)
    except VlnError as error:  # An instruction that cannot be read does not end the run.
        plan, stop = None, Stop(Outcome.UNSUPPORTED, 0.0, message=str(error))
    agent.see(robot.capture(), robot.pose)
    steps: list[StepRecord] = []

    def decide(_number: int) -> Decision:
        steps.append(agent.step(robot.pose, with_pictures=with_pictures))
        on_step(steps[-1])
        return steps[-1].decision

    def carry_out(decision: Go | Look) -> None:
        for frame in _frames(decision, robot):
            agent.see(frame, robot.pose)

    stop = stop or run_episode(decide, carry_out)
    path, times_s, turned_rad = robot.track.path, robot.track.rows[:, 2], robot.track.turned_rad
    return EpisodeRecord(episode.episode_id, episode.instruction, path, tuple(steps), stop, plan, times_s, turned_rad)


def _frames(decision: Go | Look, robot: SimulatedRobot) -> Iterator[Frame]:
    if isinstance(decision, Look):
        for turn_rad in decision.turns_rad:
            yield from robot.spin(turn_rad)
        return
    with suppress(Unreachable):  # The policy sees from the next pose how far the robot got.
        for waypoint in decision.route:
            yield from robot.navigate(waypoint.pose)
