from dataclasses import replace

import numpy as np
import pytest

from vln_ros.bench.hall import Hall
from vln_ros.perception.denoising import colour_noise, denoised


def grainy(frame, deviation):
    return replace(frame, rgb=np.random.default_rng(0).normal(frame.rgb, deviation).clip(0, 255).astype(np.uint8))


def test_a_clean_frame_is_left_alone_and_noise_is_measured():
    frame = Hall().view(0, 0, 1.0)
    assert denoised(frame) is frame
    assert colour_noise(grainy(frame, 15).rgb) == pytest.approx(15, rel=0.15)


def test_grain_goes_while_an_edge_in_depth_stays_and_white_stays_white():
    frame = Hall().view(0, 0, 0)
    near = np.indices(frame.depth_m.shape)[1] < 100
    rgb = np.repeat(np.where(near, 190, 240).astype(np.uint8)[..., None], 3, axis=2)
    frame = replace(frame, rgb=rgb, depth_m=np.where(near, 1, 2).astype(np.float32))
    cleaned = denoised(grainy(frame, 75)).rgb
    assert np.abs(cleaned - rgb.astype(int)).mean() < 10
    assert (cleaned[:, 99].mean(), cleaned[:, 100].mean()) == pytest.approx((190, 240), abs=8)
