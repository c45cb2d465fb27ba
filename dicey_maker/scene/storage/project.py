"""The project folder, and where things are in it."""

from dataclasses import dataclass
from pathlib import Path

from ...rules import names
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from . import paths

PREFABS = "prefabs"
# Godot imports every .blend in its project, unless the folder has a .gdignore. So they have one of their own.
BLENDS = "blend"


def folder(text: str) -> Path:
    """The bound project folder, which must exist: a missing one may be a drive that is not plugged in."""
    if not text.strip():
        raise Refusal("No project folder is set. Choose one in the Export panel.")
    if not (path := paths.resolve(text)).is_dir():
        raise Refusal(f'The project folder "{path}" does not exist.')
    return path


@dataclass(frozen=True)
class PrefabFiles:
    """Making one checks the name, so no name can lead out of the folder."""

    project_dir: Path
    name: str

    def __post_init__(self) -> None:
        names.check_file_name(self.name)

    @property
    def gltf(self) -> Path:
        return self.project_dir / PREFABS / f"{self.name}.gltf"

    @property
    def blend(self) -> Path:
        return self.gltf.parent / BLENDS / f"{self.name}.blend"

    @property
    def first_blend(self) -> Path:
        """Where version 1 of the stored data has it."""
        return self.gltf.with_name(f"{self.name}.blend")

    @property
    def original(self) -> Path:
        """The .blend, wherever it is."""
        return self.first_blend if self.first_blend.exists() and not self.blend.exists() else self.blend

    @property
    def thumbnail(self) -> Path:
        return self.gltf.with_name(f"{self.name}.thumb.json")

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.gltf, self.original, self.thumbnail


def prefab_names(project_dir: Path) -> list[str]:
    stems = (path.stem for path in (project_dir / PREFABS).glob("*.gltf"))
    return sorted((name for name in stems if not names.file_name_problem(name)), key=str.casefold)


def prefab(project_dir: Path, name: str) -> PrefabFiles:
    """The files of a prefab that exists."""
    if not (files := PrefabFiles(project_dir, name)).gltf.is_file():
        raise Refusal(f"The project folder has no prefab named {quoted(name)}.")
    return files
