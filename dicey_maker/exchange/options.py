"""What to export, and for whom."""

from dataclasses import dataclass

from ..rules.refusal import Refusal
from ..rules.wording import quoted

TARGETS = ("GLTF", "SMALL_WORLD")
SCOPES = ("SCENE", "SELECTION", "TAGGED", "COLLECTION", "EACH_ROOT")


@dataclass(frozen=True)
class ExportOptions:
    """`tags` and `match_all` go with the TAGGED scope, and `collection` with COLLECTION."""

    target: str = "GLTF"
    scope: str = "SCENE"
    tags: str = ""
    match_all: bool = False
    collection: str = ""
    separate_files: bool = False

    def __post_init__(self) -> None:
        for what, value, allowed in (("target", self.target, TARGETS), ("scope", self.scope, SCOPES)):
            if value not in allowed:
                raise Refusal(f"{quoted(value)} is no {what}. Use one of {', '.join(allowed)}.")

    @property
    def small_world(self) -> bool:
        return self.target == "SMALL_WORLD"
