"""What lights and cameras have in common."""

import math

from bpy.types import Object

from ..rules.refusal import Refusal
from ..rules.wording import quoted

TYPES = ("LIGHT", "CAMERA")
TINY = 1e-6


def check_finite(obj: Object, *values: float) -> None:
    if not all(map(math.isfinite, values)):
        raise Refusal(f"{quoted(obj.name)} has a setting that is not a finite number. Reset it.")


def short(value: float) -> float:
    """Six digits, which a round trip through Blender's single precision gives back."""
    return float(f"{value:.6g}")
