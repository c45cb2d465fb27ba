"""Between the linear colors that Blender and glTF compute with, and sRGB."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def decoded(srgb: NDArray[Any]) -> NDArray[Any]:
    values = srgb.clip(0, 1)
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def encoded(linear: NDArray[Any]) -> NDArray[Any]:
    values = linear.clip(0, 1)
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)


def to_bytes(values: NDArray[Any]) -> NDArray[np.uint8]:
    return (np.nan_to_num(values).clip(0, 1) * 255 + 0.5).astype(np.uint8)


def to_linear(srgb: ArrayLike) -> list[float]:
    return decoded(np.asarray(srgb, float)).tolist()


def to_srgb(linear: ArrayLike) -> list[float]:
    return encoded(np.asarray(linear, float)).tolist()
