"""What the Dicey tool draws over the scene."""

import bpy
import numpy as np

from dicey_maker import api
from dicey_maker.ui.tool import overlays, strokes
from tests.window import table


def overlays_follow_edits_and_cost_nothing_at_rest(hands):
    yield from table.cubes(hands, "perspective", "MOVE", A=(-2, 0, 0), B=(0, -2, 0))
    lamp, spot = api.add("POINT", (-4, 2, 0)), api.add("SPOT", (3, 0, 1))
    lamp.data.energy, lamp.data.color = 10, (1, 0.4, 0.1)
    spot.data.use_custom_distance, spot.data.cutoff_distance = True, 3.2
    api.add("AMBIENT", (4, -3, -1))
    api.add_zone(api.add("STAGE", (0, 5, 0)), [(0.1, 0.9), (0.9, 0.9), (0.6, 0.4), (0.3, 0.5)])
    api.select([bpy.data.objects["A"], bpy.data.objects["B"], lamp, spot])
    yield from hands.look("perspective", 20, (0, 1, 1))
    hands.screenshot("overlays")
    drawn = overlays.current(bpy.context, True)
    yield from hands.look("top")
    assert all(a is b for a, b in zip(drawn, overlays.current(bpy.context, True), strict=True))
    lamp.data.use_custom_distance, lamp.data.cutoff_distance = True, 7
    yield from hands.settle()
    sphere = next(s for s in overlays.current(bpy.context, True) if s.width == 1 and s.color[2] < 0.9)
    assert table.near(np.linalg.norm(sphere.points - lamp.location, axis=1), strokes.reach(lamp.data))
    assert strokes.reach(lamp.data) == 7
