"""Brings Live Export's files up to date, and replaces only what it wrote itself."""

import glob
import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from ..files import writing
from ..gltf.containers import File
from ..rules.refusal import Refusal
from ..rules.steps import Steps, finish
from ..scene.storage import paths
from . import ownership

_ABANDONED_DRAFT_SECONDS = 600
_BACKUP = ".backup-"


class Conflict(Refusal):
    """The file is someone else's work."""


@dataclass
class Output:
    """`owner` names the scene that writes. Files of its `former` names are its own too, after a Save As."""

    path: Path
    owner: str
    former: frozenset[str] = frozenset()

    def _foreign(self, record: ownership.Record, wanted: list[Path]) -> list[Path]:
        ours = record.owner == self.owner or record.owner in self.former
        return [path for path in wanted if os.path.lexists(path) and not (ours and record.is_intact(path))]

    def _check(self, files: list[File]) -> ownership.Record:
        if not self.path.parent.is_dir():
            raise Refusal(f'The project folder "{self.path.parent}" does not exist.')
        record = ownership.load(self.path)
        try:
            foreign = self._foreign(record, [file.path for file in files])
            if foreign and record.is_intact(foreign[-1]):
                raise Conflict(f'"{foreign[-1].name}" belongs to {record.owner}.')
        except OSError as error:
            raise Refusal(f'Cannot read "{error.filename}": {error.strerror}.') from error
        if foreign:
            raise Conflict(f'"{foreign[-1].name}" was written or changed by something else.')
        return record

    def update(self, files: list[File]) -> Steps[bool]:
        """Write what differs. Says whether anything did."""
        record, main = self._check(files), files[-1]
        # The other files are named after their content, so one that exists is current.
        due = [
            file
            for file in files
            if not file.path.exists() or (file is main and file.digest != record.digest)
        ]
        if not due and record.owner == self.owner:
            return False
        # The record changes with the files or not at all. Otherwise they would seem to be someone else's.
        with writing.Transaction() as transaction:
            for file in due:
                hasher = ownership.new_hasher()
                draft = yield from transaction.write(file, hasher.update)
                record.files[str(file.path)] = (hasher.hexdigest(), paths.date(draft))
            outdated = self._outdated(record, files)
            kept = {name: state for name, state in record.files.items() if Path(name) not in outdated}
            yield from transaction.write(
                ownership.file_of(self.path, ownership.Record(self.owner, main.digest, kept)), first=True
            )
            self._check(files)
            transaction.commit()
        for path in outdated:
            with suppress(OSError):
                if path.name.endswith(writing.DRAFT_SUFFIX) or record.is_intact(path):
                    path.unlink()
        return bool(due)

    def _outdated(self, record: ownership.Record, files: list[File]) -> list[Path]:
        """The files of earlier exports, and the drafts of a Blender that died."""
        folder = self.path.parent
        # A backup may point at any file that is older than it.
        since = max(map(_modified, folder.glob(f"{glob.escape(self.path.stem)}{_BACKUP}*")), default=0)
        earlier = set(map(Path, record.files)).difference(file.path for file in files)
        drafts = folder.glob(f".*{writing.DRAFT_SUFFIX}")
        return [path for path in earlier if _modified(path) > since] + [
            draft for draft in drafts if time.time() - _modified(draft) > _ABANDONED_DRAFT_SECONDS
        ]

    def set_aside(self, wanted: list[Path]) -> list[Path]:
        """Rename the files that are not ours, and give their new paths."""
        record, backups = ownership.load(self.path), []
        with writing.Transaction() as transaction:
            for path in self._foreign(record, wanted):
                stem = f"{path.stem}{_BACKUP}{datetime.now():%Y%m%d-%H%M%S}"
                candidates = (path.with_stem(stem + (f"-{n}" if n else "")) for n in count())
                backups.append(next(free for free in candidates if not os.path.lexists(free)))
                transaction.move(path, backups[-1])
            transaction.commit()
        return backups

    def adopt(self) -> None:
        """Own the file that the artist has just exported by hand to this path."""
        hasher = ownership.new_hasher()
        hasher.update(self.path.read_bytes())
        files = {str(self.path): (hasher.hexdigest(), paths.date(self.path))}
        finish(writing.write([ownership.file_of(self.path, ownership.Record(self.owner, "", files))]))


def _modified(path: Path) -> float:
    """A file that is gone is later than any other."""
    date = paths.date(path)
    return date[1] / 1e9 if date else math.inf
