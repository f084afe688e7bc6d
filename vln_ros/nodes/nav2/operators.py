"""Noticing that someone else gives Nav2 goals: a person in RViz, a fleet manager, another policy node."""

from functools import partial

from vln_ros.nodes import topics
from vln_ros.nodes.nav2.action import Nav2Action
from vln_ros.nodes.nav2.goal_list import GoalIds, GoalList
from vln_ros.nodes.runtime.goals import Code, Ended
from vln_ros.nodes.runtime.worker import WorkerNode
from vln_ros.nodes.settings import NodeSettings

_TASKS = ("navigate_through_poses", "follow_waypoints", "follow_gps_waypoints", "dock_robot", "undock_robot")
_BEHAVIOURS = ("backup", "drive_on_heading", "assisted_teleop")


class OperatorWatch:
    """Nav2 sends goals to its own behaviours to recover, so theirs count only while it is not navigating.

    A recovery may outlive the goal that it was for.
    """

    def __init__(
        self, node: WorkerNode[NodeSettings], ids: GoalIds, navigate: Nav2Action, spin: Nav2Action | None
    ) -> None:
        def listed(name: str) -> GoalList:
            return GoalList(node, topics.beside(node.settings.ros.navigate_action, name))

        self._ids, self._navigate = ids, navigate
        self._behaviours = [spin.goals if spin else listed("spin"), *map(listed, _BEHAVIOURS)]
        self._lists = [navigate.goals, *map(listed, _TASKS), *self._behaviours]
        self._sent_to = ""
        self._recoveries: dict[GoalList, set[bytes]] = {each: set() for each in self._behaviours}
        for goals in self._lists:
            goals.listeners.append(partial(self._note, goals))

    def reset(self) -> None:
        self._sent_to = ""

    def check(self) -> None:
        """Raise `Ended` if someone else has sent a goal since `reset`, even one that is over."""
        if self._sent_to:
            raise Ended(Code.INTERRUPTED, f"someone else sent a goal to {self._sent_to}")

    def trouble(self) -> Ended | None:
        """Whether someone else's goal is running, whenever it was sent."""
        for goals in self._lists:
            if self._are_anothers(goals, goals.running()):
                return Ended(Code.INTERRUPTED, f"someone else's goal is running on {goals.name}")
        return None

    def _note(self, goals: GoalList, new: set[bytes]) -> None:
        if self._is_recovering(goals):
            self._recoveries[goals] = (self._recoveries[goals] | new) & goals.statuses.keys()
        if self._are_anothers(goals, new):
            self._sent_to = goals.name

    def _are_anothers(self, goals: GoalList, ids: set[bytes]) -> bool:
        unknown = ids - self._recoveries.get(goals, set())
        return not (all(map(self._ids.is_ours, unknown)) or self._is_recovering(goals))

    def _is_recovering(self, goals: GoalList) -> bool:
        """Nav2 lists a goal of ours only some time after it was sent."""
        return goals in self._behaviours and bool(self._navigate.is_running or self._navigate.goals.running())
