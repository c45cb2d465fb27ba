"""What the stages of one export share."""

from dataclasses import dataclass, field

from bpy.types import Depsgraph, Scene, ViewLayer

from ..gltf.options import ExportOptions
from ..rules.findings import Findings
from .cache.fingerprints import Fingerprints
from .cache.memory import Cache


@dataclass(frozen=True)
class Run:
    scene: Scene
    view_layer: ViewLayer
    depsgraph: Depsgraph
    options: ExportOptions
    cache: Cache
    findings: Findings
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
