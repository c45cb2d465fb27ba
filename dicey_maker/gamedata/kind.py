"""dt_kind: what an object is in the game."""

from ..rules import tags
from ..rules.findings import NOT_EXPORTED
from ..rules.wording import quoted
from ..scene.storage import stored
from .extra import Extra, Report


def write(value: object, report: Report) -> str:
    if (kind := tags.read_kind(value)) != str(value).strip().lower():
        report(f"{quoted(str(value))} is no kind, and reads as {kind}.", NOT_EXPORTED)
    return "" if kind == tags.DEFAULT_KIND else kind


EXTRA = Extra(stored.KIND, write)
