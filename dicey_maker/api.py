"""What scripts call. Every function raises `Refusal`, and changes nothing, when it cannot do all its work.

Functions take the objects to act on, and work in the current scene. They push no undo step.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from .library.prefabs import saving
from .scene.storage import tag_colors
from .scene.storage.settings import settings_of
from .scene.things import instances

# isort: split
# As a Python module, Blender offers its other modules only once bpy is imported.
import addon_utils
import numpy as np
from bpy.types import Collection, Object

from .check import report as checking
from .check.report import CheckReport
from .export import exporter
from .export.exporter import ExportReport
from .gltf import registry
from .gltf.options import ExportOptions
from .gltf.registry import NodeExtension as NodeExtension
from .importing import importer
from .importing.importer import ImportReport
from .library import clipboard, loaders
from .library.levels import building, map_files
from .library.levels.building import LevelReport
from .library.prefabs import catalog, kits, stamps, updating
from .library.prefabs.kits import KitReport
from .rules import maps, steps
from .rules.behavior_types import Field as Field
from .rules.behaviors import Behavior
from .rules.behaviors import make as make_behavior
from .rules.placement import Pose
from .rules.refusal import Refusal as Refusal
from .scene.edits import behaviors as behavior_edits
from .scene.edits import (
    copies,
    group_edit,
    grouping,
    hiding,
    parenting,
    physics,
    restoring,
    selection,
    tagging,
    trash,
)
from .scene.edits.outcome import Outcome
from .scene.storage import legend, paths, project
from .scene.things import palette

register_extension = registry.register
unregister_extension = registry.unregister

Objects = Iterable[Object]
Text = str | Iterable[str]


def enable() -> None:
    """Enable the add-on in a script that runs on Blender as a Python module."""

    def fail(error: Exception) -> None:
        raise error

    package = sys.modules[__package__]
    if not getattr(package, "__addon_enabled__", False):
        # Blender reloads a module that it did not import itself, unless that knows its own date.
        vars(package)["__time__"] = Path(package.__file__ or "").stat().st_mtime
        # Without default_set, Blender's glTF add-on would not find our hooks.
        addon_utils.enable(__package__, default_set=True, handle_error=fail)


def _text(tags: Text) -> str:
    return tags if isinstance(tags, str) else ",".join(tags)


def tags(obj: Object) -> list[str]:
    """The editor's view: author tags, then the computed dt: tags."""
    return list(tagging.editor_tags([obj], bpy.context.scene)[0])


def author_tags(obj: Object) -> list[str]:
    """The game's view: valid author tags only."""
    return list(tagging.author_tags(obj))


def kind(obj: Object) -> str:
    return tagging.kind(obj)


def tagged(tags: Text, match_all: bool = False) -> list[Object]:
    """The entities with any, or all, of the tags. No tags match everything."""
    return tagging.matching(bpy.context.scene, _text(tags), match_all)


def tag_groups() -> dict[str, int]:
    """How many entities have each tag."""
    scene = bpy.context.scene
    return tagging.census(tagging.editor_tags(scene.objects[:], scene))


def tag_add(objects: Objects, tags: Text) -> Outcome:
    return tagging.add(list(objects), _text(tags))


def tag_remove(objects: Objects, tags: Text) -> Outcome:
    return tagging.remove(list(objects), _text(tags))


def tag_from(objects: Objects, source: str) -> Outcome:
    """`source` is COLLECTION, NAME or MATERIAL."""
    return tagging.add_from(list(objects), bpy.context.scene, source)


def tag_rename(old: str, new: str) -> Outcome:
    """Rename a tag across the scene, or merge it into another."""
    return tagging.rename(bpy.context.scene, old, new)


def tag_color(tag: str, color: Sequence[float] | None) -> None:
    """The sRGB color that the overlay tints the tag's objects with, or None for none."""
    tag_colors.assign(bpy.context.scene, tag, color)


def set_kind(objects: Objects, kind: str) -> Outcome:
    return tagging.set_kind(list(objects), kind)


def primary() -> Object | None:
    """The active object if it is selected, else the first selected."""
    return selection.primary(bpy.context.view_layer)


def select(objects: Objects) -> int:
    """Select these and no others. Gives how many that is: Blender does not select what is hidden."""
    return selection.replace(bpy.context.view_layer, list(objects))


def scope(
    name: str, *, folder: Collection | None = None, tags: Text = "", match_all: bool = False
) -> list[Object]:
    """The entities in a Group Edit scope: SELECTION, DESCENDANTS, CHILDREN or TAGGED."""
    return group_edit.scope(name, folder, _text(tags), match_all)


def detach(objects: Objects, *, force: bool = False) -> Outcome:
    """With `force`, here and below, go ahead where that loses shear or moves an animation."""
    return parenting.detach(list(objects), force)


def parent_to_primary(objects: Objects, parent: Object | None = None) -> Outcome:
    """Parent the roots of the objects to `parent`, or to the primary."""
    if not (parent := parent or primary()):
        raise Refusal("No parent was given, and nothing is selected.")
    return parenting.parent_to(list(objects), parent)


def delete(objects: Objects, *, with_children: bool = False, force: bool = False) -> Outcome:
    return trash.delete(list(objects), with_children, force)


def trash_restore(*, force: bool = False) -> Outcome:
    return restoring.restore(force=force)


def trash_empty() -> Outcome:
    return trash.empty()


def group(objects: Objects, name: str = "Group") -> Object:
    """Gives the new empty."""
    return grouping.group(list(objects), name)[0]


def ungroup(objects: Objects, *, force: bool = False) -> Outcome:
    return grouping.ungroup(list(objects), force)


def duplicate(objects: Objects, *, linked: bool = False, step: float = 0.5) -> list[Object]:
    """Gives the copies, roots first."""
    return copies.duplicate(list(objects), step, linked)[0]


def copy(objects: Objects) -> Outcome:
    return clipboard.copy(list(objects))


def paste(*, step: float = 0.5, force: bool = False) -> list[Object]:
    return clipboard.paste(step, force)[0]


def snap_to_floor(objects: Objects) -> Outcome:
    return group_edit.snap_to_floor(list(objects))


def drop_to_surface(objects: Objects) -> Outcome:
    return group_edit.drop_to_surface(list(objects))


def group_hide(objects: Objects, hidden: bool = True) -> Outcome:
    return hiding.set_hidden(list(objects), hidden)


def group_lock(objects: Objects, locked: bool = True) -> Outcome:
    return group_edit.set_locked(list(objects), locked)


def group_move(objects: Objects, offset: Sequence[float]) -> Outcome:
    return group_edit.move(list(objects), offset)


def group_scale(objects: Objects, factor: float, mode: str = "BOTH") -> Outcome:
    """`mode` is SIZE, SPACING or BOTH."""
    return group_edit.scale(list(objects), factor, mode)


def group_rotate(
    objects: Objects, angle: float, axis: str = "Z", *, pivot: Object | None = None, in_place: bool = False
) -> Outcome:
    """In radians, about the origin of `pivot`, or about the center."""
    return group_edit.rotate(list(objects), angle, axis, pivot, in_place)


def group_align(objects: Objects, axis: str, edge: str) -> Outcome:
    """`edge` is MIN, CENTRE or MAX."""
    return group_edit.align(list(objects), axis, edge)


def group_distribute(objects: Objects, axis: str) -> Outcome:
    return group_edit.distribute(list(objects), axis)


def group_arrange(objects: Objects, pattern: str, gap: float = 0.25, *, face_center: bool = False) -> Outcome:
    """`pattern` is ROW, GRID or RING. A GRID is a hexagon if `scene.dicey.cell_shape` is one."""
    return group_edit.arrange(list(objects), pattern, gap, settings_of(bpy.context.scene).grid, face_center)


def add(thing: str, location: Sequence[float] = (0, 0, 0)) -> Object:
    """Add something from the palette, such as CUBE, POINT, SEAT or STAGE."""
    return palette.add(thing, location)


def add_zone(stage: Object, points: Iterable[Sequence[float]], name: str = "Zone") -> Object:
    """`points` are (u, v): fractions of the stage, with v = 0 at the top."""
    return palette.add_zone(stage, np.array(list(points), float), name)


def behaviors(obj: Object) -> list[Behavior]:
    return behavior_edits.of(obj)


def behavior_add(objects: Objects, name: str, /, **parameters: object) -> Outcome:
    """An object that has the behavior keeps the parameters not given. Vectors are lists, in glTF's axes.

    A reference is an object.
    """
    return behavior_edits.add(list(objects), make_behavior(name, parameters), parameters.keys())


def behavior_define(name: str, /, **fields: Field) -> None:
    """Add a type of behavior to the project folder, or replace it: `health=api.Field("INTEGER", 10, minimum=0)`."""
    behavior_edits.define(name, fields)


def behavior_rename(name: str, new: str, *, field: str = "") -> None:
    """Rename a type, or one of its fields. The values follow, also in other .blend files."""
    behavior_edits.rename(name, new, field)


def set_physics(objects: Objects, body: str, shape: str = "AUTO", mass: float = 1.0) -> Outcome:
    """`body` is NONE, STATIC, DYNAMIC, KINEMATIC or TRIGGER. The mass is in kilograms."""
    return physics.set_physics(list(objects), body=body, shape=shape, mass=mass)


def set_marker(objects: Objects, marker: bool = True) -> Outcome:
    """A marker is in the file, but is not drawn."""
    return physics.set_marker(list(objects), marker)


def copy_loaders() -> list[Path]:
    """Put the three.js module and the Godot import script into the project folder."""
    return loaders.copy_to(_project())


def behavior_remove(objects: Objects, name: str) -> Outcome:
    return behavior_edits.remove(list(objects), name)


def _project() -> Path:
    return project.folder(settings_of(bpy.context.scene).project_dir)


def prefabs() -> list[str]:
    """The prefabs in the project folder, which is `scene.dicey.project_dir`."""
    return project.prefab_names(_project())


def prefab_save(objects: Objects, name: str, *, anchor: str = "AUTO") -> tuple[str, ...]:
    """`anchor` is AUTO, ORIGIN or BOTTOM. A prefab of that name goes to prefabs/.replaced. Gives the export's notes."""
    return steps.finish(saving.save({catalog.checked(_project(), name): list(objects)}, anchor))


def add_kit(folder: str | Path) -> KitReport:
    """A prefab for each model in the folder and below it. The report names those that are damaged."""
    return steps.finish(
        kits.add(paths.resolve(folder), _project(), settings_of(bpy.context.scene).export_options)
    )


def prefab_place(
    name: str, location: Sequence[float] = (0, 0, 0), *, angle: float = 0, scale: float = 1
) -> Object:
    """With its anchor at the location, turned about Z. Gives the instance's root."""
    return stamps.place(
        project.prefab(_project(), name), Pose(angle=angle, scale=(scale,) * 3).at(np.array(location, float))
    )[0]


def prefab_instances(name: str) -> list[Object]:
    return instances.roots_of(name)


def prefab_update(name: str) -> Outcome:
    return updating.update(project.prefab(_project(), name))


def prefab_rename(old: str, new: str) -> None:
    catalog.rename(_project(), old, new)


def prefab_delete(name: str) -> None:
    catalog.delete(_project(), name)


def build_map(text: str, name: str = "Map", *, prefabs: Mapping[str, str] | None = None) -> LevelReport:
    """With the scene's legend, `map_cell` and `cell_shape`. A level of that name is changed in place.

    `prefabs` maps characters to prefabs, this once.
    """
    scene = bpy.context.scene
    pieces = maps.with_prefabs(legend.of(scene), prefabs or {})
    return building.build(text, name, pieces, settings_of(scene).grid, settings_of(scene).project_folder)


def import_map(filepath: str | Path, *, prefabs: Mapping[str, str] | None = None) -> LevelReport:
    path = paths.resolve(filepath)
    return build_map(map_files.read(path), path.stem, prefabs=prefabs)


def export(
    filepath: str | Path,
    *,
    scope: str = "SCENE",
    tags: Text = "",
    match_all: bool = False,
    collection: str = "",
    **settings: Any,
) -> ExportReport:
    """Write a .glb or a .gltf. Giving `tags` or `collection` picks that scope.

    The `settings`, such as `target` and `each_root`, are those of `ExportOptions`.
    """
    if tags or collection:
        if (tags and collection) or scope not in ("SCENE", "TAGGED" if tags else "COLLECTION"):
            raise Refusal("Give one scope: tags, a collection, the selection or each root.")
        scope = "TAGGED" if tags else "COLLECTION"
    options = ExportOptions(
        scope=scope, tags=_text(tags), match_all=match_all, collection=collection, **settings
    )
    return steps.finish(exporter.export(paths.resolve(filepath), options))


def import_scene(filepath: str | Path) -> ImportReport:
    return importer.import_file(paths.resolve(filepath))


def check(*, budgets: Mapping[str, float] | None = None, **settings: Any) -> CheckReport:
    """With the scene's export settings and budgets, but for those given: `budgets={"draw_calls": 100}`."""
    return steps.finish(
        checking.check(replace(settings_of(bpy.context.scene).export_options, **settings), budgets)
    )
