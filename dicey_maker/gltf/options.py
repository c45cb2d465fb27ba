"""What to export, and for whom. The operator, the API, the command line and Live Export all read this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from ..rules.refusal import Refusal
from ..rules.wording import quoted
from .targets import TARGETS, Target

MAX_TEXTURE = 16384
SCOPES = {
    "SCENE": ("Scene", "All that would render"),
    "SELECTION": ("Selection", "The selected objects"),
    "TAGGED": ("Tag Filter", "The objects that match the sidebar's tag filter"),
    "COLLECTION": ("Active Collection", "The active collection and those inside it"),
    "EACH_ROOT": ("One File per Root", "Each top-level object with its children, in a folder of this name"),
}


class Setting(NamedTuple):
    """An option that every interface offers alike. `flag` is its name on the command line, and `stored` its
    name in the scene, for Live Export. Each of the `choices` has a label and a description."""

    label: str
    description: str
    flag: str
    stored: str
    choices: Mapping[str, tuple[str, str]] = {}


def _setting(default: Any, *description: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(*description)})


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """`tags` and `match_all` go with the TAGGED scope, and `collection` with COLLECTION."""

    target: str = _setting(
        "GLTF",
        *("Target", "The engine that loads the file", "--target", "target"),
        {name: (target.label, target.description) for name, target in TARGETS.items()},
    )
    separate_files: bool = _setting(
        False,
        "Separate Files",
        "Put a .gltf's geometry and textures beside it",
        "--separate",
        "live_separate",
    )
    max_texture: int = _setting(
        0,
        "Max Texture Size",
        "The longest side of any texture, in pixels. At 0, images keep their size and bakes stop at 1024",
        *("--max-texture", "max_texture"),
    )
    scope: str = "SCENE"
    tags: str = ""
    match_all: bool = False
    collection: str = ""

    def __post_init__(self) -> None:
        for name, allowed in {"scope": SCOPES, **{name: s.choices for name, s in SETTINGS.items()}}.items():
            if allowed and (value := getattr(self, name)) not in allowed:
                raise Refusal(f"{quoted(value)} is no {name}. Use one of {', '.join(allowed)}.")
        if not (isinstance(self.max_texture, int) and 0 <= self.max_texture <= MAX_TEXTURE):
            raise Refusal(f"The largest texture must be a whole number from 0 to {MAX_TEXTURE}.")

    @property
    def engine(self) -> Target:
        return TARGETS[self.target]


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(ExportOptions) if f.metadata}
DEFAULTS = ExportOptions()


def chosen_in(source: object) -> dict[str, Any]:
    """The settings that an operator or a parsed command holds."""
    return {name: getattr(source, name) for name in SETTINGS if hasattr(source, name)}
