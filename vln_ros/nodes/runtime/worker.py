"""What all the nodes share: a lifecycle, callbacks that only take note, and one worker that does the rest."""

from __future__ import annotations

import gc
import math
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from std_msgs.msg import Header

from vln_ros.core.errors import VlnError, first_line
from vln_ros.nodes.runtime.cores import leave_cores_free
from vln_ros.nodes.runtime.parameters import declare_settings
from vln_ros.nodes.settings import NodeSettings

S = TypeVar("S", bound=NodeSettings)

REFUSED = 2
"""The exit status of a node whose last line of output says why it cannot start."""

_POLL_S = 0.05
_FAREWELL_S = 0.2  # For the last results to leave.


class WorkerNode(LifecycleNode, Generic[S]):
    """Slow work runs as jobs, in order, outside the executor, which so stays free for cancels and heartbeats.

    Attributes:
        active: Whether the lifecycle's state is `active`.
        closing: Set it to end `work`.
        resting: Jobs to run whenever the node is deactivated, and when `work` ends.
    """

    def __init__(self, name: str, defaults: S, **options: Any) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **options)
        self.settings = declare_settings(self, name, defaults)
        self.active = self.closing = False
        self.resting: list[Callable[[], None]] = []
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future]] = queue.SimpleQueue()
        self._working, self._news = threading.Lock(), threading.Event()
        self._refusal = ""

    def load(self) -> None:
        """Load what takes long."""

    def unload(self) -> None:
        """Free it again."""

    def idle(self) -> bool:
        """Do a moment's work that can wait, while the node is active and has no job. Returns whether there was any."""
        return False

    def start(self) -> None:
        """Configure and activate, unless a lifecycle manager is to. Raises `VlnError` if that fails."""
        if self.settings.ros.autostart:
            if self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                raise VlnError(self._refusal)
            self.trigger_activate()

    def on_configure(self, _: Any) -> TransitionCallbackReturn:
        try:
            with self._working:
                self.load()
            if self.settings.ros.is_live:
                leave_cores_free()
        except Exception as error:
            self._refusal = self.explain(error)
            self.get_logger().error(f"cannot be configured: {self._refusal}")
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _: Any) -> TransitionCallbackReturn:
        self.active = True
        self.get_logger().info("ready")
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: Any) -> TransitionCallbackReturn:
        self.active = False
        self.submit(self._rest)
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _: Any) -> TransitionCallbackReturn:
        with self._working:
            self.unload()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, _: Any) -> TransitionCallbackReturn:
        self.closing = True
        return TransitionCallbackReturn.SUCCESS

    def work(self) -> None:
        """Run jobs until `closing` is set and none is left."""
        while not (self.closing and self._jobs.empty()):
            if self._jobs.empty() and self._idled():
                continue
            with suppress(queue.Empty):
                job, outcome = self._jobs.get(timeout=_POLL_S)
                with self._working:
                    self._run(job, outcome)
        self._rest()
        time.sleep(_FAREWELL_S)

    def _run(self, job: Callable[[], Any], outcome: Future) -> None:
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(VlnError(self.explain(error)))
        if executor := self.executor:
            executor.wake()

    def _idled(self) -> bool:
        try:
            with self._working:
                return self.active and self.idle()
        except Exception as error:
            self.get_logger().warning(self.explain(error), throttle_duration_sec=5)
            return False

    def _rest(self) -> None:
        for job in self.resting:
            job()

    def every(self, period_s: float, callback: Callable[[], object]) -> None:
        """On the steady clock, because simulated time stands still while a stage thinks."""
        self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def submit(self, job: Callable[[], Any]) -> Future:
        outcome = Future()
        self._jobs.put((job, outcome))
        return outcome

    def submit_aside(self, job: Callable[[], Any]) -> Future:
        """Run a job at once, on a thread of its own, so that it neither waits for others nor holds them up."""
        outcome = Future()
        threading.Thread(target=self._run, args=(job, outcome), daemon=True).start()
        return outcome

    def serve(self, service: Any, name: str, answer: Callable[[Any], Any], aside: bool = False) -> None:
        """Offer a service whose answers are jobs."""
        submit = self.submit_aside if aside else self.submit

        async def callback(request: Any, _: Any) -> Any:
            return await submit(lambda: answer(request))

        # In the default group, the wait would hold up every other callback.
        self.create_service(service, name, callback, callback_group=ReentrantCallbackGroup())

    def serve_or_explain(
        self, service: Any, name: str, fields: Callable[[Any], dict[str, Any]], aside: bool = False
    ) -> None:
        """The same for a response with `success` and `message`, which tell of any error."""

        def respond(request: Any) -> Any:
            try:
                return service.Response(success=True, **fields(request))
            except Exception as error:
                return service.Response(success=False, message=self.explain(error))

        self.serve(service, name, respond, aside)

    def call(self, client: Client, request: Any, timeout_s: float, check: Callable[[], None]) -> Any:
        """In a job, wait for another node's service. The response is None if the time runs out."""
        responses = []

        def send() -> None:
            client.call_async(request).add_done_callback(lambda answer: responses.append(answer.result()))

        if self.wait_for(client.service_is_ready, timeout_s, check):
            # rclpy loses an answer that arrives while another thread is still sending its request.
            self.executor.create_task(send)
            self.wait_for(lambda: responses, timeout_s, check)
        return next(iter(responses), None)

    def wait_for(
        self, condition: Callable[[], object], timeout_s: float = math.inf, check: Callable[[], None] = lambda: None
    ) -> bool:
        """In a job, wait until callbacks have made a condition true. `check` may raise, to end the wait."""
        deadline_s = time.monotonic() + timeout_s
        while True:
            self._news.clear()
            check()
            if condition():
                return True
            if time.monotonic() >= deadline_s:
                return False
            self._news.wait(_POLL_S)

    def header(self, frame: str) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=frame)

    def explain(self, error: Exception) -> str:
        """One line about an error. Any but a `VlnError` is a bug, and its traceback is logged."""
        if isinstance(error, VlnError):
            return str(error)
        self.get_logger().error("".join(traceback.format_exception(error)), throttle_duration_sec=1)
        return f"{type(error).__name__}: {first_line(error)}"

    @contextmanager
    def spinning(self) -> Iterator[None]:
        """Run the callbacks in a thread of their own, and destroy the node afterwards."""
        executor, done = SingleThreadedExecutor(context=self.context), threading.Event()
        executor.add_node(self)

        def spin() -> None:
            while not done.is_set():
                try:
                    executor.spin_once(timeout_sec=0.5)
                except Exception as error:  # One broken message must not end the node.
                    self.get_logger().warning(self.explain(error), throttle_duration_sec=5)
                self._news.set()

        thread = threading.Thread(target=spin, name=f"{self.get_name()} callbacks", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            executor.wake()
            thread.join()
            self.destroy_node()


def run_node(make: Callable[[], WorkerNode]) -> int:
    """Run a node until SIGINT or SIGTERM, and return the exit status."""
    # rclpy's own handlers would shut ROS down before a goal could be cancelled.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        _on_signals(signal.default_int_handler)
        node = make()
        with node.spinning():
            node.start()
            _on_signals(lambda *_: setattr(node, "closing", True))
            node.work()
    except VlnError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        pass
    finally:
        rclpy.shutdown()
        gc.freeze()  # Collecting torch's objects at exit can take longer than a launch file waits.
    return 0


def _on_signals(handler: Callable[..., Any]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)
