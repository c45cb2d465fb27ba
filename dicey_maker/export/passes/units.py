"""A file's lengths are meters, whatever the scene's Unit Scale. Meshes, lights and keys are made so."""

from ...gltf.asset import Asset
from ...gltf.document import LIGHTS
from ...gltf.targets import LIGHT_UNIT
from ...scene.storage import stored
from ..run import Run


def to_meters(asset: Asset, run: Run) -> None:
    table = asset.nodes
    if run.meters != 1:
        table.local_matrices()[:, :3, 3] *= run.meters
        for row, extras in enumerate(table.extras):
            if extras and stored.STAGE in extras:
                sides = {side: length * run.meters for side, length in extras[stored.STAGE].items()}
                table.extras[row] = extras | {stored.STAGE: sides}


def name_light_unit(asset: Asset, run: Run) -> None:
    target, table = run.options.engine, asset.nodes
    has_lights = any(LIGHTS in body.get("extensions", ()) for body in table.properties.values())
    asset.extras = target.asset_extras or ({LIGHT_UNIT: target.light_unit} if has_lights else {})
