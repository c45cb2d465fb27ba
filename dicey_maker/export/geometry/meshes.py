"""Makes a glTF mesh of each surface."""

from collections.abc import Hashable, Mapping
from typing import Any

from ...gamedata import custom_properties
from ...gltf import geometry
from ...gltf.elements import Element, digest_of, present, to_json
from ...gltf.geometry import Order
from ...rules.steps import Progress, Steps
from ..materials.dressing import Dress
from ..run import Run
from .surfaces import Surface

# Small meshes are made together, in batches that stay in the processor's cache.
_BATCH_CORNERS = 16_000
_NAMING = Progress("Building meshes", 0.85)


def build(
    dresses: Mapping[Surface, Dress], weights: Mapping[object, list[float]], run: Run
) -> Steps[dict[Surface, Element]]:
    """`weights` has the present values of shape keys."""
    units = b"" if run.meters == 1 and run.to_rec709 is None else repr((run.meters, run.to_rec709)).encode()
    keys = {
        surface: (
            "geometry",
            surface.summary.digest + units + (digest_of(d.unwrapped.uvs) if d.unwrapped else b""),
            d.needs,
        )
        for surface, d in dresses.items()
    }
    yield from _cache_geometry(dresses, keys, run)
    meshes = {}
    for surface, dress in dresses.items():
        shaped = weights.get(surface.data.shape_keys, []) if surface.summary.morphs else []
        meshes[surface] = _mesh(surface, dress, keys[surface], shaped, run)
        if surface.wants.faces or dress.is_pending:
            # While its bakes are made again, it looks as it last did.
            key = (
                "last mesh",
                surface.summary.digest,
                surface.user,
                *(each and each.name_full for each in surface.materials),
            )
            run.cache[key] = meshes[surface] = (dress.is_pending and run.cache.find(key)) or meshes[surface]
        yield _NAMING
    return meshes


def _cache_geometry(
    dresses: Mapping[Surface, Dress], keys: Mapping[Surface, tuple[Any, ...]], run: Run
) -> Steps[None]:
    """Each surface gives up its arrays as it goes, so that their memory serves the next."""
    batch: dict[Hashable, Order] = {}

    def flush(count: int) -> Progress:
        for key, primitives in zip(batch, geometry.primitives(list(batch.values()))):
            run.cache[key] = primitives
        batch.clear()
        return Progress("Building meshes", 0.75 + 0.1 * count / (len(dresses) or 1))

    size = 0
    for count, (surface, dress) in enumerate(dresses.items()):
        if (key := keys[surface]) not in run.cache and key not in batch:
            arrays, tangents = surface.read_arrays(), surface.tangents
            if laid := dress.unwrapped:
                if any(needs.tangent_uv == len(arrays.uvs) for needs in dress.needs):
                    tangents = tangents | {len(arrays.uvs): laid.tangents}
                arrays = arrays._replace(uvs=[*arrays.uvs, laid.uvs])
            # A large mesh goes alone, which saves copying it.
            if size + len(arrays.corner_vertices) > _BATCH_CORNERS:
                yield flush(count)
                size = 0
            batch[key] = Order(arrays, key[1], dress.needs, tangents, run.meters, run.to_rec709)
            size += len(arrays.corner_vertices)
        surface.arrays = None
    yield flush(len(dresses))


def _mesh(surface: Surface, dress: Dress, key: Hashable, weights: list[float], run: Run) -> Element:
    primitives, name = run.cache[key], surface.data.name if surface.data else surface.user.name
    own = custom_properties.of(surface.data, run.findings)
    if surface.summary.morphs:
        own["targetNames"] = list(surface.summary.morphs)

    def make() -> Element:
        listed = [
            present(attributes=values, indices=indices, material=dress.materials[slot], targets=targets)
            for slot, values, indices, targets in primitives
        ]
        return Element("meshes", present(primitives=listed, weights=weights, extras=own), name)

    worn = [material and (material.digest, material.names) for material in dress.materials]
    return run.cache.get(("mesh", key, name, to_json(own) if own else "", *weights, *worn), make)
