"""The export's settings as Blender properties."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from bpy.props import BoolProperty, EnumProperty, IntProperty

from ...gltf.options import DEFAULTS, MAX_TEXTURE, SETTINGS

T = TypeVar("T", bound=type)


def items(choices: Mapping[str, tuple[str, str]]) -> list[tuple[str, str, str]]:
    """A file stores a choice by its position, so a new one goes last."""
    return [(name, *texts) for name, texts in choices.items()]


def with_export_settings(stored: bool = False, **more: Any) -> Callable[[T], T]:
    """Gives a class a property for each setting; with `stored`, under its name in the scene."""

    def declare(cls: T) -> T:
        for name, setting in SETTINGS.items():
            default = getattr(DEFAULTS, name)
            common = {"name": setting.label, "description": setting.description, "default": default, **more}
            cls.__annotations__[setting.stored if stored else name] = (
                EnumProperty(items=items(setting.choices), **common)
                if setting.choices
                else BoolProperty(**common)
                if isinstance(default, bool)
                else IntProperty(min=0, max=MAX_TEXTURE, subtype="PIXEL", **common)
            )
        return cls

    return declare
