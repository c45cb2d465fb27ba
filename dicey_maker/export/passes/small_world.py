"""What the Small World engine needs said twice."""

import numpy as np

from ...gltf import registry
from ...gltf.asset import Asset
from ...gltf.document import LIGHTS
from ...gltf.elements import Element
from ...gltf.nodes import to_gltf_vector
from ..run import Run


def spell_twice(asset: Asset, run: Run) -> None:
    aliases = {extension.name: extension.alias for extension in registry.registered() if extension.alias}
    for row in list(asset.nodes.properties) if run.options.engine.aliases else ():
        if bodies := asset.nodes.extensions(row):
            asset.nodes.set(row, extensions=bodies | {aliases[n]: bodies[n] for n in bodies if n in aliases})


def aim_lights(asset: Asset, run: Run) -> None:
    """Each node gets a light of its own, which says where it shines."""
    table = asset.nodes
    if not run.options.engine.light_directions:
        return
    worlds = table.world_matrices()
    for row in list(table.properties):
        if found := table.extensions(row).get(LIGHTS):
            light, body = found["light"], found["light"].body()
            if body["type"] != "point":
                # After AIM, the light shines along its node's Y in Blender's axes.
                forward = worlds[row, :3, 1]
                direction = (forward / (np.linalg.norm(forward) or 1)).round(6) + 0.0
                body["extras"] = body.get("extras", {}) | {"direction": to_gltf_vector(direction.tolist())}
            own = Element(light.kind, body, light.name, identity=str(row))
            table.set(row, extensions=table.extensions(row) | {LIGHTS: {"light": own}})
