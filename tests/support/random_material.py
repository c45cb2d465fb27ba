"""Random node graphs of the kinds that artists make."""

import bpy

from . import make


def grow(random, folder):
    images = [
        make.pattern(folder / f"{n}.png", n, (3, 4, 3)[n], space=("sRGB", "sRGB", "Non-Color")[n])
        for n in range(3)
    ]

    def pick(*options):
        return options[random.integers(len(options))]

    def tint():
        return tuple(random.uniform(0.1, 0.9, 3))

    def vector(socket):
        source = pick(
            lambda s: make.node(s, "TexCoord", pick("UV", "Object", "Generated")),
            lambda s: make.node(s, "NewGeometry", "Position"),
        )
        if random.random() < 0.5:
            return source(socket)
        return make.node(
            socket,
            "Mapping",
            0,
            source,
            tuple(random.uniform(0, 1, 3)),
            (0, 0, random.uniform(0, 3)),
            (pick(1, 2),) * 3,
        )

    def texture(socket, output):
        kind = pick(
            "TexImage",
            "TexImage",
            "TexNoise",
            "TexChecker",
            "TexVoronoi",
            "TexWave",
            "TexBrick",
            "TexGradient",
        )
        made = make.node(socket, kind, "Color" if kind == "TexImage" else output(kind), pick(None, vector))
        if kind == "TexImage":
            made.image, made.projection = pick(*images), pick("FLAT", "FLAT", "FLAT", "BOX")
        elif "Scale" in made.inputs:
            made.inputs["Scale"].default_value = random.uniform(1, 3)

    def color(depth):
        if not depth:
            return pick(
                tint(), lambda s: texture(s, lambda _: "Color"), lambda s: texture(s, lambda _: "Color")
            )
        a, b, share = color(depth - 1), color(depth - 1), number(depth - 1)
        blend = pick("MIX", "MULTIPLY", "OVERLAY", "SCREEN", "DARKEN")
        return pick(
            a,
            lambda s: make.node(s, "Mix", 0, share, a, b, data_type="RGBA", blend_type=blend),
            lambda s: make.node(s, "HueSaturation", 0, random.uniform(0.3, 0.7), 0.8, 0.9, share, a),
            lambda s: make.node(s, "Invert", 0, share, a),
            lambda s: make.node(s, "Gamma", 0, a, random.uniform(0.5, 2)),
            lambda s: ramp(s, share),
            lambda s: grouped(s, a),
        )

    def ramp(socket, share):
        stops = make.node(socket, "ValToRGB", 0, share).color_ramp
        stops.interpolation = pick("LINEAR", "EASE", "CONSTANT")
        for stop in (stops.elements.new(0.4), *stops.elements):
            stop.color = (*tint(), 1)

    def grouped(socket, inner):
        group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
        for side in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Color", in_out=side, socket_type="NodeSocketColor")
        curves = make.node(group.nodes.new("NodeGroupOutput").inputs[0], "RGBCurve")
        curves.mapping.curves[3].points.new(0.5, random.uniform(0.3, 0.7))
        curves.mapping.update()
        make.feed(curves.inputs["Color"], "NodeGroupInput")
        make.node(socket, "Group", 0, inner, node_tree=group)

    def number(depth):
        if not depth:
            return pick(random.uniform(0.3, 1), lambda s: texture(s, lambda kind: pick(0, 1)))
        a, b = number(depth - 1), number(depth - 1)
        return pick(
            a,
            lambda s: make.node(
                s, "Math", 0, a, b, operation=pick("MULTIPLY", "MAXIMUM", "ADD"), use_clamp=True
            ),
            lambda s: make.node(s, "MapRange", 0, a, 0, 1, 0.3, 0.9),
            lambda s: make.node(s, "SeparateColor", random.integers(3), color(depth - 1)),
        )

    def put(socket, value):
        if callable(value):
            value(socket)
        else:
            socket.default_value = (*value, 1) if socket.type == "RGBA" else value

    def principled(socket):
        inputs = make.node(socket, "BsdfPrincipled").inputs
        put(inputs["Base Color"], color(2))
        make.node(inputs["Roughness"], "MapRange", 0, number(1), 0, 1, 0.35, 0.9)
        extra = pick("", "Metallic", "Alpha", "Emission Color", "Normal", "Coat Weight")
        if extra == "Normal":
            height = make.node(inputs[extra], "Bump", 0, 0.5, 0.05).inputs["Height"]
            make.node(height, "TexNoise", 0).inputs["Scale"].default_value = 3
        elif extra:
            put(inputs[extra], color(1) if extra == "Emission Color" else number(1))
            inputs["Emission Strength"].default_value, inputs["Coat Roughness"].default_value = (
                extra == "Emission Color",
                0.4,
            )

    def shader():
        return pick(
            principled,
            principled,
            lambda s: make.node(s, "BsdfDiffuse", 0, color(1)),
            lambda s: make.node(s, "Emission", 0, color(1), 1.5),
        )

    paint = make.material("Random")
    other = pick(None, None, shader(), lambda s: make.node(s, "BsdfTransparent"))
    if other:
        make.node(make.surface(paint), "MixShader", 0, number(1), other, shader())
    else:
        shader()(make.surface(paint))
    return paint
