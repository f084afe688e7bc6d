import os
import sys
from types import SimpleNamespace

import pytest

from vln_ros.nodes.runtime import cores


@pytest.mark.parametrize(
    ("count", "is_told", "wanted"), [(1, False, [1]), (2, False, [1]), (6, False, [4]), (6, True, [])]
)
def test_a_share_of_the_cores_is_left_free_unless_the_user_has_chosen(monkeypatch, count, is_told, wanted):
    blas, torch = [], []
    monkeypatch.setattr(os, "environ", {"OMP_NUM_THREADS": "6"} if is_told else {})
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(count))
    monkeypatch.setattr(cores, "threadpool_limits", lambda limit, _: blas.append(limit))
    monkeypatch.setitem(
        sys.modules, "torch", SimpleNamespace(get_num_threads=lambda: count, set_num_threads=torch.append)
    )
    cores.leave_cores_free()
    monkeypatch.undo()
    assert blas == torch == wanted
