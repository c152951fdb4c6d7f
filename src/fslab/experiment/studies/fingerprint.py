"""What makes two runs the same: their data, their settings and the code."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from pandas.util import hash_pandas_object

from fslab.data.dataset import Dataset
from fslab.experiment.config.job import Job
from fslab.paths import PACKAGE

#: The layers above a run cannot change its result.
_ABOVE = ("cli", "report", "meta", "pages")
_LIBRARIES = ("numba", "numpy", "optuna", "pandas", "scikit-learn", "scipy")


def digest(*parts: str | bytes) -> str:
    chunks = (each.encode() if isinstance(each, str) else each for each in parts)
    return hashlib.sha256(b"\0".join(chunks)).hexdigest()[:32]


@cache
def code_digest() -> str:
    sources = sorted(PACKAGE.rglob("*.py"))
    own = [each for each in sources if each.relative_to(PACKAGE).parts[0] not in _ABOVE]
    return digest(*(each.read_bytes() for each in own), *map(version, _LIBRARIES))


def fingerprint(job: Job, dataset: Dataset) -> str:
    targets = sorted(set(_targets(job.settings)))
    outside = [
        _source(each.rpartition(".")[0]) for each in targets if not each.startswith("fslab.")
    ]
    tested = [each.tail(dataset.n_test) for each in (dataset.X, dataset.y) if dataset.n_test]
    test_file = [hash_pandas_object(each).to_numpy().tobytes() for each in tested]
    return digest(dataset.md5, *test_file, job.digest(), code_digest(), *outside)


def _targets(node: object) -> Iterator[str]:
    if isinstance(node, dict) and "_target_" in node:
        yield node["_target_"]
    for each in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _targets(each)


@cache
def _source(module: str) -> bytes:
    """The module that holds a user's own method."""
    try:
        spec = find_spec(module)
    except ImportError, ValueError:
        return b""  # the run will fail, and say why
    return Path(spec.origin).read_bytes() if spec and spec.origin and spec.has_location else b""
