"""Sharing the processor with the rest of a robot."""

import os
import sys

from threadpoolctl import threadpool_limits

_SHARE = 0.75


def leave_cores_free() -> None:
    """Hold the libraries that are loaded to a share of the cores, unless `OMP_NUM_THREADS` says otherwise.

    Their threads wait for each other at every operation. With one on each core, any other process holds them all up.
    """
    if "OMP_NUM_THREADS" in os.environ:
        return
    count = max(int(_SHARE * len(os.sched_getaffinity(0))), 1)
    threadpool_limits(count, "blas")
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(min(torch.get_num_threads(), count))
