"""Runs operators, and sees that an action is one undo step and that a refusal changes nothing."""

import bpy
import pytest

from .snapshots import snapshot


def act(name, /, **arguments):
    """Run an operator as the interface does, and check that it is exactly one undo step."""
    bpy.ops.ed.undo_push(message="Before")
    before = snapshot()
    assert getattr(bpy.ops.dicey, name)("EXEC_DEFAULT", True, **arguments) == {"FINISHED"}
    after = snapshot()
    assert after != before, "it changed nothing"
    bpy.ops.ed.undo()
    assert snapshot() == before
    bpy.ops.ed.redo()
    assert snapshot() == after


def refused(name, words, /, **arguments):
    before = snapshot()
    with pytest.raises(RuntimeError, match=words) as caught:
        getattr(bpy.ops.dicey, name)(**arguments)
    assert "Traceback" not in str(caught.value)
    assert snapshot() == before
