"""Live Export: when to export, in slices short enough that the interface never waits.

It keeps no list of what changed. Each export checks every fragment against its content, so a missed
event can delay the file but never make it wrong.
"""

import secrets
import time
from dataclasses import dataclass
from pathlib import Path

import bpy

from ..export import exporter
from ..gltf import containers
from ..gltf.options import ExportOptions
from ..rules import names, steps
from ..rules.refusal import Refusal
from ..rules.steps import Progress, Steps
from ..scene.data import collection_tree, images
from ..scene.storage import paths, project
from .output import Conflict, Output

QUIET_SECONDS = 0.5
IDLE_SECONDS = 1.0
RETRY_SECONDS = 2.0
SLICE_SECONDS = 0.008
WORKER_POLL_SECONDS = 0.03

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


@dataclass(frozen=True)
class Status:
    """`state` is PENDING, SAVED, FAILED or PAUSED."""

    state: str
    message: str
    notes: tuple[str, ...] = ()

    @property
    def is_trouble(self) -> bool:
        return self.state in ("FAILED", "PAUSED")


_PENDING = Status("PENDING", "Pending")


class LiveExport:
    """Follows one scene. Call `touch` on every change, and `tick` again after the delay that it returns."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.status = _PENDING
        self.writes = 0
        self.is_stepping = False
        self._due: float | None = time.monotonic()
        self._job: Steps[Status] | None = None
        self._is_at_disk = self._may_be_stale = False
        self._owners: set[str] = set()
        self._paths: list[Path] = []
        self._dates: list[object] = []
        self._looked = 0.0

    def touch(self, is_edit: bool = True) -> None:
        """Something has changed. What `is_edit` drops the export under way, and starts the quiet time anew.

        Anything else is most often a new selection, so it only asks for one more export.
        """
        if self.is_stepping:
            return
        if is_edit:
            self.stop()
            if self.status.state == "SAVED":
                self.status = _PENDING
        self._may_be_stale = bool(self._job)
        if is_edit or self._due is None:
            self._due = time.monotonic() + QUIET_SECONDS

    def stop(self) -> None:
        """Drop the export under way: it refers to data that may be gone. What it has cached stays."""
        if self._job:
            self._job.close()
            self._job = None

    @property
    def path(self) -> Path | None:
        """The main file of the latest export."""
        return self._paths[-1] if self._paths else None

    def tick(self, is_busy: bool = False) -> float:
        """Do a slice of the work, unless the artist `is_busy` with a drag, playback or a render."""
        if self._due is None:
            if time.monotonic() - self._looked < IDLE_SECONDS:
                return IDLE_SECONDS
            self._looked = time.monotonic()
            if self._outside_dates() == self._dates:
                return IDLE_SECONDS
            self._due = time.monotonic()
        if is_busy:
            return QUIET_SECONDS / 5
        # This delivers any change that Blender has not yet reported.
        bpy.context.evaluated_depsgraph_get()
        if (wait := self._due - time.monotonic()) > 0:
            return wait
        progress = self._step(SLICE_SECONDS)
        return IDLE_SECONDS if progress is None else WORKER_POLL_SECONDS if progress.waiting else 0.0

    def flush(self) -> None:
        """Bring the file up to date now."""
        self.stop()
        bpy.context.evaluated_depsgraph_get()
        while self._step(IDLE_SECONDS):
            time.sleep(steps.POLL_SECONDS)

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

    def _step(self, seconds: float) -> Progress | None:
        """How far the export got; None when it has ended, well or badly."""
        self._job = self._job or self._export()
        self.is_stepping, is_over = True, True
        try:
            result = steps.advance(self._job, seconds)
            if isinstance(result, Progress):
                is_over = False
                return result
            self.status = result
        except Refusal as refusal:
            self.status = Status("PAUSED" if isinstance(refusal, Conflict) else "FAILED", str(refusal))
        except Exception as error:
            self.status = Status("FAILED", f"Unexpected error: {error!r}")
            raise
        finally:
            self.is_stepping = False
            if is_over:
                self._job, self._due, self._dates = None, self._retry_time(), self._outside_dates()
        return None

    def _retry_time(self) -> float | None:
        """A disk can mend itself. A fault in the scene, or a conflict, waits for a change."""
        if self._may_be_stale:
            self._may_be_stale = False
            return time.monotonic() + QUIET_SECONDS
        is_disk_fault = self.status.state == "FAILED" and self._is_at_disk
        return time.monotonic() + RETRY_SECONDS if is_disk_fault else None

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
        """What can change without Blender knowing: our own files, and the images'."""
        watched = [*self._paths, *(path for image in bpy.data.images for path in images.paths(image))]
        return [*map(paths.date, watched), *(image.is_dirty for image in bpy.data.images)]
