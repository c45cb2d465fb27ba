"""Blender keeps numbers in single precision, so that 0.8 comes back as 0.800000012."""

from typing import Any


def as_typed(value: Any, sequence: type = list) -> Any:
    """A property's value with seven digits. A vector becomes a `sequence`."""
    if isinstance(value, str | int):
        return value
    return float(f"{value:.7g}") if isinstance(value, float) else sequence(map(as_typed, value))
