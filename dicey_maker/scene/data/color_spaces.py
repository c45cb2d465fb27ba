"""From the file's working color space to glTF's, which is linear Rec. 709."""

import numpy as np
from mathutils import Color

from ...rules.matrices import Floats


def to_rec709() -> Floats | None:
    """The matrix, or None where the two are the same."""
    matrix = np.array([Color(row).from_scene_linear_to_rec709_linear() for row in np.eye(3)]).T
    return None if np.allclose(matrix, np.eye(3), atol=2e-3) else matrix.round(6)


def luminance() -> tuple[float, ...]:
    """The weights by which Blender turns a color into a number."""
    weights = np.array([Color(row).from_scene_linear_to_xyz_d65()[1] for row in np.eye(3)])
    return tuple((weights / weights.sum()).round(5).tolist())
