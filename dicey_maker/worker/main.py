"""The script that the background Blender runs. It is no part of any package until it has loaded ours."""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    _spec = importlib.util.spec_from_file_location("dicey_worker", Path(__file__).parents[1] / "__init__.py")
    assert _spec
    sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
    importlib.import_module(f"{_spec.name}.worker.server").serve(Path(sys.argv[-1]))
