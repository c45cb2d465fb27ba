"""Evaluates objects that the artist's viewport does not."""

import bpy
from bpy.types import Object

from ...export.cache.memory import Cache
from ...export.geometry import evaluation
from ...export.geometry.surfaces import SurfaceReader
from ...rules.steps import Steps
from ..messages import Result
from . import stage


def run(families: list[list[Object]]) -> Steps[list[Result]]:
    """Each family is an object, followed by those that shape it without its pointing at them."""
    stage.show(dict.fromkeys(obj for family in families for obj in family))
    objects, depsgraph = [family[0] for family in families], bpy.context.evaluated_depsgraph_get()
    return list(map(Result, (yield from evaluation.evaluate(objects, depsgraph, SurfaceReader(Cache())))))
