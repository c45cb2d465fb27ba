"""Orders, rounds and compresses meshes. Each step is cached by content, so an edit redoes only its own part."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...gltf import accessors, materials, quantizing
from ...gltf.elements import Element, Json, present
from ...gltf.quantizing import Quantized
from ...rules import vertex_order
from ...rules.matrices import Floats
from ..cache.memory import Cache
from .scenery import Model

# The coarsest grid: in meters, and as a share of a mesh's longest side.
STEP, SHARE = 2.0**-10, 2.0**-10
_FRACTION_STEP, _TURN_STEP, _STEPS_IN_A_TEXEL = 2.0**-12, 2.0**-8, 4

# An attribute's name, after the number of its morph target or -1.
Key = tuple[int, str]


class Vertices(NamedTuple):
    """A primitive in the GPU's order. `sources` are the original's vertices that are left."""

    columns: dict[Key, Quantized]
    triangles: NDArray[np.intp]
    sources: NDArray[np.intp]


def step_for(size: ArrayLike, scale: ArrayLike, share: float = SHARE) -> Floats:
    """In the space of a mesh of this size, which has this scale in the world. It is a power of two."""
    step = np.minimum(STEP / np.maximum(scale, 1e-9), np.maximum(size, 1e-9) * share)
    return np.exp2(np.floor(np.log2(step) + 1e-4))


class Packer:
    """`materials` has what takes the place of each material, by its digest."""

    def __init__(self, materials: Mapping[bytes, Element], cache: Cache) -> None:
        self.materials, self.cache, self.has_packed = materials, cache, False

    def mesh(self, model: Model, scale: float) -> Element:
        step, mesh, self.has_packed = float(step_for(model.size, scale)), model.mesh, True
        worn = [self.materials[link.digest].digest for link in mesh.links if link.kind == "materials"]

        def make() -> Element:
            made = [self.primitive([self.vertices(each, step)], each) for each in model.body["primitives"]]
            return Element("meshes", model.body | {"primitives": made}, mesh.name)

        return self.cache.get(("packed mesh", mesh.digest, mesh.names, step, *worn), make)

    def vertices(self, primitive: Json, step: float) -> Vertices:
        sets = {-1: primitive["attributes"], **dict(enumerate(primitive.get("targets", ())))}
        found = {(target, name): each for target, own in sets.items() for name, each in own.items()}
        material = primitive.get("material")
        steps = self.cache.get(("uv steps", material.digest), lambda: _uv_steps(material)) if material else {}
        key = (
            "vertices",
            step,
            *steps.items(),
            primitive["indices"].digest,
            *((k, a.digest) for k, a in found.items()),
        )
        return self.cache.get(key, lambda: _vertices(found, primitive["indices"], steps | {"POSITION": step}))

    def primitive(self, parts: Sequence[Vertices], like: Json) -> Json:
        """One that has all the parts, with the material of the primitive that it is `like`."""
        sets: dict[int, Json] = {}
        for key in parts[0].columns:
            column = quantizing.joined([part.columns[key] for part in parts])
            sets.setdefault(key[0], {})[key[1]] = self.accessor(column, True, key[1] == "POSITION")
        starts = np.cumsum([0, *(len(part.sources) for part in parts)])
        indices = np.concatenate([part.triangles.ravel() + start for part, start in zip(parts, starts)])
        return present(
            attributes=sets.pop(-1),
            indices=self.cache.get(
                ("indices", quantizing.exact(indices.astype("u4")).digest()),
                lambda: quantizing.index_accessor(indices),
            ),
            material=self.materials[like["material"].digest] if "material" in like else None,
            targets=list(sets.values()),
        )

    def accessor(self, column: Quantized, *how: bool) -> Element:
        return self.cache.get(
            ("packed", column.digest(), *how), lambda: quantizing.accessors([column], *how)[0]
        )


def _uv_steps(material: Element) -> dict[str, float]:
    steps: dict[str, float] = {}
    for use in materials.texture_uses(material.body()):
        name, texels = f"TEXCOORD_{use.uv_set}", max(max(use.size) * use.tiling, 1)
        steps[name] = min(steps.get(name, _FRACTION_STEP), 1 / (_STEPS_IN_A_TEXEL * texels))
    return steps


def _vertices(found: Mapping[Key, Element], indices: Element, steps: Mapping[str, float]) -> Vertices:
    values = {key: accessors.values(each) for key, each in found.items()}
    if weights := [rows for (_, name), rows in values.items() if name.startswith("WEIGHTS")]:
        # The heaviest takes up the rounding of the others, so that they still add up to 1.
        rounded = np.rint(np.hstack(weights) / _FRACTION_STEP) * _FRACTION_STEP
        rounded[:, 0] += 1 - rounded.sum(axis=1)
        values |= {
            (-1, f"WEIGHTS_{number}"): rows for number, rows in enumerate(np.hsplit(rounded, len(weights)))
        }
    columns = {key: _quantized(key, rows, steps) for key, rows in values.items()}
    twins = vertex_order.first_equals(np.hstack([column.rows.view(np.uint32) for column in columns.values()]))
    sources, triangles = vertex_order.ordered(
        twins.take(accessors.values(indices)).reshape(-1, 3), values[-1, "POSITION"]
    )
    return Vertices({key: column.take(sources) for key, column in columns.items()}, triangles, sources)


def _quantized(key: Key, values: NDArray[Any], steps: Mapping[str, float]) -> Quantized:
    target, name = key
    if name in ("NORMAL", "TANGENT"):
        return quantizing.directions(values) if target < 0 else quantizing.numbers(values, _TURN_STEP)
    if name.startswith("JOINTS"):
        return quantizing.exact(values)
    return quantizing.numbers(values, steps.get(name, _FRACTION_STEP))
