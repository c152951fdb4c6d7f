"""A job as one versioned JSON document, which every run carries in its tags."""

import ast
import json
from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

from fslab.errors import redact, require
from fslab.experiment.config.job import GROUPS, Job, map_text

#: Raised whenever a document's settings change their meaning.
FORMAT = 1
#: A tag holds only so much, so a long document goes on in ``fslab.job.1`` and so forth.
TAG, _TAG_LENGTH = "fslab.job", 5000

#: Version 0.1.0 logged only params. These hold text, whatever it looks like.
_TEXT_PARAMS = (
    *("experiment", "register", "dataset.path", "dataset.sha256", "dataset.test"),
    *("dataset.target", "dataset.group", "dataset.time", "dataset.date_format"),
    *("dataset.separator", "dataset.decimal", "dataset.encoding"),
)
#: What read its tables, by a setting that only that function has.
_READERS = {
    "path": "fslab.data.dataset.read_dataset",
    "id": "fslab.data.dataset.fetch_openml_dataset",
    "kind": "fslab.data.synthetic.make_dataset",
}


def to_document(job: Job) -> dict[str, Any]:
    """The job as plain data, without the credentials of any URL."""
    parts = {"chosen": job.chosen, "overrides": list(job.overrides), "settings": job.settings}
    return {"format": FORMAT, **map_text(redact, parts)}


def from_document(document: Mapping[str, Any]) -> Job:
    require(document["format"] <= FORMAT, "A newer fslab logged some of these runs. Upgrade fslab.")
    return Job(document["settings"], document["chosen"], tuple(document["overrides"]))


def to_tags(job: Job) -> dict[str, str]:
    text = json.dumps(to_document(job), separators=(",", ":"), default=str)
    starts = range(0, len(text), _TAG_LENGTH)
    return {_tag(part): text[at : at + _TAG_LENGTH] for part, at in enumerate(starts)}


def logged_job(tags: Mapping[str, str], params: Mapping[str, str]) -> Job:
    """The job of a run with these tags and params."""
    if TAG not in tags:
        return _released_job(tags, params)
    names = takewhile(tags.__contains__, map(_tag, count()))
    return from_document(json.loads("".join(tags[name] for name in names)))


def _tag(part: int) -> str:
    return f"{TAG}.{part}" if part else TAG


def _released_job(tags: Mapping[str, str], params: Mapping[str, str]) -> Job:
    """Migrate a run of version 0.1.0. Of the estimators' ``_target_``, it logged none."""
    settings: dict[str, Any] = {group: {} for group in GROUPS}
    for key, text in params.items():
        if key not in GROUPS and not key.startswith("best."):
            *parents, name = key.split(".")
            node = settings
            for parent in parents:
                node = node.setdefault(parent, {})
            node[name] = text if key in _TEXT_PARAMS and text != "None" else _value(text)
    for key in _READERS.keys() & settings["dataset"].keys():
        settings["dataset"]["_target_"] = _READERS[key]
    if "+" in tags["fslab.method"].partition(" ")[0]:
        settings["selector"]["search"] = settings["search"] | {"_target_": None}
    chosen = {group: params[group] for group in GROUPS}
    return Job(settings, chosen, tuple(json.loads(_whole(tags["fslab.overrides"]))))


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:
        return text


def _whole(overrides: str) -> str:
    """A JSON list of text that MLflow's limit may have cut short, without its broken end."""
    return overrides if overrides.endswith(('"]', "[]")) else overrides.rpartition('", "')[0] + '"]'
