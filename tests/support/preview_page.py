import time

import bpy

from tests.support import browser


class Page:
    """The preview in Chromium. With the wheel no timer fires, so this one runs it while it waits."""

    def __init__(self, tick=None):
        self._tick = tick

    def call(self, method, *values):
        return browser.call(method, *values, meanwhile=self._tick and self._event_loop)

    def _event_loop(self):
        bpy.context.view_layer.update()
        return self._tick()

    def value(self, expression):
        return self.call("evaluate", expression)

    def until(self, expression, seconds=40):
        deadline = time.monotonic() + seconds
        while not self.value(f"Boolean(window.preview?.level && ({expression}))"):
            assert time.monotonic() < deadline, (
                expression,
                self.call("problems"),
                self.call("innerText", "body"),
            )
        return self
