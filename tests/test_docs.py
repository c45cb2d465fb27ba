"""The manual's examples run, its links lead somewhere, and it names all of the API."""

import inspect
import io
import re
import shlex
from pathlib import Path

import bpy
import pytest

from dicey_maker import api, cli
from tests.support import node

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPTING = (ROOT / "docs" / "scripting.md").read_text(encoding="utf-8")


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]


def test_the_commands_and_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", str(tmp_path))  # Where Blender 4.2 looks for the working directory.
    monkeypatch.setattr(cli, "take_output", io.StringIO)
    commands = [
        line for block in blocks("sh") for line in block.splitlines() if line.startswith("dicey-maker")
    ]
    assert [cli.main(shlex.split(line)[1:]) for line in commands] == [0] * 10
    exec("\n".join(blocks("python")), {})
    exports = [path for path in tmp_path.rglob("*.gl*") if not {"prefabs", "pieces"} & set(path.parts)]
    assert len(list(tmp_path.glob("game/prefabs/*.gltf"))) == len(list(tmp_path.glob("pieces/*/*.glb"))) > 1
    assert sorted(path.name for path in exports) == [
        "barrels.glb",
        "demo.glb",
        "demo.gltf",
        "dungeon.glb",
        "level.glb",
    ]
    for path in exports:
        node.assert_valid(path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    for target, anchor in re.findall(
        r'(?:\]\(|src=")([^)"#]+)(?:#([\w-]+))?[)"]', page.read_text(encoding="utf-8")
    ):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", (page.parent / target).read_text(encoding="utf-8"), re.MULTILINE
            )
            assert anchor in [
                re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings
            ]


def test_every_function_is_listed_and_every_listed_operator_exists():
    functions = [
        name
        for name, value in vars(api).items()
        if inspect.isfunction(value) and value.__module__ == api.__name__
    ]
    assert [name for name in functions if not name.startswith("_") and f"`{name}`" not in SCRIPTING] == []
    table = SCRIPTING.partition("| `bpy.ops.dicey.` |")[2].partition("\n\n")[0]
    listed = {name for line in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", line.split("|")[1])}
    assert listed and listed <= set(dir(bpy.ops.dicey))
