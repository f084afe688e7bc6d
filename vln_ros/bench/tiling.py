"""A large map from a small one."""

from dataclasses import replace

import numpy as np

from vln_ros.perception.gaussians.primitives import Gaussians
from vln_ros.perception.instances.regions import STORED_COLUMNS, RegionTable


def tiled(gaussians: Gaussians, regions: RegionTable, copies: int) -> tuple[Gaussians, RegionTable]:
    """Copies of a map, side by side."""
    apart_m, count = np.ptp(gaussians.means, axis=0) * np.array([0, 2, 0], np.float32), int(regions.ids.max()) + 1
    is_labelled = (gaussians.regions >= 0).astype(np.int32)
    parts = [
        replace(gaussians, means=gaussians.means + k * apart_m, regions=gaussians.regions + k * count * is_labelled)
        for k in range(copies)
    ]
    table = replace(regions)
    for name in STORED_COLUMNS:
        setattr(table, name, np.concatenate([getattr(regions, name)] * copies))
    table.ids = np.concatenate([regions.ids + k * count for k in range(copies)])
    return Gaussians(*map(np.concatenate, zip(*(vars(each).values() for each in parts), strict=True))), table
