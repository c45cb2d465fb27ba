"""The artist's side of the worker: starts it, hands it jobs, and waits without blocking."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Image, Scene

from ...rules.refusal import Refusal
from .. import images
from ..steps import Progress, Steps
from .parcels import Parcel

DATA, JOB, ANSWER, FAILURE, LOG = "data.blend", "job", "answer", "failure", "log"
TIMEOUT_VARIABLE = "DICEY_WORKER_TIMEOUT"
DEFAULT_TIMEOUT = 300


class SceneSettings(NamedTuple):
    """What the worker's scene must share with the artist's."""

    frame: int
    subframe: float
    frame_start: int
    frame_end: int
    fps: int
    fps_base: float
    subdivision_limit: int | None

    @classmethod
    def of(cls, scene: Scene) -> "SceneSettings":
        render = scene.render
        limit = render.simplify_subdivision if render.use_simplify else None
        frames = (scene.frame_current, scene.frame_subframe, scene.frame_start, scene.frame_end)
        return cls(*frames, render.fps, render.fps_base, limit)


def command(folder: Path) -> list[str]:
    script = str(Path(__file__).with_name("main.py"))
    if bpy.app.binary_path:
        flags = ["--background", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1"]
        return [bpy.app.binary_path, *flags, "--python", script, "--", str(folder)]
    return [sys.executable, "-P", script, str(folder)]


class Worker:
    """Starts with the first job, and ends with the `with` block, or when this Blender dies."""

    def __init__(self, scene: Scene) -> None:
        self.settings = SceneSettings.of(scene)
        self.progress = Progress("Reading the worker's answer", 0.8)
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with self._process:
                self._process.kill()
        if self._folder:
            self._folder.cleanup()

    def call(
        self, label: str, function: Callable[[Any], Any], argument: Any, blocks: Iterable[ID]
    ) -> Steps[Parcel]:
        """Run `function(argument)` in the worker, in a file that holds `blocks` and what they use."""
        try:
            folder, process = self._start()
            blocks = set(blocks)
            bpy.data.libraries.write(str(folder / DATA), blocks, path_remap="ABSOLUTE", fake_user=True)
            yield Progress(label, 0.5)
            # That call leaves out unsaved pixels.
            painted = {
                block: images.pixels(block) for block in blocks if isinstance(block, Image) and block.is_dirty
            }
            (folder / JOB).write_bytes(Parcel.of((self.settings, painted, function, argument)).data)
            assert process.stdin
            process.stdin.write(b"\n")
        except BrokenPipeError:
            pass  # The wait below reports how the worker ended.
        except OSError as error:
            raise Refusal(
                f"{label} needs a background Blender, which could not be set to work: {error}."
            ) from error
        timeout = float(os.environ.get(TIMEOUT_VARIABLE, DEFAULT_TIMEOUT))
        deadline = time.monotonic() + timeout
        while not (folder / ANSWER).exists():
            if process.poll() is not None:
                raise Refusal(
                    f"{label} failed in the background Blender: {_last_words(folder, process.returncode)}"
                )
            if time.monotonic() > deadline:
                raise Refusal(
                    f"{label} was stopped: the background Blender gave no answer in {timeout:g} seconds. "
                    f"If the scene needs longer, raise the environment variable {TIMEOUT_VARIABLE}."
                )
            yield Progress(label, 0.5, waiting=True)
        answer = Parcel((folder / ANSWER).read_bytes())
        (folder / ANSWER).unlink()
        return answer

    def _start(self) -> tuple[Path, subprocess.Popen[bytes]]:
        if not self._folder:
            self._folder = tempfile.TemporaryDirectory(prefix="dicey-", ignore_cleanup_errors=True)
        folder = Path(self._folder.name)
        if not self._process:
            # The worker's own temporary files go into the folder too, since it never gets to clean up.
            environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(folder))
            with (folder / LOG).open("wb") as log:
                self._process = subprocess.Popen(
                    command(folder), bufsize=0, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment
                )
        return folder, self._process


def _last_words(folder: Path, exit_code: int) -> str:
    if (folder / FAILURE).exists():
        return (folder / FAILURE).read_text(encoding="utf-8")
    return f"it ended with exit code {exit_code}."
