"""How the nodes and the simulated robot keep time with each other."""

from enum import Enum


class Pace(Enum):
    LOCKSTEP = "lockstep"  # The world waits for the agent.
    REAL_TIME = "real time"  # It does not, and the simulator stands in for Nav2.
    NAV2 = "real time, on Nav2"
