"""Nothing is dropped silently: what an export, an import or Check has to say is a finding."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from .hierarchy import children_of
from .refusal import Refusal
from .wording import listed


class Severity(StrEnum):
    """An error breaks the game, a warning makes it differ from Blender, and information does neither."""

    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Cause(NamedTuple):
    """A kind of finding. `fix` says what Check can do about it by itself."""

    code: str
    severity: Severity = Severity.WARNING
    fix: str = ""


NOT_EXPORTED = Cause("not-exported")
NON_FINITE = Cause("non-finite", Severity.ERROR)


class Fatal(Refusal):
    """An export's refusal, whose causes are among its findings."""


class Subject(NamedTuple):
    """A datablock by its type and names, so that a finding outlives an undo. Any other thing has only a name."""

    name: str
    id_type: str = ""
    name_full: str = ""

    @classmethod
    def of(cls, thing: Any) -> "Subject":
        if isinstance(thing, Subject | str):
            return thing if isinstance(thing, Subject) else cls(thing)
        owner = thing.id_data
        return cls(thing.name, owner.id_type, owner.name_full)


@dataclass(frozen=True)
class Finding:
    """`objects` are the names of those that are, or use, the subjects. Only Check fills them in."""

    code: str
    severity: Severity
    fix: str
    message: str
    subjects: tuple[Subject, ...] = ()
    objects: tuple[str, ...] = ()

    @property
    def fixable(self) -> bool:
        return bool(self.fix)

    @property
    def note(self) -> str:
        """As one line of a report."""
        return f"{listed(s.name for s in self.subjects)}: {self.message}" if self.subjects else self.message


class Findings(dict[Finding, None]):
    """Each finding once, in the order found."""

    def add(self, subject: Any, message: str, cause: Cause = NOT_EXPORTED) -> None:
        """`subject` is a datablock, something in one, a name, or None."""
        self[Finding(*cause, message, () if subject is None else (Subject.of(subject),))] = None

    def add_all(self, subjects: Iterable[Any], message: str, cause: Cause = NOT_EXPORTED) -> None:
        for subject in subjects:
            self.add(subject, message, cause)

    def notes(self) -> tuple[str, ...]:
        """A line for each subject and kind of finding."""
        lines = _joined(self, lambda finding: (finding.code, finding.subjects))
        return tuple(dict.fromkeys(finding.note for finding in lines))


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """One for all that a material loses, and one for each other cause, with all the objects that have it."""

    def key(finding: Finding) -> Hashable:
        is_material = any(subject.id_type == "MATERIAL" for subject in finding.subjects)
        return finding.code, finding.subjects if is_material else finding.message

    return _joined(findings, key)


def _joined(findings: Iterable[Finding], key: Callable[[Finding], Hashable]) -> list[Finding]:
    return [
        replace(
            group[0],
            message=" ".join(dict.fromkeys(finding.message for finding in group)),
            subjects=tuple(dict.fromkeys(subject for finding in group for subject in finding.subjects)),
        )
        for group in children_of(findings, key).values()
    ]
