"""Decides what an update does to one instance. It changes nothing, so a refusal leaves nothing behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bpy.types import Object

from ...rules import hierarchy
from ...scene.storage.marks import Mark, State
from . import aspects, matching
from .aspects import Reader
from .loading import Prefab, this_blender
from .matching import Instance


@dataclass
class PartPlan:
    """`taken` are the aspects that come from the prefab, and `kept` those in which the artist's change stands.

    `is_unsure` says that content is taken though it may have been the artist's.
    """

    obj: Object
    base: State
    taken: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    conflicts: int = 0
    is_unsure: bool = False


@dataclass
class Plan:
    """The keys of `parts`, and the `added`, are the prefab's objects."""

    instance: Instance
    parts: dict[Object, PartPlan]
    added: list[Object]
    removed: list[Object]


class Planner:
    """`earlier` is the prefab as version 1 of the stored data left it, if it has been saved over since."""

    def __init__(self, prefab: Prefab, instances: list[Instance], earlier: dict[str, State] | None) -> None:
        self._prefab, self._earlier = prefab, earlier
        self.states = prefab.states()
        self._sources = {mark.name: obj for obj, mark in prefab.parts.items()}
        self._paths = {name: aspects.paths(obj) for name, obj in self._sources.items()}
        labels = {obj: name for each in instances for name, objects in each.claims.items() for obj in objects}
        self._reader = Reader(labels)

    def plan(self, instance: Instance, deleted: set[str]) -> Plan:
        """`deleted` names the parts of it that are in the trash."""
        base = instance.mark.base or self._guessed_base(instance, deleted)
        found, renamed = (
            matching.parts_of(instance, base, self._reader),
            matching.successors(base, self.states),
        )
        parts = {
            self._sources[renamed[name]]: self._part(obj, base[name], renamed[name], instance.mark)
            for name, obj in found.items()
            if name in renamed
        }
        guests = instance.guests + [
            obj for name in instance.claims.keys() - base for obj in instance.claims[name]
        ]
        added, lost = [], {self._sources[name] for name in renamed.values()}.difference(parts)
        children = hierarchy.children_of(self._prefab.parts, lambda obj: obj.parent)
        for source in hierarchy.with_descendants([self._prefab.root], children):
            if source in parts or source in lost:
                continue
            if guest := self._same_thing(source, guests, instance):
                guests.remove(guest)
                parts[source] = PartPlan(guest, self.states[self._prefab.parts[source].name])
            elif source.parent in lost:
                lost.add(source)
            else:
                added.append(source)
        return Plan(instance, parts, added, [obj for name, obj in found.items() if name not in renamed])

    def _guessed_base(self, instance: Instance, deleted: set[str]) -> dict[str, State]:
        known = self._earlier if instance.mark.load else None
        (root_name, _), *others = (known or self.states).items()
        base = {}
        for name, (obj, *_) in sorted(instance.claims.items(), key=lambda pair: pair[1] != [instance.root]):
            key = root_name if obj == instance.root else name
            new = next(iter(self.states.values())) if obj == instance.root else self.states.get(name)
            if new or instance.mark.load:
                earlier = known.get(key) if known else None
                base[name] = matching.guessed_state(obj, instance, earlier, new or {}, self._reader)
        return base | {
            name: state for name, state in others if name not in base and (known or name in deleted)
        }

    def _same_thing(self, source: Object, guests: list[Object], instance: Instance) -> Object | None:
        """The artist's object that a new part was saved from, or one that is just like it."""
        saved = self._prefab.parts
        is_origin = saved[self._prefab.root].source == instance.root.name
        state = self.states[saved[source].name]
        alike = [guest for guest in guests if guest.type == source.type]
        named = (guest for guest in alike if is_origin and guest.name == saved[source].source)
        return next(named, None) or next(
            (g for g in alike if self._reader.state(g, is_root=False) == state), None
        )

    def _part(self, obj: Object, base: State, name: str, mark: Mark) -> PartPlan:
        plan, new, read = PartPlan(obj, base), self.states[name], self._reader.read
        # Another Blender can give the same content another digest.
        has_drifted = mark.base is not None and mark.blender != this_blender()
        for path in dict.fromkeys([*self._paths[name], *base]) if new != base else ():
            was, now, is_content = base.get(path), new.get(path), aspects.is_content(path)
            if was == now or path in aspects.VERBATIM or (own := read(obj, path)) == now:
                continue
            if has_drifted and is_content and mark.version == self._prefab.version:
                continue
            is_untouched = own == was and (now or not self._is_edited(obj, path, base))
            if is_untouched or (has_drifted and is_content):
                plan.taken.append(path)
                plan.is_unsure |= is_content and (own != was or (mark.base is None and not self._earlier))
            else:
                plan.conflicts += 1
        if aspects.KIND in plan.taken:
            own_state = self._reader.state(obj, is_root=False)
            plan.kept = [
                path for path in (*aspects.paths(obj), *base) if own_state.get(path) != base.get(path)
            ]
        elif any(map(aspects.is_content, plan.taken)) and aspects.DATA not in plan.taken:
            plan.kept = [aspects.DATA] * (read(obj, aspects.DATA) != new.get(aspects.DATA))
        return plan

    def _is_edited(self, obj: Object, path: str, base: Mapping[str, object]) -> bool:
        """Whether the artist has changed something inside a modifier or a constraint that the prefab has lost."""
        if not path.endswith('"]'):
            return False
        inside = [each for each in aspects.paths(obj) if each.startswith(path) and each != path]
        return any(self._reader.read(obj, each) != base.get(each) for each in inside)
