"""What an export writes faithfully, and a game may still trip over."""

from collections.abc import Sequence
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
_RENDER_DIFFERS = Cause("render-differs", Severity.INFO)
_RENDER_SETTINGS = (("show_viewport", "show_render"), ("levels", "render_levels"), ("steps", "render_steps"))


class Scope(NamedTuple):
    """`rendered` are the scene's own objects. `shown` also has those inside collection instances."""

    rendered: Sequence[Object]
    shown: Sequence[Object]
    target: Target


def run(scope: Scope, findings: Findings) -> None:
    _tags(findings)
    _transforms(scope.shown, findings)
    stage_zone.check(scope.shown, findings)
    seat.check(scope.rendered, findings)
    prefab_instance.check(scope.shown, findings)
    _modifiers(scope.shown, findings)
    _names(scope.rendered, findings)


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
    for code, message, flags in (
        ("zero-scale", "A scale of zero breaks lighting and physics. Give it a size.", flat),
        (
            "negative-scale",
            "A negative scale turns faces inside out in some engines. Apply the scale.",
            ~flat & (matrices.determinants(worlds) < 0),
        ),
        (
            "shear",
            "Turned under a stretched parent, it is sheared, which colliders cannot be. Apply the parent's scale.",
            ~flat & matrices.sheared(worlds),
        ),
    ):
        findings.add_all([objects[row] for row in flags.nonzero()[0].tolist()], message, Cause(code))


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


def _names(objects: Sequence[Object], findings: Findings) -> None:
    for name, twins in hierarchy.children_of(objects, lambda obj: names.engine_name(obj.name)).items():
        if len(twins) > 1:
            message = f"{listed(obj.name for obj in twins)} all become {quoted(name)} in an engine."
            findings.add_all(twins, message, NAME_COLLISION)
