"""Check: what would hurt in a game, and the totals that a budget is made of."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image, Material, Object

from ..gltf.document import Document
from ..gltf.parts import digest_of
from ..rules import hierarchy, matrices, names, tags
from ..rules.refusal import Refusal
from ..rules.wording import listed, quoted
from ..scene import folders, project, seats, shading, stored, tagging, zones
from ..scene.columns import array
from ..scene.spaces import Spaces
from . import exporter, extras, images, losses, notes, scattering
from .extensions import stage_zone
from .options import ExportOptions
from .steps import Steps
from .surfaces import possible_materials
from .survey import Survey

# Four bytes a texel, and a third more for mipmaps.
_BYTES_PER_TEXEL = 4 * 4 / 3
_RENDER_SETTINGS = (("show_viewport", "show_render"), ("levels", "render_levels"), ("steps", "render_steps"))

Found = Iterator[tuple[str, str, Sequence[Object]]]
Worn = dict[Object, list[Material]]


@dataclass(frozen=True)
class Finding:
    """Objects go by name, so that a finding outlives an undo."""

    code: str
    message: str
    objects: tuple[str, ...] = ()

    @property
    def fixable(self) -> bool:
        return self.code in _FIXES


@dataclass(frozen=True)
class CheckReport:
    findings: tuple[Finding, ...]
    triangles: int
    materials: int
    texture_bytes: int


def check(project_dir: Path | None = None) -> Steps[CheckReport]:
    """The totals are those of the file that an export would write."""
    rendered = folders.rendered_in_layer(bpy.context.view_layer.layer_collection)
    objects = Survey([rendered]).shown
    in_tree = cache(scattering.in_tree)
    given = [block for obj in objects if obj.modifiers for block in scattering.sources(obj, in_tree)]
    scattered = [block for block in (*given, *scattering.inside(given)) if isinstance(block, Object)]
    worn = {obj: possible_materials(obj, in_tree) for obj in (*objects, *scattered)}
    textures = _textures(worn)
    found = [
        *_tags(bpy.context.scene.objects[:]),
        *_texture_problems(textures),
        *_transforms(objects),
        *_vertices(objects),
        *_zones(objects),
        *_seats(rendered),
        *_prefabs(objects, project_dir),
        *_modifiers(objects),
        *_names(rendered),
    ]
    findings = [Finding(code, text, tuple(obj.name for obj in who)) for code, text, who in found if who]
    triangles = materials = 0
    try:
        made = yield from exporter.prepare(Path("check.glb"), ExportOptions(), rendered)
        triangles, materials = _triangles(made.documents[0]), len(made.documents[0].entries["materials"])
        findings += _losses([note for note in made.notes if not _is_covered(note, textures)], worn)
    except Refusal as refusal:
        if not any(finding.code == "non-finite" for finding in findings):
            findings.append(Finding("export-fails", str(refusal)))
    distinct = {digest_of(*images.saved_bytes(image) or [image.name]): image for image in textures}
    texels = sum(image.size[0] * image.size[1] for image in distinct.values())
    return CheckReport(tuple(findings), triangles, materials, round(texels * _BYTES_PER_TEXEL))


def _is_covered(note: str, textures: Iterable[Image]) -> bool:
    """Whether a finding of its own, with Select, already says what the export's note says."""
    return any(
        words in note
        for words in (
            extras.INVALID_TAGS,
            stage_zone.EXTENSION.name,
            *(losses.missing(i.name) for i in textures),
        )
    )


def _losses(texts: Sequence[str], worn: Worn) -> list[Finding]:
    """Each of the export's notes, with the objects that are, or use, what it is about."""
    users = _grouped(
        (quoted(block.name), obj)
        for obj in (worn if texts else ())
        for block in filter(None, (obj, obj.data, *worn[obj]))
    )
    return [
        Finding(
            "not-exported",
            text,
            tuple(dict.fromkeys(obj.name for obj in users.get(notes.subject_of(text), ()))),
        )
        for text in texts
    ]


def _triangles(document: Document) -> int:
    parsed = json.loads("{" + ",".join(document.fields()) + "}")
    per_mesh = [
        sum(parsed["accessors"][primitive["indices"]]["count"] for primitive in mesh["primitives"]) // 3
        for mesh in parsed.get("meshes", ())
    ]
    return sum(per_mesh[node["mesh"]] for node in parsed.get("nodes", ()) if "mesh" in node)


def _grouped(pairs: Iterable[tuple[str, Object]]) -> dict[str, list[Object]]:
    groups: dict[str, list[Object]] = {}
    for key, obj in pairs:
        groups.setdefault(key, []).append(obj)
    return groups


def _tags(objects: Sequence[Object]) -> Found:
    pairs = ((entry, obj) for obj, own in zip(objects, tagging.tag_lists(objects)) for entry in own.invalid)
    for entry, holders in _grouped(pairs).items():
        cause = (
            tags.problem(entry)
            or f"{quoted(entry)} is past the limit of {tags.MAX_TAGS} tags, or is not text."
        )
        yield "misspelled-tag" if tags.respelled(entry) else "invalid-tag", f"Invalid tag: {cause}", holders


def _textures(worn: Worn) -> dict[Image, list[tuple[Object, bool]]]:
    """Each image's users, with whether they read it through UVs."""
    users: dict[Material, list[Object]] = {}
    for obj, materials in worn.items():
        for material in materials:
            users.setdefault(material, []).append(obj)
    textures: dict[Image, list[tuple[Object, bool]]] = {}
    for material, holders in users.items():
        for node in shading.used_nodes(material, ("TEX_IMAGE",)):
            if node.image:
                textures.setdefault(node.image, []).extend(
                    (obj, node.projection == "FLAT") for obj in holders
                )
    return textures


def _texture_problems(textures: dict[Image, list[tuple[Object, bool]]]) -> Found:
    for image, users in textures.items():
        if images.is_missing(image):
            message = (
                f"The file of {quoted(image.name)} is missing. Use File > External Data > Find Missing Files."
            )
            yield "missing-texture", message, list(dict.fromkeys(obj for obj, _ in users))
    textured = dict.fromkeys(obj for users in textures.values() for obj, by_uv in users if by_uv)
    bare = [obj for obj in textured if obj.type == "MESH" and not obj.data.uv_layers]
    yield "no-uvs", "A texture on a mesh without UVs shows as one color. Unwrap the mesh.", bare


def _transforms(objects: Sequence[Object]) -> Found:
    spaces = Spaces(objects)
    worlds = spaces.worlds[: len(objects)]
    finite = matrices.finite(worlds)
    worlds = np.where(finite[:, None, None], worlds, np.eye(4))
    flat = matrices.flat(worlds)
    for code, message, flags in (
        ("non-finite", "The transform is not a finite number. Reset it.", ~finite),
        ("zero-scale", "A scale of zero breaks lighting and physics. Give it a size.", flat),
        (
            "negative-scale",
            "A negative scale turns faces inside out in some engines. Apply the scale.",
            ~flat & (matrices.determinants(worlds) < 0),
        ),
        (
            "shear",
            "Turned under a stretched parent, it is sheared, which colliders cannot be. Apply the parent's scale.",
            ~flat & matrices.sheared(worlds),
        ),
    ):
        yield code, message, [objects[row] for row in flags.nonzero()[0].tolist()]


def _vertices(objects: Sequence[Object]) -> Found:
    users = hierarchy.children_of(objects, lambda obj: obj.data if obj.type == "MESH" else None)
    for mesh, holders in users.items():
        if not np.isfinite(array(mesh.vertices, "co", 3)).all():
            yield "non-finite", f"A vertex of {quoted(mesh.name)} is not a finite number. Delete it.", holders


def _zones(objects: Sequence[Object]) -> Found:
    for zone in filter(zones.is_zone, objects):
        try:
            uvs = zones.stage_size(zone.parent).to_uv(zones.outline(zone)[0])
        except Refusal as refusal:
            yield "bad-zone", str(refusal), [zone]
        else:
            if (np.abs(uvs - 0.5) > 0.5001).any():
                yield "bad-zone", "The zone reaches past its stage. Move its points onto it.", [zone]


def _seats(objects: Sequence[Object]) -> Found:
    numbered = seats.numbers(objects, seats.ZONE).items()
    for number, twins in _grouped((str(number), zone) for zone, number in numbered).items():
        if len(twins) > 1:
            yield "seat-collision", f"{len(twins):,} seats have the number {number}.", twins


def _prefabs(objects: Sequence[Object], project_dir: Path | None) -> Found:
    if project_dir:
        known = project.prefab_names(project_dir)
        sources = zip(stored.read_all(objects, stored.PREFAB), objects)
        for name, users in _grouped((str(name), obj) for name, obj in sources if name is not None).items():
            if name not in known:
                yield "missing-prefab", f"The prefab {quoted(name)} is not in the project folder.", users


def _modifiers(objects: Sequence[Object]) -> Found:
    pairs = (
        (modifier.name, obj)
        for obj in objects
        for modifier in obj.modifiers
        if any(
            getattr(modifier, shown, 0) != getattr(modifier, rendered, getattr(modifier, shown, 0))
            for shown, rendered in _RENDER_SETTINGS
        )
    )
    for name, users in _grouped(pairs).items():
        yield (
            "render-differs",
            f"{quoted(name)} has other render settings. The export uses the viewport's.",
            users,
        )


def _names(objects: Sequence[Object]) -> Found:
    for name, twins in _grouped((names.engine_name(obj.name), obj) for obj in objects).items():
        if len(twins) > 1:
            yield (
                "name-collision",
                f"{listed(obj.name for obj in twins)} all become {quoted(name)} in an engine.",
                twins,
            )


def _rename_apart(twins: Sequence[Object]) -> None:
    taken = {names.engine_name(name) for name in bpy.data.objects.keys()}  # noqa: SIM118 - it iterates objects
    for obj in stored.editable(sorted(twins, key=lambda obj: not obj.library)[1:])[0]:
        base = names.engine_name(obj.name)[:56]
        obj.name = next(name for n in range(2, len(taken) + 3) if (name := f"{base}_{n}") not in taken)
        taken.add(obj.name)


_FIXES: dict[str, Callable[[Sequence[Object]], object]] = {
    "misspelled-tag": tagging.respell,
    "name-collision": _rename_apart,
    "seat-collision": lambda twins: seats.number_apart(stored.editable(twins[1:])[0]),
}


def objects_of(finding: Finding) -> list[Object]:
    wanted = set(finding.objects)
    if not (objects := [obj for obj in bpy.data.objects if obj.name in wanted]):
        raise Refusal("Those objects are gone or renamed. Run Check again.")
    return objects


def fix(finding: Finding) -> None:
    if not finding.fixable:
        raise Refusal("This has no safe automatic fix.")
    _FIXES[finding.code](objects_of(finding))
