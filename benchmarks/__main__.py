"""Runs each benchmark in a Blender of its own, so that none inherits another's memory or caches."""

import argparse
import importlib
import logging
import os
import platform
import subprocess
import sys
import tempfile

from dicey_maker.console import take_output

SUITES = (
    "export",
    "web",
    "gameplay",
    "editing",
    "live",
    "preview",
    "building",
    "shapes",
    "scaling",
    "command_line",
    "window",
)


def run_here(suite: str, cases: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="dicey-bench-") as folder:
        os.environ["BLENDER_USER_RESOURCES"] = folder
        os.chdir(folder)
        take_output()
        from dicey_maker import api

        api.enable()
        logging.disable(logging.ERROR)
        importlib.import_module(f"benchmarks.{suite}").run(*cases)
    os._exit(0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; default: all"
    )
    parser.add_argument("--case", action="append", default=[], help="only the cases with this in their names")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    if options.here:
        run_here(options.suites[0], options.case)
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}",
        flush=True,
    )
    cases = [f"--case={case}" for case in options.case]
    codes = [
        subprocess.call([sys.executable, "-m", "benchmarks", suite, "--here", *cases])
        for suite in options.suites or SUITES
    ]
    sys.exit(any(codes))


main()
