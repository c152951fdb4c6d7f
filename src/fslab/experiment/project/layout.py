"""The files of a new project."""

import os
import re
from pathlib import Path
from typing import Any

import yaml

from fslab.errors import require
from fslab.experiment.config.job import Job, escaped
from fslab.experiment.config.overrides import key_of, section_of
from fslab.experiment.config.sources import choices

#: Lines for files that the folder may have already.
RULES = {
    ".gitignore": (
        *("__pycache__/", "/.venv/", "/.fslab-*", "/multirun-*/", "/dvc_plots/"),
        *("/mlflow.db*", "/mlruns/", "/optuna.db*", "/reports/*", "!/reports/*.json"),
    ),
    # A checkout on Windows then has the bytes that dvc.lock has hashed.
    ".gitattributes": ("/conf/** eol=lf", "/reports/*.json eol=lf"),
}

_PARAMS = """\
# Values that both fslab and DVC read. After a change, `dvc repro` runs the study again.
{settings}
# The study: every combination is one MLflow run. `fslab list` shows the choices.
grid:
  selector: [ig, cfs, lasso]
  learner: [linear, rf]
"""
_STUDY = """\
# The grid of params.yaml.
grids:
  - ${grid}
"""
_PIPELINE = "# The MLflow store is no output, since DVC would delete it before each run.\n"


class Project:
    """A project in the working directory, for the table and the settings of a job.

    Attributes
    ----------
    name : str
        Of the dataset, the study and its MLflow experiment.
    tables : dict
        For ``path``, and ``test`` if there is one, the file and its place in the project.
    """

    def __init__(self, job: Job) -> None:
        self.job, self.name = job, _free_name(job.source)
        source = job.settings["dataset"]
        paths = {key: Path(source[key]) for key in ("path", "test") if source[key]}
        self.tables = {key: (path, _place(path)) for key, path in paths.items()}
        self._outputs = [f"reports/{self.name}.{kind}" for kind in ("csv", "json")]

    def require_room(self) -> None:
        """Refuse if a file is in the way, or is one that DVC would delete as an output."""
        copies = [place for path, place in self.tables.values() if not _same(path, place)]
        for path in (*self.files(""), *copies, *self._outputs, "reports/index.html"):
            require(
                not os.path.lexists(str(path)),
                f"{path} exists, and fslab init replaces nothing. Move it away, or start in "
                "another folder.",
            )

    def files(self, target: str) -> dict[str, str]:
        """The text of each new file."""
        return {
            "params.yaml": _PARAMS.format(settings=_yaml(self._params())),
            f"conf/dataset/{self.name}.yaml": "# This project's table.\n"
            + _yaml(self._dataset(target)),
            f"conf/study/{self.name}.yaml": _STUDY,
            "dvc.yaml": _PIPELINE + _yaml({"stages": self._stages()}),
        }

    def _params(self) -> dict[str, Any]:
        keys = ["seed", "cv", "metric", *map(section_of, self.job.overrides)]
        return {key: self.job.settings[key] for key in keys} | {"dataset": self.name}

    def _dataset(self, target: str) -> dict[str, Any]:
        changed = (key_of(each).split(".") for each in self.job.overrides)
        keys = [key[1] for key in changed if key[0] == "dataset" and len(key) > 1]
        settings = {key: self.job.settings["dataset"][key] for key in keys}
        places = {key: place.as_posix() for key, (_, place) in self.tables.items()}
        return {"defaults": ["file", "_self_"], **settings, **places, "target": target}

    def _stages(self) -> dict[str, Any]:
        table, metrics = ({path: {"cache": False}} for path in self._outputs)
        return {
            "study": {
                "cmd": f"fslab study {self.name}",
                "params": [{"params.yaml": None}],
                "deps": [*(place.as_posix() for _, place in self.tables.values()), "conf"],
                "metrics": [metrics],
                "outs": [table],
            },
            "report": {
                "cmd": f"fslab report {self.name}",
                "deps": list(table),
                "outs": [{"reports/index.html": {"cache": False}}],
            },
        }


def _free_name(preferred: str) -> str:
    """A name that YAML reads as text, a shell as one word, and that no config has yet."""
    name = re.sub(r"[^a-z0-9]+", "-", preferred.lower()).strip("-") or "table"
    taken = {*choices("dataset"), *choices("study"), "default", "inf", "nan", "meta", "regret"}
    while name in taken or not name[0].isalpha() or yaml.safe_load(name) != name:
        name = f"my-{name}"
    return name


def _place(table: Path) -> Path:
    """Where a table is in the project, or else where it is copied to."""
    found, here = table.resolve(), Path.cwd().resolve()
    return found.relative_to(here) if found.is_relative_to(here) else Path("data", table.name)


def _same(path: Path, place: Path) -> bool:
    return place.exists() and place.samefile(path)


def _yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(escaped(settings), sort_keys=False, allow_unicode=True)
