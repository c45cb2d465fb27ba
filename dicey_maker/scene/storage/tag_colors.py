"""The colors that tags have in a scene."""

import colorsys
from collections.abc import Sequence

from bpy.types import Scene

from ...rules import tags
from . import changes
from .settings import settings_of

# Steps of this share of the color wheel keep any number of hues apart.
_GOLDEN = 0.618034


def assign(scene: Scene, text: str, color: Sequence[float] | None) -> None:
    rows = settings_of(scene).tag_colors
    for tag in tags.parse_entry(text):
        if color is not None:
            row = rows.get(tag) or rows.add()
            row.name, row.color = tag, color
        elif tag in rows:
            rows.remove(rows.find(tag))
    changes.announce(is_certain=False)


def unused(scene: Scene) -> tuple[float, float, float]:
    return colorsys.hsv_to_rgb(len(settings_of(scene).tag_colors) * _GOLDEN % 1, 0.8, 1)


def follow(scene: Scene, old: str, new: str) -> None:
    """For a tag that is renamed. Where two merge, the color of the one that stays holds."""
    if old in (rows := settings_of(scene).tag_colors) and new not in rows:
        rows[old].name = new
