"""The memory that some processes hold. It needs Linux."""

import mmap
import re
import shutil
import subprocess
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from vln_ros.core.geometry import Array

_PRESENT_AND_SHAREABLE = np.uint64(1 << 63 | 1 << 61)  # Bits of an entry in /proc/PID/pagemap.
_SAMPLE_S = 0.25


def own_mb(pid: int) -> float:
    """A process's heap and stacks."""
    return int(re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def mapped_mb(pids: Iterable[int]) -> float:
    """The pages of libraries, weights and shared memory that any of the processes holds, each counted once.

    With each one's `own_mb`, that is their PSS on a machine where nothing else runs. PSS itself would fall whenever
    another program used the same files.
    """
    pages = defaultdict(list)
    for pid in pids:
        for file, numbers in _mapped_pages(pid):
            pages[file].append(numbers)
    return sum(len(np.unique(np.concatenate(each))) for each in pages.values()) * mmap.PAGESIZE / 1e6


def peak_mb_during(task: Callable[[], object], pids: Collection[int]) -> float:
    """Do a task, and return the most that the processes held meanwhile, in `own_mb` and `mapped_mb` together.

    Files count, because a model that is loaded and dropped again has its weights in one.
    """
    done = threading.Event()

    def samples() -> Iterator[float]:
        while not done.wait(_SAMPLE_S):
            yield sum(map(own_mb, pids)) + mapped_mb(pids)

    with ThreadPoolExecutor(1) as pool:
        peak_mb = pool.submit(lambda: max(samples(), default=0.0))
        try:
            task()
        finally:
            done.set()
        return peak_mb.result()


def gpu_mb(pids: Iterable[int]) -> float | None:
    """What the processes hold on GPUs, with their CUDA contexts. None if the driver lists none of them."""
    if not shutil.which("nvidia-smi"):
        return None
    command = ["nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits"]
    rows = re.findall(r"^(\d+), (\d+)$", subprocess.run(command, capture_output=True, text=True).stdout, re.MULTILINE)
    wanted = set(pids)
    return sum(int(size_mib) for pid, size_mib in rows if int(pid) in wanted) * 2**20 / 1e6 or None


def _mapped_pages(pid: int) -> Iterator[tuple[tuple[str, str], Array]]:
    """For each mapping of a file, its device and inode, and which of the file's pages are in memory."""
    with Path(f"/proc/{pid}/pagemap").open("rb", buffering=0) as pagemap:
        for line in Path(f"/proc/{pid}/maps").read_text(errors="replace").splitlines():
            span, _, offset, device, inode = line.split()[:5]
            if inode != "0":
                first, end = (int(address, 16) // mmap.PAGESIZE for address in span.split("-"))
                pagemap.seek(8 * first)
                flags = np.frombuffer(pagemap.read(8 * (end - first)), np.uint64) & _PRESENT_AND_SHAREABLE
                present = np.flatnonzero(flags == _PRESENT_AND_SHAREABLE)
                yield (device, inode), int(offset, 16) // mmap.PAGESIZE + present
