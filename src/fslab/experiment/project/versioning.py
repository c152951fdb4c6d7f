"""Writing a new project, and putting it under git and DVC."""

import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from fslab.errors import require
from fslab.experiment.project.layout import RULES, Project

_GIT, _DVC = ("git", "--literal-pathspecs"), (sys.executable, "-m", "dvc")


def create(layout: Project, target: str) -> list[Path]:
    """Make the project in the working directory, and return the files that were written.

    They are committed only in a repository without commits, where `dvc exp run` could not start.
    """
    require(shutil.which("git"), "fslab init needs git, which is not on the PATH.")
    if not _succeeds(*_GIT, "rev-parse"):
        _call(*_GIT, "init")
    if not Path(".dvc").is_dir():
        _call(*_DVC, "init", *([] if Path(".git").exists() else ["--subdir"]))
        for setting in ("core.analytics", "core.check_update"):
            _call(*_DVC, "config", setting, "false")
    written = [each for table in layout.tables.values() for each in _track(*table)]
    written += [_append(Path(name), lines) for name, lines in RULES.items()]
    for name, text in layout.files(target).items():
        (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        written.append(path)
    written = list(dict.fromkeys(written))
    _commit([*map(str, written), ".dvc", *map(str, Path().glob(".dvcignore"))])
    return written


def _track(table: Path, place: Path) -> list[Path]:
    """Give a table to DVC, unless git or DVC has it already. Return the files that say so."""
    if not place.exists():
        place.parent.mkdir(exist_ok=True)
        (shutil.copytree if table.is_dir() else shutil.copyfile)(table, place)
    path = f"./{place.as_posix()}"
    tracked = any(Path(f"{each}.dvc").is_file() for each in (place, *place.parents[:-1]))
    if tracked or _succeeds(*_GIT, "ls-files", "--error-unmatch", path):
        return []
    _call(*_DVC, "add", path)
    made = (Path(f"{place}.dvc"), place.with_name(".gitignore"))
    return [each for each in made if each.exists()]


def _append(path: Path, lines: Iterable[str]) -> Path:
    before = path.read_bytes() if path.exists() else b""
    missing = [f"{line}\n" for line in lines if line.encode() not in before.splitlines()]
    with path.open("ab") as file:
        file.write(b"\n" * (before[-1:] not in b"\n") + "".join(missing).encode())
    return path


def _commit(paths: list[str]) -> None:
    _call(*_GIT, "add", "--", *paths)
    if _succeeds(*_GIT, "rev-parse", "HEAD"):
        return
    author: tuple[str, ...] = ()
    if not _succeeds(*_GIT, "var", "GIT_COMMITTER_IDENT"):
        author = "-c", "user.name=fslab", "-c", "user.email=fslab@localhost"
        message = "git does not know who you are: set user.name and user.email with `git config`."
        logging.getLogger("fslab").warning(message)
    _call(*_GIT, *author, "commit", "-m", "Start a feature-selection project", "--", *paths)


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"DVC_NO_ANALYTICS": "1"}
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, errors="replace"
    )


def _succeeds(*command: str) -> bool:
    return _run(*command).returncode == 0


def _call(*command: str) -> None:
    done = _run(*command)
    require(done.returncode == 0, f"{'git' if command[0] == 'git' else 'DVC'} says: {done.stderr}")
