"""Stages, seats and zones as data. A stage stands in its local XZ plane, on the middle of its lower edge."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .behaviors import is_number
from .matrices import Floats
from .refusal import Refusal

MIN_ZONE_POINTS = 3
SEAT_ROLES = ("zone", "label")


@dataclass(frozen=True)
class Stage:
    width: float = 10.0
    height: float = 5.625

    def to_uv(self, points: Floats) -> Floats:
        """Fractions of the width and height, with v = 0 at the top."""
        return np.column_stack([points[:, 0] / self.width + 0.5, 1 - points[:, 2] / self.height])

    def from_uv(self, uvs: Floats) -> Floats:
        u, v = uvs.T
        return np.column_stack([(u - 0.5) * self.width, np.zeros(len(uvs)), (1 - v) * self.height])


def read_stage(value: Any) -> Stage:
    sizes = [value.get(key) for key in ("width", "height")] if isinstance(value, dict) else [None]
    if not all(is_number(size) and size > 0 for size in sizes):
        raise Refusal("dt_stage needs a width and a height above 0.")
    return Stage(value["width"], value["height"])


def read_seat(value: Any) -> dict[str, Any]:
    index = value.get("index") if isinstance(value, dict) else None
    if type(index) is not int or not 0 <= index < 2**31 or value.get("role") not in SEAT_ROLES:
        raise Refusal('dt_seat needs a whole index of 0 or more, and the role "zone" or "label".')
    return {"index": index, "role": value["role"]}


def check_point_count(count: int) -> None:
    if count < MIN_ZONE_POINTS:
        raise Refusal(f"A zone needs at least {MIN_ZONE_POINTS} points, and this one has {count}.")
