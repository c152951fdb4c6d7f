"""Models in MLflow: logging them so that they load anywhere, and loading them safely."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mlflow
import skops.io
from mlflow.exceptions import MlflowException
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, Schema
from mlflow.types.schema import AnyType
from sklearn.pipeline import Pipeline

from fslab.errors import InputError, require
from fslab.experiment.store import Store
from fslab.experiment.trust import distrusted
from fslab.paths import PACKAGE
from fslab.selection.base import Selector

#: What a model needs besides the code that is stored with it. fslab is on no package index.
_REQUIREMENTS = ("joblib", "numba", "numpy", "pandas", "scikit-learn", "scipy", "skops", "tqdm")
#: What prediction does not need.
_NOT_BUNDLED = ("cli", "report", "meta", "experiment", "conf", "builtin", "__pycache__", "*.yaml")
#: Settings that give cells their meaning, and so hold for new files too.
_READING = ("missing", "date_format")


def needed_columns(model: Pipeline) -> list[str]:
    """The columns of the raw frame that the model reads."""
    selector = model[0]
    names = selector.schema_.names
    return (names[selector.selected_] if isinstance(selector, Selector) else names).tolist()


def log_model(run_id: str, model: Pipeline, dataset_settings: Mapping[str, Any]) -> None:
    """Log the model as ``runs:/RUN_ID/model``, with the code that it needs."""
    # MLflow refuses whole numbers, or a column of blanks, where it expects doubles or strings.
    # The model takes them and checks the values itself, so the signature fixes only the names.
    names = needed_columns(model)
    columns = [ColSpec(AnyType(), name) for name in names or model[0].schema_.names[:1].tolist()]
    output = {"b": "boolean", "i": "long", "u": "long", "f": "double"}.get(
        model.classes_.dtype.kind
    )
    signature = ModelSignature(Schema(columns), Schema([ColSpec(output or "string")]))
    with mlflow.start_run(run_id):
        mlflow.sklearn.log_model(
            model,
            name="model",
            serialization_format="skops",
            skops_trusted_types=skops.io.get_untrusted_types(data=skops.io.dumps(model)),
            signature=signature,
            metadata={key: dataset_settings.get(key) for key in _READING},
            pip_requirements=_requirements(),
            code_paths=[str(Path(_bundle().name) / "fslab")],
        )


def register(store: Store, run_id: str, name: str) -> str:
    """Add a run's model to the registry under a name, and return the new version's URI."""
    outputs = store.get_run(run_id).outputs.model_outputs
    require(outputs, f"The run {run_id} has no model.")
    source, client = f"models:/{outputs[0].model_id}", store.client
    with store.lock():
        with suppress(MlflowException):  # it exists; a bad name fails again below
            client.create_registered_model(name)
        number = client.create_model_version(
            name, source, run_id, model_id=outputs[0].model_id
        ).version
    return f"models:/{name}/{number}"


def load_model(
    store: Store, model: str, trust: Sequence[str] = ()
) -> tuple[Pipeline, dict[str, Any]]:
    """Load a run's model, or the one at a URI, with the options that read its training file.

    No code that is stored with the model is run. It may hold only fslab's own types and those in
    ``trust``. The list that it carries itself is ignored: whoever made the model wrote that.
    """
    uri = model if ":/" in model else f"runs:/{store.get_run(model).info.run_id}/model"
    with tempfile.TemporaryDirectory() as scratch:
        try:
            folder = Path(mlflow.artifacts.download_artifacts(uri, dst_path=scratch)).resolve()
            about = Model.load(folder)
        except (MlflowException, OSError):
            raise InputError(f"There is no model at {uri}.") from None
        flavor = about.flavors.get("sklearn", {})
        file = (folder / flavor.get("pickled_model", "")).resolve()
        require(
            flavor.get("serialization_format") == "skops" and file.is_relative_to(folder),
            "This model is not in the skops format, and loading it could run any code.",
        )
        types = skops.io.get_untrusted_types(file=file)
        if unknown := sorted(set(distrusted(types)) - set(trust)):
            options = " ".join(f"--trust {name}" for name in unknown)
            raise InputError(
                f"The model holds types that are not fslab's. If you trust it: {options}"
            )
        reading = {key: (about.metadata or {}).get(key) for key in _READING}
        return skops.io.load(file, trusted=types), reading


@cache
def _requirements() -> list[str]:
    return [f"{name}=={version(name)}" for name in ("mlflow", *_REQUIREMENTS)]


@cache
def _bundle() -> tempfile.TemporaryDirectory[str]:
    """A copy of the library, which lasts as long as the process."""
    folder = tempfile.TemporaryDirectory(prefix="fslab-")
    shutil.copytree(
        PACKAGE, Path(folder.name) / "fslab", ignore=shutil.ignore_patterns(*_NOT_BUNDLED)
    )
    return folder
