"""The choices that more than one operator, panel or setting offers."""

from ..rules import tags

KINDS = [(kind, kind.title(), f"The game treats it as a {kind}") for kind in tags.KINDS[:-1]] + [
    (tags.DEFAULT_KIND, tags.DEFAULT_KIND.title(), "No particular kind")
]
TARGETS = [
    ("GLTF", "glTF", "For three.js, Godot, Bevy and Unity"),
    ("SMALL_WORLD", "Small World", "For the Small World engine: its light units, and both spellings of its extensions"),
]
