"""What the stages of one export share."""

import os
from dataclasses import dataclass, field
from functools import cached_property

import bpy
from bpy.types import Depsgraph, Object, Scene, ViewLayer

from ..gltf.document import VERSION
from ..gltf.options import ExportOptions
from ..rules.findings import Findings
from ..rules.matrices import Floats
from ..rules.precision import as_typed
from ..scene.data import color_spaces
from ..worker import handover
from .cache.fingerprints import Fingerprints
from .cache.memory import Cache


@dataclass(frozen=True)
class Run:
    """If `postponed` is a list, the export waits for no slow job, and puts those that it went without there."""

    scene: Scene
    view_layer: ViewLayer
    depsgraph: Depsgraph
    options: ExportOptions
    cache: Cache
    findings: Findings
    postponed: list[str] | None = None
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
    timeless_fingerprints: Fingerprints = field(default_factory=lambda: Fingerprints(at_any_frame=True))

    def evaluates(self, obj: Object) -> bool:
        """Whether the artist's own dependency graph has the object."""
        return not obj.hide_viewport and obj.evaluated_get(self.depsgraph).is_evaluated

    @cached_property
    def meters(self) -> float:
        """The length of one of Blender's units."""
        return as_typed(self.scene.unit_settings.scale_length)

    @cached_property
    def to_rec709(self) -> Floats | None:
        return color_spaces.to_rec709()

    @cached_property
    def environment(self) -> str:
        """What every job can depend on, but for the frame."""
        settings = {
            k: v for k, v in handover.scene_settings(self.scene).items() if not k.startswith("frame_")
        }
        return repr((VERSION, bpy.app.version, os.environ.get("OCIO"), self.to_rec709, settings))
