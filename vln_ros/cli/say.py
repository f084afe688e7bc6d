"""`vln say`: one instruction to a running robot."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vln_ros.cli.common.outputs import make_folder
from vln_ros.cli.common.terminal import show
from vln_ros.core.errors import VlnError
from vln_ros.core.files import replacing
from vln_ros.core.plans.endings import guess_lines
from vln_ros.core.plans.requests import request_text
from vln_ros.core.types import Guess
from vln_ros.nodes.runtime.availability import require_ros

_LOOK, _STOP = 1, 2  # As in the Decision message.
_UNSURE_STATUS = 3  # 1 is any failure, and 2 a bad command line.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="+", help="what the robot is to do, in words or JSON; Ctrl-C stops it")
    parser.add_argument("--namespace", default="/", help="the robot's (the simulator's is /sim)")
    parser.add_argument("--wait-s", type=float, default=10.0, metavar="S", help="for the policy node (default 10)")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="if it ends unsure, save its guesses' pictures")
    parser.epilog = (
        f"The exit status is 0 if the robot did as it was told, {_UNSURE_STATUS} if it is unsure, and else 1."
    )


def run(args: argparse.Namespace) -> int:
    instruction = request_text(" ".join(args.instruction))
    require_ros()
    if args.pictures:
        make_folder("--pictures", args.pictures)
    from vln_ros.nodes.clients.navigator import Navigator

    with Navigator(args.namespace, args.wait_s) as navigator:
        navigator.follow(instruction, _show_step)
        result, guesses = navigator.wait(), navigator.guesses
    assert result, "it waited without a limit"
    if result.code == result.UNSURE:
        for line in result.message, *guess_lines(guesses):
            show(line)
        if args.pictures:
            _save_pictures(guesses, args.pictures, result.episode)
        return _UNSURE_STATUS
    if result.code in (result.STOPPED, result.REMEMBERED):
        show(result.message)
    elif result.code == result.ARRIVED:
        skipped = result.message.removeprefix("arrived")
        show(f"arrived after {result.steps} steps, confidence {result.confidence:.2f}{skipped}")
    else:
        raise VlnError(f"{result.message} (code {result.code})")
    return 0


def _save_pictures(guesses: Sequence[Guess], folder: Path, episode: int) -> None:
    """They are named by the episode, so those of earlier instructions stay."""
    for number, guess in enumerate(guesses, 1):
        if not guess.jpeg:
            show(f"the map has no picture of guess {number}")
            continue
        path = folder / f"{episode}-guess-{number}.jpg"
        with replacing(path) as partial:
            partial.write_bytes(guess.jpeg)
        show(f"picture: {path.resolve()}")


def _show_step(feedback: Any) -> None:
    for line in () if feedback.step else feedback.plan_lines:
        show(f"plan: {line}")
    at = feedback.waypoint.pose.position
    action = {_LOOK: "look round", _STOP: "stop"}.get(feedback.decision, f"go to ({at.x:.1f}, {at.y:.1f})")
    show(f"step {feedback.step + 1:2}  {feedback.mode:9}{action:20} {feedback.active_text}")
