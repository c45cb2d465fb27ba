"""Whatever a prop is made of, it travels whole, and an update leaves alone what has not changed."""

import bpy
import numpy as np
import pytest

from dicey_maker import api
from tests.support import compare, make, random_prop
from tests.support.prefabs import another_file
from tests.support.snapshots import snapshot
from tests.support.state import refused

SEEDS = range(20)


def family(root):
    return [root, *root.children_recursive]


def surface(root, export):
    """Its triangles, about its lowest corner. Blender's viewport vouches for the export."""
    compare.assert_shows_viewport(export())
    api.select(family(root))
    triangles = export(scope="SELECTION").triangles()
    assert len(triangles) >= 24
    return triangles - triangles.min(axis=(0, 1))


@pytest.fixture(params=SEEDS)
def prop(request, project, tmp_path):
    root = random_prop.grow(np.random.default_rng(request.param), tmp_path)
    bpy.context.scene.dicey.project_dir = str(project)
    return root


def test_a_placed_prefab_and_a_paste_show_the_original(prop, project, export):
    expected = surface(prop, export)
    api.prefab_save([prop], "prop"), api.copy([prop])
    another_file(project)
    bpy.context.scene["open"] = 1.0
    roots = [api.prefab_place("prop", (x, 9, 1)) for x in (0, 20)]
    roots += [api.duplicate([roots[0]], step=40)[0], api.paste(step=60)[0]]
    for root in roots:
        compare.assert_same_triangles(surface(root, export), expected)
    assert len(export().triangles()) == len(roots) * len(expected)


def test_an_update_brings_what_changed_and_nothing_else(prop, project, export):
    api.prefab_save([prop], "prop")
    name = api.prefab_place("prop", (20, 0, 0)).name
    bpy.context.scene.frame_set(5)
    before = snapshot()
    api.prefab_update("prop")
    assert snapshot() == before
    bpy.context.scene.frame_set(1)

    make.cube("Extra", (0, 0, 3), parent=prop)
    api.prefab_save([prop], "prop")
    api.prefab_update("prop")
    compare.assert_same_triangles(surface(make.obj(name), export), surface(prop, export))
    assert not bpy.context.scene.dicey_trash

    (project / "prefabs/prop.gltf").write_text("{")
    refused("prefab_update", "cut off", name="prop")
