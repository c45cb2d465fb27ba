import bpy
import pytest

from dicey_maker.ui import preview_timer
from tests.support import browser
from tests.support.preview_page import Page


@pytest.fixture
def running():
    bpy.ops.dicey.preview(open_browser=False)
    yield preview_timer._running[0]
    preview_timer.stop()


@pytest.fixture
def page(running):
    """Call it once the scene is made."""

    def start(width=640, height=400):
        preview, tick = running
        opened = Page(tick)
        opened.call("open", {"width": width, "height": height})
        opened.call("goto", preview.site.server.address)
        return opened.until("true")

    yield start
    problems = browser.call("problems")
    browser.call("open", {"width": 9, "height": 9})
    assert [each for each in problems if "Failed to load resource" not in each] == []
