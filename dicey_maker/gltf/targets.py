"""The engines that a file can be made for. A target is a row of data; no code asks for one by name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ..rules import names
from .elements import Json

LUMENS_PER_WATT = 683
# Among the extras of `asset`.
LIGHT_UNIT = "dt_light_unit"


@dataclass(frozen=True)
class Target:
    label: str
    description: str
    # How lights are written: "watt" as Blender shows them, or "candela", with lux for suns.
    light_unit: Literal["watt", "candela"] = "watt"
    # Whether a light without a range gets one, and whether spots and suns also say which way they shine.
    light_ranges: bool = False
    light_directions: bool = False
    # Whether the world also becomes an ambient light.
    world_as_ambient: bool = False
    # Whether a material must have all its textures in the first UV set.
    has_one_uv_set: bool = False
    # Whether capsules and cylinders follow the earlier draft of OMI_physics_shape.
    has_one_radius: bool = False
    # Whether the file is instanced, merged and compressed, and by default lacks the vertex data that nothing reads.
    is_optimized: bool = False
    # Whether it has stages and their zones, which the sidebar otherwise does not offer.
    has_stages: bool = False
    # Whether an extension is also written under its second spelling.
    aliases: bool = False
    # What the engine makes of a node's name, and the endings of names that it acts on.
    node_name: Callable[[str], str] = names.engine_name
    suffixes: tuple[str, ...] = ()
    # What it does not read, in Check's words, and who exactly does not.
    ignores: dict[str, str] = field(default_factory=dict)
    # If there are any, they take the place of the light unit among the extras of `asset`.
    asset_extras: Json = field(default_factory=dict)

    @property
    def light_factor(self) -> float:
        return LUMENS_PER_WATT if self.light_unit == "candela" else 1


# A .blend stores its target by its position here, so a new one goes last.
TARGETS = {
    "GLTF": Target("glTF", "For any engine"),
    "SMALL_WORLD": Target(
        "Small World",
        "For the Small World engine, with both spellings of its extensions",
        light_directions=True,
        world_as_ambient=True,
        has_one_uv_set=True,
        has_stages=True,
        aliases=True,
        ignores={
            **dict.fromkeys(("vertex colors", "cameras"), "Small World"),
            **dict.fromkeys(("suns and spots", "shape keys"), "Small World's first generation"),
        },
        asset_extras={"schemaVersion": 2},
    ),
    "WEB": Target(
        "Web", "For three.js, Babylon.js and PlayCanvas: few draw calls and a small file", is_optimized=True
    ),
    "GODOT": Target(
        "Godot",
        "For Godot 4.3 and later: each light has a range, and bakes are in the first UV set",
        light_ranges=True,
        has_one_uv_set=True,
        has_one_radius=True,
        node_name=names.godot_name,
        suffixes=(
            *("noimp", "col", "convcol", "colonly", "convcolonly", "occ", "occonly"),
            *("navmesh", "rigid", "vehicle", "wheel"),
        ),
    ),
    "BEVY": Target("Bevy", "For Bevy, with lights in candela and lux", light_unit="candela"),
}
