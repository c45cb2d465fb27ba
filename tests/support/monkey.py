"""Seeded random operator calls, with undo, redo, saving and reloading between them."""

import bpy
import numpy as np

from dicey_maker import api
from dicey_maker.rules import hierarchy, tags
from dicey_maker.scene.things import palette
from dicey_maker.scene.transforms.spaces import Spaces
from dicey_maker.ui import preview_timer

from . import make, random_scene
from .snapshots import snapshot

CALLS_A_RUN = 250
TEXTS = ["a", "b, c", "Red Team", "dt:object", "", "A"]
SCOPED = {"scope": ["SELECTION", "SELECTION", "CHILDREN", "DESCENDANTS", "TAGGED"]}
EITHER = [False, True]
ARGUMENTS = {
    "tag_add": {"tags": TEXTS},
    "tag_remove": {"tags": TEXTS},
    "tag_from": {"source": ["NAME", "COLLECTION", "MATERIAL"]},
    "tag_rename": {"old": TEXTS, "new": TEXTS},
    "select_tagged": {"tags": [*TEXTS, "dt:child"], "extend": EITHER},
    "filter_toggle": {"tag": ["a", "b"]},
    "set_kind": {"kind": ["die", "custom", "nonsense"]},
    "detach": {"force": EITHER},
    "parent_to_primary": {},
    "group": {},
    "ungroup": {"force": EITHER},
    "delete": {"with_children": EITHER, "force": EITHER},
    "trash_restore": {"batch": [-1, 0, 1, 2], "force": EITHER},
    "trash_empty": {},
    "duplicate": {"linked": EITHER},
    "copy": {},
    "paste": {"force": EITHER},
    "snap_to_floor": {},
    "drop_to_surface": {},
    "grid_fit": {},
    "tag_color": {"tag": TEXTS},
    "nudge": {"key": ["LEFT", "UP", "DOWN", "PAGE_UP"], "alt": EITHER, "shift": EITHER},
    "group_scale": SCOPED | {"factor": [0.8, 1.25, 0, -1], "mode": ["SIZE", "SPACING", "BOTH"]},
    "group_rotate": SCOPED | {"angle": [0.4, -2], "axis": ["X", "Z"], "in_place": EITHER},
    "group_align": SCOPED | {"edge": ["MIN", "CENTRE"]},
    "group_distribute": SCOPED,
    "group_arrange": SCOPED | {"pattern": ["ROW", "GRID", "RING"], "face_center": EITHER},
    "group_lock": SCOPED | {"locked": [False, False, True]},
    "group_hide": SCOPED | {"hidden": [False, False, True]},
    "tree_click": {"index": range(8), "ctrl": EITHER, "shift": EITHER},
    "add": {"thing": palette.THINGS},
    "material_new": {},
    "material_apply": {},
    "behavior_add": {"type": ["hover", "mine", ""]},
    "set_physics": {"body": ["NONE", "STATIC", "DYNAMIC", "TRIGGER"], "shape": ["AUTO", "HULL", "CAPSULE"]},
    "set_marker": {"marker": [False, False, True]},
    "behavior_remove": {"type": ["hover"]},
    "map_from_text": {"text": ["Map", "Absent"]},
    "prefab_place": {"name": ["pair", "absent"]},
    "prefab_update": {"name": ["pair"]},
    "prefab_select": {"name": ["pair"]},
    "add_kit": {"directory": ["kit", "absent"]},
    "preview": {"open_browser": [False]},
    "preview_stop": {},
}
KEEP_ALL_IN_PLACE = (
    "detach",
    "parent_to_primary",
    "group",
    "ungroup",
    "delete",
    "duplicate",
    "paste",
    "trash_restore",
)


def is_near(matrix, expected):
    return np.allclose(matrix, expected, atol=1e-3 * np.abs(expected).max())


def call(name, arguments):
    before, worlds = snapshot(), {each.session_uid: world for each, world in random_scene.worlds().items()}
    try:
        getattr(bpy.ops.dicey, name)("EXEC_DEFAULT", True, **arguments)
    except RuntimeError as error:
        assert "Traceback" not in str(error)
        assert snapshot() == before
    if name in KEEP_ALL_IN_PLACE and not arguments.get("force"):
        for each, world in random_scene.worlds().items():
            assert is_near(worlds.get(each.session_uid, world), world), each.name


def assert_rules_hold():
    scene = bpy.context.scene
    trashed = {entry.object for entry in scene.dicey_trash}
    assert None not in trashed
    assert not bpy.data.libraries
    for each in scene.objects:
        assert each not in trashed
        assert each.parent is None or each.parent.name in scene.objects
        assert not any(modifier.object in trashed for modifier in each.modifiers)
        assert len(hierarchy.with_ancestors([each], lambda child: child.parent)) <= hierarchy.MAX_DEPTH
        assert not tags.read_stored(each.get("dt_tags")).invalid
        assert np.isfinite(each.matrix_world).all()
    if preview := preview_timer.current():
        preview.flush()
    shown = random_scene.worlds()
    for world, (each, matrix) in zip(Spaces(list(shown)).worlds, shown.items()):
        is_shown = each.name in bpy.context.view_layer.objects
        assert not is_shown or is_near(matrix, world), (
            f"Blender shows {each.name} away from where its channels put it"
        )


def run(seed, folder):
    random = np.random.default_rng(seed)

    def pick(options):
        return list(options)[random.integers(len(options))]

    bpy.context.scene.dicey.project_dir = str(folder)
    (folder / "prefabs").mkdir()
    make.cube("Lid", parent=make.cube("Box"))
    api.export(folder / "prefabs" / "pair.gltf")
    api.export(folder / "kit" / "model.glb")
    # What an earlier run left on the clipboard would change this one's course.
    api.copy(random_scene.grow(random)[:1])
    bpy.data.texts.new("Map").write("#E")
    bpy.ops.ed.undo_push(message="Start")
    for number in range(CALLS_A_RUN):
        roll, objects = random.random(), bpy.context.scene.objects[:]
        if len(objects) > 60:
            api.delete(objects[20:], force=True)
            api.trash_empty()
            bpy.ops.ed.undo_push(message="Thin Out")
        elif roll < 0.1 and (travel := pick([bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo])).poll():
            travel()
        elif roll < 0.12:
            make.reopen(folder / "level.blend")
            bpy.ops.ed.undo_push(message="Start")
        elif roll < 0.6:
            api.select(random_scene.chosen(random, objects))
            bpy.ops.ed.undo_push(message="Select")
        bpy.data.texts["Map"].from_string(pick(["#E", "b#E", "#.\n#E", ".."]))
        name = pick(ARGUMENTS)
        arguments = {key: pick(options) for key, options in ARGUMENTS[name].items()}
        if "directory" in arguments:
            arguments["directory"] = str(folder / arguments["directory"])
        print(number, name, arguments)
        call(name, arguments)
        assert_rules_hold()
