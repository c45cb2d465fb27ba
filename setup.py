"""Everything else is in pyproject.toml. The wheel has the preview's three.js, which is not in the repository."""

import runpy

from setuptools import setup

runpy.run_path("scripts/three_js.py")["fetch"]()
setup()
