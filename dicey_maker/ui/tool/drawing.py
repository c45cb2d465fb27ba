"""Draws lines and fills with Blender's own shaders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ...rules.matrices import Floats

Color = Sequence[float]

_LINE_SHADER, _FILL_SHADER, _SOLID_SHADER = "POLYLINE_UNIFORM_COLOR", "UNIFORM_COLOR", "FLAT_COLOR"
_LIGHT, _BIAS = np.array([0.3, -0.5, 0.81]), 0.002


@dataclass(frozen=True)
class Stroke:
    """Lines between pairs of points or, with no `width`, triangles. Its vertices go to the GPU once."""

    points: Floats
    color: Color
    width: float = 1.5

    @cached_property
    def _batch(self) -> gpu.types.GPUBatch:
        points = np.ascontiguousarray(self.points, np.float32)
        return batch_for_shader(self._shader, "LINES" if self.width else "TRIS", {"pos": points})

    @property
    def _shader(self) -> gpu.types.GPUShader:
        return gpu.shader.from_builtin(_LINE_SHADER if self.width else _FILL_SHADER)

    def draw(self, scale: float) -> None:
        shader = self._shader
        shader.bind()
        shader.uniform_float("color", self.color)
        if self.width:
            shader.uniform_float("lineWidth", self.width * scale)
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        self._batch.draw(shader)


@dataclass(frozen=True)
class Solid:
    """Triangles that are lit from above, and hidden by what is in front. They win over a surface that they lie on."""

    corners: Floats
    color: Color

    @cached_property
    def _batch(self) -> gpu.types.GPUBatch:
        corners = np.ascontiguousarray(self.corners, np.float32)
        normals = np.cross(corners[1::3] - corners[::3], corners[2::3] - corners[::3])
        light = 0.6 + 0.4 * np.abs(normals @ _LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-20)
        colors = np.multiply(
            np.column_stack([light, light, light, np.ones_like(light)]), self.color, dtype=np.float32
        )
        return batch_for_shader(
            gpu.shader.from_builtin(_SOLID_SHADER), "TRIS", {"pos": corners, "color": colors.repeat(3, 0)}
        )

    def draw(self, world: Floats) -> None:
        nearer = gpu.matrix.get_projection_matrix()
        nearer[2][3] += nearer[2][3] * _BIAS if nearer[3][3] == 0 else -_BIAS / 100
        matrices: Any = gpu.matrix  # Its stubs know no context managers.
        with matrices.push_pop(), matrices.push_pop_projection():
            gpu.matrix.load_projection_matrix(nearer)
            gpu.matrix.multiply_matrix(Matrix(world.tolist()))
            self._batch.draw(gpu.shader.from_builtin(_SOLID_SHADER))


def draw_solids(solids: Sequence[tuple[Solid, Floats]]) -> None:
    """Each with its matrix."""
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(True)
    for solid, world in solids:
        solid.draw(world)
    gpu.state.depth_mask_set(False)


def draw(strokes: Sequence[Stroke], scale: float = 1) -> None:
    """On top of everything."""
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE")
    for stroke in strokes:
        if len(stroke.points):
            stroke.draw(scale)
    gpu.state.blend_set("NONE")


def faded(color: Color, share: float) -> Color:
    return (*color[:3], color[3] * share)
