import pytest

from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.core.files import replacing

CLEAN = "robot:\n  radius_m: 0.3\npolicy.max_steps: 7\n"


def from_file(tmp_path, content):
    path = tmp_path / "settings.yaml"
    path.write_bytes(content)
    return Settings().changed_by_file(path)


def test_text_is_converted_to_each_settings_type():
    changed = Settings().changed({"robot.radius_m": "0.25", "language": {"progress_prior": "False"}})
    assert (changed.robot.radius_m, changed.language.progress_prior) == (0.25, False)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"robot.radius": 1}, "unknown setting 'robot.radius'; did you mean robot.radius_m"),
        ({"robot.radius_m": "-1"}, "robot.radius_m='-1'"),
        ({"robot.radius_m": "nan"}, "robot.radius_m='nan'"),
        ({"robot.radius_m": True}, "robot.radius_m=True"),
        ({"perception.min_depth_m": 9}, "must be below max_depth_m"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(VlnError, match=message):
        Settings().changed(changes)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"# mine\nsim:\n{CLEAN}".encode(),
        f"checkpoint:\ndevice: Auto\n{CLEAN}".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert from_file(tmp_path, content) == Settings().changed({"robot.radius_m": 0.3, "policy.max_steps": 7})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"- 1\n", "key: value"),
        (b"robot:\n\tradius_m: 1\n", r"line 2: .*'\\tradius_m: 1'"),
        (b"robot: [\n", "line 2"),
        (b"seed: !!python/object/apply:os.getpid []\n", "python/object"),
        (b"seed: 1\nseed: 2\n", "seed is given twice"),
        (b"robot:\n  radius_m: 0.3\nrobot.radius_m: 0.4\n", "robot.radius_m is given twice"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name(tmp_path, content, message):
    with pytest.raises(VlnError, match=f"settings.yaml: .*{message}") as caught:
        from_file(tmp_path, content)
    assert "\n" not in str(caught.value)


def test_a_section_may_be_given_in_two_parts(tmp_path):
    robot = from_file(tmp_path, b"robot:\n  radius_m: 0.3\nseed: 1\nrobot:\n  height_m: 0.5\n").robot
    assert (robot.radius_m, robot.height_m) == (0.3, 0.5)


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("earlier")

    def write():
        with replacing(path) as partial:
            partial.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept", "earlier")]


def test_a_choice_may_be_in_any_letter_case():
    assert Settings().changed({"models.segmenter": "SAM2", "benchmark.simulator": "mattersim"}) == Settings().changed(
        {"models.segmenter": "sam2", "benchmark.simulator": "MatterSim"}
    )


def test_settings_know_which_were_given_even_at_their_defaults():
    settings = Settings(seed=0).changed({"robot.radius_m": 0.18}).changed({"learned": {"use": {"cgip": False}}})
    assert settings.given() == {"seed", "robot.radius_m", "learned.use.cgip"}
