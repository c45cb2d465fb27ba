"""Each input is a constant, an image as it is, or a bake, and looks as it does in Cycles."""

import io
import math

import bpy
import numpy as np
import pytest
from PIL import Image

from dicey_maker import api
from dicey_maker.export import exporter
from dicey_maker.export.cache import memory
from dicey_maker.export.materials import wearers
from dicey_maker.gltf.options import ExportOptions
from dicey_maker.rules import colors
from dicey_maker.worker import client
from tests.support import make, random_material, rendering
from tests.support.make import node, obj
from tests.support.snapshots import snapshot

PBR = "pbrMetallicRoughness"


@pytest.fixture
def paint():
    made = make.material()
    make.cube(material=made)
    return made


@pytest.fixture
def inputs(paint):
    return make.shader(paint).inputs


@pytest.fixture
def no_worker(monkeypatch):
    return lambda: monkeypatch.setattr(client, "call", lambda *_: pytest.fail("the worker was asked"))


def image(socket, path, color, space="sRGB", output="Color"):
    made = node(socket, "TexImage", output, image=bpy.data.images.load(str(make.png(path, color))))
    made.image.colorspace_settings.name = space
    return made


def texel(gltf, reference):
    return gltf.pixels(reference["index"])[0, 0] / 255


def roughness(gltf):
    pbr = gltf["materials"][0][PBR]
    return pbr.get("roughnessFactor", 1) * texel(gltf, pbr["metallicRoughnessTexture"])[1]


class TestWithoutABake:
    @pytest.fixture(autouse=True)
    def _no_worker(self, no_worker):
        no_worker()

    def test_diffuse(self, paint, export):
        node(make.surface(paint), "BsdfDiffuse", 0, (0.6, 0.1, 0.05))
        gltf = export()
        assert gltf["materials"][0][PBR] == {
            "baseColorFactor": pytest.approx([0.6, 0.1, 0.05, 1]),
            "metallicFactor": 0,
        }
        rendering.assert_looks_alike(gltf)

    def test_transparent_mixed_in(self, paint, export):
        node(
            make.surface(paint),
            "MixShader",
            0,
            0.2,
            lambda s: node(s, "BsdfTransparent"),
            lambda s: node(s, "BsdfPrincipled"),
        )
        (found,) = (gltf := export())["materials"]
        assert (found["alphaMode"], found[PBR]["baseColorFactor"][3]) == ("BLEND", pytest.approx(0.2))
        rendering.assert_looks_alike(gltf)

    def test_a_tint_at_half_strength(self, inputs, export, tmp_path):
        texture = lambda s: image(s, tmp_path / "a.png", (200, 200, 200))  # noqa: E731
        node(
            inputs["Base Color"], "Mix", 0, 0.5, texture, (1, 0, 0.5), data_type="RGBA", blend_type="MULTIPLY"
        )
        gltf = export()
        assert gltf["materials"][0][PBR]["baseColorFactor"] == [1, 0.5, 0.75, 1]
        assert bytes(gltf.view(gltf["images"][0]["bufferView"])) == (tmp_path / "a.png").read_bytes()

    @pytest.mark.parametrize("kind", ["POINT", "TEXTURE", "VECTOR"])
    def test_a_mapping_is_a_texture_transform(self, kind, inputs, export, tmp_path):
        steps = ((0.2, 0.3, 0),) * (kind != "VECTOR") + ((0, 0, 0.5), (2, 2 if kind == "TEXTURE" else 1, 1))

        def mapping(socket):
            node(socket, "Mapping", 0, lambda s: node(s, "TexCoord", "UV"), *steps, vector_type=kind)

        node(inputs["Base Color"], "TexImage", 0, mapping, image=make.pattern(tmp_path / "a.png"))
        gltf = export()
        assert "KHR_texture_transform" in gltf["extensionsUsed"]
        rendering.assert_looks_alike(gltf)

    def test_every_extension(self, paint, inputs, export):
        for name, value in {
            "Transmission Weight": 0.5,
            "IOR": 1.3,
            "Coat Weight": 0.4,
            "Sheen Weight": 0.5,
            "Anisotropic": 0.6,
            "Specular IOR Level": 0.2,
            "Thin Film Thickness": 300,
            "Emission Strength": 5,
        }.items():
            inputs[name].default_value = value
        group = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
        for name in ("Thickness", "Dispersion"):
            group.interface.new_socket(name, socket_type="NodeSocketFloat").default_value = 0.25
        paint.node_tree.nodes.new("ShaderNodeGroup").node_tree = group
        node(
            paint.node_tree.nodes["Material Output"].inputs["Volume"], "VolumeAbsorption", 0, (1, 0.5, 0.5), 4
        )
        node(make.surface(unlit := make.material("Unlit")), "RGB")
        make.cube(material=unlit)
        gltf = export()
        names = """anisotropy clearcoat dispersion emissive_strength ior iridescence sheen specular
            transmission unlit volume"""
        assert gltf["extensionsUsed"] == [f"KHR_materials_{name}" for name in names.split()]
        volume = gltf["materials"][0]["extensions"]["KHR_materials_volume"]
        assert volume == {
            "thicknessFactor": 0.25,
            "attenuationColor": [1, 0.5, 0.5],
            "attenuationDistance": 0.25,
        }

    def test_the_view_is_taken_head_on(self, inputs, export):
        node(inputs["Roughness"], "Fresnel", 0, 3)
        gltf = export()
        assert (gltf["materials"][0][PBR]["roughnessFactor"], "head-on" in gltf.notes) == (0.25, True)

    def test_muted_nodes_reroutes_and_a_cutoff(self, inputs, export, tmp_path):
        muted = node(
            inputs["Base Color"], "Invert", 0, 1, lambda s: image(s, tmp_path / "a.png", (9, 9, 9, 200))
        )
        muted.mute, texture = True, inputs[0].id_data.nodes["Image Texture"]
        cut = node(
            inputs["Alpha"], "Math", 0, lambda s: make.feed(s, "NodeReroute"), 0.25, operation="GREATER_THAN"
        )
        texture.id_data.links.new(texture.outputs["Alpha"], cut.inputs[0].links[0].from_node.inputs[0])
        (found,) = export()["materials"]
        assert (found["alphaMode"], found["alphaCutoff"], "baseColorTexture" in found[PBR]) == (
            "MASK",
            0.25,
            True,
        )

    @pytest.mark.parametrize("output", ["Random", "Color", "Location"])
    def test_what_is_read_of_each_object(self, output, paint, inputs, export):
        node(
            inputs["Base Color"],
            "VectorMath",
            0,
            lambda s: node(s, "ObjectInfo", output),
            (0.4,) * 3,
            operation="MULTIPLY",
        )
        kit = make.folder("Kit", in_scene=False)
        make.thing("Inside", obj("Cube").data, into=kit)
        make.thing("Twin", obj("Cube").data, (1.2, 0.5, 0.5), color=(1, 0, 0, 1))
        make.instance("Instance", kit, (0, 1.2, 0.8), color=(0, 0, 1, 1))
        make.scatter(make.cube("Row", (2.4, 0.2, 0), color=(0, 1, 0, 1)), obj("Twin"), 2)
        rendering.assert_looks_alike(export())


def test_a_roughness_image_left_as_srgb_or_through_a_ramp(inputs, export, tmp_path):
    texture = image(inputs["Roughness"], tmp_path / "a.png", (128, 128, 128))
    assert roughness(export()) == pytest.approx(0.216, abs=0.005)
    ramp = node(inputs["Roughness"], "ValToRGB", 0, lambda s: s.id_data.links.new(texture.outputs[0], s))
    ramp.color_ramp.elements[1].position = 0.5
    gltf = export()
    assert (roughness(gltf), gltf.pixels(0).shape[:2]) == (pytest.approx(0.432, abs=0.005), (4, 4))


def test_a_flat_height_map_is_no_normal_map(inputs, export, tmp_path):
    image(node(inputs["Normal"], "Bump").inputs["Height"], tmp_path / "a.png", (128, 128, 128))
    assert "normalTexture" not in export()["materials"][0]


@pytest.mark.skipif(bpy.app.version < (5, 1), reason="this Blender has only OpenGL's convention")
def test_a_directx_normal_map_has_its_green_turned(inputs, export, tmp_path):
    texture = lambda s: image(s, tmp_path / "a.png", (100, 200, 230), "Non-Color")  # noqa: E731
    node(inputs["Normal"], "NormalMap", 0, 1, texture, convention="DIRECTX")
    gltf = export()
    assert gltf.pixels(gltf["materials"][0]["normalTexture"]["index"])[0, 0, :3].tolist() == [100, 55, 230]


def test_a_color_that_nodes_store_on_each_instance(inputs, export):
    node(inputs["Base Color"], "Attribute", attribute_type="INSTANCER", attribute_name="tint")
    tree = make.scatter(make.cube("Row", (2, 0, 0)), obj("Cube")).modifiers[0].node_group
    store = make.feed(
        tree.nodes["Group Output"].inputs[0],
        "GeometryNodeStoreNamedAttribute",
        data_type="FLOAT_COLOR",
        domain="INSTANCE",
    )
    tree.links.new(tree.nodes["Instance on Points"].outputs[0], store.inputs[0])
    store.inputs["Name"].default_value = "tint"
    make.feed(store.inputs["Value"], "FunctionNodeRandomValue", data_type="FLOAT_VECTOR")
    gltf = export()
    assert (
        len(gltf["materials"]),
        gltf["images"],
        len({m["primitives"][0]["indices"] for m in gltf["meshes"]}),
    ) == (4, [], 1)
    rendering.assert_looks_alike(gltf)


def text(paint):
    bpy.ops.object.text_add()
    bpy.context.object.data.extrude, bpy.context.object.data.body = 0.2, "OK"
    bpy.context.object.data.materials.append(paint)


def without_uvs(paint):
    mesh = make.ball(material=paint).data
    mesh.uv_layers.remove(mesh.uv_layers[0])


def overlapping(paint):
    cube = make.cube(material=paint)
    cube.data.materials.append(make.material("Other"))
    cube.data.polygons[5].material_index, cube.modifiers.new("Row", "ARRAY").count = 1, 2


def skinned(paint):
    make.character()[1].data.materials.append(paint)
    bpy.context.scene.frame_set(10)


def instanced(paint):
    make.scatter(make.cube("Row", (2, 0, 0)), make.ball(material=paint))


@pytest.mark.parametrize("wearer", [text, without_uvs, overlapping, skinned, instanced, make.rope])
def test_a_bake_on_any_surface_changes_nothing_in_blender(wearer, export):
    node(
        make.shader(bricks := make.material("Bricks")).inputs["Base Color"],
        "TexChecker",
        0,
        None,
        (0.9, 0.2, 0.1),
        (0.1, 0.3, 0.8),
        2.3,
    )
    wearer(bricks)
    before, gltf = snapshot(), export()
    assert (snapshot(), len(gltf["images"])) == (before, 1)
    rendering.assert_looks_alike(gltf)


@pytest.mark.parametrize("seed", range(30))
def test_random_graphs(seed, export, tmp_path):
    paint = random_material.grow(np.random.default_rng(seed), tmp_path)
    make.cube(material=paint), make.ball(at=(1.2, 0.3, 0), material=paint)
    rendering.assert_looks_alike(export(max_texture=512))


def test_no_mipmap_has_a_seam(inputs, export):
    node(
        inputs["Base Color"],
        "Mix",
        0,
        lambda s: node(s, "TexNoise"),
        (0.5, 0.5, 0.5),
        (0.6, 0.6, 0.6),
        data_type="RGBA",
    )
    texels = colors.decoded(export().pixels(0)[..., :3] / 255)
    assert 0.49 < texels.min() < texels.max() < 0.61


def test_the_size_follows_the_surface_within_its_caps(paint, inputs, export, tmp_path):
    node(inputs["Base Color"], "TexNoise")
    make.cube("Poster", material=make.textured(make.png(tmp_path / "a.png", size=300)))

    def sides(**options):
        gltf = export(**options)
        return [len(gltf.pixels(index)) for index in range(2)]

    obj("Cube").scale = (0.3,) * 3
    assert sides() == [256, 300]
    obj("Cube").scale = (9,) * 3
    assert (sides(), sides(max_texture=200)) == ([1024, 300], [200, 150])
    paint.dicey_max_texture = 64
    assert (sides(max_texture=512), bpy.data.images[0].size[:]) == ([64, 300], (300, 300))


def test_a_move_or_a_new_session_bakes_nothing_unless_the_place_is_read(inputs, export, no_worker, tmp_path):
    node(inputs["Base Color"], "TexNoise")
    node(
        make.shader(placed := make.material("Placed")).inputs[0],
        "TexNoise",
        0,
        lambda s: node(s, "NewGeometry", "Position"),
    )
    rock = make.cube("Rock", material=placed)
    first = export(max_texture=128)
    rock.location.x = 5
    second = export(max_texture=128)
    assert [(first.pixels(n) == second.pixels(n)).all() for n in range(2)] == [True, False]
    no_worker()
    obj("Cube").location.x, inputs["Roughness"].default_value = 7, 0.9
    make.reopen(tmp_path / "level.blend")
    assert not len(memory.shared)
    assert (export(max_texture=128).pixels(1) == second.pixels(1)).all()


def test_past_the_budget_instances_share_bakes(inputs, export):
    node(inputs["Base Color"], "TexNoise", 0, lambda s: node(s, "NewGeometry", "Position"))
    make.scatter(make.cube("Row"), obj("Cube"), 2000)
    gltf = export(max_texture=128)
    assert (len(gltf["images"]), "share bakes" in gltf.notes) == (wearers.SHARED_BAKES, True)


def test_godot_has_its_bakes_in_the_first_uv_set(inputs, export, tmp_path):
    (
        node(inputs["Roughness"], "TexNoise"),
        node(inputs["Base Color"], "TexImage", image=make.pattern(tmp_path / "a.png")),
    )
    plain, gltf = export(), export(target="GODOT")
    assert (b"texCoord" in plain.data, b"texCoord" in gltf.data) == (True, False)
    rendering.assert_looks_alike(gltf)


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="this Blender has one working space")
def test_another_working_space(inputs, export):
    inputs["Base Color"].default_value, make.light().data.color = (0.6, 0.2, 0.1, 1), (1, 0.5, 0.25)
    checks = node(
        make.shader(baked := make.material("Baked")).inputs[0],
        "TexChecker",
        0,
        None,
        (0.6, 0.2, 0.1),
        (0.6, 0.2, 0.2),
    )
    make.cube("Baked", material=baked)
    before = export()
    bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=True)
    assert checks.inputs[1].default_value[0] < 0.5
    after = export()
    assert after["materials"][1][PBR]["baseColorFactor"] == pytest.approx([0.6, 0.2, 0.1, 1], abs=2e-3)
    assert after.lights[0]["color"] == pytest.approx([1, 0.5, 0.25], abs=2e-3)
    assert np.abs(after.pixels(0).astype(int) - before.pixels(0)).max() <= 1


def test_a_value_that_is_no_number_is_refused(inputs, tmp_path):
    inputs["Emission Color"].default_value[0], inputs["Emission Strength"].default_value = math.nan, 1
    with pytest.raises(api.Refusal, match=r'"Paint" has .* not a finite number'):
        api.export(tmp_path / "out.glb")


def test_a_canceled_bake_leaves_no_file_and_the_next_export_works(inputs, export, tmp_path):
    node(inputs["Base Color"], "TexVoronoi").inputs["Scale"].default_value = 4.321
    steps = exporter.export(tmp_path / "out.glb", ExportOptions())
    assert next(progress for progress in steps if progress.waiting and "Baking" in progress.label)
    steps.close()
    assert not list(tmp_path.iterdir())
    assert len(export(max_texture=64)["images"]) == 1


def test_a_mesh_without_a_material_has_blenders_default_and_comes_back_without(export):
    make.cube()
    gltf = export()
    assert gltf["materials"][0][PBR] == {
        "baseColorFactor": [0.8, 0.8, 0.8, 1],
        "metallicFactor": 0,
        "roughnessFactor": 0.5,
    }
    make.new_file()
    api.import_scene(gltf.path)
    assert not bpy.data.materials


@pytest.mark.parametrize("space", ["sRGB", "Non-Color"])
def test_a_capped_image_is_averaged_as_light_is(space, export, tmp_path):
    stripes = np.zeros((8, 8, 3), np.uint8)
    stripes[:, ::2, 0], stripes[:4, :, 1], stripes[..., 2] = 255, 200, 50
    Image.fromarray(stripes).save(tmp_path / "a.png")
    made = bpy.data.images.load(str(tmp_path / "a.png"))
    made.colorspace_settings.name = space
    make.cube(material=(paint := make.material()))
    socket = make.shader(paint).inputs["Base Color" if space == "sRGB" else "Normal"]
    node(socket if space == "sRGB" else node(socket, "NormalMap").inputs["Color"], "TexImage", image=made)
    gltf, half = export(max_texture=4), 188 if space == "sRGB" else 128
    pixels = np.asarray(Image.open(io.BytesIO(gltf.view(gltf["images"][0]["bufferView"]))))
    assert pixels.tolist() == [[[half, green, 50]] * 4 for green in (200, 200, 0, 0)]
