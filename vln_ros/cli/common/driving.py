"""What `vln run` and `vln demo` share: drive a course, show progress, and keep what is done."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from sim_bridge.mesh.course import Course
from sim_bridge.mesh.episodes import Episode, Goal, trajectory
from sim_bridge.mesh.judge import Judge, Verdict
from sim_bridge.mesh.map_use import MapUse
from sim_bridge.mesh.pace import Pace
from sim_bridge.mesh.robot import SimulatedRobot
from sim_bridge.mesh.track import use_of_time
from sim_bridge.settings import Settings
from sim_bridge.worlds import open_scene
from vln_ros.cli.common.results import Result, Results
from vln_ros.cli.common.terminal import show
from vln_ros.cli.common.workers import side_by_side
from vln_ros.core.errors import VlnError
from vln_ros.core.files import content_digest
from vln_ros.core.plans.endings import guess_lines, is_an_exploration
from vln_ros.core.record import EpisodeRecord, StepRecord
from vln_ros.core.types import Go, Look, Outcome
from vln_ros.report import Background, Report, top_down


@dataclass(frozen=True)
class _Run:
    """All that a process needs to drive some of the episodes. `ros` is None for the agent in this process."""

    scene_path: Path | None
    episodes: Sequence[Episode]
    goals: Mapping[str, Goal]
    settings: Settings
    maps: MapUse
    ros: Pace | None
    background: Background

    def inputs(self) -> Iterator[bytes]:
        """All that the results depend on. The plan of the scene stands for its textures."""
        files = self.scene_path, self.maps.start, self.settings.checkpoint
        yield from (content_digest(Path(each).expanduser()).encode() if each else b"" for each in files)
        yield from (self.background.rgb.tobytes(), ascii((self.episodes, self.settings, self.maps.keep)).encode())
        yield (self.ros or Pace.LOCKSTEP).value.encode()
        for name, goal in self.goals.items():
            yield ascii((name, goal.radius_m, [each.tolist() for each in (goal.points, *goal.via)])).encode()

    def in_a_worker(self, numbers: Iterable[int]) -> Generator[Result, None, None]:
        settings = self.settings
        scene = open_scene(self.scene_path, settings.seed, settings.sim.obj_up)
        yield from self.drive(SimulatedRobot(scene, settings.robot, settings.sim), numbers, lambda step: None)

    def drive(
        self, robot: SimulatedRobot, numbers: Iterable[int], on_step: Callable[[StepRecord], None]
    ) -> Generator[Result, None, None]:
        judge, report = Judge(robot.floor, self.settings.robot.radius_m), Report(self.background)
        number_of = {each.episode_id: number for number, each in enumerate(self.episodes)}
        with closing(self._records(robot, (self.episodes[number] for number in numbers), on_step)) as records:
            for record in records:
                number, goal = number_of[record.episode_id], self.goals.get(record.episode_id)
                verdict = Verdict(record.episode_id, "")
                if goal:
                    verdict = judge.verdict_after(self.episodes[number].changes, robot.building, goal, record)
                section = report.section(number + 1, record, verdict.text)
                yield Result(number, trajectory(record), verdict, section, _ending(record, verdict))

    def _records(
        self, robot: SimulatedRobot, episodes: Iterable[Episode], on_step: Callable[[StepRecord], None]
    ) -> Generator[EpisodeRecord, None, None]:
        # Imported here: one way needs ROS and the other torch, and bad input is refused before either loads.
        if self.ros:
            from sim_bridge.mesh.graph_run import run_through_ros

            yield from run_through_ros(self.scene_path, episodes, self.settings, self.maps, on_step, self.ros)
        else:
            from sim_bridge.mesh.drive import drive_all
            from vln_ros.agent import Agent

            agent = Agent.from_settings(self.settings, warn=lambda _: None)  # Reading the settings has said it all.
            yield from drive_all(agent, robot, episodes, self.maps, on_step)


def follow(course: Course, settings: Settings, out: Path, maps: MapUse, *, ros: Pace | None, jobs: int = 1) -> None:
    robot = SimulatedRobot(course.scene, settings.robot, settings.sim)
    for episode in course.episodes:
        try:
            robot.check_start(episode.start, episode.changes)
        except VlnError as error:
            raise VlnError(f"episode {episode.episode_id}: {error}") from None
    out.mkdir(parents=True, exist_ok=True)
    background, total = top_down(course.scene, settings.sim.floor_height_m), len(course.episodes)
    run = _Run(course.scene_path, course.episodes, course.goals, settings, maps, ros, background)
    results = Results(out, Report(background), run.inputs())
    # The journal holds no maps, so an episode is driven again if its map is wanted.
    if maps.keep:
        results.finished.clear()
    if maps.save_to:
        results.finished.pop(total - 1, None)
    if done := len(results.finished):
        show(f"resuming: {done} of {total} episodes are done")
    elif total == 1:
        show(_heading(course.episodes[0]))

    # A bar only on a terminal, and only once the models have loaded, so that an error is the one line printed.
    with tqdm(total=total, initial=done, unit="episode", disable=None, leave=False, delay=1e-3) as bar:

        def on_step(step: StepRecord) -> None:
            if total == 1:
                show(f"  {_describe(step)}")
            bar.set_postfix_str(f"step {step.state.step + 1}", refresh=False)
            bar.update(0)

        left = [number for number in range(total) if number not in results.finished]
        with closing(_drive(run, robot, left, jobs, on_step)) as driven:
            for result in driven:
                results.add(result)
                if total > 1:
                    show(f"{_heading(course.episodes[result.number])} ({len(results.finished)} of {total})")
                for line in result.ending:
                    show(f"  {line}")
                bar.update()
    results.close()
    if totals := results.totals:
        show(totals)
    if ros not in (None, Pace.LOCKSTEP) and (
        use := use_of_time([each.trajectory for each in results.finished.values()])
    ):
        show(use)
    if maps.save_to:
        show(f"map: {maps.save_to.resolve()}")
    show(f"report: {(out / 'report.html').resolve()}")


def _drive(
    run: _Run, robot: SimulatedRobot, numbers: list[int], jobs: int, on_step: Callable[[StepRecord], None]
) -> Generator[Result, None, None]:
    shared = numbers[:-1] if run.maps.save_to else numbers
    if (jobs := min(jobs, len(shared))) > 1:
        yield from side_by_side(replace(run, maps=replace(run.maps, save_to=None)).in_a_worker, shared, jobs)
        numbers = numbers[len(shared) :]
    if numbers:
        yield from run.drive(robot, numbers, on_step)


def _heading(episode: Episode) -> str:
    return f"{episode.episode_id}: {episode.instruction}"


def _describe(step: StepRecord) -> str:
    decision = step.decision
    if isinstance(decision, Go):
        action = f"go to ({decision.goal.pose.x:.1f}, {decision.goal.pose.y:.1f})"
    else:
        action = "look round" if isinstance(decision, Look) else "stop"
    clause = step.state.clause_text(step.graph.active)
    return f"step {step.state.step + 1:2}  {step.graph.mode.value:9}{action:20} {clause}"


def _ending(record: EpisodeRecord, verdict: Verdict) -> list[str]:
    outcome = record.stop.outcome.name.lower().replace("_", " ")
    ending = f"{outcome} after {len(record.steps)} steps, confidence {record.stop.confidence:.2f}"
    if not record.steps:
        ending = record.stop.message
    elif record.stop.outcome is not Outcome.ARRIVED or is_an_exploration(
        record.steps[-1].state, record.steps[-1].graph
    ):
        ending += f" ({record.stop.message})"
    return [f"{ending}; {verdict.text}" if verdict.text else ending, *guess_lines(record.stop.guesses)]
