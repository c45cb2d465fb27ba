"""Finds the objects that have physics. In their extras, the text gives way to a `Collider` until nodes are made."""

from functools import cache

from bpy.types import Object

from ...gltf.elements import Json
from ...rules import physics
from ...rules.colliders import Collider
from ...scene.data import collection_tree
from ...scene.quirks.columns import having
from ...scene.storage import stored
from ...scene.things import colliders
from ..game_data import GameData
from ..run import Run


def resolve(data: GameData, drawn: dict[Object, object], run: Run) -> None:
    """Objects among the `drawn` have a mesh."""
    for obj in having("rigid_body", data.extras) if run.scene.rigidbody_world else ():
        data.add(obj, {stored.PHYSICS: colliders.of_rigid_body(obj).text} | data.extras[obj])
    if stored.PHYSICS not in data.keys:
        return
    hidden, parse = collection_tree.unrendered_colliders(), cache(physics.parse)
    # Most have a mesh, are drawn, and share their extras with many others.
    usual: dict[int, Json] = {}
    kept = list(data.extras.values())
    for obj, extras in zip(list(data.extras), kept):
        if stored.PHYSICS in extras:
            is_usual = obj in drawn and obj not in hidden
            if not (made := is_usual and usual.get(id(extras))):
                settings, is_drawn = (
                    parse(extras[stored.PHYSICS]),
                    obj not in hidden and stored.MARKER not in extras,
                )
                made = extras | {stored.PHYSICS: colliders.collider_of(obj, settings, is_drawn)}
                if is_usual:
                    usual[id(extras)] = made
            data.extras[obj] = made


def take(extras: list[Json | None]) -> dict[int, Collider]:
    """Takes the colliders out of a column of extras."""
    distinct = dict(zip(identities := list(map(id, extras)), extras))
    found = {key: body[stored.PHYSICS] for key, body in distinct.items() if body and stored.PHYSICS in body}
    bare = {key: {k: v for k, v in distinct[key].items() if k != stored.PHYSICS} for key in found}
    extras[:] = map(bare.get, identities, extras)
    found = {key: each for key, each in found.items() if each.physics.body != "NONE"}
    return {row: found[key] for row, key in enumerate(identities) if key in found}
