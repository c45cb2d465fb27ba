"""No add-on's settings and no local path reach an export."""

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.rules.private_paths import has_absolute_path
from tests.support import make


@pytest.mark.skipif(bpy.app.version >= (5, 0), reason="this Blender keeps settings apart from the start")
def test_settings_of_an_add_on_that_is_gone(export, bundled):
    class Theirs(bpy.types.PropertyGroup):
        key: bpy.props.StringProperty()

    bpy.utils.register_class(Theirs)
    bpy.types.Scene.theirs = bpy.props.PointerProperty(type=Theirs)
    bpy.types.Scene.rows = bpy.props.CollectionProperty(type=Theirs)
    bpy.types.Object.token = bpy.props.StringProperty()
    scene, cube = bpy.context.scene, make.cube()
    scene.theirs.key = scene.rows.add().key = cube.token = "secret"
    del bpy.types.Scene.theirs, bpy.types.Scene.rows, bpy.types.Object.token
    bpy.utils.unregister_class(Theirs)
    scene["level"], cube["health"] = {"number": 1}, 3
    cube.property_overridable_library_set('["health"]', True)
    for gltf in (export(), bundled(export_extras=True)):
        assert (gltf["scenes"][0]["extras"], gltf.node("Cube")["extras"]) == (
            {"level": {"number": 1}},
            {"health": 3},
        )


def test_a_local_path_is_left_out_and_named(export, bundled, tmp_path):
    cube = make.cube(material=make.material())
    for owner in (cube, cube.data, cube.active_material, bpy.context.scene):
        owner["source"], owner["next"] = {"files": [str(tmp_path / "rock.ztl")]}, "/levels/2"
    gltf = export()
    assert (gltf.node("Cube")["extras"], '"source" is left out' in gltf.notes) == (
        {"next": "/levels/2"},
        True,
    )
    assert b"rock.ztl" not in gltf.data + bundled(export_extras=True).data


@given(
    st.sampled_from(["C:\\Users\\", "d:/", "\\\\server\\", "/home/", "/Users/", "file:///", "/mnt/"]),
    st.text(),
    st.sampled_from(["", "see ", 'at="']),
)
def test_absolute_paths_of_every_system(start, rest, before):
    assert has_absolute_path(before + start + rest)


@pytest.mark.parametrize(
    "text", ["/levels/2", "res://a/b", "https://a.org/home/", "//wood.png", "/root/Main/Hero", "a/b", "/"]
)
def test_a_games_own_paths(text):
    assert not has_absolute_path(text)
