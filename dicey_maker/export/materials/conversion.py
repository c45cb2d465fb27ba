"""A converted is a material as it appears on meshes of one layout. Plain ones are ours; the rest are the worker's."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bpy.types import Image, Material

from ...gamedata import custom_properties
from ...gltf import elements
from ...gltf.elements import Element, Json, digest_of, present
from ...gltf.geometry import Layout, Needs
from ...rules.steps import Progress, Steps
from ...scene.data import images
from ...scene.transforms import channels
from .. import unsupported
from ..cache import jobs
from ..cache.jobs import Job
from ..run import Run
from ..unsupported import UNANIMATED
from . import principled

Use = tuple[Material, Layout]


class Converted(NamedTuple):
    element: Element | None
    needs: Needs


def without_material(layout: Layout) -> Converted:
    """A mesh with no material shows its colour attribute."""
    return Converted(None, Needs(layout.render_colour, layout.render_colour))


def resolve(uses: Sequence[Use], run: Run) -> Steps[dict[Use, Converted]]:
    image_parts: dict[Image, Element | None] = {}

    def image_part(image: Image) -> Element | None:
        if image not in image_parts:
            image_parts[image] = _image_part(image, run)
        return image_parts[image]

    bodies: dict[Use, tuple[Json, Needs]] = {}
    for count, use in enumerate(uses):
        try:
            bodies[use] = principled.read(*use, image_part)
        except principled.NotPlain:
            unsupported.of_material(use[0], run.findings)
            unsupported.on_layout(*use, run.findings)
        yield Progress("Reading materials", 0.3 + 0.1 * count / len(uses))
    bodies |= yield from _from_worker([use for use in uses if use not in bodies], run)
    results = {}
    for (material, layout), (body, needs) in bodies.items():
        if channels.is_animated(material) or channels.is_animated(material.node_tree):
            run.findings.add(material, UNANIMATED)
        element = Element(
            "materials", body | present(extras=custom_properties.of(material, run.findings)), material.name
        )
        results[material, layout] = Converted(
            element, needs._replace(uv_sets=max(_uv_sets(body), default=-1) + 1)
        )
    return results


def _image_part(image: Image, run: Run) -> Element | None:
    if image.source != "FILE" or image.is_dirty:
        return None
    data = next(iter(images.saved_bytes(image)), b"")
    if not (mime_type := images.mime_type(data)):
        return None
    digest = run.cache.get(
        ("digest", image.session_uid, len(data), zlib.crc32(data)), lambda: digest_of(data)
    )
    # The blob is shared between exports, since it keeps its base64 text.
    blob = run.cache.get(("image", digest), lambda: elements.Blob(data, digest))
    return Element("images", {"mimeType": mime_type}, images.title(image), blob)


def _uv_sets(value: Any) -> Iterator[int]:
    if isinstance(value, dict):
        if isinstance(value.get("index"), Element):
            yield value.get("texCoord", 0)
        for child in value.values():
            yield from _uv_sets(child)


def _from_worker(uses: list[Use], run: Run) -> Steps[dict[Use, tuple[Json, Needs]]]:
    wanted = [Job(use, [use[0]], is_timed=False) for use in uses]
    return dict(zip(uses, (yield from jobs.results("materials", "Converting materials", wanted, run))))
