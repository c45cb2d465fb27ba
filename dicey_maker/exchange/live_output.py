"""Brings Live Export's files up to date, and replaces only what it wrote itself."""

import glob
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from ..gltf.containers import File
from ..rules.refusal import Refusal
from ..scene import paths
from . import ledger, writing
from .steps import Steps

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

    def _foreign(self, record: ledger.Record, wanted: list[Path]) -> list[Path]:
        ours = record.owner == self.owner or record.owner in self.former
        return [path for path in wanted if os.path.lexists(path) and not (ours and record.is_intact(path))]

    def _check(self, files: list[File]) -> ledger.Record:
        if not self.path.parent.is_dir():
            raise Refusal(f'The project folder "{self.path.parent}" does not exist.')
        record = ledger.load(self.path)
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
        if due:
            hashers = {file.path: ledger.new_hasher() for file in due}
            yield from writing.write(
                due, lambda file, chunk: hashers[file.path].update(chunk), confirm=lambda: self._check(files)
            )
            record.files |= {
                str(path): (hasher.hexdigest(), paths.date(path)) for path, hasher in hashers.items()
            }
            self._remove_outdated(record, files)
        if due or record.owner != self.owner:
            ledger.save(self.path, ledger.Record(self.owner, main.digest, record.files))
        return bool(due)

    def _remove_outdated(self, record: ledger.Record, files: list[File]) -> None:
        current = {str(file.path) for file in files}
        with suppress(OSError):
            # A backup may point at any file that is older than it.
            backups = self.path.parent.glob(f"{glob.escape(self.path.stem)}{_BACKUP}*")
            since = max((backup.stat().st_mtime for backup in backups), default=0)
            for name in record.files.keys() - current:
                if Path(name).exists() and Path(name).stat().st_mtime <= since:
                    continue
                if record.is_intact(Path(name)):
                    Path(name).unlink()
                del record.files[name]
            for draft in self.path.parent.glob(f".*{writing.DRAFT_SUFFIX}"):
                if time.time() - draft.stat().st_mtime > _ABANDONED_DRAFT_SECONDS:
                    draft.unlink()

    def set_aside(self, wanted: list[Path]) -> list[Path]:
        """Rename the files that are not ours, and give their new paths."""
        record, backups = ledger.load(self.path), []
        try:
            for path in self._foreign(record, wanted):
                stem = f"{path.stem}{_BACKUP}{datetime.now():%Y%m%d-%H%M%S}"
                candidates = (path.with_stem(stem + (f"-{n}" if n else "")) for n in count())
                backups.append(path.rename(next(free for free in candidates if not os.path.lexists(free))))
        except OSError as error:
            raise Refusal(f'Cannot back up "{error.filename}": {error.strerror}.') from error
        return backups

    def adopt(self) -> None:
        """Own the file that the artist has just exported by hand to this path."""
        hasher = ledger.new_hasher()
        hasher.update(self.path.read_bytes())
        files = {str(self.path): (hasher.hexdigest(), paths.date(self.path))}
        ledger.save(self.path, ledger.Record(self.owner, "", files))
