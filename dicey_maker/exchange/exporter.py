"""An export from start to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Object

from ..gltf import containers
from ..gltf.containers import File
from ..gltf.document import Document
from ..rules import names
from ..rules.wording import counted
from . import cache, gathering, scopes, writing
from .assembly import Assembly
from .options import ExportOptions
from .run import Run
from .steps import Progress, Steps
from .survey import Survey
from .worker.process import Worker


@dataclass(frozen=True)
class Export:
    """What an export made. `notes` name what glTF could not hold."""

    files: list[File]
    documents: list[Document]
    objects: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ExportReport:
    paths: tuple[Path, ...]
    objects: int
    size: int
    notes: tuple[str, ...]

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


def prepare(
    path: Path, options: ExportOptions, members: Sequence[Object] | None = None, stamped: bool = False
) -> Steps[Export]:
    """The files that an export would write. `members` takes the place of the scope."""
    containers.check_suffix(path)
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    take_edit_mode_changes()
    depsgraph = bpy.context.evaluated_depsgraph_get()
    members = list(scopes.members(scene, view_layer, options) if members is None else members)
    paths, tops = [path], [members]
    if options.scope == "EACH_ROOT":
        families = scopes.by_root(members)
        stems = names.distinct_file_names(root.name for root in families)
        paths, tops = [path.with_suffix("") / (stem + path.suffix) for stem in stems], list(families.values())
    survey = Survey(tops)
    yield Progress("Reading objects", 0.01)
    with Worker(scene) as worker:
        run = Run(scene, view_layer, depsgraph, options, cache.shared, worker)
        gathered = yield from gathering.gather(survey, run)
    files, documents = [], []
    for top, file_path in zip(survey.tops, paths):
        document = yield from Assembly(top, survey, gathered, run).document()
        documents.append(document)
        files += containers.files(document, file_path, options.separate_files, stamped)
    cache.shared.age()
    return Export(files, documents, len(members), tuple(run.notes))


def export(
    path: Path, options: ExportOptions, members: Sequence[Object] | None = None
) -> Steps[ExportReport]:
    made = yield from prepare(path, options, members)
    size = yield from writing.write(made.files)
    return ExportReport(tuple(file.path for file in made.files), made.objects, size, made.notes)
