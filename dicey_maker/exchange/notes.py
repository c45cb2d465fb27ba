"""Nothing is dropped silently: what a file could not take or give is noted here."""

from bpy.types import ID

from ..rules.wording import quoted

UNANIMATED = "Only transforms, bones and shape keys are animated. Its settings are those of this frame."


class Notes(dict[str, None]):
    """Each note once, in the order found."""

    def add(self, subject: ID | str, text: str) -> None:
        self[f"{quoted(subject if isinstance(subject, str) else subject.name)}: {text}"] = None
