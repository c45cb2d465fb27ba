"""The `dicey-maker` command, on Blender as a Python module."""

import os
import shutil
import sys
from typing import NoReturn


def main() -> NoReturn:
    import bpy

    from . import api, cli

    api.enable()
    code = cli.main(sys.argv[1:])
    sys.stdout.flush()
    sys.stderr.flush()
    # Some Blender versions crash or hang while Python shuts down, which would spoil the exit code.
    shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
    os._exit(code)


if __name__ == "__main__":
    main()
