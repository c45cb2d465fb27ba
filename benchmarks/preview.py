"""From an edit in Blender until the page has it, in Chromium. Drawing is left out, since here that is in software."""

import bpy

from dicey_maker import api
from dicey_maker.ui import preview_timer
from tests.support import browser
from tests.support.preview_page import Page

from . import scenes
from .measuring import heading, ms, row, timed

SIZES = (100, 10_000)


def _measure(target: str, size: int) -> None:
    scenes.with_4k_textures(objects := scenes.level(size))
    bpy.context.scene.dicey.target, piece = target, objects[50]
    bpy.ops.dicey.preview(open_browser=False)
    preview, tick = preview_timer._running[0]
    page = Page(tick)

    def load() -> None:
        page.call("open", {"width": 64, "height": 64})
        page.call("goto", preview.site.server.address)
        while not page.value("window.preview && !!(preview.stage.draw = () => false)"):
            pass
        page.until("true")

    def move() -> None:
        api.group_move([piece], (0, 0, 1))
        page.until(f"preview.level.named({piece.name!r}).position.y === {piece.location.z}")

    def tag() -> None:
        api.tag_add([piece], new := f"new-{len(api.tags(piece))}")
        page.until(f"preview.level.tagged({new!r}).length")

    loading = timed(load, runs=1)
    page.until("!preview.news.baking", 200)
    row(f"{size:,} objects", target, ms(loading), ms(timed(move)), ms(timed(tag, runs=3)))
    preview_timer.stop()


def run(*_cases: str) -> None:
    if not browser.PROGRAM:
        heading("Skipped, since Chromium is not installed", "preview")
        return
    heading("Preview, with two 4K textures", "scene", "target", "first load", "a move", "a new tag")
    for target in ("GLTF", "WEB"):
        for size in SIZES:
            _measure(target, size)
