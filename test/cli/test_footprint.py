import mmap
import os
import subprocess
import sys
import threading

import pytest

from vln_ros.bench import footprint
from vln_ros.bench.footprint import gpu_mb, mapped_mb, own_mb, peak_mb_during

SIZE = 40_000_000
READER = """
import mmap, sys
file = open(sys.argv[1], "rb")
pages = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
while words := input().split():
    held = pages[int(words[0]) : int(words[1])]
    print(flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_page_of_a_file_counts_once_however_many_hold_it(tmp_path):
    (path := tmp_path / "weights").write_bytes(os.urandom(mmap.PAGESIZE) * (SIZE // mmap.PAGESIZE))
    command, pipes = [sys.executable, "-c", READER, path], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as first, subprocess.Popen(command, **pipes) as second:

        def after_reading(*spans):
            for reader, (start, end) in zip((first, second), spans, strict=True):
                reader.stdin.write(b"%d %d\n" % (start, end))
                reader.stdin.flush()
                reader.stdout.readline()
            return mapped_mb([first.pid, second.pid]), own_mb(first.pid)

        before, after = after_reading((0, 0), (0, 0)), after_reading((0, SIZE // 2), (SIZE // 4, 3 * SIZE // 4))
        for reader in (first, second):
            reader.kill()
    assert after[0] - before[0] == pytest.approx(30, abs=3)
    assert after[1] - before[1] == pytest.approx(20, abs=3)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_peak_counts_a_file_that_was_mapped_and_dropped_again(tmp_path, monkeypatch):
    (path := tmp_path / "weights").write_bytes(bytes(SIZE))
    pid, sampled = os.getpid(), threading.Event()
    monkeypatch.setattr(footprint, "_SAMPLE_S", 0.01)
    monkeypatch.setattr(footprint, "mapped_mb", lambda pids: (mapped_mb(pids), sampled.set())[0])

    def load_and_drop():
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as pages:
            assert pages.find(b"x") < 0
            for _ in range(2):  # The first sample may have begun before the pages were read.
                sampled.clear()
                assert sampled.wait(10)

    peak_mb = peak_mb_during(load_and_drop, [pid])
    assert peak_mb - (own_mb(pid) + mapped_mb([pid])) == pytest.approx(40, abs=10)


def test_only_the_named_processes_count_on_a_gpu(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert gpu_mb([7]) is None
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\nprintf '7, 100\\n8, 900\\n9, 50\\n10, [N/A]\\n'")
    tool.chmod(0o755)
    assert gpu_mb([7, 9]) == pytest.approx(157.3, abs=0.1)
    assert gpu_mb([10]) is None
