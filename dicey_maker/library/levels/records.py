"""What a level remembers of the map that it was built from, and each piece of its place in that."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...rules.grids import Grid
from ...rules.map_text import Map
from ...rules.maps import Key, Legend, Piece
from ...rules.matrices import Floats
from ...rules.placement import Pose
from ...scene.data import collection_tree
from ...scene.storage import stored
from ...scene.transforms.spaces import Spaces

# On the collection of a level: the name of its map, and JSON of its last build.
MAP, _BUILD = "dt_map", "_dt_map_build"
_ENOUGH_TO_TELL = 200


class Build(NamedTuple):
    map: Map
    legend: Legend
    grid: Grid


class Built(NamedTuple):
    """A piece in the scene. `what` tells its tag and its prefab or plain shape, and `pose` is where it was put."""

    obj: Object
    what: str
    pose: Pose


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def last_build(name: str) -> tuple[Collection, Build] | tuple[None, None]:
    for collection in filter(collection_tree.is_editable, collection_tree.of_scene(bpy.context.scene)):
        if collection.get(MAP) == name:
            with suppress(LookupError, TypeError, ValueError):
                found, pieces, grid = _frozen(json.loads(collection[_BUILD]))
                return collection, Build(
                    Map(*found), {character: Piece(*row) for character, row in pieces}, Grid(*grid)
                )
    return None, None


def remember(collection: Collection, name: str, build: Build) -> None:
    found, pieces = (
        build.map,
        [(character, list(vars(piece).values())) for character, piece in build.legend.items()],
    )
    collection[MAP] = name
    collection[_BUILD] = json.dumps(
        [(found.rows, found.shape, found.start, found.shifted), pieces, build.grid]
    )


def mark(obj: Object, name: str, key: Key, what: str, pose: Pose) -> None:
    obj[stored.MAP_PIECE] = _to_json((name, key, what, pose))


_to_json = json.JSONEncoder(check_circular=False).encode


def disown(objects: Iterable[Object]) -> None:
    for obj in objects:
        obj.pop(stored.MAP_PIECE, None), obj.pop(stored.CELL, None)


class Pieces:
    """A level's pieces, wherever in the scene the artist has put them. `frame` is where most have been moved to."""

    def __init__(self, name: str) -> None:
        claims: dict[tuple[Key, str, Pose], list[Object]] = {}
        objects = [obj for obj in bpy.context.scene.objects if stored.MAP_PIECE in obj and not obj.library]
        for obj in objects:
            with suppress(TypeError, ValueError):
                own, key, what, (x, y, z, angle, scale) = json.loads(obj[stored.MAP_PIECE])
                if own == name:
                    claims.setdefault((tuple(key), what, Pose(x, y, z, angle, tuple(scale))), []).append(obj)
        self.spaces = Spaces(objects)
        self.frame = self._frame(list(claims.items())[:: len(claims) // _ENOUGH_TO_TELL + 1])
        self.by_key: dict[Key, list[Built]] = {}
        # The artist's copies of a piece have its mark too.
        self.copies: list[Object] = []
        for (key, what, pose), (first, *others) in claims.items():
            if others:
                home = (self.frame @ pose.matrix)[:2, 3]
                first, *others = sorted(
                    (first, *others), key=lambda obj, home=home: np.hypot(*self.world(obj)[:2, 3] - home)
                )
            self.by_key.setdefault(key, []).append(Built(first, what, pose))
            self.copies += others

    def world(self, obj: Object) -> Floats:
        return self.spaces.worlds[self.spaces.row[obj]]

    def _frame(self, claims: list[tuple[tuple[Key, str, Pose], list[Object]]]) -> Floats:
        moves = [self.world(objects[0]) @ np.linalg.inv(pose.matrix) for (_, _, pose), objects in claims]
        keys = [(move.round(3) + 0.0).tobytes() for move in moves]
        key, count = next(iter(Counter(keys).most_common(1)), (None, 0))
        return moves[keys.index(key)].round(6) if count > max(1, len(moves) / 2) else np.eye(4)
