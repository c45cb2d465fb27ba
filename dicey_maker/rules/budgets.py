"""The totals that an artist can set a limit for."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .refusal import Refusal
from .wording import quoted


class Total(NamedTuple):
    """`field` is its name in Check's report. A budget for bytes is in megabytes."""

    label: str
    field: str
    advice: str
    is_bytes: bool = False

    def text(self, amount: float) -> str:
        if not self.is_bytes:
            return f"{amount:,.0f}"
        return f"{amount / 1e6:,.1f} MB" if amount >= 1e6 else f"{amount / 1e3:.0f} kB"


TOTALS = {
    "draw_calls": Total(
        "Draw Calls", "draw_calls", "The Web target draws what shares a mesh or a material at once."
    ),
    "triangles": Total("Triangles", "triangles", "Simplify the heaviest objects."),
    "texture_memory": Total(
        "Texture Memory", "texture_bytes", "Max Texture makes the textures smaller.", is_bytes=True
    ),
    "file_size": Total(
        "File Size", "file_bytes", "Max Texture and the Web target make it smaller.", is_bytes=True
    ),
}


def check(budgets: Mapping[str, float]) -> None:
    for name, limit in budgets.items():
        if name not in TOTALS:
            raise Refusal(f"{quoted(name)} has no budget. Use one of {', '.join(TOTALS)}.")
        if not (isinstance(limit, int | float) and 0 <= limit < math.inf):
            raise Refusal(f"The budget for {name} must be a finite number above 0, or 0 for none.")


def exceeded(report: object, budgets: Mapping[str, float]) -> Iterator[tuple[str, str]]:
    """The name of each total that is past its budget, and a message."""
    for name, total in TOTALS.items():
        amount, limit = getattr(report, total.field), budgets.get(name, 0) * (1e6 if total.is_bytes else 1)
        if 0 < limit < amount:
            yield (
                name,
                f"{total.label}: {total.text(amount)} is over the budget of {total.text(limit)}. {total.advice}",
            )
