"""Stored with each model as ``code/fslab.py``: imports the installed fslab, or else the model's.

MLflow puts a model's ``code`` folder first on the path, where a copy of fslab would hide the
installed one. This module moves the copy to the end of the path, and then replaces itself.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

if __name__ == "fslab":
    folder = Path(__file__).parent.resolve()
    sys.path[:] = [each for each in sys.path if Path(each).resolve() != folder]
    sys.path.append(str(folder / "code.zip"))
    del sys.modules["fslab"]
    found = import_module("fslab")
    if not find_spec("fslab.serving"):
        raise ImportError(f"This model was stored by a later fslab than {found}: upgrade it.")
