"""Copy and Paste, through a file in the user's profile, so that it works between Blenders too."""

import io
import json
import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, Image, Object

from ..files import writing
from ..gltf.containers import File
from ..gltf.elements import Json
from ..rules import names
from ..rules.matrices import Floats
from ..rules.refusal import Refusal
from ..rules.steps import finish
from ..scene.data import borrowing, collection_tree, datablocks, dependencies, images, twins
from ..scene.edits import copies, hiding, parenting, selection
from ..scene.edits.outcome import Outcome
from ..scene.edits.parenting import Move
from ..scene.storage import paths, trash_records
from ..scene.things import seats
from ..scene.transforms.locating import located
from ..scene.transforms.spaces import Spaces, parent_of
from . import reuse


def _files() -> list[Path]:
    """The objects, their unsaved paint, and what a paste must know about them."""
    return [paths.user_folder() / f"clipboard.{ending}" for ending in ("blend", "npz", "json")]


# Stands for the file that is open, saved or not, until another is.
_open_file = [secrets.token_hex(8)]


def forget_file() -> None:
    _open_file[0] = secrets.token_hex(8)


def is_empty() -> bool:
    return not all(path.exists() for path in _files())


def copy(objects: Sequence[Object]) -> Outcome:
    roots, members, skipped = copies.branches(objects)
    bundle = dependencies.bundle(members)
    # Blender does not write unsaved pixels.
    painted = [block for block in bundle.blocks if isinstance(block, Image) and block.is_dirty]
    np.savez(paint := io.BytesIO(), *map(images.pixels, painted))
    others = [obj for obj in (*bundle.helpers, *bundle.operands) if not obj.library]
    placed = [*members, *others]
    contents = {
        "painted": [image.name for image in painted],
        "source": bpy.data.filepath,
        "open file": _open_file[0],
        # All that a copy can point at, with what finds it again for as long as the file stays open.
        "known": _identities([*bundle.blocks, *filter(None, map(parent_of, roots))]),
        "members": [obj.name for obj in members if not obj.library],
        "roots": [obj.name for obj in roots],
        "helpers": [obj.name for obj in bundle.helpers if not obj.library],
        "operands": [obj.name for obj in bundle.operands if not obj.library],
        "sources": [obj.name for obj in bundle.sources],
        "selected": [obj.name for obj in objects],
        # The copies go into another collection, so they must carry what their own collections did to them.
        "unrendered": [obj.name for obj in hiding.unrendered_among(members)],
        "hidden": [obj.name for obj in members if not obj.visible_get()],
        "frames": {
            obj.name: frame
            for obj, frame in zip(placed, located(placed).frames.tolist())
            if obj in roots or obj in others
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        bpy.data.libraries.write(
            str(draft := Path(folder, "draft.blend")), set(members), path_remap="ABSOLUTE"
        )
        payloads = (draft.read_bytes(), paint.getvalue(), json.dumps(contents).encode())
    finish(writing.write([File(path, [payload]) for path, payload in zip(_files(), payloads)]))
    return Outcome(len(members), skipped)


def _identities(blocks: Sequence[ID]) -> dict[str, int]:
    return {
        _label(block): block.session_uid
        for block in blocks
        if isinstance(block, Object | Collection) and not block.library
    }


def _label(block: ID) -> str:
    return f"{block.id_type} {block.name}"


def _originals(contents: Json) -> dict[str, ID]:
    """In the file that they came from, the copies keep their parents and targets."""
    scene = bpy.context.scene
    gone = trash_records.held().difference(scene.objects)
    present = [
        block
        for block in (*bpy.data.objects, *bpy.data.collections)
        if not block.library and block not in gone
    ]
    if contents["open file"] == _open_file[0]:
        by_identity = {block.session_uid: block for block in present}
        return {label: by_identity[uid] for label, uid in contents["known"].items() if uid in by_identity}
    is_same = contents["source"] and contents["source"] == bpy.data.filepath
    return {_label(block): block for block in present if is_same and _label(block) in contents["known"]}


def paste(step: float, force: bool = False) -> tuple[list[Object], Outcome]:
    """The copies stand `step` aside along X, and become the selection."""
    blend, paint, description = _files()
    if is_empty() or "known" not in (contents := json.loads(description.read_bytes())):
        raise Refusal("The clipboard is empty. Copy something first.")
    home, originals = collection_tree.active(), _originals(contents)
    with datablocks.all_or_nothing() as arrivals:
        with borrowing.borrowed(blend, "objects") as lent:
            if contents["painted"]:
                _repaint(arrivals.blocks(), contents["painted"], paint)
            named, moves = _copies(lent, contents, originals)
            parenting.check([move for move in moves if move.obj in map(named.get, contents["roots"])], force)
            for name, obj in named.items():
                if name not in contents["operands"]:
                    home.objects.link(obj)
            parenting.perform(moves)
        reuse.swap_for_twins(arrivals, reuse.SHARED_BY_COPIES, named.values())
        arrivals.remove_unused()
    helpers = [name for name in contents["helpers"] if name in named]
    for name in (*contents["unrendered"], *helpers):
        if name in named:
            named[name].hide_render = True
    hiding.set_eyes([named[name] for name in (*contents["hidden"], *helpers) if name in named], True)
    seats.number_apart(members := [named[name] for name in contents["members"]])
    copies.shift([move.obj for move in moves], _free_offset(moves[0].obj, np.array([step, 0, 0])))
    selection.replace(bpy.context.view_layer, [named[name] for name in contents["selected"] if name in named])
    return members, Outcome(len(members))


def _copies(
    lent: dict[str, Any], contents: Json, originals: dict[str, ID]
) -> tuple[dict[str, Object], list[Move]]:
    """The copies by the names that they were copied under, and the moves that put them in their places.

    What shapes them comes along, unless its original is here.
    """
    family = {lent[name] for name in contents["members"]}
    others = [name for name in (*contents["helpers"], *contents["operands"]) if name in lent]
    names = [
        *contents["members"],
        *(n for n in others if lent[n].parent in family or _label(lent[n]) not in originals),
    ]
    objects = [lent[name] for name in names]
    bundle = dependencies.bundle(objects)
    bound = bundle.bound_to(objects)
    pointed_at = [
        block for block in (*bundle.blocks, *lent.values()) if isinstance(block, Object | Collection)
    ]
    # What was in the trash, or only came along with a scene or a parent, is not known.
    known = {
        block: originals.get(_label(block))
        for block in pointed_at
        if block.library == objects[0].library
        and (_label(block) in originals or _label(block) not in contents["known"])
    }
    # Data that points at an original needs a copy too, since what is lent cannot be changed.
    redirected = [block for block in bundle.bound_to(known) if not isinstance(block, Collection)]
    made = twins.copy_all(objects, [*bound, *redirected], linked=False, known=known)
    loose = [obj for obj in objects if obj.parent not in objects]
    parents = [known.get(obj.parent) if obj.name in contents["roots"] else None for obj in loose]
    spaces = located(list(filter(None, parents)))
    moves = [
        Move(
            made[obj],
            np.array(contents["frames"][obj.name]),
            parent,
            parent and spaces.worlds[spaces.row[parent]],
        )
        for obj, parent in zip(loose, parents)
    ]
    return {name: made[lent[name]] for name in names}, moves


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
