"""The tool's default keys. They apply only while it is active, so Blender's own keymap is untouched."""

import sys
from collections.abc import Iterator
from typing import Any

TOOL = "dicey.tool"
KEYMAP = "3D View Tool: Object, Dicey"
DIGITS = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")

Item = tuple[str, dict[str, Any], dict[str, Any]]


def _key(operator: str, key: str, held: str = "", /, **properties: Any) -> Iterator[Item]:
    """`held` names the modifiers, and "repeat". On macOS, Cmd does what Ctrl does."""
    for names in dict.fromkeys([held, held.replace("ctrl", "oskey")] if sys.platform == "darwin" else [held]):
        event = {"type": key, "value": "PRESS"} | dict.fromkeys(names.split(), True)
        yield operator, event, {"properties": list(properties.items())}


def items() -> Iterator[Item]:
    for held in ("", "shift", "ctrl", "ctrl shift"):
        yield from _key("dicey.select", "LEFTMOUSE", held, ctrl="ctrl" in held, shift="shift" in held)
    for key, mode in zip("QWER", ("SELECT", "MOVE", "ROTATE", "SCALE")):
        yield from _key("dicey.tool_mode", key, mode=mode)
    yield from _key("dicey.toggle_snap", "X")
    yield from _key("dicey.grid_step", "LEFT_BRACKET", coarser=False)
    yield from _key("dicey.grid_step", "RIGHT_BRACKET", coarser=True)
    for held in ("", "shift", "alt", "alt shift"):
        for arrow in ("LEFT", "RIGHT", "UP", "DOWN"):
            yield from _key(
                "dicey.nudge",
                f"{arrow}_ARROW",
                f"{held} repeat",
                key=arrow,
                shift="shift" in held,
                alt="alt" in held,
            )
    for held in ("", "shift"):
        for key in ("PAGE_UP", "PAGE_DOWN"):
            yield from _key("dicey.nudge", key, f"{held} repeat", key=key, shift=bool(held))
    yield from _key("dicey.snap_to_floor", "END")
    yield from _key("dicey.drop_to_surface", "END", "shift")
    yield from _key("dicey.duplicate", "D", "ctrl", linked=False)
    yield from _key("dicey.duplicate", "D", "alt", linked=True)
    for operator, key in (
        ("dicey.group", "G"),
        ("dicey.copy", "C"),
        ("dicey.paste", "V"),
        ("dicey.filter_names", "F"),
        ("ed.redo", "Y"),
    ):
        yield from _key(operator, key, "ctrl")
    yield from _key("dicey.delete", "DEL")
    yield from _key("dicey.delete", "BACK_SPACE")
    yield from _key("dicey.rename", "F2")
    for slot, digit in enumerate(DIGITS, 1):
        yield from _key("dicey.bookmark_go", digit, slot=slot)
        yield from _key("dicey.bookmark_save", digit, "ctrl", slot=slot)
        # With Emulate Numpad, Blender turns the digits into these before any keymap sees them.
        yield from _key("dicey.bookmark_go", f"NUMPAD_{slot}", slot=slot, emulated=True)
        yield from _key("dicey.bookmark_save", f"NUMPAD_{slot}", "ctrl", slot=slot, emulated=True)
