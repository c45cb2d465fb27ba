"""Turns model files into prefabs. For one that is damaged, the result is the reason."""

import bpy
import numpy as np

from ...gamedata import extensions
from ...gltf.containers import SUFFIXES
from ...importing import importer
from ...library.prefabs.kits import Order
from ...library.prefabs.saving import Request
from ...rules.findings import Findings
from ...rules.refusal import Refusal
from ...rules.steps import Steps, within
from ...rules.wording import last_line
from ...scene.data import datablocks
from ...scene.storage import marks
from ...scene.storage.marks import Mark
from ..messages import Result
from . import prefab


def run(orders: list[Order]) -> Steps[list[Result]]:
    # Blender's importer looks for our hooks among the add-ons that are listed as on.
    addons, package = bpy.context.preferences.addons, __name__.partition(".")[0]
    if package not in addons:
        addons.new().module = package
    extensions.register()
    results = []
    for number, order in enumerate(orders):
        try:
            results.append(
                (yield from within(_make(order), number / len(orders), (number + 1) / len(orders)))
            )
        except (Refusal, RuntimeError) as error:
            results.append(
                Result(str(error) if isinstance(error, Refusal) else f"It is damaged. ({last_line(error)})")
            )
        bpy.data.batch_remove([block for block in datablocks.everything() if block != bpy.context.scene])
    return results


def _make(order: Order) -> Steps[Result]:
    findings, path = Findings(), order.path
    if path.suffix.lower() in SUFFIXES:
        for note in importer.import_file(path).notes:
            findings.add(None, note)
    else:
        (bpy.ops.wm.obj_import if path.suffix.lower() == ".obj" else bpy.ops.import_scene.fbx)(
            filepath=str(path)
        )
    # The importer keeps the shapes of bones in a hidden collection.
    objects = [obj for obj in bpy.context.scene.objects if obj.visible_get()]
    if not objects:
        raise Refusal("It has no objects.")
    for obj in objects:
        for home in obj.users_collection:
            home.objects.unlink(obj)
    for collection in bpy.context.scene.collection.children[:]:
        bpy.data.collections.remove(collection)
    request = Request(
        name=order.name,
        parts={obj: [Mark(name=name, source=obj.name)] for obj, name in marks.part_names(objects).items()},
        operands=[],
        unrendered=[obj for obj in objects if obj.hide_render],
        disabled=[],
        instance=None,
        frames={obj: np.eye(4) for obj in objects if not obj.parent},
        options=order.options,
        settings=[],
        clips=[],
        about=order.about,
    )
    saved, more = yield from prefab.make(request, shares_images=True)
    return Result(saved, (*findings, *more))
