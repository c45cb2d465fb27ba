"""Reads what Blender has made of nodes, shape keys and settings at one frame."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Key, Material, Object

from ...gltf.elements import Blob, Json
from ...gltf.geometry import Layout
from ...gltf.nodes import AIM, TO_GLTF
from ...gltf.targets import TARGETS
from ...rules import matrices
from ...rules.findings import Findings
from ...rules.matrices import Floats
from ...rules.shading import folding
from ...rules.shading.values import ATTRIBUTE, ONE
from ...scene.data import color_spaces
from ...scene.quirks import columns
from .. import aimed, cameras, lights
from ..cache.memory import Cache
from ..materials import conversion
from ..materials.conversion import Setting
from ..materials.reading import MaterialReader
from ..materials.textures import Bake, Baked, ImageFiles
from .targets import COMPENSATION, PATHS, WEIGHTS, Hanging, Pose, Property, Tolerance

# Past so many tolerances, a shear is worth a finding.
_SHEAR_SHOWS = 20


class Watched(NamedTuple):
    """An `owner` that is read: an object, with its `bones` and each one's parent, or data that the `user` has."""

    owner: ID
    tolerance: Tolerance
    user: Object | None = None
    hanging: Hanging | None = None
    bones: tuple[str, ...] = ()
    parents: tuple[int, ...] = ()
    # The sign of each scale, which the decomposition keeps.
    signs: tuple[float, ...] = (1, 1, 1)

    @property
    def nodes(self) -> tuple[str, ...]:
        return ("", *self.bones) if self.hanging else ()


class Reader:
    """For one owner, frame after frame."""

    def __init__(self, watched: Watched, target: str) -> None:
        self._watched, self._target, self._files = watched, TARGETS[target], ImageFiles(Cache())
        self._rows = [watched.owner.pose.bones.find(name) for name in watched.bones]
        self.bakes: set[tuple[Bake, ...]] = set()

    def nodes(self, depsgraph: Depsgraph) -> Floats:
        """For each node, the matrix of the one above it and its own, in a space that the two share."""
        watched, hanging = self._watched, self._watched.hanging
        obj = watched.owner.evaluated_get(depsgraph)
        result = np.empty((len(watched.nodes), 2, 4, 4))
        above = np.eye(4)
        if parent := obj.parent:
            above = np.array(
                parent.matrix_world @ parent.pose.bones[hanging.bone].matrix
                if hanging.bone
                else parent.matrix_world
            )
            above = above @ AIM if hanging.bone or parent.type in aimed.TYPES else above
        result[0, 0] = above if hanging.helper is None else above @ hanging.helper
        result[0, 1] = np.array(obj.matrix_world) @ AIM if hanging.is_aimed else obj.matrix_world
        if watched.bones:
            result[1:, 1] = columns.as_matrices(columns.array(obj.pose.bones, "matrix", 16)[self._rows]) @ AIM
            result[1:, 0] = np.concatenate([result[1:, 1], matrices.identities(1)])[list(watched.parents)]
        return result

    def numbers(self, depsgraph: Depsgraph) -> dict[Property, Floats]:
        owner, scene = self._watched.owner, bpy.context.scene
        if isinstance(owner, Key):
            return {("", WEIGHTS): np.array([key.value * (not key.mute) for key in owner.key_blocks[1:]])}
        if isinstance(owner, Material):
            body = self._material(owner)
        elif (user := self._watched.user.evaluated_get(depsgraph)).type == "LIGHT":
            body = lights.body(user, scene, self._target, Findings())
        else:
            body = cameras.body(user, scene, Findings()) or {}
        return {("", path): np.ravel(value).astype(float) for path, value in numbers_in(body)}

    def _material(self, material: Material) -> Json:
        """Its factors, as they are beside any texture."""
        shading, bakes = MaterialReader(Findings()).of(material), []

        def baked(bake: Bake) -> Baked:
            bakes.append(bake)
            return Baked(Blob(b""), (1, 1, 1, 1))

        inputs = {
            n: folding.with_uniforms(v, dict.fromkeys(shading.uniforms, ONE), {})
            for n, v in shading.inputs.items()
        }
        colors = tuple(node.settings["name"] for node in shading.nodes if node.kind == ATTRIBUTE)
        meters = bpy.context.scene.unit_settings.scale_length
        setting = Setting(
            "", Layout(("",), "", colors), self._files, 1 << 30, color_spaces.to_rec709(), meters, baked
        )
        body = conversion.convert(inputs, shading.is_unlit, setting).body
        self.bakes.add(tuple(bakes))
        return body


def numbers_in(body: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each number or list of them, by its JSON pointer."""
    for key, value in body.items():
        if isinstance(value, dict) and key != "extras":
            yield from numbers_in(value, f"{prefix}{key}/")
        elif isinstance(value, float | list):
            yield prefix + key, value


def locals_of(pairs: Floats, meters: float) -> tuple[Floats, Floats]:
    """From `Reader.nodes`: each node's matrix in glTF's axes, and the scale of the one above."""
    above, own = (TO_GLTF @ pairs.reshape(-1, 2, 4, 4) @ TO_GLTF.T).transpose(1, 0, 2, 3)
    result = matrices.inverses(above) @ own
    result[:, :3, 3] *= meters
    return result, matrices.scales(above)


def decomposed(watched: Watched, pairs: Floats, meters: float, findings: Findings) -> dict[Property, Floats]:
    """From `Reader.nodes` at several frames: a row a frame for each property."""
    local, above = locals_of(pairs, meters)
    undone = local.copy()
    undone[:, :3] *= above[:, :, None]
    frames, count = pairs.shape[:2]
    # A node that does not inherit its parent's stretch is sheared inside that parent.
    plain, compensated = (
        matrices.shears(each).reshape(frames, count).max(axis=0) for each in (local, undone)
    )
    compensates = (
        (plain > watched.tolerance.angle)
        & (compensated < plain / 2)
        & above.reshape(frames, count, 3).all(axis=(0, 2))
    )
    if (np.where(compensates, compensated, plain) > _SHEAR_SHOWS * watched.tolerance.angle).any():
        findings.add(watched.owner, "It is sheared as it moves, which no node can be.")
    signs = np.ones((frames, count, 3))
    signs[:, 0] = watched.signs
    placed = matrices.decompose(
        np.where(np.tile(compensates, frames)[:, None, None], undone, local), signs.reshape(-1, 3)
    )
    parts = [
        rows.reshape(frames, count, -1) for rows in (placed.translations, placed.rotations, placed.scales)
    ]
    found = {
        (name, path): rows[:, node]
        for node, name in enumerate(watched.nodes)
        for path, rows in zip(PATHS, parts)
    }
    scales = above.reshape(frames, count, 3)
    return found | {
        (watched.nodes[node], COMPENSATION): 1 / scales[:, node] for node in compensates.nonzero()[0]
    }


def pose(watched: Watched, depsgraph: Depsgraph, target: str, meters: float, findings: Findings) -> Pose:
    reader = Reader(watched, target)
    if not watched.hanging:
        return reader.numbers(depsgraph)
    return {
        prop: rows[0]
        for prop, rows in decomposed(watched, reader.nodes(depsgraph)[None], meters, findings).items()
    }


class Sampling(NamedTuple):
    """A job for the worker. Each solo is a datablock, an action and its slot, and the data paths to put at rest.

    It starts with samples at the `frames`.
    """

    watched: Sequence[Watched]
    solos: Sequence[tuple[ID, ID, str, Sequence[str]]]
    frames: tuple[float, ...]
    target: str
