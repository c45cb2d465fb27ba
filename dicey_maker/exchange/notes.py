"""Nothing is dropped silently: what a file could not take or give is noted here."""

import re

from bpy.types import ID

from ..rules.wording import quoted

UNANIMATED = "Only transforms, bones and shape keys are animated. Its settings are those of this frame."


class Notes(dict[str, None]):
    """Each note once, in the order found."""

    def add(self, subject: ID | str, text: str) -> None:
        self[f"{quoted(subject if isinstance(subject, str) else subject.name)}: {text}"] = None


def subject_of(note: str) -> str:
    """The quoted name that a note starts with."""
    return found[0] if (found := re.match(r'".*?"(?=: )', note)) else ""
