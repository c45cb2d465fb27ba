"""Long work is a generator, so that one piece of code serves scripts, progress bars and Live Export."""

import gc
import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.005


class Progress(NamedTuple):
    """A point at which the work can pause. While `waiting`, it only looks whether the worker is done."""

    label: str
    fraction: float
    waiting: bool = False


Steps = Generator[Progress, None, T]
# Told how far `finish` has got, whenever that waits.
watcher: ContextVar[Callable[[Progress], None]] = ContextVar("watcher", default=lambda _: None)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Bulk work makes many small objects and no cycles, and searching them for some would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def advance(steps: Steps[T], seconds: float) -> Progress | T:
    """Work for about this long, or until there is only waiting to do. Gives how far it got, or the result."""
    deadline = time.perf_counter() + seconds
    with collector_paused():
        try:
            while not (progress := next(steps)).waiting and time.perf_counter() < deadline:
                pass
        except StopIteration as stop:
            return stop.value
    return progress


def finish(steps: Steps[T]) -> T:
    """Do all the work now."""
    with closing(steps):
        while isinstance(result := advance(steps, math.inf), Progress):
            watcher.get()(result)
            time.sleep(POLL_SECONDS)
    return result


def batches(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def within(steps: Steps[T], low: float, high: float) -> Steps[T]:
    """The same work as one stretch of a longer progress bar."""
    return reported(
        steps, lambda progress: progress._replace(fraction=low + (high - low) * progress.fraction)
    )


def reported(steps: Steps[T], change: Callable[[Progress], Progress]) -> Steps[T]:
    """The same work, with its progress told in other terms."""
    with closing(steps):
        while True:
            try:
                progress = next(steps)
            except StopIteration as stop:
                return stop.value
            yield change(progress)
