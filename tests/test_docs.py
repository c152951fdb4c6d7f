"""The manual's examples print what it shows, and it builds."""

import doctest
import re
import shlex
import subprocess
import sys

import pytest

from tests.commands import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def having(text):
    return pytest.mark.parametrize(
        "page", [each for each in PAGES if text in each.read_text()], ids=lambda each: each.name
    )


@having("```pycon")
def test_python_examples(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@having("```console")
def test_commands_print_what_is_shown(page, fslab):
    """A line of three dots stands for any lines, and any run id for another."""

    def plain(text):
        return re.sub(r"\b[0-9a-f]{8}([0-9a-f]{24})?\b", "ID", text).strip()

    for block in re.findall(r"(?s)```console\n(.*?)```", page.read_text()):
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n|\n)*)", block):
            words = shlex.split(command.replace("python -m src.run", "fslab run"))[1:]
            printed = plain(fslab(*words).out)
            assert doctest.OutputChecker().check_output(plain(shown), printed, doctest.ELLIPSIS), (
                printed
            )


def test_the_manual_builds_with_every_estimator(tmp_path):
    from tests.estimators import CLASSES

    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    reference = (tmp_path / "api.html").read_text()
    assert all(f'.{each.__name__}"' in reference for each in CLASSES)
