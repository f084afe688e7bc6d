"""`python -m vln_ros.nodes.runtime.child_process MODULE`: run a node's `main` for as long as standard input is open.

The absolute path of a program may stand for the module. The kernel closes a pipe however its writer ends, so the node
cannot outlive the process that started it.
"""

import os
import signal
import sys
import threading
import time
from importlib import import_module

GRACE_S = 5.0
_POLL_S = 0.1


def _end_with_input(pid: int) -> None:
    """End this process, or its parent."""
    os.read(sys.stdin.fileno(), 1)
    deadline_s, number = time.monotonic() + GRACE_S, int(signal.SIGTERM)
    while pid in (os.getpid(), os.getppid()):
        os.kill(pid, number if time.monotonic() < deadline_s else signal.SIGKILL)
        number = 0
        time.sleep(_POLL_S)


if __name__ == "__main__":
    own_pid = os.getpid()
    if not sys.argv[1].startswith("/"):
        threading.Thread(target=_end_with_input, args=[own_pid], daemon=True).start()
        raise SystemExit(import_module(sys.argv[1]).main())
    if os.fork():
        os.execv(sys.argv[1], sys.argv[1:])
    _end_with_input(own_pid)
