"""dt_marker: the artist sees the object, and the game gets a bare node."""

from ..rules.refusal import Refusal
from ..scene.storage import stored
from .extra import Extra, Report


def write(value: object, _report: Report) -> bool:
    if value not in (True, False):
        raise Refusal(f"{stored.MARKER} is neither true nor false, so it is no marker.")
    return bool(value)


EXTRA = Extra(stored.MARKER, write)
