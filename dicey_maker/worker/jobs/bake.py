"""Bakes values with Cycles: each is led into an Emission shader, and takes one sample."""

import bpy
import numpy as np
from bpy.types import Image, Object
from mathutils import Matrix

from ...export.materials.baking import Order
from ...export.materials.textures import Bake, Baked
from ...gltf import png
from ...gltf.elements import Blob
from ...rules import colors, texels
from ...rules.shading import values
from ...rules.shading.values import IMAGE, ONE, Value
from ...rules.steps import Progress, Steps, batches
from ...rules.texels import Texels
from ...scene.data import color_spaces, images
from ...scene.quirks import versions
from ..messages import Result
from . import bake_meshes, stage
from .shader_nodes import Builder

# These nodes shoot rays, so one sample of them is noise.
_TRACED, _TRACED_SAMPLES = ("ShaderNodeAmbientOcclusion", "ShaderNodeBevel"), 8
# Cycles' own margin follows the faces across seams. Beyond it, the nearest colors are spread.
_MARGIN = 2
_ALIKE, _ROWS_AT_ONCE = 1 / 512, 16
_FLAT = (0.5, 0.5, 1, 1)


def run(orders: list[Order]) -> Steps[list[Result]]:
    scene, results = bpy.context.scene, []
    scene.render.engine, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = (
        "CYCLES",
        False,
        False,
    )
    for order in orders:
        yield Progress("", len(results) / len(orders))
        results.append(Result(_encoded(order, *_bake(order))))
    return results


def _bake(order: Order) -> tuple[Texels, np.ndarray]:
    """Red, green, blue and alpha, and which texels lie on the surface."""
    pixels, is_known = (_stored if order.bake.is_stored else _rendered)(order)
    while not order.patch and pixels.shape[1::-1] > order.bake.size:
        pixels, is_known = texels.halved(pixels), is_known[::2, ::2]
    return np.nan_to_num(pixels, posinf=0, neginf=0), is_known


def _images(bake: Bake) -> list[Image]:
    return [node.settings["image"] for node in values.nodes_in(bake.rgb, bake.alpha) if node.kind == IMAGE]


def _stored(order: Order) -> tuple[Texels, np.ndarray]:
    pixels = stage.decoded(images.saved_bytes(_images(order.bake)[0])[0])
    for rows in batches(len(pixels), _ROWS_AT_ONCE) if order.bake.is_color else ():
        pixels[rows, :, :3] = colors.decoded(pixels[rows, :, :3])
    if order.bake.alpha == ONE:
        pixels[..., 3] = 1
    return pixels, np.ones(pixels.shape[:2], bool)


def _rendered(order: Order) -> tuple[Texels, np.ndarray]:
    bake, patch = order.bake, order.patch
    if patch:
        obj, size = bake_meshes.of_slot(patch.arrays, patch.faces), (patch.size, patch.size)
        obj.data.attributes[bake_meshes.BAKE_UV].data.foreach_set("vector", order.uvs.ravel())
        obj.matrix_world = Matrix(order.matrix)
    else:
        # An image that is to be smaller is baked whole, and then averaged.
        sizes = [image.size[:] for image in _images(bake)]
        obj, size = bake_meshes.square(), tuple(max(side) for side in zip(bake.size, *sizes))
    pixels = _pass(obj, order, bake.rgb, size)
    is_known = pixels[..., 3] > 0.5
    pixels[..., 3] = 1 if bake.alpha == ONE else _pass(obj, order, bake.alpha, size)[..., 0]
    return pixels, is_known


def _pass(obj: Object, order: Order, value: Value, size: tuple[int, int]) -> Texels:
    is_normal, material = order.bake.is_normal, bpy.data.materials.new("Bake")
    material.cycles.emission_sampling = "NONE"
    tree = versions.ensure_node_tree(material)
    shader = tree.nodes.new("ShaderNodeBsdfDiffuse" if is_normal else "ShaderNodeEmission")
    tree.links.new(shader.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    Builder(tree, not order.patch, size).feed(shader.inputs["Normal" if is_normal else "Color"], value)
    target = bpy.data.images.new("Target", *size, alpha=True, float_buffer=True, is_data=True)
    target.generated_color = (0, 0, 0, 0)
    tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
    tree.nodes.active.image, tree.nodes.active.select = target, True
    if not obj.data.materials:
        obj.data.materials.append(None), obj.data.materials.append(None)
    obj.data.materials[0] = material
    is_traced = any(node.kind in _TRACED for node in values.nodes_in(value))
    bpy.context.scene.cycles.samples = _TRACED_SAMPLES if is_traced else 1
    bpy.ops.object.bake(
        type="NORMAL" if is_normal else "EMIT", margin=_MARGIN if order.patch else 0, use_clear=False
    )
    pixels = images.pixels(target)
    bpy.data.batch_remove([target, material])
    return pixels


def _encoded(order: Order, pixels: Texels, is_known: np.ndarray) -> Baked:
    bake = order.bake
    if not is_known.any():
        return Baked(None, (0.5, 0.5, 0.5, 1))
    rgb = pixels[..., :3]
    known = pixels.reshape(-1, 4) if is_known.all() else pixels[is_known]
    mean = known.clip(0, None if bake.is_open else 1).mean(axis=0, dtype=np.float64)
    spread = np.abs(known - (_FLAT if bake.is_normal else mean)).max()
    if spread < _ALIKE * (2 if bake.is_normal else 1) and (order.patch or bake.size == (1, 1)):
        return Baked(None, tuple(mean.round(6).tolist()))
    peak = max(1.0, float(known[:, :3].max())) if bake.is_open else 1.0
    if not is_known.all():
        rgb = (pixels := texels.filled(pixels, is_known))[..., :3]
    if bake.is_color and not bake.is_stored and (matrix := color_spaces.to_rec709()) is not None:
        rgb = rgb @ matrix.T.astype(np.float32)
    pixels[..., :3] = colors.encoded(rgb / peak) if bake.is_color else rgb / peak
    is_cutout = (
        bake.alpha != ONE and np.mean(np.abs(known[:, 3] - 0.5) < 0.49) < 0.005 and known[:, 3].min() < 0.5
    )
    data = png.encode(colors.to_bytes(pixels[::-1, :, : 3 if bake.alpha == ONE else 4]))
    return Baked(Blob(data), tuple(mean.round(6).tolist()), peak, bool(is_cutout))
