"""Between the linear colours that Blender and glTF compute with, and sRGB."""

import numpy as np
from numpy.typing import ArrayLike


def to_linear(srgb: ArrayLike) -> list[float]:
    values = np.clip(np.asarray(srgb, float), 0, 1)
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4).tolist()


def to_srgb(linear: ArrayLike) -> list[float]:
    values = np.clip(np.asarray(linear, float), 0, 1)
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055).tolist()
