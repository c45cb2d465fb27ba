"""Copy and Paste, through a file in the user's profile, so that it works between Blenders too."""

import io
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import ID, Image, Object

from ..gltf.containers import File
from ..rules import hierarchy, names
from ..rules.matrices import Floats
from ..rules.refusal import Refusal
from ..scene import (
    borrowing,
    copies,
    datablocks,
    folders,
    hiding,
    parenting,
    paths,
    references,
    seats,
    selection,
)
from ..scene.columns import having
from ..scene.locating import located
from ..scene.outcome import Outcome
from ..scene.parenting import Move
from ..scene.spaces import Spaces
from . import images, reuse, writing
from .steps import finish


def _files() -> list[Path]:
    """The objects, their unsaved paint, and what a paste must know about them."""
    return [paths.user_folder() / f"clipboard.{ending}" for ending in ("blend", "npz", "json")]


def _painted(members: Sequence[Object]) -> list[Image]:
    """The members' images with unsaved pixels, which Blender does not write."""
    dirty = having("is_dirty", bpy.data.images)
    users = {block: list(found) for block, found in bpy.data.user_map().items()} if dirty else {}
    return [image for image in dirty if set(hierarchy.with_descendants([image], users)).intersection(members)]


def is_empty() -> bool:
    return not all(path.exists() for path in _files())


def copy(objects: Sequence[Object]) -> Outcome:
    roots, members, skipped = copies.branches(objects)
    painted = _painted(members)
    np.savez(paint := io.BytesIO(), *map(images.pixels, painted))
    contents = {
        "painted": [image.name for image in painted],
        "source": bpy.data.filepath,
        "members": [obj.name for obj in members],
        "selected": [obj.name for obj in objects],
        # The copies go into another collection, so they must carry what their own collections did to them.
        "unrendered": [obj.name for obj in hiding.unrendered_among(members)],
        "hidden": [obj.name for obj in members if not obj.visible_get()],
        "frames": {root.name: frame for root, frame in zip(roots, located(roots).frames.tolist())},
    }
    with tempfile.TemporaryDirectory() as folder:
        bpy.data.libraries.write(
            str(draft := Path(folder, "draft.blend")), set(members), path_remap="ABSOLUTE"
        )
        payloads = (draft.read_bytes(), paint.getvalue(), json.dumps(contents).encode())
    finish(writing.write([File(path, [payload]) for path, payload in zip(_files(), payloads)]))
    return Outcome(len(members), skipped)


def paste(step: float, force: bool = False) -> tuple[list[Object], Outcome]:
    """The copies stand `step` aside along X, and become the selection."""
    if is_empty():
        raise Refusal("The clipboard is empty. Copy something first.")
    blend, paint, description = _files()
    contents = json.loads(description.read_bytes())
    # In the file that they came from, the copies keep their parents and targets.
    entities = (
        {obj.name: obj for obj in bpy.context.scene.objects}
        if contents["source"] == bpy.data.filepath
        else {}
    )
    home = folders.active()
    with datablocks.all_or_nothing() as arrivals:
        with borrowing.borrowed(blend, "objects", home) as lent:
            if contents["painted"]:
                _repaint(arrivals.blocks(), contents["painted"], paint)
            sources = [lent.pop(name) for name in contents["members"]]
            members = list(copies.copy_branches(sources, linked=False).values())
            named = dict(zip(contents["members"], members))
            originals = {obj: entities[name] for name, obj in lent.items() if name in entities}
            parents = [originals.get(named[name].parent) for name in contents["frames"]]
            spaces = located(list(filter(None, parents)))
            moves = [
                Move(named[name], np.array(frame), parent, parent and spaces.worlds[spaces.row[parent]])
                for (name, frame), parent in zip(contents["frames"].items(), parents)
            ]
            parenting.check(moves, force)
            for obj in members:
                home.objects.link(obj)
            parenting.perform(moves)
            references.redirect(arrivals.blocks(), originals)
        reuse.swap_for_twins(arrivals, reuse.SHARED_BY_COPIES)
    for name in contents["unrendered"]:
        named[name].hide_render = True
    hiding.set_eyes([named[name] for name in contents["hidden"]], True)
    seats.number_apart(members)
    roots = [move.obj for move in moves]
    copies.shift(roots, _free_offset(roots[0], np.array([step, 0, 0])))
    selection.replace(bpy.context.view_layer, [named[name] for name in contents["selected"] if name in named])
    return members, Outcome(len(members))


def _repaint(arrived: Sequence[ID], painted: Sequence[str], path: Path) -> None:
    named = {block.name: block for block in arrived if isinstance(block, Image)}
    with np.load(path) as saved:
        for name, values in zip(painted, saved.values()):
            if name in named:
                images.repaint(named[name], values)


def _free_offset(root: Object, step: Floats) -> Floats:
    """As many steps as it takes not to land on an earlier paste."""
    stem = names.stem(root.name)
    earlier = [obj for obj in bpy.context.scene.objects if obj != root and names.stem(obj.name) == stem]
    origin, *taken = Spaces([root, *earlier]).worlds[: len(earlier) + 1, :3, 3]
    offsets = {tuple(offset) for offset in (np.reshape(taken, (-1, 3)) - origin).round(3).tolist()}
    steps = (step * number for number in range(1, len(offsets) + 2))
    return next((offset for offset in steps if tuple(offset.round(3).tolist()) not in offsets), step)
