"""Changes parents so that nothing jumps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object

from ...rules import hierarchy, matrices
from ...rules.hierarchy import MAX_DEPTH
from ...rules.matrices import Floats
from ...rules.refusal import LossyRefusal, Refusal
from ...rules.wording import listed, quoted
from ..storage import stored
from ..transforms import channels
from ..transforms.locating import located
from ..transforms.spaces import children_in, oddly_parented, parent_of
from .outcome import Outcome


@dataclass(frozen=True)
class Mount:
    """How a child hangs on its parent."""

    parent_type: str = "OBJECT"
    parent_bone: str = ""
    parent_vertices: Sequence[int] = (0, 0, 0)

    @classmethod
    def of(cls, obj: Object) -> "Mount":
        return cls(obj.parent_type, obj.parent_bone, obj.parent_vertices[:]) if obj.parent else cls()


@dataclass(frozen=True)
class Move:
    """The object gets this parent, whose world matrix is given, while its channels count in `frame`."""

    obj: Object
    frame: Floats
    parent: Object | None
    parent_world: Floats | None = None
    mount: Mount = Mount()


def moves_to(
    parents: dict[Object, Object | None], mounts: Mapping[Object, Mount] | None = None
) -> list[Move]:
    """The moves that give each object its new parent where it now stands."""
    spaces, mounts = located([*parents, *filter(None, parents.values())]), mounts or {}
    return [
        Move(
            obj,
            spaces.frames[spaces.row[obj]],
            parent,
            parent and spaces.worlds[spaces.row[parent]],
            mounts.get(obj, Mount()),
        )
        for obj, parent in parents.items()
        if obj.parent != parent
    ]


def _freed(moves: Sequence[Move]) -> tuple[list[Object], Floats]:
    """Those that lose their parent and so must take its transform into their channels, with the result."""
    freed = [move for move in moves if not move.parent]
    frames = np.reshape([move.frame for move in freed], (-1, 4, 4))
    changes = np.abs(frames - np.eye(4)).max(axis=(1, 2), initial=0) > 1e-6
    objects = [move.obj for move, differs in zip(freed, changes) if differs]
    return objects, frames[changes] @ np.reshape([obj.matrix_basis for obj in objects], (-1, 4, 4))


def check(moves: Sequence[Move], force: bool) -> None:
    """Refuse what Blender cannot hold. With `force`, shear is dropped and keyed objects may jump."""
    adopted = [move for move in moves if move.parent_world is not None]
    worlds = np.reshape([move.parent_world for move in adopted], (-1, 4, 4))
    for move, is_flat in zip(adopted, matrices.flat(worlds) | ~matrices.finite(worlds)):
        if is_flat and move.parent:
            raise Refusal(
                f"{quoted(move.parent.name)} has a scale of zero, which would flatten its children."
            )
    objects, bases = _freed(moves)
    if not np.isfinite(bases).all():
        raise Refusal(
            f"A transform of {listed(obj.name for obj in objects)} is not a finite number. Reset it."
        )
    if not force:
        if sheared := [obj.name for obj, flag in zip(objects, matrices.sheared(bases)) if flag]:
            raise LossyRefusal(
                f"Without a parent, {listed(sheared)} would lose the shear that the parent gives."
            )
        if keyed := [obj.name for obj in objects if channels.is_keyed(obj)]:
            raise LossyRefusal(
                f"Without a parent, the animation of {listed(keyed)} would play in another place."
            )


def perform(moves: Sequence[Move]) -> None:
    """Carry out moves that `check` has passed."""
    objects, bases = _freed(moves)
    for move in moves:
        move.obj.parent = None
    adopted = [move for move in moves if move.parent]
    inverses = matrices.inverses(np.reshape([move.parent_world for move in adopted], (-1, 4, 4)))
    for move, inverse in zip(adopted, inverses):
        move.obj.parent = move.parent
        for name, value in vars(move.mount).items():
            setattr(move.obj, name, value)
        channels.set_parent_inverse(move.obj, inverse @ move.frame)
    for obj, basis in zip(objects, bases):
        channels.set_basis(obj, basis)
    _hold_children(
        [(obj, basis) for obj, basis, flag in zip(objects, bases, matrices.sheared(bases)) if flag]
    )
    _settle([move for move in adopted if oddly_parented(move.obj)])


def _hold_children(straightened: Sequence[tuple[Object, Floats]]) -> None:
    """The children of an object that lost its shear stay where they were."""
    children = children_in(bpy.context.scene) if straightened else {}
    for obj, sheared in straightened:
        correction = matrices.inverses(np.array([obj.matrix_basis], float))[0] @ sheared
        for child in children.get(obj, ()):
            channels.set_parent_inverse(child, correction @ np.array(child.matrix_parent_inverse))


def _settle(moves: Sequence[Move]) -> None:
    """Only Blender knows where a bone, a vertex or a path puts a child, so ask it and make up the difference."""
    if moves:
        bpy.context.view_layer.update()
        spaces = located([move.obj for move in moves])
        for move, frame, inverse in zip(moves, spaces.frames, spaces.parent_inverses):
            channels.set_parent_inverse(move.obj, inverse @ matrices.inverses(frame[None])[0] @ move.frame)


def reparent(parents: dict[Object, Object | None], force: bool = False) -> int:
    moves = moves_to(parents)
    check(moves, force)
    perform(moves)
    return len(moves)


def detach(objects: Sequence[Object], force: bool = False) -> Outcome:
    local, skipped = stored.editable(objects)
    return Outcome(reparent(dict.fromkeys(local), force), skipped)


def check_depth(above: int, roots: Sequence[Object], name: str) -> None:
    """Refuse to hang `roots` below a chain of `above` objects if the whole would be too deep."""
    depth = above + len(hierarchy.generations(roots, children_in(bpy.context.scene)))
    if depth > MAX_DEPTH:
        raise Refusal(f"Under {quoted(name)} the chain would be {depth} deep, and the limit is {MAX_DEPTH}.")


def carried(objects: Sequence[Object], parent: Object) -> tuple[list[Object], int]:
    """The roots that would go under the parent, and how many linked objects would not. Refuses a cycle."""
    if not (others := [obj for obj in objects if obj != parent]):
        raise Refusal(f"There is nothing to parent to {quoted(parent.name)}. Select the children too.")
    local, skipped = stored.editable(others)
    roots = hierarchy.roots(local, parent_of)
    chain = hierarchy.with_ancestors([parent], parent_of)
    if loop := set(chain).intersection(roots):
        raise Refusal(
            f"{quoted(parent.name)} is inside {quoted(loop.pop().name)}, so it cannot be its parent too."
        )
    check_depth(len(chain), roots, parent.name)
    return roots, skipped


def parent_to(objects: Sequence[Object], parent: Object) -> Outcome:
    roots, skipped = carried(objects, parent)
    return Outcome(reparent(dict.fromkeys(roots, parent)), skipped)
