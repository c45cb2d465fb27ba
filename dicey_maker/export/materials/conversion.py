"""Makes a glTF material of a shader's inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...gltf.elements import Element, Json
from ...gltf.geometry import Layout, Needs
from ...rules.matrices import Floats
from ...rules.shading import shaders, values
from ...rules.shading.shaders import Shader
from ...rules.shading.values import ATTRIBUTE, IMAGE, ONE, ZERO, Constant, Reads, Value, Varying, product
from . import slots, sources, textures
from .slots import PBR, Slot
from .textures import Bake, Baked, ImageFiles, Lookup

_PREFIX = "KHR_materials_"
_FLAT = (0.5, 0.5, 1.0)
# What stands in for a bake that is not done.
_PENDING = Baked(None, (0.5, 0.5, 0.5, 1))
_DEFAULTS = {
    "baseColorFactor": [1, 1, 1, 1],
    "metallicFactor": 1,
    "roughnessFactor": 1,
    "scale": 1,
    "emissiveStrength": 1,
}
_LENGTHS = ("thicknessFactor", "attenuationDistance")


@dataclass(frozen=True)
class Setting:
    """All that a conversion depends on besides the shader. `baked` gives a bake's result, if it is done."""

    name: str
    layout: Layout
    files: ImageFiles
    cap: int
    to_rec709: Floats | None
    meters: float
    baked: Callable[[Bake], Baked | None]
    # Whether every texture is baked on the surface, so that the material has one UV set, the first.
    bakes_all: bool = False


class Converted(NamedTuple):
    """`body` still has the values that are at glTF's defaults, since keys may change them."""

    body: Json
    needs: Needs


def convert(shader: Shader, is_unlit: bool, setting: Setting) -> Converted:
    return _Conversion(setting).run(shader, is_unlit)


def without_defaults(body: Json) -> Json:
    """Also without what that leaves empty, but for an extension that says something by being there."""
    inner = {
        key: without_defaults(value) if isinstance(value, dict) else value for key, value in body.items()
    }
    return {
        key: value for key, value in inner.items() if value != _DEFAULTS.get(key, {}) or key.endswith("unlit")
    }


class _Conversion:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._body, self._needs = setting, {}, Needs()
        self._is_cutout = False

    def run(self, shader: Shader, is_unlit: bool) -> Converted:
        alpha, cutoff = _clipped(shaders.amount(shader, "alpha"))
        is_unlit = is_unlit and max(values.factored(shaders.amount(shader, "emission"))[0]) <= 1
        table = (slots.unlit if is_unlit else slots.lit)(shader, alpha)
        # A mesh has one set of tangents, so if one normal needs those of the bake, all take them.
        self._bakes_normals = self._setting.bakes_all or any(
            slot.is_normal and not self._is_normal_map(slot.factors[0].value) for slot in table
        )
        for slot in table:
            self._normal(slot) if slot.is_normal else self._fill(slot)
        pbr = self._body[PBR]
        pbr["baseColorFactor"].append(opacity := pbr.pop("alpha"))
        if cutoff is not None or self._is_cutout or opacity <= 0:
            self._body["alphaMode"] = "MASK"
            if cutoff not in (None, 0.5):
                self._body["alphaCutoff"] = cutoff
        elif opacity < 1 or (isinstance(alpha, Varying) and ("baseColorTexture" in pbr or self._needs.alpha)):
            self._body["alphaMode"] = "BLEND"
        if "emissiveFactor" in self._body:
            peak = max(1.0, *self._body["emissiveFactor"])
            self._body["emissiveFactor"] = [value / peak for value in self._body["emissiveFactor"]]
            self._home("emissive_strength")["emissiveStrength"] = peak
        if is_unlit:
            self._home("unlit")
            pbr["metallicFactor"] = 0
        if "ior" in (found := self._body.get("extensions", {}).get(f"{_PREFIX}ior", {})):
            # One below 1 reflects as much as its inverse. glTF's 0 is Blender's: a mirror.
            found["ior"] = max(found["ior"], 1 / found["ior"]) if found["ior"] > 1e-3 else 0
        if shaders.amount(shader, "anisotropy") != ZERO and self._needs.tangent_uv is None:
            self._needs = self._needs._replace(tangent_uv=self._setting.layout.uv_index(""))
        return Converted(self._body, self._needs)

    def _home(self, name: str) -> Json:
        if name in ("", PBR):
            return self._body.setdefault(name, {}) if name else self._body
        return self._body.setdefault("extensions", {}).setdefault(_PREFIX + name, {})

    def _fill(self, slot: Slot) -> None:
        split = [self._split(slot, factor) for factor in slot.factors]
        constants, parts = [each for each, _ in split], [each for _, each in split]
        if any(isinstance(part, Varying) for part in parts):
            is_opaque = (
                slot.texture == "baseColorTexture" and split[1] == (ONE, ONE) and not self._needs.alpha
            )
            parts = [
                None if each == ZERO or (is_opaque and index) else part
                for index, (each, part) in enumerate(split)
            ]
            constants = self._texture(slot, parts, constants)
        home, to_rec709 = self._home(slot.home), self._setting.to_rec709
        for factor, numbers in zip(slot.factors, constants):
            if factor.channels == "rgb":
                numbers = values.triple(numbers)
                numbers = (
                    to_rec709 @ numbers
                    if slot.is_color and to_rec709 is not None and len(set(numbers)) > 1
                    else numbers
                )
            scale = self._setting.meters if factor.key in _LENGTHS else 1
            limited = [float(min(max(each * scale, 0), np.inf if factor.is_open else 1)) for each in numbers]
            if factor.key:
                home[factor.key] = limited if factor.channels == "rgb" else limited[0]

    def _split(self, slot: Slot, factor: slots.Factor) -> tuple[Constant, Value]:
        """The constant that glTF multiplies by, and what is left for a texture. Vertex colors come off too."""
        if isinstance(factor.value, tuple):
            return factor.value, ONE
        constant, parts = values.factored(factor.value)
        is_exact = min(constant) >= 0 and (factor.is_open or max(constant) <= 1) and factor.key
        is_tinted = len(constant) > 1 and slot.is_color and self._setting.to_rec709 is not None
        if (
            not is_exact
            or is_tinted
            or not (factor.is_open or constant == ONE or all(map(_stays_low, parts)))
        ):
            return ONE, factor.value
        layout = self._setting.layout
        for part in parts if slot.texture == "baseColorTexture" else ():
            name = part.kind == ATTRIBUTE and (part.settings["name"] or layout.render_color)
            if name in layout.colors and part.output == (factor.channels == "a"):
                self._needs = self._needs._replace(**{"alpha" if part.output else "color": name})
                parts.remove(part)
                break
        return constant, product(*parts)

    def _texture(self, slot: Slot, parts: list[Value | None], constants: list[Constant]) -> list[Constant]:
        """Gives the factors, which a bake can change."""
        setting = self._setting
        on_surface = setting.bakes_all or (setting.layout.overflows and textures.is_clipped(parts))
        if (
            slot.texture
            and not on_surface
            and (lookup := textures.as_it_is(slot, parts, setting.files, setting.cap))
        ):
            self._refer(slot, lookup)
            return constants
        bake, look_up = textures.bake_for(slot, parts, setting.files, setting.cap, on_surface)
        baked = setting.baked(bake) or _PENDING._replace(
            mean=(*_FLAT, 1) if slot.is_normal else _PENDING.mean
        )
        if baked.image and slot.texture:
            self._refer(slot, look_up(self._image(slot, baked)))
            self._is_cutout |= baked.is_cutout and slot.texture == "baseColorTexture" and constants[1] == ONE
            return [
                product(each, (baked.peak,)) if f.is_open else each
                for each, f in zip(constants, slot.factors)
            ]
        means = (
            baked.mean[:3] if f.channels == "rgb" else [baked.mean["rgba".index(f.channels)]]
            for f in slot.factors
        )
        return [product(each, values.constant(mean)) for each, mean in zip(constants, means)]

    def _image(self, slot: Slot, baked: Baked) -> Element:
        name = f"{self._setting.name} {slot.texture.removesuffix('Texture')}"
        return Element("images", {"mimeType": "image/png"}, name, baked.image)

    def _refer(self, slot: Slot, lookup: Lookup) -> None:
        layout = self._setting.layout
        if lookup.mapping:
            uv_set = layout.uv_index(lookup.mapping.uv) or 0
        else:
            self._needs = self._needs._replace(
                bake_uv_set=(uv_set := 0 if self._setting.bakes_all else len(layout.uvs))
            )
        self._home(slot.home)[slot.texture] = lookup.reference(uv_set)
        self._needs = self._needs._replace(uv_sets=max(self._needs.uv_sets, uv_set + 1))

    def _is_normal_map(self, normal: Varying) -> bool:
        """Whether it is a map in the tangent space of a UV map, made of images alone."""
        if normal.kind != "ShaderNodeNormalMap" or normal.settings["space"] != "TANGENT":
            return False
        strength, color = normal.inputs.values()
        mappings = {node.settings["mapping"] for node in values.nodes_in(color) if node.kind == IMAGE}
        is_images = values.reads_of(color) == Reads.IMAGES and len(mappings) == 1
        return isinstance(strength, tuple) and (is_images or color in (_FLAT, sources.MISSING))

    def _normal(self, slot: Slot) -> None:
        normal, layout = slot.factors[0].value, self._setting.layout
        assert isinstance(normal, Varying)
        if self._bakes_normals:
            baked = self._setting.baked(Bake(normal, ONE, None, is_normal=True))
            if baked and baked.image:
                self._refer(slot, Lookup(self._image(slot, baked), None))
                self._needs = self._needs._replace(tangent_uv=len(layout.uvs))
            return
        strength, color = normal.inputs.values()
        if isinstance(color, tuple) or not layout.uvs:
            return
        if normal.settings.get("convention", "OPENGL") != "OPENGL":
            color = values.total(product(color, (1.0, -1.0, 1.0)), (0.0, 1.0, 0.0))
        self._texture(slot, [color], [ONE])
        if reference := self._home(slot.home).get(slot.texture):
            reference["scale"] = max(strength[0], 0)
            self._needs = self._needs._replace(tangent_uv=layout.uv_index(normal.settings["uv_map"]))


def _stays_low(part: Varying) -> bool:
    """A texel stops at 1, so a factor can come off only what does too."""
    return (
        part.kind in (ATTRIBUTE, "ShaderNodeValToRGB")
        or (part.kind.startswith("ShaderNodeTex") and part.settings.get("is_unit", True))
        or values.is_unit(part)
    )


def _clipped(alpha: Value) -> tuple[Value, float | None]:
    """The alpha before a Math node cuts it off, and the cutoff."""
    if not isinstance(alpha, Varying) or alpha.kind != "ShaderNodeMath":
        return alpha, None
    name, (first, *rest) = alpha.settings["operation"], alpha.inputs.values()
    if (
        name == "SUBTRACT"
        and first == ONE
        and isinstance(rest[0], Varying)
        and rest[0].settings.get("operation") == "LESS_THAN"
    ):
        name, (first, *rest) = "GREATER_THAN", rest[0].inputs.values()
    if name == "ROUND" or (name == "GREATER_THAN" and isinstance(rest[0], tuple) and 0 < rest[0][0] < 1):
        return first, 0.5 if name == "ROUND" else rest[0][0]
    return alpha, None
