"""Which entities an export takes."""

from bpy.types import Object, Scene, ViewLayer

from ..gltf.options import ExportOptions
from ..rules import hierarchy, tags
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene.data import collection_tree
from ..scene.edits import selection, tagging
from ..scene.things import instances
from ..scene.transforms.spaces import parent_of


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
        chosen = instances.with_contents(chosen)
        shapes = hierarchy.nearest_ancestors(
            collection_tree.unrendered_colliders(), parent_of, set(chosen).__contains__
        )
        chosen = list(dict.fromkeys([*chosen, *(shape for shape, body in shapes.items() if body)]))
    if chosen is not rendered:
        chosen = list(filter(set(rendered).__contains__, chosen))
    if not chosen:
        raise Refusal("There is nothing to export: all that is in scope is excluded or disabled in renders.")
    return chosen


def by_root(objects: list[Object]) -> dict[Object, list[Object]]:
    """The objects under each topmost parent, in the order of those parents' names."""
    tops = hierarchy.nearest_ancestors(objects, parent_of, lambda obj: obj.parent is None)
    families: dict[Object, list[Object]] = {}
    for obj, top in tops.items():
        families.setdefault(top or obj, []).append(obj)
    return dict(sorted(families.items(), key=lambda family: family[0].name_full))
