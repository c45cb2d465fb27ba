"""An export from start to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import bpy
from bpy.types import Object

from ..files import writing
from ..gltf import containers
from ..gltf.asset import Asset
from ..gltf.containers import File
from ..gltf.options import ExportOptions
from ..rules import names
from ..rules.findings import Finding, Findings
from ..rules.steps import Progress, Steps
from ..rules.wording import counted
from . import gathering, origin, scopes, serializing, world
from .assembly import Assembly
from .cache import memory
from .geometry import meshes
from .materials.dressing import Dresser
from .materials.wearers import Fitting
from .objects import ExportedObjects
from .optimize import optimize
from .passes import PASSES
from .run import Run


@dataclass(frozen=True)
class Export:
    """What an export made."""

    files: list[File]
    objects: int
    findings: Findings


@dataclass(frozen=True)
class ExportReport:
    paths: tuple[Path, ...]
    objects: int
    size: int
    notes: tuple[str, ...]
    findings: tuple[Finding, ...] = ()

    @property
    def summary(self) -> str:
        where = self.paths[-1].name if len(self.paths) == 1 else counted(len(self.paths), "file")
        size = f"{self.size / 1e6:.1f} MB" if self.size >= 1e5 else f"{self.size / 1e3:.1f} kB"
        return f"Exported {counted(self.objects, 'object')} to {where} ({size})"


def take_edit_mode_changes() -> None:
    """Bring the data of objects in Edit Mode up to date, as saving does, without leaving the mode."""
    objects = bpy.context.view_layer.objects
    if objects.active and objects.active.mode == "EDIT":
        for obj in objects:
            if obj.mode == "EDIT":
                obj.update_from_editmode()


def build(
    families: Sequence[Sequence[Object]],
    options: ExportOptions,
    findings: Findings,
    postponed: list[str] | None = None,
) -> Steps[list[Asset]]:
    """An asset for each set of objects. The findings are added to as it goes, so they outlast a refusal.

    With a list for what is `postponed`, it waits for no bake.
    """
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    take_edit_mode_changes()
    run = Run(
        scene, view_layer, bpy.context.evaluated_depsgraph_get(), options, memory.shared, findings, postponed
    )
    exported = ExportedObjects(families)
    yield Progress("Reading objects", 0.01)
    gathered = yield from gathering.gather(exported, run)
    dresser = Dresser(gathered.materials, gathered.motion.keyed, run)
    fitting, assemblies = Fitting(gathered.materials, dresser, run), []
    for top in exported.tops:
        assemblies.append(assembly := Assembly(exported, gathered, run))
        yield from assembly.place(top)
        fitting.fit(assembly.surfaces, assembly.wearers, cache(assembly.asset.nodes.world_matrices))
        assembly.add_physics()
    surfaces = list(filter(None, dict.fromkeys(chain.from_iterable(each.surfaces for each in assemblies))))
    built = yield from meshes.build((yield from dresser.dress(surfaces)), gathered.motion.weights, run)
    surroundings = (yield from world.read(run)) if options.scope == "SCENE" and not options.is_split else {}
    for assembly, top, family in zip(assemblies, exported.tops, families):
        yield from assembly.finish(built, dresser.elements)
        if options.at_origin:
            origin.move_to(assembly.asset.nodes, top.row[family[0]])
        if surroundings:
            world.add(assembly.asset, surroundings, run)
        for change in PASSES:
            change(assembly.asset, run)
        if options.engine.is_optimized:
            yield from optimize(assembly.asset, run)
    return [assembly.asset for assembly in assemblies]


def files_of(asset: Asset, path: Path, options: ExportOptions, stamped: bool = False) -> Steps[list[File]]:
    document = yield from serializing.document(asset, memory.shared)
    return containers.files(document, path, options.separate_files, stamped)


def prepare(
    path: Path,
    options: ExportOptions,
    members: Sequence[Object] | None = None,
    stamped: bool = False,
    postponed: list[str] | None = None,
) -> Steps[Export]:
    """The files that an export would write. `members` takes the place of the scope."""
    containers.check_suffix(path)
    members = list(
        scopes.members(bpy.context.scene, bpy.context.view_layer, options) if members is None else members
    )
    paths, families, findings, files = [path], [members], Findings(), []
    if options.is_split:
        by_root = scopes.by_root(members, options)
        stems = names.distinct_file_names(root.name for root in by_root)
        paths, families = (
            [path.with_suffix("") / (stem + path.suffix) for stem in stems],
            list(by_root.values()),
        )
    for asset, file_path in zip((yield from build(families, options, findings, postponed)), paths):
        files += yield from files_of(asset, file_path, options, stamped)
    memory.shared.age()
    return Export(files, len(members), findings)


def export(path: Path, options: ExportOptions) -> Steps[ExportReport]:
    made = yield from prepare(path, options)
    size = yield from writing.write(made.files)
    paths = tuple(file.path for file in made.files)
    return ExportReport(paths, made.objects, size, made.findings.notes(), tuple(made.findings))
