"""When to export a scene that is being edited, in slices short enough that the interface never waits.

It keeps no list of what changed. Each export checks every fragment against its content, so a missed
event can delay the result but never make it wrong.
"""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

import bpy

from ..rules import steps
from ..rules.refusal import Refusal
from ..rules.steps import Progress, Steps
from ..scene.data import images
from ..scene.storage import paths
from .output import Conflict

QUIET_SECONDS = 0.5
IDLE_SECONDS = 1.0
RETRY_SECONDS = 2.0
SLICE_SECONDS = 0.008
WORKER_POLL_SECONDS = 0.03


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


class Follower(ABC):
    """Call `touch` on every change, and `tick` again after the delay that it returns."""

    quiet_seconds = QUIET_SECONDS

    def __init__(self) -> None:
        self.status = _PENDING
        self.is_stepping = False
        self._due: float | None = time.monotonic()
        self._job: Steps[Status] | None = None
        self._is_at_disk = self._may_be_stale = False
        self._dates: list[object] = []
        self._looked = 0.0

    @property
    def is_working(self) -> bool:
        return self._job is not None

    @abstractmethod
    def _export(self) -> Steps[Status]: ...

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
            self._due = time.monotonic() + self.quiet_seconds

    def stop(self) -> None:
        """Drop the export under way: it refers to data that may be gone. What it has cached stays."""
        if self._job:
            self._job.close()
            self._job = None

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
            return self.quiet_seconds / 5
        # This delivers any change that Blender has not yet reported.
        bpy.context.evaluated_depsgraph_get()
        if (wait := self._due - time.monotonic()) > 0:
            return wait
        progress = self._step(SLICE_SECONDS)
        return IDLE_SECONDS if progress is None else WORKER_POLL_SECONDS if progress.waiting else 0.0

    def flush(self) -> None:
        """Export now."""
        self.stop()
        bpy.context.evaluated_depsgraph_get()
        while self._step(IDLE_SECONDS):
            time.sleep(steps.POLL_SECONDS)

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
            return time.monotonic() + self.quiet_seconds
        is_disk_fault = self.status.state == "FAILED" and self._is_at_disk
        return time.monotonic() + RETRY_SECONDS if is_disk_fault else None

    def _outside_dates(self) -> list[object]:
        """What can change without Blender knowing."""
        watched = [path for image in bpy.data.images for path in images.paths(image)]
        return [*map(paths.date, watched), *(image.is_dirty for image in bpy.data.images)]
