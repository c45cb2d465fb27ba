"""Blender's own selection, and its primary member."""

from collections.abc import Iterable, Sequence

from bpy.types import LayerObjects, Object, ViewLayer


def _current(view_layer: ViewLayer) -> LayerObjects:
    """Blender lists objects that were just linked or unlinked only once something asks for the active one."""
    _ = view_layer.objects.active
    return view_layer.objects


def in_layer(view_layer: ViewLayer) -> set[Object]:
    """The objects that can be selected or hidden: those that no excluded collection keeps out."""
    return set(_current(view_layer))


def selected(view_layer: ViewLayer) -> list[Object]:
    return _current(view_layer).selected[:]


def primary(view_layer: ViewLayer) -> Object | None:
    """The active object if it is selected, else the first selected."""
    active = view_layer.objects.active
    if active and active.select_get(view_layer=view_layer):
        return active
    return next(iter(view_layer.objects.selected), None)


def replace(view_layer: ViewLayer, objects: Sequence[Object], lead: Object | None = None) -> int:
    """Select these and no others, and say how many that is: Blender does not select what is hidden.

    `lead` becomes primary. Without one, the primary stays if it is still selected, else the first takes over.
    """
    before = set(selected(view_layer))
    lead = lead or primary(view_layer)
    for obj in before.difference(objects):
        obj.select_set(False, view_layer=view_layer)
    present = in_layer(view_layer)
    for obj in objects:
        if obj not in before and obj in present:
            obj.select_set(True, view_layer=view_layer)
    after = set(selected(view_layer))
    _promote(view_layer, (obj for obj in (lead, *objects) if obj in after))
    return len(after)


def _promote(view_layer: ViewLayer, candidates: Iterable[Object]) -> None:
    lead = next(iter(candidates), None)
    if lead and lead != view_layer.objects.active:
        view_layer.objects.active = lead


def keep_primary(view_layer: ViewLayer) -> None:
    """Promote another member when the active object has left the selection."""
    _promote(view_layer, filter(None, [primary(view_layer)]))
