"""The choices that more than one operator, panel or setting offers."""

from ..rules import arrangement

SCOPES = [
    ("SELECTION", "Selection", "The selected objects"),
    (
        "DESCENDANTS",
        "All Descendants",
        "All that is below the primary, or in the folder picked in the hierarchy",
    ),
    ("CHILDREN", "Direct Children", "The primary's own children, or the picked folder's own objects"),
    ("TAGGED", "Tagged", "The objects that match the tag filter"),
]
SCALE_MODES = [
    ("SIZE", "Size", "Scale each object in place"),
    ("SPACING", "Spacing", "Scale the gaps on the table plane. Heights and sizes stay"),
    ("BOTH", "Both", "Scale the sizes and the gaps"),
]
AXES = [(axis, axis, f"The world's {axis} axis") for axis in arrangement.AXES]
EDGES = [
    ("MIN", "Min", "The low edges"),
    ("CENTRE", "Center", "The middles"),
    ("MAX", "Max", "The high edges"),
]
PATTERNS = [
    ("ROW", "Row", "A row along X"),
    ("GRID", "Grid", "A grid that is nearly square, or with hexagonal cells, a hexagon"),
    ("RING", "Ring", "A ring"),
]
TOOL_MODES = [
    ("SELECT", "Select", "Select only, with no gizmo", "RESTRICT_SELECT_OFF", 0),
    ("MOVE", "Move", "Move with the gizmo and the arrow keys", "EMPTY_ARROWS", 1),
    ("ROTATE", "Rotate", "Rotate with the gizmo and the arrow keys", "ORIENTATION_GIMBAL", 2),
    ("SCALE", "Scale", "Scale with the gizmo and the arrow keys", "FULLSCREEN_ENTER", 3),
]
