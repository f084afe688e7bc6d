import errno
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from plyfile import PlyData, PlyElement
from scipy.special import expit

from vln_ros.core.errors import VlnError
from vln_ros.core.files import rewriting
from vln_ros.core.geometry import Pinhole
from vln_ros.perception.gaussians.primitives import Gaussians
from vln_ros.perception.gaussians.settings import MapSettings
from vln_ros.perception.instances.keyframes import Keyframe
from vln_ros.perception.instances.regions import RegionTable
from vln_ros.perception.storage.map_file import SavedMap, load_map, save_map


@pytest.fixture
def saved():
    random, gaussians = np.random.default_rng(0), Gaussians.blank(500)
    for array in vars(gaussians).values():
        array[:] = random.uniform(0.01, 0.99, array.shape)
    gaussians.regions[:] = random.choice([-1, 3, 2**24 + 1], 500)
    columns = [random.random(shape, np.float32) for shape in [(2, 768), 2, (2, 3)]]
    gaussians.keyframes[:] = random.choice([-1, 2, 7], 500)
    keyframes = {
        key: Keyframe(1.7e9 + key / 3, random.random((4, 4)), Pinhole.from_fov(64, 48, 1.1), random.bytes(size))
        for key, size in ((2, 0), (7, 999))
    }
    regions = RegionTable("modèles/my model\n", np.array([3, 2**24 + 1], np.int32), *columns, keyframes)
    regions.last_seen[0], regions.views[0, :2], regions.view_qualities[0, :2] = 7, (7, 2), (0.9, 0.3)
    return SavedMap(
        gaussians, regions, MapSettings(position_prior_m=0.0123), exposures=random.random((2, 9), np.float32)
    )


@pytest.fixture
def path(tmp_path, saved):
    save_map(tmp_path / "map.ply", saved)
    return tmp_path / "map.ply"


def assert_same(loaded, saved):
    np.testing.assert_equal(vars(loaded.gaussians), vars(saved.gaussians))
    np.testing.assert_equal(vars(loaded.regions), vars(saved.regions))
    np.testing.assert_equal(loaded.exposures, saved.exposures)
    assert loaded.settings == saved.settings


def test_a_map_loads_back_bit_for_bit(path, saved):
    assert_same(load_map(path), saved)


def test_so_does_one_with_a_single_gaussian_or_no_regions(path, saved):
    for odd in (replace(saved, gaussians=saved.gaussians[:1]), replace(saved, regions=RegionTable.empty("a model"))):
        save_map(path, odd)
        assert_same(load_map(path), odd)


def test_a_map_that_is_saved_over_while_it_is_read_loads_whole(path, saved, monkeypatch):
    newer, opened = path.with_name("newer.ply"), Path.open
    save_map(newer, replace(saved, gaussians=saved.gaussians[:9]))

    def open_then_save_over(self, *mode):
        file = opened(self, *mode)
        newer.replace(path)
        return file

    monkeypatch.setattr(Path, "open", open_then_save_over)
    assert_same(load_map(path), saved)


def test_a_map_whose_views_lack_their_keyframe_is_refused(path, saved):
    del saved.regions.keyframes[2]
    save_map(path, saved)
    with pytest.raises(VlnError, match="the map is damaged: it lacks keyframe 2"):
        load_map(path)


def test_an_empty_map_does_not_replace_an_earlier_one(path, saved):
    with pytest.raises(VlnError, match="the map is empty"):
        save_map(path, replace(saved, gaussians=Gaussians.blank()))
    assert_same(load_map(path), saved)


def test_the_file_is_a_short_header_and_vertices_alone_as_viewers_demand(path):
    (vertices,) = PlyData.read(path).elements
    header, _, body = path.read_bytes().partition(b"end_header\n")
    assert len(header) < 10_000
    assert len(body) == vertices.data.nbytes


def test_another_reader_finds_the_properties_that_viewers_expect(path, saved):
    vertices, gaussians = PlyData.read(path)["vertex"], saved.gaussians

    def columns(prefix, count):
        return np.column_stack([vertices[f"{prefix}_{index}"] for index in range(count)])

    np.testing.assert_array_equal(np.column_stack([vertices[axis] for axis in "xyz"]), gaussians.means)
    np.testing.assert_array_equal(columns("rot", 4), gaussians.quats)
    np.testing.assert_allclose(np.exp(columns("scale", 3)), gaussians.scales, rtol=1e-5)
    np.testing.assert_allclose(expit(vertices["opacity"]), gaussians.opacities, rtol=1e-5)
    np.testing.assert_allclose(0.5 + columns("f_dc", 3) / (2 * np.sqrt(np.pi)), gaussians.colours, atol=1e-6)
    np.testing.assert_array_equal(vertices["vln_geometric"], gaussians.geometric)


def test_a_map_cut_anywhere_is_refused(path):
    content = path.read_bytes()
    for length in (60, 300, len(content) // 2, len(content) - 1):
        path.write_bytes(content[:length])
        with pytest.raises(VlnError, match=r"map\.ply: the map is truncated"):
            load_map(path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: b"", "the file is empty"),
        (lambda content: b"\x89PNG" + content, "not a PLY file"),
        (lambda content: content.replace(b"map version 2", b"map version 3"), "format version 3"),
        (lambda content: content[:5000] + bytes([content[5000] ^ 1]) + content[5001:], "checksum"),
        (lambda content: content.replace(b"vln_codes_0", b"vln_other_0"), "damaged"),
    ],
)
def test_a_spoilt_map_is_refused(path, spoil, cause):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(VlnError, match=rf"map\.ply: .*{cause}"):
        load_map(path)


@pytest.mark.parametrize("text", [False, True])
def test_another_programs_ply_is_refused(path, text):
    PlyData([PlyElement.describe(np.zeros(3, [(axis, "f4") for axis in "xyz"]), "vertex")], text=text).write(path)
    with pytest.raises(VlnError, match="not a vln_ros map"):
        load_map(path)


# The kernel kills the process when its file reaches the limit, which is in the middle of the vertices.
KILLED_SAVE = """
import resource, signal, sys
from pathlib import Path
from vln_ros.perception.storage.map_file import load_map, save_map
saved = load_map(Path(sys.argv[1]))
saved.gaussians.means += 1
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
save_map(Path(sys.argv[1]), saved)
"""


def test_a_killed_save_leaves_the_earlier_map_whole(path, saved):
    assert subprocess.run([sys.executable, "-c", KILLED_SAVE, path, "SIG_DFL"]).returncode == -signal.SIGXFSZ
    assert [partial.stat().st_size for partial in path.parent.glob(".*.partial")] == [20_000]
    assert_same(load_map(path), saved)


def test_so_does_one_that_runs_out_of_room(path, saved):
    run = subprocess.run([sys.executable, "-c", KILLED_SAVE, path, "SIG_IGN"], capture_output=True, text=True)
    assert "map.ply: cannot write the map: File too large" in run.stderr
    assert list(path.parent.iterdir()) == [path]
    assert_same(load_map(path), saved)


def refuse_links(*_):
    raise OSError(errno.EPERM, "as FAT does")


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("name", ["home.ply", "floor [2] v1.0.PLY"])
def test_saving_over_a_map_keeps_the_last_five(tmp_path, saved, monkeypatch, has_links, name):
    if not has_links:
        monkeypatch.setattr(os, "link", refuse_links)
    path = tmp_path / name
    bystander = path.with_stem(f"{path.stem}~old")
    bystander.write_text("not ours")
    for size in range(1, 13):
        save_map(path, replace(saved, gaussians=saved.gaussians[:size]))
    sizes = {each.stem: len(load_map(each).gaussians) for each in tmp_path.iterdir() if each != bystander}
    assert sizes == {path.stem: 12} | {f"{path.stem}~{size}": size for size in range(7, 12)}
    assert bystander.read_text() == "not ours"


# Each child saves until it is killed. They are forked, so that the imports are paid for once.
ENDLESS_SAVES = """
import os, sys
from pathlib import Path
from vln_ros.perception.storage.map_file import load_map, save_map
path = Path(sys.argv[1])
saved = load_map(path)
for _ in sys.stdin:
    if not (child := os.fork()):
        print(os.getpid(), flush=True)
        while True:
            save_map(path, saved)
    os.waitpid(child, 0)
    print("ended", flush=True)
"""


def test_kills_at_any_moment_leave_whole_files_and_no_pile_of_partial_ones(path, saved):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS_SAVES, path], **pipes) as parent:
        for delay_s in np.linspace(0.005, 0.04, 25):
            print(file=parent.stdin, flush=True)
            child = int(parent.stdout.readline())
            time.sleep(delay_s)
            os.kill(child, signal.SIGKILL)
            parent.stdout.readline()
            for each in (path, *path.parent.glob("map~*.ply")):
                assert_same(load_map(each), saved)
            assert len(list(path.parent.glob(".*"))) <= 1
    save_map(path, saved)
    assert len(list(path.parent.iterdir())) <= 6
    assert not list(path.parent.glob(".*"))


def test_a_save_leaves_the_partial_file_of_one_that_is_under_way(path, saved):
    with rewriting(path.with_name("other.ply")) as file:
        file.write(b"slow")
        save_map(path, saved)
    assert path.with_name("other.ply").read_bytes() == b"slow"
