"""Loading a stored model without running any code that came with it."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import mlflow
import skops.io
from mlflow.exceptions import MlflowException
from mlflow.models import Model
from sklearn.pipeline import Pipeline

from fslab.data.older_scikit_learn import older_scikit_learn
from fslab.data.reading import Reading
from fslab.data.stored import Format
from fslab.errors import InputError, require
from fslab.experiment.store.model_folder import FORMAT_KEY
from fslab.experiment.store.store import Store
from fslab.experiment.store.trust import untrusted_types


def load_model(store: Store, model: str, trust: Sequence[str] = ()) -> tuple[Pipeline, Reading]:
    """Load a run's model, or the one at a URI, and how it reads the columns that it needs.

    No code that is stored with the model is run. It may hold only fslab's own types and those in
    ``trust``. The list that it carries itself is ignored: whoever made the model wrote that.
    """
    uri = model if ":/" in model else f"runs:/{store.get_run(model).info.run_id}/model"
    with tempfile.TemporaryDirectory() as scratch:
        try:
            folder = Path(mlflow.artifacts.download_artifacts(uri, dst_path=scratch)).resolve()
            about = Model.load(folder)
        except MlflowException, OSError:
            raise InputError(f"There is no model at {uri}.") from None
        flavor = about.flavors.get("sklearn", {})
        file = (folder / flavor.get("pickled_model", "")).resolve()
        require(
            flavor.get("serialization_format") == "skops" and file.is_relative_to(folder),
            "This model is not in the skops format, and loading it could run any code.",
        )
        metadata = about.metadata or {}
        Format(metadata.get(FORMAT_KEY, 1))  # refuses a later format before its types
        types = skops.io.get_untrusted_types(file=file)
        if unknown := sorted(set(untrusted_types(types)) - set(trust)):
            options = " ".join(f"--trust {name}" for name in unknown)
            raise InputError(
                f"The model holds types that are not fslab's. If you trust it: {options}"
            )
        with older_scikit_learn():
            loaded = skops.io.load(file, trusted=types)
    require(
        isinstance(loaded, Pipeline) and hasattr(loaded[0], "schema_"),
        f"The model at {uri} is not one that fslab made.",
    )
    if hasattr(loaded[0], "reading_"):
        return loaded, loaded[0].reading_
    # fslab 0.1.0 kept two options beside the model, and only its commands applied them.
    kept = {key: metadata.get(key) for key in ("missing", "date_format")}
    return loaded, Reading.of_schema(loaded[0].schema_, **kept).select(loaded[0].needed_columns())
