"""Which regions are parts of one object."""

import math
import operator

import numpy as np

from vln_ros.core.geometry import Array
from vln_ros.perception.instances.regions import contrasts

_ALIKE = 0.4  # The least cosine between two parts that touch.
_LIKE_THE_WHOLE = 0.9  # And between each part and its object, or a door would be lost in the mean of its wall.
_LARGEST_M = 3.0


def joined(contacts: Array, features: Array, support: Array, boxes: Array) -> Array:
    """[R] for each region, the first row of its object. Of the parts that touch, the most alike are joined first.

    Args:
        contacts: [C, 2] rows of regions that touch.
        features, support: [R, D] unit embeddings, and [R] how much looking stands behind each.
        boxes: [R, 2, 3] lowest and highest corners.
    """
    features = contrasts(features, features)
    cosines = np.einsum("cd,cd->c", features[contacts[:, 0]], features[contacts[:, 1]])
    owners, members = list(range(len(features))), [[row] for row in range(len(features))]
    wholes, corners = support[:, None] * features, (boxes * [[-1], [1]]).reshape(-1, 6).tolist()
    for pair in contacts[np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines >= _ALIKE)]].tolist():
        first, second = sorted(owners[row] for row in pair)
        box = list(map(max, corners[first], corners[second]))  # The lowest corner is held negated.
        if first == second or max(map(operator.add, box[:3], box[3:])) > _LARGEST_M:
            continue
        parts, whole = members[first] + members[second], wholes[first] + wholes[second]
        least = _LIKE_THE_WHOLE * max(math.sqrt(whole @ whole), 1e-9)
        if all(features[part] @ whole >= least for part in parts):
            members[first], corners[first], wholes[first] = parts, box, whole
            for part in members[second]:
                owners[part] = first
    return np.array(owners)
