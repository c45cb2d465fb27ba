"""The `dicey-maker` command, on Blender as a Python module."""

import os
import shutil
import sys
from typing import NoReturn

from .console import take_output


def main() -> NoReturn:
    # Blender starts to print as soon as it is imported.
    take_output()
    import bpy

    from . import api, cli
    from .worker import client

    api.enable()
    code = cli.main(sys.argv[1:])
    client.shut_down()
    sys.stderr.flush()
    # Some Blender versions crash or hang while Python shuts down, which would spoil the exit code.
    shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
    os._exit(code)


if __name__ == "__main__":
    main()
