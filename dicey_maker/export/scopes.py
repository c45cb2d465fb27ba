"""Which entities an export takes."""

from bpy.types import Object, Scene, ViewLayer

from ..gltf.options import ExportOptions
from ..rules import hierarchy, tags
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene.data import collection_tree
from ..scene.edits import selection, tagging
from ..scene.things import instances
from ..scene.transforms.spaces import children_in, parent_of


def members(scene: Scene, view_layer: ViewLayer, options: ExportOptions) -> list[Object]:
    """The entities in the scope that would render. Refuses an empty scope."""
    rendered = collection_tree.rendered_in_layer(view_layer.layer_collection)
    if options.scope == "SELECTION":
        chosen, emptiness = selection.selected(view_layer), "Nothing is selected."
    elif options.scope == "TAGGED":
        if not tags.parse_filter(options.tags):
            raise Refusal("The tag filter is empty. Pick a tag, or export the scene.")
        chosen = tagging.matching(scene, options.tags, options.match_all)
        emptiness = f"Nothing is tagged {quoted(options.tags)}."
    elif options.scope == "COLLECTION":
        collection = collection_tree.named(scene, options.collection)
        chosen, emptiness = collection.all_objects[:], f"{quoted(collection.name)} is empty."
    else:
        chosen, emptiness = rendered or scene.objects[:], "The scene is empty."
    if not chosen:
        raise Refusal(f"{emptiness} There is nothing to export.")
    if options.scope in ("SELECTION", "TAGGED"):
        chosen = (
            hierarchy.with_descendants(chosen, children_in(scene))
            if options.is_split
            else instances.with_contents(chosen)
        )
        shapes = hierarchy.nearest_ancestors(
            collection_tree.unrendered_colliders(), parent_of, set(chosen).__contains__
        )
        chosen = list(dict.fromkeys([*chosen, *(shape for shape, body in shapes.items() if body)]))
    if chosen is not rendered:
        chosen = list(filter(set(rendered).__contains__, chosen))
    if not chosen:
        raise Refusal("There is nothing to export: all that is in scope is excluded or disabled in renders.")
    return chosen


def by_root(objects: list[Object], options: ExportOptions) -> dict[Object, list[Object]]:
    """Each root with what is below it, in the order of the roots' names. A family begins with its topmost member."""
    roots = hierarchy.roots(objects, parent_of)
    is_root = (
        (lambda obj: not obj.parent) if options.scope in ("SCENE", "EACH_ROOT") else set(roots).__contains__
    )
    tops, families = hierarchy.nearest_ancestors(objects, parent_of, is_root), dict[Object, list[Object]]()
    for obj in dict.fromkeys([*roots, *objects]):
        families.setdefault(tops[obj] or obj, []).append(obj)
    return dict(sorted(families.items(), key=lambda family: family[0].name_full))
