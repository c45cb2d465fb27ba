"""dt_shadow: false among the extras of a light that casts none. In Blender it is the light's own switch."""

from bpy.types import Light

from ..gltf.elements import Json

KEY = "dt_shadow"


def write(light: Light) -> Json:
    return {} if light.use_shadow else {KEY: False}


def read(light: Light) -> None:
    """The importer has left it among the custom properties."""
    light.use_shadow = bool(light.pop(KEY, True))
