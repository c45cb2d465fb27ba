"""Small named changes to a finished asset, in order. The target's row says which of them have work to do."""

from collections.abc import Callable

from ...gltf.asset import Asset
from ..run import Run
from . import shear, small_world, units, unused

PASSES: tuple[Callable[[Asset, Run], None], ...] = (
    units.to_meters,
    units.name_light_unit,
    small_world.spell_twice,
    small_world.aim_lights,
    shear.split,
    unused.drop,
)
