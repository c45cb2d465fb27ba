"""A material can read the object that wears it. Then that object gets a surface of its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...rules import hierarchy, matrices
from ...rules.findings import Cause
from ...rules.matrices import Floats
from ...rules.shading import hashing, values
from ...rules.shading.values import Constant, Reads
from ...scene.storage import stored
from ..geometry.evaluation import Evaluated
from ..geometry.surfaces import Surface
from ..run import Run
from . import sources
from .dressing import Dresser
from .reading import MaterialReader

# How many objects in one export get bakes of their own, and how many bakes the objects of one mesh share past that.
OWN_BAKES, SHARED_BAKES = 64, 4
_SHARED = Cause("shared-bake")


class Wearer(NamedTuple):
    """`instancers` are those that it is shown through, the nearest first. A scattered one has its `index`."""

    row: int
    obj: Object
    instancers: tuple[Object, ...] = ()
    scatter: Evaluated | None = None
    index: int = 0


class Fitting:
    """Replaces the surfaces in a column of nodes by those that fit each node."""

    def __init__(self, reader: MaterialReader, dresser: Dresser, run: Run) -> None:
        self._reader, self._dresser, self._run, self._budget = reader, dresser, run, OWN_BAKES
        self._randoms = cache(self._instance_randoms)

    def fit(
        self, column: list[Surface | None], wearers: Sequence[Wearer], worlds: Callable[[], Floats]
    ) -> None:
        personal = hierarchy.children_of(wearers, lambda wearer: column[wearer.row])
        shared = [
            each for each in dict.fromkeys(column) if each and each.wants.faces and each not in personal
        ]
        if baked := {each for each in shared if self._dresser.bakes_of(each)}:
            sizes = np.abs(matrices.determinants(worlds()))
            for surface, rows in hierarchy.children_of(range(len(column)), column.__getitem__).items():
                if surface in baked:
                    # Its bakes have the size that its largest user needs.
                    surface.matrix = _rows(worlds()[rows[sizes[rows].round(6).argmax()]])
        for surface, group in personal.items():
            for wearer, own in zip(group, self._variants(surface, group, worlds())):
                column[wearer.row] = own

    def _variants(self, surface: Surface, wearers: list[Wearer], worlds: Floats) -> list[Surface]:
        shadings = [self._reader.of(material) for material in surface.used_materials()]
        keys = list(dict.fromkeys(key for shading in shadings for key in shading.uniforms))
        reads = [shading.reads for shading in shadings]
        columns = (
            4
            if any(Reads.POSITION in each for each in reads)
            else 3
            if any(Reads.ROTATION in each for each in reads)
            else 0
        )
        variants: dict[object, Surface] = {}
        chosen = []
        for wearer in wearers:
            world = worlds[wearer.row]
            uniforms = tuple(self._uniform(key, wearer, world) for key in keys)
            if (identity := (uniforms, world[:3, :columns].round(5).tobytes())) not in variants:
                variants[identity] = replace(surface, uniforms=dict(zip(keys, uniforms)), matrix=_rows(world))
            chosen.append(variants[identity])
        first, *others = variants.values()
        if not others or not (columns or self._dresser.bakes_of(first) != self._dresser.bakes_of(others[0])):
            return chosen
        if len(variants) <= self._budget:
            self._budget -= len(variants)
            return chosen
        message = f"Its material differs on {len(variants):,} objects. Past {OWN_BAKES} in a file, they share bakes."
        self._run.findings.add(surface.user, message, _SHARED)
        few = [first, *others][:SHARED_BAKES]
        return [each if each in few else few[index % len(few)] for index, each in enumerate(chosen)]

    def _uniform(self, key: tuple[str, ...], wearer: Wearer, world: Floats) -> Constant:
        kind, name, part = key
        if kind != "INFO":
            return _rounded(sources.as_color(_property(kind, name, wearer), bool(part)))
        if name == "Random":
            return _rounded((self._random(wearer, world),))
        # An instance has the color of the object that it is shown through.
        color = (wearer.obj, *wearer.instancers)[-1].color
        found = {
            "Location": world[:3, 3],
            "Color": color[:3],
            "Alpha": color[3:],
            "Object Index": [wearer.obj.pass_index],
        }
        return _rounded(values.constant(found[name]))

    def _random(self, wearer: Wearer, world: Floats) -> float:
        if wearer.scatter and wearer.scatter.randoms is not None and len(wearer.instancers) == 1:
            return wearer.scatter.randoms[wearer.index]
        own = hashing.object_random(" ".join(obj.name for obj in (wearer.obj, *wearer.instancers)))
        return self._randoms().get((wearer.obj, *world[:3, 3].round(3)), own) if wearer.instancers else own

    def _instance_randoms(self) -> dict[object, float]:
        return {
            (each.object.original, *np.round(each.matrix_world.translation[:], 3)): each.random_id
            % 2**32
            / 0xFFFFFFFF
            for each in self._run.depsgraph.object_instances
            if each.is_instance
        }


def _property(kind: str, name: str, wearer: Wearer) -> Any:
    if kind == "INSTANCER" and wearer.scatter and name in wearer.scatter.attributes:
        return wearer.scatter.attributes[name][wearer.index]
    for obj in (*(wearer.instancers if kind == "INSTANCER" else ()), wearer.obj):
        for owner in filter(None, (obj, obj.data)):
            if name in owner or name in owner.bl_rna.properties:
                return stored.plain(owner[name]) if name in owner else getattr(owner, name)
    return None


def _rounded(numbers: Constant) -> Constant:
    """Values that no screen can tell apart share a material."""
    return values.constant([round(float(each), 3) for each in numbers])


def _rows(matrix: Floats) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, matrix.tolist()))
