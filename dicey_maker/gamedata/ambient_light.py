"""SWM_lights_ambient: light from everywhere. The file holds its color in sRGB."""

from bpy.types import Object

from ..gltf.elements import Json
from ..gltf.registry import NodeExtension
from ..rules import colors
from ..scene.storage import stored
from ..scene.things import ambient


def write(obj: Object) -> Json:
    color, intensity = ambient.settings(obj)
    return {"color": [round(value, 6) for value in colors.to_srgb(color)], "intensity": round(intensity, 6)}


def read(obj: Object, body: Json) -> None:
    color, intensity = ambient.checked(
        body.get("color", ambient.COLOR), body.get("intensity", ambient.INTENSITY)
    )
    ambient.make_ambient(obj, colors.to_linear(color), intensity)


EXTENSION = NodeExtension("SWM_lights_ambient", write, read, marker=stored.AMBIENT_INTENSITY)
