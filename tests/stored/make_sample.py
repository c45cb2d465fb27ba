"""Makes the sample of one stored-data version, in the folder given. Run it once, on the oldest Blender supported.

A sample is never made again: its worth is that a release wrote it.
"""

import json
import os
import sys
from pathlib import Path

import bpy

from dicey_maker import api
from tests.support import make

folder = Path(sys.argv[1]).absolute()
folder.mkdir()
api.enable()
bpy.context.preferences.filepaths.save_version = 0
make.new_file()
make.cube("Statue", into=make.folder("Kit"), dt_tags="old")
(kit,) = make.linked(folder, "collections", "Kit")
scene = bpy.context.scene
kit.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
api.tag_add(scene.objects, "overridden")
scene.dicey.project_dir = str(folder)

chest = make.cube("Chest", material=make.textured(make.png(folder / "wood.png")), dt_tags="loot")
chest.modifiers.new("Shell", "SOLIDIFY")
make.cube("Lid", (0, 0, 1), parent=chest)
api.prefab_save([chest], "chest")
bpy.data.batch_remove([chest, make.obj("Lid")])
api.tag_add([api.prefab_place("chest", (4, 0, 0))], "added")

die = make.lock(make.cube("Die", dt_kind="die", dt_tags="red, Not Valid"))
api.behavior_add([die], "rotator"), api.behavior_add([die], "mine", label="six", fair=True)
api.add("SEAT"), api.add("AMBIENT")
zone = api.add_zone(api.add("STAGE"), [(0, 1), (1, 1), (0.5, 0.5)])
zone["dt_zone_name"], zone["dt_zone_fields"] = "Walkway", json.dumps({"useScaleGradient": True})

wall = make.cube("Wall")
wall.modifiers.new("Cut", "BOOLEAN").object = cutter = make.cube(
    "Cutter", (0.5, 0, 0), parent=wall, into=make.folder("Tools")
)
make.cube("Dust", (0, 0, 2), parent=cutter)
api.delete([cutter])
api.set_physics([wall], "DYNAMIC", "BOX", 12), api.set_marker([spawn := make.cube("Spawn")])
api.behavior_define("lever", gate=api.Field("REFERENCE"))
api.behavior_add([spawn], "lever", gate=wall)
api.behavior_rename("lever", "door", field="gate")
api.select([wall])
api.group_hide([wall])

api.tag_color("loot", (1, 0.5, 0))
scene.dicey.cell_shape, scene.dicey.map_cell, scene.dicey.budget_draw_calls = "POINTY", 4, 2
api.tag_add(api.build_map("E .\n .", "Board").collection.objects, "first-build")

bpy.ops.dicey.legend_edit(action="RESET")
scene.dicey.legend["barrel"].prefab = "chest"
with bpy.context.temp_override(
    area=next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
):
    bpy.context.space_data.region_3d.view_distance = 33
    bpy.ops.dicey.bookmark_save(slot=3)
scene.dicey.tag_filter, scene.dicey.tag_match, scene.dicey.target = "loot, added", "ALL", "SMALL_WORLD"
scene.dicey.project_dir, scene.dicey.live_file, scene.dicey.live_export = "//", "game.gltf", True
for block in (*bpy.data.images, *bpy.data.libraries):
    block.filepath = f"//{Path(block.filepath).name}"
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"), compress=True, relative_remap=False)
bpy.ops.wm.open_mainfile(filepath=str(folder / "library.blend"))
bpy.ops.wm.save_mainfile(compress=True)
os._exit(0)
