"""What a prefab's .gltf says of the prefab itself, among the extras of its scene."""

from contextlib import suppress
from typing import Literal, NamedTuple

from ...gamedata.prefab_instance import ABOUT
from ...gltf import reading
from ...gltf.elements import Json
from ...rules.refusal import Refusal
from ...scene.storage.project import PrefabFiles

ANCHORS = {
    "AUTO": ("Automatic", "The origin of a root that is at Z = 0, and otherwise the bottom"),
    "ORIGIN": ("Origin", "Placing puts the origin on the surface"),
    "BOTTOM": ("Bottom", "Placing rests the lowest vertex on the surface"),
}


class About(NamedTuple):
    """A prefab of the first release has no anchor. One from a kit has its model's path, from the kit's own folder on,
    and the digest of that model; the digest goes once the artist has saved over it."""

    anchor: Literal["ORIGIN", "BOTTOM", ""] = ""
    model: str = ""
    digest: str = ""

    @property
    def catalog(self) -> str:
        return self.model.rpartition("/")[0]

    def extras(self) -> Json:
        found = {key: value for key, value in self._asdict().items() if value}
        return {ABOUT: found} if found else {}


def of(files: PrefabFiles) -> About:
    with suppress(Refusal, LookupError, TypeError, AttributeError):
        found = reading.read(files.gltf)[0]["scenes"][0]["extras"][ABOUT]
        return About(*(str(found.get(name, "")) for name in About._fields))
    return About()
