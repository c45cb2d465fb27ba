"""Names the libraries that are missing, and what each took along."""

from collections.abc import Sequence

import bpy
from bpy.types import Object

from ..rules import hierarchy
from ..rules.findings import Cause, Findings, Severity
from ..rules.wording import listed, quoted
from ..scene.data import datablocks
from ..scene.data.dependencies import Uses
from ..scene.quirks.columns import having

MISSING = Cause("missing-library", Severity.ERROR)


def note_missing(objects: Sequence[Object], findings: Findings) -> None:
    """A missing collection has no objects to tell of it, so those in the scene count whatever the scope."""
    if not bpy.data.libraries or not (missing := having("is_missing", datablocks.everything())):
        return
    collections = bpy.context.scene.collection.children_recursive
    wanted = {*Uses().closure(objects), *collections}
    wanted.update([block.override_library.reference for block in wanted if block.override_library])
    lost = [block for block in missing if block in wanted]
    for library, blocks in hierarchy.children_of(lost, lambda block: block.library).items():
        names = listed((block.name for block in blocks), 6)
        cause = "is missing" if library.is_missing else "has changed"
        message = f"The library {quoted(library.name)} {cause}, so the file lacks {names}. Relocate it in the Outliner."
        findings.add_all(blocks, message, MISSING)
