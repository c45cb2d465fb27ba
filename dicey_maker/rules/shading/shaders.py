"""Any mix of shaders as the inputs of one, which are glTF's. Mixed shaders become mixed inputs."""

from collections.abc import Callable, Mapping

from . import values
from .values import ONE, ZERO, Value, Varying, mix, product, total

# An input that is absent is at its default, or does not matter to this shader.
Shader = dict[str, Value]
Inputs = Callable[[str], Value | None]

# The defaults of the inputs that say how much of something there is. Each of the others says what it is like.
AMOUNTS: Mapping[str, Value] = {
    "alpha": ONE,
    **dict.fromkeys(("color", "metallic", "specular", "emission", "transmission", "coat", "sheen"), ZERO),
    **dict.fromkeys(("anisotropy", "film"), ZERO),
}
NORMALS = ("normal", "coat normal")
SURFACE_NORMAL = Varying("ShaderNodeNewGeometry", {}, {}, 1, reads=values.Reads.SURFACE)
# What a surface reflects head-on at an IOR of 1.5.
_REFLECTANCE = 0.04
# Up to this share, a Glossy shader over a Diffuse one is a sheen on plastic. Past it, it is metal.
_MOST_GLOSS = 0.25

_PRINCIPLED = {
    "color": "Base Color",
    "metallic": "Metallic",
    "roughness": "Roughness",
    "ior": "IOR",
    "alpha": "Alpha",
    "normal": "Normal",
    "specular tint": "Specular Tint",
    "transmission": "Transmission Weight",
    "coat": "Coat Weight",
    "anisotropy": "Anisotropic",
    "film": "Thin Film Thickness",
}
_LAYERS = {
    "coat": {"coat roughness": "Coat Roughness", "coat normal": "Coat Normal"},
    "anisotropy": {"anisotropy turn": "Anisotropic Rotation"},
    "film": {"film ior": "Thin Film IOR"},
}


def _taken(read: Inputs, sockets: Mapping[str, str]) -> Shader:
    return {name: value for name, socket in sockets.items() if (value := read(socket)) is not None}


def _scaled(read: Inputs, amount: str, socket: str) -> Value:
    """What is switched off is not read, so it costs nothing and has no findings."""
    return ZERO if (factor := read(amount) or ZERO) == ZERO else product(read(socket) or ONE, factor)


def _principled(read: Inputs) -> Shader:
    shader = _taken(read, _PRINCIPLED)
    for layer, sockets in _LAYERS.items():
        if shader.get(layer, ZERO) != ZERO:
            shader |= _taken(read, sockets)
    shader["specular"] = product(read("Specular IOR Level") or ZERO, (2.0,))
    shader["emission"] = _scaled(read, "Emission Strength", "Emission Color")
    if (sheen := _scaled(read, "Sheen Weight", "Sheen Tint")) != ZERO:
        shader |= {"sheen": sheen} | _taken(read, {"sheen roughness": "Sheen Roughness"})
    if shader["coat"] != ZERO:
        shader["color"] = product(
            shader["color"], mix(ONE, read("Coat Tint") or ONE, values.clamped(shader["coat"]))
        )
        # glTF's coat has one IOR, so a coat that reflects less is a thinner one.
        if isinstance(ior := read("Coat IOR"), tuple) and ior[0] < 1.49:
            shader["coat"] = product(shader["coat"], (((ior[0] - 1) / (ior[0] + 1)) ** 2 / _REFLECTANCE,))
    return shader


def _simple(read: Inputs, more: Mapping[str, str] = {}, **fixed: Value) -> Shader:
    return _taken(read, {"color": "Color", "normal": "Normal", **more}) | fixed


def _emission(read: Inputs) -> Shader:
    return {"emission": _scaled(read, "Strength", "Color")}


_GLOSS = {"roughness": "Roughness", "anisotropy": "Anisotropy", "anisotropy turn": "Rotation"}
_GLASS = {"roughness": "Roughness", "ior": "IOR"}
# By the node's type. Any other shader is taken for a diffuse one.
EXACT: dict[str, Callable[[Inputs], Shader]] = {
    "BSDF_PRINCIPLED": _principled,
    "BSDF_DIFFUSE": _simple,
    "BSDF_GLOSSY": lambda read: _simple(read, _GLOSS, metallic=ONE),
    "BSDF_METALLIC": lambda read: _simple(read, {**_GLOSS, "color": "Base Color"}, metallic=ONE),
    "BSDF_GLASS": lambda read: _simple(read, _GLASS, transmission=ONE, specular=ONE),
    "BSDF_REFRACTION": lambda read: _simple(read, _GLASS, transmission=ONE),
    "BSDF_SHEEN": lambda read: _taken(
        read, {"sheen": "Color", "sheen roughness": "Roughness", "normal": "Normal"}
    ),
    "BSDF_TRANSPARENT": lambda read: {
        "alpha": values.complement(values.weighted(read("Color") or ONE, (1 / 3,) * 3))
    },
    "EMISSION": _emission,
    "BACKGROUND": _emission,
    # On a surface, these show nothing.
    **dict.fromkeys(("VOLUME_ABSORPTION", "VOLUME_SCATTER", "PRINCIPLED_VOLUME"), lambda _: {}),
}


def of_node(node_type: str, read: Inputs) -> Shader:
    return EXACT.get(node_type, lambda read: _simple(read, {"color": "Base Color"}) | _simple(read))(read)


def amount(shader: Shader, name: str) -> Value:
    return shader.get(name, AMOUNTS[name])


def _blended(a: Shader, b: Shader, share: Value, amounts: Callable[[Value, Value], Value]) -> Shader:
    result = {}
    for name in a | b:
        if name in AMOUNTS:
            result[name] = amounts(amount(a, name), amount(b, name))
        elif name in NORMALS and all("color" in each for each in (a, b)):
            result[name] = mix(a.get(name, SURFACE_NORMAL), b.get(name, SURFACE_NORMAL), share)
        else:
            result[name] = mix(a.get(name) or b[name], b.get(name) or a[name], share)
    return result


def mixed(a: Shader, b: Shader, share: Value) -> Shader:
    if share in (ZERO, ONE):
        return a if share == ZERO else b
    first, second = amount(a, "alpha"), amount(b, "alpha")
    alpha = mix(first, second, share)
    # Only what can be seen of each counts.
    if ZERO in (first, second):
        return (b if first == ZERO else a) | {"alpha": alpha}
    if first != second:
        share = values.quotient(product(second, share), alpha)
    for base, gloss, part in ((a, b, share), (b, a, values.complement(share))):
        is_plastic = (
            base.keys() <= {"color", "normal"} and gloss.get("metallic") == ONE and "specular" not in gloss
        )
        if is_plastic and "color" in base and isinstance(part, tuple) and part[0] <= _MOST_GLOSS:
            tint = product(gloss["color"], part, (1 / _REFLECTANCE,))
            return gloss | base | {"metallic": ZERO, "specular": ONE, "specular tint": tint}
    return _blended(a, b, share, lambda x, y: mix(x, y, share)) | {"alpha": alpha}


def added(a: Shader, b: Shader) -> Shader:
    if all("color" in each for each in (a, b)) or ZERO in (amount(a, "alpha"), amount(b, "alpha")):
        # One surface cannot be two, so each is half of one that is twice as bright.
        both = mixed(a, b, (0.5,))
        return both | {name: product(amount(both, name), (2.0,)) for name in ("color", "emission")}
    return _blended(a, b, (0.5,), total) | {"alpha": product(amount(a, "alpha"), amount(b, "alpha"))}
