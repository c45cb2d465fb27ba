"""What an action did, for the one who reports it."""

from dataclasses import dataclass

from ...rules.wording import counted


@dataclass(frozen=True)
class Outcome:
    """How many entities changed, and how many were left alone because they are linked from a library."""

    changed: int
    skipped: int = 0
    # Anything else that was left undone, as a clause.
    remark: str = ""

    def message(self, template: str) -> str:
        """`template` has {} where the objects go: "Tagged {}"."""
        done = template.replace("{}", counted(self.changed, "object"), 1)
        skipped = f"skipped {counted(self.skipped, 'linked object')}" if self.skipped else ""
        return "; ".join(filter(None, (done, skipped, self.remark)))
