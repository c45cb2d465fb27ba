"""Collections. `obj.users_collection` scans the whole file on each call, so these work from the other end."""

from collections.abc import Iterable, Iterator
from itertools import chain

import bpy
from bpy.types import Collection, LayerCollection, Object, Scene

from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..quirks.columns import having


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
    """The objects that a view layer renders: not excluded, and not disabled in renders."""

    def walk(layer: LayerCollection) -> Iterator[Collection]:
        if not layer.collection.hide_render:
            if not layer.exclude:
                yield layer.collection
            for child in layer.children:
                yield from walk(child)

    return _rendered(walk(layer))


def rendered_in_instance(collection: Collection) -> list[Object]:
    """The objects that an instance of the collection renders."""

    def walk(collection: Collection) -> Iterator[Collection]:
        if not collection.hide_render:
            yield collection
            for child in collection.children:
                yield from walk(child)

    return _rendered(walk(collection))


def _rendered(collections: Iterable[Collection]) -> list[Object]:
    objects = dict.fromkeys(chain.from_iterable(collection.objects[:] for collection in collections))
    stamps = [obj for obj in having("parent", objects) if stamps_children(obj.parent)]
    for obj in having("hide_render", objects) + stamps:
        objects.pop(obj, None)
    return list(objects)
