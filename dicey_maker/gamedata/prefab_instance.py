"""SW_prefab_instance: which prefab a node's subtree was placed from."""

from collections.abc import Sequence

import bpy
from bpy.types import Object

from ..gltf.elements import Json
from ..gltf.registry import NodeExtension
from ..rules import names
from ..rules.findings import Cause, Findings
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene.storage import project, stored
from ..scene.storage.settings import settings_of

# Among the extras of the scene in a prefab's own file.
ABOUT = "dt_about"
MISSING = Cause("missing-prefab")


def _checked(source: object) -> str:
    if not isinstance(source, str):
        raise Refusal("The prefab's name is not text.")
    names.check_file_name(source)
    return source


def write(obj: Object) -> Json:
    return {"source": _checked(stored.read(obj, stored.PREFAB))}


def read(obj: Object, body: Json) -> None:
    obj[stored.PREFAB] = _checked(body.get("source"))


def check(objects: Sequence[Object], findings: Findings) -> None:
    if folder := settings_of(bpy.context.scene).project_folder:
        known = project.prefab_names(folder)
        for obj, name in zip(objects, stored.read_all(objects, stored.PREFAB)):
            if name is not None and name not in known:
                findings.add(obj, f"The prefab {quoted(str(name))} is not in the project folder.", MISSING)


EXTENSION = NodeExtension(
    "SW_prefab_instance", write, read, marker=stored.PREFAB, alias="SWM_prefab_instance"
)
