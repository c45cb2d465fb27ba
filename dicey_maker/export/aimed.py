"""What lights and cameras have in common."""

import math

from bpy.types import Object

from ..gamedata import custom_properties
from ..gltf.elements import Json
from ..rules.findings import Findings
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene.transforms import channels
from .unsupported import UNANIMATED

TYPES = ("LIGHT", "CAMERA")
TINY = 1e-6


def check_finite(obj: Object, *values: float) -> None:
    if not all(map(math.isfinite, values)):
        raise Refusal(f"{quoted(obj.name)} has a setting that is not a finite number. Reset it.")


def extras(obj: Object, findings: Findings) -> Json:
    if channels.is_animated(obj.data):
        findings.add(obj, UNANIMATED)
    return custom_properties.of(obj.data, findings)


def short(value: float) -> float:
    """Six digits, which a round trip through Blender's single precision gives back."""
    return float(f"{value:.6g}")
