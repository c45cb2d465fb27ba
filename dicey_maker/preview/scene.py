"""Keeps a site showing the scene that the artist is in."""

from pathlib import Path

import bpy
import numpy as np

from ..export import exporter, serializing
from ..export.animation import listing
from ..export.cache import memory
from ..gltf.elements import Json
from ..gltf.nodes import TO_GLTF
from ..live.following import Follower, Status
from ..rules.findings import Findings, grouped
from ..rules.steps import Steps
from ..scene.data import collection_tree
from ..scene.storage.settings import settings_of
from . import content
from .site import Site

_MOST_FINDINGS = 100


class ScenePreview(Follower):
    quiet_seconds = 0.1

    def __init__(self, site: Site) -> None:
        super().__init__()
        self.site = site

    def _export(self) -> Steps[Status]:
        scene = bpy.context.scene
        options, members = (
            settings_of(scene).export_options,
            collection_tree.rendered_in_layer(bpy.context.view_layer.layer_collection),
        )
        # A move shows at once. The bakes follow, in a second round.
        for postponed in (list[str](), None):
            (asset,) = yield from exporter.build([members], options, findings := Findings(), postponed)
            document = yield from serializing.document(asset, memory.shared)
            memory.shared.age()
            self.site.show(
                content.of_document(document),
                title=Path(bpy.data.filepath).name or scene.name,
                target=options.engine.label,
                findings=[(each.severity, each.note) for each in grouped(findings)[:_MOST_FINDINGS]],
                playing=[clip.name for clip in listing.clips() if clip.is_played] if asset.loose else [],
                look=(scene.view_settings.view_transform, scene.view_settings.exposure),
                baking=bool(postponed),
            )
            if not postponed:
                break
        return Status("SAVED", "Up to date")

    def report(self) -> None:
        """Tell the page how the last export went, and where Blender looks."""
        self.site.tell(view=_view(), failure=self.status.message if self.status.is_trouble else "")


def _view() -> Json | None:
    """That of the largest viewport. `zoom` is its projection's scale along the height."""
    areas = [
        area
        for window in bpy.context.window_manager.windows
        for area in window.screen.areas
        if area.type == "VIEW_3D"
    ]
    if not areas:
        return None
    data, meters = (
        max(areas, key=lambda area: area.width * area.height).spaces[0].region_3d,
        bpy.context.scene.unit_settings.scale_length,
    )
    world = TO_GLTF @ np.array(data.view_matrix.inverted_safe())
    world[:3, 3] *= meters
    focus, zoom = (
        TO_GLTF[:3, :3] @ data.view_location * meters,
        data.window_matrix[1][1] / (1 if data.is_perspective else meters),
    )
    found = {"matrix": world.T.ravel(), "focus": focus, "zoom": zoom}
    return {key: np.nan_to_num(value).tolist() for key, value in found.items()} | {
        "perspective": data.is_perspective
    }
