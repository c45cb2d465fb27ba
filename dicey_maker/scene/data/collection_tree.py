"""Collections. `obj.users_collection` scans the whole file on each call, so these work from the other end."""

from collections.abc import Iterator
from itertools import chain

import bpy
from bpy.types import Collection, LayerCollection, Object, Scene

from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..quirks.columns import having
from ..storage import stored


def of_scene(scene: Scene) -> list[Collection]:
    return list(dict.fromkeys([scene.collection, *scene.collection.children_recursive]))


def named(scene: Scene, name: str) -> Collection:
    if not (found := next((collection for collection in of_scene(scene) if collection.name == name), None)):
        raise Refusal(f"The scene has no collection named {quoted(name)}.")
    return found


def homes(scene: Scene) -> dict[Object, list[Collection]]:
    """The collections of this scene that hold each object."""
    result: dict[Object, list[Collection]] = {}
    for collection in of_scene(scene):
        for obj in collection.objects:
            result.setdefault(obj, []).append(collection)
    return result


def is_editable(collection: Collection) -> bool:
    """Whether objects can be put into it and taken out."""
    return not collection.library and not collection.override_library


def active() -> Collection:
    """Where new objects go: the active collection, if it can take them."""
    collection = bpy.context.view_layer.active_layer_collection.collection
    return collection if is_editable(collection) else bpy.context.scene.collection


def beside(obj: Object) -> Collection:
    """Where something that belongs with the object goes."""
    in_scene = set(of_scene(bpy.context.scene))
    return next((home for home in obj.users_collection if home in in_scene and is_editable(home)), active())


def create(name: str) -> Collection:
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    return collection


def stamps_children(obj: Object) -> bool:
    """Whether it repeats its children on its vertices or faces. They then render only as those instances."""
    return obj.instance_type in ("VERTS", "FACES")


def rendered_in_layer(layer: LayerCollection) -> list[Object]:
    """What the game gets of a view layer: all that it renders, and the colliders and markers that it does not."""

    def walk(layer: LayerCollection, is_hidden: bool) -> Iterator[tuple[Collection, bool]]:
        is_hidden |= layer.collection.hide_render
        if not layer.exclude:
            yield layer.collection, is_hidden
        for child in layer.children:
            yield from walk(child, is_hidden)

    return _rendered(list(walk(layer, False)))


def rendered_in_instance(collection: Collection) -> list[Object]:
    """The same for an instance of the collection."""
    return _rendered(list(_walk(collection, False)))


def _walk(collection: Collection, is_hidden: bool) -> Iterator[tuple[Collection, bool]]:
    yield collection, (is_hidden := is_hidden or collection.hide_render)
    for child in collection.children:
        yield from _walk(child, is_hidden)


def _is_for_game(obj: Object) -> bool:
    """Whether it is a marker or a collider, which the game needs without drawing it."""
    return (
        bool(stored.read(obj, stored.MARKER))
        or str(stored.read(obj, stored.PHYSICS) or ("static" if obj.rigid_body else "none")).lower() != "none"
    )


def _sorted_out(collections: list[tuple[Collection, bool]]) -> tuple[dict[Object, None], list[Object]]:
    """The objects that render, and the colliders among the rest."""
    objects = dict.fromkeys(
        chain.from_iterable(each.objects[:] for each, is_hidden in collections if not is_hidden)
    )
    disabled = having("hide_render", objects)
    for obj in disabled + [obj for obj in having("parent", objects) if stamps_children(obj.parent)]:
        objects.pop(obj, None)
    disabled += [
        obj for each, is_hidden in collections if is_hidden for obj in each.objects if obj not in objects
    ]
    return objects, list(filter(_is_for_game, dict.fromkeys(disabled)))


def _rendered(collections: list[tuple[Collection, bool]]) -> list[Object]:
    return list(chain(*_sorted_out(collections)))


def unrendered_colliders() -> set[Object]:
    """In the scene, and in the collections outside it."""
    nested = {
        child for each in (bpy.context.scene.collection, *bpy.data.collections) for child in each.children
    }
    tops = [bpy.context.scene.collection, *set(bpy.data.collections).difference(nested)]
    return set(_sorted_out([pair for top in tops for pair in _walk(top, False)])[1])
