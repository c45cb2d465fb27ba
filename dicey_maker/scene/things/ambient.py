"""Ambient lights. Blender has no such object, so one is an empty with two custom properties."""

from bpy.types import Object

from ...rules.behaviors import is_number, is_vector
from ...rules.refusal import Refusal
from ..storage import stored

COLOR = [1.0, 1.0, 1.0]
INTENSITY = 0.4


def is_ambient(obj: Object) -> bool:
    return stored.AMBIENT_INTENSITY in obj


def checked(color: object, intensity: object) -> tuple[list[float], float]:
    if not is_vector(color) or not is_number(intensity) or intensity < 0:
        raise Refusal("An ambient light needs a color of three numbers, and an intensity of 0 or more.")
    return color, intensity


def settings(obj: Object) -> tuple[list[float], float]:
    """The linear color, and the intensity."""
    return checked(
        stored.read(obj, stored.AMBIENT_COLOR) or COLOR, stored.read(obj, stored.AMBIENT_INTENSITY)
    )


def make_ambient(obj: Object, color: list[float] = COLOR, intensity: float = INTENSITY) -> None:
    obj[stored.AMBIENT_COLOR] = [float(value) for value in color]
    obj[stored.AMBIENT_INTENSITY] = float(intensity)
    obj.id_properties_ui(stored.AMBIENT_COLOR).update(
        subtype="COLOR", min=0.0, max=1.0, description="Color of the light that comes from everywhere"
    )
    obj.id_properties_ui(stored.AMBIENT_INTENSITY).update(
        min=0.0, soft_max=2.0, description="Strength of the light that comes from everywhere"
    )
    obj.empty_display_type, obj.empty_display_size = "SPHERE", 0.25
