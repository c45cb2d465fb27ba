"""A look is a material as it appears on meshes of one layout. Plain ones are ours; the rest are the worker's."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bpy.types import Image, Material

from ..gltf import parts
from ..gltf.geometry import Layout, Needs
from ..gltf.parts import Json, Part, digest_of, present
from ..scene import channels
from . import extras, images, losses, plain_materials
from .notes import UNANIMATED
from .run import Run
from .steps import Progress, Steps
from .worker import carriers

Use = tuple[Material, Layout]


class Look(NamedTuple):
    part: Part | None
    needs: Needs


def without_material(layout: Layout) -> Look:
    """A mesh with no material shows its colour attribute."""
    return Look(None, Needs(layout.render_colour, layout.render_colour))


def resolve(uses: Sequence[Use], run: Run) -> Steps[dict[Use, Look]]:
    image_parts: dict[Image, Part | None] = {}

    def image_part(image: Image) -> Part | None:
        if image not in image_parts:
            image_parts[image] = _image_part(image, run)
        return image_parts[image]

    bodies: dict[Use, tuple[Json, Needs]] = {}
    for count, use in enumerate(uses):
        try:
            bodies[use] = plain_materials.read(*use, image_part)
        except plain_materials.NotPlain:
            losses.of_material(use[0], run.notes)
            losses.on_layout(*use, run.notes)
        yield Progress("Reading materials", 0.3 + 0.1 * count / len(uses))
    bodies |= yield from _from_worker([use for use in uses if use not in bodies], run)
    looks = {}
    for (material, layout), (body, needs) in bodies.items():
        if channels.is_animated(material) or channels.is_animated(material.node_tree):
            run.notes.add(material, UNANIMATED)
        part = Part("materials", body | present(extras=extras.of_data(material, run.notes)), material.name)
        looks[material, layout] = Look(part, needs._replace(uv_sets=max(_uv_sets(body), default=-1) + 1))
    return looks


def _image_part(image: Image, run: Run) -> Part | None:
    if image.source != "FILE" or image.is_dirty:
        return None
    data = next(iter(images.saved_bytes(image)), b"")
    if not (mime_type := images.mime_type(data)):
        return None
    digest = run.cache.get(
        ("digest", image.session_uid, len(data), zlib.crc32(data)), lambda: digest_of(data)
    )
    # The blob is shared between exports, since it keeps its base64 text.
    blob = run.cache.get(("image", digest), lambda: parts.Blob(data, digest))
    return Part("images", {"mimeType": mime_type}, images.title(image), blob)


def _uv_sets(value: Any) -> Iterator[int]:
    if isinstance(value, dict):
        if isinstance(value.get("index"), Part):
            yield value.get("texCoord", 0)
        for child in value.values():
            yield from _uv_sets(child)


def _from_worker(uses: list[Use], run: Run) -> Steps[dict[Use, tuple[Json, Needs]]]:
    keys, blocks = {}, {}
    for material, layout in uses:
        digest, blocks[material] = yield from run.fingerprints.of([material])
        keys[material, layout] = ("look", digest, layout)
    if missing := [use for use in uses if keys[use] not in run.cache]:
        needed = [block for material, _ in missing for block in blocks[material]]
        answer = yield from run.worker.call("Converting materials", carriers.export, missing, needed)
        for use, result in zip(missing, carriers.unpack(answer.load(), missing)):
            run.cache[keys[use]] = result
    return {use: run.cache[keys[use]] for use in uses}
