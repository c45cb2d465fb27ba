"""What the panels show of the scene, worked out once after each change rather than on each redraw.

Operators never act on this: they read the scene afresh.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from bpy.types import Context, Object, Scene, ViewLayer

from ..rules import tags
from ..rules.refusal import Refusal
from ..rules.tags import Tags
from ..scene.edits import selection, tagging

T = TypeVar("T")


class Overview:
    def __init__(self, scene: Scene, view_layer: ViewLayer) -> None:
        self.scene, self.view_layer = scene, view_layer
        # An input for what is derived from positions, which a drag changes without changing the rest.
        self.moves = 0
        self._derived: dict[str, tuple[Hashable, Any]] = {}

    @cached_property
    def tags_of(self) -> dict[Object, Tags]:
        objects = self.scene.objects[:]
        return dict(zip(objects, tagging.editor_tags(objects, self.scene)))

    @cached_property
    def selected(self) -> list[Object]:
        return selection.selected(self.view_layer)

    @cached_property
    def in_view_layer(self) -> set[Object]:
        return selection.in_layer(self.view_layer)

    @cached_property
    def primary(self) -> Object | None:
        return selection.primary(self.view_layer)

    @cached_property
    def primary_tags(self) -> Tags:
        return self.tags_of.get(self.primary, ())

    @cached_property
    def in_scene(self) -> dict[str, int]:
        return tagging.census(self.tags_of.values())

    @cached_property
    def author_tags(self) -> list[str]:
        return [tag for tag in self.in_scene if not tag.startswith(tags.PLATFORM)]

    @cached_property
    def in_selection(self) -> Counter[str]:
        return Counter(tagging.census(self.tags_of.get(obj, ()) for obj in self.selected))

    def matching_count(self, filter_text: str, match_all: bool) -> int:
        def count() -> int:
            wanted = tags.parse_filter(filter_text)
            return sum(
                n for own, n in Counter(self.tags_of.values()).items() if tags.matches(own, wanted, match_all)
            )

        return self.derived("matching", (filter_text, match_all), count)

    def refusal(self, name: str, inputs: Hashable, check: Callable[[], object]) -> str | None:
        """Why an action would be refused, for its disabled button."""

        def reason() -> str | None:
            try:
                check()
            except Refusal as refusal:
                return str(refusal).removesuffix(".")
            return None

        return self.derived(name, inputs, reason)

    def derived(self, name: str, inputs: Hashable, make: Callable[[], T]) -> T:
        """A value that lasts until the scene changes, or its other `inputs` do."""
        if name not in self._derived or self._derived[name][0] != inputs:
            self._derived[name] = (inputs, make())
        return self._derived[name][1]


_overviews: dict[tuple[Scene, ViewLayer], Overview] = {}


def of(context: Context) -> Overview:
    key = (context.scene, context.view_layer)
    if key not in _overviews:
        _overviews[key] = Overview(*key)
    return _overviews[key]


def forget() -> None:
    _overviews.clear()


def forget_positions() -> None:
    for known in _overviews.values():
        known.moves += 1
