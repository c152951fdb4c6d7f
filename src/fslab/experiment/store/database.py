"""The default store's SQLite file: making it quickly, and following it when it moves."""

import os
import re
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow

from fslab.paths import cache_folder

#: Where MLflow's database holds absolute paths.
_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
    ("model_versions", "source"),
)


def create_database(path: Path) -> None:
    """Copy an empty database into place: MLflow's migrations take seconds, and if they are cut
    short they leave a broken file. The empty one is kept in the user's cache, if that can be."""
    kept = cache_folder("mlflow") / f"empty-mlflow-{mlflow.__version__}.db"
    with TemporaryDirectory(prefix=".fslab-", dir=path.parent, ignore_cleanup_errors=True) as work:
        draft = Path(work) / "mlflow.db"
        if kept.exists():
            shutil.copyfile(kept, draft)
        else:
            migrated = Path(work) / "migrated.db"  # MLflow keeps this one open
            mlflow.MlflowClient(f"sqlite:///{migrated.as_posix()}").search_experiments(
                max_results=1
            )
            shutil.copyfile(migrated, draft)
            with suppress(OSError):
                kept.parent.mkdir(parents=True, exist_ok=True)
                Path(shutil.copyfile(migrated, f"{kept}.{os.getpid()}")).replace(kept)
        with closing(sqlite3.connect(draft)) as database, database:
            database.execute(
                "UPDATE experiments SET artifact_location = ?, creation_time = ?",
                [str(path.parent / "mlruns" / "0"), int(1000 * time.time())],
            )
        draft.replace(path)


def relocate(path: Path) -> None:
    """Point the database at the mlruns/ beside it, after the folder was moved or copied."""
    root = path.parent / "mlruns"
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        query = "SELECT experiment_id, artifact_location FROM experiments"
        for number, old in database.execute(query).fetchall():
            new = root / str(number)
            standard = re.fullmatch(rf"(?:file://)?((?!\w+://).*[/\\]mlruns[/\\]{number})", old)
            if (
                standard
                and standard[1] != str(new)
                and (new.exists() or not Path(standard[1]).exists())
            ):
                _replace_prefix(database, old, str(new))


def _replace_prefix(database: sqlite3.Connection, old: str, new: str) -> None:
    for table, column in _PATH_COLUMNS:
        database.execute(
            f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1)"
            f" WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
            {"old": old, "new": new},
        )
