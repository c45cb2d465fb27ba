"""The artist's side of the worker: keeps it warm, hands it jobs, and waits without blocking."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID

from ..rules.refusal import Refusal
from ..rules.steps import Progress, Steps
from . import handover
from .messages import ANSWER, DATA, LOG, PROGRESS, REQUEST, Message

TIMEOUT_VARIABLE = "DICEY_WORKER_TIMEOUT"
DEFAULT_TIMEOUT = 300
IDLE_SECONDS = 120
# About what a new worker costs. For so long, it is quicker to let one finish a job that nobody wants.
_START_SECONDS = 1.0
_LOG_LINES = 3


def command(folder: Path) -> list[str]:
    script = str(Path(__file__).with_name("main.py"))
    if bpy.app.binary_path:
        flags = ["--background", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1"]
        return [bpy.app.binary_path, *flags, "--python", script, "--", str(folder)]
    return [sys.executable, "-P", script, str(folder)]


class _Process:
    """One background Blender. `task` is the key of the request that it has not been heard to answer."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="dicey-", ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        self.task: Hashable | None = None
        self.last_used = time.monotonic()
        # Its own temporary files go into the folder too, since it never gets to clean up.
        environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(self.folder))
        with (self.folder / LOG).open("ab") as log:
            self.popen = subprocess.Popen(
                command(self.folder),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=environment,
            )

    def end(self) -> None:
        with self.popen:
            self.popen.kill()
        self._temporary.cleanup()

    @property
    def is_working(self) -> bool:
        return self.task is not None and self.popen.poll() is None and not (self.folder / ANSWER).exists()

    def ask(self, task: Hashable, name: str, arguments: Sequence[Any], roots: Iterable[ID]) -> None:
        (self.folder / ANSWER).unlink(missing_ok=True)
        for record in (PROGRESS, LOG):
            (self.folder / record).write_bytes(b"")
        self.task = None
        request = (name, handover.write(roots, self.folder / DATA), Message.of(arguments))
        (self.folder / REQUEST).write_bytes(Message.of(request).data)
        self.task = task
        assert self.popen.stdin
        with suppress(BrokenPipeError):  # The wait reports how it ended.
            self.popen.stdin.write(b"\n")

    def signs_of_life(self) -> list[int]:
        return [(self.folder / record).stat().st_size for record in (PROGRESS, LOG)]

    def fraction(self) -> float:
        return float((b"0", *(self.folder / PROGRESS).read_bytes().split(b"\n")[:-1])[-1])

    def last_words(self) -> str:
        lines = (self.folder / LOG).read_text(encoding="utf-8", errors="replace").split("\n")
        words = " | ".join([line.strip() for line in lines if line.strip()][-_LOG_LINES:])
        return f" Its log ends: {words}" if words else ""


# Slow jobs have a worker of their own, so that a quick one never has to stop a bake.
_running: dict[bool, _Process] = {}


def call(
    label: str,
    name: str,
    arguments: Sequence[Any],
    roots: Iterable[ID],
    key: Hashable | None = None,
    is_slow: bool = False,
) -> Steps[list[Message]]:
    """Run `run(arguments)` of the module `name` in `jobs`, on the roots and all that they use.

    If the caller gives up, the worker carries on, and a later call with an equal `key` takes up the wait.
    """
    task, give_up = object() if key is None else key, time.monotonic() + _START_SECONDS

    def is_taken() -> bool:
        return is_slow in _running and _running[is_slow].task != task and _running[is_slow].is_working

    while is_taken() and time.monotonic() < give_up:
        yield Progress(label, 0, waiting=True)
    _end(
        lambda process: process.popen.poll() is not None or (process is _running.get(is_slow) and is_taken())
    )
    try:
        if is_slow not in _running:
            _running[is_slow] = _Process()
            if not bpy.app.timers.is_registered(_end_if_idle):
                bpy.app.timers.register(_end_if_idle, first_interval=IDLE_SECONDS, persistent=True)
        if (process := _running[is_slow]).task != task:
            process.ask(task, name, arguments, roots)
        yield from _wait(process, task, label)
        process.task, answer = None, Message((process.folder / ANSWER).read_bytes()).load()
    except OSError as error:
        shut_down()
        raise Refusal(
            f"{label} needs a background Blender, which could not be set to work: {error}."
        ) from error
    if isinstance(answer, list):
        return answer
    raise (
        answer
        if isinstance(answer, Refusal)
        else Refusal(f"{label} failed in the background Blender: {answer}")
    )


def _wait(process: _Process, task: Hashable, label: str) -> Steps[None]:
    timeout = float(os.environ.get(TIMEOUT_VARIABLE, DEFAULT_TIMEOUT))
    signs, heard, fraction = None, time.monotonic(), 0.0
    while True:
        process.last_used = time.monotonic()
        if process not in _running.values() or process.task != task:
            raise Refusal(f"{label} was interrupted by other work. Try again.")
        if (process.folder / ANSWER).exists():
            return
        if signs != (signs := process.signs_of_life()):
            heard, fraction = time.monotonic(), process.fraction()
        if process.popen.poll() is not None:
            trouble = f"failed in the background Blender: it ended with exit code {process.popen.returncode}."
        elif time.monotonic() - heard > timeout:
            trouble = (
                f"was stopped: the background Blender gave no answer in {timeout:g} seconds. "
                f"If the scene needs longer, raise the environment variable {TIMEOUT_VARIABLE}."
            )
        else:
            yield Progress(label, fraction, waiting=True)
            continue
        trouble += process.last_words()
        _end(lambda other: other is process)
        raise Refusal(f"{label} {trouble}")


def _end(is_due: Callable[[_Process], bool]) -> None:
    for lane in [lane for lane, process in _running.items() if is_due(process)]:
        _running.pop(lane).end()


def _end_if_idle() -> float | None:
    _end(lambda process: time.monotonic() - process.last_used >= IDLE_SECONDS)
    return IDLE_SECONDS / 4 if _running else None


def cancel() -> None:
    """Stop the jobs that nobody is to wait for again."""
    _end(lambda process: process.is_working)


def shut_down() -> None:
    _end(lambda _: True)
    if bpy.app.timers.is_registered(_end_if_idle):
        bpy.app.timers.unregister(_end_if_idle)
