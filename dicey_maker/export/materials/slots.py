"""The table from a shader's inputs to the factors and textures of a glTF material."""

import math
from typing import NamedTuple

from ...rules.shading import values
from ...rules.shading.shaders import Shader, amount
from ...rules.shading.values import IMAGE, ONE, ZERO, Value, Varying, product

PBR = "pbrMetallicRoughness"
# Nearer than this to glTF's own, an IOR changes nothing that can be seen on a surface that lets no light through.
_IOR_TOLERANCE = 0.06


class Factor(NamedTuple):
    """A value, its key, and the texture's channels that it takes. Only one that `is_open` may pass 1."""

    key: str
    value: Value
    channels: str = ""
    is_open: bool = False


class Slot(NamedTuple):
    """One texture with its factors, in the material itself, in `PBR`, or in a KHR_materials extension."""

    home: str
    texture: str
    factors: tuple[Factor, ...]
    is_color: bool = False
    is_normal: bool = False


def _slot(home: str, texture: str, *factors: Factor, is_color: bool = False) -> Slot:
    return Slot(home, texture, factors, is_color)


def _number(home: str, key: str, value: Value) -> Slot:
    """glTF has no texture for it."""
    return _slot(home, "", Factor(key, value, "rgb" if values.width_of(value) > 1 else "r", True))


def _normal(home: str, texture: str, value: Value | None) -> list[Slot]:
    return [Slot(home, texture, (Factor("", value, "rgb"),), is_normal=True)] if value else []


def _base(color: Value, alpha: Value) -> Slot:
    factors = Factor("baseColorFactor", color, "rgb"), Factor("alpha", alpha, "a")
    return _slot(PBR, "baseColorTexture", *factors, is_color=True)


def unlit(shader: Shader, alpha: Value) -> list[Slot]:
    return [_base(amount(shader, "emission"), alpha)]


def lit(shader: Shader, alpha: Value) -> list[Slot]:
    metal, rough = amount(shader, "metallic"), shader.get("roughness", ONE)
    slots = [
        _base(amount(shader, "color"), alpha),
        _slot(
            PBR,
            "metallicRoughnessTexture",
            Factor("metallicFactor", metal, "b"),
            Factor("roughnessFactor", rough, "g"),
        ),
        *_normal("", "normalTexture", shader.get("normal")),
    ]
    if (emission := amount(shader, "emission")) != ZERO:
        slots.append(
            _slot("", "emissiveTexture", Factor("emissiveFactor", emission, "rgb", True), is_color=True)
        )
    if isinstance(occlusion := shader.get("occlusion"), Varying):
        slots.append(_slot("", "occlusionTexture", Factor("", occlusion, "r")))
    if metal != ONE:
        slots += _specular(shader)
    for name, layer in _LAYERS.items():
        if amount(shader, name) != ZERO:
            slots += layer(shader)
    ior = shader.get("ior", (1.5,))
    if isinstance(ior, Varying) or abs(ior[0] - 1.5) > (
        0 if amount(shader, "transmission") != ZERO else _IOR_TOLERANCE
    ):
        slots.append(_number("ior", "ior", ior))
    return slots


def _specular(shader: Shader) -> list[Slot]:
    level, tint = amount(shader, "specular"), shader.get("specular tint", ONE)
    factor, parts = values.factored(level)
    # glTF's level stops at 1, and only an alpha channel can vary it. Its color can do both.
    if factor[0] > 1 or any(part.kind != IMAGE or not part.output for part in parts):
        level, tint = ONE, product(tint, level)
    slots = [_slot("specular", "specularTexture", Factor("specularFactor", level, "a"))] * (level != ONE)
    color = Factor("specularColorFactor", tint, "rgb", True)
    return slots + [_slot("specular", "specularColorTexture", color, is_color=True)] * (
        tint != ONE and level != ZERO
    )


def _coat(shader: Shader) -> list[Slot]:
    return [
        _slot("clearcoat", "clearcoatTexture", Factor("clearcoatFactor", shader["coat"], "r")),
        _slot(
            "clearcoat",
            "clearcoatRoughnessTexture",
            Factor("clearcoatRoughnessFactor", shader["coat roughness"], "g"),
        ),
        *_normal("clearcoat", "clearcoatNormalTexture", shader.get("coat normal")),
    ]


def _sheen(shader: Shader) -> list[Slot]:
    return [
        _slot(
            "sheen", "sheenColorTexture", Factor("sheenColorFactor", shader["sheen"], "rgb"), is_color=True
        ),
        _slot(
            "sheen", "sheenRoughnessTexture", Factor("sheenRoughnessFactor", shader["sheen roughness"], "a")
        ),
    ]


def _transmission(shader: Shader) -> list[Slot]:
    slots = [
        _slot(
            "transmission", "transmissionTexture", Factor("transmissionFactor", shader["transmission"], "r")
        )
    ]
    thickness = shader.get("thickness", ZERO)
    # Blender absorbs whatever the thickness says, and glTF only where there is some.
    if thickness == ZERO and shader.get("density", ZERO) != ZERO:
        thickness = ONE
    if thickness != ZERO:
        slots.append(_slot("volume", "thicknessTexture", Factor("thicknessFactor", thickness, "g", True)))
        if (density := shader.get("density", ZERO)) != ZERO:
            slots.append(
                _slot("volume", "", Factor("attenuationColor", shader["absorption"], "rgb"), is_color=True)
            )
            slots.append(_number("volume", "attenuationDistance", values.quotient(ONE, density)))
        if (dispersion := shader.get("dispersion", ZERO)) != ZERO:
            slots.append(_number("dispersion", "dispersion", dispersion))
    return slots


def _film(shader: Shader) -> list[Slot]:
    thickness = Factor("iridescenceThicknessMaximum", shader["film"], "g", True)
    return [
        _slot(
            "iridescence",
            "iridescenceTexture",
            Factor("iridescenceFactor", shader.get("film share", ONE), "r"),
        ),
        _slot("iridescence", "iridescenceThicknessTexture", thickness),
        _number("iridescence", "iridescenceThicknessMinimum", ZERO),
        _number("iridescence", "iridescenceIor", shader["film ior"]),
    ]


def _anisotropy(shader: Shader) -> list[Slot]:
    strength, angle = shader["anisotropy"], product(shader.get("anisotropy turn", ZERO), (math.tau,))
    if isinstance(strength, tuple) and isinstance(angle, tuple):
        strong = _slot("anisotropy", "", Factor("anisotropyStrength", strength, "b"))
        return [strong, _number("anisotropy", "anisotropyRotation", (angle[0] % math.tau,))]
    x, y = (
        values.operation("MULTIPLY_ADD", values.operation(name, angle), (0.5,), (0.5,))
        for name in ("COSINE", "SINE")
    )
    factors = Factor("", x, "r"), Factor("", y, "g"), Factor("anisotropyStrength", strength, "b")
    return [_slot("anisotropy", "anisotropyTexture", *factors)]


_LAYERS = {
    "coat": _coat,
    "sheen": _sheen,
    "transmission": _transmission,
    "film": _film,
    "anisotropy": _anisotropy,
}
