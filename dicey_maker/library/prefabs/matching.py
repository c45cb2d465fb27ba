"""Finds which objects of an instance are which parts of its prefab, and what each was like when it was placed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from bpy.types import Object

from ...rules import hierarchy
from ...rules.data_paths import keyed
from ...scene.storage import marks, stored
from ...scene.storage.marks import Mark, State
from ...scene.things import instances
from . import aspects
from .aspects import Reader

Children = Mapping[Object, Sequence[Object]]


@dataclass
class Instance:
    """`claims` has the objects that bear each part's name, and `guests` the others below the root.

    Without a `mark` that has a base, it came from version 1 of the stored data, or through a glTF file.
    """

    root: Object
    mark: Mark
    claims: dict[str, list[Object]]
    guests: list[Object]


def instance_at(root: Object, children: Children) -> Instance:
    mark, source = instances.root_mark(root) or Mark(), stored.read(root, stored.PREFAB)
    below = [root]
    for obj in below:
        below += [child for child in children.get(obj, ()) if stored.read(child, stored.PREFAB) != source]
    names = {obj: own.name for obj in below if (own := marks.of_load(obj, mark.load))}
    # Inside another prefab, version 1 has only that one's names.
    is_nested = mark.base is None and instances.whole(root) != root
    if not mark.load or is_nested:
        names = marks.part_names(list(names) if mark.load else below)
    claims = hierarchy.children_of([obj for obj in below[1:] if obj in names], names.get)
    return Instance(root, mark, claims | {names[root]: [root]}, [obj for obj in below if obj not in names])


def likeness(obj: Object, state: State, reader: Reader) -> float:
    """The share of the state that the object has."""
    compared = [path for path in state if path not in aspects.VERBATIM]
    return sum(reader.read(obj, path) == state[path] for path in compared) / len(compared)


def parts_of(instance: Instance, base: Mapping[str, State], reader: Reader) -> dict[str, Object]:
    """Where the artist has duplicated a part, it is the one that is most as it was, or else the oldest."""

    def best(name: str, objects: list[Object]) -> Object:
        if len(objects) == 1:
            return objects[0]
        return min(objects, key=lambda obj: (-likeness(obj, base[name], reader), obj.session_uid))

    return {name: best(name, objects) for name, objects in instance.claims.items() if name in base}


def successors(base: Mapping[str, State], new: Mapping[str, State]) -> dict[str, str]:
    """The name that each part has now. The roots come first in both. An unchanged part is known under any name."""
    (old_root, *olds), (new_root, *news) = base, new
    found = {old_root: new_root}
    tests: tuple[Callable[[str, str], bool], ...] = (
        lambda old, name: old == name and base[old] == new[name],
        lambda old, name: base[old] == new[name],
        lambda old, name: old == name,
    )
    for test in tests:
        for old in olds:
            if old not in found and (name := next((name for name in news if test(old, name)), None)):
                found[old] = name
                news.remove(name)
    return found


def guessed_state(
    obj: Object, instance: Instance, earlier: State | None, new: State, reader: Reader
) -> State:
    """For a part without a base. With no `earlier` prefab to go by, its settings count as the artist's."""
    if earlier is None:
        own = reader.state(obj, obj == instance.root)
        earlier = {path: own[path] for path in own if aspects.is_content(path)}
        # What the prefab has and the part lacks altogether is new.
        earlier |= {
            path: new[path] for path in new if not aspects.is_content(path) and not _lacks(obj, path, own)
        }
    recorded = (marks.of_load(obj, instance.mark.load) or Mark()).properties
    if recorded is None:
        recorded = {key: stored.plain(obj[key]) for key in obj.keys() if keyed(key) in new}  # noqa: SIM118
    state = {
        path: value for path, value in earlier.items() if path[0] != "[" and path not in aspects.VERBATIM
    }
    for key, value in recorded.items():
        if key in aspects.VERBATIM:
            state[key] = value
        elif keyed(key) in new or keyed(key) in earlier or key not in obj.bl_rna.properties:
            state[keyed(key)] = aspects.digest(reader.plain(value))
    return state


def _lacks(obj: Object, path: str, own: State) -> bool:
    if path.startswith((aspects.ACTION, aspects.TRACKS, aspects.DRIVER)):
        return path not in own
    return any(
        path.startswith(stack) and path.partition('"].')[0].removesuffix('"]') + '"]' not in own
        for stack in ("modifiers[", "constraints[")
    )
