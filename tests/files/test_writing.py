"""Every write of several files ends whole or unchanged."""

import errno
from pathlib import Path

import pytest

from dicey_maker.files import writing
from dicey_maker.gltf.containers import File
from dicey_maker.rules import steps
from dicey_maker.rules.refusal import Refusal


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in folder.rglob("*")
    }


@pytest.mark.parametrize("denials", [1, 4])
@pytest.mark.parametrize("first_denied", range(4))
def test_whichever_rename_is_denied(first_denied, denials, tmp_path, monkeypatch):
    for name in ("a.bin", "a.gltf"):
        (tmp_path / name).write_text("old")
    before, replace, calls = contents(tmp_path), Path.replace, iter(range(99))

    def denying(source, target):
        if first_denied <= next(calls) < first_denied + denials:
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", denying)
    work = writing.write([File(tmp_path / name, [b"new"]) for name in ("textures/a.png", "a.bin", "a.gltf")])
    if denials == 1:
        steps.finish(work)
        assert contents(tmp_path) == {
            "textures": False,
            "textures/a.png": "new",
            "a.bin": "new",
            "a.gltf": "new",
        }
    else:
        with pytest.raises(Refusal, match=r"Cannot write .*a\.(png|bin|gltf)\": Access is denied"):
            steps.finish(work)
        assert contents(tmp_path) == before
