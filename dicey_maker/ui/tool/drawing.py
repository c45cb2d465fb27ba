"""Draws lines and fills with Blender's own shaders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...rules.matrices import Floats

Colour = Sequence[float]

_LINE_SHADER, _FILL_SHADER = "POLYLINE_UNIFORM_COLOR", "UNIFORM_COLOR"


@dataclass(frozen=True)
class Stroke:
    """Lines between pairs of points or, with no `width`, triangles. Its vertices go to the GPU once."""

    points: Floats
    colour: Colour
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
        shader.uniform_float("color", self.colour)
        if self.width:
            shader.uniform_float("lineWidth", self.width * scale)
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        self._batch.draw(shader)


def draw(strokes: Sequence[Stroke], scale: float = 1) -> None:
    """On top of everything."""
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE")
    for stroke in strokes:
        if len(stroke.points):
            stroke.draw(scale)
    gpu.state.blend_set("NONE")


def faded(colour: Colour, share: float) -> Colour:
    return (*colour[:3], colour[3] * share)
