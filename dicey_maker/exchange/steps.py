"""Long work is a generator, so that one piece of code serves scripts, progress bars and Live Export."""

import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.005


@dataclass(frozen=True)
class Progress:
    """A point at which the work can pause. While `waiting`, it only looks whether the worker is done."""

    label: str
    fraction: float
    waiting: bool = False


Steps = Generator[Progress, None, T]


def finish(steps: Steps[T]) -> T:
    """Do all the work now."""
    try:
        while True:
            if next(steps).waiting:
                time.sleep(POLL_SECONDS)
    except StopIteration as stop:
        return stop.value
    finally:
        steps.close()


def advance(steps: Steps[T], seconds: float) -> Progress | T:
    """Work for about this long. Gives how far it got, or the result."""
    deadline = time.perf_counter() + seconds
    try:
        while not (progress := next(steps)).waiting and time.perf_counter() < deadline:
            pass
    except StopIteration as stop:
        return stop.value
    return progress


def batches(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
