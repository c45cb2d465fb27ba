"""`scene.dicey_fields`: properties that store nothing. They show the primary's values, and set the selection's."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import bpy
from bpy import props
from bpy.types import Context, PropertyGroup

from ..gltf.nodes import to_blender_vector, to_gltf_vector
from ..rules import behavior_types
from ..rules.behavior_types import Field
from ..rules.physics import Physics
from ..rules.precision import as_typed
from ..rules.refusal import Refusal
from ..scene.edits import behaviors, physics, selection
from ..scene.storage import type_file
from ..scene.things import colliders
from ..scene.transforms import channels
from . import overview

# So many values can be edited in the panel. A behavior's dialog has any number.
COUNT = 48


class Row(NamedTuple):
    behavior: str
    name: str
    field: Field
    value: Any
    is_mixed: bool


def rows(context: Context) -> list[Row]:
    """The primary's parameters. One whose value breaks its type shows the default, and counts as mixed."""
    view = overview.of(context)

    def read() -> list[Row]:
        types = type_file.read()
        own, everyones = behaviors.of(view.primary, types), behaviors.distinct(view.selected, types)
        found, guessed = [], behavior_types.in_use(own)
        for behavior in own:
            name = behavior["type"]
            mixed = behaviors.mixed(everyones, name)
            for key, field in (guessed[name].fields | types.get(name, guessed[name]).fields).items():
                is_broken = bool(field.wanted_instead_of(behavior[key]))
                found.append(
                    Row(
                        name,
                        key,
                        field,
                        field.start if is_broken else behavior[key],
                        is_broken or key in mixed,
                    )
                )
        return found

    return view.derived("fields", None, read) if view.primary else []


def assign(context: Context, row: Row, value: Any) -> None:
    behavior = {"type": row.behavior, row.name: row.field.limited(value)}
    behaviors.add(selection.selected(context.view_layer), behavior, [row.name], to_all=False)


def _get(index: int, kind: str) -> Any:
    with suppress(Refusal, IndexError):
        if (row := rows(bpy.context)[index]).field.kind == kind:
            if kind == "INTEGER":
                return max(-(2**31), min(int(row.value), 2**31 - 1))
            return to_blender_vector(row.value) if kind == "VECTOR" else row.value
    return behavior_types.KINDS[kind][2]


def _set(index: int, kind: str, value: Any) -> None:
    # The panel disables what would be refused, and says why.
    with suppress(Refusal):
        assign(
            bpy.context,
            rows(bpy.context)[index],
            to_gltf_vector(as_typed(value)) if kind == "VECTOR" else as_typed(value),
        )


_DECLARE = {
    "INTEGER": props.IntProperty,
    "NUMBER": props.FloatProperty,
    "SWITCH": props.BoolProperty,
    "TEXT": props.StringProperty,
    "VECTOR": partial(props.FloatVectorProperty, subtype="XYZ"),
    "COLOR": partial(props.FloatVectorProperty, subtype="COLOR", min=0, soft_max=1),
}


def _declared(index: int, kind: str) -> object:
    return _DECLARE[kind](
        name="Value",
        description="For every selected object that has this behavior",
        options=set(),
        get=lambda _: _get(index, kind),
        set=lambda _, value: _set(index, kind, value),
    )


def _mass(_self: object) -> float:
    primary = overview.of(bpy.context).primary
    return (colliders.physics_of([primary])[0] if primary else Physics()).mass


def _set_mass(_self: object, mass: float) -> None:
    with suppress(Refusal):
        physics.set_physics(selection.selected(bpy.context.view_layer), mass=mass)


def _angles(_self: object) -> tuple[float, ...]:
    primary = overview.of(bpy.context).primary
    return channels.angles(primary) if primary else (0, 0, 0)


def _set_angles(_self: object, angles: tuple[float, ...]) -> None:
    if (primary := selection.primary(bpy.context.view_layer)) and not primary.library:
        channels.set_angles(primary, angles)


class DiceyFields(PropertyGroup):
    angles: props.FloatVectorProperty(
        name="Rotation",
        description="As XYZ angles. The object keeps its rotation mode",
        subtype="EULER",
        unit="ROTATION",
        step=100,
        options=set(),
        get=_angles,
        set=_set_angles,
    )
    mass: props.FloatProperty(
        name="Mass",
        description="In kilograms, for the whole selection",
        min=0.001,
        options=set(),
        get=_mass,
        set=_set_mass,
    )


DiceyFields.__annotations__ |= {
    f"{kind.lower()}_{at}": _declared(at, kind) for at in range(COUNT) for kind in _DECLARE
}

CLASSES = (DiceyFields,)
