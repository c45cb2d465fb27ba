"""Writes files so that a reader, a crash or a full disk never meets half of one."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..gltf.containers import File
from ..gltf.elements import Bytes
from ..rules.refusal import Refusal
from ..rules.steps import Progress, Steps, batches

DRAFT_SUFFIX = ".dicey-draft"
_ASIDE_SUFFIX = ".dicey-old"
_SLAB_BYTES = 1 << 20
# Windows denies a rename while an engine or a virus scanner reads the file, which seldom takes long.
_PATIENCE_SECONDS = (0.02, 0.05, 0.1)
_WRITING = Progress("Writing", 0.95)


class Transaction:
    """Changes to several files that end whole or not at all. Nothing changes before `commit`.

    A draft is renamed over its file without `fsync`. That survives a crash of Blender, not a power cut.
    """

    def __init__(self) -> None:
        self._renames: list[tuple[Path, Path]] = []
        self._drafts: list[Path] = []
        self._new_folders: list[Path] = []

    def __enter__(self) -> "Transaction":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        for draft in self._drafts:
            with suppress(OSError):
                draft.unlink()
        for folder in reversed(self._new_folders):
            with suppress(OSError):
                folder.rmdir()
        if isinstance(error, OSError):
            involved = (error.filename, error.filename2)
            path = next((new for old, new in self._renames if {str(old), str(new)} & {*involved}), None)
            path = path or (self._renames[-1][1] if self._renames else error.filename)
            raise Refusal(f'Cannot write "{path}": {error.strerror}.') from error

    def draft(self, path: Path) -> Path:
        """Where to write what is to become this file."""
        # Through a symbolic link, it is the linked file that the artist means.
        path = Path(os.path.realpath(path))
        if path.exists():
            _check_replaceable(path)
        self._drafts.append(draft := _beside(path, DRAFT_SUFFIX))
        self.move(draft, path)
        return draft

    def write(
        self, file: File, observe: Callable[[Bytes], None] | None = None, first: bool = False
    ) -> Steps[Path]:
        """Gives the draft. `observe` sees every chunk. With `first`, the file is replaced before the others."""
        draft = self.draft(file.path)
        if first:
            self._renames.insert(0, self._renames.pop())
        with draft.open("xb") as stream:
            for slab in _slabs(file.chunks()):
                stream.write(slab)
                if observe:
                    observe(slab)
                yield _WRITING
        return draft

    def move(self, source: Path, target: Path) -> None:
        self._renames.append((source, target))
        self._new_folders += [folder for folder in reversed(target.parents) if not folder.exists()]
        target.parent.mkdir(parents=True, exist_ok=True)

    def commit(self) -> None:
        """In the order given, so the file that points at the others goes last."""
        done: list[tuple[Path, Path]] = []
        asides = []
        try:
            for number, (source, target) in enumerate(self._renames, 1):
                if target.exists() and not source.samefile(target):
                    shutil.copymode(target, source)
                    # Nothing can fail after the last, so that one needs no way back, and is never missing.
                    if number < len(self._renames):
                        asides.append(_beside(target, _ASIDE_SUFFIX))
                        done.append(_rename(target, asides[-1]))
                done.append(_rename(source, target))
        except BaseException:
            for source, target in reversed(done):
                _rename(target, source)
            raise
        self._drafts, self._new_folders = asides, []


def write(files: Sequence[File]) -> Steps[int]:
    """All of the files, or none. Gives the number of bytes."""
    total = 0
    with Transaction() as transaction:
        for file in files:
            total += (yield from transaction.write(file)).stat().st_size
        transaction.commit()
    return total


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}{suffix}")


def _rename(source: Path, target: Path) -> tuple[Path, Path]:
    for pause in _PATIENCE_SECONDS:
        try:
            return source, source.replace(target)
        except PermissionError:
            time.sleep(pause)
    return source, source.replace(target)


def _check_replaceable(path: Path) -> None:
    """A rename would get past a file's read-only flag, which version control uses to mean "not yours"."""
    if not path.is_file():
        raise Refusal(f'"{path}" is not a file. Choose another name.')
    if not os.access(path, os.W_OK):
        raise Refusal(f'"{path}" is read-only. Make it writable, or choose another name.')


def _slabs(chunks: Iterable[Bytes]) -> Iterator[Bytes]:
    """The same bytes in pieces that are large enough to write quickly, and small enough to pause between."""
    small: list[Bytes] = []
    size = 0
    for chunk in chunks:
        if len(chunk) < _SLAB_BYTES:
            small.append(chunk)
            if (size := size + len(chunk)) < _SLAB_BYTES:
                continue
        yield b"".join(small)
        small, size = [], 0
        if len(chunk) >= _SLAB_BYTES:
            yield from (memoryview(chunk)[piece] for piece in batches(len(chunk), _SLAB_BYTES))
    yield b"".join(small)
