"""What an export writes faithfully, and a game may still trip over."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ..gamedata import extras, prefab_instance, seat, stage_zone
from ..gltf.targets import Target
from ..rules import hierarchy, matrices, names
from ..rules.findings import Cause, Findings, Severity
from ..rules.wording import listed, quoted
from ..scene.storage import stored
from ..scene.transforms.spaces import Spaces

NAME_COLLISION = Cause("name-collision", fix="Rename")
_IMPORT_HINT, _IGNORED = Cause("import-hint"), Cause("target-ignores")
_RENDER_DIFFERS = Cause("render-differs", Severity.INFO)
_RENDER_SETTINGS = (("show_viewport", "show_render"), ("levels", "render_levels"), ("steps", "render_steps"))


class Scope(NamedTuple):
    """`rendered` are the scene's own objects. `shown` also has those inside collection instances."""

    rendered: Sequence[Object]
    shown: Sequence[Object]
    target: Target


# For each thing that a target may ignore: whether an object has it.
_HAS: dict[str, Callable[[Object], object]] = {
    "vertex colors": lambda obj: obj.type == "MESH" and obj.data.color_attributes,
    "cameras": lambda obj: obj.type == "CAMERA",
    "suns and spots": lambda obj: obj.type == "LIGHT" and obj.data.type != "POINT",
    "shape keys": lambda obj: getattr(obj.data, "shape_keys", None),
}


def run(scope: Scope, findings: Findings) -> None:
    _tags(findings)
    _transforms(scope.shown, findings)
    stage_zone.check(scope.shown, findings)
    seat.check(scope.rendered, findings)
    prefab_instance.check(scope.shown, findings)
    _modifiers(scope.shown, findings)
    _names(scope.rendered, scope.target, findings)
    _ignored(scope, findings)


def _tags(findings: Findings) -> None:
    """Also on what is not exported, since a filter misses an invalid tag too."""
    objects = bpy.context.scene.objects[:]
    for obj, value in zip(objects, stored.read_all(objects, stored.TAGS)):
        if value:
            extras.ours(obj, {stored.TAGS: value}, findings)


def _transforms(objects: Sequence[Object], findings: Findings) -> None:
    worlds = Spaces(objects).worlds[: len(objects)]
    worlds = np.where(matrices.finite(worlds)[:, None, None], worlds, np.eye(4))
    flat = matrices.flat(worlds)
    for cause, message, flags in (
        (Cause("zero-scale"), "A scale of zero breaks lighting and physics. Give it a size.", flat),
        (
            Cause("negative-scale", Severity.INFO),
            "It is mirrored by a negative scale. glTF allows that, but a loader that ignores it shows the inside.",
            ~flat & (matrices.determinants(worlds) < 0),
        ),
        (
            Cause("shear"),
            "Turned under a stretched parent, it is sheared, which colliders cannot be. Apply the parent's scale.",
            ~flat & matrices.sheared(worlds),
        ),
    ):
        findings.add_all([objects[row] for row in flags.nonzero()[0].tolist()], message, cause)


def _modifiers(objects: Sequence[Object], findings: Findings) -> None:
    for obj in objects:
        for modifier in obj.modifiers:
            if any(
                getattr(modifier, shown, 0) != getattr(modifier, rendered, getattr(modifier, shown, 0))
                for shown, rendered in _RENDER_SETTINGS
            ):
                message = (
                    f"{quoted(modifier.name)} has other render settings. The export uses the viewport's."
                )
                findings.add(obj, message, _RENDER_DIFFERS)


def _names(objects: Sequence[Object], target: Target, findings: Findings) -> None:
    for obj in objects if target.suffixes else ():
        if hint := names.import_hint(obj.name, target.suffixes):
            message = (
                f'{target.label} acts on "{hint}" at the end of a name. If that is not meant, rename it.'
            )
            findings.add(obj, message, _IMPORT_HINT)
    for name, twins in hierarchy.children_of(objects, lambda obj: target.node_name(obj.name)).items():
        if len(twins) > 1:
            message = f"{listed(obj.name for obj in twins)} all become {quoted(name)} in an engine."
            findings.add_all(twins, message, NAME_COLLISION)


def _ignored(scope: Scope, findings: Findings) -> None:
    for thing, who in scope.target.ignores.items():
        findings.add_all(filter(_HAS[thing], scope.shown), f"{who} ignores {thing}.", _IGNORED)
