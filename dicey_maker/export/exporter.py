"""An export from start to end."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from . import gathering, scopes, serializing
from .assembly import Assembly
from .cache import memory
from .objects import ExportedObjects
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
    families: Sequence[Sequence[Object]], options: ExportOptions, findings: Findings
) -> Steps[list[Asset]]:
    """An asset for each set of objects. The findings are added to as it goes, so they outlast a refusal."""
    context = bpy.context
    take_edit_mode_changes()
    run = Run(
        context.scene, context.view_layer, context.evaluated_depsgraph_get(), options, memory.shared, findings
    )
    exported = ExportedObjects(families)
    yield Progress("Reading objects", 0.01)
    gathered, assets = (yield from gathering.gather(exported, run)), []
    for top in exported.tops:
        assets.append(asset := (yield from Assembly(exported, gathered, run).asset(top)))
        asset.extras = options.engine.asset_extras
        for change in PASSES:
            change(asset, run)
    return assets


def files_of(asset: Asset, path: Path, options: ExportOptions, stamped: bool = False) -> Steps[list[File]]:
    document = yield from serializing.document(asset, memory.shared)
    return containers.files(document, path, options.separate_files, stamped)


def prepare(
    path: Path, options: ExportOptions, members: Sequence[Object] | None = None, stamped: bool = False
) -> Steps[Export]:
    """The files that an export would write. `members` takes the place of the scope."""
    containers.check_suffix(path)
    members = list(
        scopes.members(bpy.context.scene, bpy.context.view_layer, options) if members is None else members
    )
    paths, families, findings, files = [path], [members], Findings(), []
    if options.scope == "EACH_ROOT":
        by_root = scopes.by_root(members)
        stems = names.distinct_file_names(root.name for root in by_root)
        paths, families = (
            [path.with_suffix("") / (stem + path.suffix) for stem in stems],
            list(by_root.values()),
        )
    for asset, file_path in zip((yield from build(families, options, findings)), paths):
        files += yield from files_of(asset, file_path, options, stamped)
    memory.shared.age()
    return Export(files, len(members), findings)


def export(path: Path, options: ExportOptions) -> Steps[ExportReport]:
    made = yield from prepare(path, options)
    size = yield from writing.write(made.files)
    paths = tuple(file.path for file in made.files)
    return ExportReport(paths, made.objects, size, made.findings.notes(), tuple(made.findings))
