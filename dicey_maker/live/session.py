"""Live Export: keeps a file in the project folder up to date."""

import secrets
from dataclasses import dataclass
from pathlib import Path

import bpy

from ..export import exporter
from ..gltf import containers
from ..gltf.options import ExportOptions
from ..rules import names
from ..rules.steps import Steps
from ..scene.data import collection_tree
from ..scene.storage import paths, project
from .following import Follower, Status
from .output import Output

_THIS_BLENDER = secrets.token_hex(4)


@dataclass(frozen=True)
class Binding:
    """Where the scene goes, as the artist typed it."""

    project_dir: str
    file_name: str = "scene.gltf"
    options: ExportOptions = ExportOptions()  # noqa: RUF009 - it is frozen

    def path(self) -> Path:
        names.check_file_name(self.file_name)
        containers.check_suffix(Path(self.file_name))
        return project.folder(self.project_dir).resolve() / self.file_name


class LiveExport(Follower):
    def __init__(self, binding: Binding) -> None:
        super().__init__()
        self.binding, self.writes = binding, 0
        self._owners: set[str] = set()
        self._paths: list[Path] = []

    @property
    def path(self) -> Path | None:
        """The main file of the latest export."""
        return self._paths[-1] if self._paths else None

    def overwrite(self) -> list[Path]:
        """End a pause: set the other file aside, and write ours. Gives the backups."""
        output = self.output()
        backups = output.set_aside(list(dict.fromkeys([*self._paths, output.path])))
        self.flush()
        return backups

    def adopt(self, path: Path) -> None:
        """An export by hand to the same file is no reason to pause."""
        if path.resolve() == self.path:
            self.output().adopt()

    def output(self) -> Output:
        blend = f'"{bpy.data.filepath}"' if bpy.data.filepath else f"an unsaved file ({_THIS_BLENDER})"
        owner = f'the scene "{bpy.context.scene.name}" of {blend}'
        self._owners.add(owner)
        return Output(self.binding.path(), owner, frozenset(self._owners))

    def _export(self) -> Steps[Status]:
        self._is_at_disk = True
        output = self.output()
        self._is_at_disk = False
        members = collection_tree.rendered_in_layer(bpy.context.view_layer.layer_collection)
        # A move shows at once. The bakes follow, in a second round.
        for postponed in (list[str](), None):
            self._is_at_disk = False
            made = yield from exporter.prepare(output.path, self.binding.options, members, True, postponed)
            self._is_at_disk, self._paths = True, [file.path for file in made.files]
            self.writes += yield from output.update(made.files)
            if not postponed:
                break
        return Status("SAVED", f"Saved {output.path.name}", made.findings.notes())

    def _outside_dates(self) -> list[object]:
        return [*map(paths.date, self._paths), *super()._outside_dates()]
