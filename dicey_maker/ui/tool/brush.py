"""What is about to be placed: one prefab under the pointer, or all of a stroke."""

import math
import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...library.prefabs import outlines
from ...library.prefabs.stamps import Stamp
from ...rules import drags, hierarchy, nudges, placement
from ...rules.matrices import Floats
from ...rules.placement import Pose
from ...scene.data import collection_tree
from ...scene.edits import selection
from ...scene.storage import project, stored
from ...scene.transforms.surfaces import Surfaces
from .. import picks

Ray = tuple[Floats, Floats]


class Dab(NamedTuple):
    name: str
    pose: Pose


def _foot(wall: Object) -> float:
    """The height that a wall stands at."""
    return min((wall.matrix_world @ Vector(corner)).z for corner in wall.bound_box)


class Brush:
    """`turn` is the artist's own. `dabs` are the stroke so far or, between strokes, what a click would place."""

    def __init__(self, project_dir: Path) -> None:
        self._project_dir, self._random, meters = (
            project_dir,
            random.Random(),
            bpy.context.scene.unit_settings.scale_length,
        )
        self.outline_of = cache(lambda name: outlines.of(project.prefab(project_dir, name), meters))
        self.turn, self.dabs = 0.0, list[Dab]()
        self._roll()
        self.forget_scene()

    def forget_scene(self) -> None:
        """For when anything else may change it."""
        self._surfaces, self._stamps = cache(Surfaces), dict[str, Stamp]()

    def _roll(self) -> None:
        """The next prop's luck is drawn ahead, so that the preview shows what will be placed."""
        self._luck = [self._random.uniform(-1, 1) for _ in range(3)]

    def _name(self) -> str:
        return picks.current[int((self._luck[0] + 1) / 2 * len(picks.current)) % len(picks.current)]

    def _dab(self, ray: Ray) -> Dab | None:
        session, name, (_, turning, sizing) = bpy.context.window_manager.dicey, self._name(), self._luck
        floor, pose = drags.on_plane(*ray, np.zeros(3), nudges.UP), Pose(angle=self.turn)
        if session.place_on == "GRID":
            return None if floor is None else Dab(name, pose.at(session.snapping.snapped(floor * (1, 1, 0))))
        pose, hit = (
            pose._replace(scale=(1 + sizing * session.random_size / 100,) * 3),
            self._surfaces().under(*ray),
        )
        if hit and placement.is_wall(hit.normal):
            return Dab(
                name,
                placement.on_wall(pose, self.outline_of(name).spans, hit.point, hit.normal, _foot(hit.owner)),
            )
        point = hit.point if hit else floor
        return (
            None
            if point is None
            else Dab(name, pose.at(point)._replace(angle=self.turn + turning * session.random_turn))
        )

    def hover(self, ray: Ray | None) -> None:
        self.dabs = [dab] if ray and (dab := self._dab(ray)) else []

    def drag(self, rays: list[Ray]) -> None:
        """Through the rays since the last call."""
        session = bpy.context.window_manager.dicey
        if session.place_on == "GRID":
            self._lay_row(rays[-1])
            return
        for ray in rays:
            if (dab := self._dab(ray)) and all(
                math.dist(dab.pose[:3], each.pose[:3])
                >= (session.spacing or self._radius(dab) + self._radius(each))
                for each in self.dabs
            ):
                self.dabs.append(dab)
                self._roll()

    def begin(self) -> None:
        """A stroke starts with what was under the pointer."""
        self._roll()

    def _radius(self, dab: Dab) -> float:
        return float(np.ptp(self.outline_of(dab.name).spans[:2], axis=1).max()) / 2 * dab.pose.scale[0]

    def _lay_row(self, ray: Ray) -> None:
        if (end := drags.on_plane(*ray, np.zeros(3), nudges.UP)) is not None:
            first, grid = self.dabs[0], bpy.context.window_manager.dicey.snapping
            poses = placement.row(first.pose, self.outline_of(first.name).spans, end, grid)
            self.dabs = self.dabs[: len(poses)] + [
                Dab(self._random.choice(picks.current), pose) for pose in poses[len(self.dabs) :]
            ]
            self.dabs = [dab._replace(pose=pose) for dab, pose in zip(self.dabs, poses)]

    def apply(self) -> tuple[list[Object], list[str]]:
        """The roots that were placed, and any notes. No tile goes onto one just like it."""
        roots, notes, dabs, self.dabs = [], [], self._not_there(self.dabs), []
        self._surfaces = cache(Surfaces)
        for name, own in hierarchy.children_of(dabs, lambda dab: dab.name).items():
            if name not in self._stamps:
                self._stamps[name] = Stamp(project.prefab(self._project_dir, name), collection_tree.active())
                notes += self._stamps[name].notes
            roots += self._stamps[name].place([dab.pose for dab in own])
        if roots:
            selection.replace(bpy.context.view_layer, roots, roots[-1])
        return roots, notes

    def _not_there(self, dabs: list[Dab]) -> list[Dab]:
        def key(name: str, x: float, y: float, angle: float) -> tuple[object, ...]:
            return name, round(x, 3), round(y, 3), round(math.cos(angle), 3), round(math.sin(angle), 3)

        if bpy.context.window_manager.dicey.place_on != "GRID":
            return dabs
        objects = bpy.context.view_layer.objects[:]
        there = {
            key(name, obj.location.x, obj.location.y, obj.rotation_euler.z)
            for obj, name in zip(objects, stored.read_all(objects, stored.PREFAB))
            if name in picks.current
        }
        return [dab for dab in dabs if key(dab.name, dab.pose.x, dab.pose.y, dab.pose.angle) not in there]
