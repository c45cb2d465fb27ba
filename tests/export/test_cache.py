"""After any edits, the cached export equals one from an empty cache, byte for byte."""

import tempfile
from pathlib import Path

import bpy
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from dicey_maker import api
from dicey_maker.export import exporter
from dicey_maker.export.cache import memory
from dicey_maker.gltf.options import ExportOptions
from dicey_maker.rules import steps
from dicey_maker.scene.quirks import versions
from tests.support import make
from tests.support.make import obj


def build(folder, slow):
    """With `slow`, the modified cube, the material and the keys are the worker's."""
    make.new_file()
    paint = make.textured(make.png(folder / "paint.png"), "Paint", Coat_Weight=float(slow))
    (
        make.cube("A", material=paint, into=make.folder("Room")),
        make.cube("Target", (0.5, 0.5, 0.5)),
        make.light("Lamp"),
    )
    make.cube("B", (0.2, 0, 0), paint, hide_viewport=slow).modifiers.new("Cut", "BOOLEAN").object = obj(
        "Target"
    )
    make.scatter(make.cube("Cones", (0, 5, 0), hide_viewport=slow))
    if slow:
        make.character()
    bpy.ops.ed.undo_push(message="Start")


def shift_uv(each, amount):
    each.data.uv_layers[0].uv[0].vector.x += amount


def repaint(_each, amount):
    bpy.data.images[0].pixels = (amount % 1, 0.5, 0.5, 1) * 16


def replace_on_disk(_each, amount):
    make.png(Path(bpy.path.abspath(bpy.data.images[0].filepath)), (int(amount * 100), 0, 0))
    bpy.data.images[0].reload()


def rehouse(each, _amount):
    room = bpy.data.collections["Room"].objects
    (room.unlink if each.name in room else room.link)(each)


def exclude(_each, _amount):
    bpy.context.view_layer.layer_collection.children["Room"].exclude ^= True


def reopen(_each, _amount):
    make.reopen(Path(bpy.path.abspath(bpy.data.images[0].filepath)).with_name("other.blend"))


def edit_node_group(_each, amount):
    bpy.data.node_groups["Scatter"].nodes["Cone"].inputs["Depth"].default_value += amount


EDITS = {
    "move": lambda each, amount: setattr(each.location, "x", each.location.x + amount),
    "reparent": lambda each, _: setattr(each, "parent", obj("Lamp")),
    "rename": lambda each, amount: setattr(each, "name", f"Renamed {amount}"),
    "tag": lambda each, amount: api.tag_add([each], f"t{int(amount * 100)}"),
    "property": lambda each, amount: each.__setitem__("hit_points", amount),
    "delete": lambda each, _: api.delete([each], force=True),
    "duplicate": lambda each, _: api.duplicate([each]),
    "vertex": lambda each, amount: (
        each.data.vertices.foreach_set("co", [c * (1 + amount) for v in each.data.vertices for c in v.co])
        or each.data.update()
    ),
    "uv": shift_uv,
    "smoothing": lambda each, _: (
        each.data.shade_flat() if each.data.polygons[0].use_smooth else each.data.shade_smooth()
    ),
    "modifier": lambda each, amount: setattr(
        each.modifiers.get("Shell") or each.modifiers.new("Shell", "SOLIDIFY"), "thickness", amount / 4
    ),
    "material": lambda _, amount: setattr(
        make.shader(bpy.data.materials["Paint"]).inputs["Roughness"], "default_value", amount
    ),
    "node group": edit_node_group,
    "image on disk": replace_on_disk,
    "light": lambda _, amount: setattr(obj("Lamp").data, "energy", amount),
    "membership": rehouse,
    "exclusion": exclude,
    "load": reopen,
}
SLOW_EDITS = {
    "repaint": repaint,
    "keyframe": lambda each, amount: each.keyframe_insert("scale", frame=20 + int(amount * 10)),
}


def exported(path):
    api.export(path)
    return path.read_bytes()


def assert_cache_is_right(path):
    cached, warm = exported(path), memory.shared
    memory.shared = memory.Cache()
    try:
        assert cached == exported(path)
    finally:
        memory.shared = warm
    return cached


@pytest.mark.parametrize(
    ("slow", "runs", "steps"), [(False, 25, 12), (True, 2, 5)], ids=["fast path", "worker"]
)
def test_random_edits(slow, runs, steps, tmp_path):
    edits = EDITS | (SLOW_EDITS if slow else {})

    class Artist(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.folder = Path(tempfile.mkdtemp(dir=tmp_path))
            build(self.folder, slow)

        @rule(
            name=st.sampled_from(list(edits)),
            which=st.integers(0, 9),
            amount=st.sampled_from([0.1, 0.3, 0.7]),
        )
        def edit(self, name, which, amount):
            if meshes := [each for each in bpy.context.scene.objects if each.type == "MESH"]:
                edits[name](meshes[which % len(meshes)], amount)
                bpy.ops.ed.undo_push(message=name)

        @rule(way=st.sampled_from(["undo", "redo"]))
        def travel(self, way):
            if getattr(bpy.ops.ed, way).poll():
                getattr(bpy.ops.ed, way)()

        @invariant()
        def cache_is_right(self):
            assert_cache_is_right(self.folder / "out.glb")

    run_state_machine_as_test(Artist, settings=settings(max_examples=runs, stateful_step_count=steps))


def move_key(_each, amount):
    for curve in versions.curves(obj("Hero Rig").animation_data.action):
        curve.keyframe_points[1].co.y += amount


def test_every_edit_to_what_the_worker_made_reaches_the_file(tmp_path):
    """Blender reports none of these for a disabled object, and a stale fragment would leave the bytes as they were."""
    build(tmp_path, slow=True)
    path = tmp_path / "out.glb"
    seen = [exported(path)]
    for name, edit in (
        *(
            ("B", EDITS[edit])
            for edit in (
                "vertex",
                "uv",
                "smoothing",
                "modifier",
                "modifier",
                "node group",
                "material",
                "image on disk",
            )
        ),
        ("B", repaint),
        ("B", lambda each, amount: setattr(obj("Target"), "hide_render", True)),
        ("Target", EDITS["move"]),
        ("Hero", move_key),
        ("Hero", lambda each, amount: each.vertex_groups["Upper"].add([0], amount, "REPLACE")),
        ("Hero", shift_uv),
        ("Hero", lambda *_: setattr(bpy.context.scene.render, "fps", 30)),
    ):
        edit(obj(name), 0.05 + len(seen) / 40)
        seen.append(exported(path))
        assert seen[-1] != seen[-2], (name, len(seen))
    assert assert_cache_is_right(path) == seen[-1]


def test_the_cache_forgets_what_is_no_longer_used(tmp_path):
    cube, sizes = make.cube(), []
    for _ in range(12):
        shift_uv(cube, 0.1)
        api.export(tmp_path / "out.glb")
        sizes.append(len(memory.shared))
    assert sizes[-1] == sizes[5]


def _needing_tangents(folder):
    """Exports a cube, and then gives its material a normal map, for which the unchanged mesh is needed again."""
    make.cube("A", material=(paint := make.material("Paint")))
    exported(folder / "out.glb")
    bumps = make.feed(make.shader(paint).inputs["Normal"], "ShaderNodeNormalMap")
    image = make.pattern(folder / "bumps.png", space="Non-Color")
    make.feed(bumps.inputs["Color"], "ShaderNodeTexImage", image=image)


def test_an_unchanged_mesh_follows_what_its_material_needs(tmp_path):
    _needing_tangents(tmp_path)
    assert b"TANGENT" in assert_cache_is_right(tmp_path / "out.glb")


def test_a_mesh_that_changes_in_mid_export_does_not_spoil_the_cache(tmp_path):
    make.cube("A", material=make.material())
    exported(tmp_path / "out.glb")
    bpy.context.scene.unit_settings.scale_length = 2
    work = exporter.export(tmp_path / "out.glb", ExportOptions())
    next(step for step in work if step.label == "Reading materials")
    obj("A").data.vertices[0].co.x += 1
    with pytest.raises(api.Refusal, match='changed the mesh of "A"'):
        steps.finish(work)
    obj("A").data.vertices[0].co.x -= 1
    assert_cache_is_right(tmp_path / "out.glb")
