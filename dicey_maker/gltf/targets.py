"""The engines that a file can be made for. A target is a row of data; no code asks for one by name."""

from dataclasses import dataclass, field

from .elements import Json

LUMENS_PER_WATT = 683


@dataclass(frozen=True)
class Target:
    label: str
    description: str
    # What a light's watts are multiplied by.
    light_factor: float = LUMENS_PER_WATT
    # Whether spots and suns also say which way they shine, in world space.
    light_directions: bool = False
    # Whether an extension is also written under its second spelling.
    aliases: bool = False
    asset_extras: Json = field(default_factory=dict)


TARGETS = {
    "GLTF": Target("glTF", "For three.js, Godot, Bevy and Unity"),
    "SMALL_WORLD": Target(
        "Small World",
        "For the Small World engine: its light units, and both spellings of its extensions",
        light_factor=1,
        light_directions=True,
        aliases=True,
        asset_extras={"schemaVersion": 2},
    ),
}
