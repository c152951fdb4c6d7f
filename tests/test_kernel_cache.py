"""The cache of compiled kernels, tried on a small package in separate processes."""

import shutil
import sys

import pytest

from tests.commands import ROOT

HEADER = "from fslab.kernels.jit import kernel, lean_kernel\n"
SCRIPT = "from fslab.outer import f; print(f(), sum(f.stats.cache_hits.values()))"


@pytest.fixture
def package(project):
    package = project.path / "fslab"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "src/fslab/kernels", package / "kernels", ignore=ignored)
    (package / "__init__.py").touch()
    (package / "outer.py").write_text(
        f"{HEADER}from fslab.inner import g\n@kernel\ndef f(): return g()"
    )
    write_inner(package, 1)
    return package


def write_inner(package, value):
    (package / "inner.py").write_text(f"{HEADER}@lean_kernel\ndef g(): return {value}")


def result_and_hits(project, before="pass"):
    return project.call(sys.executable, "-c", f"{before}; {SCRIPT}").stdout.strip()


def test_a_cached_kernel_follows_a_change_in_another_file(project, package):
    said = []
    for value in (1, 1, 22):
        write_inner(package, value)
        said.append(result_and_hits(project))
    assert said == ["1 0", "1 1", "22 0"]


def test_a_damaged_cache_is_rebuilt(project, package):
    result_and_hits(project)
    for suffix in ("nbc", "nbi"):
        files = list(package.rglob(f"*.{suffix}"))
        assert files
        for file in files:
            content = file.read_bytes()
            middle = len(content) // 2
            file.write_bytes(content[:middle] + bytes(40) + content[middle + 40 :])
        assert [result_and_hits(project), result_and_hits(project)] == ["1 0", "1 1"]


def test_kernels_run_without_the_internals_of_numba(project, package):
    remove = "import numba.core.caching as c, numba.core.cpu as t; "
    remove += "del c.IndexDataCacheFile, t.CPUTargetOptions"
    assert result_and_hits(project, remove) == "1 0"
