"""Saving a prefab harms no file, and gives nothing of the artist's computer away."""

import base64
import io
import json
import re
import shutil
from pathlib import Path

import bpy
import numpy as np
import zstandard
from PIL import Image

from dicey_maker import api
from dicey_maker.library.prefabs import catalog, saving
from dicey_maker.worker import client
from tests.support import make
from tests.support.gltf_file import Gltf
from tests.support.prefabs import another_file


def thumbnail(project, name):
    url = json.loads((project / f"prefabs/{name}.thumb.json").read_text())["dataUrl"]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))
    return pixels[pixels[..., 3] == 255].mean(axis=0)


def all_bytes(project):
    def unpacked(path):
        if path.suffix != ".blend":
            return path.read_bytes()
        return zstandard.ZstdDecompressor().stream_reader(path.read_bytes(), read_across_frames=True).read()

    return b"".join(unpacked(path) for path in project.rglob("*") if path.is_file())


def red_door():
    door = make.cube("Door", material=make.material(Base_Color=(1, 0, 0, 1)))
    aim = door.driver_add("rotation_euler", 2).driver.variables.new().targets[0]
    aim.id_type, aim.id, aim.data_path = "SCENE", bpy.context.scene, "frame_current"
    return door


def test_the_artists_render_settings_play_no_part(project, tmp_path):
    scene, renders = bpy.context.scene, tmp_path / "renders"
    scene.render.image_settings.file_format = "JPEG"
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        output = scene.node_tree.nodes.new("CompositorNodeOutputFile")
        output.base_path = str(renders)
    else:
        scene.compositing_node_group = tree = bpy.data.node_groups.new("Compositor", "CompositorNodeTree")
        output = tree.nodes.new("CompositorNodeOutputFile")
        output.directory = str(renders)
        output.file_output_items.new("RGBA", "Image")
    make.feed(output.inputs[0], "CompositorNodeRLayers")
    editor = scene.sequence_editor_create()
    strips = getattr(editor, "strips", None) if bpy.app.version >= (4, 4) else editor.sequences
    strips.new_image("Green", str(make.png(tmp_path / "green.png", (0, 255, 0))), 1, 1)
    api.prefab_save([red_door()], "door")
    red, green, *_ = thumbnail(project, "door")
    assert (red > 3 * green, renders.exists()) == (True, False)


def test_another_color_configuration(project, monkeypatch):
    client.shut_down()
    monkeypatch.setenv("OCIO", "ocio://default")
    try:
        api.prefab_save([red_door()], "door")
    finally:
        client.shut_down()
    red, green, *_ = thumbnail(project, "door")
    assert red > 2 * green


def test_an_image_sequence_goes_beside_the_prefab(project, tmp_path):
    for number in (1, 2):
        make.png(tmp_path / f"fire{number:03}.png")
    paint = make.textured(tmp_path / "fire001.png")
    bpy.data.images[0].source = "SEQUENCE"
    api.prefab_save([make.cube(material=paint)], "fire")
    another_file(project)
    api.prefab_place("fire")
    path = Path(bpy.data.images[0].filepath)
    assert (path.is_relative_to(project), len(list(path.parent.iterdir()))) == (True, 2)


def test_what_is_saved_over_is_kept(project):
    (project / "prefabs/blend").mkdir(parents=True)
    for path in ("prefabs/crate.blend", "prefabs/blend/crate.blend"):
        (project / path).write_text(path)
    api.prefab_save([make.cube()], "crate")
    assert (project / "prefabs/crate.blend").read_text() == "prefabs/crate.blend"
    assert [path.read_text() for path in project.glob("prefabs/.replaced/*/*")] == [
        "prefabs/blend/crate.blend"
    ]
    assert (project / "prefabs/blend/.gdignore").exists()


def test_no_local_path_and_no_note_is_in_any_file(project, tmp_path):
    (home := tmp_path / "a long and very private folder").mkdir()
    (home / "profile.ies").write_text(
        "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 2 1 1 2 0 0 0\n1 1 1\n0 90\n0\n1 1\n"
    )
    (home / "rock.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    paint = make.textured(make.png(home / "wood.png"))
    paint.node_tree.nodes.new("NodeFrame").text = bpy.data.texts.new("Notes")
    bpy.data.texts["Notes"].write("the client is private")
    root = make.driven_by_scene(make.cube(material=paint))
    root["reference"], bpy.context.scene["secret"] = {"at": str(home / "sketch.png")}, "private"
    sign = make.thing("Sign", bpy.data.curves.new("Sign", "FONT"), parent=root)
    font = next(Path(bpy.utils.system_resource("DATAFILES"), "fonts").glob("Inter*"))
    sign.data.font = bpy.data.fonts.load(shutil.copy(font, home))
    lamp = make.light(parent=root).data
    if bpy.app.version < (5, 0):
        lamp.use_nodes = True
    make.feed(
        lamp.node_tree.nodes["Emission"].inputs[1],
        "ShaderNodeTexIES",
        mode="EXTERNAL",
        filepath=str(home / "profile.ies"),
    )
    if can_import := bpy.app.version >= (4, 5):
        source = make.painted_by_nodes(make.cube("Rock", parent=root), paint, "GeometryNodeRealizeInstances")
        make.feed(source.inputs[0], "GeometryNodeImportOBJ").inputs[0].default_value = str(home / "rock.obj")
    api.prefab_save([root], "thing")
    everything = all_bytes(project)
    assert b"Cube" in everything
    assert re.findall(b"[ -~]*(?:private|%s)[ -~]*" % tmp_path.name.encode(), everything) == []
    assert Gltf(project / "prefabs/thing.gltf")["scenes"][0]["extras"] == {"dt_about": {"anchor": "ORIGIN"}}
    shutil.rmtree(home)
    another_file(project)
    api.prefab_place("thing")
    if can_import:
        assert len(make.obj("Rock").evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons) == 1


def test_progress_goes_on_through_many_prefabs(project):
    work = saving.save(catalog.one_each([make.cube(name) for name in "ABCD"], project))
    fractions = [progress.fraction for progress in work]
    assert fractions == sorted(fractions)
    assert {int(fraction * 4) for fraction in fractions} >= {0, 1, 2, 3}
