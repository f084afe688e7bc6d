"""A building of rectangles that is known whole, and a robot that is put wherever the policy sends it."""

import math

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from vln_ros.core.geometry import Pose, wrap_angle
from vln_ros.core.types import (
    FloorPlan,
    Go,
    Ground,
    Instance,
    InstructionState,
    NavigationGraph,
    Stop,
    SubgoalScores,
    View,
    World,
    is_floor,
)
from vln_ros.language.parsing.rules import read_plan
from vln_ros.language.unseen import by_shape, resolved
from vln_ros.policy.executive import GroundedPolicy
from vln_ros.policy.settings import PolicySettings

CELL_M = 0.1


class DrawnFloor:
    """`spaces` and `sills` are ranges of x and y, and all round them is wall. `things` are (name, x, y).

    The whole is turned by `yaw` in the robot's world. What goes in and what comes out is as it was drawn.
    """

    def __init__(self, spaces, sills=(), things=(), yaw=0.0):
        self.yaw, self.things = yaw, things
        self.turn = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
        corners = np.array([(x, y) for xs, ys in spaces for x in xs for y in ys]) @ self.turn.T
        corner = corners.min(axis=0).round(1) - 1
        shape = ((corners.max(axis=0) + 1 - corner) / CELL_M).astype(int)
        centres = corner + (np.moveaxis(np.indices(shape), 0, -1) + 0.5) * CELL_M
        x, y = np.moveaxis(centres @ self.turn, -1, 0)
        masks = [(x > xs[0]) & (x < xs[1]) & (y > ys[0]) & (y < ys[1]) for xs, ys in (*spaces, *sills)]
        rooms = np.select(masks, range(1, len(masks) + 1))
        cells = np.where(rooms, Ground.FLOOR, ndimage.maximum_filter(rooms > 0, 3) * Ground.WALL)
        cells[rooms > len(spaces)] = Ground.SILL
        self.plan = FloorPlan(cells.astype(np.uint8), corner, CELL_M)
        self._free_m = ndimage.distance_transform_edt(is_floor(cells)) * CELL_M - 0.3
        self._rooms, self._nodes = rooms, centres[::4, ::4][self._free_m[::4, ::4] >= 0]
        self.policy = GroundedPolicy(PolicySettings(max_steps=25), 0.5)

    def cut_off(self, ys):
        """A drop over a range of y, beyond which the floor is seen but not reached. The whole must not be turned."""
        y = self.plan.corner[1] + (np.arange(self.plan.cells.shape[1]) + 0.5) * CELL_M
        self.plan.cells[is_floor(self.plan.cells) & (y > ys[0]) & (y < ys[1])] = Ground.DROP
        self._nodes = self._nodes[self._nodes[:, 1] < ys[0] - 0.3]
        return self

    def follow(self, instruction, x, y, yaw=0.0, on_step=lambda pose: pose):
        """The stop, and [2] where it was made."""
        plan, pose = read_plan(instruction, ()), Pose(*self.turn @ (x, y), wrap_angle(yaw + self.yaw))
        self.policy.reset()
        for step in range(60):
            world = self.world(pose := on_step(pose), step)
            decision = self.policy.decide(world, self._state(plan, world))
            if isinstance(decision, Stop):
                return decision, pose.xy @ self.turn
            is_a_drive = isinstance(decision, Go)
            pose = decision.goal.pose if is_a_drive else Pose(pose.x, pose.y, pose.yaw + sum(decision.turns_rad))
        raise AssertionError("it does not stop")

    def world(self, pose, step=0):
        points = np.vstack([pose.xy, self._nodes])
        cells = tuple(((points - self.plan.corner) / CELL_M).astype(int).T)
        edges = cKDTree(points).query_pairs(0.6, output_type="ndarray")
        edge_m = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1) + 1e-6
        unseen_m2, zeros = np.zeros((len(points), 24)), np.zeros(len(points))
        arrays = np.column_stack([points, zeros]), edges, edge_m, self._free_m[cells].clip(0), unseen_m2, zeros
        graph = NavigationGraph(*arrays, self._rooms[cells], 3.0, floor_plan=self.plan)
        instances = tuple(self._instance(name, self.turn @ xy) for name, *xy in self.things or [("wall", 0, 0)])
        return World(1, step, pose, (View(pose.yaw, 0, math.pi / 2, np.ones(1)),), graph, instances, np.zeros((0, 20)))

    def _instance(self, name, xy):
        rooms = ndimage.grey_dilation(self._rooms, 3)
        cell = tuple(((xy - self.plan.corner) / CELL_M).astype(int))
        room = self._rooms[cell] or rooms[cell]  # One that hangs on a wall is in the room beside it.
        return Instance(name, np.append(xy, 1), np.array([0.3, 0.3, 2]), np.ones(1), room=room)

    def _state(self, plan, world):
        scores, zeros = [], np.zeros(len(world.graph), np.float32)
        for subgoal, motion, _ in (resolved(each, world) for each in plan.subgoals):
            name = subgoal.landmark.phrase if subgoal.landmark else ""
            relevance = np.array([0.95 * (each.id == name) for each in world.instances], np.float32)
            nodes = zeros + (0.5 if name == "room" else by_shape(name, world.graph))
            of_instances = relevance, relevance, 0 * relevance, relevance < 0
            scores.append(SubgoalScores(motion, float(relevance.max()), *of_instances, nodes, zeros, zeros))
        probs = np.eye(len(scores))[self.policy.graph().active]
        spans = tuple(each.span for each in plan.subgoals)
        return InstructionState(1, world.step, plan.tokens, spans, probs, zeros, zeros, tuple(scores))
