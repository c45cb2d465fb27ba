"""What the tests of prefabs start from."""

import bpy

from dicey_maker import api

from . import make


def another_file(project):
    make.new_file()
    bpy.context.scene.dicey.project_dir = str(project)


def save_chest(project, name="chest"):
    chest = make.cube("Chest", (5, 5, 3), make.textured(make.png(project / "wood.png")), dt_tags="loot")
    chest.modifiers.new("Bevel", "BEVEL")
    make.cube("Lid", (0, 0, 1), parent=chest, dt_prefab="lid")
    api.prefab_save([chest], name)
