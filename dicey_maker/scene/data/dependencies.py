"""What a set of objects needs in order to stand alone. Prefabs, Paste, Duplicate and the worker all ask here."""

from collections.abc import Collection as Members
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import bpy
from bpy.types import ID, Collection, Key, Library, NodeTree, Object, ParticleSettings, Scene

from ..storage import stored, trash_records
from . import references, shading


class Uses:
    """Which datablocks each one uses, as Blender knows it now.

    Scenes and the trash are left out. A driver reads whichever scene its owner is in, and a trashed object is gone.
    """

    def __init__(self) -> None:
        self._users = bpy.data.user_map()
        self._uses: dict[ID, list[ID]] = {}
        self._finder, gone = references.Finder(), trash_records.held()
        for block, users in self._users.items():
            if not isinstance(block, Scene | Library) and block not in gone:
                for user in users:
                    self._uses.setdefault(user, []).append(block)

    def of(
        self, block: ID, with_parent: bool = True, with_motion: bool = True, with_references: bool = True
    ) -> list[ID]:
        """Without `with_motion`, an object's constraints and animation do not count."""
        override, pointers = block.override_library, None
        idle = {override.reference, override.hierarchy_root} if override else set()
        if isinstance(block, Object) and not with_parent and block.parent:
            idle.add(block.parent)
        unwanted = ("constraints", "animation_data") * (not with_motion) + (f'["{stored.REFERENCE}',) * (
            not with_references
        )
        if idle or unwanted:
            pointers = self._finder.in_block(block)
            idle.update(pointer.target for pointer in pointers if pointer.path.startswith(unwanted))
            pointers = [pointer for pointer in pointers if not pointer.path.startswith(unwanted)]
        idle.difference_update(pointer.target for pointer in pointers or ())
        if isinstance(block, Object) and with_parent:
            idle.discard(block.parent)
        return [used for used in self._uses.get(block, ()) if used not in idle]

    def closure(self, roots: Iterable[ID]) -> list[ID]:
        """The roots, and all that they use."""
        found = list(dict.fromkeys(roots))
        known = set(found)
        for block in found:
            fresh = [used for used in self.of(block) if used not in known]
            known.update(fresh)
            found += fresh
        return found

    def objects_using(self, block: ID) -> list[Object]:
        """The nearest objects that use it: a mesh's own, or those that wear a material."""
        found, known = [block], {block}
        for current in found:
            fresh = set() if isinstance(current, Object | Scene) else self._users.get(current, set()) - known
            known.update(fresh)
            found += fresh
        return sorted((user for user in found if isinstance(user, Object)), key=lambda obj: obj.name)

    def leading_to(self, objects: Iterable[Object], among: Members[ID]) -> list[ID]:
        """The data among the blocks that points at the objects, however indirectly."""
        found: list[ID] = list(objects)
        known, count = set(found), len(found)
        for block in found:
            fresh = [
                u for u in self._users[block] if u in among and u not in known and not isinstance(u, Object)
            ]
            known.update(fresh)
            found += fresh
        return [block for block in found[count:] if not isinstance(block, Key)]


@dataclass(frozen=True)
class Bundle:
    """Some objects, and what travels with them.

    `helpers` are the other objects that shape them, such as a cutter. They travel out of sight. Of the `sources`,
    instances may be made, which would vanish if those were disabled in viewports.
    `operands` shape them as the contents of a collection, and travel in that, outside the scene.
    What an instanced collection holds is neither, since its place does not depend on theirs.
    """

    members: list[Object]
    helpers: list[Object]
    sources: set[Object]
    operands: list[Object]
    blocks: list[ID]
    uses: Uses

    def bound_to(self, objects: Iterable[Object]) -> list[ID]:
        """The data that points at these objects, of which each copy of them needs its own."""
        return self.uses.leading_to(objects, set(self.blocks))


def bundle(members: Sequence[Object], still: Object | None = None, with_references: bool = True) -> Bundle:
    """`still` is a member that leaves its constraints and its animation behind.

    Without `with_references`, what only a behavior refers to does not come along.
    """
    uses, placed = Uses(), dict[ID, None].fromkeys(members)
    direct, sources, instanced = set(), set(), []
    pending: list[tuple[ID, Object]] = [(obj, obj) for obj in members]
    for block, owner in pending:
        for used in uses.of(
            block, with_parent=False, with_motion=block != still, with_references=with_references
        ):
            if isinstance(used, Collection) and not (
                isinstance(block, Collection) or _is_operand(used, owner)
            ):
                instanced.append(used)
                continue
            if isinstance(used, Object) and not isinstance(block, Collection):
                direct.add(used)
                if isinstance(block, NodeTree | ParticleSettings) or _node_groups(owner):
                    sources.add(used)
            if used not in placed:
                placed[used] = None
                pending.append((used, used if isinstance(used, Object) else owner))
    others = [block for block in list(placed)[len(members) :] if isinstance(block, Object)]
    return Bundle(
        members=list(members),
        helpers=[obj for obj in others if obj in direct],
        sources=sources,
        operands=[obj for obj in others if obj not in direct],
        blocks=list(dict.fromkeys([*placed, *uses.closure(instanced)])),
        uses=uses,
    )


def _node_groups(obj: Object) -> list[NodeTree]:
    return [modifier.node_group for modifier in obj.modifiers if modifier.type == "NODES"]


def _is_operand(collection: Collection, owner: Object) -> bool:
    """Whether it matters where the collection's objects stand in relation to the owner."""
    return any(getattr(modifier, "collection", None) == collection for modifier in owner.modifiers) or any(
        node.type == "COLLECTION_INFO" and node.transform_space == "RELATIVE"
        for tree in _node_groups(owner)
        for node in shading.all_nodes(tree)
    )
