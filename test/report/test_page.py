import base64
import io
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from unsure import JPEG, UNSURE

from sim_bridge.house import generate_house
from vln_ros.core.geometry import Pinhole, camera_pose
from vln_ros.report import Report


class Page(HTMLParser):
    """What a browser would find: the tags with their attributes, and the text."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.pieces.append(data)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@pytest.fixture
def publish(background, tmp_path):
    def write(*records, verdict=""):
        report = Report(background)
        sections = [report.section(number, record, verdict) for number, record in enumerate(records, 1)]
        report.write(tmp_path / "report.html", sections)
        return Page(tmp_path / "report.html")

    return write


def test_tells_the_story_of_each_step(publish, make_record):
    page = publish(make_record())
    assert "drove 2.0 m and stopped at step 3: it believes that it has arrived (confidence 87%)" in page.text
    assert "Step 1: look Look round: turn 90° left, then 45° right." in page.text
    assert "Step 2: explore Go to the place 2.0 m left." in page.text
    assert "Leave the room 25% and find it 75%" in page.text
    clauses = [name for name in page.values("class") if name.startswith("clause")]
    assert [name == "clause active" for name in clauses] == [True, False, True, False, False, True]


def test_each_step_shows_its_view_and_three_uncertainties(publish, make_record):
    rgb = np.full((224, 448, 3), (255, 0, 128), np.uint8)
    images = [attributes for tag, attributes in publish(make_record(rgb=rgb)).tags if tag == "img"]
    assert len(images) == 12
    means = {
        image["alt"].split()[0]: np.mean(Image.open(io.BytesIO(base64.b64decode(image["src"].split(",")[1]))), (0, 1))
        for image in images
    }
    assert means["view"] == pytest.approx((255, 0, 128), abs=4)
    assert means["geometric"].sum() > means["appearance"].sum() > means["semantic"].sum()


def test_draws_the_path_where_it_was_driven(publish, make_record):
    page = publish(make_record())
    (path,) = [attributes["d"] for _, attributes in page.tags if attributes.get("id") == "e1-path"]
    assert path.startswith("M100 300 ")
    assert path.endswith(" 100 100")
    assert "1,2" in page.pieces


def test_html_from_the_user_stays_text(publish, make_record):
    tokens = ("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "&amp;", "{{ 6 * 7 }}", '"><b>', "冰箱")
    episode_id, verdict = '"><svg onload=alert(1)>', "<i>right</i>"
    page = publish(make_record(episode_id, tokens), verdict=verdict)
    plain = publish(make_record(), verdict="right")
    assert [(tag, *attributes) for tag, attributes in page.tags] == [
        (tag, *attributes) for tag, attributes in plain.tags
    ]
    for text in (" ".join(tokens), episode_id, verdict):
        assert text in page.text


def test_needs_nothing_but_itself(publish, make_record):
    page = publish(make_record(), make_record("second"))
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    for link in page.values("src") + page.values("href"):
        assert link.startswith("data:image/webp") or link.removeprefix("#") in ids
    assert not re.search(r"url\(|@import", page.text)


def test_the_judge_has_a_column_only_where_there_is_one(publish, make_record):
    assert "judge" not in publish(make_record()).text
    assert "The judge says: 3.2 m away" in publish(make_record(), verdict="3.2 m away").text


def test_an_episode_that_never_moved_or_decided(publish, make_record):
    assert "stayed still" in publish(replace(make_record(), steps=(), path=np.zeros((1, 2)))).text


def test_six_hundred_steps_of_six_views_fit_in_30_mb(publish, make_record, tmp_path):
    house = generate_house(0)
    centre, camera = np.array([*house.rooms[0].box.mean(axis=0), 1]), Pinhole.from_fov(224, 224, np.pi / 2)
    record = make_record(rgb=np.hstack([house.scene().render(camera, camera_pose(centre, yaw))[0] for yaw in range(6)]))
    publish(replace(record, steps=record.steps * 4))
    assert (tmp_path / "report.html").stat().st_size * 600 / 12 < 30e6


def test_an_unsure_ending_shows_each_guess_with_its_picture_and_place(publish, make_record):
    page = publish(replace(make_record(), stop=UNSURE))
    assert "it is unsure whether it has found what was asked for, and puts the chance at 50%" in page.text
    assert (
        "Guess 1: 50% at (2.0, 1.0), 2.2 m ahead right no picture Guess 2: 25% at (4.0, 2.0), 4.0 m ahead" in page.text
    )
    (picture,) = (uri for uri in page.values("src") if uri.startswith("data:image/jpeg;base64,"))
    assert base64.b64decode(picture.partition(",")[2]) == JPEG
    assert page.values("class").count("match") == 2
    assert "badge unsure" in page.values("class")
