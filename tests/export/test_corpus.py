"""Public scenes and models, exported by us and by Blender's own exporter."""

import bpy
import pytest

from dicey_maker import api
from dicey_maker.scene.quirks import versions
from tests.support import compare, corpus

pytestmark = [pytest.mark.corpus, pytest.mark.skipif(not corpus.unpacked("khronos"), reason=corpus.ABSENT)]

SCENES = corpus.files("khronos", "scenes/*.blend")
ROUND_TRIPS = corpus.files("khronos", "roundtrip/*/*.gltf")
AS_WE_EXPORT = {
    "export_apply": True,
    "use_renderable": True,
    "export_gn_mesh": True,
    "export_current_frame": True,
    "export_rest_position_armature": False,
    **versions.WEBP_FALLBACK,
}
# Two materials on one mesh read two colour attributes, and Blender's exporter writes only the first.
CLOSER_TO_BLENDER = {"24_vertex_colors"}


def keep_eevee_outputs():
    """Blender's exporter writes a blank material where each renderer has an output of its own."""
    for tree in filter(None, map(versions.node_tree, bpy.data.materials)):
        outputs = {node.target: node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"}
        if eevee := outputs.pop("EEVEE", None):
            eevee.target = "ALL"
            for other in outputs.values():
                tree.nodes.remove(other)


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_scene_agrees_with_the_bundled_exporter(path, export, bundled):
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError:
        pytest.skip("this Blender is too old to open the file")
    ours = export()
    if path.stem in CLOSER_TO_BLENDER:
        compare.assert_shows_viewport(ours)
        return
    keep_eevee_outputs()
    try:
        theirs = bundled(**AS_WE_EXPORT)
    except RuntimeError:
        pytest.skip("ours is valid, and this Blender's own exporter fails on the file")
    compare.assert_same_look(ours, theirs)
    compare.assert_same_motion(ours, theirs)


@pytest.mark.parametrize("path", ROUND_TRIPS, ids=lambda path: path.stem)
def test_gltf_file_imports_and_exports_validly(path, export):
    report = api.import_scene(path)
    if report.objects:
        assert set(export().names) >= {
            obj.name for obj in report.objects if obj.visible_get() and not obj.hide_render
        }
    else:
        assert path.stem in ("00_empty_scene", "00_no_nodes")


def test_every_kit_model_in_a_level(export, bundled):
    models = corpus.files("kaykit-dungeon", "*.glb")
    assert len(models) == 203
    for number, path in enumerate(models):
        bpy.ops.import_scene.gltf(filepath=str(path))
        for obj in bpy.context.selected_objects:
            if not obj.parent:
                obj.location = (number % 15 * 6, number // 15 * 6, 0)
                obj.rotation_mode, obj.rotation_euler.z = "XYZ", number
    ours = export()
    compare.assert_same_look(ours, bundled())
    assert (len(ours["materials"]), len(ours["images"])) == (1, 1)
