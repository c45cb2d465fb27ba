"""An artist's hands: real events, sent to a real window. Every method that acts is a generator."""

import contextlib
import ctypes
import io
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

from dicey_maker import api
from dicey_maker.ui import registration

MODIFIER_KEYS = {"ctrl": "LEFT_CTRL", "shift": "LEFT_SHIFT", "alt": "LEFT_ALT", "oskey": "OSKEY"}
PANELS = [
    cls
    for module in registration._MODULES
    for cls in module.CLASSES
    if getattr(cls, "bl_category", "") == "Dicey"
]
JOBS = {cls: cls.job for cls in PANELS}
OPTIONS = {cls: getattr(cls, "bl_options", set()) for cls in PANELS}
VIEWS = {
    "perspective": ("PERSP", (1.05, 0, 0.35)),
    "orthographic": ("ORTHO", (1.05, 0, 0.35)),
    "top": ("ORTHO", (0, 0, 0)),
    "front": ("ORTHO", (1.5708, 0, 0)),
}


class Hands:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.at = (600, 500)

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    def region(self, kind="WINDOW"):
        return [region for region in self.area.regions if region.type == kind][-1]

    def override(self, kind="WINDOW"):
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region(kind))

    def start_afresh(self):
        api.enable()
        bpy.context.window_manager.dicey.job = "EXPORT"
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        yield 0.1
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials])
        self.area.spaces[0].overlay.show_floor = self.area.spaces[0].overlay.show_ortho_grid = False
        self.show_panels()
        yield from self.move(self.at)

    def settle(self, turns=3):
        for _ in range(turns):
            yield

    def until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            yield 0.02

    def checkpoint(self):
        """Make what a script has set up the state that Ctrl+Z goes back to."""
        with self.override():
            bpy.ops.ed.undo_push(message="Set Up")
        yield from self.settle()

    def undo_steps(self):
        """The names of the steps up to the present one. Blender tells them only to the console."""
        with tempfile.TemporaryFile("w+") as capture:
            sys.stdout.flush()
            saved = os.dup(1)
            os.dup2(capture.fileno(), 1)
            bpy.context.window_manager.print_undo_steps()
            ctypes.CDLL(None).fflush(None)
            os.dup2(saved, 1)
            os.close(saved)
            capture.seek(0)
            steps = re.findall(r"^\[(.).*name='(.*)'", capture.read(), re.MULTILINE)
        return [name for _, name in steps[: [mark for mark, _ in steps].index("*") + 1]]

    def send(self, kind, value, **more):
        self.window.event_simulate(kind, value, x=int(self.at[0]), y=int(self.at[1]), **more)

    def move(self, point, **held):
        self.at = point
        self.send("MOUSEMOVE", "NOTHING", **held)
        yield from self.settle(2)

    def press(self, kind, unicode=None, **held):
        held = {name: True for name in held if held[name]}
        for name in held:
            self.send(MODIFIER_KEYS[name], "PRESS", **held)
        self.send(kind, "PRESS", **held, **({"unicode": unicode} if unicode else {}))
        yield
        self.send(kind, "RELEASE", **held)
        yield
        for name in held:
            self.send(MODIFIER_KEYS[name], "RELEASE")
        yield from self.settle()

    def type(self, text):
        for character in text:
            names = {" ": "SPACE", ",": "COMMA"}
            yield from self.press(
                character.upper() if character.isalpha() else names.get(character, "MINUS"), character
            )

    def click(self, point, **held):
        yield from self.move((point[0] + 1, point[1]))
        yield from self.move(point)
        yield from self.press("LEFTMOUSE", **held)

    def drag(self, *points, release=True, **held):
        yield from self.move((points[0][0] + 1, points[0][1]))
        yield from self.move(points[0], **held)
        self.send("LEFTMOUSE", "PRESS", **held)
        yield from self.settle(2)
        for point in points[1:]:
            yield from self.move(point, **held)
        if release:
            self.send("LEFTMOUSE", "RELEASE", **held)
        yield from self.settle()

    def undo(self):
        region = self.region()
        yield from self.move((region.x + 150, region.y + 60))
        yield from self.press("Z", ctrl=True)

    def look(self, view, distance=16, at=(0, 0, 0)):
        data = self.area.spaces[0].region_3d
        data.view_perspective, data.view_rotation = VIEWS[view][0], Euler(VIEWS[view][1]).to_quaternion()
        data.view_location, data.view_distance = at, distance
        self.area.tag_redraw()
        yield from self.settle()

    def pixel(self, point):
        region = self.region()
        return location_3d_to_region_2d(region, region.data, Vector(point)) + Vector((region.x, region.y))

    def take_tool(self, name="dicey.tool"):
        with self.override():
            bpy.ops.wm.tool_set_by_id(name=name)
        yield from self.settle()

    def show_panels(self, *names):
        """Only these panels, all open; with none, all of them as they come. A script cannot open a panel."""
        for cls in reversed(PANELS):
            if cls.is_registered:
                bpy.utils.unregister_class(cls)
        for cls in PANELS:
            is_shown = not names or cls.__name__.removeprefix("DICEY_PT_") in names
            cls.bl_options, cls.bl_category = (
                set() if names else OPTIONS[cls],
                "Dicey" if is_shown else "Other",
            )
            if not is_shown and hasattr(cls, "bl_parent_id"):
                cls.bl_options = {"DEFAULT_CLOSED"}
            cls.job = "" if names else JOBS[cls]
            bpy.utils.register_class(cls)

    def open_sidebar(self, *panels):
        self.show_panels(*panels)
        self.area.spaces[0].show_region_ui = True
        yield 0.4
        self.region("UI").active_panel_category = "Dicey"
        self.area.tag_redraw()
        yield from self.settle()

    def _hovered(self, kind):
        """The button under the pointer, as the command that it runs or the property that it shows."""
        with self.override(kind), contextlib.redirect_stdout(io.StringIO()):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                return bpy.context.window_manager.clipboard
            return bpy.context.property[1] if bpy.context.property else ""

    def find(self, *words, kind="UI", across=(0.25, 0.7, 0.47, 0.8, 0.12)):
        """Feel along the sidebar or the tool's header for the button with all these words in its command."""
        region = self.region(kind)
        if kind == "UI":
            heights = range(region.y + region.height - 30, region.y, -15)
            points = [(region.x + region.width * share, y) for share in across for y in heights]
        else:
            points = [(x, region.y + region.height / 2) for x in range(region.x + 8, region.x + 900, 12)]
        for point in points:
            yield from self.move(point)
            if all(word in self._hovered(kind) for word in words):
                return point
        raise AssertionError(f"no button has {words}")

    def push(self, *words, ctrl=False, shift=False, **where):
        yield from self.click((yield from self.find(*words, **where)), ctrl=ctrl, shift=shift)

    def screenshot(self, name):
        """Blender's own screenshots are black on a virtual screen, so this copies the screen's file."""
        if (folder := os.environ.get("DICEY_SHOTS")) and (screen := os.environ.get("BLENDER_GUI_XWD")):
            Path(folder, f"{name}.xwd").write_bytes(Path(screen).read_bytes())
