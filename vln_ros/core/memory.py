"""Giving memory back to the system."""

import ctypes
import gc
import sys


def release_freed_memory() -> None:
    """For after something large has been dropped: glibc would keep its small blocks for this process's later use."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
