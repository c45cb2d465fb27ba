"""Gets the parts of three.js that the preview uses from npm. It runs on any Python 3.8 or later."""

import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / "dicey_maker" / "preview" / "viewer" / "three"
ADD_ONS = """controls/OrbitControls libs/meshopt_decoder.module loaders/GLTFLoader loaders/HDRLoader
    utils/BufferGeometryUtils utils/SkeletonUtils""".split()
FILES = [
    "LICENSE",
    "build/three.core.js",
    "build/three.module.js",
    *(f"examples/jsm/{name}.js" for name in ADD_ONS),
]


def fetch() -> None:
    """Without npm it only says so, since all but the preview works."""
    (version,) = re.findall(
        r'^three = "(.+)"', (ROOT / "pyproject.toml").read_text(encoding="utf-8"), re.MULTILINE
    )
    if (stamp := HOME / f"version-{version}").exists():
        return
    shutil.rmtree(HOME, ignore_errors=True)
    npm = shutil.which("npm")
    with tempfile.TemporaryDirectory() as folder:
        if (
            not npm
            or subprocess.run(
                [npm, "pack", "--silent", f"three@{version}"], cwd=folder, stdout=subprocess.DEVNULL
            ).returncode
        ):
            print("npm is missing or could not get three.js, so Preview will not work.", file=sys.stderr)
            return
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            for name in FILES:
                (HOME / name).parent.mkdir(parents=True, exist_ok=True)
                (HOME / name).write_bytes(archive.extractfile(f"package/{name}").read())
    stamp.touch()
