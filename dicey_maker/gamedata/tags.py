"""dt_tags: a list in the file, and comma-separated text in Blender."""

from ..rules import tags
from ..rules.findings import Cause
from ..rules.wording import quoted
from ..scene.storage import stored
from .extra import Extra, Report

MISSPELLED = Cause("misspelled-tag", fix="Respell")
INVALID = Cause("invalid-tag")


def write(value: object, report: Report) -> list[str]:
    found = tags.read_stored(value)
    for entry in found.invalid:
        cause = (
            tags.problem(entry)
            or f"{quoted(entry)} is past the limit of {tags.MAX_TAGS} tags, or is not text."
        )
        report(f"Invalid tags are left out: {cause}", MISSPELLED if tags.respelled(entry) else INVALID)
    return list(found.valid)


EXTRA = Extra(stored.TAGS, write, lambda written: tags.TagList(tuple(written)).text)
