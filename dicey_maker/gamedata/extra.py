"""A piece of game data that goes into a node's extras."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..rules.findings import Cause

Report = Callable[[str, Cause], None]


@dataclass(frozen=True)
class Extra:
    """It has the same `key` in the file and among the custom properties.

    `write` gives the file's value for a stored one, or for another file's, and something false at the default.
    It reports what it has to leave out. `store` gives the stored form of what `write` gave.
    """

    key: str
    write: Callable[[Any, Report], Any]
    store: Callable[[Any], Any] = lambda value: value
