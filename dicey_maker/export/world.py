"""The world: its color, and a panorama of it if it is not the same all around."""

import numpy as np
from numpy.typing import ArrayLike

from ..gamedata import ambient_light, world
from ..gltf.asset import Asset
from ..gltf.elements import Blob, Element, Json, present
from ..rules import colors
from ..rules.shading import shaders, values
from ..rules.steps import Steps
from ..scene.data import color_spaces, shading
from ..scene.quirks import versions
from . import aimed
from .cache import jobs
from .cache.jobs import Job
from .materials.graph import Graph, Trees
from .run import Run

PANORAMA_WIDTH = 1024


def read(run: Run) -> Steps[Json]:
    """Empty for a black world."""
    if not (source := run.scene.world):
        return {}
    light, panorama = values.constant(source.color), None
    if tree := versions.node_tree(source):
        graph, output = (
            Graph(Trees(color_spaces.luminance()), source, run.findings),
            shading.output_node(tree),
        )
        light = shaders.amount(graph.shader(output.inputs["Surface"]) if output else {}, "emission")
        # With a Light Path node, the camera can be shown another world than the one that lights the scene.
        is_varied = not isinstance(light, tuple) or any(
            node.type == "LIGHT_PATH" for node in shading.all_nodes(tree)
        )
        if is_varied:
            job = Job(
                (source, min(run.options.max_texture or PANORAMA_WIDTH, PANORAMA_WIDTH)),
                [source],
                is_timed=False,
            )
            (found,) = yield from jobs.results(
                "panorama", "Rendering the world", [job], run, (0.85, 0.9), is_slow=True
            )
            if last := found or run.cache.find("last panorama"):
                light, panorama = run.cache["last panorama"] = last
                return _body(light, panorama)
            return {}
    color = np.array(values.triple(light))
    return _body(color if run.to_rec709 is None else run.to_rec709 @ color, panorama)


def _body(color: ArrayLike, panorama: Blob | None) -> Json:
    numbers = [aimed.short(value) for value in np.nan_to_num(color, posinf=0).clip(0)]
    view = panorama and {
        "bufferView": Element("bufferViews", {}, blob=panorama),
        "mimeType": world.ENVIRONMENT_TYPE,
    }
    return present(color=numbers, environment=view) if any(numbers) else {}


def add(asset: Asset, body: Json, run: Run) -> None:
    asset.scene["extras"] = asset.scene.get("extras", {}) | {world.KEY: body}
    table, name = asset.nodes, ambient_light.EXTENSION.name
    # An ambient light of the artist's own stands for the world.
    if run.options.engine.world_as_ambient and not any(
        name in table.extensions(row) for row in table.properties
    ):
        peak = max(body["color"])
        srgb = [round(value, 6) for value in colors.to_srgb(np.divide(body["color"], peak))]
        table.set(table.add("World", -1, np.eye(4)), extensions={name: {"color": srgb, "intensity": peak}})
