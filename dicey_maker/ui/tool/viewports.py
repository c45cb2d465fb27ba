"""One view in a 3D Viewport (quad view has four), and the pointer in it."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Area, Context, Event, Object, Region
from bpy_extras import view3d_utils

from ...rules import drags, nudges
from ...rules.drags import Pointer
from ...rules.matrices import Floats
from ...rules.picking import View
from ...scene.transforms import probing
from ..layouts import pixel_scale
from . import keys

NAVIGATION = ("MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION")


def tool_is_active(context: Context) -> bool:
    tool = context.mode == "OBJECT" and context.workspace.tools.from_space_view3d_mode("OBJECT", create=False)
    return bool(tool and tool.idname == keys.TOOL)


def _holds(region: Region, event: Event) -> bool:
    return 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height


@dataclass(frozen=True)
class Viewport:
    area: Area
    region: Region

    @classmethod
    def of(cls, context: Context) -> "Viewport | None":
        """The view that an operator was started in, or the main one if that was from a header or the sidebar."""
        if not context.area or context.area.type != "VIEW_3D":
            return None
        views = [region for region in context.area.regions if region.type == "WINDOW"]
        return cls(context.area, context.region if context.region in views else views[-1])

    @classmethod
    def under(cls, context: Context, event: Event) -> "Viewport | None":
        """The view that the pointer is over, unless the sidebar or the toolbar is in between."""
        for area in context.screen.areas:
            regions = [region for region in area.regions if _holds(region, event)]
            if area.type == "VIEW_3D" and [region.type for region in regions] == ["WINDOW"]:
                return cls(area, regions[0])
        return None

    @property
    def view(self) -> View:
        return View(np.array(self.region.data.perspective_matrix), self.region.width, self.region.height)

    @property
    def rotation(self) -> Floats:
        """The view's right, up and backward, as columns."""
        return np.array(self.region.data.view_matrix.inverted().to_3x3().normalized())

    def pixel(self, event: Event) -> tuple[int, int]:
        return event.mouse_x - self.region.x, event.mouse_y - self.region.y

    def ray(self, pixel: tuple[float, float]) -> tuple[Floats, Floats]:
        where = (self.region, self.region.data, pixel)
        return np.array(view3d_utils.region_2d_to_origin_3d(*where)), np.array(
            view3d_utils.region_2d_to_vector_3d(*where)
        )

    def pointer(self, event: Event, pivot: Floats) -> Pointer:
        pixel = self.pixel(event)
        return Pointer(*self.ray(pixel), np.nan_to_num(pixel - self.view.pixels(pivot)))

    def pickable(self) -> list[Object]:
        """What is visible and selectable here, which local view and the type filters narrow."""
        with bpy.context.temp_override(area=self.area, region=self.region):
            return bpy.context.selectable_objects

    def pick(self, pixel: tuple[int, int]) -> Object | None:
        """Geometry wins; otherwise the nearest icon."""
        pickable = self.pickable()
        hit = probing.under_ray(*self.ray(pixel), set(pickable))
        return hit or probing.nearest_icon(self.view, pixel, pickable, pixel_scale())

    def floor_point(self) -> Floats:
        """Where the middle of the view meets the floor; for a level view, below what it orbits."""
        focus = np.array(self.region.data.view_location)
        origin, direction = self.ray((self.region.width / 2, self.region.height / 2))
        point = drags.on_plane(origin, direction, np.zeros(3), nudges.UP) if abs(direction[2]) > 0.1 else None
        return (focus if point is None else point) * (1, 1, 0)


def placing_point(context: Context) -> list[float]:
    """Where a new thing goes: on the floor where the view points, on the grid. With no view, the origin."""
    viewport = Viewport.of(context)
    return (
        context.window_manager.dicey.snapping.snapped(viewport.floor_point()).tolist()
        if viewport
        else [0.0] * 3
    )
