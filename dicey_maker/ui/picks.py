"""The prefabs that are being placed, and those that were lately."""

MOST_RECENT = 4

current: list[str] = []
recent: list[str] = []


def pick(name: str, extend: bool) -> None:
    """With `extend`, it joins the others, or leaves them."""
    others = [each for each in current if each != name] if extend else []
    current[:] = others if others and name in current else [*others, name]
    # One that is there keeps its place, so that the buttons hold still.
    if name not in recent:
        recent[:] = [name, *recent][:MOST_RECENT]


def clear() -> None:
    current.clear()
    recent.clear()
