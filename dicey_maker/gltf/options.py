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
    "EACH_ROOT": ("Scene, by Root", "The scene with One File per Root"),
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
    unused_data: str = _setting(
        "AUTO",
        *(
            "Unused Data",
            "Whether UV maps and colors that no material reads are written",
            "--unused-data",
            "unused_data",
        ),
        {
            "AUTO": ("Automatic", "Leave them out for the Web target only"),
            "KEEP": ("Keep", "Write them, for lightmaps or your own shaders"),
            "DROP": ("Leave Out", "Write only what the materials read"),
        },
    )
    scope: str = "SCENE"
    # One file for each root in the scope, and whether each has its root at the origin.
    each_root: bool = False
    at_origin: bool = False
    tags: str = ""
    match_all: bool = False
    collection: str = ""

    def __post_init__(self) -> None:
        for name, allowed in {"scope": SCOPES, **{name: s.choices for name, s in SETTINGS.items()}}.items():
            if allowed and (value := getattr(self, name)) not in allowed:
                raise Refusal(f"{quoted(value)} is no {name}. Use one of {', '.join(allowed)}.")
        if not (isinstance(self.max_texture, int) and 0 <= self.max_texture <= MAX_TEXTURE):
            raise Refusal(f"The largest texture must be a whole number from 0 to {MAX_TEXTURE}.")
        if self.at_origin and not self.is_split:
            raise Refusal("Only a file for each root can have its piece at the origin. Ask for that too.")

    @property
    def is_split(self) -> bool:
        return self.each_root or self.scope == "EACH_ROOT"

    @property
    def drops_unused_data(self) -> bool:
        return self.unused_data == "DROP" or (self.unused_data == "AUTO" and self.engine.is_optimized)

    @property
    def engine(self) -> Target:
        return TARGETS[self.target]


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(ExportOptions) if f.metadata}
DEFAULTS = ExportOptions()


def chosen_in(source: object) -> dict[str, Any]:
    """The settings that an operator or a parsed command holds."""
    return {name: getattr(source, name) for name in SETTINGS if hasattr(source, name)}
