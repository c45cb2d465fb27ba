"""A reference names its target by the target's `dt_id`, which no engine renames."""

from collections.abc import Callable
from typing import Any

from bpy.types import Object

from ..rules.findings import Cause, Severity

# Among the target's extras, and in the reference.
ID, KEY = "dt_id", "dt_ref"
DANGLING = Cause("dangling-reference", Severity.ERROR)


class Reference(dict[str, str]):
    """As it is written until the target's node is known."""

    def __init__(self, target: Object) -> None:
        super().__init__(name=target.name, type="Object")
        self.target = target


def is_in(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, Reference) or any(map(is_in, inner))


def replaced(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy, with each of our references or a file's replaced, however deep."""
    if isinstance(value, dict):
        is_one = isinstance(value, Reference) or isinstance(value.get(KEY), str)
        return replace(value) if is_one else {key: replaced(item, replace) for key, item in value.items()}
    return [replaced(item, replace) for item in value] if isinstance(value, list) else value
