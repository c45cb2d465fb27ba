"""Writes files so that a reader, a crash or a full disk never meets half of one."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..gltf.containers import File
from ..gltf.parts import Bytes
from ..rules.refusal import Refusal
from .steps import Progress, Steps, batches

DRAFT_SUFFIX = ".dicey-draft"

_SLAB_BYTES = 1 << 20
_WRITING = Progress("Writing", 0.95)


def write(
    files: Sequence[File],
    observe: Callable[[File, Bytes], None] | None = None,
    confirm: Callable[[], object] | None = None,
) -> Steps[int]:
    """Write drafts of all the files, then rename them in order. Gives the number of bytes.

    `observe` sees every chunk. `confirm` runs just before the renames, and may still refuse.
    """
    drafts: dict[Path, Path] = {}
    path, total = files[0].path, 0
    try:
        for file in files:
            # Through a symbolic link, it is the linked file that the artist means.
            path = Path(os.path.realpath(file.path))
            if is_there := path.exists():
                _check_replaceable(path)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}{DRAFT_SUFFIX}")
            total += yield from _write_draft(file, drafts[path], observe)
            if is_there:
                shutil.copymode(path, drafts[path])
        if confirm:
            confirm()
        for path in list(drafts):
            drafts[path].replace(path)
            del drafts[path]
    except OSError as error:
        raise Refusal(f'Cannot write "{path}": {error.strerror}.') from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
    return total


def _check_replaceable(path: Path) -> None:
    """A rename would get past a file's read-only flag, which version control uses to mean "not yours"."""
    if not path.is_file():
        raise Refusal(f'"{path}" is not a file. Choose another name.')
    if not os.access(path, os.W_OK):
        raise Refusal(f'"{path}" is read-only. Make it writable, or choose another name.')


def _write_draft(file: File, draft: Path, observe: Callable[[File, Bytes], None] | None) -> Steps[int]:
    with draft.open("xb") as stream:
        for slab in _slabs(file.chunks()):
            stream.write(slab)
            if observe:
                observe(file, slab)
            yield _WRITING
        return stream.tell()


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
