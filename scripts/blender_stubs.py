"""Fits fake-bpy-module's stubs to the way that add-ons are written, for scripts/lint.

Blender hands out a node, a modifier or an object's data as its base class, and code tells the kinds apart by
`type`, which no checker follows. So a base class gets every name that any of its subclasses has. A name that
none has is still an error.
"""

import re
import shutil
from pathlib import Path

BASES = """ID Node NodeSocket Modifier Constraint Attribute FModifier Space Property Light ActionStrip
    bpy_prop_collection""".split()
# What the add-on registers, what only other versions of Blender have, and what the stubs lack.
MORE = {
    "Scene": ["dicey", "dicey_trash", "dicey_fields"],
    "WindowManager": ["dicey"],
    "Object": ["dicey_override_edits"],
    "Material": ["dicey_base_color", "dicey_max_texture"],
    "Action": ["fcurves"],
    "BlenderRNA": ["identifier"],
    "ContextTempOverride": ["__enter__", "__exit__"],
    # Their properties are declared at run time.
    **{name: ["__getattr__", "__setattr__"] for name in ("PropertyGroup", "Operator", "Gizmo")},
}
# The stubs say that these give nothing, or too little.
UNTYPED = ("id_properties_ui", "load", "cycles", "path_resolve")


def write(installed: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(installed, target)
    path = target / "types" / "__init__.pyi"
    # The stubs have syntax that Python 3.11 cannot parse, so they are read as text.
    head, *bodies = re.split(r"^(?=class )", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    headers = [re.match(r"class (\w+)[^(:]*(?:\(([^)]*)\))?", body).groups("") for body in bodies]
    bases = {name: re.findall(r"\w+", listed) for name, listed in headers}
    names = {
        name: set(re.findall(r"^    (?:def )?(\w+)[:(]", body, re.MULTILINE))
        for name, body in zip(bases, bodies)
    }

    def ancestors(name: str) -> set[str]:
        return {each for base in bases.get(name, ()) if base in bases for each in (base, *ancestors(base))}

    lineage = {name: ancestors(name) for name in bases}
    for index, name in enumerate(bases):
        below = [names[other] for other in bases if name in lineage[other]] if name in BASES else []
        added = (
            set(MORE.get(name, ()))
            .union(*below)
            .difference(names[name], *(names[up] for up in lineage[name]))
        )
        fields = "".join(_declared(each) for each in sorted(added) if each.isidentifier())
        bodies[index] = re.sub(
            r"(?s)(.*?:\n)", lambda header, fields=fields: header[1] + fields, bodies[index], count=1
        )
    text = re.sub(r"    data: \(\s*Armature[^)]*\)", "    data: ID", head + "".join(bodies))
    text = re.sub(
        rf"(def (?:{'|'.join(UNTYPED)})\((?:(?!def ).)*?\) -> )[^:]+:",
        r"\1typing.Any:",
        text,
        flags=re.DOTALL,
    )
    path.write_text(text, encoding="utf-8")
    with (target / "ops" / "__init__.pyi").open("a", encoding="utf-8") as operators:
        operators.write("\ndicey: typing.Any\n")


def _declared(name: str) -> str:
    method = f"    def {name}(self, *arguments: typing.Any) -> typing.Any: ...\n"
    return method if name.startswith("__") else f"    {name}: typing.Any\n"
