"""SW_prefab_instance: which prefab a node's subtree was placed from."""

from bpy.types import Object

from ...gltf.parts import Json
from ...gltf.registry import NodeExtension
from ...rules import names
from ...rules.refusal import Refusal
from ...scene import stored


def _checked(source: object) -> str:
    if not isinstance(source, str):
        raise Refusal("The prefab's name is not text.")
    names.check_file_name(source)
    return source


def write(obj: Object) -> Json:
    return {"source": _checked(stored.read(obj, stored.PREFAB))}


def read(obj: Object, body: Json) -> None:
    obj[stored.PREFAB] = _checked(body.get("source"))


EXTENSION = NodeExtension(
    "SW_prefab_instance", write, read, marker=stored.PREFAB, alias="SWM_prefab_instance"
)
