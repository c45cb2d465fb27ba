"""dt_locked: in Blender, that all of an object's transform locks are on. It is never a custom property."""

from ..rules.refusal import Refusal
from .extra import Extra, Report

KEY = "dt_locked"


def write(value: object, _report: Report) -> bool:
    if not isinstance(value, bool):
        raise Refusal(f"{KEY} is neither true nor false, so it is not locked.")
    return value


EXTRA = Extra(KEY, write)
