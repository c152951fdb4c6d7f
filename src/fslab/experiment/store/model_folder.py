"""A fitted Pipeline as the files of an MLflow model, which loads with or without fslab."""

import io
import sys
import zipfile
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow.pyfunc
import mlflow.sklearn
import skops.io
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema
from mlflow.types.schema import AnyType
from sklearn.pipeline import Pipeline

from fslab import serving
from fslab.data.migrations import FORMAT
from fslab.experiment.running.record import PackedModel
from fslab.paths import PACKAGE

#: Where a model's metadata gives the format of its state, to be read before the state is.
FORMAT_KEY = "fslab_format"

#: What a model needs besides the code that is stored with it. fslab is on no package index.
_REQUIREMENTS = (
    *("mlflow", "joblib", "numba", "numpy", "pandas", "pyarrow"),
    *("scikit-learn", "scipy", "skops", "threadpoolctl", "tqdm"),
)
#: What prediction does not need.
_NOT_BUNDLED = ("cli", "report", "meta", "experiment", "answer", "pages")
_LABEL_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double"}

_version, _distributions = cache(version), cache(packages_distributions)


def model_files(model: Pipeline, columns: list[str]) -> PackedModel:
    """What MLflow saves for a model that reads the given columns of a frame."""
    types = skops.io.get_untrusted_types(data=skops.io.dumps(model))
    with TemporaryDirectory() as scratch:
        folder, about = Path(scratch, "model"), Model()
        for name, content in _code().items():
            Path(scratch, name).write_bytes(content)
        mlflow.sklearn.save_model(
            model,
            folder,
            code_paths=[str(Path(scratch, name)) for name in _code()],
            mlflow_model=about,
            serialization_format="skops",
            skops_trusted_types=types,
            signature=_signature(model, columns),
            pip_requirements=_requirements(types),
            metadata={FORMAT_KEY: FORMAT},
        )
        pyfunc = about.flavors[mlflow.pyfunc.FLAVOR_NAME]
        mlflow.pyfunc.add_to_model(about, serving.__name__, code=pyfunc["code"], env=pyfunc["env"])
        about.save(folder / "MLmodel")
        files = (path for path in sorted(folder.rglob("*")) if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _signature(model: Pipeline, columns: list[str]) -> ModelSignature:
    # MLflow refuses whole numbers, or a column of blanks, where it expects doubles or strings.
    # The model takes them and checks the values itself, so the signature fixes only the names.
    inputs = Schema([ColSpec(AnyType(), name) for name in columns])
    if not hasattr(model, "classes_"):
        return ModelSignature(inputs, Schema([ColSpec("double")]))
    labels = Schema([ColSpec(_LABEL_TYPES.get(model.classes_.dtype.kind, "string"))])
    params = ParamSchema([ParamSpec(serving.PROBABILITIES, "boolean", False)])
    return ModelSignature(inputs, labels, params)


def _requirements(types: Iterable[str]) -> list[str]:
    """Those of every model, and the installed packages that define this one's types."""
    modules = {name.partition(".")[0] for name in types}
    modules -= {"fslab", "sklearn", *_REQUIREMENTS, *sys.stdlib_module_names}
    others = {name for module in modules for name in _distributions().get(module, ())}
    return [f"{name}=={_version(name)}" for name in (*_REQUIREMENTS, *sorted(others))]


@cache
def _code() -> dict[str, bytes]:
    """The library as an archive that Python imports from, so one upload and not a hundred."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path in sorted(PACKAGE.rglob("*.py")):
            if path.relative_to(PACKAGE).parts[0] not in _NOT_BUNDLED:
                entry = zipfile.ZipInfo(path.relative_to(PACKAGE.parent).as_posix())
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    importer = Path(__file__).with_name("bundled_import.py")
    return {"code.zip": packed.getvalue(), "fslab.py": importer.read_bytes()}
