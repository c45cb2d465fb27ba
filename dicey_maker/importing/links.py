"""Turns a file's references into pointers, once all its objects exist."""

from bpy.types import Object

from ..gamedata import extras, reference
from ..gltf.elements import Json
from ..rules import behaviors
from ..scene.storage import linked, stored


def restore(found: dict[Object, Json]) -> None:
    """`found` has each object's extras, as they are in the file."""
    by_id = {own[reference.ID]: obj for obj, own in found.items() if isinstance(own.get(reference.ID), str)}
    for obj, own in found.items() if by_id else ():
        for key, value in own.items():
            aimed = reference.replaced(value, lambda link: by_id.get(link[reference.KEY], link))
            if aimed != value and key == stored.BEHAVIORS:
                linked.store(obj, linked.pointers(obj, behaviors.read_stored(aimed)[0]))
            elif aimed != value and not extras.is_ours(key):
                obj[key] = aimed
