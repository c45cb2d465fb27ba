"""What the stages of one export share."""

from dataclasses import dataclass, field

from bpy.types import Depsgraph, Scene, ViewLayer

from .cache import Cache
from .fingerprints import Fingerprints
from .notes import Notes
from .options import ExportOptions
from .worker.process import Worker


@dataclass(frozen=True)
class Run:
    scene: Scene
    view_layer: ViewLayer
    depsgraph: Depsgraph
    options: ExportOptions
    cache: Cache
    worker: Worker
    notes: Notes = field(default_factory=Notes)
    fingerprints: Fingerprints = field(default_factory=Fingerprints)
