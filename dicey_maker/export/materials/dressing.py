"""Gives each surface its glTF materials, with all that has to be baked for them."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import Material

from ...gamedata import custom_properties
from ...gltf.elements import Element, present
from ...gltf.geometry import Layout, Needs
from ...rules import fitting, names
from ...rules.shading import folding, values
from ...rules.shading.values import Reads
from ...rules.steps import Progress, Steps
from ..geometry.surfaces import Surface
from ..run import Run
from . import baking, conversion
from .baking import Order, Patch, Unwrapped
from .conversion import Converted, Setting
from .reading import MaterialReader
from .slots import PBR
from .textures import Bake, Baked, ImageFiles

_NO_CAP = 1 << 30


class Dress(NamedTuple):
    """A material and its needs for each slot, and the UVs of the slots that have bakes."""

    materials: tuple[Element | None, ...]
    needs: tuple[Needs, ...]
    unwrapped: Unwrapped | None = None
    # Whether a bake is not done yet.
    is_pending: bool = False


class _Use(NamedTuple):
    """A material on meshes of one layout, with the values that it reads of the object."""

    material: Material
    layout: Layout
    uniforms: tuple[tuple[float, ...], ...]


class _Draft(NamedTuple):
    """A conversion without its bakes."""

    converted: Converted
    bakes: list[Bake]
    bakes_all: bool


class Dresser:
    """`keyed` materials stay apart from their equals, and keep their values that are at a default."""

    def __init__(self, reader: MaterialReader, keyed: Collection[object], run: Run) -> None:
        self._reader, self._keyed, self._run, self._files = reader, keyed, run, ImageFiles(run.cache)
        self._drafts: dict[_Use, _Draft] = {}
        # All that has been made of each material.
        self.elements: dict[Material, dict[bytes, Element]] = {}

    def _uses(self, surface: Surface) -> dict[int, _Use]:
        worn = ((slot, material) for slot in surface.used_slots() if (material := surface.materials[slot]))
        return {
            slot: _Use(
                material,
                surface.summary.layout,
                tuple(map(surface.uniforms.get, self._reader.of(material).uniforms)),
            )
            for slot, material in worn
        }

    def _cap(self, material: Material) -> int:
        return material.dicey_max_texture or self._run.options.max_texture

    def _convert(self, use: _Use, baked: Callable[[Bake], Baked | None], bakes_all: bool) -> Converted:
        shading, run, done = self._reader.of(use.material), self._run, {}
        inputs, uniforms = shading.inputs, dict(zip(shading.uniforms, use.uniforms))
        if uniforms:
            inputs = {name: folding.with_uniforms(value, uniforms, done) for name, value in inputs.items()}
        name, cap = names.stem(use.material.name), self._cap(use.material) or _NO_CAP
        setting = Setting(name, use.layout, self._files, cap, run.to_rec709, run.meters, baked, bakes_all)
        return conversion.convert(inputs, shading.is_unlit, setting)

    def _draft(self, use: _Use) -> _Draft:
        if use not in self._drafts:
            bakes: list[Bake] = []
            converted = self._convert(use, bakes.append, False)
            if bakes_all := self._run.options.engine.has_one_uv_set and any(not bake.size for bake in bakes):
                bakes.clear()
                converted = self._convert(use, bakes.append, True)
            self._drafts[use] = _Draft(converted, bakes, bakes_all)
        return self._drafts[use]

    def bakes_of(self, surface: Surface) -> list[Bake]:
        return [bake for use in self._uses(surface).values() for bake in self._draft(use).bakes]

    def dress(self, surfaces: Sequence[Surface]) -> Steps[dict[Surface, Dress]]:
        """Those that need no bake on their surface are dressed once for all that are alike."""
        firsts: dict[object, Surface] = {}
        models = [
            each
            if each.wants.faces or each.uniforms
            else firsts.setdefault((each.materials, each.summary.layout, each.summary.used_slots), each)
            for each in surfaces
        ]
        dresses = yield from self._dress(list(dict.fromkeys(models)))
        return dict(zip(surfaces, map(dresses.__getitem__, models)))

    def _dress(self, surfaces: Sequence[Surface]) -> Steps[dict[Surface, Dress]]:
        worn, patches = {}, {}
        for count, surface in enumerate(surfaces):
            worn[surface] = self._uses(surface)
            for slot, use in worn[surface].items():
                if any(not bake.size for bake in self._draft(use).bakes):
                    patches[surface, slot] = self._patch(surface, slot, use.material)
            yield Progress("Reading materials", 0.3 + 0.05 * count / len(surfaces))
        distinct = {patch.key: patch for patch in patches.values()}
        unwrapped = dict(zip(distinct, (yield from baking.unwrap(list(distinct.values()), self._run))))

        # What tells each order from the others: a bake in texture space is the same on every surface.
        orders: dict[object, Order] = {}
        keys: dict[tuple[Surface, int], dict[Bake, object]] = {}
        for surface, slot, use in ((s, slot, use) for s, uses in worn.items() for slot, use in uses.items()):
            for bake in self._drafts[use].bakes:
                key, order = bake, Order(bake)
                if not bake.size and (laid := unwrapped[(patch := patches[surface, slot]).key]):
                    order = Order(bake, patch, laid.uvs, _place(bake, surface))
                    key = bake, patch.key, order.matrix
                keys.setdefault((surface, slot), {})[bake] = key
                if bake.size or order.patch:
                    orders[key] = order
        baked = dict(zip(orders, (yield from baking.bake(list(orders.values()), self._run))))

        made: dict[object, tuple[Element, Needs]] = {}
        dresses = {}
        for surface, uses in worn.items():
            slots = [_without_material(surface.summary.layout.render_color)] * len(surface.materials)
            results = {
                slot: {b: baked.get(key) for b, key in keys.get((surface, slot), {}).items()} for slot in uses
            }
            for slot, use in uses.items():
                if (key := (use, *keys.get((surface, slot), {}).values())) not in made:
                    made[key] = self._element(use, results[slot])
                slots[slot] = made[key]
            own = [patches[surface, slot] for slot in uses if slots[slot][1].bake_uv_set is not None]
            is_pending = any(None in found.values() for found in results.values())
            materials, needs = zip(*slots)
            dresses[surface] = Dress(
                materials, needs, _joined([(patch, unwrapped[patch.key]) for patch in own]), is_pending
            )
            yield _DRESSING
        return dresses

    def _patch(self, surface: Surface, slot: int, material: Material) -> Patch:
        arrays, last = surface.read_arrays(), len(surface.materials) - 1
        triangles = arrays.triangle_vertices()
        if arrays.slots is not None:
            triangles = triangles[arrays.slots.clip(0, last) == slot]
        points = arrays.positions @ np.array(surface.matrix)[:3, :3].T
        area = fitting.area((points, triangles)) * self._run.meters**2
        size = baking.size_for(area, self._cap(material))
        return Patch(
            arrays._replace(morphs=()),
            surface.summary.digest,
            slot,
            arrays.face_slots.clip(0, last) == slot,
            size,
        )

    def _element(self, use: _Use, baked: dict[Bake, Baked | None]) -> tuple[Element, Needs]:
        draft, material = self._drafts[use], use.material
        body, needs = self._convert(use, baked.get, draft.bakes_all) if baked else draft.converted
        is_keyed = material in self._keyed
        body = (body if is_keyed else conversion.without_defaults(body)) | present(
            doubleSided=not material.use_backface_culling or None,
            extras=custom_properties.of(material, self._run.findings),
        )
        element = Element("materials", body, material.name, identity=material.name_full * is_keyed)
        self.elements.setdefault(material, {})[element.digest] = element
        return element, needs


_DRESSING = Progress("Making materials", 0.75)


@cache
def _without_material(color: str) -> tuple[Element, Needs]:
    """Blender's default surface, since glTF's is metal. It has no name, and shows the mesh's color attribute."""
    pbr = {"metallicFactor": 0, "roughnessFactor": 0.5} | (
        {} if color else {"baseColorFactor": [0.8, 0.8, 0.8, 1]}
    )
    return Element("materials", {"doubleSided": True, PBR: pbr}), Needs(color or None, color or None)


def _place(bake: Bake, surface: Surface) -> baking.Matrix:
    """No more of the object's matrix than the bake reads, so that it outlasts a move."""
    reads, matrix = values.reads_of(bake.rgb) | values.reads_of(bake.alpha), np.array(surface.matrix)
    if Reads.POSITION not in reads:
        matrix[:3, 3] = 0
        if Reads.ROTATION not in reads:
            matrix = (
                np.diag([*np.linalg.norm(matrix[:3, :3], axis=0), 1]) if Reads.SCALE in reads else np.eye(4)
            )
    return tuple(tuple(float(f"{value:.5g}") for value in row) for row in matrix.round(6) + 0.0)


def _joined(laid: list[tuple[Patch, Unwrapped]]) -> Unwrapped | None:
    """One UV set for all the slots, each of which has the whole square to itself."""
    if not laid:
        return None
    uvs, tangents = (rows.copy() for rows in laid[0][1])
    for patch, own in laid[1:]:
        corners = patch.faces.repeat(np.diff(patch.arrays.face_starts.astype(np.intp), append=len(uvs)))
        uvs[corners], tangents[corners] = own.uvs[corners], own.tangents[corners]
    return Unwrapped(uvs, tangents)
