"""Random props whose parts shape each other in every way that Blender has."""

import bpy

from . import make


def _boolean(part, other):
    part.modifiers.new("Cut", "BOOLEAN").object = other


def _mirror(part, other):
    part.modifiers.new("Mirror", "MIRROR").mirror_object = other


def _tracking(part, other):
    part.constraints.new("DAMPED_TRACK").target = other


WAYS = (
    _boolean,
    _mirror,
    _tracking,
    make.reading_nodes,
    # The height of an object without a parent changes, rightly, with where the prop is put.
    lambda part, other: make.key_driven_by(part, other if other.parent else part),
    make.hairy,
    lambda part, other: make.cut_by_collection(part, make.cube("Cutter", other.matrix_world.translation)),
    lambda part, _: make.keyed(part, (1, 0, 2)),
    lambda part, _: part.modifiers.new("Shell", "SOLIDIFY"),
    lambda part, _: make.driven_by_scene(part),
    lambda part, _: part.data.materials.append(make.material(Base_Color=(0.2, 0.4, 0.6, 1))),
)


def grow(random, folder):
    """Gives the root. One prop in three has its meshes from a library, and one in three is an override."""
    kind, kit = random.integers(3), make.folder("Kit")
    parts = [make.thing("Root", None, (3, 2, 0), kit)]
    for number in range(4):
        parent = parts[random.integers(len(parts))]
        parts.append(make.cube(f"Part {number}", random.uniform(0.1, 0.6, 3), parent=parent, into=kit))
    outsider = make.cube("Outsider", (3.4, 2.3, 0.45), into=kit, hide_render=True)
    bpy.context.view_layer.update()
    for number, part in enumerate(parts[1:], 1):
        # Only earlier parts, so that there is no cycle.
        others = [outsider, *parts[1:number]]
        WAYS[random.integers(len(WAYS))](part, others[random.integers(len(others))])
    if kind == 1:
        for inner in bpy.context.scene.collection.children[1:]:
            kit.children.link(inner)
        make.overridden(folder, "Kit")
    elif kind == 2:
        bpy.data.libraries.write(
            str(path := folder / "meshes.blend"),
            {parts[1].data if not parts[1].data.shape_keys else outsider.data},
        )
        with bpy.data.libraries.load(str(path), link=True) as (available, wanted):
            wanted.meshes = available.meshes[:1]
        make.thing("Linked", wanted.meshes[0], (0, 1, 0), kit, parent=parts[0])
    return bpy.context.scene.objects["Root"]
