"""A box's best views, cut from the keyframes and embedded."""

import math

import cv2
import numpy as np
import pytest
from toy_flat import ByColour, Flat
from toy_stages import meaning

from vln_ros.core.geometry import Pose
from vln_ros.core.types import Box

SOFA, DESK = (Box(np.array([5, y, 0.45]), np.array([0.5, 0.5, 0.9])) for y in (-1, 1))


def seen_from(*xs, **changes):
    flat = Flat(("sofa", 5, -1), ("desk", 5, 1), **{"perception.min_novelty": 0.0} | changes)
    for x in xs:
        flat.robot.place(Pose(x, 0))
        flat.agent.see(flat.robot.capture(), flat.robot.pose)
    return flat.agent.perception.map


def test_the_crops_show_the_box_from_the_places_where_it_is_largest_and_whole():
    sofa, desk = seen_from(0.5, 1.5, 2.5).close_ups([SOFA, DESK])
    assert [
        [float(crop.whole @ meaning(name)) for crop in each.crops] for each, name in [(sofa, "sofa"), (desk, "desk")]
    ] == [pytest.approx([1, 1])] * 2
    # The camera's focal length is 48 px, and the near face of the box is 2.25 m off.
    assert sofa.crops[0].size_px == pytest.approx(48 * math.sqrt(0.9 * 0.64) / 2.25, rel=0.1)
    assert sofa.crops[0].size_px > sofa.crops[1].size_px
    assert sofa.crops[0].shown == 1
    blue, green, red = cv2.imdecode(np.frombuffer(sofa.jpeg, np.uint8), cv2.IMREAD_COLOR)[112, 112].astype(int)
    assert red > 3 * max(blue, green)


def test_a_step_pays_for_so_many_new_crops_and_none_twice(monkeypatch):
    built, passes, encode = seen_from(1.5, 2.5, **{"perception.max_crops": 2}), [], ByColour.encode_one
    monkeypatch.setattr(ByColour, "encode_one", lambda *given: passes.append(1) or encode(*given))
    shifted = Box(SOFA.position + 0.02, SOFA.size_m)
    answered = [(len(built.close_ups([box, DESK])), len(passes)) for box in (SOFA, shifted, SOFA)]
    assert answered == [(1, 2), (2, 4), (2, 4)]


def test_a_box_with_no_picture_is_answered_with_no_crops():
    unseen = Box(np.array([-2.0, 0, 0.5]), np.ones(3))
    for close_up in (*seen_from(2).close_ups([unseen]), *seen_from(2, **{"map.max_pictures_mb": 0}).close_ups([SOFA])):
        assert (close_up.crops, close_up.jpeg) == ((), b"")
