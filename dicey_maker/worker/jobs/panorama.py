"""Renders the world as the light that it gives, in all directions."""

import math

import bpy
import numpy as np
from bpy.types import World

from ...gltf.elements import Blob
from ...rules import texels
from ...rules.steps import Progress, Steps
from ...scene.data import color_spaces, shading
from ..messages import Result
from . import stage

_SAMPLES = 16


def run(requests: list[tuple[World, int]]) -> Steps[list[Result]]:
    ((world, width),) = requests
    yield Progress("", 0.1)
    # A camera that sees what a diffuse surface does.
    for node in [node for node in shading.all_nodes(world.node_tree) if node.type == "LIGHT_PATH"]:
        for output in node.outputs:
            for link in output.links:
                value = node.id_data.nodes.new("ShaderNodeValue").outputs[0]
                value.default_value = output.name == "Is Diffuse Ray"
                node.id_data.links.new(value, link.to_socket)
    scene, lens = bpy.context.scene, bpy.data.cameras.new("Camera")
    lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
    scene.world, scene.camera = world, bpy.data.objects.new("Camera", lens)
    world.cycles.sampling_method, world.path_resolve("cycles_visibility").camera = "NONE", True
    scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
    stage.show([scene.camera])
    scene.cycles.filter_width = 1
    pixels = np.nan_to_num(stage.render(width, max(width // 2, 1), _SAMPLES)[::-1, :, :3], posinf=0)
    if (matrix := color_spaces.to_rec709()) is not None:
        pixels = pixels @ matrix.T
    latitudes = np.sin((np.arange(len(pixels)) + 0.5) / len(pixels) * math.pi)
    mean = np.average(pixels.mean(axis=1), 0, latitudes)
    is_even = np.ptp(pixels, axis=(0, 1)).max() < 1e-3 * mean.max()
    return [Result((mean.tolist(), None if is_even else Blob(texels.radiance(pixels))))]
