"""Public scenes and models, whose exports look and move as they do in Blender."""

import bpy
import numpy as np
import pytest

from dicey_maker import api
from dicey_maker.export.animation import listing
from dicey_maker.scene.quirks import versions
from tests.support import compare, corpus, make, rendering

pytestmark = [pytest.mark.corpus, pytest.mark.skipif(not corpus.unpacked("khronos"), reason=corpus.ABSENT)]

SCENES = corpus.files("khronos", "scenes/*.blend")
ROUND_TRIPS = corpus.files("khronos", "roundtrip/*/*.gltf")


UNLIKE_CYCLES = {
    "01_missing_textures": "Cycles makes an Image Texture without an image pink, and the viewport black",
    "19_sheen": "sheen is added to the surface, which then gives more light than it gets",
}


def render_as_in_the_viewport():
    """A game has the viewport's outputs and subdivisions, and the colors of a mesh without a material."""
    make.node(make.shader(painted := make.material("Painted")).inputs["Base Color"], "VertexColor")
    for mesh in (mesh for mesh in bpy.data.meshes if mesh.color_attributes and not mesh.library):
        slots = [material or painted for material in mesh.materials[:] or [None]]
        mesh.materials.append(painted)
        for index, material in enumerate(slots):
            mesh.materials[index] = material
    for modifier in (each for obj in bpy.data.objects for each in obj.modifiers if each.type == "SUBSURF"):
        modifier.render_levels = modifier.levels
    for plain in (each for each in bpy.data.materials if not versions.node_tree(each)):
        # Cycles would leave out its highlight.
        versions.ensure_node_tree(plain).nodes.clear()
        output = plain.node_tree.nodes.new("ShaderNodeOutputMaterial")
        make.node(
            output.inputs[0], "BsdfPrincipled", 0, plain.diffuse_color[:3], plain.metallic, plain.roughness
        )
    for tree in filter(None, map(versions.node_tree, bpy.data.materials)):
        for shader in (node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"):
            # glTF leaves this choice to the engine.
            shader.distribution = "MULTI_GGX"
        outputs = {node.target: node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"}
        if eevee := outputs.pop("EEVEE", None):
            eevee.target = "ALL"
            for other in outputs.values():
                tree.nodes.remove(other)


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_scene_looks_and_moves_as_in_blender(path, export):
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError:
        pytest.skip("this Blender is too old to open the file")
    gltf, scene = export(max_texture=512), bpy.context.scene
    compare.assert_same_vertices(gltf.triangles())
    played = [clip for clip in listing.clips() if clip.is_played]
    if path.stem == "22_simple_GN":
        assert "keyed values are not animated" in gltf.notes
    elif clips := [
        clip.name for clip in played if clip.name in {each["name"] for each in gltf["animations"]}
    ]:
        now, start, end = scene.frame_current, played[0].origin, max(clip.span[1] for clip in played)
        compare.assert_plays(gltf, [*np.linspace(start, end, 8), start + 1], start, clips)
        scene.frame_set(now)
    if gltf["meshes"] and path.stem not in UNLIKE_CYCLES:
        render_as_in_the_viewport()
        rendering.assert_looks_alike(gltf)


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
