"""A store's SQLite file: making it whole or not at all, and following it when it moves.

MLflow keeps absolute paths and has no call that changes them, so moving takes SQL.
"""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import mlflow

from fslab.experiment.store.location import sqlite_uri

#: Marks an experiment that fslab made, whose artifacts belong in the mlruns/ beside the database.
OWN_TAG = "fslab.own"

#: SQLite's file format says that a file is read-only if this byte of its header is above 2.
_WRITE_VERSION_OFFSET = 18
#: Where MLflow's database holds absolute paths.
_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
    ("model_versions", "source"),
)
# fslab 0.1.0 set no tag. But in a database that it made, and in no other, the default experiment
# was created after its last update.
_EXPERIMENTS = """
    SELECT experiment_id, artifact_location,
        experiment_id IN (SELECT experiment_id FROM experiment_tags WHERE key = ?)
        OR experiment_id = 0 AND creation_time > last_update_time
    FROM experiments"""
_RUNS = """
    SELECT run_uuid FROM runs JOIN tags USING (run_uuid)
    WHERE experiment_id = ? AND key = 'fslab.version'"""


def create_database(path: Path, tags: dict[str, str]) -> None:
    """Let MLflow make a database elsewhere, since migrations cut short leave a broken file.

    The tags are for its default experiment.
    """
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        migrate(migrated := Path(scratch, path.name), tags)  # MLflow keeps this one open
        draft = path.with_name(f"{path.name}.draft")
        try:
            shutil.copyfile(migrated, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def migrate(path: Path, tags: dict[str, str]) -> None:
    """Run all of MLflow's migrations on a new file, which takes a second or two."""
    client = mlflow.MlflowClient(sqlite_uri(path))
    for key, value in tags.items():
        client.set_experiment_tag("0", key, value)


def relocate(path: Path, project: Path | None = None) -> None:
    """Point fslab's experiments at the project's mlruns/, by default the one beside the file."""
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        for number, old, is_own in database.execute(_EXPERIMENTS, [OWN_TAG]).fetchall():
            folder = (project or path.parent) / "mlruns" / str(number)
            if old == (new := _artifact_location(folder)):
                continue
            runs = [run for (run,) in database.execute(_RUNS, [number])]
            came_along = any((folder / run).exists() for run in runs)
            left_behind = any((_local_path(old) / run).exists() for run in runs)
            standard = re.fullmatch(rf"(file:|(?!\w+://)).*[/\\]mlruns[/\\]{number}", old)
            if (came_along and standard) or (is_own and not left_behind):
                _replace_prefix(database, old, new)


def read_only_copy(path: Path, folder: Path) -> Path:
    """A relocated copy of a database. It refuses writes, even root's, since they would be lost."""
    copy = Path(shutil.copyfile(path, folder / path.name))
    relocate(copy, path.parent)
    with copy.open("r+b") as file:
        file.seek(_WRITE_VERSION_OFFSET)
        file.write(b"\3")
    return copy


def _artifact_location(folder: Path) -> str:
    """MLflow reads even a plain path as a URI, so one with a URI's own signs must be quoted."""
    return folder.as_uri() if re.search("[%?#;]", str(folder)) else str(folder)


def _local_path(location: str) -> Path:
    return Path(unquote(location.removeprefix("file://")))


def _replace_prefix(database: sqlite3.Connection, old: str, new: str) -> None:
    for table, column in _PATH_COLUMNS:
        database.execute(
            f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1)"
            f" WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
            {"old": old, "new": new},
        )
