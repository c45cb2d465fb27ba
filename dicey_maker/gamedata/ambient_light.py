"""SWM_lights_ambient: light from everywhere. The file holds its colour in sRGB."""

from bpy.types import Object

from ..gltf.elements import Json
from ..gltf.registry import NodeExtension
from ..rules import colours
from ..scene.storage import stored
from ..scene.things import ambient


def write(obj: Object) -> Json:
    colour, intensity = ambient.settings(obj)
    return {"color": [round(value, 6) for value in colours.to_srgb(colour)], "intensity": round(intensity, 6)}


def read(obj: Object, body: Json) -> None:
    colour, intensity = ambient.checked(
        body.get("color", ambient.COLOUR), body.get("intensity", ambient.INTENSITY)
    )
    ambient.make_ambient(obj, colours.to_linear(colour), intensity)


EXTENSION = NodeExtension("SWM_lights_ambient", write, read, marker=stored.AMBIENT_INTENSITY)
