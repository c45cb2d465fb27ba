"""An object's physics settings, and the text in which they are stored, such as "dynamic box 12"."""

from typing import NamedTuple

from .behaviors import is_number
from .refusal import Refusal
from .wording import quoted

BODIES = {
    "NONE": "No physics",
    "STATIC": "Solid, and stands still. Under a body that moves, it is one of that body's shapes",
    "DYNAMIC": "Falls, and is pushed about",
    "KINEMATIC": "Solid, and moved by its clips or by the game",
    "TRIGGER": "Notices what enters it, and is not drawn",
}
SHAPES = {
    "AUTO": "A primitive where the mesh is one. Otherwise exact for what stands still, and a hull for the rest",
    "BOX": "A box along the object's axes",
    "SPHERE": "A sphere",
    "CAPSULE": "A capsule along the longest axis",
    "CYLINDER": "A cylinder",
    "HULL": "The mesh without its dents",
    "MESH": "The mesh's own triangles, for what stands still",
}


class Physics(NamedTuple):
    """The mass is in kilograms."""

    body: str = "NONE"
    shape: str = "AUTO"
    mass: float = 1.0

    @property
    def moves(self) -> bool:
        return self.body in ("DYNAMIC", "KINEMATIC")

    @property
    def text(self) -> str:
        words = f"{self.body} {self.shape} {self.mass:.7g}".lower()
        return words.removesuffix(" 1").removesuffix(" auto")

    def checked(self) -> "Physics":
        for name, value, allowed in (("body", self.body, BODIES), ("shape", self.shape, SHAPES)):
            if value not in allowed:
                raise Refusal(f"{quoted(str(value))} is no {name}. Use one of {', '.join(allowed)}.")
        if not (is_number(self.mass) and self.mass > 0):
            raise Refusal("A mass must be a number above 0.")
        return self


def parse(text: object) -> Physics:
    try:
        words = str(text).upper().split()
        body, shape, mass = words + list(map(str, Physics()[len(words) :]))
        return Physics(body, shape, float(mass)).checked()
    except ValueError as error:
        raise Refusal(f"dt_physics is {quoted(str(text))}, and not a body, a shape and a mass.") from error
